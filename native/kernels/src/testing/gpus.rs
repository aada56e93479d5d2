//! The limits of real GPUs, from NVIDIA's tables of compute capabilities.

use crate::Limits;

/// A data-centre GPU of compute capability 9.0.
pub const H100: Limits = Limits {
    multiprocessors: 132,
    threads_per_block: 1024,
    threads_per_multiprocessor: 2048,
    blocks_per_multiprocessor: 32,
    registers_per_block: 65536,
    registers_per_multiprocessor: 65536,
    shared_per_block: 227 << 10,
    shared_per_multiprocessor: 228 << 10,
    l2_bytes: 50 << 20,
    bytes_per_clock: 12.8,
    double_slowdown: 2.0,
};

/// A GeForce of compute capability 6.1: 48 KB of shared memory per block, and slow f64.
pub const GTX_1060: Limits = Limits {
    multiprocessors: 10,
    shared_per_block: 48 << 10,
    shared_per_multiprocessor: 96 << 10,
    l2_bytes: 1536 << 10,
    bytes_per_clock: 11.2,
    double_slowdown: 32.0,
    ..H100
};

/// A GeForce of compute capability 12.0, with fewer threads and blocks per multiprocessor.
pub const RTX_5070: Limits = Limits {
    multiprocessors: 48,
    threads_per_multiprocessor: 1536,
    blocks_per_multiprocessor: 24,
    shared_per_block: 99 << 10,
    shared_per_multiprocessor: 100 << 10,
    l2_bytes: 48 << 20,
    bytes_per_clock: 5.6,
    double_slowdown: 64.0,
    ..H100
};

/// An imaginary GPU with 2 KB of shared memory, on which short lines need the several passes that long ones need on
/// a real GPU.
pub const TINY: Limits = Limits { shared_per_block: 2 << 10, shared_per_multiprocessor: 16 << 10, ..H100 };

//! What the planner knows about a GPU.

/// Threads that execute together.
pub(crate) const WARP: usize = 32;

/// What shared memory serves at once.
pub(crate) const BANK_ROW_BYTES: usize = 128;

/// What a prefetch brings, and the most that crosses the link to the host at once.
pub(crate) const CACHE_LINE_BYTES: usize = 128;

/// The least that device memory reads or writes.
pub(crate) const SECTOR_BYTES: usize = 32;

/// A GPU's resources, as plain data so that tests can plan for GPUs they do not have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// Multiprocessors on the GPU.
    pub multiprocessors: usize,
    /// The most threads in a block.
    pub threads_per_block: usize,
    /// The most threads resident on a multiprocessor.
    pub threads_per_multiprocessor: usize,
    /// The most blocks resident on a multiprocessor.
    pub blocks_per_multiprocessor: usize,
    /// The most 32-bit registers that a block can use.
    pub registers_per_block: usize,
    /// 32-bit registers in a multiprocessor.
    pub registers_per_multiprocessor: usize,
    /// The most shared memory that a block can opt in to, in bytes.
    pub shared_per_block: usize,
    /// Shared memory in a multiprocessor, in bytes.
    pub shared_per_multiprocessor: usize,
    /// The second-level cache, in bytes.
    pub l2_bytes: usize,
    /// Device memory's peak bandwidth, in bytes per clock for each multiprocessor.
    pub bytes_per_clock: f64,
    /// How many times faster f32 arithmetic is than f64.
    pub double_slowdown: f64,
}

impl Limits {
    /// Shared memory that the system may keep for each block, in bytes.
    pub const RESERVED_SHARED_BYTES: usize = 1024;
}

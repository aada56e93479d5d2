//! What every operation uses on the CPU: threads, memory, vector instructions, and code that is generic over f32 and
//! f64.

mod complex_vector;
mod instruction_set;
mod memory;
mod number;
mod scratch;
mod threads;
mod vectors;

pub(crate) use complex_vector::{ComplexVector, opaque, prefetch};
pub(crate) use instruction_set::InstructionSet;
pub(crate) use memory::{CACHE_LINE_BYTES, HostMemory};
pub(crate) use number::{Number, infinity_as_nan, largest_magnitude, number, precision_of, unit_scale};
pub(crate) use scratch::{MAX_THREAD_SCRATCH_BYTES, ScratchPool, with_thread_scratch};
pub use threads::cpu_threads;
pub(crate) use threads::{
    MIN_TASK_BYTES, MIN_TASKS_PER_THREAD, in_own_pool, parallel_for, parallel_for_each, parallel_join,
    parallel_map, useful_threads,
};
pub(crate) use vectors::{vectorised, vectorised_wide};

/// Names the CPU by the vector instructions that the library uses on it.
pub fn cpu_name() -> String {
    format!("x64 CPU with {}", InstructionSet::in_use().name())
}

//! The kernels that run before and after a signal's FFTs, with one thread per result. Each has a struct that holds
//! its arguments. A launch has fewer than 2^30 results, and every array index is below 2^31.

mod coherence;
mod conversion;
mod dilation;
mod frame_steps;
mod overlap_add;
mod polyphase;
mod products;
mod sum;
#[cfg(test)]
mod tests;

pub use coherence::Coherence;
pub use conversion::{Conversion, INT16_SCALE, SampleStrides, SampleType};
pub use dilation::{Dilation, Mask};
pub use frame_steps::{
    BinFormat, Detrending, Filter, FrameSums, SpectrumSteps, StepArguments, finite_samples, headroom,
};
pub use overlap_add::{MIN_WEIGHT, OverlapAdd};
pub use polyphase::{PolyphaseShape, PolyphaseSum};
pub use products::{Cross, Multiply};
pub use sum::{Strided, Sum};

use crate::Precision;
use crate::elementwise::THREADS;
use crate::ir::{BlockShape, Builder, Divisor, Int, Kernel, Predicate};

/// The arguments of a launch, the first of which is its number of results. A kernel ignores those past its last
/// parameter.
pub type Arguments = [u64; 40];

/// Number of blocks for a launch with one thread per result.
pub fn blocks(arguments: &Arguments) -> usize {
    (arguments[0] as usize).div_ceil(THREADS)
}

/// Lays out arguments in the order that kernels declare them: the number of results, then addresses, divisors and
/// integers.
pub(crate) fn arguments(
    results: usize,
    addresses: &[u64],
    divisors: &[usize],
    integers: &[usize],
) -> Arguments {
    arguments_and(results, addresses, divisors, integers, [])
}

/// Like [`arguments`], followed by the bits of `others`.
pub(crate) fn arguments_and(
    results: usize,
    addresses: &[u64],
    divisors: &[usize],
    integers: &[usize],
    others: impl IntoIterator<Item = u64>,
) -> Arguments {
    let all_integers =
        divisors.iter().flat_map(|&divisor| Divisor::arguments(divisor)).chain(integers.iter().copied());
    let mut all = [results as u64]
        .into_iter()
        .chain(addresses.iter().copied())
        .chain(all_integers.map(|value| value as u64))
        .chain(others);
    std::array::from_fn(|_| all.next().unwrap_or(0))
}

/// Generates a kernel with one thread per result. `body` gets the index of the thread's result and whether it is in
/// bounds. A thread past the end repeats the last result.
pub(crate) fn per_result_kernel(
    name: &str,
    precision: Precision,
    body: impl FnOnce(&mut Builder, Int, Predicate),
) -> Kernel {
    let mut code =
        Builder::new(precision, BlockShape { threads: THREADS, shared_bytes: 0, resident_blocks: 1 });
    let count = code.int_parameter();
    let block = code.block();
    let thread = code.thread();
    let first = code.mul_const(block, THREADS);
    let global_index = code.int_add(first, thread);
    let (global_index, in_bounds) = code.clamp_index(global_index, count);
    body(&mut code, global_index, in_bounds);
    code.finish(format!("warpfft_{name}"))
}

/// `count` positions from `first` on, `step` apart, each with whether it is before `end`. Positions are clamped to
/// `end`.
pub(crate) fn strided(
    code: &mut Builder,
    first: Int,
    step: Int,
    end: Int,
    count: usize,
) -> Vec<(Int, Predicate)> {
    let mut next = first;
    let position = |_| {
        let clamped = code.int_min(next, end);
        next = code.int_add(clamped, step);
        (clamped, code.less_than(clamped, end))
    };
    (0..count).map(position).collect()
}

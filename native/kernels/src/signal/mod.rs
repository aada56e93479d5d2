//! The kernels round a signal's transforms, with one thread to a result. Each has a type that holds the values of its
//! parameters. No launch has 2^30 results, and no position in an array reaches 2^31.

mod coherence;
mod dilation;
mod overlap_add;
mod products;
mod sum;
#[cfg(test)]
mod tests;

pub use coherence::Coherence;
pub use dilation::{Dilation, Mask};
pub use overlap_add::{MIN_WEIGHT, OverlapAdd};
pub use products::{Cross, Multiply};
pub use sum::{Strided, Sum};

use crate::Precision;
use crate::elementwise::THREADS;
use crate::ir::{BlockShape, Builder, Divisor, Int, Kernel, Predicate};

/// The parameters of a launch, the first of which is its count of results. The kernel ignores those that it lacks.
pub type Arguments = [u64; 40];

/// The blocks of a launch.
pub fn blocks(arguments: &Arguments) -> usize {
    (arguments[0] as usize).div_ceil(THREADS)
}

/// The parameters in the order that kernels declare them: the count, then addresses, divisors and numbers.
pub(crate) fn arguments(
    results: usize,
    addresses: &[u64],
    divisors: &[usize],
    integers: &[usize],
) -> Arguments {
    let all_integers =
        divisors.iter().flat_map(|&divisor| Divisor::arguments(divisor)).chain(integers.iter().copied());
    let mut all = [results as u64]
        .into_iter()
        .chain(addresses.iter().copied())
        .chain(all_integers.map(|value| value as u64));
    std::array::from_fn(|_| all.next().unwrap_or(0))
}

/// `body` gets the thread's result and whether it exists. A thread past the end repeats the last.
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

/// `count` positions from `first` on, `step` apart, each with whether it is before `end`. None passes `end`.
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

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
use crate::ir::{BlockShape, Builder, Divisor, Flag, Int, Kernel};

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
    numbers: &[usize],
) -> Arguments {
    let integers =
        divisors.iter().flat_map(|&divisor| Divisor::arguments(divisor)).chain(numbers.iter().copied());
    let mut all = [results as u64]
        .into_iter()
        .chain(addresses.iter().copied())
        .chain(integers.map(|number| number as u64));
    std::array::from_fn(|_| all.next().unwrap_or(0))
}

/// `body` gets the thread's result and whether it exists. A thread past the end repeats the last.
pub(crate) fn each_result(
    name: &str,
    precision: Precision,
    body: impl FnOnce(&mut Builder, Int, Flag),
) -> Kernel {
    let mut code =
        Builder::new(precision, BlockShape { threads: THREADS, shared_bytes: 0, resident_blocks: 1 });
    let (count, block, thread) = (code.int_parameter(), code.block(), code.thread());
    let first = code.times(block, THREADS);
    let number = code.sum(first, thread);
    let (number, exists) = code.clamp(number, count);
    body(&mut code, number, exists);
    code.finish(format!("warpfft_{name}"))
}

/// `count` positions from `first` on, `step` apart, each with whether it is before `end`. None passes `end`.
pub(crate) fn strided(code: &mut Builder, first: Int, step: Int, end: Int, count: usize) -> Vec<(Int, Flag)> {
    let mut next = first;
    let position = |_| {
        let own = code.minimum(next, end);
        next = code.sum(own, step);
        (own, code.less(own, end))
    };
    (0..count).map(position).collect()
}

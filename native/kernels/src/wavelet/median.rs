//! The median of a band's non-zero magnitudes, by radix selection. Magnitudes are ordered as their bit patterns
//! are, so each pass finds three more bits of the lower and the upper median: it counts the magnitudes that are at
//! least each of seven candidates.

use super::ShrinkKey;
use crate::Precision;
use crate::ir::{Float, Kernel, Predicate, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::limits::WARP;
use crate::signal::{Sum, arguments, per_result_kernel, strided};

/// The radix of the selection: the number of values of one three-bit digit.
const DIGITS: usize = 8;

/// Counts per item. For the lower and the upper median: the magnitudes above 0, and those at least each candidate.
const COUNTS: usize = 2 * DIGITS;

/// The positions of an item's lower and upper median in memory.
const LOWER: usize = 0;
const UPPER: usize = 1;

/// Launches the selection, and returns the address of each item's lower and upper median.
pub(super) fn launch(launcher: &mut Launcher, band: u64, size: usize, items: usize) -> u64 {
    let warps = size.div_ceil(WARP * Sum::FAN_IN);
    let medians = launcher.allocate(2 * items);
    let arrays = launcher.allocate_ping_pong(items * warps * COUNTS);
    let bits = 8 * launcher.precision.real_bytes() - 1;
    let step = DIGITS.ilog2() as usize;
    for known_bits in (0..bits).step_by(step) {
        let digit = |digit: usize| (((digit as u128) << (bits - known_bits)) >> step) as u64;
        let operands = |first: [u64; 3]| -> [u64; 2 + DIGITS] {
            std::array::from_fn(|index| if index < 3 { first[index] } else { digit(index - 2) })
        };
        let count = arguments(
            items * warps * WARP,
            &operands([band, medians, arrays.current]),
            &[warps * WARP],
            &[size, known_bits],
        );
        launcher.launch_per_result(KernelKey::Shrink(ShrinkKey::MedianCount), count);
        let totals = launcher.reduce_rows(arrays, items, warps * COUNTS, COUNTS);
        launcher.launch_per_result(
            KernelKey::Shrink(ShrinkKey::MedianRefine),
            arguments(items, &operands([totals, medians, 0]), &[], &[known_bits]),
        );
    }
    medians
}

/// Generates the kernel in which each warp writes the [`COUNTS`] counts for its part of a band.
pub(super) fn count(precision: Precision) -> Kernel {
    per_result_kernel("median_count", precision, |code, global_index, in_bounds| {
        let [band, medians, counts] = code.pointer_parameters(Space::Global);
        let digits = code.float_parameters::<{ DIGITS - 1 }>();
        let width = code.divisor_parameter();
        let [size, known_bits] = code.int_parameters();
        let (item, first) = code.div_rem_by(global_index, width);
        let [zero, one] = [0.0, 1.0].map(|value| code.float(value));
        let pointer = code.advance(medians, item, precision.complex_bytes());
        let has_bits = code.at_least(known_bits, 1);
        let known: [Float; 2] = code.load(pointer, has_bits);
        let start = code.int_mul(item, size);
        let positions = strided(code, first, width.value, size, Sum::FAN_IN);
        let read = |(position, is_inside)| {
            let index = code.int_add(start, position);
            let pointer = code.element(band, index, 0);
            code.load_one(pointer, is_inside)
        };
        let magnitudes: Vec<Float> = positions.into_iter().map(read).collect();
        let totals: [Float; COUNTS] = std::array::from_fn(|slot| {
            let digit = (slot % DIGITS).checked_sub(1).map(|digit| digits[digit]);
            let candidate = digit.map(|digit| code.bitwise_or(known[slot / DIGITS], digit));
            let partial_count = magnitudes.iter().fold(zero, |sum, &magnitude| {
                let incremented = code.add(sum, one);
                match candidate {
                    Some(candidate) => {
                        let is_below = code.greater_than(candidate, magnitude);
                        code.select(is_below, sum, incremented)
                    }
                    None => {
                        let is_non_zero = code.greater_than(magnitude, zero);
                        code.select(is_non_zero, incremented, sum)
                    }
                }
            });
            code.warp_reduce(partial_count, WARP, |code, a, b| code.add(a, b))
        });
        let (warp, lane) = code.div_rem(global_index, WARP);
        let pointer = code.advance(counts, warp, COUNTS * precision.real_bytes());
        let is_first = code.below(lane, 1);
        let guard = code.and(in_bounds, is_first);
        code.store_vectors(pointer, &totals, guard);
    })
}

/// Generates the kernel that adds three bits to each median. Half of the magnitudes or more are at least the upper
/// median, and more than half are at least the lower.
pub(super) fn refine(precision: Precision) -> Kernel {
    per_result_kernel("median_refine", precision, |code, item, in_bounds| {
        let [totals, medians, _] = code.pointer_parameters(Space::Global);
        let digits = code.float_parameters::<{ DIGITS - 1 }>();
        let known_bits = code.int_parameter();
        let pointer = code.advance(totals, item, COUNTS * precision.real_bytes());
        let totals = code.load_vectors(pointer, COUNTS, Predicate::Always);
        let [zero, half] = [0.0, 0.5].map(|value| code.float(value));
        let pointer = code.advance(medians, item, precision.complex_bytes());
        let has_bits = code.at_least(known_bits, 1);
        let guard = code.and(in_bounds, has_bits);
        let rank = code.multiply(totals[0], half);
        let known: [Float; 2] = code.load(pointer, guard);
        let has_any = code.greater_than(rank, zero);
        let refined = [LOWER, UPPER].map(|median| {
            digits.iter().zip(&totals[median * DIGITS + 1..]).fold(known[median], |best, (&digit, &count)| {
                let candidate = code.bitwise_or(known[median], digit);
                let is_lower = code.greater_than(count, rank);
                let is_past_upper = code.greater_than(rank, count);
                let chosen = match median {
                    LOWER => code.select(is_lower, candidate, best),
                    _ => code.select(is_past_upper, best, candidate),
                };
                // No magnitude compares below a candidate that is NaN.
                let is_number = code.is_finite(candidate);
                let is_valid = code.and(has_any, is_number);
                code.select(is_valid, chosen, best)
            })
        });
        code.store(pointer, &refined, in_bounds);
    })
}

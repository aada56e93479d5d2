//! The median of the sizes in a band that are not 0, with no sorting. Sizes are in the order of their bits,
//! so each pass finds three more bits of the two middle ones: it counts the sizes that reach each of seven candidates.

use super::ShrinkKey;
use crate::Precision;
use crate::ir::{Flag, Float, Kernel, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::limits::WARP;
use crate::signal::{Sum, arguments, each_result, strided};

const DIGITS: usize = 8;

/// For each middle one: the sizes above 0, and those that reach each candidate.
const COUNTS: usize = 2 * DIGITS;

/// Gives the address of each item's two middle sizes.
pub(super) fn launch(launcher: &mut Launcher, band: u64, size: usize, items: usize) -> u64 {
    let warps = size.div_ceil(WARP * Sum::FAN);
    let (middles, arrays) =
        (launcher.take(2 * items), [(); 2].map(|()| launcher.take(items * warps * COUNTS)));
    let (bits, step) = (8 * launcher.precision.real_bytes() - 1, DIGITS.ilog2() as usize);
    for found in (0..bits).step_by(step) {
        let digit = |digit: usize| (((digit as u128) << (bits - found)) >> step) as u64;
        let operands = |first: [u64; 3]| -> [u64; 2 + DIGITS] {
            std::array::from_fn(|index| if index < 3 { first[index] } else { digit(index - 2) })
        };
        let count = arguments(
            items * warps * WARP,
            &operands([band, middles, arrays[0]]),
            &[warps * WARP],
            &[size, found],
        );
        launcher.launch_each(KernelKey::Shrink(ShrinkKey::Count), count);
        let totals = launcher.fold(arrays, items, warps * COUNTS, COUNTS);
        launcher.launch_each(
            KernelKey::Shrink(ShrinkKey::Narrow),
            arguments(items, &operands([totals, middles, 0]), &[], &[found]),
        );
    }
    middles
}

pub(super) fn count(precision: Precision) -> Kernel {
    each_result("median_count", precision, |code, number, exists| {
        let [band, middles, counts] = [(); 3].map(|()| code.pointer_parameter(Space::Global));
        let (digits, width) = ([(); DIGITS - 1].map(|()| code.float_parameter()), code.divisor_parameter());
        let [size, found] = [(); 2].map(|()| code.int_parameter());
        let ((item, first), [zero, one]) =
            (code.divide_by(number, width), [0.0, 1.0].map(|value| code.float(value)));
        let (place, has_bits) =
            (code.advance(middles, item, precision.complex_bytes()), code.at_least(found, 1));
        let (known, start): ([Float; 2], _) = (code.load(place, has_bits), code.product(item, size));
        let positions = strided(code, first, width.value, size, Sum::FAN);
        let read = |(position, is_inside)| {
            let index = code.sum(start, position);
            let place = code.element(band, index, 0);
            code.load::<1>(place, is_inside)[0]
        };
        let sizes: Vec<Float> = positions.into_iter().map(read).collect();
        let totals: [Float; COUNTS] = std::array::from_fn(|slot| {
            let digit = (slot % DIGITS).checked_sub(1).map(|digit| digits[digit]);
            let candidate = digit.map(|digit| code.join_bits(known[slot / DIGITS], digit));
            let own = sizes.iter().fold(zero, |sum, &size| {
                let more = code.add(sum, one);
                match candidate {
                    Some(candidate) => {
                        let is_short = code.exceeds(candidate, size);
                        code.select(is_short, sum, more)
                    }
                    None => {
                        let counts = code.exceeds(size, zero);
                        code.select(counts, more, sum)
                    }
                }
            });
            code.across(own, WARP, |code, a, b| code.add(a, b))
        });
        let (warp, lane) = code.divide(number, WARP);
        let (place, is_first) =
            (code.advance(counts, warp, COUNTS * precision.real_bytes()), code.below(lane, 1));
        let guard = code.both(exists, is_first);
        code.store_run(place, &totals, guard);
    })
}

/// Of m sizes, at least m / 2 reach the upper middle one, and more than that the lower.
pub(super) fn narrow(precision: Precision) -> Kernel {
    each_result("median_narrow", precision, |code, item, exists| {
        let [totals, middles, _] = [(); 3].map(|()| code.pointer_parameter(Space::Global));
        let (digits, found) = ([(); DIGITS - 1].map(|()| code.float_parameter()), code.int_parameter());
        let place = code.advance(totals, item, COUNTS * precision.real_bytes());
        let (totals, [zero, half]) =
            (code.load_run(place, COUNTS, Flag::Always), [0.0, 0.5].map(|value| code.float(value)));
        let (place, has_bits) =
            (code.advance(middles, item, precision.complex_bytes()), code.at_least(found, 1));
        let (guard, rank) = (code.both(exists, has_bits), code.multiply(totals[0], half));
        let (known, has_any): ([Float; 2], _) = (code.load(place, guard), code.exceeds(rank, zero));
        let narrowed = [0, 1].map(|middle| {
            digits.iter().zip(&totals[middle * DIGITS + 1..]).fold(known[middle], |best, (&digit, &count)| {
                let candidate = code.join_bits(known[middle], digit);
                let (is_lower, is_past_upper) = (code.exceeds(count, rank), code.exceeds(rank, count));
                let chosen = match middle {
                    0 => code.select(is_lower, candidate, best),
                    _ => code.select(is_past_upper, best, candidate),
                };
                // No size is below a candidate that is NaN.
                let is_number = code.is_finite(candidate);
                let counts = code.both(has_any, is_number);
                code.select(counts, chosen, best)
            })
        });
        code.store(place, &narrowed, exists);
    })
}

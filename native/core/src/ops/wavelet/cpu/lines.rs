//! One level along a line, in polyphase form: with the even and the odd samples apart, each band is a weighted sum of
//! shifted slices.

use smallvec::SmallVec;
use warpfft_kernels::wavelet::{Bank, SynthesisStart};

use super::{Bands, FilterBank};
use crate::backend::cpu::{Number, number, vectorised};

/// The count of pairs of samples that are filtered at a time.
const BLOCK_PAIRS: usize = 256;

/// The count of pairs that a block reads.
const PADDED_BLOCK_PAIRS: usize = BLOCK_PAIRS + Bank::MAX_TAPS / 2;

/// Slices of values, each with its weight.
pub(super) type Terms<'a, T> = SmallVec<[(&'a [T], T); 24]>;

/// Sets each of `sums` to the weighted sum of the values at its index in the terms.
pub(super) fn weighted_sum<T: Number>(terms: &[(&[T], T)], sums: &mut [T]) {
    /// Does as many groups of `WIDTH` sums as follow the first `done`, and returns the new count that is done.
    #[inline(always)]
    fn in_groups<T: Number, const WIDTH: usize>(terms: &[(&[T], T)], sums: &mut [T], done: usize) -> usize {
        let (groups, _) = sums[done..].as_chunks_mut::<WIDTH>();
        for (start, group) in (done..).step_by(WIDTH).zip(&mut *groups) {
            let mut totals = [T::zero(); WIDTH];
            for &(values, weight) in terms {
                for (total, value) in totals.iter_mut().zip(&values[start..start + WIDTH]) {
                    *total = value.mul_add(weight, *total);
                }
            }
            *group = totals;
        }
        done + groups.len() * WIDTH
    }

    vectorised(
        #[inline(always)]
        || {
            // With separate rounding instead of an FMA, Haar's products of equal samples cancel exactly.
            if let [(first, a), (second, b)] = *terms {
                let pairs = first.iter().zip(second);
                return sums.iter_mut().zip(pairs).for_each(|(sum, (&x, &y))| *sum = x * a + y * b);
            }
            let done = in_groups::<T, 32>(terms, sums, 0);
            let done = in_groups::<T, 4>(terms, sums, done);
            in_groups::<T, 1>(terms, sums, done);
        },
    );
}

impl<T: Number> FilterBank<'_, T> {
    /// Fills both bands with the line's coefficients from index `first` on.
    pub(super) fn analyse(&self, line: &[T], first: usize, bands: Bands<&mut [T]>) {
        let mut even = [T::zero(); PADDED_BLOCK_PAIRS];
        let mut odd = [T::zero(); PADDED_BLOCK_PAIRS];
        let extended = |position| {
            let terms = self.pyramid.edge.terms(line.len(), position);
            terms.fold(T::zero(), |sum, (index, weight)| sum + line[index] * number(weight))
        };
        let blocks = bands.low.chunks_mut(BLOCK_PAIRS).zip(bands.high.chunks_mut(BLOCK_PAIRS));
        for (first, (low, high)) in (first..).step_by(BLOCK_PAIRS).zip(blocks) {
            let start = self.first_sample(first);
            let pair_count = low.len() + self.pyramid.bank.taps() / 2 - 1;
            // The pairs from `inside_start` to `inside_end` lie within the line. The others are of its extension.
            let inside_start = start.min(0).unsigned_abs().div_ceil(2).min(pair_count);
            let (inside, _) =
                line.get((start + 2 * inside_start as isize) as usize..).unwrap_or(&[]).as_chunks::<2>();
            let inside_end = pair_count.min(inside_start + inside.len());
            let slots = even[inside_start..inside_end].iter_mut().zip(&mut odd[inside_start..inside_end]);
            for ((even, odd), pair) in slots.zip(inside) {
                [*even, *odd] = *pair;
            }
            for pair in (0..inside_start).chain(inside_end..pair_count) {
                even[pair] = extended(start + 2 * pair as isize);
                odd[pair] = extended(start + 2 * pair as isize + 1);
            }

            for (filter, band) in [(&self.analysis.low, low), (&self.analysis.high, high)] {
                let term = |(tap, &weight): (usize, &T)| {
                    (&(if tap % 2 == 0 { &even } else { &odd })[tap / 2..], weight)
                };
                weighted_sum(&filter.iter().enumerate().map(term).collect::<Terms<T>>(), band);
            }
        }
    }

    /// Fills `samples` with the line's samples from index `first` on.
    pub(super) fn synthesise(&self, bands: Bands<&[T]>, first: usize, samples: &mut [T]) {
        const BLOCK_SAMPLES: usize = 2 * BLOCK_PAIRS - 2;
        let taps = self.pyramid.bank.taps();
        let band_length = bands.low.len();
        let SynthesisStart { lead, parity } = self.pyramid.edge.synthesis_start(taps);
        let mut low = [T::zero(); PADDED_BLOCK_PAIRS];
        let mut high = [T::zero(); PADDED_BLOCK_PAIRS];
        let mut first_of_pair = [T::zero(); BLOCK_PAIRS];
        let mut second_of_pair = [T::zero(); BLOCK_PAIRS];
        for (first, samples) in
            (first + parity..).step_by(BLOCK_SAMPLES).zip(samples.chunks_mut(BLOCK_SAMPLES))
        {
            let pair_count = samples.len().div_ceil(2);
            let start = (first / 2 + lead * (band_length - 1)) % band_length;
            let count = pair_count + taps / 2;
            for (block, band) in [(&mut low, bands.low), (&mut high, bands.high)] {
                let (unwrapped, wrapped) = block[..count].split_at_mut(count.min(band_length - start));
                unwrapped.copy_from_slice(&band[start..start + unwrapped.len()]);
                wrapped.iter_mut().zip(band.iter().cycle()).for_each(|(slot, &value)| *slot = value);
            }
            for (position, phase) in (first % 2..).zip([&mut first_of_pair, &mut second_of_pair]) {
                let terms = self.synthesis_terms(position % 2, Bands { low: &low, high: &high }, |step| {
                    position / 2 + step
                });
                weighted_sum(&terms, &mut phase[..pair_count]);
            }

            let (pairs, last) = samples.as_chunks_mut::<2>();
            last.fill(first_of_pair[pairs.len()]);
            pairs
                .iter_mut()
                .zip(first_of_pair.iter().zip(&second_of_pair))
                .for_each(|(pair, (&a, &b))| *pair = [a, b]);
        }
    }

    /// The terms of the samples with that `parity`. `offset` says where in the bands each of the F / 2 steps starts.
    pub(super) fn synthesis_terms<'a>(
        &self,
        parity: usize,
        bands: Bands<&'a [T]>,
        offset: impl Fn(usize) -> usize,
    ) -> Terms<'a, T> {
        let taps = self.pyramid.bank.taps();
        let mut terms = Terms::new();
        for step in 0..taps / 2 {
            let tap = taps - 2 - 2 * step + parity;
            let offset = offset(step);
            terms.push((&bands.low[offset..], self.synthesis.low[tap]));
            terms.push((&bands.high[offset..], self.synthesis.high[tap]));
        }
        terms
    }
}

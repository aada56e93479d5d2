//! One level along a line. With its even and odd samples apart, each band is a weighted sum of shifted runs.

use smallvec::SmallVec;
use warpfft_kernels::wavelet::Bank;

use super::Filters;
use crate::cpu::vectors::vectorised;
use crate::cpu::{Number, number};

/// The pairs of samples in a run, and those with its margin.
const RUN: usize = 256;
const ROOM: usize = RUN + Bank::MAX_TAPS / 2;

/// Runs of values, each with its weight.
pub(super) type Terms<'a, T> = SmallVec<[(&'a [T], T); 24]>;

pub(super) fn combine<T: Number>(terms: &[(&[T], T)], sums: &mut [T]) {
    #[inline(always)]
    fn blocks<T: Number, const WIDTH: usize>(terms: &[(&[T], T)], sums: &mut [T], done: usize) -> usize {
        let (blocks, _) = sums[done..].as_chunks_mut::<WIDTH>();
        for (start, block) in (done..).step_by(WIDTH).zip(&mut *blocks) {
            let mut totals = [T::zero(); WIDTH];
            for &(values, weight) in terms {
                for (total, value) in totals.iter_mut().zip(&values[start..start + WIDTH]) {
                    *total = value.mul_add(weight, *total);
                }
            }
            *block = totals;
        }
        done + blocks.len() * WIDTH
    }

    vectorised(
        #[inline(always)]
        || {
            // Rounded apart, Haar's products of equal samples cancel exactly.
            if let [(first, a), (second, b)] = *terms {
                let pairs = first.iter().zip(second);
                return sums.iter_mut().zip(pairs).for_each(|(sum, (&x, &y))| *sum = x * a + y * b);
            }
            let done = blocks::<T, 32>(terms, sums, 0);
            let done = blocks::<T, 4>(terms, sums, done);
            blocks::<T, 1>(terms, sums, done);
        },
    );
}

impl<T: Number> Filters<'_, T> {
    /// Fills both bands with the line's coefficients from number `first` on.
    pub(super) fn analyse(&self, line: &[T], first: usize, [low, high]: [&mut [T]; 2]) {
        let ([mut even, mut odd], steps) = ([[T::zero(); ROOM]; 2], self.pyramid.bank.taps() / 2);
        let outside = |position| {
            let terms = self.pyramid.edge.terms(line.len(), position);
            terms.fold(T::zero(), |sum, (index, weight)| sum + line[index] * number(weight))
        };
        for (first, (low, high)) in (first..).step_by(RUN).zip(low.chunks_mut(RUN).zip(high.chunks_mut(RUN)))
        {
            let (start, pairs) = (self.first_sample(first), low.len() + steps - 1);
            let before = start.min(0).unsigned_abs().div_ceil(2).min(pairs);
            let inside = line.get((start + 2 * before as isize) as usize..).unwrap_or(&[]).as_chunks::<2>().0;
            let after = pairs.min(before + inside.len());
            for ((even, odd), pair) in even[before..after].iter_mut().zip(&mut odd[before..after]).zip(inside)
            {
                [*even, *odd] = *pair;
            }
            for pair in (0..before).chain(after..pairs) {
                [even[pair], odd[pair]] = [0, 1].map(|second| outside(start + 2 * pair as isize + second));
            }
            for (filter, band) in self.analysis.iter().zip([low, high]) {
                let term = |(tap, &weight): (usize, &T)| (&[&even, &odd][tap % 2][tap / 2..], weight);
                combine(&filter.iter().enumerate().map(term).collect::<Terms<T>>(), band);
            }
        }
    }

    /// Fills `samples` from number `first` on.
    pub(super) fn synthesise(&self, bands: [&[T]; 2], first: usize, samples: &mut [T]) {
        let (taps, length) = (self.pyramid.bank.taps(), bands[0].len());
        let ((back, odd), mut runs, mut halves) =
            (self.pyramid.edge.back(taps), [[T::zero(); ROOM]; 2], [[T::zero(); RUN]; 2]);
        let each = 2 * RUN - 2;
        for (first, samples) in (first + odd..).step_by(each).zip(samples.chunks_mut(each)) {
            let (start, count) =
                ((first / 2 + back * (length - 1)) % length, samples.len().div_ceil(2) + taps / 2);
            for (run, band) in runs.iter_mut().zip(bands) {
                let (straight, wrapped) = run[..count].split_at_mut(count.min(length - start));
                straight.copy_from_slice(&band[start..start + straight.len()]);
                wrapped.iter_mut().zip(band.iter().cycle()).for_each(|(slot, &value)| *slot = value);
            }
            for (position, half) in (first % 2..).zip(&mut halves) {
                let terms =
                    self.synthesis_terms(position % 2, |band, step| &runs[band][position / 2 + step..]);
                combine(&terms, &mut half[..samples.len().div_ceil(2)]);
            }
            let (pairs, last) = samples.as_chunks_mut::<2>();
            last.fill(halves[0][pairs.len()]);
            pairs
                .iter_mut()
                .zip(halves[0].iter().zip(&halves[1]))
                .for_each(|(pair, (&a, &b))| *pair = [a, b]);
        }
    }

    /// The terms of even or odd samples. `source` gives a band's coefficients for each of the F / 2 steps.
    pub(super) fn synthesis_terms<'a>(
        &self,
        parity: usize,
        source: impl Fn(usize, usize) -> &'a [T],
    ) -> Terms<'a, T> {
        let taps = self.pyramid.bank.taps();
        (0..taps)
            .map(|term| {
                (source(term % 2, term / 2), self.synthesis[term % 2][taps - 2 - term / 2 * 2 + parity])
            })
            .collect()
    }
}

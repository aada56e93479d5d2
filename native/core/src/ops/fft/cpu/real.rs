//! Real rows. A row of odd length is widened to complex. A row of 2M samples is read as M complex points, and a split
//! step converts between their transform Z and the row's bins X. It is the forward transform's post-processing, and the
//! inverse transform's pre-processing.
//!
//! From a = v[k] and b = conj v[M - k], with S = a + b and D = a - b, both directions give h (S + t D) at k and
//! h conj (S - t D) at M - k. Forward, v is Z, t = -i w(2M, k) and h = 1/2. Inverse, v is X, t is conjugated and h = 1.

use std::ops::RangeInclusive;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use warpfft_kernels::{Direction, InOut, Transform};

use super::HostItems;
use super::roots::Roots;
use super::rows::{LOOKAHEAD_BYTES, RowTransform, Rows, next_row_lookahead, plan_complex};
use super::simd::{Kernels, Lookahead, Real, Split, VectorTable, kernels_within};
use crate::backend::cpu::{InstructionSet, number, parallel_for};

/// A packed row of such a size has its complex points in scratch, which unlike the caller's arrays is aligned. Other
/// rows have them in the output: a larger one so that it needs less of the cache, and a smaller one to need no scratch
/// at all.
const BUFFERED_BYTES: RangeInclusive<usize> = 1 << 10..=8 << 10;

pub(super) struct RealRows<T: 'static> {
    line: Transform,
    direction: Direction,
    core: Box<dyn RowTransform>,
    /// The size of [`RowRun::buffer`].
    buffer_bytes: usize,
    /// t for k from 1 to M / 2, for an even length.
    twiddles: VectorTable<T>,
    /// The widest kernels whose vector the split step fills.
    kernels: Option<&'static Kernels<T>>,
}

/// What the transform of one row of a call needs besides its arrays.
struct RowRun<'a, T> {
    /// Room for the complex points, or nothing if they lie in the output.
    buffer: &'a mut [Complex<T>],
    /// The scratch of their transform.
    scratch: &'a mut [u8],
    scale: T,
    threads: usize,
    lookahead: Lookahead,
}

impl<T: Real> RealRows<T> {
    pub fn new(line: Transform, direction: Direction) -> Self {
        let point_bytes = line.points() * size_of::<Complex<T>>();
        let pairs = line.points() / 2;
        let count = if line.is_packed() { pairs } else { 0 };
        let twiddles = VectorTable::new(count, |table| {
            if count == 0 {
                return;
            }
            let roots = Roots::new(line.length, direction);
            let sign = if direction == Direction::Forward { T::one() } else { -T::one() };
            table.extend(
                (1..=count).map(|k| roots.get::<T>(k)).map(|root| Complex::new(root.im, -root.re) * sign),
            );
        });
        Self {
            line,
            direction,
            core: plan_complex::<T>(line.points(), direction),
            buffer_bytes: if line.is_packed() && !BUFFERED_BYTES.contains(&point_bytes) {
                0
            } else {
                point_bytes
            },
            twiddles,
            kernels: kernels_within(InstructionSet::in_use()).find(|kernels| kernels.lanes <= pairs),
        }
    }

    /// Does the split step for every k from 1 to M - 1, where `factor` is h.
    ///
    /// # Safety
    /// `from` and `to` each hold M values. They may be the same memory.
    #[inline]
    unsafe fn split(&self, from: *const Complex<T>, to: *mut Complex<T>, factor: T, run: &RowRun<T>) {
        let &RowRun { threads, lookahead, .. } = run;
        let points = self.line.points();
        let arrays = HostItems { input: from.cast(), output: to.cast(), count: 1 };
        let split_range = |arrays: HostItems, first, last| {
            let step = Split {
                source: arrays.input.cast(),
                destination: arrays.output.cast(),
                points,
                first,
                last,
                twiddles: self.twiddles.as_ptr(),
                factor,
                lookahead,
            };
            // SAFETY: the caller vouches for the arrays, and the range fills a vector of the kernels, if there are any.
            unsafe {
                self.kernels.map_or(split_scalars as unsafe fn(&Split<T>), |kernels| kernels.split)(&step)
            }
        };
        if threads == 1 {
            return split_range(arrays, 1, points / 2);
        }
        let last_of = |share: usize| points / 2 * share / threads;
        let split_share = |share| {
            split_range(arrays, last_of(share) + 1, last_of(share + 1));
            Ok(())
        };
        parallel_for(threads, threads, split_share).expect("a split step does not fail");
    }

    #[inline]
    fn forward(&self, samples: &[T], bins: &mut [Complex<T>], run: &mut RowRun<T>) {
        let RowRun { scale, threads, .. } = *run;
        let points = self.line.points();
        if self.line.is_packed() {
            let packed = if run.buffer.is_empty() { &mut bins[..points] } else { &mut *run.buffer };
            self.core.run(
                Rows::OutOfPlace(cast_slice(samples), cast_slice_mut(packed)),
                run.scratch,
                1.0,
                threads,
            );
            let Complex { re, im } = packed[0];
            let to = bins.as_mut_ptr();
            let from = if run.buffer.is_empty() { to } else { run.buffer.as_ptr() };
            // SAFETY: the bins and a buffer both hold the points.
            unsafe { self.split(from, to, scale * number(0.5), run) };
            bins[0] = Complex::from((re + im) * scale);
            bins[points] = Complex::from((re - im) * scale);
        } else {
            run.buffer.iter_mut().zip(samples).for_each(|(point, &sample)| *point = Complex::from(sample));
            self.core.run(Rows::InPlace(cast_slice_mut(run.buffer)), run.scratch, 1.0, threads);
            bins.iter_mut().zip(&*run.buffer).for_each(|(bin, point)| *bin = point * scale);
            bins[0].im = T::zero();
        }
    }

    #[inline]
    fn inverse(&self, bins: &[Complex<T>], samples: &mut [T], run: &mut RowRun<T>) {
        let RowRun { scale, threads, .. } = *run;
        if self.line.is_packed() {
            let dc = bins[0].re;
            let nyquist = bins[self.line.points()].re;
            let packed = if run.buffer.is_empty() { cast_slice_mut(samples) } else { &mut *run.buffer };
            packed[0] = Complex::new(dc + nyquist, dc - nyquist) * scale;
            let to = packed.as_mut_ptr();
            if !run.buffer.is_empty() {
                // The buffer is in the cache already, so the split step prefetches the samples for the transform.
                run.lookahead = Lookahead::other_row(samples.as_ptr().addr().wrapping_sub(to.addr()));
            }
            // SAFETY: the bins, the samples and a buffer each hold the points.
            unsafe { self.split(bins.as_ptr(), to, scale, run) };
            let rows = match run.buffer.is_empty() {
                true => Rows::InPlace(cast_slice_mut(samples)),
                false => Rows::OutOfPlace(cast_slice(run.buffer), cast_slice_mut(samples)),
            };
            self.core.run(rows, run.scratch, 1.0, threads);
        } else {
            let (non_negative, negative) = run.buffer.split_at_mut(bins.len());
            non_negative.copy_from_slice(bins);
            non_negative[0].im = T::zero();
            negative.iter_mut().zip(bins.iter().rev()).for_each(|(point, bin)| *point = bin.conj());
            self.core.run(Rows::InPlace(cast_slice_mut(run.buffer)), run.scratch, 1.0, threads);
            samples.iter_mut().zip(&*run.buffer).for_each(|(sample, point)| *sample = point.re * scale);
        }
    }
}

/// The split step without vectors.
///
/// # Safety
/// The arrays and the twiddles are as `step` describes them.
unsafe fn split_scalars<T: Real>(step: &Split<T>) {
    for k in step.first..=step.last {
        // SAFETY: passed on from the caller. Both values of a pair are read before either is written.
        unsafe {
            let a = step.source.add(k).read();
            let b = step.source.add(step.points - k).read().conj();
            let sum = a + b;
            let rotated = step.twiddles.add(k - 1).read() * (a - b);
            step.destination.add(k).write((sum + rotated) * step.factor);
            step.destination.add(step.points - k).write((sum - rotated).conj() * step.factor);
        }
    }
}

impl<T: Real> RowTransform for RealRows<T> {
    fn recipe(&self) -> String {
        self.core.recipe()
    }

    fn max_threads(&self) -> usize {
        self.core.max_threads()
    }

    fn scratch_bytes(&self, threads: usize) -> usize {
        self.buffer_bytes + self.core.scratch_bytes(threads)
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64, threads: usize) {
        let (mut input, mut output) = rows.out_of_place();
        let (buffer, scratch) = scratch.split_at_mut(self.buffer_bytes);
        let mut run = RowRun {
            buffer: cast_slice_mut(buffer),
            scratch,
            scale: number(scale),
            threads,
            lookahead: Lookahead::default(),
        };
        let sample_bytes = self.line.length * size_of::<T>();
        let bin_bytes = self.line.bins() * size_of::<Complex<T>>();
        let row_bytes = match self.direction {
            Direction::Forward => InOut::new(sample_bytes, bin_bytes),
            Direction::Inverse => InOut::new(bin_bytes, sample_bytes),
        };
        while let Some((from, to)) =
            input.split_off(..row_bytes.input).zip(output.split_off_mut(..row_bytes.output))
        {
            let own_row = LOOKAHEAD_BYTES.cast_signed();
            run.lookahead = next_row_lookahead(row_bytes.output, !output.is_empty())
                .map_or(Lookahead { low: own_row, high: -own_row }, Lookahead::other_row);
            match self.direction {
                Direction::Forward => self.forward(cast_slice(from), cast_slice_mut(to), &mut run),
                Direction::Inverse => self.inverse(cast_slice(from), cast_slice_mut(to), &mut run),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use warpfft_kernels::roots::root;
    use warpfft_kernels::{Domain, Precision};

    use super::*;

    /// The row is long enough for four steps. Its input is an impulse, whose bins are roots of unity.
    #[test]
    fn threads_share_the_split_step_of_a_long_row_without_changing_a_bit() {
        let line = Transform { domain: Domain::Real, precision: Precision::Single, length: 201_600 };
        let delay = 4321;
        let mut samples = vec![0f32; line.length];
        samples[delay] = 1.0;
        let transform = RealRows::<f32>::new(line, Direction::Forward);
        let [alone, shared] = [1, 3].map(|threads| {
            let mut bins = vec![Complex::new(f32::NAN, f32::NAN); line.bins()];
            let mut scratch = vec![0f64; transform.scratch_bytes(threads).div_ceil(size_of::<f64>())];
            let rows = Rows::OutOfPlace(cast_slice(&samples), cast_slice_mut(&mut bins));
            transform.run(rows, cast_slice_mut(&mut scratch), 1.0, threads);
            bins
        });
        assert!(alone == shared);
        for (k, bin) in shared.iter().enumerate() {
            let (re, im) = root(line.length, k * delay);
            assert!((bin - Complex::new(re as f32, im as f32)).norm() < 2e-6, "bin {k} is {bin}");
        }
    }
}

//! Real rows. A row of even length is read as half as many complex points, whose transform is then [`split`]. A row of
//! odd length is widened to complex.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use rustfft::Fft;
use warpfft_kernels::roots::root;
use warpfft_kernels::{Direction, InOut, Transform};

use super::real_split::{Real, split};
use super::rows::{RowTransform, Rows, avoid_aliasing, plan_complex};
use crate::backend::cpu::number;

pub(super) struct RealRows<T> {
    line: Transform,
    direction: Direction,
    core: Arc<dyn Fft<T>>,
    /// The factors of [`split`], for an even length.
    twiddles: Vec<Complex<T>>,
}

impl<T: Real> RealRows<T> {
    pub fn new(line: Transform, direction: Direction) -> Self {
        let twiddle = |k| {
            let (re, im) = root(line.length, k);
            Complex::new(number(im), number(if direction == Direction::Forward { -re } else { re }))
        };
        let twiddles =
            if line.is_packed() { (0..=line.points() / 2).map(twiddle).collect() } else { Vec::new() };
        Self { line, direction, core: plan_complex(line.points(), direction), twiddles }
    }

    fn forward(&self, samples: &[T], bins: &mut [Complex<T>], scratch: &mut [Complex<T>], scale: T) {
        let points = self.line.points();
        if self.line.is_packed() {
            let scratch = avoid_aliasing(samples.as_ptr(), scratch);
            self.core.process_immutable_with_scratch(cast_slice(samples), &mut bins[..points], scratch);
            let Complex { re, im } = bins[0];
            let start = bins.as_mut_ptr();
            // SAFETY: the bins hold the points.
            unsafe { split(start, start, points, &self.twiddles, scale * number(0.5)) };
            bins[0] = ((re + im) * scale).into();
            bins[points] = ((re - im) * scale).into();
        } else {
            let (widened, scratch) = scratch.split_at_mut(points);
            widened.iter_mut().zip(samples).for_each(|(point, &sample)| *point = sample.into());
            self.core.process_with_scratch(widened, scratch);
            bins.iter_mut().zip(widened).for_each(|(bin, point)| *bin = *point * scale);
            bins[0].im = T::zero();
        }
    }

    fn inverse(&self, bins: &[Complex<T>], samples: &mut [T], scratch: &mut [Complex<T>], scale: T) {
        let points = self.line.points();
        if self.line.is_packed() {
            let packed = cast_slice_mut::<_, Complex<T>>(samples);
            let dc = bins[0].re;
            let nyquist = bins[points].re;
            // SAFETY: the bins and the samples both hold the points.
            unsafe { split(bins.as_ptr(), packed.as_mut_ptr(), points, &self.twiddles, scale) };
            packed[0] = Complex::new(dc + nyquist, dc - nyquist) * scale;
            let scratch = avoid_aliasing(packed.as_ptr(), scratch);
            self.core.process_with_scratch(packed, scratch);
        } else {
            let (widened, scratch) = scratch.split_at_mut(points);
            let (non_negative, negative) = widened.split_at_mut(bins.len());
            non_negative.copy_from_slice(bins);
            non_negative[0].im = T::zero();
            negative.iter_mut().zip(bins.iter().rev()).for_each(|(point, bin)| *point = bin.conj());
            self.core.process_with_scratch(widened, scratch);
            samples.iter_mut().zip(widened).for_each(|(sample, point)| *sample = point.re * scale);
        }
    }
}

impl<T: Real> RowTransform for RealRows<T> {
    fn scratch_bytes(&self) -> usize {
        let widened_points = if self.line.is_packed() { 0 } else { self.line.points() };
        self.core.scratch_bytes() + widened_points * size_of::<Complex<T>>()
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64) {
        let (mut input, mut output) = rows.out_of_place();
        let scratch = cast_slice_mut(scratch);
        let scale = number(scale);
        let sample_bytes = self.line.length * size_of::<T>();
        let bin_bytes = self.line.bins() * size_of::<Complex<T>>();
        let row_bytes = match self.direction {
            Direction::Forward => InOut::new(sample_bytes, bin_bytes),
            Direction::Inverse => InOut::new(bin_bytes, sample_bytes),
        };
        while let Some((from, to)) =
            input.split_off(..row_bytes.input).zip(output.split_off_mut(..row_bytes.output))
        {
            match self.direction {
                Direction::Forward => self.forward(cast_slice(from), cast_slice_mut(to), scratch, scale),
                Direction::Inverse => self.inverse(cast_slice(from), cast_slice_mut(to), scratch, scale),
            }
        }
    }
}

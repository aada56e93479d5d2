//! Real rows. An even one is read where it lies as half as many complex points, and [`fold`]ed. An odd one is
//! widened to complex.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use rustfft::Fft;
use warpfft_kernels::Transform;
use warpfft_kernels::roots::root;

use super::fold::{Real, fold};
use super::rows::{REAL_IS_APART, RowTransform, Rows, clear_of, complex, number};
use crate::Direction;

pub(super) struct RealRows<T> {
    line: Transform,
    direction: Direction,
    core: Arc<dyn Fft<T>>,
    turns: Vec<Complex<T>>,
}

impl<T: Real> RealRows<T> {
    pub fn new(line: Transform, direction: Direction) -> Self {
        let turn = |k| {
            let (re, im) = root(line.length, k);
            Complex::new(number(im), number(if direction == Direction::Forward { -re } else { re }))
        };
        let turns = if line.is_packed() { (0..=line.points() / 2).map(turn).collect() } else { Vec::new() };
        Self { line, direction, core: complex(line.points(), direction), turns }
    }

    fn forward(&self, samples: &[T], bins: &mut [Complex<T>], scratch: &mut [Complex<T>], scale: T) {
        let points = self.line.points();
        if self.line.is_packed() {
            let scratch = clear_of(samples.as_ptr(), scratch);
            self.core.process_immutable_with_scratch(cast_slice(samples), &mut bins[..points], scratch);
            let (Complex { re, im }, start) = (bins[0], bins.as_mut_ptr());
            // SAFETY: the bins hold the points.
            unsafe { fold((start, start), points, &self.turns, scale * number(0.5)) };
            (bins[0], bins[points]) = (((re + im) * scale).into(), ((re - im) * scale).into());
        } else {
            let (wide, scratch) = scratch.split_at_mut(points);
            wide.iter_mut().zip(samples).for_each(|(point, &sample)| *point = sample.into());
            self.core.process_with_scratch(wide, scratch);
            bins.iter_mut().zip(wide).for_each(|(bin, point)| *bin = *point * scale);
            bins[0].im = T::zero();
        }
    }

    fn inverse(&self, bins: &[Complex<T>], samples: &mut [T], scratch: &mut [Complex<T>], scale: T) {
        let points = self.line.points();
        if self.line.is_packed() {
            let (packed, first, last) =
                (cast_slice_mut::<_, Complex<T>>(samples), bins[0].re, bins[points].re);
            // SAFETY: the bins and the samples both hold the points.
            unsafe { fold((bins.as_ptr(), packed.as_mut_ptr()), points, &self.turns, scale) };
            packed[0] = Complex::new(first + last, first - last) * scale;
            let scratch = clear_of(packed.as_ptr(), scratch);
            self.core.process_with_scratch(packed, scratch);
        } else {
            let (wide, scratch) = scratch.split_at_mut(points);
            let (low, high) = wide.split_at_mut(bins.len());
            low.copy_from_slice(bins);
            low[0].im = T::zero();
            high.iter_mut().zip(bins.iter().rev()).for_each(|(point, bin)| *point = bin.conj());
            self.core.process_with_scratch(wide, scratch);
            samples.iter_mut().zip(wide).for_each(|(sample, point)| *sample = point.re * scale);
        }
    }
}

impl<T: Real> RowTransform for RealRows<T> {
    fn scratch_bytes(&self) -> usize {
        let wide = if self.line.is_packed() { 0 } else { self.line.points() };
        self.core.scratch_bytes() + wide * size_of::<Complex<T>>()
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64) {
        let Rows::Apart(mut input, mut output) = rows else { unreachable!("{REAL_IS_APART}") };
        let (scratch, scale) = (cast_slice_mut(scratch), number(scale));
        let (samples, bins) = (self.line.length * size_of::<T>(), self.line.bins() * size_of::<Complex<T>>());
        let sizes = if self.direction == Direction::Forward { (samples, bins) } else { (bins, samples) };
        while let Some((from, to)) = input.split_off(..sizes.0).zip(output.split_off_mut(..sizes.1)) {
            match self.direction {
                Direction::Forward => self.forward(cast_slice(from), cast_slice_mut(to), scratch, scale),
                Direction::Inverse => self.inverse(cast_slice(from), cast_slice_mut(to), scratch, scale),
            }
        }
    }
}

//! Transforms of contiguous rows on one thread, in this library's conventions: the input is left alone, the output is
//! scaled, and the imaginary parts of a real row's DC and Nyquist bins are ignored.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use rustfft::{Fft, FftPlanner};
use warpfft_kernels::{Direction, Domain, InOut, LineTransform, TransformKind};

use super::real::RealRows;
use super::real_split::Real;
use super::trigonometric::TrigonometricRows;
use crate::backend::cpu::{CACHE_LINE_BYTES, number};

/// A processor takes a load to depend on an earlier store that is a multiple of this many bytes away ("4K aliasing").
const ALIASING_BYTES: usize = 4096;

/// Whole rows of input, and the memory for their results.
pub(super) enum Rows<'a> {
    /// The input and the output.
    OutOfPlace(&'a [u8], &'a mut [u8]),
    /// Complex rows that their results replace.
    InPlace(&'a mut [u8]),
}

impl<'a> Rows<'a> {
    /// The input and the output of a transform that is not complex to complex.
    pub fn out_of_place(self) -> (&'a [u8], &'a mut [u8]) {
        let Self::OutOfPlace(input, output) = self else {
            unreachable!("only complex rows are transformed in place")
        };
        (input, output)
    }
}

pub(super) trait RowTransform: Send + Sync {
    fn scratch_bytes(&self) -> usize;

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64);
}

pub(super) fn plan<T: Real>(line: LineTransform) -> Box<dyn RowTransform> {
    let (core, direction) = line.core();
    match line.kind {
        TransformKind::Fourier(Domain::Complex, _) => Box::new(plan_complex::<T>(line.length, direction)),
        TransformKind::Fourier(Domain::Real, _) => Box::new(RealRows::<T>::new(core, direction)),
        TransformKind::Trigonometric(kind) => Box::new(TrigonometricRows::<T>::new(line, kind)),
    }
}

pub(super) fn plan_complex<T: Real>(length: usize, direction: Direction) -> Arc<dyn Fft<T>> {
    match direction {
        Direction::Forward => FftPlanner::new().plan_fft_forward(length),
        Direction::Inverse => FftPlanner::new().plan_fft_inverse(length),
    }
}

/// The size of a whole input row and a whole output row.
pub(super) fn row_bytes(line: LineTransform) -> InOut<usize> {
    let counts = line.counts();
    let element_bytes = line.element_bytes();
    InOut::new(counts.input * element_bytes.input, counts.output * element_bytes.output)
}

/// The part of a complex transform's scratch that starts half of [`ALIASING_BYTES`] from `rows`. With scratch that
/// directly follows its rows, a power of two takes up to twice as long.
#[inline]
pub(super) fn avoid_aliasing<T, U>(rows: *const T, scratch: &mut [U]) -> &mut [U] {
    let ideal = (rows.addr() + ALIASING_BYTES / 2) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
    let skipped = ideal.wrapping_sub(scratch.as_ptr().addr()) % ALIASING_BYTES / size_of::<U>();
    let length = scratch.len();
    &mut scratch[skipped.min(length)..]
}

impl<T: Real> RowTransform for Arc<dyn Fft<T>> {
    fn scratch_bytes(&self) -> usize {
        match self.get_inplace_scratch_len().max(self.get_immutable_scratch_len()) {
            0 => 0,
            points => points * size_of::<Complex<T>>() + ALIASING_BYTES,
        }
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64) {
        let output = match rows {
            Rows::OutOfPlace(input, output) => {
                let scratch = avoid_aliasing(input.as_ptr(), cast_slice_mut(scratch));
                self.process_immutable_with_scratch(cast_slice(input), cast_slice_mut(output), scratch);
                output
            }
            Rows::InPlace(data) => {
                let scratch = avoid_aliasing(data.as_ptr(), cast_slice_mut(scratch));
                self.process_with_scratch(cast_slice_mut(data), scratch);
                data
            }
        };
        if scale != 1.0 {
            let scale = number::<T>(scale);
            cast_slice_mut(output).iter_mut().for_each(|value: &mut T| *value = *value * scale);
        }
    }
}

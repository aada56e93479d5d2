//! Runs of rows on one thread, in our conventions: the input is left alone, the output is scaled, and the
//! imaginary parts of a real row's zero and Nyquist bins are ignored.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use rustfft::num_traits::Float;
use rustfft::{Fft, FftNum, FftPlanner};
use warpfft_kernels::{Job, Operation};

use super::fold::Real;
use super::real::RealRows;
use super::trigonometric::TrigonometricRows;
use crate::{Direction, Domain};

pub(super) const REAL_IS_APART: &str = "only complex rows are transformed in place";

/// A processor takes a read to depend on an earlier write that is a multiple of this many bytes away.
const ALIAS_BYTES: usize = 4096;

/// f32 or f64.
pub(crate) trait Number: FftNum + Float + Into<f64> + bytemuck::Pod {}

impl Number for f32 {}
impl Number for f64 {}

/// Whole rows of input and room for their results.
pub(super) enum Rows<'a> {
    /// Two regions that do not overlap.
    Apart(&'a [u8], &'a mut [u8]),
    /// Complex rows that their results replace.
    InPlace(&'a mut [u8]),
}

pub(super) trait RowTransform: Send + Sync {
    fn scratch_bytes(&self) -> usize;
    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64);
}

pub(super) fn plan<T: Real>(job: Job) -> Box<dyn RowTransform> {
    match job.operation {
        Operation::Fourier(Domain::Complex, direction) => Box::new(complex::<T>(job.length, direction)),
        Operation::Fourier(Domain::Real, direction) => Box::new(RealRows::<T>::new(job.core().0, direction)),
        Operation::Trigonometric(kind) => Box::new(TrigonometricRows::<T>::new(job, kind)),
    }
}

pub(super) fn complex<T: Real>(length: usize, direction: Direction) -> Arc<dyn Fft<T>> {
    match direction {
        Direction::Forward => FftPlanner::new().plan_fft_forward(length),
        Direction::Inverse => FftPlanner::new().plan_fft_inverse(length),
    }
}

pub(crate) fn number<T: FftNum>(value: f64) -> T {
    T::from_f64(value).expect("a float converts to a float")
}

/// The part of a core transform's scratch that starts half an alias period from `rows`. Just past them, a power of
/// two takes up to twice as long.
#[inline]
pub(super) fn clear_of<T, U>(rows: *const T, scratch: &mut [U]) -> &mut [U] {
    let ideal = (rows.addr() + ALIAS_BYTES / 2) / 64 * 64;
    let skipped = ideal.wrapping_sub(scratch.as_ptr().addr()) % ALIAS_BYTES / size_of::<U>();
    let length = scratch.len();
    &mut scratch[skipped.min(length)..]
}

fn rescale<T: Real>(values: &mut [T], scale: f64) {
    if scale != 1.0 {
        let scale = number::<T>(scale);
        values.iter_mut().for_each(|value| *value = *value * scale);
    }
}

impl<T: Real> RowTransform for Arc<dyn Fft<T>> {
    fn scratch_bytes(&self) -> usize {
        match self.get_inplace_scratch_len().max(self.get_immutable_scratch_len()) {
            0 => 0,
            points => points * size_of::<Complex<T>>() + ALIAS_BYTES,
        }
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64) {
        let output = match rows {
            Rows::Apart(input, output) => {
                self.process_immutable_with_scratch(
                    cast_slice(input),
                    cast_slice_mut(output),
                    clear_of(input.as_ptr(), cast_slice_mut(scratch)),
                );
                output
            }
            Rows::InPlace(data) => {
                let scratch = clear_of(data.as_ptr(), cast_slice_mut(scratch));
                self.process_with_scratch(cast_slice_mut(data), scratch);
                data
            }
        };
        rescale::<T>(cast_slice_mut(output), scale);
    }
}

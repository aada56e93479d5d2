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

fn rescale<T: Real>(values: &mut [T], scale: f64) {
    if scale != 1.0 {
        let scale = number::<T>(scale);
        values.iter_mut().for_each(|value| *value = *value * scale);
    }
}

impl<T: Real> RowTransform for Arc<dyn Fft<T>> {
    fn scratch_bytes(&self) -> usize {
        self.get_inplace_scratch_len().max(self.get_immutable_scratch_len()) * size_of::<Complex<T>>()
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64) {
        let output = match rows {
            Rows::Apart(input, output) => {
                self.process_immutable_with_scratch(
                    cast_slice(input),
                    cast_slice_mut(output),
                    cast_slice_mut(scratch),
                );
                output
            }
            Rows::InPlace(data) => {
                self.process_with_scratch(cast_slice_mut(data), cast_slice_mut(scratch));
                data
            }
        };
        rescale::<T>(cast_slice_mut(output), scale);
    }
}

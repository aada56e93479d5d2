//! Runs of rows on one thread, in our conventions: the input is left alone, the output is scaled, and the
//! imaginary parts of a real row's zero and Nyquist bins are ignored.

use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftNum, FftPlanner};
use warpfft_kernels::{Job, Operation};

use super::trigonometric::TrigonometricRows;
use crate::{Direction, Domain};

const SIZES_MATCH: &str = "the rows and the scratch have the plan's sizes";
pub(super) const REAL_IS_APART: &str = "only complex rows are transformed in place";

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

pub(super) fn plan<T: FftNum + Pod>(job: Job) -> Box<dyn RowTransform> {
    let (domain, direction, length) = match job.operation {
        Operation::Fourier(domain, direction) => (domain, direction, job.length),
        Operation::Trigonometric(kind) => return Box::new(TrigonometricRows::<T>::new(job, kind)),
    };
    match (domain, direction) {
        (Domain::Complex, Direction::Forward) => Box::new(FftPlanner::<T>::new().plan_fft_forward(length)),
        (Domain::Complex, Direction::Inverse) => Box::new(FftPlanner::<T>::new().plan_fft_inverse(length)),
        (Domain::Real, Direction::Forward) => Box::new(RealFftPlanner::<T>::new().plan_fft_forward(length)),
        (Domain::Real, Direction::Inverse) => Box::new(RealFftPlanner::<T>::new().plan_fft_inverse(length)),
    }
}

fn rescale<T: FftNum>(values: &mut [T], scale: f64) {
    if scale != 1.0 {
        let scale = T::from_f64(scale).expect("a float converts to a float");
        values.iter_mut().for_each(|value| *value = *value * scale);
    }
}

impl<T: FftNum + Pod> RowTransform for Arc<dyn Fft<T>> {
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

// The real transforms overwrite their input, so each row is first copied to the end of the scratch.

impl<T: FftNum + Pod> RowTransform for Arc<dyn RealToComplex<T>> {
    fn scratch_bytes(&self) -> usize {
        self.get_scratch_len() * size_of::<Complex<T>>() + self.len() * size_of::<T>()
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64) {
        let Rows::Apart(input, output) = rows else { unreachable!("{REAL_IS_APART}") };
        let (scratch, copy) = scratch.split_at_mut(self.get_scratch_len() * size_of::<Complex<T>>());
        let outputs = cast_slice_mut(output).chunks_exact_mut(self.complex_len());
        for (samples, bins) in input.chunks_exact(copy.len()).zip(outputs) {
            copy.copy_from_slice(samples);
            self.process_with_scratch(cast_slice_mut(copy), bins, cast_slice_mut(scratch))
                .expect(SIZES_MATCH);
            rescale::<T>(cast_slice_mut(bins), scale);
        }
    }
}

impl<T: FftNum + Pod> RowTransform for Arc<dyn ComplexToReal<T>> {
    fn scratch_bytes(&self) -> usize {
        (self.get_scratch_len() + self.complex_len()) * size_of::<Complex<T>>()
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64) {
        let Rows::Apart(input, output) = rows else { unreachable!("{REAL_IS_APART}") };
        let (scratch, copy) = cast_slice_mut::<_, Complex<T>>(scratch).split_at_mut(self.get_scratch_len());
        let outputs = cast_slice_mut(output).chunks_exact_mut(self.len());
        for (bins, samples) in cast_slice(input).chunks_exact(copy.len()).zip(outputs) {
            copy.copy_from_slice(bins);
            copy[0].im = T::zero();
            if self.len().is_multiple_of(2) {
                copy[self.len() / 2].im = T::zero();
            }
            self.process_with_scratch(copy, samples, scratch).expect(SIZES_MATCH);
            rescale(samples, scale);
        }
    }
}

//! Rows of a few vectors, for which a call of a kernel would take as long as its work. One kernel does both passes of
//! [`short_rows`](super::short_rows) on all the rows, with constant strides and no scratch.

use num_complex::Complex;
use warpfft_kernels::Direction;

use super::kernels::TwoPassKernels;
use super::passes::TwoPasses;
use super::short_rows::first_twiddles;
use super::{Real, VectorTable, kernels_within};
use crate::backend::cpu::{InstructionSet, number};
use crate::ops::fft::cpu::roots::Roots;
use crate::ops::fft::cpu::rows::{RowTransform, Rows};

pub(super) struct TinyRows<T: 'static> {
    kernels: &'static TwoPassKernels<T>,
    instruction_set: InstructionSet,
    /// The length is a power of two, so this mask rounds a count of values down to a multiple of it.
    length_mask: usize,
    twiddles: VectorTable<T>,
    is_inverse: bool,
}

impl<T: Real> TinyRows<T> {
    /// `None` unless some type of vector has a kernel for `length`.
    pub fn new(length: usize, direction: Direction, instructions: InstructionSet) -> Option<Self> {
        kernels_within::<T>(instructions).find_map(|of_vector| {
            let kernels = of_vector.two_passes(length)?;
            let [radix, columns] = kernels.radices;
            Some(Self {
                kernels,
                instruction_set: of_vector.instruction_set,
                length_mask: !(length - 1),
                twiddles: first_twiddles(&Roots::new(length, direction), radix, columns, of_vector.lanes),
                is_inverse: direction == Direction::Inverse,
            })
        })
    }
}

impl<T: Real> RowTransform for TinyRows<T> {
    fn recipe(&self) -> String {
        let [first, last] = self.kernels.radices;
        format!("one kernel of radices {first} {last} in {}", self.instruction_set.name())
    }

    fn scratch_bytes(&self, _: usize) -> usize {
        0
    }

    fn run(&self, rows: Rows, _: &mut [u8], scale: f64, _: usize) {
        let (input, output, bytes) = rows.into_raw();
        let pass = TwoPasses {
            source: input.cast(),
            destination: output.cast(),
            values: (bytes / size_of::<Complex<T>>()) & self.length_mask,
            twiddles: self.twiddles.as_ptr(),
            scale: number(scale),
            is_inverse: self.is_inverse,
        };
        let kernel = if scale == 1.0 { self.kernels.unscaled } else { self.kernels.scaled };
        // SAFETY: both arrays hold the values, and kernels are handed out only for this processor.
        unsafe { kernel(&pass) };
    }
}

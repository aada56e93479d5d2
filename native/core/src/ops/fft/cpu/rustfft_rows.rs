//! Complex rows by RustFFT, for the lengths and the processors that the [SIMD kernels](super::simd) do not take.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use rustfft::Fft;
use warpfft_kernels::{Direction, HostFft};

use super::rows::{RowTransform, Rows};
use crate::backend::cpu::{CACHE_LINE_BYTES, InstructionSet, Number, number};

/// A processor takes a load to depend on an earlier store that is a multiple of this many bytes away ("4K aliasing").
const ALIASING_BYTES: usize = 4096;

pub(super) struct RustFftRows<T>(Arc<dyn Fft<T>>);

impl<T: HostFft> RustFftRows<T> {
    pub fn new(length: usize, direction: Direction, instructions: InstructionSet) -> Self {
        Self(T::plan(length, direction, instructions > InstructionSet::Portable))
    }
}

/// The part of the scratch that starts half of [`ALIASING_BYTES`] from `rows`. With scratch that directly follows its
/// rows, a power of two takes up to twice as long.
#[inline]
fn avoid_aliasing<T>(rows: *const u8, scratch: &mut [T]) -> &mut [T] {
    let ideal = (rows.addr() + ALIASING_BYTES / 2) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
    let skipped = ideal.wrapping_sub(scratch.as_ptr().addr()) % ALIASING_BYTES / size_of::<T>();
    let length = scratch.len();
    &mut scratch[skipped.min(length)..]
}

impl<T: Number> RowTransform for RustFftRows<T> {
    fn recipe(&self) -> String {
        "RustFFT".to_owned()
    }

    fn scratch_bytes(&self, _: usize) -> usize {
        match self.0.get_inplace_scratch_len().max(self.0.get_immutable_scratch_len()) {
            0 => 0,
            points => points * size_of::<Complex<T>>() + ALIASING_BYTES,
        }
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64, _: usize) {
        let output = match rows {
            Rows::OutOfPlace(input, output) => {
                let scratch = avoid_aliasing(input.as_ptr(), cast_slice_mut(scratch));
                self.0.process_immutable_with_scratch(cast_slice(input), cast_slice_mut(output), scratch);
                output
            }
            Rows::InPlace(data) => {
                let scratch = avoid_aliasing(data.as_ptr(), cast_slice_mut(scratch));
                self.0.process_with_scratch(cast_slice_mut(data), scratch);
                data
            }
        };
        if scale != 1.0 {
            let scale = number::<T>(scale);
            cast_slice_mut(output).iter_mut().for_each(|value: &mut T| *value = *value * scale);
        }
    }
}

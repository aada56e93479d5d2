//! Transforms of contiguous rows, in this library's conventions: the input is left alone, the output is scaled, and the
//! imaginary parts of a real row's DC and Nyquist bins are ignored.

use warpfft_kernels::{Direction, Domain, InOut, LineTransform, TransformKind};

use super::real::RealRows;
use super::rustfft_rows::RustFftRows;
use super::simd::{self, Real};
use super::trigonometric::TrigonometricRows;
use crate::backend::cpu::InstructionSet;

/// A row of up to this size prefetches the destination of the next row. A longer row prefetches its own.
const MAX_PREFETCHED_ROW_BYTES: usize = 8 << 10;

/// How far ahead a row prefetches its own destination.
pub(super) const LOOKAHEAD_BYTES: usize = 256;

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

    /// The start of the input and of the output, which are equal or disjoint, and the size of the shorter.
    #[inline]
    pub fn into_raw(self) -> (*const u8, *mut u8, usize) {
        match self {
            Self::OutOfPlace(input, output) => {
                (input.as_ptr(), output.as_mut_ptr(), input.len().min(output.len()))
            }
            Self::InPlace(data) => {
                let start = data.as_mut_ptr();
                (start, start, data.len())
            }
        }
    }

    /// Calls `transform` with the input and the output of each row of `length` values, and whether another follows.
    #[inline]
    pub fn for_each<T>(self, length: usize, mut transform: impl FnMut(*const T, *mut T, bool)) {
        let (input, output, bytes) = self.into_raw();
        let row_bytes = length * size_of::<T>();
        let mut offset = 0;
        while offset + row_bytes <= bytes {
            transform(
                input.wrapping_add(offset).cast(),
                output.wrapping_add(offset).cast(),
                offset + row_bytes < bytes,
            );
            offset += row_bytes;
        }
    }
}

pub(super) trait RowTransform: Send + Sync {
    /// Names the algorithm, for people to read.
    fn recipe(&self) -> String;

    /// The most threads that can share one row. Their count changes no result.
    fn max_threads(&self) -> usize {
        1
    }

    fn scratch_bytes(&self, threads: usize) -> usize;

    /// Transforms one row after another, each with up to `threads` threads.
    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64, threads: usize);
}

/// How many bytes ahead of its stores a row that fits the L1 cache prefetches, or `None` for a longer row. The last row
/// prefetches nothing, since another thread may be writing a whole row's worth of memory after it.
#[inline]
pub(super) fn next_row_lookahead(row_bytes: usize, has_next_row: bool) -> Option<usize> {
    (row_bytes <= MAX_PREFETCHED_ROW_BYTES).then_some(if has_next_row { row_bytes } else { 0 })
}

pub(super) fn plan<T: Real>(line: LineTransform) -> Box<dyn RowTransform> {
    let (core, direction) = line.core();
    match line.kind {
        TransformKind::Fourier(Domain::Complex, _) => plan_complex::<T>(line.length, direction),
        TransformKind::Fourier(Domain::Real, _) => Box::new(RealRows::<T>::new(core, direction)),
        TransformKind::Trigonometric(kind) => Box::new(TrigonometricRows::<T>::new(line, kind)),
    }
}

pub(super) fn plan_complex<T: Real>(length: usize, direction: Direction) -> Box<dyn RowTransform> {
    let instructions = InstructionSet::in_use();
    simd::plan_rows::<T>(length, direction, instructions)
        .unwrap_or_else(|| Box::new(RustFftRows::<T>::new(length, direction, instructions)))
}

/// The size of a whole input row and a whole output row.
pub(super) fn row_bytes(line: LineTransform) -> InOut<usize> {
    let counts = line.counts();
    let element_bytes = line.element_bytes();
    InOut::new(counts.input * element_bytes.input, counts.output * element_bytes.output)
}

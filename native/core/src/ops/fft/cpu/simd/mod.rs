//! Complex FFTs in AVX2 and AVX-512, for smooth lengths: those whose prime factors are 2, 3, 5 and 7.
//!
//! Each lane of a vector holds its own transform, so that a butterfly moves nothing between lanes. That is how the
//! adjacent columns of a matrix already lie in memory. A row becomes such columns by its first pass.
//!
//! | File | What it has |
//! |---|---|
//! | [`butterflies`] | The DFTs of a few points, which the build script generates |
//! | [`passes`] | The loops, generic over the type of vector |
//! | [`kernels`] | The table of those loops, compiled for each type of vector and each radix |
//! | [`radices`] | The choice of radices |
//! | [`stages`] | The transform of a tile of adjacent columns, by decimation in frequency |
//! | [`columns`] | The columns of an array, tile by tile |
//! | [`tiny_rows`] | A row of a few vectors, in one kernel |
//! | [`short_rows`] | A row that fits the cache |
//! | [`long_rows`] | Any other row, by the four-step algorithm |

mod butterflies;
mod columns;
mod kernels;
mod long_rows;
mod passes;
mod radices;
mod short_rows;
mod stages;
#[cfg(test)]
mod tests;
mod tiny_rows;

use std::arch::x86_64::{__m256, __m256d, __m512, __m512d};

pub(super) use columns::ColumnFft;
pub(super) use kernels::Kernels;
use long_rows::LongRows;
use num_complex::Complex;
pub(super) use passes::{Lookahead, Split};
use short_rows::ShortRows;
use tiny_rows::TinyRows;
use warpfft_kernels::{Direction, HostFft, Precision, factors};

use super::rows::RowTransform;
use crate::backend::cpu::{CACHE_LINE_BYTES, InstructionSet, Number};

/// A longer row is faster in four steps, since its scratch would not fit a core's cache.
const MAX_SHORT_ROW_BYTES: usize = 768 << 10;

/// RustFFT has single butterflies for most lengths whose factors are 2 and 3, up to 72 points in f32 and 36 in f64.
/// They are faster than two calls of our kernels.
const MAX_ONE_BUTTERFLY_BYTES: usize = 576;

/// f32 or f64, with its kernels.
pub(super) trait Real: Number + HostFft {
    /// The kernels for each type of vector, the widest first.
    const KERNELS: &'static [Kernels<Self>];
}

impl Real for f32 {
    const KERNELS: &'static [Kernels<Self>] = &[Kernels::of::<__m512>(), Kernels::of::<__m256>()];
}

impl Real for f64 {
    const KERNELS: &'static [Kernels<Self>] = &[Kernels::of::<__m512d>(), Kernels::of::<__m256d>()];
}

/// The kernels that need no more than `instructions`, the widest first.
pub(super) fn kernels_within<T: Real>(
    instructions: InstructionSet,
) -> impl Iterator<Item = &'static Kernels<T>> {
    assert!(instructions <= InstructionSet::supported());
    T::KERNELS.iter().filter(move |kernels| kernels.instruction_set <= instructions)
}

/// The transform of complex rows, unless their length has a large factor or is very short.
pub(super) fn plan_rows<T: Real>(
    length: usize,
    direction: Direction,
    instructions: InstructionSet,
) -> Option<Box<dyn RowTransform>> {
    let row_bytes = length * size_of::<Complex<T>>();
    if let Some(rows) = TinyRows::<T>::new(length, direction, instructions) {
        Some(Box::new(rows))
    } else if !instructions.has_fft_kernels(length)
        || (row_bytes <= MAX_ONE_BUTTERFLY_BYTES && factors::largest_prime(length) <= 3)
    {
        None
    } else if row_bytes <= MAX_SHORT_ROW_BYTES {
        Some(Box::new(ShortRows::<T>::new(length, direction, instructions)?))
    } else {
        Some(Box::new(LongRows::<T>::new(kernels_within(instructions).next()?, length, direction)))
    }
}

/// An upper estimate of the count of twiddles for a smooth `length`. `None` if the kernels do not take that length.
pub(super) fn table_points(length: usize, precision: Precision) -> Option<usize> {
    let is_short = length * precision.complex_bytes() <= MAX_SHORT_ROW_BYTES;
    let points = if is_short { 2 * length } else { length / 3 };
    InstructionSet::in_use().has_fft_kernels(length).then_some(points)
}

/// The size of scratch that holds `points` from [`aligned_start`] on.
fn scratch_bytes<T>(points: usize) -> usize {
    (points * size_of::<Complex<T>>()).next_multiple_of(CACHE_LINE_BYTES) + CACHE_LINE_BYTES
}

/// The first cache line of `scratch`, which must be as long as [`scratch_bytes`] of `points`.
#[inline]
fn aligned_start<T>(scratch: &mut [u8], points: usize) -> *mut Complex<T> {
    assert!(scratch.len() >= scratch_bytes::<T>(points));
    scratch.as_mut_ptr().map_addr(|address| address.next_multiple_of(CACHE_LINE_BYTES)).cast()
}

/// Twiddles that the kernels load as vectors. They start on a cache line, and one spare value follows them.
pub(super) struct VectorTable<T> {
    values: Vec<Complex<T>>,
    start: usize,
}

impl<T: Real> VectorTable<T> {
    /// The table of `count` values, which `fill` appends to the vector that it is given.
    pub fn new(count: usize, fill: impl FnOnce(&mut Vec<Complex<T>>)) -> Self {
        let zero = Complex::new(T::zero(), T::zero());
        let values_per_line = CACHE_LINE_BYTES / size_of::<Complex<T>>();
        let mut values: Vec<Complex<T>> = Vec::with_capacity(count + values_per_line + 1);
        let start = values.as_ptr().addr().wrapping_neg() % CACHE_LINE_BYTES / size_of::<Complex<T>>();
        values.resize(start, zero);
        fill(&mut values);
        assert_eq!(values.len(), start + count);
        values.push(zero);
        Self { values, start }
    }

    #[inline]
    pub fn as_ptr(&self) -> *const Complex<T> {
        self.values.as_ptr().wrapping_add(self.start)
    }
}

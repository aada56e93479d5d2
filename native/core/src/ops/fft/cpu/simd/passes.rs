//! The loops of the SIMD transforms, each with the struct that describes its work. They are generic over the type of
//! vector, and are always inlined into the [kernels](super::kernels).
//!
//! Offsets and strides are counted in complex values. The legs of a butterfly are the points that it combines. Where a
//! count of values is not a multiple of the lanes, the last vector overlaps the one before it, so nothing is masked.
//!
//! # Safety
//! A loop needs a processor with its vector's instruction set, and the memory that its argument describes.

use num_complex::Complex;

use super::butterflies::{Butterfly, Radix, sign_vector};
use crate::backend::cpu::{ComplexVector, opaque, prefetch};

/// A transposition finishes this many rows at a time, which with their twiddles fit the L1 cache.
const TRANSPOSITION_BAND_ROWS: usize = 32;

/// A transposition prefetches its destination this many vectors ahead.
const TRANSPOSITION_LOOKAHEAD: usize = 4;

/// Adjacent columns of a matrix.
#[derive(Clone, Copy)]
pub struct Tile<T> {
    pub start: *mut Complex<T>,
    /// The distance between two rows.
    pub stride: usize,
    /// The column at which the last vector of a row starts.
    pub last_vector_column: usize,
}

impl<T> Tile<T> {
    /// The same columns, from `row` on.
    pub fn below(self, row: usize) -> Self {
        Self { start: self.start.wrapping_add(row * self.stride), ..self }
    }
}

/// The first pass of a row, which it sees as a matrix of R rows: a butterfly down each column, twiddles, and a
/// transposition.
pub struct FirstPass<'a, T> {
    pub source: Tile<T>,
    /// R - 1 vectors for each vector of columns.
    pub twiddles: *const Complex<T>,
    pub destination: *mut Complex<T>,
    /// For each vector of columns, where the first of them goes. A column becomes a row of whole vectors.
    pub destination_offsets: &'a [usize],
    pub is_inverse: bool,
}

/// One stage of decimation in frequency on the columns of a tile: butterflies, and then twiddles. The source and the
/// destination may be the same.
pub struct TwiddledPass<T> {
    pub source: Tile<T>,
    /// The distance between two legs in the source.
    pub source_leg_stride: usize,
    /// Each row of the destination is a whole number of vectors, none of which overlap.
    pub destination: Tile<T>,
    pub destination_leg_stride: usize,
    pub vectors: usize,
    /// The count of transforms, one after another down the tile, that the stage divides further.
    pub blocks: usize,
    /// The count of butterflies in a block, each with R - 1 twiddles.
    pub butterflies: usize,
    pub twiddles: *const Complex<T>,
    pub is_inverse: bool,
}

/// The last stage on the columns of a tile: butterflies on consecutive rows, whose results are stored in natural order.
pub struct LastPass<'a, T> {
    pub source: Tile<T>,
    /// Where the rows of each butterfly start in the source, in the order of the first results.
    pub source_offsets: &'a [usize],
    pub destination: Tile<T>,
    /// How far ahead of each store the destination is prefetched. A store that straddles two cache lines is slow unless
    /// both are in the L1 cache.
    pub lookahead: usize,
    pub vectors: usize,
    pub scale: T,
    pub is_inverse: bool,
}

/// A first pass and a last pass on each of some rows, which are so short that they need no scratch.
pub struct TwoPasses<T> {
    pub source: *const Complex<T>,
    /// The destination may be the source.
    pub destination: *mut Complex<T>,
    /// The count of values in all the rows.
    pub values: usize,
    /// The twiddles, laid out as those of a [`FirstPass`].
    pub twiddles: *const Complex<T>,
    pub scale: T,
    pub is_inverse: bool,
}

/// Multiplies a tile by twiddles that are the products of two factors, and stores it transposed.
pub struct Transposition<T> {
    pub source: Tile<T>,
    pub rows: usize,
    /// One factor for each value, laid out as the source is.
    pub value_twiddles: *const Complex<T>,
    /// One factor for each row.
    pub row_twiddles: *const Complex<T>,
    /// A contiguous row for each column.
    pub destination: *mut Complex<T>,
}

/// The split step of a real FFT, as [`super::super::real`] defines it, for at least a vector of consecutive k.
#[derive(Clone, Copy)]
pub struct Split<T> {
    /// The arrays of M points, which may be the same memory.
    pub source: *const Complex<T>,
    pub destination: *mut Complex<T>,
    pub points: usize,
    /// The first k, which is at least 1, and the last, which is at most M / 2.
    pub first: usize,
    pub last: usize,
    /// t for each k from 1 on.
    pub twiddles: *const Complex<T>,
    pub factor: T,
    pub lookahead: Lookahead,
}

/// How many bytes from each of its stores a split step prefetches.
#[derive(Clone, Copy, Default)]
pub struct Lookahead {
    /// For the stores at k, whose addresses rise.
    pub low: isize,
    /// For the stores at M - k, whose addresses fall.
    pub high: isize,
}

impl Lookahead {
    /// The same place in another row, which starts `distance` bytes after the destination.
    pub fn other_row(distance: usize) -> Self {
        Self { low: distance.cast_signed(), high: distance.cast_signed() }
    }
}

/// The address of a butterfly's leg. Each four legs share one base register, from which an addressing mode reaches
/// them. The compiler would otherwise keep a pointer for every leg, and spill most of them.
#[inline(always)]
fn leg_address<T>(first: *mut T, stride: usize, leg: usize) -> *mut T {
    let stride_bytes = opaque(stride * size_of::<T>());
    let base = opaque(first.expose_provenance() + leg / 4 * 4 * stride_bytes);
    let offset = if leg % 4 == 3 { opaque(3 * stride_bytes) } else { leg % 4 * stride_bytes };
    std::ptr::with_exposed_provenance_mut(base + offset)
}

#[inline(always)]
pub(super) unsafe fn first_pass<V: ComplexVector, const R: usize>(pass: &FirstPass<V::Real>)
where
    Radix<R>: Butterfly,
{
    let &FirstPass { source, twiddles, destination, destination_offsets, is_inverse } = pass;
    // SAFETY: passed on from the caller.
    unsafe {
        let sign = sign_vector::<V>(is_inverse);
        for (vector, &offset) in destination_offsets.iter().enumerate() {
            let from = source.start.add((vector * V::LANES).min(source.last_vector_column));
            first_butterfly::<V, R>(
                sign,
                #[inline(always)]
                |leg| V::load(leg_address(from, source.stride, leg)),
                twiddles.add(vector * V::LANES * (R - 1)),
                destination.add(offset),
            );
        }
    }
}

/// The first pass on one vector of columns, each of which becomes a row of whole vectors at `destination`.
#[inline(always)]
unsafe fn first_butterfly<V: ComplexVector, const R: usize>(
    sign: V,
    load: impl Fn(usize) -> V,
    twiddles: *const Complex<V::Real>,
    destination: *mut Complex<V::Real>,
) where
    Radix<R>: Butterfly,
{
    let pitch = R.next_multiple_of(V::LANES);
    let mut bins = [sign; R];
    // SAFETY: passed on from the caller.
    unsafe {
        Radix::<R>::run(
            sign,
            load,
            #[inline(always)]
            |bin, value| {
                bins[bin] = if bin == 0 {
                    value
                } else {
                    value.complex_multiply_each(twiddles.add((bin - 1) * V::LANES))
                }
            },
        );
        for square in 0..pitch / V::LANES {
            let first_bin = (square * V::LANES).min(R - V::LANES);
            V::transpose(
                #[inline(always)]
                |row| bins[first_bin + row],
                #[inline(always)]
                |column, values| values.store(destination.add(column * pitch + square * V::LANES)),
            );
        }
    }
}

#[inline(always)]
pub(super) unsafe fn twiddled_pass<V: ComplexVector, const R: usize>(pass: &TwiddledPass<V::Real>)
where
    Radix<R>: Butterfly,
{
    let &TwiddledPass { source, source_leg_stride, destination, destination_leg_stride, twiddles, .. } = pass;
    // SAFETY: passed on from the caller.
    unsafe {
        let sign = sign_vector::<V>(pass.is_inverse);
        for block in 0..pass.blocks {
            for butterfly in 0..pass.butterflies {
                let twiddles = twiddles.add(butterfly * (R - 1));
                let from = source.start.add(block * R * source_leg_stride + butterfly * source.stride);
                let to = destination
                    .start
                    .add(block * R * destination_leg_stride + butterfly * destination.stride);
                for column in (0..pass.vectors).map(|vector| vector * V::LANES) {
                    let from = from.add(column.min(source.last_vector_column));
                    let to = to.add(column);
                    Radix::<R>::run(
                        sign,
                        #[inline(always)]
                        |leg| V::load(leg_address(from, source_leg_stride, leg)),
                        #[inline(always)]
                        |leg, value| {
                            let twiddled = if leg == 0 {
                                value
                            } else {
                                value.complex_multiply_all(twiddles.add(leg - 1))
                            };
                            twiddled.store(leg_address(to, destination_leg_stride, leg));
                        },
                    );
                }
            }
        }
    }
}

/// With `IS_PLAIN`, the pass neither scales its results nor prefetches its destination.
#[inline(always)]
pub(super) unsafe fn last_pass<V: ComplexVector, const R: usize, const IS_PLAIN: bool>(
    pass: &LastPass<V::Real>,
) where
    Radix<R>: Butterfly,
{
    let &LastPass { source, source_offsets, destination, lookahead, vectors, scale, is_inverse } = pass;
    let destination_leg_stride = source_offsets.len() * destination.stride;
    // SAFETY: passed on from the caller.
    unsafe {
        let sign = sign_vector::<V>(is_inverse);
        let scale = V::broadcast(scale);
        for (first_bin, &offset) in source_offsets.iter().enumerate() {
            for column in (0..vectors).map(|vector| vector * V::LANES) {
                let from = source.start.add(offset + column);
                let to = destination
                    .start
                    .add(first_bin * destination.stride + column.min(destination.last_vector_column));
                Radix::<R>::run(
                    sign,
                    #[inline(always)]
                    |leg| V::load(leg_address(from, source.stride, leg)),
                    #[inline(always)]
                    |leg, value| {
                        let scaled = if IS_PLAIN {
                            value
                        } else {
                            prefetch(leg_address(to.wrapping_add(lookahead), destination_leg_stride, leg));
                            value.multiply(scale)
                        };
                        scaled.store(leg_address(to, destination_leg_stride, leg));
                    },
                );
            }
        }
    }
}

/// A [`first_pass`] of radix `R` and a [`last_pass`] of radix `C` on each row. Both radices are multiples of the lanes.
#[inline(always)]
pub(super) unsafe fn two_passes<V: ComplexVector, const R: usize, const C: usize, const IS_SCALED: bool>(
    pass: &TwoPasses<V::Real>,
) where
    Radix<R>: Butterfly,
    Radix<C>: Butterfly,
{
    let &TwoPasses { source, destination, values, twiddles, scale, is_inverse } = pass;
    // SAFETY: passed on from the caller. The first loop writes all of the transposed matrix that the second reads.
    unsafe {
        let sign = sign_vector::<V>(is_inverse);
        let scale = V::broadcast(scale);
        for row in (0..values).step_by(R * C) {
            let from = source.add(row);
            let to = destination.add(row);
            let next_row = to.add(if row + R * C < values { R * C } else { 0 });
            let mut transposed = std::mem::MaybeUninit::<Aligned<[[Complex<V::Real>; R]; C]>>::uninit();
            let transposed = transposed.as_mut_ptr().cast::<Complex<V::Real>>();
            for vector in 0..C / V::LANES {
                let column = vector * V::LANES;
                first_butterfly::<V, R>(
                    sign,
                    #[inline(always)]
                    |leg| V::load(from.add(leg * C + column)),
                    twiddles.add(column * (R - 1)),
                    transposed.add(column * R),
                );
            }
            for vector in 0..R / V::LANES {
                let column = vector * V::LANES;
                Radix::<C>::run(
                    sign,
                    #[inline(always)]
                    |leg| V::load(transposed.add(leg * R + column)),
                    #[inline(always)]
                    |leg, value| {
                        prefetch(next_row.add(leg * R + column));
                        let scaled = if IS_SCALED { value.multiply(scale) } else { value };
                        scaled.store(to.add(leg * R + column));
                    },
                );
            }
        }
    }
}

/// A value that starts on a cache line.
#[repr(align(64))]
pub(super) struct Aligned<T>(T);

#[inline(always)]
pub(super) unsafe fn transpose<V: ComplexVector>(pass: &Transposition<V::Real>) {
    let &Transposition { source, rows, value_twiddles, row_twiddles, destination } = pass;
    for band in (0..rows).step_by(TRANSPOSITION_BAND_ROWS) {
        for column in (0..source.last_vector_column + V::LANES).step_by(V::LANES) {
            for row in (band..rows.min(band + TRANSPOSITION_BAND_ROWS)).step_by(V::LANES) {
                let first_column = column.min(source.last_vector_column);
                let first_row = row.min(rows - V::LANES);
                // SAFETY: passed on from the caller.
                unsafe {
                    V::transpose(
                        #[inline(always)]
                        |row| {
                            let offset = (first_row + row) * source.stride + first_column;
                            let values = V::load(source.start.add(offset));
                            values
                                .complex_multiply_each(value_twiddles.add(offset))
                                .complex_multiply_all(row_twiddles.add(first_row + row))
                        },
                        #[inline(always)]
                        |column, values| {
                            let to = destination.add((first_column + column) * rows + first_row);
                            prefetch(to.wrapping_add(TRANSPOSITION_LOOKAHEAD * V::LANES));
                            values.store(to);
                        },
                    );
                }
            }
        }
    }
}

#[inline(always)]
pub(super) unsafe fn split<V: ComplexVector>(pass: &Split<V::Real>) {
    // SAFETY: passed on from the caller.
    unsafe {
        // The last pair overlaps the one before it, so it is computed before anything is overwritten.
        let last_k = pass.last + 1 - V::LANES;
        let last_pair = pass.pair::<V>(last_k);
        for k in (pass.first..last_k).step_by(V::LANES) {
            pass.store(k, pass.pair::<V>(k));
        }
        pass.store(last_k, last_pair);
    }
}

impl<T: Copy> Split<T> {
    /// The start of the vector that holds M - k for each k of the vector at `k`.
    #[inline(always)]
    fn mirror<V: ComplexVector>(&self, k: usize) -> usize {
        self.points + 1 - V::LANES - k
    }

    /// The results of the vector at `k`, and of the one that mirrors it.
    #[inline(always)]
    unsafe fn pair<V: ComplexVector<Real = T>>(&self, k: usize) -> [V; 2] {
        // SAFETY: passed on from the caller.
        unsafe {
            let conjugator = V::conjugator();
            let factor = V::broadcast(self.factor);
            let low = V::load(self.source.add(k));
            let high = V::load(self.source.add(self.mirror::<V>(k))).reverse();
            let sum = high.multiply_add(conjugator, low);
            let rotated =
                high.negate_multiply_add(conjugator, low).complex_multiply_each(self.twiddles.add(k - 1));
            [
                sum.add(rotated).multiply(factor),
                sum.subtract(rotated).multiply(factor.multiply(conjugator)).reverse(),
            ]
        }
    }

    #[inline(always)]
    unsafe fn store<V: ComplexVector<Real = T>>(&self, k: usize, [low, high]: [V; 2]) {
        let low_start = self.destination.wrapping_add(k);
        let high_start = self.destination.wrapping_add(self.mirror::<V>(k));
        prefetch(low_start.wrapping_byte_offset(self.lookahead.low));
        prefetch(high_start.wrapping_byte_offset(self.lookahead.high));
        // SAFETY: passed on from the caller. Both vectors may hold M / 2, and the later store decides its last bit.
        unsafe {
            low.store(low_start);
            high.store(high_start);
        }
    }
}

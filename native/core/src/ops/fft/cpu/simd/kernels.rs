//! The loops of the SIMD transforms. Each is written once, and compiled for every type of vector and every radix.
//!
//! Offsets and strides are counted in complex values. The legs of a butterfly are the points that it combines. Where a
//! count of values is not a multiple of the lanes, the last vector overlaps the one before it, so nothing is masked.
//!
//! # Safety
//! A kernel needs a processor with its instruction set, and the memory that its argument describes.

use std::mem::MaybeUninit;

use num_complex::Complex;

use crate::backend::cpu::{ComplexVector, InstructionSet, opaque};

include!(concat!(env!("OUT_DIR"), "/butterflies.rs"));

/// A DFT of a few points in each lane. The build script writes one for each radix, with [`warpfft_kernels::simd`].
trait Butterfly {
    /// The count of arithmetic instructions and shuffles.
    const OPERATIONS: usize;

    /// Loads every point before it stores any bin. `sign` gives the direction, as [`sign_vector`] makes it.
    unsafe fn run<V: ComplexVector>(sign: V, load: impl Fn(usize) -> V, store: impl FnMut(usize, V));
}

struct Radix<const R: usize>;

/// The kernels for one type of vector.
pub struct Kernels<T> {
    pub instruction_set: InstructionSet,
    pub lanes: usize,
    pub registers: usize,
    radices: [Option<RadixKernels<T>>; RADIX_COUNT],
    pub transpose: unsafe fn(&Transposition<T>),
    pub split: unsafe fn(&Split<T>),
}

/// The kernels for one type of vector and one radix.
#[derive(Clone, Copy)]
pub struct RadixKernels<T> {
    pub radix: usize,
    /// The count of arithmetic instructions and shuffles in a butterfly.
    pub operations: usize,
    /// `None` if the radix is less than the lanes.
    pub first: Option<unsafe fn(&FirstPass<T>)>,
    pub twiddled: unsafe fn(&TwiddledPass<T>),
    pub last: unsafe fn(&LastPass<T>),
}

/// A pointer to a kernel that is compiled with the instructions of a type of vector.
macro_rules! compiled {
    ($vector:ty, $kernel:expr) => {
        // SAFETY: the pointer's type is that of an unsafe function, whose caller vouches for the processor and the pass.
        |pass| unsafe {
            <$vector>::with_instructions(
                #[inline(always)]
                move || {
                    // A vector on the stack makes the compiler align the frame, so that no spill straddles cache lines.
                    std::hint::black_box(&MaybeUninit::<$vector>::uninit());
                    $kernel(pass);
                },
            );
        }
    };
}

impl<T> Kernels<T> {
    pub(super) const fn of<V: ComplexVector<Real = T>>() -> Self {
        Self {
            instruction_set: V::INSTRUCTION_SET,
            lanes: V::LANES,
            registers: V::REGISTERS,
            radices: every_radix::<V>(),
            transpose: compiled!(V, transpose::<V>),
            split: compiled!(V, split::<V>),
        }
    }

    pub(super) fn radices(&self) -> impl Iterator<Item = &RadixKernels<T>> {
        self.radices.iter().flatten()
    }
}

impl<T> RadixKernels<T> {
    /// `None` if the points of a butterfly would not fit the registers.
    const fn of<V: ComplexVector<Real = T>, const R: usize>() -> Option<Self>
    where
        Radix<R>: Butterfly,
    {
        if R > V::REGISTERS {
            return None;
        }
        Some(Self {
            radix: R,
            operations: Radix::<R>::OPERATIONS,
            first: if R >= V::LANES { Some(compiled!(V, first_pass::<V, R>)) } else { None },
            twiddled: compiled!(V, twiddled_pass::<V, R>),
            last: compiled!(V, last_pass::<V, R>),
        })
    }
}

/// Adjacent columns of a matrix.
#[derive(Clone, Copy)]
pub struct Tile<T> {
    pub start: *mut Complex<T>,
    /// The distance between two rows.
    pub stride: usize,
    /// The column at which the last vector of a row starts.
    pub last_vector: usize,
}

/// The first pass of a row, which it sees as a matrix of R rows: a butterfly down each column, twiddles, and a
/// transposition.
pub struct FirstPass<'a, T> {
    pub source: Tile<T>,
    /// R - 1 vectors for each vector of columns.
    pub twiddles: *const Complex<T>,
    pub destination: *mut Complex<T>,
    /// For each vector of columns, where the first of them goes. A column becomes a row of whole vectors.
    pub destination_offsets: &'a [u32],
    pub is_inverse: bool,
}

/// One stage of decimation in frequency on the columns of a tile: butterflies, and then twiddles. The source and the
/// destination may be the same.
pub struct TwiddledPass<T> {
    pub source: Tile<T>,
    /// The distance between two legs in the source.
    pub source_leg: usize,
    /// Its rows are whole vectors.
    pub destination: Tile<T>,
    pub destination_leg: usize,
    pub vectors: usize,
    /// The count of transforms, one after another down the tile, that the stage divides further.
    pub blocks: usize,
    /// The count of butterflies in a block, each with R - 1 twiddles.
    pub butterflies: usize,
    pub twiddles: *const Complex<T>,
    pub is_inverse: bool,
}

/// The last stage on the columns of a tile: a butterfly on each R consecutive rows, whose results are scaled and stored
/// in natural order.
pub struct LastPass<'a, T> {
    pub source: Tile<T>,
    pub destination: Tile<T>,
    /// The distance between two results of a butterfly.
    pub destination_leg: usize,
    pub vectors: usize,
    /// For each butterfly, the row of its first result.
    pub first_bins: &'a [u32],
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
    /// t for each k from 0 on.
    pub twiddles: *const Complex<T>,
    pub factor: T,
}

/// The vector whose product with swapped parts turns a value by a quarter, in the direction of the transform.
#[inline(always)]
unsafe fn sign_vector<V: ComplexVector>(is_inverse: bool) -> V {
    // SAFETY: passed on from the caller.
    unsafe { if is_inverse { V::conjugator().swap() } else { V::conjugator() } }
}

/// The address of a butterfly's leg. Each four legs share one base register, from which an addressing mode reaches them.
/// The compiler would otherwise keep a pointer for every leg, and spill most of them.
#[inline(always)]
fn leg_address<T>(first: *mut T, stride: usize, leg: usize) -> *mut T {
    let stride_bytes = opaque(stride * size_of::<T>());
    let base = opaque(first.expose_provenance() + leg / 4 * 4 * stride_bytes);
    let offset = if leg % 4 == 3 { opaque(3 * stride_bytes) } else { leg % 4 * stride_bytes };
    std::ptr::with_exposed_provenance_mut(base + offset)
}

#[inline(always)]
unsafe fn first_pass<V: ComplexVector, const R: usize>(pass: &FirstPass<V::Real>)
where
    Radix<R>: Butterfly,
{
    let &FirstPass { source, mut twiddles, destination, destination_offsets, is_inverse } = pass;
    let pitch = R.next_multiple_of(V::LANES);
    // SAFETY: passed on from the caller.
    unsafe {
        let sign = sign_vector::<V>(is_inverse);
        for (vector, &offset) in destination_offsets.iter().enumerate() {
            let from = source.start.add((vector * V::LANES).min(source.last_vector));
            let mut bins = [sign; R];
            Radix::<R>::run(
                sign,
                #[inline(always)]
                |leg| V::load(leg_address(from, source.stride, leg)),
                #[inline(always)]
                |bin, value| {
                    bins[bin] = match bin {
                        0 => value,
                        _ => value.rotate_each(twiddles.add((bin - 1) * V::LANES)),
                    };
                },
            );
            twiddles = twiddles.add((R - 1) * V::LANES);

            for square in 0..pitch / V::LANES {
                let first_bin = (square * V::LANES).min(R - V::LANES);
                let to = destination.add(offset as usize + square * V::LANES);
                V::transpose(
                    #[inline(always)]
                    |row| bins[first_bin + row],
                    #[inline(always)]
                    |column, values| values.store(to.add(column * pitch)),
                );
            }
        }
    }
}

#[inline(always)]
unsafe fn twiddled_pass<V: ComplexVector, const R: usize>(pass: &TwiddledPass<V::Real>)
where
    Radix<R>: Butterfly,
{
    let &TwiddledPass {
        source, source_leg, destination, destination_leg, vectors, blocks, butterflies, ..
    } = pass;
    // SAFETY: passed on from the caller.
    unsafe {
        let sign = sign_vector::<V>(pass.is_inverse);
        let table = pass.twiddles;
        for block in 0..blocks {
            let mut source_row = source.start.add(block * R * source_leg);
            let mut destination_row = destination.start.add(block * R * destination_leg);
            let mut twiddles = table;
            let table_end = table.add(butterflies * (R - 1));
            while twiddles != table_end {
                for_each_vector::<V>(
                    vectors,
                    #[inline(always)]
                    |column| {
                        let from = source_row.add(column.min(source.last_vector));
                        let to = destination_row.add(column);
                        Radix::<R>::run(
                            sign,
                            #[inline(always)]
                            |leg| V::load(leg_address(from, source_leg, leg)),
                            #[inline(always)]
                            |leg, value| {
                                let rotated =
                                    if leg == 0 { value } else { value.rotate_all(twiddles.add(leg - 1)) };
                                rotated.store(leg_address(to, destination_leg, leg));
                            },
                        );
                    },
                );
                source_row = source_row.wrapping_add(source.stride);
                destination_row = destination_row.wrapping_add(destination.stride);
                twiddles = twiddles.add(R - 1);
            }
        }
    }
}

/// Calls `work` with the first column of each of at least one vector.
#[inline(always)]
fn for_each_vector<V: ComplexVector>(vectors: usize, mut work: impl FnMut(usize)) {
    let mut column = 0;
    loop {
        work(column);
        column = opaque(column + V::LANES);
        if column == vectors * V::LANES {
            return;
        }
    }
}

#[inline(always)]
unsafe fn last_pass<V: ComplexVector, const R: usize>(pass: &LastPass<V::Real>)
where
    Radix<R>: Butterfly,
{
    let &LastPass { source, destination, destination_leg, vectors, first_bins, scale, is_inverse } = pass;
    // SAFETY: passed on from the caller.
    unsafe {
        let sign = sign_vector::<V>(is_inverse);
        let scale = V::broadcast(scale);
        for (butterfly, &first_bin) in first_bins.iter().enumerate() {
            let from = source.start.add(butterfly * R * source.stride);
            let to = destination.start.add(first_bin as usize * destination.stride);
            for column in (0..vectors).map(|vector| vector * V::LANES) {
                let from = from.add(column);
                let to = to.add(column.min(destination.last_vector));
                Radix::<R>::run(
                    sign,
                    #[inline(always)]
                    |leg| V::load(leg_address(from, source.stride, leg)),
                    #[inline(always)]
                    |leg, value| value.multiply(scale).store(leg_address(to, destination_leg, leg)),
                );
            }
        }
    }
}

#[inline(always)]
unsafe fn transpose<V: ComplexVector>(pass: &Transposition<V::Real>) {
    let &Transposition { source, rows, value_twiddles, row_twiddles, destination } = pass;
    let vector_starts =
        |last: usize| (0..last.div_ceil(V::LANES) + 1).map(move |vector| last.min(vector * V::LANES));
    // SAFETY: passed on from the caller.
    unsafe {
        for first_column in vector_starts(source.last_vector) {
            for first_row in vector_starts(rows - V::LANES) {
                V::transpose(
                    #[inline(always)]
                    |row| {
                        let offset = (first_row + row) * source.stride + first_column;
                        let values = V::load(source.start.add(offset));
                        values
                            .rotate_each(value_twiddles.add(offset))
                            .rotate_all(row_twiddles.add(first_row + row))
                    },
                    #[inline(always)]
                    |column, values| {
                        values.store(destination.add((first_column + column) * rows + first_row))
                    },
                );
            }
        }
    }
}

#[inline(always)]
unsafe fn split<V: ComplexVector>(pass: &Split<V::Real>) {
    let pass = *pass;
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
    /// The results of the vector at `k`, and of the one that mirrors it.
    #[inline(always)]
    unsafe fn pair<V: ComplexVector<Real = T>>(&self, k: usize) -> [V; 2] {
        // SAFETY: passed on from the caller.
        unsafe {
            let conjugator = V::conjugator();
            let factor = V::broadcast(self.factor);
            let low = V::load(self.source.add(k));
            let high = V::load(self.source.add(self.points + 1 - V::LANES - k)).reverse();
            let sum = high.multiply_add(conjugator, low);
            let rotated = high.negate_multiply_add(conjugator, low).rotate_each(self.twiddles.add(k));
            [
                sum.add(rotated).multiply(factor),
                sum.subtract(rotated).multiply(factor.multiply(conjugator)).reverse(),
            ]
        }
    }

    #[inline(always)]
    unsafe fn store<V: ComplexVector<Real = T>>(&self, k: usize, [low, high]: [V; 2]) {
        // SAFETY: passed on from the caller. Where both vectors hold M / 2, they have the same result for it.
        unsafe {
            low.store(self.destination.add(k));
            high.store(self.destination.add(self.points + 1 - V::LANES - k));
        }
    }
}

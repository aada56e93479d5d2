//! Rows that fit the cache. With N = R C, a row is a matrix of R rows and C columns. The first pass transforms its
//! columns, applies the twiddles w(N, k c), and stores the transposed matrix in scratch. That has R columns of C
//! points, whose transforms are the bins in natural order.

use num_complex::Complex;
use warpfft_kernels::Direction;

use super::kernels::{Kernels, RadixKernels};
use super::passes::{FirstPass, Tile};
use super::radices;
use super::stages::{Results, Stages};
use super::{Real, VectorTable, aligned_start, kernels_within, scratch_bytes};
use crate::backend::cpu::{InstructionSet, number};
use crate::ops::fft::cpu::roots::Roots;
use crate::ops::fft::cpu::rows::{LOOKAHEAD_BYTES, RowTransform, Rows, next_row_lookahead};

/// The time of an AVX-512 instruction, in units of an AVX2 instruction.
const WIDE_INSTRUCTION_COST: f64 = 1.4;

pub(super) struct ShortRows<T: 'static> {
    kernels: &'static Kernels<T>,
    first_pass: unsafe fn(&FirstPass<T>),
    first_radix: usize,
    /// The count of vectors that hold the first radix.
    vectors: usize,
    columns: usize,
    twiddles: VectorTable<T>,
    scratch_offsets: Vec<usize>,
    stages: Stages<T>,
    is_inverse: bool,
}

impl<T: Real> ShortRows<T> {
    /// `None` if the smooth `length` is too short for every type of vector.
    pub fn new(length: usize, direction: Direction, instructions: InstructionSet) -> Option<Self> {
        let candidates = kernels_within::<T>(instructions).filter_map(|kernels| {
            let radices = radices::of_row(kernels, length)?;
            let is_wide = kernels.instruction_set == InstructionSet::Avx512;
            Some((kernels, radices.passes, radices.cost * if is_wide { WIDE_INSTRUCTION_COST } else { 1.0 }))
        });
        let (kernels, radices, _) = candidates.min_by(|(.., a), (.., b)| a.total_cmp(b))?;
        Some(Self::with_radices(kernels, &radices, direction))
    }

    pub fn with_radices(
        kernels: &'static Kernels<T>,
        radices: &[&'static RadixKernels<T>],
        direction: Direction,
    ) -> Self {
        let lanes = kernels.lanes;
        let first_radix = radices[0].radix;
        let columns: usize = radices[1..].iter().map(|kernels| kernels.radix).product();
        let vectors = first_radix.div_ceil(lanes);
        let roots = Roots::new(first_radix * columns, direction);
        let stages = Stages::new(&radices[1..], vectors * lanes, lanes, direction, (&roots, first_radix));

        Self {
            kernels,
            first_pass: radices[0].first.expect("the first radix is at least the lanes"),
            first_radix,
            vectors,
            columns,
            twiddles: first_twiddles(&roots, first_radix, columns, lanes),
            scratch_offsets: first_columns(columns, lanes).map(|column| stages.row_offset(column)).collect(),
            stages,
            is_inverse: direction == Direction::Inverse,
        }
    }
}

/// The first column of each vector of `columns`.
fn first_columns(columns: usize, lanes: usize) -> impl ExactSizeIterator<Item = usize> {
    (0..columns).step_by(lanes).map(move |column| column.min(columns - lanes))
}

/// The twiddles of a first pass, in the order in which it loads them. `roots` has the order of the whole row.
pub(super) fn first_twiddles<T: Real>(
    roots: &Roots,
    radix: usize,
    columns: usize,
    lanes: usize,
) -> VectorTable<T> {
    VectorTable::new(first_columns(columns, lanes).len() * (radix - 1) * lanes, |table| {
        for first in first_columns(columns, lanes) {
            for bin in 1..radix {
                table.extend((first..first + lanes).map(|column| roots.get::<T>(bin * column)));
            }
        }
    })
}

impl<T: Real> RowTransform for ShortRows<T> {
    fn recipe(&self) -> String {
        let radices = self.stages.radices_text();
        format!("radices {} {radices} in {}", self.first_radix, self.kernels.instruction_set.name())
    }

    fn scratch_bytes(&self, _: usize) -> usize {
        scratch_bytes::<T>(self.stages.scratch_points)
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64, _: usize) {
        let Self { first_radix, columns, .. } = *self;
        let lanes = self.kernels.lanes;
        let scratch = aligned_start(scratch, self.stages.scratch_points);
        let scale = number(scale);
        let row_bytes = first_radix * columns * size_of::<Complex<T>>();
        rows.for_each(first_radix * columns, |input: *const Complex<T>, output, has_next_row| {
            let lookahead = next_row_lookahead(row_bytes, has_next_row).unwrap_or(LOOKAHEAD_BYTES)
                / size_of::<Complex<T>>();
            let first_pass = FirstPass {
                source: Tile {
                    start: input.cast_mut(),
                    stride: columns,
                    last_vector_column: columns - lanes,
                },
                twiddles: self.twiddles.as_ptr(),
                destination: scratch,
                destination_offsets: &self.scratch_offsets,
                is_inverse: self.is_inverse,
            };
            let tile = Tile { start: output, stride: first_radix, last_vector_column: first_radix - lanes };
            // SAFETY: both rows and the scratch have these sizes, and kernels are handed out only for this processor.
            unsafe {
                (self.first_pass)(&first_pass);
                self.stages.run(None, scratch, Results { tile, vectors: self.vectors, lookahead, scale });
            }
        });
    }
}

//! Rows that fit the cache. With N = R C, a row is a matrix of R rows and C columns. The first pass transforms its
//! columns, applies the twiddles w(N, k c), and stores the transposed matrix in scratch. That has R columns of C points,
//! whose transforms are the bins in natural order.

use num_complex::Complex;
use warpfft_kernels::Direction;

use super::kernels::{FirstPass, Kernels, RadixKernels, Tile};
use super::radices;
use super::stages::{Results, Stages};
use super::{Real, VectorTable, aligned_start, kernels_within, scratch_bytes};
use crate::backend::cpu::{InstructionSet, number};
use crate::ops::fft::cpu::roots::Roots;
use crate::ops::fft::cpu::rows::{RowTransform, Rows};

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
    scratch_offsets: Vec<u32>,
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

        let first_columns = (0..columns).step_by(lanes).map(|column| column.min(columns - lanes));
        let twiddles = VectorTable::new(first_columns.len() * (first_radix - 1) * lanes, |table| {
            for first_column in first_columns.clone() {
                for bin in 1..first_radix {
                    table.extend(
                        (first_column..first_column + lanes).map(|column| roots.get::<T>(bin * column)),
                    );
                }
            }
        });
        Self {
            kernels,
            first_pass: radices[0].first.expect("the first radix is at least the lanes"),
            first_radix,
            vectors,
            columns,
            twiddles,
            scratch_offsets: first_columns.map(|column| stages.row_offset(column) as u32).collect(),
            stages,
            is_inverse: direction == Direction::Inverse,
        }
    }
}

impl<T: Real> RowTransform for ShortRows<T> {
    fn recipe(&self) -> String {
        let radices = Vec::from_iter(self.stages.radices().map(|radix| radix.to_string())).join(" ");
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
        rows.for_each(first_radix * columns, |input: *const Complex<T>, output| {
            let first_pass = FirstPass {
                source: Tile { start: input.cast_mut(), stride: columns, last_vector: columns - lanes },
                twiddles: self.twiddles.as_ptr(),
                destination: scratch,
                destination_offsets: &self.scratch_offsets,
                is_inverse: self.is_inverse,
            };
            let tile = Tile { start: output, stride: first_radix, last_vector: first_radix - lanes };
            // SAFETY: both rows and the scratch have these sizes, and kernels are handed out only for this processor.
            unsafe {
                (self.first_pass)(&first_pass);
                self.stages.run_in_scratch(scratch, &Results { tile, vectors: self.vectors, scale });
            }
        });
    }
}

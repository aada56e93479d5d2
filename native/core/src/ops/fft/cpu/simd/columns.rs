//! Transforms the adjacent columns of a matrix where they lie, a tile of a few vectors at a time.

use std::ops::Range;

use num_complex::Complex;
use warpfft_kernels::{Direction, Extent, InOut};

use super::kernels::Kernels;
use super::passes::Tile;
use super::radices;
use super::stages::{Results, Stages};
use super::{Real, aligned_start, kernels_within, scratch_bytes};
use crate::backend::cpu::InstructionSet;
use crate::ops::fft::cpu::roots::Roots;

/// A narrower tile would use too little of the cache lines and the pages that it touches.
const TILE_ROW_BYTES: usize = 512;

/// Longer columns get a tile of about this size, down to the width of two of the widest vectors.
const TILE_BYTES: usize = 2 << 20;
const MIN_TILE_ROW_BYTES: usize = 128;

/// No tile of longer columns comes near to fitting a cache. They are better copied to rows, which threads can share.
const MAX_LENGTH: usize = 1 << 15;

/// A division of a matrix's columns into tiles.
#[derive(Clone, Copy)]
pub(in crate::ops::fft::cpu) struct Tiling {
    columns: usize,
    lanes: usize,
    /// The count of columns in a whole tile, which is a multiple of the lanes.
    pub width: usize,
}

impl Tiling {
    pub fn count(self) -> usize {
        self.columns.div_ceil(self.width)
    }

    /// The columns of a tile. Only the first tile may have fewer vectors than the others. So a vector that overlaps
    /// another is in the same tile, and both are read before either is written.
    pub fn columns(self, tile: usize) -> Range<usize> {
        let end = self.columns.next_multiple_of(self.lanes) - (self.count() - 1 - tile) * self.width;
        end.saturating_sub(self.width)..end.min(self.columns)
    }

    /// Narrows the tiles until there are about `count`, or until each has two vectors. That changes no result.
    pub fn with_at_least(self, count: usize) -> Self {
        let vectors = self.columns.div_ceil(self.lanes).div_ceil(count).max(2);
        Self { width: self.width.min(vectors * self.lanes), ..self }
    }
}

pub(in crate::ops::fft::cpu) struct ColumnFft<T: 'static> {
    kernels: &'static Kernels<T>,
    stages: Stages<T>,
    length: usize,
    columns: usize,
    /// The rows of the source and of the destination, and their strides in complex values. A source with fewer rows
    /// than the length is padded with zeros, and a destination with fewer gets the first bins.
    rows: InOut<Extent>,
}

impl<T: Real> ColumnFft<T> {
    /// `None` if the length is not smooth or not from 2 to [`MAX_LENGTH`], or if the columns do not fill any vector.
    pub fn plan(
        length: usize,
        columns: usize,
        rows: InOut<Extent>,
        direction: Direction,
        instructions: InstructionSet,
    ) -> Option<Self> {
        let kernels = kernels_within(instructions).find(|kernels| kernels.lanes <= columns)?;
        (instructions.has_fft_kernels(length) && (2..=MAX_LENGTH).contains(&length))
            .then(|| Self::new(kernels, length, columns, rows, direction))
    }

    pub(super) fn new(
        kernels: &'static Kernels<T>,
        length: usize,
        columns: usize,
        rows: InOut<Extent>,
        direction: Direction,
    ) -> Self {
        assert!(columns >= kernels.lanes && rows.input.count <= length && rows.output.count <= length);
        let pitch = Self::tile_width(kernels, length, columns);
        let radices = radices::of_columns(kernels, length, rows.map(|rows| rows.stride)).passes;
        let stages = Stages::new(&radices, pitch, 1, direction, (&Roots::new(length, direction), 1));
        Self { kernels, stages, length, columns, rows }
    }

    /// The count of columns in a whole tile, which is a multiple of the lanes.
    pub(super) fn tile_width(kernels: &Kernels<T>, length: usize, columns: usize) -> usize {
        let row_bytes = (TILE_BYTES / length).clamp(MIN_TILE_ROW_BYTES, TILE_ROW_BYTES);
        let widest = (1 << row_bytes.ilog2()) / size_of::<Complex<T>>();
        widest.min(columns.next_multiple_of(kernels.lanes))
    }

    pub fn recipe(&self) -> String {
        let radices = self.stages.radices_text();
        format!(
            "radices {radices} on tiles of {} columns in {}",
            self.stages.pitch,
            self.kernels.instruction_set.name()
        )
    }

    /// The widest tiles that the scratch holds.
    pub fn tiling(&self) -> Tiling {
        Tiling { columns: self.columns, lanes: self.kernels.lanes, width: self.stages.pitch }
    }

    pub fn scratch_bytes(&self) -> usize {
        scratch_bytes::<T>(self.scratch_points())
    }

    /// The scratch of the stages, and then a whole tile of bins if the destination takes only some.
    fn scratch_points(&self) -> usize {
        let is_truncated = self.rows.output.count < self.length;
        self.stages.scratch_points + if is_truncated { self.length * self.stages.pitch } else { 0 }
    }

    /// Transforms a tile of `width` columns, times `scale`.
    ///
    /// # Safety
    /// Both pointers are to the first value of such a tile, and `width` is that of one of [`Tiling::columns`]. The
    /// tiles are disjoint, or start at the same value and have the same stride.
    pub unsafe fn run(
        &self,
        from: *const Complex<T>,
        to: *mut Complex<T>,
        width: usize,
        scratch: &mut [u8],
        scale: T,
    ) {
        let InOut { input, output } = self.rows;
        let lanes = self.kernels.lanes;
        let vectors = width.div_ceil(lanes);
        let last_vector_column = width - lanes;
        let scratch = aligned_start::<T>(scratch, self.scratch_points());
        let source = Tile { start: from.cast_mut(), stride: input.stride, last_vector_column };
        // In place, a single stage would overwrite columns that an overlapping vector has yet to read.
        let needs_copy =
            input.count < self.length || (self.stages.has_one_stage() && !width.is_multiple_of(lanes));

        let is_truncated = output.count < self.length;
        let (start, stride) = match is_truncated {
            true => (scratch.wrapping_add(self.stages.scratch_points), self.stages.pitch),
            false => (to, output.stride),
        };
        let results =
            Results { tile: Tile { start, stride, last_vector_column }, vectors, lookahead: stride, scale };

        // SAFETY: the caller vouches for the tiles, and the scratch has the size that these offsets need.
        unsafe {
            if needs_copy {
                self.copy_to_scratch(source, vectors, scratch);
            }
            self.stages.run((!needs_copy).then_some(source), scratch, results);
            if is_truncated {
                for row in 0..output.count {
                    to.add(row * output.stride).copy_from_nonoverlapping(start.add(row * stride), width);
                }
            }
        }
    }

    /// Copies the source's rows as whole vectors, and fills the other rows with zeros.
    ///
    /// # Safety
    /// As for [`Self::run`].
    unsafe fn copy_to_scratch(&self, source: Tile<T>, vectors: usize, scratch: *mut Complex<T>) {
        let lanes = self.kernels.lanes;
        let leading = (vectors - 1) * lanes;
        for row in 0..self.length {
            // SAFETY: passed on from the caller.
            unsafe {
                let to = scratch.add(self.stages.row_offset(row));
                if row < self.rows.input.count {
                    let from = source.start.add(row * source.stride);
                    to.copy_from_nonoverlapping(from, leading);
                    to.add(leading).copy_from_nonoverlapping(from.add(source.last_vector_column), lanes);
                } else {
                    to.write_bytes(0, leading + lanes);
                }
            }
        }
    }
}

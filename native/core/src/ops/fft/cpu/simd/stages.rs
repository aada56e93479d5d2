//! Transforms the columns of a tile by decimation in frequency. Every stage but the last works in place in scratch, and
//! the last stores the bins in natural order.
//!
//! A stage divides a block of rows into as many smaller blocks as its radix, each of which is a transform of its own.
//! Large blocks are finished one at a time, depth first, so that the later stages find their rows in the L1 cache.
//! Where the parts of a large block would share a few sets of that cache, the scratch has a cache line of padding after
//! each.

use std::ops::Range;

use num_complex::Complex;
use warpfft_kernels::Direction;

use super::Real;
use super::kernels::RadixKernels;
use super::passes::{LastPass, Tile, TwiddledPass};
use crate::backend::cpu::CACHE_LINE_BYTES;
use crate::ops::fft::cpu::roots::Roots;

/// The parts of a larger block are finished one at a time.
const MAX_SMALL_BLOCK_BYTES: usize = 8 << 10;

/// Legs that are a multiple of this far apart would compete for a few sets of the L1 cache.
const CONFLICT_BYTES: usize = 1 << 10;

/// Where the bins of a tile go.
#[derive(Clone, Copy)]
pub(super) struct Results<T> {
    pub tile: Tile<T>,
    /// The count of vectors in a row of the tile.
    pub vectors: usize,
    /// How far ahead of each store the tile is prefetched.
    pub lookahead: usize,
    /// The factor on every bin.
    pub scale: T,
}

pub(super) struct Stages<T: 'static> {
    /// Every stage but the last. Those of large blocks come first.
    twiddled: Vec<TwiddledStage<T>>,
    /// The calls of those stages' kernels, in order.
    calls: Vec<Call>,
    last: &'static RadixKernels<T>,
    /// Where each butterfly of the last stage starts in the scratch, in the order of their first bins.
    last_offsets: Vec<usize>,
    is_inverse: bool,
    /// The distance between two rows of a small block in the scratch, which is a whole number of vectors.
    pub pitch: usize,
    pub scratch_points: usize,
}

struct TwiddledStage<T: 'static> {
    kernels: &'static RadixKernels<T>,
    is_large: bool,
    /// The count of rows in each part of a block, which is also the count of the block's butterflies.
    part_rows: usize,
    /// The distance between two parts of a block in the scratch.
    leg_stride: usize,
    twiddles: Vec<Complex<T>>,
}

/// One call of a stage's kernel, on a range of butterflies in each of some consecutive blocks. A kernel steps through
/// rows at a constant stride, so the range ends where the scratch has padding.
struct Call {
    stage: usize,
    /// Where the first butterfly starts in the scratch.
    offset: usize,
    blocks: usize,
    butterflies: Range<usize>,
}

impl<T: Real> Stages<T> {
    /// `roots` has an order of `root_step` times the product of `radices`. The scratch has no padding within any
    /// group of `row_group` rows.
    pub fn new(
        radices: &[&'static RadixKernels<T>],
        pitch: usize,
        row_group: usize,
        direction: Direction,
        (roots, root_step): (&Roots, usize),
    ) -> Self {
        let (&last, earlier) = radices.split_last().expect("a transform has a radix");
        let length: usize = radices.iter().map(|kernels| kernels.radix).product();
        let value_bytes = size_of::<Complex<T>>();

        // A block's size depends on the padding within its parts, so the stages are laid out from the last to the
        // first.
        let mut twiddled = Vec::new();
        let mut part_rows = last.radix;
        let mut part_points = part_rows * pitch;
        for &kernels in earlier.iter().rev() {
            let block_rows = part_rows * kernels.radix;
            let is_large = block_rows * pitch * value_bytes > MAX_SMALL_BLOCK_BYTES;
            let needs_padding = is_large
                && (part_points * value_bytes).is_multiple_of(CONFLICT_BYTES)
                && part_rows.is_multiple_of(row_group);
            let leg_stride = part_points + if needs_padding { CACHE_LINE_BYTES / value_bytes } else { 0 };

            let mut twiddles = Vec::with_capacity(part_rows * (kernels.radix - 1));
            for step in (0..part_rows).map(|butterfly| butterfly * (length / block_rows) * root_step) {
                twiddles.extend((1..kernels.radix).map(|leg| roots.get::<T>(leg * step)));
            }
            twiddled.insert(0, TwiddledStage { kernels, is_large, part_rows, leg_stride, twiddles });
            part_rows = block_rows;
            part_points = leg_stride * kernels.radix;
        }

        // The part that a stage leaves is the next digit of a bin, from the least significant one on.
        let mut last_offsets = vec![0];
        for stage in &twiddled {
            let of_part =
                |part: usize| last_offsets.iter().map(move |offset| offset + part * stage.leg_stride);
            last_offsets = (0..stage.kernels.radix).flat_map(of_part).collect();
        }
        let is_inverse = direction == Direction::Inverse;
        let mut stages = Self {
            twiddled,
            calls: Vec::new(),
            last,
            last_offsets,
            is_inverse,
            pitch,
            scratch_points: part_points,
        };
        stages.add_calls(0, 0);
        stages
    }

    /// Adds the calls that take the block at `offset` through `first_stage` and all later stages.
    fn add_calls(&mut self, first_stage: usize, offset: usize) {
        let Some(&TwiddledStage { kernels, is_large: true, part_rows, leg_stride, .. }) =
            self.twiddled.get(first_stage)
        else {
            let mut blocks = 1;
            for (stage, small) in self.twiddled.iter().enumerate().skip(first_stage) {
                self.calls.push(Call { stage, offset, blocks, butterflies: 0..small.part_rows });
                blocks *= small.kernels.radix;
            }
            return;
        };
        let small_rows =
            self.twiddled.iter().rfind(|stage| stage.is_large).map_or(part_rows, |stage| stage.part_rows);
        for first in (0..part_rows).step_by(small_rows) {
            let offset = offset + self.row_offset(first);
            self.calls.push(Call {
                stage: first_stage,
                offset,
                blocks: 1,
                butterflies: first..first + small_rows,
            });
        }
        for part in 0..kernels.radix {
            self.add_calls(first_stage + 1, offset + part * leg_stride);
        }
    }

    /// The radices in the order of the stages, separated by spaces.
    pub fn radices_text(&self) -> String {
        let kernels = self.twiddled.iter().map(|stage| stage.kernels).chain([self.last]);
        Vec::from_iter(kernels.map(|kernels| kernels.radix.to_string())).join(" ")
    }

    pub fn has_one_stage(&self) -> bool {
        self.twiddled.is_empty()
    }

    /// Where a row starts in the scratch.
    pub fn row_offset(&self, mut row: usize) -> usize {
        let mut offset = 0;
        for stage in self.twiddled.iter().take_while(|stage| stage.is_large) {
            offset += row / stage.part_rows * stage.leg_stride;
            row %= stage.part_rows;
        }
        offset + row * self.pitch
    }

    /// Transforms the columns of `source`, which may be the destination. Without a source, the scratch holds them.
    ///
    /// # Safety
    /// The scratch has [`Self::scratch_points`], and the vectors fit its pitch. Each tile has a row for each point.
    /// With one stage, no vectors of the source overlap.
    #[inline(always)]
    pub unsafe fn run(&self, source: Option<Tile<T>>, scratch: *mut Complex<T>, results: Results<T>) {
        // The scratch has whole vectors, so none of them is moved back to overlap another.
        let in_scratch = |offset| Tile {
            start: scratch.wrapping_add(offset),
            stride: self.pitch,
            last_vector_column: self.pitch,
        };
        for call in &self.calls {
            let stage = &self.twiddled[call.stage];
            let first = call.butterflies.start;
            let (source, source_leg_stride) = match source.filter(|_| call.stage == 0) {
                Some(tile) => (tile.below(first), stage.part_rows * tile.stride),
                None => (in_scratch(call.offset), stage.leg_stride),
            };
            let pass = TwiddledPass {
                source,
                source_leg_stride,
                destination: in_scratch(call.offset),
                destination_leg_stride: stage.leg_stride,
                vectors: results.vectors,
                blocks: call.blocks,
                butterflies: call.butterflies.end - first,
                twiddles: stage.twiddles.as_ptr().wrapping_add(first * (stage.kernels.radix - 1)),
                is_inverse: self.is_inverse,
            };
            // SAFETY: the caller vouches for the memory, and kernels are handed out only for this processor.
            unsafe { (stage.kernels.twiddled)(&pass) };
        }

        let pass = LastPass {
            source: source.filter(|_| self.has_one_stage()).unwrap_or(in_scratch(0)),
            source_offsets: &self.last_offsets,
            destination: results.tile,
            lookahead: results.lookahead,
            vectors: results.vectors,
            scale: results.scale,
            is_inverse: self.is_inverse,
        };
        let is_plain = results.scale == T::one() && results.lookahead == 0;
        let kernel = if is_plain { self.last.plain_last } else { self.last.last };
        // SAFETY: as above.
        unsafe { kernel(&pass) };
    }
}

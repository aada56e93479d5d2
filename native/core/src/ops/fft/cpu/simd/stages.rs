//! Transforms the columns of a tile by decimation in frequency. Every stage but the last works in place in scratch, and
//! the last stores the bins in natural order.
//!
//! A stage divides a block of rows into as many smaller blocks as its radix, each of which is a transform of its own.
//! Large blocks are finished one at a time, depth first, so that the later stages find their rows in the L1 cache.

use num_complex::Complex;
use warpfft_kernels::Direction;

use super::Real;
use super::kernels::{LastPass, RadixKernels, Tile, TwiddledPass};
use crate::backend::cpu::CACHE_LINE_BYTES;
use crate::ops::fft::cpu::roots::Roots;

/// The parts of a larger block are finished one at a time.
const MAX_SMALL_BLOCK_BYTES: usize = 8 << 10;

/// Legs that are a multiple of this far apart would compete for a few sets of the L1 cache.
const CONFLICT_BYTES: usize = 1 << 10;

/// Where the bins of a tile go.
pub(super) struct Results<T> {
    pub tile: Tile<T>,
    /// The count of vectors in a row of the tile.
    pub vectors: usize,
    /// The factor on every bin.
    pub scale: T,
}

pub(super) struct Stages<T: 'static> {
    /// Every stage but the last. Those of large blocks come first.
    twiddled: Vec<TwiddledStage<T>>,
    /// The count of stages whose blocks are large.
    large_stages: usize,
    /// The count of rows in the largest small block, which has no gap.
    small_rows: usize,
    /// Where each such block starts in the scratch.
    small_offsets: Vec<usize>,
    last: &'static RadixKernels<T>,
    /// For each butterfly of the last stage, the index of its first bin.
    first_bins: Vec<u32>,
    is_inverse: bool,
    /// The distance between two rows of a small block in the scratch, which is a whole number of vectors.
    pub pitch: usize,
    pub scratch_points: usize,
}

struct TwiddledStage<T: 'static> {
    kernels: &'static RadixKernels<T>,
    /// The count of blocks in one call of the kernel: a large block, or all that a small one has been divided into.
    blocks: usize,
    /// The count of butterflies in a block, which is also the count of rows in each of its parts.
    butterflies: usize,
    /// The distance between two parts of a block in the scratch.
    leg: usize,
    twiddles: Vec<Complex<T>>,
}

impl<T: Real> Stages<T> {
    /// `roots` has an order of `root_step` times the product of `radices`. The scratch has no gap within any group of
    /// `row_group` rows.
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

        let mut twiddled = Vec::new();
        let mut large_stages = 0;
        let mut first_bins = vec![0];
        for &kernels in earlier {
            let all_blocks = first_bins.len();
            let block_rows = length / all_blocks;
            let butterflies = block_rows / kernels.radix;
            let mut twiddles = Vec::with_capacity(butterflies * (kernels.radix - 1));
            for step in (0..butterflies).map(|butterfly| butterfly * all_blocks * root_step) {
                twiddles.extend((1..kernels.radix).map(|leg| roots.get::<T>(leg * step)));
            }
            large_stages += usize::from(block_rows * pitch * value_bytes > MAX_SMALL_BLOCK_BYTES);
            let blocks =
                earlier[..twiddled.len()].iter().skip(large_stages).map(|small| small.radix).product();
            twiddled.push(TwiddledStage { kernels, blocks, butterflies, leg: 0, twiddles });
            // Each part has every `all_blocks * radix`-th bin, from that of its leg on.
            let of_parts = |&bin: &u32| (0..kernels.radix).map(move |leg| bin + (leg * all_blocks) as u32);
            first_bins = first_bins.iter().flat_map(of_parts).collect();
        }

        let mut block_points = last.radix * pitch;
        for (index, stage) in twiddled.iter_mut().enumerate().rev() {
            let needs_gap = index < large_stages
                && (block_points * value_bytes).is_multiple_of(CONFLICT_BYTES)
                && stage.butterflies.is_multiple_of(row_group);
            stage.leg = block_points + if needs_gap { CACHE_LINE_BYTES / value_bytes } else { 0 };
            block_points = stage.leg * stage.kernels.radix;
        }
        let mut small_offsets = vec![0];
        for stage in &twiddled[..large_stages] {
            let of_parts =
                |&offset: &usize| (0..stage.kernels.radix).map(move |part| offset + part * stage.leg);
            small_offsets = small_offsets.iter().flat_map(of_parts).collect();
        }
        Self {
            twiddled,
            large_stages,
            small_rows: length / small_offsets.len(),
            small_offsets,
            last,
            first_bins,
            is_inverse: direction == Direction::Inverse,
            pitch,
            scratch_points: block_points,
        }
    }

    pub fn radices(&self) -> impl Iterator<Item = usize> {
        self.twiddled.iter().map(|stage| stage.kernels.radix).chain([self.last.radix])
    }

    pub fn has_one_stage(&self) -> bool {
        self.twiddled.is_empty()
    }

    /// Where a row starts in the scratch.
    pub fn row_offset(&self, row: usize) -> usize {
        self.small_offsets[row / self.small_rows] + row % self.small_rows * self.pitch
    }

    /// Transforms the columns that the scratch holds.
    ///
    /// # Safety
    /// The scratch has [`Self::scratch_points`], and the destination has a row for each point.
    #[inline(always)]
    pub unsafe fn run_in_scratch(&self, scratch: *mut Complex<T>, results: &Results<T>) {
        // SAFETY: passed on from the caller.
        unsafe {
            match self.large_stages {
                0 => self.finish_small_block(0, scratch, &self.first_bins, results),
                _ => self.finish_block(0, scratch, &self.first_bins, results),
            }
        }
    }

    /// Transforms the columns of `source`, which may be the destination.
    ///
    /// # Safety
    /// As for [`Self::run_in_scratch`], and the source has a row for each point. With one stage, none of its vectors
    /// overlap.
    pub unsafe fn run(&self, source: Tile<T>, scratch: *mut Complex<T>, results: &Results<T>) {
        // SAFETY: the caller vouches for the memory, and kernels are handed out only for this processor.
        unsafe {
            let Some(first) = self.twiddled.first() else {
                return self.run_last(source, &self.first_bins, results);
            };
            self.run_stage(first, Some(source), scratch, results);
            self.finish_parts(0, scratch, &self.first_bins, results);
        }
    }

    /// Runs every stage from `stage` on, on the block at `start`.
    unsafe fn finish_block(
        &self,
        stage: usize,
        start: *mut Complex<T>,
        first_bins: &[u32],
        results: &Results<T>,
    ) {
        // SAFETY: as in `run`.
        unsafe {
            if stage >= self.large_stages {
                return self.finish_small_block(stage, start, first_bins, results);
            }
            self.run_stage(&self.twiddled[stage], None, start, results);
            self.finish_parts(stage, start, first_bins, results);
        }
    }

    /// Runs one stage on the block at `start`, or from `source` to that block. The kernel knows nothing of gaps, so each
    /// call has the butterflies that start in one small block.
    unsafe fn run_stage(
        &self,
        stage: &TwiddledStage<T>,
        source: Option<Tile<T>>,
        start: *mut Complex<T>,
        results: &Results<T>,
    ) {
        let butterflies = stage.butterflies.min(self.small_rows);
        for (first, &offset) in (0..stage.butterflies).step_by(butterflies).zip(&self.small_offsets) {
            let twiddles = stage.twiddles[first * (stage.kernels.radix - 1)..].as_ptr();
            let mut pass = TwiddledPass {
                butterflies,
                twiddles,
                ..self.in_place(stage, start.wrapping_add(offset), results)
            };
            if let Some(source) = source {
                pass.source = Tile { start: source.start.wrapping_add(first * source.stride), ..source };
                pass.source_leg = stage.butterflies * source.stride;
            }
            // SAFETY: as in `run`.
            unsafe { (stage.kernels.twiddled)(&pass) };
        }
    }

    /// Runs every stage after `stage` on the block at `start`.
    unsafe fn finish_parts(
        &self,
        stage: usize,
        start: *mut Complex<T>,
        first_bins: &[u32],
        results: &Results<T>,
    ) {
        let TwiddledStage { kernels, leg, .. } = self.twiddled[stage];
        let parts = if stage < self.large_stages { kernels.radix } else { 1 };
        for (part, first_bins) in first_bins.chunks(first_bins.len() / parts).enumerate() {
            // SAFETY: the block holds its parts.
            unsafe { self.finish_block(stage + 1, start.add(part * leg), first_bins, results) };
        }
    }

    #[inline(always)]
    unsafe fn finish_small_block(
        &self,
        stage: usize,
        start: *mut Complex<T>,
        first_bins: &[u32],
        results: &Results<T>,
    ) {
        // SAFETY: as in `run`.
        unsafe {
            for stage in &self.twiddled[stage..] {
                (stage.kernels.twiddled)(&self.in_place(stage, start, results));
            }
            self.run_last(self.in_scratch(start), first_bins, results);
        }
    }

    #[inline(always)]
    unsafe fn run_last(&self, source: Tile<T>, first_bins: &[u32], results: &Results<T>) {
        let pass = LastPass {
            source,
            destination: results.tile,
            destination_leg: self.first_bins.len() * results.tile.stride,
            vectors: results.vectors,
            first_bins,
            scale: results.scale,
            is_inverse: self.is_inverse,
        };
        // SAFETY: as in `run`.
        unsafe { (self.last.last)(&pass) }
    }

    #[inline(always)]
    fn in_scratch(&self, start: *mut Complex<T>) -> Tile<T> {
        Tile { start, stride: self.pitch, last_vector: self.pitch }
    }

    #[inline(always)]
    fn in_place(
        &self,
        stage: &TwiddledStage<T>,
        start: *mut Complex<T>,
        results: &Results<T>,
    ) -> TwiddledPass<T> {
        TwiddledPass {
            source: self.in_scratch(start),
            source_leg: stage.leg,
            destination: self.in_scratch(start),
            destination_leg: stage.leg,
            vectors: results.vectors,
            blocks: stage.blocks,
            butterflies: stage.butterflies,
            twiddles: stage.twiddles.as_ptr(),
            is_inverse: self.is_inverse,
        }
    }
}

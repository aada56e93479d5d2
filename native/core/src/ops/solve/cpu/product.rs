//! The matrix product that applies pivots to other rows (GEMM). A tile of a few rows and one cache line of columns
//! stays in registers while the pivots go by.

use std::ops::Range;

use super::Matrix;
use crate::Result;
use crate::backend::cpu::{Number, parallel_for_each, vectorised};

/// The rows of a tile. With two vectors to a row, they take 12 of the 16 registers.
const TILE_ROWS: usize = 6;

/// The count of pivots that are packed at a time. A core's own cache holds them, with [`PACKED_LINES`] each.
const PACKED_PIVOTS: usize = 192;

/// The count of cache lines of columns that are packed at a time.
const PACKED_LINES: usize = 24;

/// The count of multiply-adds that repays waking a thread.
const MIN_WORK_PER_THREAD: usize = 1 << 20;

impl<T: Number, const LINE: usize> Matrix<'_, T, LINE> {
    /// Applies solved `pivots` to some columns of other rows. For rows above the pivots, the last pivot comes first.
    pub(super) fn update(
        &mut self,
        rows: Range<usize>,
        pivots: Range<usize>,
        columns: Range<usize>,
    ) -> Result<()> {
        let Self { pitch, context, .. } = *self;
        let ranges = [&rows, &pivots].map(|range| range.start * pitch..range.end * pitch);
        let [targets, solved] =
            self.values.get_disjoint_mut(ranges).expect("the rows are not those of the pivots");
        let pivot_order: Vec<usize> =
            if rows.start < pivots.start { pivots.clone().rev().collect() } else { pivots.clone().collect() };
        let threads =
            (rows.len() * pivots.len() * columns.len() / MIN_WORK_PER_THREAD).clamp(1, context.threads);
        let rows_per_thread = rows.len().div_ceil(threads).next_multiple_of(TILE_ROWS);
        parallel_for_each(targets.chunks_mut(rows_per_thread * pitch), threads, |targets| {
            let mut packed = Vec::new();
            for first_column in columns.clone().step_by(PACKED_LINES * LINE) {
                let block = first_column..columns.end.min(first_column + PACKED_LINES * LINE);
                for packed_pivots in pivot_order.chunks(PACKED_PIVOTS) {
                    context.check_cancelled()?;
                    packed.clear();
                    for first in block.clone().step_by(LINE) {
                        let line = |&pivot: &usize| {
                            load::<T, LINE>(&solved[(pivot - pivots.start) * pitch..][first..block.end])
                        };
                        packed.extend(packed_pivots.iter().map(line));
                    }
                    for rows in targets.chunks_mut(TILE_ROWS * pitch) {
                        subtract_product(rows, pitch, packed_pivots, &packed, block.clone());
                    }
                }
            }
            Ok(())
        })
    }
}

/// The first `LINE` of `values`, padded with zeros.
#[inline(always)]
fn load<T: Number, const LINE: usize>(values: &[T]) -> [T; LINE] {
    let padded = || std::array::from_fn(|index| values.get(index).copied().unwrap_or(T::zero()));
    values.first_chunk().copied().unwrap_or_else(padded)
}

/// Applies `pivots`, whose rows are in `packed`, to `columns` of at most [`TILE_ROWS`] rows.
fn subtract_product<T: Number, const LINE: usize>(
    rows: &mut [T],
    pitch: usize,
    pivots: &[usize],
    packed: &[[T; LINE]],
    columns: Range<usize>,
) {
    let mut multipliers = [[T::zero(); TILE_ROWS]; PACKED_PIVOTS];
    for (index, row) in rows.chunks(pitch).enumerate() {
        multipliers.iter_mut().zip(pivots).for_each(|(slot, &pivot)| slot[index] = -row[pivot]);
    }
    for (first, lines) in columns.clone().step_by(LINE).zip(packed.chunks(pivots.len())) {
        let mut tile = [[T::zero(); LINE]; TILE_ROWS];
        tile.iter_mut()
            .zip(rows.chunks(pitch))
            .for_each(|(sums, row)| *sums = load(&row[first..columns.end]));
        accumulate(&mut tile, &multipliers, lines);
        for (sums, row) in tile.iter().zip(rows.chunks_mut(pitch)) {
            match row[first..columns.end].first_chunk_mut() {
                Some(whole_line) => *whole_line = *sums,
                None => row[first..columns.end].copy_from_slice(&sums[..columns.end - first]),
            }
        }
    }
}

/// The micro-kernel: adds each pivot's multipliers times its line to the tile.
#[inline(never)]
fn accumulate<T: Number, const LINE: usize>(
    tile: &mut [[T; LINE]; TILE_ROWS],
    multipliers: &[[T; TILE_ROWS]],
    lines: &[[T; LINE]],
) {
    vectorised(
        #[inline(always)]
        || {
            let mut registers = *tile;
            for (multipliers, line) in multipliers.iter().zip(lines) {
                for (row, multiplier) in registers.iter_mut().zip(multipliers) {
                    for (sum, &value) in row.iter_mut().zip(line) {
                        *sum = multiplier.mul_add(value, *sum);
                    }
                }
            }
            *tile = registers;
        },
    );
}

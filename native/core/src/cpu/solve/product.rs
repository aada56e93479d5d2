//! Subtracts a product of matrices. A few rows of a cache line's columns stay in registers while the pivots go by.

use std::ops::Range;

use super::Matrix;
use crate::cpu::Number;
use crate::cpu::vectors::vectorised;
use crate::threads::share;

/// With two vectors to a row, these take 12 of the 16 registers.
const ROWS: usize = 6;

/// The pivots and the cache lines of columns that are packed at a time, which a core's own cache holds.
const DEPTH: usize = 192;
const LINES: usize = 24;

/// The multiply-adds that repay waking a thread.
const THREAD_SHARE: usize = 1 << 20;

impl<T: Number, const LINE: usize> Matrix<'_, T, LINE> {
    /// Applies solved `pivots` to some columns of other rows. For rows above them, the last pivot comes first.
    pub(super) fn update(&mut self, rows: Range<usize>, pivots: Range<usize>, columns: Range<usize>) {
        let (pitch, is_upper) = (self.pitch, rows.start < pivots.start);
        let [targets, solved] = (self
            .values
            .get_disjoint_mut([&rows, &pivots].map(|range| range.start * pitch..range.end * pitch)))
        .expect("the rows are not the pivots'");
        let order: Vec<usize> =
            if is_upper { pivots.clone().rev().collect() } else { pivots.clone().collect() };
        let threads = (rows.len() * pivots.len() * columns.len() / THREAD_SHARE).clamp(1, self.threads);
        let each = rows.len().div_ceil(threads).next_multiple_of(ROWS);
        share(targets.chunks_mut(each * pitch), threads, |targets| {
            let mut packed = Vec::new();
            for (left, order) in columns
                .clone()
                .step_by(LINES * LINE)
                .flat_map(|left| order.chunks(DEPTH).map(move |order| (left, order)))
            {
                let block = left..columns.end.min(left + LINES * LINE);
                packed.clear();
                for first in block.clone().step_by(LINE) {
                    let line = |&pivot: &usize| {
                        load::<T, LINE>(&solved[(pivot - pivots.start) * pitch..][first..block.end])
                    };
                    packed.extend(order.iter().map(line));
                }
                targets
                    .chunks_mut(ROWS * pitch)
                    .for_each(|targets| subtract(targets, pitch, order, &packed, block.clone()));
            }
        });
    }
}

/// Zeros follow what there is.
#[inline(always)]
fn load<T: Number, const LINE: usize>(values: &[T]) -> [T; LINE] {
    values
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|at| values.get(at).copied().unwrap_or(T::zero())))
}

fn subtract<T: Number, const LINE: usize>(
    targets: &mut [T],
    pitch: usize,
    order: &[usize],
    packed: &[[T; LINE]],
    columns: Range<usize>,
) {
    let mut multipliers = [[T::zero(); ROWS]; DEPTH];
    for (number, row) in targets.chunks(pitch).enumerate() {
        multipliers.iter_mut().zip(order).for_each(|(slot, &pivot)| slot[number] = -row[pivot]);
    }
    for (first, lines) in columns.clone().step_by(LINE).zip(packed.chunks(order.len())) {
        let mut sums = [[T::zero(); LINE]; ROWS];
        sums.iter_mut()
            .zip(targets.chunks(pitch))
            .for_each(|(sums, row)| *sums = load(&row[first..columns.end]));
        accumulate(&mut sums, &multipliers, lines);
        for (sums, row) in sums.iter().zip(targets.chunks_mut(pitch)) {
            match row[first..columns.end].first_chunk_mut() {
                Some(whole) => *whole = *sums,
                None => row[first..columns.end].copy_from_slice(&sums[..columns.end - first]),
            }
        }
    }
}

#[inline(never)]
fn accumulate<T: Number, const LINE: usize>(
    sums: &mut [[T; LINE]; ROWS],
    multipliers: &[[T; ROWS]],
    lines: &[[T; LINE]],
) {
    vectorised(
        #[inline(always)]
        || {
            let mut held = *sums;
            for (multipliers, line) in multipliers.iter().zip(lines) {
                for (row, multiplier) in held.iter_mut().zip(multipliers) {
                    for (sum, &value) in row.iter_mut().zip(line) {
                        *sum = multiplier.mul_add(value, *sum);
                    }
                }
            }
            *sums = held;
        },
    );
}

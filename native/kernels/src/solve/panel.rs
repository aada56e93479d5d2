//! Factors a panel in one block's registers. At each step, every warp writes its best pivot row to shared memory,
//! and after one barrier all threads choose the best of those.

use super::blocked::{COLUMN_ALIGNMENT, Workspace};
use super::elimination::{PivotCandidate, Row, best_candidate};
use crate::Precision;
use crate::ir::{BlockShape, Builder, Kernel, Predicate};
use crate::limits::WARP;

const MAX_THREADS: usize = 512;

/// The largest panel in bytes: half of a block's registers.
const PANEL_BYTES: usize = 128 << 10;

/// Panels with fewer rows than this share one kernel.
const MIN_ROWS: usize = 128;

/// The row capacity and the width of the panel kernel that factors the last `rows` of a system's `height`.
pub(super) fn shape(rows: usize, height: usize, widest: usize, precision: Precision) -> (usize, usize) {
    let capacity = rows.max(height.min(MIN_ROWS)).next_power_of_two();
    (capacity, (PANEL_BYTES / capacity / precision.real_bytes()).clamp(COLUMN_ALIGNMENT, widest))
}

pub(super) fn kernel(capacity: usize, width: usize, precision: Precision) -> Kernel {
    let threads = capacity.min(MAX_THREADS);
    let warps = threads / WARP;
    // Each warp's slot holds a row and its candidate. The slots are double-buffered across steps.
    let slot_length = width + COLUMN_ALIGNMENT;
    let shared_bytes = 2 * warps * slot_length * precision.real_bytes();
    let mut builder =
        Builder::new(precision, BlockShape { threads, shared_bytes, resident_blocks: MAX_THREADS / threads });
    let code = &mut builder;
    code.int_parameter();
    let (workspace, ()) = Workspace::parameters(code, |_| ());
    let first = code.int_parameter();
    let item = code.block();
    let thread = code.thread();
    let shared = code.shared();
    let count = code.int_sub(workspace.height, first);
    let (warp, lane) = code.div_rem(thread, WARP);

    let read = |offset: usize| {
        let position = code.add_const(thread, offset);
        let (own, in_bounds) = code.clamp_index(position, count);
        let own = code.int_add(first, own);
        let slot = workspace.slot(code, item, own, 0);
        let row_index = code.load_int(slot);
        let pointer = workspace.pointer(code, row_index, first);
        (
            Row { values: code.load_vectors(pointer, width, in_bounds), position, in_bounds },
            (row_index, pointer),
        )
    };
    let (mut rows, origins): (Vec<Row>, Vec<_>) = (0..capacity).step_by(threads).map(read).unzip();

    let compared_warp = code.rem_const(lane, warps);
    let is_first = code.below(lane, 1);
    let [own_slot, compared_slot] = [warp, compared_warp].map(|warp| code.mul_const(warp, slot_length));
    for column in 0..width {
        let buffer = column % 2 * warps * slot_length;
        let from = column / COLUMN_ALIGNMENT * COLUMN_ALIGNMENT;
        let candidates: Vec<PivotCandidate> =
            rows.iter().map(|row| row.candidate(code, column, warp)).collect();
        let best = best_candidate(code, &candidates, WARP);
        for (row, candidate) in rows.iter().zip(candidates) {
            let pointer = code.element(shared, own_slot, buffer + from);
            let is_best = code.equal(candidate.key, best.key);
            code.store_vectors(pointer, &row.values[from..], is_best);
        }
        let pointer = code.element(shared, own_slot, buffer + width);
        let key = code.int_to_float(best.key);
        code.store(pointer, &[best.magnitude, key], is_first);
        code.barrier();

        let pointer = code.element(shared, compared_slot, buffer + width);
        let [magnitude, key] = code.load(pointer, Predicate::Always);
        let candidate = PivotCandidate { magnitude, key: code.truncate(key, capacity * WARP) };
        let key = best_candidate(code, &[candidate], warps).key;
        let (chosen, owner) = code.div_rem(key, WARP);
        let start = code.mul_const(owner, slot_length);
        let pointer = code.element(shared, start, buffer + from);
        let pivots = code.load_vectors(pointer, width - from, Predicate::Always);
        rows.iter_mut().for_each(|row| row.eliminate(code, column, chosen, &pivots[column - from..]));
    }

    for (row, (row_index, pointer)) in rows.iter().zip(origins) {
        code.store_vectors(pointer, &row.values, row.in_bounds);
        let position = code.int_add(first, row.position);
        let slot = workspace.slot(code, item, position, 0);
        code.store_int(slot, row_index, row.in_bounds);
    }
    builder.finish("warpfft_solve_panel".to_owned())
}

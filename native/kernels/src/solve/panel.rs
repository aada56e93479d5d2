//! Factors a panel in one block's registers. At each step, every warp offers its best row in shared memory, and after
//! one barrier all threads take the best of those.

use super::blocked::{GRAIN, Work};
use super::elimination::{Bid, Row, winner};
use crate::Precision;
use crate::ir::{BlockShape, Builder, Flag, Kernel};
use crate::limits::WARP;

const MAX_THREADS: usize = 512;

/// Half of a block's registers.
const PANEL_BYTES: usize = 128 << 10;

/// Fewer rows than this share one kernel.
const MIN_ROWS: usize = 128;

/// The rows and the columns of the kernel for the last `rows` of a system's `height`.
pub(super) fn shape(rows: usize, height: usize, widest: usize, precision: Precision) -> (usize, usize) {
    let capacity = rows.max(height.min(MIN_ROWS)).next_power_of_two();
    (capacity, (PANEL_BYTES / capacity / precision.real_bytes()).clamp(GRAIN, widest))
}

pub(super) fn kernel(capacity: usize, width: usize, precision: Precision) -> Kernel {
    let threads = capacity.min(MAX_THREADS);
    // An offer is a row and its bid. The steps take turns at two sets of them.
    let (warps, offer) = (threads / WARP, width + GRAIN);
    let shared_bytes = 2 * warps * offer * precision.real_bytes();
    let mut builder =
        Builder::new(precision, BlockShape { threads, shared_bytes, resident_blocks: MAX_THREADS / threads });
    let code = &mut builder;
    code.int_parameter();
    let ((work, ()), first) = (Work::parameters(code, |_| ()), code.int_parameter());
    let (item, thread, shared, count) =
        (code.block(), code.thread(), code.shared(), code.difference(work.height, first));
    let (warp, lane) = code.divide(thread, WARP);

    let read = |offset: usize| {
        let position = code.plus(thread, offset);
        let (own, exists) = code.clamp(position, count);
        let own = code.sum(first, own);
        let slot = work.slot(code, item, own, 0);
        let number = code.load_int(slot);
        let place = work.place(code, number, first);
        (Row { values: code.load_run(place, width, exists), position, exists }, (number, place))
    };
    let (mut rows, homes): (Vec<Row>, Vec<_>) = (0..capacity).step_by(threads).map(read).unzip();

    let (rival, is_first) = (code.divide(lane, warps).1, code.below(lane, 1));
    let [own, rival] = [warp, rival].map(|warp| code.times(warp, offer));
    for column in 0..width {
        let (set, from) = (column % 2 * warps * offer, column / GRAIN * GRAIN);
        let bids: Vec<Bid> = rows.iter().map(|row| row.bid(code, column, warp)).collect();
        let best = winner(code, &bids, WARP);
        for (row, bid) in rows.iter().zip(bids) {
            let (place, is_best) = (code.element(shared, own, set + from), code.equal(bid.key, best.key));
            code.store_run(place, &row.values[from..], is_best);
        }
        let (place, key) = (code.element(shared, own, set + width), code.convert(best.key));
        code.store(place, &[best.size, key], is_first);
        code.barrier();

        let place = code.element(shared, rival, set + width);
        let [size, key] = code.load(place, Flag::Always);
        let bid = Bid { size, key: code.truncate(key, capacity * WARP) };
        let key = winner(code, &[bid], warps).key;
        let (chosen, holder) = code.divide(key, WARP);
        let start = code.times(holder, offer);
        let place = code.element(shared, start, set + from);
        let pivots = code.load_run(place, width - from, Flag::Always);
        rows.iter_mut().for_each(|row| row.eliminate(code, column, chosen, &pivots[column - from..]));
    }

    for (row, (number, place)) in rows.iter().zip(homes) {
        code.store_run(place, &row.values, row.exists);
        let position = code.sum(first, row.position);
        let slot = work.slot(code, item, position, 0);
        code.store_int(slot, number, row.exists);
    }
    builder.finish("warpfft_solve_panel".to_owned())
}

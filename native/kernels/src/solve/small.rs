//! Small systems, a row to a lane and several to a warp. The matrices arrive through shared memory, so that device
//! memory is read in whole lines, and a pivot's row goes round by shuffles.

use super::elimination::{Row, winner};
use super::{Outcome, SolvePart, System, divide, outcome, reduce};
use crate::Precision;
use crate::ir::{BlockShape, Builder, Flag, Float, Int, Kernel, Pointer, Space};
use crate::limits::WARP;
use crate::routine::{Part, Places, Run};
use crate::signal::arguments;

const THREADS: usize = 64;

fn per_block(system: System) -> usize {
    THREADS / system.order.next_power_of_two()
}

pub(super) fn launch(
    run: &mut Run,
    system: System,
    Places { arrays: [a, b, x], statuses }: Places,
    items: usize,
) {
    let blocks = items.div_ceil(per_block(system));
    run.launch(
        Part::Solve(SolvePart::Small(system)),
        blocks,
        arguments(items, &[a, b, x, statuses], &[], &[]),
    );
}

pub(super) fn kernel(system: System, precision: Precision) -> Kernel {
    let (System { order, sides, .. }, pitches) = (system, system.pitches());
    // With an odd pitch, the lanes' rows start in different banks.
    let (lanes, staged) = (order.next_power_of_two(), pitches[0] | 1);
    let shared_bytes = per_block(system) * order * staged * precision.real_bytes();
    let registers = 48 + order + (order + sides) * precision.real_bytes() / 4;
    let shape = BlockShape { threads: THREADS, shared_bytes, resident_blocks: 65_536 / THREADS / registers };
    let mut builder = Builder::new(precision, shape);
    let code = &mut builder;
    let (items, [a, b, x, statuses]) =
        (code.int_parameter(), [(); 4].map(|()| code.pointer_parameter(Space::Global)));
    let (block, thread, shared, zero) = (code.block(), code.thread(), code.shared(), code.float(0.0));
    let first = code.times(block, per_block(system));
    stage(code, system, a, [first, items], staged);

    let ((team, lane), count) = (code.divide(thread, lanes), code.int(order));
    let (number, (own, exists)) = (code.sum(first, team), code.clamp(lane, count));
    let (item, is_wanted) = code.clamp(number, items);
    let (staged_row, whole_row) = (code.times_sum(team, order, own), code.times_sum(item, order, own));
    let (start, side) = (code.times(staged_row, staged), code.times(whole_row, pitches[1]));
    let entry = |column: usize| {
        let place = match column < pitches[0] {
            true => code.element(shared, start, column),
            false => code.element(b, side, column - order),
        };
        code.load::<1>(place, Flag::Always)[0]
    };
    let mut row = Row { values: (0..order + sides).map(entry).collect(), position: lane, exists };

    let (holder, mut holders, mut pivot) = (code.divide(thread, WARP).1, Vec::new(), zero);
    for column in 0..order {
        let bid = row.bid(code, column, holder);
        let key = winner(code, &[bid], lanes).key;
        let (chosen, holder) = code.divide(key, WARP);
        let pivots: Vec<Float> =
            row.values[column..].iter().map(|&value| code.broadcast(value, holder)).collect();
        let is_own = code.equal(row.position, chosen);
        pivot = code.select(is_own, pivots[0], pivot);
        row.eliminate(code, column, chosen, &pivots);
        holders.push(holder);
    }

    let solve = |side: usize| {
        let rest = (1..order).rev().fold(row.values[order + side], |rest, column| {
            let (own, is_above) = (divide(code, rest, pivot), code.below(row.position, column));
            let unknown = code.broadcast(own, holders[column]);
            let reduced = reduce(code, rest, row.values[column], unknown);
            code.select(is_above, reduced, rest)
        });
        divide(code, rest, pivot)
    };
    let results: Vec<Float> = (0..sides).map(solve).collect();

    let position = code.clamp(row.position, count).0;
    let original = code.sum(start, position);
    let place = code.element(shared, original, 0);
    let ([entry], worst) = (code.load(place, Flag::Always), code.int(Outcome::NotFinite as usize));
    let own = outcome(code, pivot, entry, &results);
    let margin = code.difference(worst, own);
    let margin = code.select_int(exists, margin, worst);
    let margin = code.least_across(margin, lanes);
    let (status, is_first) = (code.difference(worst, margin), code.below(lane, 1));
    let (place, guard) = (code.advance(statuses, item, 4), code.both(is_wanted, is_first));
    code.store_int(place, status, guard);

    let (is_solved, missing, guard) =
        (code.below(status, 1), code.float(f64::NAN), code.both(is_wanted, exists));
    let target = code.times_sum(item, order, position);
    let target = code.times(target, sides);
    for (side, result) in results.into_iter().enumerate() {
        let (place, value) = (code.element(x, target, side), code.select(is_solved, result, missing));
        code.store(place, &[value], guard);
    }
    builder.finish("warpfft_solve_small".to_owned())
}

/// Copies the block's matrices, from number `first` on, to shared memory. Those past the last are zeros.
fn stage(code: &mut Builder, system: System, matrices: Pointer, [first, items]: [Int; 2], pitch: usize) {
    let (thread, shared, columns) = (code.thread(), code.shared(), system.pitches()[0]);
    let (size, left) = (system.order * columns, code.difference(items, first));
    let (start, present) = (code.times_sum(first, size, thread), code.times(left, size));
    let read = |offset: usize| {
        let index = code.plus(thread, offset);
        let (is_staged, is_present) =
            (code.below(index, per_block(system) * size), code.less(index, present));
        let (place, guard) = (code.element(matrices, start, offset), code.both(is_staged, is_present));
        (offset, is_staged, code.load::<1>(place, guard))
    };
    for (offset, is_staged, value) in
        (0..per_block(system) * size).step_by(THREADS).map(read).collect::<Vec<_>>()
    {
        let index = code.plus(thread, offset % columns);
        let row = code.divide(index, columns).0;
        let index = code.times_sum(row, pitch - columns, index);
        let place = code.element(shared, index, offset / columns * pitch);
        code.store(place, &value, is_staged);
    }
    code.barrier();
}

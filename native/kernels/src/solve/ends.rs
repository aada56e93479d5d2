//! The kernels before and after a blocked solve, with a thread to each value or vector of a system.

use super::blocked::{GRAIN, Work};
use super::outcome;
use crate::Precision;
use crate::ir::{Builder, Flag, Float, Int, Kernel, Pointer, Space};
use crate::signal::each_result;

struct Cell {
    work: Work,
    /// A, B and X.
    arrays: [Pointer; 3],
    status: Pointer,
    reciprocal_condition: Pointer,
    /// The magnitudes whose unit scales are the factors on the system's rows and on its columns.
    row_maxima: Pointer,
    column_maxima: Pointer,
    order: Int,
    right_hand_sides: Int,
    pitches: [Int; 2],
    /// The thread's place among all the results, and in its system.
    number: Int,
    item: Int,
    row: Int,
    column: Int,
    exists: Flag,
}

impl Cell {
    /// A value of A or of B.
    fn entry(&self, code: &mut Builder, array: usize, [row, column]: [Int; 2], guard: Flag) -> Float {
        let row = code.product_sum(self.item, self.order, row);
        let index = code.product_sum(row, self.pitches[array], column);
        let place = code.element(self.arrays[array], index, 0);
        code.load::<1>(place, guard)[0]
    }

    /// The factor on a row or a column, given their largest magnitudes.
    fn scale(code: &mut Builder, maxima: Pointer, index: Int, guard: Flag) -> Float {
        let place = code.element(maxima, index, 0);
        let [largest] = code.load(place, guard);
        code.unit_scale(largest)
    }

    /// The thread's value of X.
    fn result(&self, code: &mut Builder) -> Float {
        let (row, column) =
            (self.work.row(code, self.item, self.row, 0), code.sum(self.work.height, self.column));
        let place = self.work.place(code, row, column);
        let ([scaled], scale) =
            (code.load(place, Flag::Always), Self::scale(code, self.column_maxima, self.row, Flag::Always));
        code.multiply(scaled, scale)
    }
}

fn each_cell(name: &str, precision: Precision, body: impl FnOnce(&mut Builder, Cell)) -> Kernel {
    each_result(name, precision, |code, number, exists| {
        let (work, (addresses, [columns, rows])) = Work::parameters(code, |code| {
            (
                [(); 7].map(|()| code.pointer_parameter(Space::Global)),
                [(); 2].map(|()| code.divisor_parameter()),
            )
        });
        let [a, b, x, statuses, conditions, row_maxima, column_maxima] = addresses;
        let [order, right_hand_sides, first, second] = [(); 4].map(|()| code.int_parameter());
        let (line, column) = code.divide_by(number, columns);
        let (item, row) = code.divide_by(line, rows);
        let first_maximum = code.product(item, order);
        let cell = Cell {
            work,
            arrays: [a, b, x],
            status: code.advance(statuses, item, 4),
            reciprocal_condition: code.element(conditions, item, 0),
            row_maxima: code.element(row_maxima, first_maximum, 0),
            column_maxima: code.element(column_maxima, first_maximum, 0),
            order,
            right_hand_sides,
            pitches: [first, second],
            number,
            item,
            row,
            column,
            exists,
        };
        body(code, cell);
    })
}

pub(super) fn gather(precision: Precision) -> Kernel {
    each_cell("solve_gather", precision, |code, cell| {
        let (first, (row, is_given)) = (code.times(cell.column, GRAIN), code.clamp(cell.row, cell.order));
        let (is_side, [zero, one]) = (code.plus(first, 1), [0.0, 1.0].map(|value| code.float(value)));
        let is_side = code.less(cell.work.height, is_side);
        let row_scale = Cell::scale(code, cell.row_maxima, row, Flag::Always);
        let values: [Float; GRAIN] = std::array::from_fn(|offset| {
            let column = code.plus(first, offset);
            let side = code.excess(column, cell.work.height);
            let (in_a, in_b) = (code.less(column, cell.order), code.less(side, cell.right_hand_sides));
            let (in_a, in_b) = (code.both(is_given, in_a), code.both(is_side, in_b));
            let in_b = code.both(is_given, in_b);
            let (a, b) = (cell.entry(code, 0, [row, column], in_a), cell.entry(code, 1, [row, side], in_b));
            let (a, b) = (code.multiply(a, row_scale), code.multiply(b, row_scale));
            let column_scale = Cell::scale(code, cell.column_maxima, column, in_a);
            let a = code.multiply(a, column_scale);
            let is_diagonal = code.equal(cell.row, column);
            let padding = code.select(is_diagonal, one, zero);
            let other = code.select(in_b, b, padding);
            code.select(in_a, a, other)
        });
        let line = code.product_sum(cell.item, cell.work.height, cell.row);
        let (place, slot) =
            (cell.work.place(code, line, first), cell.work.slot(code, cell.item, cell.row, 0));
        code.store_run(place, &values, cell.exists);
        let (starts_row, is_top, solved) = (code.below(cell.column, 1), code.below(cell.row, 1), code.int(0));
        let starts_row = code.both(cell.exists, starts_row);
        code.store_int(slot, line, starts_row);
        let starts_system = code.both(starts_row, is_top);
        code.store_int(cell.status, solved, starts_system);
    })
}

pub(super) fn judge(precision: Precision) -> Kernel {
    each_cell("solve_judge", precision, |code, cell| {
        let (side, result) = (cell.entry(code, 1, [cell.row, cell.column], Flag::Always), cell.result(code));
        let [reciprocal_condition] = code.load(cell.reciprocal_condition, Flag::Always);
        let own = outcome(code, reciprocal_condition, &[side], &[result]);
        let has_failed = code.at_least(own, 1);
        code.raise(cell.status, own, has_failed);
    })
}

pub(super) fn scatter(precision: Precision) -> Kernel {
    each_cell("solve_scatter", precision, |code, cell| {
        let (result, status, missing) = (cell.result(code), code.load_int(cell.status), code.float(f64::NAN));
        let is_solved = code.below(status, 1);
        let (place, value) =
            (code.element(cell.arrays[2], cell.number, 0), code.select(is_solved, result, missing));
        code.store(place, &[value], cell.exists);
    })
}

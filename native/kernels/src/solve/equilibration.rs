//! Scales the rows and the columns of A by powers of two, so that the largest entry of each is in [1/2, 1).
//!
//! LAPACK scales the rows first. In a sparse matrix with one column in large units, that flattens the other entries of
//! its rows, and a well-posed system looks singular. So the scales are also found with the columns first. Either way no
//! entry is above 1, so the better order is the one with the larger determinant: the larger product of its scales.

use super::norms::Lines;
use super::{SolveKey, System};
use crate::Precision;
use crate::ir::{Builder, Float, Kernel, Predicate, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::{arguments, per_result_kernel};

/// The columns are scaled first only if that makes the determinant more than 2 to this power times as large.
pub const MIN_GAIN: i32 = 8;

/// The largest magnitude in one row and in the column with the same index, each after the scaling that comes before it.
#[derive(Clone, Copy)]
pub(super) struct Maxima<T> {
    pub row: T,
    pub column: T,
}

/// The binary logarithm of the factor by which one index makes the determinant larger with the columns first.
pub(super) fn gain(code: &mut Builder, rows_first: Maxima<Float>, columns_first: Maxima<Float>) -> Float {
    let [by_rows, by_columns] = [rows_first, columns_first].map(|Maxima { row, column }| {
        let [row, column] = [row, column].map(|largest| {
            let power = code.floor_power_of_two(largest);
            code.exponent(power)
        });
        code.add(row, column)
    });
    code.subtract(by_rows, by_columns)
}

/// Added to each gain, so that a sum of magnitudes can add them up. The sums are whole numbers that the precision
/// holds.
fn gain_offset(precision: Precision) -> f64 {
    if precision == Precision::Single { 512.0 } else { 4096.0 }
}

/// The addresses of the results of equilibrating large systems.
pub(super) struct Scaling {
    /// For each row and each column, the magnitude whose unit scale is its factor.
    pub maxima: Maxima<u64>,
    /// The 1-norm of each scaled matrix, or infinity if it is not finite.
    pub matrix_norms: u64,
}

pub(super) fn launch(launcher: &mut Launcher, system: System, matrices: u64, items: usize) -> Scaling {
    let order = system.order;
    let pitch = system.pitches().matrix;
    let rows =
        Lines { count: order, line_stride: pitch, ..Lines::vectors(matrices, items, order * pitch, order) };
    let columns = Lines { line_stride: 1, entry_stride: pitch, ..rows };
    let scaled = |lines: Lines, maxima: u64| Lines { scaled_by: Some(maxima), ..lines };

    let row = rows.norms(launcher).maxima;
    let maxima = Maxima { row, column: scaled(columns, row).norms(launcher).maxima };
    let column = columns.norms(launcher).maxima;
    let columns_first = Maxima { row: scaled(rows, column).norms(launcher).maxima, column };

    let gains = launcher.allocate(items * order);
    let operands = |last: u64, extra: u64| {
        [maxima.row, maxima.column, columns_first.row, columns_first.column, last, extra]
    };
    launcher.launch_per_result(
        KernelKey::Solve(SolveKey::Gains),
        arguments(items * order, &operands(gains, 0), &[], &[]),
    );
    let totals = Lines::vectors(gains, items, order, order).norms(launcher).sums;
    let least_total =
        launcher.precision.bits(order as f64 * gain_offset(launcher.precision) + f64::from(MIN_GAIN));
    let choice = arguments(items * order, &operands(totals, least_total), &[order], &[]);
    launcher.launch_per_result(KernelKey::Solve(SolveKey::ChooseScaling), choice);

    let column_sums = scaled(columns, maxima.row).norms(launcher).sums;
    let matrix_norms =
        scaled(Lines::vectors(column_sums, items, order, order), maxima.column).norms(launcher).maxima;
    Scaling { maxima, matrix_norms }
}

pub(super) fn gains_kernel(precision: Precision) -> Kernel {
    per_result_kernel("solve_gains", precision, |code, global_index, in_bounds| {
        let [rows_first, columns_first] = [(); 2].map(|()| {
            let [row, column] = [(); 2].map(|()| {
                let array = code.pointer_parameter(Space::Global);
                let pointer = code.element(array, global_index, 0);
                code.load_one(pointer, Predicate::Always)
            });
            Maxima { row, column }
        });
        let gains = code.pointer_parameter(Space::Global);
        let gain = gain(code, rows_first, columns_first);
        let offset = code.float(gain_offset(precision));
        let pointer = code.element(gains, global_index, 0);
        let shifted = code.add(gain, offset);
        code.store(pointer, &[shifted], in_bounds);
    })
}

/// Replaces the rows-first maxima by the columns-first ones, in the systems that gain by it.
pub(super) fn choice_kernel(precision: Precision) -> Kernel {
    per_result_kernel("solve_choose_scaling", precision, |code, global_index, in_bounds| {
        let [row, column, other_row, other_column] = [(); 4].map(|()| {
            let array = code.pointer_parameter(Space::Global);
            code.element(array, global_index, 0)
        });
        let totals = code.pointer_parameter(Space::Global);
        let least_total = code.float_parameter();
        let order = code.divisor_parameter();
        let item = code.div_by(global_index, order);
        let pointer = code.element(totals, item, 0);
        let [total] = code.load(pointer, Predicate::Always);
        let is_better = code.greater_than(total, least_total);
        let guard = code.and(in_bounds, is_better);
        for (to, from) in [(row, other_row), (column, other_column)] {
            let largest = code.load::<1>(from, guard);
            code.store(to, &largest, guard);
        }
    })
}

//! The kernels before and after a blocked solve, with one thread per element or vector of a system.

use super::blocked::{COLUMN_ALIGNMENT, Workspace};
use super::outcome;
use crate::Precision;
use crate::ir::{Builder, Float, Int, Kernel, Pointer, Predicate, Space};
use crate::signal::per_result_kernel;

/// The array of A or of B.
#[derive(Clone, Copy)]
struct Input {
    start: Pointer,
    pitch: Int,
}

/// The element that a thread handles, with the kernel's parameters.
struct Element {
    workspace: Workspace,
    matrices: Input,
    right_hand_sides: Input,
    solutions: Pointer,
    status: Pointer,
    reciprocal_condition: Pointer,
    /// The magnitudes whose unit scales are the factors on the system's rows and on its columns.
    row_maxima: Pointer,
    column_maxima: Pointer,
    order: Int,
    b_columns: Int,
    /// The thread's index among all the results. The next three fields locate it in its system.
    global_index: Int,
    item: Int,
    row: Int,
    column: Int,
    in_bounds: Predicate,
}

impl Element {
    /// Loads an element of A or of B.
    fn entry(&self, code: &mut Builder, input: Input, row: Int, column: Int, guard: Predicate) -> Float {
        let row = code.int_mul_add(self.item, self.order, row);
        let index = code.int_mul_add(row, input.pitch, column);
        let pointer = code.element(input.start, index, 0);
        code.load_one(pointer, guard)
    }

    /// The scale factor of a row or a column, from the array of their largest magnitudes.
    fn scale(code: &mut Builder, maxima: Pointer, index: Int, guard: Predicate) -> Float {
        let pointer = code.element(maxima, index, 0);
        let [largest] = code.load(pointer, guard);
        code.unit_scale(largest)
    }

    /// The thread's value of X.
    fn result(&self, code: &mut Builder) -> Float {
        let row = self.workspace.row(code, self.item, self.row, 0);
        let column = code.int_add(self.workspace.height, self.column);
        let pointer = self.workspace.pointer(code, row, column);
        let [scaled] = code.load(pointer, Predicate::Always);
        let scale = Self::scale(code, self.column_maxima, self.row, Predicate::Always);
        code.multiply(scaled, scale)
    }
}

fn per_element_kernel(name: &str, precision: Precision, body: impl FnOnce(&mut Builder, Element)) -> Kernel {
    per_result_kernel(name, precision, |code, global_index, in_bounds| {
        let (workspace, (addresses, [columns, rows])) = Workspace::parameters(code, |code| {
            (code.pointer_parameters(Space::Global), code.divisor_parameters())
        });
        let [a, b, x, statuses, conditions, row_maxima, column_maxima] = addresses;
        let [order, b_columns, a_pitch, b_pitch] = code.int_parameters();
        let (line, column) = code.div_rem_by(global_index, columns);
        let (item, row) = code.div_rem_by(line, rows);
        let first_maximum = code.int_mul(item, order);
        let element = Element {
            workspace,
            matrices: Input { start: a, pitch: a_pitch },
            right_hand_sides: Input { start: b, pitch: b_pitch },
            solutions: x,
            status: code.advance(statuses, item, 4),
            reciprocal_condition: code.element(conditions, item, 0),
            row_maxima: code.element(row_maxima, first_maximum, 0),
            column_maxima: code.element(column_maxima, first_maximum, 0),
            order,
            b_columns,
            global_index,
            item,
            row,
            column,
            in_bounds,
        };
        body(code, element);
    })
}

/// Generates the kernel that writes the scaled, padded systems, and initialises their permutations and statuses.
pub(super) fn gather(precision: Precision) -> Kernel {
    per_element_kernel("solve_gather", precision, |code, element| {
        let first = code.mul_const(element.column, COLUMN_ALIGNMENT);
        let (row, is_data_row) = code.clamp_index(element.row, element.order);
        let next_column = code.add_const(first, 1);
        let [zero, one] = [0.0, 1.0].map(|value| code.float(value));
        let is_in_b_columns = code.less_than(element.workspace.height, next_column);
        let row_scale = Element::scale(code, element.row_maxima, row, Predicate::Always);
        let values: [Float; COLUMN_ALIGNMENT] = std::array::from_fn(|offset| {
            let column = code.add_const(first, offset);
            let b_column = code.saturating_sub(column, element.workspace.height);
            let in_a = code.less_than(column, element.order);
            let in_b = code.less_than(b_column, element.b_columns);
            let in_a = code.and(is_data_row, in_a);
            let in_b = code.and(is_in_b_columns, in_b);
            let in_b = code.and(is_data_row, in_b);
            let a = element.entry(code, element.matrices, row, column, in_a);
            let b = element.entry(code, element.right_hand_sides, row, b_column, in_b);
            let a = code.multiply(a, row_scale);
            let b = code.multiply(b, row_scale);
            let column_scale = Element::scale(code, element.column_maxima, column, in_a);
            let a = code.multiply(a, column_scale);
            let is_diagonal = code.equal(element.row, column);
            let padding = code.select(is_diagonal, one, zero);
            let other = code.select(in_b, b, padding);
            code.select(in_a, a, other)
        });
        let line = code.int_mul_add(element.item, element.workspace.height, element.row);
        let pointer = element.workspace.pointer(code, line, first);
        let slot = element.workspace.slot(code, element.item, element.row, 0);
        code.store_vectors(pointer, &values, element.in_bounds);
        let starts_row = code.below(element.column, 1);
        let is_top = code.below(element.row, 1);
        let solved = code.int(0);
        let starts_row = code.and(element.in_bounds, starts_row);
        code.store_int(slot, line, starts_row);
        let starts_system = code.and(starts_row, is_top);
        code.store_int(element.status, solved, starts_system);
    })
}

/// Generates the kernel that sets each system's status to the worst [`super::Outcome`] of its elements.
pub(super) fn classify(precision: Precision) -> Kernel {
    per_element_kernel("solve_classify", precision, |code, element| {
        let rhs =
            element.entry(code, element.right_hand_sides, element.row, element.column, Predicate::Always);
        let result = element.result(code);
        let [reciprocal_condition] = code.load(element.reciprocal_condition, Predicate::Always);
        let row_outcome = outcome(code, reciprocal_condition, &[rhs], &[result]);
        let has_failed = code.at_least(row_outcome, 1);
        code.atomic_max(element.status, row_outcome, has_failed);
    })
}

/// Generates the kernel that writes the solutions, or NaN for a system that was not solved.
pub(super) fn scatter(precision: Precision) -> Kernel {
    per_element_kernel("solve_scatter", precision, |code, element| {
        let result = element.result(code);
        let status = code.load_int(element.status);
        let nan = code.float(f64::NAN);
        let is_solved = code.below(status, 1);
        let pointer = code.element(element.solutions, element.global_index, 0);
        let value = code.select(is_solved, result, nan);
        code.store(pointer, &[value], element.in_bounds);
    })
}

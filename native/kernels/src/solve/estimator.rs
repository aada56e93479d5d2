//! The steps of [`condition`] for systems that are too large for one warp. Each vector is as long as the padded
//! system, with zeros in the padding.

use super::blocked::{PANEL, PaddedSystems, Workspace};
use super::condition::{self, Bounds, LaneRows, Triangle};
use super::norms::{Lines, Norms};
use super::{Pivot, SolveKey, subtract_product};
use crate::Precision;
use crate::ir::{Builder, Float, Int, Kernel, Pointer, Predicate, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::{arguments, per_result_kernel};

/// Identifies a kernel of the condition estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Writes a vector to solve for.
    Vector(Vector),
    /// Solves for one panel's unknowns, and subtracts their contribution from the unsolved rows.
    Substitute(Triangle),
    /// Turns the norms into the estimate.
    Combine,
}

/// A vector that the estimate solves for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vector {
    /// All ones, and after it the alternating vector.
    Start,
    /// The signs of the solution for the vector of ones.
    Signs,
    /// The signs of a vector at its largest magnitudes.
    Peak,
}

impl Step {
    pub(super) fn kernel(self, precision: Precision) -> Kernel {
        match self {
            Self::Vector(vector) => vector_kernel(vector, precision),
            Self::Substitute(triangle) => substitute_kernel(triangle, precision),
            Self::Combine => combine_kernel(precision),
        }
    }

    fn key(self) -> KernelKey {
        KernelKey::Solve(SolveKey::Estimator(self))
    }
}

/// Writes the reciprocal condition number of each factored copy to `conditions`, given the address of their 1-norms.
pub(super) fn launch(
    launcher: &mut Launcher,
    systems: PaddedSystems,
    order: usize,
    matrix_norms: u64,
    conditions: u64,
) {
    let PaddedSystems { height, items, .. } = systems;
    let [first, second, spare] = [(); 3].map(|()| launcher.allocate(2 * items * height));
    let step = launcher.precision.bits(condition::alternating_step(order));
    let write = |launcher: &mut Launcher, vector, from: u64, maxima: u64, to: u64| {
        let launch = arguments(items * height, &[from, maxima, to, step], &[height], &[order]);
        launcher.launch_per_result(Step::Vector(vector).key(), launch);
    };
    let norms = |launcher: &mut Launcher, address, count| -> Norms {
        Lines::vectors(address, count, height, order).norms(launcher)
    };

    write(launcher, Vector::Start, 0, 0, first);
    solve(launcher, systems, false, 2, first, spare);
    let starts = norms(launcher, first, 2 * items);

    write(launcher, Vector::Signs, first, 0, second);
    solve(launcher, systems, true, 1, second, spare);
    let gradients = norms(launcher, second, items);

    write(launcher, Vector::Peak, second, gradients.maxima, first);
    let peaks = norms(launcher, first, items);
    solve(launcher, systems, false, 1, first, spare);
    let solved_peaks = norms(launcher, first, items);

    let weight = launcher.precision.bits(condition::alternating_weight(order));
    let operands =
        [matrix_norms, gradients.maxima, peaks.sums, solved_peaks.sums, starts.sums, conditions, weight];
    launcher.launch_per_result(Step::Combine.key(), arguments(items, &operands, &[], &[]));
}

/// Solves in place for the `per_item` vectors of each system. The first triangle's result passes through `spare`.
fn solve(
    launcher: &mut Launcher,
    systems: PaddedSystems,
    is_transposed: bool,
    per_item: usize,
    vectors: u64,
    spare: u64,
) {
    let PaddedSystems { values, rows, height, pitch, items } = systems;
    let [lower, upper] = Triangle::of_solve(is_transposed);
    let downwards = (0..height).step_by(PANEL).map(|first| (lower, first, first..height, vectors, spare));
    let upwards =
        (0..height).step_by(PANEL).rev().map(|first| (upper, first, 0..first + PANEL, spare, vectors));
    for (triangle, first, positions, from, to) in downwards.chain(upwards) {
        let launch = arguments(
            items * per_item * positions.len(),
            &[values, rows, from, to],
            &[positions.len(), per_item],
            &[height, pitch, first, positions.start],
        );
        launcher.launch_per_result(Step::Substitute(triangle).key(), launch);
    }
}

fn load(code: &mut Builder, array: Pointer, index: Int, guard: Predicate) -> Float {
    let pointer = code.element(array, index, 0);
    code.load_one(pointer, guard)
}

fn vector_kernel(vector: Vector, precision: Precision) -> Kernel {
    per_result_kernel("solve_vector", precision, |code, global_index, in_bounds| {
        let [from, maxima, to] = code.pointer_parameters(Space::Global);
        let step = code.float_parameter();
        let height = code.divisor_parameter();
        let order = code.int_parameter();
        let (item, position) = code.div_rem_by(global_index, height);
        let first_of_pair = code.int_mul_add(item, height.value, global_index);
        let entries = match vector {
            Vector::Start => {
                let second_of_pair = code.int_add(first_of_pair, height.value);
                vec![
                    (first_of_pair, code.float(1.0)),
                    (second_of_pair, condition::alternating(code, position, step)),
                ]
            }
            Vector::Signs => {
                let value = load(code, from, first_of_pair, Predicate::Always);
                vec![(global_index, condition::sign(code, value))]
            }
            Vector::Peak => {
                let value = load(code, from, global_index, Predicate::Always);
                let largest = load(code, maxima, item, Predicate::Always);
                vec![(global_index, condition::sign_at_peak(code, value, largest))]
            }
        };
        let is_data = code.less_than(position, order);
        let zero = code.float(0.0);
        for (index, value) in entries {
            let pointer = code.element(to, index, 0);
            let value = code.select(is_data, value, zero);
            code.store(pointer, &[value], in_bounds);
        }
    })
}

/// Generates the kernel for one panel of a triangular solve, with one thread per position of a vector. Every warp
/// solves for the panel's unknowns redundantly, so that one launch is enough, and the warp that owns them stores them.
fn substitute_kernel(triangle: Triangle, precision: Precision) -> Kernel {
    per_result_kernel("solve_substitute", precision, |code, global_index, in_bounds| {
        let (workspace, ([from, to], [positions, per_item])) = Workspace::parameters(code, |code| {
            (code.pointer_parameters(Space::Global), code.divisor_parameters())
        });
        let first = code.int_parameter();
        let top = code.int_parameter();
        let (vector, offset) = code.div_rem_by(global_index, positions);
        let item = code.div_by(vector, per_item);
        let position = code.int_add(top, offset);
        let lane = code.rem_const(offset, PANEL);
        let diagonal = code.int_add(first, lane);

        let in_panel_columns = |code: &mut Builder, position: Int| -> Vec<Float> {
            if !triangle.is_transposed {
                let row = workspace.row(code, item, position, 0);
                let pointer = workspace.pointer(code, row, first);
                return code.load_vectors(pointer, PANEL, Predicate::Always);
            }
            let entry = |column| {
                let row = workspace.row(code, item, first, column);
                let pointer = workspace.pointer(code, row, position);
                code.load_one(pointer, Predicate::Always)
            };
            (0..PANEL).map(entry).collect()
        };
        let block_row = in_panel_columns(code, diagonal);
        let own_row = in_panel_columns(code, position);
        let mut factor = code.float(1.0);
        if triangle.has_pivots() {
            let row = workspace.row(code, item, diagonal, 0);
            let pointer = workspace.pointer(code, row, diagonal);
            let [pivot] = code.load(pointer, Predicate::Always);
            factor = Pivot::new(code, pivot).reciprocal;
        }

        let [panel_index, own_index] =
            [diagonal, position].map(|at| code.int_mul_add(vector, workspace.height, at));
        let mut unknown = [load(code, from, panel_index, Predicate::Always)];
        let mut residual = load(code, from, own_index, in_bounds);
        LaneRows { entries: &block_row, lane, lanes: PANEL }.substitute(
            code,
            triangle.is_upper,
            &mut unknown,
            |code, value| code.multiply(value, factor),
            |code, column, solved| residual = subtract_product(code, residual, own_row[column], solved),
        );

        let is_in_panel = code.equal(position, diagonal);
        let is_pending = if triangle.is_upper {
            code.less_than(position, diagonal)
        } else {
            code.less_than(diagonal, position)
        };
        for (array, value, applies) in [(to, unknown[0], is_in_panel), (from, residual, is_pending)] {
            let pointer = code.element(array, own_index, 0);
            let guard = code.and(in_bounds, applies);
            code.store(pointer, &[value], guard);
        }
    })
}

fn combine_kernel(precision: Precision) -> Kernel {
    per_result_kernel("solve_condition", precision, |code, item, in_bounds| {
        let [matrix_norm, largest, peak_count, peak_norm] = [(); 4].map(|()| {
            let array = code.pointer_parameter(Space::Global);
            load(code, array, item, Predicate::Always)
        });
        let [starts, conditions] = code.pointer_parameters(Space::Global);
        let weight = code.float_parameter();
        let pair = code.mul_const(item, 2);
        let pointer = code.element(starts, pair, 1);
        let [alternating_norm] = code.load(pointer, Predicate::Always);
        let alternating_bound = code.multiply(alternating_norm, weight);
        let bounds = Bounds { matrix_norm, largest, peak_count, peak_norm, alternating_bound };
        let pointer = code.element(conditions, item, 0);
        let estimate = bounds.reciprocal_condition(code);
        code.store(pointer, &[estimate], in_bounds);
    })
}

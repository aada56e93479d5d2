//! Solves small systems, with one row per lane and several systems per warp. The matrices are staged in shared
//! memory, so that global loads coalesce, and the pivot row is broadcast by shuffles. Shared memory also gives each
//! lane a column where it needs one, and puts the factors' rows in pivot order.

use super::condition::{self, Bounds, LaneRows, Triangle};
use super::elimination::Row;
use super::equilibration::{self, Maxima};
use super::{Addresses, Outcome, Pivot, SolveKey, System, outcome};
use crate::Precision;
use crate::ir::{BlockShape, Builder, Float, Int, Kernel, Pointer, Predicate, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::limits::WARP;
use crate::signal::arguments;

const THREADS: usize = 64;

/// A row that takes more registers than this needs a larger register budget to avoid spills.
const LONG_ROW_REGISTERS: usize = 34;

fn systems_per_block(system: System) -> usize {
    THREADS / system.order.next_power_of_two()
}

pub(super) fn launch(launcher: &mut Launcher, system: System, addresses: Addresses, items: usize) {
    let Addresses { matrices: a, right_hand_sides: b, solutions: x, statuses, conditions } = addresses;
    let addresses = [a, b, x, statuses, conditions.unwrap_or(0)];
    launcher.launch(
        KernelKey::Solve(SolveKey::Small(system)),
        items.div_ceil(systems_per_block(system)),
        arguments(items, &addresses, &[], &[conditions.is_some().into()]),
    );
}

pub(super) fn kernel(system: System, precision: Precision) -> Kernel {
    let System { order, right_hand_sides, .. } = system;
    let pitches = system.pitches();
    let lanes = order.next_power_of_two();
    // With an odd pitch, the lanes' rows start in different banks.
    let pitch = (order + right_hand_sides) | 1;
    let shared_bytes = systems_per_block(system) * order * pitch * precision.real_bytes();
    let row_registers = (order + right_hand_sides) * precision.real_bytes() / 4;
    let registers = 48 + order + row_registers + row_registers.saturating_sub(LONG_ROW_REGISTERS);
    let shape = BlockShape { threads: THREADS, shared_bytes, resident_blocks: 65_536 / THREADS / registers };
    let mut builder = Builder::new(precision, shape);
    let code = &mut builder;
    let items = code.int_parameter();
    let [a, b, x, statuses, conditions] = code.pointer_parameters(Space::Global);
    let has_conditions = code.int_parameter();
    let block = code.block();
    let thread = code.thread();
    let shared = code.shared();
    let first = code.mul_const(block, systems_per_block(system));
    stage(code, system, a, first, items, pitch);

    let (system_in_block, lane) = code.div_rem(thread, lanes);
    let count = code.int(order);
    let system_index = code.int_add(first, system_in_block);
    let (row_index, in_bounds) = code.clamp_index(lane, count);
    let (item, is_in_batch) = code.clamp_index(system_index, items);
    let start = code.mul_const(system_in_block, order * pitch);
    let group =
        Group { matrix: code.element(shared, start, 0), pitch, order, lanes, lane, row_index, in_bounds };

    let mut values = group.load_row(code, pitches.matrix);
    let batch_row = code.mul_const_add(item, order, row_index);
    let rhs_start = code.mul_const(batch_row, pitches.right_hand_sides);
    for rhs in 0..order + right_hand_sides - pitches.matrix {
        let pointer = code.element(b, rhs_start, rhs);
        values.push(code.load_one(pointer, Predicate::Always));
    }
    let largest_rhs = values[order..].iter().fold(code.float(0.0), |largest, &rhs| {
        let magnitude = code.abs(rhs);
        let magnitude = code.nan_as_infinity(magnitude);
        code.max(magnitude, largest)
    });

    let Equilibration { column_scale, matrix_norm } = group.equilibrate(code, &mut values);
    group.factor(code, values);
    let mut row = group.load_row(code, order + right_hand_sides);
    let mut results = row.split_off(order);
    let pivot = group.load_pivot(code);
    let upper = LaneRows { entries: &row, lane, lanes };
    upper.substitute(code, true, &mut results, |code, residual| pivot.divide(code, residual), |_, _, _| ());
    results.iter_mut().for_each(|result| *result = code.multiply(*result, column_scale));
    let reciprocal_condition = group.estimate(code, &row, pivot, matrix_norm);

    // The status is the maximum over the lanes, computed as the minimum of the complements.
    let worst = code.int(Outcome::NotFinite as usize);
    let own_outcome = outcome(code, reciprocal_condition, &[largest_rhs], &results);
    let complement = code.int_sub(worst, own_outcome);
    let complement = code.select_int(in_bounds, complement, worst);
    let complement = code.warp_min(complement, lanes);
    let status = code.int_sub(worst, complement);
    let is_first = code.below(lane, 1);
    let pointer = code.advance(statuses, item, 4);
    let guard = code.and(is_in_batch, is_first);
    code.store_int(pointer, status, guard);
    let has_conditions = code.at_least(has_conditions, 1);
    let pointer = code.element(conditions, item, 0);
    let guard = code.and(guard, has_conditions);
    code.store(pointer, &[reciprocal_condition], guard);

    let is_solved = code.below(status, 1);
    let nan = code.float(f64::NAN);
    let guard = code.and(is_in_batch, in_bounds);
    let target = code.mul_const(batch_row, right_hand_sides);
    for (rhs, result) in results.into_iter().enumerate() {
        let pointer = code.element(x, target, rhs);
        let value = code.select(is_solved, result, nan);
        code.store(pointer, &[value], guard);
    }
    builder.finish("warpfft_solve_small".to_owned())
}

/// The group of lanes that solves one system, and the thread's place in it.
struct Group {
    /// The system in shared memory, with B beside A.
    matrix: Pointer,
    pitch: usize,
    order: usize,
    /// The order, rounded up to a power of two.
    lanes: usize,
    lane: Int,
    /// Index of the lane's row and column, clamped to the last in a lane that has none.
    row_index: Int,
    /// Whether the lane has a row.
    in_bounds: Predicate,
}

struct Equilibration {
    /// The factor on the lane's column, and so on its unknown.
    column_scale: Float,
    /// The 1-norm of the scaled matrix, or infinity if the matrix is not finite.
    matrix_norm: Float,
}

impl Group {
    fn load_row(&self, code: &mut Builder, count: usize) -> Vec<Float> {
        let start = code.mul_const(self.row_index, self.pitch);
        self.load(code, start, 1, count)
    }

    fn load_column(&self, code: &mut Builder) -> Vec<Float> {
        self.load(code, self.row_index, self.pitch, self.order)
    }

    fn load_pivot(&self, code: &mut Builder) -> Pivot {
        let start = code.mul_const(self.row_index, self.pitch + 1);
        let value = self.load(code, start, 1, 1)[0];
        Pivot::new(code, value)
    }

    fn load(&self, code: &mut Builder, start: Int, stride: usize, count: usize) -> Vec<Float> {
        let load = |index| {
            let pointer = code.element(self.matrix, start, index * stride);
            code.load_one(pointer, Predicate::Always)
        };
        (0..count).map(load).collect()
    }

    /// Replaces the row at `position`, once every lane has read what it needs, and lets all lanes read it.
    fn store_row(&self, code: &mut Builder, position: Int, values: &[Float]) {
        code.barrier();
        let start = code.mul_const(position, self.pitch);
        for (column, &value) in values.iter().enumerate() {
            let pointer = code.element(self.matrix, start, column);
            code.store(pointer, &[value], self.in_bounds);
        }
        code.barrier();
    }

    /// Scales the lane's row of A and B, as [`equilibration`] describes.
    fn equilibrate(&self, code: &mut Builder, values: &mut [Float]) -> Equilibration {
        let row = values[..self.order].to_vec();
        let column = self.load_column(code);
        let largest_after = |code: &mut Builder, line: &[Float], largest_across: Float| {
            let scale = code.unit_scale(largest_across);
            let scaled = self.scaled_by_lanes(code, line, scale);
            code.max_abs(&scaled)
        };
        let largest_in_row = code.max_abs(&row);
        let largest_in_column = code.max_abs(&column);
        let rows_first = Maxima { row: largest_in_row, column: largest_after(code, &column, largest_in_row) };
        let columns_first =
            Maxima { row: largest_after(code, &row, largest_in_column), column: largest_in_column };

        let gain = equilibration::gain(code, rows_first, columns_first);
        let zero = code.float(0.0);
        let gain = code.select(self.in_bounds, gain, zero);
        let gain = code.warp_reduce(gain, self.lanes, Builder::add);
        let min_gain = code.float(equilibration::MIN_GAIN.into());
        let is_columns_first = code.greater_than(gain, min_gain);
        let [row_scale, column_scale] =
            [(columns_first.row, rows_first.row), (columns_first.column, rows_first.column)].map(
                |(one, other)| {
                    let largest = code.select(is_columns_first, one, other);
                    code.unit_scale(largest)
                },
            );

        let column = self.scaled_by_lanes(code, &column, row_scale);
        let mut magnitudes: Vec<Float> = column.into_iter().map(|value| code.abs(value)).collect();
        magnitudes.resize(self.lanes, zero);
        let sum = code.pairwise_sum(&magnitudes);
        let sum = code.multiply(sum, column_scale);

        values.iter_mut().for_each(|value| *value = code.multiply(*value, row_scale));
        let row = self.scaled_by_lanes(code, &values[..self.order], column_scale);
        values[..self.order].copy_from_slice(&row);
        Equilibration { column_scale, matrix_norm: self.largest(code, sum) }
    }

    /// Each entry of a row or a column times the `scale` of the lane with the entry's index.
    fn scaled_by_lanes(&self, code: &mut Builder, line: &[Float], scale: Float) -> Vec<Float> {
        let scaled = |(index, &value)| {
            let scale = code.broadcast_in_group(scale, index, self.lanes);
            code.multiply(value, scale)
        };
        line.iter().enumerate().map(scaled).collect()
    }

    /// Runs Gaussian elimination, and leaves L, U and the forward-substituted B in shared memory.
    fn factor(&self, code: &mut Builder, values: Vec<Float>) {
        let mut row = Row { values, position: self.lane, in_bounds: self.in_bounds };
        let thread = code.thread();
        let lane_in_warp = code.rem_const(thread, WARP);
        for column in 0..self.order {
            let key = row.best_key_in_warp(code, column, lane_in_warp, self.lanes);
            let (chosen, owner) = code.div_rem(key, WARP);
            let pivots: Vec<Float> =
                row.values[column..].iter().map(|&value| code.broadcast(value, owner)).collect();
            row.eliminate(code, column, chosen, &pivots);
        }
        self.store_row(code, row.position, &row.values);
    }

    /// The reciprocal condition number, from the lane's row of the factors and its pivot.
    fn estimate(&self, code: &mut Builder, row: &[Float], pivot: Pivot, matrix_norm: Float) -> Float {
        let one = code.float(1.0);
        let solve = |code: &mut Builder, entries: &[Float], is_transposed: bool, vectors: &mut [Float]| {
            let rows = LaneRows { entries, lane: self.lane, lanes: self.lanes };
            for triangle in Triangle::of_solve(is_transposed) {
                let factor = if triangle.has_pivots() { pivot.reciprocal } else { one };
                let finish = |code: &mut Builder, residual| code.multiply(residual, factor);
                rows.substitute(code, triangle.is_upper, vectors, finish, |_, _, _| ());
            }
        };
        let step = code.float(condition::alternating_step(self.order));
        let mut starts = [one, condition::alternating(code, self.lane, step)];
        solve(code, row, false, &mut starts);
        let [solved_ones, solved_alternating] = starts;
        let alternating_norm = self.norm(code, solved_alternating);
        let weight = code.float(condition::alternating_weight(self.order));
        let alternating_bound = code.multiply(alternating_norm, weight);

        let mut gradient = [condition::sign(code, solved_ones)];
        let column = self.load_column(code);
        solve(code, &column, true, &mut gradient);
        let magnitude = code.abs(gradient[0]);
        let largest = self.largest(code, magnitude);

        // Loading the row again frees its registers while the column is in use.
        let mut peak = [condition::sign_at_peak(code, gradient[0], largest)];
        let row = self.load_row(code, self.order);
        let peak_count = self.norm(code, peak[0]);
        solve(code, &row, false, &mut peak);
        let peak_norm = self.norm(code, peak[0]);
        Bounds { matrix_norm, largest, peak_count, peak_norm, alternating_bound }.reciprocal_condition(code)
    }

    /// The 1-norm of the vector of which each lane holds one entry.
    fn norm(&self, code: &mut Builder, entry: Float) -> Float {
        let magnitude = code.abs(entry);
        let zero = code.float(0.0);
        let magnitude = code.select(self.in_bounds, magnitude, zero);
        code.warp_reduce(magnitude, self.lanes, Builder::add)
    }

    /// The largest of the lanes' magnitudes, with NaN as infinity.
    fn largest(&self, code: &mut Builder, magnitude: Float) -> Float {
        let magnitude = code.nan_as_infinity(magnitude);
        let zero = code.float(0.0);
        let magnitude = code.select(self.in_bounds, magnitude, zero);
        code.warp_reduce(magnitude, self.lanes, Builder::max)
    }
}

/// Copies the block's matrices, from number `first` on, to shared memory. Those past the last are zeros.
fn stage(code: &mut Builder, system: System, matrices: Pointer, first: Int, items: Int, pitch: usize) {
    let thread = code.thread();
    let shared = code.shared();
    let columns = system.pitches().matrix;
    let size = system.order * columns;
    let left = code.int_sub(items, first);
    let start = code.mul_const_add(first, size, thread);
    let present = code.mul_const(left, size);
    let read = |offset: usize| {
        let index = code.add_const(thread, offset);
        let is_staged = code.below(index, systems_per_block(system) * size);
        let is_present = code.less_than(index, present);
        let pointer = code.element(matrices, start, offset);
        let guard = code.and(is_staged, is_present);
        (offset, is_staged, code.load::<1>(pointer, guard))
    };
    for (offset, is_staged, value) in
        (0..systems_per_block(system) * size).step_by(THREADS).map(read).collect::<Vec<_>>()
    {
        let index = code.add_const(thread, offset % columns);
        let row = code.div_const(index, columns);
        let index = code.mul_const_add(row, pitch - columns, index);
        let pointer = code.element(shared, index, offset / columns * pitch);
        code.store(pointer, &value, is_staged);
    }
    code.barrier();
}

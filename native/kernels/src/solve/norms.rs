//! The largest magnitude and the sum of the magnitudes along each of many lines: the rows or the columns of matrices,
//! or vectors. Each launch reduces runs of [`FAN_IN`] consecutive entries, so a sum is a balanced tree over its
//! indices.

use super::SolveKey;
use crate::Precision;
use crate::ir::{Float, Kernel, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::{arguments, per_result_kernel};

/// Number of entries that one thread reduces.
const FAN_IN: usize = 32;

/// The level of the reduction, which determines what a launch reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// The entries of the lines.
    Entries,
    /// The partial results of the previous launch.
    Partials,
}

/// Strided lines in global memory. Strides count real numbers.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    pub address: u64,
    pub items: usize,
    pub item_stride: usize,
    /// Number of lines per item.
    pub count: usize,
    pub line_stride: usize,
    /// Number of entries per line.
    pub length: usize,
    pub entry_stride: usize,
    /// The address of `length` magnitudes for each item. Entry i of each line is first multiplied by the unit scale
    /// of magnitude i.
    pub scaled_by: Option<u64>,
}

/// The addresses of two contiguous arrays with a number for each line.
#[derive(Clone, Copy)]
pub(super) struct Norms {
    /// The largest magnitudes, with NaN as infinity.
    pub maxima: u64,
    pub sums: u64,
}

impl Lines {
    /// One contiguous line in each item.
    pub fn vectors(address: u64, items: usize, item_stride: usize, length: usize) -> Self {
        Self {
            address,
            items,
            item_stride,
            count: 1,
            line_stride: 0,
            length,
            entry_stride: 1,
            scaled_by: None,
        }
    }

    pub fn norms(mut self, launcher: &mut Launcher) -> Norms {
        let mut level = Level::Entries;
        let mut input = Norms { maxima: self.address, sums: self.address };
        loop {
            let groups = self.length.div_ceil(FAN_IN);
            let results = self.items * groups * self.count;
            let output = Norms { maxima: launcher.allocate(results), sums: launcher.allocate(results) };
            let addresses =
                [input.maxima, input.sums, self.scaled_by.unwrap_or(0), output.maxima, output.sums];
            let is_scaled = self.scaled_by.is_some().into();
            let integers = [self.item_stride, self.line_stride, self.entry_stride, self.length, is_scaled];
            let launch = arguments(results, &addresses, &[self.count, groups], &integers);
            launcher.launch_per_result(KernelKey::Solve(SolveKey::Norms(level)), launch);
            if groups == 1 {
                return output;
            }
            level = Level::Partials;
            input = output;
            self = Self {
                item_stride: groups * self.count,
                line_stride: 1,
                length: groups,
                entry_stride: self.count,
                scaled_by: None,
                ..self
            };
        }
    }
}

pub(super) fn kernel(level: Level, precision: Precision) -> Kernel {
    per_result_kernel("solve_norms", precision, |code, global_index, in_bounds| {
        let [maxima, sums, scales, maxima_out, sums_out] = code.pointer_parameters(Space::Global);
        let [lines, groups] = code.divisor_parameters();
        let [item_stride, line_stride, entry_stride, length, is_scaled] = code.int_parameters();
        let (rest, line) = code.div_rem_by(global_index, lines);
        let (item, group) = code.div_rem_by(rest, groups);
        let first = code.mul_const(group, FAN_IN);
        let line_start = code.int_mul(line, line_stride);
        let line_start = code.int_mul_add(item, item_stride, line_start);
        let first_scale = code.int_mul_add(item, length, first);
        let remaining = code.int_sub(length, first);
        let is_scaled = code.at_least(is_scaled, 1);
        let one = code.float(1.0);

        let mut index = code.int_mul_add(first, entry_stride, line_start);
        let mut magnitudes: Vec<Float> = Vec::new();
        let mut terms: Vec<Float> = Vec::new();
        for offset in 0..FAN_IN {
            let is_inside = code.at_least(remaining, offset + 1);
            let pointer = code.element(sums, index, 0);
            let [mut term] = code.load(pointer, is_inside);
            if level == Level::Entries {
                let pointer = code.element(scales, first_scale, offset);
                let guard = code.and(is_inside, is_scaled);
                let [largest] = code.load(pointer, guard);
                let scale = code.unit_scale(largest);
                let magnitude = code.abs(term);
                let scale = code.select(is_scaled, scale, one);
                term = code.multiply(magnitude, scale);
                magnitudes.push(code.nan_as_infinity(term));
            } else {
                let pointer = code.element(maxima, index, 0);
                magnitudes.push(code.load_one(pointer, is_inside));
            }
            terms.push(term);
            index = code.int_add(index, entry_stride);
        }
        let largest = code.max_abs(&magnitudes);
        let sum = code.pairwise_sum(&terms);
        for (array, value) in [(maxima_out, largest), (sums_out, sum)] {
            let pointer = code.element(array, global_index, 0);
            code.store(pointer, &[value], in_bounds);
        }
    })
}

//! The largest magnitude and the sum of the magnitudes along each of many lines: the rows or the columns of matrices,
//! or vectors. Each launch reduces runs of [`FAN`] consecutive entries, so a sum is a balanced tree over its indices.

use super::SolveKey;
use crate::Precision;
use crate::ir::{Float, Kernel, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::{arguments, each_result};

const FAN: usize = 32;

/// What a launch reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// The entries themselves.
    Entries,
    /// The results of the launch before.
    Partials,
}

/// Lines in device memory. Strides count numbers.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    pub address: u64,
    pub items: usize,
    pub item_stride: usize,
    /// The lines in an item.
    pub count: usize,
    pub line_stride: usize,
    /// The entries in a line.
    pub length: usize,
    pub entry_stride: usize,
    /// The address of `length` sizes for each item. Entry i of each line is first multiplied by the unit scale of size i.
    pub scaled_by: Option<u64>,
}

/// The addresses of two dense arrays with a number for each line.
#[derive(Clone, Copy)]
pub(super) struct Norms {
    /// The largest magnitudes, with NaN as infinity.
    pub maxima: u64,
    pub sums: u64,
}

impl Lines {
    /// One dense line in each item.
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
        let (mut level, mut input) = (Level::Entries, Norms { maxima: self.address, sums: self.address });
        loop {
            let groups = self.length.div_ceil(FAN);
            let results = self.items * groups * self.count;
            let output = Norms { maxima: launcher.take(results), sums: launcher.take(results) };
            let addresses =
                [input.maxima, input.sums, self.scaled_by.unwrap_or(0), output.maxima, output.sums];
            let is_scaled = self.scaled_by.is_some().into();
            let numbers = [self.item_stride, self.line_stride, self.entry_stride, self.length, is_scaled];
            let launch = arguments(results, &addresses, &[self.count, groups], &numbers);
            launcher.launch_each(KernelKey::Solve(SolveKey::Norms(level)), launch);
            if groups == 1 {
                return output;
            }
            (level, input) = (Level::Partials, output);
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
    each_result("solve_norms", precision, |code, number, exists| {
        let [maxima, sums, scales, maxima_out, sums_out] =
            [(); 5].map(|()| code.pointer_parameter(Space::Global));
        let [lines, groups] = [(); 2].map(|()| code.divisor_parameter());
        let [item_stride, line_stride, entry_stride, length, is_scaled] =
            [(); 5].map(|()| code.int_parameter());
        let (rest, line) = code.divide_by(number, lines);
        let (item, group) = code.divide_by(rest, groups);
        let (first, line_start) = (code.times(group, FAN), code.product(line, line_stride));
        let line_start = code.product_sum(item, item_stride, line_start);
        let (first_scale, remaining) =
            (code.product_sum(item, length, first), code.difference(length, first));
        let (is_scaled, one) = (code.at_least(is_scaled, 1), code.float(1.0));

        let mut index = code.product_sum(first, entry_stride, line_start);
        let (mut sizes, mut terms): (Vec<Float>, Vec<Float>) = (Vec::new(), Vec::new());
        for offset in 0..FAN {
            let is_inside = code.at_least(remaining, offset + 1);
            let place = code.element(sums, index, 0);
            let [mut term] = code.load(place, is_inside);
            if level == Level::Entries {
                let (place, guard) =
                    (code.element(scales, first_scale, offset), code.both(is_inside, is_scaled));
                let [largest] = code.load(place, guard);
                let scale = code.unit_scale(largest);
                let (size, scale) = (code.magnitude(term), code.select(is_scaled, scale, one));
                term = code.multiply(size, scale);
                sizes.push(code.nan_as_infinity(term));
            } else {
                let place = code.element(maxima, index, 0);
                sizes.push(code.load::<1>(place, is_inside)[0]);
            }
            terms.push(term);
            index = code.sum(index, entry_stride);
        }
        let (largest, sum) = (code.largest_magnitude(&sizes), code.total(&terms));
        for (array, value) in [(maxima_out, largest), (sums_out, sum)] {
            let place = code.element(array, number, 0);
            code.store(place, &[value], exists);
        }
    })
}

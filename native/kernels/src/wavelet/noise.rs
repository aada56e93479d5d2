//! The details from which the noise's deviation is estimated.
//!
//! The details of a flat or evenly sloping stretch are not 0 but rounding error, in proportion to the signal there. If they
//! were counted, they could be the median, and nothing would be denoised. Real noise has single details that small too,
//! so only a run of them is left out.

use super::{Pyramid, ShrinkPart};
use crate::Precision;
use crate::ir::{Builder, Flag, Float, Int, Kernel, Space};
use crate::routine::{Part, Run};
use crate::signal::{arguments, each_result};

/// A detail is rounding error if it and this many neighbours on each side all are.
pub const ROUNDING_NEIGHBOURS: usize = 2;

impl Pyramid {
    /// The share of the signal's magnitude below which a detail of the finest level may be rounding error.
    pub fn rounding_level(&self, precision: Precision) -> f64 {
        // Published taps are rounded too: the symlets' high-pass filters pass about 1e-11 of a constant.
        let leak: f64 = self.bank.analysis[1].iter().sum();
        8.0 * precision.epsilon() + (2.0 * leak.abs()).min(1e-9)
    }

    /// The position in the signal of the sample at the middle of the support of a detail in a band of the finest level.
    pub fn sample_under(&self, detail: usize) -> usize {
        let ([rows, columns], width) = (self.shapes[0], self.shapes[1][1]);
        let along = |index: usize, length: usize| {
            (2 * index + 1).saturating_sub(self.support_shift()).min(length - 1)
        };
        along(detail / width, rows) * columns + along(detail % width, columns)
    }

    /// How far before sample 2k + 1 the middle of the support of detail k lies.
    fn support_shift(&self) -> usize {
        self.edge.lead(self.bank.taps()) + 1 - self.bank.taps() / 2
    }

    /// Gives the address of each item's finest details as magnitudes, with 0 for those that are rounding error or not
    /// finite. `band` is the address of the first item's.
    pub(super) fn launch_noise_sizes(&self, run: &mut Run, band: u64, signal: u64, items: usize) -> u64 {
        let ([rows, columns], size) = (self.shapes[0], self.size(1));
        let (sizes, level) = (run.take(items * size), run.precision.bits(self.rounding_level(run.precision)));
        let numbers = [self.start(0), rows, columns, self.support_shift()];
        let launch =
            arguments(items * size, &[band, signal, sizes, level], &[size, self.shapes[1][1]], &numbers);
        run.launch_each(Part::Shrink(ShrinkPart::NoiseSizes), launch);
        sizes
    }
}

pub(super) fn sizes_kernel(precision: Precision) -> Kernel {
    each_result("noise_sizes", precision, |code, number, exists| {
        let [band, signal, sizes] = [(); 3].map(|()| code.pointer_parameter(Space::Global));
        let (level, [size, width]) = (code.float_parameter(), [(); 2].map(|()| code.divisor_parameter()));
        let [distance, rows, columns, shift] = [(); 4].map(|()| code.int_parameter());
        let (item, detail) = code.divide_by(number, size);

        let (start, back) = (code.product(item, distance), code.int(ROUNDING_NEIGHBOURS));
        let neighbour = |offset| {
            let ahead = code.plus(detail, offset);
            let position = code.excess(ahead, back);
            let position = code.clamp(position, size.value).0;
            let index = code.sum(start, position);
            let place = code.element(band, index, 0);
            code.load::<1>(place, Flag::Always)[0]
        };
        let run: Vec<Float> = (0..=2 * ROUNDING_NEIGHBOURS).map(neighbour).collect();

        let along = |code: &mut Builder, index: Int, length: Int| {
            let one = code.int(1);
            let odd = code.times_sum(index, 2, one);
            let position = code.excess(odd, shift);
            code.clamp(position, length).0
        };
        let (row, column) = code.divide_by(detail, width);
        let (row, column) = (along(code, row, rows), along(code, column, columns));
        let row = code.product_sum(item, rows, row);
        let index = code.product_sum(row, columns, column);
        let place = code.element(signal, index, 0);
        let [sample] = code.load(place, Flag::Always);

        let (own, sample_size) = (code.magnitude(run[ROUNDING_NEIGHBOURS]), code.magnitude(sample));
        let largest = run.into_iter().fold(code.float(0.0), |largest, detail| {
            let size = code.magnitude(detail);
            code.larger(size, largest)
        });
        let limit = code.multiply(sample_size, level);
        let (is_rounding, is_finite, zero) =
            (code.exceeds(limit, largest), code.is_finite(own), code.float(0.0));
        let counted = code.select(is_finite, own, zero);
        let (place, counted) = (code.element(sizes, number, 0), code.select(is_rounding, zero, counted));
        code.store(place, &[counted], exists);
    })
}

//! Selects the detail coefficients from which the noise's standard deviation is estimated.
//!
//! The details of a flat or evenly sloping stretch are not 0 but rounding error, in proportion to the signal there. If
//! they were counted, they could be the median, and nothing would be denoised. Real noise has single details that small
//! too, so only a run of them counts as flat.
//!
//! The details within a filter's reach of such a run are left out too. They belong to the edge that ends the flat
//! stretch, and in a signal with no noise they would be taken for the noise.

use super::{Dimensions, Pyramid, ShrinkKey};
use crate::Precision;
use crate::ir::{Builder, Divisor, Float, Int, Kernel, Pointer, Predicate, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::{arguments, per_result_kernel};

/// A detail is rounding error if it and this many neighbours on each side all are.
pub const ROUNDING_NEIGHBOURS: usize = 2;

impl Pyramid {
    /// The fraction of the signal's magnitude below which a detail of the finest level may be rounding error.
    pub fn rounding_level(&self, precision: Precision) -> f64 {
        // Published taps are rounded too: the symlets' high-pass filters pass about 1e-11 of a constant.
        let leak: f64 = self.bank.analysis.high.iter().sum();
        8.0 * precision.epsilon() + (2.0 * leak.abs()).min(1e-9)
    }

    /// The position in the signal of the sample at the middle of the support of a detail in a band of the finest level.
    pub fn centre_sample(&self, detail: usize) -> usize {
        let Dimensions { rows, columns } = self.shapes[0];
        let width = self.shapes[1].columns;
        let along = |index: usize, length: usize| {
            (2 * index + 1).saturating_sub(self.support_shift()).min(length - 1)
        };
        along(detail / width, rows) * columns + along(detail % width, columns)
    }

    /// The finest-level details that decide whether `detail` is used for the noise estimate: it is excluded if any of
    /// them is in a flat run. They are itself, and those just beyond an edge's reach on each side, along each axis.
    pub fn nearby_details(&self, detail: usize) -> impl Iterator<Item = usize> {
        let size = self.size(1);
        let margin = self.border_details();
        let both_sides = move |distance: usize| {
            let before = (detail >= distance + margin).then(|| detail - distance);
            let after = (detail + distance + margin < size).then_some(detail + distance);
            [before, after]
        };
        std::iter::once(detail).chain(self.nearby_distances().into_iter().flat_map(both_sides).flatten())
    }

    /// Number of details at each end of the band that never exclude others. An image's first and last rows of details
    /// can be flat only because of how the image is extended.
    fn border_details(&self) -> usize {
        if self.is_image { self.shapes[1].columns } else { 0 }
    }

    /// The distances to [`Self::nearby_details`] along a row and along a column.
    fn nearby_distances(&self) -> [usize; 2] {
        let reach = self.bank.taps() / 2 + ROUNDING_NEIGHBOURS;
        [reach, (reach * self.shapes[1].columns).min(self.size(1))]
    }

    /// Distance from the centre of the support of detail k to sample 2k + 1.
    fn support_shift(&self) -> usize {
        self.edge.lead(self.bank.taps()) + 1 - self.bank.taps() / 2
    }

    /// Launches the selection, and returns the address of the magnitudes of each item's finest details, with 0 for
    /// those that are rounding error or not finite. `band` is the address of the first item's finest details.
    pub(super) fn launch_noise_magnitudes(
        &self,
        launcher: &mut Launcher,
        band: u64,
        signal: u64,
        items: usize,
    ) -> u64 {
        let Dimensions { rows, columns } = self.shapes[0];
        let size = self.size(1);
        let magnitudes = launcher.allocate(items * size);
        let level = launcher.precision.bits(self.rounding_level(launcher.precision));
        let [along_row, along_column] = self.nearby_distances();
        let margin = self.border_details();
        let integers = [self.start(0), rows, columns, self.support_shift(), along_row, along_column, margin];
        let launch = arguments(
            items * size,
            &[band, signal, magnitudes, level],
            &[size, self.shapes[1].columns],
            &integers,
        );
        launcher.launch_per_result(KernelKey::Shrink(ShrinkKey::NoiseMagnitudes), launch);
        magnitudes
    }
}

/// One item's finest details and its signal, in a kernel.
struct Band {
    details: Pointer,
    signal: Pointer,
    size: Int,
    width: Divisor,
    rows: Int,
    columns: Int,
    support_shift: Int,
    rounding_level: Float,
}

impl Band {
    fn detail(&self, code: &mut Builder, index: Int) -> Float {
        let pointer = code.element(self.details, index, 0);
        code.load_one(pointer, Predicate::Always)
    }

    /// The sample at [`Pyramid::centre_sample`].
    fn centre_sample(&self, code: &mut Builder, detail: Int) -> Float {
        let (row, column) = code.div_rem_by(detail, self.width);
        let [row, column] = [(row, self.rows), (column, self.columns)].map(|(index, length)| {
            let one = code.int(1);
            let odd = code.mul_const_add(index, 2, one);
            let position = code.saturating_sub(odd, self.support_shift);
            code.clamped_index(position, length)
        });
        let index = code.int_mul_add(row, self.columns, column);
        let pointer = code.element(self.signal, index, 0);
        code.load_one(pointer, Predicate::Always)
    }

    /// Whether the details around `detail` are all rounding error or, where the signal is not finite, all equal.
    fn is_flat(&self, code: &mut Builder, detail: Int) -> Predicate {
        let middle = self.detail(code, detail);
        let back = code.int(ROUNDING_NEIGHBOURS);
        let zero = code.float(0.0);
        let sample = self.centre_sample(code, detail);
        let is_finite = code.is_finite(sample);
        let magnitude = code.abs(sample);
        let limit = code.multiply(magnitude, self.rounding_level);
        let least = code.float(code.precision().min_positive());
        let limit = code.select(is_finite, limit, least);
        let origin = code.select(is_finite, zero, middle);
        (0..=2 * ROUNDING_NEIGHBOURS).fold(Predicate::Always, |is_flat, offset| {
            let ahead = code.add_const(detail, offset);
            let position = code.saturating_sub(ahead, back);
            let position = code.clamped_index(position, self.size);
            let neighbour = self.detail(code, position);
            let difference = code.subtract(neighbour, origin);
            let difference = code.abs(difference);
            let is_small = code.greater_than(limit, difference);
            code.and(is_flat, is_small)
        })
    }
}

pub(super) fn magnitudes_kernel(precision: Precision) -> Kernel {
    per_result_kernel("noise_magnitudes", precision, |code, global_index, in_bounds| {
        let [bands, signals, magnitudes] = code.pointer_parameters(Space::Global);
        let rounding_level = code.float_parameter();
        let [size, width] = code.divisor_parameters();
        let [distance, rows, columns, support_shift, along_row, along_column, margin] = code.int_parameters();
        let (item, detail) = code.div_rem_by(global_index, size);
        let first_detail = code.int_mul(item, distance);
        let first_row = code.int_mul(item, rows);
        let first_sample = code.int_mul(first_row, columns);
        let details = code.element(bands, first_detail, 0);
        let signal = code.element(signals, first_sample, 0);
        let band =
            Band { details, signal, size: size.value, width, rows, columns, support_shift, rounding_level };

        // A nearby detail that lies outside the band, or in its margin, is replaced by the detail itself.
        let mut nearby = vec![detail];
        for distance in [along_row, along_column] {
            let before = code.saturating_sub(detail, distance);
            let after = code.int_add(detail, distance);
            let first_with_before = code.int_add(distance, margin);
            let past_margin = code.int_add(after, margin);
            let is_before_start = code.less_than(detail, first_with_before);
            let is_inside = code.less_than(past_margin, band.size);
            nearby.extend([
                code.select_int(is_before_start, detail, before),
                code.select_int(is_inside, after, detail),
            ]);
        }
        let value = band.detail(code, detail);
        let zero = code.float(0.0);
        let magnitude = code.abs(value);
        let is_finite = code.is_finite(value);
        let counted = nearby.into_iter().fold(code.select(is_finite, magnitude, zero), |counted, other| {
            let is_flat = band.is_flat(code, other);
            code.select(is_flat, zero, counted)
        });
        let pointer = code.element(magnitudes, global_index, 0);
        code.store(pointer, &[counted], in_bounds);
    })
}

//! Wavelet thresholding, with thresholds that are computed on the GPU.

use std::ops::Range;

use super::{Pyramid, median, noise};
use crate::ir::{Builder, Float, Int, Kernel, Pointer, Predicate, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::{Sum, arguments, per_result_kernel, strided};
use crate::{Direction, InOut, Precision};

/// The median absolute value of Gaussian noise with a standard deviation of 1.
pub const NORMAL_QUARTILE: f64 = 0.674_489_750_196_081_7;

/// How a threshold is chosen. The noise's standard deviation s is the median magnitude of the finest details, the
/// diagonal ones in an image, divided by [`NORMAL_QUARTILE`]. Details that are 0, rounding error or not finite do
/// not count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// BayesShrink: for each band, s^2 divided by the standard deviation that the band would have without the
    /// noise. Only finite details count.
    Bayes,
    /// VisuShrink: s sqrt(2 ln n), for n samples.
    Universal,
    /// The given threshold.
    Fixed(f64),
}

/// How the details are thresholded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shrinkage {
    /// The rule for the threshold. A coefficient whose magnitude is below it becomes 0.
    pub rule: Rule,
    /// Hard thresholding keeps the other coefficients as they are. Soft thresholding moves them towards 0 by the
    /// threshold.
    pub is_hard: bool,
}

/// Identifies a thresholding kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShrinkKey {
    /// Writes the magnitudes of the details that the noise is estimated from.
    NoiseMagnitudes,
    /// Counts the magnitudes that are at least each candidate, in one pass of the median's radix selection.
    MedianCount,
    /// Derives the median's next bits from those counts.
    MedianRefine,
    /// The first level of a sum of squares.
    SumSquares,
    /// Thresholds a band.
    Apply,
    /// Repairs the samples that a NaN has spread to.
    Repair,
}

impl ShrinkKey {
    pub(crate) fn kernel(self, precision: Precision) -> Kernel {
        match self {
            Self::NoiseMagnitudes => noise::magnitudes_kernel(precision),
            Self::Repair => repair(precision),
            Self::MedianCount => median::count(precision),
            Self::MedianRefine => median::refine(precision),
            Self::SumSquares => sum_squares(precision),
            Self::Apply => apply(precision),
        }
    }
}

/// A threshold is the sum of a constant, a multiple of s, and that of [`Rule::Bayes`] if there are sums of squares.
#[derive(Clone, Copy)]
struct Threshold {
    constant: f64,
    factor: f64,
    medians: Option<u64>,
    squares: Option<u64>,
    is_hard: bool,
}

impl Threshold {
    /// The threshold that changes no coefficient, so that applying it is a copy.
    const NONE: Self = Self { constant: 0.0, factor: 0.0, medians: None, squares: None, is_hard: true };
}

/// The addresses that thresholding works with.
#[derive(Clone, Copy)]
struct Arrays {
    input: u64,
    /// The thresholded coefficients. It may equal `input`.
    output: u64,
    /// Receives the amount that thresholding removed from each finite coefficient, and 0 for the others.
    removed: Option<u64>,
}

impl Pyramid {
    /// The factor on s in [`Rule::Universal`].
    pub fn universal_factor(&self) -> f64 {
        (2.0 * (self.size(0) as f64).ln()).sqrt()
    }

    /// The index ranges that are thresholded: the details or, with no levels and a fixed threshold, the samples.
    pub fn shrunk_bands(&self, rule: Rule) -> impl Iterator<Item = Range<usize>> {
        let is_plain = self.levels() == 0 && matches!(rule, Rule::Fixed(_));
        self.details().chain(is_plain.then(|| 0..self.size(0)))
    }

    /// Thresholds `items` decompositions. The input and the output may be the same array.
    pub fn shrink(&self, launcher: &mut Launcher, shrinkage: Shrinkage, addresses: InOut<u64>, items: usize) {
        let InOut { input, output } = addresses;
        // The noise estimate needs the signal, to recognise details that are only rounding error.
        let mut signal = 0;
        if self.levels() > 0 && !matches!(shrinkage.rule, Rule::Fixed(_)) {
            signal = launcher.allocate(items * self.size(0));
            launcher.scoped(|launcher| {
                self.transform(launcher, Direction::Inverse, InOut::new(input, signal), items)
            });
        }
        if input != output {
            self.copy_approximations(launcher, addresses, items);
        }
        self.shrink_details(launcher, shrinkage, signal, Arrays { input, output, removed: None }, items);
    }

    /// Transforms `items` signals, thresholds them and transforms them back.
    ///
    /// Through the coarse levels, one NaN spreads over much of the result. Wherever it has, the result is taken as the
    /// input minus the inverse transform of what thresholding removed, which is the same in exact arithmetic.
    pub fn denoise(
        &self,
        launcher: &mut Launcher,
        shrinkage: Shrinkage,
        addresses: InOut<u64>,
        items: usize,
    ) {
        let InOut { input, output } = addresses;
        if self.levels() == 0 {
            return self.copy_approximations(launcher, addresses, items);
        }
        let [coefficients, removed] = [(); 2].map(|()| launcher.allocate(items * self.start(0)));
        launcher.scoped(|launcher| {
            self.transform(launcher, Direction::Forward, InOut::new(input, coefficients), items)
        });
        let arrays = Arrays { input: coefficients, output: coefficients, removed: Some(removed) };
        self.launch_threshold(launcher, Threshold::NONE, 0..self.size(self.levels()), arrays, items);
        launcher.scoped(|launcher| self.shrink_details(launcher, shrinkage, input, arrays, items));
        launcher.scoped(|launcher| {
            self.transform(launcher, Direction::Inverse, InOut::new(coefficients, output), items)
        });

        // The coefficients are no longer needed, and there are at least as many as samples.
        let noise = coefficients;
        self.transform(launcher, Direction::Inverse, InOut::new(removed, noise), items);
        let launch = arguments(items * self.size(0), &[input, noise, output], &[], &[]);
        launcher.launch_per_result(KernelKey::Shrink(ShrinkKey::Repair), launch);
    }

    pub(super) fn copy_approximations(&self, launcher: &mut Launcher, addresses: InOut<u64>, items: usize) {
        let InOut { input, output } = addresses;
        let arrays = Arrays { input, output, removed: None };
        self.launch_threshold(launcher, Threshold::NONE, 0..self.size(self.levels()), arrays, items);
    }

    fn shrink_details(
        &self,
        launcher: &mut Launcher,
        shrinkage: Shrinkage,
        signal: u64,
        arrays: Arrays,
        items: usize,
    ) {
        let Shrinkage { rule, is_hard } = shrinkage;
        let distance = self.start(0);
        let mut threshold = Threshold { is_hard, ..Threshold::NONE };
        match (rule, self.details().last()) {
            (Rule::Fixed(constant), _) => threshold.constant = constant,
            (_, None) => return,
            (_, Some(finest)) => {
                let magnitudes = self.launch_noise_magnitudes(
                    launcher,
                    launcher.offset(arrays.input, finest.start),
                    signal,
                    items,
                );
                threshold.medians = Some(median::launch(launcher, magnitudes, finest.len(), items));
                threshold.factor = if rule == Rule::Universal { self.universal_factor() } else { 0.0 };
            }
        }
        let widest =
            self.details().map(|band| band.len().div_ceil(Sum::FAN_IN)).max().filter(|_| rule == Rule::Bayes);
        let sums = widest.map(|width| launcher.allocate_ping_pong(2 * items * width));
        for band in self.shrunk_bands(rule) {
            threshold.squares = sums.zip(threshold.medians).map(|(sums, medians)| {
                let width = band.len().div_ceil(Sum::FAN_IN);
                let start = launcher.offset(arrays.input, band.start);
                let launch = arguments(
                    items * width,
                    &[start, medians, sums.current],
                    &[width],
                    &[band.len(), distance],
                );
                launcher.launch_per_result(KernelKey::Shrink(ShrinkKey::SumSquares), launch);
                launcher.reduce_rows(sums, items, 2 * width, 2)
            });
            self.launch_threshold(launcher, threshold, band, arrays, items);
        }
    }

    fn launch_threshold(
        &self,
        launcher: &mut Launcher,
        threshold: Threshold,
        band: Range<usize>,
        arrays: Arrays,
        items: usize,
    ) {
        let Threshold { constant, factor, medians, squares, is_hard } = threshold;
        let [input, output, removed] = [arrays.input, arrays.output, arrays.removed.unwrap_or(0)]
            .map(|array| launcher.offset(array, band.start));
        let [constant, factor] = [constant, factor].map(|value| launcher.precision.bits(value));
        let operands = [input, output, removed, medians.unwrap_or(0), squares.unwrap_or(0), constant, factor];
        let width = band.len().div_ceil(COEFFICIENTS_PER_THREAD);
        let [has_removed, has_medians, has_squares, is_hard] =
            [arrays.removed.is_some(), medians.is_some(), squares.is_some(), is_hard].map(usize::from);
        let integers = [band.len(), self.start(0), has_removed, has_medians, has_squares, is_hard];
        launcher.launch_per_result(
            KernelKey::Shrink(ShrinkKey::Apply),
            arguments(items * width, &operands, &[width], &integers),
        );
    }
}

/// Number of coefficients that a thread thresholds.
const COEFFICIENTS_PER_THREAD: usize = 8;

/// The noise's standard deviation, from an item's lower and upper median magnitudes.
fn noise_deviation(code: &mut Builder, medians: Pointer, item: Int, guard: Predicate) -> Float {
    let pointer = code.advance(medians, item, code.precision().complex_bytes());
    let [lower, upper] = code.load(pointer, guard);
    let weight = code.float(0.5 / NORMAL_QUARTILE);
    let lower_term = code.multiply(lower, weight);
    code.multiply_add(upper, weight, lower_term)
}

/// The kernel in which each thread writes a sum of squares and the count of its terms. Details are first multiplied
/// by the unit scale of the noise's standard deviation, which keeps their squares within range.
fn sum_squares(precision: Precision) -> Kernel {
    per_result_kernel("sum_squares", precision, |code, global_index, in_bounds| {
        let [band, medians, sums] = code.pointer_parameters(Space::Global);
        let width = code.divisor_parameter();
        let [size, distance] = code.int_parameters();
        let (item, first) = code.div_rem_by(global_index, width);
        let [zero, one] = [0.0, 1.0].map(|value| code.float(value));
        let noise = noise_deviation(code, medians, item, Predicate::Always);
        let scale = code.unit_scale(noise);
        let mut sum = zero;
        let mut count = zero;
        for (position, is_inside) in strided(code, first, width.value, size, Sum::FAN_IN) {
            let index = code.int_mul_add(item, distance, position);
            let pointer = code.element(band, index, 0);
            let [value] = code.load(pointer, is_inside);
            let is_finite = code.is_finite(value);
            let scaled = code.multiply(value, scale);
            let is_counted = code.and(is_inside, is_finite);
            let larger_sum = code.multiply_add(scaled, scaled, sum);
            let larger_count = code.add(count, one);
            sum = code.select(is_counted, larger_sum, sum);
            count = code.select(is_counted, larger_count, count);
        }
        let pointer = code.advance(sums, global_index, precision.complex_bytes());
        code.store(pointer, &[sum, count], in_bounds);
    })
}

/// Generates the kernel that replaces each non-finite result by the input minus the removed noise.
fn repair(precision: Precision) -> Kernel {
    per_result_kernel("denoise_repair", precision, |code, global_index, in_bounds| {
        let [input, noise, output] = [(); 3].map(|()| {
            let array = code.pointer_parameter(Space::Global);
            code.element(array, global_index, 0)
        });
        let [result] = code.load(output, in_bounds);
        let [zero, one] = [0, 1].map(|value| code.int(value));
        let is_finite = code.is_finite(result);
        let non_finite = code.select_int(is_finite, zero, one);
        let needs_repair = code.at_least(non_finite, 1);
        let [sample] = code.load(input, needs_repair);
        let [removed] = code.load(noise, needs_repair);
        let repaired = code.subtract(sample, removed);
        code.store(output, &[repaired], needs_repair);
    })
}

/// Generates the kernel that computes a [`Threshold`] and applies it to one band.
fn apply(precision: Precision) -> Kernel {
    per_result_kernel("threshold", precision, |code, global_index, in_bounds| {
        let [input, output, removed, medians, squares] = code.pointer_parameters(Space::Global);
        let [constant, factor] = code.float_parameters();
        let width = code.divisor_parameter();
        let [size, distance] = code.int_parameters();
        let [has_removed, has_medians, has_squares, is_hard]: [Predicate; 4] = [(); 4].map(|()| {
            let choice = code.int_parameter();
            code.at_least(choice, 1)
        });
        let (item, first) = code.div_rem_by(global_index, width);
        let [zero, least] = [0.0, precision.min_normal()].map(|value| code.float(value));
        let noise = noise_deviation(code, medians, item, has_medians);
        let squares = code.advance(squares, item, precision.complex_bytes());
        let [squares, count] = code.load(squares, has_squares);
        let scale = code.unit_scale(noise);
        let scaled_noise = code.multiply(noise, scale);
        let mean = code.divide(squares, count);
        let variance = code.multiply(scaled_noise, scaled_noise);
        let signal = code.subtract(mean, variance);
        let is_all_noise = code.greater_than(least, signal);
        let signal = code.select(is_all_noise, least, signal);
        let signal = code.square_root(signal);
        let bayes = code.divide(variance, signal);
        let plain = code.multiply_add(noise, factor, constant);
        let bayes = code.undo_unit_scale(bayes, noise);
        // A band with no finite detail has no threshold.
        let bayes = code.select_greater(bayes, zero);
        let threshold = code.select(has_squares, bayes, plain);
        let step = code.select(is_hard, zero, threshold);
        let positions = strided(code, first, width.value, size, COEFFICIENTS_PER_THREAD);
        let read = |(position, is_inside)| {
            let index = code.int_mul_add(item, distance, position);
            let guard = code.and(in_bounds, is_inside);
            let pointer = code.element(input, index, 0);
            (index, guard, code.load_one(pointer, guard))
        };
        for (index, guard, value) in positions.into_iter().map(read).collect::<Vec<(_, _, Float)>>() {
            let magnitude = code.abs(value);
            let is_negative = code.greater_than(zero, value);
            let raised = code.add(value, step);
            let lowered = code.subtract(value, step);
            let shrunk = code.select(is_negative, raised, lowered);
            let is_small = code.greater_than(threshold, magnitude);
            let pointer = code.element(output, index, 0);
            let result = code.select(is_small, zero, shrunk);
            code.store(pointer, &[result], guard);
            let is_finite = code.is_finite(value);
            let difference = code.subtract(value, result);
            let pointer = code.element(removed, index, 0);
            let difference = code.select(is_finite, difference, zero);
            let guard = code.and(guard, has_removed);
            code.store(pointer, &[difference], guard);
        }
    })
}

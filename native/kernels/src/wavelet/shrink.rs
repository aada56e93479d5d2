//! Thresholding, with thresholds that are worked out on the card.

use std::ops::Range;

use super::{Pyramid, median};
use crate::ir::{Flag, Float, Kernel, Space};
use crate::routine::{Part, Run};
use crate::signal::{Sum, arguments, each_result, strided};
use crate::{Direction, Precision};

/// The median size of normal noise with a deviation of 1.
pub const NORMAL_QUARTILE: f64 = 0.674_489_750_196_081_7;

/// Where a threshold comes from. The noise's deviation s is the median size of the finest details that are not 0,
/// the diagonal ones in an image, over [`NORMAL_QUARTILE`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// For each band, s^2 over the deviation that it would have without the noise.
    Bayes,
    /// s sqrt(2 ln n), for n samples.
    Universal,
    /// This one.
    Fixed(f64),
}

/// What is done to the details.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shrinkage {
    /// A coefficient whose size is below the threshold becomes 0.
    pub rule: Rule,
    /// Whether the others stay as they are, or move that much nearer to 0.
    pub is_hard: bool,
}

/// A kernel for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShrinkPart {
    /// The counts of one pass for a median.
    Count,
    /// What follows from them.
    Narrow,
    /// The first level of a sum of squares.
    Squares,
    /// Thresholds a band.
    Apply,
}

impl ShrinkPart {
    pub(crate) fn kernel(self, precision: Precision) -> Kernel {
        match self {
            Self::Count => median::count(precision),
            Self::Narrow => median::narrow(precision),
            Self::Squares => squares(precision),
            Self::Apply => apply(precision),
        }
    }
}

/// A threshold is the sum of a constant, a multiple of s, and that of [`Rule::Bayes`] if there are sums of squares.
#[derive(Clone, Copy, Default)]
struct Threshold {
    constant: f64,
    factor: f64,
    middles: Option<u64>,
    squares: Option<u64>,
    is_hard: bool,
}

impl Pyramid {
    /// The factor on s in [`Rule::Universal`].
    pub fn universal_factor(&self) -> f64 {
        (2.0 * (self.size(0) as f64).ln()).sqrt()
    }

    /// What is thresholded: the details or, with no levels and a fixed threshold, the values themselves.
    pub fn shrunk_bands(&self, rule: Rule) -> impl Iterator<Item = Range<usize>> {
        let is_plain = self.levels() == 0 && matches!(rule, Rule::Fixed(_));
        self.details().chain(is_plain.then(|| 0..self.size(0)))
    }

    /// Thresholds `items` decompositions between two addresses, which may be the same.
    pub fn shrink(
        &self,
        run: &mut Run,
        Shrinkage { rule, is_hard }: Shrinkage,
        ends: [u64; 2],
        items: usize,
    ) {
        if ends[0] != ends[1] {
            self.copy_approximations(run, ends, items);
        }
        let (mut threshold, distance) = (Threshold { is_hard, ..Threshold::default() }, self.start(0));
        match (rule, self.details().last()) {
            (Rule::Fixed(constant), _) => threshold.constant = constant,
            (_, None) => return,
            (_, Some(finest)) => {
                let band = run.past(ends[0], finest.start);
                threshold.middles = Some(median::launch(run, band, finest.len(), distance, items));
                threshold.factor = if rule == Rule::Universal { self.universal_factor() } else { 0.0 };
            }
        }
        let widest =
            self.details().map(|band| band.len().div_ceil(Sum::FAN)).max().filter(|_| rule == Rule::Bayes);
        let arrays = widest.map(|width| [(); 2].map(|()| run.take(items * width)));
        for band in self.shrunk_bands(rule) {
            threshold.squares = arrays.map(|arrays| {
                let (width, start) = (band.len().div_ceil(Sum::FAN), run.past(ends[0], band.start));
                let launch = arguments(items * width, &[start, arrays[0]], &[width], &[band.len(), distance]);
                run.launch_each(Part::Shrink(ShrinkPart::Squares), launch);
                run.fold(arrays, items, width, 1)
            });
            self.launch_threshold(run, threshold, band, ends, items);
        }
    }

    /// Transforms `items` signals, thresholds them and transforms them back.
    pub fn denoise(&self, run: &mut Run, shrinkage: Shrinkage, [input, output]: [u64; 2], items: usize) {
        let coefficients = run.take(items * self.start(0));
        run.briefly(|run| self.transform(run, Direction::Forward, [input, coefficients], items));
        if self.levels() > 0 {
            run.briefly(|run| self.shrink(run, shrinkage, [coefficients; 2], items));
        }
        self.transform(run, Direction::Inverse, [output, coefficients], items);
    }

    pub(super) fn copy_approximations(&self, run: &mut Run, ends: [u64; 2], items: usize) {
        let nothing = Threshold { is_hard: true, ..Threshold::default() };
        self.launch_threshold(run, nothing, 0..self.size(self.levels()), ends, items);
    }

    fn launch_threshold(
        &self,
        run: &mut Run,
        threshold: Threshold,
        band: Range<usize>,
        ends: [u64; 2],
        items: usize,
    ) {
        let Threshold { constant, factor, middles, squares, is_hard } = threshold;
        let [input, output] = ends.map(|end| run.past(end, band.start));
        let [constant, factor] = [constant, factor].map(|value| run.precision.bits(value));
        let operands = [input, output, middles.unwrap_or(0), squares.unwrap_or(0), constant, factor];
        let width = band.len().div_ceil(EACH);
        let numbers =
            [band.len(), self.start(0), middles.is_some().into(), squares.is_some().into(), is_hard.into()];
        run.launch_each(
            Part::Shrink(ShrinkPart::Apply),
            arguments(items * width, &operands, &[width], &numbers),
        );
    }
}

/// The coefficients that a thread thresholds.
const EACH: usize = 8;

fn squares(precision: Precision) -> Kernel {
    each_result("squares", precision, |code, number, exists| {
        let [band, sums] = [(); 2].map(|()| code.pointer_parameter(Space::Global));
        let (width, [size, distance]) = (code.divisor_parameter(), [(); 2].map(|()| code.int_parameter()));
        let ((item, first), zero) = (code.divide_by(number, width), code.float(0.0));
        let sum = strided(code, first, width.value, size, Sum::FAN).into_iter().fold(
            zero,
            |sum, (position, is_inside)| {
                let index = code.product_sum(item, distance, position);
                let place = code.element(band, index, 0);
                let [value] = code.load(place, is_inside);
                code.multiply_add(value, value, sum)
            },
        );
        let place = code.element(sums, number, 0);
        code.store(place, &[sum], exists);
    })
}

fn apply(precision: Precision) -> Kernel {
    each_result("threshold", precision, |code, number, exists| {
        let [input, output, middles, squares] = [(); 4].map(|()| code.pointer_parameter(Space::Global));
        let ([constant, factor], width) =
            ([(); 2].map(|()| code.float_parameter()), code.divisor_parameter());
        let [size, distance] = [(); 2].map(|()| code.int_parameter());
        let [has_middles, has_squares, is_hard]: [Flag; 3] = [(); 3].map(|()| {
            let choice = code.int_parameter();
            code.at_least(choice, 1)
        });
        let (item, first) = code.divide_by(number, width);
        let [zero, scale, least] =
            [0.0, 0.5 / NORMAL_QUARTILE, precision.least_normal()].map(|value| code.float(value));
        let (middles, squares) =
            (code.advance(middles, item, precision.complex_bytes()), code.element(squares, item, 0));
        let ([lower, upper], [squares]) = (code.load(middles, has_middles), code.load(squares, has_squares));
        let (middles, count) = (code.add(lower, upper), code.convert(size));
        let (noise, mean) = (code.multiply(middles, scale), code.quotient(squares, count));
        let variance = code.multiply(noise, noise);
        let signal = code.subtract(mean, variance);
        let is_all_noise = code.exceeds(least, signal);
        let signal = code.select(is_all_noise, least, signal);
        let signal = code.square_root(signal);
        let (bayes, plain) = (code.quotient(variance, signal), code.multiply_add(noise, factor, constant));
        // A band with a NaN has no threshold.
        let bayes = code.greater(bayes, zero);
        let threshold = code.select(has_squares, bayes, plain);
        let (step, positions) =
            (code.select(is_hard, zero, threshold), strided(code, first, width.value, size, EACH));
        let read = |(position, is_inside)| {
            let (index, guard) = (code.product_sum(item, distance, position), code.both(exists, is_inside));
            let place = code.element(input, index, 0);
            (index, guard, code.load::<1>(place, guard)[0])
        };
        for (index, guard, value) in positions.into_iter().map(read).collect::<Vec<(_, _, Float)>>() {
            let (size, is_negative) = (code.magnitude(value), code.exceeds(zero, value));
            let (raised, lowered) = (code.add(value, step), code.subtract(value, step));
            let (moved, is_small) =
                (code.select(is_negative, raised, lowered), code.exceeds(threshold, size));
            let (place, result) = (code.element(output, index, 0), code.select(is_small, zero, moved));
            code.store(place, &[result], guard);
        }
    })
}

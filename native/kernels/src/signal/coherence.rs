//! The coherence of two signals, computed without ever storing a power, since a power goes out of range long before
//! its signal does.
//!
//! A partial result for some frames is four numbers: the sum of conj(X) Y divided by the product of both norms, and
//! the two norms. Partial results merge into one of the same form, and the squared magnitude of the final quotient
//! is the coherence. That quotient times the ratio of the norms is the H1 estimate of the transfer function.

use super::products::BinPairs;
use super::{Arguments, Cross, arguments, per_result_kernel, strided};
use crate::Precision;
use crate::fft::complex::Complex;
use crate::ir::{Builder, Float, Kernel, Pointer, Predicate, Space};

/// The arguments of a launch that merges rows of partial results, as a [`super::Sum`] reduces rows of numbers.
/// Lengths count partial results.
#[derive(Clone, Copy)]
pub struct Coherence {
    /// The address of the first channel's partial results.
    pub input: u64,
    /// The address of the results.
    pub output: u64,
    /// The address of the transfer function, if the last launch is to write that too.
    pub transfer: Option<u64>,
    /// The address of earlier partial results to merge too, if any. It may be the output's, unless `is_last`.
    pub carry: Option<u64>,
    /// Number of channels.
    pub channels: usize,
    /// Number of partial results per channel.
    pub length: usize,
    /// Number of results per channel. It must be at least `length` / [`Cross::FAN_IN`].
    pub width: usize,
    /// Whether the results are coherences, and not partial results.
    pub is_last: bool,
}

impl Coherence {
    /// Number of real numbers in a partial result.
    pub const NUMBERS: usize = 4;

    /// The kernel that makes partial results from spectra. It takes the parameters of a [`Cross`].
    pub fn first_kernel(precision: Precision) -> Kernel {
        per_result_kernel("coherence_first", precision, |code, global_index, in_bounds| {
            let BinPairs { bins, output, .. } = BinPairs::load(code, global_index);
            let one = Complex::one(code);
            let terms: Vec<Term> = bins.into_iter().map(|[x, y]| Term { weight: one, x, y }).collect();
            let pointer = code.advance(output, global_index, Self::NUMBERS * precision.real_bytes());
            Partial::of(code, &terms).store(code, pointer, in_bounds);
        })
    }

    /// The kernel that merges partial results.
    pub fn kernel(precision: Precision) -> Kernel {
        per_result_kernel("coherence_merge", precision, |code, global_index, in_bounds| {
            let [input, output, carry, transfer] = code.pointer_parameters(Space::Global);
            let width = code.divisor_parameter();
            let [length, has_carry, is_last, has_transfer] = code.int_parameters();
            let (channel, column) = code.div_rem_by(global_index, width);
            let origin = code.int_mul(channel, length);
            let bytes = Self::NUMBERS * precision.real_bytes();
            let start = code.advance(input, origin, bytes);
            let mut terms = Vec::new();
            for (position, is_inside) in strided(code, column, width.value, length, Cross::FAN_IN) {
                let pointer = code.advance(start, position, bytes);
                terms.push(Partial::load(code, pointer, is_inside).into_term(code));
            }
            let has_carry = code.at_least(has_carry, 1);
            let pointer = code.advance(carry, global_index, bytes);
            let guard = code.and(in_bounds, has_carry);
            terms.push(Partial::load(code, pointer, guard).into_term(code));
            let merged = Partial::of(code, &terms);

            let is_partial = code.below(is_last, 1);
            let is_last = code.at_least(is_last, 1);
            let pointer = code.advance(output, global_index, bytes);
            let guard = code.and(in_bounds, is_partial);
            merged.store(code, pointer, guard);
            let pointer = code.element(output, global_index, 0);
            let guard = code.and(in_bounds, is_last);
            let coherence = merged.coherence(code);
            code.store(pointer, &[coherence], guard);
            let pointer = code.advance(transfer, global_index, precision.complex_bytes());
            let has_transfer = code.at_least(has_transfer, 1);
            let guard = code.and(guard, has_transfer);
            merged.transfer(code).store(code, pointer, guard);
        })
    }

    /// The values of the parameters of [`Self::kernel`].
    pub fn arguments(&self) -> Arguments {
        let Self { input, output, transfer, carry, channels, length, width, is_last } = *self;
        let addresses = [input, output, carry.unwrap_or(output), transfer.unwrap_or(output)];
        let numbers = [length, carry.is_some().into(), is_last.into(), transfer.is_some().into()];
        arguments(channels * width, &addresses, &[width], &numbers)
    }
}

/// One term of a sum: it adds `weight` conj(x) y to the cross spectrum, and |x|^2 and |y|^2 to the powers.
struct Term {
    weight: Complex,
    x: Complex,
    y: Complex,
}

#[derive(Clone, Copy)]
struct Partial {
    /// The cross spectrum divided by both norms, or 0 if a norm is 0.
    coherency: Complex,
    x_norm: Float,
    y_norm: Float,
}

/// One signal's values in some terms, scaled to about 1.
struct Scaled {
    values: Vec<Complex>,
    /// The norm of the scaled values.
    scaled_norm: Float,
    /// The norm of the unscaled values.
    norm: Float,
}

impl Scaled {
    fn new(code: &mut Builder, values: impl Iterator<Item = Complex> + Clone) -> Self {
        let magnitude = code.max_abs(&Vec::from_iter(values.clone().flat_map(|value| [value.re, value.im])));
        let scale = code.unit_scale(magnitude);
        let values: Vec<Complex> = values.map(|value| value.scale(code, scale)).collect();
        let powers: Vec<Float> = values.iter().map(|value| value.norm(code)).collect();
        let power = code.pairwise_sum(&powers);
        let scaled_norm = code.square_root(power);
        Self { values, scaled_norm, norm: code.undo_unit_scale(scaled_norm, magnitude) }
    }
}

impl Partial {
    fn of(code: &mut Builder, terms: &[Term]) -> Self {
        let x = Scaled::new(code, terms.iter().map(|term| term.x));
        let y = Scaled::new(code, terms.iter().map(|term| term.y));
        let product = |(term, (x, &y)): (&Term, (&Complex, &Complex))| {
            x.conjugate(code).multiply(code, y).multiply(code, term.weight)
        };
        let products: Vec<Complex> = terms.iter().zip(x.values.iter().zip(&y.values)).map(product).collect();
        let sum = Complex::pairwise_sum(code, &products);
        let divisor = code.multiply(x.scaled_norm, y.scaled_norm);
        let least = code.float(code.precision().min_normal());
        let divisor = code.select_greater(least, divisor);
        let [re, im] = [sum.re, sum.im].map(|part| code.divide(part, divisor));
        Self { coherency: Complex { re, im }, x_norm: x.norm, y_norm: y.norm }
    }

    fn into_term(self, code: &mut Builder) -> Term {
        Term {
            weight: self.coherency,
            x: Complex::real(code, self.x_norm),
            y: Complex::real(code, self.y_norm),
        }
    }

    /// The magnitude-squared coherence, or NaN where a signal has no power.
    fn coherence(self, code: &mut Builder) -> Float {
        let zero = code.float(0.0);
        let nan = code.float(f64::NAN);
        let x_has_power = code.greater_than(self.x_norm, zero);
        let y_has_power = code.greater_than(self.y_norm, zero);
        let is_defined = code.and(x_has_power, y_has_power);
        let coherence = self.coherency.norm(code);
        code.select(is_defined, coherence, nan)
    }

    /// The cross spectrum divided by the power of X, or NaN where X has no power.
    fn transfer(self, code: &mut Builder) -> Complex {
        let gain = code.divide(self.y_norm, self.x_norm);
        self.coherency.scale(code, gain)
    }

    fn load(code: &mut Builder, pointer: Pointer, guard: Predicate) -> Self {
        let numbers = code.load_vectors(pointer, Coherence::NUMBERS, guard);
        Self { coherency: Complex { re: numbers[0], im: numbers[1] }, x_norm: numbers[2], y_norm: numbers[3] }
    }

    fn store(self, code: &mut Builder, pointer: Pointer, guard: Predicate) {
        code.store_vectors(pointer, &[self.coherency.re, self.coherency.im, self.x_norm, self.y_norm], guard);
    }
}

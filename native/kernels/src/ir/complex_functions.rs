//! Complex arithmetic and functions, as NumPy computes them. Unlike that of the butterflies, it folds no constant.

use std::f64::consts::{LN_2, LOG10_E};

use super::FloatOperation::{Add, Multiply, Subtract};
use super::functions::factorial;
use super::{Builder, Float, Predicate};

/// The two parts of a complex number.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the names are the usual ones")]
pub struct Parts {
    pub real: Float,
    pub imaginary: Float,
}

impl Parts {
    /// The result of `function` on each part.
    pub fn map(self, mut function: impl FnMut(Float) -> Float) -> Self {
        Self { real: function(self.real), imaginary: function(self.imaginary) }
    }

    /// The result of `function` on each pair of corresponding parts.
    pub fn zip(self, other: Self, mut function: impl FnMut(Float, Float) -> Float) -> Self {
        Self { real: function(self.real, other.real), imaginary: function(self.imaginary, other.imaginary) }
    }
}

impl Builder {
    /// a b.
    pub fn complex_multiply(&mut self, a: Parts, b: Parts) -> Parts {
        let straight = a.zip(b, |a, b| self.ieee(Multiply, a, b));
        let crossed = a.zip(Parts { real: b.imaginary, imaginary: b.real }, |a, b| self.ieee(Multiply, a, b));
        Parts {
            real: self.ieee(Subtract, straight.real, straight.imaginary),
            imaginary: self.ieee(Add, crossed.real, crossed.imaginary),
        }
    }

    /// a / b by Smith's method, which squares nothing.
    pub fn complex_divide(&mut self, a: Parts, b: Parts) -> Parts {
        // Multiplying both by -i makes the real part of the divisor the larger one.
        let size = b.map(|part| self.abs(part));
        let is_steep = self.greater_than(size.imaginary, size.real);
        let [dividend, divisor] = [a, b].map(|value| {
            let turned = Parts { real: value.imaginary, imaginary: self.negate(value.real) };
            turned.zip(value, |turned, own| self.select(is_steep, turned, own))
        });
        let ratio = self.divide(divisor.imaginary, divisor.real);
        let is_by_zero = self.is_complex_zero(b);
        let minus_ratio = self.negate(ratio);
        let denominator = self.multiply_add(divisor.imaginary, ratio, divisor.real);
        let numerator = Parts {
            real: self.multiply_add(dividend.imaginary, ratio, dividend.real),
            imaginary: self.multiply_add(dividend.real, minus_ratio, dividend.imaginary),
        };
        let denominator = self.replace_if(is_by_zero, 0.0, denominator);
        a.zip(numerator, |own, general| {
            let numerator = self.select(is_by_zero, own, general);
            self.divide(numerator, denominator)
        })
    }

    /// The square root whose real part is not negative.
    pub fn complex_sqrt(&mut self, z: Parts) -> Parts {
        // Scaling by a power of four keeps the modulus from overflowing, and from losing bits as a subnormal number.
        let largest = self.max_abs(&[z.real, z.imaginary]);
        let is_large = self.gt_const(largest, 1.0);
        let enlarging = self.float(2f64.powi(32));
        let root_scale = self.replace_if(is_large, 0.5, enlarging);
        let scale = self.multiply(root_scale, root_scale);
        let scaled = z.map(|part| self.multiply(part, scale));
        let modulus = self.hypot(scaled.real, scaled.imaginary);
        let width = self.abs(scaled.real);
        let sum = self.add(modulus, width);
        let mean = self.times(sum, 0.5);
        let larger = self.square_root(mean);
        let larger = self.divide(larger, root_scale);
        let height = self.abs(z.imaginary);
        let doubled = self.times(larger, 2.0);
        let smaller = self.divide(height, doubled);
        let is_zero = self.is_complex_zero(z);
        let smaller = self.replace_if(is_zero, 0.0, smaller);

        let is_left = self.lt_const(z.real, 0.0);
        let has_infinite_height = self.eq_const(height, f64::INFINITY);
        let root = Parts {
            real: self.select(is_left, smaller, larger),
            imaginary: self.select(is_left, larger, smaller),
        };
        let root = root.map(|part| self.replace_if(has_infinite_height, f64::INFINITY, part));
        let is_below = self.has_sign_bit(z.imaginary);
        Parts { imaginary: self.negate_if(is_below, root.imaginary), ..root }
    }

    /// e^z.
    pub fn complex_exp(&mut self, z: Parts) -> Parts {
        let modulus = self.exp(z.real);
        let (sine, cosine) = self.sin_cos(z.imaginary);
        let vanishes = self.eq_const(z.real, f64::NEG_INFINITY);
        Parts { real: cosine, imaginary: sine }.map(|factor| {
            let product = self.times_unless_zero(factor, modulus);
            self.replace_if(vanishes, 0.0, product)
        })
    }

    /// The principal logarithm.
    pub fn complex_log(&mut self, z: Parts) -> Parts {
        let modulus = self.hypot(z.real, z.imaginary);
        Parts { real: self.log(modulus), imaginary: self.atan2(z.imaginary, z.real) }
    }

    /// The principal decimal logarithm.
    pub fn complex_log10(&mut self, z: Parts) -> Parts {
        self.complex_log(z).map(|part| self.times(part, LOG10_E))
    }

    /// The principal value of z^w.
    pub fn complex_pow(&mut self, z: Parts, w: Parts) -> Parts {
        let logarithm = self.complex_log(z);
        let exponent = self.complex_multiply(w, logarithm);
        let power = self.complex_exp(exponent);
        let base_is_zero = self.is_complex_zero(z);
        let is_positive_power = self.gt_const(w.real, 0.0);
        let nan = self.float(f64::NAN);
        let of_zero = self.replace_if(is_positive_power, 0.0, nan);
        let power = power.map(|part| self.select(base_is_zero, of_zero, part));
        let exponent_is_zero = self.is_complex_zero(w);
        Parts {
            real: self.replace_if(exponent_is_zero, 1.0, power.real),
            imaginary: self.replace_if(exponent_is_zero, 0.0, power.imaginary),
        }
    }

    /// The sine and the cosine of z.
    pub fn complex_sin_cos(&mut self, z: Parts) -> (Parts, Parts) {
        let (sine, cosine) = self.sin_cos(z.real);
        let (sinh, cosh) = self.sinh_cosh(z.imaginary);
        let minus_sine = self.negate(sine);
        let [sine, cosine] = [(sine, cosine), (cosine, minus_sine)].map(|(value, derivative)| {
            let imaginary = self.times_unless_zero(derivative, sinh);
            let is_real = self.eq_const(sinh, 0.0);
            Parts {
                real: self.times_unless_zero(value, cosh),
                imaginary: self.replace_if(is_real, 0.0, imaginary),
            }
        });
        (sine, cosine)
    }

    fn sinh_cosh(&mut self, x: Float) -> (Float, Float) {
        let magnitude = self.abs(x);
        let shifted = self.plus(magnitude, -LN_2);
        let rising = self.exp(shifted);
        let quarter = self.float(0.25);
        let falling = self.divide(quarter, rising);
        let difference = self.subtract(rising, falling);
        let is_negative = self.has_sign_bit(x);
        let difference = self.negate_if(is_negative, difference);

        // Near zero the difference would cancel.
        let square = self.multiply(x, x);
        let terms = self.by_precision(6, 10);
        let series = self.polynomial(square, (0..terms).map(|term| 1.0 / factorial(2 * term + 1)));
        let series = self.multiply(series, x);
        let is_small = self.lt_const(magnitude, 1.0);
        (self.select(is_small, series, difference), self.add(rising, falling))
    }

    /// a b, or a itself if that is zero, even where b is infinite or NaN.
    fn times_unless_zero(&mut self, a: Float, b: Float) -> Float {
        let product = self.multiply(a, b);
        let is_zero = self.eq_const(a, 0.0);
        self.select(is_zero, a, product)
    }

    fn is_complex_zero(&mut self, z: Parts) -> Predicate {
        let [real, imaginary] = [z.real, z.imaginary].map(|part| self.eq_const(part, 0.0));
        self.and(real, imaginary)
    }
}

//! The logarithm, for which a card has no instruction in double precision.
//!
//! With x = 2^e m and 1 <= m < 2, ln x = (e + 1/2) ln 2 + 2 atanh s, where s = (m - sqrt 2) / (m + sqrt 2) is below
//! 0.172 in size.

use std::f64::consts::{LN_2, SQRT_2};

use super::{BitOperation, Builder, Expression, Float, Type};
use crate::Precision;

impl Builder {
    /// `factor` ln(x + the least normal number), for an x that is not negative.
    pub fn logarithm(&mut self, x: Float, factor: f64) -> Float {
        let precision = self.precision();
        let (fraction_bits, bias, terms) =
            if precision == Precision::Single { (23, 127, 5) } else { (52, 1023, 10) };
        let least = self.float(precision.least_normal());
        let x = self.add(x, least);
        let mut bits = |operation, a: Float, constant| {
            Float(self.define(Type::Float, Expression::Bits(operation, a.0, constant)))
        };

        // In the fraction of 2^fraction_bits, the biased exponent counts as whole units.
        let unit = 2f64.powi(fraction_bits);
        let biased = bits(BitOperation::ShiftRight, x, fraction_bits as u64);
        let lifted = bits(BitOperation::Or, biased, precision.bits(unit));
        let fraction = bits(BitOperation::And, x, (1 << fraction_bits) - 1);
        let mantissa = bits(BitOperation::Or, fraction, precision.bits(1.0));

        let (root, origin, half) = (self.float(SQRT_2), self.float(unit + f64::from(bias)), self.float(0.5));
        let (above, below) = (self.subtract(mantissa, root), self.add(mantissa, root));
        let s = self.quotient(above, below);
        let square = self.multiply(s, s);
        let series = (0..terms).rev().fold(self.float(0.0), |sum, term| {
            let coefficient = self.float(2.0 * factor / f64::from(2 * term + 1));
            self.multiply_add(sum, square, coefficient)
        });
        let (exponent, step) = (self.subtract(lifted, origin), self.float(factor * LN_2));
        let (middle, part) = (self.add(exponent, half), self.multiply(s, series));
        let finite = self.multiply_add(middle, step, part);
        // This term is nothing unless x is infinite or NaN.
        let small = self.multiply(x, least);
        self.multiply_add(small, least, finite)
    }
}

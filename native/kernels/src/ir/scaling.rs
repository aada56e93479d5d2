//! Scaling by powers of two, which is exact. It keeps squares and sums of very large and very small numbers within
//! range. [`crate::Precision`] has the same functions for the CPU.

use super::{BitOperation, Builder, Float};

impl Builder {
    /// The largest power of two that is at most `magnitude`, within the range of normal numbers.
    pub fn floor_power_of_two(&mut self, magnitude: Float) -> Float {
        let precision = self.precision();
        let least = self.float(precision.min_normal());
        let greatest = self.float(precision.max_finite());
        let magnitude = self.max(magnitude, least);
        let magnitude = self.min(magnitude, greatest);
        self.bitwise(BitOperation::And, magnitude, precision.bits(f64::INFINITY))
    }

    /// The power of two that scales `magnitude` into [1/2, 1): 0.5 / [`Self::floor_power_of_two`].
    pub fn unit_scale(&mut self, magnitude: Float) -> Float {
        let power = self.floor_power_of_two(magnitude);
        // Inverting the bits of the exponent turns 2^e into 2^(1 - e).
        let inverted = self.bitwise(BitOperation::Xor, power, self.precision().bits(f64::INFINITY));
        let quarter = self.float(0.25);
        self.multiply(inverted, quarter)
    }

    /// `value` divided by the [`Self::unit_scale`] of `magnitude`.
    pub fn undo_unit_scale(&mut self, value: Float, magnitude: Float) -> Float {
        let doubled = self.add(value, value);
        let power = self.floor_power_of_two(magnitude);
        self.multiply(doubled, power)
    }
}

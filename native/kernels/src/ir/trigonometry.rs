//! Sines, cosines and arctangents of any argument, with C's results for zeros, infinities and NaN.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use super::functions::factorial;
use super::{Builder, Float, Rounding};

/// The binary digits of 2 / π after the point, the most significant first. The largest f64 needs nearly all of them.
const TWO_OVER_PI: [u64; 19] = [
    0xA2F9_836E_4E44_1529,
    0xFC27_57D1_F534_DDC0,
    0xDB62_9599_3C43_9041,
    0xFE51_63AB_DEBB_C561,
    0xB724_6E3A_424D_D2E0,
    0x0649_2EEA_09D1_921C,
    0xFE1D_EB1C_B129_A73E,
    0xE882_35F5_2EBB_4484,
    0xE99C_7026_B45F_7E41,
    0x3991_D639_8353_39F4,
    0x9C84_5F8B_BDF9_283B,
    0x1FF8_97FF_DE05_980F,
    0xEF2F_118B_5A0A_6D1F,
    0x6D36_7ECF_27CB_09B7,
    0x4F46_3F66_9E5F_EA2D,
    0x7527_BAC7_EBE5_F17B,
    0x3D07_39F7_8A52_92EA,
    0x6BFB_5FB1_1F8D_5D08,
    0x5603_3046_FC7B_6BAB,
];

/// The count of consecutive limbs of 2 / π that decide an angle.
const WINDOW_LIMBS: usize = 4;

/// The limb of 2 / π with that index, as a number below 1. A limb has `bits` binary digits.
fn limb(index: usize, bits: usize) -> f64 {
    let digit =
        |position: usize| TWO_OVER_PI.get(position / 64).map_or(0, |word| word >> (63 - position % 64) & 1);
    (index * bits..(index + 1) * bits).rev().fold(0.0, |sum, position| (sum + digit(position) as f64) / 2.0)
}

impl Builder {
    /// The sine and the cosine of x radians.
    pub fn sin_cos(&mut self, x: Float) -> (Float, Float) {
        let (quarter_turns, remainder) = self.reduce_angle(x);
        let square = self.multiply(remainder, remainder);
        let terms = self.by_precision(5, 9);
        let coefficient = |power: i32| (-1f64).powi(power / 2) * FRAC_PI_2.powi(power) / factorial(power);
        let odd = self.polynomial(square, (0..terms).map(|term| coefficient(2 * term + 1)));
        let sine = self.multiply(odd, remainder);
        let cosine = self.polynomial(square, (0..terms).map(|term| coefficient(2 * term)));

        // The quarter turns are from -2 to 2.
        let size = self.abs(quarter_turns);
        let is_swapped = self.eq_const(size, 1.0);
        let is_opposite = self.eq_const(size, 2.0);
        let [sine, cosine] =
            [(cosine, sine, -1.0), (sine, cosine, 1.0)].map(|(swapped, own, negating_turn)| {
                let magnitude = self.select(is_swapped, swapped, own);
                let is_turned = self.eq_const(quarter_turns, negating_turn);
                let is_negated = self.or(is_turned, is_opposite);
                self.negate_if(is_negated, magnitude)
            });

        // The reduction would lose the sign of a zero, and the low bits of a subnormal number.
        let magnitude = self.abs(x);
        let is_tiny = self.lt_const(magnitude, self.precision().epsilon());
        (self.select(is_tiny, x, sine), cosine)
    }

    /// The angle of the point (x, y), from -π to π.
    pub fn atan2(&mut self, y: Float, x: Float) -> Float {
        let [width, height] = [x, y].map(|value| self.abs(value));
        let is_steep = self.greater_than(height, width);
        let smaller = self.select(is_steep, width, height);
        let larger = self.select(is_steep, height, width);
        let ratio = self.divide(smaller, larger);
        let is_diagonal = self.float_equal(width, height);
        let ratio = self.replace_if(is_diagonal, 1.0, ratio);
        let is_origin = self.eq_const(larger, 0.0);
        let is_origin = self.and(is_origin, is_diagonal);
        let ratio = self.replace_if(is_origin, 0.0, ratio);

        // Above tan(π / 8), the angle is measured from the diagonal.
        let is_near_diagonal = self.gt_const(ratio, SQRT_2 - 1.0);
        let [difference, sum] = [-1.0, 1.0].map(|constant| self.plus(ratio, constant));
        let rotated = self.divide(difference, sum);
        let tangent = self.select(is_near_diagonal, rotated, ratio);
        let square = self.multiply(tangent, tangent);
        let terms = self.by_precision(9, 21);
        let series =
            self.polynomial(square, (0..terms).map(|term| (-1f64).powi(term) / f64::from(2 * term + 1)));
        let angle = self.multiply(series, tangent);
        let from_diagonal = self.plus(angle, FRAC_PI_4);
        let angle = self.select(is_near_diagonal, from_diagonal, angle);

        let is_left = self.has_sign_bit(x);
        let angle = [(is_steep, FRAC_PI_2), (is_left, PI)].into_iter().fold(angle, |angle, (flag, end)| {
            let end = self.float(end);
            let mirrored = self.subtract(end, angle);
            self.select(flag, mirrored, angle)
        });
        let is_below = self.has_sign_bit(y);
        self.negate_if(is_below, angle)
    }

    /// x 2 / π modulo 4, as a whole number from -2 to 2 and a remainder from -1/2 to 1/2, by Payne and Hanek's method.
    fn reduce_angle(&mut self, x: Float) -> (Float, Float) {
        let (limb_bits, max_skip) = self.by_precision((24, 4), (53, 16));
        let limb_weight = |limbs: usize| 2f64.powi(-((limbs * limb_bits) as i32));

        // The product of a large x and a leading limb is a multiple of 4, so a barrel shifter skips those limbs.
        let limb_count = 2 * max_skip - 1 + WINDOW_LIMBS;
        let mut limbs: Vec<Float> = (0..limb_count).map(|index| self.float(limb(index, limb_bits))).collect();
        let mut x = x;
        for skip in std::iter::successors(Some(max_skip), |&skip| (skip > 1).then_some(skip / 2)) {
            let magnitude = self.abs(x);
            let is_small = self.lt_const(magnitude, 2.0 / limb_weight(skip + 1));
            let scaled = self.times(x, limb_weight(skip));
            x = self.select(is_small, x, scaled);
            limbs = (0..limbs.len() - skip)
                .map(|index| self.select(is_small, limbs[index], limbs[index + skip]))
                .collect();
        }

        let modulo_four = |code: &mut Self, value| {
            let turns = code.times(value, 0.25);
            let turns = code.round(Rounding::Nearest, turns);
            code.times_plus(turns, -4.0, value)
        };
        let mut quarter_turns = self.float(0.0);
        let mut remainder = self.float(0.0);
        for (position, &limb) in limbs.iter().enumerate() {
            let weighted = self.times(limb, limb_weight(position));
            let terms = <[Float; 2]>::from(self.two_product(x, weighted));
            for (order, term) in (position..WINDOW_LIMBS).zip(terms) {
                // Each order is a limb smaller than the one before, and only the first two can exceed 4.
                let term = if order < 2 { modulo_four(self, term) } else { term };
                remainder = self.add(remainder, term);
                let whole = self.round(Rounding::Nearest, remainder);
                remainder = self.subtract(remainder, whole);
                quarter_turns = self.add(quarter_turns, whole);
            }
        }
        (modulo_four(self, quarter_turns), remainder)
    }
}

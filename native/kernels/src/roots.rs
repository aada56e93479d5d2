//! Roots of unity, accurate to the last place.

use std::f64::consts::FRAC_PI_4;

/// The rounding error of `FRAC_PI_4`: pi / 4 minus that constant.
const FRAC_PI_4_TAIL: f64 = 3.061_616_997_868_383e-17;

/// exp(-2 pi i `power` / `order`), as its real and imaginary parts.
///
/// The angle is reduced to the first octant in integer arithmetic, so the roots' symmetries hold exactly, and 1,
/// -i, -1 and i are exact.
pub fn root(order: usize, power: usize) -> (f64, f64) {
    let eighths = 8 * (power % order);
    let octant = eighths / order;
    let rest = eighths % order;
    let (cos, sin) = first_octant(if octant.is_multiple_of(2) { rest } else { order - rest }, order);
    let (cos, sin) = match octant {
        0 => (cos, sin),
        1 => (sin, cos),
        2 => (-sin, cos),
        3 => (-cos, sin),
        4 => (-cos, -sin),
        5 => (-sin, -cos),
        6 => (sin, -cos),
        _ => (cos, -sin),
    };
    (cos, -sin)
}

/// The cosine and sine of (pi / 4) (`numerator` / `denominator`), corrected for the angle's rounding.
fn first_octant(numerator: usize, denominator: usize) -> (f64, f64) {
    if numerator == denominator {
        return (std::f64::consts::FRAC_1_SQRT_2, std::f64::consts::FRAC_1_SQRT_2);
    }
    let numerator = numerator as f64;
    let denominator = denominator as f64;
    let ratio = numerator / denominator;
    let ratio_tail = (-ratio).mul_add(denominator, numerator) / denominator;
    let angle = ratio * FRAC_PI_4;
    let tail = ratio.mul_add(FRAC_PI_4, -angle) + ratio * FRAC_PI_4_TAIL + ratio_tail * FRAC_PI_4;
    let (sin, cos) = angle.sin_cos();
    (cos - tail * sin, sin + tail * cos)
}

#[cfg(test)]
mod tests {
    use super::root;
    use crate::testing::reference;

    #[test]
    fn the_fourth_roots_of_unity_are_exact() {
        assert_eq!([0, 3, 6, 9].map(|k| root(12, k)), [(1.0, 0.0), (0.0, -1.0), (-1.0, 0.0), (0.0, 1.0)]);
    }

    #[test]
    fn roots_are_within_one_ulp() {
        for order in [3, 7, 1000, 4099] {
            for power in 0..order {
                let error = reference::root(order, power).distance(root(order, power));
                assert!(error < 0.75 * f64::EPSILON, "root {power} of {order} is off by {error:e}");
            }
        }
    }
}

//! Roots of unity for twiddle tables, each from two short tables in place of a sine and a cosine.

use num_complex::{Complex, Complex64};
use warpfft_kernels::Direction;
use warpfft_kernels::roots::root;

use crate::backend::cpu::{Number, number};

/// Up to this order, every root is computed by itself.
const MAX_DIRECT_ORDER: usize = 256;

/// The powers of w = exp(-2 pi i / order) or, for an inverse transform, of its conjugate.
///
/// w^(a + b) is computed as w^a + w^a (w^b - 1), where b is small. The product is then small too, so that its rounding
/// errors do not matter.
pub(super) struct Roots {
    /// w^a for each multiple a of the length of `fine`, which is a power of two.
    coarse: Vec<Complex64>,
    /// w^b - 1.
    fine: Vec<Complex64>,
}

impl Roots {
    pub fn new(order: usize, direction: Direction) -> Self {
        let sign = if direction == Direction::Forward { 1.0 } else { -1.0 };
        let step = if order <= MAX_DIRECT_ORDER { 1 } else { 1 << (order.ilog2() / 2) };
        let coarse = |power| {
            let (re, im) = root(order, power);
            Complex::new(re, sign * im)
        };
        // cos x - 1 is -2 sin^2 (x / 2), which does not cancel.
        let fine = |power| Complex::new(-2.0 * root(2 * order, power).1.powi(2), sign * root(order, power).1);
        Self { coarse: (0..order).step_by(step).map(coarse).collect(), fine: (0..step).map(fine).collect() }
    }

    /// w to a `power` below the order.
    #[inline]
    pub fn get<T: Number>(&self, power: usize) -> Complex<T> {
        let coarse = self.coarse[power >> self.fine.len().trailing_zeros()];
        let Complex { re, im } = coarse + coarse * self.fine[power & (self.fine.len() - 1)];
        Complex::new(number(re), number(im))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_root_agrees_with_its_sine_and_cosine_to_rounding() {
        for order in [1, 7, 256, 257, 1000, 44100, 65536] {
            let forward = Roots::new(order, Direction::Forward);
            let inverse = Roots::new(order, Direction::Inverse);
            for power in 0..order {
                let (re, im) = root(order, power);
                let error = (forward.get::<f64>(power) - Complex::new(re, im)).norm();
                assert!(error < 1.5 * f64::EPSILON, "root {power} of {order} is off by {error:e}");
                assert_eq!(inverse.get::<f64>(power), forward.get(power).conj());
            }
        }
    }
}

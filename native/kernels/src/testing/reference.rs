//! The DFT in about 100 bits, as an oracle for both precisions. It shares nothing with the generator.

use std::ops::{Add, Div, Mul, Neg};

/// An unevaluated sum of two doubles.
#[derive(Clone, Copy, Debug, Default)]
struct Wide(f64, f64);

impl Wide {
    const TAU: Self = Self(std::f64::consts::TAU, 2.449_293_598_294_706_4e-16);

    fn normalised(high: f64, low: f64) -> Self {
        let sum = high + low;
        Self(sum, low - (sum - high))
    }
}

impl Add for Wide {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let sum = self.0 + other.0;
        let part = sum - self.0;
        Self::normalised(sum, (self.0 - (sum - part)) + (other.0 - part) + self.1 + other.1)
    }
}

impl Mul for Wide {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let product = self.0 * other.0;
        Self::normalised(product, self.0.mul_add(other.0, -product) + self.0 * other.1 + self.1 * other.0)
    }
}

impl Div<f64> for Wide {
    type Output = Self;
    fn div(self, divisor: f64) -> Self {
        let quotient = self.0 / divisor;
        Self::normalised(quotient, ((-quotient).mul_add(divisor, self.0) + self.1) / divisor)
    }
}

impl Neg for Wide {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

/// A complex number of about 100 bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exact(Wide, Wide);

impl Exact {
    pub fn new(re: f64, im: f64) -> Self {
        Self(Wide(re, 0.0), Wide(im, 0.0))
    }

    pub fn conjugate(self) -> Self {
        Self(self.0, -self.1)
    }

    pub fn real(self) -> Self {
        Self(self.0, Wide::default())
    }

    pub fn distance(self, (re, im): (f64, f64)) -> f64 {
        let difference = self + Self::new(-re, -im);
        difference.0.0.hypot(difference.1.0)
    }
}

impl Add for Exact {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Mul for Exact {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0 + -(self.1 * other.1), self.0 * other.1 + self.1 * other.0)
    }
}

/// exp(-2 pi i `power` / `order`), by its series.
pub fn root(order: usize, power: usize) -> Exact {
    let angle = Wide::TAU * Wide(-(power as f64), 0.0) / order as f64;
    (1..60).rev().fold(Exact::default(), |rest, n| {
        Exact::new(1.0, 0.0) + rest * Exact(Wide::default(), angle / f64::from(n))
    })
}

/// The forward DFT of one length.
pub struct Dft {
    roots: Vec<Exact>,
}

impl Dft {
    pub fn new(length: usize) -> Self {
        Self { roots: (0..length).map(|power| root(length, power)).collect() }
    }

    /// The definition's sum, grouped by n modulo the length's least prime factor.
    pub fn of(&self, points: &[Exact]) -> Vec<Exact> {
        let length = points.len();
        let Some(prime) = (2..=length).find(|&factor| length.is_multiple_of(factor)) else {
            return points.to_vec();
        };
        let parts: Vec<_> = (0..prime)
            .map(|n| self.of(&points[n..].iter().step_by(prime).copied().collect::<Vec<_>>()))
            .collect();
        let step = self.roots.len() / length;
        let term = |n: usize, k: usize| parts[n][k % (length / prime)] * self.roots[n * k % length * step];
        (0..length).map(|k| (0..prime).fold(Exact::default(), |sum, n| sum + term(n, k))).collect()
    }
}

#[test]
fn the_oracle_gives_a_known_spectrum() {
    let bins = Dft::new(4).of(&[5.0, 7.0, 9.0, 15.0].map(|value| Exact::new(value, 0.0)));
    for (bin, expected) in bins.into_iter().zip([(36.0, 0.0), (-4.0, 8.0), (-8.0, 0.0), (-4.0, -8.0)]) {
        assert!(bin.distance(expected) < 1e-27);
    }
}

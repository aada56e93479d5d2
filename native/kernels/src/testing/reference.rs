//! The DFT in about 100 bits, as an oracle for both precisions. It shares nothing with the generator.

use std::ops::{Add, Div, Mul, Neg};

/// An unevaluated sum of two doubles.
#[derive(Clone, Copy, Debug, Default)]
struct DoubleDouble {
    high: f64,
    low: f64,
}

impl DoubleDouble {
    const TAU: Self = Self::new(std::f64::consts::TAU, 2.449_293_598_294_706_4e-16);

    const fn new(high: f64, low: f64) -> Self {
        Self { high, low }
    }

    fn normalised(high: f64, low: f64) -> Self {
        let sum = high + low;
        Self::new(sum, low - (sum - high))
    }
}

impl Add for DoubleDouble {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let sum = self.high + other.high;
        let part = sum - self.high;
        Self::normalised(sum, (self.high - (sum - part)) + (other.high - part) + self.low + other.low)
    }
}

impl Mul for DoubleDouble {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let product = self.high * other.high;
        Self::normalised(
            product,
            self.high.mul_add(other.high, -product) + self.high * other.low + self.low * other.high,
        )
    }
}

impl Div<f64> for DoubleDouble {
    type Output = Self;
    fn div(self, divisor: f64) -> Self {
        let quotient = self.high / divisor;
        Self::normalised(quotient, ((-quotient).mul_add(divisor, self.high) + self.low) / divisor)
    }
}

impl Neg for DoubleDouble {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self.high, -self.low)
    }
}

/// A complex number of about 100 bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exact {
    re: DoubleDouble,
    im: DoubleDouble,
}

impl Exact {
    pub fn new(re: f64, im: f64) -> Self {
        Self { re: DoubleDouble::new(re, 0.0), im: DoubleDouble::new(im, 0.0) }
    }

    pub fn conjugate(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    pub fn real(self) -> Self {
        Self { re: self.re, im: DoubleDouble::default() }
    }

    pub fn distance(self, (re, im): (f64, f64)) -> f64 {
        let difference = self + Self::new(-re, -im);
        difference.re.high.hypot(difference.im.high)
    }
}

impl Add for Exact {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Mul for Exact {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re + -(self.im * other.im), im: self.re * other.im + self.im * other.re }
    }
}

/// exp(-2 pi i `power` / `order`), by its series.
pub fn root(order: usize, power: usize) -> Exact {
    let angle = DoubleDouble::TAU * DoubleDouble::new(-(power as f64), 0.0) / order as f64;
    (1..60).rev().fold(Exact::default(), |rest, n| {
        Exact::new(1.0, 0.0) + rest * Exact { re: DoubleDouble::default(), im: angle / f64::from(n) }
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

    /// The definition's sum, grouped by n modulo the length's smallest prime factor.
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

//! The Fourier transform of one line of values.

use std::fmt;

use rustfft::num_complex::Complex64;

/// The floating-point format of samples, bins and arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// IEEE binary32.
    Single,
    /// IEEE binary64.
    Double,
}

impl Precision {
    /// Size in bytes of one real number.
    pub fn real_bytes(self) -> usize {
        match self {
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    /// Size in bytes of one complex number.
    pub fn complex_bytes(self) -> usize {
        2 * self.real_bytes()
    }

    /// Size in bytes of one complex or real number.
    pub fn element_bytes(self, is_complex: bool) -> usize {
        if is_complex { self.complex_bytes() } else { self.real_bytes() }
    }

    /// The smallest positive normal number.
    pub fn min_normal(self) -> f64 {
        match self {
            Self::Single => f32::MIN_POSITIVE.into(),
            Self::Double => f64::MIN_POSITIVE,
        }
    }

    /// The smallest positive subnormal number.
    pub fn min_positive(self) -> f64 {
        self.min_normal() * self.epsilon()
    }

    /// The largest finite number.
    pub fn max_finite(self) -> f64 {
        match self {
            Self::Single => f32::MAX.into(),
            Self::Double => f64::MAX,
        }
    }

    /// The machine epsilon: the distance from 1 to the next number.
    pub fn epsilon(self) -> f64 {
        match self {
            Self::Single => f32::EPSILON.into(),
            Self::Double => f64::EPSILON,
        }
    }

    /// The power of two that scales `magnitude` into [1/2, 1). A zero or subnormal magnitude counts as the smallest
    /// normal number.
    #[inline]
    pub fn unit_scale(self, magnitude: f64) -> f64 {
        let normal = magnitude.max(self.min_normal()).min(self.max_finite());
        0.5 / f64::from_bits(normal.to_bits() & f64::INFINITY.to_bits())
    }

    /// The exponent of the largest power of two that is at most `magnitude`, within the range of normal numbers.
    #[inline]
    pub fn exponent(self, magnitude: f64) -> i32 {
        (magnitude.max(self.min_normal()).min(self.max_finite()).to_bits() >> 52) as i32 - 1023
    }

    /// The little-endian bytes of `values`, rounded to this precision.
    pub fn encode(self, values: &[Complex64]) -> Vec<u8> {
        self.encode_real(values.iter().flat_map(|value| [value.re, value.im]))
    }

    /// Like [`Self::encode`], for real numbers.
    pub fn encode_real(self, numbers: impl IntoIterator<Item = f64>) -> Vec<u8> {
        let numbers = numbers.into_iter();
        match self {
            Self::Single => numbers.flat_map(|number| (number as f32).to_le_bytes()).collect(),
            Self::Double => numbers.flat_map(f64::to_le_bytes).collect(),
        }
    }

    /// The bit pattern of `value`, rounded to this precision.
    #[inline]
    pub fn bits(self, value: f64) -> u64 {
        match self {
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "f{}", 8 * self.real_bytes())
    }
}

/// Whether the samples are real or complex. Bins are always complex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// N complex samples and N bins.
    Complex,
    /// N real samples and N/2 + 1 bins.
    Real,
}

/// The direction of a transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Samples to bins, with exp(-2 pi i k n / N).
    Forward,
    /// Bins to samples, with exp(+2 pi i k n / N).
    Inverse,
}

/// The transform of one line, in either direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transform {
    /// Real or complex samples.
    pub domain: Domain,
    /// The floating-point format.
    pub precision: Precision,
    /// Number of samples in a line, at least 1.
    pub length: usize,
}

impl Transform {
    /// Number of bins in a line.
    pub fn bins(self) -> usize {
        match self.domain {
            Domain::Complex => self.length,
            Domain::Real => self.length / 2 + 1,
        }
    }

    /// Whether pairs of real samples are transformed as one complex point.
    pub fn is_packed(self) -> bool {
        self.domain == Domain::Real && self.length.is_multiple_of(2)
    }

    /// The length of the complex FFT that computes this transform: half the length for a packed real line.
    pub fn points(self) -> usize {
        if self.is_packed() { self.length / 2 } else { self.length }
    }
}

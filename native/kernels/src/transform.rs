//! What is computed for one row.

use std::fmt;

/// The floating-point format of samples, bins and arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// IEEE binary32.
    Single,
    /// IEEE binary64.
    Double,
}

impl Precision {
    /// Bytes in one real number.
    pub fn real_bytes(self) -> usize {
        match self {
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    /// Bytes in one complex number.
    pub fn complex_bytes(self) -> usize {
        2 * self.real_bytes()
    }

    /// `values` as a device stores them.
    pub fn encode(self, values: &[f64]) -> Vec<u8> {
        match self {
            Self::Single => values.iter().flat_map(|&value| (value as f32).to_le_bytes()).collect(),
            Self::Double => values.iter().flat_map(|value| value.to_le_bytes()).collect(),
        }
    }

    /// The bit pattern of `value`, rounded to this precision.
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

/// What the samples are. Bins are always complex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// N complex samples and N bins.
    Complex,
    /// N real samples and N/2 + 1 bins.
    Real,
}

/// Which way a transform runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Samples to bins, with exp(-2 pi i k n / N).
    Forward,
    /// Bins to samples, with exp(+2 pi i k n / N).
    Inverse,
}

/// The transform of one row, in either direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transform {
    /// Real or complex samples.
    pub domain: Domain,
    /// The number format.
    pub precision: Precision,
    /// Samples in a row, at least 1.
    pub length: usize,
}

impl Transform {
    /// Bins in a row.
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

    /// The length of the complex transform that does the work.
    pub fn points(self) -> usize {
        if self.is_packed() { self.length / 2 } else { self.length }
    }

    /// Bytes in a row of samples.
    pub fn sample_row_bytes(self) -> usize {
        match self.domain {
            Domain::Complex => self.length * self.precision.complex_bytes(),
            Domain::Real => self.length * self.precision.real_bytes(),
        }
    }

    /// Bytes in a row of bins.
    pub fn bin_row_bytes(self) -> usize {
        self.bins() * self.precision.complex_bytes()
    }

    /// Bytes in a row of the input and in a row of the output.
    pub fn row_bytes(self, direction: Direction) -> (usize, usize) {
        match direction {
            Direction::Forward => (self.sample_row_bytes(), self.bin_row_bytes()),
            Direction::Inverse => (self.bin_row_bytes(), self.sample_row_bytes()),
        }
    }
}

/// The problem string of tests and benchmarks: `r2c:f64:4096`.
impl fmt::Display for Transform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.domain {
            Domain::Complex => "c2c",
            Domain::Real => "r2c",
        };
        write!(formatter, "{kind}:{}:{}", self.precision, self.length)
    }
}

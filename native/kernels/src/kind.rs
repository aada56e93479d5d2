//! The kinds of 1-D transform, and the FFT that computes each.

use std::fmt;

use crate::{Direction, Domain, InOut, Precision, Transform};

/// The basis functions of a real-to-real transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TrigKind {
    /// The DCT.
    Cosine,
    /// The DST.
    Sine,
}

/// The type of a DCT or DST.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are the usual numbers")]
pub enum Variant {
    One = 1,
    Two,
    Three,
    Four,
}

/// A DCT or DST as SciPy defines it, unscaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trigonometric {
    /// Whether the transform is a DCT or a DST.
    pub basis: TrigKind,
    /// The transform's type, I to IV.
    pub variant: Variant,
    /// Whether the end points are weighted so that the matrix is a multiple of an orthogonal one.
    pub is_orthogonal: bool,
}

impl Trigonometric {
    /// The inverse of this transform, up to the factor [`TransformKind::period`].
    pub fn inverse(self) -> Self {
        let variant = match self.variant {
            Variant::Two => Variant::Three,
            Variant::Three => Variant::Two,
            own_inverse => own_inverse,
        };
        Self { variant, ..self }
    }
}

/// An unscaled transform of any length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TransformKind {
    /// A DFT.
    Fourier(Domain, Direction),
    /// A DCT or DST.
    Trigonometric(Trigonometric),
}

impl TransformKind {
    /// Whether the input and the output are complex.
    pub fn is_complex(self) -> InOut<bool> {
        match self {
            Self::Fourier(Domain::Complex, _) => InOut::new(true, true),
            Self::Fourier(Domain::Real, Direction::Forward) => InOut::new(false, true),
            Self::Fourier(Domain::Real, Direction::Inverse) => InOut::new(true, false),
            Self::Trigonometric(_) => InOut::new(false, false),
        }
    }

    /// The factor by which this transform followed by its inverse scales a line of `length`.
    pub fn period(self, length: usize) -> usize {
        match self {
            Self::Fourier(..) => length,
            Self::Trigonometric(Trigonometric { basis, variant: Variant::One, .. }) => match basis {
                TrigKind::Cosine => 2 * (length - 1),
                TrigKind::Sine => 2 * (length + 1),
            },
            Self::Trigonometric(_) => 2 * length,
        }
    }
}

impl fmt::Display for TransformKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fourier(Domain::Complex, _) => write!(formatter, "c2c"),
            Self::Fourier(Domain::Real, Direction::Forward) => write!(formatter, "r2c"),
            Self::Fourier(Domain::Real, Direction::Inverse) => write!(formatter, "c2r"),
            Self::Trigonometric(Trigonometric { basis, variant, .. }) => {
                write!(
                    formatter,
                    "{}{}",
                    if *basis == TrigKind::Cosine { "dct" } else { "dst" },
                    *variant as u8
                )
            }
        }
    }
}

/// A 1-D transform of a given kind, precision and length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineTransform {
    /// The kind of transform.
    pub kind: TransformKind,
    /// The floating-point format.
    pub precision: Precision,
    /// Number of samples in a line: at least 1, and at least 2 for a DCT of type I.
    pub length: usize,
}

impl LineTransform {
    /// The FFT that computes this transform. A DCT or DST permutes the FFT's input and applies twiddle factors to
    /// its output.
    pub fn core(self) -> (Transform, Direction) {
        let Self { kind, precision, length } = self;
        let (domain, direction, length) = match kind {
            TransformKind::Fourier(domain, direction) => (domain, direction, length),
            TransformKind::Trigonometric(Trigonometric { variant, .. }) => match variant {
                Variant::One => (Domain::Real, Direction::Forward, kind.period(length)),
                Variant::Two => (Domain::Real, Direction::Forward, length),
                Variant::Three => (Domain::Real, Direction::Inverse, length),
                Variant::Four if length.is_multiple_of(2) => {
                    (Domain::Complex, Direction::Forward, length / 2)
                }
                Variant::Four => (Domain::Complex, Direction::Forward, length),
            },
        };
        (Transform { domain, precision, length }, direction)
    }

    /// The transform of [`Self::core`], without its direction.
    pub(crate) fn core_transform(self) -> Transform {
        let (transform, _) = self.core();
        transform
    }

    /// Number of elements in a full input line and a full output line.
    pub fn counts(self) -> InOut<usize> {
        match self.kind {
            TransformKind::Fourier(Domain::Real, Direction::Forward) => {
                InOut::new(self.length, self.length / 2 + 1)
            }
            TransformKind::Fourier(Domain::Real, Direction::Inverse) => {
                InOut::new(self.length / 2 + 1, self.length)
            }
            _ => InOut::new(self.length, self.length),
        }
    }

    /// Size in bytes of one input element and one output element.
    pub fn element_bytes(self) -> InOut<usize> {
        self.kind.is_complex().map(|is_complex| self.precision.element_bytes(is_complex))
    }
}

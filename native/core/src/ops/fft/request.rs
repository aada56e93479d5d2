//! What a caller asks of an FFT, a DCT or a DST, before any of it is checked.

use warpfft_kernels::{Direction, Domain, Precision, TransformKind, TrigKind, Trigonometric, Variant};

use super::Shape;

/// The kind of transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// The DFT of complex or real samples.
    Fourier(Domain),
    /// A DCT or DST, whose bins are real.
    Trigonometric(TrigKind, Variant),
}

/// Which direction carries the factor 1 / N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Norm {
    /// The inverse transform has the factor.
    Backward,
    /// Each direction has 1 / sqrt(N), and a DCT or DST is orthogonal.
    Ortho,
    /// The forward transform has the factor.
    Forward,
}

/// Whose kernels run on a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Engine {
    /// The kernels that this library generates.
    BuiltIn,
    /// NVIDIA's cuFFT.
    CuFft,
}

/// How the recipes of generated kernels are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effort {
    /// By a cost model of the GPU.
    Estimate,
    /// By timing the model's best few candidates.
    Measure,
}

/// A batch of transforms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FftRequest {
    /// The kind of transform.
    pub family: Family,
    /// The floating-point format.
    pub precision: Precision,
    /// The shape and layout of one item of the batch.
    pub shape: Shape,
    /// The most items in one call. `None` stands for any count, or for one item if the shape has a layout.
    pub batch: Option<usize>,
    /// The scaling of the results.
    pub norm: Norm,
    /// Whose kernels run on a GPU.
    pub engine: Engine,
    /// How the recipes of generated kernels are chosen.
    pub effort: Effort,
}

impl Family {
    /// The unscaled forward transform, with the default norm.
    pub fn forward(self) -> TransformKind {
        self.kind(Direction::Forward, Norm::Backward)
    }

    /// The unscaled transform in one direction.
    pub(super) fn kind(self, direction: Direction, norm: Norm) -> TransformKind {
        match self {
            Family::Fourier(domain) => TransformKind::Fourier(domain, direction),
            Family::Trigonometric(basis, variant) => {
                let forward = Trigonometric { basis, variant, is_orthogonal: norm == Norm::Ortho };
                TransformKind::Trigonometric(if direction == Direction::Forward {
                    forward
                } else {
                    forward.inverse()
                })
            }
        }
    }
}

impl FftRequest {
    /// The factor on every output, where an unscaled round trip would multiply the samples by `period`.
    pub(super) fn scale(&self, direction: Direction, period: f64) -> f64 {
        match (self.norm, direction) {
            (Norm::Ortho, _) => period.recip().sqrt(),
            (Norm::Backward, Direction::Inverse) | (Norm::Forward, Direction::Forward) => period.recip(),
            _ => 1.0,
        }
    }
}

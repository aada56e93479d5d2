//! What a caller asks for, before any of it is checked.

use warpfft_kernels::{TrigKind, Variant};

use crate::{Device, Domain, Precision, Shape, Short};

/// The kind of transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// The DFT of complex or real samples.
    Fourier(Domain),
    /// A DCT or DST. Its bins are real.
    Trigonometric(TrigKind, Variant),
}

/// Which direction carries the factor 1 / N.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    /// The inverse.
    Backward,
    /// Each has 1 / sqrt(N), and a DCT or DST is orthogonal.
    Ortho,
    /// The forward transform.
    Forward,
}

/// Whose kernels run on a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Ours.
    BuiltIn,
    /// NVIDIA's.
    CuFft,
}

/// How the recipes of our GPU kernels are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// By a model of the GPU.
    Estimate,
    /// By timing the model's best few.
    Measure,
}

/// A batch of transforms and how to run it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// What is computed.
    pub family: Family,
    /// The number format.
    pub precision: Precision,
    /// One item of the batch.
    pub shape: Shape,
    /// The most items in one call. `None`: any count, or one if the shape has a layout.
    pub batch: Option<usize>,
    /// The scaling.
    pub norm: Norm,
    /// Where to run. With none the plan chooses, and several share the items of a call on host memory.
    pub devices: Short<Device>,
    /// The most threads that work on a call. `None`: one for each processor.
    pub threads: Option<usize>,
    /// The most bytes of staging and scratch on a GPU for a call on host memory. `None`: what is free.
    pub memory_budget: Option<usize>,
    /// The calls over which a choice of device spreads what it sets up. `None`: many for a plan, one for the cache.
    pub expected_calls: Option<usize>,
    /// Whose kernels.
    pub engine: Engine,
    /// How they are chosen.
    pub effort: Effort,
}

#[cfg(test)]
impl Request {
    /// Any count of complex rows, with every default.
    pub(crate) fn rows(length: usize) -> Self {
        Self {
            family: Family::Fourier(Domain::Complex),
            precision: Precision::Single,
            shape: Shape::row(length),
            batch: None,
            norm: Norm::Backward,
            devices: Short::new(),
            threads: None,
            memory_budget: None,
            expected_calls: None,
            engine: Engine::BuiltIn,
            effort: Effort::Estimate,
        }
    }
}

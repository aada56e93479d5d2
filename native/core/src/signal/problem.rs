//! A request about signals, validated once.

use warpfft_kernels::Task;

use super::{
    Analysis, Filtering, FrameLayout, SignalOperation, SignalRequest, Synthesis, filtering, spectral,
};
use crate::error::require;
use crate::{Precision, Result};

/// The most values in a channel's input or output.
const MAX_VALUES: usize = 1 << 48;

/// All that an engine's kernels and tables depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    Analysis(Analysis),
    Synthesis(Synthesis),
    Filtering(Filtering),
}

impl Work {
    /// The bare transforms that each frame goes through.
    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        let tasks = match self {
            Self::Analysis(analysis) => {
                [Some(&analysis.task), (self.inputs() == 2).then_some(&analysis.task)]
            }
            Self::Synthesis(synthesis) => [Some(&synthesis.task), None],
            Self::Filtering(filtering) => [Some(&filtering.forward), Some(&filtering.inverse)],
        };
        tasks.into_iter().flatten()
    }

    pub fn precision(&self) -> Precision {
        self.tasks().next().expect("all work has a transform").precision
    }

    /// The signals that it reads.
    pub fn inputs(&self) -> usize {
        if matches!(self, Self::Analysis(analysis) if analysis.is_paired()) { 2 } else { 1 }
    }
}

/// The work and a channel's frame layout, with the constants as a request describes them.
pub(super) struct SignalProblem<'a> {
    pub work: Work,
    pub layout: FrameLayout,
    pub constants: Recipe<'a>,
}

/// How the constants are made.
pub(super) enum Recipe<'a> {
    /// The weights of a window.
    Weights(Vec<f64>),
    Gains(filtering::Gains<'a>),
}

impl<'a> SignalProblem<'a> {
    pub fn new(request: &SignalRequest<'a>) -> Result<Self> {
        check_length("signal", request.length)?;
        match request.operation {
            SignalOperation::Spectral(choices) => spectral::problem(request, &choices),
            SignalOperation::Convolution(choices) => filtering::convolution(request, choices),
            SignalOperation::Analytic => filtering::analytic(request),
            SignalOperation::Resample(length) => filtering::resampling(request, length),
        }
    }
}

pub(super) fn check_length(name: &str, values: usize) -> Result<()> {
    require!(values > 0, "The {name} is empty. It must hold at least 1 value.");
    require!(
        values <= MAX_VALUES,
        "The {name} must hold at most {MAX_VALUES} values for a channel, but holds more."
    );
    Ok(())
}

//! A validated request about signals.

use std::sync::Arc;

use warpfft_kernels::{InOut, Problem};

use super::constants::Constants;
use super::filtering::{self, Filtering};
use super::footprint::Footprint;
use super::spectral::{self, Analysis, Synthesis};
use super::{SignalKind, SignalRequest};
use crate::Result;
use crate::error::require;
use crate::ops::polyphase::PolyphaseFilter;
use crate::plan::Layout;

/// The most elements in a channel's input or output.
const MAX_ELEMENTS: usize = 1 << 48;

/// All that the kernels and twiddle tables of an operation depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Algorithm {
    Analysis(Analysis),
    Synthesis(Synthesis),
    Filtering(Box<Filtering>),
}

impl Algorithm {
    /// Whether the inputs and the outputs are signals, and not spectra.
    pub fn holds_samples(&self) -> InOut<bool> {
        InOut::new(!matches!(self, Self::Synthesis(_)), !matches!(self, Self::Analysis(_)))
    }

    /// The unfused transforms that each frame goes through.
    pub fn transforms(&self) -> Vec<&Problem> {
        match self {
            Self::Analysis(analysis) => vec![&analysis.transform; analysis.input_count()],
            Self::Synthesis(synthesis) => vec![&synthesis.transform],
            Self::Filtering(filtering) => vec![&filtering.forward, &filtering.inverse],
        }
    }
}

/// An algorithm, with the values that can differ between plans that share its kernels.
pub(super) struct SignalProblem {
    pub algorithm: Algorithm,
    /// The arrays and frames of a channel of the requested length.
    pub layout: Layout,
    pub constants: Constants,
    /// The factor on the transform of a frame, before any averaging.
    frame_scale: f64,
    /// For a convolution in which a sample does not reach every output, which samples each output depends on.
    pub footprint: Option<Footprint>,
    /// For a convolution that direct sums may compute instead, its filter.
    pub direct_filter: Option<Arc<PolyphaseFilter>>,
}

impl SignalProblem {
    /// Validates `request`, and computes its window or its filter's spectrum on at most `threads` threads.
    pub fn new(request: &SignalRequest, constants: &[u8], threads: usize) -> Result<Self> {
        match request.kind {
            SignalKind::Spectral(spectral) => {
                spectral::problem(request, &spectral, &bytemuck::pod_collect_to_vec(constants))
            }
            SignalKind::Convolution(convolution) => {
                filtering::convolution(request, &convolution, constants, threads)
            }
            SignalKind::Analytic => filtering::analytic(request),
            SignalKind::Resampling { new_length } => filtering::resampling(request, new_length),
        }
    }

    /// A problem with no footprint and no direct form.
    pub fn from_parts(algorithm: Algorithm, layout: Layout, constants: Constants, frame_scale: f64) -> Self {
        Self { algorithm, layout, constants, frame_scale, footprint: None, direct_filter: None }
    }

    /// The factor on each transform of a call with that layout. Where powers are summed, it makes their sum a mean.
    pub fn scale(&self, layout: &Layout) -> f64 {
        if layout.sums_frames() { self.frame_scale / (layout.frames as f64).sqrt() } else { self.frame_scale }
    }
}

/// Refuses an array of a channel, which messages call `noun`, if it is empty or too long.
pub(in crate::ops) fn check_length(parameter: &'static str, noun: &str, length: usize) -> Result<()> {
    require!(length > 0, parameter, "The {noun} is empty. It must hold at least 1 value.");
    require!(
        length <= MAX_ELEMENTS,
        parameter,
        "The {noun} must hold at most {MAX_ELEMENTS} values for a channel, but holds more."
    );
    Ok(())
}

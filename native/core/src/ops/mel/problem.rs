//! A validated request for mel features, with its weights.

use std::f64::consts::LN_10;

use warpfft_kernels::mel::{FilterBank, FrameSteps, Logarithm};
use warpfft_kernels::{Direction, Domain, InOut, Problem, TransformKind};

use super::filters::{Filter, cepstrum_matrix, mel_filters};
use super::request::{Level, MelRequest};
use crate::Result;

/// All that the kernels depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MelShape {
    /// The unfused transform of a frame.
    pub transform: Problem,
    pub hop: usize,
    pub steps: FrameSteps,
    pub bank: FilterBank,
    /// Whether a frame's levels end with that of its energy.
    pub has_energy: bool,
}

pub(super) struct MelProblem {
    pub request: MelRequest,
    pub shape: MelShape,
    /// The window times the factor on the samples.
    pub window: Vec<f64>,
    pub filters: Vec<Filter>,
    /// `None` if the filters' sums are the result.
    pub logarithm: Option<Logarithm>,
    /// The most by which a level may lie below the highest of its clip, in the unit of the levels.
    pub level_range: Option<f64>,
    /// For MFCCs, the matrix that has a row for each coefficient and a column for each level.
    pub cepstrum: Option<Vec<f64>>,
}

impl MelProblem {
    pub fn new(request: &MelRequest, custom_weights: &[f64]) -> Result<Self> {
        request.check()?;
        let MelRequest { precision, transform_length, is_detrended, is_magnitude, .. } = *request;
        let window = request.window.weights(custom_weights)?.map(|weight| weight * *request.sample_scale);

        let decibel_factor = if is_magnitude { 20.0 } else { 10.0 } / LN_10;
        let logarithm = |factor, offset| Some(Logarithm { floor: *request.floor, factor, offset });
        let logarithm = match request.level {
            Level::Linear if request.cepstrum.is_none() => None,
            Level::Linear | Level::Decibels => logarithm(decibel_factor, 0.0),
            Level::NaturalLog => logarithm(1.0, 0.0),
            Level::Whisper => logarithm(0.25 / LN_10, 1.0),
        };
        let level_range = logarithm
            .zip(request.dynamic_range)
            .map(|(logarithm, decibels)| *decibels / decibel_factor * logarithm.factor);

        let filters = mel_filters(request);
        let bins = transform_length / 2 + 1;
        let shape = MelShape {
            transform: Problem::dense(
                TransformKind::Fourier(Domain::Real, Direction::Forward),
                precision,
                &[transform_length],
                InOut::new(&[request.window.length], &[bins]),
            ),
            hop: request.hop,
            steps: FrameSteps { is_detrended, has_pre_emphasis: *request.pre_emphasis != 0.0, is_magnitude },
            bank: FilterBank {
                bins,
                widths: filters.iter().map(|filter| filter.weights.len()).collect(),
                is_logarithmic: logarithm.is_some(),
            },
            has_energy: request.cepstrum.is_some_and(|cepstrum| cepstrum.has_energy),
        };
        let cepstrum = request.cepstrum.map(|cepstrum| cepstrum_matrix(request, cepstrum));
        Ok(Self {
            request: *request,
            shape,
            window: window.collect(),
            filters,
            logarithm,
            level_range,
            cepstrum,
        })
    }

    /// The count of samples in a frame.
    pub fn segment(&self) -> usize {
        self.window.len()
    }

    /// The count of a frame's levels, that of its energy included.
    pub fn bands(&self) -> usize {
        self.filters.len() + usize::from(self.shape.has_energy)
    }

    /// The count of a frame's results.
    pub fn features(&self) -> usize {
        self.request.cepstrum.map_or(self.filters.len(), |cepstrum| cepstrum.coefficients)
    }

    /// The factor that takes a frame's sum of squares to its energy.
    pub fn energy_scale(&self) -> f64 {
        self.request.sample_scale.powi(2)
    }

    /// The size of the weights.
    pub fn held_bytes(&self) -> usize {
        let filter_weights: usize = self.shape.bank.widths.iter().sum();
        size_of::<f64>() * (self.window.len() + filter_weights + self.cepstrum.as_ref().map_or(0, Vec::len))
    }

    /// The steps of a frame in words, where `transform` describes its transform.
    pub fn recipe(&self, transform: &str) -> String {
        let range = match self.level_range {
            Some(_) => "; then a floor below each clip's maximum, which a stream leaves out",
            None => "",
        };
        let cepstrum = if self.cepstrum.is_some() { "; then a DCT as a matrix product" } else { "" };
        format!("{transform}; then {} mel filters{range}{cepstrum}", self.filters.len())
    }
}

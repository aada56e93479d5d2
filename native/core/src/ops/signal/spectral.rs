//! Estimates from windowed frames, with SciPy's conventions.

use std::f64::consts::SQRT_2;

use warpfft_kernels::signal::{BinFormat, MIN_WEIGHT, SpectrumSteps, headroom};
use warpfft_kernels::{Direction, Domain, InOut, Problem, Transform, TransformKind};

use super::constants::Constants;
use super::frame_layout::{COHERENCE, REFERENCE, RESPONSES, TRANSFER, X, Y, channel_layout};
use super::problem::{Algorithm, SignalProblem, check_length};
use super::window::MAX_SEGMENT;
use super::{Estimate, Scaling, SignalRequest, Spectral, Window, WindowShape};
use crate::Result;
use crate::backend::cpu::HostMemory;
use crate::error::require;
use crate::ops::check_sample_rate;
use crate::plan::{ArrayLayout, Coverage, Layout, Role};

/// The index of the transfer function among the arrays of [`Average::Transfer`].
pub(super) const TRANSFER_INDEX: usize = 2;

/// What is averaged over a channel's frames.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Average {
    Power,
    Cross,
    Coherence,
    Transfer,
}

impl Average {
    /// Whether the results are quotients of the sums, for which each signal may have any scale.
    pub fn is_quotient(self) -> bool {
        matches!(self, Self::Coherence | Self::Transfer)
    }

    /// The count of real numbers that are summed for a bin: the power, or conj(X) Y, or that and both powers.
    pub fn sums_per_bin(self) -> usize {
        match self {
            Self::Power => 1,
            Self::Cross => 2,
            Self::Coherence | Self::Transfer => 4,
        }
    }
}

/// From signals to the spectra of their frames.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Analysis {
    /// The unfused transform of a frame.
    pub transform: Problem,
    /// What is done to each frame before and after its transform.
    pub steps: SpectrumSteps,
    pub hop: usize,
    /// Whether the frames extend past the signal's ends.
    pub is_padded: bool,
    pub average: Option<Average>,
}

impl Analysis {
    pub fn line(&self) -> Transform {
        let domain = if self.transform.kind.is_complex().input { Domain::Complex } else { Domain::Real };
        Transform { domain, precision: self.transform.precision, length: self.transform.axes[0].length }
    }

    /// The count of samples in a frame.
    pub fn segment(&self) -> usize {
        self.transform.input.distance
    }

    /// The count of signals that are read.
    pub fn input_count(&self) -> usize {
        if self.average.is_some_and(|average| average != Average::Power) { 2 } else { 1 }
    }

    /// The indices of the signals X and Y among the inputs. The first input always has a signal for each channel.
    pub fn input_indices(&self) -> [usize; 2] {
        if self.average == Some(Average::Transfer) { [1, 0] } else { [0, 1] }
    }

    /// The layout for channels of `length` samples.
    pub fn layout(&self, length: usize) -> Result<Layout> {
        let segment = self.segment();
        let bins = self.line().bins();
        let precision = self.transform.precision;
        let frames = frame_count(length, segment, self.hop, self.is_padded)?;
        let input = ArrayLayout {
            step: self.hop,
            span: segment,
            lead: if self.is_padded { segment / 2 } else { 0 },
            ..ArrayLayout::contiguous(&Role::INPUT, self.transform.element_bytes().input, length)
        };

        let output_length = if self.average.is_some() { bins } else { frames.saturating_mul(bins) };
        check_length("length", "result", output_length)?;
        let is_complex =
            self.steps.bin_format == BinFormat::Complex && !self.average.is_some_and(Average::is_quotient);
        let output = ArrayLayout {
            step: if self.average.is_some() { 0 } else { bins },
            span: bins,
            ..ArrayLayout::contiguous(&Role::DESTINATION, precision.element_bytes(is_complex), output_length)
        };
        Ok(match self.average {
            None | Some(Average::Power) => channel_layout(&[input, output], frames, precision),
            Some(Average::Transfer) => {
                let arrays = [
                    ArrayLayout { role: &RESPONSES, ..input },
                    ArrayLayout { role: &REFERENCE, coverage: Coverage::SharedInput, ..input },
                    ArrayLayout { role: &TRANSFER, element_bytes: precision.complex_bytes(), ..output },
                    ArrayLayout { role: &COHERENCE, ..output },
                ];
                channel_layout(&arrays, frames, precision)
            }
            Some(Average::Cross | Average::Coherence) => channel_layout(
                &[ArrayLayout { role: &X, ..input }, ArrayLayout { role: &Y, ..input }, output],
                frames,
                precision,
            ),
        })
    }
}

/// From the spectra of padded frames to their signals. In its layout, a frame is one hop of the output, and reads every
/// spectrum that contributes to that hop.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Synthesis {
    /// The transform from one spectrum to its samples.
    pub transform: Problem,
    pub hop: usize,
}

impl Synthesis {
    /// The count of samples that one spectrum contributes to.
    pub fn segment(&self) -> usize {
        self.transform.output.distance
    }

    pub fn bins(&self) -> usize {
        self.transform.input.distance
    }

    /// The layout for results of `length` samples.
    pub fn layout(&self, length: usize) -> Result<Layout> {
        let segment = self.segment();
        let bins = self.bins();
        let hop = self.hop;
        let element_bytes = self.transform.element_bytes();
        let input_length = frame_count(length, segment, hop, true)?.saturating_mul(bins);
        check_length("length", "STFT", input_length)?;
        let spectra_before = (segment - 1 - segment / 2) / hop;
        let spectra_after = (segment / 2).div_ceil(hop);
        let input = ArrayLayout {
            step: bins,
            span: (spectra_before + 1 + spectra_after) * bins,
            lead: spectra_before * bins,
            ..ArrayLayout::contiguous(&Role::INPUT, element_bytes.input, input_length)
        };
        let output = ArrayLayout {
            step: hop,
            span: hop,
            ..ArrayLayout::contiguous(&Role::DESTINATION, element_bytes.output, length)
        };
        Ok(channel_layout(&[input, output], length.div_ceil(hop), self.transform.precision))
    }
}

pub(super) fn problem(
    request: &SignalRequest,
    spectral: &Spectral,
    custom_weights: &[f64],
) -> Result<SignalProblem> {
    check(spectral, custom_weights)?;
    let Spectral { estimate, window, overlap, transform_length: length, is_detrended, .. } = *spectral;
    let segment = window.length;
    let hop = segment - overlap;
    let is_padded = matches!(estimate, Estimate::Stft | Estimate::InverseStft);
    frame_count(request.length, segment, hop, is_padded)?;
    let mut weights = normalised_weights(window, custom_weights)?;
    let scale = bin_scale(spectral, &weights)?;

    let SignalRequest { domain, precision, .. } = *request;
    let bins = Transform { domain, precision, length }.bins();
    let transform = |direction, input, output| {
        Problem::dense(
            TransformKind::Fourier(domain, direction),
            precision,
            &[length],
            InOut::new(&[input], &[output]),
        )
    };
    // A one-sided spectrum multiplies each bin by a factor that accounts for its negative frequency.
    let (bin_format, average, one_sided_factor) = match estimate {
        Estimate::InverseStft => {
            require!(
                !is_detrended,
                "options",
                "A detrended STFT cannot be inverted, since its frames have lost their means."
            );
            check_invertible(&weights, hop)?;
            let synthesis = Synthesis { transform: transform(Direction::Inverse, bins, segment), hop };
            let layout = synthesis.layout(request.length)?;
            let constants = Constants::window(&weights, precision)?;
            let scale = (scale * length as f64).recip();
            return Ok(SignalProblem::from_parts(Algorithm::Synthesis(synthesis), layout, constants, scale));
        }
        Estimate::Stft => (BinFormat::Complex, None, None),
        Estimate::Spectrogram(format @ (BinFormat::Complex | BinFormat::Magnitude)) => (format, None, None),
        Estimate::Spectrogram(format) => (format, None, Some(SQRT_2)),
        Estimate::Amplitude => (BinFormat::Magnitude, None, Some(2.0)),
        Estimate::Welch => (BinFormat::Power, Some(Average::Power), Some(SQRT_2)),
        Estimate::Cross => (BinFormat::Complex, Some(Average::Cross), Some(SQRT_2)),
        Estimate::Coherence => (BinFormat::Complex, Some(Average::Coherence), None),
        Estimate::Transfer => (BinFormat::Complex, Some(Average::Transfer), None),
    };
    let one_sided_factor = one_sided_factor.filter(|_| domain == Domain::Real);
    let steps = SpectrumSteps { is_detrended, bin_format, halves_ends: one_sided_factor.is_some() };
    let analysis =
        Analysis { transform: transform(Direction::Forward, segment, bins), steps, hop, is_padded, average };
    let layout = analysis.layout(request.length)?;

    // Samples are multiplied by the headroom before their transform: by the detrending, or else through the window.
    // A quotient is scale-free, so there the headroom is not undone.
    let headroom = headroom(segment);
    if !is_detrended {
        weights.iter_mut().for_each(|weight| *weight *= headroom);
    }
    let scale = if average.is_some_and(Average::is_quotient) {
        1.0
    } else {
        scale * one_sided_factor.unwrap_or(1.0) / headroom
    };
    Ok(SignalProblem::from_parts(
        Algorithm::Analysis(analysis),
        layout,
        Constants::window(&weights, precision)?,
        scale,
    ))
}

fn check(spectral: &Spectral, custom_weights: &[f64]) -> Result<()> {
    let Spectral { window, overlap, transform_length: length, sample_rate, .. } = *spectral;
    let segment = window.length;
    window.check(custom_weights)?;
    require!(
        overlap < segment,
        "options",
        "The overlap must be below the segment's {segment} samples, but is {overlap}."
    );
    require!(
        length >= segment,
        "options",
        "The transform must not be shorter than the window's {segment} samples, but its length is {length}."
    );
    require!(
        length <= MAX_SEGMENT,
        "options",
        "The transform's length must be at most {MAX_SEGMENT}, but is {length}."
    );
    check_sample_rate("options", *sample_rate)
}

fn frame_count(length: usize, segment: usize, hop: usize, is_padded: bool) -> Result<usize> {
    check_length("length", "signal", length)?;
    if is_padded {
        return Ok((length - segment % 2).div_ceil(hop) + 1);
    }
    require!(
        length >= segment,
        "options",
        "The segment must not be longer than the signal's {length} samples, but has {segment}."
    );
    Ok((length - segment) / hop + 1)
}

/// The window's weights, divided by the largest. No result depends on a window's scale.
fn normalised_weights(window: Window, custom_weights: &[f64]) -> Result<Vec<f64>> {
    HostMemory::probe(2 * window.length * size_of::<f64>())?;
    let mut weights: Vec<f64> = window.weights(custom_weights)?.collect();
    let peak = weights.iter().fold(0.0, |peak: f64, weight| peak.max(weight.abs()));
    require!(
        peak > f64::EPSILON || (peak > 0.0 && window.shape == WindowShape::Custom),
        "options",
        "The window's {} weights are all zero.",
        window.length
    );
    weights.iter_mut().for_each(|weight| *weight /= peak);
    Ok(weights)
}

/// The factor on a frame's bins.
fn bin_scale(spectral: &Spectral, weights: &[f64]) -> Result<f64> {
    if spectral.scaling == Scaling::Density
        || matches!(spectral.estimate, Estimate::Coherence | Estimate::Transfer)
    {
        return Ok((*spectral.sample_rate * pairwise_sum(weights, |weight| weight * weight)).sqrt().recip());
    }
    let sum = pairwise_sum(weights, |weight| weight).abs();
    require!(
        sum > MIN_WEIGHT,
        "options",
        "The window's weights sum to zero, so it has no spectrum scaling. Use density scaling."
    );
    Ok(sum.recip())
}

/// The sum of `term` of each weight. Pairwise summation keeps the rounding error of a long window small.
fn pairwise_sum(weights: &[f64], term: fn(f64) -> f64) -> f64 {
    match weights.split_at(weights.len() / 2) {
        (first, second) if first.len() > 32 => pairwise_sum(first, term) + pairwise_sum(second, term),
        _ => weights.iter().copied().map(term).sum(),
    }
}

/// Checks SciPy's nonzero overlap-add (NOLA) condition.
fn check_invertible(weights: &[f64], hop: usize) -> Result<()> {
    let squared_weight =
        |phase: usize| weights[phase..].iter().step_by(hop).map(|weight| weight * weight).sum::<f64>();
    let lost = (0..hop).filter(|&phase| squared_weight(phase) <= MIN_WEIGHT).count();
    require!(
        lost == 0,
        "options",
        "This window with a hop of {hop} cannot be inverted: {lost} of every {hop} samples have no weight in any \
         frame. Use more overlap, or a window that does not fall to zero."
    );
    Ok(())
}

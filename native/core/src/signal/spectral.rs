//! Estimates from windowed frames, with SciPy's conventions.

use std::f64::consts::SQRT_2;

use warpfft_kernels::signal::MIN_WEIGHT;
use warpfft_kernels::{BinFormat, Fusion, Operation, Task, Transform, headroom};

use super::problem::{Recipe, SignalProblem, check_length};
use super::window::MAX_SEGMENT;
use super::{Estimate, FrameLayout, Scaling, SignalRequest, Spectral, Window, Work};
use crate::error::require;
use crate::host_memory::HostMemory;
use crate::{Direction, Domain, Result};

/// What is averaged over a channel's frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Average {
    Power,
    Cross,
    Coherence,
}

impl Average {
    /// The real numbers that are summed for a bin: the power; or conj(X) Y, for coherence with both powers.
    pub fn sums(self) -> usize {
        match self {
            Self::Power => 1,
            Self::Cross => 2,
            Self::Coherence => 4,
        }
    }
}

/// From signals to the spectra of their frames.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Analysis {
    /// The bare transform of a frame.
    pub task: Task,
    /// What is done to each frame round that.
    pub fusion: Fusion,
    pub hop: usize,
    /// Whether the frames pass the signal's ends.
    pub is_padded: bool,
    pub average: Option<Average>,
}

impl Analysis {
    pub fn line(&self) -> Transform {
        let domain = if self.task.operation.is_complex().0 { Domain::Complex } else { Domain::Real };
        Transform { domain, precision: self.task.precision, length: self.task.axes[0].length }
    }

    pub fn segment(&self) -> usize {
        self.task.input.distance
    }

    /// Whether it reads two signals.
    pub fn is_paired(&self) -> bool {
        matches!(self.average, Some(Average::Cross | Average::Coherence))
    }

    /// The frame layout of a channel of `length` samples, where the transforms of a single frame have `scale`.
    pub fn layout(&self, length: usize, scale: f64) -> Result<FrameLayout> {
        let (segment, bins, precision) = (self.segment(), self.line().bins(), self.task.precision);
        let frames = frame_count(length, segment, self.hop, self.is_padded)?;
        let (step, averaged) = if self.average.is_some() { (0, frames) } else { (bins, 1) };
        let is_complex =
            self.fusion.bin_format == BinFormat::Complex && self.average != Some(Average::Coherence);
        let output = (frames / averaged).saturating_mul(bins);
        check_length("result", output)?;
        Ok(FrameLayout {
            lengths: [length, output],
            bytes: [self.task.element_bytes().0, precision.element_bytes(is_complex)],
            frames,
            steps: [self.hop, step],
            span: segment,
            lead: if self.is_padded { segment / 2 } else { 0 },
            footprint: None,
            scale: scale / (averaged as f64).sqrt(),
        })
    }

    /// The factor for a single frame, from a frame layout.
    pub fn frame_scale(&self, layout: &FrameLayout) -> f64 {
        layout.scale * self.average.map_or(1.0, |_| (layout.frames as f64).sqrt())
    }
}

/// From the spectra of padded frames to their signals. A frame of its frame layout is one hop of the output, and reads
/// every spectrum that reaches that far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Synthesis {
    /// From a spectrum to its frame.
    pub task: Task,
    pub hop: usize,
}

impl Synthesis {
    pub fn segment(&self) -> usize {
        self.task.output.distance
    }

    pub fn bins(&self) -> usize {
        self.task.input.distance
    }

    fn layout(&self, length: usize, scale: f64) -> Result<FrameLayout> {
        let (segment, hop, bins) = (self.segment(), self.hop, self.bins());
        let input = frame_count(length, segment, hop, true)?.saturating_mul(bins);
        check_length("STFT", input)?;
        let (before, after) = ((segment - 1 - segment / 2) / hop, (segment / 2).div_ceil(hop));
        Ok(FrameLayout {
            lengths: [input, length],
            bytes: self.task.element_bytes().into(),
            frames: length.div_ceil(hop),
            steps: [bins, hop],
            span: (before + 1 + after) * bins,
            lead: before * bins,
            footprint: None,
            scale: (scale * self.task.axes[0].length as f64).recip(),
        })
    }
}

pub(super) fn problem<'a>(request: &SignalRequest, choices: &Spectral) -> Result<SignalProblem<'a>> {
    let Spectral { estimate, window, overlap, transform_length: length, is_detrended, rate, .. } = *choices;
    let (segment, is_padded) = (window.length, matches!(estimate, Estimate::Stft | Estimate::InverseStft));
    window.check()?;
    require!(
        overlap < segment,
        "The overlap must be below the segment's {segment} samples, but is {overlap}."
    );
    require!(
        length >= segment,
        "The transform must not be shorter than the window's {segment} samples, but its length is {length}."
    );
    require!(length <= MAX_SEGMENT, "The transform's length must be at most {MAX_SEGMENT}, but is {length}.");
    require!(rate > 0.0 && rate.is_finite(), "The sample rate must be finite and above 0, but is {rate}.");
    let hop = segment - overlap;
    frame_count(request.length, segment, hop, is_padded)?;
    let mut weights = weights(&window)?;
    let scale = scale(choices, &weights)?;

    let line = Transform { domain: request.domain, precision: request.precision, length };
    let task = |direction, counts| {
        Task::dense(Operation::Fourier(line.domain, direction), line.precision, &[length], counts)
    };
    let (samples, bins) = (&[segment][..], &[line.bins()][..]);
    let (bin_format, average, doubling) = match estimate {
        Estimate::InverseStft => {
            require!(
                !is_detrended,
                "A detrended STFT cannot be inverted, since its frames have lost their means."
            );
            check_invertible(&weights, hop)?;
            let synthesis = Synthesis { task: task(Direction::Inverse, [bins, samples]), hop };
            let layout = synthesis.layout(request.length, scale)?;
            return Ok(SignalProblem {
                work: Work::Synthesis(synthesis),
                layout,
                constants: Recipe::Weights(weights),
            });
        }
        Estimate::Stft => (BinFormat::Complex, None, None),
        Estimate::Spectrogram(bin_format @ (BinFormat::Complex | BinFormat::Magnitude)) => {
            (bin_format, None, None)
        }
        Estimate::Spectrogram(bin_format) => (bin_format, None, Some(SQRT_2)),
        Estimate::Amplitude => (BinFormat::Magnitude, None, Some(2.0)),
        Estimate::Welch => (BinFormat::Power, Some(Average::Power), Some(SQRT_2)),
        Estimate::Cross => (BinFormat::Complex, Some(Average::Cross), Some(SQRT_2)),
        Estimate::Coherence => (BinFormat::Complex, Some(Average::Coherence), None),
    };
    let doubling = doubling.filter(|_| line.domain == Domain::Real);
    let fusion = Fusion {
        is_detrended,
        is_windowed: true,
        bin_format,
        halves_ends: doubling.is_some(),
        ..Fusion::default()
    };
    let analysis =
        Analysis { task: task(Direction::Forward, [samples, bins]), fusion, hop, is_padded, average };
    // Samples are multiplied by the headroom before their transform: by the detrending, or else through the window.
    // Coherence is scale-free, so there the headroom is not undone.
    let headroom = headroom(segment);
    if !is_detrended {
        weights.iter_mut().for_each(|weight| *weight *= headroom);
    }
    let scale =
        if estimate == Estimate::Coherence { 1.0 } else { scale * doubling.unwrap_or(1.0) / headroom };
    let layout = analysis.layout(request.length, scale)?;
    Ok(SignalProblem { work: Work::Analysis(analysis), layout, constants: Recipe::Weights(weights) })
}

fn frame_count(length: usize, segment: usize, hop: usize, is_padded: bool) -> Result<usize> {
    check_length("signal", length)?;
    if is_padded {
        return Ok((length - segment % 2).div_ceil(hop) + 1);
    }
    require!(
        length >= segment,
        "The segment must not be longer than the signal's {length} samples, but has {segment}."
    );
    Ok((length - segment) / hop + 1)
}

/// No result depends on a window's size, so its largest weight becomes 1.
fn weights(window: &Window) -> Result<Vec<f64>> {
    HostMemory::probe(2 * window.length * size_of::<f64>())?;
    let mut weights: Vec<f64> = window.weights().collect();
    let peak = weights.iter().fold(0.0, |peak: f64, weight| peak.max(weight.abs()));
    require!(
        peak > f64::EPSILON || (peak > 0.0 && matches!(window.shape, super::WindowShape::Own(_))),
        "The window's {} weights are all zero.",
        window.length
    );
    weights.iter_mut().for_each(|weight| *weight /= peak);
    Ok(weights)
}

/// The factor on a frame's bins.
fn scale(choices: &Spectral, weights: &[f64]) -> Result<f64> {
    if choices.scaling == Scaling::Density || choices.estimate == Estimate::Coherence {
        return Ok((choices.rate * total(weights, |weight| weight * weight)).sqrt().recip());
    }
    let sum = total(weights, |weight| weight).abs();
    require!(
        sum > MIN_WEIGHT,
        "The window's weights sum to zero, so it has no spectrum scaling. Use density scaling."
    );
    Ok(sum.recip())
}

/// In halves, so that the rounding error of a long window stays small.
fn total(weights: &[f64], term: fn(f64) -> f64) -> f64 {
    match weights.split_at(weights.len() / 2) {
        (first, second) if first.len() > 32 => total(first, term) + total(second, term),
        _ => weights.iter().copied().map(term).sum(),
    }
}

/// SciPy's condition of nonzero overlap-add.
fn check_invertible(weights: &[f64], hop: usize) -> Result<()> {
    let cover =
        |phase: usize| weights[phase..].iter().step_by(hop).map(|weight| weight * weight).sum::<f64>();
    let lost = (0..hop).filter(|&phase| cover(phase) <= MIN_WEIGHT).count();
    require!(
        lost == 0,
        "This window with a hop of {hop} cannot be inverted: {lost} of every {hop} samples have no weight in any \
         frame. Use more overlap, or a window that does not fall to zero."
    );
    Ok(())
}

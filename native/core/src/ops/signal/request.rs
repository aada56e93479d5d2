//! What a caller asks of a signal, before any of it is checked.

use std::fmt;

use ordered_float::OrderedFloat;
use warpfft_kernels::signal::BinFormat;
use warpfft_kernels::{Domain, Precision};

use super::Window;

/// What is computed from the spectra of a signal's frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Estimate {
    /// The spectra of frames that are centred on every hop from the first sample on, with zeros beyond both ends.
    Stft,
    /// The signal, from its STFT.
    InverseStft,
    /// The spectra of the frames that lie inside the signal. Powers and decibels of real samples are one-sided.
    Spectrogram(BinFormat),
    /// A spectrogram of magnitudes that is one-sided for real samples, so that a sine reads as its peak amplitude.
    Amplitude,
    /// The mean power of the frames that lie inside the signal.
    Welch,
    /// The mean of conj(X) Y over the frames of two signals.
    Cross,
    /// The squared magnitude of the cross spectrum, divided by both mean powers.
    Coherence,
    /// The H1 estimate, which is the cross spectrum divided by the mean power of a reference that all channels share,
    /// and the coherence with that reference.
    Transfer,
}

/// The unit of a power.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scaling {
    /// Power per unit of frequency.
    Density,
    /// The power of a tone at the bin's centre.
    Spectrum,
}

/// An estimate from windowed frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spectral {
    /// What is computed.
    pub estimate: Estimate,
    /// The window, whose length is that of a frame.
    pub window: Window,
    /// The count of samples that a frame shares with the next.
    pub overlap: usize,
    /// The length that a frame is padded to.
    pub transform_length: usize,
    /// Whether each frame's mean is subtracted.
    pub is_detrended: bool,
    /// The unit of a power.
    pub scaling: Scaling,
    /// The count of samples in a unit of time.
    pub sample_rate: OrderedFloat<f64>,
}

/// The part of a convolution that is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Every output that any sample reaches.
    Full,
    /// The middle of the full result, as large as the signal.
    Same,
    /// The outputs that depend on no padding.
    Valid,
    /// One period of the result for a periodic signal.
    Circular,
}

/// The convolution of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Convolution {
    /// The count of the filter's taps.
    pub taps: usize,
    /// The part of the result that is kept.
    pub mode: Mode,
    /// Whether the filter is reversed and conjugated.
    pub is_correlation: bool,
}

/// What is computed for each channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SignalKind {
    /// Spectra of frames, or the signal from them.
    Spectral(Spectral),
    /// A convolution or a correlation.
    Convolution(Convolution),
    /// The analytic signal of a real one.
    Analytic,
    /// Fourier resampling.
    Resampling {
        /// The count of samples in the result.
        new_length: usize,
    },
}

/// An operation on any count of contiguous channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SignalRequest {
    /// What is computed.
    pub kind: SignalKind,
    /// The floating-point format.
    pub precision: Precision,
    /// Whether the samples are real or complex.
    pub domain: Domain,
    /// The count of samples in a channel.
    pub length: usize,
}

/// The kind, the precision and the length of a channel, such as `welch:f32:48000`.
impl fmt::Display for SignalRequest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            SignalKind::Spectral(spectral) => match spectral.estimate {
                Estimate::Stft => "stft",
                Estimate::InverseStft => "istft",
                Estimate::Spectrogram(_) => "spectrogram",
                Estimate::Amplitude => "amplitude",
                Estimate::Welch => "welch",
                Estimate::Cross => "cross",
                Estimate::Coherence => "coherence",
                Estimate::Transfer => "transfer",
            },
            SignalKind::Convolution(Convolution { is_correlation: false, .. }) => "convolve",
            SignalKind::Convolution(_) => "correlate",
            SignalKind::Analytic => "hilbert",
            SignalKind::Resampling { .. } => "resample",
        };
        write!(formatter, "{kind}:{}:{}", self.precision, self.length)
    }
}

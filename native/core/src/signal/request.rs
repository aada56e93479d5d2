//! What a caller asks of a signal, before any of it is checked.

use warpfft_kernels::BinFormat;

use super::Window;
use crate::{Domain, Precision, Settings};

/// What is made of the spectra of a signal's frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimate {
    /// Frames centred on every hop from the first sample on, with zeros beyond both ends.
    Stft,
    /// The signal, from those.
    InverseStft,
    /// The frames that lie inside the signal. Power and decibels of real samples are one-sided.
    Spectrogram(BinFormat),
    /// The same as magnitudes, one-sided for real samples, so that a sine reads as its peak.
    Amplitude,
    /// The mean power of those frames.
    Welch,
    /// The mean of conj(X) Y over the frames of two signals.
    Cross,
    /// The squared size of that, over both mean powers.
    Coherence,
}

/// The unit of a power.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// Per unit of frequency.
    Density,
    /// That of a tone at the bin's centre.
    Spectrum,
}

/// An estimate from windowed frames.
#[derive(Clone, Copy, Debug)]
pub struct Spectral<'a> {
    /// Which.
    pub estimate: Estimate,
    /// The weights of a frame's samples, and so its length.
    pub window: Window<'a>,
    /// The samples that a frame shares with the next.
    pub overlap: usize,
    /// What a frame is padded to.
    pub transform_length: usize,
    /// Whether each frame loses its mean.
    pub is_detrended: bool,
    /// The unit.
    pub scaling: Scaling,
    /// Samples in a unit of time.
    pub rate: f64,
}

/// The part of a convolution that is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// All of it.
    Full,
    /// The middle, as large as the signal.
    Same,
    /// What depends on no padding.
    Valid,
    /// The signal is one period of an endless one.
    Circular,
}

/// A convolution in one or two dimensions.
#[derive(Clone, Copy, Debug)]
pub struct Convolution<'a> {
    /// The filter's values, of the signal's type, row after row.
    pub filter: &'a [u8],
    /// Its rows and columns.
    pub filter_counts: [usize; 2],
    /// The signal's rows.
    pub rows: usize,
    /// What is kept.
    pub mode: Mode,
    /// Whether the filter is reversed and conjugated.
    pub is_correlation: bool,
}

/// What is computed for each channel.
#[derive(Clone, Copy, Debug)]
pub enum SignalOperation<'a> {
    /// Spectra, or the signal from them.
    Spectral(Spectral<'a>),
    /// A convolution or a correlation.
    Convolution(Convolution<'a>),
    /// The analytic signal of a real one.
    Analytic,
    /// Fourier resampling to this length.
    Resample(usize),
}

/// An operation on any number of channels, which lie end to end, and how to run it.
#[derive(Clone, Copy, Debug)]
pub struct SignalRequest<'a> {
    /// What is computed.
    pub operation: SignalOperation<'a>,
    /// The number format.
    pub precision: Precision,
    /// What the samples are.
    pub domain: Domain,
    /// The samples in a channel, or in one of its rows.
    pub length: usize,
    /// Where and how it runs.
    pub settings: Settings,
}

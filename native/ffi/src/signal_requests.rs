//! An operation on signals as a C caller describes it.

use std::ffi::c_void;

use interoptopus::ffi_type;
use warpfft_core::signal::{
    self, Convolution, Estimate, Mode, Scaling, SignalOperation, Spectral, Window, WindowShape,
};
use warpfft_core::{BinFormat, Domain, Error, Precision, Result};

use crate::pointers::slice;
use crate::requests::{choose, settings};

/// The weights of a frame's samples.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WindowRequest {
    /// The caller's own, for that shape.
    pub weights: *const f64,
    /// The count of weights.
    pub length: u64,
    /// Tukey's alpha, Kaiser's beta or the Gaussian's deviation.
    pub parameter: f64,
    /// 0: rectangular; 1: Hann; 2: Hamming; 3: Blackman; 4: Blackman-Harris; 5: flat-top; 6: Bartlett; 7: Tukey;
    /// 8: Kaiser; 9: Gaussian; 10: the caller's own.
    pub shape: u32,
    /// 0: periodic; 1: symmetric.
    pub is_symmetric: u32,
}

/// An operation on channels that lie end to end. Its arrays are read during the call only, and what the operation
/// has no use for is ignored.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SignalRequest {
    /// The window of a frame.
    pub window: WindowRequest,
    /// The filter's values, of the signal's type, row after row.
    pub filter: *const c_void,
    /// The filter's rows: 1 in one dimension.
    pub filter_rows: u64,
    /// The values in each.
    pub filter_length: u64,
    /// The rows of a channel: 1 in one dimension.
    pub rows: u64,
    /// The samples in each.
    pub length: u64,
    /// The samples that a frame shares with the next.
    pub overlap: u64,
    /// What a frame is padded to, or a signal resampled to.
    pub transform_length: u64,
    /// As in a Request.
    pub memory_budget: u64,
    /// Samples in a unit of time.
    pub rate: f64,
    /// 0: STFT; 1: its inverse; 2 to 5: spectrogram as complex, magnitude, power and decibels; 6: amplitudes;
    /// 7: Welch; 8: cross-spectral density; 9: coherence; 10: convolution; 11: correlation; 12: analytic signal;
    /// 13: resampling.
    pub operation: u32,
    /// 0: single; 1: double.
    pub precision: u32,
    /// 0: complex samples; 1: real samples.
    pub domain: u32,
    /// 0: full; 1: same; 2: valid; 3: circular.
    pub mode: u32,
    /// 0: density; 1: spectrum.
    pub scaling: u32,
    /// 1 if each frame loses its mean.
    pub is_detrended: u32,
    /// A GPU's number, WARPFFT_DEVICE_CPU or WARPFFT_DEVICE_AUTO.
    pub device: i32,
    /// As in a Request.
    pub threads: u32,
    /// As in a Request.
    pub expected_calls: u32,
    /// 1 for a plan that shares its kernels and tables with the cache of warpfft_transform.
    pub is_cached: u32,
}

const ESTIMATES: [Estimate; 10] = [
    Estimate::Stft,
    Estimate::InverseStft,
    Estimate::Spectrogram(BinFormat::Complex),
    Estimate::Spectrogram(BinFormat::Magnitude),
    Estimate::Spectrogram(BinFormat::Power),
    Estimate::Spectrogram(BinFormat::Decibels),
    Estimate::Amplitude,
    Estimate::Welch,
    Estimate::Cross,
    Estimate::Coherence,
];

impl WindowRequest {
    /// # Safety
    /// The caller's own weights are null or as many as the request says, and outlive the result.
    pub unsafe fn read<'a>(&self) -> Result<Window<'a>> {
        use WindowShape::*;
        let (parameter, length) = (self.parameter, self.length as usize);
        let fixed = [Rectangular, Hann, Hamming, Blackman, BlackmanHarris, FlatTop, Bartlett];
        let shapes =
            [&fixed[..], &[Tukey(parameter), Kaiser(parameter), Gaussian(parameter), Own(&[])]].concat();
        let shape = match choose("window's shape", self.shape, &shapes)? {
            // SAFETY: passed on from the caller.
            Own(_) => Own(unsafe { slice(self.weights, length) }?),
            shape => shape,
        };
        Ok(Window { shape, length, is_symmetric: choose("symmetry", self.is_symmetric, &[false, true])? })
    }
}

impl SignalRequest {
    /// # Safety
    /// Each array is null or holds as many values as the request says, and outlives the result.
    pub unsafe fn read<'a>(&self) -> Result<signal::SignalRequest<'a>> {
        let precision = choose("precision", self.precision, &[Precision::Single, Precision::Double])?;
        let domain = choose("domain", self.domain, &[Domain::Complex, Domain::Real])?;
        let transform_length = self.transform_length as usize;
        let operation = match self.operation {
            10 | 11 => {
                let filter_counts = [self.filter_rows as usize, self.filter_length as usize];
                let bytes = filter_counts
                    .into_iter()
                    .fold(precision.element_bytes(domain == Domain::Complex), usize::saturating_mul);
                SignalOperation::Convolution(Convolution {
                    // SAFETY: passed on from the caller.
                    filter: unsafe { slice(self.filter.cast(), bytes) }?,
                    filter_counts,
                    rows: self.rows as usize,
                    mode: choose("mode", self.mode, &[Mode::Full, Mode::Same, Mode::Valid, Mode::Circular])?,
                    is_correlation: self.operation == 11,
                })
            }
            12 => SignalOperation::Analytic,
            13 => SignalOperation::Resample(transform_length),
            number => SignalOperation::Spectral(Spectral {
                estimate: *ESTIMATES
                    .get(number as usize)
                    .ok_or_else(|| Error::InvalidArgument(format!("There is no operation {number}.")))?,
                // SAFETY: passed on from the caller.
                window: unsafe { self.window.read() }?,
                overlap: self.overlap as usize,
                transform_length,
                is_detrended: choose("detrending", self.is_detrended, &[false, true])?,
                scaling: choose("scaling", self.scaling, &[Scaling::Density, Scaling::Spectrum])?,
                rate: self.rate,
            }),
        };
        Ok(signal::SignalRequest {
            operation,
            precision,
            domain,
            length: self.length as usize,
            settings: settings(
                self.device,
                self.memory_budget,
                [self.threads, self.expected_calls, self.is_cached],
            )?,
        })
    }
}

//! Operations on signals, and windows.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::Result;
use warpfft_core::ops::Domain;
use warpfft_core::ops::signal::{
    self, BinFormat, Convolution, Estimate, Mode, Scaling, SignalKind, Spectral, Window, WindowShape,
};

use super::{NativeDomain, NativePrecision};
use crate::choice::{Choice, native_enum};
use crate::options::NativeOptions;
use crate::pointers::{borrow, into_handle, slice, slice_mut, write_result};
use crate::status::{Status, guard};

/// The groups of operations that read different fields of a request.
#[derive(Clone, Copy)]
pub enum OperationGroup {
    Spectral(Estimate),
    Convolution { is_correlation: bool },
    Analytic,
    Resampling,
}

native_enum! {
    /// What is computed for each channel.
    NativeSignalOperation("", "operation") -> OperationGroup {
        Stft => OperationGroup::Spectral(Estimate::Stft),
        InverseStft => OperationGroup::Spectral(Estimate::InverseStft),
        ComplexSpectrogram => OperationGroup::Spectral(Estimate::Spectrogram(BinFormat::Complex)),
        MagnitudeSpectrogram => OperationGroup::Spectral(Estimate::Spectrogram(BinFormat::Magnitude)),
        PowerSpectrogram => OperationGroup::Spectral(Estimate::Spectrogram(BinFormat::Power)),
        DecibelSpectrogram => OperationGroup::Spectral(Estimate::Spectrogram(BinFormat::Decibels)),
        Amplitude => OperationGroup::Spectral(Estimate::Amplitude),
        Welch => OperationGroup::Spectral(Estimate::Welch),
        Cross => OperationGroup::Spectral(Estimate::Cross),
        Coherence => OperationGroup::Spectral(Estimate::Coherence),
        Transfer => OperationGroup::Spectral(Estimate::Transfer),
        Convolution => OperationGroup::Convolution { is_correlation: false },
        Correlation => OperationGroup::Convolution { is_correlation: true },
        Analytic => OperationGroup::Analytic,
        Resampling => OperationGroup::Resampling,
    }
}

native_enum! {
    /// The shape of a window.
    NativeWindowShape("window", "window's shape") -> WindowShape {
        Rectangular => WindowShape::Rectangular,
        Hann => WindowShape::Hann,
        Hamming => WindowShape::Hamming,
        Blackman => WindowShape::Blackman,
        BlackmanHarris => WindowShape::BlackmanHarris,
        FlatTop => WindowShape::FlatTop,
        Povey => WindowShape::Povey,
        Bartlett => WindowShape::Bartlett,
        Tukey => WindowShape::Tukey,
        Kaiser => WindowShape::Kaiser,
        Gaussian => WindowShape::Gaussian,
        Custom => WindowShape::Custom,
    }
}

native_enum! {
    /// Whether a window is periodic, as for spectra, or symmetric, as for filter design.
    NativeWindowSymmetry("", "window's symmetry") -> bool {
        Periodic => false,
        Symmetric => true,
    }
}

native_enum! {
    /// The part of a convolution that is kept.
    NativeConvolutionMode("options", "mode") -> Mode {
        Full => Mode::Full,
        Same => Mode::Same,
        Valid => Mode::Valid,
        Circular => Mode::Circular,
    }
}

native_enum! {
    /// The unit of a power.
    NativeScaling("options", "scaling") -> Scaling {
        Density => Scaling::Density,
        Spectrum => Scaling::Spectrum,
    }
}

native_enum! {
    /// What is subtracted from each frame.
    NativeDetrend("", "detrending") -> bool {
        None => false,
        Mean => true,
    }
}

/// The weights of a frame's samples.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WindowRequest {
    /// The weights of the shape Custom.
    pub weights: *const f64,
    /// The count of weights.
    pub length: u64,
    /// Tukey's alpha, Kaiser's beta or the Gaussian's standard deviation.
    pub parameter: f64,
    pub shape: Choice<NativeWindowShape>,
    pub symmetry: Choice<NativeWindowSymmetry>,
}

/// An operation on contiguous channels. The fields that the operation has no use for are ignored.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SignalRequest {
    pub options: NativeOptions,
    /// The window of a frame.
    pub window: WindowRequest,
    /// The filter's taps, of the same type as the samples.
    pub filter: *const c_void,
    /// The count of taps.
    pub filter_length: u64,
    /// The samples in a channel.
    pub length: u64,
    /// The samples that a frame shares with the next.
    pub overlap: u64,
    /// The length that a frame is padded to, or that a signal is resampled to.
    pub transform_length: u64,
    /// The samples in a unit of time.
    pub sample_rate: f64,
    pub operation: Choice<NativeSignalOperation>,
    pub precision: Choice<NativePrecision>,
    pub domain: Choice<NativeDomain>,
    pub mode: Choice<NativeConvolutionMode>,
    pub scaling: Choice<NativeScaling>,
    pub detrend: Choice<NativeDetrend>,
}

impl WindowRequest {
    /// Returns the window, and its weights if it is a custom one.
    ///
    /// # Safety
    /// A custom window's weights are null or as many as its length, and outlive the result.
    pub(super) unsafe fn read<'a>(&self) -> Result<(Window, &'a [f64])> {
        let window = Window {
            shape: self.shape.get()?,
            parameter: self.parameter.into(),
            length: self.length as usize,
            is_symmetric: self.symmetry.get()?,
        };
        let custom_count = if window.shape == WindowShape::Custom { window.length } else { 0 };
        // SAFETY: passed on from the caller.
        Ok((window, unsafe { slice(self.weights, custom_count) }?))
    }
}

impl SignalRequest {
    /// Returns the request, and the bytes of its filter or custom window.
    ///
    /// # Safety
    /// Each array is null or as long as the request says, and outlives the result.
    unsafe fn read<'a>(&self) -> Result<(signal::SignalRequest, &'a [u8])> {
        let precision = self.precision.get()?;
        let domain = self.domain.get()?;
        let (kind, constants) = match self.operation.get()? {
            OperationGroup::Spectral(estimate) => {
                // SAFETY: passed on from the caller.
                let (window, weights) = unsafe { self.window.read() }?;
                let spectral = Spectral {
                    estimate,
                    window,
                    overlap: self.overlap as usize,
                    transform_length: self.transform_length as usize,
                    is_detrended: self.detrend.get()?,
                    scaling: self.scaling.get()?,
                    sample_rate: self.sample_rate.into(),
                };
                (SignalKind::Spectral(spectral), bytemuck::cast_slice(weights))
            }
            OperationGroup::Convolution { is_correlation } => {
                let taps = self.filter_length as usize;
                let bytes = taps.saturating_mul(precision.element_bytes(domain == Domain::Complex));
                let convolution = Convolution { taps, mode: self.mode.get()?, is_correlation };
                // SAFETY: passed on from the caller.
                (SignalKind::Convolution(convolution), unsafe { slice(self.filter.cast(), bytes) }?)
            }
            OperationGroup::Analytic => (SignalKind::Analytic, &[][..]),
            OperationGroup::Resampling => {
                (SignalKind::Resampling { new_length: self.transform_length as usize }, &[][..])
            }
        };
        Ok((signal::SignalRequest { kind, precision, domain, length: self.length as usize }, constants))
    }
}

/// Creates a plan whose one action is Forward.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_signal_create(
    request: *const SignalRequest,
    plan: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(plan, || {
            let native = borrow::<SignalRequest>(request.cast())?;
            let (request, constants) = native.read()?;
            signal::plan(request, constants, native.options.read()?).map(into_handle)
        })
    }
}

/// Writes a window's weights, which are as many doubles as its length.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_window(request: WindowRequest, weights: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let (window, custom_weights) = request.read()?;
        let values = window.weights(custom_weights)?;
        for (slot, weight) in slice_mut(weights.cast::<f64>(), window.length)?.iter_mut().zip(values) {
            slot.write(weight);
        }
        Ok(())
    })
}

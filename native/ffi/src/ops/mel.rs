//! Mel spectrograms and MFCCs.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::Result;
use warpfft_core::ops::mel::{self, CepstrumRequest, Level, MelScale, Padding};

use super::signal::{NativeDetrend, WindowRequest};
use super::{NativePrecision, NativeSwitch};
use crate::choice::{Choice, native_enum};
use crate::options::{NativeOptions, unless_zero};
use crate::pointers::{borrow, into_handle, write_result};
use crate::status::Status;

native_enum! {
    /// The formula from hertz to mels, and the shape of the filters.
    NativeMelScale("options", "mel scale") -> MelScale {
        Slaney => MelScale::Slaney,
        Htk => MelScale::Htk,
        Kaldi => MelScale::Kaldi,
    }
}

native_enum! {
    /// Where the frames lie, and what they read beyond a clip's ends.
    NativeMelPadding("options", "padding") -> Padding {
        None => Padding::None,
        Zero => Padding::Zero,
        Reflect => Padding::Reflect,
        Symmetric => Padding::Symmetric,
    }
}

native_enum! {
    /// What is stored for each filter's sum.
    NativeMelLevel("options", "level") -> Level {
        Linear => Level::Linear,
        Decibels => Level::Decibels,
        NaturalLog => Level::NaturalLog,
        Whisper => Level::Whisper,
    }
}

native_enum! {
    /// Whether a clip's result has a row for each feature, or for each frame.
    NativeMelLayout("options", "layout") -> bool {
        FeaturesByFrames => false,
        FramesByFeatures => true,
    }
}

/// Mel features of contiguous channels.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MelRequest {
    pub options: NativeOptions,
    /// The window of a frame.
    pub window: WindowRequest,
    /// The samples in a channel.
    pub length: u64,
    /// The samples in each clip that a channel is cut into, or 0 if it is one clip.
    pub clip_length: u64,
    /// The samples from one frame to the next.
    pub hop: u64,
    /// The length that a frame is padded to.
    pub transform_length: u64,
    /// The count of filters.
    pub mels: u64,
    /// The count of MFCCs, or 0 for the mel spectrogram.
    pub coefficients: u64,
    /// The samples in a second.
    pub sample_rate: f64,
    /// The factor on every sample.
    pub sample_scale: f64,
    /// The share of the sample before that is subtracted from each sample of a frame.
    pub pre_emphasis: f64,
    /// Where the first filter starts, in hertz.
    pub min_frequency: f64,
    /// Where the last filter ends, in hertz.
    pub max_frequency: f64,
    /// The least sum whose logarithm is taken.
    pub floor: f64,
    /// The most decibels by which a level may lie below the highest of its clip. Infinity sets no limit.
    pub dynamic_range: f64,
    /// The parameter of the MFCCs' lifter, or 0 for none.
    pub lifter: f64,
    pub precision: Choice<NativePrecision>,
    pub padding: Choice<NativeMelPadding>,
    pub detrend: Choice<NativeDetrend>,
    pub scale: Choice<NativeMelScale>,
    pub level: Choice<NativeMelLevel>,
    pub layout: Choice<NativeMelLayout>,
    /// Whether frames are placed, and the lifter counts, as in Kaldi and not as in librosa.
    pub follows_kaldi: Choice<NativeSwitch>,
    /// Whether the filters weigh magnitudes, and not powers.
    pub is_magnitude: Choice<NativeSwitch>,
    /// Whether each filter has an area of 1, and not a peak of 1.
    pub has_unit_area: Choice<NativeSwitch>,
    /// Whether the level of a frame's energy replaces its first MFCC.
    pub has_energy: Choice<NativeSwitch>,
}

impl MelRequest {
    /// Returns the request, and the weights of its window if that is a custom one.
    ///
    /// # Safety
    /// As for [`WindowRequest::read`].
    unsafe fn read<'a>(&self) -> Result<(mel::MelRequest, &'a [f64])> {
        // SAFETY: passed on from the caller.
        let (window, weights) = unsafe { self.window.read() }?;
        let has_energy = self.has_energy.get()?;
        let cepstrum =
            |coefficients| CepstrumRequest { coefficients, lifter: self.lifter.into(), has_energy };
        let request = mel::MelRequest {
            precision: self.precision.get()?,
            length: self.length as usize,
            sample_rate: self.sample_rate.into(),
            sample_scale: self.sample_scale.into(),
            clip_length: unless_zero(self.clip_length),
            window,
            hop: self.hop as usize,
            transform_length: self.transform_length as usize,
            padding: self.padding.get()?,
            follows_kaldi: self.follows_kaldi.get()?,
            is_detrended: self.detrend.get()?,
            pre_emphasis: self.pre_emphasis.into(),
            is_magnitude: self.is_magnitude.get()?,
            mels: self.mels as usize,
            scale: self.scale.get()?,
            has_unit_area: self.has_unit_area.get()?,
            min_frequency: self.min_frequency.into(),
            max_frequency: self.max_frequency.into(),
            level: self.level.get()?,
            floor: self.floor.into(),
            dynamic_range: (self.dynamic_range != f64::INFINITY).then(|| self.dynamic_range.into()),
            cepstrum: unless_zero(self.coefficients).map(cepstrum),
            is_frame_major: self.layout.get()?,
        };
        Ok((request, weights))
    }
}

/// Creates a plan whose one action is Forward.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_mel_create(request: *const MelRequest, plan: *mut *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(plan, || {
            let native = borrow::<MelRequest>(request.cast())?;
            let (request, weights) = native.read()?;
            mel::plan(request, weights, native.options.read()?).map(into_handle)
        })
    }
}

//! Wavelet transforms, and the wavelets that have names.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::ops::wavelet::{self, Edge};

use super::NativePrecision;
use crate::choice::{Choice, native_enum};
use crate::options::NativeOptions;
use crate::plans::HostArray;
use crate::pointers::{borrow, into_handle, slice, slice_mut, write_result};
use crate::status::Status;
use crate::text::Text;

native_enum! {
    /// How a signal is extended past its ends, as PyWavelets' modes.
    NativeWaveletMode("options", "wavelet's mode") -> Edge {
        Symmetric => Edge::Symmetric,
        Zero => Edge::Zero,
        Constant => Edge::Constant,
        Reflect => Edge::Reflect,
        Periodic => Edge::Periodic,
        Smooth => Edge::Smooth,
        Antisymmetric => Edge::Antisymmetric,
        Antireflect => Edge::Antireflect,
        Periodization => Edge::Periodization,
    }
}

/// The wavelet decomposition of a line or an image.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WaveletRequest {
    pub options: NativeOptions,
    /// Four filters, as warpfft_wavelet_filters gives them.
    pub filters: *const f64,
    /// The count of taps in each filter.
    pub taps: u64,
    /// The rows of an image, or -1 for a line.
    pub rows: i64,
    /// The samples in a line, or in a row of an image.
    pub columns: u64,
    /// The count of levels, or -1 for the most that are useful.
    pub levels: i32,
    pub mode: Choice<NativeWaveletMode>,
    pub precision: Choice<NativePrecision>,
}

/// Creates a plan with the actions Forward, Inverse, Threshold and Denoise.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_wavelet_create(
    request: *const WaveletRequest,
    plan: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(plan, || {
            let native = borrow::<WaveletRequest>(request.cast())?;
            let request = wavelet::WaveletRequest {
                edge: native.mode.get()?,
                rows: usize::try_from(native.rows).ok(),
                columns: native.columns as usize,
                levels: usize::try_from(native.levels).ok(),
                precision: native.precision.get()?,
            };
            let filters = slice(native.filters, (native.taps as usize).saturating_mul(4))?;
            wavelet::plan(request, filters, native.options.read()?).map(into_handle)
        })
    }
}

/// The names of the wavelets, separated by spaces.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_wavelet_names(names: *mut Text) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(names, || Ok(Text::new(&Vec::from_iter(wavelet::names()).join(" ")))) }
}

/// Looks up a wavelet by its name in UTF-8, and gives the count of taps in each filter. It writes as many doubles as
/// fit of four contiguous filters: the low-pass and the high-pass for decomposition, and then those for reconstruction.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_wavelet_filters(
    name: HostArray,
    filters: HostArray,
    taps: *mut u64,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(taps, || {
            let name = String::from_utf8_lossy(slice(name.start.cast(), name.length as usize)?);
            let all_taps = wavelet::filters(&name)?;
            for (slot, &tap) in
                slice_mut(filters.start.cast::<f64>(), filters.length as usize)?.iter_mut().zip(&all_taps)
            {
                slot.write(tap);
            }
            Ok(all_taps.len() as u64 / 4)
        })
    }
}

//! The zoom FFT.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::ops::zoom;

use super::{NativeDomain, NativePrecision};
use crate::choice::Choice;
use crate::options::NativeOptions;
use crate::pointers::{borrow, into_handle, write_result};
use crate::status::Status;

/// A zoom FFT of contiguous channels.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ZoomRequest {
    pub options: NativeOptions,
    /// The samples in a channel.
    pub length: u64,
    /// The count of bins.
    pub bins: u64,
    /// The frequency of the first bin.
    pub low: f64,
    /// The frequency that would follow the last bin.
    pub high: f64,
    /// The samples in a unit of time.
    pub sample_rate: f64,
    pub precision: Choice<NativePrecision>,
    pub domain: Choice<NativeDomain>,
}

/// Creates a plan whose one action is Forward.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_zoom_create(request: *const ZoomRequest, plan: *mut *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(plan, || {
            let native = borrow::<ZoomRequest>(request.cast())?;
            let request = zoom::ZoomRequest {
                precision: native.precision.get()?,
                domain: native.domain.get()?,
                length: native.length as usize,
                bins: native.bins as usize,
                low: native.low.into(),
                high: native.high.into(),
                sample_rate: native.sample_rate.into(),
            };
            zoom::plan(request, native.options.read()?).map(into_handle)
        })
    }
}

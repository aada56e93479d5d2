//! Polyphase resampling.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::ops::polyphase;

use super::{NativeDomain, NativePrecision};
use crate::choice::Choice;
use crate::options::NativeOptions;
use crate::pointers::{borrow, into_handle, write_result};
use crate::status::Status;

/// Resampling of contiguous channels by the ratio up / down.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ResamplingRequest {
    pub options: NativeOptions,
    /// The samples in a channel.
    pub length: u64,
    /// The new rate, in any unit.
    pub up: u64,
    /// The old rate, in the same unit.
    pub down: u64,
    pub precision: Choice<NativePrecision>,
    pub domain: Choice<NativeDomain>,
}

/// Creates a plan whose one action is Forward.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_resampling_create(
    request: *const ResamplingRequest,
    plan: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(plan, || {
            let native = borrow::<ResamplingRequest>(request.cast())?;
            let request = polyphase::ResamplingRequest {
                precision: native.precision.get()?,
                domain: native.domain.get()?,
                up: native.up as usize,
                down: native.down as usize,
                length: native.length as usize,
            };
            polyphase::plan(request, native.options.read()?).map(into_handle)
        })
    }
}

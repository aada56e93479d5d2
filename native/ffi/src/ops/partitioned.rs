//! The tail of a long streaming FIR filter.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::Result;
use warpfft_core::ops::Domain;
use warpfft_core::ops::partitioned::{self, Block, FilterTail};

use super::{NativeChannelOrder, NativeDomain, NativePrecision};
use crate::choice::Choice;
use crate::pointers::{borrow, free, into_handle, null_argument, slice, write_result};
use crate::status::{Status, guard};

/// What a tail's handle points to. Only the stream that owns the tail takes the lock.
type Tail = Mutex<Box<dyn FilterTail>>;

/// A streaming FIR filter.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TailRequest {
    /// All the filter's taps, of the same type as the samples.
    pub filter: *const c_void,
    /// The count of taps.
    pub filter_length: u64,
    /// The samples of each channel in a usual block.
    pub block_length: u64,
    /// The count of channels, at least 1.
    pub channels: u64,
    pub precision: Choice<NativePrecision>,
    pub domain: Choice<NativeDomain>,
}

/// How a filter is divided.
#[ffi_type]
#[repr(C)]
pub struct TailInfo {
    /// The handle of the tail, or null if the head is the whole filter.
    pub tail: *mut c_void,
    /// The count of taps that the caller applies itself.
    pub head_length: u64,
    /// The bytes that the tail keeps alive.
    pub held_bytes: u64,
}

/// # Safety
/// The crate's rules hold for the handle.
unsafe fn lock<'a>(tail: *const c_void) -> Result<MutexGuard<'a, Box<dyn FilterTail>>> {
    // SAFETY: passed on from the caller.
    Ok(unsafe { borrow::<Tail>(tail) }?.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Divides a filter into a head, and a tail if it is long enough to need one.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_tail_create(request: *const TailRequest, info: *mut TailInfo) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(info, || {
            let request = borrow::<TailRequest>(request.cast())?;
            let taps = request.filter_length as usize;
            let head_length = partitioned::head_length(taps, request.block_length as usize);
            let mut info =
                TailInfo { tail: std::ptr::null_mut(), head_length: head_length as u64, held_bytes: 0 };
            if head_length < taps {
                let precision = request.precision.get()?;
                let domain = request.domain.get()?;
                let bytes = taps.saturating_mul(precision.element_bytes(domain == Domain::Complex));
                let taps = slice(request.filter.cast(), bytes)?;
                let tail =
                    partitioned::tail(precision, domain, taps, head_length, request.channels as usize)?;
                info.held_bytes = tail.held_bytes() as u64;
                info.tail = into_handle(Tail::new(tail));
            }
            Ok(info)
        })
    }
}

/// Consumes a block that has `length` samples in each channel, and adds the tail's share to its output. The two arrays
/// do not overlap.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_tail_add(
    tail: *const c_void,
    input: *const c_void,
    output: *mut c_void,
    length: u64,
    channel_order: Choice<NativeChannelOrder>,
) -> Status {
    guard(|| {
        if input.is_null() || output.is_null() {
            return Err(null_argument());
        }
        let is_interleaved = channel_order.get()?;
        let block =
            Block { input: input.cast(), output: output.cast(), length: length as usize, is_interleaved };
        // SAFETY: the crate's rules.
        unsafe { lock(tail)?.add(&block) }
    })
}

/// Makes a tail forget every sample.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_tail_reset(tail: *const c_void) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe { lock(tail) }.map(|mut tail| tail.reset()))
}

/// Frees a tail.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_tail_free(tail: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<Tail>(tail) }
}

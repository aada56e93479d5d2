//! Handles and result pointers, checked for null.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use warpfft_core::{Error, Result};

use crate::status::{Status, guard};

pub fn null_argument() -> Error {
    Error::InvalidArgument("A pointer or a handle is null.".to_owned())
}

/// The place for a result. Take it before making the result, so that a refusal leaks nothing.
pub unsafe fn out<'a, T>(result: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: a result pointer is null or writable.
    unsafe { result.cast::<MaybeUninit<T>>().as_mut() }.ok_or_else(null_argument)
}

/// The body of an export that only makes one result.
pub unsafe fn give<T>(result: *mut T, make: impl FnOnce() -> Result<T>) -> Status {
    guard(|| {
        // SAFETY: passed on from the export.
        unsafe { out(result) }?.write(make()?);
        Ok(())
    })
}

pub fn into_handle<T: Send + Sync>(object: T) -> *mut c_void {
    Box::into_raw(Box::new(object)).cast()
}

pub unsafe fn borrow<'a, T>(handle: *const c_void) -> Result<&'a T> {
    // SAFETY: a handle is null or a live `T` from `into_handle`.
    unsafe { handle.cast::<T>().as_ref() }.ok_or_else(null_argument)
}

/// The body of an export that frees a handle. Null is allowed.
pub unsafe fn free<T>(handle: *mut c_void) -> Status {
    guard(|| {
        if !handle.is_null() {
            // SAFETY: the handle is a live `T` from `into_handle`, and the caller gives it up.
            drop(unsafe { Box::from_raw(handle.cast::<T>()) });
        }
        Ok(())
    })
}

/// The caller's array. An empty one may be null.
pub unsafe fn slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null_argument()),
        _ if !start.is_aligned() || count > isize::MAX as usize / size_of::<T>() => {
            Err(Error::InvalidArgument("An array is misaligned, or larger than memory.".to_owned()))
        }
        // SAFETY: the caller vouches for that many.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

/// A handle that may be null.
pub unsafe fn optional<'a, T>(handle: *const c_void) -> Option<&'a T> {
    // SAFETY: a handle is null or a live `T` from `into_handle`.
    unsafe { handle.cast::<T>().as_ref() }
}

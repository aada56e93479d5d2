//! Handles, result pointers and arrays, checked for null. Each unsafe function here relies on the crate's rules.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use warpfft_core::{Error, Result};

use crate::status::{Status, guard};

pub fn null_argument() -> Error {
    Error::argument("", "A pointer or a handle is null.")
}

/// The destination of a result. Take it before making the result, so that a refusal leaks nothing.
pub unsafe fn out<'a, T>(result: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: a result pointer is null or writable.
    unsafe { result.cast::<MaybeUninit<T>>().as_mut() }.ok_or_else(null_argument)
}

/// The body of an export that only makes one result.
pub unsafe fn write_result<T>(result: *mut T, make: impl FnOnce() -> Result<T>) -> Status {
    guard(|| {
        // SAFETY: passed on from the export.
        unsafe { out(result) }?.write(make()?);
        Ok(())
    })
}

pub fn into_handle<T: Send + Sync>(object: T) -> *mut c_void {
    Box::into_raw(Box::new(object)).cast()
}

/// The object behind a handle, or a request that is passed by pointer.
pub unsafe fn borrow<'a, T>(handle: *const c_void) -> Result<&'a T> {
    // SAFETY: the pointer is null, or points to a live `T`.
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
    // SAFETY: the caller vouches for that many elements.
    Ok(unsafe { std::slice::from_raw_parts(checked_start(start.cast_mut(), count)?, count) })
}

/// The caller's array, for results. An empty one may be null.
pub unsafe fn slice_mut<'a, T>(start: *mut T, count: usize) -> Result<&'a mut [MaybeUninit<T>]> {
    // SAFETY: the caller vouches for that many elements.
    Ok(unsafe { std::slice::from_raw_parts_mut(checked_start(start, count)?.cast(), count) })
}

/// The caller's array, whose values are read and then replaced. An empty one may be null.
pub unsafe fn update_slice<'a, T>(start: *mut T, count: usize) -> Result<&'a mut [T]> {
    // SAFETY: the caller vouches for that many elements.
    Ok(unsafe { std::slice::from_raw_parts_mut(checked_start(start, count)?, count) })
}

#[inline]
fn checked_start<T>(start: *mut T, count: usize) -> Result<*mut T> {
    match count {
        0 => Ok(std::ptr::dangling_mut()),
        _ if start.is_null() => Err(null_argument()),
        _ if !start.is_aligned() || count > isize::MAX as usize / size_of::<T>() => {
            Err(Error::argument("", "An array is misaligned, or larger than memory."))
        }
        _ => Ok(start),
    }
}

/// A handle that may be null.
pub unsafe fn optional<'a, T>(handle: *const c_void) -> Option<&'a T> {
    // SAFETY: a handle is null or a live `T` from `into_handle`.
    unsafe { handle.cast::<T>().as_ref() }
}

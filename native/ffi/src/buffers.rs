//! Exports about memory.

use std::ffi::c_void;

use interoptopus::ffi_function;
use warpfft_core::{Buffer, PinnedBuffer};

use crate::devices::resolved;
use crate::pointers::{borrow, free, give, into_handle, null_argument, out};
use crate::status::{Status, guard};

/// Allocates zeroed memory on a device.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_allocate(
    device: i32,
    bytes: u64,
    buffer: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe { give(buffer, || Buffer::new(resolved(device)?, bytes as usize).map(into_handle)) }
}

/// Overwrites a buffer from a byte on, after the work queued so far, and waits for the copy.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_write(
    buffer: *const c_void,
    start: u64,
    source: *const c_void,
    bytes: u64,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let source = std::ptr::slice_from_raw_parts(source.cast::<u8>(), bytes as usize).as_ref();
        borrow::<Buffer>(buffer)?.write(start as usize, source.ok_or_else(null_argument)?)
    })
}

/// Reads a buffer from a byte on, after the work queued so far.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_read(
    buffer: *const c_void,
    start: u64,
    destination: *mut c_void,
    bytes: u64,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let destination =
            std::ptr::slice_from_raw_parts_mut(destination.cast::<u8>(), bytes as usize).as_mut();
        borrow::<Buffer>(buffer)?.read(start as usize, destination.ok_or_else(null_argument)?)
    })
}

/// Queues a copy of a whole buffer to the start of another on the same device.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_copy(source: *const c_void, destination: *const c_void) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe { borrow::<Buffer>(source)?.copy_to(borrow(destination)?) })
}

/// Frees a buffer, after the queued work that uses it.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_free(buffer: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<Buffer>(buffer) }
}

/// Allocates zeroed host memory that a device reaches at full speed, and gives its handle and its address.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_pinned_allocate(
    device: i32,
    bytes: u64,
    pinned: *mut *mut c_void,
    address: *mut *mut c_void,
) -> Status {
    guard(|| {
        // SAFETY: the crate's rules.
        let (pinned, address) = unsafe { (out(pinned)?, out(address)?) };
        let memory = PinnedBuffer::new(resolved(device)?, bytes as usize)?;
        address.write(memory.start().cast());
        pinned.write(into_handle(memory));
        Ok(())
    })
}

/// Frees pinned memory.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_pinned_free(pinned: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<PinnedBuffer>(pinned) }
}

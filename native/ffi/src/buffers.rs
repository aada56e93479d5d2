//! Exports about memory. A null stream stands for the device's default stream.

use std::ffi::c_void;

use interoptopus::ffi_function;
use warpfft_core::backend::cuda::CopyDirection;
use warpfft_core::device::{Buffer, PinnedBuffer};

use crate::choice::{Choice, native_enum};
use crate::devices::resolved_device;
use crate::pointers::{borrow, free, into_handle, null_argument, optional, out, slice, write_result};
use crate::status::{Status, guard};

native_enum! {
    /// Which way a copy between the host and a device goes.
    NativeCopyDirection("", "direction") -> CopyDirection {
        ToDevice => CopyDirection::ToDevice,
        ToHost => CopyDirection::ToHost,
    }
}

/// Allocates zeroed memory on a device.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_allocate(
    device: i32,
    bytes: u64,
    buffer: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(buffer, || Buffer::new(resolved_device(device)?, bytes as usize).map(into_handle)) }
}

/// Overwrites a buffer from a byte offset, after the work queued so far, and waits for the copy.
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

/// Reads a buffer from a byte offset, after the work queued so far.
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

/// Queues a copy between two buffers on one device, or within one. The ranges may overlap.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_copy(
    source: *const c_void,
    source_start: u64,
    destination: *const c_void,
    destination_start: u64,
    bytes: u64,
    stream: *const c_void,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let range = |buffer, start| borrow::<Buffer>(buffer)?.slice(start as usize, bytes as usize);
        range(source, source_start)?.copy_to(&range(destination, destination_start)?, optional(stream))
    })
}

/// Queues a copy between a whole buffer and pinned memory, from a byte offset into that memory.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_transfer(
    buffer: *const c_void,
    direction: Choice<NativeCopyDirection>,
    pinned: *const c_void,
    pinned_start: u64,
    stream: *const c_void,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        borrow::<Buffer>(buffer)?.transfer(
            direction.get()?,
            borrow(pinned)?,
            pinned_start as usize,
            optional(stream),
        )
    })
}

/// Queues the repetition of a pattern over a whole buffer.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_fill(
    buffer: *const c_void,
    pattern: *const c_void,
    bytes: u64,
    stream: *const c_void,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        borrow::<Buffer>(buffer)?.fill(slice(pattern.cast(), bytes as usize)?, optional(stream))
    })
}

/// Makes a buffer of a part of another. The memory is freed with the last of them.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_slice(
    buffer: *const c_void,
    start: u64,
    bytes: u64,
    part: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(part, || {
            borrow::<Buffer>(buffer)?.slice(start as usize, bytes as usize).map(into_handle)
        })
    }
}

/// Makes a buffer of memory that the caller owns, and keeps until the buffer and its slices are freed.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_wrap(
    device: i32,
    address: *mut c_void,
    bytes: u64,
    buffer: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(buffer, || {
            Buffer::wrap(resolved_device(device)?, address.cast(), bytes as usize).map(into_handle)
        })
    }
}

/// A buffer's address on its device, and its size.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_range(
    buffer: *const c_void,
    address: *mut *mut c_void,
    bytes: *mut u64,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let buffer = borrow::<Buffer>(buffer)?;
        out(address)?.write(buffer.start().cast());
        out(bytes)?.write(buffer.bytes() as u64);
        Ok(())
    })
}

/// Notes that a buffer's address has been given to the user, who may queue work on it that the library does not know
/// of. Freeing such a buffer waits for the whole context.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_buffer_expose(buffer: *const c_void) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe { borrow(buffer).map(Buffer::expose) })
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
        let memory = PinnedBuffer::new(resolved_device(device)?, bytes as usize)?;
        address.write(memory.start().cast());
        pinned.write(into_handle(memory));
        Ok(())
    })
}

/// Locks the pages of the caller's own memory, which stays where it is until the handle is freed.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_pinned_register(
    device: i32,
    address: *mut c_void,
    bytes: u64,
    pinned: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(pinned, || {
            PinnedBuffer::register(resolved_device(device)?, address.cast(), bytes as usize).map(into_handle)
        })
    }
}

/// Frees pinned memory, or unlocks the caller's, after its queued transfers.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_pinned_free(pinned: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<PinnedBuffer>(pinned) }
}

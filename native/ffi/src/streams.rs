//! Exports about streams and events.

use std::ffi::c_void;

use interoptopus::ffi_function;
use warpfft_core::device::{DeviceEvent, DeviceStream};

use crate::devices::resolved_device;
use crate::pointers::{borrow, free, into_handle, write_result};
use crate::status::{Status, guard};

/// Creates a stream.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_stream_create(device: i32, stream: *mut *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(stream, || DeviceStream::new(resolved_device(device)?).map(into_handle)) }
}

/// Makes a handle for the stream that a device's work goes to unless it is given another.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_stream_default(device: i32, stream: *mut *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(stream, || DeviceStream::default_on(resolved_device(device)?).map(into_handle)) }
}

/// Makes a handle for a CUstream of the primary context, which the caller keeps until the handle is freed.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_stream_wrap(
    device: i32,
    foreign: *mut c_void,
    stream: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(stream, || {
            DeviceStream::wrap(resolved_device(device)?, foreign.expose_provenance()).map(into_handle)
        })
    }
}

/// A stream's CUstream, or null on the CPU.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_stream_handle(stream: *const c_void, handle: *mut *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(handle, || {
            Ok(std::ptr::with_exposed_provenance_mut(borrow::<DeviceStream>(stream)?.handle()))
        })
    }
}

/// Waits for a stream's work.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_stream_synchronize(stream: *const c_void) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe { borrow::<DeviceStream>(stream)?.synchronize() })
}

/// Records an event at the end of the work that is queued on a stream.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_stream_record(
    stream: *const c_void,
    device_event: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(device_event, || borrow::<DeviceStream>(stream)?.record().map(into_handle)) }
}

/// Makes a stream's later work wait for an event.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_stream_wait(stream: *const c_void, device_event: *const c_void) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe { borrow::<DeviceStream>(stream)?.wait(borrow(device_event)?) })
}

/// Frees a stream. Its work still runs.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_stream_free(stream: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<DeviceStream>(stream) }
}

/// Waits for an event.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_event_synchronize(device_event: *const c_void) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe { borrow::<DeviceEvent>(device_event)?.synchronize() })
}

/// Waits for two events of one device, and gives the time between them.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_event_seconds(
    start: *const c_void,
    end: *const c_void,
    seconds: *mut f64,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(seconds, || borrow::<DeviceEvent>(end)?.seconds_since(borrow(start)?)) }
}

/// Frees an event.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_event_free(device_event: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<DeviceEvent>(device_event) }
}

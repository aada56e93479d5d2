//! Exports that hand out text.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};

use crate::pointers::{out, write_result};
use crate::status::{Status, guard, last_error};

/// UTF-8 with no terminator. The receiver frees it with warpfft_text_free.
#[ffi_type]
#[repr(C)]
pub struct Text {
    pub bytes: *mut c_void,
    pub length: u64,
}

impl Text {
    pub fn new(text: &str) -> Self {
        Self { bytes: Box::into_raw(Box::<[u8]>::from(text.as_bytes())).cast(), length: text.len() as u64 }
    }
}

/// The library's version.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_version(version: *mut Text) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(version, || Ok(Text::new(env!("CARGO_PKG_VERSION")))) }
}

/// What the library found on this machine, for people to read.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_report(report: *mut Text) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(report, || Ok(Text::new(&warpfft_core::device::report()))) }
}

/// The message of this thread's latest failed call, and the name of the wrong parameter, which may be empty.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_last_error(message: *mut Text, parameter: *mut Text) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let message = out(message)?;
        let parameter = out(parameter)?;
        let failure = last_error();
        message.write(Text::new(&failure.message));
        parameter.write(Text::new(failure.parameter));
        Ok(())
    })
}

/// Frees text.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_text_free(text: Text) -> Status {
    guard(|| {
        if !text.bytes.is_null() {
            // SAFETY: `Text::new` made it from a box of this length.
            drop(unsafe {
                Box::from_raw(std::ptr::slice_from_raw_parts_mut(
                    text.bytes.cast::<u8>(),
                    text.length as usize,
                ))
            });
        }
        Ok(())
    })
}

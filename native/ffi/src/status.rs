//! Turns errors and panics into a status and a message.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use interoptopus::ffi_type;
use warpfft_core::{Error, Result};

/// How a call ended. After a failure, warpfft_last_error has the message.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    InvalidArgument = 1,
    DeviceUnavailable = 2,
    Unsupported = 3,
    OutOfMemory = 4,
    LibraryMissing = 5,
    DriverFailure = 6,
    InternalError = 7,
    Cancelled = 8,
    /// As OutOfMemory, but a call in place has changed its data and cannot be tried again.
    OutOfMemoryMidway = 9,
    CompilationFailed = 10,
}

thread_local! {
    static LAST_ERROR: RefCell<String> = const { RefCell::new(String::new()) };
}

pub fn last_error() -> String {
    LAST_ERROR.with_borrow(String::clone)
}

/// Runs the body of an export.
#[inline]
pub fn guard(body: impl FnOnce() -> Result<()>) -> Status {
    let (status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(error)) => (status_of(&error), error.to_string()),
        Err(panic) => {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            (
                Status::InternalError,
                format!("A fault in WarpFft; please report it: {}", text.unwrap_or("no message")),
            )
        }
    };
    LAST_ERROR.set(message);
    status
}

fn status_of(error: &Error) -> Status {
    match error {
        Error::InvalidArgument(_) => Status::InvalidArgument,
        Error::DeviceUnavailable(_) => Status::DeviceUnavailable,
        Error::Unsupported(_) => Status::Unsupported,
        Error::OutOfMemory { .. } => Status::OutOfMemory,
        Error::LibraryMissing(_) => Status::LibraryMissing,
        Error::Driver { .. } => Status::DriverFailure,
        Error::Compilation(_) => Status::CompilationFailed,
        Error::Cancelled => Status::Cancelled,
        Error::Midway(cause) => match status_of(cause) {
            Status::OutOfMemory => Status::OutOfMemoryMidway,
            status => status,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_its_message() {
        assert_eq!(guard(|| panic!("index {} is wrong", std::hint::black_box(3))), Status::InternalError);
        assert!(last_error().ends_with("index 3 is wrong"));
    }
}

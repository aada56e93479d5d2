//! Turns errors and panics into a status and a message.

use std::any::Any;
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
    /// As OutOfMemory, but an in-place call has changed its data and cannot be retried.
    OutOfMemoryPartlyWritten = 9,
    CompilationFailed = 10,
}

/// What went wrong in a failed call.
#[derive(Clone, Default)]
pub struct Failure {
    pub message: String,
    /// The name of the wrong parameter, or empty.
    pub parameter: &'static str,
}

thread_local! {
    static LAST_ERROR: RefCell<Failure> = RefCell::default();
}

pub fn last_error() -> Failure {
    LAST_ERROR.with_borrow(Failure::clone)
}

/// Runs the body of an export.
#[inline]
pub fn guard(body: impl FnOnce() -> Result<()>) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Status::Ok,
        Ok(Err(error)) => record_error(&error),
        Err(panic) => record_panic(&*panic),
    }
}

#[cold]
fn record_error(error: &Error) -> Status {
    let parameter = if let Error::InvalidArgument { parameter, .. } = error { parameter } else { "" };
    LAST_ERROR.set(Failure { message: error.to_string(), parameter });
    status_of(error)
}

#[cold]
fn record_panic(panic: &(dyn Any + Send)) -> Status {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    let message = format!("A fault in WarpFft; please report it: {}", text.unwrap_or("no message"));
    LAST_ERROR.set(Failure { message, parameter: "" });
    Status::InternalError
}

fn status_of(error: &Error) -> Status {
    match error {
        Error::InvalidArgument { .. } => Status::InvalidArgument,
        Error::DeviceUnavailable(_) => Status::DeviceUnavailable,
        Error::Unsupported(_) => Status::Unsupported,
        Error::OutOfMemory { .. } => Status::OutOfMemory,
        Error::LibraryMissing(_) => Status::LibraryMissing,
        Error::Driver { .. } => Status::DriverFailure,
        Error::Compilation(_) => Status::CompilationFailed,
        Error::Cancelled => Status::Cancelled,
        Error::PartlyWritten(cause) => match status_of(cause) {
            Status::OutOfMemory => Status::OutOfMemoryPartlyWritten,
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
        assert!(last_error().message.ends_with("index 3 is wrong"));
    }
}

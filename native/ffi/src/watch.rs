//! How another thread follows and stops a call, since native code never calls back.

use std::ffi::c_void;

use interoptopus::ffi_type;
use warpfft_core::{Error, Result};

/// It starts as zeros, and both sides read and write its fields whole while the call runs.
#[ffi_type]
#[repr(C)]
pub struct Watch {
    /// The caller sets it to 1 to stop the call.
    pub cancelled: u64,
    /// The share of the work that is done, from 0 to about 1.
    pub progress: f64,
}

/// # Safety
/// The watch is null, or lasts for the call.
pub unsafe fn watched<'a>(watch: *const c_void) -> Result<Option<&'a warpfft_core::Watch>> {
    const { assert!(size_of::<Watch>() == size_of::<warpfft_core::Watch>()) };
    let watch = watch.cast::<warpfft_core::Watch>();
    if !watch.is_aligned() {
        return Err(Error::InvalidArgument("A watch must be aligned to 8 bytes.".to_owned()));
    }
    // SAFETY: the core's type has the same fields, as atomics.
    Ok(unsafe { watch.as_ref() })
}

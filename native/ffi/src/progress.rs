//! How another thread follows and stops a call, since native code never calls back.

use std::ffi::c_void;

use interoptopus::ffi_type;
use warpfft_core::{Error, Result};

/// It starts as zeros, and both sides read and write its fields whole while the call runs.
#[ffi_type]
#[repr(C)]
pub struct ProgressState {
    /// The caller sets it to 1 to stop the call.
    pub cancelled: u64,
    /// The share of the work that is done, from 0 to about 1.
    pub progress: f64,
}

/// # Safety
/// `progress` is null, or lasts for the call.
pub unsafe fn progress_state<'a>(progress: *const c_void) -> Result<Option<&'a warpfft_core::ProgressState>> {
    const { assert!(size_of::<ProgressState>() == size_of::<warpfft_core::ProgressState>()) };
    let progress = progress.cast::<warpfft_core::ProgressState>();
    if !progress.is_aligned() {
        return Err(Error::InvalidArgument("A progress must be aligned to 8 bytes.".to_owned()));
    }
    // SAFETY: the core's type has the same fields, as atomics.
    Ok(unsafe { progress.as_ref() })
}

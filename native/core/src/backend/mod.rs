//! What the library runs on: the CUDA driver, the CPU's threads, cuFFT and NVRTC.

pub mod cache;
pub mod cpu;
pub mod cuda;
pub(crate) mod cufft;
mod library;
pub mod nvrtc;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::Result;

/// Locks a mutex even if a panic, which an export turns into a status, has poisoned it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The value in `cell`, made by `make` if there is none yet. A failure leaves the cell empty. Two threads may both
/// make the value, and then the first to finish wins.
pub(crate) fn get_or_try_init<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

//! What one call on host memory may use, and how another thread follows and stops it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::{Error, Result};

/// Memory that a call shares with its caller, in place of a callback.
#[repr(C)]
#[derive(Default)]
pub struct ProgressState {
    /// The caller sets it to stop the call.
    pub cancelled: AtomicU64,
    /// The bits of an f64 that grows from 0 to about 1.
    pub progress: AtomicU64,
}

/// Runs a call, which sets the flag that it is given before it first writes to its destination. If the destination
/// `overlaps_input`, a failure after that becomes [`Error::Midway`], which is never retried.
pub(crate) fn track_writes(overlaps_input: bool, run: impl FnOnce(&AtomicBool) -> Result<()>) -> Result<()> {
    let has_written = AtomicBool::new(false);
    run(&has_written).map_err(|error| {
        if overlaps_input && has_written.load(Relaxed) { Error::Midway(Box::new(error)) } else { error }
    })
}

#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    /// The most threads that work at once.
    pub threads: usize,
    /// The most bytes of staging and scratch on each GPU.
    pub memory_budget: usize,
    pub progress: Option<&'a ProgressState>,
    /// The items of the whole call.
    pub items: usize,
    /// Set before the destination's first value is written.
    pub has_written: &'a AtomicBool,
}

impl Call<'_> {
    /// Comes before each piece of work.
    pub fn check(&self) -> Result<()> {
        match self.progress {
            Some(progress) if progress.cancelled.load(Relaxed) != 0 => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// Counts `done` parts, of which an item has `per_item`.
    pub fn advance(&self, done: usize, per_item: usize) {
        if let Some(progress) = self.progress {
            let share = done as f64 / per_item as f64 / self.items as f64;
            _ = progress
                .progress
                .fetch_update(Relaxed, Relaxed, |bits| Some((f64::from_bits(bits) + share).to_bits()));
        }
    }

    /// Takes the progress back to 0, for another try.
    pub fn restart(&self) {
        self.progress.inspect(|progress| progress.progress.store(0, Relaxed));
    }
}

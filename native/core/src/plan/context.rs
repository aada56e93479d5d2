//! The threads and memory that one call may use, and how another thread follows and cancels the call.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::backend::cpu::ScratchPool;
use crate::{Error, Result};

/// Memory that a call shares with its caller, in place of a callback.
#[repr(C)]
#[derive(Default)]
pub struct ProgressState {
    /// The caller sets this to cancel the call.
    pub cancelled: AtomicU64,
    /// The bits of an f64 that grows from 0 to about 1.
    pub progress: AtomicU64,
}

/// What a call, or a step within a call, may use and must report to.
#[derive(Clone, Copy)]
pub(crate) struct RunContext<'a> {
    /// The most threads that work at once.
    pub threads: usize,
    /// The most bytes of staging and scratch on each GPU.
    pub memory_budget: usize,
    pub scratch: &'a ScratchPool,
    pub progress: Option<&'a ProgressState>,
    /// The count of work units in the whole call. They are frames, unless a step has [subdivided](Self::subdivided)
    /// them.
    pub total_units: f64,
    /// Set before the first element of an output is written.
    pub has_written: &'a AtomicBool,
}

impl<'a> RunContext<'a> {
    /// A context with no memory budget and no progress.
    pub fn new(threads: usize, scratch: &'a ScratchPool, has_written: &'a AtomicBool) -> Self {
        Self { threads, memory_budget: usize::MAX, scratch, progress: None, total_units: 1.0, has_written }
    }

    /// The context for a step that has `count` work units for each of this context's.
    pub fn subdivided(self, count: f64) -> Self {
        Self { total_units: self.total_units * count, ..self }
    }

    /// The context for a step that can be cancelled, but whose progress its caller reports.
    pub fn unreported(self) -> Self {
        self.subdivided(f64::INFINITY)
    }

    /// Fails if the caller has cancelled the call. Each piece of work starts with this.
    pub fn check_cancelled(&self) -> Result<()> {
        match self.progress {
            Some(state) if state.cancelled.load(Relaxed) != 0 => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// Comes before an output is written. After it, an in-place call can no longer be retried.
    pub fn note_writing(&self) {
        if !self.has_written.load(Relaxed) {
            self.has_written.store(true, Relaxed);
        }
    }

    /// Reports that `units` more work units are done.
    pub fn advance(&self, units: usize) {
        if let Some(state) = self.progress {
            let share = units as f64 / self.total_units;
            _ = state
                .progress
                .fetch_update(Relaxed, Relaxed, |bits| Some((f64::from_bits(bits) + share).to_bits()));
        }
    }

    /// Takes the progress back to 0, for another attempt.
    pub fn restart(&self) {
        self.progress.inspect(|state| state.progress.store(0, Relaxed));
    }
}

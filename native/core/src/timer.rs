//! Times a device's work by its own clock.

use std::time::Instant;

use crate::cuda::Event;
use crate::gpu::Gpu;
use crate::{Device, Result};

/// A point in a device's work.
pub struct Timer(Start);

enum Start {
    Cpu(Instant),
    Gpu(&'static Gpu, Event, Event),
}

impl Timer {
    /// Marks the end of the work queued so far, without waiting for it.
    pub fn start(device: Device) -> Result<Self> {
        let Some(gpu) = device.gpu()? else { return Ok(Self(Start::Cpu(Instant::now()))) };
        let current = gpu.context.enter()?;
        let (start, end) = (Event::timed(&current)?, Event::timed(&current)?);
        gpu.queue.record(&current, &start)?;
        Ok(Self(Start::Gpu(gpu, start, end)))
    }

    /// Waits for the work queued since the start, and returns the seconds that it took.
    pub fn seconds(&self) -> Result<f64> {
        match &self.0 {
            Start::Cpu(start) => Ok(start.elapsed().as_secs_f64()),
            Start::Gpu(gpu, start, end) => {
                let current = gpu.context.enter()?;
                gpu.queue.record(&current, end)?;
                end.seconds_since(&current, start)
            }
        }
    }
}

//! The streams and events that a caller holds. The CPU does its work at once, so there an event only notes the time.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::Device;
use crate::backend::cuda::{Current, Event, Gpu, Stream};
use crate::error::require;
use crate::{Error, Result};

/// A queue of work that runs in order on one device.
pub struct DeviceStream {
    /// `None` when the device is the CPU.
    cuda: Option<GpuStream>,
}

struct GpuStream {
    gpu: &'static Gpu,
    stream: Arc<Stream>,
}

/// A point in the work of a stream.
pub enum DeviceEvent {
    /// The time at which the event was recorded on the CPU.
    Cpu(Instant),
    /// A CUDA event.
    Gpu(&'static Gpu, Event),
}

impl DeviceStream {
    /// The stream that a device's work goes to unless it is given another.
    pub fn default_on(device: Device) -> Result<Self> {
        Ok(Self { cuda: device.gpu()?.map(|gpu| GpuStream { gpu, stream: Arc::clone(&gpu.default_stream) }) })
    }

    /// Creates a stream, which has no order with any other unless an event gives it one.
    pub fn new(device: Device) -> Result<Self> {
        device.gpu()?.map_or(Ok(Self { cuda: None }), |gpu| Self::on_gpu(gpu, Stream::new))
    }

    /// Wraps a `CUstream` that another library owns.
    ///
    /// # Safety
    /// `handle` is a stream of the GPU's primary context whenever the result is used.
    pub unsafe fn wrap(device: Device, handle: usize) -> Result<Self> {
        let on_cpu =
            || Error::argument("handle", "A CUDA stream belongs to a GPU, but the device is the CPU.");
        // SAFETY: passed on from the caller.
        Self::on_gpu(device.gpu()?.ok_or_else(on_cpu)?, |current| unsafe { Stream::foreign(current, handle) })
    }

    fn on_gpu(gpu: &'static Gpu, create: impl FnOnce(&Current) -> Result<Stream>) -> Result<Self> {
        let stream = Arc::new(create(&gpu.context.enter()?)?);
        gpu.context.watch_stream(&stream);
        gpu.has_other_streams.store(true, Relaxed);
        Ok(Self { cuda: Some(GpuStream { gpu, stream }) })
    }

    /// The stream's `CUstream`, or 0 on the CPU.
    pub fn handle(&self) -> usize {
        self.cuda.as_ref().map_or(0, |cuda| cuda.stream.handle.addr())
    }

    /// Waits for all the stream's work.
    pub fn synchronize(&self) -> Result<()> {
        self.cuda.as_ref().map_or(Ok(()), |cuda| cuda.stream.synchronize(&cuda.gpu.context.enter()?))
    }

    /// Records an event at the end of the work queued so far.
    pub fn record(&self) -> Result<DeviceEvent> {
        let Some(GpuStream { gpu, stream }) = &self.cuda else { return Ok(DeviceEvent::Cpu(Instant::now())) };
        let current = &gpu.context.enter()?;
        let event = Event::timed(current)?;
        stream.record(current, &event)?;
        Ok(DeviceEvent::Gpu(gpu, event))
    }

    /// Makes the stream's later work wait for `event`, which may be another device's.
    pub fn wait(&self, event: &DeviceEvent) -> Result<()> {
        match (&self.cuda, event) {
            (Some(cuda), DeviceEvent::Gpu(_, event)) => cuda.stream.wait(&cuda.gpu.context.enter()?, event),
            _ => event.synchronize(),
        }
    }

    /// Has `enqueue` add work to `stream`, which must be on `gpu`, or else to the GPU's default stream.
    pub(crate) fn submit(
        stream: Option<&Self>,
        gpu: &Gpu,
        enqueue: impl FnOnce(&Current, &Arc<Stream>) -> Result<()>,
    ) -> Result<()> {
        let stream =
            stream.and_then(|stream| stream.cuda.as_ref()).map_or(&gpu.default_stream, |cuda| &cuda.stream);
        let current = &gpu.context.enter()?;
        stream.submit(current, || enqueue(current, stream))
    }

    /// Refuses a stream that is not on `device`.
    pub(crate) fn check_device(stream: Option<&Self>, device: Device) -> Result<()> {
        let actual =
            stream.map_or(device, |stream| stream.cuda.as_ref().map_or(Device::Cpu, |cuda| cuda.gpu.into()));
        require!(actual == device, "stream", "The stream is on {actual}, but the work is on {device}.");
        Ok(())
    }
}

impl Drop for GpuStream {
    fn drop(&mut self) {
        if !Arc::ptr_eq(&self.stream, &self.gpu.default_stream) {
            self.gpu.context.unwatch_stream(&self.stream);
        }
    }
}

impl DeviceEvent {
    /// Waits until the event has happened.
    pub fn synchronize(&self) -> Result<()> {
        if let Self::Gpu(gpu, event) = self { event.synchronize(&gpu.context.enter()?) } else { Ok(()) }
    }

    /// Waits for both events, and returns the time from `start` to this one.
    pub fn seconds_since(&self, start: &Self) -> Result<f64> {
        start.synchronize()?;
        match (self, start) {
            (Self::Cpu(end), Self::Cpu(start)) => {
                Ok(end.duration_since(*start).as_secs_f64() - start.duration_since(*end).as_secs_f64())
            }
            (Self::Gpu(gpu, end), Self::Gpu(other, start)) if gpu.index == other.index => {
                end.seconds_since(&gpu.context.enter()?, start)
            }
            _ => Err(Error::argument("start", "Both events must be on one device.")),
        }
    }
}

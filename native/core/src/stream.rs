//! The streams and events that a caller holds. The CPU does its work at once, so there an event only notes the time.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::cuda::{Event, Stream};
use crate::error::require;
use crate::gpu::Gpu;
use crate::{Device, Error, Result};

/// Work that runs in order on one device.
pub struct DeviceStream {
    /// `None` when the device is the CPU.
    gpu: Option<&'static Gpu>,
    /// `None` for the device's default stream.
    own: Option<OwnStream>,
}

/// A CUDA stream other than the default one, with the events that order the two.
struct OwnStream {
    stream: Stream,
    /// Recorded on this stream, for the default stream to wait for.
    fork: Event,
    /// Recorded on the default stream, for this stream to wait for.
    join: Event,
}

/// A point in the work of a stream.
pub enum DeviceEvent {
    /// The time at which it was recorded on the CPU.
    Cpu(Instant),
    /// A CUDA event.
    Gpu(&'static Gpu, Event),
}

impl DeviceStream {
    /// The stream that a device's work goes to unless it is given another.
    pub fn default_on(device: Device) -> Result<Self> {
        Ok(Self { gpu: device.gpu()?, own: None })
    }

    /// A new stream or, with a `handle`, a stream of the primary context that someone else owns.
    pub fn new(device: Device, handle: Option<usize>) -> Result<Self> {
        let Some(gpu) = device.gpu()? else {
            require!(handle.is_none(), "A CUDA stream belongs to a GPU, but the device is the CPU.");
            return Ok(Self { gpu: None, own: None });
        };
        let current = &gpu.context.enter()?;
        let stream = match handle {
            Some(handle) => Stream::borrowed(current, handle),
            None => Stream::new(current)?,
        };
        let own = OwnStream { stream, fork: Event::new(current)?, join: Event::new(current)? };
        gpu.has_other_streams.store(true, Relaxed);
        Ok(Self { gpu: Some(gpu), own: Some(own) })
    }

    /// The stream's `CUstream`, or 0 on the CPU.
    pub fn handle(&self) -> usize {
        self.gpu.map_or(0, |gpu| self.cuda_stream(gpu).handle.addr())
    }

    /// Waits for all the stream's work.
    pub fn synchronize(&self) -> Result<()> {
        self.gpu.map_or(Ok(()), |gpu| self.cuda_stream(gpu).synchronize(&gpu.context.enter()?))
    }

    /// An event for the end of the work queued so far.
    pub fn record(&self) -> Result<DeviceEvent> {
        let Some(gpu) = self.gpu else { return Ok(DeviceEvent::Cpu(Instant::now())) };
        let current = &gpu.context.enter()?;
        let event = Event::timed(current)?;
        self.cuda_stream(gpu).record(current, &event)?;
        Ok(DeviceEvent::Gpu(gpu, event))
    }

    /// Holds the stream's later work until `event`, which may be another device's, has happened.
    pub fn wait(&self, event: &DeviceEvent) -> Result<()> {
        match (self.gpu, event) {
            (Some(gpu), DeviceEvent::Gpu(_, event)) => {
                self.cuda_stream(gpu).wait(&gpu.context.enter()?, event)
            }
            _ => event.synchronize(),
        }
    }

    /// Has `enqueue` add work to the default stream of `device`, in the order of `stream`. Plans share their scratch
    /// through the default stream, so their work goes there whichever stream it is for.
    pub(crate) fn in_order(
        stream: Option<&Self>,
        device: Device,
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        Self::check(stream, device)?;
        let Some(Self { gpu: Some(gpu), own: Some(OwnStream { stream, fork, join }) }) = stream else {
            return enqueue();
        };
        let current = &gpu.context.enter()?;
        stream.record(current, fork)?;
        gpu.default_stream.wait(current, fork)?;
        enqueue().and(gpu.default_stream.record(current, join)).and(stream.wait(current, join))
    }

    /// The CUDA stream of `stream`, which must be on `gpu`, or else the GPU's default stream.
    pub(crate) fn stream_on<'a>(stream: Option<&'a Self>, gpu: &'a Gpu) -> Result<&'a Stream> {
        Self::check(stream, gpu.device())?;
        Ok(stream.map_or(&gpu.default_stream, |stream| stream.cuda_stream(gpu)))
    }

    /// Refuses a stream of another device than `device`.
    pub(crate) fn check(stream: Option<&Self>, device: Device) -> Result<()> {
        let own = stream.map_or(device, |stream| stream.gpu.map_or(Device::Cpu, Gpu::device));
        require!(own == device, "The stream is on {own}, but the work is on {device}.");
        Ok(())
    }

    fn cuda_stream<'a>(&'a self, gpu: &'a Gpu) -> &'a Stream {
        self.own.as_ref().map_or(&gpu.default_stream, |own| &own.stream)
    }
}

impl DeviceEvent {
    /// Waits until the event has happened.
    pub fn synchronize(&self) -> Result<()> {
        if let Self::Gpu(gpu, event) = self { event.synchronize(&gpu.context.enter()?) } else { Ok(()) }
    }

    /// Waits for both events, and gives the time from `start` to this one.
    pub fn seconds_since(&self, start: &Self) -> Result<f64> {
        start.synchronize()?;
        match (self, start) {
            (Self::Cpu(end), Self::Cpu(start)) => {
                Ok(end.duration_since(*start).as_secs_f64() - start.duration_since(*end).as_secs_f64())
            }
            (Self::Gpu(gpu, end), Self::Gpu(other, start)) if std::ptr::eq(*gpu, *other) => {
                end.seconds_since(&gpu.context.enter()?, start)
            }
            _ => Err(Error::InvalidArgument("Both events must be on one device.".to_owned())),
        }
    }
}

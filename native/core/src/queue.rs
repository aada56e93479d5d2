//! A caller's streams and events. The CPU does its work at once, so there they only note the time.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::cuda::{Event, Stream};
use crate::error::require;
use crate::gpu::Gpu;
use crate::{Device, Result};

/// Work that runs in order.
pub struct Queue {
    /// Nothing on the CPU.
    card: Option<OnCard>,
}

struct OnCard {
    gpu: &'static Gpu,
    /// Nothing for the card's own queue. The events order the two.
    own: Option<(Stream, [Event; 2])>,
}

/// A point in a queue.
pub enum Mark {
    /// On the CPU.
    Host(Instant),
    /// On a card.
    Card(&'static Gpu, Event),
}

impl Queue {
    /// The queue that a device's work goes to unless it is given another.
    pub fn usual(device: Device) -> Result<Self> {
        Ok(Self { card: device.gpu()?.map(|gpu| OnCard { gpu, own: None }) })
    }

    /// A new queue or, with a `handle`, a stream of the primary context that someone else owns.
    pub fn new(device: Device, handle: Option<usize>) -> Result<Self> {
        let Some(gpu) = device.gpu()? else {
            require!(handle.is_none(), "A CUDA stream belongs to a GPU, but the device is the CPU.");
            return Ok(Self { card: None });
        };
        let current = &gpu.context.enter()?;
        let stream =
            handle.map_or_else(|| Stream::new(current), |handle| Ok(Stream::borrowed(current, handle)))?;
        let own = Some((stream, [Event::new(current)?, Event::new(current)?]));
        gpu.has_other_queues.store(true, Relaxed);
        Ok(Self { card: Some(OnCard { gpu, own }) })
    }

    /// Its `CUstream`, or 0 on the CPU.
    pub fn handle(&self) -> usize {
        self.stream().map_or(0, |(_, stream)| stream.handle.addr())
    }

    /// Waits for everything queued.
    pub fn synchronize(&self) -> Result<()> {
        self.stream().map_or(Ok(()), |(gpu, stream)| stream.synchronize(&gpu.context.enter()?))
    }

    /// The end of the work queued so far.
    pub fn record(&self) -> Result<Mark> {
        let Some((gpu, stream)) = self.stream() else { return Ok(Mark::Host(Instant::now())) };
        let current = &gpu.context.enter()?;
        let event = Event::timed(current)?;
        stream.record(current, &event).map(|()| Mark::Card(gpu, event))
    }

    /// Holds later work until `mark`, which may be another device's, has been reached.
    pub fn wait(&self, mark: &Mark) -> Result<()> {
        match (self.stream(), mark) {
            (Some((gpu, stream)), Mark::Card(_, event)) => stream.wait(&gpu.context.enter()?, event),
            _ => mark.synchronize(),
        }
    }

    /// Has `enqueue` add work to the usual queue of `device`, in the order of `queue`. Plans share their scratch
    /// through that one queue, so their work goes there whatever queue it is for.
    pub(crate) fn in_order(
        queue: Option<&Self>,
        device: Device,
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        Self::check(queue, device)?;
        let Some(OnCard { gpu, own: Some((stream, [fork, join])) }) =
            queue.and_then(|queue| queue.card.as_ref())
        else {
            return enqueue();
        };
        let current = &gpu.context.enter()?;
        stream.record(current, fork)?;
        gpu.queue.wait(current, fork)?;
        enqueue().and(gpu.queue.record(current, join)).and(stream.wait(current, join))
    }

    /// The stream of `queue`, which must be on `gpu`, or else the card's own.
    pub(crate) fn stream_on<'a>(queue: Option<&'a Self>, gpu: &'a Gpu) -> Result<&'a Stream> {
        Self::check(queue, gpu.device())?;
        Ok(queue.and_then(Self::stream).map_or(&gpu.queue, |(_, stream)| stream))
    }

    pub(crate) fn check(queue: Option<&Self>, device: Device) -> Result<()> {
        let own =
            queue.map_or(device, |queue| queue.card.as_ref().map_or(Device::Cpu, |card| card.gpu.device()));
        require!(own == device, "The stream is on {own}, but the work is on {device}.");
        Ok(())
    }

    fn stream(&self) -> Option<(&'static Gpu, &Stream)> {
        self.card.as_ref().map(|OnCard { gpu, own }| (*gpu, own.as_ref().map_or(&gpu.queue, |own| &own.0)))
    }
}

impl Mark {
    /// Waits until it has been reached.
    pub fn synchronize(&self) -> Result<()> {
        if let Self::Card(gpu, event) = self { event.synchronize(&gpu.context.enter()?) } else { Ok(()) }
    }

    /// Waits for both, and gives the time from `start` to this.
    pub fn seconds_since(&self, start: &Self) -> Result<f64> {
        start.synchronize()?;
        match (self, start) {
            (Self::Host(end), Self::Host(start)) => {
                Ok(end.duration_since(*start).as_secs_f64() - start.duration_since(*end).as_secs_f64())
            }
            (Self::Card(gpu, end), Self::Card(other, start)) if std::ptr::eq(*gpu, *other) => {
                end.seconds_since(&gpu.context.enter()?, start)
            }
            _ => Err(crate::Error::InvalidArgument("Both events must be on one device.".to_owned())),
        }
    }
}

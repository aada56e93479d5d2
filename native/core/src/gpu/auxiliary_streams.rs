//! Streams that fork from a GPU's default stream and join it again, so that the slices of one call overlap.

use warpfft_kernels::MAX_STREAMS;

use super::Gpu;
use crate::Result;
use crate::cuda::{Current, Event, Stream};

/// Every plan on the GPU shares these streams without a lock. Each event belongs to one stream, so if another thread
/// records it again, a wait only covers more of that stream's work.
pub(super) struct AuxiliaryStreams {
    fork: Event,
    /// Each stream, with the event at which it joins the default stream.
    streams: Vec<(Stream, Event)>,
}

impl AuxiliaryStreams {
    pub fn new(current: &Current) -> Result<Self> {
        let stream = |_| Ok((Stream::new(current)?, Event::new(current)?));
        Ok(Self { fork: Event::new(current)?, streams: (1..MAX_STREAMS).map(stream).collect::<Result<_>>()? })
    }
}

impl Gpu {
    /// Has `enqueue` add work to the first `count` streams of [`Self::stream_at`]. That work comes after all that is in
    /// the default stream, and before all that follows there, even if `enqueue` fails.
    pub(super) fn on_streams(
        &self,
        current: &Current,
        count: usize,
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (fork, streams) = (&self.auxiliary.fork, &self.auxiliary.streams[..count - 1]);
        if !streams.is_empty() {
            self.default_stream.record(current, fork)?;
        }
        streams.iter().try_for_each(|(stream, _)| stream.wait(current, fork))?;
        let join = |(stream, end): &(Stream, Event)| {
            stream.record(current, end).and(self.default_stream.wait(current, end))
        };
        enqueue().and(streams.iter().try_for_each(join))
    }

    /// The default stream for index 0, and an auxiliary stream for any other.
    pub(super) fn stream_at(&self, index: usize) -> &Stream {
        index.checked_sub(1).map_or(&self.default_stream, |index| &self.auxiliary.streams[index].0)
    }
}

//! Streams that branch off a card's queue and join it again, so that the slices of one call overlap.

use warpfft_kernels::MOST_TRACKS;

use super::Gpu;
use crate::Result;
use crate::cuda::{Current, Event, Stream};

/// Every plan on the card shares them without a lock. Each event belongs to one stream, so if another thread
/// records it again, a wait only covers more of that stream's work.
pub(super) struct Tracks {
    fork: Event,
    /// The tracks after the first, which is the queue itself, each with the event at which it joins.
    sides: Vec<(Stream, Event)>,
}

impl Tracks {
    pub fn new(current: &Current) -> Result<Self> {
        let side = |_| Ok((Stream::new(current)?, Event::new(current)?));
        Ok(Self { fork: Event::new(current)?, sides: (1..MOST_TRACKS).map(side).collect::<Result<_>>()? })
    }
}

impl Gpu {
    /// Has `enqueue` add work to the first `count` tracks. It comes after all that is in the queue, and before
    /// all that follows there, even if `enqueue` fails.
    pub(super) fn on_tracks(
        &self,
        current: &Current,
        count: usize,
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (fork, sides) = (&self.tracks.fork, &self.tracks.sides[..count - 1]);
        if !sides.is_empty() {
            self.queue.record(current, fork)?;
        }
        sides.iter().try_for_each(|(stream, _)| stream.wait(current, fork))?;
        let join =
            |(stream, end): &(Stream, Event)| stream.record(current, end).and(self.queue.wait(current, end));
        enqueue().and(sides.iter().try_for_each(join))
    }

    pub(super) fn track(&self, number: usize) -> &Stream {
        number.checked_sub(1).map_or(&self.queue, |side| &self.tracks.sides[side].0)
    }
}

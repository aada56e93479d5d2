//! The order of a job's copies and kernels, which any number of threads follow together.
//!
//! With S slots, round r uploads chunk r and downloads chunk r - S, both in slot r mod S. It opens when kernel
//! r - S has been queued, and kernel r is queued when all its copies have been. Streams and events order the rest.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, PoisonError};

use super::Gpu;
use super::chunks::{Cut, MAX_SLOTS};
use super::pipeline::Feed;
use super::ring::{Carrier, Piece};
use crate::Result;
use crate::call::Call;
use crate::cuda::{Current, DeviceMemory, Event};
use crate::threads::lock;

pub(super) struct SlotEvents {
    /// Each slot's latest kernel.
    transformed: Vec<Event>,
    /// The ends of the uploads and of the downloads.
    copied: [Event; 2],
}

impl SlotEvents {
    pub fn new(current: &Current) -> Result<Self> {
        let transformed = (0..MAX_SLOTS).map(|_| Event::new(current)).collect::<Result<_>>()?;
        Ok(Self { transformed, copied: [Event::new(current)?, Event::new(current)?] })
    }
}

pub(super) struct Rounds<'a> {
    pub gpu: &'a Gpu,
    pub events: &'a SlotEvents,
    pub memory: &'a DeviceMemory,
    pub feed: &'a dyn Feed,
    /// The whole of each of the feed's.
    pub arrays: [Piece; 3],
    pub cut: Cut,
    pub chunks: usize,
    pub call: Call<'a>,
    pub position: (Mutex<Position>, Condvar),
}

#[derive(Default)]
pub(super) struct Position {
    /// The next piece to hand out.
    round: usize,
    piece: usize,
    /// By slot, the pieces of its open round that have been queued.
    queued: [usize; MAX_SLOTS],
    kernels: usize,
    has_failed: bool,
}

/// Stops the other threads unless it is forgotten, so that none waits for a piece that failed or panicked.
struct Alarm<'a>(&'a (Mutex<Position>, Condvar));

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        lock(&self.0.0).has_failed = true;
        self.0.1.notify_all();
    }
}

impl Rounds<'_> {
    /// One thread's part.
    pub fn follow(&self, mut carrier: Carrier) -> Result<()> {
        let (alarm, current) = (Alarm(&self.position), &self.gpu.context.enter()?);
        let unit_bytes = self.feed.units().each.iter().sum();
        while let Some((round, piece)) = self.claim(current)? {
            self.call.has_written.fetch_or(!piece.is_upload, Relaxed);
            // SAFETY: the piece lies within the feed's arrays, which stay borrowed until the streams are synchronized.
            unsafe { carrier.carry(current, piece, || self.count(current, round)) }?;
            self.call.advance(piece.bytes, unit_bytes);
        }
        carrier.drain(current)?;
        std::mem::forget(alarm);
        Ok(())
    }

    /// A round's two uploads and its download, any of which may be empty.
    fn copies(&self, round: usize) -> [Piece; 3] {
        let starts = self.cut.starts(round % self.cut.slots);
        let range = |chunk: Option<usize>, side: usize| {
            chunk
                .filter(|&chunk| chunk < self.chunks)
                .map_or(0..0, |chunk| self.feed.ranges(self.cut.items, chunk)[side].clone())
        };
        let ranges =
            [range(Some(round), 0), range(Some(round), 1), range(round.checked_sub(self.cut.slots), 2)];
        [0, 1, 2].map(|array| {
            let (whole, range) = (self.arrays[array], &ranges[array]);
            let (host, bytes) = (whole.host.wrapping_add(range.start), range.len().min(whole.bytes));
            Piece { is_upload: array < 2, host, start: starts[array], bytes, ..whole }
        })
    }

    fn pieces(&self, round: usize) -> usize {
        self.copies(round).map(Piece::parts).into_iter().sum()
    }

    /// The next piece, once its round is open. Uploads and downloads take turns.
    fn claim(&self, current: &Current) -> Result<Option<(usize, Piece)>> {
        let (slots, end) = (self.cut.slots, self.chunks + self.cut.slots);
        let is_closed = |at: &mut Position| !at.has_failed && (at.kernels + slots..end).contains(&at.round);
        let at = self.position.1.wait_while(lock(&self.position.0), is_closed);
        let mut at = at.unwrap_or_else(PoisonError::into_inner);
        if at.has_failed || at.round == end {
            return Ok(None);
        }
        self.call.check()?;
        let (round, index) = (at.round, at.piece);
        if index == 0 && round >= slots {
            let transformed = &self.events.transformed[round % slots];
            // Copies of pinned memory could all be queued at once, and then none could be cancelled.
            if self.call.progress.is_some() && self.arrays.iter().all(|array| array.is_pinned) {
                transformed.synchronize(current)?;
            }
            self.gpu.uploads.wait(current, transformed)?;
            self.gpu.downloads.wait(current, transformed)?;
        }
        let [first, second, download] = self.copies(round);
        let (up, down) = (first.parts() + second.parts(), download.parts());
        (at.round, at.piece) = if index + 1 < up + down {
            (round, index + 1)
        } else {
            // Where only some chunks have results, rounds at the end can be empty.
            ((round + 1..end).find(|&later| self.pieces(later) > 0).unwrap_or(end), 0)
        };
        let (is_download, part) = match up.min(down) {
            pairs if index < 2 * pairs => (index % 2 == 1, index / 2),
            pairs => (down > up, index - pairs),
        };
        let piece = match part.checked_sub(first.parts()) {
            _ if is_download => download.part(part),
            Some(part) => second.part(part),
            None => first.part(part),
        };
        Ok(Some((round, piece)))
    }

    /// Notes a piece that has been queued, and queues the kernels that were waiting for it.
    fn count(&self, current: &Current, round: usize) -> Result<()> {
        let (gpu, slots, mut at) = (self.gpu, self.cut.slots, lock(&self.position.0));
        at.queued[round % slots] += 1;
        while at.kernels < self.chunks && at.queued[at.kernels % slots] == self.pieces(at.kernels) {
            let slot = at.kernels % slots;
            at.queued[slot] = 0;
            for (stream, end) in [&gpu.uploads, &gpu.downloads].into_iter().zip(&self.events.copied) {
                stream.record(current, end)?;
                gpu.default_stream.wait(current, end)?;
            }
            let addresses = self.cut.starts(slot).map(|start| self.memory.address() + start as u64);
            self.feed.enqueue(current, self.cut.items, at.kernels, addresses)?;
            gpu.default_stream.record(current, &self.events.transformed[slot])?;
            at.kernels += 1;
            self.position.1.notify_all();
        }
        Ok(())
    }
}

//! The order of a job's copies and kernels, which any number of threads follow together.
//!
//! With S slots, round r uploads chunk r and downloads chunk r - S, both in slot r mod S. It opens when kernel
//! r - S has been queued, and kernel r is queued when all its copies have been. Streams and events order the rest.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, PoisonError};

use warpfft_kernels::Task;

use super::Gpu;
use super::chunks::{Cut, MOST_SLOTS};
use super::ring::{Carrier, Piece};
use crate::call::Call;
use crate::cuda::{Current, DeviceMemory, Event};
use crate::items::HostItems;
use crate::threads::lock;
use crate::{DeviceItems, Result};

/// Adds a chunk's transform to the card's queue.
pub(super) type Enqueue<'a> = &'a (dyn Fn(&Current, DeviceItems) -> Result<()> + Sync);

pub(super) struct Marks {
    /// Each slot's latest kernel.
    transformed: Vec<Event>,
    /// The ends of the uploads and of the downloads.
    copied: [Event; 2],
}

impl Marks {
    pub fn new(current: &Current) -> Result<Self> {
        let transformed = (0..MOST_SLOTS).map(|_| Event::new(current)).collect::<Result<_>>()?;
        Ok(Self { transformed, copied: [Event::new(current)?, Event::new(current)?] })
    }
}

pub(super) struct Rounds<'a> {
    pub gpu: &'a Gpu,
    pub marks: &'a Marks,
    pub memory: &'a DeviceMemory,
    pub task: &'a Task,
    pub items: HostItems,
    pub are_pinned: [bool; 2],
    pub cut: Cut,
    pub enqueue: Enqueue<'a>,
    pub call: Call<'a>,
    pub position: (Mutex<Position>, Condvar),
}

#[derive(Default)]
pub(super) struct Position {
    /// The next piece to hand out.
    round: usize,
    piece: usize,
    /// By slot, the pieces of its open round that have been queued.
    queued: [usize; MOST_SLOTS],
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
        let (input, output) = self.task.item_bytes();
        while let Some((round, piece)) = self.claim(current)? {
            self.call.has_written.fetch_or(!piece.is_upload, Relaxed);
            // SAFETY: the piece lies within the items, which stay borrowed until the streams are synchronized.
            unsafe { carrier.carry(current, piece, || self.count(current, round)) }?;
            self.call.advance(piece.bytes, input + output);
        }
        carrier.drain(current)?;
        std::mem::forget(alarm);
        Ok(())
    }

    fn chunks(&self) -> usize {
        self.items.count.div_ceil(self.cut.items)
    }

    fn chunk(&self, number: usize) -> HostItems {
        self.items.slice(self.task, self.items.count.min(number * self.cut.items), self.cut.items)
    }

    /// A round's upload and download, either of which may be empty.
    fn copies(&self, round: usize) -> [Piece; 2] {
        let (bytes, starts) = (self.task.item_bytes(), self.cut.starts(round % self.cut.slots));
        let going = self.chunk(round);
        let coming = self.chunk(round.checked_sub(self.cut.slots).unwrap_or(self.chunks()));
        let piece = |side: usize, host, start, bytes| Piece {
            is_upload: side == 0,
            host,
            start,
            bytes,
            is_pinned: self.are_pinned[side],
        };
        [
            piece(0, going.input.cast_mut(), starts.0, going.count * bytes.0),
            piece(1, coming.output, starts.1, coming.count * bytes.1),
        ]
    }

    /// The next piece, once its round is open. Uploads and downloads take turns.
    fn claim(&self, current: &Current) -> Result<Option<(usize, Piece)>> {
        let (slots, end) = (self.cut.slots, self.chunks() + self.cut.slots);
        let is_closed = |at: &mut Position| !at.has_failed && (at.kernels + slots..end).contains(&at.round);
        let at = self.position.1.wait_while(lock(&self.position.0), is_closed);
        let mut at = at.unwrap_or_else(PoisonError::into_inner);
        if at.has_failed || at.round == end {
            return Ok(None);
        }
        self.call.check()?;
        let (round, index) = (at.round, at.piece);
        if index == 0 && round >= slots {
            let transformed = &self.marks.transformed[round % slots];
            // Copies of pinned memory could all be queued at once, and then none could be cancelled.
            if self.call.watch.is_some() && self.are_pinned == [true; 2] {
                transformed.synchronize(current)?;
            }
            self.gpu.uploads.wait(current, transformed)?;
            self.gpu.downloads.wait(current, transformed)?;
        }
        let copies = self.copies(round);
        let [up, down] = copies.map(Piece::parts);
        (at.round, at.piece) = if index + 1 < up + down { (round, index + 1) } else { (round + 1, 0) };
        let piece = match up.min(down) {
            pairs if index < 2 * pairs => copies[index % 2].part(index / 2),
            pairs => copies[usize::from(down > up)].part(index - pairs),
        };
        Ok(Some((round, piece)))
    }

    /// Notes a piece that has been queued, and queues the kernels that were waiting for it.
    fn count(&self, current: &Current, round: usize) -> Result<()> {
        let (gpu, slots, mut at) = (self.gpu, self.cut.slots, lock(&self.position.0));
        at.queued[round % slots] += 1;
        let pieces = |round| self.copies(round).map(Piece::parts).into_iter().sum();
        while at.kernels < self.chunks() && at.queued[at.kernels % slots] == pieces(at.kernels) {
            let slot = at.kernels % slots;
            at.queued[slot] = 0;
            for (stream, end) in [&gpu.uploads, &gpu.downloads].into_iter().zip(&self.marks.copied) {
                stream.record(current, end)?;
                gpu.queue.wait(current, end)?;
            }
            let [input, output] =
                <[usize; 2]>::from(self.cut.starts(slot)).map(|at| self.memory.address() + at as u64);
            (self.enqueue)(current, DeviceItems { input, output, count: self.chunk(at.kernels).count })?;
            gpu.queue.record(current, &self.marks.transformed[slot])?;
            at.kernels += 1;
            self.position.1.notify_all();
        }
        Ok(())
    }
}

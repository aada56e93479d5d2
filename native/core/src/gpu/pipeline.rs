//! Host data through the GPU: while one chunk is transformed, the next is uploaded and the one before is
//! downloaded. The memory for that is shared by every plan on the GPU, and reused.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Gpu;
use super::chunks::{Cut, MAX_CHUNK, MAX_SLOTS, Units};
use super::ring::{PIECE_BYTES, Piece, Ring};
use super::rounds::{Rounds, SlotEvents};
use crate::call::Call;
use crate::cuda::{Current, DeviceMemory, PinnedMemory};
use crate::threads::{lock, side_by_side};
use crate::{Error, Result, cpu_threads};

/// What items larger than a chunk needed beyond this is freed after their call.
const MAX_KEPT: usize = 2 * MAX_SLOTS * MAX_CHUNK;

/// The driver stages a smaller copy as fast by itself.
const MIN_STAGED_COPY: usize = 4 * PIECE_BYTES;

/// A job in host memory that can be cut into chunks of any count of its units.
pub(crate) trait Feed: Sync {
    /// The start and the bytes of the input, a second input and the output. They stay valid while the feed lives.
    fn arrays(&self) -> [(*mut u8, usize); 3];

    fn units(&self) -> Units;

    fn chunks(&self, units: usize) -> usize;

    /// The bytes that a chunk reads of the input, at least one, and of the second, and those that it writes of the output.
    fn ranges(&self, units: usize, chunk: usize) -> [Range<usize>; 3];

    /// The GPU's memory that a chunk needs beside its slot.
    fn scratch_bytes(&self, units: usize) -> Result<usize>;

    /// That of it which is held already.
    fn held_scratch_bytes(&self) -> usize;

    /// Adds a chunk's work to the GPU's default stream. Its ranges are at `addresses`.
    fn enqueue(&self, current: &Current, units: usize, chunk: usize, addresses: [u64; 3]) -> Result<()>;
}

pub(super) struct Staging {
    slots: Option<DeviceMemory>,
    ring: Ring,
    events: SlotEvents,
}

impl Staging {
    pub fn new(current: &Current) -> Result<Self> {
        Ok(Self { slots: None, ring: Ring::default(), events: SlotEvents::new(current)? })
    }
}

impl Gpu {
    /// Runs a job in chunks, and waits for the results.
    pub(crate) fn stream(&self, feed: &dyn Feed, call: Call) -> Result<()> {
        let current = &self.context.enter()?;
        let arrays = feed.arrays().map(|(host, bytes)| {
            let is_pinned = bytes == 0 || PinnedMemory::holds(host.addr()..host.addr() + bytes, false);
            Piece { is_upload: true, host, start: 0, bytes, is_pinned }
        });
        let pageable = arrays.iter().filter(|array| !array.is_pinned).map(|array| array.bytes).sum();
        let Staging { slots, ring, events } = &mut *lock(&self.staging);
        let lanes = ring.reserve(current, pageable, call.threads, call.memory_budget)?;

        let best = Cut::best(feed.units(), pageable == 0);
        let needs = |cut: Cut| Ok((cut.bytes(), feed.scratch_bytes(cut.items)?));
        let held = (slots.as_ref().map_or(0, DeviceMemory::bytes), feed.held_scratch_bytes());
        let cut = fit(current, best, needs, held, call.memory_budget)?;
        let memory = DeviceMemory::at_least(current, slots, cut.bytes())?;

        let (chunks, position) = (feed.chunks(cut.items), Default::default());
        let rounds = Rounds { gpu: self, events, memory, feed, arrays, cut, chunks, call, position };
        let job_bytes = arrays.iter().map(|array| array.bytes).sum();
        let follow = |lane| rounds.follow(ring.carrier(lane, self, memory, job_bytes));
        let finished = Transfers(self, current).await_after(|| side_by_side(lanes, follow));
        slots.take_if(|memory| memory.bytes() > MAX_KEPT);
        finished
    }

    /// Copies between the host and `memory`, after the work queued so far, and waits.
    ///
    /// # Safety
    /// The piece's host memory is valid.
    pub(super) unsafe fn copy(&self, memory: &DeviceMemory, whole: Piece) -> Result<()> {
        let current = &self.context.enter()?;
        self.default_stream.synchronize(current)?;
        let is_pinned = || PinnedMemory::holds(whole.host.addr()..whole.host.addr() + whole.bytes, false);
        // Compiling threads upload their tables here, and must never wait for the ring.
        let is_staged =
            whole.bytes >= MIN_STAGED_COPY && rayon::current_thread_index().is_none() && !is_pinned();
        if !is_staged {
            // Each way has its own stream, so one thread's upload overlaps another's download.
            let stream = if whole.is_upload { &self.uploads } else { &self.downloads };
            let direct = Piece { is_pinned: true, ..whole };
            // SAFETY: the stream is synchronized before the call returns.
            let queued =
                unsafe { Ring::default().carrier(0, self, memory, 0).carry(current, direct, || Ok(())) };
            return queued.and(stream.synchronize(current));
        }
        let (ring, next) = (&mut lock(&self.staging).ring, AtomicUsize::new(0));
        let lanes = ring.reserve(current, whole.bytes, cpu_threads(), usize::MAX)?;
        let lane = |lane| {
            let (current, mut carrier) =
                (&self.context.enter()?, ring.carrier(lane, self, memory, whole.bytes));
            let claimed = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for index in claimed.take_while(|&index| index < whole.parts()) {
                // SAFETY: the part lies within the whole, and `Transfers` waits for the streams.
                unsafe { carrier.carry(current, whole.part(index), || Ok(())) }?;
            }
            carrier.drain(current)
        };
        Transfers(self, current).await_after(|| side_by_side(lanes, lane))
    }

    /// Frees the staging memory, unless a call is using it.
    pub(crate) fn free_staging(&self) {
        self.default_stream.trim();
        if let Ok(mut staging) = self.staging.try_lock() {
            (staging.slots, staging.ring) = (None, Ring::default());
        }
    }
}

/// The largest cut whose staging and scratch, as `needs` gives them, fit the budget and the GPU.
fn fit(
    current: &Current,
    best: Cut,
    needs: impl Fn(Cut) -> Result<(usize, usize)>,
    held: (usize, usize),
    budget: usize,
) -> Result<Cut> {
    let (mut smallest, mut free) = ((best, 0), None);
    for cut in best.and_smaller() {
        let (staging, scratch) = needs(cut)?;
        let growth = staging.saturating_sub(held.0) + scratch.saturating_sub(held.1);
        if growth > 0 && free.is_none() {
            free = Some(current.free_memory()?);
        }
        // The driver cannot hand out every last byte.
        if staging + scratch <= budget && growth <= free.unwrap_or(0) / 8 * 7 {
            return Ok(cut);
        }
        smallest = (cut, staging + scratch);
    }
    match smallest {
        (cut, bytes) if bytes <= budget => Ok(cut),
        (_, bytes) => Err(Error::OutOfMemory {
            memory: "GPU memory",
            shortfall: format!("one row or frame needs {bytes} bytes, and the memory budget is {budget}"),
        }),
    }
}

/// Waits for the GPU when dropped, so that no error or panic returns while it uses the caller's memory or a slot.
struct Transfers<'a>(&'a Gpu, &'a Current);

impl Transfers<'_> {
    fn await_after(self, queue: impl FnOnce() -> Result<()>) -> Result<()> {
        queue()?;
        self.0.uploads.synchronize(self.1)?;
        self.0.downloads.synchronize(self.1)?;
        std::mem::forget(self);
        Ok(())
    }
}

impl Drop for Transfers<'_> {
    fn drop(&mut self) {
        for stream in [&self.0.uploads, &self.0.default_stream, &self.0.downloads] {
            _ = stream.synchronize(self.1);
        }
    }
}

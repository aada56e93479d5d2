//! Host data through the card, in chunks: while one chunk is transformed, the next is uploaded and the one
//! before is downloaded. The copies overlap only if the host memory is pinned.

use std::sync::PoisonError;

use warpfft_kernels::Task;

use super::Gpu;
use crate::cuda::{Current, DeviceMemory, Event};
use crate::items::HostItems;
use crate::{DeviceItems, Result};

/// One chunk for each of the three steps, and one more to absorb their jitter.
const SLOTS: usize = 4;

/// The first upload and the last download overlap nothing, so a job is cut into many chunks.
const CHUNKS: usize = 32;

/// A smaller copy does not fill the link.
const SMALLEST_CHUNK: usize = 512 << 10;

/// Bounds the staging memory that is kept between calls.
const LARGEST_CHUNK: usize = 8 << 20;

/// Items larger than a chunk get fewer slots, so that each way stages no more than this, or one item.
const MOST_STAGED: usize = 512 << 20;

/// The card's side of the chunks in flight, shared by every plan on the card.
pub(super) struct Staging {
    slots: Vec<Slot>,
}

struct Slot {
    input: Option<DeviceMemory>,
    output: Option<DeviceMemory>,
    uploaded: Event,
    transformed: Event,
    downloaded: Event,
}

impl Staging {
    pub fn new(current: &Current) -> Result<Self> {
        let event = || Event::new(current);
        let slot = |_| {
            Ok(Slot {
                input: None,
                output: None,
                uploaded: event()?,
                transformed: event()?,
                downloaded: event()?,
            })
        };
        Ok(Self { slots: (0..SLOTS).map(slot).collect::<Result<_>>()? })
    }

    /// Gives the first `slots` room for a chunk, so that a lack of memory shows before any work starts.
    fn reserve(&mut self, current: &Current, slots: usize, bytes: (usize, usize)) -> Result<()> {
        for slot in &mut self.slots[..slots] {
            // Whole steps, so that jobs of nearly one size reuse the memory.
            DeviceMemory::at_least(current, &mut slot.input, bytes.0.next_multiple_of(SMALLEST_CHUNK))?;
            DeviceMemory::at_least(current, &mut slot.output, bytes.1.next_multiple_of(SMALLEST_CHUNK))?;
        }
        Ok(())
    }

    /// Frees what an item larger than a chunk needed.
    fn trim(&mut self) {
        for memory in self.slots.iter_mut().flat_map(|slot| [&mut slot.input, &mut slot.output]) {
            memory.take_if(|memory| memory.bytes() > LARGEST_CHUNK);
        }
    }
}

impl Gpu {
    /// Passes the items of a dense task through `enqueue`, which adds a chunk's transform to the queue, and
    /// waits for the results.
    pub(crate) fn stream(
        &self,
        task: &Task,
        items: HostItems,
        enqueue: impl Fn(&Current, DeviceItems) -> Result<()>,
    ) -> Result<()> {
        let item_bytes = task.item_bytes();
        let widest = item_bytes.0.max(item_bytes.1);
        let chunk_bytes = (items.count * widest / CHUNKS).clamp(SMALLEST_CHUNK, LARGEST_CHUNK);
        let chunk_items = (chunk_bytes / widest).clamp(1, items.count);
        let slots =
            (MOST_STAGED / (chunk_items * widest)).clamp(1, SLOTS).min(items.count.div_ceil(chunk_items));

        let current = &self.context.enter()?;
        let mut staging = self.staging.lock().unwrap_or_else(PoisonError::into_inner);
        let _borrowed = Transfers { gpu: self, current };
        let reserved =
            staging.reserve(current, slots, (chunk_items * item_bytes.0, chunk_items * item_bytes.1));
        let send = |(number, chunk): (usize, HostItems)| {
            let slot = &staging.slots[number % slots];
            let (input, output) =
                slot.input.as_ref().zip(slot.output.as_ref()).expect("the slot is reserved");

            self.uploads.wait(current, &slot.transformed)?;
            // SAFETY: the chunk lies within the input, which `Transfers` keeps borrowed until the copy ends.
            unsafe { self.uploads.upload(current, chunk.input, input, 0, chunk.count * item_bytes.0) }?;
            self.uploads.record(current, &slot.uploaded)?;

            self.queue.wait(current, &slot.uploaded)?;
            self.queue.wait(current, &slot.downloaded)?;
            enqueue(current, DeviceItems::new(task, input, output, chunk.count)?)?;
            self.queue.record(current, &slot.transformed)?;

            self.downloads.wait(current, &slot.transformed)?;
            // SAFETY: likewise for the output.
            unsafe { self.downloads.download(current, output, 0, chunk.output, chunk.count * item_bytes.1) }?;
            self.downloads.record(current, &slot.downloaded)
        };
        let queued = reserved.and_then(|()| items.slices(task, chunk_items).enumerate().try_for_each(send));
        let finished = queued.and(self.downloads.synchronize(current));
        staging.trim();
        finished
    }
}

/// Waits for the copies when dropped, so that no error or panic returns while the card uses the caller's memory.
struct Transfers<'a> {
    gpu: &'a Gpu,
    current: &'a Current,
}

impl Drop for Transfers<'_> {
    fn drop(&mut self) {
        _ = self.gpu.uploads.synchronize(self.current);
        _ = self.gpu.downloads.synchronize(self.current);
    }
}

//! Host data through the card, in chunks: while one chunk is transformed, the next is uploaded and the one
//! before is downloaded. The copies overlap only if the host memory is pinned.

use std::sync::PoisonError;

use super::{DeviceRows, Gpu};
use crate::cuda::{Current, DeviceMemory, Event};
use crate::{HostRows, Result};

/// One chunk for each of the three steps, and one more to absorb their jitter.
const SLOTS: usize = 4;

/// The first upload and the last download overlap nothing, so a job is cut into many chunks.
const CHUNKS: usize = 32;

/// A smaller copy does not fill the link.
const SMALLEST_CHUNK: usize = 512 << 10;

/// Bounds the staging memory.
const LARGEST_CHUNK: usize = 8 << 20;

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

    /// Frees what a row larger than a chunk needed.
    fn trim(&mut self) {
        for memory in self.slots.iter_mut().flat_map(|slot| [&mut slot.input, &mut slot.output]) {
            memory.take_if(|memory| memory.bytes() > LARGEST_CHUNK);
        }
    }
}

impl Gpu {
    /// Passes `rows` through `enqueue`, which adds a chunk's transform to the queue, and waits for the results.
    pub(crate) fn stream(
        &self,
        rows: HostRows,
        row_bytes: (usize, usize),
        enqueue: impl Fn(&Current, DeviceRows) -> Result<()>,
    ) -> Result<()> {
        let (input, output, output_bytes) = rows.into_raw();
        let (count, widest) = (output_bytes / row_bytes.1, row_bytes.0.max(row_bytes.1));
        let chunk_bytes = (count * widest / CHUNKS).clamp(SMALLEST_CHUNK, LARGEST_CHUNK);
        let chunk_rows = (chunk_bytes / widest).clamp(1, count);
        // Whole steps, so that jobs of nearly one size reuse the staging memory.
        let capacity = (chunk_rows * widest).next_multiple_of(SMALLEST_CHUNK);

        let current = &self.context.enter()?;
        let mut staging = self.staging.lock().unwrap_or_else(PoisonError::into_inner);
        let _borrowed = Transfers { gpu: self, current };
        let queued = (0..count).step_by(chunk_rows).enumerate().try_for_each(|(chunk, first)| {
            let rows = chunk_rows.min(count - first);
            let slot = &mut staging.slots[chunk % SLOTS];
            let staged_input = DeviceMemory::at_least(current, &mut slot.input, capacity)?;
            let staged_output = DeviceMemory::at_least(current, &mut slot.output, capacity)?;

            self.uploads.wait(current, &slot.transformed)?;
            // SAFETY: these rows lie within the input, which `Transfers` keeps borrowed until the copy ends.
            unsafe {
                self.uploads.upload(
                    current,
                    input.add(first * row_bytes.0),
                    staged_input,
                    0,
                    rows * row_bytes.0,
                )
            }?;
            self.uploads.record(current, &slot.uploaded)?;

            self.queue.wait(current, &slot.uploaded)?;
            self.queue.wait(current, &slot.downloaded)?;
            enqueue(current, DeviceRows::new(staged_input, staged_output, row_bytes, rows))?;
            self.queue.record(current, &slot.transformed)?;

            self.downloads.wait(current, &slot.transformed)?;
            // SAFETY: likewise for the output.
            unsafe {
                self.downloads.download(
                    current,
                    staged_output,
                    0,
                    output.add(first * row_bytes.1),
                    rows * row_bytes.1,
                )
            }?;
            self.downloads.record(current, &slot.downloaded)
        });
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

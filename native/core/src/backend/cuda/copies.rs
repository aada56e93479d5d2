//! Fills and copies within a GPU's memory.

use super::api::call;
use super::{Current, DeviceMemory, Stream};
use crate::backend::lock;
use crate::{Error, Result};

/// Ranges that overlap go through a buffer in parts of this size, which the L2 cache of a large GPU holds.
const BOUNCE_BYTES: usize = 16 << 20;

impl Stream {
    /// Queues the repetition of `pattern` over all of `memory`.
    pub fn fill(&self, current: &Current, memory: &DeviceMemory, pattern: &[u8]) -> Result<()> {
        let start = memory.address();
        let bytes = memory.bytes();
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            // SAFETY: the range is the allocation's, which outlives queued work.
            return unsafe { call!(current.api(), cuMemsetD8Async(start, pattern[0], bytes, self.handle)) };
        }
        // A copy on the heap is never pinned, so the driver has taken it when the call returns.
        let pageable = pattern.to_vec();
        // SAFETY: so it need not outlive the call.
        unsafe { self.upload(current, pageable.as_ptr(), memory, 0, pattern.len()) }?;
        let filled = std::iter::successors(Some(pattern.len()), |done| Some(2 * done));
        filled.take_while(|&done| done < bytes).try_for_each(|done| {
            self.copy_disjoint(current, start, start + done as u64, done.min(bytes - done))
        })
    }

    /// Queues a copy of all of `from` to the start of `to`. Where they overlap, it is as if `from` were read first.
    pub fn copy(&self, current: &Current, from: &DeviceMemory, to: &DeviceMemory) -> Result<()> {
        let bytes = from.bytes();
        let source = from.address();
        let destination = to.range(0, bytes);
        let distance = source.abs_diff(destination) as usize;
        if distance >= bytes {
            return self.copy_disjoint(current, source, destination, bytes);
        } else if distance == 0 {
            return Ok(());
        }
        // A part that is no longer than the distance does not overlap its own destination, and needs no buffer.
        let part_bytes = distance.max(BOUNCE_BYTES);
        let mut buffer = lock(&self.bounce);
        let bounce = if distance < part_bytes {
            Some(
                DeviceMemory::at_least(current, &mut buffer, bytes.min(part_bytes).next_power_of_two())?
                    .address(),
            )
        } else {
            None
        };
        let parts = bytes.div_ceil(part_bytes);
        let copied = (0..parts).try_for_each(|step| {
            let start = part_bytes * if destination < source { step } else { parts - 1 - step };
            let from = source + start as u64;
            let to = destination + start as u64;
            let bytes = part_bytes.min(bytes - start);
            bounce.map_or(Ok(()), |bounce| self.copy_disjoint(current, from, bounce, bytes))?;
            self.copy_disjoint(current, bounce.unwrap_or(from), to, bytes)
        });
        // An earlier part may have overwritten the source of a second attempt.
        copied.map_err(|error| if parts > 1 { Error::PartlyWritten(Box::new(error)) } else { error })
    }

    /// Frees the buffer that overlapping copies go through.
    pub(crate) fn free_bounce_buffer(&self) {
        lock(&self.bounce).take();
    }

    fn copy_disjoint(&self, current: &Current, from: u64, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: both ranges lie in allocations that outlive queued work.
        unsafe { call!(current.api(), cuMemcpyDtoDAsync_v2(to, from, bytes, self.handle)) }
    }
}

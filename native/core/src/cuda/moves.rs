//! Fills and copies within a GPU's memory.

use super::api::call;
use super::{Current, DeviceMemory, Stream};
use crate::threads::lock;
use crate::{Error, Result};

/// Ranges that overlap go through a buffer in parts of this size, which the L2 cache of a large GPU holds.
const BOUNCE_BYTES: usize = 16 << 20;

impl Stream {
    /// Queues the repetition of `pattern` over all of `memory`.
    pub fn fill(&self, current: &Current, memory: &DeviceMemory, pattern: &[u8]) -> Result<()> {
        let (start, bytes) = (memory.address(), memory.bytes());
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            // SAFETY: the range is the allocation's, which outlives queued work.
            return unsafe { call!(current.api(), cuMemsetD8Async(start, pattern[0], bytes, self.handle)) };
        }
        // A copy on the heap is never pinned, so the driver has taken it when the call returns.
        let pageable = pattern.to_vec();
        // SAFETY: so it need not outlive the call.
        unsafe { self.upload(current, pageable.as_ptr(), memory, 0, pattern.len()) }?;
        let filled = std::iter::successors(Some(pattern.len()), |done| Some(2 * done));
        filled
            .take_while(|&done| done < bytes)
            .try_for_each(|done| self.copy_apart(current, start, start + done as u64, done.min(bytes - done)))
    }

    /// Queues a copy of all of `from` to the start of `to`. Where they overlap, it is as if `from` were read first.
    pub fn copy(&self, current: &Current, from: &DeviceMemory, to: &DeviceMemory) -> Result<()> {
        let (source, destination, bytes) = (from.address(), to.range(0, from.bytes()), from.bytes());
        let distance = source.abs_diff(destination) as usize;
        if distance >= bytes {
            return self.copy_apart(current, source, destination, bytes);
        } else if distance == 0 {
            return Ok(());
        }
        let (mut held, each) = (lock(&self.bounce), distance.max(BOUNCE_BYTES));
        let bounce = if distance < each {
            Some(DeviceMemory::at_least(current, &mut held, bytes.min(each).next_power_of_two())?.address())
        } else {
            None
        };
        let parts = bytes.div_ceil(each);
        let copied = (0..parts).try_for_each(|turn| {
            let start = each * if destination < source { turn } else { parts - 1 - turn };
            let (from, to, bytes) =
                (source + start as u64, destination + start as u64, each.min(bytes - start));
            bounce.map_or(Ok(()), |bounce| self.copy_apart(current, from, bounce, bytes))?;
            self.copy_apart(current, bounce.unwrap_or(from), to, bytes)
        });
        // An earlier part may have overwritten the source of a second attempt.
        copied.map_err(|error| if parts > 1 { Error::Midway(Box::new(error)) } else { error })
    }

    /// Frees the buffer that overlapping copies go through.
    pub(crate) fn trim(&self) {
        lock(&self.bounce).take();
    }

    fn copy_apart(&self, current: &Current, from: u64, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: both ranges lie in allocations that outlive queued work.
        unsafe { call!(current.api(), cuMemcpyDtoDAsync_v2(to, from, bytes, self.handle)) }
    }
}

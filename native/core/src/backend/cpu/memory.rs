//! Ordinary memory that starts as zeros.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use crate::{Error, Result};

pub(crate) const CACHE_LINE_BYTES: usize = 64;

/// Ordinary host memory, whose allocation can fail without ending the process. It starts on a cache line.
pub(crate) struct HostMemory {
    pub start: NonNull<u8>,
    allocation: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns its allocation and hands out only raw pointers.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub fn new(bytes: usize) -> Result<Self> {
        // Asked for that alignment, the allocator would touch every page to zero it.
        let layout = Layout::array::<u8>(bytes.saturating_add(CACHE_LINE_BYTES)).ok();
        // SAFETY: the size is not zero.
        let allocated =
            layout.and_then(|layout| NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).zip(Some(layout)));
        let (allocation, layout) = allocated.ok_or_else(|| Error::out_of_host_memory(bytes))?;
        // SAFETY: the allocation has a cache line to spare.
        let start = unsafe { allocation.add(allocation.align_offset(CACHE_LINE_BYTES)) };
        Ok(Self { start, allocation, layout })
    }

    pub fn len(&self) -> usize {
        self.layout.size() - CACHE_LINE_BYTES
    }

    /// Fails if `bytes` could not be allocated. It comes before work that would end the process, or take long,
    /// to find that out. Untouched pages cost nothing.
    pub fn probe(bytes: usize) -> Result<()> {
        Self::new(bytes).map(|memory| drop(std::hint::black_box(memory)))
    }

    pub fn as_slice(&self) -> &[u8] {
        // SAFETY: the allocation is this long and initialised. Whoever writes through `start` does not call this.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len()) }
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the allocation is this long, initialised, and borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len()) }
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.allocation.as_ptr(), self.layout) }
    }
}

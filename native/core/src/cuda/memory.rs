//! Allocations by the driver.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use cudarc::driver::sys::CU_MEMHOSTALLOC_PORTABLE;

use super::api::call;
use super::{Context, Current};
use crate::threads::lock;
use crate::{Error, Result};

/// Memory on a card, not initialised. Dropping it waits for the work that may still use it.
pub struct DeviceMemory {
    context: Context,
    address: u64,
    bytes: usize,
}

impl DeviceMemory {
    /// Allocates `bytes`, or one byte for none.
    pub fn new(current: &Current, bytes: usize) -> Result<Self> {
        let mut address = 0;
        // SAFETY: the call writes one address.
        let allocated = unsafe { call!(current.api(), cuMemAlloc_v2(&mut address, bytes.max(1))) };
        if let Err(error) = allocated {
            // The driver calls an absurd size an invalid value.
            let free = current.free_memory()?;
            let is_short = bytes > free || matches!(error, Error::OutOfMemory { .. });
            return Err(if is_short { Error::out_of_gpu_memory(bytes, free) } else { error });
        }
        Ok(Self { context: current.context, address, bytes })
    }

    /// The first byte's address on the card.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The address of byte `start`, which at least `bytes` follow.
    pub(super) fn range(&self, start: usize, bytes: usize) -> u64 {
        assert!(start + bytes <= self.bytes);
        self.address + start as u64
    }

    /// The size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// What `slot` holds, after replacing it if it is smaller than `bytes`.
    pub(crate) fn at_least<'a>(
        current: &Current,
        slot: &'a mut Option<Self>,
        bytes: usize,
    ) -> Result<&'a Self> {
        let memory = match slot.take().filter(|memory| memory.bytes >= bytes) {
            Some(memory) => memory,
            None => Self::new(current, bytes)?,
        };
        Ok(slot.insert(memory))
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        // SAFETY: the allocation is ours, and once the card is idle nothing uses it.
        self.context.release_when_idle(|current| unsafe { call!(current.api(), cuMemFree_v2(self.address)) });
    }
}

/// The start and the end of each pinned allocation that kernels can use by its host address.
fn mapped() -> MutexGuard<'static, BTreeMap<usize, usize>> {
    static MAPPED: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());
    lock(&MAPPED)
}

/// Page-locked host memory, zeroed, which every GPU can reach without a staging copy.
pub struct PinnedMemory {
    context: Context,
    start: *mut c_void,
}

// SAFETY: it owns its allocation and hands out only a raw pointer.
unsafe impl Send for PinnedMemory {}
// SAFETY: as above.
unsafe impl Sync for PinnedMemory {}

impl PinnedMemory {
    /// Allocates `bytes`, at least 1.
    pub fn new(current: &Current, bytes: usize) -> Result<Self> {
        let mut start = std::ptr::null_mut();
        // The driver locks page after page, so refuse first what the host could never give.
        crate::buffer::HostMemory::probe(bytes)?;
        // SAFETY: the call writes one pointer.
        unsafe { call!(current.api(), cuMemHostAlloc(&mut start, bytes, CU_MEMHOSTALLOC_PORTABLE)) }
            .map_err(|error| {
                if matches!(error, Error::OutOfMemory { .. }) {
                    Error::out_of_host_memory(bytes)
                } else {
                    error
                }
            })?;
        // SAFETY: the allocation is that long.
        unsafe { start.cast::<u8>().write_bytes(0, bytes) };
        if current.context.card.has_unified_addressing {
            mapped().insert(start.addr(), start.addr() + bytes);
        }
        Ok(Self { context: current.context, start })
    }

    /// Whether `range` lies in one allocation that kernels can use by its host address.
    pub(crate) fn is_mapped(range: Range<usize>) -> bool {
        mapped().range(..=range.start).next_back().is_some_and(|(_, &end)| range.end <= end)
    }

    /// The first byte.
    pub fn start(&self) -> *mut u8 {
        self.start.cast()
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        mapped().remove(&self.start.addr());
        // SAFETY: the allocation is ours, and every transfer ends before the call that started it returns.
        self.context.release(|current| unsafe { call!(current.api(), cuMemFreeHost(self.start)) });
    }
}

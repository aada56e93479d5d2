//! Allocations by the driver.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use cudarc::driver::sys::{CU_MEMHOSTALLOC_PORTABLE, CU_MEMHOSTREGISTER_PORTABLE, CUresult};

use super::api::call;
use super::{Context, Current};
use crate::error::require;
use crate::threads::lock;
use crate::{Error, Result};

/// Memory on a GPU, not initialised. Dropping it waits for the work that may still use it.
pub struct DeviceMemory {
    context: Context,
    address: u64,
    bytes: usize,
    is_owned: bool,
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
        Ok(Self { context: current.context, address, bytes, is_owned: true })
    }

    /// A range that something else keeps alive.
    pub(crate) fn view(context: Context, address: u64, bytes: usize) -> Self {
        Self { context, address, bytes, is_owned: false }
    }

    /// The first byte's address on the GPU.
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
        if self.is_owned {
            // SAFETY: the allocation is ours, and once the GPU is idle nothing uses it.
            let free = |current: &Current| unsafe { call!(current.api(), cuMemFree_v2(self.address)) };
            self.context.release_when_idle(free);
        }
    }
}

/// By its start, the end of each pinned range, and whether kernels can use it by its host address.
fn ranges() -> MutexGuard<'static, BTreeMap<usize, (usize, bool)>> {
    static RANGES: Mutex<BTreeMap<usize, (usize, bool)>> = Mutex::new(BTreeMap::new());
    lock(&RANGES)
}

/// Page-locked host memory, which every GPU can reach without a staging copy.
pub struct PinnedMemory {
    context: Context,
    start: *mut c_void,
    /// The driver's call that undoes the pinning, unless someone else did that.
    undo: Option<unsafe extern "C" fn(*mut c_void) -> u32>,
}

// SAFETY: it owns its allocation and hands out only a raw pointer.
unsafe impl Send for PinnedMemory {}
// SAFETY: as above.
unsafe impl Sync for PinnedMemory {}

impl PinnedMemory {
    /// Allocates `bytes` of zeros, at least 1.
    pub fn new(current: &Current, bytes: usize) -> Result<Self> {
        let mut start = std::ptr::null_mut();
        // The driver locks page after page, so refuse first what the host could never give.
        crate::host_memory::HostMemory::probe(bytes)?;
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
        ranges()
            .insert(start.addr(), (start.addr() + bytes, current.context.properties.has_unified_addressing));
        Ok(Self { context: current.context, start, undo: Some(current.api().functions.cuMemFreeHost) })
    }

    /// Locks the pages of memory that exists. On Windows a kernel would see them at another address, so they are only
    /// ever copied.
    ///
    /// # Safety
    /// It stays where it is while the result lives.
    pub(crate) unsafe fn register(current: &Current, start: *mut u8, bytes: usize) -> Result<Self> {
        let (mut ranges, start, end) = (ranges(), start.cast::<c_void>(), start.addr() + bytes);
        require!(
            ranges.range(..end).next_back().is_none_or(|(_, earlier)| earlier.0 <= start.addr()),
            "A part of the memory is pinned already."
        );
        // SAFETY: passed on from the caller.
        let undo = match unsafe {
            (current.api().functions.cuMemHostRegister_v2)(start, bytes, CU_MEMHOSTREGISTER_PORTABLE)
        } {
            // Another library has pinned it, or some of its pages. Copies are right either way.
            status if status == CUresult::CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED as u32 => None,
            status => current
                .api()
                .check("cuMemHostRegister", status)
                .map(|()| Some(current.api().functions.cuMemHostUnregister))?,
        };
        ranges.insert(start.addr(), (end, false));
        Ok(Self { context: current.context, start, undo })
    }

    /// Whether `range` lies in one pinned range and, if that is asked for, one that kernels can use by its host address.
    pub(crate) fn holds(range: Range<usize>, for_kernels: bool) -> bool {
        ranges()
            .range(..=range.start)
            .next_back()
            .is_some_and(|(_, &(end, is_mapped))| range.end <= end && (is_mapped || !for_kernels))
    }

    /// The first byte.
    pub fn start(&self) -> *mut u8 {
        self.start.cast()
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        ranges().remove(&self.start.addr());
        if let Some(undo) = self.undo {
            // SAFETY: it was allocated or registered here, and its holder has waited for its transfers.
            self.context.release(|current| current.api().check("unpinning", unsafe { undo(self.start) }));
        }
    }
}

//! Page-locked host memory, which a GPU reads and writes at the full speed of PCIe.

use super::Device;
use crate::Result;
use crate::backend::cpu::HostMemory;
use crate::backend::cuda::PinnedMemory;
use crate::error::require;

/// Page-locked memory for a GPU, or ordinary memory for the CPU.
pub struct PinnedBuffer {
    pub(super) device: Device,
    pub(super) bytes: usize,
    address: usize,
    /// Frees or unlocks the memory when it is dropped.
    _owner: Box<dyn Send + Sync>,
}

impl PinnedBuffer {
    /// Allocates `bytes` of zeros for use with `device`.
    pub fn new(device: Device, bytes: usize) -> Result<Self> {
        require!(bytes > 0, "length", "A buffer must hold at least 1 byte.");
        let (start, owner): (*mut u8, Box<dyn Send + Sync>) = match device.gpu()? {
            Some(gpu) => {
                let memory = PinnedMemory::new(&gpu.context.enter()?, bytes)?;
                (memory.start(), Box::new(memory))
            }
            None => {
                let memory = HostMemory::new(bytes)?;
                (memory.start.as_ptr(), Box::new(memory))
            }
        };
        Ok(Self { device, bytes, address: start.expose_provenance(), _owner: owner })
    }

    /// Locks the pages of the caller's own memory.
    ///
    /// # Safety
    /// The memory stays valid, and does not move, while the buffer lives.
    pub unsafe fn register(device: Device, start: *mut u8, bytes: usize) -> Result<Self> {
        require!(!start.is_null() && bytes > 0, "memory", "The memory must not be null or empty.");
        let owner: Box<dyn Send + Sync> = match device.gpu()? {
            // SAFETY: passed on from the caller.
            Some(gpu) => Box::new(unsafe { PinnedMemory::register(&gpu.context.enter()?, start, bytes) }?),
            None => Box::new(()),
        };
        Ok(Self { device, bytes, address: start.expose_provenance(), _owner: owner })
    }

    /// The buffer's first byte.
    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.address)
    }
}

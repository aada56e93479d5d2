//! Host memory that a device reads and writes at the full speed of its link.

use crate::cuda::PinnedMemory;
use crate::error::require;
use crate::gpu::Gpu;
use crate::host_memory::HostMemory;
use crate::{Device, Result};

/// Page-locked memory for a GPU, or ordinary memory for the CPU.
pub struct PinnedBuffer {
    start: usize,
    bytes: usize,
    pinning: Option<(&'static Gpu, PinnedMemory)>,
    _ordinary: Option<HostMemory>,
}

impl PinnedBuffer {
    /// Allocates `bytes` of zeros for use with `device`.
    pub fn new(device: Device, bytes: usize) -> Result<Self> {
        require!(bytes > 0, "A buffer must hold at least 1 byte.");
        let Some(gpu) = device.gpu()? else {
            let memory = HostMemory::new(bytes)?;
            return Ok(Self {
                start: memory.start.as_ptr().expose_provenance(),
                bytes,
                pinning: None,
                _ordinary: Some(memory),
            });
        };
        let memory = PinnedMemory::new(&gpu.context.enter()?, bytes)?;
        Ok(Self {
            start: memory.start().expose_provenance(),
            bytes,
            pinning: Some((gpu, memory)),
            _ordinary: None,
        })
    }

    /// Locks the pages of the caller's own memory.
    ///
    /// # Safety
    /// It stays where it is while the buffer lives.
    pub unsafe fn borrowed(device: Device, start: *mut u8, bytes: usize) -> Result<Self> {
        require!(!start.is_null() && bytes > 0, "The memory must not be null or empty.");
        let lock = |gpu: &'static Gpu| {
            // SAFETY: passed on from the caller.
            Ok((gpu, unsafe { PinnedMemory::register(&gpu.context.enter()?, start, bytes) }?))
        };
        Ok(Self {
            start: start.expose_provenance(),
            bytes,
            pinning: device.gpu()?.map(lock).transpose()?,
            _ordinary: None,
        })
    }

    /// The first byte.
    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.start)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn device(&self) -> Device {
        self.pinning.as_ref().map_or(Device::Cpu, |(gpu, _)| gpu.device())
    }
}

impl Drop for PinnedBuffer {
    fn drop(&mut self) {
        // A transfer may still be queued.
        self.pinning.iter().for_each(|(gpu, _)| _ = gpu.synchronize());
    }
}

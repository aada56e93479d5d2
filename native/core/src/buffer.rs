//! Memory that the library owns. It starts as zeros.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use crate::cuda::{DeviceMemory, PinnedMemory};
use crate::error::require;
use crate::gpu::Gpu;
use crate::{Device, Error, Result};

const CACHE_LINE: usize = 64;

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
        let layout = Layout::array::<u8>(bytes.saturating_add(CACHE_LINE)).ok();
        // SAFETY: the size is not zero.
        let allocated =
            layout.and_then(|layout| NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).zip(Some(layout)));
        let (allocation, layout) = allocated.ok_or_else(|| Error::out_of_host_memory(bytes))?;
        // SAFETY: the allocation has a line to spare.
        Ok(Self { start: unsafe { allocation.add(allocation.align_offset(CACHE_LINE)) }, allocation, layout })
    }

    pub fn len(&self) -> usize {
        self.layout.size() - CACHE_LINE
    }

    /// Fails if `bytes` could not be allocated. It comes before work that would end the process, or take long,
    /// to find that out. Untouched pages cost nothing.
    pub fn probe(bytes: usize) -> Result<()> {
        Self::new(bytes).map(|memory| drop(std::hint::black_box(memory)))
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

pub(crate) enum Storage {
    Cpu(HostMemory),
    Gpu(&'static Gpu, DeviceMemory),
}

/// Memory on a device.
pub struct Buffer {
    pub(crate) storage: Storage,
    pub(crate) bytes: usize,
}

impl Buffer {
    /// Allocates `bytes` on `device`.
    pub fn new(device: Device, bytes: usize) -> Result<Self> {
        require!(bytes > 0, "A buffer must hold at least 1 byte.");
        let storage = match device.gpu()? {
            None => Storage::Cpu(HostMemory::new(bytes)?),
            Some(gpu) => {
                let current = gpu.context.enter()?;
                let memory = DeviceMemory::new(&current, bytes)?;
                gpu.queue.clear(&current, &memory)?;
                Storage::Gpu(gpu, memory)
            }
        };
        Ok(Self { storage, bytes })
    }

    /// Where it lives.
    pub fn device(&self) -> Device {
        match &self.storage {
            Storage::Cpu(_) => Device::Cpu,
            Storage::Gpu(gpu, _) => gpu.device(),
        }
    }

    /// Overwrites the buffer from byte `start`, after the work queued so far, and waits for the copy.
    pub fn write(&self, start: usize, source: &[u8]) -> Result<()> {
        self.check_holds(start.saturating_add(source.len()))?;
        match &self.storage {
            Storage::Cpu(memory) => {
                // SAFETY: the buffer holds that many bytes.
                unsafe { memory.start.as_ptr().add(start).copy_from(source.as_ptr(), source.len()) };
                Ok(())
            }
            Storage::Gpu(gpu, memory) => gpu.write(memory, start, source),
        }
    }

    /// Reads the buffer from byte `start`, after the work queued so far.
    pub fn read(&self, start: usize, destination: &mut [u8]) -> Result<()> {
        self.check_holds(start.saturating_add(destination.len()))?;
        match &self.storage {
            Storage::Cpu(memory) => {
                // SAFETY: the buffer holds that many bytes.
                unsafe {
                    memory.start.as_ptr().add(start).copy_to(destination.as_mut_ptr(), destination.len())
                };
                Ok(())
            }
            Storage::Gpu(gpu, memory) => gpu.read(memory, start, destination),
        }
    }

    /// Queues a copy of the whole buffer to the start of another on the same device.
    pub fn copy_to(&self, destination: &Self) -> Result<()> {
        self.check_beside(destination)?;
        destination.check_holds(self.bytes)?;
        match (&self.storage, &destination.storage) {
            _ if std::ptr::eq(self, destination) => Ok(()),
            (Storage::Gpu(gpu, from), Storage::Gpu(_, to)) => gpu.queue.copy(&gpu.context.enter()?, from, to),
            (Storage::Cpu(from), _) => {
                // SAFETY: the buffer holds that many bytes, and the destination is another buffer.
                destination.write(0, unsafe { std::slice::from_raw_parts(from.start.as_ptr(), self.bytes) })
            }
            (Storage::Gpu(..), Storage::Cpu(_)) => unreachable!("the buffers are on one device"),
        }
    }

    fn check_holds(&self, bytes: usize) -> Result<()> {
        require!(bytes <= self.bytes, "The buffer must hold {bytes} bytes, but holds {}.", self.bytes);
        Ok(())
    }

    pub(crate) fn check_beside(&self, destination: &Self) -> Result<()> {
        let (from, to) = (self.device(), destination.device());
        require!(
            from == to,
            "Both buffers must be on one device, but the input is on {from} and the destination on {to}."
        );
        Ok(())
    }
}

/// Host memory that a device reads and writes at the full speed of its link.
pub struct PinnedBuffer(Pinned);

enum Pinned {
    Cpu(HostMemory),
    Gpu(PinnedMemory),
}

impl PinnedBuffer {
    /// Allocates `bytes` for use with `device`. For the CPU that is ordinary memory.
    pub fn new(device: Device, bytes: usize) -> Result<Self> {
        require!(bytes > 0, "A buffer must hold at least 1 byte.");
        Ok(Self(match device.gpu()? {
            None => Pinned::Cpu(HostMemory::new(bytes)?),
            Some(gpu) => Pinned::Gpu(PinnedMemory::new(&gpu.context.enter()?, bytes)?),
        }))
    }

    /// The first byte.
    pub fn start(&self) -> *mut u8 {
        match &self.0 {
            Pinned::Cpu(memory) => memory.start.as_ptr(),
            Pinned::Gpu(memory) => memory.start(),
        }
    }
}

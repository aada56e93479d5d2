//! A range of a device's memory.

use std::any::Any;
use std::sync::Arc;

use super::{Device, DeviceStream, PinnedBuffer};
use crate::Result;
use crate::backend::cpu::HostMemory;
use crate::backend::cuda::{Context, CopyDirection, DeviceMemory, Gpu};
use crate::error::require;

/// Whatever keeps a buffer's memory alive.
type Owner = Arc<dyn Any + Send + Sync>;

enum Storage {
    Cpu(*mut u8),
    /// A view of the range, which frees nothing.
    Gpu(&'static Gpu, DeviceMemory),
}

/// Memory on a device. It is freed with the last of its slices.
pub struct Buffer {
    storage: Storage,
    bytes: usize,
    owner: Owner,
}

// SAFETY: a buffer hands out only raw pointers, to memory that its owner keeps alive.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

/// The owner of wrapped GPU memory. Dropping it waits for our queued work, so that the caller may then free the memory.
struct WrappedMemory(Context);

impl Drop for WrappedMemory {
    fn drop(&mut self) {
        self.0.release_now(|current| {
            current.wait_for_queued_work();
            Ok(())
        });
    }
}

impl Buffer {
    /// Allocates `bytes` of zeros on `device`.
    pub fn new(device: Device, bytes: usize) -> Result<Self> {
        require!(bytes > 0, "length", "A buffer must hold at least 1 byte.");
        let Some(gpu) = device.gpu()? else {
            let memory = HostMemory::new(bytes)?;
            return Ok(Self { storage: Storage::Cpu(memory.start.as_ptr()), bytes, owner: Arc::new(memory) });
        };
        let memory = gpu.allocate_zeros(bytes)?;
        Ok(Self::on_gpu(gpu, memory.address(), bytes, Arc::new(memory)))
    }

    /// Wraps memory that the caller has allocated on `device`.
    ///
    /// # Safety
    /// The memory stays allocated while the buffer or any slice of it lives.
    pub unsafe fn wrap(device: Device, start: *mut u8, bytes: usize) -> Result<Self> {
        let max_bytes = (isize::MAX as usize).saturating_sub(start.addr());
        require!(
            !start.is_null() && (1..=max_bytes).contains(&bytes),
            "address",
            "The memory must not be null or empty, or pass the end of the address space."
        );
        let Some(gpu) = device.gpu()? else {
            return Ok(Self { storage: Storage::Cpu(start), bytes, owner: Arc::new(()) });
        };
        let current = gpu.context.enter()?;
        let address = start.addr() as u64;
        for end in [address, address + bytes as u64 - 1] {
            require!(
                current.gpu_of(end)? == Some(gpu.index),
                "address",
                "The {bytes} bytes at {address:#x} are not memory of {device}. Wrap takes device memory only; pass \
                 host memory as a span."
            );
        }
        Ok(Self::on_gpu(gpu, address, bytes, Arc::new(WrappedMemory(gpu.context))))
    }

    pub(super) fn on_gpu(gpu: &'static Gpu, address: u64, bytes: usize, owner: Owner) -> Self {
        Self { storage: Storage::Gpu(gpu, DeviceMemory::view(gpu.context, address, bytes)), bytes, owner }
    }

    /// The device that holds the buffer.
    pub fn device(&self) -> Device {
        match self.storage {
            Storage::Cpu(_) => Device::Cpu,
            Storage::Gpu(gpu, _) => gpu.into(),
        }
    }

    /// The address of the buffer's first byte on its device.
    pub fn start(&self) -> *mut u8 {
        match &self.storage {
            Storage::Cpu(start) => *start,
            Storage::Gpu(_, memory) => std::ptr::without_provenance_mut(memory.address() as usize),
        }
    }

    /// The buffer's size in bytes.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Notes that the caller has the buffer's address, and so may use it on streams that we do not know.
    pub fn expose(&self) {
        self.owner.downcast_ref::<DeviceMemory>().inspect(|memory| memory.expose());
    }

    /// A buffer of `bytes` of the same memory, from byte `start`.
    pub fn slice(&self, start: usize, bytes: usize) -> Result<Self> {
        let end = start.saturating_add(bytes);
        require!(end <= self.bytes, "length", "The buffer must hold {end} bytes, but holds {}.", self.bytes);
        let owner = Arc::clone(&self.owner);
        Ok(match &self.storage {
            Storage::Cpu(memory) => Self { storage: Storage::Cpu(memory.wrapping_add(start)), bytes, owner },
            Storage::Gpu(gpu, memory) => Self::on_gpu(gpu, memory.address() + start as u64, bytes, owner),
        })
    }

    /// Overwrites the buffer from byte `start`, after the work queued so far, and waits for the copy.
    pub fn write(&self, start: usize, source: &[u8]) -> Result<()> {
        match &self.slice(start, source.len())?.storage {
            // SAFETY: the slice holds that many bytes.
            Storage::Cpu(memory) => unsafe { memory.copy_from(source.as_ptr(), source.len()) },
            Storage::Gpu(gpu, memory) => {
                gpu.synchronize_before_copy()?;
                gpu.write(memory, source)?;
            }
        }
        Ok(())
    }

    /// Reads the buffer from byte `start`, after the work queued so far.
    pub fn read(&self, start: usize, destination: &mut [u8]) -> Result<()> {
        match &self.slice(start, destination.len())?.storage {
            // SAFETY: the slice holds that many bytes.
            Storage::Cpu(memory) => unsafe { memory.copy_to(destination.as_mut_ptr(), destination.len()) },
            Storage::Gpu(gpu, memory) => {
                gpu.synchronize_before_copy()?;
                gpu.read(memory, destination)?;
            }
        }
        Ok(())
    }

    /// A copy of a GPU's buffer in new memory there, after the work queued so far. `None` for a buffer on the CPU.
    pub(crate) fn copy_on_gpu(&self) -> Result<Option<(&'static Gpu, DeviceMemory)>> {
        let Storage::Gpu(gpu, memory) = &self.storage else { return Ok(None) };
        gpu.synchronize_before_copy()?;
        let current = &gpu.context.enter()?;
        let copy = DeviceMemory::new(current, self.bytes)?;
        gpu.default_stream.copy(current, memory, &copy)?;
        gpu.default_stream.synchronize(current)?;
        Ok(Some((gpu, copy)))
    }

    /// Queues a copy of the whole buffer to the start of another on the same device. The two may overlap.
    pub fn copy_to(&self, destination: &Self, stream: Option<&DeviceStream>) -> Result<()> {
        self.check_same_device(destination, "destination")?;
        DeviceStream::check_device(stream, self.device())?;
        match (&self.storage, &destination.slice(0, self.bytes)?.storage) {
            _ if self.bytes == 0 => {}
            (Storage::Gpu(gpu, from), Storage::Gpu(_, to)) => {
                DeviceStream::submit(stream, gpu, |current, stream| stream.copy(current, from, to))?;
            }
            // SAFETY: both buffers hold that many bytes.
            _ => unsafe { destination.start().copy_from(self.start(), self.bytes) },
        }
        Ok(())
    }

    /// Queues a copy between the whole buffer and pinned memory, from byte `host_start` of that memory.
    pub fn transfer(
        &self,
        direction: CopyDirection,
        host: &PinnedBuffer,
        host_start: usize,
        stream: Option<&DeviceStream>,
    ) -> Result<()> {
        let bytes = self.bytes;
        let end = host_start.saturating_add(bytes);
        let is_upload = direction == CopyDirection::ToDevice;
        let parameter = if is_upload { "source" } else { "destination" };
        require!(
            end <= host.bytes,
            parameter,
            "The pinned buffer must hold {end} bytes, but holds {}.",
            host.bytes
        );
        DeviceStream::check_device(stream, self.device())?;
        let pinned = host.start().wrapping_add(host_start);
        // SAFETY: both buffers hold that many bytes, and pinned memory is freed only after the queued work.
        unsafe {
            match &self.storage {
                _ if bytes == 0 => {}
                Storage::Cpu(memory) if is_upload => memory.copy_from(pinned, bytes),
                Storage::Cpu(memory) => memory.copy_to(pinned, bytes),
                Storage::Gpu(gpu, memory) => {
                    require!(
                        host.device == self.device(),
                        parameter,
                        "The pinned buffer is for {}, but the buffer is on {}.",
                        host.device,
                        self.device()
                    );
                    DeviceStream::submit(stream, gpu, |current, stream| match direction {
                        CopyDirection::ToDevice => stream.upload(current, pinned, memory, 0, bytes),
                        CopyDirection::ToHost => stream.download(current, memory, 0, pinned, bytes),
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Queues the repetition of `pattern` over the whole buffer.
    pub fn fill(&self, pattern: &[u8], stream: Option<&DeviceStream>) -> Result<()> {
        require!(
            !pattern.is_empty() && self.bytes.is_multiple_of(pattern.len()),
            "value",
            "The buffer's size must be a multiple of the pattern's."
        );
        DeviceStream::check_device(stream, self.device())?;
        match &self.storage {
            _ if self.bytes == 0 => {}
            Storage::Gpu(gpu, memory) => {
                DeviceStream::submit(stream, gpu, |current, stream| stream.fill(current, memory, pattern))?;
            }
            // SAFETY: each copy doubles the part that is filled, within the buffer.
            &Storage::Cpu(start) => unsafe {
                start.copy_from(pattern.as_ptr(), pattern.len());
                let mut filled = pattern.len();
                while filled < self.bytes {
                    start.add(filled).copy_from(start, filled.min(self.bytes - filled));
                    filled *= 2;
                }
            },
        }
        Ok(())
    }

    /// Refuses `other`, the argument `parameter`, unless it is on this buffer's device.
    pub(crate) fn check_same_device(&self, other: &Self, parameter: &'static str) -> Result<()> {
        require!(
            self.device() == other.device(),
            parameter,
            "The buffers must be on one device, but the first is on {} and '{parameter}' is on {}.",
            self.device(),
            other.device()
        );
        Ok(())
    }
}

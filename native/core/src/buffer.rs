//! A range of a device's memory.

use std::sync::Arc;

use crate::cuda::{Context, DeviceMemory};
use crate::error::require;
use crate::gpu::Gpu;
use crate::host_memory::HostMemory;
use crate::{Device, DeviceStream, PinnedBuffer, Result};

/// What keeps a buffer's memory alive.
type Owner = Arc<dyn Send + Sync>;

pub(crate) enum Storage {
    Cpu(*mut u8),
    /// The range, which frees nothing.
    Gpu(&'static Gpu, DeviceMemory),
}

/// Memory on a device. It is freed with the last of its slices.
pub struct Buffer {
    pub(crate) storage: Storage,
    pub(crate) bytes: usize,
    owner: Owner,
}

// SAFETY: it hands out only raw pointers, to memory that its owner keeps.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

/// Waits for the GPU when dropped, so that whoever lent the memory may then free it.
struct Loan(Context);

impl Drop for Loan {
    fn drop(&mut self) {
        self.0.release_when_idle(|_| Ok(()));
    }
}

impl Buffer {
    /// Allocates `bytes` of zeros on `device`.
    pub fn new(device: Device, bytes: usize) -> Result<Self> {
        require!(bytes > 0, "A buffer must hold at least 1 byte.");
        let Some(gpu) = device.gpu()? else {
            let memory = HostMemory::new(bytes)?;
            return Ok(Self { storage: Storage::Cpu(memory.start.as_ptr()), bytes, owner: Arc::new(memory) });
        };
        let memory = DeviceMemory::new(&gpu.context.enter()?, bytes)?;
        gpu.clear(&memory)?;
        Ok(Self::on_gpu(gpu, memory.address(), bytes, Arc::new(memory)))
    }

    /// Memory that someone else has allocated on `device`.
    ///
    /// # Safety
    /// It stays allocated while the buffer or any slice of it lives.
    pub unsafe fn borrowed(device: Device, start: *mut u8, bytes: usize) -> Result<Self> {
        require!(
            !start.is_null()
                && bytes > 0
                && bytes <= isize::MAX as usize - start.addr().min(isize::MAX as usize),
            "The memory must not be null or empty, or pass the end of the address space."
        );
        let Some(gpu) = device.gpu()? else {
            return Ok(Self { storage: Storage::Cpu(start), bytes, owner: Arc::new(()) });
        };
        let (current, address) = (gpu.context.enter()?, start.addr() as u64);
        for end in [address, address + bytes as u64 - 1] {
            require!(
                current.gpu_of(end)?.map(Device::Gpu) == Some(device),
                "The {bytes} bytes at {address:#x} are not memory of {device}. Wrap takes device memory only; pass host memory as a span."
            );
        }
        Ok(Self::on_gpu(gpu, address, bytes, Arc::new(Loan(gpu.context))))
    }

    pub(crate) fn on_gpu(gpu: &'static Gpu, address: u64, bytes: usize, owner: Owner) -> Self {
        Self { storage: Storage::Gpu(gpu, DeviceMemory::view(gpu.context, address, bytes)), bytes, owner }
    }

    /// Where it lives.
    pub fn device(&self) -> Device {
        match &self.storage {
            Storage::Cpu(_) => Device::Cpu,
            Storage::Gpu(gpu, _) => gpu.device(),
        }
    }

    /// Its first byte on that device, and its size.
    pub fn range(&self) -> (*mut u8, usize) {
        match &self.storage {
            Storage::Cpu(start) => (*start, self.bytes),
            Storage::Gpu(_, memory) => {
                (std::ptr::without_provenance_mut(memory.address() as usize), self.bytes)
            }
        }
    }

    /// `bytes` of the same memory, from byte `start`.
    pub fn slice(&self, start: usize, bytes: usize) -> Result<Self> {
        let end = start.saturating_add(bytes);
        require!(end <= self.bytes, "The buffer must hold {end} bytes, but holds {}.", self.bytes);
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
                gpu.synchronize_others().and_then(|()| gpu.write(memory, 0, source))?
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
                gpu.synchronize_others().and_then(|()| gpu.read(memory, 0, destination))?
            }
        }
        Ok(())
    }

    /// Queues a copy of the whole buffer to the start of another on the same device. The two may overlap.
    pub fn copy_to(&self, destination: &Self, stream: Option<&DeviceStream>) -> Result<()> {
        self.check_beside(destination)?;
        DeviceStream::check(stream, self.device())?;
        match (&self.storage, &destination.slice(0, self.bytes)?.storage) {
            _ if self.bytes == 0 => {}
            (Storage::Gpu(gpu, from), Storage::Gpu(_, to)) => {
                DeviceStream::stream_on(stream, gpu)?.copy(&gpu.context.enter()?, from, to)?
            }
            // SAFETY: both hold that many bytes.
            _ => unsafe { destination.range().0.copy_from(self.range().0, self.bytes) },
        }
        Ok(())
    }

    /// Queues a copy of the whole buffer from or to pinned memory, from its byte `start`.
    pub fn transfer(
        &self,
        is_upload: bool,
        (host, start): (&PinnedBuffer, usize),
        stream: Option<&DeviceStream>,
    ) -> Result<()> {
        let (end, bytes) = (start.saturating_add(self.bytes), self.bytes);
        require!(end <= host.bytes(), "The pinned buffer must hold {end} bytes, but holds {}.", host.bytes());
        DeviceStream::check(stream, self.device())?;
        let place = host.start().wrapping_add(start);
        // SAFETY: both hold that many bytes, and pinned memory that a GPU has used waits for it before it is freed.
        unsafe {
            match &self.storage {
                _ if bytes == 0 => {}
                Storage::Cpu(memory) if is_upload => memory.copy_from(place, bytes),
                Storage::Cpu(memory) => memory.copy_to(place, bytes),
                Storage::Gpu(gpu, memory) => {
                    require!(
                        host.device() == gpu.device(),
                        "The pinned buffer is for {}, but the buffer is on {}.",
                        host.device(),
                        gpu.device()
                    );
                    let (stream, current) = (DeviceStream::stream_on(stream, gpu)?, &gpu.context.enter()?);
                    if is_upload {
                        stream.upload(current, place, memory, 0, bytes)?
                    } else {
                        stream.download(current, memory, 0, place, bytes)?
                    }
                }
            }
        }
        Ok(())
    }

    /// Queues the repetition of `pattern` over the whole buffer.
    pub fn fill(&self, pattern: &[u8], stream: Option<&DeviceStream>) -> Result<()> {
        require!(
            !pattern.is_empty() && self.bytes.is_multiple_of(pattern.len()),
            "The buffer must hold a whole count of the pattern."
        );
        DeviceStream::check(stream, self.device())?;
        match &self.storage {
            _ if self.bytes == 0 => {}
            Storage::Gpu(gpu, memory) => {
                DeviceStream::stream_on(stream, gpu)?.fill(&gpu.context.enter()?, memory, pattern)?
            }
            // SAFETY: each copy doubles the part that is filled, within the buffer.
            &Storage::Cpu(start) => unsafe {
                start.copy_from(pattern.as_ptr(), pattern.len());
                let filled = std::iter::successors(Some(pattern.len()), |done| Some(2 * done));
                filled
                    .take_while(|&done| done < self.bytes)
                    .for_each(|done| start.add(done).copy_from(start, done.min(self.bytes - done)));
            },
        }
        Ok(())
    }

    /// Runs `work` on the inputs and the output, which is last. Kernels need them aligned as complex numbers, so on a
    /// GPU each that is not is replaced by a copy.
    pub(crate) fn aligned<const N: usize>(
        buffers: [&Self; N],
        alignment: usize,
        work: impl FnOnce([&Self; N]) -> Result<()>,
    ) -> Result<()> {
        let mut copies: [Option<Self>; N] = std::array::from_fn(|_| None);
        for (copy, buffer) in copies.iter_mut().zip(buffers) {
            if buffer.device() != Device::Cpu && !buffer.range().0.addr().is_multiple_of(alignment) {
                buffer.copy_to(copy.insert(Self::new(buffer.device(), buffer.bytes)?), None)?;
            }
        }
        work(std::array::from_fn(|index| copies[index].as_ref().unwrap_or(buffers[index])))?;
        copies[N - 1].as_ref().map_or(Ok(()), |copy| copy.copy_to(buffers[N - 1], None))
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

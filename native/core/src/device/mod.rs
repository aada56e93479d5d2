//! What a caller holds: devices, buffers, pinned memory, streams, events and the caller's own modules.

mod buffer;
mod module;
mod pinned;
mod report;
mod stream;

use std::fmt;
use std::sync::LazyLock;

pub use buffer::Buffer;
pub use module::{KernelHandle, Module};
pub use pinned::PinnedBuffer;
pub use report::report;
pub use stream::{DeviceEvent, DeviceStream};

use crate::backend::cache;
use crate::backend::cuda::Gpu;
use crate::{Error, Result};

/// The CPU or one GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Device {
    /// The host's processors.
    Cpu,
    /// The GPU with this number in the driver's order.
    Gpu(usize),
}

impl Device {
    /// The device that `WARPFFT_DEVICE` names, else the first GPU that works, else the CPU.
    pub fn preferred() -> Result<Self> {
        Ok(Self::forced()?.unwrap_or_else(|| Gpu::first_usable().map_or(Self::Cpu, Self::from)))
    }

    /// The device that `WARPFFT_DEVICE` puts in place of the library's choice. It is read once.
    pub(crate) fn forced() -> Result<Option<Self>> {
        static FORCED: LazyLock<Result<Option<Device>>> = LazyLock::new(|| {
            Device::parse(&std::env::var_os("WARPFFT_DEVICE").unwrap_or_default().to_string_lossy())
        });
        FORCED.clone()
    }

    fn parse(text: &str) -> Result<Option<Self>> {
        let name = text.trim().to_ascii_lowercase();
        match (name.as_str(), name.strip_prefix("gpu:").map(str::parse::<u16>)) {
            ("" | "auto", _) => Ok(None),
            ("cpu", _) => Ok(Some(Self::Cpu)),
            ("gpu", _) => Ok(Some(Self::Gpu(0))),
            (_, Some(Ok(index))) => Ok(Some(Self::Gpu(index.into()))),
            _ => Err(Error::DeviceUnavailable(format!(
                "WARPFFT_DEVICE must be auto, cpu, gpu or gpu:N, but is {text:?}."
            ))),
        }
    }

    /// Starts and returns the GPU. `None` when the device is the CPU.
    pub(crate) fn gpu(self) -> Result<Option<&'static Gpu>> {
        match self {
            Self::Cpu => Ok(None),
            Self::Gpu(index) => Gpu::get(index).map(Some),
        }
    }

    /// Waits for all the work queued on the device.
    pub fn synchronize(self) -> Result<()> {
        self.gpu()?.map_or(Ok(()), Gpu::synchronize)
    }

    /// Bytes that a GPU can still allocate; 0 for the CPU.
    pub fn free_memory(self) -> Result<usize> {
        self.gpu()?.map_or(Ok(0), Gpu::free_memory)
    }
}

impl From<&Gpu> for Device {
    fn from(gpu: &Gpu) -> Self {
        Self::Gpu(gpu.index)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => write!(formatter, "the CPU"),
            Self::Gpu(index) => write!(formatter, "GPU {index}"),
        }
    }
}

/// Empties the cache and frees each GPU's idle staging memory.
pub fn free_cached_memory() {
    cache::SHARED.clear();
    Gpu::started().for_each(Gpu::trim);
}

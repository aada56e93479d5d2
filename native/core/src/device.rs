//! Where work runs and data lives.

use std::fmt;
use std::sync::LazyLock;

use crate::gpu::Gpu;
use crate::{Error, Result};

/// The CPU or one GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// The host's processors.
    Cpu,
    /// The GPU with this number in the driver's order.
    Gpu(usize),
}

impl Device {
    /// The forced device, else the first GPU that works, else the CPU.
    pub fn preferred() -> Result<Self> {
        Ok(Self::forced()?.unwrap_or_else(|| Gpu::first_usable().map_or(Self::Cpu, |gpu| gpu.device())))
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

    /// The started GPU, or nothing for the CPU.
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
        self.gpu()?.map_or(Ok(0), |gpu| gpu.context.enter()?.free_memory())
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

/// The CPU, by the vector instructions that the CPU engine uses on it.
pub fn cpu_name() -> &'static str {
    if is_x86_feature_detected!("avx") && is_x86_feature_detected!("fma") {
        "x64 CPU with AVX"
    } else if is_x86_feature_detected!("sse4.1") {
        "x64 CPU with SSE 4.1"
    } else {
        "x64 CPU"
    }
}

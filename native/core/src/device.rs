//! Where work runs and data lives.

use std::fmt;

use crate::Result;
use crate::gpu::Gpu;

/// The CPU or one GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// The host's processors.
    Cpu,
    /// The GPU with this number in the driver's order.
    Gpu(usize),
}

impl Device {
    /// The first GPU that starts, else the CPU.
    pub fn preferred() -> Self {
        Gpu::first_usable().map_or(Self::Cpu, |gpu| gpu.device())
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

/// The threads that the CPU engine spreads rows over.
pub fn cpu_threads() -> usize {
    rayon::current_num_threads()
}

//! The kernels and the scratch of a plan. All the plans for one call share one, through the cache.

use crate::cpu::Pool;
use crate::gpu::{GpuRoutines, PerGpu};

#[derive(Default)]
pub(crate) struct Workshop {
    pub pool: Pool,
    pub gpus: PerGpu<GpuRoutines>,
}

impl Workshop {
    pub fn held_bytes(&self) -> usize {
        self.pool.bytes() + self.gpus.sum(GpuRoutines::held_bytes)
    }
}

//! Some work, with what each engine has prepared for it. Plans with different constants and lengths can share one.

use std::sync::Arc;

use super::Work;
use crate::cpu::CpuSignal;
use crate::gpu::{Gpu, GpuSignal, PerGpu};
use crate::placement::Workload;

pub(crate) struct Machine {
    pub work: Work,
    /// Of one frame.
    pub workload: Workload,
    pub cpu: CpuSignal,
    gpus: PerGpu<GpuSignal>,
}

impl Machine {
    pub fn new(work: Work) -> Self {
        let workload =
            work.tasks().map(Workload::new).reduce(Workload::then).expect("all work has a transform");
        Self { work, workload, cpu: CpuSignal::default(), gpus: PerGpu::default() }
    }

    pub fn on(&self, gpu: &'static Gpu) -> Arc<GpuSignal> {
        self.gpus.on(gpu)
    }

    /// The tables, code and scratch that it holds now, on every device.
    pub fn held_bytes(&self) -> usize {
        self.cpu.held_bytes() + self.gpus.sum(GpuSignal::held_bytes)
    }
}

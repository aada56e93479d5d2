//! Some work, with what each engine has prepared for it. Plans with different constants and lengths can share one.

use std::sync::{Arc, Mutex};

use super::Work;
use crate::cpu::CpuSignal;
use crate::gpu::{Gpu, GpuSignal};
use crate::placement::Workload;
use crate::threads::lock;

pub(crate) struct Machine {
    pub work: Work,
    /// Of one frame.
    pub workload: Workload,
    pub cpu: CpuSignal,
    gpus: Mutex<Vec<Arc<GpuSignal>>>,
}

impl Machine {
    pub fn new(work: Work) -> Self {
        let workload =
            work.tasks().map(Workload::new).reduce(Workload::then).expect("all work has a transform");
        Self { work, workload, cpu: CpuSignal::default(), gpus: Mutex::default() }
    }

    pub fn on(&self, gpu: &'static Gpu) -> Arc<GpuSignal> {
        let mut gpus = lock(&self.gpus);
        let position = gpus.iter().position(|each| std::ptr::eq(each.gpu, gpu)).unwrap_or_else(|| {
            gpus.push(Arc::new(GpuSignal::new(gpu)));
            gpus.len() - 1
        });
        Arc::clone(&gpus[position])
    }

    /// The tables, code and scratch that it holds now, on every device.
    pub fn held_bytes(&self) -> usize {
        self.cpu.held_bytes() + lock(&self.gpus).iter().map(|each| each.held_bytes()).sum::<usize>()
    }
}

//! One problem made ready on one device by one engine.

use crate::cpu::{CpuTransform, packing};
use crate::cufft::CuFftTransform;
use crate::gpu::{GeneratedTransform, Gpu, GpuTransform};
use crate::items::HostItems;
use crate::{Device, Direction, Engine, Problem, Result};

pub(crate) enum Executor {
    Cpu(CpuTransform),
    Gpu(&'static Gpu, Box<dyn GpuTransform>),
}

impl Executor {
    /// Prepares `first`, the direction that is expected to run first. The other is prepared on its first use.
    pub fn new(problem: &Problem, device: Device, first: Direction) -> Result<Self> {
        let job = (first, problem.task(first)?);
        Ok(match (device.gpu()?, problem.request.engine) {
            (None, _) => Self::Cpu(CpuTransform::new(job)?),
            (Some(gpu), Engine::BuiltIn) => {
                Self::Gpu(gpu, Box::new(GeneratedTransform::new(gpu, problem, job)?))
            }
            (Some(gpu), Engine::CuFft) => Self::Gpu(gpu, Box::new(CuFftTransform::new(gpu, job.1)?)),
        })
    }

    pub fn device(&self) -> Device {
        match self {
            Self::Cpu(_) => Device::Cpu,
            Self::Gpu(gpu, _) => gpu.device(),
        }
    }

    pub fn recipe(&self) -> String {
        match self {
            Self::Cpu(transform) => transform.recipe(),
            Self::Gpu(_, transform) => transform.recipe(),
        }
    }

    /// The larger of the two directions' needs.
    pub fn scratch_bytes(&self, problem: &Problem) -> Result<usize> {
        problem.tasks().try_fold(0, |most: usize, job| {
            Ok(most.max(match self {
                Self::Cpu(_) => CpuTransform::scratch_bytes(job.1, problem.batch),
                Self::Gpu(_, transform) => transform.scratch_bytes(job, problem.batch)?,
            }))
        })
    }

    pub fn run_host(&self, problem: &Problem, direction: Direction, items: HostItems) -> Result<()> {
        let (task, scale) = (problem.task(direction)?, problem.scale(direction)?);
        match self {
            Self::Cpu(transform) => transform.run((direction, task), items, scale),
            Self::Gpu(_, transform) if task.is_dense() => transform.run_host((direction, task), items, scale),
            // Only the values in use cross the link.
            Self::Gpu(_, transform) => packing::without_gaps(task, items, |task, items| {
                transform.run_host((direction, task), items, scale)
            }),
        }
    }
}

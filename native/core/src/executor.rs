//! One problem made ready on one device by one engine.

use crate::call::Call;
use crate::cpu::{CpuTransform, SingleRow, packing};
use crate::cufft::CuFftTransform;
use crate::gpu::{GeneratedTransform, Gpu, GpuTransform};
use crate::items::HostItems;
use crate::{Device, Direction, Engine, Problem, Result};

pub(crate) enum Executor {
    Cpu(Box<CpuTransform>),
    Gpu(&'static Gpu, Box<dyn GpuTransform>),
}

impl Executor {
    /// Prepares `first`, the direction that is expected to run first. The other is prepared on its first use.
    pub fn new(problem: &Problem, device: Device, first: Direction) -> Result<Self> {
        let this = match (device.gpu()?, problem.request.engine) {
            (None, _) => Self::Cpu(Box::default()),
            (Some(gpu), Engine::BuiltIn) => Self::Gpu(gpu, Box::new(GeneratedTransform::new(gpu, problem))),
            (Some(gpu), Engine::CuFft) => {
                Self::Gpu(gpu, Box::new(CuFftTransform::new(gpu, problem.task(first)?)?))
            }
        };
        this.prepare(problem, first).map(|()| this)
    }

    pub fn prepare(&self, problem: &Problem, direction: Direction) -> Result<()> {
        let job = (direction, problem.task(direction)?);
        match self {
            Self::Cpu(transform) => transform.prepare(job),
            Self::Gpu(_, transform) => transform.prepare(job),
        }
    }

    pub fn is_prepared(&self, direction: Direction) -> bool {
        match self {
            Self::Cpu(transform) => transform.is_prepared(direction),
            Self::Gpu(_, transform) => transform.is_prepared(direction),
        }
    }

    #[inline]
    pub fn single_row(&self, direction: Direction) -> Option<&SingleRow> {
        match self {
            Self::Cpu(transform) => transform.single_row(direction),
            Self::Gpu(..) => None,
        }
    }

    pub fn device(&self) -> Device {
        match self {
            Self::Cpu(_) => Device::Cpu,
            Self::Gpu(gpu, _) => gpu.device(),
        }
    }

    pub fn recipe(&self, problem: &Problem) -> String {
        match self {
            Self::Cpu(_) => problem.tasks().take(1).map(|(_, task)| CpuTransform::recipe(task)).collect(),
            Self::Gpu(_, transform) => transform.recipe(),
        }
    }

    /// The larger of the two directions' needs.
    pub fn scratch_bytes(&self, problem: &Problem) -> Result<usize> {
        problem.tasks().try_fold(0, |most: usize, job| {
            Ok(most.max(match self {
                Self::Cpu(_) => CpuTransform::scratch_bytes(job.1, problem.batch, problem.threads),
                Self::Gpu(_, transform) => transform.scratch_bytes(job, problem.batch)?,
            }))
        })
    }

    /// The tables, code and scratch that it holds now.
    pub fn held_bytes(&self) -> usize {
        match self {
            Self::Cpu(transform) => transform.held_bytes(),
            Self::Gpu(_, transform) => transform.held_bytes(),
        }
    }

    pub fn run_host(
        &self,
        problem: &Problem,
        direction: Direction,
        items: HostItems,
        call: Call,
    ) -> Result<()> {
        let (task, scale) = (problem.task(direction)?, problem.scale(direction));
        match self {
            Self::Cpu(transform) => transform.run((direction, task), items, scale, call),
            Self::Gpu(_, transform) if task.is_dense() => {
                transform.run_host((direction, task), items, scale, call)
            }
            // Only the values in use cross the link.
            Self::Gpu(_, transform) => packing::without_gaps(task, items, call, |task, items, call| {
                transform.run_host((direction, task), items, scale, call)
            }),
        }
    }
}

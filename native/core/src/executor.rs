//! One transform made ready on one device by one engine.

use crate::cpu::CpuTransform;
use crate::cufft::CuFftTransform;
use crate::gpu::{GeneratedTransform, Gpu, GpuTransform};
use crate::{Device, Direction, Engine, HostRows, Problem, Result};

pub(crate) enum Executor {
    Cpu(CpuTransform),
    Gpu(&'static Gpu, Box<dyn GpuTransform>),
}

impl Executor {
    /// Prepares `first`, the direction that is expected to run first. The other is prepared on its first use.
    pub fn new(problem: &Problem, device: Device, first: Direction) -> Result<Self> {
        let transform = problem.transform;
        Ok(match (device.gpu()?, problem.engine) {
            (None, _) => Self::Cpu(CpuTransform::new(transform, first)?),
            (Some(gpu), Engine::BuiltIn) => {
                Self::Gpu(gpu, Box::new(GeneratedTransform::new(gpu, transform, first)?))
            }
            (Some(gpu), Engine::CuFft) => Self::Gpu(gpu, Box::new(CuFftTransform::new(gpu, transform)?)),
        })
    }

    pub fn device(&self) -> Device {
        match self {
            Self::Cpu(_) => Device::Cpu,
            Self::Gpu(gpu, _) => gpu.device(),
        }
    }

    /// The engine and its recipe.
    pub fn method(&self) -> String {
        match self {
            Self::Cpu(_) => "RustFFT".to_owned(),
            Self::Gpu(_, transform) => transform.method(),
        }
    }

    pub fn run_host(&self, problem: &Problem, direction: Direction, rows: HostRows) -> Result<()> {
        let scale = problem.scale(direction);
        match self {
            Self::Cpu(transform) => transform.run(direction, rows, scale),
            Self::Gpu(gpu, transform) => {
                gpu.stream(rows, problem.transform.row_bytes(direction), |current, rows| {
                    transform.enqueue(current, direction, rows, scale)
                })
            }
        }
    }
}

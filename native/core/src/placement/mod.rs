//! Which devices run a plan's calls on host memory.

mod auto;
mod model;
mod sized;
mod split;
mod timing_history;

use std::sync::Arc;

use crate::call::Call;
use crate::cpu::SingleRow;
use crate::executor::Executor;
use crate::gpu::Gpu;
use crate::items::HostItems;
use crate::{Device, Direction, Engine, Error, Problem, Result};
use auto::Auto;
pub(crate) use model::Workload;
pub use sized::Settings;
pub(crate) use sized::{BySize, Load};
use split::Split;

const NAMED: &str = "The device was named.";
const FORCED: &str = "WARPFFT_DEVICE names the device.";
const TOO_SMALL: &str = "The job is too small to repay a GPU's start and transfers.";

/// Whether a plan may count on later calls to repay what it sets up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeats {
    /// The user made it.
    Expected,
    /// The cache made it.
    Unknown,
}

impl Repeats {
    /// The calls that a plan is taken to make.
    pub fn usual_calls(self) -> usize {
        if self == Self::Expected { 200 } else { 1 }
    }
}

pub(crate) enum Placement {
    /// With the reason.
    One(Arc<Executor>, &'static str),
    Split(Split),
    Auto(Box<Auto>),
}

impl Placement {
    pub fn new(problem: &Problem, first: Direction, repeats: Repeats) -> Result<Self> {
        let on = |device| Executor::new(problem, device, first).map(Arc::new);
        Ok(match problem.request.devices[..] {
            [] => match (Device::forced()?, problem.request.engine) {
                (None, Engine::BuiltIn) => Self::Auto(Box::new(Auto::new(problem, first, repeats)?)),
                (None | Some(Device::Cpu), Engine::CuFft) => {
                    Self::One(on(Gpu::first_usable()?.device())?, "cuFFT was asked for.")
                }
                (Some(device), _) => Self::One(on(device)?, FORCED),
            },
            [device] => Self::One(on(device)?, NAMED),
            ref devices => Self::Split(Split::new(devices.iter().copied().map(on).collect::<Result<_>>()?)),
        })
    }

    pub fn run_host(
        &self,
        problem: &Problem,
        direction: Direction,
        items: HostItems,
        call: Call,
    ) -> Result<()> {
        match self {
            Self::One(executor, _) => executor.run_host(problem, direction, items, call),
            Self::Split(split) => split.run_host(problem, direction, items, call),
            Self::Auto(auto) => auto.run_host(problem, direction, items, call),
        }
    }

    /// The short way for a call on one row, if such a call would go to the CPU. A call of some kind must follow.
    #[inline]
    pub fn single_row(&self, direction: Direction) -> Option<&SingleRow> {
        match self {
            Self::One(executor, _) => executor.single_row(direction),
            Self::Split(_) => None,
            Self::Auto(auto) => auto.cpu_if_tiny(1)?.single_row(direction),
        }
    }

    /// The executor of the latest call, and why it was chosen.
    pub fn latest(&self) -> (Arc<Executor>, String) {
        match self {
            Self::One(executor, reason) => (Arc::clone(executor), (*reason).to_owned()),
            Self::Split(split) => (Arc::clone(&split.executors[0]), split.reason()),
            Self::Auto(auto) => auto.latest(),
        }
    }

    /// The executor for buffers on `device`. With no device named, buffers are transformed where they are.
    pub fn on(&self, problem: &Problem, device: Device, direction: Direction) -> Result<Arc<Executor>> {
        let executors = match self {
            Self::One(executor, _) => std::slice::from_ref(executor),
            Self::Split(split) => &split.executors,
            Self::Auto(auto) => return auto.on(problem, device, direction),
        };
        executors.iter().find(|executor| executor.device() == device).cloned().ok_or_else(|| {
            buffers_elsewhere(&Vec::from_iter(executors.iter().map(|executor| executor.device())), device)
        })
    }

    pub fn held_bytes(&self) -> usize {
        match self {
            Self::One(executor, _) => executor.held_bytes(),
            Self::Split(split) => split.executors.iter().map(|executor| executor.held_bytes()).sum(),
            Self::Auto(auto) => auto.held_bytes(),
        }
    }
}

/// The refusal of buffers on `device` by a plan that runs on the `own` devices only.
fn buffers_elsewhere(own: &[Device], device: Device) -> Error {
    let own: Vec<String> = own.iter().map(Device::to_string).collect();
    Error::InvalidArgument(format!(
        "The plan runs on {}, but the buffers are on {device}. Allocate them on the plan's device.",
        own.join(" and ")
    ))
}

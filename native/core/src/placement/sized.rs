//! The choice of a device for operations on signals. It depends on the job and the machine, never on timings or on
//! earlier calls, so the same call gives the same bits on every run.

use std::fmt;

use super::model::{COMPILATION, CONTEXT_START, DRIVER_START, Rates, SMALL_JOB, Workload};
use super::{FORCED, NAMED, TOO_SMALL};
use crate::cuda::Driver;
use crate::gpu::Gpu;
use crate::{Device, Error};

/// Where a call runs, and why.
#[derive(Clone)]
pub(crate) enum Verdict {
    /// With whether the environment named it.
    Named(Device, bool),
    Small,
    /// With the seconds on the CPU, and through a GPU with the call's share of its start.
    Estimated(Device, [f64; 2]),
    /// The CPU stands in.
    Failed(Error),
}

impl Verdict {
    pub fn device(&self) -> Device {
        match *self {
            Self::Named(device, _) | Self::Estimated(device, _) => device,
            Self::Small | Self::Failed(_) => Device::Cpu,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(_, is_forced) => formatter.write_str(if *is_forced { FORCED } else { NAMED }),
            Self::Small => formatter.write_str(TOO_SMALL),
            Self::Estimated(_, [cpu, gpu]) => write!(
                formatter,
                "A call takes about {:.2} ms on the CPU and {:.2} ms through a GPU, with its share of the GPU's start.",
                1e3 * cpu,
                1e3 * gpu
            ),
            Self::Failed(error) => error.fmt(formatter),
        }
    }
}

/// The verdict on a count of frames, each with those bytes of input and output, of which `calls` are expected.
pub(crate) fn by_size(
    workload: &Workload,
    (frames, ends): (usize, [f64; 2]),
    threads: usize,
    calls: usize,
) -> Verdict {
    let (cpu, start) =
        (workload.on_cpu(frames, threads), (DRIVER_START + CONTEXT_START + COMPILATION) / calls as f64);
    let through = |rates| start + workload.through_link(frames, ends, threads, rates, false);
    if cpu < SMALL_JOB || cpu <= through(Rates::BEST) {
        return Verdict::Small;
    }
    let gpu = Driver::get().map_or(0.0, |driver| through(Rates::of(&driver.cards[0])));
    if cpu <= gpu {
        return Verdict::Estimated(Device::Cpu, [cpu, gpu]);
    }
    Gpu::first_usable().map_or_else(Verdict::Failed, |usable| Verdict::Estimated(usable.device(), [cpu, gpu]))
}

//! The choice of a device for signals, wavelets and solves. It depends on the job and the machine, never on timings or on
//! earlier calls, so the same call gives the same bits on every run.

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::model::{CONTEXT_START, DRIVER_START, Rates, SMALL_JOB, Workload};
use super::{FORCED, NAMED, Repeats, TOO_SMALL, buffers_elsewhere};
use crate::call::Call;
use crate::cuda::Driver;
use crate::gpu::Gpu;
use crate::problem::{check_budget, usable_threads};
use crate::threads::lock;
use crate::{Device, Error, Result};

/// A caller's choices. Each that is absent is left to the library.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Where to run.
    pub device: Option<Device>,
    /// The most threads that work on a call.
    pub threads: Option<usize>,
    /// The most bytes of staging and scratch on a GPU.
    pub memory_budget: Option<usize>,
    /// The calls that may repay a GPU's start.
    pub expected_calls: Option<usize>,
    /// Whether the plan is for one call, and its kernels and tables come from the cache and go back to it.
    pub is_cached: bool,
}

/// The size of a call.
pub(crate) struct Load<'a> {
    /// Of one frame or item.
    pub workload: &'a Workload,
    pub count: usize,
    /// The bytes of input and output of each.
    pub ends: [f64; 2],
}

/// A plan's settings, and its latest verdict.
pub(crate) struct BySize {
    device: Option<Device>,
    pub threads: usize,
    memory_budget: usize,
    expected_calls: usize,
    latest: Mutex<Verdict>,
}

impl BySize {
    pub fn new(settings: Settings) -> Result<Self> {
        let repeats = if settings.is_cached { Repeats::Unknown } else { Repeats::Expected };
        Ok(Self {
            device: settings.device,
            threads: usable_threads(settings.threads),
            memory_budget: check_budget(settings.memory_budget)?,
            expected_calls: settings.expected_calls.unwrap_or(repeats.usual_calls()),
            latest: Mutex::new(Verdict::Small),
        })
    }

    pub fn latest(&self) -> Verdict {
        lock(&self.latest).clone()
    }

    pub fn call<'a>(&self, items: usize, has_written: &'a AtomicBool) -> Call<'a> {
        Call { threads: self.threads, memory_budget: self.memory_budget, progress: None, items, has_written }
    }

    /// Refuses buffers on another device than a named one.
    pub fn check_buffers(&self, device: Device) -> Result<()> {
        self.named()?
            .filter(|&own| own != device)
            .map_or(Ok(()), |own| Err(buffers_elsewhere(&[own], device)))
    }

    /// Does something on the device for a call of that size, and on the CPU if a GPU that was not named fails.
    pub fn place(
        &self,
        load: Load,
        on_gpu: impl FnOnce(&'static Gpu) -> Result<()>,
        on_cpu: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut verdict = match self.named()? {
            Some(device) => Verdict::Named(device, self.device.is_none()),
            None => by_size(load, self.threads, self.expected_calls),
        };
        let result = match verdict.device().gpu().and_then(|gpu| gpu.map(on_gpu).transpose()) {
            Ok(Some(())) => Ok(()),
            Ok(None) => on_cpu(),
            Err(error) if matches!(verdict, Verdict::Named(..)) => Err(error),
            Err(error) => {
                verdict = Verdict::Failed(error);
                on_cpu()
            }
        };
        *lock(&self.latest) = verdict;
        result
    }

    fn named(&self) -> Result<Option<Device>> {
        self.device.map_or_else(Device::forced, |device| Ok(Some(device)))
    }
}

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

/// The verdict on a load, of which `calls` are expected.
fn by_size(Load { workload, count, ends }: Load, threads: usize, calls: usize) -> Verdict {
    let (cpu, start) = (
        workload.on_cpu(count, threads),
        (DRIVER_START + CONTEXT_START + workload.compilation()) / calls as f64,
    );
    let through = |rates| start + workload.through_link(count, ends, threads, rates, false);
    if cpu < SMALL_JOB || cpu <= through(Rates::BEST) {
        return Verdict::Small;
    }
    let gpu = Driver::get().map_or(0.0, |driver| through(Rates::of(&driver.gpus[0])));
    if cpu <= gpu {
        return Verdict::Estimated(Device::Cpu, [cpu, gpu]);
    }
    Gpu::first_usable().map_or_else(Verdict::Failed, |usable| Verdict::Estimated(usable.device(), [cpu, gpu]))
}

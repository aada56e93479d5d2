//! With no device named, each call goes to whichever of the CPU and a GPU should be faster. If the GPU fails, the call
//! runs again on the CPU.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use warpfft_kernels::InOut;

use super::model::{CONTEXT_START, DRIVER_START, GpuRates, MIN_SECONDS_TO_START_DRIVER, ROUND_TRIP};
use super::timing_history::{Backend, Choice, CostEstimate, PerBackend, TimingHistory};
use super::{HostRun, Workload};
use crate::backend::cuda::{Driver, Gpu};
use crate::backend::lock;
use crate::device::Device;
use crate::plan::lazy_operation::LazyOperation;
use crate::plan::{Arguments, ExecutionOptions, Layout, Usage};
use crate::{Error, Result};

pub(crate) struct Auto {
    /// Whether the device that the plan was prepared on runs every call.
    is_fixed: bool,
    /// Whether the latest call was so small that it skipped the history's lock and the clock.
    was_tiny: AtomicBool,
    history: Mutex<History>,
}

#[derive(Default)]
struct History {
    timings: BTreeMap<CallClass, TimingHistory>,
    /// The fewest calls over which setup costs are spread.
    min_calls: usize,
    /// The GPU that calls go to, once one has been chosen.
    gpu: Option<&'static Gpu>,
    /// Why the latest attempt on a GPU failed.
    failure: Option<Error>,
    /// The latest choice. `None` if that call was too small to consider a GPU.
    latest: Option<Choice>,
}

/// Calls of one class share their timings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CallClass {
    action_index: usize,
    is_pinned: bool,
    /// The base-2 logarithm of the call's size, rounded down.
    size_exponent: i32,
}

/// What the choice of a device for one call depends on.
struct CallCost<'a> {
    class: CallClass,
    action: &'a LazyOperation,
    workload: &'a Workload,
    frames: usize,
    /// The bytes of input and output for each frame.
    frame_bytes: InOut<f64>,
    threads: usize,
    /// The estimated seconds on one thread, by which the timings of a class are scaled.
    size: f64,
}

impl<'a> CallCost<'a> {
    fn new(
        action: &'a LazyOperation,
        workload: &'a Workload,
        layout: &Layout,
        items: usize,
        threads: usize,
    ) -> Self {
        let frames = items.saturating_mul(layout.frames);
        let frame_bytes = InOut::new(false, true).map(|is_output| {
            let arrays = layout.arrays.iter().filter(|array| array.role.is_output == is_output);
            arrays.map(|array| (array.length * array.element_bytes) as f64).sum::<f64>()
                / layout.frames as f64
        });
        let frame_bytes = workload.transfer_bytes.unwrap_or(frame_bytes);
        let size = workload.on_cpu(frames, 1);
        let class =
            CallClass { action_index: 0, is_pinned: false, size_exponent: size.log2().floor() as i32 };
        Self { class, action, workload, frames, frame_bytes, threads, size }
    }
}

impl Auto {
    pub fn new(options: &ExecutionOptions) -> Self {
        Self {
            is_fixed: options.usage == Usage::Streaming,
            was_tiny: AtomicBool::new(false),
            history: Mutex::new(History { min_calls: options.min_calls(), ..History::default() }),
        }
    }

    /// Compiles `action` for the device that would run a call on `items` items.
    pub(super) fn prepare(&self, action: &LazyOperation, items: usize, threads: usize) -> Result<()> {
        let arguments = &Arguments::default();
        let layout = action.operation.layout(arguments)?;
        let cost = CallCost::new(action, action.operation.workload(arguments), &layout, items, threads);
        if self.choose_gpu(&cost).is_none() {
            action.on_cpu()?;
        }
        Ok(())
    }

    /// Whether the CPU finishes the next call, of `frames` frames, within a GPU's round-trip latency.
    #[inline]
    pub fn note_if_tiny(&self, workload: &Workload, frames: usize) -> bool {
        let is_tiny = frames <= workload.max_tiny_frames && !self.is_fixed;
        self.note_tiny(is_tiny);
        is_tiny
    }

    /// Records whether the latest call was tiny. Threads that repeat such calls do not write to the shared flag.
    #[inline]
    pub fn note_tiny(&self, is_tiny: bool) {
        if self.was_tiny.load(Relaxed) != is_tiny {
            self.was_tiny.store(is_tiny, Relaxed);
        }
    }

    pub(super) fn run(&self, call: &HostRun) -> Result<()> {
        let HostRun { action, run, .. } = *call;
        let workload = run.workload;
        if self.note_if_tiny(workload, call.whole().size()) {
            return call.run_whole(Device::Cpu);
        }
        if self.is_fixed {
            let gpu = lock(&self.history).gpu;
            return self.run_with_fallback(call, gpu, |_, _| ());
        }
        let mut cost = CallCost::new(action, workload, run.layout, run.items, run.context.threads);
        cost.class = CallClass { action_index: call.action_index, is_pinned: call.is_pinned(), ..cost.class };
        self.run_with_fallback(call, self.choose_gpu(&cost), |backend, seconds| {
            lock(&self.history).timings.entry(cost.class).or_default().record(backend, cost.size, seconds);
        })
    }

    /// The device of the latest call, and why it was chosen.
    pub fn latest(&self) -> (Device, String) {
        let history = lock(&self.history);
        let Some(Choice { backend, seconds }) = history.latest.filter(|_| !self.was_tiny.load(Relaxed))
        else {
            return (Device::Cpu, "The job is too small to repay a GPU's start and transfers.".to_owned());
        };
        let device = history.gpu.filter(|_| backend == Backend::Gpu).map_or(Device::Cpu, Device::from);
        let is_limited_by_setup = backend == Backend::Cpu && seconds.gpu < seconds.cpu;
        let reason = match &history.failure {
            Some(failure) => failure.to_string(),
            None => format!(
                "A call takes about {:.2} ms on the CPU and {:.2} ms through a GPU{}.",
                1e3 * seconds.cpu,
                1e3 * seconds.gpu,
                if is_limited_by_setup { ", which does not yet repay the GPU's start" } else { "" }
            ),
        };
        (device, reason)
    }

    /// Runs the call on `gpu`, if there is one and it does not fail, and else on the CPU. `record` gets its time.
    fn run_with_fallback(
        &self,
        call: &HostRun,
        gpu: Option<&Gpu>,
        record: impl Fn(Backend, f64),
    ) -> Result<()> {
        let timed = |backend, device| {
            let start = Instant::now();
            call.run_whole(device).map(|()| record(backend, start.elapsed().as_secs_f64()))
        };
        if let Some(gpu) = gpu {
            let Err(error) = timed(Backend::Gpu, gpu.into()) else { return Ok(()) };
            if error == Error::Cancelled {
                return Err(error);
            }
            self.record_gpu_failure(error.clone());
            call.workspaces.free_idle();
            if call.run.layout.is_in_place(call.arrays) && call.run.context.has_written.load(Relaxed) {
                return Err(error);
            }
            call.run.context.restart();
        }
        timed(Backend::Cpu, Device::Cpu)
    }

    /// The GPU for a call, with the action compiled for it. `None` chooses the CPU.
    fn choose_gpu(&self, cost: &CallCost) -> Option<&'static Gpu> {
        let mut backend = self.compare(cost);
        if backend == Backend::Gpu && Driver::if_started().is_none() {
            // Only a started driver tells what the GPU can do, so the comparison is made again.
            _ = Driver::get();
            backend = self.compare(cost);
        }
        if backend == Backend::Cpu {
            return None;
        }
        let known = lock(&self.history).gpu;
        let was_started = Gpu::started().next().is_some();
        let gpu =
            known.map_or_else(Gpu::first_usable, Ok).map_err(|error| self.record_gpu_failure(error)).ok()?;
        // Only a started GPU tells its PCIe bandwidth.
        if !was_started && self.compare(cost) == Backend::Cpu {
            return None;
        }
        cost.action.on_gpu(gpu).map_err(|error| self.record_gpu_failure(error)).ok()?;
        let mut history = lock(&self.history);
        history.gpu = Some(gpu);
        history.failure = None;
        Some(gpu)
    }

    /// The faster backend, by what is known so far.
    fn compare(&self, cost: &CallCost) -> Backend {
        let CallCost { class, action, workload, frames, threads, .. } = *cost;
        let mut history = lock(&self.history);
        let cpu = CostEstimate {
            seconds: workload.on_cpu(frames, threads),
            setup_seconds: if action.compiled_for_cpu().is_some() {
                0.0
            } else {
                workload.cpu_planning_seconds
            },
        };
        let started_gpu = history.gpu.or_else(|| Gpu::started().next());
        let (rates, start_seconds) = match (Driver::if_started(), started_gpu) {
            (None | Some(Err(_)), _) if cpu.seconds < MIN_SECONDS_TO_START_DRIVER => {
                history.latest = None;
                return Backend::Cpu;
            }
            (None, _) => (GpuRates::TYPICAL, DRIVER_START + CONTEXT_START),
            (Some(Err(reason)), _) => {
                let no_gpu = || Error::DeviceUnavailable(format!("No GPU is available. {reason}"));
                history.failure.get_or_insert_with(no_gpu);
                history.latest = Some(Choice::CPU_AFTER_FAILURE);
                return Backend::Cpu;
            }
            (Some(Ok(_)), Some(gpu)) => (GpuRates::measured(gpu), 0.0),
            (Some(Ok(driver)), None) => (GpuRates::of(&driver.gpus[0]), CONTEXT_START),
        };
        let timings = history.timings.get(&class).copied().unwrap_or_default();
        // After a failure the setup is charged again, so that the next attempt waits until calls would repay it.
        let is_compiled = history.failure.is_none()
            && (timings.has_timed(Backend::Gpu) || started_gpu.is_some_and(|gpu| action.has_kernels(gpu)));
        let gpu = CostEstimate {
            seconds: workload.on_gpu(frames, cost.frame_bytes, threads, rates, class.is_pinned),
            setup_seconds: start_seconds + if is_compiled { 0.0 } else { workload.compilation_seconds() },
        };
        let choice = timings.choose(cost.size, PerBackend { cpu, gpu }, history.min_calls);
        history.latest = (cpu.seconds > ROUND_TRIP || choice.backend == Backend::Gpu).then_some(choice);
        choice.backend
    }

    /// Forgets all timings. The GPU is tried again once the calls from now on would have repaid its setup.
    fn record_gpu_failure(&self, failure: Error) {
        let latest = Some(Choice::CPU_AFTER_FAILURE);
        *lock(&self.history) = History { min_calls: 1, failure: Some(failure), latest, ..History::default() };
    }
}

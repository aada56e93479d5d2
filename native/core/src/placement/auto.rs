//! With no device named, each call goes to the CPU or to a GPU, and to the CPU if the GPU fails.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::model::{COMPILATION, CONTEXT_START, DRIVER_START, ROUND_TRIP, Rates, SMALL_JOB, Workload};
use super::timing_history::{CPU, CostEstimate, GPU, TimingHistory};
use super::{Repeats, TOO_SMALL};
use crate::call::Call;
use crate::cuda::Driver;
use crate::executor::Executor;
use crate::gpu::Gpu;
use crate::items::HostItems;
use crate::threads::lock;
use crate::{Device, Direction, Error, Problem, Result};

pub(crate) struct Auto {
    cpu: Arc<Executor>,
    /// Those that host calls or buffers have needed.
    gpus: Mutex<Vec<Arc<Executor>>>,
    /// By direction.
    workloads: [Option<Workload>; 2],
    /// The most items that the CPU has done before a GPU could answer. Such calls skip the lock and the clock.
    tiny_items: usize,
    was_tiny: AtomicBool,
    history: Mutex<History>,
}

/// Calls that are alike: their direction, whether their memory is pinned, and the bits in their count of items.
type Class = (usize, bool, u32);

#[derive(Default)]
struct History {
    timings: BTreeMap<Class, TimingHistory>,
    min_calls: usize,
    /// The executor of host calls that go to a GPU.
    gpu: Option<Arc<Executor>>,
    /// Why the GPU's last try failed.
    failure: Option<Error>,
    /// The latest side, and both sides' seconds. Nothing for a small job.
    latest: Option<(usize, [f64; 2])>,
}

impl Auto {
    pub fn new(problem: &Problem, first: Direction, repeats: Repeats) -> Result<Self> {
        let workloads =
            [Direction::Forward, Direction::Inverse].map(|way| problem.task(way).ok().map(Workload::new));
        let one_item = workloads.iter().flatten().map(|workload| workload.on_cpu(1, 1)).fold(0.0, f64::max);
        let min_calls = problem.request.expected_calls.unwrap_or(repeats.usual_calls());
        let this = Self {
            cpu: Arc::new(Executor::Cpu(Default::default())),
            gpus: Mutex::default(),
            workloads,
            tiny_items: (ROUND_TRIP / one_item) as usize,
            was_tiny: AtomicBool::new(false),
            history: Mutex::new(History { min_calls, ..History::default() }),
        };
        problem.task(first)?;
        if repeats == Repeats::Expected && this.choose(problem, first, problem.batch, false).is_none() {
            this.cpu.prepare(problem, first)?;
        }
        Ok(this)
    }

    /// Notes that a call on that many items comes next.
    #[inline]
    pub fn cpu_if_tiny(&self, items: usize) -> Option<&Executor> {
        let is_tiny = items <= self.tiny_items;
        if self.was_tiny.load(Relaxed) != is_tiny {
            self.was_tiny.store(is_tiny, Relaxed);
        }
        is_tiny.then_some(&*self.cpu)
    }

    pub fn run_host(
        &self,
        problem: &Problem,
        direction: Direction,
        items: HostItems,
        call: Call,
    ) -> Result<()> {
        if let Some(cpu) = self.cpu_if_tiny(items.count) {
            return cpu.run_host(problem, direction, items, call);
        }
        let is_pinned = items.are_pinned(problem.task(direction)?);
        let timed = |side, executor: &Executor| {
            let start = Instant::now();
            executor.run_host(problem, direction, items, call)?;
            let seconds = start.elapsed().as_secs_f64();
            let class = class(direction, is_pinned, items.count);
            lock(&self.history).timings.entry(class).or_default().record(side, items.count, seconds);
            Ok(())
        };
        if let Some(gpu) = self.choose(problem, direction, items.count, is_pinned) {
            let Err(error) = timed(GPU, &gpu) else { return Ok(()) };
            if error == Error::Cancelled {
                return Err(error);
            }
            self.give_up_gpu(error.clone());
            if items.is_in_place() && call.has_written.load(Relaxed) {
                return Err(error);
            }
            call.restart();
        }
        timed(CPU, &self.cpu)
    }

    pub fn latest(&self) -> (Arc<Executor>, String) {
        let history = lock(&self.history);
        let latest = history.latest.filter(|_| !self.was_tiny.load(Relaxed));
        let executor = history.gpu.as_ref().filter(|_| matches!(latest, Some((GPU, _)))).unwrap_or(&self.cpu);
        let reason = match (latest, &history.failure) {
            (None, _) => TOO_SMALL.to_owned(),
            (Some(_), Some(failure)) => failure.to_string(),
            (Some((side, [cpu, gpu])), None) => format!(
                "A call takes about {:.2} ms on the CPU and {:.2} ms through a GPU{}.",
                1e3 * cpu,
                1e3 * gpu,
                if side == CPU && gpu < cpu { ", which does not yet repay the GPU's start" } else { "" }
            ),
        };
        (Arc::clone(executor), reason)
    }

    /// The executor on `device`, made on first use.
    pub fn on(&self, problem: &Problem, device: Device, direction: Direction) -> Result<Arc<Executor>> {
        if device == Device::Cpu {
            return Ok(Arc::clone(&self.cpu));
        }
        let find = |gpus: &[Arc<Executor>]| gpus.iter().find(|executor| executor.device() == device).cloned();
        if let Some(executor) = find(&lock(&self.gpus)) {
            return Ok(executor);
        }
        // Compiling is slow, so it does not hold the lock.
        let executor = Arc::new(Executor::new(problem, device, direction)?);
        let mut gpus = lock(&self.gpus);
        let rival = find(&gpus);
        gpus.extend(rival.is_none().then(|| Arc::clone(&executor)));
        Ok(rival.unwrap_or(executor))
    }

    pub fn held_bytes(&self) -> usize {
        self.cpu.held_bytes() + lock(&self.gpus).iter().map(|executor| executor.held_bytes()).sum::<usize>()
    }

    /// The GPU's executor, or nothing for the CPU.
    fn choose(
        &self,
        problem: &Problem,
        direction: Direction,
        items: usize,
        is_pinned: bool,
    ) -> Option<Arc<Executor>> {
        let favours_gpu = || self.weigh(problem, direction, items, is_pinned) == GPU;
        // Only a started driver tells what the GPU can do, so the question is then asked again.
        if Driver::if_started().is_none() && favours_gpu() {
            _ = Driver::get();
        }
        if !favours_gpu() {
            return None;
        }
        if let Some(gpu) = &lock(&self.history).gpu {
            return Some(Arc::clone(gpu));
        }
        let started = Gpu::first_usable().and_then(|gpu| self.on(problem, gpu.device(), direction));
        let gpu = started.map_err(|error| self.give_up_gpu(error)).ok()?;
        let mut history = lock(&self.history);
        (history.gpu, history.failure) = (Some(Arc::clone(&gpu)), None);
        Some(gpu)
    }

    /// The better side, by what is known so far.
    fn weigh(&self, problem: &Problem, direction: Direction, items: usize, is_pinned: bool) -> usize {
        let workload = self.workloads[direction as usize].as_ref().expect("the direction has a task");
        let mut history = lock(&self.history);
        let setup = |executor: Option<&Arc<Executor>>, seconds| {
            if executor.is_some_and(|executor| executor.is_prepared(direction)) { 0.0 } else { seconds }
        };
        let cpu = CostEstimate {
            seconds: workload.on_cpu(items, problem.threads),
            setup: setup(Some(&self.cpu), workload.planning),
        };
        let (rates, start) = match Driver::if_started() {
            None | Some(Err(_)) if cpu.seconds < SMALL_JOB => {
                history.latest = None;
                return CPU;
            }
            None => (Rates::TYPICAL, DRIVER_START + CONTEXT_START),
            Some(Err(reason)) => {
                history.failure.get_or_insert_with(|| {
                    Error::DeviceUnavailable(format!("No GPU is available. {reason}"))
                });
                history.latest = Some((CPU, [cpu.seconds, f64::INFINITY]));
                return CPU;
            }
            Some(Ok(driver)) => match Gpu::started().next() {
                Some(gpu) => (Rates::of(gpu.context.properties), 0.0),
                None => (Rates::of(&driver.gpus[0]), CONTEXT_START),
            },
        };
        let gpu = CostEstimate {
            seconds: workload.on_gpu(items, problem.threads, rates, is_pinned),
            setup: start + setup(history.gpu.as_ref(), COMPILATION),
        };
        let timings = history.timings.get(&class(direction, is_pinned, items)).copied().unwrap_or_default();
        let choice = timings.choose(items, [cpu, gpu], history.min_calls);
        history.latest = (cpu.seconds > ROUND_TRIP).then_some(choice);
        choice.0
    }

    /// The GPU is tried again once the calls from now on would have repaid it.
    fn give_up_gpu(&self, failure: Error) {
        let latest = Some((CPU, [0.0; 2]));
        let fresh = History { min_calls: 1, failure: Some(failure), latest, ..History::default() };
        let stale =
            (std::mem::replace(&mut *lock(&self.history), fresh), std::mem::take(&mut *lock(&self.gpus)));
        drop(stale);
    }
}

fn class(direction: Direction, is_pinned: bool, items: usize) -> Class {
    (direction as usize, is_pinned, items.ilog2())
}

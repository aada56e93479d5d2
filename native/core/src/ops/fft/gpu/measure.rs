//! Chooses a schedule by timing the planner's best candidates on the GPU.

use warpfft_kernels::{Frames, FusedArguments, InOut, KernelPlan, Problem, Schedule, planner};

use super::schedule::check_fits;
use super::{DeviceItems, LoadedSchedule};
use crate::Result;
use crate::backend::cpu::parallel_map;
use crate::backend::cuda::{
    DeviceMemory, Event, Gpu, MemoryLocation, Stream, StreamContext, USES_BEFORE_GRAPH, Workspace,
};

/// The chains of kernels that are timed for each group of sweeps.
const MAX_CHAINS: usize = 3;

/// The plans that are timed for each kernel.
const MAX_ALTERNATIVES: usize = 4;

/// A trial has at most about this much input, which is several times any L2 cache.
const TRIAL_BYTES: usize = 256 << 20;

/// The fastest of this many timings counts.
const TIMINGS: usize = 4;

/// A timing has as many runs as make up a trial's usual input, up to this many.
const MAX_RUNS_PER_TIMING: usize = 64;

/// Arrays on which to time the kernels of a problem, one at a time. They start as zeros.
pub struct Trial<'a> {
    gpu: &'a Gpu,
    problem: &'a Problem,
    items: usize,
    /// The trial has its own stream, since the caller may be capturing any other.
    stream: Stream,
    workspace: Workspace,
    /// The input and the output of every kernel.
    pub arrays: InOut<DeviceMemory>,
}

/// A candidate, and the time that it took.
struct Timed<T> {
    candidate: T,
    seconds: f64,
}

impl<'a> Trial<'a> {
    /// Allocates arrays for `items` items.
    pub fn new(gpu: &'a Gpu, problem: &'a Problem, items: usize) -> Result<Self> {
        let bytes = problem.required_bytes(items);
        let arrays = InOut::new(gpu.allocate_zeros(bytes.input)?, gpu.allocate_zeros(bytes.output)?);
        let stream = Stream::new(&gpu.context.enter()?)?;
        Ok(Self { gpu, problem, items, stream, workspace: Workspace::default(), arrays })
    }

    /// Loads each kernel as a schedule by itself.
    pub fn load(&self, kernels: &[KernelPlan]) -> Result<Vec<LoadedSchedule>> {
        let Self { gpu, problem, items, .. } = *self;
        parallel_map(kernels, |kernel| {
            LoadedSchedule::new(
                gpu,
                problem.precision,
                Schedule::new(problem, vec![kernel.clone()], items, &gpu.limits),
            )
        })
    }

    /// The time that a schedule takes for the trial's items.
    ///
    /// # Safety
    /// The schedule came from [`Self::load`] of this trial, for a kernel of its problem.
    pub unsafe fn seconds(&mut self, loaded: &LoadedSchedule) -> Result<f64> {
        let current = &self.gpu.context.enter()?;
        let stream = &self.stream;
        let context = &mut StreamContext {
            current,
            stream,
            workspace: &mut self.workspace,
            location: MemoryLocation::Buffers,
        };
        let count = self.items;
        let items =
            DeviceItems { input: self.arrays.input.address(), output: self.arrays.output.address(), count };
        let scratch = context.scratch(loaded.scratch_bytes(count))?;
        // For a fused problem, the items are one channel's frames, and the input stands in for every source.
        let frames = Frames { count, slots: count, ..Frames::default() };
        let fused = FusedArguments { frames, sources: &|_| items.input, bands: None };
        // The runs of a small kernel are replayed as a graph, since the host could not launch them as fast as they end.
        let runs = (TRIAL_BYTES / self.arrays.input.bytes()).clamp(1, MAX_RUNS_PER_TIMING);
        let launches = loaded.launches(items, scratch, &fused, 1.0, true);
        let launches = std::iter::repeat_n(launches, runs).flatten();
        // SAFETY: the arrays hold the items of the schedule's problem.
        let mut run = || unsafe { context.launch_all(loaded.schedule.streams(count), launches.clone()) };

        if runs > 1 {
            (0..USES_BEFORE_GRAPH).try_for_each(|_| run())?;
        }
        let start = Event::timed(current)?;
        let end = Event::timed(current)?;
        (0..TIMINGS).try_fold(f64::INFINITY, |best, _| {
            // The GPU is still busy with this run when the timed one is queued.
            run()?;
            stream.record(current, &start)?;
            run()?;
            stream.record(current, &end)?;
            end.synchronize(current)?;
            Ok(best.min(end.seconds_since(current, &start)? / runs as f64))
        })
    }

    fn fastest_kernel(&mut self, kernels: Vec<KernelPlan>) -> Result<Timed<KernelPlan>> {
        let schedules = self.load(&kernels)?;
        fastest(kernels.into_iter().zip(schedules).map(|(candidate, loaded)| {
            // SAFETY: the schedule was just loaded for this trial.
            Ok(Timed { candidate, seconds: unsafe { self.seconds(&loaded) }? })
        }))
    }
}

/// Loads the fastest schedule that is found for up to `batch` items.
pub(super) fn load_fastest(gpu: &Gpu, problem: &Problem, batch: usize) -> Result<LoadedSchedule> {
    check_fits(gpu, problem, &planner::plan(problem, batch, &gpu.limits))?;
    let mut trial = Trial::new(gpu, problem, (TRIAL_BYTES / problem.distance_bytes().max()).clamp(1, batch))?;
    let mut kernels = Vec::new();
    for chains in planner::candidates(problem, batch, &gpu.limits, MAX_CHAINS, MAX_ALTERNATIVES) {
        let timed_chains = chains.into_iter().map(|chain| {
            let mut timed = Timed { candidate: Vec::new(), seconds: 0.0 };
            for alternatives in chain {
                let kernel = trial.fastest_kernel(alternatives)?;
                timed.candidate.push(kernel.candidate);
                timed.seconds += kernel.seconds;
            }
            Ok(timed)
        });
        kernels.extend(fastest(timed_chains)?.candidate);
    }
    drop(trial);

    let schedule = Schedule::new(problem, kernels, batch, &gpu.limits);
    check_fits(gpu, problem, &schedule)?;
    LoadedSchedule::new(gpu, problem.precision, schedule)
}

fn fastest<T>(candidates: impl Iterator<Item = Result<Timed<T>>>) -> Result<Timed<T>> {
    let candidates = candidates.collect::<Result<Vec<_>>>()?;
    Ok(candidates
        .into_iter()
        .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
        .expect("the planner gives at least one"))
}

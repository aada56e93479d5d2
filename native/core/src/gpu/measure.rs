//! Chooses a schedule by timing the planner's best candidates on the GPU.

use rayon::prelude::*;
use warpfft_kernels::{Frames, Pass, Recipe, Schedule, Step, Task, planner};

use super::{Gpu, LoadedSchedule, Residence, Scratch};
use crate::cuda::DeviceMemory;
use crate::{DeviceItems, DeviceStream, Result};

/// Chains that are timed for each sweep, and recipes for each of their passes.
const CHAINS: usize = 3;
const RECIPES: usize = 4;

/// A trial has at most about this much input, which is several times any L2 cache.
const TRIAL_BYTES: usize = 256 << 20;

/// The fastest of this many runs counts. The first also allocates the scratch.
const RUNS: usize = 4;

/// Arrays of zeros on which to time the steps of a task, one at a time.
pub struct Trial<'a> {
    gpu: &'static Gpu,
    task: &'a Task,
    items: DeviceItems,
    scratch: Scratch,
    /// The input and the output.
    pub arrays: [DeviceMemory; 2],
}

impl<'a> Trial<'a> {
    /// Room for `count` items.
    pub fn new(gpu: &'static Gpu, task: &'a Task, count: usize) -> Result<Self> {
        let (current, (input, output)) = (gpu.context.enter()?, task.reach_bytes(count));
        let arrays = [DeviceMemory::new(&current, input)?, DeviceMemory::new(&current, output)?];
        arrays.iter().try_for_each(|array| gpu.clear(array))?;
        let items = DeviceItems::new(task, &arrays[0], &arrays[1], count)?;
        Ok(Self { gpu, task, items, scratch: Scratch::default(), arrays })
    }

    /// Each step as a schedule by itself.
    pub fn load(&self, steps: Vec<Step>) -> Result<Vec<LoadedSchedule>> {
        let alone = |step| Schedule::new(self.task, vec![step], self.items.count, &self.gpu.limits);
        steps
            .into_par_iter()
            .map(|step| LoadedSchedule::new(self.gpu, self.task.precision, alone(step)))
            .collect()
    }

    /// The time that `loaded` takes for the items.
    pub fn seconds(&mut self, loaded: &LoadedSchedule) -> Result<f64> {
        let current = self.gpu.context.enter()?;
        // For a fused task, the items are one channel's frames, and the input stands in for the constants.
        let (count, items) = (self.items.count, (self.items, Residence::Device));
        let frames = Frames { constants: self.items.input, count, slots: count, ..Frames::default() };
        let mut run = || loaded.enqueue_frames(&current, &mut self.scratch, items, &frames, 1.0);
        let stream = DeviceStream::default_on(self.gpu.device())?;
        (0..RUNS).try_fold(f64::INFINITY, |best, _| {
            // The GPU is still busy with this run when the timed one is queued.
            run()?;
            let start = stream.record()?;
            run()?;
            Ok(best.min(stream.record()?.seconds_since(&start)?))
        })
    }

    fn fastest_step(&mut self, pass: Pass, recipes: Vec<Recipe>) -> Result<(Step, f64)> {
        let steps: Vec<Step> =
            recipes.into_iter().map(|recipe| Step { pass: pass.clone(), recipe }).collect();
        let loaded = self.load(steps.clone())?;
        fastest(steps.into_iter().zip(loaded).map(|(step, loaded)| Ok((step, self.seconds(&loaded)?))))
    }
}

/// The fastest schedule found for up to `batch` items.
pub(super) fn schedule(gpu: &'static Gpu, task: &Task, batch: usize) -> Result<Schedule> {
    let (input, output) = task.distance_bytes();
    let mut trial = Trial::new(gpu, task, (TRIAL_BYTES / input.max(output)).clamp(1, batch))?;
    let mut steps = Vec::new();
    for sweep in task.sweeps() {
        let timed =
            planner::candidates(&sweep, batch, &gpu.limits, CHAINS, RECIPES).into_iter().map(|chain| {
                let best = chain.into_iter().map(|(pass, recipes)| trial.fastest_step(pass, recipes));
                let (steps, seconds): (Vec<Step>, Vec<f64>) = best.collect::<Result<_>>()?;
                Ok((steps, seconds.iter().sum()))
            });
        steps.extend(fastest(timed)?.0);
    }
    Ok(Schedule::new(task, steps, batch, &gpu.limits))
}

fn fastest<T>(timed: impl Iterator<Item = Result<(T, f64)>>) -> Result<(T, f64)> {
    let timed = timed.collect::<Result<Vec<_>>>()?;
    Ok(timed.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("the planner gives at least one"))
}

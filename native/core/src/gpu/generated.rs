//! Transforms on our own kernels.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use warpfft_kernels::{Array, MAX_LINES, Schedule, Task, planner};

use super::items::Items;
use super::route::{Race, Route};
use super::{Gpu, GpuTransform, LoadedSchedule, Residence, Scratch, measure};
use crate::call::Call;
use crate::cuda::Current;
use crate::items::HostItems;
use crate::threads::lock;
use crate::{DeviceItems, Direction, Effort, Error, Problem, Result};

/// A kernel on host memory is slow, and a display's watchdog ends one that takes seconds.
const MAX_HOST_LAUNCH_BYTES: usize = 512 << 20;

/// A smaller job would not repay the compilation of a second kernel, whose accesses suit the link.
const MIN_ALIGNED_JOB: usize = 8 << 20;

pub(crate) struct GeneratedTransform {
    gpu: &'static Gpu,
    batch: usize,
    effort: Effort,
    /// By direction, and by whether the task is dense: host data with gaps is packed on its way.
    loaded: [[OnceLock<LoadedSchedule>; 2]; 2],
    /// By direction, the kernel for large jobs that stay in host memory, if there is one.
    across_the_link: [OnceLock<Option<LoadedSchedule>>; 2],
    scratch: Mutex<Scratch>,
    races: Mutex<[Race; 2]>,
}

impl GeneratedTransform {
    pub fn new(gpu: &'static Gpu, problem: &Problem) -> Self {
        Self {
            gpu,
            batch: problem.batch,
            effort: problem.request.effort,
            loaded: Default::default(),
            across_the_link: Default::default(),
            scratch: Mutex::default(),
            races: Mutex::default(),
        }
    }

    fn slot(&self, (direction, task): (Direction, &Task)) -> &OnceLock<LoadedSchedule> {
        &self.loaded[direction as usize][usize::from(task.is_dense())]
    }

    fn loaded(&self, job: (Direction, &Task)) -> Result<&LoadedSchedule> {
        let (gpu, slot, task) = (self.gpu, self.slot(job), job.1);
        if let Some(loaded) = slot.get() {
            return Ok(loaded);
        }
        let mut schedule = planner::plan(task, self.batch, &gpu.limits);
        self.check_room(task, &schedule)?;
        if self.effort == Effort::Measure {
            schedule = measure::schedule(gpu, task, self.batch)?;
            self.check_room(task, &schedule)?;
        }
        let loaded = LoadedSchedule::new(gpu, task.precision, schedule)?;
        Ok(slot.get_or_init(|| loaded))
    }

    /// Refuses a task of which not even one item fits. The caller's buffers may exist already, so they count
    /// against the GPU's whole memory and not against what is free.
    fn check_room(&self, task: &Task, schedule: &Schedule) -> Result<()> {
        let own = schedule.table_bytes() + schedule.bytes(Array::Work, 1) + schedule.bytes(Array::Scratch, 1);
        let (input, output) = task.item_bytes();
        let may_share = task.input == task.output && input == output;
        self.gpu.check_total(own + if may_share { input } else { input + output })?;
        self.gpu.check_free(own)?;
        match schedule.lines_per_item() {
            ..=MAX_LINES => Ok(()),
            lines => Err(Error::Unsupported(format!(
                "One array has {lines} lines along an axis, and a GPU takes at most {MAX_LINES}. Move its first \
                 dimension into the batch."
            ))),
        }
    }

    fn launch(
        &self,
        current: &Current,
        loaded: &LoadedSchedule,
        items: (DeviceItems, Residence),
        scale: f64,
    ) -> Result<()> {
        loaded.enqueue(current, &mut lock(&self.scratch), items, scale)
    }

    /// The items as the GPU sees them, if a single kernel can transform them where they lie.
    fn reachable(&self, job: (Direction, &Task), items: HostItems) -> Result<Option<DeviceItems>> {
        let (task, starts) = (job.1, [items.input.addr(), items.output.addr()]);
        let is_possible = self.loaded(job)?.steps.len() == 1
            && starts.iter().all(|start| start.is_multiple_of(task.precision.complex_bytes()))
            && items.are_mapped(task);
        Ok(is_possible.then_some(DeviceItems {
            input: starts[0] as u64,
            output: starts[1] as u64,
            count: items.count,
        }))
    }

    fn across_the_link(&self, job: (Direction, &Task)) -> Result<&LoadedSchedule> {
        let (slot, usual) = (&self.across_the_link[job.0 as usize], self.loaded(job)?);
        if slot.get().is_none() {
            let schedule = usual.schedule.across_the_link(&self.gpu.limits);
            let load = |schedule| LoadedSchedule::new(self.gpu, job.1.precision, schedule);
            _ = slot.set(schedule.map(load).transpose()?);
        }
        Ok(slot.get().and_then(Option::as_ref).unwrap_or(usual))
    }

    fn run_in_place(
        &self,
        job: (Direction, &Task),
        items: DeviceItems,
        scale: f64,
        call: Call,
    ) -> Result<()> {
        let (current, distances) = (self.gpu.context.enter()?, job.1.distance_bytes());
        let is_large = items.count * distances.0 >= MIN_ALIGNED_JOB;
        let loaded = if is_large { self.across_the_link(job)? } else { self.loaded(job)? };
        let mut slices =
            items.slices(distances, MAX_HOST_LAUNCH_BYTES.div_ceil(distances.0.max(distances.1)));
        call.has_written.store(true, Relaxed);
        let queued =
            slices.try_for_each(|items| self.launch(&current, loaded, (items, Residence::Host), scale));
        // Even after a failure, the caller's memory is not given back while the GPU uses it.
        queued.and(self.gpu.default_stream.synchronize(&current))
    }
}

impl GpuTransform for GeneratedTransform {
    fn prepare(&self, job: (Direction, &Task)) -> Result<()> {
        self.loaded(job).map(drop)
    }

    fn is_prepared(&self, direction: Direction) -> bool {
        self.loaded[direction as usize].iter().any(|slot| slot.get().is_some())
    }

    fn reserve(&self, current: &Current, job: (Direction, &Task), count: usize) -> Result<()> {
        self.loaded(job)?.reserve(current, &mut lock(&self.scratch), count).map(drop)
    }

    fn enqueue(
        &self,
        current: &Current,
        job: (Direction, &Task),
        items: DeviceItems,
        scale: f64,
    ) -> Result<()> {
        self.launch(current, self.loaded(job)?, (items, Residence::Device), scale)
    }

    fn run_host(&self, job: (Direction, &Task), items: HostItems, scale: f64, call: Call) -> Result<()> {
        let in_chunks = || self.gpu.stream(&Items { transform: self, job, items, scale }, call);
        // A kernel cannot be followed or stopped.
        let Some(reachable) = self.reachable(job, items)?.filter(|_| call.progress.is_none()) else {
            return in_chunks();
        };
        let races = || lock(&self.races);
        let (route, start) = (races()[job.0 as usize].next(), Instant::now());
        match route {
            Route::Chunks => in_chunks()?,
            Route::InPlace => self.run_in_place(job, reachable, scale, call)?,
        }
        races()[job.0 as usize].record(route, items.count, start.elapsed().as_secs_f64());
        Ok(())
    }

    fn recipe(&self) -> String {
        let first = self.loaded.iter().flatten().find_map(OnceLock::get);
        first.expect("an executor prepares one direction").schedule.to_string()
    }

    fn scratch_bytes(&self, job: (Direction, &Task), batch: usize) -> Result<usize> {
        Ok(match (self.slot(job).get(), self.effort) {
            (None, Effort::Estimate) => planner::plan(job.1, batch, &self.gpu.limits).scratch_bytes(batch),
            _ => self.loaded(job)?.schedule.scratch_bytes(batch),
        })
    }

    fn held_scratch_bytes(&self) -> usize {
        lock(&self.scratch).bytes()
    }

    fn held_bytes(&self) -> usize {
        let variants = self.across_the_link.iter().filter_map(OnceLock::get).flatten();
        let schedules = self.loaded.iter().flatten().filter_map(OnceLock::get).chain(variants);
        self.held_scratch_bytes() + schedules.map(LoadedSchedule::bytes).sum::<usize>()
    }
}

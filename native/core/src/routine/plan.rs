//! A decomposition or a shape of system, ready to run any number of times and from any thread.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use warpfft_kernels::routine::Places;

use super::job::Subject;
use super::{Action, Job, WaveletRequest, Workshop};
use crate::error::require;
use crate::gpu::Gpu;
use crate::items::check_addresses;
use crate::placement::{BySize, Load};
use crate::{Buffer, Description, Precision, Result, Settings, cache, cpu};

/// A plan for items of one shape.
pub struct RoutinePlan {
    subject: Subject,
    precision: Precision,
    placement: BySize,
    workshop: Arc<Workshop>,
    is_cached: bool,
}

/// The memory of a call: the input, the second input, the destination and the statuses. What a job lacks is empty.
#[derive(Clone, Copy)]
pub struct RoutineData {
    /// Only the last two are written.
    pub starts: [*mut u8; 4],
    /// In values.
    pub lengths: [usize; 4],
}

// SAFETY: the caller lends the memory for the whole call, and threads that share it write different values.
unsafe impl Sync for RoutineData {}

impl RoutinePlan {
    /// A plan for wavelets.
    pub fn wavelet(request: &WaveletRequest, precision: Precision, settings: Settings) -> Result<Self> {
        Self::new(Subject::wavelet(request)?, precision, settings)
    }

    /// A plan for linear systems of `order` unknowns, with that many right-hand sides.
    pub fn linear(order: usize, sides: usize, precision: Precision, settings: Settings) -> Result<Self> {
        Self::new(Subject::linear(order, sides)?, precision, settings)
    }

    /// A plan of the caller's own is prepared on the device where one item would run.
    fn new(subject: Subject, precision: Precision, settings: Settings) -> Result<Self> {
        let (placement, is_cached) = (BySize::new(settings)?, settings.is_cached);
        let workshop = if is_cached { cache::SHARED.workshop() } else { Arc::default() };
        let this = Self { subject, precision, placement, workshop, is_cached };
        if !is_cached {
            let job = this.subject.usual_job();
            this.place(job, 1, |gpu| this.workshop.gpus.on(gpu).prepare(job, precision), || Ok(()))?;
        }
        Ok(this)
    }

    /// The rows and the columns of the signal, and then of a band at each level. A system has none.
    pub fn shapes(&self) -> &[[usize; 2]] {
        if let Subject::Wavelet(pyramid) = &self.subject { &pyramid.shapes } else { &[] }
    }

    /// Where its latest call on host memory ran, and why.
    pub fn describe(&self) -> Description {
        let verdict = self.placement.latest();
        Description { device: verdict.device(), reason: verdict.to_string(), recipe: String::new() }
    }

    /// Runs the items that fill the input, and waits.
    ///
    /// # Safety
    /// Unless null, each array is valid for its length.
    pub unsafe fn run_host(&self, action: Action, data: RoutineData) -> Result<()> {
        let (job, has_written) = (self.subject.job(action)?, &AtomicBool::new(false));
        let call = self.placement.call(self.check(job, data)?, has_written);
        // SAFETY: passed on from the caller, and checked.
        let on_cpu = || unsafe { cpu::run_routine(job, self.precision, data, &self.workshop.pool, call) };
        let on_gpu = |gpu| self.workshop.gpus.on(gpu).run_host(job, self.precision, data, call);
        // Work in place could not start again after a GPU had failed, so only a named one gets it.
        self.place(job, if data.starts[0] == data.starts[2] { 0 } else { call.items }, on_gpu, on_cpu)
    }

    /// Runs the items that fill a buffer. The others are as in a [`RoutineData`]. On a GPU the work is queued.
    pub fn run_buffers(&self, action: Action, input: &Buffer, others: [Option<&Buffer>; 3]) -> Result<()> {
        others.iter().flatten().try_for_each(|other| input.check_beside(other))?;
        self.placement.check_buffers(input.device())?;
        let ranges = [Some(input), others[0], others[1], others[2]]
            .map(|buffer| buffer.map_or((std::ptr::null_mut(), 0), Buffer::range));
        let lengths = std::array::from_fn(|array| ranges[array].1 / self.value_bytes(array));
        let (job, data) =
            (self.subject.job(action)?, RoutineData { starts: ranges.map(|range| range.0), lengths });
        let items = self.check(job, data)?;
        let Some(gpu) = input.device().gpu()? else {
            let has_written = &AtomicBool::new(false);
            // SAFETY: the arrays are the buffers', and checked.
            return unsafe {
                cpu::run_routine(
                    job,
                    self.precision,
                    data,
                    &self.workshop.pool,
                    self.placement.call(items, has_written),
                )
            };
        };
        let [a, b, c, statuses] = data.starts.map(|start| start.addr() as u64);
        self.workshop.gpus.on(gpu).enqueue(job, self.precision, Places { arrays: [a, b, c], statuses }, items)
    }

    fn place(
        &self,
        job: Job,
        items: usize,
        on_gpu: impl FnOnce(&'static Gpu) -> Result<()>,
        on_cpu: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let workload = &job.workload(self.precision);
        self.placement.place(Load { workload, count: items, ends: workload.ends }, on_gpu, on_cpu)
    }

    fn value_bytes(&self, array: usize) -> usize {
        if array == 3 { 4 } else { self.precision.real_bytes() }
    }

    /// The count of items.
    fn check(&self, job: Job, RoutineData { starts, lengths }: RoutineData) -> Result<usize> {
        let [each, second, output] = job.sizes();
        let (items, kind) = (lengths[0] / each, if job.has_statuses() { "matrices" } else { "items" });
        require!(
            items > 0 && lengths[0].is_multiple_of(each),
            "The input must hold whole {kind} of {each} values, but holds {}.",
            lengths[0]
        );
        let others =
            [("right-hand sides", second), ("destination", output), ("statuses", job.has_statuses().into())];
        for ((name, size), &length) in others.into_iter().zip(&lengths[1..]) {
            let expected = items.saturating_mul(size);
            require!(
                length == expected,
                "The {name} must hold {expected} values, {size} for each of {items}, but there are {length}."
            );
        }
        let range = |array: usize| {
            starts[array].addr()..starts[array].addr() + lengths[array] * self.value_bytes(array)
        };
        check_addresses([range(0).start, range(2).start], self.precision)?;
        if second > 0 {
            check_addresses([range(1).start; 2], self.precision)?;
        }
        if job.has_statuses() {
            check_addresses([range(3).start; 2], Precision::Single)?;
        }
        let are_apart =
            |[a, b]: [usize; 2]| range(a).end.min(range(b).end) <= range(a).start.max(range(b).start);
        let is_in_place = matches!(job, Job::Shrink(..)) && starts[0] == starts[2];
        require!(
            is_in_place || [[0, 2], [1, 2], [0, 3], [1, 3], [2, 3]].into_iter().all(are_apart),
            "An input and a destination overlap. They must be apart."
        );
        Ok(items)
    }
}

impl Drop for RoutinePlan {
    fn drop(&mut self) {
        if self.is_cached {
            cache::SHARED.keep_workshop(&self.workshop);
        }
    }
}

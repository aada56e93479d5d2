//! A decomposition or a shape of system, ready to run any number of times and from any thread.

use std::sync::Arc;

use super::job::Subject;
use super::{Action, Job, WaveletRequest, Workshop};
use crate::call::track_writes;
use crate::error::require;
use crate::gpu::Gpu;
use crate::items::check_addresses;
use crate::placement::{BySize, Load};
use crate::{Buffer, Description, DeviceStream, Precision, Result, Settings, cache, cpu};

/// A plan for items of one shape.
pub struct RoutinePlan {
    subject: Subject,
    precision: Precision,
    placement: BySize,
    workshop: Arc<Workshop>,
    is_cached: bool,
}

/// The positions of a solve's statuses and reciprocal condition numbers among the arrays of a [`RoutineData`].
pub(crate) const STATUSES: usize = 3;
pub(crate) const CONDITIONS: usize = 4;

/// The memory of a call: the input, the second input, the destination, the statuses and the reciprocal condition
/// numbers. An array that a job lacks is empty. The condition numbers may be empty for a solve too.
#[derive(Clone, Copy)]
pub struct RoutineData {
    /// Only the last three are written.
    pub starts: [*mut u8; 5],
    /// In values.
    pub lengths: [usize; 5],
}

// SAFETY: the caller lends the memory for the whole call, and threads that share it write different values.
unsafe impl Sync for RoutineData {}

impl RoutineData {
    fn is_in_place(self) -> bool {
        self.starts[0] == self.starts[2]
    }
}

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
        if let Subject::Wavelet { pyramid, .. } = &self.subject { &pyramid.shapes } else { &[] }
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
        let job = self.subject.job(action)?;
        let items = self.check(job, data)?;
        track_writes(data.is_in_place(), |has_written| {
            let call = self.placement.call(items, has_written);
            // SAFETY: passed on from the caller, and checked.
            let on_cpu = || unsafe { cpu::run_routine(job, self.precision, data, &self.workshop.pool, call) };
            let on_gpu = |gpu| self.workshop.gpus.on(gpu).run_host(job, self.precision, data, call);
            // Work in place could not start again after a GPU had failed, so only a named one gets it.
            self.place(job, if data.is_in_place() { 0 } else { items }, on_gpu, on_cpu)
        })
    }

    /// Runs the items that fill a buffer. The others are as in a [`RoutineData`]. On a GPU the work is queued, in the
    /// order of `stream` if there is one.
    pub fn run_buffers(
        &self,
        action: Action,
        input: &Buffer,
        others: [Option<&Buffer>; 4],
        stream: Option<&DeviceStream>,
    ) -> Result<()> {
        others.iter().flatten().try_for_each(|other| input.check_beside(other))?;
        self.placement.check_buffers(input.device())?;
        let ranges = [Some(input), others[0], others[1], others[2], others[3]]
            .map(|buffer| buffer.map_or((std::ptr::null_mut(), 0), Buffer::range));
        let lengths = std::array::from_fn(|array| ranges[array].1 / self.value_bytes(array));
        let (job, data) =
            (self.subject.job(action)?, RoutineData { starts: ranges.map(|range| range.0), lengths });
        let items = self.check(job, data)?;
        track_writes(data.is_in_place(), |has_written| {
            let call = self.placement.call(items, has_written);
            DeviceStream::in_order(stream, input.device(), || match input.device().gpu()? {
                // SAFETY: the arrays are the buffers', and checked.
                None => unsafe { cpu::run_routine(job, self.precision, data, &self.workshop.pool, call) },
                Some(gpu) => self.workshop.gpus.on(gpu).enqueue(job, self.precision, data, call),
            })
        })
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
        if array == STATUSES { 4 } else { self.precision.real_bytes() }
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
        let has_conditions = job.has_statuses() && lengths[CONDITIONS] > 0;
        let others = [
            ("right-hand sides", second),
            ("destination", output),
            ("statuses", job.has_statuses().into()),
            ("reciprocal condition numbers", has_conditions.into()),
        ];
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
            check_addresses([range(STATUSES).start; 2], Precision::Single)?;
        }
        if has_conditions {
            check_addresses([range(CONDITIONS).start; 2], self.precision)?;
        }
        let are_apart =
            |[a, b]: [usize; 2]| range(a).end.min(range(b).end) <= range(a).start.max(range(b).start);
        let is_in_place = matches!(job, Job::Shrink(..)) && starts[0] == starts[2];
        let mut written_with_earlier =
            (2..starts.len()).flat_map(|written| (0..written).map(move |other| [other, written]));
        require!(
            is_in_place || written_with_earlier.all(are_apart),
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

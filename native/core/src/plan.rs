//! A problem, its placement on devices, and the calls that run it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::buffer::Storage;
use crate::call::{Call, track_writes};
use crate::cpu::SingleRow;
use crate::executor::Executor;
use crate::items::{HostItems, check_overlap};
use crate::placement::{Placement, Repeats};
use crate::{Amount, Buffer, Device, DeviceItems, DeviceStream, Direction, Problem, ProgressState, Result};

/// A problem made ready to run, any number of times and from any thread.
pub struct Plan {
    problem: Problem,
    placement: Placement,
}

/// Where a plan's latest call on host memory ran or, before any, where its whole batch would.
pub struct Description {
    /// The first of them, if there are several.
    pub device: Device,
    /// Why there.
    pub reason: String,
    /// How the direction that was prepared first is computed there.
    pub recipe: String,
}

impl Plan {
    /// Chooses the device and prepares the direction `first`.
    pub fn new(problem: Problem, first: Direction) -> Result<Self> {
        Self::with(problem, first, Repeats::Expected)
    }

    pub(crate) fn with(problem: Problem, first: Direction, repeats: Repeats) -> Result<Self> {
        Ok(Self { placement: Placement::new(&problem, first, repeats)?, problem })
    }

    /// What it computes.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// Where it runs, why, and how.
    pub fn describe(&self) -> Description {
        let (executor, reason) = self.placement.latest();
        Description { device: executor.device(), reason, recipe: executor.recipe(&self.problem) }
    }

    /// The most memory on the plan's device that a call holds between its input and its destination.
    pub fn scratch_bytes(&self) -> Result<usize> {
        self.placement.latest().0.scratch_bytes(&self.problem)
    }

    /// The tables, code and scratch that it holds now, on every device.
    pub(crate) fn held_bytes(&self) -> usize {
        self.placement.held_bytes()
    }

    /// Transforms items in host memory and waits for the result.
    ///
    /// # Safety
    /// Unless null, `input` is readable and `output` writable for the amount's lengths.
    #[inline]
    pub unsafe fn run_host(
        &self,
        direction: Direction,
        data: (*const u8, *mut u8),
        amount: Amount,
        progress: Option<&ProgressState>,
    ) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe {
            if self.run_single_row(direction, data, amount) {
                Ok(())
            } else {
                self.run_items(direction, data, amount, progress)
            }
        }
    }

    /// The same if the call is on one short row that the CPU is ready for. It says whether it was.
    #[inline]
    pub(crate) unsafe fn run_single_row(
        &self,
        direction: Direction,
        data: (*const u8, *mut u8),
        amount: Amount,
    ) -> bool {
        let may_be_one = amount.items.is_none_or(|items| items == 1) && !self.problem.has_layout;
        // SAFETY: passed on from the caller.
        let run = |row: &SingleRow| unsafe { row.run(data, amount.lengths, self.problem.scale(direction)) };
        may_be_one && self.placement.single_row(direction).is_some_and(run)
    }

    unsafe fn run_items(
        &self,
        direction: Direction,
        (input, output): (*const u8, *mut u8),
        amount: Amount,
        progress: Option<&ProgressState>,
    ) -> Result<()> {
        let (task, count) = (self.problem.task(direction)?, self.problem.items(direction, amount)?);
        // SAFETY: passed on from the caller.
        let items = unsafe { HostItems::new(task, input, output, count) }?;
        track_writes(items.is_in_place(), |has_written| {
            self.placement.run_host(&self.problem, direction, items, self.call(count, progress, has_written))
        })
    }

    /// Transforms the first `items` of a buffer, or as [`Amount::items`] says. On a GPU the work is queued, in the order
    /// of `stream` if there is one.
    pub fn run_buffers(
        &self,
        direction: Direction,
        (input, output): (&Buffer, &Buffer),
        items: Option<usize>,
        stream: Option<&DeviceStream>,
    ) -> Result<()> {
        let (problem, task) = (&self.problem, self.problem.task(direction)?);
        let (input_bytes, output_bytes) = task.element_bytes();
        let lengths = (input.bytes / input_bytes, output.bytes / output_bytes);
        let count = problem.items(direction, Amount { lengths, items })?;
        input.check_beside(output)?;
        check_overlap(task, (input.range().0.addr(), output.range().0.addr()), count)?;

        let executor = self.placement.on(problem, input.device(), direction)?;
        let is_in_place = input.range().0 == output.range().0;
        track_writes(is_in_place, |has_written| {
            let run = |[input, output]: [&Buffer; 2]| match (&*executor, &input.storage, &output.storage) {
                (Executor::Gpu(gpu, transform), Storage::Gpu(_, input), Storage::Gpu(_, output)) => {
                    let (current, job) = (gpu.context.enter()?, (direction, task));
                    let items = DeviceItems::new(task, input, output, count)?;
                    if is_in_place {
                        transform.reserve(&current, job, count)?;
                    }
                    has_written.store(true, Relaxed);
                    transform.enqueue(&current, job, items, problem.scale(direction))
                }
                (_, &Storage::Cpu(input), &Storage::Cpu(output)) => {
                    // SAFETY: both buffers hold that many items.
                    let items = unsafe { HostItems::new(task, input, output, count) }?;
                    executor.run_host(problem, direction, items, self.call(count, None, has_written))
                }
                _ => unreachable!("the executor and the buffers are on one device"),
            };
            let alignment = task.precision.complex_bytes();
            DeviceStream::in_order(stream, input.device(), || {
                Buffer::aligned([input, output], alignment, run)
            })
        })
    }

    fn call<'a>(
        &self,
        items: usize,
        progress: Option<&'a ProgressState>,
        has_written: &'a AtomicBool,
    ) -> Call<'a> {
        let memory_budget = self.problem.request.memory_budget.unwrap_or(usize::MAX);
        Call { threads: self.problem.threads, memory_budget, progress, items, has_written }
    }
}

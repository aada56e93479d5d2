//! A problem, the choice of its device, and the calls that run it.

use std::sync::{Arc, Mutex, PoisonError};

use crate::buffer::Storage;
use crate::error::require;
use crate::executor::Executor;
use crate::gpu::Gpu;
use crate::items::HostItems;
use crate::{Amount, Buffer, Device, DeviceItems, Direction, Engine, Problem, Result};

/// Below this many bytes of samples the CPU is done before a GPU has started, so the driver is left alone.
const SMALLEST_GPU_JOB: usize = 32 << 20;

/// A problem made ready to run, any number of times and from any thread.
pub struct Plan {
    problem: Problem,
    executor: Arc<Executor>,
    reason: String,
    /// With no device named, device buffers are transformed where they are.
    elsewhere: Mutex<Vec<Arc<Executor>>>,
}

impl Plan {
    /// Chooses the device and prepares the direction `first`.
    pub fn new(problem: Problem, first: Direction) -> Result<Self> {
        let (input, output) = problem.task(first)?.item_bytes();
        let on = |device| Executor::new(&problem, device, first);
        let on_first_gpu = || {
            let gpu = Gpu::first_usable()?;
            // An item's way in and out, and as much again for scratch.
            gpu.check_free(2 * (input + output))?;
            on(gpu.device())
        };
        let (executor, reason) = match (problem.request.device, problem.request.engine) {
            (Some(device), _) => (on(device)?, "The device was named.".to_owned()),
            (None, Engine::CuFft) => (on_first_gpu()?, "cuFFT was asked for.".to_owned()),
            (None, Engine::BuiltIn) if is_small(&problem, problem.batch) => {
                (on(Device::Cpu)?, "The job is too small to repay a GPU's start and transfers.".to_owned())
            }
            (None, Engine::BuiltIn) => match on_first_gpu() {
                Ok(executor) => (executor, "The job is large and a GPU is present.".to_owned()),
                Err(error) => (on(Device::Cpu)?, error.to_string()),
            },
        };
        Ok(Self { problem, executor: Arc::new(executor), reason, elsewhere: Mutex::default() })
    }

    /// What it computes.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// Where host data is transformed.
    pub fn device(&self) -> Device {
        self.executor.device()
    }

    /// Why there.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// How the direction that was prepared first is computed.
    pub fn recipe(&self) -> String {
        self.executor.recipe()
    }

    /// The most memory on the plan's device that a call holds between its input and its destination.
    pub fn scratch_bytes(&self) -> Result<usize> {
        self.executor.scratch_bytes(&self.problem)
    }

    /// Transforms items in host memory and waits for the result.
    ///
    /// # Safety
    /// Unless null, `input` is readable and `output` writable for the amount's lengths.
    pub unsafe fn run_host(
        &self,
        direction: Direction,
        (input, output): (*const u8, *mut u8),
        amount: Amount,
    ) -> Result<()> {
        let (task, count) = (self.problem.task(direction)?, self.problem.items(direction, amount)?);
        // SAFETY: passed on from the caller.
        let items = unsafe { HostItems::new(task, input, output, count) }?;
        self.executor.run_host(&self.problem, direction, items)
    }

    /// Transforms the first `items` of a buffer, or as [`Amount::items`] says. On a GPU the work is queued.
    pub fn run_buffers(
        &self,
        direction: Direction,
        (input, output): (&Buffer, &Buffer),
        items: Option<usize>,
    ) -> Result<()> {
        let (problem, task) = (&self.problem, self.problem.task(direction)?);
        let (input_bytes, output_bytes) = task.element_bytes();
        let lengths = (input.bytes / input_bytes, output.bytes / output_bytes);
        let count = problem.items(direction, Amount { lengths, items })?;
        input.check_beside(output)?;

        let executor = self.executor_on(input.device(), direction)?;
        match (&*executor, &input.storage, &output.storage) {
            (Executor::Gpu(gpu, transform), Storage::Gpu(_, input), Storage::Gpu(_, output)) => {
                let items = DeviceItems::new(task, input, output, count)?;
                transform.enqueue(&gpu.context.enter()?, (direction, task), items, problem.scale(direction)?)
            }
            (_, Storage::Cpu(input), Storage::Cpu(output)) => {
                // SAFETY: both buffers hold that many items.
                let items =
                    unsafe { HostItems::new(task, input.start.as_ptr(), output.start.as_ptr(), count) }?;
                executor.run_host(problem, direction, items)
            }
            _ => unreachable!("the executor and the buffers are on one device"),
        }
    }

    fn executor_on(&self, device: Device, direction: Direction) -> Result<Arc<Executor>> {
        if device == self.device() {
            return Ok(Arc::clone(&self.executor));
        }
        require!(
            self.problem.request.device.is_none() && self.problem.request.engine == Engine::BuiltIn,
            "The plan runs on {}, but the buffers are on {device}. Allocate them on the plan's device.",
            self.device()
        );
        let mut elsewhere = self.elsewhere.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(executor) = elsewhere.iter().find(|executor| executor.device() == device) {
            return Ok(Arc::clone(executor));
        }
        let executor = Arc::new(Executor::new(&self.problem, device, direction)?);
        elsewhere.push(Arc::clone(&executor));
        Ok(executor)
    }
}

/// Whether `items` items of a problem that names no device stay on the CPU for their size alone.
pub(crate) fn is_small(problem: &Problem, items: usize) -> bool {
    problem.tasks().take(1).all(|(direction, task)| {
        let (input, output) = task.item_bytes();
        items * if direction == Direction::Forward { input } else { output } < SMALLEST_GPU_JOB
    })
}

//! A problem, the choice of its device, and the calls that run it.

use std::sync::{Arc, Mutex, PoisonError};

use crate::buffer::{HostMemory, Storage};
use crate::error::require;
use crate::executor::Executor;
use crate::gpu::{DeviceRows, Gpu};
use crate::host::OVERLAP;
use crate::{Buffer, Device, Direction, Domain, Engine, Error, HostRows, Problem, Result};

/// Below this many bytes of samples the CPU is done before a GPU has started, so the driver is left alone.
const SMALLEST_GPU_JOB: usize = 32 << 20;

/// A problem made ready to run, any number of times and from any thread.
pub struct Plan {
    problem: Problem,
    executor: Arc<Executor>,
    reason: String,
    /// With no device named, device buffers are transformed where they are. `None`: that GPU has no kernel.
    elsewhere: Mutex<Vec<(Device, Option<Arc<Executor>>)>>,
}

impl Plan {
    /// Validates `problem`, chooses its device and prepares the direction `first`.
    pub fn new(problem: Problem, first: Direction) -> Result<Self> {
        problem.validate()?;
        let on = |device| Executor::new(&problem, device, first);
        let on_first_gpu = || on(Gpu::first_usable()?.device());
        let (executor, reason) = match (problem.device, problem.engine) {
            (Some(device), _) => (on(device)?, "The device was named.".to_owned()),
            (None, Engine::CuFft) => (on_first_gpu()?, "cuFFT was asked for.".to_owned()),
            (None, Engine::BuiltIn) if is_small(&problem) => {
                (on(Device::Cpu)?, "The job is too small to repay a GPU's start and transfers.".to_owned())
            }
            (None, Engine::BuiltIn) => match on_first_gpu() {
                Ok(executor) => (executor, "The job is large and a GPU is present.".to_owned()),
                Err(error) => (on(Device::Cpu)?, error.to_string()),
            },
        };
        Ok(Self { problem, executor: Arc::new(executor), reason, elsewhere: Mutex::default() })
    }

    /// Where host data is transformed.
    pub fn device(&self) -> Device {
        self.executor.device()
    }

    /// Why there.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The problem, the device and the recipe, in one line.
    pub fn description(&self) -> String {
        let Problem { transform, batch, .. } = self.problem;
        format!("{transform}@{batch} on {}: {}", self.device(), self.executor.method())
    }

    /// Transforms `rows` rows in host memory and waits for the result.
    ///
    /// # Safety
    /// Unless null, `input` is readable and `output` writable for that many rows.
    pub unsafe fn run_host(
        &self,
        direction: Direction,
        input: *const u8,
        output: *mut u8,
        rows: usize,
    ) -> Result<()> {
        self.problem.check_rows(rows)?;
        // SAFETY: passed on from the caller.
        let rows = unsafe { HostRows::new(self.problem.transform, direction, input, output, rows) }?;
        self.executor.run_host(&self.problem, direction, rows)
    }

    /// Transforms the first `rows` rows of a buffer. On a GPU the work is queued.
    pub fn run_buffers(
        &self,
        direction: Direction,
        input: &Buffer,
        output: &Buffer,
        rows: usize,
    ) -> Result<()> {
        let problem = &self.problem;
        problem.check_rows(rows)?;
        let (input_row, output_row) = problem.transform.row_bytes(direction);
        input.check_holds(rows * input_row)?;
        output.check_holds(rows * output_row)?;
        input.check_beside(output)?;
        require!(!std::ptr::eq(input, output) || problem.transform.domain == Domain::Complex, "{OVERLAP}");

        let Some(executor) = self.executor_on(input.device(), direction)? else {
            return self.run_through_host(direction, input, output, rows);
        };
        match (&*executor, &input.storage, &output.storage) {
            (Executor::Gpu(gpu, transform), Storage::Gpu(_, input), Storage::Gpu(_, output)) => {
                let rows = DeviceRows::new(input, output, (input_row, output_row), rows);
                transform.enqueue(&gpu.context.enter()?, direction, rows, problem.scale(direction))
            }
            (_, Storage::Cpu(input), Storage::Cpu(output)) => {
                let (input, output) = (input.start.as_ptr(), output.start.as_ptr());
                // SAFETY: both buffers hold that many rows.
                let rows = unsafe { HostRows::new(problem.transform, direction, input, output, rows) }?;
                executor.run_host(problem, direction, rows)
            }
            _ => unreachable!("the executor and the buffers are on one device"),
        }
    }

    fn executor_on(&self, device: Device, direction: Direction) -> Result<Option<Arc<Executor>>> {
        if device == self.device() {
            return Ok(Some(Arc::clone(&self.executor)));
        }
        require!(
            self.problem.device.is_none() && self.problem.engine == Engine::BuiltIn,
            "The plan runs on {}, but the buffers are on {device}. Allocate them on the plan's device.",
            self.device()
        );
        let mut elsewhere = self.elsewhere.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, executor)) = elsewhere.iter().find(|(known, _)| *known == device) {
            return Ok(executor.clone());
        }
        let executor = match Executor::new(&self.problem, device, direction) {
            Err(Error::Unsupported(_)) => None,
            other => Some(Arc::new(other?)),
        };
        elsewhere.push((device, executor.clone()));
        Ok(executor)
    }

    /// The fallback for buffers on a GPU that has no kernel for the transform.
    fn run_through_host(
        &self,
        direction: Direction,
        input: &Buffer,
        output: &Buffer,
        rows: usize,
    ) -> Result<()> {
        let (input_row, output_row) = self.problem.transform.row_bytes(direction);
        let (mut samples, mut results) =
            (HostMemory::new(rows * input_row)?, HostMemory::new(rows * output_row)?);
        input.read(0, samples.bytes())?;
        self.executor.run_host(
            &self.problem,
            direction,
            HostRows::Apart(samples.bytes(), results.bytes()),
        )?;
        output.write(0, results.bytes())
    }
}

/// Whether a valid problem that names no device stays on the CPU for its size alone.
pub(crate) fn is_small(problem: &Problem) -> bool {
    problem.batch * problem.transform.sample_row_bytes() < SMALLEST_GPU_JOB
}

//! A schedule's kernels and twiddle tables on a GPU, and their launches.

use std::sync::Arc;

use warpfft_kernels::{
    Array, ArrayOffset, FusedArguments, InOut, KernelPlan, Launch, MAX_LINES, Precision, Problem, Schedule,
    fft, planner,
};

use crate::backend::cpu::{HostMemory, in_own_pool, parallel_map};
use crate::backend::cuda::{ArgumentList, DeviceMemory, Function, Gpu, KernelLaunch, StreamContext};
use crate::ops::GPU_SCRATCH_ALIGNMENT;
use crate::plan::Part;
use crate::{Error, Result};

/// To make a table, the host holds it in double precision, the scratch of a transform of it, and its rounded copy.
const HOST_BYTES_PER_TABLE_BYTE: usize = 6;

/// Consecutive items at addresses that a GPU can reach.
#[derive(Clone, Copy)]
pub(crate) struct DeviceItems {
    pub input: u64,
    pub output: u64,
    pub count: usize,
}

impl DeviceItems {
    /// The items of `part`, where the whole input and output start at `addresses`.
    pub(super) fn of_part(problem: &Problem, addresses: &[u64], part: Part) -> Self {
        let skipped = problem.distance_bytes().map(|bytes| (part.first_item * bytes) as u64);
        Self {
            input: addresses[0].wrapping_add(skipped.input),
            output: addresses[1].wrapping_add(skipped.output),
            count: part.items,
        }
    }
}

/// A schedule that is ready to launch.
pub struct LoadedSchedule {
    pub(crate) precision: Precision,
    /// The passes and recipes that the kernels were generated from.
    pub schedule: Schedule,
    kernels: Vec<LoadedKernel>,
}

struct LoadedKernel {
    function: Arc<Function>,
    table: DeviceMemory,
}

impl LoadedSchedule {
    /// Loads the schedule for up to `batch` items that the planner expects to be fastest.
    pub(crate) fn plan(gpu: &Gpu, problem: &Problem, batch: usize) -> Result<Self> {
        let schedule = planner::plan(problem, batch, &gpu.limits);
        check_fits(gpu, problem, &schedule)?;
        Self::new(gpu, problem.precision, schedule)
    }

    /// Generates and compiles the kernels in parallel.
    pub(super) fn new(gpu: &Gpu, precision: Precision, schedule: Schedule) -> Result<Self> {
        let table_bytes = schedule.table_bytes();
        HostMemory::probe(HOST_BYTES_PER_TABLE_BYTE * table_bytes)?;
        let load = |plan: &KernelPlan| {
            let generate = || fft::generate(plan);
            // Inside a pool, the generator computes a large table with several threads.
            let program = if table_bytes > 0 { in_own_pool(generate) } else { generate() };
            let table = gpu.upload(&precision.encode(&program.table))?;
            Ok(LoadedKernel { function: Function::load(gpu, &program.kernel)?, table })
        };
        Ok(Self { precision, kernels: parallel_map(&schedule.kernels, load)?, schedule })
    }

    /// The kernels, in order.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.kernels.iter().map(|kernel| &*kernel.function)
    }

    /// The size of the code and the tables.
    pub(crate) fn held_bytes(&self) -> usize {
        self.kernels.iter().map(|kernel| kernel.function.bytes + kernel.table.bytes()).sum()
    }

    /// The scratch for up to `items` items. It holds [`Array::Work`] and then [`Array::Scratch`].
    pub(crate) fn scratch_bytes(&self, items: usize) -> usize {
        match self.schedule.bytes(Array::Scratch, items) {
            0 => self.schedule.bytes(Array::Work, items),
            between_passes => self.padded_work_bytes(items) + between_passes,
        }
    }

    fn padded_work_bytes(&self, items: usize) -> usize {
        self.schedule.bytes(Array::Work, items).next_multiple_of(GPU_SCRATCH_ALIGNMENT)
    }

    /// Queues the transform of `items`, times `scale`. An unfused problem ignores `fused`.
    ///
    /// # Safety
    /// The items, and the arrays that `fused` names, are as the schedule's problem describes them. `scratch` is the
    /// address of [`Self::scratch_bytes`]. All stay allocated until the queued work has ended.
    pub(crate) unsafe fn enqueue(
        &self,
        stream: &mut StreamContext,
        items: DeviceItems,
        scratch: u64,
        fused: &FusedArguments,
        scale: f64,
    ) -> Result<()> {
        let launches = self.launches(items, scratch, fused, scale, stream.can_prefetch());
        // SAFETY: the launches have the parameters that `fft::Program` lists, and the caller vouches for their memory.
        unsafe { stream.launch_all(self.schedule.streams(items.count), launches) }
    }

    /// The launches that [`Self::enqueue`] queues.
    pub(crate) fn launches(
        &self,
        items: DeviceItems,
        scratch: u64,
        fused: &FusedArguments,
        scale: f64,
        can_prefetch: bool,
    ) -> impl Iterator<Item = KernelLaunch<'_>> + Clone {
        let address = move |ArrayOffset { array, bytes }| {
            let start = match array {
                Array::Input => items.input,
                Array::Output => items.output,
                Array::Work => scratch,
                Array::Scratch => scratch + self.padded_work_bytes(items.count) as u64,
                Array::Shared => unreachable!("a kernel starts and ends in global memory"),
            };
            start.wrapping_add(bytes as u64)
        };
        self.schedule.launches(items.count).map(move |launch: Launch| {
            let LoadedKernel { function, table } = &self.kernels[launch.kernel];
            let lookahead = if can_prefetch { launch.lookahead } else { MAX_LINES };
            let unfused = [
                address(launch.source),
                address(launch.destination),
                table.address(),
                launch.lines as u64,
                launch.items as u64,
                lookahead as u64,
                self.precision.bits(scale),
            ];
            let mut arguments = ArgumentList::from_slice(&unfused);
            arguments.extend(self.schedule.kernels[launch.kernel].fused_arguments(launch.first, fused));
            KernelLaunch { function, blocks: launch.blocks, arguments, stream: launch.stream }
        })
    }
}

/// Refuses a problem of which not even one item fits the GPU. The caller's buffers may exist already, so they count
/// against the GPU's whole memory, and not against what is free.
pub(super) fn check_fits(gpu: &Gpu, problem: &Problem, schedule: &Schedule) -> Result<()> {
    let own_bytes = schedule.table_bytes() + schedule.scratch_bytes(1);
    let InOut { input, output } = problem.item_bytes();
    let can_run_in_place = problem.input == problem.output && input == output;
    gpu.check_total_memory(own_bytes + if can_run_in_place { input } else { input + output })?;
    gpu.check_free_memory(own_bytes)?;
    match schedule.lines_per_item() {
        ..=MAX_LINES => Ok(()),
        lines => Err(Error::Unsupported(format!(
            "One array has {lines} lines along an axis, and a GPU takes at most {MAX_LINES}. Move its first \
             dimension into the batch."
        ))),
    }
}

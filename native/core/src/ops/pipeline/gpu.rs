//! A pipeline on a GPU. A call runs in slices of its items, so that the arrays between kernels stay in the L2 cache.

use std::sync::Arc;

use warpfft_kernels::pipeline::{Engine, MAX_ARGUMENTS, Memory, THREADS};
use warpfft_kernels::{Frames, InOut};

use super::problem::PipelineProblem;
use crate::backend::cpu::{parallel_join, parallel_map};
use crate::backend::cuda::{DeviceMemory, Function, Gpu, StreamContext};
use crate::ops::GPU_SCRATCH_ALIGNMENT;
use crate::ops::fft::{DeviceItems, Effort, LoadedSchedule, load_schedule};
use crate::plan::{Executable, GpuExecutable, Part, Run};
use crate::{Error, Result};

/// The working set of a slice of more than one item.
const SLICE_BYTES: usize = 32 << 20;

pub(super) struct GpuPipeline {
    gpu: &'static Gpu,
    problem: Arc<PipelineProblem>,
    slice_items: usize,
    functions: Vec<Arc<Function>>,
    schedules: Vec<Arc<LoadedSchedule>>,
}

/// Where the parts of a call's scratch start, in bytes. What all items share comes first.
struct ScratchOffsets {
    slice: usize,
    transforms: usize,
    end: usize,
}

impl GpuPipeline {
    pub fn new(gpu: &'static Gpu, problem: Arc<PipelineProblem>) -> Result<Self> {
        let program = &problem.program;
        gpu.check_total_memory(program.invariant_bytes(1) + program.item_bytes)?;
        let slice_items = problem.slice_items(SLICE_BYTES);
        let transforms = Vec::from_iter(problem.transforms.iter().zip(&program.transforms));
        let (functions, schedules) = parallel_join(
            || parallel_map(&program.kernels, |map| Function::load(gpu, &map.kernel)),
            || {
                parallel_map(&transforms, |(transform, step)| {
                    let batch = if step.is_per_item { slice_items } else { 1 };
                    load_schedule(gpu, &transform.problem, batch, Effort::Estimate)
                })
            },
        )?;
        Ok(Self { gpu, problem, slice_items, functions, schedules })
    }

    fn scratch_offsets(&self, run: &Run, part: Part) -> ScratchOffsets {
        let program = &self.problem.program;
        let items = part.items.min(self.slice_items);
        let slice = program.invariant_bytes(run.items).next_multiple_of(GPU_SCRATCH_ALIGNMENT);
        let transforms = slice + (items * program.item_bytes).next_multiple_of(GPU_SCRATCH_ALIGNMENT);
        let transform_bytes = (self.schedules.iter().zip(&program.transforms))
            .map(|(schedule, step)| schedule.scratch_bytes(if step.is_per_item { items } else { 1 }));
        ScratchOffsets { slice, transforms, end: transforms + transform_bytes.fold(0, usize::max) }
    }
}

impl Executable for GpuPipeline {
    fn recipe(&self) -> String {
        self.problem.program.to_string()
    }

    fn held_bytes(&self) -> usize {
        self.functions.iter().map(|function| function.bytes).sum::<usize>()
            + self.schedules.iter().map(|schedule| schedule.held_bytes()).sum::<usize>()
    }

    fn scratch_bytes(&self, run: &Run, part: Part) -> Result<usize> {
        // The plan asks this before anything is written, so an upload that runs out of memory here can be retried.
        self.problem.constant_arguments(run.arguments, |constant| constant.address_on(self.gpu))?;
        Ok(self.scratch_offsets(run, part).end)
    }
}

impl GpuExecutable for GpuPipeline {
    unsafe fn enqueue(
        &self,
        run: &Run,
        addresses: &[u64],
        part: Part,
        stream: &mut StreamContext,
    ) -> Result<()> {
        let constants =
            &self.problem.constant_arguments(run.arguments, |constant| constant.address_on(self.gpu))?;
        let offsets = self.scratch_offsets(run, part);
        let scratch = stream.scratch(offsets.end)?;
        let memory = Memory {
            arrays: addresses,
            items: run.items,
            constants,
            invariant_scratch: scratch,
            slice_scratch: scratch + offsets.slice as u64,
        };
        let engine =
            &mut GpuEngine { pipeline: self, stream, transform_scratch: scratch + offsets.transforms as u64 };
        let program = &self.problem.program;
        program.run_invariant(engine, memory)?;
        part.subparts(self.slice_items).try_for_each(|Part { first_item, items, .. }| {
            program.run_slice(engine, memory, first_item..first_item + items)
        })
    }
}

/// Queues a program's work. It exists only within [`GpuPipeline::enqueue`], where every address that it is given lies
/// in the call's arrays, its constants or its scratch.
struct GpuEngine<'a, 'b> {
    pipeline: &'a GpuPipeline,
    stream: &'a mut StreamContext<'b>,
    transform_scratch: u64,
}

impl Engine for GpuEngine<'_, '_> {
    type Error = Error;

    fn launch(&mut self, kernel: usize, arguments: &[u64]) -> Result<()> {
        let mut padded = [0; MAX_ARGUMENTS];
        padded[..arguments.len()].copy_from_slice(arguments);
        let blocks = (arguments[0] as usize).div_ceil(THREADS);
        let StreamContext { current, stream, .. } = *self.stream;
        // SAFETY: the program gives each kernel its own arguments, within the memory of the call.
        unsafe { self.pipeline.functions[kernel].launch(current, stream, blocks, padded) }
    }

    fn transform(&mut self, index: usize, InOut { input, output }: InOut<u64>, count: usize) -> Result<()> {
        let scale = self.pipeline.problem.transforms[index].scale;
        let items = DeviceItems { input, output, count };
        // SAFETY: both arrays hold the items, and the scratch suits every schedule.
        unsafe {
            self.pipeline.schedules[index].enqueue(
                self.stream,
                items,
                self.transform_scratch,
                &Frames::default(),
                scale,
            )
        }
    }

    fn copy(&mut self, addresses: InOut<u64>, bytes: usize) -> Result<()> {
        let StreamContext { current, stream, .. } = *self.stream;
        let InOut { input, output } =
            addresses.map(|address| DeviceMemory::view(current.context, address, bytes));
        stream.copy(current, &input, &output)
    }
}

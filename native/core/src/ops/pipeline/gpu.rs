//! A pipeline on a GPU. A call runs in slices of its items, which bounds the scratch for the arrays between kernels.

use std::sync::Arc;

use warpfft_kernels::graph::Source;
use warpfft_kernels::pipeline::{Engine, Memory, Program, Scope};
use warpfft_kernels::{FusedArguments, InOut};

use super::derived::DerivedNodes;
use super::problem::PipelineProblem;
use crate::backend::cpu::{parallel_join, parallel_map};
use crate::backend::cuda::{
    ArgumentList, DeviceMemory, Function, Gpu, KernelLaunch, MemoryLocation, StreamContext, Workspace,
};
use crate::ops::GPU_SCRATCH_ALIGNMENT;
use crate::ops::fft::{DeviceItems, Effort, LoadedSchedule, load_schedule};
use crate::plan::{Executable, GpuExecutable, Part, Run};
use crate::{Error, Result};

pub(super) struct GpuPipeline {
    gpu: &'static Gpu,
    problem: Arc<PipelineProblem>,
    /// The fused program.
    program: Program,
    functions: Vec<Arc<Function>>,
    schedules: Vec<Arc<LoadedSchedule>>,
    /// The program's table, if it has one.
    table: Option<DeviceMemory>,
    derived: DerivedNodes<DeviceMemory>,
}

struct ReadyConstants {
    /// The [`Memory::constants`].
    arguments: Vec<[u64; 2]>,
    derived: Option<Arc<DeviceMemory>>,
}

/// The size of a call's slices, and where the parts of its scratch start, in bytes. What all items share comes first.
struct Slicing {
    items: usize,
    slice_offset: usize,
    transforms_offset: usize,
    scratch_bytes: usize,
}

impl GpuPipeline {
    pub fn new(gpu: &'static Gpu, problem: Arc<PipelineProblem>) -> Result<Self> {
        let program = Program::fused(&problem.graph, &problem.outputs, &gpu.limits);
        gpu.check_total_memory(program.derived_bytes + program.call_bytes(1) + program.item_bytes(false))?;
        let (functions, schedules) = parallel_join(
            || parallel_map(&program.kernels, |map| Function::load(gpu, &map.kernel)),
            || {
                parallel_map(&program.transforms, |step| {
                    let batch = if step.scope == Scope::Item { program.max_slice_items() } else { 1 };
                    load_schedule(gpu, &step.problem, batch, Effort::Estimate)
                })
            },
        )?;
        let table = (!program.table.is_empty()).then(|| gpu.upload(&program.table)).transpose()?;
        Ok(Self { gpu, problem, derived: DerivedNodes::new(&program), program, functions, schedules, table })
    }

    /// Makes a call's constants ready on the GPU, with the nodes that are derived from them. That waits for any that
    /// have changed, so that every stream may then read them.
    fn constants(&self, run: &Run) -> Result<ReadyConstants> {
        let arguments =
            self.problem.constant_arguments(run.arguments, |constant| constant.address_on(self.gpu))?;
        let derived = self.derived.get(self.problem.constant_values(run.arguments), || {
            let current = &self.gpu.context.enter()?;
            let memory = DeviceMemory::new(current, self.program.derived_bytes)?;
            let workspace = &mut Workspace::default();
            self.gpu.with_staging(current, |staging| {
                let location = MemoryLocation::Buffers;
                let stream = &mut StreamContext { current, stream: &staging.kernels, workspace, location };
                let transform_scratch = stream.scratch(self.transform_bytes(1))?;
                let engine =
                    &mut GpuEngine { pipeline: self, stream, transform_scratch, pending: Vec::new() };
                self.program.derive(engine, &arguments, memory.address())?;
                engine.flush()?;
                staging.wait_for(current, &staging.kernels)
            })?;
            Ok(memory)
        })?;
        Ok(ReadyConstants { arguments, derived })
    }

    /// The scratch that the transforms need for themselves, in a slice of `items` items.
    fn transform_bytes(&self, items: usize) -> usize {
        (self.schedules.iter().zip(&self.program.transforms))
            .map(|(schedule, step)| schedule.scratch_bytes(if step.scope == Scope::Item { items } else { 1 }))
            .fold(0, usize::max)
    }

    fn slicing(&self, run: &Run, part: Part, is_in_place: bool) -> Slicing {
        let program = &self.program;
        // The other half of a memory budget is left for any staging.
        let budget = self.gpu.limits.max_slice_bytes().min(run.context.memory_budget / 2);
        let item_bytes = (program.item_bytes(is_in_place) + self.transform_bytes(1)).max(1);
        let max_items = (budget / item_bytes).clamp(1, program.max_slice_items());
        // The scratch never shrinks with more items, so a call's later parts cannot make it grow and lose the sums.
        let capacity = part.items.min(max_items);
        let slice_offset = program.call_bytes(run.items).next_multiple_of(GPU_SCRATCH_ALIGNMENT);
        let slice_bytes = capacity * program.item_bytes(is_in_place);
        let transforms_offset = slice_offset + slice_bytes.next_multiple_of(GPU_SCRATCH_ALIGNMENT);
        Slicing {
            items: part.items.div_ceil(part.subpart_count(max_items)),
            slice_offset,
            transforms_offset,
            scratch_bytes: transforms_offset + self.transform_bytes(capacity),
        }
    }
}

impl Executable for GpuPipeline {
    fn recipe(&self) -> String {
        self.program.describe(|transform| format!(" ({})", self.schedules[transform].schedule))
    }

    fn held_bytes(&self) -> usize {
        self.program.derived_bytes
            + self.problem.own_constant_bytes()
            + self.program.table.len()
            + self.functions.iter().map(|function| function.bytes).sum::<usize>()
            + self.schedules.iter().map(|schedule| schedule.held_bytes()).sum::<usize>()
    }

    fn scratch_bytes(&self, run: &Run, part: Part) -> Result<usize> {
        // The plan asks this before anything is written, so an upload that runs out of memory here can be retried.
        self.constants(run)?;
        let [apart, in_place] =
            [false, true].map(|is_in_place| self.slicing(run, part, is_in_place).scratch_bytes);
        Ok(apart.max(in_place))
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
        let ReadyConstants { arguments, derived } = self.constants(run)?;
        let slicing = self.slicing(run, part, self.program.is_in_place(addresses));
        let scratch = stream.scratch(slicing.scratch_bytes)?;
        let memory = Memory {
            arrays: addresses,
            items: run.items,
            constants: &arguments,
            derived: derived.as_deref().map_or(0, DeviceMemory::address),
            table: self.table.as_ref().map_or(0, DeviceMemory::address),
            call_scratch: scratch,
            slice_scratch: scratch + slicing.slice_offset as u64,
        };
        if let Some(memory) = derived {
            stream.keep_alive(memory);
        }
        let transform_scratch = scratch + slicing.transforms_offset as u64;
        let engine = &mut GpuEngine { pipeline: self, stream, transform_scratch, pending: Vec::new() };
        // These launches are queued with those of the first slice.
        self.program.start_call(engine, memory)?;
        part.subparts(slicing.items).try_for_each(|Part { first_item, items, .. }| {
            self.program.run_slice(engine, memory, first_item..first_item + items)?;
            engine.flush()
        })
    }
}

/// Queues a program's work. It exists only during a call, and every address that it is given lies in that
/// call's arrays, its constants or its scratch.
struct GpuEngine<'a, 'b> {
    pipeline: &'a GpuPipeline,
    stream: &'a mut StreamContext<'b>,
    transform_scratch: u64,
    /// The launches that have yet to be queued. They are queued together, so that a repeated call is one CUDA graph.
    pending: Vec<KernelLaunch<'a>>,
}

impl GpuEngine<'_, '_> {
    fn flush(&mut self) -> Result<()> {
        if !self.pending.is_empty() {
            // SAFETY: the program gives each kernel its own arguments, within the memory of the call.
            unsafe { self.stream.launch_all(1, self.pending.iter().cloned()) }?;
            self.pending.clear();
        }
        Ok(())
    }
}

impl Engine for GpuEngine<'_, '_> {
    type Error = Error;

    fn launch(&mut self, kernel: usize, arguments: &[u64]) -> Result<()> {
        let elements = arguments[0] as usize;
        let blocks = self.pipeline.program.kernels[kernel].blocks(elements);
        let function = &self.pipeline.functions[kernel];
        self.pending.push(KernelLaunch {
            function,
            blocks,
            arguments: ArgumentList::from_slice(arguments),
            stream: 0,
        });
        Ok(())
    }

    fn transform(
        &mut self,
        index: usize,
        InOut { input, output }: InOut<u64>,
        count: usize,
        sources: &dyn Fn(Source) -> u64,
    ) -> Result<()> {
        let items = DeviceItems { input, output, count };
        let fused = &FusedArguments { sources, ..FusedArguments::default() };
        let scale = self.pipeline.program.transforms[index].scale;
        let loaded = &self.pipeline.schedules[index];
        if loaded.schedule.streams(count) == 1 {
            let can_prefetch = self.stream.can_prefetch();
            self.pending.extend(loaded.launches(items, self.transform_scratch, fused, scale, can_prefetch));
            return Ok(());
        }
        self.flush()?;
        // SAFETY: the arrays and the sources hold the items, and the scratch suits every schedule.
        unsafe { loaded.enqueue(self.stream, items, self.transform_scratch, fused, scale) }
    }

    fn copy(&mut self, addresses: InOut<u64>, bytes: usize) -> Result<()> {
        self.flush()?;
        let StreamContext { current, stream, .. } = *self.stream;
        let InOut { input, output } =
            addresses.map(|address| DeviceMemory::view(current.context, address, bytes));
        stream.copy(current, &input, &output)
    }
}

//! A pipeline on the CPU. Threads take slices of items that fit their caches, or else share each step of one slice.

mod access;
mod affine;
mod functions;
mod interpreter;
mod lowering;
mod tile;

use std::ptr::with_exposed_provenance_mut;
use std::sync::Arc;

use lowering::TiledKernel;
use warpfft_kernels::InOut;
use warpfft_kernels::graph::Source;
use warpfft_kernels::pipeline::{Engine, Memory};

use super::derived::DerivedNodes;
use super::problem::PipelineProblem;
use crate::backend::cpu::{HostMemory, MIN_TASKS_PER_THREAD, parallel_for};
use crate::ops::fft::{CpuTransform, HostItems};
use crate::plan::{Array, CpuExecutable, Executable, Part, PerArray, Run, RunContext};
use crate::{Error, Result};

/// The working set of a slice that one thread has to itself, which its own cache holds.
const CORE_SLICE_BYTES: usize = 512 << 10;

/// An item with a larger working set is shared among the threads, so that they do not each hold one.
const MAX_CORE_ITEM_BYTES: usize = 8 << 20;

/// The working set of a slice that the threads share.
const SHARED_SLICE_BYTES: usize = 8 << 20;

/// The elements of a kernel that a thread takes at a time.
const TASK_ELEMENTS: usize = 1 << 16;

pub(super) struct CpuPipeline {
    problem: Arc<PipelineProblem>,
    kernels: Vec<TiledKernel>,
    transforms: Vec<Arc<CpuTransform>>,
    derived: DerivedNodes<HostMemory>,
    /// The larger of an item's scratch and its largest array.
    working_bytes: usize,
}

impl CpuPipeline {
    pub fn new(problem: Arc<PipelineProblem>) -> Result<Self> {
        let program = &problem.program;
        Ok(Self {
            kernels: program.kernels.iter().map(TiledKernel::new).collect(),
            transforms: (program.transforms.iter())
                .map(|transform| CpuTransform::load(&transform.problem))
                .collect::<Result<_>>()?,
            derived: DerivedNodes::new(program),
            working_bytes: (program.kernels.iter().map(|map| map.bytes))
                .chain(program.transforms.iter().map(|transform| transform.problem.item_bytes().max()))
                .fold(program.item_bytes(true), usize::max),
            problem,
        })
    }
}

impl Executable for CpuPipeline {
    fn recipe(&self) -> String {
        self.problem.program.describe(|_| String::new())
    }

    fn held_bytes(&self) -> usize {
        self.problem.program.derived_bytes
            + self.problem.own_constant_bytes()
            + self.transforms.iter().map(|transform| transform.table_bytes).sum::<usize>()
    }
}

impl CpuExecutable for CpuPipeline {
    unsafe fn run(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        let program = &self.problem.program;
        let RunContext { threads, scratch, .. } = run.context;
        let is_per_core =
            !program.sums_items() && self.working_bytes <= MAX_CORE_ITEM_BYTES && part.items >= threads;
        let slice_bytes = if is_per_core { CORE_SLICE_BYTES } else { SHARED_SLICE_BYTES };
        let slice_items = (slice_bytes / self.working_bytes).clamp(1, part.items);
        let concurrent_slices = if is_per_core { threads } else { 1 };
        let engine = |threads| CpuEngine {
            pipeline: self,
            context: RunContext { threads, ..run.context.unreported() },
        };

        let address_of = |start: *const u8| start.expose_provenance() as u64;
        let arrays = &PerArray::from_iter(arrays.iter().map(|array| address_of(array.start)));
        let constants = &self
            .problem
            .constant_arguments(run.arguments, |constant| Ok(address_of(constant.on_host()?.as_ptr())))?;
        let derived_nodes = self.derived.get(self.problem.constant_values(run.arguments), || {
            let memory = HostMemory::new(program.derived_bytes)?;
            program.derive(&mut engine(threads), constants, address_of(memory.start.as_ptr()))?;
            Ok(memory)
        })?;
        let derived = derived_nodes.as_ref().map_or(0, |memory| address_of(memory.start.as_ptr()));
        scratch.with(program.call_bytes(run.items), |shared| {
            let call_scratch = address_of(shared.as_mut_ptr());
            let memory = Memory {
                arrays,
                items: run.items,
                constants,
                derived,
                table: 0,
                call_scratch,
                slice_scratch: 0,
            };
            program.start_call(&mut engine(threads), memory)?;
            parallel_for(part.subpart_count(slice_items), concurrent_slices, |index| {
                run.context.check_cancelled()?;
                let Part { first_item, items, .. } = part.subpart(slice_items, index);
                scratch.with(slice_items * program.item_bytes(program.is_in_place(arrays)), |own| {
                    run.context.note_writing();
                    let memory = Memory { slice_scratch: address_of(own.as_mut_ptr()), ..memory };
                    program.run_slice(
                        &mut engine(threads / concurrent_slices),
                        memory,
                        first_item..first_item + items,
                    )
                })??;
                run.context.advance(items);
                Ok(())
            })
        })?
    }
}

/// Does a program's work. It exists only within [`CpuPipeline::run`], where every address that it is given lies in the
/// call's arrays, its constants or its scratch, and no other thread uses what it writes.
struct CpuEngine<'a> {
    pipeline: &'a CpuPipeline,
    context: RunContext<'a>,
}

impl Engine for CpuEngine<'_> {
    type Error = Error;

    fn launch(&mut self, kernel: usize, arguments: &[u64]) -> Result<()> {
        let kernel = &self.pipeline.kernels[kernel];
        let elements = arguments[0] as usize;
        let tasks = elements.div_ceil(TASK_ELEMENTS);
        let context = self.context;
        parallel_for(tasks, context.threads.min(tasks.div_ceil(MIN_TASKS_PER_THREAD)), |task| {
            context.check_cancelled()?;
            let first = task * TASK_ELEMENTS;
            let own_elements = first..elements.min(first + TASK_ELEMENTS);
            context.scratch.with_innermost(kernel.register_bytes(), |registers| {
                // SAFETY: the program gives each kernel its own arguments, and tasks write different elements.
                unsafe { kernel.run(own_elements, arguments, registers) }
            })
        })
    }

    fn transform(
        &mut self,
        index: usize,
        addresses: InOut<u64>,
        items: usize,
        _: &dyn Fn(Source) -> u64,
    ) -> Result<()> {
        let InOut { input, output } = addresses.map(pointer);
        let items = HostItems { input, output, count: items };
        let scale = self.pipeline.problem.program.transforms[index].scale;
        // SAFETY: both arrays hold that many items, and they are disjoint or exactly the same.
        unsafe { self.pipeline.transforms[index].run(items, scale, self.context) }
    }

    fn copy(&mut self, addresses: InOut<u64>, bytes: usize) -> Result<()> {
        // SAFETY: both ranges hold that many bytes, and are disjoint.
        unsafe { pointer(addresses.output).copy_from_nonoverlapping(pointer(addresses.input), bytes) };
        Ok(())
    }
}

fn pointer(address: u64) -> *mut u8 {
    with_exposed_provenance_mut(address as usize)
}

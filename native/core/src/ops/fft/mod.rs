//! FFTs, DCTs and DSTs over any axes of a batch of arrays. A plan's actions are [`FORWARD`](super::FORWARD) and
//! [`INVERSE`](super::INVERSE), and its dimensions are those of an item's bins.

mod cpu;
mod gpu;
mod packing;
mod request;
mod shape;

use std::borrow::Cow;
use std::sync::Arc;

pub(super) use cpu::{CpuTransform, HostItems};
pub(super) use gpu::{DeviceItems, load_schedule};
pub use gpu::{LoadedSchedule, Trial};
pub use request::{Effort, Engine, Family, FftRequest, Norm};
pub use shape::{AxisChoice, MAX_RANK, Shape, ShortList, StridedLayout, next_fast_length};
use warpfft_kernels::{Direction, Domain, Fusion, InOut, Problem, View};
pub use warpfft_kernels::{TrigKind, Variant};

use crate::Result;
use crate::backend::cache::{self, KeyHash};
use crate::backend::cuda::Gpu;
use crate::error::require;
use crate::plan::{
    Arguments, ArrayLayout, CpuExecutable, ExecutionOptions, GpuExecutable, InPlace, Layout, Operation,
    Operations, Plan, Role, Sizes, Workload,
};

/// Makes a plan for a batch of transforms.
pub fn plan(request: FftRequest, options: ExecutionOptions) -> Result<Arc<Plan>> {
    Plan::new(request, &[], options, validate)
}

/// A transform in one direction.
struct FftOperation {
    problem: Problem,
    /// The factor on every output. It is a kernel's argument, so plans with different norms share their kernels.
    scale: f64,
    engine: Engine,
    effort: Effort,
    layout: Layout,
    workload: Workload,
    bin_dimensions: Sizes,
}

fn validate(request: &FftRequest) -> Result<Operations> {
    let geometry = request.shape.geometry(request.family == Family::Fourier(Domain::Real))?;
    let is_strided = request.shape.has_layout();
    let max_batch = geometry.max_items;
    let batch = request.batch.unwrap_or(if is_strided { 1 } else { max_batch });
    require!(
        (1..=max_batch).contains(&batch),
        "batch",
        "With this shape the batch must be from 1 to {max_batch}, but is {batch}."
    );
    let forward = request.family.kind(Direction::Forward, request.norm);
    let period: f64 = geometry.axes.iter().map(|axis| forward.period(axis.length) as f64).product();
    require!(period > 0.0, "shape", "A DCT of type 1 needs a length of at least 2, but the length is 1.");

    let operation = |direction, input: &View, output: &View| -> Result<Box<dyn Operation>> {
        // Elements that overlap can be read but not written, so one direction alone may be refused.
        shape::check_disjoint(output, batch)?;
        let problem = Problem {
            kind: request.family.kind(direction, request.norm),
            precision: request.precision,
            axes: geometry.axes.clone(),
            input: input.clone(),
            output: output.clone(),
            fusion: Fusion::default(),
        };
        Ok(Box::new(FftOperation {
            scale: request.scale(direction, period),
            engine: request.engine,
            effort: request.effort,
            layout: Layout {
                max_items: batch,
                has_batch: request.batch.is_some(),
                is_strided,
                ..layout_of(&problem)
            },
            workload: Workload::of_transforms(&[&problem]).with_transfer_bytes(problem.item_bytes()),
            bin_dimensions: Sizes::from_slice(&geometry.bin_dimensions),
            problem,
        }))
    };
    Ok(vec![
        operation(Direction::Forward, &geometry.samples, &geometry.bins),
        operation(Direction::Inverse, &geometry.bins, &geometry.samples),
    ])
}

/// The arrays of `problem`, for any count of items.
fn layout_of(problem: &Problem) -> Layout {
    let InOut { input: input_bytes, output: output_bytes } = problem.element_bytes();
    let array = |role, element_bytes, view: &View| ArrayLayout {
        offset: view.offset,
        first_item_end: view.required_length(1),
        ..ArrayLayout::contiguous(role, element_bytes, view.distance)
    };
    let arrays = [
        array(&Role::INPUT, input_bytes, &problem.input),
        array(&Role::DESTINATION, output_bytes, &problem.output),
    ];
    let item_noun = if problem.input.extents.len() == 1 { "rows" } else { "arrays" };
    Layout {
        needs_packing: !problem.is_dense(),
        in_place: InPlace::first_if(input_bytes == output_bytes && problem.input == problem.output),
        gpu_alignment: problem.precision.complex_bytes(),
        ..Layout::new(&arrays, problem.precision, item_noun)
    }
}

impl Operation for FftOperation {
    fn layout(&self, _: &Arguments) -> Result<Cow<'_, Layout>> {
        Ok(Cow::Borrowed(&self.layout))
    }

    fn workload(&self, _: &Arguments) -> &Workload {
        &self.workload
    }

    fn name(&self) -> String {
        let Problem { kind, precision, axes, .. } = &self.problem;
        let lengths = Vec::from_iter(axes.iter().map(|axis| axis.length.to_string())).join("x");
        format!("{kind}:{precision}:{lengths}@{}", self.layout.max_items)
    }

    fn dimensions(&self, _: &Layout, _: &Arguments) -> Sizes {
        self.bin_dimensions.clone()
    }

    fn requires_gpu(&self) -> Option<&'static str> {
        (self.engine == Engine::CuFft).then_some("The cuFFT engine runs on a GPU only.")
    }

    fn kernel_key(&self) -> KeyHash {
        cache::SHARED.hash(&(self.problem.clone(), self.layout.max_items, self.engine, self.effort))
    }

    fn compile_for_cpu(&self) -> Result<Box<dyn CpuExecutable>> {
        Ok(Box::new(cpu::CpuFft::new(&self.problem, self.scale, &self.layout)?))
    }

    fn compile_for_gpu(&self, gpu: &'static Gpu) -> Result<Box<dyn GpuExecutable>> {
        let problem = self.problem.clone();
        Ok(match self.engine {
            Engine::BuiltIn => {
                Box::new(gpu::GpuFft::new(gpu, problem, self.layout.max_items, self.effort, self.scale)?)
            }
            Engine::CuFft => Box::new(gpu::CuFft::new(gpu, problem, self.scale)?),
        })
    }
}

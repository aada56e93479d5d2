//! A graph of array operations. A call's arrays are the graph's inputs and then its outputs, and its
//! [`Constants`](crate::plan::Constants) are the graph's constants and parameters.

mod cpu;
mod derived;
mod gpu;
mod problem;

use std::borrow::Cow;
use std::sync::Arc;

use problem::PipelineProblem;
use warpfft_kernels::graph::Input;
pub use warpfft_kernels::graph::{
    Binary, ElementType, Graph, NodeId, PadMode, Reduction, TransformNode, Unary,
};
use warpfft_kernels::pipeline::{Output, Program};
pub use warpfft_kernels::{Extent, View};

use crate::backend::cache::{self, KeyHash};
use crate::backend::cuda::Gpu;
use crate::error::require;
use crate::plan::{
    Arguments, ArrayLayout, ConstantValues, Constants, Coverage, CpuExecutable, ExecutionOptions,
    GpuExecutable, InPlace, Layout, Operation, PassCost, Plan, Role, Sizes, Usage, Workload,
};
use crate::{Error, Result};

/// The most inputs of a pipeline, and the most outputs.
pub const MAX_ARRAYS: usize = 16;

/// The flops of a transform that take as long as one instruction of a kernel on the CPU.
const FLOPS_PER_INSTRUCTION: f64 = 4.0;

macro_rules! numbered_roles {
    ($parameter:literal, $noun:literal, $is_output:literal) => {
        numbered_roles!($parameter, $noun, $is_output, 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
    };
    ($parameter:literal, $noun:literal, $is_output:literal, $($number:literal)+) => {
        [$(Role { parameter: $parameter, noun: concat!($noun, " number ", $number), is_output: $is_output }),+]
    };
}

static INPUT_ROLES: [Role; MAX_ARRAYS] = numbered_roles!("arrays", "input", false);
static OUTPUT_ROLES: [Role; MAX_ARRAYS] = numbered_roles!("arrays", "output", true);
static TWO_INPUT_ROLES: [Role; 2] = [
    Role { parameter: "first", noun: "first input", is_output: false },
    Role { parameter: "second", noun: "second input", is_output: false },
];

/// Makes a plan that computes `outputs`.
pub fn plan(graph: &Graph, outputs: &[NodeId], options: ExecutionOptions) -> Result<Arc<Plan>> {
    require!(options.usage == Usage::Repeated, "", "A pipeline has no one-call or streaming form.");
    Plan::new((), &[], options, |()| {
        Ok(vec![Ok(Box::new(PipelineOperation::new(graph, outputs, None)?) as _)])
    })
}

/// The operation that computes `outputs`, always with the present values of `constants`, and reports `dimensions`. Like
/// every operation on signals, it cannot run in place.
pub(super) fn with_constants(
    graph: &Graph,
    outputs: &[NodeId],
    constants: &Constants,
    dimensions: Sizes,
) -> Result<PipelineOperation> {
    let mut operation = PipelineOperation::new(graph, outputs, Some(constants.values()))?;
    operation.layout.in_place = InPlace::Never;
    Ok(PipelineOperation { dimensions, ..operation })
}

pub(super) struct PipelineOperation {
    problem: Arc<PipelineProblem>,
    layout: Layout,
    workload: Workload,
    dimensions: Sizes,
}

impl PipelineOperation {
    fn new(graph: &Graph, outputs: &[NodeId], constants: Option<Arc<ConstantValues>>) -> Result<Self> {
        let program = Program::new(graph, outputs).map_err(|dimensions| {
            let message = format!(
                "A step of the pipeline has {dimensions:?} values for each item, and the limit is 2^31 - 1. Move a \
                 leading dimension into the batch."
            );
            Error::argument("shape", message)
        })?;
        let problem = PipelineProblem { graph: graph.clone(), outputs: outputs.to_vec(), program, constants };
        let layout = layout_of(&problem.program)?;
        let passes = problem.program.kernels.iter().map(|map| PassCost {
            parallelism: map.length as f64,
            working_set_bytes: 0,
            flops: FLOPS_PER_INSTRUCTION * (map.length * map.kernel.body.len()) as f64,
            cpu_speed: 1.0,
            bytes: 2.0 * map.bytes as f64,
        });
        let transforms =
            Vec::from_iter(problem.program.transforms.iter().map(|transform| &transform.problem));
        let workload = Workload::of_transforms_and(&transforms, passes.collect(), layout.precision);
        Ok(Self { problem: Arc::new(problem), layout, workload, dimensions: Sizes::new() })
    }
}

fn layout_of(program: &Program) -> Result<Layout> {
    let Program { inputs, outputs, .. } = program;
    require!(
        [inputs.len(), outputs.len()].iter().all(|count| (1..=MAX_ARRAYS).contains(count)),
        "shape",
        "A pipeline must have 1 to {MAX_ARRAYS} inputs and 1 to {MAX_ARRAYS} outputs, but has {} and {}.",
        inputs.len(),
        outputs.len()
    );
    // The typed C# classes have one output, and a parameter for each array.
    let (input_roles, output_roles): (&[Role], &[Role]) = match (inputs.len(), outputs.len()) {
        (1, 1) => (&[Role::INPUT], &[Role::DESTINATION]),
        (2, 1) => (&TWO_INPUT_ROLES, &[Role::DESTINATION]),
        _ => (&INPUT_ROLES, &OUTPUT_ROLES),
    };
    let input_layouts = inputs.iter().zip(input_roles).map(|(Input { element, view }, role)| ArrayLayout {
        coverage: if view.is_dense() { Coverage::Items } else { Coverage::StridedItems },
        scalar_bytes: Some(element.scalar_bytes()),
        offset: view.offset,
        first_item_end: view.required_length(1),
        span: view.required_length(1) - view.offset,
        ..ArrayLayout::contiguous(role, element.bytes(), view.distance)
    });
    let output_layouts =
        outputs.iter().zip(output_roles).map(|(&Output { element, length, sums_items }, role)| ArrayLayout {
            scalar_bytes: Some(element.scalar_bytes()),
            coverage: if sums_items { Coverage::SumOfItems } else { Coverage::Items },
            ..ArrayLayout::contiguous(role, element.bytes(), length)
        });
    let arrays = Vec::from_iter(input_layouts.chain(output_layouts));
    let precisions = (program.kernels.iter().map(|map| map.kernel.precision))
        .chain(program.transforms.iter().map(|transform| transform.problem.precision));
    let precision =
        precisions.max_by_key(|precision| precision.real_bytes()).expect("each output has a step");
    Ok(Layout {
        in_place: InPlace::AnyOfEqualSize,
        gpu_alignment: program.array_alignment(),
        ..Layout::new(&arrays, precision, "items")
    })
}

impl Operation for PipelineOperation {
    fn layout(&self, _: &Arguments) -> Result<Cow<'_, Layout>> {
        Ok(Cow::Borrowed(&self.layout))
    }

    fn workload(&self, _: &Arguments) -> &Workload {
        &self.workload
    }

    fn name(&self) -> String {
        "pipeline".to_owned()
    }

    fn dimensions(&self, _: &Layout, _: &Arguments) -> Sizes {
        self.dimensions.clone()
    }

    fn kernel_key(&self) -> KeyHash {
        cache::SHARED.hash(&self.problem.program.describe(|_| String::new()))
    }

    fn compile_for_cpu(&self) -> Result<Box<dyn CpuExecutable>> {
        Ok(Box::new(cpu::CpuPipeline::new(Arc::clone(&self.problem))?))
    }

    fn compile_for_gpu(&self, gpu: &'static Gpu) -> Result<Box<dyn GpuExecutable>> {
        Ok(Box::new(gpu::GpuPipeline::new(gpu, Arc::clone(&self.problem))?))
    }
}

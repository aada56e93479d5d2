//! Cuts a graph into steps.

use std::collections::HashMap;

use super::inlining::{Inlining, Scope};
use super::scratch::padded_bytes;
use super::whole_item::Argument;
use super::{MapKernel, TransformStep, fusing, transforms};
use crate::graph::{ArrayExpression, ElementType, Graph, Input, MAX_ELEMENTS, NodeId, Op, Source};
use crate::{Limits, planner};

/// An array that a call fills.
#[derive(Clone, Debug)]
pub struct Output {
    /// The type of the elements.
    pub element: ElementType,
    /// The count of elements in an item.
    pub length: usize,
    /// Whether the array is one sum over all the items, instead of having a result for each.
    pub sums_items: bool,
}

/// A constant or a parameter that the kernels read.
pub struct ConstantUse {
    /// The index among a call's constants.
    pub index: usize,
    /// The type of the elements.
    pub element: ElementType,
    /// The count of elements.
    pub length: usize,
    /// Whether the kernels take the value itself as an argument, instead of its address.
    pub is_parameter: bool,
}

pub(super) enum Step {
    Map {
        kernel: usize,
        sources: Vec<Source>,
        destination: Destination,
    },
    Transform {
        index: usize,
        output: NodeId,
    },
    /// Adds the items of a node, which it overwrites, to the output with that index.
    SumItems {
        kernel: usize,
        items: NodeId,
        output: usize,
        partial_sums_offset: usize,
    },
    /// Does all the other steps for the items, in one kernel.
    WholeItems {
        kernel: usize,
        arguments: Vec<Argument>,
    },
}

impl Step {
    /// The stored node that the step computes, if it is not an output's copy.
    pub fn stored_result(&self) -> Option<NodeId> {
        match *self {
            Self::Map { destination: Destination::Stored(id), .. } | Self::Transform { output: id, .. } => {
                Some(id)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Destination {
    Stored(NodeId),
    Output(usize),
    NonFiniteFlag,
}

/// The memory that holds a stored node.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// The input with this index, which a transform reads directly.
    Input(usize),
    /// The output with this index, which a transform writes directly.
    Output(usize),
    /// The byte offset in the memory of a scope. In a slice's scratch, it is multiplied by the slice's count of items.
    Scratch(Scope, usize),
}

/// A graph that is ready to be compiled.
#[derive(Default)]
pub struct Program {
    /// The first arrays of a call.
    pub inputs: Vec<Input>,
    /// The arrays that follow the inputs.
    pub outputs: Vec<Output>,
    /// The constants and parameters that the outputs depend on.
    pub constants: Vec<ConstantUse>,
    /// The kernels, by the index that an [`Engine`](super::Engine) is given.
    pub kernels: Vec<MapKernel>,
    /// The transforms, by the index that an [`Engine`](super::Engine) is given.
    pub transforms: Vec<TransformStep>,
    /// The twiddle factors of the kernel for whole items, if there is one, in that kernel's precision.
    pub table: Vec<u8>,
    /// Whether a step reads or writes the call's arrays in pairs of numbers, as a transform does.
    accesses_pairs: bool,
    /// The most elements in a node of one item.
    max_length: usize,
    /// The memory for the nodes that are derived from constants.
    pub derived_bytes: usize,
    /// The steps, in the order of their scopes.
    pub(super) steps: Vec<(Scope, Step)>,
    pub(super) places: HashMap<NodeId, Place>,
    /// The scratch for the stored nodes of each item of a slice.
    pub(super) item_node_bytes: usize,
    /// The scratch for the stored nodes that all the items of a call share.
    pub(super) call_node_bytes: usize,
    /// The offset of the [`Source::NonFiniteFlag`] in that scratch.
    pub(super) flag_offset: usize,
    /// The size of one partial sum of each output that sums the items.
    pub(super) partial_sum_bytes: usize,
}

impl Program {
    /// The program that computes `outputs`, with nothing fused into its transforms. It fails with the dimensions of a
    /// node that has too many elements.
    pub fn new(graph: &Graph, outputs: &[NodeId]) -> Result<Self, Vec<usize>> {
        let mut inlining = Inlining::new(graph, outputs);
        if let Some((_, node)) =
            inlining.live_nodes().into_iter().find(|(_, node)| node.volume() > MAX_ELEMENTS)
        {
            return Err(node.dimensions.clone());
        }
        let transforms = transforms::unfused(&mut inlining, outputs);
        Ok(Self::with_transforms(&inlining, outputs, transforms))
    }

    /// The program for a GPU with these limits, of a graph that [`Self::new`] accepts.
    pub fn fused(graph: &Graph, outputs: &[NodeId], limits: &Limits) -> Self {
        let (split, split_outputs) = &transforms::split_axes(graph, outputs, Some(limits));
        let mut inlining = Inlining::for_gpu(split, split_outputs);
        let transforms = fusing::fuse(&mut inlining, split_outputs, limits);
        let mut separate = Self::with_transforms(&inlining, split_outputs, transforms);
        separate.alternate_directions();
        separate.as_one_kernel(graph, outputs, limits).unwrap_or_else(|| {
            separate.specialise_maps(&inlining, split_outputs, limits);
            separate
        })
    }

    /// The program for the same graph with one kernel for the items, if that is possible and expected to be faster.
    fn as_one_kernel(&self, graph: &Graph, outputs: &[NodeId], limits: &Limits) -> Option<Self> {
        let mut item_transforms = self.transforms.iter().filter(|step| step.scope == Scope::Item);
        let fits = item_transforms.all(|step| step.problem.item_bytes().max() <= limits.shared_per_block);
        if !fits || self.sums_items() || self.steps_of(Scope::Item).count() == 1 {
            return None;
        }
        let (graph, outputs) = &transforms::split_axes(graph, outputs, None);
        let mut inlining = Inlining::in_blocks(graph, outputs);
        let transforms = fusing::fuse(&mut inlining, outputs, limits);
        let mut program = Self::with_transforms(&inlining, outputs, transforms);
        let plan = program.plan_whole_items(&inlining, limits)?;
        let step_clocks = |step: &Step| match *step {
            Step::Transform { index, .. } => planner::clocks(&self.transforms[index].problem, limits),
            Step::Map { kernel, destination, .. } => {
                Some(self.map_work(kernel, destination, false).clocks(limits))
            }
            _ => None,
        };
        (plan.clocks < self.steps_of(Scope::Item).map(step_clocks).sum::<Option<f64>>()?).then(|| {
            program.merge_item_steps(&inlining, &plan);
            program
        })
    }

    /// The most items in a slice whose kernels can index their elements.
    pub fn max_slice_items(&self) -> usize {
        MAX_ELEMENTS / self.max_length
    }

    /// Whether an output is a sum over the items, whose slices must then run in order.
    pub fn sums_items(&self) -> bool {
        self.partial_sum_bytes > 0
    }

    /// The alignment in bytes that a GPU needs of a call's arrays. A transform's kernel accesses pairs of numbers.
    pub fn array_alignment(&self) -> usize {
        let elements = (self.inputs.iter().map(|input| input.element))
            .chain(self.outputs.iter().map(|output| output.element));
        let access_bytes = |element: ElementType| {
            if self.accesses_pairs { 2 * element.scalar_bytes() } else { element.bytes() }
        };
        elements.map(access_bytes).fold(1, usize::max)
    }

    /// The steps in words. `detail` gives what follows the transform with an index.
    pub fn describe(&self, detail: impl Fn(usize) -> String) -> String {
        let describe = |step| self.describe_step(step, &detail);
        let described = self.steps.iter().map(|(scope, step)| match scope {
            Scope::Constants => format!("once for each value of the constants, {}", describe(step)),
            Scope::Call => format!("once for all items, {}", describe(step)),
            Scope::Item => describe(step),
        });
        Vec::from_iter(described).join("; then ")
    }

    pub(super) fn describe_step(&self, step: &Step, detail: &dyn Fn(usize) -> String) -> String {
        match *step {
            Step::Map { kernel, .. } | Step::SumItems { kernel, .. } | Step::WholeItems { kernel, .. } => {
                self.kernels[kernel].description.clone()
            }
            Step::Transform { index, .. } => self.transforms[index].operations.join(", ") + &detail(index),
        }
    }

    /// The indices of the constants that nodes are derived from.
    pub fn derivation_constants(&self) -> Vec<usize> {
        let sources = self.steps_of(Scope::Constants).flat_map(|step| self.sources(step));
        sources
            .filter_map(|source| if let Source::Constant(index) = source { Some(index) } else { None })
            .collect()
    }

    pub(super) fn steps_of(&self, scope: Scope) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(move |&&(own, _)| own == scope).map(|(_, step)| step)
    }

    /// What a step reads.
    pub(super) fn sources(&self, step: &Step) -> Vec<Source> {
        match *step {
            Step::Map { ref sources, .. } => sources.clone(),
            Step::Transform { index, .. } => {
                let transform = &self.transforms[index];
                transform.problem.fusion.sources().chain(transform.input.map(Source::Stored)).collect()
            }
            Step::SumItems { items, .. } => vec![Source::Stored(items)],
            Step::WholeItems { .. } => {
                unreachable!("the steps are merged after their sources have been placed")
            }
        }
    }

    /// The program in which `transforms` write the stored nodes that they are listed by, and map kernels the others.
    fn with_transforms(
        inlining: &Inlining,
        outputs: &[NodeId],
        mut transforms: HashMap<NodeId, TransformStep>,
    ) -> Self {
        let mut program = Self {
            inputs: inlining.graph.inputs.clone(),
            accesses_pairs: !transforms.is_empty(),
            ..Self::default()
        };
        for (id, node) in inlining.live_nodes() {
            program.max_length = program.max_length.max(node.volume());
            if let Op::Array { source: Source::Constant(index), .. } | Op::Parameter(index) = node.op {
                let is_parameter = node.op == Op::Parameter(index);
                program.constants.push(ConstantUse {
                    index,
                    element: node.element,
                    length: node.volume(),
                    is_parameter,
                });
            }
            let state = inlining.states[id.0];
            let step = match (transforms.remove(&id), inlining.dense_input(id)) {
                _ if !state.is_stored => continue,
                (Some(transform), _) => {
                    program.transforms.push(transform);
                    Step::Transform { index: program.transforms.len() - 1, output: id }
                }
                (None, Some(index)) => {
                    program.places.insert(id, Place::Input(index));
                    continue;
                }
                (None, None) => program.map_step(&inlining.computing(id), Destination::Stored(id)),
            };
            program.steps.push((state.scope, step));
        }
        program.steps.sort_by_key(|&(scope, _)| scope);
        for &output in outputs {
            program.add_output(inlining, output);
        }
        program.allocate_scratch(inlining);
        program
    }

    /// Has each transform run through memory in the opposite direction to the step after it. Map kernels run forwards.
    fn alternate_directions(&mut self) {
        let mut is_reversed = true;
        for (_, step) in self.steps.iter().rev() {
            is_reversed = !is_reversed && matches!(step, Step::Transform { .. });
            if let Step::Transform { index, .. } = *step {
                self.transforms[index].problem.fusion.is_reversed = is_reversed;
            }
        }
    }

    pub(super) fn map_step(&mut self, expression: &ArrayExpression, destination: Destination) -> Step {
        self.kernels.push(MapKernel::of(expression));
        Step::Map { kernel: self.kernels.len() - 1, sources: expression.sources(), destination }
    }

    fn add_output(&mut self, inlining: &Inlining, id: NodeId) {
        let node = inlining.graph.node(id);
        let output = self.outputs.len();
        let sums_items = node.op == Op::SumItems;
        self.outputs.push(Output { element: node.element, length: node.volume(), sums_items });
        // The unmarked results are written to the output, and then marked in place.
        self.places.extend(node.unmarked().map(|unmarked| (unmarked, Place::Output(output))));
        let writes_node = |step: &Step| matches!(step, Step::Transform { output, .. } if *output == id);
        if self.steps_of(Scope::Item).any(writes_node) && !self.places.contains_key(&id) {
            self.places.insert(id, Place::Output(output));
            return;
        }
        if !sums_items {
            let step = self.map_step(&inlining.reading(id), Destination::Output(output));
            return self.steps.push((Scope::Item, step));
        }
        let copy = self.map_step(&inlining.reading(node.operands[0]), Destination::Stored(id));
        self.kernels.push(MapKernel::accumulation(node));
        let kernel = self.kernels.len() - 1;
        let partial_sums_offset = self.partial_sum_bytes;
        self.partial_sum_bytes += padded_bytes(inlining, id);
        let sum = Step::SumItems { kernel, items: id, output, partial_sums_offset };
        self.steps.extend([copy, sum].map(|step| (Scope::Item, step)));
    }
}

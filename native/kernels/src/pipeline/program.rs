//! Cuts a graph into steps, and gives the arrays between them scratch by their lifetimes.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use super::generator::{Source, accumulation_kernel, node_kernel};
use super::graph::Op;
use super::inlining::{self, NodeSchedule};
use super::{Call, ElementType, Graph, Input, NodeId, TransformNode};
use crate::Precision;
use crate::ir::Kernel;

/// The most elements in a node, and in a launch. Their indices have 31 bits.
pub(super) const MAX_ELEMENTS: usize = (1 << 31) - 1;

/// The alignment of each array in scratch, which is that of the widest element.
const ALIGNMENT: usize = 16;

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

/// A kernel in which each thread computes one element.
pub struct MapKernel {
    /// The code.
    pub kernel: Kernel,
    /// The functions that the code has inlined.
    pub calls: Vec<Call>,
    /// The count of elements that it writes for an item.
    pub length: usize,
    /// The size of those elements.
    pub bytes: usize,
    description: String,
}

/// A transform between two row-major arrays.
pub struct TransformStep {
    /// The kind of transform, and its axes.
    pub transform: TransformNode,
    /// The floating-point format.
    pub precision: Precision,
    /// The dimensions of the samples, which are the result of an inverse transform.
    pub dimensions: Vec<usize>,
    /// Whether every item has its own transform.
    pub is_per_item: bool,
}

pub(super) enum Step {
    Map {
        kernel: usize,
        sources: Vec<Source>,
        /// The stored nodes of which each thread reads only the element with its own index.
        read_elementwise: Vec<NodeId>,
        destination: Destination,
    },
    Transform {
        index: usize,
        input: NodeId,
        output: NodeId,
    },
    /// Adds the items of a node, which it overwrites, to the output with that index.
    SumItems {
        kernel: usize,
        items: NodeId,
        output: usize,
        partial_sums_offset: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Destination {
    Stored(NodeId),
    Output(usize),
}

/// The memory that holds a stored node.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// The input with this index, which a transform reads directly.
    Input(usize),
    /// The output with this index, which a transform writes directly.
    Output(usize),
    /// The byte offset in the scratch that all items share.
    Invariant(usize),
    /// The byte offset in a slice's scratch is this value times the slice's count of items.
    PerItem(usize),
}

/// A graph that is ready to be compiled for any device.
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
    /// The scratch for each item of a slice.
    pub item_bytes: usize,
    /// The steps that depend on no input.
    pub(super) invariant_steps: Vec<Step>,
    pub(super) item_steps: Vec<Step>,
    pub(super) places: HashMap<NodeId, Place>,
    /// For each input that an output may overwrite, the place of its copy.
    pub(super) input_copies: Vec<Option<Place>>,
    pub(super) invariant_node_bytes: usize,
    /// The size of one partial sum of each output that sums the items.
    pub(super) partial_sum_bytes: usize,
}

impl Program {
    /// The program that computes `outputs`. It fails with the dimensions of a node that has too many elements.
    pub fn new(graph: &Graph, outputs: &[NodeId]) -> Result<Self, Vec<usize>> {
        let schedules = &inlining::choose(graph, outputs);
        let live_nodes = || {
            schedules.iter().enumerate().filter_map(|(index, schedule)| Some((NodeId(index), (*schedule)?)))
        };
        if let Some((id, _)) = live_nodes().find(|&(id, _)| graph.node(id).volume() > MAX_ELEMENTS) {
            return Err(graph.dimensions(id));
        }

        let mut program = Self { inputs: graph.inputs.clone(), ..Self::default() };
        for node in live_nodes().map(|(id, _)| graph.node(id)) {
            if let Op::Constant(index) | Op::Parameter(index) = node.op {
                let is_parameter = node.op == Op::Parameter(index);
                program.constants.push(ConstantUse {
                    index,
                    element: node.element,
                    length: node.volume(),
                    is_parameter,
                });
            }
        }
        for (id, schedule) in live_nodes().filter(|(_, schedule)| schedule.is_stored) {
            let step = match &graph.node(id).op {
                &Op::Input(index) if graph.inputs[index].view.is_dense() => {
                    program.places.insert(id, Place::Input(index));
                    continue;
                }
                Op::Transform(transform) => program.transform_step(graph, id, transform, schedule),
                _ => program.map_step(graph, schedules, id, Destination::Stored(id)),
            };
            if schedule.is_per_item { &mut program.item_steps } else { &mut program.invariant_steps }
                .push(step);
        }
        for &output in outputs {
            program.add_output(graph, schedules, output);
        }
        program.allocate_scratch(graph);
        Ok(program)
    }

    /// The most items in a slice whose kernels can index their elements.
    pub fn max_slice_items(&self) -> usize {
        MAX_ELEMENTS / self.kernels.iter().map(|kernel| kernel.length).fold(1, usize::max)
    }

    /// Whether an output is a sum over the items, whose slices must then run in order.
    pub fn sums_items(&self) -> bool {
        self.partial_sum_bytes > 0
    }

    /// The alignment in bytes that a GPU needs of a call's arrays. A transform accesses them as complex numbers.
    pub fn array_alignment(&self) -> usize {
        let is_input_or_output = |id: &NodeId| matches!(self.places[id], Place::Input(_) | Place::Output(_));
        let alignment = |step: &Step| match step {
            Step::Transform { index, input, output }
                if is_input_or_output(input) || is_input_or_output(output) =>
            {
                self.transforms[*index].precision.complex_bytes()
            }
            _ => 1,
        };
        self.item_steps.iter().map(alignment).fold(1, usize::max)
    }

    fn map_step(
        &mut self,
        graph: &Graph,
        schedules: &[Option<NodeSchedule>],
        id: NodeId,
        destination: Destination,
    ) -> Step {
        let computes_stored_node = matches!(destination, Destination::Stored(stored) if stored == id);
        let generated = node_kernel(graph, schedules, id, !computes_stored_node);
        let description =
            if generated.operations.is_empty() { "Copy".to_owned() } else { generated.operations.join(", ") };
        let kernel = self.add_kernel(graph, id, generated.kernel, generated.calls, description);
        Step::Map {
            kernel,
            sources: generated.sources,
            read_elementwise: generated.read_elementwise,
            destination,
        }
    }

    fn transform_step(
        &mut self,
        graph: &Graph,
        id: NodeId,
        transform: &TransformNode,
        schedule: NodeSchedule,
    ) -> Step {
        let input = graph.node(id).operands[0];
        self.transforms.push(TransformStep {
            transform: transform.clone(),
            precision: graph.element(id).precision(),
            dimensions: graph.dimensions(if transform.is_inverse { id } else { input }),
            is_per_item: schedule.is_per_item,
        });
        Step::Transform { index: self.transforms.len() - 1, input, output: id }
    }

    fn add_output(&mut self, graph: &Graph, schedules: &[Option<NodeSchedule>], id: NodeId) {
        let node = graph.node(id);
        let output = self.outputs.len();
        let sums_items = node.op == Op::SumItems;
        self.outputs.push(Output { element: node.element, length: node.volume(), sums_items });
        let is_per_item = schedules[id.0].is_some_and(|schedule| schedule.is_per_item);
        if matches!(node.op, Op::Transform(_)) && is_per_item && !self.places.contains_key(&id) {
            self.places.insert(id, Place::Output(output));
            return;
        }
        if !sums_items {
            let step = self.map_step(graph, schedules, id, Destination::Output(output));
            return self.item_steps.push(step);
        }
        let copy = self.map_step(graph, schedules, node.operands[0], Destination::Stored(id));
        let kernel = self.add_kernel(
            graph,
            id,
            accumulation_kernel(node.element, node.volume()),
            Vec::new(),
            "SumItems".to_owned(),
        );
        let partial_sums_offset = self.partial_sum_bytes;
        self.partial_sum_bytes += padded_bytes(graph, id);
        self.item_steps.extend([copy, Step::SumItems { kernel, items: id, output, partial_sums_offset }]);
    }

    fn add_kernel(
        &mut self,
        graph: &Graph,
        id: NodeId,
        kernel: Kernel,
        calls: Vec<Call>,
        description: String,
    ) -> usize {
        let length = graph.node(id).volume();
        self.kernels.push(MapKernel {
            kernel,
            calls,
            length,
            bytes: length * graph.element(id).bytes(),
            description,
        });
        self.kernels.len() - 1
    }

    fn allocate_scratch(&mut self, graph: &Graph) {
        let mut shared = Arena::default();
        let mut per_item = Arena::default();
        for input in &self.inputs {
            let bytes = input.view.volume() * input.element.bytes();
            let has_same_size =
                |output: &Output| !output.sums_items && output.length * output.element.bytes() == bytes;
            let may_be_overwritten = input.view.is_dense() && self.outputs.iter().any(has_same_size);
            let copy =
                may_be_overwritten.then(|| per_item.allocate(bytes.next_multiple_of(ALIGNMENT), usize::MAX));
            self.input_copies.push(copy.map(Place::PerItem));
        }

        let steps = || self.invariant_steps.iter().chain(&self.item_steps).enumerate();
        let mut last_uses = HashMap::new();
        for (position, step) in steps() {
            last_uses.extend(step.sources().into_iter().map(|source| (source, position)));
        }
        for (position, step) in steps() {
            // A transform may have an output as its place. A sum that is listed twice is written twice, to one place.
            let Some(id) = step.stored_result().filter(|id| !self.places.contains_key(id)) else { continue };
            let is_shared = position < self.invariant_steps.len();
            let arena = if is_shared { &mut shared } else { &mut per_item };
            arena.free_before(position);
            let last_use = last_uses.get(&Source::Stored(id)).copied().unwrap_or(position);
            let offset_if_last_use = |source: NodeId| match self.places[&source] {
                Place::Invariant(offset) | Place::PerItem(offset) => {
                    (last_uses[&Source::Stored(source)] == position).then_some(offset)
                }
                Place::Input(_) | Place::Output(_) => None,
            };
            let offset = match step.replaceable_sources(graph, id).into_iter().find_map(offset_if_last_use) {
                Some(offset) => arena.reuse(offset, last_use),
                None => arena.allocate(padded_bytes(graph, id), last_use),
            };
            self.places.insert(id, if is_shared { Place::Invariant(offset) } else { Place::PerItem(offset) });
        }
        self.invariant_node_bytes = shared.size;
        self.item_bytes = per_item.size;
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |step: &Step| match *step {
            Step::Map { kernel, .. } | Step::SumItems { kernel, .. } => {
                let MapKernel { description, length, .. } = &self.kernels[kernel];
                format!("{description} into {length} values")
            }
            Step::Transform { index, .. } => {
                let TransformStep { transform, dimensions, .. } = &self.transforms[index];
                let direction = if transform.is_inverse { "inverse " } else { "" };
                format!("{direction}{} of {dimensions:?} along axes {:?}", transform.forward, transform.axes)
            }
        };
        let shared =
            self.invariant_steps.iter().map(|step| format!("once for all items, {}", describe(step)));
        formatter
            .write_str(&Vec::from_iter(shared.chain(self.item_steps.iter().map(describe))).join("; then "))
    }
}

impl Step {
    fn sources(&self) -> Vec<Source> {
        match *self {
            Self::Map { ref sources, .. } => sources.clone(),
            Self::Transform { input, .. } => vec![Source::Stored(input)],
            Self::SumItems { items, .. } => vec![Source::Stored(items)],
        }
    }

    /// The sources that the step could overwrite with its `result` as it runs.
    fn replaceable_sources(&self, graph: &Graph, result: NodeId) -> Vec<NodeId> {
        let candidates = match self {
            Self::Map { read_elementwise, .. } => read_elementwise.clone(),
            Self::Transform { input, .. } => vec![*input],
            Self::SumItems { .. } => Vec::new(),
        };
        let has_same_element_size =
            |&source: &NodeId| graph.element(source).bytes() == graph.element(result).bytes();
        candidates.into_iter().filter(has_same_element_size).collect()
    }

    fn stored_result(&self) -> Option<NodeId> {
        match *self {
            Self::Map { destination: Destination::Stored(id), .. } | Self::Transform { output: id, .. } => {
                Some(id)
            }
            _ => None,
        }
    }
}

fn padded_bytes(graph: &Graph, id: NodeId) -> usize {
    (graph.node(id).volume() * graph.element(id).bytes()).next_multiple_of(ALIGNMENT)
}

/// A first-fit allocator of scratch.
#[derive(Default)]
struct Arena {
    /// The arrays that are in use, in the order of their addresses.
    live: Vec<Allocation>,
    size: usize,
}

struct Allocation {
    bytes: Range<usize>,
    /// The position of the last step that reads the array.
    last_use: usize,
}

impl Arena {
    fn free_before(&mut self, position: usize) {
        self.live.retain(|allocation| allocation.last_use >= position);
    }

    /// Keeps the array at `offset` for a later use, and gives that offset.
    fn reuse(&mut self, offset: usize, last_use: usize) -> usize {
        let allocation = self.live.iter_mut().find(|allocation| allocation.bytes.start == offset);
        allocation.expect("a step's sources are live").last_use = last_use;
        offset
    }

    fn allocate(&mut self, bytes: usize, last_use: usize) -> usize {
        let gap_start =
            |index: usize| index.checked_sub(1).map_or(0, |previous| self.live[previous].bytes.end);
        let fits = |&index: &usize| gap_start(index) + bytes <= self.live[index].bytes.start;
        let index = (0..self.live.len()).find(fits).unwrap_or(self.live.len());
        let start = gap_start(index);
        self.live.insert(index, Allocation { bytes: start..start + bytes, last_use });
        self.size = self.size.max(start + bytes);
        start
    }
}

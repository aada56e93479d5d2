//! Generates the kernels of a pipeline, in which each thread computes one element.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::element::Value;
use super::function::{Call, Pointwise};
use super::graph::{Node, Op};
use super::inlining::{LOAD_COST, MAX_KERNEL_COST, NodeSchedule, level_terms};
use super::{Binary, ElementType, Graph, NodeId, PadMode};
use crate::ir::{BlockShape, Builder, Int, Kernel, Pointer, Predicate, Space};
use crate::{Precision, View};

/// Threads per block.
pub const THREADS: usize = 256;

/// The most arguments of a kernel: a count, a destination, and at most two for each source.
pub const MAX_ARGUMENTS: usize = 2 + 2 * MAX_KERNEL_COST / LOAD_COST;

/// What a kernel gets after its count of elements and its destination.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// The address of a stored node.
    Stored(NodeId),
    /// The address of the first element of the input with this index.
    Input(usize),
    /// The address of the constant with this index.
    Constant(usize),
    /// The bits of a real or integer parameter, or of one part of a complex one.
    Parameter { index: usize, part: usize },
}

/// A kernel that writes one node.
pub(super) struct Generated {
    pub kernel: Kernel,
    pub sources: Vec<Source>,
    /// The stored nodes of which each thread reads only the element with its own index.
    pub read_elementwise: Vec<NodeId>,
    pub calls: Vec<Call>,
    /// The names of the operations that it does.
    pub operations: Vec<String>,
}

/// The kernel that writes `target`. If that node is stored, the kernel loads it only with `may_load_target`.
pub(super) fn node_kernel(
    graph: &Graph,
    schedules: &[Option<NodeSchedule>],
    target: NodeId,
    may_load_target: bool,
) -> Generated {
    let node = graph.node(target);
    let (mut code, index, is_in_bounds) = start_kernel(node.element.precision());
    let destination = code.pointer_parameter(Space::Global);
    let (item, linear) = code.div_rem(index, node.volume());
    let position = Position::from_linear(&mut code, linear, &node.dimensions);
    let mut generator = Generator {
        graph,
        schedules,
        code,
        element: ThreadElement { index, item, linear, item_length: node.volume() },
        sources: Vec::new(),
        read_at_other_indices: HashSet::new(),
        calls: Vec::new(),
        pointers: HashMap::new(),
        values: HashMap::new(),
        operations: Vec::new(),
    };
    let value =
        if may_load_target { generator.value(target, &position) } else { generator.compute(node, &position) };

    let Generator { mut code, sources, read_at_other_indices, calls, operations, .. } = generator;
    let read_elementwise = Vec::from_iter(sources.iter().filter_map(|source| match *source {
        Source::Stored(id) if !read_at_other_indices.contains(source) => Some(id),
        _ => None,
    }));
    let pointer = code.advance(destination, index, node.element.bytes());
    node.element.store(&mut code, pointer, value, is_in_bounds);
    Generated {
        kernel: code.finish("warpfft_pipeline".to_owned()),
        sources,
        read_elementwise,
        calls,
        operations,
    }
}

/// The kernel that adds arrays of `volume` elements to others, in place. Its arguments are the count of elements in
/// all the sums, the first sum, the first addend, and the distance between consecutive ones, counted in arrays.
pub(super) fn accumulation_kernel(element: ElementType, volume: usize) -> Kernel {
    let (mut code, index, is_in_bounds) = start_kernel(element.precision());
    let starts = code.pointer_parameters::<2>(Space::Global);
    let distance = code.int_parameter();
    let (pair, linear) = code.div_rem(index, volume);
    let array = code.int_mul(pair, distance);
    let offset = code.mul_const_add(array, volume, linear);
    let [sum, addend] = starts.map(|start| code.advance(start, offset, element.bytes()));
    let [first, second] = [sum, addend].map(|pointer| element.load(&mut code, pointer));
    let total = Binary::Add.emit(&mut code, first, second);
    element.store(&mut code, sum, total, is_in_bounds);
    code.finish("warpfft_accumulate".to_owned())
}

/// Starts a kernel whose first argument is its count of elements. Gives the thread's element, and whether that exists.
fn start_kernel(precision: Precision) -> (Builder, Int, Predicate) {
    let mut code =
        Builder::new(precision, BlockShape { threads: THREADS, shared_bytes: 0, resident_blocks: 1 });
    let count = code.int_parameter();
    let block = code.block();
    let thread = code.thread();
    let index = code.mul_const_add(block, THREADS, thread);
    let (index, is_in_bounds) = code.clamp_index(index, count);
    (code, index, is_in_bounds)
}

/// An element of an item, in two forms. Dead code elimination drops the arithmetic of a form that is not used.
#[derive(Clone)]
struct Position {
    coordinates: Vec<Int>,
    /// The row-major index.
    linear: Int,
}

impl Position {
    fn from_linear(code: &mut Builder, linear: Int, dimensions: &[usize]) -> Self {
        let mut rest = linear;
        let mut coordinates = vec![linear; dimensions.len()];
        for (axis, &count) in dimensions.iter().enumerate().rev() {
            (rest, coordinates[axis]) = if axis == 0 { (rest, rest) } else { code.div_rem(rest, count) };
        }
        Self { coordinates, linear }
    }

    fn from_coordinates(code: &mut Builder, coordinates: Vec<Int>, dimensions: &[usize]) -> Self {
        let zero = code.int(0);
        let linear = (coordinates.iter().zip(dimensions))
            .fold(zero, |outer, (&coordinate, &count)| code.mul_const_add(outer, count, coordinate));
        Self { coordinates, linear }
    }
}

/// The element that a thread writes. Its `index` in the launch is `item` times `item_length`, plus `linear`.
struct ThreadElement {
    index: Int,
    item: Int,
    linear: Int,
    item_length: usize,
}

struct Generator<'a> {
    graph: &'a Graph,
    schedules: &'a [Option<NodeSchedule>],
    code: Builder,
    element: ThreadElement,
    sources: Vec<Source>,
    /// The sources of which a thread reads an element with another index than its own.
    read_at_other_indices: HashSet<Source>,
    calls: Vec<Call>,
    pointers: HashMap<Source, Pointer>,
    /// The elements that have been computed, by their node and their row-major index.
    values: HashMap<(NodeId, Int), Value>,
    operations: Vec<String>,
}

impl Generator<'_> {
    /// One element of a node, from memory if the node is stored.
    fn value(&mut self, id: NodeId, position: &Position) -> Value {
        let node = self.graph.node(id);
        let index = if node.dimensions.is_empty() { self.code.int(0) } else { position.linear };
        if let Some(&value) = self.values.get(&(id, index)) {
            return value;
        }
        let schedule = self.schedules[id.0].expect("an operand is live");
        let value = if schedule.is_stored {
            let distance = if schedule.is_per_item { node.volume() } else { 0 };
            self.load_dense(Source::Stored(id), node, distance, position)
        } else {
            self.compute(node, position)
        };
        self.values.insert((id, index), value);
        value
    }

    fn compute(&mut self, node: &Node, position: &Position) -> Value {
        self.note_operation(&node.op);
        let element = node.element;
        match node.op {
            Op::Input(index) => self.load_input(index, node, position),
            Op::Constant(index) => self.load_dense(Source::Constant(index), node, 0, position),
            Op::Parameter(index) => self.parameter(index, element),
            Op::Literal { real, imaginary } => {
                element.literal(&mut self.code, f64::from_bits(real), f64::from_bits(imaginary))
            }
            Op::Range => Value::Integer(position.linear),
            Op::Cast => self.pointwise(node, Pointwise::Cast(element), position),
            Op::Unary(operation) => self.pointwise(node, Pointwise::Unary(operation), position),
            Op::Binary(operation) => self.pointwise(node, Pointwise::Binary(operation), position),
            Op::Where => self.choice(node, position),
            Op::ReduceLevel(operation) => {
                self.reduce(node, operation, position, 0..level_terms(self.graph, node))
            }
            Op::Transform(_) | Op::SumItems => unreachable!("these nodes are never inlined"),
            _ => self.view(node, position),
        }
    }

    fn pointwise(&mut self, node: &Node, operation: Pointwise, position: &Position) -> Value {
        let operands = self.broadcast_operands(node, position);
        let types = Vec::from_iter(node.operands.iter().map(|&operand| self.graph.element(operand)));
        self.apply(operation, &types, &operands)
    }

    fn choice(&mut self, node: &Node, position: &Position) -> Value {
        let [Value::Bool(flag), a, b] = self.broadcast_operands(node, position)[..] else {
            panic!("a choice has a condition and two values")
        };
        self.code.with_precision(node.element.precision(), |code| Value::select(code, flag, a, b))
    }

    fn apply(&mut self, operation: Pointwise, types: &[ElementType], operands: &[Value]) -> Value {
        let result = operation.emit(&mut self.code, types[types.len() - 1], operands);
        self.calls.extend(Call::new(operation, types, operands, result));
        result
    }

    /// An element of a node that moves its operand's elements and computes nothing.
    fn view(&mut self, node: &Node, position: &Position) -> Value {
        let operand = node.operands[0];
        let dimensions = &self.graph.node(operand).dimensions;
        let mut at = position.coordinates.clone();
        let mut exists = Predicate::Always;
        let code = &mut self.code;
        match node.op {
            Op::Reshape => {
                let position = Position::from_linear(code, position.linear, dimensions);
                return self.value(operand, &position);
            }
            Op::Transpose(ref axes) => {
                axes.iter().zip(&position.coordinates).for_each(|(&axis, &coordinate)| at[axis] = coordinate);
            }
            Op::Slice { axis, start, step } => {
                let distance = code.mul_const(at[axis], step.unsigned_abs());
                let start = code.int(start);
                at[axis] =
                    if step < 0 { code.int_sub(start, distance) } else { code.int_add(start, distance) };
            }
            Op::Pad { axis, before, mode } => {
                (at[axis], exists) = unpadded_index(code, at[axis], before, dimensions[axis], mode);
            }
            Op::Frames { hop } => {
                let sample = at.pop().expect("frames have two axes");
                let axis = at.len() - 1;
                at[axis] = code.mul_const_add(at[axis], hop, sample);
            }
            Op::Concatenate { axis } => return self.concatenated(node, axis, position),
            Op::Take => at = self.taken_coordinates(node, position),
            Op::Overlap { hop } => {
                let [.., frames, length] = dimensions[..] else { panic!("frames have two axes") };
                let [.., term, time] = &mut at[..] else { panic!("frames have two axes") };
                let latest = code.div_const(*time, hop);
                let latest = at_most(code, latest, frames - 1);
                let is_before_start = code.less_than(latest, *term);
                let frame = code.saturating_sub(latest, *term);
                let start = code.mul_const(frame, hop);
                let sample = code.int_sub(*time, start);
                let has_frame = code.not(is_before_start);
                let has_sample = code.below(sample, length);
                exists = code.and(has_frame, has_sample);
                *term = frame;
                *time = at_most(code, sample, length - 1);
            }
            _ => unreachable!("{:?} is not a view", node.op),
        }
        let value = self.value_at(operand, at);
        self.zero_unless(exists, node.element, value)
    }

    fn concatenated(&mut self, node: &Node, axis: usize, position: &Position) -> Value {
        let [first, second] = node.operands[..] else { panic!("a concatenation has two operands") };
        let first_count = self.graph.node(first).dimensions[axis];
        let index = position.coordinates[axis];
        let mut at = position.coordinates.clone();
        at[axis] = at_most(&mut self.code, index, first_count - 1);
        let first = self.value_at(first, at.clone());
        let skipped = self.code.int(first_count);
        at[axis] = self.code.saturating_sub(index, skipped);
        let second = self.value_at(second, at);
        let is_first = self.code.below(index, first_count);
        self.code
            .with_precision(node.element.precision(), |code| Value::select(code, is_first, first, second))
    }

    fn taken_coordinates(&mut self, node: &Node, position: &Position) -> Vec<Int> {
        let Value::Integer(index) = self.broadcast(node.operands[1], node, position) else {
            panic!("indices are integers")
        };
        let dimensions = &self.graph.node(node.operands[0]).dimensions;
        let axis = dimensions.len() - 1;
        let is_negative = self.code.is_negative(index);
        let first = self.code.int(0);
        let index = self.code.select_int(is_negative, first, index);
        let mut at = broadcast_coordinates(&mut self.code, position, dimensions);
        at[axis] = at_most(&mut self.code, index, dimensions[axis] - 1);
        at
    }

    /// Combines some `terms` of an element of a [`Op::ReduceLevel`] in a binary tree.
    fn reduce(&mut self, node: &Node, operation: Binary, position: &Position, terms: Range<usize>) -> Value {
        if terms.len() > 1 {
            let middle = terms.start + terms.len().next_power_of_two() / 2;
            let halves = [terms.start..middle, middle..terms.end]
                .map(|half| self.reduce(node, operation, position, half));
            return self.apply(Pointwise::Binary(operation), &[node.element; 2], &halves);
        }
        let operand = node.operands[0];
        let count = self.graph.node(operand).dimensions[1];
        let mut at = position.coordinates.clone();
        let index = self.code.add_const(at[1], terms.start * node.dimensions[1]);
        at[1] = at_most(&mut self.code, index, count - 1);
        let value = self.value_at(operand, at);
        // Repeating the last element changes a sum, but not a minimum or a maximum.
        let counts = if operation == Binary::Add { self.code.below(index, count) } else { Predicate::Always };
        self.zero_unless(counts, node.element, value)
    }

    fn broadcast_operands(&mut self, node: &Node, position: &Position) -> Vec<Value> {
        node.operands.iter().map(|&operand| self.broadcast(operand, node, position)).collect()
    }

    /// The element of `operand` that broadcasting pairs with an element of `node`.
    fn broadcast(&mut self, operand: NodeId, node: &Node, position: &Position) -> Value {
        let dimensions = &self.graph.node(operand).dimensions;
        if *dimensions == node.dimensions {
            return self.value(operand, position);
        }
        let at = broadcast_coordinates(&mut self.code, position, dimensions);
        self.value_at(operand, at)
    }

    fn value_at(&mut self, id: NodeId, coordinates: Vec<Int>) -> Value {
        let position =
            Position::from_coordinates(&mut self.code, coordinates, &self.graph.node(id).dimensions);
        self.value(id, &position)
    }

    fn zero_unless(&mut self, exists: Predicate, element: ElementType, value: Value) -> Value {
        let zero = element.literal(&mut self.code, 0.0, 0.0);
        self.code.with_precision(element.precision(), |code| Value::select(code, exists, value, zero))
    }

    /// Loads from row-major items that are `distance` elements apart.
    fn load_dense(&mut self, source: Source, node: &Node, distance: usize, position: &Position) -> Value {
        let bytes = node.element.bytes();
        let start = self.pointer(source);
        let ThreadElement { index, item, linear, item_length } = self.element;
        let pointer = if position.linear == linear && distance == item_length {
            self.code.advance(start, index, bytes)
        } else {
            self.read_at_other_indices.insert(source);
            let item = self.code.advance(start, item, distance * bytes);
            self.code.advance(item, position.linear, bytes)
        };
        node.element.load(&mut self.code, pointer)
    }

    fn load_input(&mut self, index: usize, node: &Node, position: &Position) -> Value {
        let view = &self.graph.inputs[index].view;
        if view.extents == View::dense(&node.dimensions).extents {
            return self.load_dense(Source::Input(index), node, view.distance, position);
        }
        let bytes = node.element.bytes();
        let start = self.pointer(Source::Input(index));
        let item = self.code.advance(start, self.element.item, view.distance * bytes);
        let pointer = (position.coordinates.iter().zip(&view.extents))
            .fold(item, |pointer, (&coordinate, extent)| {
                self.code.advance(pointer, coordinate, extent.stride * bytes)
            });
        node.element.load(&mut self.code, pointer)
    }

    fn pointer(&mut self, source: Source) -> Pointer {
        *self.pointers.entry(source).or_insert_with(|| {
            self.sources.push(source);
            // The kernel's result may overwrite a stored node.
            let space = if let Source::Stored(_) = source { Space::Global } else { Space::ReadOnly };
            self.code.pointer_parameter(space)
        })
    }

    fn parameter(&mut self, index: usize, element: ElementType) -> Value {
        let parts = element.bytes() / element.scalar_bytes();
        self.sources.extend((0..parts).map(|part| Source::Parameter { index, part }));
        element.parameter(&mut self.code)
    }

    fn note_operation(&mut self, op: &Op) {
        let name = match op {
            Op::Input(_) | Op::Constant(_) | Op::Parameter(_) | Op::Literal { .. } | Op::Reshape => return,
            Op::Unary(operation) => format!("{operation:?}"),
            Op::Binary(operation) => format!("{operation:?}"),
            Op::ReduceLevel(operation) => format!("Reduce by {operation:?}"),
            other => format!("{other:?}").chars().take_while(char::is_ascii_alphanumeric).collect(),
        };
        // The generator works from the result back to the sources.
        self.operations.retain(|earlier| *earlier != name);
        self.operations.insert(0, name);
    }
}

fn at_most(code: &mut Builder, index: Int, limit: usize) -> Int {
    let limit = code.int(limit);
    code.int_min(index, limit)
}

/// The coordinates in an array of `dimensions` that is broadcast to the array of `position`.
fn broadcast_coordinates(code: &mut Builder, position: &Position, dimensions: &[usize]) -> Vec<Int> {
    let trailing = &position.coordinates[position.coordinates.len() - dimensions.len()..];
    let zero = code.int(0);
    trailing
        .iter()
        .zip(dimensions)
        .map(|(&coordinate, &count)| if count == 1 { zero } else { coordinate })
        .collect()
}

/// The index among `length` elements that `index` of the padded axis repeats, and whether it is not one of the zeros.
fn unpadded_index(
    code: &mut Builder,
    index: Int,
    before: usize,
    length: usize,
    mode: PadMode,
) -> (Int, Predicate) {
    let Some(period) = mode.period(length) else {
        let skipped = code.int(before);
        let shifted = code.saturating_sub(index, skipped);
        let has_started = code.at_least(index, before);
        let has_not_ended = code.below(shifted, length);
        let exists =
            if mode == PadMode::Zero { code.and(has_started, has_not_ended) } else { Predicate::Always };
        return (at_most(code, shifted, length - 1), exists);
    };
    let shifted = code.add_const(index, (period - before % period) % period);
    let phase = code.rem_const(shifted, period);
    if mode == PadMode::Wrap {
        return (phase, Predicate::Always);
    }
    let end = code.int(if mode == PadMode::Reflect { period } else { period - 1 });
    let mirrored = code.int_sub(end, phase);
    (code.int_min(phase, mirrored), Predicate::Always)
}

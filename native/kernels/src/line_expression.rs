//! An expression that a transform's kernel computes for each element of its lines.

use std::sync::Arc;

use crate::graph::{
    Addressing, ArrayExpression, ArrayLoad, Bindings, ElementType, Evaluator, Graph, Node, NodeId, Op,
    PlacedValue, Position, Value,
};
use crate::ir::{Affine, BlockShape, Builder, Int, Kernel, Predicate, Space};

/// An array that all items share is taken to be in the L2 cache, up to this size.
const MAX_CACHED_BYTES: usize = 4 << 20;

/// The part of a graph that is fused into a transform along one axis.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LineExpression {
    pub(crate) expression: Arc<ArrayExpression>,
    axis: usize,
    pub(crate) cost: Arc<ElementCost>,
}

/// What an expression costs for each element of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ElementCost {
    pub instructions: usize,
    /// The instructions that a thread runs once, however many elements it has.
    pub setup_instructions: usize,
    /// The registers that a thread needs for loads that it issues early.
    pub registers: usize,
    /// The bytes that are loaded for each element.
    pub loaded_bytes: usize,
    /// The part of those bytes that is expected to miss the L2 cache.
    pub uncached_bytes: usize,
}

/// An element of one of a launch's lines.
pub(crate) struct LineIndex {
    /// The launch's first item.
    pub first_item: Int,
    /// The line's row-major index in the launch, over the items and every axis but the transform's.
    pub line_number: Affine,
    /// The index along the line. One that is out of range counts as the nearest that is not.
    pub along_line: Affine,
}

/// The result of an expression for one element of a line.
pub(crate) struct Evaluation {
    pub item: Int,
    pub result: PlacedValue,
    /// Whether every operand of an [`Op::ZeroIfNotFinite`] was finite.
    pub were_finite: Predicate,
    pub accesses: Vec<ArrayLoad>,
}

impl LineExpression {
    pub(crate) fn new(expression: ArrayExpression, axis: usize) -> Self {
        let unmeasured = Self { expression: Arc::new(expression), axis, cost: Arc::default() };
        Self { cost: Arc::new(unmeasured.measure()), ..unmeasured }
    }

    /// The expression that `build` makes from a 1-D line of `count` elements.
    pub(crate) fn of_line(
        element: ElementType,
        count: usize,
        build: impl FnOnce(&mut Graph, NodeId) -> NodeId,
    ) -> Self {
        Self::of_arrays(|graph| {
            let line = graph.line(element, &[count]);
            build(graph, line)
        })
    }

    /// The 1-D expression that `build` makes, which may load all its own operands.
    pub(crate) fn of_arrays(build: impl FnOnce(&mut Graph) -> NodeId) -> Self {
        let mut graph = Graph::default();
        let root = build(&mut graph);
        Self::new(ArrayExpression::new(&graph, root, &|_| None), 0)
    }

    /// The expression's [`Op::Line`]. A prologue that has none loads all its own operands.
    pub(crate) fn line(&self) -> Option<&Node> {
        self.expression.nodes.iter().find(|node| node.op == Op::Line)
    }

    /// The nodes that the kernel computes once for each line, and binds before it evaluates the others.
    pub(crate) fn whole_line_nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.expression.enumerate().filter(|(_, node)| matches!(node.op, Op::LineElement(_) | Op::LineSum))
    }

    pub(crate) fn has_line_sum(&self) -> bool {
        self.expression.nodes.iter().any(|node| node.op == Op::LineSum)
    }

    /// The bytes of an array's node that one element of a line has to fetch from global memory.
    pub(crate) fn uncached_bytes(&self, node: &Node) -> usize {
        let Op::Array { view, .. } = &node.op else { return 0 };
        let bytes = match view.distance {
            0 => Some(view.volume() * node.element.bytes()).filter(|&bytes| bytes > MAX_CACHED_BYTES),
            distance => Some(view.volume().min(distance) * node.element.bytes()),
        };
        let elements: usize = self.dimensions().iter().product();
        (bytes.unwrap_or(0) + elements / 2) / elements
    }

    /// Emits the element of the node `target` for one element of a line, whose [`Op::Line`] has `line_value`.
    pub(crate) fn evaluate(
        &self,
        code: &mut Builder,
        bindings: &Bindings,
        index: &LineIndex,
        line_value: Value,
        target: NodeId,
    ) -> Evaluation {
        let dimensions = self.dimensions();
        let mut coordinates = vec![index.along_line.clamped(code, dimensions[self.axis]); dimensions.len()];
        let mut rest = index.line_number.clone();
        for (axis, &count) in dimensions.iter().enumerate().rev().filter(|&(axis, _)| axis != self.axis) {
            (rest, coordinates[axis]) = rest.div_rem(code, count);
        }
        let item = rest.plus(&Affine::of(code, index.first_item)).register(code);
        let position = Position::from_coordinates(coordinates, dimensions);

        let mut evaluator = Evaluator::new(&self.expression, bindings, code, item, Addressing::Paired);
        let line = PlacedValue { value: line_value, position, exists: Predicate::Always };
        let result = if self.line().is_some() {
            evaluator.follow_line(&line, target)
        } else {
            PlacedValue { value: evaluator.value(target, &line.position), ..line }
        };
        Evaluation { item, result, were_finite: evaluator.were_finite, accesses: evaluator.accesses }
    }

    /// The dimensions of the array whose lines are transformed.
    fn dimensions(&self) -> &[usize] {
        &self.line().unwrap_or(self.expression.result()).dimensions
    }

    /// Compares the code for two elements with that for four, which leaves out what a thread computes only once.
    fn measure(&self) -> ElementCost {
        let [two, four] = [2, 4].map(|elements| self.kernel_for_first(elements));
        let per_element = |total: fn(&Kernel) -> usize| total(&four).saturating_sub(total(&two)).div_ceil(2);
        let instructions = per_element(Kernel::arithmetic_instructions);
        ElementCost {
            instructions,
            setup_instructions: two.arithmetic_instructions().saturating_sub(2 * instructions),
            registers: four.hoisted_registers(),
            loaded_bytes: per_element(Kernel::loaded_bytes),
            uncached_bytes: self.expression.nodes.iter().map(|node| self.uncached_bytes(node)).sum(),
        }
    }

    /// A kernel that is only counted, and evaluates up to 4 consecutive `elements` in each thread.
    fn kernel_for_first(&self, elements: usize) -> Kernel {
        let result_type = self.expression.result().element;
        let line_type = self.line().map_or(result_type, |line| line.element);
        let threads = (self.dimensions()[self.axis] / 4).max(1);
        let mut builder =
            Builder::new(line_type.precision(), BlockShape { threads, shared_bytes: 0, resident_blocks: 1 });
        let code = &mut builder;
        let mut bindings = self.expression.declare(code, Space::ReadOnly);
        for (id, node) in self.whole_line_nodes() {
            bindings.values.insert(id, node.element.parameter(code));
        }
        let first_item = code.int_parameter();
        let line_number = code.block();
        let thread = code.thread();
        let destination = code.pointer_parameter(Space::Global);
        for element in 0..elements {
            let along_line = Affine::of(code, thread).times(4).plus_constant(element);
            let index = LineIndex { first_item, line_number: Affine::of(code, line_number), along_line };
            let line_value = line_type.parameter(code);
            let PlacedValue { value, position, exists } =
                self.evaluate(code, &bindings, &index, line_value, self.expression.root()).result;
            let pointer = position.linear.address(code, destination, result_type.bytes());
            result_type.store(code, pointer, value, exists);
        }
        builder.finish(String::new())
    }
}

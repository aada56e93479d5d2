//! Graphs of array operations, which are all that a pipeline does, and all that is fused into a transform. A node is an
//! array with the shape of one item, and follows its operands.
//!
//! A [`Graph`] has a small set of primitive nodes, in which the composite operations are written. The part of a graph
//! that one kernel computes is an [`ArrayExpression`], and an [`Evaluator`] emits the instructions for its elements.
//!
//! The caller has checked shapes, types and axes, so that its errors can name the line that made the node. A method
//! here may panic on a graph that is not valid.

mod composite;
mod element;
mod evaluator;
mod expression;
mod function;
mod pointwise;
mod position;

use std::collections::HashMap;

pub use composite::Reduction;
pub use element::ElementType;
pub(crate) use element::Value;
pub(crate) use evaluator::{Addressing, ArrayLoad, Evaluator, PlacedValue, ThreadElement};
pub(crate) use expression::{ArrayExpression, Bindings, Leaf};
pub use function::{Call, FUNCTIONS, Function};
pub use pointwise::{Binary, Unary};
pub(crate) use position::Position;

use crate::{TransformKind, View};

/// The most elements in a node, and in a launch. Their indices have 31 bits.
pub(crate) const MAX_ELEMENTS: usize = (1 << 31) - 1;

/// A node, by its position in its [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) usize);

/// What lies beyond the ends of an axis, as in `numpy.pad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are those of the C# API")]
pub enum PadMode {
    Zero,
    Edge,
    Reflect,
    Symmetric,
    Wrap,
}

impl PadMode {
    /// The period of an axis of `length` elements that is extended in this mode, if it has one.
    pub(crate) fn period(self, length: usize) -> Option<usize> {
        match self {
            Self::Zero | Self::Edge => None,
            Self::Reflect => Some((2 * length - 2).max(1)),
            Self::Symmetric => Some(2 * length),
            Self::Wrap => Some(length),
        }
    }
}

/// Identifies an argument that a kernel needs for an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The address of a node that an earlier kernel has stored.
    Stored(NodeId),
    /// The address of the first element of the input with this index.
    Input(usize),
    /// The address of the constant with this index.
    Constant(usize),
    /// The bits of a real or integer parameter, or of one part of a complex one.
    Parameter {
        /// The parameter's index among the constants.
        index: usize,
        /// 1 for the imaginary part, else 0.
        part: usize,
    },
    /// The address of the 32-bit flag that [`Graph::zero_if_not_finite`] sets to 1 on a GPU.
    NonFiniteFlag,
}

/// An array that each call passes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// The type of the elements.
    pub element: ElementType,
    /// Where the items are in the array.
    pub view: View,
}

/// A transform along some axes of a node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TransformNode {
    /// The forward transform.
    pub forward: TransformKind,
    /// Whether the node undoes the forward transform.
    pub is_inverse: bool,
    /// The axes. Real samples have half their bins along the last one listed.
    pub axes: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// An array in memory. If all the items share it, the view's distance is 0.
    Array {
        source: Source,
        view: View,
    },
    /// The constant with this index, which is one number and is passed to kernels as an argument.
    Parameter(usize),
    /// The bits of the parts, as f64.
    Literal {
        real: u64,
        imaginary: u64,
    },
    Range,
    Cast,
    Unary(Unary),
    Binary(Binary),
    Where,
    Reshape,
    /// The operand's axis for each of the node's.
    Transpose(Vec<usize>),
    Slice {
        axis: usize,
        start: usize,
        step: isize,
    },
    Pad {
        axis: usize,
        before: usize,
        mode: PadMode,
    },
    Frames {
        hop: usize,
    },
    Concatenate {
        axis: usize,
    },
    Take,
    /// Along the last axis, the samples of a signal. Along the one before, what each overlapping frame adds to them.
    Overlap {
        hop: usize,
    },
    /// One level of a reduction tree along axis 1. It combines elements that are the node's own count apart.
    ReduceLevel(Binary),
    Transform(TransformNode),
    SumItems,
    /// What the transform that the expression is fused into reads or has computed.
    Line,
    /// The element of each [`Op::Line`] at this index along the transform's axis.
    LineElement(usize),
    /// The sum along the transform's axis, which the threads of a line compute together.
    LineSum,
    /// See [`Graph::zero_if_not_finite`].
    ZeroIfNotFinite,
    /// See [`Graph::where_not_finite`]. The operands are those of a [`Op::Where`]: the marks, a NaN and the results.
    WhereNotFinite,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub op: Op,
    pub operands: Vec<NodeId>,
    pub element: ElementType,
    pub dimensions: Vec<usize>,
}

impl Node {
    pub fn volume(&self) -> usize {
        self.dimensions.iter().copied().fold(1, usize::saturating_mul)
    }

    /// Whether each element depends only on the elements of the operands that broadcasting pairs it with.
    pub fn is_pointwise(&self) -> bool {
        matches!(self.op, Op::Cast | Op::Unary(_) | Op::Binary(_) | Op::Where | Op::ZeroIfNotFinite)
    }

    /// Whether the node has only elements of its `operand`, and each of them at most once.
    pub fn is_one_to_one_view(&self, operand: &Self) -> bool {
        match self.op {
            Op::Reshape | Op::Transpose(_) | Op::Slice { .. } => true,
            Op::Pad { mode: PadMode::Wrap, .. } => self.dimensions == operand.dimensions,
            _ => false,
        }
    }

    /// The operand that an [`Op::WhereNotFinite`] equals while the flag is clear.
    pub fn unmarked(&self) -> Option<NodeId> {
        (self.op == Op::WhereNotFinite).then(|| self.operands[2])
    }

    /// The count of its `operand`'s elements that each element of a [`Op::ReduceLevel`] combines.
    pub fn level_terms(&self, operand: &Self) -> usize {
        operand.dimensions[1].div_ceil(self.dimensions[1])
    }
}

/// A graph under construction. Equal nodes are shared.
#[derive(Clone, Default)]
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) inputs: Vec<Input>,
    known: HashMap<Node, NodeId>,
}

impl Graph {
    /// The next input.
    pub fn input(&mut self, element: ElementType, view: View) -> NodeId {
        let dimensions = view.counts();
        let source = Source::Input(self.inputs.len());
        self.inputs.push(Input { element, view: view.clone() });
        self.add(Op::Array { source, view }, &[], element, dimensions)
    }

    /// The array that all items share, and that a call has at `index` among its constants.
    pub fn constant(&mut self, index: usize, element: ElementType, dimensions: &[usize]) -> NodeId {
        let array = Op::Array { source: Source::Constant(index), view: View::shared(dimensions) };
        self.add(array, &[], element, dimensions.to_vec())
    }

    /// The number that a call has at `index` among its constants.
    pub fn parameter(&mut self, index: usize, element: ElementType) -> NodeId {
        self.add(Op::Parameter(index), &[], element, Vec::new())
    }

    /// A number that is compiled into the kernels.
    pub fn literal(&mut self, element: ElementType, real: f64, imaginary: f64) -> NodeId {
        self.add(
            Op::Literal { real: real.to_bits(), imaginary: imaginary.to_bits() },
            &[],
            element,
            Vec::new(),
        )
    }

    /// The integers from 0 to `count` - 1.
    pub fn range(&mut self, count: usize) -> NodeId {
        self.add(Op::Range, &[], ElementType::INT, vec![count])
    }

    /// The elements of x, converted to another type.
    pub fn cast(&mut self, x: NodeId, element: ElementType) -> NodeId {
        if self.element(x) == element { x } else { self.add(Op::Cast, &[x], element, self.dimensions(x)) }
    }

    /// An operation on each element of x.
    pub fn unary(&mut self, operation: Unary, x: NodeId) -> NodeId {
        self.add(Op::Unary(operation), &[x], operation.result_type(self.element(x)), self.dimensions(x))
    }

    /// An operation on each pair of elements of a and b, which are broadcast together.
    pub fn binary(&mut self, operation: Binary, a: NodeId, b: NodeId) -> NodeId {
        let two = Op::Literal { real: 2f64.to_bits(), imaginary: 0 };
        if operation == Binary::Pow
            && self.node(b).op == two
            && self.element(b) == Unary::Real.result_type(self.element(a))
        {
            return self.binary(Binary::Multiply, a, a);
        }
        let conjugate = Op::Unary(Unary::Conjugate);
        match (operation, self.element(a).is_complex(), self.element(b).is_complex()) {
            // A product has its complex factor first, and takes a conjugate in the same step.
            (Binary::Multiply, false, true) => return self.binary(operation, b, a),
            (Binary::Multiply, true, true) if self.node(b).op == conjugate => {
                return self.binary(Binary::MultiplyConjugate, a, self.node(b).operands[0]);
            }
            _ => {}
        }
        let element = operation.result_type(self.element(a), self.element(b));
        self.add(Op::Binary(operation), &[a, b], element, broadcast(&[a, b].map(|x| self.dimensions(x))))
    }

    /// a where `condition` is true, else b.
    pub fn select(&mut self, condition: NodeId, a: NodeId, b: NodeId) -> NodeId {
        let element = Binary::Add.result_type(self.element(a), self.element(b));
        let operands = [condition, a, b];
        self.add(Op::Where, &operands, element, broadcast(&operands.map(|x| self.dimensions(x))))
    }

    /// x with 0 for each part that is NaN or infinite. Such a part sets the [flag](Source::NonFiniteFlag).
    pub fn zero_if_not_finite(&mut self, x: NodeId) -> NodeId {
        self.view(Op::ZeroIfNotFinite, x, self.dimensions(x))
    }

    /// x with NaN where `marks` are true. They must all be false unless [`Self::zero_if_not_finite`] has set the flag,
    /// since a GPU computes them only then. The node can only be an output, and x can have no other use.
    pub fn where_not_finite(&mut self, marks: NodeId, x: NodeId) -> NodeId {
        let nan = self.literal(self.element(x), f64::NAN, f64::NAN);
        self.add(Op::WhereNotFinite, &[marks, nan, x], self.element(x), self.dimensions(x))
    }

    /// The elements of x in row-major order, with other dimensions.
    pub fn reshape(&mut self, x: NodeId, dimensions: &[usize]) -> NodeId {
        let source = if self.node(x).op == Op::Reshape { self.node(x).operands[0] } else { x };
        if self.node(source).dimensions == dimensions {
            return source;
        }
        self.view(Op::Reshape, source, dimensions.to_vec())
    }

    /// x with its axes in the order `axes`.
    pub fn transpose(&mut self, x: NodeId, axes: &[usize]) -> NodeId {
        let dimensions = axes.iter().map(|&axis| self.node(x).dimensions[axis]).collect();
        if axes.is_sorted() { x } else { self.view(Op::Transpose(axes.to_vec()), x, dimensions) }
    }

    /// `count` elements along an axis, from `start` on and `step` apart.
    pub fn slice(&mut self, x: NodeId, axis: usize, start: usize, count: usize, step: isize) -> NodeId {
        if step == 1 && count == self.node(x).dimensions[axis] {
            return x;
        }
        self.view(Op::Slice { axis, start, step }, x, self.resized(x, axis, count))
    }

    /// `count` elements along an axis that is extended without end, from `before` elements before its start.
    pub fn pad(&mut self, x: NodeId, axis: usize, before: usize, count: usize, mode: PadMode) -> NodeId {
        if before == 0 && count == self.node(x).dimensions[axis] {
            return x;
        }
        self.view(Op::Pad { axis, before, mode }, x, self.resized(x, axis, count))
    }

    /// The last axis as whole frames of `length` elements, which start `hop` apart.
    pub fn frames(&mut self, x: NodeId, length: usize, hop: usize) -> NodeId {
        let mut dimensions = self.dimensions(x);
        let samples = dimensions.pop().expect("frames need an axis");
        dimensions.extend([(samples - length) / hop + 1, length]);
        self.view(Op::Frames { hop }, x, dimensions)
    }

    /// One or more nodes, one after another along an axis. They are joined in a balanced tree.
    pub fn concatenate(&mut self, axis: usize, nodes: &[NodeId]) -> NodeId {
        if let [only] = *nodes {
            return only;
        }
        let halves: [&[NodeId]; 2] = nodes.split_at(nodes.len() / 2).into();
        let [a, b] = halves.map(|half| self.concatenate(axis, half));
        let element = Binary::Add.result_type(self.element(a), self.element(b));
        let count = self.node(a).dimensions[axis] + self.node(b).dimensions[axis];
        self.add(Op::Concatenate { axis }, &[a, b], element, self.resized(a, axis, count))
    }

    /// The elements of x at `indices` along the last axis, which are clamped to it. The other axes are broadcast.
    pub fn take(&mut self, x: NodeId, indices: NodeId) -> NodeId {
        let lines = self.resized(x, self.node(x).dimensions.len() - 1, 1);
        self.add(Op::Take, &[x, indices], self.element(x), broadcast(&[lines, self.dimensions(indices)]))
    }

    /// The sum of x over all the items of a call. It can only be an output.
    pub fn sum_items(&mut self, x: NodeId) -> NodeId {
        self.view(Op::SumItems, x, self.dimensions(x))
    }

    /// The [`Op::Line`] of an expression that is fused into a transform.
    pub(crate) fn line(&mut self, element: ElementType, dimensions: &[usize]) -> NodeId {
        self.add(Op::Line, &[], element, dimensions.to_vec())
    }

    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    pub(crate) fn element(&self, x: NodeId) -> ElementType {
        self.node(x).element
    }

    /// The count of a node's elements along each axis.
    pub fn dimensions(&self, x: NodeId) -> Vec<usize> {
        self.node(x).dimensions.clone()
    }

    /// The dimensions of x, with `count` along one axis.
    pub(crate) fn resized(&self, x: NodeId, axis: usize, count: usize) -> Vec<usize> {
        let mut dimensions = self.dimensions(x);
        dimensions[axis] = count;
        dimensions
    }

    /// A node with one operand, whose type it keeps.
    pub(crate) fn view(&mut self, op: Op, x: NodeId, dimensions: Vec<usize>) -> NodeId {
        self.add(op, &[x], self.element(x), dimensions)
    }

    pub(crate) fn add(
        &mut self,
        op: Op,
        operands: &[NodeId],
        element: ElementType,
        dimensions: Vec<usize>,
    ) -> NodeId {
        let node = Node { op, operands: operands.to_vec(), element, dimensions };
        *self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            NodeId(self.nodes.len() - 1)
        })
    }
}

/// The dimensions that all of `shapes` broadcast to.
fn broadcast(shapes: &[Vec<usize>]) -> Vec<usize> {
    let rank = shapes.iter().map(Vec::len).max().unwrap_or(0);
    let count = |from_end| {
        shapes.iter().filter_map(|shape| shape.iter().nth_back(from_end).copied()).fold(1, usize::max)
    };
    (0..rank).rev().map(count).collect()
}

//! Emits the instructions that compute elements of an [`ArrayExpression`].

use std::collections::HashMap;
use std::ops::Range;

use super::element::Value;
use super::expression::{ArrayExpression, Bindings};
use super::function::{Call, Pointwise};
use super::{Binary, ElementType, Node, NodeId, Op, Position};
use crate::View;
use crate::ir::{Affine, Builder, Int, Pointer, Predicate};

/// The element that a thread writes, in a kernel that has one thread for each.
pub(crate) struct ThreadElement {
    /// The index in the launch: the item times `item_length`, plus `linear`.
    pub index: Int,
    pub linear: Affine,
    pub item_length: usize,
}

/// How a kernel addresses the arrays of an expression.
pub(crate) enum Addressing {
    /// In a map kernel. A load at the thread's output position reuses the thread's index, which lets the step run in
    /// place.
    Elementwise(ThreadElement),
    /// In a map kernel that only a GPU runs. Each element has its own load.
    Single,
    /// In a transform's kernel. Two neighbouring real numbers or narrow integers are loaded together, where that is
    /// known to be aligned.
    Paired,
}

/// A load from an array.
pub(crate) struct ArrayLoad {
    /// The array's node.
    pub array: NodeId,
    pub pointer: Pointer,
    /// Whether the element has the index of the thread's own [`ThreadElement`].
    pub is_own_element: bool,
}

/// An element that follows from one element of an expression's [`Op::Line`].
#[derive(Clone)]
pub(crate) struct PlacedValue {
    pub value: Value,
    pub position: Position,
    /// False where a view has dropped the element.
    pub exists: Predicate,
}

pub(crate) struct Evaluator<'a> {
    expression: &'a ArrayExpression,
    bindings: &'a Bindings,
    code: &'a mut Builder,
    item: Int,
    addressing: Addressing,
    /// The elements that have been computed, by their node and their row-major index.
    values: HashMap<(NodeId, Affine), Value>,
    pub accesses: Vec<ArrayLoad>,
    pub calls: Vec<Call>,
    /// Whether every operand of an [`Op::ZeroIfNotFinite`] was finite.
    pub were_finite: Predicate,
}

impl<'a> Evaluator<'a> {
    /// An evaluator for the elements of one item.
    pub fn new(
        expression: &'a ArrayExpression,
        bindings: &'a Bindings,
        code: &'a mut Builder,
        item: Int,
        addressing: Addressing,
    ) -> Self {
        Self {
            expression,
            bindings,
            code,
            item,
            addressing,
            values: HashMap::new(),
            accesses: Vec::new(),
            calls: Vec::new(),
            were_finite: Predicate::Always,
        }
    }

    /// One element of a node.
    pub fn value(&mut self, id: NodeId, position: &Position) -> Value {
        let key = self.key(id, position);
        if let Some(&value) = self.bindings.values.get(&id).or_else(|| self.values.get(&key)) {
            return value;
        }
        let value = self.compute(id, position);
        self.values.insert(key, value);
        value
    }

    /// The element of `target` that follows from the `line` element. Only pointwise operations and one-to-one views
    /// may lie between them, and the operands of each must have passed through the same views.
    pub fn follow_line(&mut self, line: &PlacedValue, target: NodeId) -> PlacedValue {
        let mut followed: HashMap<NodeId, PlacedValue> = HashMap::new();
        for (id, node) in self.expression.enumerate().take(target.0 + 1) {
            let operand = node.operands.iter().find_map(|operand| followed.get(operand));
            let element = match (&node.op, operand) {
                (Op::Line, _) => line.clone(),
                (Op::LineSum, _) | (_, None) => continue,
                (_, Some(operand)) if node.is_pointwise() => {
                    PlacedValue { value: self.value(id, &operand.position), ..operand.clone() }
                }
                (_, Some(operand)) => {
                    let (position, is_kept) = operand.position.in_view(self.code, node);
                    PlacedValue {
                        value: operand.value,
                        position,
                        exists: self.code.and(operand.exists, is_kept),
                    }
                }
            };
            self.values.insert(self.key(id, &element.position), element.value);
            followed.insert(id, element);
        }
        followed.remove(&target).expect("the target depends on the line")
    }

    fn key(&self, id: NodeId, position: &Position) -> (NodeId, Affine) {
        let is_single = self.expression.node(id).volume() == 1;
        (id, if is_single { Affine::default() } else { position.linear.clone() })
    }

    fn compute(&mut self, id: NodeId, position: &Position) -> Value {
        let node = self.expression.node(id);
        let element = node.element;
        match node.op {
            Op::Array { ref view, .. } => self.load(id, view, position),
            Op::Literal { real, imaginary } => {
                element.literal(self.code, f64::from_bits(real), f64::from_bits(imaginary))
            }
            Op::Range => Value::Integer(position.linear.register(self.code)),
            Op::Cast => self.pointwise(node, Pointwise::Cast(element), position),
            Op::Unary(operation) => self.pointwise(node, Pointwise::Unary(operation), position),
            Op::Binary(operation) => self.pointwise(node, Pointwise::Binary(operation), position),
            Op::Where | Op::WhereNotFinite => {
                let [Value::Bool(flag), a, b] = self.broadcast_operands(node, position)[..] else {
                    panic!("a choice has a condition and two values")
                };
                self.select(element, flag, a, b)
            }
            Op::ZeroIfNotFinite => self.zero_if_not_finite(node, position),
            Op::ReduceLevel(operation) => {
                let terms = node.level_terms(self.expression.node(node.operands[0]));
                self.reduce(node, operation, position, 0..terms)
            }
            Op::Concatenate { axis } => self.concatenated(node, axis, position),
            Op::Take => self.taken(node, position),
            Op::Parameter(_)
            | Op::Line
            | Op::LineElement(_)
            | Op::LineSum
            | Op::Transform(_)
            | Op::SumItems => {
                unreachable!("{:?} is never computed from operands", node.op)
            }
            _ => {
                let operand = node.operands[0];
                let (position, exists) = position.in_operand(self.code, &node.op, self.dimensions(operand));
                let value = self.value(operand, &position);
                self.zero_unless(exists, element, value)
            }
        }
    }

    fn pointwise(&mut self, node: &Node, operation: Pointwise, position: &Position) -> Value {
        let operands = self.broadcast_operands(node, position);
        let types =
            Vec::from_iter(node.operands.iter().map(|&operand| self.expression.node(operand).element));
        self.apply(operation, &types, &operands)
    }

    fn apply(&mut self, operation: Pointwise, types: &[ElementType], operands: &[Value]) -> Value {
        let result = operation.emit(self.code, types[types.len() - 1], operands);
        self.calls.extend(Call::new(operation, types, operands, result));
        result
    }

    fn zero_if_not_finite(&mut self, node: &Node, position: &Position) -> Value {
        self.value(node.operands[0], position).map_parts(|part| {
            let is_finite = self.code.is_finite(part);
            self.were_finite = self.code.and(self.were_finite, is_finite);
            let zero = self.code.float(0.0);
            self.code.select(is_finite, part, zero)
        })
    }

    fn concatenated(&mut self, node: &Node, axis: usize, position: &Position) -> Value {
        let [first, second] = node.operands[..] else { panic!("a concatenation has two operands") };
        let first_count = self.dimensions(first)[axis];
        let index = &position.coordinates[axis];
        let mut value_near = |operand, index: &Affine| {
            let mut at = position.coordinates.clone();
            at[axis] = index.clamped(self.code, self.dimensions(operand)[axis]);
            self.value_at(operand, at)
        };
        let first = value_near(first, index);
        let second = value_near(second, &index.minus_constant(first_count));
        let is_first = index.is_below(self.code, first_count);
        self.select(node.element, is_first, first, second)
    }

    fn taken(&mut self, node: &Node, position: &Position) -> Value {
        let [lines, indices] = node.operands[..] else { panic!("a gather has lines and indices") };
        let Value::Integer(index) = self.broadcast(indices, node, position) else {
            panic!("indices are integers")
        };
        let dimensions = self.dimensions(lines);
        let axis = dimensions.len() - 1;
        let is_negative = self.code.is_negative(index);
        let first = self.code.int(0);
        let index = self.code.select_int(is_negative, first, index);
        let mut at = position.broadcast_coordinates(dimensions);
        at[axis] = Affine::of(self.code, index).clamped(self.code, dimensions[axis]);
        self.value_at(lines, at)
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
        let count = self.dimensions(operand)[1];
        let mut at = position.coordinates.clone();
        let index = at[1].plus_constant(terms.start * node.dimensions[1]);
        at[1] = index.clamped(self.code, count);
        let value = self.value_at(operand, at);
        // Repeating the last element changes a sum, but not a minimum or a maximum.
        let counts =
            if operation == Binary::Add { index.is_below(self.code, count) } else { Predicate::Always };
        self.zero_unless(counts, node.element, value)
    }

    fn broadcast_operands(&mut self, node: &Node, position: &Position) -> Vec<Value> {
        node.operands.iter().map(|&operand| self.broadcast(operand, node, position)).collect()
    }

    /// The element of `operand` that broadcasting pairs with an element of `node`.
    fn broadcast(&mut self, operand: NodeId, node: &Node, position: &Position) -> Value {
        let dimensions = self.dimensions(operand);
        if dimensions == node.dimensions {
            return self.value(operand, position);
        }
        self.value_at(operand, position.broadcast_coordinates(dimensions))
    }

    fn value_at(&mut self, id: NodeId, coordinates: Vec<Affine>) -> Value {
        self.value(id, &Position::from_coordinates(coordinates, self.dimensions(id)))
    }

    fn dimensions(&self, id: NodeId) -> &'a [usize] {
        &self.expression.node(id).dimensions
    }

    fn select(&mut self, element: ElementType, flag: Predicate, first: Value, second: Value) -> Value {
        self.code.with_precision(element.precision(), |code| Value::select(code, flag, first, second))
    }

    fn zero_unless(&mut self, exists: Predicate, element: ElementType, value: Value) -> Value {
        let zero = element.literal(self.code, 0.0, 0.0);
        self.select(element, exists, value, zero)
    }

    fn load(&mut self, array: NodeId, view: &View, position: &Position) -> Value {
        let Node { element, ref dimensions, .. } = *self.expression.node(array);
        let bytes = element.bytes();
        let start = self.bindings.pointers[&array];
        let is_row_major = view.extents == View::dense(dimensions).extents;
        let index = position.in_layout(view);
        let item = match self.bindings.block_items {
            Some((first, count)) if start.is_shared() => {
                let item_in_block = self.code.int_sub(self.item, first);
                let count = self.code.int(count);
                self.code.clamped_index(item_in_block, count)
            }
            _ => self.item,
        };
        let item_start = self.code.advance(start, item, view.distance * bytes);
        let mut access =
            ArrayLoad { array, pointer: index.address(self.code, item_start, bytes), is_own_element: false };
        let mut half_of_pair = None;
        match &self.addressing {
            Addressing::Elementwise(own)
                if is_row_major && index == own.linear && view.distance == own.item_length =>
            {
                access = ArrayLoad {
                    array,
                    pointer: self.code.advance(start, own.index, bytes),
                    is_own_element: true,
                };
            }
            Addressing::Paired
                if is_row_major && [view.offset, view.distance, view.volume()].iter().all(|n| n % 2 == 0) =>
            {
                half_of_pair = index.split_parity().and_then(|(even, parity)| {
                    let pair = even.address(self.code, item_start, bytes);
                    Some(element.load_pair(self.code, pair)?[parity])
                });
            }
            _ => {}
        }
        let value = half_of_pair.unwrap_or_else(|| element.load(self.code, access.pointer));
        self.accesses.push(access);
        value
    }
}

//! The part of a graph that one kernel computes, without the rest of that graph.

use std::collections::HashMap;

use super::element::Value;
use super::{Binary, ElementType, Graph, Node, NodeId, Op, Source};
use crate::View;
use crate::ir::{Builder, Int, Pointer, Predicate, Space};

/// Where a kernel gets a node that it does not compute.
pub(crate) enum Leaf {
    /// From memory, where an earlier kernel has stored it with this layout.
    Stored(View),
    /// From the kernel's own transform, whose results are still to be multiplied by `scale`.
    Line { scale: f64 },
}

/// Nodes that follow their operands. The last one is the result, and needs all the others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ArrayExpression {
    pub nodes: Vec<Node>,
}

/// The registers that hold an expression's addresses, and those of its nodes that are the same for all its elements.
#[derive(Clone, Default)]
pub(crate) struct Bindings {
    pub pointers: HashMap<NodeId, Pointer>,
    pub values: HashMap<NodeId, Value>,
    /// The first item of the block and its count of items, if some of the addresses are in its shared memory.
    pub block_items: Option<(Int, usize)>,
}

impl ArrayExpression {
    /// The expression for `root`, which reaches back to the graph's sources and to the nodes that `leaf` names.
    pub fn new(graph: &Graph, root: NodeId, leaf: &dyn Fn(NodeId) -> Option<Leaf>) -> Self {
        let mut copier = Copier { original: graph, leaf, copy: Graph::default(), copies: HashMap::new() };
        copier.copy_node(root);
        Self { nodes: copier.copy.nodes }
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    pub fn root(&self) -> NodeId {
        NodeId(self.nodes.len() - 1)
    }

    pub fn result(&self) -> &Node {
        self.node(self.root())
    }

    pub fn enumerate(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index), node))
    }

    /// Whether the result has one element for each of the [`Op::Line`]'s, in the same row-major order.
    pub fn keeps_order(&self) -> bool {
        let mut follows_line = Vec::new();
        self.nodes.iter().all(|node| {
            let follows = node.operands.iter().any(|operand| follows_line[operand.0]);
            follows_line.push(node.op == Op::Line || follows);
            !follows || node.is_pointwise() || node.op == Op::Reshape
        })
    }

    /// The arguments for the parameters that [`Self::declare`] adds.
    pub fn sources(&self) -> Vec<Source> {
        let sources_of = |node: &Node| match node.op {
            Op::Array { source, .. } => vec![source],
            Op::ZeroIfNotFinite => vec![Source::NonFiniteFlag],
            Op::Parameter(index) => {
                let parts = node.element.bytes() / node.element.scalar_bytes();
                (0..parts).map(|part| Source::Parameter { index, part }).collect()
            }
            _ => Vec::new(),
        };
        self.nodes.iter().flat_map(sources_of).collect()
    }

    /// Adds the expression's parameters to a kernel, which accesses stored nodes in `stored_space`.
    pub fn declare(&self, code: &mut Builder, stored_space: Space) -> Bindings {
        self.declare_with(code, |code, _| code.pointer_parameter(stored_space))
    }

    /// Like [`Self::declare`], but `stored` gives the address of each stored node.
    pub fn declare_with(
        &self,
        code: &mut Builder,
        stored: impl Fn(&mut Builder, NodeId) -> Pointer,
    ) -> Bindings {
        let mut bindings = Bindings::default();
        for (id, node) in self.enumerate() {
            let pointer = match node.op {
                Op::Array { source: Source::Stored(original), .. } => stored(code, original),
                Op::Array { .. } => code.pointer_parameter(Space::ReadOnly),
                Op::ZeroIfNotFinite => code.pointer_parameter(Space::Global),
                Op::Parameter(_) => {
                    bindings.values.insert(id, node.element.parameter(code));
                    continue;
                }
                _ => continue,
            };
            bindings.pointers.insert(id, pointer);
        }
        bindings
    }

    /// Sets the flag of any [`Op::ZeroIfNotFinite`], unless all its operands in this thread `were_finite`.
    pub fn set_flag_unless(&self, code: &mut Builder, bindings: &Bindings, were_finite: Predicate) {
        for (id, _) in self.enumerate().filter(|(_, node)| node.op == Op::ZeroIfNotFinite) {
            let one = code.int(1);
            let has_seen = code.not(were_finite);
            code.atomic_max(bindings.pointers[&id], one, has_seen);
        }
    }

    /// The name of each kind of operation, in the order of their first use.
    pub fn operation_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for node in &self.nodes {
            let name = match &node.op {
                Op::Array { .. } | Op::Parameter(_) | Op::Literal { .. } | Op::Reshape | Op::Line => continue,
                Op::Unary(operation) => format!("{operation:?}"),
                Op::Binary(operation) => format!("{operation:?}"),
                Op::ReduceLevel(operation) => format!("Reduce by {operation:?}"),
                other => format!("{other:?}").chars().take_while(char::is_ascii_alphanumeric).collect(),
            };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}

struct Copier<'a> {
    original: &'a Graph,
    leaf: &'a dyn Fn(NodeId) -> Option<Leaf>,
    copy: Graph,
    copies: HashMap<NodeId, NodeId>,
}

impl Copier<'_> {
    fn copy_node(&mut self, id: NodeId) -> NodeId {
        if let Some(&copied) = self.copies.get(&id) {
            return copied;
        }
        let Node { op, operands, element, dimensions } = self.original.node(id).clone();
        let copied = match (self.leaf)(id) {
            Some(Leaf::Stored(view)) => {
                self.copy.add(Op::Array { source: Source::Stored(id), view }, &[], element, dimensions)
            }
            Some(Leaf::Line { scale }) => self.scaled_line(element, &dimensions, scale),
            None => {
                let operands = Vec::from_iter(operands.into_iter().map(|operand| self.copy_node(operand)));
                self.copy.add(op, &operands, element, dimensions)
            }
        };
        self.copies.insert(id, copied);
        copied
    }

    fn scaled_line(&mut self, element: ElementType, dimensions: &[usize], scale: f64) -> NodeId {
        let line = self.copy.line(element, dimensions);
        if scale == 1.0 { line } else { self.copy.with_number(Binary::Multiply, line, scale) }
    }
}

//! Chooses the nodes that are stored in memory. Every other node is inlined into the kernels that need it.

use crate::View;
use crate::graph::{ArrayExpression, Graph, Leaf, Node, NodeId, Op, Source};

/// The cost of reading an element from memory, in rough counts of instructions.
const LOAD_COST: usize = 8;

/// The cost of the index arithmetic of a view.
const VIEW_COST: usize = 4;

/// The most that an expression may cost. It bounds the time to compile, the count of a kernel's arguments, and the
/// depth of the evaluator's recursion.
const MAX_EXPRESSION_COST: usize = 960;

/// The most that two or more levels of a reduction may cost together on a GPU.
const MAX_LEVELS_COST: usize = 4 * MAX_EXPRESSION_COST;

/// A node that costs more is stored, where inlining would compute each of its elements several times.
const MAX_REPEATED_COST: usize = 32;

/// On a GPU, a node that is this many times smaller than the largest may compute its operands repeatedly.
const NEGLIGIBLE_RATIO: usize = 1 << 14;

/// How often a node has to be computed. It is the latest of its operands' scopes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// It depends only on constants, and is derived from them once.
    #[default]
    Constants,
    /// It depends on a parameter, and all the items of a call share it.
    Call,
    /// It depends on an input.
    Item,
}

/// What is known of a node.
#[derive(Clone, Copy, Default)]
pub(super) struct NodeState {
    /// Whether an output needs the node.
    pub is_live: bool,
    pub scope: Scope,
    /// Whether kernels load the node from memory, instead of computing it.
    pub is_stored: bool,
    /// The unused elements after each row of a stored node.
    pub row_padding: usize,
    /// The cost of computing an element, with that of its inlined operands.
    inlined_cost: usize,
}

impl NodeState {
    fn cost(self) -> usize {
        if self.is_stored { LOAD_COST } else { self.inlined_cost }
    }
}

/// A graph, and which of its nodes are stored.
pub(super) struct Inlining<'a> {
    pub graph: &'a Graph,
    /// The state of each node.
    pub states: Vec<NodeState>,
    /// Whether a block holds whole items, so that their stored nodes are in shared memory.
    pub has_items_in_blocks: bool,
}

impl<'a> Inlining<'a> {
    /// Stores the result of each transform, and the nodes that are too costly to inline.
    pub fn new(graph: &'a Graph, outputs: &[NodeId]) -> Self {
        Self::choose_stored_nodes(graph, outputs, false)
    }

    /// Like [`Self::new`], but inlines more where that saves launches. On the CPU, those longer kernels are slower.
    pub fn for_gpu(graph: &'a Graph, outputs: &[NodeId]) -> Self {
        Self::choose_stored_nodes(graph, outputs, true)
    }

    fn choose_stored_nodes(graph: &'a Graph, outputs: &[NodeId], saves_launches: bool) -> Self {
        let mut this =
            Self { graph, states: vec![NodeState::default(); graph.nodes.len()], has_items_in_blocks: false };
        outputs.iter().for_each(|output| this.states[output.0].is_live = true);
        for (index, node) in graph.nodes.iter().enumerate().rev() {
            if this.states[index].is_live {
                node.operands.iter().for_each(|operand| this.states[operand.0].is_live = true);
            }
        }
        let live_nodes = this.live_nodes();
        let max_volume = live_nodes.iter().map(|(_, node)| node.volume()).fold(0, usize::max);
        for (id, node) in live_nodes {
            let is_negligible = saves_launches && node.volume() <= max_volume / NEGLIGIBLE_RATIO;
            let is_later_level = is_reduction_level(node) && is_reduction_level(graph.node(node.operands[0]));
            let max_cost =
                if saves_launches && is_later_level { MAX_LEVELS_COST } else { MAX_EXPRESSION_COST };
            this.states[id.0] = this.choose(node, max_cost, is_negligible);
        }
        this
    }

    /// Like [`Self::new`], for blocks that hold whole items. Every level of a reduction is stored, since the threads of
    /// a block would otherwise have too few elements to share.
    pub fn in_blocks(graph: &'a Graph, outputs: &[NodeId]) -> Self {
        let mut this = Self { has_items_in_blocks: true, ..Self::new(graph, outputs) };
        for (_, node) in this.live_nodes().into_iter().filter(|(_, node)| is_reduction_level(node)) {
            let operand = node.operands[0];
            this.states[operand.0].is_stored |=
                this.is_shared(operand) && is_reduction_level(graph.node(operand));
        }
        this
    }

    /// Whether a node would be in shared memory, if it were stored and were no output.
    pub fn is_shared(&self, id: NodeId) -> bool {
        self.has_items_in_blocks && self.states[id.0].scope == Scope::Item && self.dense_input(id).is_none()
    }

    /// The nodes that the outputs need, each after its operands.
    pub fn live_nodes(&self) -> Vec<(NodeId, &'a Node)> {
        let nodes = self.graph.nodes.iter().enumerate().filter(|&(index, _)| self.states[index].is_live);
        nodes.map(|(index, node)| (NodeId(index), node)).collect()
    }

    /// The leaf that loads a node, if that is stored.
    pub fn stored_leaf(&self, id: NodeId) -> Option<Leaf> {
        let NodeState { is_stored, scope, .. } = self.states[id.0];
        is_stored.then(|| {
            let view = self.view(id);
            Leaf::Stored(if scope == Scope::Item { view } else { View { distance: 0, ..view } })
        })
    }

    /// The layout of a node's items, if it is stored.
    pub fn view(&self, id: NodeId) -> View {
        let dimensions = &self.graph.node(id).dimensions;
        let mut padded = dimensions.clone();
        padded.last_mut().into_iter().for_each(|count| *count += self.states[id.0].row_padding);
        View::dense(&padded).with_counts(dimensions)
    }

    /// The expression that computes a node from the stored nodes before it.
    pub fn computing(&self, root: NodeId) -> ArrayExpression {
        ArrayExpression::new(self.graph, root, &|id| self.stored_leaf(id).filter(|_| id != root))
    }

    /// The expression that loads a node if it is stored, and else computes it.
    pub fn reading(&self, root: NodeId) -> ArrayExpression {
        ArrayExpression::new(self.graph, root, &|id| self.stored_leaf(id))
    }

    /// The index of the input that a node is, if its items are contiguous and row-major.
    pub fn dense_input(&self, id: NodeId) -> Option<usize> {
        match self.graph.node(id).op {
            Op::Array { source: Source::Input(index), ref view } if view.is_dense() => Some(index),
            _ => None,
        }
    }

    /// The state of a live node. It has operands stored until it costs at most `max_cost`. A node whose size
    /// `is_negligible` may compute its operands repeatedly.
    fn choose(&mut self, node: &Node, max_cost: usize, is_negligible: bool) -> NodeState {
        let Self { graph, states, .. } = self;
        let scope = match node.op {
            Op::Array { source: Source::Input(_), .. } => Scope::Item,
            Op::Parameter(_) => Scope::Call,
            _ => node.operands.iter().map(|operand| states[operand.0].scope).max().unwrap_or_default(),
        };
        if let Op::Transform(_) = node.op {
            return NodeState { is_live: true, scope, is_stored: true, ..NodeState::default() };
        }
        for &operand in &node.operands {
            let state = &mut states[operand.0];
            let is_repeated =
                (graph.node(operand).volume() < node.volume() && !is_negligible) || state.scope != scope;
            state.is_stored |= is_repeated && state.inlined_cost > MAX_REPEATED_COST;
        }
        if let Some(unmarked) = node.unmarked() {
            states[unmarked.0].is_stored = true;
        }

        let evaluations =
            if is_reduction_level(node) { node.level_terms(graph.node(node.operands[0])) } else { 1 };
        loop {
            let operands_cost: usize = node.operands.iter().map(|operand| states[operand.0].cost()).sum();
            let inlined_cost = evaluations * (own_cost(graph, node) + operands_cost);
            match node.operands.iter().max_by_key(|operand| states[operand.0].cost()) {
                Some(costliest) if inlined_cost > max_cost => states[costliest.0].is_stored = true,
                _ => return NodeState { is_live: true, scope, inlined_cost, ..NodeState::default() },
            }
        }
    }
}

fn is_reduction_level(node: &Node) -> bool {
    matches!(node.op, Op::ReduceLevel(_))
}

/// The cost of a node without its operands. With stored operands, no node exceeds [`MAX_EXPRESSION_COST`].
fn own_cost(graph: &Graph, node: &Node) -> usize {
    let factor = if node.operands.iter().any(|&operand| graph.element(operand).is_complex()) { 3 } else { 1 };
    match node.op {
        Op::Array { .. } | Op::Parameter(_) => LOAD_COST,
        Op::Unary(operation) => factor * operation.cost(),
        Op::Binary(operation) | Op::ReduceLevel(operation) => factor * operation.cost(),
        _ => VIEW_COST,
    }
}

//! Chooses the nodes that are stored in memory. Every other node is inlined into the kernels that need it.

use super::graph::{Node, Op};
use super::{ElementType, Graph, NodeId};

/// The cost of reading an element from memory, in rough counts of instructions.
pub(super) const LOAD_COST: usize = 8;

/// The cost of the index arithmetic of a view.
const VIEW_COST: usize = 4;

/// The most that a kernel may cost. It bounds the time to compile, the count of a kernel's arguments, and the depth of
/// the generator's recursion.
pub(super) const MAX_KERNEL_COST: usize = 960;

/// A node that costs more is stored, where inlining would compute each of its elements several times.
const MAX_REPEATED_COST: usize = 32;

/// What is known of a node that an output needs.
#[derive(Clone, Copy, Default)]
pub(super) struct NodeSchedule {
    /// Whether the node differs from item to item. If not, all the items share it.
    pub is_per_item: bool,
    pub is_stored: bool,
    /// The cost of computing an element, with that of its inlined operands.
    inlined_cost: usize,
}

impl NodeSchedule {
    fn cost(self) -> usize {
        if self.is_stored { LOAD_COST } else { self.inlined_cost }
    }
}

/// The schedule of each node, or `None` for one that no output needs.
pub(super) fn choose(graph: &Graph, outputs: &[NodeId]) -> Vec<Option<NodeSchedule>> {
    let mut is_live = vec![false; graph.nodes.len()];
    outputs.iter().for_each(|output| is_live[output.0] = true);
    for (index, node) in graph.nodes.iter().enumerate().rev() {
        if is_live[index] {
            node.operands.iter().for_each(|operand| is_live[operand.0] = true);
        }
    }

    let mut schedules = vec![NodeSchedule::default(); graph.nodes.len()];
    for (index, node) in graph.nodes.iter().enumerate().filter(|&(index, _)| is_live[index]) {
        schedules[index] = schedule_node(graph, node, &mut schedules);
    }
    schedules.into_iter().zip(is_live).map(|(schedule, is_live)| is_live.then_some(schedule)).collect()
}

/// The schedule of `node`. It may have some of its operands stored.
fn schedule_node(graph: &Graph, node: &Node, schedules: &mut [NodeSchedule]) -> NodeSchedule {
    let is_transform = matches!(node.op, Op::Transform(_));
    let is_per_item = matches!(node.op, Op::Input(_))
        || node.operands.iter().any(|operand| schedules[operand.0].is_per_item);
    for &operand in &node.operands {
        let schedule = &mut schedules[operand.0];
        let is_repeated = graph.node(operand).volume() < node.volume() || schedule.is_per_item != is_per_item;
        schedule.is_stored |= is_transform || (is_repeated && schedule.inlined_cost > MAX_REPEATED_COST);
    }

    let evaluations = if let Op::ReduceLevel(_) = node.op { level_terms(graph, node) } else { 1 };
    loop {
        let operands_cost: usize = node.operands.iter().map(|operand| schedules[operand.0].cost()).sum();
        let inlined_cost = evaluations * (own_cost(graph, node) + operands_cost);
        match node.operands.iter().max_by_key(|operand| schedules[operand.0].cost()) {
            Some(costliest) if inlined_cost > MAX_KERNEL_COST => schedules[costliest.0].is_stored = true,
            _ => return NodeSchedule { is_per_item, is_stored: is_transform, inlined_cost },
        }
    }
}

/// The count of its operand's elements that each element of a [`Op::ReduceLevel`] combines.
pub(super) fn level_terms(graph: &Graph, node: &Node) -> usize {
    graph.node(node.operands[0]).dimensions[1].div_ceil(node.dimensions[1])
}

/// The cost of a node without its operands. With stored operands, no node exceeds [`MAX_KERNEL_COST`].
fn own_cost(graph: &Graph, node: &Node) -> usize {
    let is_complex = |operand: &NodeId| matches!(graph.element(*operand), ElementType::Complex(_));
    let factor = if node.operands.iter().any(is_complex) { 3 } else { 1 };
    match node.op {
        Op::Input(_) | Op::Constant(_) | Op::Parameter(_) => LOAD_COST,
        Op::Unary(operation) => factor * operation.cost(),
        Op::Binary(operation) | Op::ReduceLevel(operation) => factor * operation.cost(),
        _ => VIEW_COST,
    }
}

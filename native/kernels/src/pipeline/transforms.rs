//! The transforms of a graph, as problems for the CPU's FFT or for the planner.

use std::collections::HashMap;

use super::inlining::{Inlining, Scope};
use crate::graph::{Graph, Node, NodeId, Op, PadMode, TransformNode};
use crate::{Axis, Direction, Domain, Fusion, Limits, Problem, TransformKind, View, planner};

/// A transform between row-major arrays, whose rows may be padded, with what is fused into it.
#[derive(Clone)]
pub struct TransformStep {
    /// The transform of one item.
    pub problem: Problem,
    /// The factor on every result.
    pub scale: f64,
    /// How often it runs. In any scope but that of items, it transforms one array.
    pub scope: Scope,
    /// The stored node that the transform reads, unless its prologue loads its own operands.
    pub(super) input: Option<NodeId>,
    /// The operations that it does, in order.
    pub(super) operations: Vec<String>,
}

impl TransformStep {
    /// The step for a transform's node alone, with the default norm, which scales the inverse.
    pub(super) fn of(inlining: &Inlining, id: NodeId) -> Self {
        let node = inlining.graph.node(id);
        let Op::Transform(TransformNode { forward, is_inverse, ref axes }) = node.op else {
            panic!("{:?} is not a transform", node.op)
        };
        let operand = inlining.graph.node(node.operands[0]);
        let samples = if is_inverse { &node.dimensions } else { &operand.dimensions };
        let period: f64 = axes.iter().map(|&axis| forward.period(samples[axis]) as f64).product();
        let kind = match forward {
            _ if !is_inverse => forward,
            TransformKind::Fourier(domain, _) => TransformKind::Fourier(domain, Direction::Inverse),
            TransformKind::Trigonometric(trigonometric) => {
                TransformKind::Trigonometric(trigonometric.inverse())
            }
        };
        let direction = if is_inverse { "inverse " } else { "" };
        Self {
            problem: Problem {
                kind,
                precision: node.element.precision(),
                axes: axes.iter().map(|&index| Axis { index, length: samples[index] }).collect(),
                input: View::dense(&operand.dimensions),
                output: View::dense(&node.dimensions),
                fusion: Fusion::default(),
            },
            scale: if is_inverse { period.recip() } else { 1.0 },
            scope: inlining.states[id.0].scope,
            input: Some(node.operands[0]),
            operations: vec![format!("{direction}{forward} of {samples:?} along axes {axes:?}")],
        }
    }
}

/// A step for each transform, by the node that it writes, with no expression fused. Their operands become stored nodes.
///
/// A forward transform appends zeros to its own axes, and an inverse one drops their last samples, with no copy.
pub(super) fn unfused(inlining: &mut Inlining, outputs: &[NodeId]) -> HashMap<NodeId, TransformStep> {
    let graph = inlining.graph;
    let live_nodes = inlining.live_nodes();
    let mut consumers: HashMap<NodeId, Vec<NodeId>> = HashMap::new();
    for &(id, node) in &live_nodes {
        node.operands.iter().for_each(|&operand| consumers.entry(operand).or_default().push(id));
    }

    let mut steps = HashMap::new();
    for (id, node) in live_nodes {
        let Op::Transform(TransformNode { is_inverse, ref axes, .. }) = node.op else { continue };
        let mut step = TransformStep::of(inlining, id);
        let mut input = node.operands[0];
        while let Op::Pad { axis, before: 0, mode: PadMode::Zero } = graph.node(input).op
            && let unpadded = graph.node(input).operands[0]
            && !is_inverse
            && axes.contains(&axis)
            && graph.node(unpadded).volume() < graph.node(input).volume()
        {
            input = unpadded;
        }
        let mut output = id;
        while let Some(&[consumer]) = consumers.get(&output).map(Vec::as_slice)
            && let Op::Slice { axis, start: 0, step: 1 } = graph.node(consumer).op
            && is_inverse
            && axes.contains(&axis)
            && !outputs.contains(&output)
        {
            inlining.states[output.0].is_stored = false;
            output = consumer;
        }

        inlining.states[input.0].is_stored = true;
        inlining.states[output.0].is_stored = true;
        step.input = Some(input);
        step.problem.input = View::dense(&graph.node(input).dimensions);
        step.problem.output = View::dense(&graph.node(output).dimensions);
        steps.insert(output, step);
    }
    steps
}

/// The same graph with one transform for each axis, and its `outputs`. Given a GPU's limits, the inner axes stay
/// together where that GPU would transform them in one kernel.
///
/// A forward transform takes its axes from last to first and an inverse from first to last, so that an inverse starts
/// on the axis that a forward transform ends on, and the reverse. Real samples have their own axis next to them.
pub(super) fn split_axes(graph: &Graph, outputs: &[NodeId], limits: Option<&Limits>) -> (Graph, Vec<NodeId>) {
    let mut split = Graph::default();
    split.inputs.clone_from(&graph.inputs);
    let mut copies: Vec<NodeId> = Vec::new();
    for node in &graph.nodes {
        let operands = Vec::from_iter(node.operands.iter().map(|operand| copies[operand.0]));
        copies.push(match &node.op {
            Op::Transform(transform) => add_split(&mut split, operands[0], transform, node, limits),
            op => split.add(op.clone(), &operands, node.element, node.dimensions.clone()),
        });
    }
    (split, outputs.iter().map(|output| copies[output.0]).collect())
}

fn add_split(
    graph: &mut Graph,
    operand: NodeId,
    transform: &TransformNode,
    whole: &Node,
    limits: Option<&Limits>,
) -> NodeId {
    let TransformNode { forward, is_inverse, ref axes } = *transform;
    let real_axis = axes.last().filter(|_| matches!(forward, TransformKind::Fourier(Domain::Real, _)));
    let mut order = axes.clone();
    order.sort_by_key(|axis| (Some(axis) == real_axis, *axis));
    let inner_count = limits.filter(|_| axes.len() > 1).map_or(1, |limits| {
        let input = View::dense(&graph.node(operand).dimensions);
        let output = View::dense(&whole.dimensions);
        let (samples, bins) = if is_inverse { (output, input) } else { (input, output) };
        let problem = Problem {
            kind: forward,
            precision: whole.element.precision(),
            axes: order.iter().map(|&index| Axis { index, length: samples.extents[index].count }).collect(),
            input: samples,
            output: bins,
            fusion: Fusion::default(),
        };
        planner::sweeps_in_first_kernel(&problem, limits)
    });
    let (outer, inner) = order.split_at(order.len() - inner_count);
    let mut groups = Vec::from_iter(outer.chunks(1).chain([inner]));
    if !is_inverse {
        groups.reverse();
    }
    groups.into_iter().fold(operand, |x, axes| {
        let along_axes = |forward| Op::Transform(TransformNode { forward, is_inverse, axes: axes.to_vec() });
        if real_axis.is_some_and(|real_axis| !axes.contains(real_axis)) {
            let complex = TransformKind::Fourier(Domain::Complex, Direction::Forward);
            graph.view(along_axes(complex), x, graph.dimensions(x))
        } else {
            graph.add(along_axes(forward), &[x], whole.element, whole.dimensions.clone())
        }
    })
}

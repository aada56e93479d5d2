//! Chooses what is fused into each transform's kernels, in a graph whose transforms have one axis or plane each.
//!
//! 1. Each transform takes the pointwise operations and one-to-one views after it as its epilogue.
//! 2. If that epilogue feeds only another transform along the same axis, both transforms may share a kernel.
//! 3. What is left between stored nodes and a transform becomes its prologue.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::inlining::Inlining;
use super::transforms::TransformStep;
use crate::graph::{ArrayExpression, Leaf, Node, NodeId, Op};
use crate::limits::{CACHE_LINE_BYTES, ROW_PADDING_DIVISOR, SECTOR_BYTES};
use crate::{Domain, Fusion, Limits, LineExpression, Problem, SecondTransform, TransformKind, View, planner};

/// The most instructions of a fused expression for each element. A thread has 8 to 32 elements, so a longer one would
/// make a kernel miss the instruction cache and take seconds to compile. It would gain little, being compute-bound.
const MAX_INSTRUCTIONS: usize = 128;

/// Stands for an output among the users of a node.
const OUTPUT: NodeId = NodeId(usize::MAX);

/// The step that writes each stored node whose kernel has a transform. It changes which nodes are stored.
pub(super) fn fuse(
    inlining: &mut Inlining,
    outputs: &[NodeId],
    limits: &Limits,
) -> HashMap<NodeId, TransformStep> {
    let mut users = vec![BTreeSet::new(); inlining.states.len()];
    let mut transforms = Vec::new();
    for (id, node) in inlining.live_nodes() {
        node.operands.iter().for_each(|operand| _ = users[operand.0].insert(id));
        transforms.extend(matches!(node.op, Op::Transform(_)).then_some(id));
    }
    outputs.iter().for_each(|output| _ = users[output.0].insert(OUTPUT));
    let mut fuser = Fuser { inlining, users, results: HashMap::new(), in_epilogues: HashSet::new() };

    // A node that uses the results of two transforms goes in the later one's epilogue, which loads the earlier result.
    transforms.iter().rev().for_each(|&transform| fuser.choose_epilogue(transform));
    for &transform in &transforms {
        fuser.choose_prologue(transform);
        fuser.choose_row_padding(transform);
    }
    fuser.pad_shared_rows();

    let mut steps = HashMap::new();
    let mut second_transforms = HashSet::new();
    for transform in transforms {
        if second_transforms.contains(&transform) {
            continue;
        }
        let step = fuser.step(transform);
        let mut result = fuser.results[&transform];
        if let Some((second, both)) = fuser.with_second_transform(transform, &step, limits) {
            fuser.inlining.states[result.0].is_stored = false;
            second_transforms.insert(second);
            result = fuser.results[&second];
            steps.insert(result, both);
        } else {
            steps.insert(result, step);
        }
    }
    steps
}

struct Fuser<'a, 'g> {
    inlining: &'a mut Inlining<'g>,
    /// The nodes that have each node as an operand.
    users: Vec<BTreeSet<NodeId>>,
    /// The last node of each transform's epilogue, or the transform itself.
    results: HashMap<NodeId, NodeId>,
    /// The nodes that an epilogue has taken.
    in_epilogues: HashSet<NodeId>,
}

impl<'g> Fuser<'_, 'g> {
    fn node(&self, id: NodeId) -> &'g Node {
        self.inlining.graph.node(id)
    }

    fn choose_epilogue(&mut self, transform: NodeId) {
        let (followers, candidates) = self.followers(transform);
        let bytes = |id| self.node(id).volume() * self.node(id).element.bytes();
        let is_worthwhile = |&result: &NodeId| {
            let is_output = self.users[result.0].contains(&OUTPUT);
            // Only the transform's own store can write the padded rows of shared memory.
            let can_store = || !self.inlining.is_shared(result) || self.keeps_positions(transform, result);
            (is_output || (bytes(result) <= bytes(transform) && can_store()))
                && self.epilogue(transform, result).cost.instructions <= MAX_INSTRUCTIONS
        };
        let result = candidates.into_iter().rev().find(is_worthwhile).unwrap_or(transform);
        self.in_epilogues.extend(followers.into_iter().filter(|&follower| follower <= result));
        self.inlining.states[transform.0].is_stored = false;
        self.inlining.states[result.0].is_stored = true;
        self.results.insert(transform, result);
    }

    /// The nodes that a thread could compute from one result of `transform`, in order. The second list has those that
    /// could end an epilogue, because no node after them uses one before them.
    fn followers(&self, transform: NodeId) -> (Vec<NodeId>, Vec<NodeId>) {
        // The views that lie between the transform and each follower.
        let mut views: HashMap<NodeId, Vec<NodeId>> = HashMap::from([(transform, Vec::new())]);
        let mut pending = self.users[transform.0].clone();
        let mut followers = Vec::new();
        let mut candidates = Vec::new();
        while let Some(id) = pending.pop_first() {
            let Some(own_views) = self.views_before(id, transform, &views) else { break };
            views.insert(id, own_views);
            followers.push(id);
            candidates.extend(pending.is_empty().then_some(id));
            if self.inlining.states[id.0].is_stored {
                break;
            }
            pending.extend(&self.users[id.0]);
        }
        (followers, candidates)
    }

    /// The views between `transform` and a node that uses some of its followers, if that node is a follower too.
    fn views_before(
        &self,
        id: NodeId,
        transform: NodeId,
        views: &HashMap<NodeId, Vec<NodeId>>,
    ) -> Option<Vec<NodeId>> {
        let states = &self.inlining.states;
        if id == OUTPUT || self.in_epilogues.contains(&id) || states[id.0].scope != states[transform.0].scope
        {
            return None;
        }
        let node = self.node(id);
        let followed =
            Vec::from_iter(node.operands.iter().copied().filter(|operand| views.contains_key(operand)));
        let earlier = &views[&followed[0]];
        if node.is_pointwise() {
            let agrees = |operand: &NodeId| {
                views[operand] == *earlier && self.node(*operand).dimensions == node.dimensions
            };
            return followed.iter().all(agrees).then(|| earlier.clone());
        }
        // Stores that do not coalesce cost more than the loads of a separate kernel.
        let moves_last_axis =
            matches!(&node.op, Op::Transpose(axes) if axes.last() != Some(&(axes.len() - 1)));
        (node.is_one_to_one_view(self.node(followed[0])) && !moves_last_axis)
            .then(|| [earlier, &[id][..]].concat())
    }

    /// Marks the transform's operand as stored if it is a contiguous input, which is then read where it is, or if its
    /// prologue would exceed [`MAX_INSTRUCTIONS`].
    fn choose_prologue(&mut self, transform: NodeId) {
        let input = self.input(transform);
        let is_too_long = || self.prologue(transform).cost.instructions > MAX_INSTRUCTIONS;
        if self.inlining.dense_input(input).is_some() || is_too_long() {
            self.inlining.states[input.0].is_stored = true;
        }
    }

    /// Pads the rows of a transform's stored result to whole cache lines or sectors, if it or a user transforms their
    /// columns. The N / 2 + 1 bins of real rows would otherwise misalign every tile.
    fn choose_row_padding(&mut self, transform: NodeId) {
        let result = self.results[&transform];
        let Node { element, ref dimensions, .. } = *self.node(result);
        let users = &self.users[result.0];
        let takes_columns = |id: &NodeId| {
            self.results.contains_key(id) && self.axes(*id).iter().any(|axis| axis + 1 < dimensions.len())
        };
        let needs_dense =
            |&user: &NodeId| user == OUTPUT || matches!(self.node(user).op, Op::Reshape | Op::WhereNotFinite);
        if let [_, .., count] = dimensions[..]
            && users.iter().chain([&transform]).any(takes_columns)
            && !users.iter().any(needs_dense)
            && self.keeps_layout(transform)
            && !self.inlining.is_shared(result)
        {
            let paddings = [CACHE_LINE_BYTES, SECTOR_BYTES]
                .map(|bytes| count.next_multiple_of(bytes / element.bytes()) - count);
            let padding = paddings.into_iter().find(|&padding| padding <= count / ROW_PADDING_DIVISOR);
            self.inlining.states[result.0].row_padding = padding.unwrap_or(0);
        }
    }

    /// Gives the rows of the nodes in shared memory an odd pitch, at which neither rows nor columns have bank
    /// conflicts.
    fn pad_shared_rows(&mut self) {
        for (id, node) in self.inlining.live_nodes() {
            if self.inlining.is_shared(id) && !self.users[id.0].contains(&OUTPUT) {
                self.inlining.states[id.0].row_padding =
                    node.dimensions.last().map_or(0, |count| (count | 1) - count);
            }
        }
    }

    /// Whether a transform's epilogue leaves each element in its place, and keeps its type.
    fn keeps_layout(&self, transform: NodeId) -> bool {
        let result = self.results[&transform];
        self.node(result).element == self.node(transform).element && self.keeps_positions(transform, result)
    }

    /// Whether the epilogue that ends at `result` leaves each element in its place, as a real or complex number of the
    /// transform's precision.
    fn keeps_positions(&self, transform: NodeId, result: NodeId) -> bool {
        let precision = self.node(transform).element.precision();
        self.node(result).element.is_floating(precision)
            && self.node(result).dimensions == self.node(transform).dimensions
            && self.epilogue_nodes(transform, result).keeps_order()
    }

    /// The node that has the memory layout of a transform's operand.
    fn input(&self, transform: NodeId) -> NodeId {
        let operand = self.node(transform).operands[0];
        match self.node(operand) {
            Node { op: Op::Reshape, operands, .. }
                if !self.inlining.states[operand.0].is_stored && !self.inlining.is_shared(operands[0]) =>
            {
                operands[0]
            }
            _ => operand,
        }
    }

    /// The axes of a transform, in the order of its sweeps.
    fn axes(&self, transform: NodeId) -> Vec<usize> {
        TransformStep::of(self.inlining, transform)
            .problem
            .sweep_axes()
            .iter()
            .map(|axis| axis.index)
            .collect()
    }

    fn prologue(&self, transform: NodeId) -> LineExpression {
        LineExpression::new(self.inlining.reading(self.node(transform).operands[0]), self.axes(transform)[0])
    }

    /// The epilogue that ends at `result`. Making it generates code, in order to measure its cost.
    fn epilogue(&self, transform: NodeId, result: NodeId) -> LineExpression {
        let last_axis = self.axes(transform).pop().expect("a transform has an axis");
        LineExpression::new(self.epilogue_nodes(transform, result), last_axis)
    }

    /// The nodes from the transform's unscaled results to `result`.
    fn epilogue_nodes(&self, transform: NodeId, result: NodeId) -> ArrayExpression {
        let scale = TransformStep::of(self.inlining, transform).scale;
        let leaf = |id| match id {
            _ if id == transform => Some(Leaf::Line { scale }),
            _ => self.inlining.stored_leaf(id).filter(|_| id != result),
        };
        ArrayExpression::new(self.inlining.graph, result, &leaf)
    }

    /// The step for one transform, with its prologue and its epilogue.
    fn step(&self, transform: NodeId) -> TransformStep {
        let plain = TransformStep::of(self.inlining, transform);
        let input = Some(self.input(transform)).filter(|input| self.inlining.states[input.0].is_stored);
        let prologue = input.is_none().then(|| self.prologue(transform));
        let result = self.results[&transform];
        let epilogue = (result != transform || plain.scale != 1.0).then(|| self.epilogue(transform, result));
        let names = |fused: Option<&LineExpression>| {
            fused.map_or(Vec::new(), |fused| fused.expression.operation_names())
        };
        let before = names(prologue.as_ref());
        // The scale is a part of the transform's definition, so the description leaves it out.
        let after = names(epilogue.as_ref().filter(|_| result != transform));
        let fusion = Fusion { prologue, epilogue, is_unscaled: true, ..Fusion::default() };
        let layout = |stored: Option<NodeId>, dense: View| {
            let padded = stored.filter(|id| self.inlining.states[id.0].row_padding > 0);
            padded.map_or(dense, |id| self.inlining.view(id))
        };
        TransformStep {
            problem: Problem {
                input: layout(input, plain.problem.input),
                output: layout(Some(result), plain.problem.output),
                fusion,
                ..plain.problem
            },
            scale: 1.0,
            input,
            operations: [before, plain.operations, after].concat(),
            ..plain
        }
    }

    /// The only user of the `first` step's result and a step that includes it, if that user is a transform that can
    /// share the kernel, and the planner expects that to be faster.
    fn with_second_transform(
        &self,
        transform: NodeId,
        first: &TransformStep,
        limits: &Limits,
    ) -> Option<(NodeId, TransformStep)> {
        let result = self.results[&transform];
        let users = &self.users[result.0];
        let user = *users.first().filter(|user| users.len() == 1 && self.results.contains_key(user))?;
        let second = self.step(user);
        let (
            TransformKind::Fourier(domain, first_direction),
            TransformKind::Fourier(second_domain, direction),
        ) = (first.problem.kind, second.problem.kind)
        else {
            return None;
        };
        let has_same_lines = first.problem.axes.len() == 1
            && first.problem.axes == second.problem.axes
            && domain == second_domain
            && self.keeps_layout(transform);
        let is_packed_both_ways =
            first.problem.axes[0].length.is_multiple_of(2) && direction != first_direction;
        if !has_same_lines || (domain == Domain::Real && !is_packed_both_ways) {
            return None;
        }

        let fusion = Fusion {
            second: Some(SecondTransform { between: self.epilogue(transform, result), direction }),
            epilogue: second.problem.fusion.epilogue.clone(),
            ..first.problem.fusion.clone()
        };
        let problem = Problem { output: second.problem.output.clone(), fusion, ..first.problem.clone() };
        let clocks = |problem| planner::clocks(problem, limits);
        let is_faster = clocks(&problem)? <= clocks(&first.problem)? + clocks(&second.problem)?;
        let operations = [&first.operations[..], &second.operations].concat();
        is_faster.then_some((user, TransformStep { problem, operations, ..first.clone() }))
    }
}

//! The forms of a map kernel that only a GPU runs.
//!
//! A large map is coarsened: each thread computes several elements, so that more loads are in flight and the terms of
//! a sliding window are loaded once. A map that only serves [`Graph::where_not_finite`] exits at once, unless an
//! earlier kernel has read a NaN or an infinity and has set the [flag](Source::NonFiniteFlag).

use std::collections::HashSet;

use super::MapKernel;
use super::inlining::{Inlining, Scope};
use super::map::{THREADS, builder, start_kernel, thread_index};
use super::program::{Destination, Program, Step};
use super::scratch::ALIGNMENT;
use crate::Limits;
use crate::graph::{
    Addressing, ArrayExpression, Bindings, ElementType, Evaluator, Graph, NodeId, Op, Position, Source, Value,
};
use crate::ir::{Affine, Builder, Int, Kernel, Pointer, Predicate, Space};
use crate::limits::{MAX_CONDITIONAL_BLOCKS, SECTOR_BYTES, WARP};

/// A map with more instructions for an element is not limited by the latency of its loads.
const MAX_COARSENED_INSTRUCTIONS: usize = 128;

/// The fewest groups in a line. The last group overlaps the one before, so fewer could repeat much of the work.
const MIN_GROUPS: usize = 4;

/// Cuts each line along the last axis into groups of `elements` x `spacing`. A group has `spacing` threads, each of
/// which computes `elements` elements that are `spacing` apart.
#[derive(Clone, Copy)]
struct Coarsening {
    elements: usize,
    spacing: usize,
}

impl Coarsening {
    const NONE: Self = Self { elements: 1, spacing: 1 };

    /// Each access of a warp is contiguous.
    const BY_WARPS: Self = Self { elements: 4, spacing: WARP };

    /// The results of a thread are windows that are `hop` apart, and share most of their terms.
    fn by_hop(hop: usize) -> Self {
        Self { elements: 8, spacing: hop }
    }

    fn group_length(self) -> usize {
        self.elements * self.spacing
    }

    /// The dimensions of an item's threads: those of the lines, then the groups, then the threads of a group.
    fn thread_dimensions(self, dimensions: &[usize]) -> Vec<usize> {
        let (length, lines) = dimensions.split_last().unwrap_or((&1, &[]));
        [lines, &[length.div_ceil(self.group_length()), self.spacing]].concat()
    }

    /// The elements of the thread with this index in its item, each with whether that thread writes it.
    fn positions(self, code: &mut Builder, thread: Int, dimensions: &[usize]) -> Vec<(Position, Predicate)> {
        let thread = Affine::of(code, thread);
        if self.elements == 1 {
            return vec![(Position::from_linear(code, thread, dimensions), Predicate::Always)];
        }
        let coordinates =
            Position::from_linear(code, thread, &self.thread_dimensions(dimensions)).coordinates;
        let [line @ .., group, lane] = &coordinates[..] else { unreachable!("threads have two axes") };

        // The last group moves back to end with the line, and leaves the overlap to the group before.
        let own_start = group.times(self.group_length());
        let start = own_start.clamped(code, dimensions[line.len()] - self.group_length() + 1);
        let own_start = own_start.register(code);
        let position = |element: usize| {
            let along_line = start.plus(lane).plus_constant(element * self.spacing);
            let index = along_line.register(code);
            let is_in_overlap = code.less_than(index, own_start);
            (Position::from_coordinates([line, &[along_line]].concat(), dimensions), code.not(is_in_overlap))
        };
        (0..self.elements).map(position).collect()
    }
}

impl Program {
    /// Gives each map kernel of a program whose scratch has been allocated its form for a GPU.
    pub(super) fn specialise_maps(&mut self, inlining: &Inlining, outputs: &[NodeId], limits: &Limits) {
        let graph = inlining.graph;
        let is_marking = |output: NodeId| graph.node(output).unmarked().is_some();
        let unmarked = outputs.iter().map(|&output| graph.node(output).unmarked().unwrap_or(output));
        let always_needed = ancestors(graph, unmarked.collect());
        for (scope, step) in &mut self.steps {
            let Step::Map { kernel, sources, destination } = step else { continue };
            let map = &mut self.kernels[*kernel];
            let is_conditional = match *destination {
                Destination::Stored(id) => *scope == Scope::Item && !always_needed.contains(&id),
                Destination::Output(index) => is_marking(outputs[index]),
                Destination::NonFiniteFlag => unreachable!("the flag has no step yet"),
            };
            if is_conditional {
                sources.insert(0, Source::NonFiniteFlag);
                map.make_conditional();
            } else if sources.contains(&Source::NonFiniteFlag) {
                // `MapKernel::of` leaves out the store to the flag, since the CPU runs its kernel too.
                map.kernel = map.for_gpu(Coarsening::NONE);
            } else {
                map.coarsen(limits);
            }
        }
        if outputs.iter().copied().any(is_marking) {
            self.clear_flag_first();
        }
    }

    /// Gives the flag its scratch, and has each slice start by clearing it.
    fn clear_flag_first(&mut self) {
        self.flag_offset = self.call_node_bytes;
        self.call_node_bytes += ALIGNMENT;
        let mut graph = Graph::default();
        let zero = graph.literal(ElementType::INT, 0.0, 0.0);
        let step = self.map_step(&ArrayExpression::new(&graph, zero, &|_| None), Destination::NonFiniteFlag);
        self.kernels.last_mut().expect("the step has a kernel").description =
            "Clear the non-finite flag".to_owned();
        self.steps.insert(self.steps.partition_point(|&(scope, _)| scope < Scope::Item), (Scope::Item, step));
    }
}

impl MapKernel {
    /// Has the kernel loop over its elements if the flag is set. The flag's address follows the destination's.
    fn make_conditional(&mut self) {
        let mut code = builder(self.kernel.precision);
        let count = code.int_parameter();
        let [destination, flag] = code.pointer_parameters(Space::Global);
        let bindings = self.expression().declare(&mut code, Space::Global);

        let rounded_up = code.add_const(count, THREADS - 1);
        let blocks = code.div_const(rounded_up, THREADS);
        // The flag is 0 or 1, so the loop has no iterations while it is clear.
        let is_set = code.load_int(flag);
        let blocks = code.int_mul(blocks, is_set);
        let stride = code.int(MAX_CONDITIONAL_BLOCKS);
        let block = code.grid_stride_loop(blocks, stride);
        let thread = thread_index(&mut code, block, count);
        self.kernel = self.finish(code, &bindings, destination, thread, Coarsening::NONE);
        self.max_blocks = MAX_CONDITIONAL_BLOCKS;
        self.description.insert_str(0, "if the flag is set, ");
    }

    /// Uses the coarsening that loads the least for each element, among those that leave enough threads for the GPU.
    fn coarsen(&mut self, limits: &Limits) {
        let expression = self.expression();
        let result = expression.result();
        let by_hops = expression.nodes.iter().filter_map(|node| match node.op {
            Op::Frames { hop } if hop * result.element.bytes() >= SECTOR_BYTES => {
                Some(Coarsening::by_hop(hop))
            }
            _ => None,
        });
        let half_occupancy = limits.multiprocessors * limits.threads_per_multiprocessor / 2;
        let is_possible = |coarsening: &Coarsening| {
            result.dimensions.last().is_some_and(|&length| length >= MIN_GROUPS * coarsening.group_length())
                && self.length / coarsening.elements >= half_occupancy
                && self.kernel.arithmetic_instructions() <= MAX_COARSENED_INSTRUCTIONS
                && !self.may_run_in_place()
        };
        let candidates = [Coarsening::BY_WARPS].into_iter().chain(by_hops).filter(is_possible);
        let best = candidates
            .map(|coarsening| (coarsening, self.for_gpu(coarsening)))
            .min_by_key(|(coarsening, kernel)| kernel.loaded_bytes().div_ceil(coarsening.elements));
        if let Some((coarsening, kernel)) = best {
            self.length = coarsening.thread_dimensions(&result.dimensions).iter().product();
            self.kernel = kernel;
            self.description += &format!(", {} in each thread", coarsening.elements);
        }
    }

    /// Whether the result may have been given the scratch of a source, of which each thread reads only its own element.
    /// Overlapping groups would then read what others have written.
    fn may_run_in_place(&self) -> bool {
        !self.read_elementwise.is_empty()
    }

    fn for_gpu(&self, coarsening: Coarsening) -> Kernel {
        let (mut code, index, is_in_bounds) = start_kernel(self.kernel.precision);
        let destination = code.pointer_parameter(Space::Global);
        let stored_space = if self.may_run_in_place() { Space::Global } else { Space::ReadOnly };
        let bindings = self.expression().declare(&mut code, stored_space);
        self.finish(code, &bindings, destination, (index, is_in_bounds), coarsening)
    }

    /// Computes and stores the elements of the thread with that index in the launch, and ends the kernel.
    fn finish(
        &self,
        mut code: Builder,
        bindings: &Bindings,
        destination: Pointer,
        (index, is_in_bounds): (Int, Predicate),
        coarsening: Coarsening,
    ) -> Kernel {
        let expression = self.expression();
        let node = expression.result();
        let threads = coarsening.thread_dimensions(&node.dimensions).iter().product();
        let (item, thread) = code.div_rem(index, threads);
        let positions = coarsening.positions(&mut code, thread, &node.dimensions);
        let mut evaluator = Evaluator::new(expression, bindings, &mut code, item, Addressing::Single);
        let values = Vec::from_iter(positions.iter().map(|(position, _)| match node.operands[..] {
            // The destination already has the results, of which only some are replaced by NaN.
            [marks, nan, _] if node.op == Op::WhereNotFinite => {
                let Value::Bool(is_marked) = evaluator.value(marks, position) else {
                    panic!("marks are conditions")
                };
                (evaluator.value(nan, position), is_marked)
            }
            _ => (evaluator.value(expression.root(), position), Predicate::Always),
        }));
        let were_finite = evaluator.were_finite;

        let item_start = code.advance(destination, item, self.bytes);
        for ((position, is_own), (value, is_changed)) in positions.into_iter().zip(values) {
            let pointer = position.linear.address(&mut code, item_start, node.element.bytes());
            let guard = [is_own, is_changed].into_iter().fold(is_in_bounds, |a, b| code.and(a, b));
            node.element.store(&mut code, pointer, value, guard);
        }
        expression.set_flag_unless(&mut code, bindings, were_finite);
        let mut kernel = code.finish(self.kernel.name.clone());
        kernel.hoist_loads();
        kernel
    }
}

/// The `nodes`, and all the nodes that they depend on.
fn ancestors(graph: &Graph, mut nodes: Vec<NodeId>) -> HashSet<NodeId> {
    let mut found = HashSet::new();
    while let Some(id) = nodes.pop() {
        if found.insert(id) {
            nodes.extend(&graph.node(id).operands);
        }
    }
    found
}

//! Runs all the steps for an item in one kernel, whose block keeps the stored nodes in shared memory.
//!
//! The program is cut as for separate kernels. A block then holds a few whole items, and the offsets that those nodes
//! would have in scratch are offsets in its shared memory.

mod code;

use code::{WholeItemCode, generate};

use super::inlining::{Inlining, Scope};
use super::program::{Destination, Place, Program, Step};
use super::scratch::padded_bytes;
use super::{MapKernel, TransformStep};
use crate::graph::{NodeId, Source};
use crate::planner::planes::{self, PlanePass};
use crate::planner::{MapWork, Target};
use crate::{Array, KernelPlan, Limits};

/// A kernel's parameters have 4 KiB, and each source takes 8 bytes.
const MAX_SOURCES: usize = 400;

/// An argument of the kernel, after its count of items and its table.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    Source(Source),
    Destination(Destination),
}

/// The kernel for the items of a program.
pub(super) struct WholeItemPlan {
    kernel: KernelPlan,
    passes: Vec<PlanePass>,
    /// The GPU clocks for each item of a large batch.
    pub clocks: f64,
}

impl Program {
    /// Plans the kernel, if a block can hold an item. The program's `inlining` has its item nodes in shared memory.
    pub(super) fn plan_whole_items(&self, inlining: &Inlining, limits: &Limits) -> Option<WholeItemPlan> {
        let steps = Vec::from_iter(self.steps_of(Scope::Item));
        let precision = self.transforms.iter().find(|step| step.scope == Scope::Item)?.problem.precision;
        // Shared memory holds numbers of one precision, and the kernel cannot read back an output that it wrote.
        let is_usable = |&source: &Source| match source {
            Source::Stored(id) if self.is_shared(source) => inlining.graph.element(id).is_floating(precision),
            Source::Stored(id) => !matches!(self.places[&id], Place::Output(_)),
            _ => true,
        };
        let sources = Vec::from_iter(steps.iter().flat_map(|step| self.sources(step)));
        if sources.len() > MAX_SOURCES || !sources.iter().all(is_usable) {
            return None;
        }

        let mut passes = Vec::new();
        let mut maps = Vec::new();
        for (position, step) in steps.iter().enumerate() {
            match **step {
                Step::Transform { index, output }
                    if self.transforms[index].problem.precision == precision =>
                {
                    let reserved_bytes =
                        self.reserved_bytes(inlining, &steps[..position], &steps[position..]);
                    passes.push(PlanePass { reserved_bytes, ..self.pass(&self.transforms[index], output) });
                }
                Step::Map { kernel, destination, .. } => maps.push(self.map_work(kernel, destination, true)),
                _ => return None,
            }
        }
        let target = Target::large_batch(limits);
        let (kernel, clocks) = planes::best_kernels(&passes, &maps, target, 1).pop()?;
        Some(WholeItemPlan { kernel, passes, clocks: clocks / target.timed_items })
    }

    /// Replaces the steps for the items by the one kernel of `plan`.
    pub(super) fn merge_item_steps(&mut self, inlining: &Inlining, plan: &WholeItemPlan) {
        let WholeItemCode { kernel, table, arguments, items_per_block } = generate(self, inlining, plan);
        let steps = Vec::from_iter(
            self.steps_of(Scope::Item).map(|step| self.describe_step(step, &|_| String::new())),
        );
        let description = format!("in one kernel: {} ({})", steps.join(", then "), plan.kernel);

        self.remove_item_steps();
        self.item_node_bytes = 0;
        self.table = kernel.precision.encode(&table);
        self.kernels.push(MapKernel::of_whole_items(kernel, items_per_block, description));
        self.steps.push((Scope::Item, Step::WholeItems { kernel: self.kernels.len() - 1, arguments }));
    }

    /// What a map kernel does for one item. With `is_in_block`, the item's stored nodes are in shared memory.
    pub(super) fn map_work(&self, kernel: usize, destination: Destination, is_in_block: bool) -> MapWork {
        let is_global = |source| !(is_in_block && self.is_shared(source));
        let writes_global = match destination {
            Destination::Stored(id) => is_global(Source::Stored(id)),
            Destination::Output(_) | Destination::NonFiniteFlag => true,
        };
        self.kernels[kernel].work(is_global, writes_global)
    }

    /// Whether a source is a stored node that the kernel for whole items keeps in shared memory.
    fn is_shared(&self, source: Source) -> bool {
        matches!(source, Source::Stored(id) if self.shared_offset(id).is_some())
    }

    /// The offset of a stored node in the memory for one item, if it is there.
    fn shared_offset(&self, id: NodeId) -> Option<usize> {
        if let Place::Scratch(Scope::Item, offset) = self.places[&id] { Some(offset) } else { None }
    }

    /// The pass of a transform that writes the node `output`.
    fn pass(&self, transform: &TransformStep, output: NodeId) -> PlanePass {
        let mut sweep = transform.problem.sweeps().swap_remove(0);
        for (node, operand) in [(transform.input, &mut sweep.source), (Some(output), &mut sweep.destination)]
        {
            if node.is_some_and(|id| self.is_shared(Source::Stored(id))) {
                operand.array = Array::Shared;
            }
        }
        let view = &sweep.source.view;
        PlanePass::new(&sweep, view.volume() / view.extents[sweep.axis].count, self.item_node_bytes)
    }

    /// The end of the nodes that `earlier` steps have stored and that must outlast the exchanges of a transform, which
    /// is the first of the `remaining` steps. By then, the transform has its own input in registers.
    fn reserved_bytes(&self, inlining: &Inlining, earlier: &[&Step], remaining: &[&Step]) -> usize {
        let Step::Transform { index, .. } = *remaining[0] else { panic!("the step is not a transform") };
        let later_sources = remaining[1..].iter().flat_map(|step| self.sources(step));
        let needed = Vec::from_iter(self.transforms[index].problem.fusion.sources().chain(later_sources));
        let stored = earlier.iter().filter_map(|step| step.stored_result());
        let end = |id| Some(self.shared_offset(id)? + padded_bytes(inlining, id));
        stored.filter(|&id| needed.contains(&Source::Stored(id))).filter_map(end).fold(0, usize::max)
    }

    /// Removes the steps for the items, with their kernels and transforms.
    fn remove_item_steps(&mut self) {
        self.steps.retain(|&(scope, _)| scope != Scope::Item);
        let mut kernels = Vec::from_iter(self.kernels.drain(..).map(Some));
        let transforms = std::mem::take(&mut self.transforms);
        for (_, step) in &mut self.steps {
            match step {
                Step::Map { kernel, .. } => {
                    self.kernels.extend(kernels[*kernel].take());
                    *kernel = self.kernels.len() - 1;
                }
                Step::Transform { index, .. } => {
                    self.transforms.push(transforms[*index].clone());
                    *index = self.transforms.len() - 1;
                }
                _ => unreachable!("only items have other steps"),
            }
        }
    }
}

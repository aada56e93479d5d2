//! The planner's decisions for one kernel: its passes, their recipes, and what holds for the block as a whole.

use std::fmt;

use crate::pass::Side;
use crate::{Array, FusedArguments, Fusion, InOut, Pass, Recipe};

/// A pass, with the way in which a block computes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PlannedPass {
    pub pass: Pass,
    pub recipe: Recipe,
}

/// One kernel. Most have a single pass. A block of a kernel with several passes holds whole planes, and keeps them
/// in shared memory between the passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelPlan {
    pub(crate) passes: Vec<PlannedPass>,
    /// The shared memory that holds a block's planes between the passes, in bytes.
    pub(crate) plane_bytes: usize,
    /// Blocks that must fit on a multiprocessor together, which caps the registers of a thread.
    pub(crate) resident_blocks: usize,
    /// Each block prefetches into L2 the input of the block this far ahead. Zero disables prefetching.
    pub(crate) prefetch_distance: usize,
    /// Whether the problem's input and output use streaming (evict-first) accesses, so that the intermediate values
    /// stay in the L2 cache.
    pub(crate) is_streamed: bool,
}

impl KernelPlan {
    /// The kernel of `passes`, with no register cap and no prefetching.
    pub(crate) fn new(passes: Vec<PlannedPass>, plane_bytes: usize) -> Self {
        Self { passes, plane_bytes, resident_blocks: 1, prefetch_distance: 0, is_streamed: false }
    }

    /// The pass that reads the kernel's input, or the one that writes its output.
    pub(crate) fn end(&self, side: Side) -> &PlannedPass {
        &self.passes[if side == Side::Input { 0 } else { self.passes.len() - 1 }]
    }

    /// The arrays in global memory that the kernel reads and writes.
    pub(crate) fn arrays(&self) -> InOut<Array> {
        crate::in_out::per_side(|side| self.end(side).pass.operand(side).array)
    }

    pub(crate) fn each_pass(&self) -> impl Iterator<Item = &Pass> {
        self.passes.iter().map(|planned| &planned.pass)
    }

    /// The threads of a block. A pass that needs fewer leaves the others idle.
    pub(crate) fn threads(&self) -> usize {
        self.passes.iter().map(|planned| planned.recipe.threads()).fold(1, usize::max)
    }

    /// The shared memory of a block, in bytes. A pass holds its planes in registers while it uses that memory itself.
    pub(crate) fn shared_bytes(&self) -> usize {
        self.passes
            .iter()
            .map(|planned| planned.recipe.shared_bytes(&planned.pass))
            .fold(self.plane_bytes, usize::max)
    }

    pub(crate) fn is_fused(&self) -> bool {
        self.each_pass().any(|pass| pass.fusion != Fusion::default())
    }

    /// The arguments that follow those of an unfused kernel, for a launch that starts at item `first`.
    pub fn fused_arguments(&self, first: usize, values: &FusedArguments) -> impl Iterator<Item = u64> {
        let frames = self.is_fused().then(|| values.frames.arguments(first));
        let sources = self.each_pass().flat_map(|pass| pass.fusion.sources());
        let bands = values.bands.map(|bands| bands.values(self.passes[0].pass.line.precision));
        frames.into_iter().flatten().chain(sources.map(values.sources)).chain(bands.into_iter().flatten())
    }
}

impl fmt::Display for KernelPlan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let passes = Vec::from_iter(
            self.passes.iter().map(|PlannedPass { pass, recipe }| format!("{pass}: {recipe}")),
        );
        write!(
            formatter,
            "{}, {} per multiprocessor",
            passes.join(", and in the same block "),
            self.resident_blocks
        )
    }
}

//! The kernels of a problem in order, and their launches for a count of items.

use std::fmt;

use crate::in_out::per_side;
use crate::kernel_plan::PlannedPass;
use crate::pass::{Method, Side};
use crate::{Array, Framing, InOut, KernelPlan, Limits, Pass, Problem};

/// Maximum number of lines in one launch, so that line indices fit in 31 bits.
pub const MAX_LINES: usize = 1 << 30;

/// Maximum number of streams, and so of slices of a batch in flight. One stream's launches fill the gaps between
/// another's.
pub const MAX_STREAMS: usize = 3;

/// Where possible, a batch runs in slices so small that their intermediate values stay in the L2 cache. The slices
/// in flight take up this fraction of the cache.
const L2_FRACTION: f64 = 0.5;

/// Minimum time to read a cached slice, in GPU clocks. The host could not launch smaller slices fast enough.
const MIN_SLICE_CLOCKS: f64 = 3072.0;

/// A position in one of a schedule's arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayOffset {
    /// The array that holds the position.
    pub array: Array,
    /// Offset in bytes from the start of the array.
    pub bytes: usize,
}

/// One launch of a kernel, with the values of the parameters that [`crate::fft::Program`] lists.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// The kernel's position in the schedule.
    pub kernel: usize,
    /// Blocks in the grid.
    pub blocks: usize,
    /// Where the kernel reads.
    pub source: ArrayOffset,
    /// Where the kernel writes.
    pub destination: ArrayOffset,
    /// Number of line indices in the launch's first pass, padding included.
    pub lines: usize,
    /// Index of the launch's first item.
    pub first: usize,
    /// Number of items in the launch.
    pub items: usize,
    /// How many lines ahead a block prefetches. [`MAX_LINES`] turns that off.
    pub lookahead: usize,
    /// Index of the launch's stream, below [`MAX_STREAMS`]. A stream's launches run in order. Different streams
    /// write disjoint memory and may overlap.
    pub stream: usize,
}

/// A problem's kernels, and the division of its batch into slices and streams.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The kernels, in order.
    pub kernels: Vec<KernelPlan>,
    /// Maximum number of items that go through the kernels together.
    slice: usize,
    /// Maximum number of slices in flight at once.
    streams: usize,
    /// Distance in bytes between consecutive items, for each [`Array`] that is in global memory.
    item_bytes: [usize; 4],
}

impl Schedule {
    /// The schedule of `kernels` for up to `batch` items.
    pub fn new(problem: &Problem, mut kernels: Vec<KernelPlan>, batch: usize, limits: &Limits) -> Self {
        let passes = || kernels.iter().flat_map(KernelPlan::each_pass);
        let scratch = passes().map(|pass| pass.scratch_bytes).max().unwrap_or(0);
        let InOut { input, output } = problem.distance_bytes();
        let uses_work = passes().any(|pass| {
            pass.operands.input.array == Array::Work || pass.operands.output.array == Array::Work
        });
        let work = if uses_work { problem.work_bytes() } else { 0 };
        // The address stays fixed where the kernel locates a frame, or an expression's result, from its item index.
        let item_stride = |side: Side, bytes| {
            let is_fixed = problem.fusion.framing[side] != Framing::None
                || problem.fusion.expression_replacing_access(side).is_some();
            if is_fixed { 0 } else { bytes }
        };
        let item_bytes = [item_stride(Side::Input, input), item_stride(Side::Output, output), work, scratch];

        let by_memory = limits.max_slice_bytes().checked_div(work + scratch).unwrap_or(batch);
        let cached = cached_slice(problem, &kernels, work + scratch, limits)
            .filter(|slice| slice * MAX_STREAMS < batch);
        let by_lines = passes().map(|pass| MAX_LINES / pass.lines_per_item());
        let slice = by_lines.fold(cached.unwrap_or(batch.min(by_memory)), usize::min).max(1);
        for kernel in kernels.iter_mut().filter(|_| cached.is_some()) {
            kernel.is_streamed = true;
            kernel.prefetch_distance = 0;
        }
        let passes = kernels.iter_mut().flat_map(|kernel| &mut kernel.passes);
        for PlannedPass { pass, .. } in passes.filter(|planned| planned.pass.is_interleaved) {
            pass.loops[0].count = slice;
            pass.loops[0].padded_count = slice;
        }
        Self { kernels, slice, streams: if cached.is_some() { MAX_STREAMS } else { 1 }, item_bytes }
    }

    /// A schedule with the same arithmetic for arrays in host memory, if this one is a single kernel with enough
    /// shared memory to stage its input and output. PCIe transfers whole cache lines far faster than partial ones.
    pub fn for_host_memory(&self, limits: &Limits) -> Option<Self> {
        let [usual] = &self.kernels[..] else { return None };
        let mut kernel = KernelPlan::new(usual.passes.clone(), usual.plane_bytes);
        for PlannedPass { pass, recipe } in &mut kernel.passes {
            recipe.is_staged = per_side(|side| pass.is_contiguous(side) && recipe.lines_per_thread == 1);
            recipe.is_aligned = true;
        }
        (kernel.shared_bytes() <= limits.shared_per_block).then(|| Self { kernels: vec![kernel], ..*self })
    }

    /// Number of input items that are summed into each output item.
    pub fn summed_items(&self) -> usize {
        let PlannedPass { pass, recipe } = &self.kernels[0].passes[0];
        if pass.fusion.is_summed { recipe.lines_per_block } else { 1 }
    }

    /// Number of threads that share a line of the first pass.
    pub fn threads_per_line(&self) -> usize {
        self.kernels[0].passes[0].recipe.threads_per_line
    }

    /// Number of streams that a call on `items` items uses.
    pub fn streams(&self, items: usize) -> usize {
        self.streams.min(items.div_ceil(self.slice))
    }

    /// The bytes of [`Array::Work`] or [`Array::Scratch`] that a call on up to `items` items needs.
    pub fn bytes(&self, array: Array, items: usize) -> usize {
        self.item_bytes[array as usize] * items.min(self.slice * self.streams)
    }

    /// The bytes of [`Array::Work`] and [`Array::Scratch`] together, for a call on up to `items` items.
    pub fn scratch_bytes(&self, items: usize) -> usize {
        self.bytes(Array::Work, items) + self.bytes(Array::Scratch, items)
    }

    /// Approximate size of the kernels' tables in bytes. Only multi-pass Bluestein convolutions count, since all
    /// other tables are small.
    pub fn table_bytes(&self) -> usize {
        let bytes = |pass: &Pass| match pass.method {
            Method::BluesteinMiddle(total) => {
                (total + 2 * pass.sweep_line.core_transform().length)
                    * pass.sweep_line.precision.complex_bytes()
            }
            _ => 0,
        };
        self.passes().map(bytes).sum()
    }

    /// The largest number of lines per item in any pass. It must not exceed [`MAX_LINES`].
    pub fn lines_per_item(&self) -> usize {
        self.passes().map(Pass::lines_per_item).fold(0, usize::max)
    }

    /// The launches that transform `items` items, in order.
    pub fn launches(&self, items: usize) -> impl Iterator<Item = Launch> + Clone {
        let slice = self.even_slice(items);
        (0..items).step_by(slice).flat_map(move |first| {
            let items = slice.min(items - first);
            let stream = first / slice % self.streams;
            self.kernels.iter().enumerate().map(move |(kernel, plan)| {
                let PlannedPass { pass, recipe } = plan.end(Side::Input);
                let InOut { input: source, output: destination } = plan.arrays().map(|array| {
                    let item =
                        if matches!(array, Array::Input | Array::Output) { first } else { stream * slice };
                    ArrayOffset { array, bytes: item * self.item_bytes[array as usize] }
                });
                let lines = pass.lines(items);
                let ahead = plan.prefetch_distance * recipe.lines_per_block;
                let lookahead = if ahead == 0 { MAX_LINES } else { ahead.min(MAX_LINES) };
                let blocks = lines.div_ceil(recipe.lines_per_block);
                Launch { kernel, blocks, source, destination, lines, first, items, lookahead, stream }
            })
        })
    }

    fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.kernels.iter().flat_map(KernelPlan::each_pass)
    }

    /// The slice size that divides `items` evenly among the fewest slices.
    fn even_slice(&self, items: usize) -> usize {
        items.div_ceil(items.div_ceil(self.slice))
    }
}

/// Number of items in a slice that stays in the L2 cache, if such a slice is worthwhile. Each item needs
/// `temporary_bytes` of work and scratch memory.
fn cached_slice(
    problem: &Problem,
    kernels: &[KernelPlan],
    temporary_bytes: usize,
    limits: &Limits,
) -> Option<usize> {
    let rereads_output = kernels.iter().any(|kernel| kernel.arrays().input == Array::Output);
    let intermediate_bytes = temporary_bytes + if rereads_output { problem.item_bytes().output } else { 0 };
    let items =
        ((L2_FRACTION * limits.l2_bytes as f64) as usize / MAX_STREAMS).checked_div(intermediate_bytes)?;
    let clocks =
        (items * intermediate_bytes) as f64 / (limits.bytes_per_clock * limits.multiprocessors as f64);
    // A few of many interleaved items would use only a part of each cache line.
    let is_interleaved = kernels.iter().flat_map(KernelPlan::each_pass).any(|pass| pass.is_interleaved);
    (clocks >= MIN_SLICE_CLOCKS && !is_interleaved).then_some(items)
}

impl fmt::Display for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}",
            Vec::from_iter(self.kernels.iter().map(KernelPlan::to_string)).join("; then ")
        )
    }
}

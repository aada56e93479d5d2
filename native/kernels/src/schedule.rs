//! The kernels of a task in order, and their launches for a count of items.

use std::fmt;

use crate::pass::{Method, Side};
use crate::{Array, Limits, Pass, Recipe, Task};

/// The most lines in one launch, so that line numbers have room in 31 bits.
pub const MOST_LINES: usize = 1 << 30;

/// A batch runs in slices whose scratch the card takes this many clocks to read, so that the idle time
/// between launches is a few percent.
const SLICE_CLOCKS: f64 = 262_144.0;

/// The most scratch for a slice of more than one item.
const MOST_SLICE_BYTES: usize = 512 << 20;

/// One kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// What it computes.
    pub pass: Pass,
    /// How.
    pub recipe: Recipe,
}

/// One launch of a step's kernel, with the values of the parameters that [`crate::fft::Program`] lists.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// The step's position in the schedule.
    pub step: usize,
    /// Blocks in the grid.
    pub blocks: usize,
    /// The source and the destination: an array, and a count of bytes into it.
    pub ends: [(Array, usize); 2],
    /// Line numbers in use.
    pub lines: usize,
    /// Items in use.
    pub items: usize,
    /// How many lines ahead a block prefetches. [`MOST_LINES`] turns that off.
    pub lookahead: usize,
}

/// Everything that a card does for a task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The kernels, in order.
    pub steps: Vec<Step>,
    /// The most items that go through the steps together.
    slice: usize,
    /// Bytes from one item to the next, by [`Array`].
    item_bytes: [usize; 4],
}

impl Schedule {
    /// The schedule of `steps` for up to `batch` items.
    pub fn new(task: &Task, mut steps: Vec<Step>, batch: usize, limits: &Limits) -> Self {
        let scratch = steps.iter().map(|step| step.pass.scratch_bytes).max().unwrap_or(0);
        let ((input, output), work) = (task.distance_bytes(), task.work_bytes());
        let item_bytes = [input, output, work, scratch];

        let budget = (SLICE_CLOCKS * limits.bytes_per_clock) as usize * limits.multiprocessors;
        let by_memory = budget.min(MOST_SLICE_BYTES).checked_div(work + scratch).unwrap_or(batch);
        let by_lines = steps.iter().map(|step| MOST_LINES / step.pass.lines_per_item());
        let slice = by_lines.fold(batch.min(by_memory), usize::min).max(1);
        for Step { pass, .. } in steps.iter_mut().filter(|step| step.pass.is_interleaved) {
            (pass.loops[0].count, pass.loops[0].span) = (slice, slice);
        }
        Self { steps, slice, item_bytes }
    }

    /// The bytes of [`Array::Work`] or [`Array::Scratch`] that a call on `items` items needs.
    pub fn bytes(&self, array: Array, items: usize) -> usize {
        self.item_bytes[array as usize] * self.even_slice(items)
    }

    /// The most bytes of both that any call needs.
    pub fn most_scratch_bytes(&self) -> usize {
        (self.item_bytes[Array::Work as usize] + self.item_bytes[Array::Scratch as usize]) * self.slice
    }

    /// Roughly the bytes in the tables: those of convolutions that span passes, since all others are small.
    pub fn table_bytes(&self) -> usize {
        let bytes = |Step { pass, .. }: &Step| match pass.method {
            Method::Filter(total) => {
                (total + 2 * pass.job.core().0.length) * pass.job.precision.complex_bytes()
            }
            _ => 0,
        };
        self.steps.iter().map(bytes).sum()
    }

    /// The most lines that any step has in one item. It must not exceed [`MOST_LINES`].
    pub fn lines_per_item(&self) -> usize {
        self.steps.iter().map(|step| step.pass.lines_per_item()).fold(0, usize::max)
    }

    /// The launches that transform `items` items, in order.
    pub fn launches(&self, items: usize) -> impl Iterator<Item = Launch> {
        let slice = self.even_slice(items);
        (0..items).step_by(slice).flat_map(move |first| {
            let items = slice.min(items - first);
            self.steps.iter().enumerate().map(move |(step, Step { pass, recipe })| {
                let ends = [Side::Source, Side::Destination].map(|side| match pass.end(side).array {
                    array @ (Array::Input | Array::Output) => {
                        (array, first * self.item_bytes[array as usize])
                    }
                    array => (array, 0),
                });
                let (lines, ahead) = (pass.lines(items), recipe.prefetch_distance * recipe.rows);
                let lookahead = if ahead == 0 { MOST_LINES } else { ahead.min(MOST_LINES) };
                Launch { step, blocks: lines.div_ceil(recipe.rows), ends, lines, items, lookahead }
            })
        })
    }

    /// The size of the fewest equal slices.
    fn even_slice(&self, items: usize) -> usize {
        items.div_ceil(items.div_ceil(self.slice))
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<String> =
            self.steps.iter().map(|Step { pass, recipe }| format!("{pass}: {recipe}")).collect();
        write!(formatter, "{}", steps.join("; then "))
    }
}

//! A sweep that transforms its lines as contiguous rows. Lines that lie in any other way are copied through scratch.

use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

use warpfft_kernels::{InOut, Sweep};

use super::HostItems;
use super::lines::{Lines, TILE_LINES};
use super::rows::{self, RowTransform, Rows};
use super::simd::Real;
use super::sweep::CpuSweep;
use crate::Result;
use crate::backend::cpu::{CACHE_LINE_BYTES, MIN_TASK_BYTES, parallel_for, useful_threads};
use crate::plan::RunContext;

/// A task has a whole tile of strided lines, unless that is more than this many bytes.
const MAX_TILE_BYTES: usize = 2 << 20;

pub(super) struct RowSweep {
    rows: Arc<dyn RowTransform>,
    source: Lines,
    destination: Lines,
    row_bytes: InOut<usize>,
    /// Whether the source's and the destination's lines are contiguous whole rows, which need no copy.
    has_contiguous_rows: InOut<bool>,
    /// Whether the transform is complex to complex, which can work in place.
    is_complex: bool,
    lines_per_task: usize,
}

impl RowSweep {
    pub fn new<T: Real>(sweep: &Sweep) -> Self {
        let line = sweep.line;
        let InOut { input: source, output: destination } = Lines::of_sweep(sweep);
        let rows = rows::plan::<T>(line).into();
        let row_bytes = rows::row_bytes(line);
        let is_strided = source.is_strided() || destination.is_strided();
        let min_lines = if is_strided { TILE_LINES.min(MAX_TILE_BYTES / row_bytes.output) } else { 1 };
        Self {
            has_contiguous_rows: InOut::new(
                source.are_rows(row_bytes.input),
                destination.are_rows(row_bytes.output),
            ),
            is_complex: line.kind.is_complex() == InOut::both(true),
            lines_per_task: MIN_TASK_BYTES.div_ceil(row_bytes.output).max(min_lines),
            rows,
            source,
            destination,
            row_bytes,
        }
    }

    /// Transforms the lines in `range`, each with up to `threads` threads.
    ///
    /// # Safety
    /// The items hold the lines in `range`, and no other thread uses those lines of the destination.
    unsafe fn run_lines(
        &self,
        items: HostItems,
        range: Range<usize>,
        scale: f64,
        threads: usize,
        context: &RunContext,
    ) -> Result<()> {
        context.check_cancelled()?;
        let count = range.len();
        let input = items.input.wrapping_add(self.source.offset(range.start));
        let output = items.output.wrapping_add(self.destination.offset(range.start));
        let writes_directly = self.has_contiguous_rows.output;
        let is_in_place = writes_directly && std::ptr::eq(input, output);
        let reads_directly = self.has_contiguous_rows.input && (self.is_complex || !is_in_place);
        // Complex rows that are both gathered and scattered are transformed in place, in one buffer.
        let has_one_buffer = self.is_complex && !reads_directly && !writes_directly;

        let bytes = self.row_bytes.map(|row_bytes| count * row_bytes);
        let buffer_bytes =
            |is_needed, bytes: usize| if is_needed { bytes.next_multiple_of(CACHE_LINE_BYTES) } else { 0 };
        let gathered_bytes = buffer_bytes(!reads_directly && !has_one_buffer, bytes.input);
        let result_bytes = buffer_bytes(!writes_directly, bytes.output);
        let scratch_bytes = gathered_bytes + result_bytes + self.rows.scratch_bytes(threads);
        context.scratch.with_innermost(scratch_bytes, |memory| {
            let (gathered, scratch) = memory.split_at_mut(gathered_bytes);
            let (results, scratch) = scratch.split_at_mut(result_bytes);
            context.note_writing();
            // SAFETY: the caller vouches for the lines. Where the source and the destination are one array, a line has
            // the same start in both, and only one slice of it exists at a time.
            unsafe {
                if !reads_directly {
                    let buffer = if has_one_buffer { &mut *results } else { &mut *gathered };
                    self.source.gather(items.input, range.clone(), &mut buffer[..bytes.input]);
                }
                let output = if writes_directly {
                    from_raw_parts_mut(output, bytes.output)
                } else {
                    &mut results[..bytes.output]
                };
                let rows = match reads_directly {
                    _ if has_one_buffer || (reads_directly && is_in_place) => Rows::InPlace(output),
                    true => Rows::OutOfPlace(from_raw_parts(input, bytes.input), output),
                    false => Rows::OutOfPlace(&gathered[..bytes.input], output),
                };
                self.rows.run(rows, scratch, scale, threads);
                if !writes_directly {
                    self.destination.scatter(&results[..bytes.output], range, items.output);
                }
            }
        })?;
        context.advance(count);
        Ok(())
    }
}

impl CpuSweep for RowSweep {
    fn recipe(&self) -> String {
        self.rows.recipe()
    }

    fn rows(&self) -> Option<&Arc<dyn RowTransform>> {
        Some(&self.rows)
    }

    unsafe fn run(&self, items: HostItems, scale: f64, context: RunContext) -> Result<()> {
        let context = &context.subdivided(self.source.per_item as f64);
        let lines = items.count * self.source.per_item;
        let tasks = lines.div_ceil(self.lines_per_task);
        // Threads that get no task of their own share a long row.
        let threads_per_row = (context.threads / tasks.max(1)).clamp(1, self.rows.max_threads());
        parallel_for(tasks, useful_threads(lines * self.row_bytes.output).min(context.threads), |task| {
            let first = task * self.lines_per_task;
            let range = first..lines.min(first + self.lines_per_task);
            // SAFETY: passed on from the caller, and no two tasks share a line.
            unsafe { self.run_lines(items, range, scale, threads_per_row, context) }
        })
    }
}

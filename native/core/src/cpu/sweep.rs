//! The transform of every line along one axis, spread over threads.

use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use warpfft_kernels::Sweep;

use super::lines::{DESTINATION, Lines, SOURCE, TILE};
use super::rows::{self, RowTransform, Rows};
use super::scratch::Pool;
use super::{TASK_BYTES, TASKS_PER_THREAD};
use crate::call::Call;
use crate::items::HostItems;
use crate::threads::spread;
use crate::{Precision, Result};

/// A thread takes a whole tile of strided lines if that is no more than this many bytes.
const MAX_TILE_BYTES: usize = 2 << 20;

pub(super) struct CpuSweep {
    pub sweep: Sweep,
    lines: Lines,
    pub rows: Arc<dyn RowTransform>,
    row_bytes: (usize, usize),
    scratch_bytes: usize,
    /// Whether the source's and the destination's lines already are rows, end to end.
    are_rows: (bool, bool),
    is_complex: bool,
    /// The lines that a thread takes at a time.
    task_lines: usize,
}

impl CpuSweep {
    pub fn new(sweep: Sweep) -> Self {
        let (job, counts, elements) = (sweep.job, sweep.job.counts(), sweep.job.element_bytes());
        let lines = Lines::new([&sweep.source.1, &sweep.destination.1], elements, sweep.axis);
        let rows: Arc<dyn RowTransform> = match job.precision {
            Precision::Single => rows::plan::<f32>(job).into(),
            Precision::Double => rows::plan::<f64>(job).into(),
        };
        let row_bytes = (counts.0 * elements.0, counts.1 * elements.1);
        let is_strided = lines.are_strided(SOURCE) || lines.are_strided(DESTINATION);
        let tile = if is_strided { TILE.min(MAX_TILE_BYTES / row_bytes.1) } else { 1 };
        Self {
            are_rows: (lines.are_rows(SOURCE, row_bytes.0), lines.are_rows(DESTINATION, row_bytes.1)),
            is_complex: job.operation.is_complex() == (true, true),
            task_lines: TASK_BYTES.div_ceil(row_bytes.1).max(tile),
            scratch_bytes: rows.scratch_bytes(),
            sweep,
            lines,
            rows,
            row_bytes,
        }
    }

    /// Transforms `items`, whose two arrays are the sweep's source and destination.
    #[inline]
    pub fn run(&self, items: HostItems, scale: f64, pool: &Pool, call: Call) -> Result<()> {
        let (count, each) = (items.count * self.lines.per_item, self.task_lines);
        if count <= each {
            return self.run_lines(items, 0..count, scale, pool, &call);
        }
        let tasks = count.div_ceil(each);
        let useful = count * self.row_bytes.1 / (TASKS_PER_THREAD * TASK_BYTES);
        spread(tasks, call.threads.min(useful), |index| {
            self.run_lines(items, index * each..count.min((index + 1) * each), scale, pool, &call)
        })
    }

    /// Lines that already are rows are read or written where they lie. Others go through the thread's scratch.
    fn run_lines(
        &self,
        items: HostItems,
        range: Range<usize>,
        scale: f64,
        pool: &Pool,
        call: &Call,
    ) -> Result<()> {
        call.check()?;
        let (lines, count) = (&self.lines, range.len());
        let input = items.input.wrapping_add(lines.start(SOURCE, range.start));
        let output = items.output.wrapping_add(lines.start(DESTINATION, range.start));
        let writes_rows = self.are_rows.1;
        let is_in_place = writes_rows && std::ptr::eq(input, output);
        let reads_rows = self.are_rows.0 && (self.is_complex || !is_in_place);
        // Complex rows that are gathered and scattered need only one room.
        let stays = self.is_complex && !reads_rows && !writes_rows;

        let sizes = (count * self.row_bytes.0, count * self.row_bytes.1);
        let room = |is_needed: bool, bytes: usize| if is_needed { bytes.next_multiple_of(64) } else { 0 };
        let rooms = (room(!reads_rows && !stays, sizes.0), room(!writes_rows, sizes.1));
        pool.with(rooms.0 + rooms.1 + self.scratch_bytes, |memory| {
            let (gathered, scratch) = memory.split_at_mut(rooms.0);
            let (results, scratch) = scratch.split_at_mut(rooms.1);
            call.has_written.store(true, Relaxed);
            // SAFETY: the items hold these lines, and no other thread has them. Where source and destination are
            // one array, a line has the same start in both, and only one slice of it is made at a time.
            unsafe {
                if !reads_rows {
                    let rows = if stays { &mut *results } else { &mut *gathered };
                    lines.gather(SOURCE, items.input, range.clone(), &mut rows[..sizes.0]);
                }
                let to =
                    if writes_rows { from_raw_parts_mut(output, sizes.1) } else { &mut results[..sizes.1] };
                let rows = match reads_rows {
                    _ if stays || (reads_rows && is_in_place) => Rows::InPlace(to),
                    true => Rows::Apart(from_raw_parts(input, sizes.0), to),
                    false => Rows::Apart(&gathered[..sizes.0], to),
                };
                self.rows.run(rows, scratch, scale);
                if !writes_rows {
                    lines.scatter(DESTINATION, &results[..sizes.1], range, items.output);
                }
            }
        })?;
        call.advance(count, lines.per_item);
        Ok(())
    }
}

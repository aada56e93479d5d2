//! The transform of every line along one axis, spread over threads.

use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use warpfft_kernels::Sweep;

use super::TASK_BYTES;
use super::lines::{DESTINATION, Lines, SOURCE, TILE};
use super::rows::{self, RowTransform, Rows};
use crate::buffer::HostMemory;
use crate::items::HostItems;
use crate::{Precision, Result};

/// A thread takes a whole tile of strided lines if that is no more than this many bytes.
const MOST_TILE_BYTES: usize = 2 << 20;

pub(super) struct CpuSweep {
    pub sweep: Sweep,
    lines: Lines,
    rows: Box<dyn RowTransform>,
    row_bytes: (usize, usize),
    /// The lines that a thread takes at a time.
    task_lines: usize,
    /// Scratch space that no thread is using.
    idle: Mutex<Vec<HostMemory>>,
}

impl CpuSweep {
    pub fn new(sweep: Sweep) -> Self {
        let (job, counts, elements) = (sweep.job, sweep.job.counts(), sweep.job.element_bytes());
        let lines = Lines::new([&sweep.source.1, &sweep.destination.1], elements, sweep.axis);
        let rows = match job.precision {
            Precision::Single => rows::plan::<f32>(job),
            Precision::Double => rows::plan::<f64>(job),
        };
        let row_bytes = (counts.0 * elements.0, counts.1 * elements.1);
        let is_strided = lines.are_strided(SOURCE) || lines.are_strided(DESTINATION);
        let tile = if is_strided { TILE.min(MOST_TILE_BYTES / row_bytes.1) } else { 1 };
        let task_lines = TASK_BYTES.div_ceil(row_bytes.1).max(tile);
        Self { sweep, lines, rows, row_bytes, task_lines, idle: Mutex::default() }
    }

    /// Transforms `items`, whose two arrays are the sweep's source and destination.
    pub fn run(&self, items: HostItems, scale: f64) -> Result<()> {
        let (count, each) = (items.count * self.lines.per_item, self.task_lines);
        let task = |index: usize| self.run_lines(items, index * each..count.min((index + 1) * each), scale);
        if count <= each { task(0) } else { (0..count.div_ceil(each)).into_par_iter().try_for_each(task) }
    }

    /// Lines that already are rows are read or written where they lie. Others go through the thread's scratch.
    fn run_lines(&self, items: HostItems, range: Range<usize>, scale: f64) -> Result<()> {
        let (lines, (input_row, output_row)) = (&self.lines, self.row_bytes);
        let input = items.input.wrapping_add(lines.start(SOURCE, range.start));
        let output = items.output.wrapping_add(lines.start(DESTINATION, range.start));
        let writes_rows = lines.are_rows(DESTINATION, output_row);
        let is_complex = self.sweep.job.operation.is_complex() == (true, true);
        let is_in_place = writes_rows && std::ptr::eq(input, output);
        let reads_rows = lines.are_rows(SOURCE, input_row) && (is_complex || !is_in_place);

        let room = |is_needed: bool, row: usize| {
            if is_needed { (range.len() * row).next_multiple_of(16) } else { 0 }
        };
        let rooms = (room(!reads_rows, input_row), room(!writes_rows, output_row));
        let bytes = rooms.0 + rooms.1 + self.rows.scratch_bytes();
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop().and_then(|mut memory| (memory.bytes().len() >= bytes).then_some(memory));
        let mut memory = reused.map_or_else(|| HostMemory::new(bytes), Ok)?;
        let (gathered, scratch) = memory.bytes()[..bytes].split_at_mut(rooms.0);
        let (results, scratch) = scratch.split_at_mut(rooms.1);

        let sizes = (range.len() * input_row, range.len() * output_row);
        // SAFETY: the items hold these lines, and no other thread has them. Where source and destination are one
        // array, a line has the same start in both, and only one slice of it is made at a time.
        unsafe {
            if !reads_rows {
                lines.gather(SOURCE, items.input, range.clone(), &mut gathered[..sizes.0]);
            }
            let to = if writes_rows { from_raw_parts_mut(output, sizes.1) } else { &mut results[..sizes.1] };
            let rows = match (reads_rows, is_in_place) {
                (true, true) => Rows::InPlace(to),
                (true, false) => Rows::Apart(from_raw_parts(input, sizes.0), to),
                (false, _) => Rows::Apart(&gathered[..sizes.0], to),
            };
            self.rows.run(rows, scratch, scale);
            if !writes_rows {
                lines.scatter(DESTINATION, &results[..sizes.1], range, items.output);
            }
        }
        idle().push(memory);
        Ok(())
    }
}

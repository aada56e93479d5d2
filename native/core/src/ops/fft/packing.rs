//! Copies host data with gaps to and from contiguous memory, so that only the elements in use cross PCIe.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use warpfft_kernels::{Problem, View};

use super::cpu::{HostItems, Lines};
use crate::Result;
use crate::backend::cpu::{HostMemory, MIN_TASK_BYTES, parallel_for_each};
use crate::plan::{Array, Part, Run, RunContext};

/// The most bytes in a packed copy, unless one item is larger.
const MAX_COPY_BYTES: usize = 128 << 20;

/// Runs `part` of a call through `run_packed`, which gets the arrays of [`Problem::packed`] for a slice of the items at
/// a time. An array without gaps is not copied.
///
/// # Safety
/// `arrays` hold the part's items, and no other thread uses their outputs.
pub(super) unsafe fn run_without_gaps(
    problem: &Problem,
    run: &Run,
    arrays: &[Array],
    part: Part,
    run_packed: impl Fn(&Run, &[Array]) -> Result<()>,
) -> Result<()> {
    let packed_layout = &super::layout_of(&problem.packed());
    let element_bytes = problem.element_bytes();
    let item_bytes = problem.item_bytes();
    let max_items = (MAX_COPY_BYTES / item_bytes.max()).clamp(1, part.items);
    let allocate =
        |view: &View, bytes| (!view.is_dense()).then(|| HostMemory::new(max_items * bytes)).transpose();
    let mut input_copy = allocate(&problem.input, item_bytes.input)?;
    let mut output_copy = allocate(&problem.output, item_bytes.output)?;
    // Writing to a copy leaves the caller's data as it was.
    let has_written = if output_copy.is_some() { &AtomicBool::new(false) } else { run.context.has_written };
    let context = RunContext { has_written, ..run.context };

    for slice in part.subparts(max_items) {
        let items = HostItems::of_part(problem, arrays, slice);
        if let Some(copy) = &mut input_copy {
            let rows = &mut copy.bytes()[..items.count * item_bytes.input];
            for_each_block(
                &problem.input,
                element_bytes.input,
                rows,
                context.threads,
                |lines, range, rows| {
                    // SAFETY: the input holds these lines.
                    unsafe { lines.gather({ items }.input, range, rows) }
                },
            )?;
        }

        let array = |copy: &Option<HostMemory>, original: *mut u8, view: &View| Array {
            start: copy.as_ref().map_or(original, |copy| copy.start.as_ptr()),
            length: items.count * view.volume(),
        };
        let packed_arrays = [
            array(&input_copy, items.input.cast_mut(), &problem.input),
            array(&output_copy, items.output, &problem.output),
        ];
        run_packed(&Run { layout: packed_layout, items: items.count, context, ..*run }, &packed_arrays)?;

        if let Some(copy) = &mut output_copy {
            let rows = &mut copy.bytes()[..items.count * item_bytes.output];
            run.context.note_writing();
            for_each_block(
                &problem.output,
                element_bytes.output,
                rows,
                context.threads,
                |lines, range, rows| {
                    // SAFETY: the output holds these lines, and no two blocks share a line.
                    unsafe { lines.scatter(rows, range, { items }.output) }
                },
            )?;
        }
    }
    Ok(())
}

/// Shares blocks of the rows in `packed` among the threads. `copy` gets each block with the numbers of its lines in
/// `view`.
fn for_each_block(
    view: &View,
    element_bytes: usize,
    packed: &mut [u8],
    threads: usize,
    copy: impl Fn(&Lines, Range<usize>, &mut [u8]) + Sync,
) -> Result<()> {
    let axis = view.extents.iter().rposition(|extent| extent.count > 1).unwrap_or(0);
    let lines = Lines::new(view, element_bytes, axis, &View::dense(&view.counts()));
    let row_bytes = view.extents[axis].count * element_bytes;
    let block_rows = MIN_TASK_BYTES.div_ceil(row_bytes);
    parallel_for_each(packed.chunks_mut(block_rows * row_bytes).enumerate(), threads, |(index, rows)| {
        let first = index * block_rows;
        copy(&lines, first..first + rows.len() / row_bytes, rows);
        Ok(())
    })
}

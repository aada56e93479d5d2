//! Host data with gaps, copied to and from memory that has none.

use rayon::prelude::*;
use warpfft_kernels::{Task, View};

use super::TASK_BYTES;
use super::lines::{Lines, SOURCE};
use crate::Result;
use crate::buffer::HostMemory;
use crate::items::HostItems;

/// Bounds the copies, unless one item is larger.
const SLICE_BYTES: usize = 128 << 20;

/// Hands `run` the packed task and packed copies of the items. An array without gaps is not copied.
pub(crate) fn without_gaps(
    task: &Task,
    items: HostItems,
    run: impl Fn(&Task, HostItems) -> Result<()>,
) -> Result<()> {
    let (packed, elements, bytes) = (task.packed(), task.element_bytes(), task.item_bytes());
    let most = (SLICE_BYTES / bytes.0.max(bytes.1)).clamp(1, items.count);
    let copy = |view: &View, bytes| (!view.is_dense()).then(|| HostMemory::new(most * bytes)).transpose();
    let (mut input, mut output) = (copy(&task.input, bytes.0)?, copy(&task.output, bytes.1)?);
    for slice in items.slices(task, most) {
        let mut inner = slice;
        if let Some(copy) = &mut input {
            each_run(
                &task.input,
                elements.0,
                &mut copy.bytes()[..slice.count * bytes.0],
                |lines, range, rows| {
                    // SAFETY: the items hold these lines.
                    unsafe { lines.gather(SOURCE, { slice }.input, range, rows) };
                },
            );
            inner.input = copy.start.as_ptr();
        }
        inner.output = output.as_ref().map_or(slice.output, |copy| copy.start.as_ptr());
        run(&packed, inner)?;
        if let Some(copy) = &mut output {
            each_run(
                &task.output,
                elements.1,
                &mut copy.bytes()[..slice.count * bytes.1],
                |lines, range, rows| {
                    // SAFETY: the items hold these lines, and each run has its own.
                    unsafe { lines.scatter(SOURCE, rows, range, { slice }.output) };
                },
            );
        }
    }
    Ok(())
}

/// Spreads runs of the rows in `packed` over the threads, each with the numbers of its lines in `view`.
fn each_run(
    view: &View,
    element: usize,
    packed: &mut [u8],
    copy: impl Fn(&Lines, std::ops::Range<usize>, &mut [u8]) + Sync,
) {
    let axis = view.extents.iter().rposition(|extent| extent.count > 1).unwrap_or(0);
    // A dense destination numbers the lines in row-major order.
    let lines = Lines::new([view, &View::dense(&view.counts())], (element, element), axis);
    let row_bytes = view.extents[axis].count * element;
    let rows = TASK_BYTES.div_ceil(row_bytes);
    packed.par_chunks_mut(rows * row_bytes).enumerate().for_each(|(run, bytes)| {
        copy(&lines, run * rows..run * rows + bytes.len() / row_bytes, bytes);
    });
}

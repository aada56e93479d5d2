//! Host data with gaps, copied to and from memory that has none.

use std::ops::Range;
use std::slice::from_raw_parts_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use warpfft_kernels::{Task, View};

use super::TASK_BYTES;
use super::lines::{Lines, SOURCE};
use crate::Result;
use crate::call::Call;
use crate::host_memory::HostMemory;
use crate::items::HostItems;
use crate::threads::spread;

/// Bounds the copies, unless one item is larger.
const SLICE_BYTES: usize = 128 << 20;

/// Hands `run` the packed task and packed copies of the items. An array without gaps is not copied.
pub(crate) fn without_gaps(
    task: &Task,
    items: HostItems,
    call: Call,
    run: impl Fn(&Task, HostItems, Call) -> Result<()>,
) -> Result<()> {
    let (packed, elements, bytes) = (task.packed(), task.element_bytes(), task.item_bytes());
    let most = (SLICE_BYTES / bytes.0.max(bytes.1)).clamp(1, items.count);
    let copy = |view: &View, bytes| (!view.is_dense()).then(|| HostMemory::new(most * bytes)).transpose();
    let (mut input, mut output) = (copy(&task.input, bytes.0)?, copy(&task.output, bytes.1)?);
    // Writing a copy leaves the caller's data as it was.
    let has_written = if output.is_some() { &AtomicBool::new(false) } else { call.has_written };
    for slice in (0..items.count).step_by(most).map(|first| items.slice(task, first, most)) {
        let mut inner = slice;
        if let Some(copy) = &mut input {
            let rows = &mut copy.bytes()[..slice.count * bytes.0];
            // SAFETY: the items hold these lines.
            each_run((&task.input, elements.0), rows, call.threads, |lines, range, rows| unsafe {
                lines.gather(SOURCE, { slice }.input, range, rows);
            })?;
            inner.input = copy.start.as_ptr();
        }
        inner.output = output.as_ref().map_or(slice.output, |copy| copy.start.as_ptr());
        run(&packed, inner, Call { has_written, ..call })?;
        if let Some(copy) = &mut output {
            let rows = &mut copy.bytes()[..slice.count * bytes.1];
            call.has_written.store(true, Relaxed);
            // SAFETY: the items hold these lines, and each run has its own.
            each_run((&task.output, elements.1), rows, call.threads, |lines, range, rows| unsafe {
                lines.scatter(SOURCE, rows, range, { slice }.output);
            })?;
        }
    }
    Ok(())
}

/// Spreads runs of the rows in `packed` over the threads, each with the numbers of its lines in `view`.
fn each_run(
    (view, element): (&View, usize),
    packed: &mut [u8],
    threads: usize,
    copy: impl Fn(&Lines, Range<usize>, &mut [u8]) + Sync,
) -> Result<()> {
    let axis = view.extents.iter().rposition(|extent| extent.count > 1).unwrap_or(0);
    // A dense destination numbers the lines in row-major order.
    let lines = Lines::new([view, &View::dense(&view.counts())], (element, element), axis);
    let row_bytes = view.extents[axis].count * element;
    let (count, each) = (packed.len() / row_bytes, TASK_BYTES.div_ceil(row_bytes));
    let start = AtomicPtr::new(packed.as_mut_ptr());
    spread(count.div_ceil(each), threads, |run| {
        let range = run * each..count.min((run + 1) * each);
        // SAFETY: the run lies within `packed`, and no other overlaps it.
        let rows = unsafe {
            from_raw_parts_mut(start.load(Relaxed).add(range.start * row_bytes), range.len() * row_bytes)
        };
        copy(&lines, range, rows);
        Ok(())
    })
}

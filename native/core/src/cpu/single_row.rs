//! A call on one short row. The general path's layers would take as long as its transform, so it skips them.

use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

use warpfft_kernels::Task;

use super::rows::{RowTransform, Rows};
use super::scratch::{THREAD_BYTES, with_own};
use super::sweep::CpuSweep;

pub(crate) struct SingleRow {
    rows: Arc<dyn RowTransform>,
    /// In the input and in the output.
    counts: (usize, usize),
    bytes: (usize, usize),
    alignment_mask: usize,
    scratch_bytes: usize,
    is_complex: bool,
}

impl SingleRow {
    /// If the task's item is one whole row with no gaps, whose scratch a thread keeps for itself.
    pub(super) fn new(task: &Task, sweeps: &[CpuSweep]) -> Option<Self> {
        let [CpuSweep { sweep, rows, .. }] = sweeps else { return None };
        let (counts, scratch_bytes) = (sweep.job.counts(), rows.scratch_bytes());
        let is_row = task.input.extents.len() == 1
            && task.is_dense()
            && (task.input.volume(), task.output.volume()) == counts;
        (is_row && scratch_bytes <= THREAD_BYTES).then(|| Self {
            rows: Arc::clone(rows),
            counts,
            bytes: task.item_bytes(),
            alignment_mask: task.precision.real_bytes() - 1,
            scratch_bytes,
            is_complex: task.operation.is_complex() == (true, true),
        })
    }

    /// Transforms the data if it is one row and nothing is wrong with it, and says whether it did.
    ///
    /// # Safety
    /// Unless null, `input` is readable and `output` writable for `lengths` values.
    #[inline]
    pub unsafe fn run(
        &self,
        (input, output): (*const u8, *mut u8),
        lengths: (usize, usize),
        scale: f64,
    ) -> bool {
        let (from, to) = (input.addr(), output.addr());
        let is_in_place = self.is_complex && from == to;
        let are_apart = from + self.bytes.0 <= to || to + self.bytes.1 <= from;
        let are_sound = from != 0 && to != 0 && (from | to) & self.alignment_mask == 0;
        if !(lengths == self.counts && are_sound && (are_apart || is_in_place)) {
            return false;
        }
        // SAFETY: both hold a row, and they are apart or only one slice is made.
        let rows = unsafe {
            let output = from_raw_parts_mut(output, self.bytes.1);
            if is_in_place {
                Rows::InPlace(output)
            } else {
                Rows::Apart(from_raw_parts(input, self.bytes.0), output)
            }
        };
        if self.scratch_bytes == 0 {
            self.rows.run(rows, bytemuck::cast_slice_mut::<f64, u8>(&mut []), scale);
            return true;
        }
        with_own(self.scratch_bytes, |scratch| self.rows.run(rows, scratch, scale)).is_ok()
    }
}

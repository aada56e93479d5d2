//! The fast path for a call on one short row, for which the general path would take as long as the transform.

use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

use warpfft_kernels::InOut;

use super::CpuTransform;
use super::rows::{RowTransform, Rows};
use crate::backend::cpu::{MAX_THREAD_SCRATCH_BYTES, with_thread_scratch};
use crate::plan::{Array, SingleItem};

pub(super) struct SingleRow {
    rows: Arc<dyn RowTransform>,
    lengths: InOut<usize>,
    bytes: InOut<usize>,
    alignment_mask: usize,
    scratch_bytes: usize,
    /// Whether the transform is complex to complex, which can work in place.
    is_complex: bool,
    scale: f64,
}

impl SingleRow {
    /// `None` unless an item is one whole row with no gaps, whose scratch a thread keeps for itself.
    pub fn new(transform: &CpuTransform, scale: f64) -> Option<Self> {
        let [(sweep, planned)] = &transform.sweeps[..] else { return None };
        let rows = planned.rows()?;
        let problem = &transform.problem;
        let lengths = sweep.line.counts();
        let scratch_bytes = rows.scratch_bytes(1);
        let is_whole_row = problem.input.extents.len() == 1
            && problem.is_dense()
            && InOut::new(problem.input.volume(), problem.output.volume()) == lengths;
        (is_whole_row && scratch_bytes <= MAX_THREAD_SCRATCH_BYTES).then(|| Self {
            rows: Arc::clone(rows),
            lengths,
            bytes: transform.item_bytes,
            alignment_mask: problem.precision.real_bytes() - 1,
            scratch_bytes,
            is_complex: problem.kind.is_complex() == InOut::both(true),
            scale,
        })
    }
}

impl SingleItem for SingleRow {
    unsafe fn run(&self, input: Array, output: Array) -> bool {
        let from = input.start.addr();
        let to = output.start.addr();
        let is_in_place = self.is_complex && from == to;
        let are_disjoint = from + self.bytes.input <= to || to + self.bytes.output <= from;
        let is_valid = InOut::new(input.length, output.length) == self.lengths
            && from != 0
            && to != 0
            && (from | to) & self.alignment_mask == 0
            && (are_disjoint || is_in_place);
        if !is_valid {
            return false;
        }
        // SAFETY: both arrays hold a row, and they are disjoint or only one slice is made.
        let rows = unsafe {
            let output = from_raw_parts_mut(output.start, self.bytes.output);
            if is_in_place {
                Rows::InPlace(output)
            } else {
                Rows::OutOfPlace(from_raw_parts(input.start, self.bytes.input), output)
            }
        };
        if self.scratch_bytes == 0 {
            // Even empty scratch must be aligned, since the transform casts it to numbers.
            self.rows.run(rows, bytemuck::cast_slice_mut::<f64, u8>(&mut []), self.scale, 1);
            return true;
        }
        with_thread_scratch(self.scratch_bytes, |scratch| self.rows.run(rows, scratch, self.scale, 1)).is_ok()
    }
}

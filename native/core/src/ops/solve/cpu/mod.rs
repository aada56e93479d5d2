//! Linear systems on the CPU, with the same bits in every result as a GPU gives.

mod condition;
mod equilibration;
mod lu;
mod product;

use warpfft_kernels::Precision;
use warpfft_kernels::solve::System;

use super::ArrayIndices;
use crate::Result;
use crate::backend::cpu::{CACHE_LINE_BYTES, Number};
use crate::ops::item_loop::ItemLoop;
use crate::plan::{Array, CpuExecutable, Executable, Part, Run, RunContext};

pub(super) struct CpuSolve {
    pub system: System,
}

/// A row-major copy of A with B beside it. `LINE` is the count of numbers in a cache line.
struct Matrix<'a, T, const LINE: usize> {
    values: &'a mut [T],
    /// The distance from one row to the next.
    pitch: usize,
    order: usize,
    context: RunContext<'a>,
}

impl CpuSolve {
    fn solve_each<T: Number, const LINE: usize>(
        &self,
        items: &ItemLoop,
        indices: ArrayIndices,
    ) -> Result<()> {
        let system = self.system;
        items.for_each::<T>(lu::scratch_length::<LINE>(system), |item, scratch| {
            // SAFETY: the arrays of a solve do not overlap, and each output is borrowed once.
            unsafe {
                let a = item.input(0);
                let b =
                    indices.right_hand_sides.map_or_else(|| &a[system.order..], |index| item.input(index));
                let (outcome, reciprocal_condition) = lu::solve::<T, LINE>(
                    system,
                    a,
                    b,
                    item.output(indices.solutions),
                    scratch,
                    items.item_context,
                )?;
                item.output(indices.statuses)[0] = outcome as u32;
                if let Some(index) = indices.conditions {
                    item.output(index)[0] = reciprocal_condition;
                }
            }
            Ok(())
        })
    }
}

impl Executable for CpuSolve {
    fn recipe(&self) -> String {
        format!("{}, by recursive blocking", super::describe(self.system))
    }

    fn held_bytes(&self) -> usize {
        0
    }
}

impl CpuExecutable for CpuSolve {
    unsafe fn run(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        // SAFETY: passed on from the caller.
        let items = unsafe { ItemLoop::new(run, arrays, part) };
        let indices = ArrayIndices::new(self.system, arrays.len());
        match run.layout.precision {
            Precision::Single => {
                self.solve_each::<f32, { CACHE_LINE_BYTES / size_of::<f32>() }>(&items, indices)
            }
            Precision::Double => {
                self.solve_each::<f64, { CACHE_LINE_BYTES / size_of::<f64>() }>(&items, indices)
            }
        }
    }
}

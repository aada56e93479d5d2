//! A sweep along an axis whose lines are adjacent columns. The SIMD kernels transform those where they lie.

use num_complex::Complex;
use warpfft_kernels::{Domain, Extent, InOut, Sweep, TransformKind};

use super::HostItems;
use super::lines::Lines;
use super::simd::{ColumnFft, Real};
use super::sweep::CpuSweep;
use crate::Result;
use crate::backend::cpu::{InstructionSet, MIN_TASK_BYTES, number, parallel_for, useful_threads};
use crate::plan::RunContext;

pub(super) struct ColumnSweep<T: 'static> {
    transform: ColumnFft<T>,
    lines: InOut<Lines>,
    /// The count of consecutive lines that are adjacent in both arrays, and so are the columns of one matrix.
    columns: usize,
    line_bytes: usize,
}

impl<T: Real> ColumnSweep<T> {
    /// `None` unless the sweep is a complex FFT of such columns, with a length that the kernels take.
    pub fn new(sweep: &Sweep) -> Option<Self> {
        let TransformKind::Fourier(Domain::Complex, direction) = sweep.line.kind else { return None };
        let lines = Lines::of_sweep(sweep);
        let columns = lines.input.adjacent_count().min(lines.output.adjacent_count());
        let rows: InOut<Extent> =
            InOut::new(&sweep.source, &sweep.destination).map(|array| array.view.extents[sweep.axis]);
        let transform =
            ColumnFft::plan(sweep.line.length, columns, rows, direction, InstructionSet::in_use())?;
        let line_bytes = sweep.line.length * size_of::<Complex<T>>();
        Some(Self { transform, lines, columns, line_bytes })
    }
}

impl<T: Real> CpuSweep for ColumnSweep<T> {
    fn recipe(&self) -> String {
        self.transform.recipe()
    }

    unsafe fn run(&self, items: HostItems, scale: f64, context: RunContext) -> Result<()> {
        let context = &context.subdivided(self.lines.input.per_item as f64);
        let lines = items.count * self.lines.input.per_item;
        let matrices = lines / self.columns;
        let threads = useful_threads(lines * self.line_bytes).min(context.threads).max(1);
        let tiling = self.transform.tiling().with_at_least(threads.div_ceil(matrices.max(1)));
        let tiles_per_matrix = tiling.count();
        let tiles = matrices * tiles_per_matrix;
        let tiles_per_task = MIN_TASK_BYTES.div_ceil(tiling.width * self.line_bytes);
        parallel_for(tiles.div_ceil(tiles_per_task), threads, |task| {
            context.check_cancelled()?;
            // The braces make the closure capture all of `items`, which unlike its pointers may be shared among
            // threads.
            let HostItems { input, output, .. } = { items };
            let first_tile = task * tiles_per_task;
            let mut finished_lines = 0;
            context.scratch.with_innermost(self.transform.scratch_bytes(), |scratch| {
                context.note_writing();
                for tile in first_tile..tiles.min(first_tile + tiles_per_task) {
                    let columns = tiling.columns(tile % tiles_per_matrix);
                    let first_line = tile / tiles_per_matrix * self.columns + columns.start;
                    let from = input.wrapping_add(self.lines.input.offset(first_line)).cast();
                    let to = output.wrapping_add(self.lines.output.offset(first_line)).cast();
                    // SAFETY: the items hold the tile's lines, which no other task has. Where the source and the
                    // destination are one array, a line has the same start and stride in both.
                    unsafe { self.transform.run(from, to, columns.len(), scratch, number(scale)) };
                    finished_lines += columns.len();
                }
            })?;
            context.advance(finished_lines);
            Ok(())
        })
    }
}

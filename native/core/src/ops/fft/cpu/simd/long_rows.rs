//! Rows that do not fit the cache, by the four-step algorithm. With N = R C, a row is a matrix of R rows and C columns.
//! Each tile of its columns is transformed, multiplied by w(N, k c) and stored transposed. The columns of the
//! transposed matrix are then transformed, which leaves the bins in natural order. So the row passes through memory
//! twice, and threads can share the tiles of each half.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use num_complex::Complex;
use warpfft_kernels::{Direction, Extent, InOut, factors};

use super::kernels::Kernels;
use super::passes::{Tile, Transposition};
use super::radices;
use super::{ColumnFft, Real, VectorTable, aligned_start, scratch_bytes};
use crate::backend::cpu::{CACHE_LINE_BYTES, number, parallel_for_each, useful_threads};
use crate::ops::fft::cpu::HostItems;
use crate::ops::fft::cpu::roots::Roots;
use crate::ops::fft::cpu::rows::{RowTransform, Rows};

/// The matrix has at most this many times as many columns as rows. Every smooth length has such a shape.
const MAX_ASPECT_RATIO: usize = 8;

pub(super) struct LongRows<T: 'static> {
    kernels: &'static Kernels<T>,
    rows: usize,
    columns: usize,
    /// The distance between two rows in the buffer of a tile.
    buffer_stride: usize,
    /// Transforms a tile of the matrix to a buffer.
    first: ColumnFft<T>,
    /// Transforms a tile of the transposed matrix.
    second: ColumnFft<T>,
    /// w(N, k c) for each row k and each column c of the first tile, laid out as the buffer is.
    value_twiddles: VectorTable<T>,
    /// w(N, k c) for the first column c of each tile, and each row k.
    row_twiddles: Vec<Complex<T>>,
}

/// A spare cache line after each row of a tile keeps the rows from sharing a few sets of the L1 cache.
fn buffer_stride<T: Real>(kernels: &Kernels<T>, rows: usize, columns: usize) -> usize {
    ColumnFft::tile_width(kernels, rows, columns) + CACHE_LINE_BYTES / size_of::<Complex<T>>()
}

impl<T: Real> LongRows<T> {
    pub fn new(kernels: &'static Kernels<T>, length: usize, direction: Direction) -> Self {
        let half_cost = |length: usize, columns: usize, destination_stride| {
            let radices = radices::of_columns(kernels, length, InOut::new(columns, destination_stride));
            radices.cost * (length * columns.div_ceil(kernels.lanes)) as f64
        };
        let cost = |rows, columns| {
            half_cost(rows, columns, buffer_stride(kernels, rows, columns)) + half_cost(columns, rows, rows)
        };
        let is_nearly_square = |&rows: &usize| (rows..=MAX_ASPECT_RATIO * rows).contains(&(length / rows));
        let sides = factors::divisors(length).into_iter().filter(is_nearly_square);
        let costs = sides.map(|rows| (rows, cost(rows, length / rows)));
        let (rows, _) =
            costs.min_by(|(_, a), (_, b)| a.total_cmp(b)).expect("a smooth length has such sides");
        Self::with_sides(kernels, rows, length / rows, direction)
    }

    pub fn with_sides(
        kernels: &'static Kernels<T>,
        rows: usize,
        columns: usize,
        direction: Direction,
    ) -> Self {
        let buffer_stride = buffer_stride(kernels, rows, columns);
        let matrix_to_buffer =
            InOut::new(columns, buffer_stride).map(|stride| Extent { count: rows, stride });
        let first = ColumnFft::new(kernels, rows, columns, matrix_to_buffer, direction);
        let transposed = InOut::both(Extent { count: columns, stride: rows });

        let roots = Roots::new(rows * columns, direction);
        let value_twiddles = VectorTable::new(rows * buffer_stride, |table| {
            for row in 0..rows {
                table.extend((0..buffer_stride).map(|column| roots.get::<T>(row * column.min(columns - 1))));
            }
        });
        let mut row_twiddles = Vec::with_capacity(first.tiling().count() * rows);
        for column in (0..first.tiling().count()).map(|tile| first.tiling().columns(tile).start) {
            row_twiddles.extend((0..rows).map(|row| roots.get::<T>(row * column)));
        }
        let second = ColumnFft::new(kernels, columns, rows, transposed, direction);
        Self { kernels, rows, columns, buffer_stride, first, second, value_twiddles, row_twiddles }
    }

    fn buffer_points(&self) -> usize {
        self.rows * self.buffer_stride
    }

    /// The scratch that each thread has for its tile.
    fn thread_bytes(&self) -> usize {
        (scratch_bytes::<T>(self.buffer_points()) + self.first.scratch_bytes())
            .max(self.second.scratch_bytes())
    }

    /// Runs `task` on each of `count` tiles, with one thread for each [`Self::thread_bytes`] of `scratch`.
    fn for_each_tile(&self, count: usize, scratch: &mut [u8], task: impl Fn(usize, &mut [u8]) + Sync) {
        let pieces = scratch.chunks_exact_mut(self.thread_bytes());
        let threads = pieces.len();
        let next_tile = AtomicUsize::new(0);
        let take_tiles = |scratch: &mut [u8]| {
            let tiles = std::iter::repeat_with(|| next_tile.fetch_add(1, Relaxed));
            tiles.take_while(|&tile| tile < count).for_each(|tile| task(tile, scratch));
            Ok(())
        };
        parallel_for_each(pieces, threads, take_tiles).expect("a tile does not fail");
    }

    /// Takes one tile of a row to its place in the transposed matrix.
    ///
    /// # Safety
    /// Both arrays hold a row, and no other thread has this tile.
    unsafe fn run_first_half(&self, arrays: HostItems, tile: usize, scratch: &mut [u8]) {
        let columns = self.first.tiling().columns(tile);
        let (buffer, scratch) = scratch.split_at_mut(scratch_bytes::<T>(self.buffer_points()));
        let buffer = aligned_start(buffer, self.buffer_points());
        // SAFETY: the tile lies in both arrays, the buffer holds it, and kernels are handed out only for this
        // processor.
        unsafe {
            let source = arrays.input.cast::<Complex<T>>().add(columns.start);
            self.first.run(source, buffer, columns.len(), scratch, T::one());
            let last_vector_column = columns.len() - self.kernels.lanes;
            (self.kernels.transpose)(&Transposition {
                source: Tile { start: buffer, stride: self.buffer_stride, last_vector_column },
                rows: self.rows,
                value_twiddles: self.value_twiddles.as_ptr(),
                row_twiddles: self.row_twiddles[tile * self.rows..].as_ptr(),
                destination: arrays.output.cast::<Complex<T>>().add(columns.start * self.rows),
            });
        }
    }

    /// Takes one tile of the transposed matrix to its place in the bins.
    ///
    /// # Safety
    /// Both arrays hold a row, and no other thread has this tile.
    unsafe fn run_second_half(&self, arrays: HostItems, tile: usize, scratch: &mut [u8], scale: T) {
        let columns = self.second.tiling().columns(tile);
        // SAFETY: the tile lies in both arrays.
        unsafe {
            let source = arrays.input.cast::<Complex<T>>().add(columns.start);
            let destination = arrays.output.cast::<Complex<T>>().add(columns.start);
            self.second.run(source, destination, columns.len(), scratch, scale);
        }
    }
}

impl<T: Real> RowTransform for LongRows<T> {
    fn recipe(&self) -> String {
        format!(
            "four steps of {} x {}: {}, and {}",
            self.rows,
            self.columns,
            self.first.recipe(),
            self.second.recipe()
        )
    }

    fn max_threads(&self) -> usize {
        useful_threads(self.rows * self.columns * size_of::<Complex<T>>())
    }

    /// The threads' scratch, and then room for the transposed matrix. Only a transform in place touches that.
    fn scratch_bytes(&self, threads: usize) -> usize {
        threads * self.thread_bytes() + scratch_bytes::<T>(self.rows * self.columns)
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64, threads: usize) {
        let length = self.rows * self.columns;
        let (scratch, spare_row) = scratch.split_at_mut(threads * self.thread_bytes());
        let spare_row = aligned_start::<T>(spare_row, length);
        rows.for_each(length, |input: *const Complex<T>, output, _| {
            let transposed = if std::ptr::eq(input, output) { spare_row } else { output };
            let first = HostItems { input: input.cast(), output: transposed.cast(), count: 1 };
            let second = HostItems { input: transposed.cast(), output: output.cast(), count: 1 };
            // SAFETY: each array holds a row, and each tile goes to one thread.
            self.for_each_tile(self.first.tiling().count(), scratch, |tile, scratch| unsafe {
                self.run_first_half(first, tile, scratch);
            });
            // SAFETY: as above.
            self.for_each_tile(self.second.tiling().count(), scratch, |tile, scratch| unsafe {
                self.run_second_half(second, tile, scratch, number(scale));
            });
        });
    }
}

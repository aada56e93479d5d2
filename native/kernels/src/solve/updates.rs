//! Applies a block of pivots to a range of columns: first among their own rows, which is a triangular solve, and
//! then to the rows below or above them, which is a matrix product.

use super::blocked::{COLUMN_ALIGNMENT, Workspace};
use super::{Pivot, subtract_product};
use crate::Precision;
use crate::ir::{BlockShape, Builder, Float, Int, Kernel, Pointer, Predicate, VECTOR_BYTES};

/// Number of rows and of columns in a thread block's tile.
pub(super) const TILE: usize = 64;

/// Rows per thread in the matrix product. Each thread has [`COLUMN_ALIGNMENT`] columns.
const ROWS: usize = 8;

/// A block of consecutive pivots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PivotBlock {
    /// Number of pivots.
    pub depth: usize,
    /// Whether this is back substitution, which takes them from the last to the first.
    pub is_upper: bool,
}

impl PivotBlock {
    fn pivots(self) -> impl Iterator<Item = usize> {
        (0..self.depth)
            .map(move |step_index| if self.is_upper { self.depth - 1 - step_index } else { step_index })
    }
}

/// A half-open range of row positions or of columns.
#[derive(Clone, Copy)]
struct Span {
    start: Int,
    end: Int,
}

/// A matrix in shared memory.
#[derive(Clone, Copy)]
struct SharedTile {
    start: Pointer,
    rows: usize,
    columns: usize,
    pitch: usize,
}

/// The tile of a padded system that one thread block updates.
struct Tile {
    workspace: Workspace,
    item: Int,
    /// The first pivot's position.
    first: Int,
    /// The tile's first row position and first column, each with the end of the whole launch's range.
    rows: Span,
    columns: Span,
}

impl Tile {
    fn start(precision: Precision, threads: usize, shared: usize, resident_blocks: usize) -> (Builder, Self) {
        let shape = BlockShape { threads, shared_bytes: shared * precision.real_bytes(), resident_blocks };
        let mut code = Builder::new(precision, shape);
        code.int_parameter();
        let (workspace, [column_tiles, row_tiles]) =
            Workspace::parameters(&mut code, |code| code.divisor_parameters());
        let [first, top, bottom, left, right] = code.int_parameters();
        let block = code.block();
        let (tile_row, column) = code.div_rem_by(block, column_tiles);
        let (item, row) = code.div_rem_by(tile_row, row_tiles);
        let rows = Span { start: code.mul_const_add(row, TILE, top), end: bottom };
        let columns = Span { start: code.mul_const_add(column, TILE, left), end: right };
        (code, Self { workspace, item, first, rows, columns })
    }

    /// Copies the tile that starts at `rows` and `columns` to shared memory.
    fn stage(&self, code: &mut Builder, rows: Span, columns: Span, to: SharedTile) {
        let SharedTile { rows: height, columns: width, .. } = to;
        let thread = code.thread();
        let vector_length = VECTOR_BYTES / code.precision().real_bytes();
        let vectors = width / vector_length;
        let threads = code.upper_bound(thread) + 1;
        let (thread_row, thread_column) = code.div_rem(thread, vectors);
        let column = code.mul_const_add(thread_column, vector_length, columns.start);
        let in_row = code.less_than(column, columns.end);
        let start = code.mul_const(thread_column, vector_length);
        let top = code.int_add(rows.start, thread_row);
        let start = code.mul_const_add(thread_row, to.pitch, start);
        let read = |row: usize| {
            let position = code.add_const(top, row);
            let position = code.clamped_index(position, rows.end);
            let row_index = self.workspace.row(code, self.item, position, 0);
            let pointer = self.workspace.pointer(code, row_index, column);
            let in_bounds = code.below(thread_row, height - row);
            let guard = code.and(in_bounds, in_row);
            (row, in_bounds, code.load_vectors(pointer, vector_length, guard))
        };
        for (row, in_bounds, values) in (0..height).step_by(threads / vectors).map(read).collect::<Vec<_>>() {
            let pointer = code.element(to.start, start, row * to.pitch);
            code.store(pointer, &values, in_bounds);
        }
    }

    /// The pivots' positions, which are their columns too.
    fn pivots(&self, code: &mut Builder, pivot_block: PivotBlock) -> Span {
        Span { start: self.first, end: code.add_const(self.first, pivot_block.depth) }
    }
}

/// Generates the kernel for the triangular solve, with one thread per column.
pub(super) fn triangle(pivot_block: PivotBlock, precision: Precision) -> Kernel {
    let (mut builder, tile) = Tile::start(precision, TILE, pivot_block.depth * pivot_block.depth, 6);
    let code = &mut builder;
    let thread = code.thread();
    let shared = code.shared();
    let pivots = tile.pivots(code, pivot_block);
    let origin = code.int(0);
    tile.stage(
        code,
        pivots,
        pivots,
        SharedTile {
            start: shared,
            rows: pivot_block.depth,
            columns: pivot_block.depth,
            pitch: pivot_block.depth,
        },
    );
    let column = code.int_add(tile.columns.start, thread);
    let in_bounds = code.less_than(column, tile.columns.end);
    let locate = |code: &mut Builder, pivot: usize| {
        let row_index = tile.workspace.row(code, tile.item, tile.first, pivot);
        tile.workspace.pointer(code, row_index, column)
    };
    let pointers: Vec<Pointer> = (0..pivot_block.depth).map(|pivot| locate(code, pivot)).collect();
    let mut values: Vec<Float> = pointers.iter().map(|&pointer| code.load_one(pointer, in_bounds)).collect();
    code.barrier();

    for (step_index, row) in pivot_block.pivots().enumerate() {
        let pointer = code.element(shared, origin, row * pivot_block.depth);
        let factors = code.load_vectors(pointer, pivot_block.depth, Predicate::Always);
        let residual = pivot_block.pivots().take(step_index).fold(values[row], |residual, pivot| {
            subtract_product(code, residual, factors[pivot], values[pivot])
        });
        values[row] = if pivot_block.is_upper {
            Pivot::new(code, factors[row]).divide(code, residual)
        } else {
            residual
        };
        code.store(pointers[row], &[values[row]], in_bounds);
    }
    builder.finish("warpfft_solve_triangle".to_owned())
}

/// Generates the kernel for the matrix product: the trailing update in LU, or its counterpart in back substitution.
pub(super) fn update(pivot_block: PivotBlock, precision: Precision) -> Kernel {
    let vector_length = VECTOR_BYTES / precision.real_bytes();
    let threads_per_row = TILE / COLUMN_ALIGNMENT;
    // A spare vector keeps neighbouring rows of the multipliers in different banks.
    let pitch = pivot_block.depth + vector_length;
    let row_spacing = TILE / ROWS;
    let (mut builder, tile) = Tile::start(
        precision,
        threads_per_row * row_spacing,
        TILE * (pitch + pivot_block.depth),
        vector_length + 1,
    );
    let code = &mut builder;
    let thread = code.thread();
    let multipliers = code.shared();
    let pivots = tile.pivots(code, pivot_block);
    let origin = code.int(0);
    let solved = code.element(multipliers, origin, TILE * pitch);
    tile.stage(
        code,
        tile.rows,
        pivots,
        SharedTile { start: multipliers, rows: TILE, columns: pivot_block.depth, pitch },
    );
    tile.stage(
        code,
        pivots,
        tile.columns,
        SharedTile { start: solved, rows: pivot_block.depth, columns: TILE, pitch: TILE },
    );

    // A thread's rows are `row_spacing` apart, and its vectors of columns one row of threads apart.
    let (thread_row, left) = code.div_rem(thread, threads_per_row);
    let top = code.int_add(tile.rows.start, thread_row);
    let left = code.mul_const(left, vector_length);
    let vectors = (0..TILE).step_by(threads_per_row * vector_length);
    let mut accumulators = Vec::new();
    for row in 0..ROWS {
        let position = code.add_const(top, row * row_spacing);
        let (position, in_column) = code.clamp_index(position, tile.rows.end);
        let row_index = tile.workspace.row(code, tile.item, position, 0);
        let first = code.int_add(tile.columns.start, left);
        for offset in vectors.clone() {
            let pointer = tile.workspace.pointer(code, row_index, first);
            let column = code.add_const(first, offset);
            let pointer = code.element(pointer, origin, offset);
            let in_row = code.less_than(column, tile.columns.end);
            let in_bounds = code.and(in_column, in_row);
            accumulators.push((pointer, in_bounds, code.load_vectors(pointer, vector_length, in_bounds)));
        }
    }
    code.barrier();

    let start = code.mul_const(thread_row, pitch);
    let mut factors = Vec::new();
    for (step_index, pivot) in pivot_block.pivots().enumerate() {
        let mut read = |array, start, offset| {
            let pointer = code.element(array, start, offset);
            code.load_vectors(pointer, vector_length, Predicate::Always)
        };
        if step_index % vector_length == 0 {
            factors = (0..ROWS)
                .map(|row| {
                    read(
                        multipliers,
                        start,
                        row * row_spacing * pitch + pivot / vector_length * vector_length,
                    )
                })
                .collect();
        }
        let unknowns: Vec<Vec<Float>> =
            vectors.clone().map(|offset| read(solved, left, pivot * TILE + offset)).collect();
        for (index, (_, _, values)) in accumulators.iter_mut().enumerate() {
            for (value, &unknown) in values.iter_mut().zip(&unknowns[index % unknowns.len()]) {
                *value = subtract_product(
                    code,
                    *value,
                    factors[index / unknowns.len()][pivot % vector_length],
                    unknown,
                );
            }
        }
    }
    accumulators
        .iter()
        .for_each(|(pointer, in_bounds, values)| code.store_vectors(*pointer, values, *in_bounds));
    builder.finish("warpfft_solve_update".to_owned())
}

//! Applies some pivots to a range of columns: first among their own rows, which is a triangular solve, and then to the
//! rows below or above them, which is a product of matrices.

use super::blocked::{GRAIN, Work};
use super::{Pivot, reduce};
use crate::Precision;
use crate::ir::{BlockShape, Builder, Flag, Float, Int, Kernel, Pointer, VECTOR_BYTES};

/// The rows and the columns of a block.
pub(super) const TILE: usize = 64;

/// A thread's rows in a product. It has [`GRAIN`] columns.
const ROWS: usize = 8;

/// A run of pivots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// How many.
    pub depth: usize,
    /// Whether this is back substitution, which takes them from the last to the first.
    pub is_upper: bool,
}

impl Step {
    fn pivots(self) -> impl Iterator<Item = usize> {
        (0..self.depth).map(move |turn| if self.is_upper { self.depth - 1 - turn } else { turn })
    }
}

/// What a block works on.
struct Tile {
    work: Work,
    item: Int,
    /// The first pivot's position.
    first: Int,
    /// Its first position and its first column, each with the end of the launch's.
    rows: [Int; 2],
    columns: [Int; 2],
}

impl Tile {
    fn start(precision: Precision, threads: usize, shared: usize, resident_blocks: usize) -> (Builder, Self) {
        let shape = BlockShape { threads, shared_bytes: shared * precision.real_bytes(), resident_blocks };
        let mut code = Builder::new(precision, shape);
        code.int_parameter();
        let (work, [across, down]) =
            Work::parameters(&mut code, |code| [(); 2].map(|()| code.divisor_parameter()));
        let ([first, top, bottom, left, right], block) =
            ([(); 5].map(|()| code.int_parameter()), code.block());
        let (rest, column) = code.divide_by(block, across);
        let (item, row) = code.divide_by(rest, down);
        let (rows, columns) =
            ([code.times_sum(row, TILE, top), bottom], [code.times_sum(column, TILE, left), right]);
        (code, Self { work, item, first, rows, columns })
    }

    /// Copies `height` rows of `width` columns to shared memory. Each range has its start and its end.
    fn stage(
        &self,
        code: &mut Builder,
        [rows, columns]: [[Int; 2]; 2],
        [height, width]: [usize; 2],
        to: (Pointer, usize),
    ) {
        let (thread, each) = (code.thread(), VECTOR_BYTES / code.precision().real_bytes());
        let (vectors, threads) = (width / each, code.most(thread) + 1);
        let (down, across) = code.divide(thread, vectors);
        let column = code.times_sum(across, each, columns[0]);
        let (in_row, start) = (code.less(column, columns[1]), code.times(across, each));
        let (top, start) = (code.sum(rows[0], down), code.times_sum(down, to.1, start));
        let read = |row: usize| {
            let position = code.plus(top, row);
            let position = code.clamp(position, rows[1]).0;
            let number = self.work.row(code, self.item, position, 0);
            let (place, exists) = (self.work.place(code, number, column), code.below(down, height - row));
            let guard = code.both(exists, in_row);
            (row, exists, code.load_run(place, each, guard))
        };
        for (row, exists, values) in (0..height).step_by(threads / vectors).map(read).collect::<Vec<_>>() {
            let place = code.element(to.0, start, row * to.1);
            code.store(place, &values, exists);
        }
    }

    /// The pivots' positions, which are their columns too.
    fn pivots(&self, code: &mut Builder, step: Step) -> [Int; 2] {
        [self.first, code.plus(self.first, step.depth)]
    }
}

/// A thread takes a column.
pub(super) fn triangle(step: Step, precision: Precision) -> Kernel {
    let (mut builder, tile) = Tile::start(precision, TILE, step.depth * step.depth, 6);
    let code = &mut builder;
    let (thread, shared, pivots, origin) =
        (code.thread(), code.shared(), tile.pivots(code, step), code.int(0));
    tile.stage(code, [pivots; 2], [step.depth; 2], (shared, step.depth));
    let column = code.sum(tile.columns[0], thread);
    let exists = code.less(column, tile.columns[1]);
    let locate = |code: &mut Builder, pivot: usize| {
        let number = tile.work.row(code, tile.item, tile.first, pivot);
        tile.work.place(code, number, column)
    };
    let places: Vec<Pointer> = (0..step.depth).map(|pivot| locate(code, pivot)).collect();
    let mut values: Vec<Float> = places.iter().map(|&place| code.load::<1>(place, exists)[0]).collect();
    code.barrier();

    for (turn, row) in step.pivots().enumerate() {
        let place = code.element(shared, origin, row * step.depth);
        let factors = code.load_run(place, step.depth, Flag::Always);
        let rest = step
            .pivots()
            .take(turn)
            .fold(values[row], |rest, pivot| reduce(code, rest, factors[pivot], values[pivot]));
        values[row] = if step.is_upper { Pivot::new(code, factors[row]).divide(code, rest) } else { rest };
        code.store(places[row], &[values[row]], exists);
    }
    builder.finish("warpfft_solve_triangle".to_owned())
}

pub(super) fn update(step: Step, precision: Precision) -> Kernel {
    let (each, across) = (VECTOR_BYTES / precision.real_bytes(), TILE / GRAIN);
    // A spare vector keeps neighbouring rows of the multipliers in different banks.
    let (pitch, apart) = (step.depth + each, TILE / ROWS);
    let (mut builder, tile) = Tile::start(precision, across * apart, TILE * (pitch + step.depth), each + 1);
    let code = &mut builder;
    let (thread, multipliers, pivots, origin) =
        (code.thread(), code.shared(), tile.pivots(code, step), code.int(0));
    let solved = code.element(multipliers, origin, TILE * pitch);
    tile.stage(code, [tile.rows, pivots], [TILE, step.depth], (multipliers, pitch));
    tile.stage(code, [pivots, tile.columns], [step.depth, TILE], (solved, TILE));

    // A thread's rows are `apart`, and its vectors of columns as far apart as the threads are wide.
    let (down, left) = code.divide(thread, across);
    let (top, left, vectors) =
        (code.sum(tile.rows[0], down), code.times(left, each), (0..TILE).step_by(across * each));
    let mut cells = Vec::new();
    for row in 0..ROWS {
        let position = code.plus(top, row * apart);
        let (position, in_column) = code.clamp(position, tile.rows[1]);
        let (number, first) = (tile.work.row(code, tile.item, position, 0), code.sum(tile.columns[0], left));
        for offset in vectors.clone() {
            let (place, column) = (tile.work.place(code, number, first), code.plus(first, offset));
            let (place, in_row) = (code.element(place, origin, offset), code.less(column, tile.columns[1]));
            let exists = code.both(in_column, in_row);
            cells.push((place, exists, code.load_run(place, each, exists)));
        }
    }
    code.barrier();

    let (start, mut factors) = (code.times(down, pitch), Vec::new());
    for (turn, pivot) in step.pivots().enumerate() {
        let mut read = |array, start, offset| {
            let place = code.element(array, start, offset);
            code.load_run(place, each, Flag::Always)
        };
        if turn % each == 0 {
            factors = (0..ROWS)
                .map(|row| read(multipliers, start, row * apart * pitch + pivot / each * each))
                .collect();
        }
        let unknowns: Vec<Vec<Float>> =
            vectors.clone().map(|offset| read(solved, left, pivot * TILE + offset)).collect();
        for (cell, (_, _, values)) in cells.iter_mut().enumerate() {
            for (value, &unknown) in values.iter_mut().zip(&unknowns[cell % unknowns.len()]) {
                *value = reduce(code, *value, factors[cell / unknowns.len()][pivot % each], unknown);
            }
        }
    }
    cells.iter().for_each(|(place, exists, values)| code.store_run(*place, values, *exists));
    builder.finish("warpfft_solve_update".to_owned())
}

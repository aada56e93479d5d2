//! One system, by LU with partial pivoting on a scaled copy that has B beside A. The columns are halved again and again,
//! so that nearly all the work is in products of matrices. Each entry still takes its updates one pivot at a time and in
//! order, as on a GPU.

mod condition;
mod equilibration;
mod product;

use std::ops::Range;

use warpfft_kernels::solve::{IGNORED_PIVOT_BITS, Outcome, System};

use super::vectors::vectorised;
use super::{Number, precision_of};

/// So few pivots are taken one by one.
const FEW: usize = 16;

/// The numbers from row to row of the copy. An odd count of cache lines keeps a column out of one set of the cache.
fn pitch<const LINE: usize>(system: System) -> usize {
    ((system.order + system.sides).div_ceil(LINE) | 1) * LINE
}

/// The numbers of scratch for a system: its copy, the columns' scales, and vectors for the sums and the estimate.
pub(super) fn scratch<const LINE: usize>(system: System) -> usize {
    let vectors = equilibration::spare_vectors(system.order).max(condition::SPARE_VECTORS);
    system.order * (pitch::<LINE>(system) + 1 + vectors)
}

/// Writes the solution, or NaNs if there is none, and gives the outcome and the reciprocal condition number.
pub(super) fn solve<T: Number, const LINE: usize>(
    system: System,
    [a, b]: [&[T]; 2],
    solution: &mut [T],
    scratch: &mut [T],
    threads: usize,
) -> (Outcome, T) {
    let (System { order, sides, is_augmented }, pitch, pitches) =
        (system, pitch::<LINE>(system), system.pitches());
    let (b, width) = (if is_augmented { &a[order..] } else { b }, order + sides);
    let (values, vectors) = scratch.split_at_mut(order * pitch);
    let (column_scales, spare) = vectors.split_at_mut(order);
    let mut has_finite_sides = true;
    for (index, row) in values.chunks_mut(pitch).enumerate() {
        row[..order].copy_from_slice(&a[index * pitches[0]..][..order]);
        row[order..width].copy_from_slice(&b[index * pitches[1]..][..sides]);
        has_finite_sides &= row[order..width].iter().all(|value| value.is_finite());
    }
    let mut matrix = Matrix::<T, LINE> { values, pitch, order, threads };
    let matrix_norm = matrix.equilibrate(width, column_scales, spare);
    if order <= 2 * FEW {
        matrix.eliminate(0..order, width);
    } else {
        matrix.factor(0..order);
        matrix.substitute(0..order, order..width, false);
    }
    matrix.substitute(0..order, order..width, true);
    let reciprocal_condition = matrix.reciprocal_condition(matrix_norm, spare);

    for ((row, results), &scale) in values.chunks(pitch).zip(solution.chunks_mut(sides)).zip(&*column_scales)
    {
        results.iter_mut().zip(&row[order..width]).for_each(|(result, &scaled)| *result = scaled * scale);
    }
    let outcome = if !has_finite_sides || reciprocal_condition.is_nan() {
        Outcome::NotFinite
    } else if reciprocal_condition < T::epsilon() {
        Outcome::Singular
    } else if solution.iter().all(|value| value.is_finite()) {
        Outcome::Solved
    } else {
        Outcome::NotFinite
    };
    if outcome != Outcome::Solved {
        solution.fill(T::nan());
    }
    (outcome, reciprocal_condition)
}

struct Matrix<'a, T, const LINE: usize> {
    values: &'a mut [T],
    pitch: usize,
    order: usize,
    threads: usize,
}

/// Both parts, in the order in which their pivots are taken.
fn halves(pivots: Range<usize>, is_upper: bool) -> [Range<usize>; 2] {
    let middle = pivots.start + (pivots.len() / 2).next_multiple_of(FEW);
    if is_upper {
        [middle..pivots.end, pivots.start..middle]
    } else {
        [pivots.start..middle, middle..pivots.end]
    }
}

/// What candidates for a pivot are compared by. A NaN is larger than any number.
#[inline(always)]
fn pivot_size<T: Number>(value: T) -> u64 {
    let bits = precision_of::<T>().bits(value.abs().into());
    bits >> (8 * size_of::<T>() - 32 + IGNORED_PIVOT_BITS)
}

#[inline(always)]
fn reduce<T: Number>(values: &mut [T], factor: T, others: &[T]) {
    for (value, &other) in values.iter_mut().zip(others) {
        *value = (-factor).mul_add(other, *value);
    }
}

impl<T: Number, const LINE: usize> Matrix<'_, T, LINE> {
    fn factor(&mut self, columns: Range<usize>) {
        if columns.len() <= FEW {
            return self.eliminate(columns.clone(), columns.end);
        }
        let [left, right] = halves(columns, false);
        self.factor(left.clone());
        self.substitute(left.clone(), right.clone(), false);
        self.update(right.start..self.order, left, right.clone());
        self.factor(right);
    }

    /// Finds those columns' pivots, and applies them to the columns before `end`.
    fn eliminate(&mut self, columns: Range<usize>, end: usize) {
        let (values, pitch) = (&mut *self.values, self.pitch);
        vectorised(
            #[inline(always)]
            || {
                for column in columns {
                    let (pivots, below) = values[column * pitch..].split_at_mut(pitch);
                    let size = |row: &[T]| pivot_size(row[column]);
                    let (mut largest, mut chosen) = (size(pivots), None);
                    for row in below.chunks_exact_mut(pitch) {
                        if size(row) > largest {
                            (largest, chosen) = (size(row), Some(row));
                        }
                    }
                    if let Some(row) = chosen {
                        pivots.swap_with_slice(row);
                    }
                    let pivot = pivots[column];
                    for row in below.chunks_exact_mut(pitch) {
                        let multiplier = row[column] / pivot;
                        row[column] = multiplier;
                        reduce(&mut row[column + 1..end], multiplier, &pivots[column + 1..end]);
                    }
                }
            },
        );
    }

    /// Solves some columns with the lower or the upper triangle at those pivots.
    fn substitute(&mut self, pivots: Range<usize>, columns: Range<usize>, is_upper: bool) {
        if pivots.len() > 2 * FEW {
            let [first, second] = halves(pivots, is_upper);
            self.substitute(first.clone(), columns.clone(), is_upper);
            self.update(second.clone(), first, columns.clone());
            return self.substitute(second, columns, is_upper);
        }
        let (values, pitch) =
            (&mut self.values[pivots.start * self.pitch..pivots.end * self.pitch], self.pitch);
        vectorised(
            #[inline(always)]
            || {
                for turn in 0..pivots.len() {
                    let own = if is_upper { pivots.len() - 1 - turn } else { turn };
                    let (above, rest) = values.split_at_mut(own * pitch);
                    let ((solved, below), column) = (rest.split_at_mut(pitch), pivots.start + own);
                    if is_upper {
                        // A GPU divides by a product with the reciprocal, which it corrects once.
                        let (pivot, reciprocal) = (solved[column], T::one() / solved[column]);
                        for value in &mut solved[columns.clone()] {
                            let estimate = *value * reciprocal;
                            *value = (-estimate).mul_add(pivot, *value).mul_add(reciprocal, estimate);
                        }
                    }
                    for row in if is_upper { above } else { below }.chunks_exact_mut(pitch) {
                        let factor = row[column];
                        reduce(&mut row[columns.clone()], factor, &solved[columns.clone()]);
                    }
                }
            },
        );
    }
}

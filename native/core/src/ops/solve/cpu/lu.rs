//! One system, by recursive LU factorisation with partial pivoting on a scaled copy that has B beside A. The columns
//! are halved again and again, so that nearly all the work is in matrix products. Each entry still takes its updates
//! one pivot at a time and in order, as on a GPU.

use std::ops::Range;

use warpfft_kernels::solve::{IGNORED_PIVOT_BITS, Outcome, System};

use super::{Matrix, condition, equilibration};
use crate::Result;
use crate::backend::cpu::{Number, precision_of, vectorised};
use crate::plan::RunContext;

/// The recursion ends at a panel of this many columns, whose pivots are taken one by one.
const PANEL_WIDTH: usize = 16;

/// One of the two factors of a matrix.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Factor {
    Lower,
    Upper,
}

/// The distance from row to row of the copy. An odd count of cache lines spreads a column over the cache's sets.
fn pitch<const LINE: usize>(system: System) -> usize {
    ((system.order + system.right_hand_sides).div_ceil(LINE) | 1) * LINE
}

/// The count of numbers of scratch for a system: its copy, the columns' scales, and vectors for the sums and the
/// estimate.
pub(super) fn scratch_length<const LINE: usize>(system: System) -> usize {
    let vectors = equilibration::scratch_vectors(system.order).max(condition::SCRATCH_VECTORS);
    system.order * (pitch::<LINE>(system) + 1 + vectors)
}

/// Writes the solution, or NaNs if there is none, and returns the outcome and the reciprocal condition number.
pub(super) fn solve<T: Number, const LINE: usize>(
    system: System,
    a: &[T],
    b: &[T],
    solution: &mut [T],
    scratch: &mut [T],
    context: RunContext,
) -> Result<(Outcome, T)> {
    let System { order, right_hand_sides, .. } = system;
    let pitch = pitch::<LINE>(system);
    let input_pitches = system.pitches();
    let width = order + right_hand_sides;
    let (values, vectors) = scratch.split_at_mut(order * pitch);
    let (column_scales, scratch) = vectors.split_at_mut(order);
    let mut is_b_finite = true;
    for (index, row) in values.chunks_mut(pitch).enumerate() {
        row[..order].copy_from_slice(&a[index * input_pitches.matrix..][..order]);
        row[order..width].copy_from_slice(&b[index * input_pitches.right_hand_sides..][..right_hand_sides]);
        is_b_finite &= row[order..width].iter().all(|value| value.is_finite());
    }

    let mut matrix = Matrix::<T, LINE> { values, pitch, order, context };
    let matrix_norm = matrix.equilibrate(width, column_scales, scratch);
    if order <= 2 * PANEL_WIDTH {
        matrix.eliminate(0..order, width);
    } else {
        matrix.factor(0..order)?;
        matrix.substitute(0..order, order..width, Factor::Lower)?;
    }
    matrix.substitute(0..order, order..width, Factor::Upper)?;
    let reciprocal_condition = matrix.reciprocal_condition(matrix_norm, scratch);

    for ((row, results), &scale) in
        values.chunks(pitch).zip(solution.chunks_mut(right_hand_sides)).zip(&*column_scales)
    {
        results.iter_mut().zip(&row[order..width]).for_each(|(result, &scaled)| *result = scaled * scale);
    }
    let outcome = if !is_b_finite || reciprocal_condition.is_nan() {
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
    Ok((outcome, reciprocal_condition))
}

/// Both halves of `pivots`, in the order in which a solve with `factor` takes them.
fn halves(pivots: Range<usize>, factor: Factor) -> [Range<usize>; 2] {
    let middle = pivots.start + (pivots.len() / 2).next_multiple_of(PANEL_WIDTH);
    match factor {
        Factor::Lower => [pivots.start..middle, middle..pivots.end],
        Factor::Upper => [middle..pivots.end, pivots.start..middle],
    }
}

/// What candidates for a pivot are compared by. A NaN is larger than any number.
#[inline(always)]
fn pivot_key<T: Number>(value: T) -> u64 {
    let bits = precision_of::<T>().bits(value.abs().into());
    bits >> (8 * size_of::<T>() - 32 + IGNORED_PIVOT_BITS)
}

/// Subtracts `multiplier` times `others` from `values`, with one rounding each.
#[inline(always)]
pub(super) fn subtract_multiple<T: Number>(values: &mut [T], multiplier: T, others: &[T]) {
    for (value, &other) in values.iter_mut().zip(others) {
        *value = (-multiplier).mul_add(other, *value);
    }
}

impl<T: Number, const LINE: usize> Matrix<'_, T, LINE> {
    fn factor(&mut self, columns: Range<usize>) -> Result<()> {
        if columns.len() <= PANEL_WIDTH {
            self.eliminate(columns.clone(), columns.end);
            return Ok(());
        }
        let [left, right] = halves(columns, Factor::Lower);
        self.factor(left.clone())?;
        self.substitute(left.clone(), right.clone(), Factor::Lower)?;
        self.update(right.start..self.order, left, right.clone())?;
        self.factor(right)
    }

    /// Finds the pivots of `columns`, and applies them to the columns before `end`.
    fn eliminate(&mut self, columns: Range<usize>, end: usize) {
        let values = &mut *self.values;
        let pitch = self.pitch;
        vectorised(
            #[inline(always)]
            || {
                for column in columns {
                    let (pivot_row, below) = values[column * pitch..].split_at_mut(pitch);
                    let mut largest = pivot_key(pivot_row[column]);
                    let mut better_row = None;
                    for row in below.chunks_exact_mut(pitch) {
                        if pivot_key(row[column]) > largest {
                            largest = pivot_key(row[column]);
                            better_row = Some(row);
                        }
                    }
                    if let Some(row) = better_row {
                        pivot_row.swap_with_slice(row);
                    }
                    let pivot = pivot_row[column];
                    for row in below.chunks_exact_mut(pitch) {
                        let multiplier = row[column] / pivot;
                        row[column] = multiplier;
                        subtract_multiple(&mut row[column + 1..end], multiplier, &pivot_row[column + 1..end]);
                    }
                }
            },
        );
    }

    /// Solves `columns` with the triangle that `factor` has at `pivots`.
    fn substitute(&mut self, pivots: Range<usize>, columns: Range<usize>, factor: Factor) -> Result<()> {
        if pivots.len() > 2 * PANEL_WIDTH {
            let [first, second] = halves(pivots, factor);
            self.substitute(first.clone(), columns.clone(), factor)?;
            self.update(second.clone(), first, columns.clone())?;
            return self.substitute(second, columns, factor);
        }
        let pitch = self.pitch;
        let values = &mut self.values[pivots.start * pitch..pivots.end * pitch];
        let is_upper = factor == Factor::Upper;
        vectorised(
            #[inline(always)]
            || {
                for step in 0..pivots.len() {
                    let index = if is_upper { pivots.len() - 1 - step } else { step };
                    let column = pivots.start + index;
                    let (above, rest) = values.split_at_mut(index * pitch);
                    let (solved, below) = rest.split_at_mut(pitch);
                    if is_upper {
                        // A GPU divides by a product with the reciprocal, which it corrects once.
                        let pivot = solved[column];
                        let reciprocal = T::one() / pivot;
                        for value in &mut solved[columns.clone()] {
                            let estimate = *value * reciprocal;
                            *value = (-estimate).mul_add(pivot, *value).mul_add(reciprocal, estimate);
                        }
                    }
                    for row in if is_upper { above } else { below }.chunks_exact_mut(pitch) {
                        let multiplier = row[column];
                        subtract_multiple(&mut row[columns.clone()], multiplier, &solved[columns.clone()]);
                    }
                }
            },
        );
        Ok(())
    }
}

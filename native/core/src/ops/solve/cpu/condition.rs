//! The condition estimate of [`warpfft_kernels::solve::condition`], with the bits that a GPU gives.

use warpfft_kernels::solve::condition::{Triangle, alternating_step, alternating_weight};

use super::Matrix;
use super::lu::subtract_multiple;
use crate::backend::cpu::{Number, number, vectorised};

/// The count of scratch vectors that [`Matrix::reciprocal_condition`] needs.
pub(super) const SCRATCH_VECTORS: usize = 3;

impl<T: Number, const LINE: usize> Matrix<'_, T, LINE> {
    /// The estimate for a factored matrix whose 1-norm was `matrix_norm`, or NaN if that is not finite.
    pub(super) fn reciprocal_condition(&self, matrix_norm: T, scratch: &mut [T]) -> T {
        if !matrix_norm.is_finite() {
            return T::nan();
        }
        let order = self.order;
        let one = T::one();
        let (reciprocals, vectors) = scratch.split_at_mut(order);
        let (vector, alternating) = vectors[..2 * order].split_at_mut(order);
        let nan_as_infinity = |value: T| value.min(T::infinity());
        let sign = |value: T| if value < T::zero() { -one } else { one };
        vectorised(
            #[inline(always)]
            || {
                for index in 0..order {
                    reciprocals[index] = one / self.values[index * (self.pitch + 1)];
                    let magnitude = number::<T>(index as f64).mul_add(number(alternating_step(order)), one);
                    alternating[index] = if index % 2 == 0 { magnitude } else { -magnitude };
                }
                vector.fill(one);
                self.solve(reciprocals, [&mut *vector, &mut *alternating]);
                let alternating_bound = one_norm_in_place(alternating) * number(alternating_weight(order));

                vector.iter_mut().for_each(|value| *value = sign(*value));
                self.solve_transposed(reciprocals, vector);
                let largest =
                    vector.iter().fold(T::zero(), |largest, value| largest.max(nan_as_infinity(value.abs())));

                vector
                    .iter_mut()
                    .for_each(|value| *value = if value.abs() < largest { T::zero() } else { sign(*value) });
                let peak_count = vector.iter().fold(T::zero(), |count, value| count + value.abs());
                self.solve(reciprocals, [&mut *vector]);
                let peak_bound = one_norm_in_place(vector) / peak_count;

                let inverse_norm =
                    largest.max(nan_as_infinity(peak_bound)).max(nan_as_infinity(alternating_bound));
                one / nan_as_infinity(matrix_norm * inverse_norm)
            },
        )
    }

    /// Solves with L and then with U, in place. Each unknown is a dot product along its row.
    #[inline(always)]
    fn solve<const N: usize>(&self, reciprocals: &[T], mut vectors: [&mut [T]; N]) {
        let order = self.order;
        for triangle in Triangle::of_solve(false) {
            for step in 0..order {
                let index = if triangle.is_upper { order - 1 - step } else { step };
                let row = &self.values[index * self.pitch..][..order];
                for vector in &mut vectors {
                    let subtract = |rest: T, (&entry, &unknown): (&T, &T)| (-entry).mul_add(unknown, rest);
                    vector[index] = if triangle.is_upper {
                        let terms = row[index + 1..].iter().zip(&vector[index + 1..order]);
                        terms.rev().fold(vector[index], subtract) * reciprocals[index]
                    } else {
                        row[..index].iter().zip(&vector[..index]).fold(vector[index], subtract)
                    };
                }
            }
        }
    }

    /// Solves with the transposes of U and then of L, in place. Each unknown is subtracted along its row.
    #[inline(always)]
    fn solve_transposed(&self, reciprocals: &[T], vector: &mut [T]) {
        let order = self.order;
        for triangle in Triangle::of_solve(true) {
            for step in 0..order {
                let index = if triangle.is_upper { order - 1 - step } else { step };
                if triangle.has_pivots() {
                    vector[index] = vector[index] * reciprocals[index];
                }
                let unsolved = if triangle.is_upper { 0..index } else { index + 1..order };
                let unknown = vector[index];
                let row = &self.values[index * self.pitch..];
                subtract_multiple(&mut vector[unsolved.clone()], unknown, &row[unsolved]);
            }
        }
    }
}

/// The 1-norm of a vector, added as a balanced tree. The vector is overwritten.
#[inline(always)]
fn one_norm_in_place<T: Number>(vector: &mut [T]) -> T {
    let mut count = vector.len();
    while count > 1 {
        for pair in 0..count.div_ceil(2) {
            let second = if 2 * pair + 1 < count { vector[2 * pair + 1].abs() } else { T::zero() };
            vector[pair] = vector[2 * pair].abs() + second;
        }
        count = count.div_ceil(2);
    }
    vector[0].abs()
}

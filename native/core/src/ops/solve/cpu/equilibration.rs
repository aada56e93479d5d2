//! The scaling of [`warpfft_kernels::solve::equilibration`], with the bits that a GPU gives.

use warpfft_kernels::solve::equilibration::MIN_GAIN;

use super::Matrix;
use crate::backend::cpu::{Number, largest_magnitude, precision_of, unit_scale, vectorised};

/// The count of scratch vectors that [`Matrix::equilibrate`] needs: four for the maxima, and later one for each level
/// of a sum's tree.
pub(super) fn scratch_vectors(order: usize) -> usize {
    (order.next_power_of_two().ilog2() as usize + 1).max(4)
}

impl<T: Number, const LINE: usize> Matrix<'_, T, LINE> {
    /// Scales the first `width` values of each row, and then the columns of A, whose factors it leaves in
    /// `column_scales`. Returns the 1-norm of the scaled A, or infinity if A is not finite.
    pub(super) fn equilibrate(&mut self, width: usize, column_scales: &mut [T], scratch: &mut [T]) -> T {
        let Self { pitch, order, .. } = *self;
        let values = &mut *self.values;
        vectorised(
            #[inline(always)]
            || {
                let row_maxima = choose_maxima(values, pitch, column_scales, scratch);
                column_scales.iter_mut().for_each(|largest| *largest = unit_scale(*largest));
                for (row, &largest) in values.chunks_mut(pitch).zip(row_maxima) {
                    let scale = unit_scale(largest);
                    row[..width].iter_mut().for_each(|value| *value = *value * scale);
                }

                let sums = column_sums(values, pitch, order, scratch);
                let scaled_sums = sums.iter().zip(&*column_scales).map(|(&sum, &scale)| sum * scale);
                let norm = scaled_sums.fold(T::zero(), |norm, sum| norm.max(sum.min(T::infinity())));
                for row in values.chunks_mut(pitch) {
                    row.iter_mut().zip(&*column_scales).for_each(|(value, &scale)| *value = *value * scale);
                }
                norm
            },
        )
    }
}

/// Finds the magnitudes whose unit scales are the factors, in the better order of scaling. It leaves those of the
/// columns in `column_maxima`, and returns those of the rows.
#[inline(always)]
fn choose_maxima<'a, T: Number>(
    values: &[T],
    pitch: usize,
    column_maxima: &mut [T],
    scratch: &'a mut [T],
) -> &'a [T] {
    let order = column_maxima.len();
    let mut vectors = scratch.chunks_exact_mut(order);
    let [row_maxima, rows_if_columns_first, columns_if_columns_first, column_scales] =
        std::array::from_fn(|_| vectors.next().expect("there are four scratch vectors"));
    let raise =
        |largest: &mut T, value: T| *largest = if value.abs() > *largest { value.abs() } else { *largest };

    column_maxima.fill(T::zero());
    columns_if_columns_first.fill(T::zero());
    for (row, largest) in values.chunks(pitch).zip(&mut *row_maxima) {
        *largest = largest_magnitude(&row[..order]);
        let scale = unit_scale(*largest);
        column_maxima.iter_mut().zip(row).for_each(|(largest, &value)| raise(largest, value * scale));
        columns_if_columns_first.iter_mut().zip(row).for_each(|(largest, &value)| raise(largest, value));
    }
    column_scales
        .iter_mut()
        .zip(&*columns_if_columns_first)
        .for_each(|(scale, &largest)| *scale = unit_scale(largest));
    for (row, largest) in values.chunks(pitch).zip(&mut *rows_if_columns_first) {
        *largest = T::zero();
        row.iter().zip(&*column_scales).for_each(|(&value, &scale)| raise(largest, value * scale));
    }

    let exponents = |maxima: &[T]| {
        maxima.iter().map(|&largest| precision_of::<T>().exponent(largest.into())).sum::<i32>()
    };
    let gain = exponents(row_maxima) + exponents(column_maxima)
        - exponents(rows_if_columns_first)
        - exponents(columns_if_columns_first);
    if gain <= MIN_GAIN {
        return row_maxima;
    }
    column_maxima.copy_from_slice(columns_if_columns_first);
    rows_if_columns_first
}

/// The sum of the magnitudes in each column, added as a balanced tree over the rows.
///
/// The sums of finished subtrees wait on a stack in `scratch`. After row i, one merges for each trailing 1 bit of i.
#[inline(always)]
fn column_sums<'a, T: Number>(values: &[T], pitch: usize, order: usize, scratch: &'a mut [T]) -> &'a [T] {
    let mut depth = 0;
    for (index, row) in values.chunks(pitch).enumerate() {
        scratch[depth * order..][..order].iter_mut().zip(row).for_each(|(sum, value)| *sum = value.abs());
        let merges = if index + 1 == order { depth } else { index.trailing_ones() as usize };
        for _ in 0..merges {
            let (earlier, later) = scratch.split_at_mut(depth * order);
            depth -= 1;
            earlier[depth * order..].iter_mut().zip(later).for_each(|(sum, term)| *sum = *sum + *term);
        }
        depth += 1;
    }
    &scratch[..order]
}

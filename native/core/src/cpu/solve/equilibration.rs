//! Scales a system's rows and then its columns by powers of two, with the bits that a GPU gives.

use super::Matrix;
use crate::cpu::vectors::vectorised;
use crate::cpu::{Number, largest_magnitude, unit_scale};

/// The vectors that [`Matrix::equilibrate`] needs: one for each level of the tree that sums the columns.
pub(super) fn spare_vectors(order: usize) -> usize {
    order.next_power_of_two().ilog2() as usize + 1
}

impl<T: Number, const LINE: usize> Matrix<'_, T, LINE> {
    /// Scales the first `width` values of each row, and then the columns of A, whose factors it leaves in
    /// `column_scales`. Gives the 1-norm of the scaled A, or infinity if A is not finite.
    pub(super) fn equilibrate(&mut self, width: usize, column_scales: &mut [T], spare: &mut [T]) -> T {
        let (values, pitch, order) = (&mut *self.values, self.pitch, self.order);
        vectorised(
            #[inline(always)]
            || {
                column_scales.fill(T::zero());
                for row in values.chunks_mut(pitch) {
                    let scale = unit_scale(largest_magnitude(&row[..order]));
                    row[..width].iter_mut().for_each(|value| *value = *value * scale);
                    for (largest, value) in column_scales.iter_mut().zip(row) {
                        *largest = if value.abs() > *largest { value.abs() } else { *largest };
                    }
                }
                column_scales.iter_mut().for_each(|largest| *largest = unit_scale(*largest));

                let sums = column_sums(values, pitch, order, spare);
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

/// The sum of the magnitudes in each column, added as a balanced tree over the rows.
///
/// The sums of finished subtrees wait on a stack in `spare`. After row i, one merges for each trailing 1 bit of i.
#[inline(always)]
fn column_sums<'a, T: Number>(values: &[T], pitch: usize, order: usize, spare: &'a mut [T]) -> &'a [T] {
    let mut depth = 0;
    for (index, row) in values.chunks(pitch).enumerate() {
        spare[depth * order..][..order].iter_mut().zip(row).for_each(|(sum, value)| *sum = value.abs());
        let merges = if index + 1 == order { depth } else { index.trailing_ones() as usize };
        for _ in 0..merges {
            let (earlier, later) = spare.split_at_mut(depth * order);
            depth -= 1;
            earlier[depth * order..].iter_mut().zip(later).for_each(|(sum, term)| *sum = *sum + *term);
        }
        depth += 1;
    }
    &spare[..order]
}

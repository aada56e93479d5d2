//! Scaling by powers of two, which keeps squares and sums of very large and very small numbers within range.

use super::{Number, number};
use crate::Precision;

#[inline(always)]
pub(super) fn precision_of<T: Number>() -> Precision {
    if size_of::<T>() == size_of::<f32>() { Precision::Single } else { Precision::Double }
}

/// The power of two that scales `size` into [1/2, 1).
#[inline(always)]
pub(super) fn unit_scale<T: Number>(size: T) -> T {
    number(precision_of::<T>().unit_scale(size.into()))
}

/// The largest absolute value, or 0 if there is none. NaNs are skipped.
#[inline(always)]
pub(super) fn largest_magnitude<T: Number>(values: &[T]) -> T {
    let larger = |largest: T, value: &T| if value.abs() > largest { value.abs() } else { largest };
    // Independent running maxima let the compiler use vectors.
    let (whole, rest) = values.as_chunks::<8>();
    let maxima = whole
        .iter()
        .fold([T::zero(); 8], |maxima, chunk| std::array::from_fn(|at| larger(maxima[at], &chunk[at])));
    maxima.iter().chain(rest).fold(T::zero(), larger)
}

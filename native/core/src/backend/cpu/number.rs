//! Code that is generic over f32 and f64.

use rustfft::FftNum;
use rustfft::num_traits::Float;
use warpfft_kernels::Precision;

/// f32 or f64.
pub(crate) trait Number: FftNum + Float + Into<f64> + bytemuck::Pod {}

impl Number for f32 {}
impl Number for f64 {}

/// Rounds `value` to the precision of `T`.
pub(crate) fn number<T: FftNum>(value: f64) -> T {
    T::from_f64(value).expect("a float converts to a float")
}

#[inline(always)]
pub(crate) fn precision_of<T: Number>() -> Precision {
    if size_of::<T>() == size_of::<f32>() { Precision::Single } else { Precision::Double }
}

/// The power of two that scales `size` into [1/2, 1). It keeps the squares of extreme numbers within range.
#[inline(always)]
pub(crate) fn unit_scale<T: Number>(size: T) -> T {
    number(precision_of::<T>().unit_scale(size.into()))
}

/// NaN if `value` is infinite, and else `value`.
#[inline(always)]
pub(crate) fn infinity_as_nan<T: Number>(value: T) -> T {
    value + value * T::zero()
}

/// The largest absolute value, or 0 if there is none. NaNs are skipped.
#[inline(always)]
pub(crate) fn largest_magnitude<T: Number>(values: &[T]) -> T {
    let larger = |largest: T, value: &T| if value.abs() > largest { value.abs() } else { largest };
    // Independent running maxima let the compiler use vectors.
    let (whole, rest) = values.as_chunks::<8>();
    let maxima = whole
        .iter()
        .fold([T::zero(); 8], |maxima, chunk| std::array::from_fn(|at| larger(maxima[at], &chunk[at])));
    maxima.iter().chain(rest).fold(T::zero(), larger)
}

//! Thresholding of one decomposition.

use warpfft_kernels::wavelet::{NORMAL_QUARTILE, Rule, Shrinkage};

use super::Filters;
use crate::cpu::{Number, number};

impl<T: Number> Filters<'_, T> {
    pub fn shrink(&self, Shrinkage { rule, is_hard }: Shrinkage, coefficients: &mut [T], scratch: &mut [T]) {
        let finest = self.pyramid.details().last().filter(|_| !matches!(rule, Rule::Fixed(_)));
        let noise = finest.map_or(0.0, |band| median_size(&coefficients[band], scratch) / NORMAL_QUARTILE);
        for band in self.pyramid.shrunk_bands(rule) {
            let band = &mut coefficients[band];
            let threshold: T = number(match rule {
                Rule::Fixed(threshold) => threshold,
                Rule::Universal => noise * self.pyramid.universal_factor(),
                Rule::Bayes => {
                    let mean =
                        band.iter().map(|&value| value.into().powi(2)).sum::<f64>() / band.len() as f64;
                    // A band with a NaN has no threshold.
                    (noise * noise / (mean - noise * noise).clamp(f64::MIN_POSITIVE, f64::MAX).sqrt())
                        .max(0.0)
                }
            });
            let step = if is_hard { T::zero() } else { threshold };
            for value in band {
                *value = if value.abs() < threshold { T::zero() } else { *value - step.copysign(*value) };
            }
        }
    }
}

/// Of the values that are neither 0 nor NaN, or 0 if there are none.
fn median_size<T: Number>(values: &[T], scratch: &mut [T]) -> f64 {
    let sizes = values.iter().map(|value| value.abs()).filter(|&size| size > T::zero());
    let count = scratch.iter_mut().zip(sizes).map(|(slot, size)| *slot = size).count();
    if count == 0 {
        return 0.0;
    }
    let (below, &mut upper, _) =
        scratch[..count].select_nth_unstable_by_key(count / 2, |&size| size.into().to_bits());
    let lower = if count % 2 == 1 { upper } else { below.iter().copied().fold(T::zero(), T::max) };
    f64::midpoint(lower.into(), upper.into())
}

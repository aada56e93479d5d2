//! Thresholding and denoising of one line or image.

use warpfft_kernels::wavelet::{NORMAL_QUARTILE, ROUNDING_NEIGHBOURS, Rule, Shrinkage};

use super::FilterBank;
use crate::Result;
use crate::backend::cpu::{Number, largest_magnitude, number, precision_of, unit_scale};

impl<T: Number> FilterBank<'_, T> {
    /// Thresholds coefficients in place. `signal` is scratch for their inverse transform.
    pub(super) fn shrink(
        &self,
        shrinkage: Shrinkage,
        coefficients: &mut [T],
        signal: &mut [T],
        scratch: &mut [T],
    ) -> Result<()> {
        // The signal tells which details are rounding error, and a fixed threshold does not depend on that.
        if !matches!(shrinkage.rule, Rule::Fixed(_)) {
            self.reconstruct(coefficients, signal, scratch)?;
        }
        self.shrink_details(shrinkage, coefficients, signal, scratch);
        Ok(())
    }

    /// Decomposes into `coefficients`, thresholds them and reconstructs.
    pub(super) fn denoise(
        &self,
        shrinkage: Shrinkage,
        signal: &[T],
        result: &mut [T],
        coefficients: &mut [T],
        scratch: &mut [T],
    ) -> Result<()> {
        if self.pyramid.levels() == 0 {
            result.copy_from_slice(signal);
            return Ok(());
        }
        self.decompose(signal, coefficients, scratch)?;
        self.shrink_details(shrinkage, coefficients, signal, scratch);
        self.reconstruct(coefficients, result, scratch)?;
        if result.iter().fold(true, |all, value| all & value.is_finite()) {
            return Ok(());
        }

        // Through the coarse levels, one NaN spreads over much of the result. Wherever it has, the result is the signal
        // minus the inverse transform of what thresholding removed, which is the same in exact arithmetic.
        let mut removed = vec![T::zero(); coefficients.len()];
        self.decompose(signal, &mut removed, scratch)?;
        for (value, &kept) in removed.iter_mut().zip(&*coefficients) {
            *value = if value.is_finite() { *value - kept } else { T::zero() };
        }
        let noise = &mut coefficients[..signal.len()];
        self.reconstruct(&removed, noise, scratch)?;
        for ((value, &sample), &noise) in result.iter_mut().zip(signal).zip(&*noise) {
            *value = if value.is_finite() { *value } else { sample - noise };
        }
        Ok(())
    }

    fn shrink_details(
        &self,
        Shrinkage { rule, is_hard }: Shrinkage,
        coefficients: &mut [T],
        signal: &[T],
        scratch: &mut [T],
    ) {
        let finest = self.pyramid.details().last().filter(|_| !matches!(rule, Rule::Fixed(_)));
        let noise = finest.map_or(0.0, |band| {
            self.median_magnitude(&coefficients[band], signal, scratch) / NORMAL_QUARTILE
        });
        for band in self.pyramid.shrunk_bands(rule) {
            let band = &mut coefficients[band];
            let threshold: T = number(match rule {
                Rule::Fixed(threshold) => threshold,
                Rule::Universal => noise * self.pyramid.universal_factor(),
                Rule::Bayes => bayes_threshold(band, noise),
            });
            let step = if is_hard { T::zero() } else { threshold };
            for value in band {
                *value = if value.abs() < threshold { T::zero() } else { *value - step.copysign(*value) };
            }
        }
    }

    /// The median magnitude of the finest details that are not 0, rounding error, NaN or infinite, or 0 if there are
    /// none.
    fn median_magnitude(&self, details: &[T], signal: &[T], scratch: &mut [T]) -> f64 {
        let level: T = number(self.pyramid.rounding_level(precision_of::<T>()));
        let largest_limit = largest_magnitude(signal) * level;
        let is_flat = |index: usize| {
            let run = &details[index.saturating_sub(ROUNDING_NEIGHBOURS)
                ..details.len().min(index + ROUNDING_NEIGHBOURS + 1)];
            // Where a NaN has hidden the signal, only a constant run can be told to be flat.
            let sample = signal[self.pyramid.centre_sample(index)];
            run.iter().all(|&detail| {
                if sample.is_finite() {
                    detail.abs() < sample.abs() * level
                } else {
                    detail - details[index] == T::zero()
                }
            })
        };
        // Most signals have no flat run, which shows without a look at the signal under each detail.
        let may_be_flat = |index: usize| {
            details[index].abs() < largest_limit
                || details.get(index + 1).is_none_or(|&next| next == details[index])
        };
        let is_flat = |index: usize| may_be_flat(index) && is_flat(index);
        let has_flat_run = (0..details.len()).any(is_flat);
        let is_near_flat = |index: usize| has_flat_run && self.pyramid.nearby_details(index).any(is_flat);
        let magnitudes = details.iter().map(|detail| detail.abs()).enumerate();
        let magnitudes = magnitudes.filter(|&(index, magnitude)| {
            magnitude > T::zero() && magnitude.is_finite() && !is_near_flat(index)
        });
        let count =
            scratch.iter_mut().zip(magnitudes).map(|(slot, (_, magnitude))| *slot = magnitude).count();
        if count == 0 {
            return 0.0;
        }
        let (below, &mut upper, _) =
            scratch[..count].select_nth_unstable_by_key(count / 2, |&magnitude| magnitude.into().to_bits());
        let lower = if count % 2 == 1 { upper } else { below.iter().copied().fold(T::zero(), T::max) };
        f64::midpoint(lower.into(), upper.into())
    }
}

/// The threshold of [`Rule::Bayes`]. Details are scaled so that the noise is about 1, which keeps their squares in
/// range.
fn bayes_threshold<T: Number>(band: &[T], noise: f64) -> f64 {
    let scale = unit_scale(noise);
    let finite = band.iter().filter(|value| value.is_finite());
    let (sum, count) =
        finite.fold((0.0, 0usize), |(sum, count), &value| (sum + (value.into() * scale).powi(2), count + 1));
    let variance = (noise * scale).powi(2);
    let deviation = (sum / count as f64 - variance).clamp(f64::MIN_POSITIVE, f64::INFINITY).sqrt();
    // A band with no finite detail has no threshold.
    (variance / deviation / scale).max(0.0)
}

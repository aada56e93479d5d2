//! SciPy's windows, and Kaldi's.

use std::f64::consts::{PI, TAU};

use ordered_float::OrderedFloat;
use warpfft_kernels::roots::root;

use crate::Result;
use crate::error::require;

/// The longest window or frame. Four numbers for each of its bins still have positions of 31 bits.
pub(super) const MAX_SEGMENT: usize = 1 << 28;

/// The largest beta of a Kaiser window. The Bessel function of a larger one overflows.
const MAX_BETA: f64 = 700.0;

/// The shape of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are the usual ones")]
pub enum WindowShape {
    Rectangular,
    Hann,
    Hamming,
    Blackman,
    BlackmanHarris,
    FlatTop,
    Bartlett,
    /// Kaldi's window, which is Hann's to the power 0.85.
    Povey,
    /// The parameter is alpha: the fraction of the window that is tapered.
    Tukey,
    /// The parameter is beta.
    Kaiser,
    /// The parameter is the standard deviation, in samples.
    Gaussian,
    /// The caller gives the weights.
    Custom,
}

/// The weights of a frame's samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    /// The window's shape.
    pub shape: WindowShape,
    /// The parameter of a shape that has one.
    pub parameter: OrderedFloat<f64>,
    /// The count of weights.
    pub length: usize,
    /// A periodic window is a symmetric one that is a sample longer, without that last sample.
    pub is_symmetric: bool,
}

impl Window {
    /// Refuses a length, a parameter or custom weights that make no window.
    pub(super) fn check(&self, custom_weights: &[f64]) -> Result<()> {
        let Self { length, parameter: OrderedFloat(parameter), .. } = *self;
        require!(
            (1..=MAX_SEGMENT).contains(&length),
            "window",
            "A window or segment must have 1 to {MAX_SEGMENT} samples, but has {length}."
        );
        match self.shape {
            WindowShape::Tukey => require!(
                (0.0..=1.0).contains(&parameter),
                "window",
                "A Tukey window's alpha must be from 0 to 1, but is {parameter}."
            ),
            WindowShape::Kaiser => require!(
                (0.0..=MAX_BETA).contains(&parameter),
                "window",
                "A Kaiser window's beta must be from 0 to {MAX_BETA}, but is {parameter}."
            ),
            WindowShape::Gaussian => {
                require!(
                    parameter > 0.0,
                    "window",
                    "A Gaussian window's deviation must be above 0, but is {parameter}."
                );
            }
            WindowShape::Custom => {
                require!(
                    custom_weights.len() == length,
                    "window",
                    "The window has {} weights, but the segment has {length} samples.",
                    custom_weights.len()
                );
                require!(
                    custom_weights.iter().all(|weight| weight.is_finite()),
                    "window",
                    "The window's weights must be finite."
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// Checks the window, and returns its weights. `custom_weights` are those of [`WindowShape::Custom`].
    pub fn weights(self, custom_weights: &[f64]) -> Result<impl Iterator<Item = f64>> {
        self.check(custom_weights)?;
        let Self { shape, length, parameter: OrderedFloat(parameter), .. } = self;
        let period = length - usize::from(self.is_symmetric);
        let kaiser_peak = if shape == WindowShape::Kaiser { bessel(parameter) } else { 1.0 };
        Ok((0..length).map(move |n| {
            let cosine_sum = |terms: &[f64]| {
                let cosine = |k: usize| {
                    let (cosine, _) = root(period, k * n % period);
                    cosine
                };
                terms.iter().enumerate().map(|(k, term)| term * cosine(k)).sum()
            };
            // The distance from the nearer end, as a fraction of the period.
            let x = n.min(period - n) as f64 / period as f64;
            match shape {
                WindowShape::Custom => custom_weights[n],
                _ if length == 1 => 1.0,
                WindowShape::Hann => cosine_sum(&[0.5, -0.5]),
                WindowShape::Hamming => cosine_sum(&[0.54, -0.46]),
                WindowShape::Blackman => cosine_sum(&[0.42, -0.5, 0.08]),
                WindowShape::BlackmanHarris => cosine_sum(&[0.35875, -0.48829, 0.14128, -0.01168]),
                WindowShape::FlatTop => {
                    cosine_sum(&[0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368])
                }
                WindowShape::Povey => (PI * x).sin().powf(2.0 * 0.85),
                WindowShape::Bartlett => 2.0 * x,
                WindowShape::Tukey if 2.0 * x < parameter => 0.5 - 0.5 * (TAU * x / parameter).cos(),
                WindowShape::Tukey | WindowShape::Rectangular => 1.0,
                WindowShape::Kaiser => bessel(2.0 * parameter * (x * (1.0 - x)).sqrt()) / kaiser_peak,
                WindowShape::Gaussian => {
                    (-0.5 * ((n as f64 - period as f64 / 2.0) / parameter).powi(2)).exp()
                }
            }
        }))
    }
}

/// The modified Bessel function I0(x) = sum ((x / 2)^k / k!)^2.
fn bessel(x: f64) -> f64 {
    let mut sum = 1.0;
    let mut term = 1.0;
    let mut k = 0.0;
    while term > f64::EPSILON * sum {
        k += 1.0;
        term *= (x / (2.0 * k)).powi(2);
        sum += term;
    }
    sum
}

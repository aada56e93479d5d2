//! SciPy's windows.

use std::f64::consts::TAU;

use warpfft_kernels::roots::root;

use crate::Result;
use crate::error::require;

/// The longest window or frame. Four numbers for each of its bins still have positions of 31 bits.
pub(super) const MAX_SEGMENT: usize = 1 << 28;

/// The Bessel function of a larger one overflows.
const MAX_BETA: f64 = 700.0;

/// The shape of a window.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names are the usual ones")]
pub enum WindowShape<'a> {
    Rectangular,
    Hann,
    Hamming,
    Blackman,
    BlackmanHarris,
    FlatTop,
    Bartlett,
    /// With the share of its length that is tapered.
    Tukey(f64),
    /// With its beta.
    Kaiser(f64),
    /// With its standard deviation, in samples.
    Gaussian(f64),
    /// The caller's weights.
    Own(&'a [f64]),
}

/// The weights of a frame's samples.
#[derive(Clone, Copy, Debug)]
pub struct Window<'a> {
    /// Its shape.
    pub shape: WindowShape<'a>,
    /// The count of weights.
    pub length: usize,
    /// A periodic window is a symmetric one that is a sample longer, without that last sample.
    pub is_symmetric: bool,
}

impl Window<'_> {
    /// Refuses a length or a parameter that makes no window.
    pub fn check(&self) -> Result<()> {
        let length = self.length;
        require!(
            (1..=MAX_SEGMENT).contains(&length),
            "A window or segment must have 1 to {MAX_SEGMENT} samples, but has {length}."
        );
        match self.shape {
            WindowShape::Tukey(alpha) => require!(
                (0.0..=1.0).contains(&alpha),
                "A Tukey window's alpha must be from 0 to 1, but is {alpha}."
            ),
            WindowShape::Kaiser(beta) => require!(
                (0.0..=MAX_BETA).contains(&beta),
                "A Kaiser window's beta must be from 0 to {MAX_BETA}, but is {beta}."
            ),
            WindowShape::Gaussian(deviation) => require!(
                deviation > 0.0,
                "A Gaussian window's deviation must be above 0, but is {deviation}."
            ),
            WindowShape::Own(weights) => {
                require!(
                    weights.len() == length,
                    "The window has {} weights, but the segment has {length} samples.",
                    weights.len()
                );
                require!(
                    weights.iter().all(|weight| weight.is_finite()),
                    "The window's weights must be finite."
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// The weights of a window that has been checked.
    pub fn weights(&self) -> impl Iterator<Item = f64> {
        let (shape, period) = (self.shape, self.length - usize::from(self.is_symmetric));
        let peak = if let WindowShape::Kaiser(beta) = shape { bessel(beta) } else { 1.0 };
        let is_single = self.length == 1;
        (0..self.length).map(move |n| {
            let cosines = |terms: &[f64]| {
                terms.iter().enumerate().map(|(k, term)| term * root(period, k * n % period).0).sum()
            };
            // From the nearer end, as a share of the period.
            let depth = || n.min(period - n) as f64 / period as f64;
            match shape {
                WindowShape::Own(weights) => weights[n],
                _ if is_single => 1.0,
                WindowShape::Hann => cosines(&[0.5, -0.5]),
                WindowShape::Hamming => cosines(&[0.54, -0.46]),
                WindowShape::Blackman => cosines(&[0.42, -0.5, 0.08]),
                WindowShape::BlackmanHarris => cosines(&[0.35875, -0.48829, 0.14128, -0.01168]),
                WindowShape::FlatTop => {
                    cosines(&[0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368])
                }
                WindowShape::Bartlett => 2.0 * depth(),
                WindowShape::Tukey(alpha) if 2.0 * depth() < alpha => {
                    0.5 - 0.5 * (TAU * depth() / alpha).cos()
                }
                WindowShape::Tukey(_) | WindowShape::Rectangular => 1.0,
                WindowShape::Kaiser(beta) => bessel(2.0 * beta * (depth() * (1.0 - depth())).sqrt()) / peak,
                WindowShape::Gaussian(deviation) => {
                    (-0.5 * ((n as f64 - period as f64 / 2.0) / deviation).powi(2)).exp()
                }
            }
        })
    }
}

/// I0(x) = sum ((x / 2)^k / k!)^2.
fn bessel(x: f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0, 0.0);
    while term > f64::EPSILON * sum {
        k += 1.0;
        term *= (x / (2.0 * k)).powi(2);
        sum += term;
    }
    sum
}

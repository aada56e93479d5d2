//! The frequencies that a filter passes.

use crate::Result;
use crate::error::require;
use crate::ops::check_sample_rate;

/// Which side of its cutoffs a filter passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are the usual ones")]
pub enum BandKind {
    LowPass,
    HighPass,
    BandPass,
    BandStop,
}

/// Checked cutoffs, in cycles per sample. With one cutoff, both are the same.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    pub(super) kind: BandKind,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Band {
    /// The cutoffs are in the unit of the sample rate. A low-pass or a high-pass has only `low`.
    pub fn new(kind: BandKind, low: f64, high: f64, sample_rate: f64) -> Result<Self> {
        if matches!(kind, BandKind::LowPass | BandKind::HighPass) {
            let cutoff = cycles_per_sample(low, sample_rate, "cutoff", "cutoff")?;
            return Ok(Self { kind, low: cutoff, high: cutoff });
        }
        let band = Self {
            kind,
            low: cycles_per_sample(low, sample_rate, "low", "low cutoff")?,
            high: cycles_per_sample(high, sample_rate, "high", "high cutoff")?,
        };
        require!(
            band.low < band.high,
            "high",
            "The band is empty. Its high cutoff must be above its low cutoff of {low}, but is {high}."
        );
        Ok(band)
    }
}

/// Checks a frequency, which the public `parameter` gave and a message calls `noun`.
pub(super) fn cycles_per_sample(
    frequency: f64,
    sample_rate: f64,
    parameter: &'static str,
    noun: &str,
) -> Result<f64> {
    check_sample_rate("sampleRate", sample_rate)?;
    let cycles = frequency / sample_rate;
    require!(
        cycles > 0.0 && cycles < 0.5,
        parameter,
        "The {noun} must be above 0 and below the Nyquist frequency of {}, but is {frequency}.",
        sample_rate / 2.0
    );
    Ok(cycles)
}

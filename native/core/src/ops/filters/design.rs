//! Designs filters, with the responses of SciPy's `firwin`, `butter` and `iirnotch`.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

use super::band::{Band, BandKind, cycles_per_sample};
use super::section::Section;
use crate::Result;
use crate::error::require;

/// The highest order of a Butterworth filter, which is also its most sections.
pub const MAX_ORDER: usize = 32;

/// Multiplies the weights of a symmetric window by the band's ideal impulse response. The taps are scaled to a gain of
/// 1 in the middle of the first passband, or at its end if that is 0 or the Nyquist frequency.
pub fn fir(band: Band, taps: &mut [f64]) -> Result<()> {
    let Band { kind, low, high } = band;
    let (passbands, unit_gain_frequency): (&[(f64, f64)], f64) = match kind {
        BandKind::LowPass => (&[(0.0, low)], 0.0),
        BandKind::HighPass => (&[(low, 0.5)], 0.5),
        BandKind::BandPass => (&[(low, high)], (low + high) / 2.0),
        BandKind::BandStop => (&[(0.0, low), (high, 0.5)], 0.0),
    };
    let count = taps.len();
    require!(
        count % 2 == 1 || matches!(kind, BandKind::LowPass | BandKind::BandPass),
        "taps",
        "A filter that passes the Nyquist frequency needs an odd count of taps, such as {}, but has {count}.",
        count + 1
    );

    let mut gain = 0.0;
    for (index, tap) in taps.iter_mut().enumerate() {
        let time = index as f64 - (count - 1) as f64 / 2.0;
        let low_pass =
            |cutoff: f64| if time == 0.0 { 2.0 * cutoff } else { (TAU * cutoff * time).sin() / (PI * time) };
        *tap *= passbands.iter().map(|&(from, to)| low_pass(to) - low_pass(from)).sum::<f64>();
        gain += *tap * (TAU * unit_gain_frequency * time).cos();
    }
    require!(gain.is_normal(), "taps", "With this window, {count} taps pass nothing. Use more taps.");
    taps.iter_mut().for_each(|tap| *tap /= gain);
    Ok(())
}

/// The sections of a Butterworth filter, from the most damped to the least. A band filter has twice the order, as
/// SciPy's does. Each section has its own share of the gain, so that no coefficient underflows.
pub fn butterworth(band: Band, order: usize) -> Result<Vec<Section>> {
    require!(
        (1..=MAX_ORDER).contains(&order),
        "order",
        "The order must be from 1 to {MAX_ORDER}, but is {order}."
    );
    // These analogue frequencies are those that the bilinear transform takes to the cutoffs.
    let [low, high] = [band.low, band.high].map(|cutoff| (PI * cutoff).tan());
    let width = high - low;
    let centre_squared = low * high;
    let numerator = match band.kind {
        BandKind::LowPass => [0.0, 0.0, centre_squared],
        BandKind::HighPass => [1.0, 0.0, 0.0],
        BandKind::BandPass => [0.0, width, 0.0],
        BandKind::BandStop => [1.0, 0.0, centre_squared],
    };
    let with_pole = |pole: Complex64| bilinear(numerator, [1.0, -2.0 * pole.re, pole.norm_sqr()]);
    let has_two_cutoffs = matches!(band.kind, BandKind::BandPass | BandKind::BandStop);

    let mut sections = Vec::new();
    if order % 2 == 1 {
        // The low-pass prototype's real pole, -1.
        let a = [low + 1.0, low - 1.0, 0.0];
        sections.push(match band.kind {
            BandKind::LowPass => Section { b: [low, low, 0.0], a }.divided_by_a0(),
            BandKind::HighPass => Section { b: [1.0, -1.0, 0.0], a }.divided_by_a0(),
            BandKind::BandPass | BandKind::BandStop => bilinear(numerator, [1.0, width, centre_squared]),
        });
    }
    for pair in (0..order / 2).rev() {
        let angle = PI * (2 * pair + 1) as f64 / (2 * order) as f64;
        let prototype = Complex64::new(-angle.sin(), angle.cos());
        if has_two_cutoffs {
            // The poles are the roots of s^2 - prototype * width * s + centre^2. The larger one does not cancel.
            let half = prototype * width / 2.0;
            let root = (half * half - centre_squared).sqrt();
            let larger =
                if (half + root).norm_sqr() > (half - root).norm_sqr() { half + root } else { half - root };
            sections.extend([larger, centre_squared / larger].map(with_pole));
        } else {
            sections.push(with_pole(prototype * low));
        }
    }
    require!(
        sections.iter().all(Section::is_stable),
        "band",
        "A cutoff is too near to 0, to the Nyquist frequency or to the other cutoff for a stable filter. Use a lower \
         sample rate, or a wider band."
    );
    Ok(sections)
}

/// A notch at `frequency`, whose width at -3 dB is that frequency over `quality`.
pub fn notch(frequency: f64, quality: f64, sample_rate: f64) -> Result<Section> {
    let centre = cycles_per_sample(frequency, sample_rate, "frequency", "frequency")?;
    let gain = 1.0 / (1.0 + (PI * centre / quality).tan());
    let middle = -2.0 * gain * (TAU * centre).cos();
    let section = Section { b: [gain, middle, gain], a: [1.0, middle, 2.0 * gain - 1.0] };
    require!(
        quality > 2.0 * centre && section.is_stable(),
        "quality",
        "At this frequency the quality factor must be above {}, and leave the notch some width, but is {quality}.",
        2.0 * centre
    );
    Ok(section)
}

/// Substitutes (z - 1) / (z + 1) for s in a quotient of quadratics, each given from its coefficient of s^2 down.
fn bilinear(numerator: [f64; 3], denominator: [f64; 3]) -> Section {
    let substitute = |[square, linear, constant]: [f64; 3]| {
        [square + linear + constant, 2.0 * (constant - square), square - linear + constant]
    };
    Section { b: substitute(numerator), a: substitute(denominator) }.divided_by_a0()
}

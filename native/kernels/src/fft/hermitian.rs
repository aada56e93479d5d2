//! Layers between the whole spectrum of a real line and its first half: X[N - k] = conj X[k]. The bins at 0
//! and N / 2 are real, so their imaginary parts are ignored on the way in and cleared on the way out.

use super::complex::Complex;
use super::index::Index;
use super::{Point, Sink, Source};
use crate::ir::{Builder, Float, Predicate};

/// Whether bin k is one of those that are real.
fn is_real(code: &mut Builder, k: Index, length: usize) -> [Predicate; 2] {
    [k.equals(code, 0), if length.is_multiple_of(2) { k.equals(code, length / 2) } else { Predicate::Never }]
}

pub(super) fn make_dc_and_nyquist_real(code: &mut Builder, bin: Complex, k: Index, length: usize) -> Complex {
    is_real(code, k, length).into_iter().fold(bin, |bin, flag| bin.real_if(code, flag))
}

/// In a one-sided spectrum, a bin with a mirror image stands for two. This takes the doubling back from the others.
pub(crate) fn halve_dc_and_nyquist(code: &mut Builder, level: Float, k: Index, length: usize) -> Float {
    let half = code.float(0.5);
    let halved = code.multiply(level, half);
    is_real(code, k, length).into_iter().fold(level, |level, flag| code.select(flag, halved, level))
}

/// Every bin, from the first half.
pub(super) fn full_spectrum_source(half: Source, length: usize) -> Source {
    Box::new(move |block, k, guard| {
        let code = &mut block.code;
        let bins = length / 2 + 1;
        let is_low = k.and_below(code, bins, guard);
        let is_high = k.and_at_least(code, bins, guard);
        let mirror = k.mirror(code, length);
        let low = half(block, k, is_low);
        let high = half(block, mirror, is_high);
        let code = &mut block.code;
        let high = high.conjugate(code);
        make_dc_and_nyquist_real(code, low, k, length).select_or(code, is_low, high)
    })
}

/// The first half, with each bin doubled that has a mirror image. The real part of its inverse is the line.
pub(super) fn one_sided(half: Source, length: usize) -> Source {
    Box::new(move |block, k, guard| {
        let bin = half(block, k, guard);
        let code = &mut block.code;
        let single = Complex::real(code, bin.re);
        let doubled = bin.add(code, bin);
        is_real(code, k, length).into_iter().fold(doubled, |bin, flag| single.select_or(code, flag, bin))
    })
}

/// Takes every bin and keeps the first half.
pub(super) fn first_half_sink(half: Sink, length: usize) -> Sink {
    mirroring_sink(half, length, Predicate::Never)
}

/// Keeps the first half, and where `mirrors` is set also turns each bin of the second into its mirror image.
pub(super) fn mirroring_sink(half: Sink, length: usize, mirrors: Predicate) -> Sink {
    Box::new(move |block, Point { position: k, value, guard }| {
        let code = &mut block.code;
        let bins = length / 2 + 1;
        let low = Point {
            position: k,
            value: make_dc_and_nyquist_real(code, value, k, length),
            guard: k.and_below(code, bins, guard),
        };
        let guard = code.and(guard, mirrors);
        let high = Point {
            position: k.mirror(code, length),
            value: value.conjugate(code),
            guard: k.and_at_least(code, bins, guard),
        };
        for point in [low, high].into_iter().filter(|point| point.guard != Predicate::Never) {
            half(block, point);
        }
    })
}

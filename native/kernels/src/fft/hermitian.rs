//! Layers that use Hermitian symmetry, X[N - k] = conj X[k], to convert between a real line's full spectrum and its
//! first half. The DC and Nyquist bins are real, so their imaginary parts are ignored on input and cleared on output.

use super::complex::Complex;
use super::index::Index;
use super::{Point, Sink, Source};
use crate::ir::{Builder, Float, Predicate};

/// Whether bin k is the DC bin, and whether it is the Nyquist bin.
fn is_real(code: &mut Builder, k: Index, length: usize) -> [Predicate; 2] {
    [k.equals(code, 0), if length.is_multiple_of(2) { k.equals(code, length / 2) } else { Predicate::Never }]
}

pub(super) fn make_dc_and_nyquist_real(code: &mut Builder, bin: Complex, k: Index, length: usize) -> Complex {
    is_real(code, k, length).into_iter().fold(bin, |bin, flag| bin.real_if(code, flag))
}

/// Halves `level` at DC and Nyquist. A one-sided spectrum's scale factor doubles every bin, but those two have no
/// negative-frequency partner.
pub(crate) fn halve_dc_and_nyquist(code: &mut Builder, level: Float, k: Index, length: usize) -> Float {
    let half = code.float(0.5);
    let halved = code.multiply(level, half);
    is_real(code, k, length).into_iter().fold(level, |level, flag| code.select(flag, halved, level))
}

/// Loads any bin of the full spectrum from its first half.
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

/// Loads the first half, with every bin but DC and Nyquist doubled. The real part of its inverse FFT is the signal.
pub(super) fn one_sided(half: Source, length: usize) -> Source {
    Box::new(move |block, k, guard| {
        let bin = half(block, k, guard);
        let code = &mut block.code;
        let single = Complex::real(code, bin.re);
        let doubled = bin.add(code, bin);
        is_real(code, k, length).into_iter().fold(doubled, |bin, flag| single.select_or(code, flag, bin))
    })
}

/// Takes every bin and stores only the first half.
pub(super) fn first_half_sink(half: Sink, length: usize) -> Sink {
    mirroring_sink(half, length, Predicate::Never)
}

/// Stores the first half. Where `mirrors` is set, it also stores each bin k of the second half, conjugated, as bin
/// N - k.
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

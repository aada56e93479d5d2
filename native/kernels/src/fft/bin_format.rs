//! The store layer that converts bins to magnitudes, powers or decibels. For magnitudes and decibels a bin is first
//! scaled to about 1, since its square may be out of range when the result is not.

use std::f64::consts::{LN_10, LOG10_2};

use super::complex::Complex;
use super::{Point, Sink, hermitian};
use crate::ir::{Builder, Float};
use crate::{BinFormat, Fusion};

/// Converts each bin to the fused format and passes it to `levels`. `length` is that of the full transform.
pub(super) fn sink(levels: Sink, fusion: Fusion, length: usize) -> Sink {
    if fusion.bin_format == BinFormat::Complex {
        return levels;
    }
    Box::new(move |block, point| {
        let code = &mut block.code;
        let bin = point.value;
        let one_sided = |code: &mut Builder, level| {
            if fusion.halves_ends {
                hermitian::halve_dc_and_nyquist(code, level, point.position, length)
            } else {
                level
            }
        };
        let magnitude = code.max_abs(&[bin.re, bin.im]);
        let scale = code.unit_scale(magnitude);
        let scaled_power = bin.scale(code, scale).norm(code);
        let level = match fusion.bin_format {
            BinFormat::Magnitude => {
                let scaled = code.square_root(scaled_power);
                let scaled = one_sided(code, scaled);
                code.undo_unit_scale(scaled, magnitude)
            }
            BinFormat::Decibels => {
                let scaled_power = one_sided(code, scaled_power);
                decibels(code, scaled_power, magnitude, block.level_scale)
            }
            _ => {
                let power = bin.norm(code);
                one_sided(code, power)
            }
        };
        let value = Complex::real(code, level);
        levels(block, Point { value, ..point });
    })
}

/// The level in decibels of a bin times `factor`. `scaled_power` is the bin's power after scaling by the unit scale
/// of `magnitude`.
fn decibels(code: &mut Builder, scaled_power: Float, magnitude: Float, factor: Float) -> Float {
    const OCTAVE: f64 = 20.0 * LOG10_2;
    let scaled_level = code.logarithm(scaled_power, 10.0 / LN_10);
    let factor_level = code.logarithm(factor, 20.0 / LN_10);
    let power_of_two = code.floor_power_of_two(magnitude);
    let octave = code.float(OCTAVE);
    // The unit scale is 2^-(e + 1), for the exponent e of the magnitude.
    let exponent = code.exponent(power_of_two);
    let offset = code.add(factor_level, octave);
    let offset = code.multiply_add(exponent, octave, offset);
    let level = code.add(scaled_level, offset);

    let precision = code.precision();
    let silence = code.float(20.0 * precision.min_positive().log10());
    let least = code.float(precision.min_normal());
    let is_zero = code.greater_than(least, scaled_power);
    let level = code.select_greater(silence, level);
    code.select(is_zero, silence, level)
}

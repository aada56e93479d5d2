//! The layer that turns bins into magnitudes, powers or decibels.

use std::f64::consts::LN_10;

use super::complex::Complex;
use super::{Point, Sink, hermitian};
use crate::{Fusion, Reading};

/// `length` is the whole transform's.
pub(super) fn sink(levels: Sink, fusion: Fusion, length: usize) -> Sink {
    if fusion.reading == Reading::Complex {
        return levels;
    }
    Box::new(move |block, point| {
        let code = &mut block.code;
        let mut level = point.value.norm(code);
        if fusion.reading == Reading::Magnitude {
            level = code.square_root(level);
        }
        if fusion.halves_ends {
            level = hermitian::halved_at_ends(code, level, point.position, length);
        }
        if fusion.reading == Reading::Decibels {
            level = code.logarithm(level, 10.0 / LN_10);
        }
        let value = Complex::real(code, level);
        levels(block, Point { value, ..point });
    })
}

//! Load steps: how the points that enter the first stage come from the input row.

use super::block::Block;
use super::complex::Complex;
use super::index::{Index, Row};
use super::packed;
use crate::ir::Builder;
use crate::{Direction, Domain};

pub(super) enum Load {
    /// Complex values, or pairs of real samples.
    Complex(Row),
    /// Real samples of an odd length, with no imaginary part.
    Real(Row),
    /// The whole spectrum of an odd real row, from its first half: X[k] = conj X[N - k].
    Hermitian { bins: Row, length: usize },
}

impl Load {
    pub fn new(block: &mut Block) -> Self {
        let transform = block.recipe.transform;
        let row = block.complex_row(block.input);
        match (transform.domain, block.recipe.direction, transform.is_packed()) {
            (Domain::Complex, ..) | (Domain::Real, Direction::Forward, true) => Self::Complex(row),
            (Domain::Real, Direction::Forward, false) => Self::Real(block.real_row(block.input)),
            (Domain::Real, Direction::Inverse, false) => {
                Self::Hermitian { bins: row, length: transform.length }
            }
            (Domain::Real, Direction::Inverse, true) => Self::Complex(packed::tangle(block)),
        }
    }

    /// Point `k`. The imaginary part of a real row's zero bin is ignored.
    pub fn point(&self, code: &mut Builder, k: Index) -> Complex {
        match *self {
            Self::Complex(row) => {
                let place = row.at(code, k);
                Complex::load(code, place)
            }
            Self::Real(row) => {
                let place = row.at(code, k);
                let [sample] = code.load(place);
                Complex::real(code, sample)
            }
            Self::Hermitian { bins, length } => {
                let (position, length_register) = (k.value(code), code.int(length));
                let mirror = code.difference(length_register, position);
                let stored = Index { base: code.minimum(position, mirror), offset: 0 };
                let place = bins.at(code, stored);
                let bin = Complex::load(code, place);
                let (is_stored, negated) = (code.less(position, mirror), code.negate(bin.im));
                let bin = Complex { re: bin.re, im: code.select(is_stored, bin.im, negated) };
                k.is_zero(code).map_or(bin, |is_zero| bin.real_if(code, is_zero))
            }
        }
    }
}

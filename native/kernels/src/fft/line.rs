//! The transform of a pass's line, from its source to its scaled points.

use super::block::Block;
use super::chirp::Chirp;
use super::complex::Complex;
use super::{Point, Source, filter, hermitian, packed, rader, stages};
use crate::ir::Predicate;
use crate::pass::{Method, Side};
use crate::{Direction, Domain};

/// Emits the FFT of the pass's line, with any real pre- or post-processing, and returns the thread's scaled points.
pub(super) fn transform(block: &mut Block, source: Source) -> Vec<Point> {
    let pass = block.pass;
    let length = block.pass.line.length;
    match (pass.line.domain, pass.direction, pass.line.is_packed()) {
        (Domain::Complex, ..) => scaled_transform(block, source),
        (Domain::Real, Direction::Forward, true) => {
            let pairs = if pass.has_pairs(Side::Input) { source } else { packed::paired(source) };
            let spectrum = complex_transform(block, pairs);
            packed::post_process(block, spectrum)
        }
        (Domain::Real, Direction::Inverse, true) => {
            let spectrum = packed::pre_process(block, &source);
            let pairs = scaled_transform(block, spectrum);
            if pass.has_pairs(Side::Output) {
                return pairs;
            }
            pairs.into_iter().flat_map(|pair| packed::unpaired(block, pair)).collect()
        }
        (Domain::Real, Direction::Forward, false) => {
            let mut bins = scaled_transform(block, source);
            for Point { position, value, guard } in &mut bins {
                *guard = position.and_below(&mut block.code, pass.line.bins(), *guard);
                *value = hermitian::make_dc_and_nyquist_real(&mut block.code, *value, *position, length);
            }
            bins.retain(|bin| bin.guard != Predicate::Never);
            bins
        }
        (Domain::Real, Direction::Inverse, false) => match pass.method {
            Method::Bluestein(_) => scaled_transform(block, hermitian::one_sided(source, length)),
            _ => scaled_transform(block, hermitian::full_spectrum_source(source, length)),
        },
    }
}

fn scaled_transform(block: &mut Block, source: Source) -> Vec<Point> {
    let mut points = complex_transform(block, source);
    points.iter_mut().for_each(|point| point.value = point.value.scale(&mut block.code, block.scale));
    points
}

/// The unscaled transform of the line's complex points.
fn complex_transform(block: &mut Block, source: Source) -> Vec<Point> {
    let pass = block.pass;
    let swap_if_inverse = if pass.direction == Direction::Forward { |value| value } else { Complex::swap };
    let source: Source = Box::new(move |block, index, guard| swap_if_inverse(source(block, index, guard)));
    let points = match pass.method {
        Method::Direct => stages::transform(block, &source),
        Method::Convolution => filter::convolve(block, &source),
        Method::Rader => rader::transform(block, &source),
        Method::BluesteinMiddle(total) => Chirp::of_sweep(pass.sweep_line).convolve(block, &source, total),
        Method::Bluestein(total) => {
            let chirp = Chirp::of_line(pass.line, pass.direction);
            let points = chirp.convolve(block, &chirp.source(source), total);
            points.into_iter().filter_map(|point| chirp.bin(block, point)).collect()
        }
    };
    points.into_iter().map(|point| Point { value: swap_if_inverse(point.value), ..point }).collect()
}

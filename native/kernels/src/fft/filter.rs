//! A line's circular convolution with the caller's filter. A real filter does not mix real and imaginary parts, so
//! they can carry two frames. Both frames are from one signal, so a NaN stays in its channel.

use super::block::Block;
use super::complex::Complex;
use super::index::StridedPointer;
use super::{Point, Sink, Source, stages};
use crate::ir::Predicate;

/// Emits a forward FFT, the product with the filter's spectrum, and the unscaled inverse FFT.
pub(super) fn convolve(block: &mut Block, source: &Source) -> Vec<Point> {
    let start = block.frames.expect("a filter is a fused step").constants;
    let spectrum = StridedPointer { start, stride_bytes: block.code.precision().complex_bytes() };
    let bins = stages::transform(block, source);
    stages::multiply_and_invert(block, bins, |code, k| {
        let pointer = spectrum.at(code, k);
        Complex::load(code, pointer, Predicate::Always)
    })
}

/// Loads two real frames, `hop` apart, as the real and imaginary parts of one line.
pub(super) fn two_frame_source(samples: Source, hop: usize) -> Source {
    Box::new(move |block, n, guard| Complex {
        re: samples(block, n, guard).re,
        im: samples(block, n.plus(hop), guard).re,
    })
}

/// Stores the first `hop` samples of both frames.
pub(super) fn two_frame_sink(samples: Sink, hop: usize) -> Sink {
    Box::new(move |block, Point { position, value, guard }| {
        let guard = position.and_below(&mut block.code, hop, guard);
        samples(block, Point { position, value, guard });
        samples(block, Point { position: position.plus(hop), value: value.swap(), guard });
    })
}

//! The layer that takes a frame's mean from its samples and multiplies them by the window.

use super::block::Block;
use super::complex::Complex;
use super::index::{Index, Row};
use super::{Source, memory};
use crate::Detrending;
use crate::ir::{Builder, Flag};
use crate::pass::{Method, Order, Side};
use crate::recipe::MEAN_FAN;

pub(super) fn source(block: &mut Block, samples: Source) -> Source {
    let (pass, parameters) = (block.pass, block.frames.expect("a window is a fused step"));
    let (has_pairs, count) = (pass.has_pairs(Side::Source), pass.units(Side::Source).1);
    let samples = if pass.fusion.is_detrended { deviations(block, samples) } else { samples };
    let mean = if pass.fusion.is_detrended { mean(block, &samples) } else { Complex::zero(&mut block.code) };
    let mean = if has_pairs { Complex { im: mean.re, ..mean } } else { mean };
    let window =
        Row { start: parameters.constants, stride_bytes: pass.line.precision.element_bytes(has_pairs) };
    Box::new(move |block, index, guard| {
        let (sample, code) = (samples(block, index, guard), &mut block.code);
        // Past the window the weight is zero, which clears the mean from the padding.
        let (place, guard) = (window.at(code, index), index.before(code, count, guard));
        let weights = if has_pairs { code.load(place, guard) } else { [code.load::<1>(place, guard)[0]; 2] };
        let sample = sample.subtract(code, mean);
        Complex { re: code.multiply(sample.re, weights[0]), im: code.multiply(sample.im, weights[1]) }
    })
}

/// The samples as the deviations of [`Detrending`].
fn deviations(block: &mut Block, samples: Source) -> Source {
    let (end, has_pairs) = (block.pass.end(Side::Source), block.pass.has_pairs(Side::Source));
    let (detrending, start) = (Detrending { segment: end.count }, Index::of(block.code.int(0)));
    let references = detrending.reference_positions().map(|position| {
        samples(block, start.plus(if has_pairs { position / 2 } else { position }), Flag::Always)
    });
    let real_offset = detrending.offset(&mut block.code, references.map(|sample| sample.re));
    let imaginary_offset = match (has_pairs, end.is_complex) {
        (true, _) => real_offset,
        (false, true) => detrending.offset(&mut block.code, references.map(|sample| sample.im)),
        (false, false) => block.code.float(0.0),
    };
    Box::new(move |block, index, guard| {
        let (sample, code) = (samples(block, index, guard), &mut block.code);
        Complex {
            re: detrending.deviation(code, sample.re, real_offset),
            im: detrending.deviation(code, sample.im, imaginary_offset),
        }
    })
}

fn mean(block: &mut Block, samples: &Source) -> Complex {
    let (pass, end) = (block.pass, block.pass.end(Side::Source));
    let sum = if end.step() == 1 {
        let own = own_sum(block, samples);
        across_lanes(block, own)
    } else {
        let item = block.own_line(Side::Source).frame.expect("a windowed line is a frame").item;
        let sums = block.frames.expect("a window is a fused step").sums;
        let place = block.code.advance(sums, item, pass.element_bytes(Side::Source));
        memory::read(&mut block.code, place, end.is_complex, Flag::Always)
    };
    let share = block.code.float((end.count as f64).recip());
    sum.scale(&mut block.code, share)
}

/// The sum of the samples that the thread's first butterflies take, which are then read only once.
fn own_sum(block: &mut Block, samples: &Source) -> Complex {
    let (pass, points) = (block.pass, block.pass.line.points());
    let radix = if pass.method == Method::Direct { block.recipe.radices[0] } else { 1 };
    let singles = if pass.line.is_packed() && !pass.has_pairs(Side::Source) { 2 } else { 1 };
    let mut parts = Vec::new();
    for share in block.deal(Order::Along, points / radix) {
        let mut terms = Vec::new();
        for (r, single) in (0..radix).flat_map(|r| (0..singles).map(move |single| (r, single))) {
            let index = share.item.plus(r * (points / radix)).times(&mut block.code, singles).plus(single);
            let (term, code) = (samples(block, index, Flag::Always), &mut block.code);
            let (is_in_frame, zero) = (index.is_below(code, pass.units(Side::Source).1), Complex::zero(code));
            terms.push(term.or(code, is_in_frame, zero));
        }
        let code = &mut block.code;
        let (sum, zero) = (Complex::total(code, &terms), Complex::zero(code));
        parts.push(sum.or(code, share.guard, zero));
    }
    let (sum, code) = (Complex::total(&mut block.code, &parts), &mut block.code);
    let real = |code: &mut Builder, value| Complex::real(code, value);
    match (pass.has_pairs(Side::Source), pass.end(Side::Source).is_complex) {
        (true, _) => {
            let both = code.add(sum.re, sum.im);
            real(code, both)
        }
        (false, false) => real(code, sum.re),
        (false, true) => sum,
    }
}

/// Gives each lane the sum over its line's lanes. A round through shared memory adds up to [`MEAN_FAN`] values.
fn across_lanes(block: &mut Block, mut sum: Complex) -> Complex {
    let (is_complex, slot_bytes) =
        (block.pass.end(Side::Source).is_complex, block.pass.element_bytes(Side::Source));
    let (mut count, lane) = (block.recipe.lanes, block.lane(Order::Along));
    while count > 1 {
        block.claim_shared();
        let (row, code) =
            (block.shared_row(Order::Along, block.recipe.lanes | 1, slot_bytes), &mut block.code);
        let (place, holds_one) = (row.at(code, Index::of(lane)), code.below(lane, count));
        memory::write(code, place, sum, is_complex, holds_one);
        block.publish_shared();

        let (groups, code) = (count.div_ceil(MEAN_FAN), &mut block.code);
        let group = Index::of(code.divide(lane, groups).1);
        let term = |first| {
            let index = group.plus(first);
            let (place, exists) = (row.at(code, index), index.is_below(code, count));
            memory::read(code, place, is_complex, exists)
        };
        let terms: Vec<Complex> = (0..count).step_by(groups).map(term).collect();
        (sum, count) = (Complex::total(code, &terms), groups);
    }
    sum
}

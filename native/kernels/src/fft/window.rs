//! The load layer that subtracts a frame's mean from its samples and multiplies them by the window.

use super::block::Block;
use super::complex::Complex;
use super::index::{Index, StridedPointer};
use super::{Source, memory};
use crate::Detrending;
use crate::ir::{Builder, Predicate};
use crate::pass::{Method, Side, ThreadOrder};
use crate::recipe::MEAN_FAN_IN;

pub(super) fn source(block: &mut Block, samples: Source) -> Source {
    let pass = block.pass;
    let parameters = block.frames.expect("a window is a fused step");
    let has_pairs = pass.has_pairs(Side::Input);
    let count = pass.access_count(Side::Input);
    let samples = if pass.fusion.is_detrended { deviations(block, samples) } else { samples };
    let mean = if pass.fusion.is_detrended { mean(block, &samples) } else { Complex::zero(&mut block.code) };
    let mean = if has_pairs { Complex { im: mean.re, ..mean } } else { mean };
    let window = StridedPointer {
        start: parameters.constants,
        stride_bytes: pass.line.precision.element_bytes(has_pairs),
    };
    Box::new(move |block, index, guard| {
        let sample = samples(block, index, guard);
        let code = &mut block.code;
        // Past the window the weight is zero, which clears the mean from the padding.
        let pointer = window.at(code, index);
        let guard = index.and_below(code, count, guard);
        let [re_weight, im_weight] =
            if has_pairs { code.load(pointer, guard) } else { [code.load_one(pointer, guard); 2] };
        let sample = sample.subtract(code, mean);
        Complex { re: code.multiply(sample.re, re_weight), im: code.multiply(sample.im, im_weight) }
    })
}

/// The samples as the deviations of [`Detrending`].
fn deviations(block: &mut Block, samples: Source) -> Source {
    let operand = block.pass.operand(Side::Input);
    let has_pairs = block.pass.has_pairs(Side::Input);
    let detrending = Detrending { segment: operand.count };
    let start = Index::of(block.code.int(0));
    let references = detrending.reference_positions().map(|position| {
        samples(block, start.plus(if has_pairs { position / 2 } else { position }), Predicate::Always)
    });
    let real_offset = detrending.offset(&mut block.code, references.map(|sample| sample.re));
    let imaginary_offset = match (has_pairs, operand.is_complex) {
        (true, _) => real_offset,
        (false, true) => detrending.offset(&mut block.code, references.map(|sample| sample.im)),
        (false, false) => block.code.float(0.0),
    };
    Box::new(move |block, index, guard| {
        let sample = samples(block, index, guard);
        let code = &mut block.code;
        Complex {
            re: detrending.deviation(code, sample.re, real_offset),
            im: detrending.deviation(code, sample.im, imaginary_offset),
        }
    })
}

/// The mean of the frame's samples: reduced in the block for a single pass, or from [`crate::Frames::sums`].
fn mean(block: &mut Block, samples: &Source) -> Complex {
    let pass = block.pass;
    let operand = block.pass.operand(Side::Input);
    let sum = if operand.step() == 1 {
        let own = thread_sum(block, samples);
        sum_over_line(block, own)
    } else {
        let item = block.thread_line(Side::Input).frame.expect("a windowed line is a frame").item;
        let sums = block.frames.expect("a window is a fused step").sums;
        let pointer = block.code.advance(sums, item, pass.element_bytes(Side::Input));
        memory::read(&mut block.code, pointer, operand.is_complex, Predicate::Always)
    };
    let reciprocal = block.code.float((operand.count as f64).recip());
    sum.scale(&mut block.code, reciprocal)
}

/// The sum of the samples that the thread's first butterflies take, so that each sample is loaded only once.
fn thread_sum(block: &mut Block, samples: &Source) -> Complex {
    let pass = block.pass;
    let points = block.pass.line.points();
    let radix = if pass.method == Method::Direct { block.recipe.radices[0] } else { 1 };
    let samples_per_point = if pass.line.is_packed() && !pass.has_pairs(Side::Input) { 2 } else { 1 };
    let mut parts = Vec::new();
    for work_item in block.distribute(ThreadOrder::AlongLine, points / radix) {
        let mut terms = Vec::new();
        for (r, sample) in (0..radix).flat_map(|r| (0..samples_per_point).map(move |sample| (r, sample))) {
            let index = work_item
                .item
                .plus(r * (points / radix))
                .times(&mut block.code, samples_per_point)
                .plus(sample);
            let term = samples(block, index, Predicate::Always);
            let code = &mut block.code;
            let is_in_frame = index.is_below(code, pass.access_count(Side::Input));
            let zero = Complex::zero(code);
            terms.push(term.select_or(code, is_in_frame, zero));
        }
        let code = &mut block.code;
        let sum = Complex::pairwise_sum(code, &terms);
        let zero = Complex::zero(code);
        parts.push(sum.select_or(code, work_item.guard, zero));
    }
    let sum = Complex::pairwise_sum(&mut block.code, &parts);
    let code = &mut block.code;
    let real = |code: &mut Builder, value| Complex::real(code, value);
    match (pass.has_pairs(Side::Input), pass.operand(Side::Input).is_complex) {
        (true, _) => {
            let both = code.add(sum.re, sum.im);
            real(code, both)
        }
        (false, false) => real(code, sum.re),
        (false, true) => sum,
    }
}

/// Gives each thread the sum over its line's threads. Each round through shared memory adds up to [`MEAN_FAN_IN`]
/// values.
fn sum_over_line(block: &mut Block, mut sum: Complex) -> Complex {
    let is_complex = block.pass.operand(Side::Input).is_complex;
    let slot_bytes = block.pass.element_bytes(Side::Input);
    let mut count = block.recipe.threads_per_line;
    let thread_in_line = block.thread_in_line(ThreadOrder::AlongLine);
    while count > 1 {
        block.sync_before_shared_write();
        let line = block.shared_line(ThreadOrder::AlongLine, block.recipe.threads_per_line | 1, slot_bytes);
        let code = &mut block.code;
        let pointer = line.at(code, Index::of(thread_in_line));
        let holds_one = code.below(thread_in_line, count);
        memory::write(code, pointer, sum, is_complex, holds_one);
        block.sync_after_shared_write();

        let groups = count.div_ceil(MEAN_FAN_IN);
        let code = &mut block.code;
        let group = Index::of(code.rem_const(thread_in_line, groups));
        let term = |first| {
            let index = group.plus(first);
            let pointer = line.at(code, index);
            let in_bounds = index.is_below(code, count);
            memory::read(code, pointer, is_complex, in_bounds)
        };
        let terms: Vec<Complex> = (0..count).step_by(groups).map(term).collect();
        sum = Complex::pairwise_sum(code, &terms);
        count = groups;
    }
    sum
}

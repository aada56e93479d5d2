//! The layer that reads NaN and infinity as 0, so that a transform does not spread them over its whole line.

use super::Source;
use super::block::Block;
use super::complex::Complex;
use crate::pass::Side;

pub(super) fn source(block: &Block, samples: Source) -> Source {
    let is_complex = block.pass.operand(Side::Input).is_complex || block.pass.has_pairs(Side::Input);
    Box::new(move |block, index, guard| {
        let sample = samples(block, index, guard);
        let mut finite_part = |value| {
            let code = &mut block.code;
            let is_finite = code.is_finite(value);
            let zero = code.float(0.0);
            block.were_samples_finite = code.and(block.were_samples_finite, is_finite);
            code.select(is_finite, value, zero)
        };
        Complex {
            re: finite_part(sample.re),
            im: if is_complex { finite_part(sample.im) } else { sample.im },
        }
    })
}

/// Sets the launch's flag if the thread has read a sample that was not finite.
pub(super) fn report(block: &mut Block) {
    let flag = block.frames.expect("the zeroing is a fused step").non_finite_flag;
    let code = &mut block.code;
    let zero = code.int(0);
    let one = code.int(1);
    let seen = code.select_int(block.were_samples_finite, zero, one);
    let has_seen = code.at_least(seen, 1);
    code.atomic_max(flag, one, has_seen);
}

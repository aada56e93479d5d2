//! Store steps: how the points that leave the last stage become the output row.

use super::block::Block;
use super::complex::Complex;
use super::index::Index;
use super::packed;
use crate::ir::Flag;
use crate::{Direction, Domain};

/// A finished point in a thread's registers.
pub(super) struct Point {
    pub position: Index,
    pub value: Complex,
    /// Off in threads that only repeat another's work.
    pub guard: Option<Flag>,
}

pub(super) fn store(block: &mut Block, points: &[Point]) {
    let transform = block.recipe.transform;
    if transform.is_packed() && block.recipe.direction == Direction::Forward {
        return packed::untangle(block, points);
    }
    let odd_real = transform.domain == Domain::Real && !transform.is_packed();
    for point in points {
        match (odd_real, block.recipe.direction) {
            (false, _) => whole(block, point),
            (true, Direction::Forward) => first_half(block, point),
            (true, Direction::Inverse) => real_part(block, point),
        }
    }
}

pub(super) fn whole(block: &mut Block, point: &Point) {
    let row = block.complex_row(block.output);
    let code = &mut block.code;
    let (place, guard) = (row.at(code, point.position), code.both(point.guard, block.has_row));
    point.value.scale(code, block.scale).store(code, place, guard);
}

/// The bins up to N / 2 of an odd real row.
fn first_half(block: &mut Block, point: &Point) {
    let Index { base, offset } = point.position;
    if let Some(left @ 1..) = block.recipe.transform.bins().checked_sub(offset) {
        let is_stored = block.code.below(base, left);
        let guard = block.code.both(point.guard, Some(is_stored));
        whole(block, &Point { guard, ..*point });
    }
}

fn real_part(block: &mut Block, point: &Point) {
    let row = block.real_row(block.output);
    let code = &mut block.code;
    let (place, guard) = (row.at(code, point.position), code.both(point.guard, block.has_row));
    let sample = code.multiply(point.value.re, block.scale);
    code.store(place, &[sample], guard);
}

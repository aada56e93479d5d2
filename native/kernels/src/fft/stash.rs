//! Whole lines in their natural order, where any lane of a line can read any of its points.

use super::Point;
use super::block::Block;
use super::complex::Complex;
use super::index::{Index, Row};
use crate::ir::{Builder, Flag};
use crate::pass::Order;

pub(super) enum Stash {
    /// A line with one lane never leaves its registers.
    Held(Vec<Point>),
    Shared(Row),
}

impl Stash {
    /// Puts away `points`, which the threads hold in the order `from` and will read in the order `to`.
    pub fn new(block: &mut Block, points: Vec<Point>, from: Order, to: Order) -> Self {
        let Some(stride) = block.recipe.stash_stride(block.pass) else {
            return Self::Held(points);
        };
        block.claim_shared();
        let slot_bytes = block.code.precision().complex_bytes();
        let row = block.shared_row(from, stride, slot_bytes);
        for point in points {
            let place = row.at(&mut block.code, point.position);
            point.value.store(&mut block.code, place, point.guard);
        }
        block.publish_shared();
        Self::Shared(block.shared_row(to, stride, slot_bytes))
    }

    pub fn read(&self, code: &mut Builder, position: Index, guard: Flag) -> Complex {
        match self {
            Self::Held(points) => {
                let is_there = |point: &&Point| point.guard == Flag::Always && point.position == position;
                points.iter().find(is_there).expect("with one lane, positions are constants").value
            }
            Self::Shared(row) => {
                let place = row.at(code, position);
                Complex::load(code, place, guard)
            }
        }
    }
}

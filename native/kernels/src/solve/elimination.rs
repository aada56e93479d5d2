//! A step of elimination on rows that threads hold in registers. Rows never move: each has a position, and a pivot's
//! row trades that with another.

use super::{divide, reduce};
use crate::ir::{Builder, Flag, Float, Int};
use crate::limits::WARP;

pub(super) struct Row {
    pub values: Vec<Float>,
    pub position: Int,
    pub exists: Flag,
}

/// A pivot's size, and its position times [`WARP`] plus the number of who holds it.
#[derive(Clone, Copy)]
pub(super) struct Bid {
    pub size: Float,
    pub key: Int,
}

impl Row {
    /// A NaN counts as infinite, and a row that has had its turn as less than any other.
    pub fn bid(&self, code: &mut Builder, column: usize, holder: Int) -> Bid {
        let (value, [infinity, none]) =
            (self.values[column], [f64::INFINITY, -1.0].map(|size| code.float(size)));
        let (size, is_finite, is_waiting) =
            (code.magnitude(value), code.is_finite(value), code.at_least(self.position, column));
        let (size, is_waiting) = (code.select(is_finite, size, infinity), code.both(self.exists, is_waiting));
        Bid { size: code.select(is_waiting, size, none), key: code.times_sum(self.position, WARP, holder) }
    }

    /// `pivots` is the row at position `chosen`, from `column` on. The multiplier takes the place of the entry.
    pub fn eliminate(&mut self, code: &mut Builder, column: usize, chosen: Int, pivots: &[Float]) {
        let (turn, zero) = (code.int(column), code.float(0.0));
        let (is_displaced, is_chosen) = (code.equal(self.position, turn), code.equal(self.position, chosen));
        let displaced = code.select_int(is_displaced, chosen, self.position);
        self.position = code.select_int(is_chosen, turn, displaced);

        // A card divides 0 the slow way.
        let entry = code.select(self.exists, self.values[column], pivots[0]);
        let (is_below, ratio) = (code.less(turn, self.position), divide(code, entry, pivots[0]));
        let multiplier = code.select(is_below, ratio, zero);
        self.values[column] = code.select(is_below, ratio, self.values[column]);
        for (value, &pivot) in self.values[column + 1..].iter_mut().zip(&pivots[1..]) {
            *value = reduce(code, *value, multiplier, pivot);
        }
    }
}

/// The largest of the bids of `lanes` neighbouring threads, and of equal ones the first, as in LAPACK.
pub(super) fn winner(code: &mut Builder, bids: &[Bid], lanes: usize) -> Bid {
    let own = bids[1..].iter().fold(bids[0].size, |most, bid| code.greater(bid.size, most));
    let (size, nobody) = (code.across(own, lanes, Builder::greater), code.int(1 << 30));
    let key = bids.iter().fold(nobody, |first, bid| {
        let is_beaten = code.exceeds(size, bid.size);
        let key = code.select_int(is_beaten, nobody, bid.key);
        code.minimum(key, first)
    });
    Bid { size, key: code.least_across(key, lanes) }
}

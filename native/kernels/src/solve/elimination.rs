//! A step of elimination on rows that threads hold in registers. Rows never move: each has a position, and a pivot's
//! row trades that with another.

use super::{IGNORED_PIVOT_BITS, reduce};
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
        let (size, is_waiting) = (code.magnitude(self.values[column]), code.at_least(self.position, column));
        let (size, is_waiting) = (code.nan_as_infinity(size), code.both(self.exists, is_waiting));
        let (size, none) = (code.clear_low_bits(size, IGNORED_PIVOT_BITS), code.float(-1.0));
        Bid { size: code.select(is_waiting, size, none), key: code.times_sum(self.position, WARP, holder) }
    }

    /// The key of the best [`Self::bid`] among `lanes` neighbouring threads, whose positions are all below [`WARP`]. The
    /// key fits in the bits that the comparison ignores, so this takes one reduction where [`winner`] takes two.
    pub fn winner_in_warp(&self, code: &mut Builder, column: usize, holder: Int, lanes: usize) -> Int {
        const KEYS: usize = 1 << IGNORED_PIVOT_BITS;
        const SIZES: usize = 1 << (31 - IGNORED_PIVOT_BITS);
        let bits = code.high_word(self.values[column]);
        let signed_size = code.divide(bits, KEYS).0;
        let (size, [largest, beyond]) =
            (code.divide(signed_size, SIZES).1, [SIZES - 1, SIZES].map(|size| code.int(size)));
        let (shortfall, is_waiting) = (code.difference(largest, size), code.at_least(self.position, column));
        let is_waiting = code.both(self.exists, is_waiting);
        let (shortfall, key) =
            (code.select_int(is_waiting, shortfall, beyond), code.times_sum(self.position, WARP, holder));
        let bid = code.times_sum(shortfall, KEYS, key);
        let best = code.least_across(bid, lanes);
        code.divide(best, KEYS).1
    }

    /// `pivots` is the row at position `chosen`, from `column` on. The multiplier takes the place of the entry.
    pub fn eliminate(&mut self, code: &mut Builder, column: usize, chosen: Int, pivots: &[Float]) {
        let (turn, zero) = (code.int(column), code.float(0.0));
        let (is_displaced, is_chosen) = (code.equal(self.position, turn), code.equal(self.position, chosen));
        let displaced = code.select_int(is_displaced, chosen, self.position);
        self.position = code.select_int(is_chosen, turn, displaced);

        // A GPU divides 0 the slow way.
        let entry = code.select(self.exists, self.values[column], pivots[0]);
        let (is_below, ratio) = (code.less(turn, self.position), code.quotient(entry, pivots[0]));
        let multiplier = code.select(is_below, ratio, zero);
        self.values[column] = code.select(is_below, ratio, self.values[column]);
        for (value, &pivot) in self.values[column + 1..].iter_mut().zip(&pivots[1..]) {
            *value = reduce(code, *value, multiplier, pivot);
        }
    }
}

/// The largest of the bids of `lanes` neighbouring threads, and of equal ones the first, as in LAPACK.
pub(super) fn winner(code: &mut Builder, bids: &[Bid], lanes: usize) -> Bid {
    let own = bids[1..].iter().fold(bids[0].size, |most, bid| code.larger(bid.size, most));
    let (size, nobody) = (code.across(own, lanes, Builder::larger), code.int(1 << 30));
    let key = bids.iter().fold(nobody, |first, bid| {
        let is_beaten = code.exceeds(size, bid.size);
        let key = code.select_int(is_beaten, nobody, bid.key);
        code.minimum(key, first)
    });
    Bid { size, key: code.least_across(key, lanes) }
}

//! One step of Gaussian elimination on rows that threads hold in registers. Rows never move: each has a position,
//! and pivoting swaps the positions of two rows.

use super::{IGNORED_PIVOT_BITS, subtract_product};
use crate::ir::{Builder, Float, Int, Predicate};
use crate::limits::WARP;

pub(super) struct Row {
    pub values: Vec<Float>,
    pub position: Int,
    pub in_bounds: Predicate,
}

/// A candidate pivot: its magnitude, and a key that is its position times [`WARP`] plus the index of the lane or
/// warp that owns it.
#[derive(Clone, Copy)]
pub(super) struct PivotCandidate {
    pub magnitude: Float,
    pub key: Int,
}

impl Row {
    /// The row's candidate for the pivot of `column`. A NaN counts as infinite, and a row that has already been a
    /// pivot row as less than any other.
    pub fn candidate(&self, code: &mut Builder, column: usize, owner: Int) -> PivotCandidate {
        let magnitude = code.abs(self.values[column]);
        let is_pending = code.at_least(self.position, column);
        let magnitude = code.nan_as_infinity(magnitude);
        let is_pending = code.and(self.in_bounds, is_pending);
        let magnitude = code.clear_low_bits(magnitude, IGNORED_PIVOT_BITS);
        let none = code.float(-1.0);
        PivotCandidate {
            magnitude: code.select(is_pending, magnitude, none),
            key: code.mul_const_add(self.position, WARP, owner),
        }
    }

    /// The key of the best [`Self::candidate`] among `lanes` consecutive threads, whose positions are all below
    /// [`WARP`]. The key fits in the bits that the comparison ignores, so this takes one reduction where
    /// [`best_candidate`] takes two.
    pub fn best_key_in_warp(&self, code: &mut Builder, column: usize, owner: Int, lanes: usize) -> Int {
        const KEYS: usize = 1 << IGNORED_PIVOT_BITS;
        const MAGNITUDES: usize = 1 << (31 - IGNORED_PIVOT_BITS);
        let bits = code.high_word(self.values[column]);
        let signed_magnitude = code.div_const(bits, KEYS);
        let magnitude = code.rem_const(signed_magnitude, MAGNITUDES);
        // The reduction is a minimum, so it compares the complements of the magnitudes.
        let largest = code.int(MAGNITUDES - 1);
        let excluded = code.int(MAGNITUDES);
        let complement = code.int_sub(largest, magnitude);
        let is_pending = code.at_least(self.position, column);
        let is_pending = code.and(self.in_bounds, is_pending);
        let complement = code.select_int(is_pending, complement, excluded);
        let key = code.mul_const_add(self.position, WARP, owner);
        let candidate = code.mul_const_add(complement, KEYS, key);
        let best = code.warp_min(candidate, lanes);
        code.rem_const(best, KEYS)
    }

    /// Eliminates `column` from this row, and stores the multiplier in its place. `pivots` is the pivot row, which
    /// is at position `chosen`, from `column` on.
    pub fn eliminate(&mut self, code: &mut Builder, column: usize, chosen: Int, pivots: &[Float]) {
        let diagonal = code.int(column);
        let zero = code.float(0.0);
        let is_displaced = code.equal(self.position, diagonal);
        let is_chosen = code.equal(self.position, chosen);
        let displaced = code.select_int(is_displaced, chosen, self.position);
        self.position = code.select_int(is_chosen, diagonal, displaced);

        // A zero dividend would take the GPU's slow path for division.
        let entry = code.select(self.in_bounds, self.values[column], pivots[0]);
        let is_below = code.less_than(diagonal, self.position);
        let ratio = code.divide(entry, pivots[0]);
        let multiplier = code.select(is_below, ratio, zero);
        self.values[column] = code.select(is_below, ratio, self.values[column]);
        for (value, &pivot) in self.values[column + 1..].iter_mut().zip(&pivots[1..]) {
            *value = subtract_product(code, *value, multiplier, pivot);
        }
    }
}

/// The largest of the candidates of `lanes` consecutive threads. Of equal ones the first wins, as in LAPACK.
pub(super) fn best_candidate(
    code: &mut Builder,
    candidates: &[PivotCandidate],
    lanes: usize,
) -> PivotCandidate {
    let own = candidates[1..]
        .iter()
        .fold(candidates[0].magnitude, |largest, candidate| code.max(candidate.magnitude, largest));
    let magnitude = code.warp_reduce(own, lanes, Builder::max);
    let no_candidate = code.int(1 << 30);
    let key = candidates.iter().fold(no_candidate, |first, candidate| {
        let is_smaller = code.greater_than(magnitude, candidate.magnitude);
        let key = code.select_int(is_smaller, no_candidate, candidate.key);
        code.int_min(key, first)
    });
    PivotCandidate { magnitude, key: code.warp_min(key, lanes) }
}

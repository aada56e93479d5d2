//! The estimate of a matrix's reciprocal condition number in the 1-norm, from its LU factors.
//!
//! It is the method of LAPACK's `gecon` (Hager's, with Higham's alternating vector), stopped after one iteration, since
//! kernels have no branches. With M = LU, each of these is a lower bound on the norm of M's inverse, and the largest is
//! the estimate:
//!
//! 1. the largest magnitude in z = M^-T sign(M^-1 e), where e is all ones;
//! 2. |M^-1 x| / |x|, where x has the signs of z at its largest magnitudes and is 0 elsewhere;
//! 3. |M^-1 v| / |v|, where v alternates in sign and grows from 1 to 2.
//!
//! This file has the steps that the kernels for small and for large systems share.

use super::subtract_product;
use crate::ir::{Builder, Float, Int, Predicate};

/// One of the four triangular matrices in a solve with M or with its transpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Triangle {
    /// Whether the matrix is upper triangular, so that substitution starts from the last row.
    pub is_upper: bool,
    /// Whether the matrix is the transpose of a factor.
    pub is_transposed: bool,
}

impl Triangle {
    /// The triangles of a solve, in order: L and U, or the transposes of U and L.
    pub fn of_solve(is_transposed: bool) -> [Self; 2] {
        [false, true].map(|is_upper| Self { is_upper, is_transposed })
    }

    /// Whether the pivots are on the matrix's diagonal. L has a unit diagonal.
    pub fn has_pivots(self) -> bool {
        self.is_upper != self.is_transposed
    }
}

/// The growth of the alternating vector's magnitude from one entry to the next.
pub fn alternating_step(order: usize) -> f64 {
    1.0 / (order - 1).max(1) as f64
}

/// The reciprocal of the alternating vector's 1-norm, or less.
pub fn alternating_weight(order: usize) -> f64 {
    2.0 / (3 * order) as f64
}

/// The entry of the alternating vector at `position`.
pub(super) fn alternating(code: &mut Builder, position: Int, step: Float) -> Float {
    let index = code.int_to_float(position);
    let one = code.float(1.0);
    let magnitude = code.multiply_add(index, step, one);
    let parity = code.rem_const(position, 2);
    let is_even = code.below(parity, 1);
    let negated = code.negate(magnitude);
    code.select(is_even, magnitude, negated)
}

/// -1 for a negative value, otherwise 1.
pub(super) fn sign(code: &mut Builder, value: Float) -> Float {
    let [zero, one, minus_one] = [0.0, 1.0, -1.0].map(|constant| code.float(constant));
    let is_negative = code.greater_than(zero, value);
    code.select(is_negative, minus_one, one)
}

/// The sign of a value whose magnitude is the `largest`, otherwise 0.
pub(super) fn sign_at_peak(code: &mut Builder, value: Float, largest: Float) -> Float {
    let magnitude = code.abs(value);
    let sign = sign(code, value);
    let zero = code.float(0.0);
    let is_smaller = code.greater_than(largest, magnitude);
    code.select(is_smaller, zero, sign)
}

/// The norms from which the estimate is computed, with z, x and v as in the module's description. In the first two,
/// NaN has been replaced by infinity.
pub(super) struct Bounds {
    /// The 1-norm of the matrix.
    pub matrix_norm: Float,
    /// The largest magnitude in z.
    pub largest: Float,
    /// The 1-norm of x.
    pub peak_count: Float,
    /// The 1-norm of M^-1 x.
    pub peak_norm: Float,
    /// The 1-norm of M^-1 v, times [`alternating_weight`].
    pub alternating_bound: Float,
}

impl Bounds {
    /// The estimate: 0 if a solve met a zero pivot or overflowed, and NaN if the matrix is not finite.
    pub fn reciprocal_condition(self, code: &mut Builder) -> Float {
        let peak_bound = code.divide(self.peak_norm, self.peak_count);
        let inverse_norm =
            [peak_bound, self.alternating_bound].into_iter().fold(self.largest, |largest, bound| {
                let bound = code.nan_as_infinity(bound);
                code.max(largest, bound)
            });
        let condition = code.multiply(self.matrix_norm, inverse_norm);
        let condition = code.nan_as_infinity(condition);
        let one = code.float(1.0);
        let nan = code.float(f64::NAN);
        let reciprocal = code.divide(one, condition);
        let is_finite = code.is_finite(self.matrix_norm);
        code.select(is_finite, reciprocal, nan)
    }
}

/// A square block of a triangle, of which each lane in a group holds one row.
pub(super) struct LaneRows<'a> {
    /// The lane's row. Entries outside the triangle are ignored.
    pub entries: &'a [Float],
    /// The lane's position in its group, and so the number of its row.
    pub lane: Int,
    /// Number of lanes in a group.
    pub lanes: usize,
}

impl LaneRows<'_> {
    /// Solves for vectors of which each lane holds one entry, and leaves the lane's unknowns in their place.
    ///
    /// `finish` turns an entry's residual into its unknown. `on_unknown` is called for each column in order, with
    /// the unknown that the column's lane has found.
    pub fn substitute(
        &self,
        code: &mut Builder,
        is_upper: bool,
        vectors: &mut [Float],
        finish: impl Fn(&mut Builder, Float) -> Float,
        mut on_unknown: impl FnMut(&mut Builder, usize, Float),
    ) {
        let order = self.entries.len();
        for step in 0..order {
            let column = if is_upper { order - 1 - step } else { step };
            let is_pending: Predicate =
                if is_upper { code.below(self.lane, column) } else { code.at_least(self.lane, column + 1) };
            for residual in vectors.iter_mut() {
                let own = finish(code, *residual);
                let unknown = code.broadcast_in_group(own, column, self.lanes);
                on_unknown(code, column, unknown);
                let reduced = subtract_product(code, *residual, self.entries[column], unknown);
                *residual = code.select(is_pending, reduced, *residual);
            }
        }
        vectors.iter_mut().for_each(|residual| *residual = finish(code, *residual));
    }
}

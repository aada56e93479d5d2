//! A X = B, by LU with partial pivoting. Every entry takes its updates in the order of the pivots, each rounded once,
//! so all the ways here and the CPU's give the same bits. A pivot of 0 divides as 1, so only input that is not finite, or
//! an overflow, leaves a pivot or a result that is not.

mod blocked;
mod elimination;
mod ends;
mod panel;
mod small;
#[cfg(test)]
mod tests;
mod updates;

use crate::Precision;
use crate::ir::{Builder, Flag, Float, Int, Kernel};
use crate::routine::{Places, Run};

/// How a system ended. Where two apply, the later one counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// It has its solution.
    Solved,
    /// A pivot is at most [`negligible`] times the entry that it came from.
    Singular,
    /// A pivot or a result is infinite or NaN.
    NotFinite,
}

/// A pivot that has cancelled to this share of its entry is rounding error. Scaling rows or columns does not change that.
pub fn negligible(precision: Precision) -> f64 {
    4.0 * if precision == Precision::Single { f32::EPSILON.into() } else { f64::EPSILON }
}

/// The shape of a system, whose arrays are row-major.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct System {
    /// The unknowns.
    pub order: usize,
    /// The columns of B and X.
    pub sides: usize,
    /// Whether each row of B follows its row of A, in one array.
    pub is_augmented: bool,
}

impl System {
    /// The most unknowns on a card, where one block holds four columns of a panel.
    pub const MOST_ON_CARD: usize = 16_384;

    /// From row to row in A and in B.
    pub fn pitches(self) -> [usize; 2] {
        if self.is_augmented { [self.order + self.sides; 2] } else { [self.order, self.sides] }
    }

    /// Whether a warp solves it, in one kernel.
    pub fn is_small(self) -> bool {
        self.order.max(self.sides) <= crate::limits::WARP
    }

    /// More than any position that a kernel counts in one system.
    pub fn reach(self) -> usize {
        if self.is_small() {
            self.order * (self.order + self.sides)
        } else {
            self.padded().into_iter().product()
        }
    }

    /// Solves `items` systems. The solution of one that fails is NaN.
    pub fn solve(self, run: &mut Run, mut places: Places, items: usize) {
        if self.is_augmented {
            places.arrays[1] = run.past(places.arrays[0], self.order);
        }
        if self.is_small() {
            small::launch(run, self, places, items)
        } else {
            self.solve_blocked(run, places, items)
        }
    }
}

/// A kernel for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SolvePart {
    /// Solves small systems.
    Small(System),
    /// Copies larger ones to their padded form.
    Gather,
    /// Factors a panel of at most that many rows, and that many columns.
    Panel(usize, usize),
    /// Solves with a triangle of the factors.
    Triangle(updates::Step),
    /// Subtracts what that found from other rows.
    Update(updates::Step),
    /// Finds each system's outcome.
    Judge,
    /// Copies the solutions out.
    Scatter,
}

impl SolvePart {
    pub(crate) fn kernel(self, precision: Precision) -> Kernel {
        match self {
            Self::Small(system) => small::kernel(system, precision),
            Self::Gather => ends::gather(precision),
            Self::Panel(rows, columns) => panel::kernel(rows, columns, precision),
            Self::Triangle(step) => updates::triangle(step, precision),
            Self::Update(step) => updates::update(step, precision),
            Self::Judge => ends::judge(precision),
            Self::Scatter => ends::scatter(precision),
        }
    }
}

/// The [`Outcome`] of one row, from its pivot, the entry of A that was there, and its results.
fn outcome(code: &mut Builder, pivot: Float, entry: Float, results: &[Float]) -> Int {
    let (size, entry, share) =
        (code.magnitude(pivot), code.magnitude(entry), code.float(negligible(code.precision())));
    let least = code.multiply(entry, share);
    let is_regular = code.exceeds(size, least);
    let is_finite = results.iter().chain([&pivot]).fold(Flag::Always, |all, &value| {
        let own = code.is_finite(value);
        code.both(all, own)
    });
    let [solved, singular, not_finite] =
        [Outcome::Solved, Outcome::Singular, Outcome::NotFinite].map(|outcome| code.int(outcome as usize));
    let finite = code.select_int(is_regular, solved, singular);
    code.select_int(is_finite, finite, not_finite)
}

/// `value` over a pivot.
fn divide(code: &mut Builder, value: Float, pivot: Float) -> Float {
    let (size, zero, one) = (code.magnitude(pivot), code.float(0.0), code.float(1.0));
    let divides = code.exceeds(size, zero);
    let divisor = code.select(divides, pivot, one);
    code.quotient(value, divisor)
}

/// `value` - a b.
fn reduce(code: &mut Builder, value: Float, a: Float, b: Float) -> Float {
    let negated = code.negate(a);
    code.multiply_add(negated, b, value)
}

//! Solves A X = B by LU factorisation with partial pivoting, after A has been scaled as [`equilibration`]
//! describes. [`condition`] decides whether the scaled matrix is singular.
//!
//! Every entry takes its updates in the order of the pivots, each rounded once, and every sum is a balanced tree over
//! its indices. So all the kernels here and the CPU give the same bits. A pivot of 0 leaves infinities and NaNs, which
//! make the estimate 0.

mod blocked;
pub mod condition;
mod elimination;
pub mod equilibration;
mod estimator;
mod gather_scatter;
mod norms;
mod panel;
mod small;
#[cfg(test)]
mod tests;
mod updates;

use crate::Precision;
use crate::ir::{Builder, Float, Int, Kernel, Predicate};
use crate::launcher::Launcher;

/// The status of a system after a solve. If its rows have different outcomes, the last in this order applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The solution is valid.
    Solved,
    /// The reciprocal condition number of the scaled matrix is below the precision's epsilon.
    Singular,
    /// The input holds a NaN or an infinity, or the matrix is not singular and the solution overflows.
    NotFinite,
}

/// Candidates for a pivot are compared without this many low bits of their high words, and of equal ones the first
/// wins. A pivot is then within 0.1% of the largest, and a warp finds both its magnitude and its row in one reduction.
pub const IGNORED_PIVOT_BITS: usize = 10;

/// The device addresses of the arrays of a batch of systems.
#[derive(Clone, Copy, Debug, Default)]
pub struct Addresses {
    /// The matrices A.
    pub matrices: u64,
    /// The right-hand sides B. Ignored for augmented systems.
    pub right_hand_sides: u64,
    /// Receives the solutions X.
    pub solutions: u64,
    /// Receives each system's [`Outcome`] as a 32-bit integer.
    pub statuses: u64,
    /// If given, receives each system's reciprocal condition number.
    pub conditions: Option<u64>,
}

/// Row pitches of a system's inputs, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pitches {
    /// The row pitch of A.
    pub matrix: usize,
    /// The row pitch of B.
    pub right_hand_sides: usize,
}

/// The shape of a system, whose arrays are row-major.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct System {
    /// Number of unknowns.
    pub order: usize,
    /// Number of right-hand sides: the columns of B and X.
    pub right_hand_sides: usize,
    /// Whether each row of B follows its row of A, in one array.
    pub is_augmented: bool,
}

impl System {
    /// Maximum number of unknowns on a GPU, where one block holds four columns of a panel.
    pub const MAX_GPU_ORDER: usize = 16_384;

    /// The row pitches of A and B.
    pub fn pitches(self) -> Pitches {
        if self.is_augmented {
            let pitch = self.order + self.right_hand_sides;
            Pitches { matrix: pitch, right_hand_sides: pitch }
        } else {
            Pitches { matrix: self.order, right_hand_sides: self.right_hand_sides }
        }
    }

    /// Whether one warp solves the system, in a single kernel.
    pub fn is_small(self) -> bool {
        self.order.max(self.right_hand_sides) <= crate::limits::WARP
    }

    /// Exclusive upper bound on the indices that a kernel computes within one system.
    pub fn index_bound(self) -> usize {
        if self.is_small() {
            self.order * (self.order + self.right_hand_sides)
        } else {
            self.padded_height() * self.padded_pitch()
        }
    }

    /// Solves `items` systems. The solution of one that fails is NaN.
    pub fn solve(self, launcher: &mut Launcher, mut addresses: Addresses, items: usize) {
        if self.is_augmented {
            addresses.right_hand_sides = launcher.offset(addresses.matrices, self.order);
        }
        if self.is_small() {
            small::launch(launcher, self, addresses, items)
        } else {
            self.solve_blocked(launcher, addresses, items)
        }
    }
}

/// Identifies a kernel of the linear solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SolveKey {
    /// Solves small systems.
    Small(System),
    /// One level of the reduction to the largest magnitude and the sum of magnitudes of many lines.
    Norms(norms::Level),
    /// Computes each index's contribution to the growth of the determinant if the columns are scaled first.
    Gains,
    /// Chooses between the two orders of scaling.
    ChooseScaling,
    /// Scales larger systems, and copies them to their padded form.
    Gather,
    /// Factors a panel.
    Panel {
        /// Maximum number of rows in the panel.
        rows: usize,
        /// Number of columns in the panel.
        columns: usize,
    },
    /// A triangular solve among the rows of a block of pivots.
    Triangle(updates::PivotBlock),
    /// The matrix product that applies a block of pivots to the other rows.
    Update(updates::PivotBlock),
    /// A step of the estimate of the condition number.
    Estimator(estimator::Step),
    /// Finds each system's outcome.
    Classify,
    /// Copies the solutions out.
    Scatter,
}

impl SolveKey {
    pub(crate) fn kernel(self, precision: Precision) -> Kernel {
        match self {
            Self::Small(system) => small::kernel(system, precision),
            Self::Norms(level) => norms::kernel(level, precision),
            Self::Estimator(step) => step.kernel(precision),
            Self::Gains => equilibration::gains_kernel(precision),
            Self::ChooseScaling => equilibration::choice_kernel(precision),
            Self::Gather => gather_scatter::gather(precision),
            Self::Panel { rows, columns } => panel::kernel(rows, columns, precision),
            Self::Triangle(pivots) => updates::triangle(pivots, precision),
            Self::Update(pivots) => updates::update(pivots, precision),
            Self::Classify => gather_scatter::classify(precision),
            Self::Scatter => gather_scatter::scatter(precision),
        }
    }
}

/// The [`Outcome`] of one row, from the system's reciprocal condition number and the row's values of B and of X.
fn outcome(
    code: &mut Builder,
    reciprocal_condition: Float,
    right_hand_sides: &[Float],
    results: &[Float],
) -> Int {
    let [solved, singular, not_finite] =
        [Outcome::Solved, Outcome::Singular, Outcome::NotFinite].map(|outcome| code.int(outcome as usize));
    let has_finite_results = all_finite(code, results);
    let if_regular = code.select_int(has_finite_results, solved, not_finite);
    let epsilon = code.float(code.precision().epsilon());
    let is_singular = code.greater_than(epsilon, reciprocal_condition);
    let if_finite = code.select_int(is_singular, singular, if_regular);
    let has_finite_input = all_finite(code, &[right_hand_sides, &[reciprocal_condition]].concat());
    code.select_int(has_finite_input, if_finite, not_finite)
}

fn all_finite(code: &mut Builder, values: &[Float]) -> Predicate {
    values.iter().fold(Predicate::Always, |all, &value| {
        let own = code.is_finite(value);
        code.and(all, own)
    })
}

/// A pivot, with its reciprocal.
#[derive(Clone, Copy)]
struct Pivot {
    value: Float,
    reciprocal: Float,
}

impl Pivot {
    fn new(code: &mut Builder, value: Float) -> Self {
        let one = code.float(1.0);
        Self { value, reciprocal: code.divide(one, value) }
    }

    /// `dividend` divided by the pivot: the product with the reciprocal, corrected once by its remainder. That is
    /// nearly always the correctly rounded quotient, at a quarter of a division's cost.
    fn divide(self, code: &mut Builder, dividend: Float) -> Float {
        let estimate = code.multiply(dividend, self.reciprocal);
        let remainder = subtract_product(code, dividend, estimate, self.value);
        code.multiply_add(remainder, self.reciprocal, estimate)
    }
}

/// `value` - a * b, rounded once.
fn subtract_product(code: &mut Builder, value: Float, a: Float, b: Float) -> Float {
    let negated = code.negate(a);
    code.multiply_add(negated, b, value)
}

//! Index arithmetic on a whole tile at once. Most indices and addresses are affine in the lane, so two numbers stand
//! for their row, and a load from such addresses is a plain copy.

use warpfft_kernels::ir::{Expression, IntOperation, Register};
use warpfft_kernels::pipeline::THREADS;

/// The values `first` + `step` times the lane, of an integer, a pointer or a predicate.
#[derive(Clone, Copy)]
pub(super) struct Affine {
    pub first: i64,
    pub step: i64,
}

impl Affine {
    pub const LANE: Self = Self { first: 0, step: 1 };

    #[inline(always)]
    pub fn uniform(value: i64) -> Self {
        Self { first: value, step: 0 }
    }

    #[inline(always)]
    pub fn at(self, lane: usize) -> i64 {
        self.first.wrapping_add(self.step.wrapping_mul(lane as i64))
    }

    /// The value that all the lanes have, if they agree.
    #[inline(always)]
    pub fn as_uniform(self) -> Option<i64> {
        (self.step == 0).then_some(self.first)
    }

    /// The result of an expression, if `operand` knows its operands as affine and the result is affine too.
    /// `shifted` gives the value of a register after a shift to the right, if that is the same in all the lanes.
    #[inline(always)]
    pub fn evaluate(
        expression: &Expression,
        operand: impl Fn(Register) -> Option<Self>,
        shifted: impl Fn(Register, i64) -> Option<i64>,
    ) -> Option<Self> {
        let uniform = |register| operand(register)?.as_uniform();
        match *expression {
            Expression::Int(IntOperation::ShiftRight, a, b) => match uniform(b)? {
                0 => operand(a),
                count => shifted(a, count).map(Self::uniform),
            },
            Expression::Int(operation, a, b) => operand(a)?.arithmetic(operation, operand(b)?),
            Expression::Widen(a) => operand(a),
            Expression::Advance(base, index, stride) => {
                Some(operand(base)?.plus(operand(index)?.times(stride)))
            }
            Expression::Less(a, b) => {
                operand(a)?.is_less(operand(b)?).map(|is_less| Self::uniform(is_less.into()))
            }
            Expression::And(a, b) => Some(Self::uniform(uniform(a)? & uniform(b)?)),
            Expression::Not(a) => Some(Self::uniform(uniform(a)? ^ 1)),
            Expression::Select(flag, a, b) => operand(if uniform(flag)? != 0 { a } else { b }),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn last(self) -> i64 {
        self.at(THREADS - 1)
    }

    /// The result of an operation on unsigned 32-bit integers.
    #[inline(always)]
    fn arithmetic(self, operation: IntOperation, other: Self) -> Option<Self> {
        use IntOperation::*;
        let result = match operation {
            Add | WrappingAdd => self.plus(other),
            Subtract | WrappingSubtract => self.plus(other.times(-1)),
            Multiply => self.times(other.as_uniform()?),
            MultiplyHigh => {
                Self::uniform(((self.as_uniform()? as u64 * other.as_uniform()? as u64) >> 32) as i64)
            }
            Minimum if other.is_less(self) == Some(false) => self,
            Minimum if self.is_less(other) == Some(false) => other,
            _ => return None,
        };
        (u32::try_from(result.first).is_ok() && u32::try_from(result.last()).is_ok()).then_some(result)
    }

    /// Whether this value is below the other, if all the lanes agree.
    #[inline(always)]
    fn is_less(self, other: Self) -> Option<bool> {
        let is_less = self.first < other.first;
        (is_less == (self.last() < other.last())).then_some(is_less)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { first: self.first.wrapping_add(other.first), step: self.step.wrapping_add(other.step) }
    }

    #[inline(always)]
    fn times(self, factor: i64) -> Self {
        Self { first: self.first.wrapping_mul(factor), step: self.step.wrapping_mul(factor) }
    }
}

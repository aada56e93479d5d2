//! Index arithmetic on a whole tile at once. Most indices and addresses are affine in the lane, so two numbers stand
//! for their row, and a load from such addresses needs no gather. A tile ends early where an index would stop being
//! affine, as it does at the end of a line.

use warpfft_kernels::ir::{Expression, IntOperation, Register};

/// Lines with fewer elements than this share a tile, since gathering them costs less than a tile for each.
const MIN_LINE_LANES: i64 = 48;

/// The values `first` + `step` times the lane, of an integer, a pointer or a predicate.
#[derive(Clone, Copy)]
pub(super) struct Affine {
    pub first: i64,
    pub step: i64,
}

/// A constant divisor of indices below 2^31. A quotient is the index times `reciprocal`, shifted to the right.
#[derive(Clone, Copy)]
pub(super) struct ConstantDivisor {
    value: i64,
    reciprocal: u32,
    shift: u32,
}

impl ConstantDivisor {
    pub fn new(reciprocal: u32, shift: u32) -> Self {
        Self { value: (1u64 << shift).div_ceil(reciprocal.into()).cast_signed(), reciprocal, shift }
    }

    #[inline(always)]
    pub fn quotient(self, index: u32) -> u32 {
        ((u64::from(index) * u64::from(self.reciprocal)) >> self.shift) as u32
    }
}

impl Affine {
    pub fn uniform(value: i64) -> Self {
        Self { first: value, step: 0 }
    }

    #[inline(always)]
    pub fn at(self, lane: usize) -> i64 {
        self.first.wrapping_add(self.step.wrapping_mul(lane as i64))
    }

    /// The result of an expression, if `operand` knows its operands as affine and the result is affine too. That may
    /// hold only after `lanes` has been reduced.
    #[inline(always)]
    pub fn evaluate(
        expression: &Expression,
        operand: impl Fn(Register) -> Option<Self>,
        lanes: &mut usize,
    ) -> Option<Self> {
        let uniform = |register| operand(register)?.as_uniform();
        match *expression {
            Expression::Int(operation, a, b) => operand(a)?.arithmetic(operation, operand(b)?, lanes),
            Expression::Widen(a) => operand(a),
            Expression::Advance(base, index, stride) => {
                Some(operand(base)?.plus(operand(index)?.times(stride)))
            }
            Expression::Less(a, b) => Some(Self::uniform(operand(a)?.is_less(operand(b)?, lanes).into())),
            Expression::And(a, b) => Some(Self::uniform(uniform(a)? & uniform(b)?)),
            Expression::Not(a) => Some(Self::uniform(uniform(a)? ^ 1)),
            Expression::Select(flag, a, b) => operand(if uniform(flag)? != 0 { a } else { b }),
            _ => None,
        }
    }

    /// The quotient of the first lane, with `lanes` reduced to those that share it. It is `None` if they are too few.
    pub fn divided(self, divisor: ConstantDivisor, lanes: &mut usize) -> Option<Self> {
        let quotient = i64::from(divisor.quotient(self.first as u32));
        let line = quotient * divisor.value..(quotient + 1) * divisor.value;
        if !line.contains(&self.at(*lanes - 1)) {
            if divisor.value < MIN_LINE_LANES * self.step.abs() {
                return None;
            }
            let last = if self.step > 0 { line.end - 1 } else { line.start };
            *lanes = ((last - self.first) / self.step) as usize + 1;
        }
        Some(Self::uniform(quotient))
    }

    /// The value that all the lanes have, if they agree.
    fn as_uniform(self) -> Option<i64> {
        (self.step == 0).then_some(self.first)
    }

    /// The result of an operation on unsigned 32-bit integers.
    #[inline(always)]
    fn arithmetic(self, operation: IntOperation, other: Self, lanes: &mut usize) -> Option<Self> {
        use IntOperation::*;
        let result = match operation {
            Add | WrappingAdd => self.plus(other),
            Subtract | WrappingSubtract => self.plus(other.times(-1)),
            Multiply => self.times(other.as_uniform()?),
            Minimum => return Some(if other.is_less(self, lanes) { other } else { self }),
            _ => return None,
        };
        // The step is checked first, so that computing the last lane's value cannot overflow 64 bits.
        let fits = |value: i64| u32::try_from(value).is_ok();
        (fits(result.first) && i32::try_from(result.step).is_ok() && fits(result.at(*lanes - 1)))
            .then_some(result)
    }

    /// Whether this value is below the other in the first lane, with `lanes` reduced to those that agree.
    #[inline(always)]
    fn is_less(self, other: Self, lanes: &mut usize) -> bool {
        let difference = self.plus(other.times(-1));
        let is_less = difference.first < 0;
        if is_less != (difference.at(*lanes - 1) < 0) {
            let last = if is_less { -1 } else { 0 };
            *lanes = ((last - difference.first) / difference.step) as usize + 1;
        }
        is_less
    }

    fn plus(self, other: Self) -> Self {
        Self { first: self.first.wrapping_add(other.first), step: self.step.wrapping_add(other.step) }
    }

    fn times(self, factor: i64) -> Self {
        Self { first: self.first.wrapping_mul(factor), step: self.step.wrapping_mul(factor) }
    }
}

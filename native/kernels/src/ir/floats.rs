//! Floating-point arithmetic. Terms that are the constant zero and factors that are the constant 1 or -1 emit
//! nothing, which is how one butterfly generator also serves real input and trivial twiddle factors.

use super::{BitOperation, Builder, Expression, Float, FloatOperation, Int, Predicate, Type};
use crate::Precision;

impl Builder {
    /// A floating-point constant.
    pub fn float(&mut self, value: f64) -> Float {
        self.real(Expression::FloatConstant(value.to_bits()))
    }

    /// -a. ptxas folds it into the instruction that uses it.
    pub fn negate(&mut self, a: Float) -> Float {
        match self.definition(a.0) {
            Some(Expression::Negate(positive)) => Float(positive),
            Some(Expression::FloatConstant(bits)) => self.float(0.0 - f64::from_bits(bits)),
            _ => self.real(Expression::Negate(a.0)),
        }
    }

    /// An integer as a real number.
    pub fn int_to_float(&mut self, a: Int) -> Float {
        self.real(Expression::Convert(a.0))
    }

    /// |a|.
    pub fn abs(&mut self, a: Float) -> Float {
        self.real(Expression::Absolute(a.0))
    }

    /// The bitwise OR of a and b.
    pub fn bitwise_or(&mut self, a: Float, b: Float) -> Float {
        self.real(Expression::Float(FloatOperation::Or, a.0, b.0))
    }

    /// a if a > b, else b. So the result is b if either is NaN.
    pub fn select_greater(&mut self, a: Float, b: Float) -> Float {
        let is_first = self.greater_than(a, b);
        self.select(is_first, a, b)
    }

    /// The larger of a and b. If a is NaN, the result is b. If only b is NaN, the result may be either.
    pub fn max(&mut self, a: Float, b: Float) -> Float {
        match self.precision() {
            Precision::Single => self.real(Expression::Float(FloatOperation::Maximum, a.0, b.0)),
            // No GPU has the instruction in double precision, and ptxas's substitute is twice as long as this.
            Precision::Double => self.select_greater(a, b),
        }
    }

    /// The smaller of a and b, with NaN as in [`Self::max`].
    pub fn min(&mut self, a: Float, b: Float) -> Float {
        match self.precision() {
            Precision::Single => self.real(Expression::Float(FloatOperation::Minimum, a.0, b.0)),
            Precision::Double => {
                let is_first = self.greater_than(b, a);
                self.select(is_first, a, b)
            }
        }
    }

    /// The largest absolute value among one or more values. If one is NaN, the result may be any of them.
    pub fn max_abs(&mut self, values: &[Float]) -> Float {
        let largest = values[1..].iter().fold(values[0], |largest, &value| {
            let magnitude = self.abs(value);
            let largest_magnitude = self.abs(largest);
            if self.precision() == Precision::Single {
                return self.max(magnitude, largest_magnitude);
            }
            // A comparison takes absolute values at no cost, and a selection does not.
            let is_larger = self.greater_than(magnitude, largest_magnitude);
            self.select(is_larger, value, largest)
        });
        self.abs(largest)
    }

    /// The 32 most significant bits of a.
    pub fn high_word(&mut self, a: Float) -> Int {
        Int(self.define(Type::Int, Expression::HighWord(a.0)))
    }

    /// a with the `count` least significant bits of its high word cleared, and every bit below them.
    pub fn clear_low_bits(&mut self, a: Float, count: usize) -> Float {
        let below = 8 * self.precision().real_bytes() - 32;
        self.bitwise(BitOperation::And, a, u64::from(u32::MAX << count) << below)
    }

    /// a, or infinity if a is NaN, so that a maximum does not skip it.
    pub fn nan_as_infinity(&mut self, a: Float) -> Float {
        let infinity = self.float(f64::INFINITY);
        self.min(a, infinity)
    }

    /// The number whose bits are the result of `operation` on those of a and a constant.
    pub(super) fn bitwise(&mut self, operation: BitOperation, a: Float, constant: u64) -> Float {
        self.real(Expression::Bits(operation, a.0, constant))
    }

    /// NaN if a is infinite, and else a.
    pub fn infinity_as_nan(&mut self, a: Float) -> Float {
        let zero = self.float(0.0);
        self.real(Expression::MultiplyAdd(a.0, zero.0, a.0))
    }

    /// Whether a is neither infinite nor NaN.
    pub fn is_finite(&mut self, a: Float) -> Predicate {
        if self.constant(a).is_some_and(f64::is_finite) {
            return Predicate::Always;
        }
        let magnitude = self.abs(a);
        let infinity = self.float(f64::INFINITY);
        self.greater_than(infinity, magnitude)
    }

    /// a + b.
    pub fn add(&mut self, a: Float, b: Float) -> Float {
        match (self.constant(a), self.constant(b)) {
            (_, Some(0.0)) => a,
            (Some(0.0), _) => b,
            _ => self.real(Expression::Float(FloatOperation::Add, a.0, b.0)),
        }
    }

    /// a - b.
    pub fn subtract(&mut self, a: Float, b: Float) -> Float {
        match (self.constant(a), self.constant(b)) {
            (_, Some(0.0)) => a,
            (Some(0.0), _) => self.negate(b),
            _ => self.real(Expression::Float(FloatOperation::Subtract, a.0, b.0)),
        }
    }

    /// a * b.
    pub fn multiply(&mut self, a: Float, b: Float) -> Float {
        self.trivial_product(a, b)
            .unwrap_or_else(|| self.real(Expression::Float(FloatOperation::Multiply, a.0, b.0)))
    }

    /// a * b + c, rounded once.
    pub fn multiply_add(&mut self, a: Float, b: Float, c: Float) -> Float {
        match self.trivial_product(a, b) {
            Some(product) => self.add(product, c),
            None if self.constant(c) == Some(0.0) => self.multiply(a, b),
            None => self.real(Expression::MultiplyAdd(a.0, b.0, c.0)),
        }
    }

    /// The operation as IEEE 754 defines it, even on constants, so that 0 times infinity is NaN and -0 + 0 is 0.
    pub fn ieee(&mut self, operation: FloatOperation, a: Float, b: Float) -> Float {
        self.real(Expression::Float(operation, a.0, b.0))
    }

    /// a - b as [`Self::ieee`] gives it. If a is a product that only scales down by a power of two, and so is exact
    /// unless it is subnormal, both operations become one instruction.
    pub fn ieee_subtract(&mut self, a: Float, b: Float) -> Float {
        let is_exact = |factor: f64| (1..=24).any(|bits| factor == 0.5f64.powi(bits));
        match self.definition(a.0) {
            Some(Expression::Float(FloatOperation::Multiply, x, factor))
                if self.constant(Float(factor)).is_some_and(is_exact) =>
            {
                let addend = self.real(Expression::Negate(b.0));
                self.real(Expression::MultiplyAdd(x, factor, addend.0))
            }
            _ => self.ieee(FloatOperation::Subtract, a, b),
        }
    }

    /// a times a constant.
    pub fn times(&mut self, a: Float, constant: f64) -> Float {
        let constant = self.float(constant);
        self.multiply(a, constant)
    }

    /// a plus a constant.
    pub fn plus(&mut self, a: Float, constant: f64) -> Float {
        let constant = self.float(constant);
        self.add(a, constant)
    }

    /// a times a constant, plus c, rounded once.
    pub fn times_plus(&mut self, a: Float, constant: f64, c: Float) -> Float {
        let constant = self.float(constant);
        self.multiply_add(a, constant, c)
    }

    /// The polynomial in x whose coefficients are given from the constant term up.
    pub fn polynomial(&mut self, x: Float, coefficients: impl DoubleEndedIterator<Item = f64>) -> Float {
        coefficients.rev().fold(self.float(0.0), |sum, coefficient| {
            let coefficient = self.float(coefficient);
            self.multiply_add(sum, x, coefficient)
        })
    }

    /// The rounded product of a and b, and its exact rounding error.
    pub fn two_product(&mut self, a: Float, b: Float) -> (Float, Float) {
        let product = self.multiply(a, b);
        let negated = self.negate(product);
        (product, self.multiply_add(a, b, negated))
    }

    /// Whether a = b.
    pub fn float_equal(&mut self, a: Float, b: Float) -> Predicate {
        Predicate::When(self.define(Type::Predicate, Expression::Equal(a.0, b.0)))
    }

    /// Whether a equals a constant.
    pub fn eq_const(&mut self, a: Float, constant: f64) -> Predicate {
        let constant = self.float(constant);
        self.float_equal(a, constant)
    }

    /// Whether a is above a constant.
    pub fn gt_const(&mut self, a: Float, constant: f64) -> Predicate {
        let constant = self.float(constant);
        self.greater_than(a, constant)
    }

    /// Whether a is below a constant.
    pub fn lt_const(&mut self, a: Float, constant: f64) -> Predicate {
        let constant = self.float(constant);
        self.greater_than(constant, a)
    }

    /// Whether a is a sum of squares, which is never negative.
    pub(super) fn is_sum_of_squares(&self, a: Float) -> bool {
        match self.definition(a.0) {
            Some(Expression::Float(FloatOperation::Multiply, x, y)) => x == y,
            Some(Expression::MultiplyAdd(x, y, addend)) => x == y && self.is_sum_of_squares(Float(addend)),
            _ => false,
        }
    }

    /// Whether a is NaN.
    pub fn is_nan(&mut self, a: Float) -> Predicate {
        let is_number = self.float_equal(a, a);
        self.not(is_number)
    }

    /// Whether a's sign bit is set, as it is in -0.
    pub fn has_sign_bit(&mut self, a: Float) -> Predicate {
        let word = self.high_word(a);
        self.at_least(word, 1 << 31)
    }

    /// -a where `flag` is set, else a.
    pub fn negate_if(&mut self, flag: Predicate, a: Float) -> Float {
        let negated = self.negate(a);
        self.select(flag, negated, a)
    }

    /// A constant where `flag` is set, else a.
    pub fn replace_if(&mut self, flag: Predicate, constant: f64, a: Float) -> Float {
        let constant = self.float(constant);
        self.select(flag, constant, a)
    }

    /// a limited to a range of constants. NaN stays NaN.
    pub fn clamp(&mut self, a: Float, low: f64, high: f64) -> Float {
        let is_low = self.lt_const(a, low);
        let is_high = self.gt_const(a, high);
        let raised = self.replace_if(is_low, low, a);
        self.replace_if(is_high, high, raised)
    }

    /// a / b.
    pub fn divide(&mut self, a: Float, b: Float) -> Float {
        self.real(Expression::Float(FloatOperation::Divide, a.0, b.0))
    }

    /// The square root of a.
    pub fn square_root(&mut self, a: Float) -> Float {
        self.real(Expression::SquareRoot(a.0))
    }

    /// The pairwise sum of one or more terms, whose rounding error grows only with the logarithm of their count.
    pub fn pairwise_sum(&mut self, terms: &[Float]) -> Float {
        let [first, second] = match terms {
            [only] => return *only,
            _ => <[&[Float]; 2]>::from(terms.split_at(terms.len() / 2)).map(|half| self.pairwise_sum(half)),
        };
        self.add(first, second)
    }

    /// Whether a > b.
    pub fn greater_than(&mut self, a: Float, b: Float) -> Predicate {
        Predicate::When(self.define(Type::Predicate, Expression::Less(b.0, a.0)))
    }

    /// a where `flag` is set, else b.
    pub fn select(&mut self, flag: Predicate, a: Float, b: Float) -> Float {
        match flag {
            Predicate::When(flag) if a.0 != b.0 => self.real(Expression::Select(flag, a.0, b.0)),
            Predicate::Never => b,
            _ => a,
        }
    }

    /// Number of arithmetic instructions emitted so far.
    pub fn arithmetic(&self) -> usize {
        let is_arithmetic = |(_, expression): &&(Type, Expression)| {
            matches!(expression, Expression::Float(..) | Expression::MultiplyAdd(..))
        };
        self.known.keys().filter(is_arithmetic).count()
    }

    fn trivial_product(&mut self, a: Float, b: Float) -> Option<Float> {
        [(a, b), (b, a)].into_iter().find_map(|(factor, other)| match self.constant(factor) {
            Some(0.0) => Some(self.float(0.0)),
            Some(1.0) => Some(other),
            Some(-1.0) => Some(self.negate(other)),
            _ => None,
        })
    }

    fn constant(&self, value: Float) -> Option<f64> {
        match self.definition(value.0) {
            Some(Expression::FloatConstant(bits)) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub(super) fn real(&mut self, expression: Expression) -> Float {
        Float(self.define(self.float_type(), expression))
    }
}

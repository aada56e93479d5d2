//! Real arithmetic. Terms that are the constant zero and factors that are the constant 1 or -1 emit
//! nothing, which is how one butterfly generator also serves real input and trivial twiddle factors.

use super::{BitOperation, Builder, Expression, Flag, Float, FloatOperation, Int, Type};

impl Builder {
    /// A constant.
    pub fn float(&mut self, value: f64) -> Float {
        self.real(Expression::FloatConstant(value.to_bits()))
    }

    /// -a. The assembler folds it into the instruction that uses it.
    pub fn negate(&mut self, a: Float) -> Float {
        match self.definition(a.0) {
            Some(Expression::Negate(positive)) => Float(positive),
            Some(Expression::FloatConstant(bits)) => self.float(0.0 - f64::from_bits(bits)),
            _ => self.real(Expression::Negate(a.0)),
        }
    }

    /// An integer as a real number.
    pub fn convert(&mut self, a: Int) -> Float {
        self.real(Expression::Convert(a.0))
    }

    /// |a|.
    pub fn magnitude(&mut self, a: Float) -> Float {
        self.real(Expression::Bits(BitOperation::And, a.0, self.precision().bits(-0.0) - 1))
    }

    /// The number with the bits of both.
    pub fn join_bits(&mut self, a: Float, b: Float) -> Float {
        self.real(Expression::Float(FloatOperation::Or, a.0, b.0))
    }

    /// a if that is above b, else b.
    pub fn greater(&mut self, a: Float, b: Float) -> Float {
        let is_first = self.exceeds(a, b);
        self.select(is_first, a, b)
    }

    /// Whether a is neither infinite nor NaN.
    pub fn is_finite(&mut self, a: Float) -> Flag {
        let (size, infinity) = (self.magnitude(a), self.float(f64::INFINITY));
        self.exceeds(infinity, size)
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

    /// a b.
    pub fn multiply(&mut self, a: Float, b: Float) -> Float {
        self.trivial_product(a, b)
            .unwrap_or_else(|| self.real(Expression::Float(FloatOperation::Multiply, a.0, b.0)))
    }

    /// a b + c, rounded once.
    pub fn multiply_add(&mut self, a: Float, b: Float, c: Float) -> Float {
        match self.trivial_product(a, b) {
            Some(product) => self.add(product, c),
            None if self.constant(c) == Some(0.0) => self.multiply(a, b),
            None => self.real(Expression::MultiplyAdd(a.0, b.0, c.0)),
        }
    }

    /// a / b.
    pub fn quotient(&mut self, a: Float, b: Float) -> Float {
        self.real(Expression::Float(FloatOperation::Divide, a.0, b.0))
    }

    /// The square root of a.
    pub fn square_root(&mut self, a: Float) -> Float {
        self.real(Expression::SquareRoot(a.0))
    }

    /// The sum of at least one term, in pairs, so that its rounding error grows only with the logarithm of their count.
    pub fn total(&mut self, terms: &[Float]) -> Float {
        let [first, second] = match terms {
            [only] => return *only,
            _ => <[&[Float]; 2]>::from(terms.split_at(terms.len() / 2)).map(|half| self.total(half)),
        };
        self.add(first, second)
    }

    /// Whether a > b.
    pub fn exceeds(&mut self, a: Float, b: Float) -> Flag {
        Flag::When(self.define(Type::Flag, Expression::Less(b.0, a.0)))
    }

    /// a where `flag` is set, else b.
    pub fn select(&mut self, flag: Flag, a: Float, b: Float) -> Float {
        match flag {
            Flag::When(flag) if a.0 != b.0 => self.real(Expression::Select(flag, a.0, b.0)),
            Flag::Never => b,
            _ => a,
        }
    }

    /// The arithmetic instructions so far.
    pub fn arithmetic(&self) -> usize {
        let is_arithmetic = |expression: &&Expression| {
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

    fn real(&mut self, expression: Expression) -> Float {
        Float(self.define(Type::Float, expression))
    }
}

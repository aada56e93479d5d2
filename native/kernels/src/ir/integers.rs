//! Index arithmetic, flags and addresses. Operations with a neutral constant emit nothing.

use super::{Address, Builder, Expression, Flag, Int, IntOperation, Pointer, Space, Type};

fn narrow(value: usize) -> u32 {
    u32::try_from(value).expect("a kernel's constants fit in 32 bits")
}

impl Builder {
    /// The thread's index in its block.
    pub fn thread(&mut self) -> Int {
        Int(self.define(Type::Int, Expression::Thread))
    }

    /// The block's index in the grid.
    pub fn block(&mut self) -> Int {
        Int(self.define(Type::Int, Expression::Block))
    }

    /// A constant.
    pub fn int(&mut self, value: usize) -> Int {
        Int(self.define(Type::Int, Expression::IntConstant(narrow(value))))
    }

    /// a + b.
    pub fn sum(&mut self, a: Int, b: Int) -> Int {
        self.integer(IntOperation::Add, a, b)
    }

    /// a - b, which must not be negative.
    pub fn difference(&mut self, a: Int, b: Int) -> Int {
        self.integer(IntOperation::Subtract, a, b)
    }

    /// The lesser of a and b.
    pub fn minimum(&mut self, a: Int, b: Int) -> Int {
        self.integer(IntOperation::Minimum, a, b)
    }

    /// a plus a constant.
    pub fn plus(&mut self, a: Int, constant: usize) -> Int {
        let constant = self.int(constant);
        self.sum(a, constant)
    }

    /// a times a constant.
    pub fn times(&mut self, a: Int, constant: usize) -> Int {
        let constant = self.int(constant);
        self.integer(IntOperation::Multiply, a, constant)
    }

    /// The quotient and remainder of a, which must be below 2^31, by a constant.
    ///
    /// The assembler would divide in earnest. With 2^(s - 1) < d <= 2^s and m = ceil(2^(31 + s) / d), the
    /// product a m / 2^(31 + s) exceeds a / d by less than 1 / d, so it has the same whole part.
    pub fn divide(&mut self, a: Int, constant: usize) -> (Int, Int) {
        let bits = constant.next_power_of_two().ilog2() as usize;
        let (scaled, shift) = if constant.is_power_of_two() {
            (a, bits)
        } else {
            let reciprocal = self.int((1usize << (31 + bits)).div_ceil(constant));
            (self.integer(IntOperation::MultiplyHigh, a, reciprocal), bits - 1)
        };
        let shift = self.int(shift);
        let quotient = self.integer(IntOperation::ShiftRight, scaled, shift);
        let whole = self.times(quotient, constant);
        (quotient, self.difference(a, whole))
    }

    /// Whether a < b.
    pub fn less(&mut self, a: Int, b: Int) -> Flag {
        Flag(self.define(Type::Flag, Expression::Less(a.0, b.0)))
    }

    /// Whether a is below a constant.
    pub fn below(&mut self, a: Int, constant: usize) -> Flag {
        let constant = self.int(constant);
        self.less(a, constant)
    }

    /// Both guards, where no guard means always.
    pub fn both(&mut self, a: Option<Flag>, b: Option<Flag>) -> Option<Flag> {
        match (a, b) {
            (Some(a), Some(b)) => Some(Flag(self.define(Type::Flag, Expression::And(a.0, b.0)))),
            _ => a.or(b),
        }
    }

    /// a where `flag` is set, else b.
    pub fn select_int(&mut self, flag: Flag, a: Int, b: Int) -> Int {
        Int(self.define(Type::Int, Expression::Select(flag.0, a.0, b.0)))
    }

    /// The place `index` times `stride` bytes past `pointer`. In device memory the product has 64 bits.
    pub fn advance(&mut self, Pointer(address): Pointer, index: Int, stride: usize) -> Pointer {
        let base = if address.space == Space::Shared {
            let bytes = self.times(index, stride);
            self.sum(Int(address.base), bytes).0
        } else {
            self.define(Type::Pointer, Expression::Advance(address.base, index.0, narrow(stride)))
        };
        Pointer(Address { base, ..address })
    }

    fn integer(&mut self, operation: IntOperation, a: Int, b: Int) -> Int {
        use IntOperation::{Add, Minimum, Multiply, MultiplyHigh, ShiftRight, Subtract};
        let constant = |value: Int| match self.definition(value.0) {
            Some(Expression::IntConstant(constant)) => Some(constant),
            _ => None,
        };
        match (operation, constant(a), constant(b)) {
            (Add | Subtract | ShiftRight, _, Some(0)) | (Multiply, _, Some(1)) => a,
            (Multiply | MultiplyHigh | ShiftRight | Minimum, Some(0), _) => a,
            (Add, Some(0), _) | (Multiply | Minimum, _, Some(0)) => b,
            (Subtract, ..) if a.0 == b.0 => self.int(0),
            _ => Int(self.define(Type::Int, Expression::Int(operation, a.0, b.0))),
        }
    }
}

//! The types of a pipeline's elements, in memory and in registers.

use crate::Precision;
use crate::ir::{Builder, Float, Int, Parts, Pointer, Predicate};

/// The type of a node's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ElementType {
    /// One byte, which is true unless it is 0.
    Bool,
    /// An integer of 1, 2 or 4 bytes. One of 4 bytes is signed.
    Integer {
        /// The size in memory.
        bytes: usize,
        /// Whether the integer is in two's complement.
        is_signed: bool,
    },
    /// IEEE binary16.
    Half,
    /// A real number.
    Real(Precision),
    /// A real part, followed by an imaginary part.
    Complex(Precision),
}

/// One element in registers. Every integer is a signed one of 32 bits there, and a half is in single precision.
#[derive(Clone, Copy)]
pub(super) enum Value {
    Bool(Predicate),
    Integer(Int),
    Real(Float),
    Complex(Parts),
}

impl ElementType {
    /// A signed integer of 32 bits.
    pub const INT: Self = Self::Integer { bytes: 4, is_signed: true };

    /// The size of an element in memory.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Integer { bytes, .. } => bytes,
            Self::Half => 2,
            Self::Real(precision) => precision.real_bytes(),
            Self::Complex(precision) => precision.complex_bytes(),
        }
    }

    /// The size of one part of a complex element, or of any other element. It is also the alignment.
    pub fn scalar_bytes(self) -> usize {
        if let Self::Complex(precision) = self { precision.real_bytes() } else { self.bytes() }
    }

    /// The precision of the arithmetic on elements of this type.
    pub fn precision(self) -> Precision {
        if let Self::Real(precision) | Self::Complex(precision) = self {
            precision
        } else {
            Precision::Single
        }
    }

    /// The element with these parts, which the type must be able to hold.
    pub(super) fn literal(self, code: &mut Builder, real: f64, imaginary: f64) -> Value {
        code.with_precision(self.precision(), |code| match self {
            Self::Bool => Value::Bool(if real == 0.0 { Predicate::Never } else { Predicate::Always }),
            Self::Integer { .. } => Value::Integer(code.signed(real as i32)),
            Self::Half => {
                let unrounded = code.float(real);
                Value::Real(code.round_to_half(unrounded))
            }
            Self::Real(_) => Value::Real(code.float(real)),
            Self::Complex(_) => {
                Value::Complex(Parts { real: code.float(real), imaginary: code.float(imaginary) })
            }
        })
    }

    /// Declares the kernel's next parameter as an element of this type, or its next two as the parts of one.
    pub(super) fn parameter(self, code: &mut Builder) -> Value {
        code.with_precision(self.precision(), |code| match self {
            Self::INT => Value::Integer(code.int_parameter()),
            Self::Real(_) => Value::Real(code.float_parameter()),
            Self::Complex(_) => {
                let [real, imaginary] = code.float_parameters();
                Value::Complex(Parts { real, imaginary })
            }
            _ => panic!("a parameter cannot be {self:?}"),
        })
    }

    pub(super) fn load(self, code: &mut Builder, pointer: Pointer) -> Value {
        code.with_precision(self.precision(), |code| match self {
            Self::Bool => {
                let byte = code.load_unsigned(pointer, 1);
                Value::Bool(code.at_least(byte, 1))
            }
            Self::Integer { bytes, is_signed } => {
                let bits = code.load_unsigned(pointer, bytes);
                Value::Integer(if is_signed && bytes < 4 { code.sign_extend(bits, bytes) } else { bits })
            }
            Self::Half => {
                let bits = code.load_unsigned(pointer, 2);
                Value::Real(code.half_from_bits(bits))
            }
            Self::Real(_) => Value::Real(code.load_one(pointer, Predicate::Always)),
            Self::Complex(precision) => Value::Complex(Parts {
                real: code.load_one(pointer, Predicate::Always),
                imaginary: code.load_one(pointer.offset(precision.real_bytes() as isize), Predicate::Always),
            }),
        })
    }

    pub(super) fn store(self, code: &mut Builder, pointer: Pointer, value: Value, guard: Predicate) {
        code.with_precision(self.precision(), |code| match value {
            Value::Bool(flag) => {
                let byte = flag_as_integer(code, flag);
                code.store_low_bytes(pointer, byte, 1, guard);
            }
            Value::Integer(integer) => code.store_low_bytes(pointer, integer, self.bytes(), guard),
            Value::Real(real) if self == Self::Half => {
                let bits = code.half_to_bits(real);
                code.store_low_bytes(pointer, bits, 2, guard);
            }
            Value::Real(real) => code.store(pointer, &[real], guard),
            Value::Complex(Parts { real, imaginary }) => {
                code.store(pointer, &[real], guard);
                code.store(pointer.offset(self.scalar_bytes() as isize), &[imaginary], guard);
            }
        });
    }

    /// Converts `value`, whose type is `from`, to this type. A complex value converts only to a complex type.
    pub(super) fn cast(self, code: &mut Builder, from: Self, value: Value) -> Value {
        let value =
            if let Value::Bool(flag) = value { Value::Integer(flag_as_integer(code, flag)) } else { value };
        match (self, value) {
            (Self::Integer { bytes, is_signed }, Value::Integer(integer)) => {
                Value::Integer(saturate(code, integer, bytes, is_signed))
            }
            (Self::Integer { bytes, is_signed }, Value::Real(real)) => {
                let integer = code.with_precision(from.precision(), |code| code.float_to_signed(real));
                Value::Integer(saturate(code, integer, bytes, is_signed))
            }
            (Self::Half, Value::Real(real)) => {
                // Rounding comes first, so that a double is not rounded twice.
                let rounded = code.with_precision(from.precision(), |code| code.round_to_half(real));
                Value::Real(code.with_precision(Precision::Single, |code| code.to_current_precision(rounded)))
            }
            (Self::Half, Value::Integer(_)) => {
                let single = Self::Real(Precision::Single);
                let real = single.cast(code, from, value);
                self.cast(code, single, real)
            }
            (Self::Real(precision) | Self::Complex(precision), _) => code.with_precision(precision, |code| {
                let converted = match value {
                    Value::Integer(integer) => Value::Real(code.signed_to_float(integer)),
                    other => other.map_parts(|part| code.to_current_precision(part)),
                };
                if self == Self::Real(precision) { converted } else { Value::Complex(converted.parts(code)) }
            }),
            _ => panic!("there is no cast from {from:?} to {self:?}"),
        }
    }
}

impl Value {
    /// The result of `function` on a real number, or on each part of a complex one.
    pub fn map_parts(self, mut function: impl FnMut(Float) -> Float) -> Self {
        match self {
            Self::Real(real) => Self::Real(function(real)),
            Self::Complex(parts) => Self::Complex(parts.map(function)),
            _ => panic!("the value is not a floating-point number"),
        }
    }

    /// A real or complex number as a complex one.
    pub fn parts(self, code: &mut Builder) -> Parts {
        match self {
            Self::Real(real) => Parts { real, imaginary: code.float(0.0) },
            Self::Complex(parts) => parts,
            _ => panic!("the value is not a floating-point number"),
        }
    }

    /// `first` where `flag` is set, else `second`.
    pub fn select(code: &mut Builder, flag: Predicate, first: Self, second: Self) -> Self {
        match (first, second) {
            (Self::Bool(a), Self::Bool(b)) => Self::Bool(code.select_predicate(flag, a, b)),
            (Self::Integer(a), Self::Integer(b)) => Self::Integer(code.select_int(flag, a, b)),
            (Self::Real(a), Self::Real(b)) => Self::Real(code.select(flag, a, b)),
            _ => {
                let [a, b] = [first, second].map(|value| value.parts(code));
                Self::Complex(a.zip(b, |a, b| code.select(flag, a, b)))
            }
        }
    }
}

fn flag_as_integer(code: &mut Builder, flag: Predicate) -> Int {
    let [one, zero] = [1, 0].map(|value| code.int(value));
    code.select_int(flag, one, zero)
}

/// Limits a signed integer to the range of a type of that size.
fn saturate(code: &mut Builder, integer: Int, bytes: usize, is_signed: bool) -> Int {
    if bytes == 4 {
        return integer;
    }
    let count = 1 << (8 * bytes);
    let min = if is_signed { -count / 2 } else { 0 };
    let [low, high] = [min, min + count - 1].map(|limit| code.signed(limit));
    let is_low = code.signed_less_than(integer, low);
    let is_high = code.signed_less_than(high, integer);
    let raised = code.select_int(is_low, low, integer);
    code.select_int(is_high, high, raised)
}

//! The types of a pipeline's elements, in memory and in registers.

use std::ops::RangeInclusive;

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
pub(crate) enum Value {
    Bool(Predicate),
    Integer(Int),
    Real(Float),
    Complex(Parts),
}

impl ElementType {
    /// A signed integer of 32 bits.
    pub const INT: Self = Self::Integer { bytes: 4, is_signed: true };

    /// The complex or the real type of a precision.
    pub fn floating(precision: Precision, is_complex: bool) -> Self {
        if is_complex { Self::Complex(precision) } else { Self::Real(precision) }
    }

    pub(crate) fn is_complex(self) -> bool {
        matches!(self, Self::Complex(_))
    }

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

    /// The size of one part of a complex element, or of any other element. The CPU needs no more alignment.
    pub fn scalar_bytes(self) -> usize {
        if let Self::Complex(precision) = self { precision.real_bytes() } else { self.bytes() }
    }

    /// Whether this is the real or the complex type of `precision`.
    pub(crate) fn is_floating(self, precision: Precision) -> bool {
        self == Self::Real(precision) || self == Self::Complex(precision)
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
    pub(crate) fn literal(self, code: &mut Builder, real: f64, imaginary: f64) -> Value {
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
    pub(crate) fn parameter(self, code: &mut Builder) -> Value {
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

    /// Loads an element from an address that is aligned to its size.
    pub(crate) fn load(self, code: &mut Builder, pointer: Pointer) -> Value {
        code.with_precision(self.precision(), |code| match self {
            Self::Real(_) => Value::Real(code.load_one(pointer, Predicate::Always)),
            Self::Complex(_) => {
                let [real, imaginary] = code.load(pointer, Predicate::Always);
                Value::Complex(Parts { real, imaginary })
            }
            _ => {
                let bits = code.load_unsigned(pointer, self.bytes());
                self.decode(code, bits)
            }
        })
    }

    /// Loads two neighbouring elements with one instruction, if the type has one for that. The address is aligned to
    /// the size of both.
    pub(crate) fn load_pair(self, code: &mut Builder, pointer: Pointer) -> Option<[Value; 2]> {
        code.with_precision(self.precision(), |code| match self {
            Self::Real(_) => Some(code.load(pointer, Predicate::Always).map(Value::Real)),
            Self::Complex(_) | Self::INT => None,
            _ => {
                let bits = code.load_unsigned(pointer, 2 * self.bytes());
                let (second, first) = code.div_rem(bits, 1 << (8 * self.bytes()));
                Some([first, second].map(|bits| self.decode(code, bits)))
            }
        })
    }

    /// The condition, integer or half that has these bits in memory.
    fn decode(self, code: &mut Builder, bits: Int) -> Value {
        match self {
            Self::Bool => Value::Bool(code.at_least(bits, 1)),
            Self::Integer { bytes: bytes @ ..4, is_signed: true } => {
                Value::Integer(code.sign_extend(bits, bytes))
            }
            Self::Half => Value::Real(code.half_from_bits(bits)),
            _ => Value::Integer(bits),
        }
    }

    /// Stores an element at an address that is aligned to its size.
    pub(crate) fn store(self, code: &mut Builder, pointer: Pointer, value: Value, guard: Predicate) {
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
            Value::Complex(Parts { real, imaginary }) => code.store(pointer, &[real, imaginary], guard),
        });
    }

    /// Converts `value`, whose type is `from`, to this type. A complex value converts only to a complex type.
    pub(crate) fn cast(self, code: &mut Builder, from: Self, value: Value) -> Value {
        let value =
            if let Value::Bool(flag) = value { Value::Integer(flag_as_integer(code, flag)) } else { value };
        match (self, value) {
            (Self::Integer { bytes, is_signed }, Value::Integer(integer)) => {
                Value::Integer(saturate(code, integer, bytes, is_signed))
            }
            (Self::Integer { bytes, is_signed }, Value::Real(real)) => {
                let range = integer_range(bytes, is_signed);
                Value::Integer(
                    code.with_precision(from.precision(), |code| code.float_to_signed(real, range)),
                )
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

fn integer_range(bytes: usize, is_signed: bool) -> RangeInclusive<i32> {
    let max = i32::MAX >> (32 - 8 * bytes - usize::from(!is_signed));
    if is_signed { -max - 1..=max } else { 0..=max }
}

/// Limits a signed integer to the range of a type of that size.
fn saturate(code: &mut Builder, integer: Int, bytes: usize, is_signed: bool) -> Int {
    if bytes == 4 {
        return integer;
    }
    let range = integer_range(bytes, is_signed);
    let [low, high] = [*range.start(), *range.end()].map(|limit| code.signed(limit));
    let is_low = code.signed_less_than(integer, low);
    let is_high = code.signed_less_than(high, integer);
    let raised = code.select_int(is_low, low, integer);
    code.select_int(is_high, high, raised)
}

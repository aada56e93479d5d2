//! Prints the arithmetic of a kernel as a Rust function, whose results equal a GPU's, bit for bit.
//!
//! The function works on single values. Inlined into a loop, it is vectorised by the compiler. It calls the methods
//! `to_signed` and `high_word` on real numbers, which the code around it must provide.

use crate::Precision;
use crate::ir::{
    BitOperation, Expression, FloatOperation, Instruction, IntOperation, Kernel, Register, Rounding, Type,
};

/// The source of a function with the kernel's name. It takes an array of the kernel's parameters other than pointers,
/// and returns an array of the values that the kernel stores. The elements of each array have one type.
pub fn function(kernel: &Kernel) -> String {
    let operands = Vec::from_iter(kernel.parameters.iter().copied().filter(|&kind| kind != Type::Pointer));
    let mut results: Vec<Register> = Vec::new();
    let mut statements = String::new();
    for instruction in &kernel.body {
        match *instruction {
            Instruction::Define(target, _) if kernel.registers[target.0] == Type::Pointer => {}
            Instruction::Define(target, expression) => {
                let kind = type_name(kernel.registers[target.0]);
                let value = expression_source(kernel, target, expression);
                statements += &format!("    let {}: {kind} = {value};\n", name(target));
            }
            Instruction::Store(_, ref values, None) => results.extend(values),
            _ => panic!("{instruction:?} is not arithmetic"),
        }
    }
    let operands_type = format!("[{}; {}]", type_name(operands[0]), operands.len());
    let results_type = format!("[{}; {}]", type_name(kernel.registers[results[0].0]), results.len());
    let results = Vec::from_iter(results.into_iter().map(name)).join(", ");
    format!(
        "#[inline(always)]\nfn {}(operands: {operands_type}) -> {results_type} {{\n{statements}    [{results}]\n}}\n",
        kernel.name
    )
}

fn name(register: Register) -> String {
    format!("r{}", register.0)
}

fn type_name(kind: Type) -> &'static str {
    match kind {
        Type::Predicate => "bool",
        Type::Int => "u32",
        Type::Pointer => "u64",
        Type::Float(Precision::Single) => "f32",
        Type::Float(Precision::Double) => "f64",
    }
}

fn expression_source(kernel: &Kernel, target: Register, expression: Expression) -> String {
    use Expression::*;
    let kind = type_name(kernel.registers[target.0]);
    let method = |method: &str, receiver: Register, arguments: &[Register]| {
        let arguments = Vec::from_iter(arguments.iter().copied().map(name)).join(", ");
        format!("{}.{method}({arguments})", name(receiver))
    };
    let infix = |a: Register, operator: &str, b: Register| format!("{} {operator} {}", name(a), name(b));
    match expression {
        Parameter(index) => format!("operands[{index}]"),
        IntConstant(value) => value.to_string(),
        FloatConstant(bits) => {
            format!("{kind}::from_bits({:#x})", kernel.precision_of(target).bits(f64::from_bits(bits)))
        }
        Int(IntOperation::WrappingAdd, a, b) => method("wrapping_add", a, &[b]),
        Int(IntOperation::WrappingSubtract, a, b) => method("wrapping_sub", a, &[b]),
        Float(FloatOperation::Add, a, b) => infix(a, "+", b),
        Float(FloatOperation::Subtract, a, b) => infix(a, "-", b),
        Float(FloatOperation::Multiply, a, b) => infix(a, "*", b),
        Float(FloatOperation::Divide, a, b) => infix(a, "/", b),
        Float(FloatOperation::Maximum, a, b) => method("max", a, &[b]),
        Float(FloatOperation::Minimum, a, b) => method("min", a, &[b]),
        MultiplyAdd(a, b, c) => method("mul_add", a, &[b, c]),
        Negate(a) => format!("-{}", name(a)),
        Absolute(a) => method("abs", a, &[]),
        SquareRoot(a) => method("sqrt", a, &[]),
        Round(Rounding::Nearest, a) => method("round_ties_even", a, &[]),
        Round(Rounding::Down, a) => method("floor", a, &[]),
        ToSigned(a) => method("to_signed", a, &[]),
        HighWord(a) => method("high_word", a, &[]),
        Bits(operation, a, constant) => {
            let operator = match operation {
                BitOperation::And => "&",
                BitOperation::Or => "|",
                BitOperation::Xor => "^",
                BitOperation::ShiftLeft => "<<",
                BitOperation::ShiftRight => ">>",
            };
            format!("{kind}::from_bits({}.to_bits() {operator} {constant:#x})", name(a))
        }
        Less(a, b) => infix(a, "<", b),
        Equal(a, b) if a == b => format!("!{}", method("is_nan", a, &[])),
        Equal(a, b) => infix(a, "==", b),
        And(a, b) => infix(a, "&", b),
        Not(a) => format!("!{}", name(a)),
        Select(flag, a, b) => format!("if {} {{ {} }} else {{ {} }}", name(flag), name(a), name(b)),
        _ => panic!("{expression:?} has no form in Rust"),
    }
}

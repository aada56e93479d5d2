//! Prints the GPU's butterflies as Rust for the CPU, on vectors of interleaved complex values.
//!
//! A multiplication by a constant is put off until the addition that follows it, so that the two become one fused
//! multiply-add. A twiddle factor c + i s is applied as 1 + i s / c, and its factor c is put off in the same way.
//!
//! The printed code implements the trait `Butterfly` with the methods of `ComplexVector`, which the code around it must
//! provide. Its argument `sign` has (1, -1) in every lane for a forward transform, and (-1, 1) for an inverse. So
//! `sign * swap(z)` is z times -i or i, and one butterfly serves both directions.

use std::collections::HashSet;

use crate::fft::butterfly::{Arithmetic, dft};
use crate::roots::root;

/// The source of `impl Butterfly for Radix<radix>`.
pub fn butterfly(radix: usize) -> String {
    let mut printer = Printer::default();
    let points = Vec::from_iter((0..radix).map(|index| printer.define(format!("load({index})"), &[])));
    let bins = dft(&mut printer, &points);
    // The bins are stored in the order in which they are computed, so that few values are alive at once.
    let mut stores = Vec::from_iter(bins.into_iter().enumerate());
    stores.sort_by_key(|(_, bin)| bin.variable);

    let mut body = Body::default();
    let mut stores = stores.into_iter().peekable();
    for variable in radix..printer.definitions.len() {
        body.print(&printer.definitions, variable);
        if let Some((index, bin)) = stores.next_if(|(_, bin)| bin.variable == variable) {
            assert!(bin.scale == 1.0 && !bin.is_rotated, "a bin has its first point's factor, which is 1");
            body.source += &format!("            store({index}, v{variable});\n");
        }
    }
    let sign = if body.source.contains("sign") { "sign" } else { "_" };
    let operations = printer.definitions.len() - radix;
    format!(
        "impl Butterfly for Radix<{radix}> {{
    const OPERATIONS: usize = {operations};

    #[inline(always)]
    unsafe fn run<V: ComplexVector>({sign}: V, load: impl Fn(usize) -> V, mut store: impl FnMut(usize, V)) {{
        // SAFETY: the caller vouches for the processor.
        unsafe {{\n{}        }}
    }}
}}\n",
        body.source
    )
}

/// A variable times `scale`, and also times -i if `is_rotated`. Neither multiplication has been emitted.
#[derive(Clone, Copy)]
struct Term {
    variable: usize,
    scale: f64,
    is_rotated: bool,
}

impl Term {
    fn scaled(self, factor: f64) -> Self {
        Self { scale: self.scale * factor, ..self }
    }

    /// The term times -i.
    fn rotated(self) -> Self {
        Self { is_rotated: !self.is_rotated, ..self.scaled(if self.is_rotated { -1.0 } else { 1.0 }) }
    }
}

struct Definition {
    expression: String,
    operands: Vec<usize>,
}

#[derive(Default)]
struct Printer {
    /// The definition of each variable. Those of the points come first.
    definitions: Vec<Definition>,
}

impl Printer {
    /// The variable with that expression, which is new unless an earlier one has it.
    fn define(&mut self, expression: String, operands: &[usize]) -> Term {
        let existing = self.definitions.iter().position(|other| other.expression == expression);
        let variable = existing.unwrap_or_else(|| {
            self.definitions.push(Definition { expression, operands: operands.to_vec() });
            self.definitions.len() - 1
        });
        Term { variable, scale: 1.0, is_rotated: false }
    }
}

impl Arithmetic for Printer {
    type Value = Term;

    fn zero(&mut self) -> Term {
        Term { variable: 0, scale: 0.0, is_rotated: false }
    }

    /// The sum keeps the factors of `a`, so that only the quotient of the two terms' factors has to be emitted.
    fn add(&mut self, a: Term, b: Term) -> Term {
        if a.scale == 0.0 {
            return b;
        }
        // Dividing by -i is multiplying by -i and negating.
        let b = if a.is_rotated { b.rotated().scaled(-1.0) } else { b };
        let ratio = b.scale / a.scale;
        let magnitude = format!("V::splat({:?})", ratio.abs());
        let method = if ratio > 0.0 { "multiply_add" } else { "negate_multiply_add" };
        let base = a.variable;
        let mut other = b.variable;
        let expression = if b.is_rotated {
            other = self.define(format!("v{other}.swap()"), &[other]).variable;
            let factor =
                if ratio.abs() == 1.0 { "sign".to_owned() } else { format!("sign.multiply({magnitude})") };
            format!("v{other}.{method}({factor}, v{base})")
        } else if ratio.abs() == 1.0 {
            format!("v{base}.{}(v{other})", if ratio > 0.0 { "add" } else { "subtract" })
        } else {
            format!("v{other}.{method}({magnitude}, v{base})")
        };
        Term { variable: self.define(expression, &[base, other]).variable, ..a }
    }

    fn subtract(&mut self, a: Term, b: Term) -> Term {
        self.add(a, b.scaled(-1.0))
    }

    fn scale_add(&mut self, value: Term, factor: f64, addend: Term) -> Term {
        self.add(addend, value.scaled(factor))
    }

    fn rotate(&mut self, value: Term, order: usize, power: usize) -> Term {
        let (re, im) = root(order, power);
        let parts = [value.scaled(re), value.rotated().scaled(-im)];
        // The larger part comes first, which keeps the emitted quotient within 1.
        let [larger, smaller] = if re.abs() >= im.abs() { parts } else { [parts[1], parts[0]] };
        if smaller.scale == 0.0 { larger } else { self.add(larger, smaller) }
    }
}

/// The statements of a butterfly.
#[derive(Default)]
struct Body {
    source: String,
    printed: HashSet<usize>,
}

impl Body {
    /// Prints a variable after its operands, so that a point is loaded only where it is first used.
    fn print(&mut self, definitions: &[Definition], variable: usize) {
        if self.printed.insert(variable) {
            let Definition { expression, operands } = &definitions[variable];
            operands.iter().for_each(|&operand| self.print(definitions, operand));
            self.source += &format!("            let v{variable} = {expression};\n");
        }
    }
}

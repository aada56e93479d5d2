//! Kernels with one thread per element, which adapt cuFFT's results to this library's conventions.
//!
//! Each takes the input, the output, a count of elements (u32) and a factor on every element. The grid
//! has one block for every [`THREADS`] elements.

use crate::fft::complex::Complex;
use crate::ir::{BlockShape, Builder, Float, Int, Kernel, Pointer, Predicate, Space};
use crate::{Precision, Transform};

/// Threads per block.
pub const THREADS: usize = 256;

/// Maximum number of elements that one launch takes.
pub const MAX_ELEMENTS: usize = 1 << 31;

/// The kernel that scales real numbers. Its input and output may be the same array.
pub fn scale(precision: Precision) -> Kernel {
    per_element_kernel("warpfft_scale", precision, precision.real_bytes(), |code, element| {
        let [value] = code.load(element.input, Predicate::Always);
        let scaled = code.multiply(value, element.factor);
        code.store(element.output, &[scaled], element.in_bounds);
    })
}

/// The kernel that scales whole rows of a real `transform`'s bins, and clears the imaginary parts at DC and Nyquist.
pub fn clean_bins(transform: Transform) -> Kernel {
    let precision = transform.precision;
    per_element_kernel("warpfft_clean_bins", precision, precision.complex_bytes(), |code, element| {
        let (_, mut bin) = code.div_rem(element.index, transform.bins());
        if transform.is_packed() {
            (_, bin) = code.div_rem(bin, transform.length / 2);
        }
        let is_real = code.below(bin, 1);
        let value = Complex::load(code, element.input, Predicate::Always).real_if(code, is_real);
        value.scale(code, element.factor).store(code, element.output, element.in_bounds);
    })
}

struct Element {
    index: Int,
    in_bounds: Predicate,
    input: Pointer,
    output: Pointer,
    factor: Float,
}

fn per_element_kernel(
    name: &str,
    precision: Precision,
    bytes: usize,
    body: impl Fn(&mut Builder, Element),
) -> Kernel {
    let mut code =
        Builder::new(precision, BlockShape { threads: THREADS, shared_bytes: 0, resident_blocks: 1 });
    let input = code.pointer_parameter(Space::Global);
    let output = code.pointer_parameter(Space::Global);
    let count = code.int_parameter();
    let factor = code.float_parameter();
    let block = code.block();
    let thread = code.thread();
    let first = code.int(0);
    let start = code.mul_const(block, THREADS);
    let index = code.int_add(start, thread);
    let in_bounds = code.less_than(index, count);
    let index = code.select_int(in_bounds, index, first);
    let input = code.advance(input, index, bytes);
    let output = code.advance(output, index, bytes);
    body(&mut code, Element { index, in_bounds, input, output, factor });
    code.finish(name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Domain;
    use crate::testing::interpreter::{Argument, Interpreter};

    fn doubled(kernel: &Kernel, values: &[f64], count: u32) -> Vec<f64> {
        let mut interpreter = Interpreter::new(kernel.precision);
        let input = interpreter.upload(values);
        let output = interpreter.allocate(values.len());
        interpreter.launch(kernel, 1, &[input, output, Argument::Int(count), Argument::Float(2.0)]).unwrap();
        interpreter.download(output).into_iter().flatten().collect()
    }

    #[test]
    fn scale_multiplies_every_element() {
        assert_eq!(doubled(&scale(Precision::Single), &[1.0, -2.5, 3.0], 3), [2.0, -5.0, 6.0]);
    }

    #[test]
    fn only_an_even_length_has_a_real_last_bin() {
        let clean = |length| {
            let transform = Transform { domain: Domain::Real, precision: Precision::Double, length };
            doubled(&clean_bins(transform), &[1.0; 12], 6)
        };
        assert_eq!(clean(4), [2.0, 0.0, 2.0, 2.0, 2.0, 0.0].repeat(2));
        assert_eq!(clean(5), [2.0, 0.0, 2.0, 2.0, 2.0, 2.0].repeat(2));
    }
}

//! Runs all the launches of a wavelet operation or a linear solve in the interpreter.

use std::collections::HashMap;

use super::interpreter::Interpreter;
use crate::Precision;
use crate::launcher::{KernelKey, Launcher};

/// The addresses of the arrays that [`run`] allocates.
#[derive(Clone, Copy)]
pub struct Arrays {
    pub input: u64,
    pub second_input: u64,
    pub output: u64,
    pub statuses: u64,
    pub conditions: u64,
}

/// An operation's outputs, all of which it must have written, and the kernels that it used.
pub struct Results {
    pub values: Vec<f64>,
    pub statuses: Vec<f64>,
    pub conditions: Vec<f64>,
    pub keys: Vec<KernelKey>,
}

/// Runs `operation` on two inputs, with `output_count` results and `status_count` statuses and condition numbers.
pub fn run(
    precision: Precision,
    input: &[f64],
    second_input: &[f64],
    output_count: usize,
    status_count: usize,
    operation: impl Fn(&mut Launcher, Arrays),
) -> Results {
    let mut interpreter = Interpreter::new(precision);
    let input = interpreter.upload(input);
    let second_input = interpreter.upload(second_input);
    let output = interpreter.allocate(output_count);
    let conditions = interpreter.allocate(status_count);
    let statuses = interpreter.allocate_bytes(4 * status_count);
    let addresses = Arrays {
        input: input.bits(precision),
        second_input: second_input.bits(precision),
        output: output.bits(precision),
        statuses: statuses.bits(precision),
        conditions: conditions.bits(precision),
    };
    let bytes =
        Launcher::run(precision, 1 << 60, &mut |_, _, _| (), |launcher| operation(launcher, addresses));
    let scratch = interpreter.allocate_bytes(bytes).bits(precision);
    let mut kernels = HashMap::new();
    let mut launch = |key: KernelKey, blocks, arguments: crate::signal::Arguments| {
        let kernel = kernels.entry(key).or_insert_with_key(|key| key.kernel(precision));
        let outcome = interpreter.launch_bits(kernel, blocks, &arguments[..kernel.parameters.len()]);
        assert_eq!(outcome, Ok(()), "{} {arguments:?}", kernel.name);
    };
    Launcher::run(precision, scratch, &mut launch, |launcher| operation(launcher, addresses));
    let [values, statuses, conditions] = [output, statuses, conditions].map(|array| {
        interpreter.download(array).into_iter().map(|value| value.expect("every result is written")).collect()
    });
    Results { values, statuses, conditions, keys: kernels.into_keys().collect() }
}

/// Seeded pseudo-random numbers from -1 to 1 that are exact in both precisions.
pub fn noise(count: usize, seed: u64) -> Vec<f64> {
    let next = |state: &u64| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
    };
    std::iter::successors(Some(seed), next)
        .skip(2)
        .take(count)
        .map(|state| (state >> 44) as f64 / 524_288.0 - 1.0)
        .collect()
}

/// Asserts that ptxas assembles each kernel.
pub fn assemble(keys: impl IntoIterator<Item = KernelKey>, precision: Precision) {
    let architecture = if precision == Precision::Single { "sm_120" } else { "sm_50" };
    for key in keys {
        assert_eq!(super::ptxas::assemble(&key.kernel(precision), architecture), Ok(()), "{key:?}");
    }
}

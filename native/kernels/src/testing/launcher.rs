//! A whole routine in the interpreter.

use std::collections::HashMap;

use super::interpreter::Machine;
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

/// What a routine left, every value of which it must have written, and the kernels that it used.
pub struct Results {
    pub values: Vec<f64>,
    pub statuses: Vec<f64>,
    pub conditions: Vec<f64>,
    pub keys: Vec<KernelKey>,
}

/// Runs it on two inputs, with room for a count of results and one of statuses and condition numbers.
pub fn run(
    precision: Precision,
    inputs: [&[f64]; 2],
    [values, statuses]: [usize; 2],
    routine: impl Fn(&mut Launcher, Arrays),
) -> Results {
    let mut machine = Machine::new(precision);
    let arrays = [machine.upload(inputs[0]), machine.upload(inputs[1]), machine.allocate(values)];
    let (conditions, statuses) = (machine.allocate(statuses), machine.allocate_bytes(4 * statuses));
    let addresses = Arrays {
        input: arrays[0].bits(precision),
        second_input: arrays[1].bits(precision),
        output: arrays[2].bits(precision),
        statuses: statuses.bits(precision),
        conditions: conditions.bits(precision),
    };
    let bytes = Launcher::run(precision, 1 << 60, &mut |_, _, _| (), |launcher| routine(launcher, addresses));
    let (scratch, mut kernels) = (machine.allocate_bytes(bytes).bits(precision), HashMap::new());
    let mut launch = |key: KernelKey, blocks, arguments: crate::signal::Arguments| {
        let kernel = kernels.entry(key).or_insert_with_key(|key| key.kernel(precision));
        let ended = machine.launch_bits(kernel, blocks, &arguments[..kernel.parameters.len()]);
        assert_eq!(ended, Ok(()), "{} {arguments:?}", kernel.name);
    };
    Launcher::run(precision, scratch, &mut launch, |launcher| routine(launcher, addresses));
    let [values, statuses, conditions] = [arrays[2], statuses, conditions].map(|array| {
        machine.download(array).into_iter().map(|value| value.expect("it is written")).collect()
    });
    Results { values, statuses, conditions, keys: kernels.into_keys().collect() }
}

/// Seeded numbers from -1 to 1 that either precision holds.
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

/// Has ptxas assemble each.
pub fn assemble(keys: impl IntoIterator<Item = KernelKey>, precision: Precision) {
    let architecture = if precision == Precision::Single { "sm_120" } else { "sm_50" };
    for key in keys {
        assert_eq!(super::ptxas::assemble(&key.kernel(precision), architecture), Ok(()), "{key:?}");
    }
}

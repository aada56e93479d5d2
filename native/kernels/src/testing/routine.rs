//! A whole routine in the interpreter.

use std::collections::HashMap;

use super::interpreter::Machine;
use crate::Precision;
use crate::routine::{Part, Places, Run};

/// What a routine left, every value of which it must have written, and the kernels that it used.
pub struct Results {
    pub values: Vec<f64>,
    pub statuses: Vec<f64>,
    pub conditions: Vec<f64>,
    pub parts: Vec<Part>,
}

/// Runs it on two inputs, with room for a count of results and one of statuses and condition numbers.
pub fn run(
    precision: Precision,
    inputs: [&[f64]; 2],
    [values, statuses]: [usize; 2],
    routine: impl Fn(&mut Run, Places),
) -> Results {
    let mut machine = Machine::new(precision);
    let arrays = [machine.upload(inputs[0]), machine.upload(inputs[1]), machine.allocate(values)];
    let (conditions, statuses) = (machine.allocate(statuses), machine.allocate_bytes(4 * statuses));
    let places = Places {
        arrays: arrays.map(|array| array.bits(precision)),
        statuses: statuses.bits(precision),
        conditions: Some(conditions.bits(precision)),
    };
    let bytes = Run::follow(precision, 1 << 60, &mut |_, _, _| (), |run| routine(run, places));
    let (scratch, mut kernels) = (machine.allocate_bytes(bytes).bits(precision), HashMap::new());
    let mut launch = |part: Part, blocks, arguments: crate::signal::Arguments| {
        let kernel = kernels.entry(part).or_insert_with_key(|part| part.kernel(precision));
        let ended = machine.launch_bits(kernel, blocks, &arguments[..kernel.parameters.len()]);
        assert_eq!(ended, Ok(()), "{} {arguments:?}", kernel.name);
    };
    Run::follow(precision, scratch, &mut launch, |run| routine(run, places));
    let [values, statuses, conditions] = [arrays[2], statuses, conditions].map(|array| {
        machine.download(array).into_iter().map(|value| value.expect("it is written")).collect()
    });
    Results { values, statuses, conditions, parts: kernels.into_keys().collect() }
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
pub fn assemble(parts: impl IntoIterator<Item = Part>, precision: Precision) {
    let architecture = if precision == Precision::Single { "sm_120" } else { "sm_50" };
    for part in parts {
        assert_eq!(super::ptxas::assemble(&part.kernel(precision), architecture), Ok(()), "{part:?}");
    }
}

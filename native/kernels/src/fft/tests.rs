//! Every kind of kernel, run in the interpreter against the oracle and assembled by ptxas.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};

use super::generate;
use crate::factors::rough_part;
use crate::testing::cards::{GTX_1060, H100, RTX_5070};
use crate::testing::interpreter::{Argument, Machine, round};
use crate::testing::ptxas;
use crate::testing::reference::{Dft, Exact};
use crate::{Direction, Domain, Limits, Precision, Recipe, Transform, elementwise, planner, ptx};

/// The eight kernels of a length.
fn kinds(length: usize) -> impl Iterator<Item = (Transform, Direction)> {
    [Precision::Single, Precision::Double].into_iter().flat_map(move |precision| {
        [Domain::Complex, Domain::Real].into_iter().flat_map(move |domain| {
            [Direction::Forward, Direction::Inverse].map(|way| (Transform { domain, precision, length }, way))
        })
    })
}

fn planned(length: usize, limits: &Limits) -> impl Iterator<Item = Recipe> {
    kinds(length).filter_map(|(transform, direction)| planner::plan(transform, direction, limits).ok())
}

/// Real numbers in a row of the input and of the output.
fn row_lengths(recipe: &Recipe) -> (usize, usize) {
    let (input, output) = recipe.transform.row_bytes(recipe.direction);
    let real_bytes = recipe.transform.precision.real_bytes();
    (input / real_bytes, output / real_bytes)
}

fn random_rows(recipe: &Recipe, rows: usize) -> Vec<f64> {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    (0..rows * row_lengths(recipe).0)
        .map(|_| round(recipe.transform.precision, random.random_range(-1.0..1.0)))
        .collect()
}

fn run(recipe: &Recipe, input: &[f64], scale: f64) -> Vec<f64> {
    let (input_length, output_length) = row_lengths(recipe);
    let rows = input.len() / input_length;
    let program = generate(recipe);
    let mut machine = Machine::new(recipe.transform.precision);
    let output = machine.allocate(rows * output_length);
    let arguments = [
        machine.upload(input),
        output,
        machine.upload(&program.table),
        Argument::Int(rows as u32),
        Argument::Float(scale),
    ];
    machine
        .launch(&program.kernel, rows.div_ceil(recipe.rows), &arguments)
        .and_then(|()| machine.download(output))
        .unwrap_or_else(|fault| panic!("{fault} in {recipe:?}"))
}

/// The definition's result for one row, with the imaginary parts at zero and Nyquist ignored.
fn expected(recipe: &Recipe, dft: &Dft, row: &[f64]) -> Vec<Exact> {
    let length = recipe.transform.length;
    let pair = |k: usize| Exact::new(row[2 * k], row[2 * k + 1]);
    let point = |k: usize| match (recipe.transform.domain, recipe.direction) {
        (Domain::Complex, _) => pair(k),
        (Domain::Real, Direction::Forward) => Exact::new(row[k], 0.0),
        (Domain::Real, Direction::Inverse) if (2 * k).is_multiple_of(length) => Exact::new(row[2 * k], 0.0),
        (Domain::Real, Direction::Inverse) if 2 * k < length => pair(k),
        (Domain::Real, Direction::Inverse) => pair(length - k).conjugate(),
    };
    let mut result = dft.of(&(0..length).map(point).collect::<Vec<_>>());
    if recipe.direction == Direction::Inverse {
        result[1..].reverse();
    }
    result
}

/// Checks the accuracy bound, on enough rows to average short ones and to leave a block partly empty.
fn check(recipe: &Recipe, dft: &Dft) {
    let Transform { domain, precision, length } = recipe.transform;
    let input = random_rows(recipe, (recipe.rows + 1).max(256 / length));
    let scale = round(precision, if length == 1 { 1.0 } else { 0.7 });
    let output = run(recipe, &input, scale);

    let (input_length, output_length) = row_lengths(recipe);
    let parts = if (domain, recipe.direction) == (Domain::Real, Direction::Inverse) { 1 } else { 2 };
    let (mut error, mut norm) = (0.0, 0.0);
    for (row, result) in input.chunks(input_length).zip(output.chunks(output_length)) {
        for (exact, value) in expected(recipe, dft, row).into_iter().zip(result.chunks(parts)) {
            let exact = exact * Exact::new(scale, 0.0);
            error += exact.distance((value[0], value.get(1).copied().unwrap_or(0.0))).powi(2);
            norm += exact.distance((0.0, 0.0)).powi(2);
        }
    }
    let unit = if precision == Precision::Single { f64::from(f32::EPSILON) } else { f64::EPSILON } / 2.0;
    let (error, bound) = ((error / norm).sqrt(), 1.5 * unit * (length as f64).log2().sqrt());
    assert!(error <= bound, "error {error:e} is above {bound:e} in {recipe:?}");
}

fn check_lengths(lengths: impl IntoIterator<Item = usize>, limits: &Limits) {
    for length in lengths.into_iter().filter(|&length| rough_part(length) == 1) {
        let dft = Dft::new(length);
        let checked = planned(length, limits).map(|recipe| check(&recipe, &dft)).count();
        assert!(checked > 0, "length {length} has no kernel");
    }
}

#[test]
fn every_length_up_to_1024_is_accurate() {
    check_lengths(1..=1024, &H100);
}

#[test]
fn every_length_from_1025_to_2048_is_accurate() {
    check_lengths(1025..=2048, &H100);
}

#[test]
fn long_rows_are_accurate() {
    check_lengths([2187, 4096, 6561, 8192, 10000, 14641, 16384, 16807, 28561, 29040, 48000, 58080], &H100);
}

#[test]
fn a_small_card_is_accurate() {
    check_lengths([1, 6, 16, 100, 1001, 1920, 3072, 4096, 6144, 12288], &GTX_1060);
}

#[test]
fn prefetching_stays_inside_the_input() {
    let dft = Dft::new(360);
    planned(360, &H100).for_each(|recipe| check(&Recipe { prefetch_distance: 1, ..recipe }, &dft));
}

#[test]
fn a_nan_stays_in_its_row() {
    for recipe in [15, 64].into_iter().flat_map(|length| planned(length, &H100)) {
        let (input_length, output_length) = row_lengths(&recipe);
        let mut input = random_rows(&recipe, 3);
        input[input_length] = f64::NAN;
        let output = run(&recipe, &input, 1.0);
        let spoiled: Vec<bool> =
            output.chunks(output_length).map(|row| row.iter().any(|v| v.is_nan())).collect();
        assert_eq!(spoiled, [false, true, false], "{recipe:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    /// Another card makes the model choose otherwise, so every candidate has to be right.
    #[test]
    fn any_candidate_is_accurate(from in 1..3000usize, kind in 0..8usize, choice: prop::sample::Index) {
        let length = (from..).find(|&length| rough_part(length) == 1).unwrap();
        let (transform, direction) = kinds(length).nth(kind).unwrap();
        let candidates = planner::candidates(transform, direction, &H100, 500).unwrap();
        check(choice.get(&candidates), &Dft::new(length));
    }
}

#[test]
fn ptxas_assembles_every_kind_for_old_and_new_cards() {
    for (limits, architecture) in [(GTX_1060, "sm_50"), (H100, "sm_90"), (RTX_5070, "sm_120")] {
        let recipes = [1, 2, 105, 2000, 8192].into_iter().flat_map(|length| planned(length, &limits));
        let helpers = kinds(6)
            .flat_map(|(kind, _)| [elementwise::scale(kind.precision), elementwise::clean_bins(kind)]);
        for kernel in recipes.map(|recipe| generate(&recipe).kernel).chain(helpers) {
            assert_eq!(ptxas::assemble(&kernel, architecture), Ok(()), "{} for {architecture}", kernel.name);
        }
    }
}

#[test]
fn ptxas_refuses_a_broken_kernel() {
    let mut kernel = elementwise::scale(Precision::Single);
    kernel.parameters.pop();
    assert!(ptxas::assemble(&kernel, "sm_90").is_err_and(|message| message.contains("parameter3")));
}

#[test]
fn a_small_kernel_reads_as_expected() {
    let recipe = Recipe {
        transform: Transform { domain: Domain::Complex, precision: Precision::Single, length: 4 },
        direction: Direction::Forward,
        radices: vec![2, 2],
        lanes: 2,
        rows: 1,
        exchanges: vec![crate::Exchange { padding: 1, row_stride: 6 }],
        resident_blocks: 1,
        prefetch_distance: 0,
    };
    insta::assert_snapshot!(ptx::write(&generate(&recipe).kernel));
}

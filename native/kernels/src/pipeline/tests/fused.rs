//! Fused programs in the interpreter, against a naive evaluation of each node.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::naive::{Array, ITEMS, NaiveGraph};
use super::{BYTE, SHORT, interpreted};
use crate::Precision::{Double, Single};
use crate::graph::{Binary, Unary};
use crate::pipeline::Program;
use crate::testing::gpus::{H100, TINY};
use crate::testing::ptxas;
use crate::{Domain, Limits, fft, planner};

/// Checks the fused program for `result`, and returns it.
pub(super) fn check(naive: &NaiveGraph, result: &Array, limits: &Limits) -> Program {
    check_outputs(naive, &[result], 0.0, limits)
}

/// An error is relative to the energy of its output, or to `min_energy` if the output cancels to less than that.
fn check_outputs(naive: &NaiveGraph, results: &[&Array], min_energy: f64, limits: &Limits) -> Program {
    let program =
        Program::fused(&naive.graph, &Vec::from_iter(results.iter().map(|result| result.id)), limits);
    let outputs = interpreted::run(&program, limits, naive.precision, ITEMS, &naive.inputs, &naive.constants);
    for (actual, result) in outputs.iter().zip(results) {
        let parts = 1 + usize::from(result.is_complex);
        let expected =
            Vec::from_iter(result.items.iter().flatten().flat_map(|z| [z.re, z.im].into_iter().take(parts)));
        assert_eq!(actual.len(), expected.len());
        let error: f64 = actual.iter().zip(&expected).map(|(a, b)| (a - b).powi(2)).sum();
        let size = expected.iter().map(|value| value * value).sum::<f64>().max(min_energy);
        let limit = if naive.precision == Single { 1e-4 } else { 1e-12 };
        assert!(
            (error / size).sqrt() < limit,
            "error {error:e} of {size:e} in {}",
            program.describe(|_| String::new())
        );
    }
    program
}

/// The count of a program's kernels, each of which must assemble.
pub(super) fn kernel_count(program: &Program, limits: &Limits) -> usize {
    let plans = program
        .transforms
        .iter()
        .flat_map(|transform| planner::plan(&transform.problem, 1 << 20, limits).kernels);
    let kernels = plans
        .map(|plan| fft::generate(&plan).kernel)
        .chain(program.kernels.iter().map(|map| map.kernel.clone()));
    kernels.inspect(|kernel| assert_eq!(ptxas::assemble(kernel, "sm_50"), Ok(()))).count()
}

#[test]
fn integer_lines_with_a_window_and_sliced_magnitudes_are_one_kernel() {
    let naive = &mut NaiveGraph::new(Single);
    let samples = naive.input(SHORT, &[256], 256);
    let window = naive.constant(false, &[256]);
    let windowed = naive.combine(Binary::Multiply, &samples, &window);
    let bins = naive.fourier(&windowed, Domain::Real, false, &[0], 0);
    let kept = naive.slice(&bins, 0, 0, 128, 1);
    let magnitudes = naive.unary(Unary::Abs, &kept);
    assert_eq!(kernel_count(&check(naive, &magnitudes, &H100), &H100), 1);
}

#[test]
fn a_filter_takes_fewer_kernels_the_more_of_an_item_a_block_holds() {
    let with_shared = |shared_per_block| Limits { shared_per_block, ..H100 };
    for (domain, dimensions, limits, kernels) in [
        (Domain::Complex, &[16, 24][..], H100, 1),
        (Domain::Real, &[6, 8, 20], H100, 1),
        (Domain::Real, &[120], H100, 1),
        (Domain::Real, &[24, 16, 20], with_shared(16 << 10), 3),
        (Domain::Complex, &[48, 64], with_shared(16 << 10), 3),
        (Domain::Complex, &[1024], TINY, 3),
    ] {
        let naive = &mut NaiveGraph::new(Single);
        let axes = &Vec::from_iter(0..dimensions.len());
        let samples =
            naive.input(naive.floating(domain == Domain::Complex), dimensions, dimensions.iter().product());
        let bins = naive.fourier(&samples, domain, false, axes, 0);
        let gains = naive.constant(true, &bins.dimensions);
        let product = naive.combine(Binary::Multiply, &bins, &gains);
        let filtered = naive.fourier(&product, domain, true, axes, dimensions[axes.len() - 1]);
        let magnitudes = naive.unary(Unary::Abs, &filtered);
        assert_eq!(kernel_count(&check(naive, &magnitudes, &limits), &limits), kernels, "{dimensions:?}");
    }
}

#[test]
fn the_correlation_of_two_images_and_its_sums_are_one_kernel() {
    for size in [6, 32] {
        let naive = &mut NaiveGraph::new(Single);
        let [first, second] = [0, 1].map(|_| {
            let image = naive.input(BYTE, &[size, size], size * size);
            naive.fourier(&image, Domain::Real, false, &[0, 1], 0)
        });
        let conjugate = naive.unary(Unary::Conjugate, &second);
        let product = naive.combine(Binary::Multiply, &first, &conjugate);
        let correlation = naive.fourier(&product, Domain::Real, true, &[0, 1], size);
        let rows = naive.reshape(&correlation, &[2, size * size / 2]);
        let sums = naive.sum(&rows, 1);
        assert_eq!(kernel_count(&check(naive, &sums, &H100), &H100), 1);
    }
}

#[test]
fn transforms_that_write_separate_outputs_can_share_a_kernel() {
    let kernel_counts = [8, 16, 24, 32, 48, 64, 128].map(|length| {
        let naive = &mut NaiveGraph::new(Single);
        let samples = naive.input(naive.floating(false), &[length], length);
        let bins = naive.fourier(&samples, Domain::Real, false, &[0], 0);
        let coefficients = naive.cosine(&samples, 0);
        let points = naive.input(naive.floating(true), &[length], length);
        let spectrum = naive.fourier(&points, Domain::Complex, false, &[0], 0);
        let gains = naive.constant(true, &[length]);
        let product = naive.combine(Binary::Multiply, &spectrum, &gains);
        let rolled = naive.roll(&product, 0, 1);
        let filtered = naive.fourier(&rolled, Domain::Complex, true, &[0], 0);
        kernel_count(&check_outputs(naive, &[&bins, &coefficients, &filtered], 0.0, &H100), &H100)
    });
    assert!(kernel_counts.contains(&1), "{kernel_counts:?}");
}

#[test]
fn a_real_inverse_shares_its_kernel_with_the_next_forward_transform() {
    let naive = &mut NaiveGraph::new(Double);
    let bins = naive.input(naive.floating(true), &[3, 65], 3 * 65);
    let weights = naive.input(BYTE, &[3, 128], 3 * 128);
    let samples = naive.fourier(&bins, Domain::Real, true, &[1], 128);
    let weighted = naive.combine(Binary::Multiply, &samples, &weights);
    let result = naive.fourier(&weighted, Domain::Real, false, &[1], 0);
    assert_eq!(kernel_count(&check(naive, &result, &H100), &H100), 1);
}

#[test]
fn a_filter_bank_sums_its_taps_as_it_loads() {
    let naive = &mut NaiveGraph::new(Single);
    let frames = naive.input(naive.floating(true), &[8, 64], 64);
    let prototype = naive.constant(false, &[8, 64]);
    let products = naive.combine(Binary::Multiply, &frames, &prototype);
    let sums = naive.sum(&products, 0);
    let channels = naive.fourier(&sums, Domain::Complex, false, &[1], 0);
    assert_eq!(kernel_count(&check(naive, &channels, &H100), &H100), 1);
}

#[test]
fn an_expression_that_is_too_long_is_not_fused() {
    let naive = &mut NaiveGraph::new(Single);
    let mut x = naive.input(naive.floating(true), &[32], 32);
    let offset = naive.constant(true, &[32]);
    for _ in 0..8 {
        let sum = naive.combine(Binary::Add, &x, &offset);
        x = naive.unary(Unary::Abs, &sum);
    }
    let bins = naive.fourier(&x, Domain::Real, false, &[0], 0);
    assert!(check(naive, &bins, &H100).describe(|_| String::new()).contains("Abs into 32 values"));
}

/// The next node of a random graph, from the `earlier` ones. The `choices` are arbitrary numbers.
fn random_node(naive: &mut NaiveGraph, earlier: &[Array], choices: [usize; 4]) -> Array {
    let [kind, axis, first, second] = choices;
    let x = earlier.last().expect("a graph starts with an input");
    let rank = x.dimensions.len();
    // Staying on the last or the first axis often puts two transforms of the same lines next to each other.
    let axis = [rank - 1, rank - 1, 0, axis / 4 % rank][axis % 4];
    let count = x.dimensions[axis];
    let operation = if first % 2 == 0 { Binary::Add } else { Binary::Multiply };
    let other_axes = (0..rank).filter(|&other| other != axis && first >> other & 3 == 0);
    let axes = &Vec::from_iter(other_axes.chain([axis]));
    match kind % 16 {
        0..3 if !x.is_complex => naive.fourier(x, Domain::Real, false, axes, 0),
        0..2 if (2..300).contains(&count) => {
            naive.fourier(x, Domain::Real, true, axes, 2 * count - 2 + second % 4 / 3)
        }
        3 if !x.is_complex => naive.cosine(x, axis),
        0..5 => naive.fourier(x, Domain::Complex, second % 2 == 0, axes, 0),
        5 | 6 => {
            let kept = |(axis, &count): (usize, &usize)| if second >> axis & 3 == 0 { 1 } else { count };
            let constant =
                naive.constant(x.is_complex, &Vec::from_iter(x.dimensions.iter().enumerate().map(kept)));
            let transformed = (x.is_complex && second % 5 == 0)
                .then(|| naive.fourier(&constant, Domain::Complex, false, axes, 0));
            naive.combine(operation, x, &transformed.unwrap_or(constant))
        }
        7 => {
            let matching = Vec::from_iter(earlier.iter().filter(|other| other.dimensions == x.dimensions));
            naive.combine(operation, x, matching[second % matching.len()])
        }
        8 => {
            let other = naive.input(SHORT, &x.dimensions, x.items[0].len());
            naive.combine(operation, &other, x)
        }
        9 => naive.unary(if first % 2 == 0 { Unary::Abs } else { Unary::Conjugate }, x),
        10 => {
            let step = [1, 1, 2, -1, -3][first % 5];
            let skipped = second % 3 % count;
            let start = if step < 0 { count - 1 - skipped } else { skipped };
            naive.slice(x, axis, start, (count - skipped).div_ceil(isize::unsigned_abs(step)), step)
        }
        11 => naive.roll(x, axis, first % count),
        12 => naive.pad_with_zeros(x, axis, first % 3, second % 4),
        13 => naive.swap_axes(x, axis, first % rank),
        14 if rank > 1 && count < 10 => naive.sum(x, axis),
        _ => naive.reshape(x, &Vec::from_iter(x.dimensions.iter().rev().copied())),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(18),
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_fused_graph_matches_its_naive_evaluation(
        precision in select(vec![Single, Double]),
        limits in select(vec![H100, TINY]),
        dimensions in select(vec![
            vec![2], vec![37], vec![64], vec![74], vec![105], vec![360], vec![1, 16], vec![4, 33], vec![12, 10],
            vec![41, 2], vec![2, 288], vec![270, 3], vec![3, 4, 6], vec![6, 130], vec![2, 3, 67], vec![5, 1, 8],
        ]),
        input_type in 0..4usize,
        overlaps in prop::bool::weighted(0.2),
        steps in prop::collection::vec(prop::array::uniform4(0..1000usize), 1..9),
        other_output in 0..8usize,
    ) {
        let naive = &mut NaiveGraph::new(precision);
        let element = [BYTE, SHORT, naive.floating(false), naive.floating(true)][input_type];
        let volume: usize = dimensions.iter().product();
        let mut arrays = vec![naive.input(element, &dimensions, if overlaps { volume.div_ceil(2) } else { volume })];
        for choices in steps {
            arrays.push(random_node(naive, &arrays, choices));
        }
        let last = &arrays[arrays.len() - 1];
        let other = arrays[1..].get(other_output).filter(|other| other.id != last.id);
        let energy = |array: &Array| array.items.iter().flatten().map(|z| z.norm_sqr()).sum::<f64>();
        let min_energy = arrays.iter().map(|array| 1e-4 * energy(array)).fold(1.0, f64::max);
        check_outputs(naive, &Vec::from_iter(other.into_iter().chain([last])), min_energy, &limits);
    }
}

//! Coarsened and conditional map kernels in the interpreter.

use super::fused::{check, kernel_count};
use super::interpreted::{self, Numbers};
use super::naive::NaiveGraph;
use crate::Precision::{Double, Single};
use crate::graph::{Binary, ElementType, Graph, TransformNode, Unary};
use crate::pipeline::Program;
use crate::testing::gpus::H100;
use crate::{Direction, Domain, Limits, TransformKind, View};

/// An imaginary GPU that a few hundred threads fill, so that short maps are coarsened.
const NARROW: Limits = Limits { multiprocessors: 1, threads_per_multiprocessor: 256, ..H100 };

fn description(program: &Program) -> String {
    program.describe(|_| String::new())
}

#[test]
fn a_coarsened_map_writes_each_element_of_lines_of_any_length() {
    for (precision, length) in [(Single, 512), (Single, 513), (Double, 639), (Single, 1001)] {
        let naive = &mut NaiveGraph::new(precision);
        let samples = naive.input(naive.floating(true), &[2, length], 2 * length);
        let gains = naive.constant(false, &[1, length]);
        let rolled = naive.roll(&samples, 1, 37);
        let product = naive.combine(Binary::Multiply, &rolled, &gains);
        let program = check(naive, &product, &NARROW);
        assert!(description(&program).ends_with("4 in each thread"), "{}", description(&program));
        assert_eq!(kernel_count(&program, &NARROW), 1);
    }
}

#[test]
fn the_sliding_sums_of_a_thread_share_their_loads() {
    for (hop, terms, positions) in [(8, 8, 700), (13, 5, 1000), (40, 8, 1283)] {
        let naive = &mut NaiveGraph::new(Single);
        let length = positions + (terms - 1) * hop;
        let rows = naive.input(naive.floating(false), &[2, length], 2 * length);
        let frames = naive.frames(&rows, positions, hop);
        let sums = naive.sum(&frames, 1);
        let program = check(naive, &sums, &NARROW);
        assert_eq!(program.kernels[0].kernel.loaded_bytes(), (8 + terms - 1) * size_of::<f32>());
    }
}

/// The first item has no NaN and is a slice of its own. Its marks would all be true, so it shows that they are skipped.
#[test]
fn marks_are_written_only_in_a_slice_that_has_a_non_finite_sample() {
    const LENGTH: usize = 64;
    let real = ElementType::Real(Single);
    // Many sines keep the flag's node out of the transform's kernel.
    for sines in [0, 4] {
        let mut graph = Graph::default();
        let samples = graph.input(real, View::dense(&[LENGTH]));
        let finite = graph.zero_if_not_finite(samples);
        let shaped = (0..sines).fold(finite, |x, _| graph.unary(Unary::Sin, x));
        let forward = TransformKind::Fourier(Domain::Real, Direction::Forward);
        let restored = [false, true].into_iter().fold(shaped, |x, is_inverse| {
            graph.transform(x, TransformNode { forward, is_inverse, axes: vec![0] }, LENGTH)
        });
        let is_number = graph.binary(Binary::Equal, samples, samples);
        let result = graph.where_not_finite(is_number, restored);
        let program = Program::fused(&graph, &[result], &H100);
        assert_eq!(kernel_count(&program, &H100), 3 + usize::from(sines > 0), "{}", description(&program));

        let mut values = vec![0.5; 2 * LENGTH];
        values[LENGTH + 9] = f64::NAN;
        let results =
            &interpreted::run(&program, &H100, Single, 2, &[Numbers { element: real, values }], &[])[0];
        let level = (0..sines).fold(0.5, |x, _| f64::sin(x));
        assert!(results[..LENGTH].iter().all(|result| (result - level).abs() < 1e-6));
        let unmarked = Vec::from_iter((0..LENGTH).filter(|index| !results[LENGTH + index].is_nan()));
        assert_eq!(unmarked, [9]);
    }
}

//! The C# tests compare whole pipelines with NumPy. These check what only the interpreter and `ptxas` can.

mod fused;
mod gpu_maps;
mod interpreted;
mod naive;

use super::*;
use crate::Precision::{Double, Single};
use crate::View;
use crate::graph::*;
use crate::testing::gpus::H100;
use crate::testing::interpreter::{Argument, Interpreter};
use crate::testing::ptxas;

const BYTE: ElementType = ElementType::Integer { bytes: 1, is_signed: false };
const SHORT: ElementType = ElementType::Integer { bytes: 2, is_signed: true };

#[test]
fn a_kernel_that_mixes_types_and_views_stays_within_its_arrays() {
    let mut graph = Graph::default();
    let samples = graph.input(SHORT, View::dense(&[3]));
    let padded = graph.pad(samples, 0, 2, 7, PadMode::Reflect);
    let wide = graph.cast(padded, ElementType::Real(Double));
    let magnitude = graph.unary(Unary::Abs, wide);
    let level = graph.unary(Unary::Log10, magnitude);
    let narrow = graph.cast(level, ElementType::Real(Single));
    let gain = graph.literal(ElementType::Real(Single), 70.0, 0.0);
    let scaled = graph.binary(Binary::Multiply, narrow, gain);
    let pixels = graph.cast(scaled, BYTE);
    let program = Program::new(&graph, &[pixels]).unwrap();
    let [MapKernel { kernel, .. }] = &program.kernels[..] else { panic!("the graph is one kernel") };

    let mut gpu = Interpreter::new(Single);
    let bits = [10i16, -100, 10_000, 0, 1000, -1].map(|sample| Some(sample.cast_unsigned().into()));
    let input = gpu.allocate_typed(2, bits.into_iter());
    let output = gpu.allocate_typed(1, [None; 14].into_iter());
    gpu.launch(kernel, 1, &[Argument::Int(14), output, input]).unwrap();
    let expected = [255, 140, 70, 140, 255, 140, 70, 0, 210, 0, 210, 0, 210, 0];
    assert_eq!(gpu.download(output), expected.map(|pixel| Some(f64::from(pixel))));
}

#[test]
fn single_precision_logarithms_are_within_one_unit_in_the_last_place() {
    let powers_of_ten = (0..=10).map(|exponent| 10f32.powi(exponent));
    let everywhere = (1..f32::INFINITY.to_bits()).step_by(100_003);
    let near_one = (0.5f32.to_bits()..2f32.to_bits()).step_by(211);
    let samples =
        Vec::from_iter(powers_of_ten.chain(everywhere.chain(near_one).map(f32::from_bits)).map(f64::from));
    for (operation, definition) in [(Unary::Log, f64::ln as fn(f64) -> f64), (Unary::Log10, f64::log10)] {
        let mut graph = Graph::default();
        let input = graph.input(ElementType::Real(Single), View::dense(&[]));
        let output = graph.unary(operation, input);
        let inputs = [interpreted::Numbers { element: ElementType::Real(Single), values: samples.clone() }];
        let results = &interpreted::run(
            &Program::new(&graph, &[output]).unwrap(),
            &H100,
            Single,
            samples.len(),
            &inputs,
            &[],
        )[0];
        for (&x, &result) in samples.iter().zip(results) {
            let size = definition(x).abs() as f32;
            assert!(
                (result - definition(x)).abs() < f64::from(size.next_up() - size),
                "{operation:?} of {x} is {result}"
            );
        }
        assert!(operation == Unary::Log || (0..=10).all(|exponent| results[exponent] == exponent as f64));
    }
}

#[test]
fn every_kind_of_node_assembles() {
    use Binary::*;
    use Unary::*;
    for (precision, other) in [(Single, Double), (Double, Single)] {
        let mut graph = Graph::default();
        let types = [ElementType::Real(precision), ElementType::Complex(precision), ElementType::INT];
        let [real, complex, integer] = types.map(|element| graph.input(element, View::dense(&[3, 10])));
        let mut outputs = vec![graph.unary(Floor, real)];
        for x in [real, complex] {
            let parameter = graph.parameter(0, graph.element(x));
            let unary = [Negate, Abs, AbsSquared, Sqrt, Exp, Log, Log10, Sin, Cos, Phase, Conjugate];
            outputs.extend(unary.map(|operation| graph.unary(operation, x)));
            outputs.extend(
                [Add, Multiply, Divide, Pow, Equal].map(|operation| graph.binary(operation, x, parameter)),
            );
            outputs.extend([graph.sum_items(x), graph.overlap_add(x, 4), graph.take(x, integer)]);
            outputs.push(graph.interpolate(x, real, PadMode::Symmetric));
        }
        outputs.extend(
            [Divide, Remainder, Minimum, LessOrEqual]
                .map(|operation| graph.binary(operation, integer, integer)),
        );
        outputs.push(graph.reduce(Reduction::ArgMax, real, &[0, 1]));
        for element in [BYTE, SHORT, ElementType::Half, ElementType::Real(other), ElementType::Bool] {
            let input = graph.input(element, View::dense(&[5]));
            outputs.extend([input, graph.cast(input, ElementType::Real(precision))]);
            outputs.extend((element != ElementType::Bool).then(|| graph.cast(real, element)));
        }
        for MapKernel { kernel, .. } in Program::new(&graph, &outputs).unwrap().kernels {
            for architecture in ["sm_50", "sm_90"] {
                assert_eq!(ptxas::assemble(&kernel, architecture), Ok(()));
            }
        }
    }
}

#[test]
fn a_long_chain_reuses_its_scratch() {
    let mut graph = Graph::default();
    let input = graph.input(ElementType::Real(Single), View::dense(&[1000]));
    let chain = (0..200).fold(input, |x, _| graph.unary(Unary::Sin, x));
    let output = graph.cast(chain, BYTE);
    let program = Program::new(&graph, &[output]).unwrap();
    assert!(program.kernels.len() > 10);
    assert_eq!(program.item_bytes(false), 4000);
}

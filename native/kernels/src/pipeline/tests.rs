//! The C# tests compare whole pipelines with NumPy. These check what only the interpreter and `ptxas` can.

use super::*;
use crate::Precision::{Double, Single};
use crate::View;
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
    assert_eq!(program.item_bytes, 4000);
}

//! The kernels in the interpreter, on values with simple known results, and through ptxas.

use super::*;
use crate::ir::Space;
use crate::testing::interpreter::Interpreter;
use crate::testing::ptxas;
use crate::{Domain, Transform};

const LINE: Transform = Transform { domain: Domain::Real, precision: Precision::Double, length: 4 };

/// Runs a kernel. `launches` gets the addresses of the inputs, then of the results, then of a spare array of the
/// results' size.
fn run(
    kernel: &Kernel,
    inputs: &[&[f64]],
    results: usize,
    launches: impl Fn(&[u64]) -> Vec<Arguments>,
) -> Vec<f64> {
    let mut interpreter = Interpreter::new(kernel.precision);
    let mut arrays: Vec<_> = inputs.iter().map(|values| interpreter.upload(values)).collect();
    arrays.extend([interpreter.allocate(results), interpreter.allocate(results)]);
    for arguments in launches(&Vec::from_iter(arrays.iter().map(|array| array.bits(kernel.precision)))) {
        interpreter.launch_bits(kernel, blocks(&arguments), &arguments[..kernel.parameters.len()]).unwrap();
    }
    interpreter
        .download(arrays[if results == 0 { 0 } else { inputs.len() }])
        .into_iter()
        .map(Option::unwrap)
        .collect()
}

#[test]
fn a_sum_reduces_overlapping_runs_within_the_signal_and_adds_its_carry() {
    let numbers: Vec<f64> = (0..12).map(|power| f64::from(1 << power)).collect();
    let sums = run(&Sum::kernel(Precision::Single), &[&numbers, &[0.5; 8]], 8, |addresses| {
        let shape = Sum {
            channels: Strided { count: 2, stride: 6 },
            runs: Strided { count: 2, stride: 2 },
            signal_start: 1,
            signal_end: 6,
            ..Sum::of_rows(addresses[0], addresses[2], 0, 5, 2)
        };
        vec![Sum { carry: Some(addresses[1]), ..shape }.arguments()]
    });
    assert_eq!(sums, [20.5, 10.5, 20.5, 40.5, 1280.5, 640.5, 1280.5, 2560.5]);
}

#[test]
fn every_spectrum_is_multiplied_by_the_same_filter() {
    let product = |addresses: &[u64]| {
        vec![Multiply { spectra: addresses[0], filter: addresses[1], count: 2, bins: 1 }.arguments()]
    };
    assert_eq!(
        run(&Multiply::kernel(Precision::Double), &[&[1.0, 2.0, 3.0, 0.0], &[0.0, 1.0]], 0, product),
        [-2.0, 1.0, 0.0, 3.0]
    );
}

#[test]
fn cross_spectra_and_coherence_match_known_values() {
    let x = [1.0, 0.0].repeat(6);
    let y = [[0.0, 2.0].repeat(3), [2.0, 0.0].repeat(3)].concat();
    let cross = |addresses: &[u64]| {
        vec![
            Cross {
                x: addresses[0],
                y: addresses[1],
                output: addresses[2],
                is_x_shared: false,
                channels: 1,
                length: 6,
                width: 3,
            }
            .arguments(),
        ]
    };
    assert_eq!(run(&Cross::kernel(LINE), &[&x, &y], 6, cross), [1.0, 1.0, 2.0, 2.0, 1.0, 1.0]);

    // The squares of these bins are out of range.
    let [x, y] =
        [(x, 1e-200), (y, 1e200)].map(|(bins, scale)| Vec::from_iter(bins.iter().map(|part| part * scale)));
    let partials = run(&Coherence::first_kernel(LINE.precision), &[&x, &y], 12, cross);
    let merge = |addresses: &[u64]| {
        let input = addresses[0];
        let output = addresses[1];
        vec![
            Coherence {
                input,
                output,
                transfer: None,
                carry: None,
                channels: 1,
                length: 3,
                width: 3,
                is_last: true,
            }
            .arguments(),
        ]
    };
    let coherences = run(&Coherence::kernel(LINE.precision), &[&partials], 3, merge);
    assert!(coherences.iter().all(|coherence| (coherence - 0.5).abs() < 1e-15), "{coherences:?}");
}

#[test]
fn a_dilation_marks_the_outputs_that_a_nan_affects_only_when_the_flag_is_set() {
    let kernel = Dilation::kernel(Precision::Single);
    let mut samples = [1.0; 700];
    samples[0] = f64::NAN;
    samples[600] = f64::INFINITY;
    for (flag, is_circular, expected) in [
        (0.0, false, &[][..]),
        (1.0, false, &[0, 1, 599, 600, 601]),
        (1.0, true, &[0, 1, 599, 600, 601, 699]),
    ] {
        let mut interpreter = Interpreter::new(kernel.precision);
        let arrays =
            [interpreter.upload(&[flag]), interpreter.upload(&samples), interpreter.upload(&[2.0; 700])];
        let [flag, input, output] = arrays.map(|array| array.bits(kernel.precision));
        let [input, output] =
            [input, output].map(|address| Mask { address, pitch: 0, length: 700, parts: 1 });
        let dilation = Dilation {
            flag,
            input,
            output,
            channels: 1,
            lead: 1,
            is_circular,
            step: 1,
            last: 2,
            is_result: true,
        };
        let mut arguments = dilation.arguments();
        // With a stride of two blocks, the first block runs two iterations of the loop.
        arguments[11] = 2;
        interpreter.launch_bits(&kernel, 2, &arguments[..kernel.parameters.len()]).unwrap();
        let results = interpreter.download(arrays[2]);
        assert_eq!(Vec::from_iter((0..700).filter(|&at| results[at] != Some(2.0))), expected);
    }
}

#[test]
fn windowed_frames_add_up_to_their_signal_in_one_launch_or_several() {
    for (segment, hop) in [(4, 3), (70, 1)] {
        let window: Vec<f64> = (0..segment).map(|n| (1 + n % 2) as f64).collect();
        let frames: Vec<f64> = (0..50 * segment)
            .map(|at| window[at % segment] * (at / segment * hop + at % segment) as f64)
            .collect();
        let samples = run(
            &OverlapAdd::kernel(Precision::Double, false, segment, hop),
            &[&frames, &window],
            100,
            |addresses| {
                let frames = addresses[0];
                let window = addresses[1];
                let output = addresses[2];
                let weights = addresses[3];
                let launch = |launch| OverlapAdd {
                    frames,
                    window,
                    output,
                    weights,
                    channels: 1,
                    frame_count: 50,
                    sample_count: 100,
                    origin: 2,
                    launch,
                };
                (0..OverlapAdd::launches(segment, hop)).map(|number| launch(number).arguments()).collect()
            },
        );
        assert_eq!(samples, Vec::from_iter((2..102).map(f64::from)));
    }
}

fn logarithm(precision: Precision) -> Kernel {
    per_result_kernel("logarithm", precision, |code, number, in_bounds| {
        let array = code.pointer_parameter(Space::Global);
        let pointer = code.advance(array, number, precision.real_bytes());
        let [x] = code.load(pointer, in_bounds);
        let result = code.logarithm(x, 1.0);
        code.store(pointer, &[result], in_bounds);
    })
}

#[test]
fn the_logarithm_is_right_over_the_whole_range() {
    for (precision, unit, decades) in
        [(Precision::Single, f64::from(f32::EPSILON), 37), (Precision::Double, f64::EPSILON, 307)]
    {
        let spread = (-10 * decades..=10 * decades).map(|step| 10f64.powf(f64::from(step) / 10.0));
        let values: Vec<f64> =
            [f64::NAN, f64::INFINITY, precision.min_normal()].into_iter().chain(spread).collect();
        let results = run(&logarithm(precision), &[&values], 0, |addresses| {
            vec![arguments(values.len(), &addresses[..1], &[], &[])]
        });
        assert!(results[0].is_nan() && results[1] == f64::INFINITY);
        for (value, result) in values.iter().zip(results).skip(2) {
            let exact = value.ln();
            assert!(
                (result - exact).abs() <= 2.0 * unit * exact.abs().max(1.0),
                "ln {value} is not {result}"
            );
        }
    }
}

#[test]
fn ptxas_assembles_every_kernel() {
    for (precision, architecture) in [(Precision::Single, "sm_120"), (Precision::Double, "sm_50")] {
        let line = Transform { precision, ..LINE };
        let overlap_add = OverlapAdd::kernel(precision, true, 70, 1);
        let deviations = Sum::deviations_kernel(precision, Detrending { segment: 100 }, 2);
        let simple = [
            Sum::kernel,
            Multiply::kernel,
            Coherence::first_kernel,
            Coherence::kernel,
            Dilation::kernel,
            logarithm,
        ]
        .map(|kernel| kernel(precision));
        for kernel in simple.into_iter().chain([Cross::kernel(line), overlap_add, deviations]) {
            assert_eq!(ptxas::assemble(&kernel, architecture), Ok(()), "{}", kernel.name);
        }
    }
}

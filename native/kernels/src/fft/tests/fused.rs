//! Fused steps on the frames of two channels, against their definitions.

use rustfft::num_complex::Complex64;

use super::PRECISIONS;
use crate::signal::{BinFormat, Detrending, Filter, FrameSums, SpectrumSteps, StepArguments, headroom};
use crate::testing::accuracy;
use crate::testing::gpus::{H100, TINY};
use crate::testing::interpreter::{Argument, Interpreter, round};
use crate::{
    Direction, Domain, Frames, Framing, FusedArguments, Fusion, InOut, Limits, Precision, Problem, Transform,
    TransformKind, planner,
};

const CHANNELS: usize = 2;
const FRAMES: usize = 5;

/// A fused problem. One that has no `steps` is a filter.
pub(super) struct Case {
    pub problem: Problem,
    steps: Option<SpectrumSteps>,
}

/// Cases that combine each fused step with each kind of line, in rotation.
pub(super) fn cases() -> Vec<Case> {
    let bin_formats =
        [BinFormat::Power, BinFormat::Complex, BinFormat::Decibels, BinFormat::Magnitude, BinFormat::Power];
    let analysis = |case: usize| {
        let length = [1, 6, 45, 64, 74, 127, 512, 1156, 2048][case % 9];
        let bin_format = bin_formats[case % 5];
        let domain = if case % 4 == 3 { Domain::Complex } else { Domain::Real };
        let precision = PRECISIONS[case / 9 % 2];
        let segment = length - case % 2 * (length / 3);
        let bins = Transform { domain, precision, length }.bins();
        let mut problem = Problem::dense(
            TransformKind::Fourier(domain, Direction::Forward),
            precision,
            &[length],
            InOut::new(&[segment], &[bins]),
        );
        problem.input.distance = segment.div_ceil(4);
        let steps = SpectrumSteps {
            is_detrended: case % 11 < 7 && segment > 6,
            bin_format,
            halves_ends: domain == Domain::Real && bin_format != BinFormat::Complex,
        };
        let sums =
            if length > 1000 && !case.is_multiple_of(5) { FrameSums::Stored } else { FrameSums::InBlock };
        problem.fusion = Fusion {
            framing: InOut::new(if case % 7 < 2 { Framing::Clipped } else { Framing::Inside }, Framing::None),
            is_summed: case.is_multiple_of(5),
            ..steps.fusion(&problem, sums)
        };
        Case { problem, steps: Some(steps) }
    };
    let filter = |case: usize| {
        let length = [4, 60, 256, 600, 1184][case % 5];
        let is_complex = case.is_multiple_of(2);
        let hop = length * 3 / 4;
        let kind = TransformKind::Fourier(Domain::Complex, Direction::Forward);
        let second_frame_offset = (!is_complex).then_some(hop);
        let more = second_frame_offset.unwrap_or(0);
        let mut problem = Problem::dense(
            kind,
            PRECISIONS[case / 10],
            &[length],
            InOut::new(&[length + more], &[hop + more]),
        );
        problem.input.distance = hop + more;
        let filter = Filter {
            is_complex: InOut::both(is_complex),
            zeroes_non_finite: false,
            framing: InOut::both(Framing::Clipped),
            second_frame_offset,
        };
        problem.fusion = filter.fusion(&problem);
        Case { problem, steps: None }
    };
    (0..72).map(analysis).chain((0..20).map(filter)).collect()
}

fn dft(values: &[Complex64], length: usize, sign: f64) -> Vec<Complex64> {
    let roots: Vec<Complex64> = (0..length)
        .map(|k| Complex64::cis(sign * std::f64::consts::TAU * k as f64 / length as f64))
        .collect();
    (0..length)
        .map(|k| values.iter().enumerate().map(|(n, value)| value * roots[k * n % length]).sum())
        .collect()
}

/// The expected output for one frame.
fn definition(Case { problem, steps }: &Case, frame: &[Complex64], constants: &[f64]) -> Vec<Complex64> {
    let length = problem.axes[0].length;
    let Some(steps) = steps else {
        let second_frame_offset = problem.fusion.second_frame_offset;
        let hop = second_frame_offset.unwrap_or(problem.output.distance);
        let line: Vec<_> = (0..length)
            .map(|n| {
                frame[n] + second_frame_offset.map_or(Complex64::ZERO, |hop| Complex64::I * frame[n + hop])
            })
            .collect();
        let gains = constants.chunks(2).map(|parts| Complex64::new(parts[0], parts[1]));
        let back = dft(
            &Vec::from_iter(dft(&line, length, -1.0).into_iter().zip(gains).map(|(bin, gain)| bin * gain)),
            length,
            1.0,
        );
        let second = back[..second_frame_offset.unwrap_or(0)].iter().map(|value| value.im.into());
        return back[..hop].iter().copied().chain(second).collect();
    };
    let mean = if steps.is_detrended {
        frame.iter().sum::<Complex64>() / frame.len() as f64
    } else {
        Complex64::ZERO
    };
    let factor = if steps.is_detrended { headroom(frame.len()) } else { 1.0 };
    let windowed: Vec<_> =
        frame.iter().zip(constants).map(|(sample, weight)| (sample - mean) * factor * weight).collect();
    let read = |(k, bin): (usize, Complex64)| {
        let edge_factor = if steps.halves_ends && (2 * k).is_multiple_of(length) { 0.5 } else { 1.0 };
        match steps.bin_format {
            BinFormat::Complex => bin,
            BinFormat::Magnitude => (edge_factor * bin.norm()).into(),
            BinFormat::Power => (edge_factor * bin.norm_sqr()).into(),
            BinFormat::Decibels => {
                let silence = 20.0 * problem.precision.min_positive().log10();
                (10.0 * (edge_factor * bin.norm_sqr()).log10()).max(silence).into()
            }
        }
    };
    dft(&windowed, length, -1.0).into_iter().take(problem.output.distance).enumerate().map(read).collect()
}

fn check(case: &Case, limits: &Limits) {
    let problem = &case.problem;
    let schedule = planner::plan(problem, 1000, limits);
    let precision = problem.precision;
    let InOut { input: input_parts, output: output_parts } =
        problem.element_bytes().map(|bytes| bytes / precision.real_bytes());
    let span = problem.input.volume();
    let hop = problem.input.distance;
    let InOut { input: source, output: destination } = problem.fusion.framing;
    let (lead, cut) = if source == Framing::Clipped { (span / 2, span / 4) } else { (0, 0) };
    let length = ((FRAMES - 1) * hop + span - lead - cut).next_multiple_of(if lead == 0 { 2 } else { 1 });
    let noise = |count, seed: usize| {
        Vec::from_iter((seed..seed + count).map(|n| round(precision, (n * n % 1013) as f64 / 700.0 - 0.3)))
    };
    let input = noise(CHANNELS * length * input_parts, 1);
    let constants = noise(if case.steps.is_some() { span } else { 2 * problem.axes[0].length }, 99);

    let rows = schedule.summed_items();
    let kept = FRAMES * problem.output.distance - usize::from(destination == Framing::Clipped);
    let mut expected = Vec::new();
    let mut sums = Vec::new();
    for signal in input.chunks(length * input_parts) {
        let sample = |position: usize| match position
            .checked_sub(lead)
            .and_then(|at| signal.chunks(input_parts).nth(at))
        {
            Some(parts) => Complex64::new(parts[0], parts.get(1).copied().unwrap_or(0.0)),
            None => Complex64::ZERO,
        };
        let frames: Vec<Vec<_>> =
            (0..FRAMES).map(|frame| (0..span).map(|n| sample(frame * hop + n)).collect()).collect();
        for frame in &frames {
            let parts = [|value: Complex64| value.re, |value: Complex64| value.im];
            sums.extend(parts[..input_parts].iter().map(|part| {
                let mut references =
                    Detrending { segment: span }.reference_positions().map(|at| part(frame[at]));
                references.sort_by(f64::total_cmp);
                frame.iter().map(|&sample| (part(sample) - references[1]) * headroom(span)).sum::<f64>()
            }));
        }
        let results: Vec<_> = frames.iter().map(|frame| definition(case, frame, &constants)).collect();
        let summed = results
            .chunks(rows)
            .flat_map(|group| (0..group[0].len()).map(|k| group.iter().map(|row| row[k]).sum()));
        expected.extend(
            summed
                .take(kept)
                .flat_map(|value: Complex64| [value.re, value.im].into_iter().take(output_parts)),
        );
    }

    // The memory before the signal is uninitialised, so reading it is a fault.
    let mut interpreter = Interpreter::new(precision);
    let signal = interpreter.upload_after(lead * input_parts, &input);
    let output = interpreter.allocate(expected.len());
    let [constants, sums] =
        [constants, sums].map(|values| Argument::bits(interpreter.upload(&values), precision));
    let slots = FRAMES.next_multiple_of(rows);
    let pitches = InOut::new(length, kept);
    let frames = Frames { count: FRAMES, slots, pitches, lead, limits: InOut::new(lead + length, kept) };
    let arguments = StepArguments { constants, sums, non_finite_flag: 0, scale: 1.0 };
    accuracy::execute(
        &mut interpreter,
        problem,
        &schedule,
        InOut::new(signal, output),
        CHANNELS * slots,
        1.0,
        &FusedArguments { frames, sources: &|source| arguments.get(source, precision), bands: None },
    );

    let squares =
        |values: &mut dyn Iterator<Item = f64>| values.map(|value| value * value).sum::<f64>().sqrt();
    let mut errors = interpreter
        .download(output)
        .into_iter()
        .zip(&expected)
        .map(|(value, exact)| value.expect("every result is written") - exact);
    let error = squares(&mut errors) / squares(&mut expected.iter().copied());
    assert!(
        error < if precision == Precision::Single { 1e-5 } else { 1e-12 },
        "error {error:e} in {problem:?}: {schedule}"
    );
}

#[test]
fn a_filter_that_fits_no_block_has_its_gains_in_the_middle_pass() {
    let is_long_filter = |case: &Case| case.steps.is_none() && case.problem.axes[0].length == 600;
    let kernel_counts = cases()
        .into_iter()
        .filter(is_long_filter)
        .map(|case| planner::plan(&case.problem, 1000, &TINY).kernels.len());
    assert_eq!(Vec::from_iter(kernel_counts), [3; 4]);
}

#[test]
fn every_fused_step_matches_its_definition_in_one_pass_and_in_several() {
    for limits in [H100, TINY] {
        let possible =
            Vec::from_iter(cases().into_iter().filter(|case| planner::is_possible(&case.problem, &limits)));
        assert!(possible.len() > 60);
        possible.iter().for_each(|case| check(case, &limits));
    }
}

//! The wavelet kernels in the interpreter, against the sums that define them. The C# tests compare with PyWavelets'
//! values.

use super::*;
use crate::InOut;
use crate::launcher::KernelKey;
use crate::testing::launcher::{assemble, noise, run};

type Rows = Vec<Vec<f64>>;

fn pyramid(taps: usize, edge: Edge, rows: Option<usize>, columns: usize, levels: usize) -> Pyramid {
    let [analysis, synthesis] =
        [[1, 2], [3, 4]].map(|[low, high]| FilterPair { low: noise(taps, low), high: noise(taps, high) });
    Pyramid::new(Arc::new(Bank { analysis, synthesis }), edge, rows, columns, levels)
}

/// The filter of band 0, the approximation, or of band 1, the details.
fn filter_of(pair: &FilterPair, band: usize) -> &[f64] {
    if band == 0 { &pair.low } else { &pair.high }
}

fn analyse(pyramid: &Pyramid, rows: &Rows, band: usize) -> Rows {
    let edge = pyramid.edge;
    let filter = filter_of(&pyramid.bank.analysis, band);
    let sample = |row: &[f64], at: usize| -> f64 {
        edge.terms(row.len(), at as isize - edge.lead(filter.len()) as isize)
            .map(|(index, weight)| weight * row[index])
            .sum()
    };
    let coefficient =
        |row: &[f64], k: usize| (0..filter.len()).map(|tap| filter[tap] * sample(row, 2 * k + tap)).sum();
    rows.iter()
        .map(|row| (0..edge.band(row.len(), filter.len())).map(|k| coefficient(row, k)).collect())
        .collect()
}

fn synthesise(pyramid: &Pyramid, bands: [&Rows; 2], length: usize) -> Rows {
    let taps = pyramid.bank.taps();
    let lead = pyramid.edge.lead(pyramid.bank.taps());
    let sample = |row: usize, n: usize| -> f64 {
        let term = |band: usize, tap: usize| {
            let values = &bands[band][row];
            let k = ((n + lead) as isize - tap as isize) / 2;
            filter_of(&pyramid.bank.synthesis, band)[tap]
                * values[k.rem_euclid(values.len() as isize) as usize]
        };
        ((n + lead) % 2..taps).step_by(2).map(|tap| term(0, tap) + term(1, tap)).sum()
    };
    (0..bands[0].len()).map(|row| (0..length).map(|n| sample(row, n)).collect()).collect()
}

fn transposed(rows: &Rows) -> Rows {
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}

fn forward(pyramid: &Pyramid, signal: &[f64]) -> Vec<f64> {
    let mut rows: Rows = signal.chunks(pyramid.shapes[0].columns).map(Vec::from).collect();
    let mut details = Vec::new();
    for _ in 0..pyramid.levels() {
        let mut bands = [0, 1].map(|band| analyse(pyramid, &rows, band)).to_vec();
        if pyramid.is_image {
            let down =
                |rows: &Rows| [0, 1].map(|band| transposed(&analyse(pyramid, &transposed(rows), band)));
            bands = bands.iter().flat_map(down).collect();
        }
        rows = bands.remove(0);
        details.splice(0..0, bands.concat().concat());
    }
    [rows.concat(), details].concat()
}

fn inverse(pyramid: &Pyramid, coefficients: &[f64]) -> Vec<f64> {
    let band = |start: usize, level: usize| -> Rows {
        coefficients[start..][..pyramid.size(level)]
            .chunks(pyramid.shapes[level].columns)
            .map(Vec::from)
            .collect()
    };
    let finer = |rows: Rows, level: usize| {
        let Dimensions { rows: height, columns: width } = pyramid.shapes[level - 1];
        let detail = |number| band(pyramid.start(level) + number * pyramid.size(level), level);
        let down = |low: &Rows, high: &Rows| {
            transposed(&synthesise(pyramid, [&transposed(low), &transposed(high)], height))
        };
        let [low, high] = if pyramid.is_image {
            [down(&rows, &detail(0)), down(&detail(1), &detail(2))]
        } else {
            [rows, detail(0)]
        };
        synthesise(pyramid, [&low, &high], width)
    };
    (1..=pyramid.levels()).rev().fold(band(0, pyramid.levels()), finer).concat()
}

fn assert_close(actual: &[f64], expected: &[f64], precision: Precision, label: &dyn std::fmt::Debug) {
    let largest = expected.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    let tolerance = largest * if precision == Precision::Single { 1e-4 } else { 1e-12 };
    assert_eq!(actual.len(), expected.len());
    let wrong = actual.iter().zip(expected).position(|(a, b)| a.is_nan() || (a - b).abs() > tolerance);
    assert_eq!(wrong, None, "{label:?}");
}

fn check(pyramid: &Pyramid, precision: Precision, items: usize) -> Vec<KernelKey> {
    type Definition = fn(&Pyramid, &[f64]) -> Vec<f64>;
    let both = [
        (Direction::Forward, pyramid.size(0), forward as Definition),
        (Direction::Inverse, pyramid.start(0), inverse),
    ];
    let each = |(direction, size, definition): (_, usize, Definition)| {
        let input = noise(items * size, 5);
        let expected: Vec<f64> = input.chunks(size).flat_map(|item| definition(pyramid, item)).collect();
        let results = run(precision, &input, &[], expected.len(), 0, |launcher, arrays| {
            pyramid.transform(launcher, direction, InOut::new(arrays.input, arrays.output), items);
        });
        assert_close(
            &results.values,
            &expected,
            precision,
            &(direction, pyramid.edge, pyramid.bank.taps(), &pyramid.shapes),
        );
        results.keys
    };
    both.into_iter().flat_map(each).collect()
}

#[test]
fn each_mode_extends_a_line_as_documented() {
    let before = [
        [4, 2, 1],
        [0, 0, 0],
        [1, 1, 1],
        [2, 4, 2],
        [1, 2, 4],
        [-2, -1, 0],
        [-4, -2, -1],
        [-4, -2, 0],
        [2, 4, 4],
    ];
    for (edge, expected) in Edge::ALL.into_iter().zip(before) {
        let sample =
            |at| edge.terms(3, at).map(|(index, weight)| weight * [1.0, 2.0, 4.0][index]).sum::<f64>() as i32;
        assert_eq!([-3, -2, -1].map(sample), expected, "{edge:?}");
    }
}

#[test]
fn short_lines_and_small_images_match_the_definition_in_every_mode() {
    for (edge, taps) in Edge::ALL.into_iter().flat_map(|edge| [(edge, 4), (edge, 10)]) {
        check(&pyramid(taps, edge, None, 5, 2), Precision::Double, 19);
        check(&pyramid(taps, edge, None, 301, 1), Precision::Single, 2);
        check(&pyramid(taps, edge, Some(19), 7, 2), Precision::Double, 3);
    }
    check(&pyramid(2, Edge::Symmetric, Some(3), 600, 2), Precision::Single, 1);
    check(&pyramid(Bank::MAX_TAPS, Edge::Symmetric, Some(2), 9, 1), Precision::Double, 1);
    check(&pyramid(4, Edge::Zero, Some(2), 9, 0), Precision::Double, 3);
}

#[test]
fn long_lines_match_the_definition_across_tile_boundaries() {
    let cases = [(2, 9001, 6), (8, 7003, 5), (10, 9000, 4), (6, 140_001, 9), (40, 6500, 3)];
    for (edge, (taps, length, levels)) in Edge::ALL
        .into_iter()
        .cycle()
        .zip(cases.repeat(3))
        .chain(cases.map(|case| (Edge::Periodization, case)))
    {
        let precision = if (edge as usize).is_multiple_of(2) { Precision::Double } else { Precision::Single };
        let keys =
            check(&pyramid(taps, edge, None, length, levels), precision, if length < 10_000 { 2 } else { 1 });
        assert!(keys.iter().any(|key| matches!(
            key,
            KernelKey::Filter(FilterKey { variant: FilterVariant::Cascade(_), .. })
        )));
    }
}

fn shrunk(pyramid: &Pyramid, Shrinkage { rule, is_hard }: Shrinkage, item: &[f64]) -> Vec<f64> {
    let mut magnitudes: Vec<f64> = item[pyramid.details().last().unwrap()]
        .iter()
        .map(|value| value.abs())
        .filter(|&magnitude| magnitude > 0.0)
        .collect();
    magnitudes.sort_by(f64::total_cmp);
    let noise = if magnitudes.is_empty() {
        0.0
    } else {
        (magnitudes[magnitudes.len() / 2] + magnitudes[(magnitudes.len() - 1) / 2]) / 2.0 / NORMAL_QUARTILE
    };
    let mut results = item.to_vec();
    for band in pyramid.details() {
        let mean = item[band.clone()].iter().map(|value| value * value).sum::<f64>() / band.len() as f64;
        let threshold = match rule {
            Rule::Fixed(threshold) => threshold,
            Rule::Universal => noise * (2.0 * (pyramid.size(0) as f64).ln()).sqrt(),
            Rule::Bayes => noise * noise / (mean - noise * noise).max(1e-300).sqrt(),
        };
        for value in &mut results[band] {
            *value = if value.abs() < threshold {
                0.0
            } else if is_hard {
                *value
            } else {
                *value - threshold.copysign(*value)
            };
        }
    }
    results
}

#[test]
fn thresholds_follow_their_rules_in_each_item() {
    let pyramids = [pyramid(2, Edge::Zero, None, 2500, 2), pyramid(4, Edge::Zero, Some(7), 8, 1)];
    let rules = [Rule::Bayes, Rule::Universal, Rule::Fixed(0.3)];
    for (case, (pyramid, rule)) in
        pyramids.iter().flat_map(|pyramid| rules.map(|rule| (pyramid, rule))).enumerate()
    {
        let size = pyramid.start(0);
        let shrinkage = Shrinkage { rule, is_hard: case % 2 == 1 };
        // Heavy-tailed data. The second item has some zeros, and the third has only zeros.
        let spiky = |(at, value): (usize, f64)| {
            if at > 2 * size || (at > size && at % 3 == 0) { 0.0 } else { 9.0 * value.powi(3) }
        };
        let input: Vec<f64> = noise(3 * size, 6).into_iter().enumerate().map(spiky).collect();
        let expected: Vec<f64> =
            input.chunks(size).flat_map(|item| shrunk(pyramid, shrinkage, item)).collect();
        for precision in [Precision::Single, Precision::Double] {
            let results = run(precision, &input, &[], input.len(), 0, |launcher, arrays| {
                pyramid.shrink(launcher, shrinkage, InOut::new(arrays.input, arrays.output), 3);
            });
            assert_close(&results.values, &expected, precision, &(shrinkage, precision));
            assemble(results.keys.into_iter().filter(|_| case == 0), precision);
        }
    }
}

#[test]
fn ptxas_assembles_every_kernel() {
    for (precision, edge) in [(Precision::Single, Edge::Symmetric), (Precision::Double, Edge::Antireflect)] {
        assemble(check(&pyramid(8, edge, None, 9000, 3), precision, 1), precision);
        assemble(check(&pyramid(8, edge, Some(4), 4, 1), precision, 1), precision);
    }
}

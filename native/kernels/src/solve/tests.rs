//! The solver's kernels in the interpreter, against textbook Gaussian elimination.

use super::*;
use crate::launcher::KernelKey;
use crate::testing::launcher::{Results, assemble, noise, run};

/// Solves the augmented matrices in `rows`, after splitting them into A and B if `system` is not augmented.
fn solve(system: System, precision: Precision, rows: &[f64]) -> Results {
    let order = system.order;
    let width = system.order + system.right_hand_sides;
    let [a, b] = [0..order, order..width]
        .map(|columns| Vec::from_iter(rows.chunks(width).flat_map(|row| row[columns.clone()].to_vec())));
    let items = rows.len() / width / order;
    let (matrices, right_hand_sides) = if system.is_augmented { (rows, &[][..]) } else { (&a[..], &b[..]) };
    run(precision, matrices, right_hand_sides, b.len(), items, |launcher, arrays| {
        let addresses = Addresses {
            matrices: arrays.input,
            right_hand_sides: arrays.second_input,
            solutions: arrays.output,
            statuses: arrays.statuses,
            conditions: Some(arrays.conditions),
        };
        system.solve(launcher, addresses, items);
    })
}

fn textbook(order: usize, values: &[f64]) -> Vec<f64> {
    let mut rows: Vec<Vec<f64>> = values.chunks(values.len() / order).map(Vec::from).collect();
    // Scaling the columns by powers of two would change no bit.
    for row in &mut rows {
        let largest = row[..order].iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        row.iter_mut().for_each(|value| *value /= largest.log2().floor().exp2());
    }
    let subtract = |row: &mut Vec<f64>, factor: f64, other: &[f64], from: usize| {
        row[from..]
            .iter_mut()
            .zip(&other[from..])
            .for_each(|(value, other)| *value = (-factor).mul_add(*other, *value));
    };
    for k in 0..order {
        let chosen = (k..order)
            .rev()
            .max_by_key(|&row| rows[row][k].abs().to_bits() >> (32 + IGNORED_PIVOT_BITS))
            .unwrap();
        rows.swap(k, chosen);
        let pivot = rows[k].clone();
        rows[k + 1..].iter_mut().for_each(|row| subtract(row, row[k] / pivot[k], &pivot, k + 1));
    }
    for k in (0..order).rev() {
        rows[k] = rows[k].iter().map(|value| value / rows[k][k]).collect();
        let solved = rows[k].clone();
        rows[..k].iter_mut().for_each(|row| subtract(row, row[k], &solved, order));
    }
    rows.iter().flat_map(|row| row[order..].to_vec()).collect()
}

#[test]
fn f64_matches_textbook_elimination_exactly_and_f32_closely() {
    let shapes = [
        (1, 1, 70),
        (2, 3, 33),
        (3, 1, 17),
        (8, 1, 9),
        (13, 32, 5),
        (32, 2, 3),
        (5, 70, 2),
        (33, 1, 3),
        (130, 5, 2),
    ];
    for (number, (order, right_hand_sides, items)) in shapes.into_iter().enumerate() {
        // Small whole numbers make ties among the pivots.
        let mut rows = noise(items * order * (order + right_hand_sides), 1);
        rows.iter_mut().filter(|_| order > 30).for_each(|value| *value = (3.0 * *value).round());
        let expected: Vec<f64> =
            rows.chunks(rows.len() / items).flat_map(|item| textbook(order, item)).collect();
        let system = System { order, right_hand_sides, is_augmented: number % 2 == 0 };
        let doubles = solve(system, Precision::Double, &rows);
        assert!(doubles.values == expected && doubles.statuses == vec![0.0; items], "{system:?}");
        let singles =
            solve(System { is_augmented: !system.is_augmented, ..system }, Precision::Single, &rows);
        let largest = expected.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        assert!(
            singles.values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-3 * largest),
            "{system:?}"
        );
    }
}

#[test]
fn a_panel_too_tall_for_the_registers_is_split_into_narrower_ones() {
    let system = System { order: 520, right_hand_sides: 1, is_augmented: true };
    let rows = noise(520 * 521, 2);
    let results = solve(system, Precision::Double, &rows);
    assert!(results.keys.contains(&KernelKey::Solve(SolveKey::Panel { rows: 1024, columns: 16 })));
    assert!(results.values == textbook(520, &rows));
}

#[test]
fn a_system_that_fails_leaves_its_neighbours_solved() {
    for (order, precision) in [(3, Precision::Single), (8, Precision::Double), (35, Precision::Double)] {
        let width = order + 1;
        let size = order * (order + 1);
        let mut rows = noise(8 * size, 3);
        rows.copy_within(size..size + order, size + width);
        (0..order).for_each(|row| rows[3 * size + row * width] = 0.0);
        rows[4 * size + 1] = f64::NAN;
        rows[5 * size] = f64::INFINITY;
        rows[7 * size - 1] = f64::NAN;
        let results = solve(System { order, right_hand_sides: 1, is_augmented: false }, precision, &rows);
        assert_eq!(results.statuses, [0.0, 1.0, 0.0, 1.0, 2.0, 2.0, 2.0, 0.0]);
        for (solution, status) in results.values.chunks(order).zip(results.statuses) {
            assert!(solution.iter().all(|value| value.is_nan() == (status > 0.0)));
        }
    }
}

/// The bidiagonal matrix with 1 on its diagonal and -1 above it needs no scaling. Its 1-norm is 2 and its inverse is a
/// triangle of ones, so its condition number is twice its order.
#[test]
fn the_condition_number_of_a_bidiagonal_matrix_is_found() {
    for (order, precision) in
        [(2, Precision::Single), (7, Precision::Double), (32, Precision::Single), (70, Precision::Double)]
    {
        let entry = |at: usize| match (at % (order + 1)).checked_sub(at / (order + 1)) {
            Some(0) => 1.0,
            Some(1) => -1.0,
            _ => 0.0,
        };
        let rows = Vec::from_iter((0..order * (order + 1)).map(entry));
        let results = solve(System { order, right_hand_sides: 1, is_augmented: true }, precision, &rows);
        assert!(
            (results.conditions[0] * (2 * order) as f64 - 1.0).abs() < 1e-6,
            "{order}: {:?}",
            results.conditions
        );
    }
}

#[test]
fn ptxas_assembles_every_kernel() {
    for precision in [Precision::Single, Precision::Double] {
        let step = updates::PivotBlock { depth: 8, is_upper: precision == Precision::Single };
        let small = SolveKey::Small(System { order: 5, right_hand_sides: 2, is_augmented: false });
        let keys = [
            small,
            SolveKey::Panel { rows: 2048, columns: 4 },
            SolveKey::Triangle(step),
            SolveKey::Update(step),
        ];
        let estimator_steps = [
            estimator::Step::Vector(estimator::Vector::Start),
            estimator::Step::Substitute(condition::Triangle::of_solve(step.is_upper)[1]),
            estimator::Step::Combine,
        ];
        assemble(
            keys.into_iter()
                .chain([
                    SolveKey::Gains,
                    SolveKey::ChooseScaling,
                    SolveKey::Gather,
                    SolveKey::Classify,
                    SolveKey::Scatter,
                ])
                .chain([norms::Level::Entries, norms::Level::Partials].map(SolveKey::Norms))
                .chain(estimator_steps.map(SolveKey::Estimator))
                .map(KernelKey::Solve),
            precision,
        );
    }
}

//! A problem's result from SciPy's definitions of the transforms, in the oracle's precision.

use super::reference::{self, Dft, Exact};
use crate::{Direction, Domain, LineTransform, Problem, TransformKind, TrigKind, Trigonometric, Variant};

/// The results of `items`, which are contiguous and have the counts of the problem's input.
pub fn transform(problem: &Problem, mut items: Vec<Exact>) -> Vec<Exact> {
    let last = *problem.axes.last().expect("a problem has an axis");
    let mut axes = problem.axes.clone();
    if problem.kind == TransformKind::Fourier(Domain::Real, Direction::Forward) {
        axes.reverse();
    }
    let mut counts = problem.input.counts();
    for axis in axes {
        let kind = match problem.kind {
            TransformKind::Fourier(_, direction) if axis != last => {
                TransformKind::Fourier(Domain::Complex, direction)
            }
            kind => kind,
        };
        let line = LineTransform { kind, precision: problem.precision, length: axis.length };
        let present = counts[axis.index];
        let kept = problem.output.extents[axis.index].count;
        let inner = counts[axis.index + 1..].iter().product::<usize>();
        let of_line = line_transform(line);
        let mut results = vec![Exact::default(); items.len() / present * kept];
        for (from, to) in items.chunks(present * inner).zip(results.chunks_mut(kept * inner)) {
            for start in 0..inner {
                let mut values: Vec<Exact> = from[start..].iter().step_by(inner).copied().collect();
                values.resize(line.counts().input, Exact::default());
                to[start..]
                    .iter_mut()
                    .step_by(inner)
                    .zip(of_line(values))
                    .for_each(|(result, value)| *result = value);
            }
        }
        items = results;
        counts[axis.index] = kept;
    }
    items
}

fn line_transform(line: LineTransform) -> Box<dyn Fn(Vec<Exact>) -> Vec<Exact>> {
    let length = line.length;
    match line.kind {
        TransformKind::Fourier(domain, direction) => {
            let dft = Dft::new(length);
            Box::new(move |values| {
                let point = |k: usize| match (domain, direction) {
                    (Domain::Real, Direction::Inverse) if (2 * k).is_multiple_of(length) => values[k].real(),
                    (Domain::Real, Direction::Inverse) if 2 * k > length => values[length - k].conjugate(),
                    _ => values[k],
                };
                let mut result = dft.of(&(0..length).map(point).collect::<Vec<_>>());
                if direction == Direction::Inverse {
                    result[1..].reverse();
                }
                result
            })
        }
        TransformKind::Trigonometric(kind) => Box::new(trigonometric(kind, length)),
    }
}

/// y[k] = 2 sum x[n] cos or sin(2 pi (a k + b) (c n + d) / order), with the end points weighted.
fn trigonometric(kind: Trigonometric, length: usize) -> impl Fn(Vec<Exact>) -> Vec<Exact> {
    let (order, [a, b, c, d]) = match (kind.basis, kind.variant) {
        (TrigKind::Cosine, Variant::One) => (2 * length - 2, [1, 0, 1, 0]),
        (TrigKind::Cosine, Variant::Two) => (4 * length, [1, 0, 2, 1]),
        (TrigKind::Cosine, Variant::Three) => (4 * length, [2, 1, 1, 0]),
        (TrigKind::Sine, Variant::One) => (2 * length + 2, [1, 1, 1, 1]),
        (TrigKind::Sine, Variant::Two) => (4 * length, [1, 1, 2, 1]),
        (TrigKind::Sine, Variant::Three) => (4 * length, [2, 1, 1, 1]),
        (_, Variant::Four) => (8 * length, [2, 1, 2, 1]),
    };
    let (inputs_once, outputs_weighted) = match (kind.basis, kind.variant) {
        (TrigKind::Cosine, Variant::One) => (vec![0, length - 1], vec![0, length - 1]),
        (TrigKind::Cosine, Variant::Two) => (vec![], vec![0]),
        (TrigKind::Cosine, Variant::Three) => (vec![0], vec![]),
        (TrigKind::Sine, Variant::Two) => (vec![], vec![length - 1]),
        (TrigKind::Sine, Variant::Three) => (vec![length - 1], vec![]),
        _ => (vec![], vec![]),
    };
    let rotation = if kind.basis == TrigKind::Sine { Exact::new(0.0, 1.0) } else { Exact::new(1.0, 0.0) };
    let basis_values: Vec<Exact> =
        (0..order).map(|power| (reference::root(order, power) * rotation).real()).collect();
    let one = Exact::new(1.0, 0.0);
    let two = Exact::new(2.0, 0.0);
    let root_of_half = reference::root(8, 1).real();
    let (end_in, end_out) = if kind.is_orthogonal { (two * root_of_half, root_of_half) } else { (one, one) };
    move |values| {
        let weight = |n| if inputs_once.contains(&n) { end_in } else { two };
        let term =
            |k: usize, n: usize| values[n] * weight(n) * basis_values[(a * k + b) * (c * n + d) % order];
        let sum = |k| (0..length).fold(Exact::default(), |sum, n| sum + term(k, n));
        (0..length).map(|k| sum(k) * if outputs_weighted.contains(&k) { end_out } else { one }).collect()
    }
}

//! Every kind of kernel, run in the interpreter against the definitions and assembled by ptxas.

mod arrays;
mod assembly;
mod fused;
mod lines;

use crate::{Direction, Domain, Job, Operation, Precision, TrigKind, Trigonometric, Variant};

const PRECISIONS: [Precision; 2] = [Precision::Single, Precision::Double];

fn fourier() -> Vec<Operation> {
    let both_ways =
        |domain| [Direction::Forward, Direction::Inverse].map(|way| Operation::Fourier(domain, way));
    [Domain::Complex, Domain::Real].into_iter().flat_map(both_ways).collect()
}

fn trigonometric(is_orthogonal: bool) -> Vec<Operation> {
    let variants = [Variant::One, Variant::Two, Variant::Three, Variant::Four];
    let each = |wave| {
        variants.map(|variant| Operation::Trigonometric(Trigonometric { wave, variant, is_orthogonal }))
    };
    [TrigKind::Cosine, TrigKind::Sine].into_iter().flat_map(each).collect()
}

/// Each operation that has this length, in both precisions.
fn jobs(operations: Vec<Operation>, length: usize) -> Vec<Job> {
    let defined = operations.into_iter().filter(|operation| operation.period(length) > 0);
    defined.flat_map(|operation| PRECISIONS.map(|precision| Job { operation, precision, length })).collect()
}

//! Stockham stages, which leave the result in natural order.
//!
//! A stage of radix R combines sub-transforms of length S, its span. With k = j mod S, butterfly j takes
//! points j + r N / R, multiplies point r by w(S R, r k), does an R-point DFT, and puts result r at
//! (j - k) R + k + r S. The first stage reads through the load step and the last one hands its results to
//! the store step; shared memory only carries the exchanges between them.

use std::collections::HashMap;

use super::block::Block;
use super::complex::Complex;
use super::index::{Index, Share};
use super::twiddles::StageFactors;
use super::{Point, Source, butterfly};
use crate::ir::{Builder, Flag};
use crate::recipe::{Exchange, Stage};

/// A butterfly's results.
struct Butterfly {
    share: Share,
    results: Vec<Complex>,
}

/// The forward transform of the points that `source` gives.
pub(super) fn transform(block: &mut Block, source: &Source) -> Vec<Point> {
    run(block, 0, source)
}

/// The forward transform of `spectrum`, which the first transform left. Its radices are the first's in
/// reverse, so each thread already holds the points that it starts with.
pub(super) fn transform_again(block: &mut Block, spectrum: Vec<Point>) -> Vec<Point> {
    let held: HashMap<Index, Complex> =
        spectrum.into_iter().map(|point| (point.position, point.value)).collect();
    block.forget_table_reads();
    run(block, 1, &(Box::new(move |_: &mut Block, position, _| held[&position]) as Source))
}

/// The unscaled inverse transform of `spectrum`, which the first transform left, times a factor for each bin.
pub(super) fn filter_back(
    block: &mut Block,
    mut spectrum: Vec<Point>,
    factor: impl Fn(&mut Builder, Index) -> Complex,
) -> Vec<Point> {
    for point in &mut spectrum {
        let factor = factor(&mut block.code, point.position);
        point.value = point.value.multiply(&mut block.code, factor).swap();
    }
    let result = transform_again(block, spectrum);
    result.into_iter().map(|point| Point { value: point.value.swap(), ..point }).collect()
}

fn run(block: &mut Block, earlier_transforms: usize, source: &Source) -> Vec<Point> {
    let (recipe, points, each) = (block.recipe, block.pass.points(), block.recipe.radices.len());
    let stages: Vec<Stage> = recipe.stages(block.pass).skip(earlier_transforms * each).take(each).collect();
    let exchanges = &recipe.exchanges[earlier_transforms * (each - 1)..];
    let mut done: Vec<Butterfly> = Vec::new();
    for (index, &stage) in stages.iter().enumerate() {
        let Stage { radix, span, order } = stage;
        let count = points / radix;
        let shares = block.deal(order, count);
        let factors = StageFactors::new(&mut block.table, radix, span);
        let position = |code: &mut Builder, j: Index| if span == count { j } else { j.divide(code, span).1 };

        let exchange = index.checked_sub(1).map(|previous| {
            scatter(block, &done, stages[previous], exchanges[previous]);
            // The points have left the registers, so there is room to read ahead of the barrier.
            let k = position(&mut block.code, shares[0].item);
            factors.read(&mut block.code, k);
            block.publish_shared();
            exchanges[previous]
        });
        let mut read = |index: Index| match exchange {
            Some(exchange) => gather(block, stage, exchange, index),
            None => source(block, index, Flag::Always),
        };
        let mut inputs: Vec<Vec<Complex>> = shares
            .iter()
            .map(|share| (0..radix).map(|r| read(share.item.plus(r * count))).collect())
            .collect();

        // Rounds that share their factors take them together, so that each factor's registers are soon free.
        let together = if recipe.lanes.is_multiple_of(span) { shares.len() } else { 1 };
        let code = &mut block.code;
        done.clear();
        for (shares, inputs) in shares.chunks(together).zip(inputs.chunks_mut(together)) {
            let positions: Vec<Index> = shares.iter().map(|share| position(code, share.item)).collect();
            for r in 1..radix {
                for (&k, points) in positions.iter().zip(inputs.iter_mut()) {
                    points[r] = factors.apply(code, k, r, points[r]);
                }
            }
            let butterflies = shares.iter().zip(inputs);
            done.extend(
                butterflies
                    .map(|(&share, points)| Butterfly { share, results: butterfly::dft(code, points) }),
            );
        }
    }
    done.iter()
        .flat_map(|Butterfly { share, results }| {
            let span = points / results.len();
            let point =
                move |(r, &value)| Point { position: share.item.plus(r * span), value, guard: share.guard };
            results.iter().enumerate().map(point)
        })
        .collect()
}

/// Writes the results of `stage`.
fn scatter(block: &mut Block, butterflies: &[Butterfly], stage: Stage, exchange: Exchange) {
    block.claim_shared();
    let shared = block.shared_row(stage.order, exchange.row_stride, block.code.precision().complex_bytes());
    let code = &mut block.code;
    for Butterfly { share, results } in butterflies {
        let (group, k) = share.item.divide(code, stage.span);
        let first = k.plus_times(code, group, stage.span * stage.radix + exchange.padding);
        for (r, result) in results.iter().enumerate() {
            let place = shared.at(code, first.plus(r * stage.span));
            result.store(code, place, share.guard);
        }
    }
}

/// Reads one point for `stage`.
fn gather(block: &mut Block, stage: Stage, exchange: Exchange, index: Index) -> Complex {
    let shared = block.shared_row(stage.order, exchange.row_stride, block.code.precision().complex_bytes());
    let code = &mut block.code;
    let (group, _) = index.divide(code, stage.span);
    let padded = index.plus_times(code, group, exchange.padding);
    let place = shared.at(code, padded);
    Complex::load(code, place, Flag::Always)
}

//! Stockham stages, which leave the result in natural order.
//!
//! A stage of radix R combines sub-transforms of length S, its span. With k = j mod S, butterfly j takes
//! points j + r N / R, multiplies point r by w(S R, r k), does an R-point DFT, and puts result r at
//! (j - k) R + k + r S. The first stage reads through the load step and the last one hands its results to
//! the store step; shared memory only carries the exchanges between them.

use super::block::Block;
use super::butterfly;
use super::complex::Complex;
use super::index::{Index, Row, Share};
use super::store::Point;
use crate::Exchange;
use crate::ir::Builder;

/// A butterfly's results.
struct Butterfly {
    share: Share,
    results: Vec<Complex>,
}

/// The forward transform of the points that `load` gives.
pub(super) fn transform(block: &mut Block, load: impl Fn(&mut Builder, Index) -> Complex) -> Vec<Point> {
    let recipe = block.recipe;
    let points = recipe.transform.points();
    let mut done: Vec<Butterfly> = Vec::new();
    for (stage, (radix, span)) in recipe.stages().enumerate() {
        let count = points / radix;
        let shares = block.deal(count);
        let factors = block.table.for_stage(&block.code, radix, span);
        let position = |code: &mut Builder, j: Index| if span == count { j } else { j.divide(code, span).1 };

        let exchanged = stage.checked_sub(1).map(|previous| {
            let shared = scatter(block, &done, recipe.exchanges[previous], span);
            // The points have left the registers, so there is room to read ahead of the barrier.
            let k = position(&mut block.code, shares[0].item);
            factors.read(&mut block.code, k);
            block.publish_shared();
            (shared, recipe.exchanges[previous].padding)
        });

        let code = &mut block.code;
        let mut read = |index: Index| match exchanged {
            Some((shared, padding)) => gather(code, shared, padding, span, index),
            None => load(code, index),
        };
        let mut inputs: Vec<Vec<Complex>> = shares
            .iter()
            .map(|share| (0..radix).map(|r| read(share.item.plus(r * count))).collect())
            .collect();
        // Rounds that share their factors take them together, so that each factor's registers are soon free.
        let together = if recipe.lanes.is_multiple_of(span) { shares.len() } else { 1 };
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

/// Writes the results of a stage that finished sub-transforms of length `finished`.
fn scatter(block: &mut Block, butterflies: &[Butterfly], exchange: Exchange, finished: usize) -> Row {
    let shared = block.claim_shared(exchange.row_stride);
    let code = &mut block.code;
    for Butterfly { share, results } in butterflies {
        let span = finished / results.len();
        let (group, k) = share.item.divide(code, span);
        let first = k.plus_times(code, group, finished + exchange.padding);
        for (r, result) in results.iter().enumerate() {
            let place = shared.at(code, first.plus(r * span));
            result.store(code, place, share.guard);
        }
    }
    shared
}

fn gather(code: &mut Builder, shared: Row, padding: usize, span: usize, index: Index) -> Complex {
    let (group, _) = index.divide(code, span);
    let padded = index.plus_times(code, group, padding);
    let place = shared.at(code, padded);
    Complex::load(code, place)
}

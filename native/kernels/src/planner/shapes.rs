//! Lists the ways to split a transform into stages and a block into rows and lanes.

use std::collections::BTreeSet;

use crate::limits::WARP;
use crate::{Direction, Exchange, Limits, Recipe, Transform};

/// Larger butterflies need more registers than a thread can spare.
pub(super) const LARGEST_RADIX: usize = 32;

/// Short rows are packed into a block until it has about this many threads.
const BLOCK_SIZES: [usize; 3] = [64, 128, 256];

/// Every shape that fits the card, unpadded and with no register cap. A row must fit in shared memory.
pub(super) fn all(
    transform: Transform,
    direction: Direction,
    limits: &Limits,
) -> impl Iterator<Item = Recipe> {
    let points = transform.points();
    let most_threads = limits.threads_per_block.min(limits.registers_per_block / (2 * WARP));
    let mut shapes = Vec::new();
    for radices in factorisations(points) {
        for lanes in lane_counts(points, &radices, most_threads) {
            let row_counts = BTreeSet::from(BLOCK_SIZES.map(|threads| (threads / lanes).max(1)));
            shapes.extend(row_counts.into_iter().map(|rows| Recipe {
                transform,
                direction,
                exchanges: vec![Exchange { padding: 0, row_stride: points }; radices.len() - 1],
                radices: radices.clone(),
                lanes,
                rows,
                resident_blocks: 1,
                prefetch_distance: 0,
            }));
        }
    }
    shapes.into_iter().filter(|shape| shape.shared_bytes() <= limits.shared_per_block)
}

/// The ordered factorisations with the fewest stages, and those with one more whose radices are balanced.
fn factorisations(points: usize) -> Vec<Vec<usize>> {
    if points == 1 {
        return vec![vec![1]];
    }
    let fewest =
        (1..).find(|&stages| !ordered(points, stages).is_empty()).expect("the length has small factors");
    let mut longer = ordered(points, fewest + 1);
    longer.retain(|radices| radices.iter().all(|radix| radices.iter().all(|other| 4 * radix >= *other)));
    [ordered(points, fewest), longer].concat()
}

fn ordered(points: usize, stages: usize) -> Vec<Vec<usize>> {
    if stages == 0 {
        return if points == 1 { vec![vec![]] } else { vec![] };
    }
    (2..=LARGEST_RADIX)
        .filter(|&radix| points.is_multiple_of(radix))
        .flat_map(|radix| {
            ordered(points / radix, stages - 1).into_iter().map(move |rest| [vec![radix], rest].concat())
        })
        .collect()
}

/// The thread counts at which some stage takes one or two full rounds, or as few as a block allows.
fn lane_counts(points: usize, radices: &[usize], most_threads: usize) -> BTreeSet<usize> {
    let for_stage = |&radix: &usize| {
        let butterflies = points / radix;
        let fewest_rounds = butterflies.div_ceil(most_threads);
        [fewest_rounds, fewest_rounds + 1].map(|rounds| butterflies.div_ceil(rounds))
    };
    radices.iter().flat_map(for_stage).collect()
}

//! Lists the ways to split a transform into stages and a block into lines and lanes.

use std::collections::BTreeSet;

use super::methods::MAX_RADIX;
use crate::limits::WARP;
use crate::pass::{Method, Order, Side};
use crate::recipe::Exchange;
use crate::{Limits, Pass, Recipe, TransformKind};

/// Short lines are packed into a block until it has about this many threads.
const BLOCK_SIZES: [usize; 3] = [64, 128, 256];

/// Runs of at least this many bytes gain nothing from staging.
const LONG_RUN: usize = 128;

/// Every shape that fits the GPU, with its largest radix first, unpadded and with no register cap.
pub(super) fn all(pass: &Pass, limits: &Limits) -> Vec<Recipe> {
    let points = pass.points();
    let max_threads = limits.threads_per_block.min(limits.registers_per_block / (2 * WARP));
    let max_rows = limits.shared_per_block / (points * pass.line.precision.complex_bytes());
    let transforms = if pass.method == Method::Direct { 1 } else { 2 };
    let mut shapes = Vec::new();
    for radices in factorisations(points) {
        for (rows, lanes) in blocks(pass, &radices, max_threads, max_rows) {
            shapes.extend(stagings(pass, lanes).into_iter().map(|is_staged| Recipe {
                exchanges: vec![
                    Exchange { padding: 0, row_stride: points };
                    transforms * (radices.len() - 1)
                ],
                radices: radices.clone(),
                lanes,
                rows,
                is_staged,
                is_aligned: false,
                is_streamed: false,
                resident_blocks: 1,
                prefetch_distance: 0,
            }));
        }
    }
    shapes.retain(|shape| shape.shared_bytes(pass) <= limits.shared_per_block);
    shapes
}

/// The same shape with each order of its radices.
pub(super) fn reordered(shape: &Recipe) -> Vec<Recipe> {
    fn orders(radices: &[usize]) -> BTreeSet<Vec<usize>> {
        let starting_with = |index: usize| {
            let rests = orders(&[&radices[..index], &radices[index + 1..]].concat());
            rests.into_iter().map(move |rest| [vec![radices[index]], rest].concat())
        };
        if radices.is_empty() {
            BTreeSet::from([vec![]])
        } else {
            (0..radices.len()).flat_map(starting_with).collect()
        }
    }
    orders(&shape.radices).into_iter().map(|radices| Recipe { radices, ..shape.clone() }).collect()
}

/// The sets of radices with the fewest stages, and those with one more that are balanced.
pub(super) fn factorisations(points: usize) -> Vec<Vec<usize>> {
    if points == 1 {
        return vec![vec![1]];
    }
    let with_stages = |stages| descending(points, stages, MAX_RADIX);
    let fewest = (1..).map(with_stages).find(|sets| !sets.is_empty()).expect("the length has small factors");
    let mut longer = with_stages(fewest[0].len() + 1);
    longer.retain(|radices| 4 * radices[radices.len() - 1] >= radices[0]);
    [fewest, longer].concat()
}

fn descending(points: usize, stages: usize, largest: usize) -> Vec<Vec<usize>> {
    if stages == 0 {
        return Vec::from_iter((points == 1).then(Vec::new));
    }
    (2..=largest)
        .filter(|&radix| points.is_multiple_of(radix) && radix.saturating_pow(stages as u32) >= points)
        .flat_map(|radix| {
            descending(points / radix, stages - 1, radix)
                .into_iter()
                .map(move |rest| [vec![radix], rest].concat())
        })
        .collect()
}

/// Pairs of lines and lanes. Across lines, a block is a tile whose width is a power of two, or a whole count
/// of some few interleaved lines.
fn blocks(pass: &Pass, radices: &[usize], max_threads: usize, max_rows: usize) -> BTreeSet<(usize, usize)> {
    let is_tile = [Side::Source, Side::Destination].into_iter().any(|side| pass.order(side) == Order::Across);
    let lanes_for = |rows: usize| lane_counts(pass.points(), radices, max_threads / rows);
    if !is_tile {
        let packed =
            |lanes: usize| BLOCK_SIZES.map(|threads| ((threads / lanes).min(max_rows / 2).max(1), lanes));
        return lanes_for(1).into_iter().flat_map(packed).collect();
    }
    let few = Some(pass.loops[0].span).filter(|&span| span <= WARP);
    let widths = (0..=8).map(|bits| 1 << bits).chain(few).filter(|&rows| rows <= max_rows);
    let tiles = widths.flat_map(|rows| lanes_for(rows).into_iter().map(move |lanes| (rows, lanes)));
    tiles.filter(|&(rows, lanes)| rows * lanes >= WARP || rows == 1).collect()
}

/// The thread counts at which some stage takes one or two full rounds, or as few as a block allows. Only a
/// single stage has a single lane.
fn lane_counts(points: usize, radices: &[usize], max_lanes: usize) -> BTreeSet<usize> {
    let for_stage = |&radix: &usize| {
        let butterflies = points / radix;
        let min_rounds = butterflies.div_ceil(max_lanes);
        [min_rounds, min_rounds + 1].map(|rounds| butterflies.div_ceil(rounds))
    };
    radices.iter().flat_map(for_stage).filter(|&lanes| lanes > 1 || radices.len() == 1).collect()
}

fn stagings(pass: &Pass, lanes: usize) -> Vec<[bool; 2]> {
    let choices = |side| {
        let is_scattered = lanes * pass.units(side).0 < LONG_RUN
            || matches!(pass.sweep_line.kind, TransformKind::Trigonometric(_));
        match side {
            Side::Destination if pass.fusion.is_summed => &[true][..],
            _ if pass.is_contiguous(side) && is_scattered => &[false, true],
            _ => &[false],
        }
    };
    let with_source =
        |&source| choices(Side::Destination).iter().map(move |&destination| [source, destination]);
    choices(Side::Source).iter().flat_map(with_source).collect()
}

//! Enumerates the ways to split a transform into stages, and a block into lines and threads per line.

use std::collections::BTreeSet;

use super::methods::MAX_RADIX;
use crate::limits::WARP;
use crate::pass::{Method, Side, ThreadOrder};
use crate::recipe::Exchange;
use crate::{InOut, Limits, Pass, Recipe, TransformKind};

/// Short lines are packed into a block until it has about this many threads.
const BLOCK_SIZES: [usize; 3] = [64, 128, 256];

/// A thread that takes several lines holds at most this many points.
const MAX_POINTS_OF_SEVERAL_LINES: usize = 40;

/// Contiguous accesses of at least this many bytes gain nothing from staging.
const LONG_RUN: usize = 128;

/// Every shape that fits the GPU, with its largest radix first and unpadded.
pub(super) fn all(pass: &Pass, limits: &Limits) -> Vec<Recipe> {
    let max_lines = limits.shared_per_block / (pass.points() * pass.line.precision.complex_bytes());
    fitting(pass, limits.shared_per_block, |radices| {
        block_dimensions(pass, radices, max_threads(limits), max_lines)
    })
}

/// Like [`all`], for a block of exactly `lines` lines that may use `max_bytes` of shared memory.
pub(super) fn with_lines(pass: &Pass, lines: usize, max_bytes: usize, limits: &Limits) -> Vec<Recipe> {
    let points = pass.points();
    let max_threads_per_line = (max_threads(limits) / lines).max(1);
    let mut shapes = fitting(pass, max_bytes, |radices| {
        thread_counts(points, radices, max_threads_per_line).into_iter().map(|count| (lines, count)).collect()
    });
    let is_one_butterfly = |shape: &&Recipe| {
        pass.method == Method::Direct && shape.radices.len() == 1 && shape.is_staged == InOut::both(false)
    };
    if let Some(shape) = shapes.iter().find(is_one_butterfly).filter(|_| lines > BLOCK_SIZES[2]).cloned() {
        let several_lines = |lines_per_thread| Recipe { lines_per_thread, ..shape.clone() };
        let uses_every_round = |shape: &Recipe| (shape.lines_per_thread - 1) * shape.threads() < lines;
        shapes.extend((2..=MAX_POINTS_OF_SEVERAL_LINES / points).map(several_lines).filter(uses_every_round));
    }
    shapes.retain(|shape| shape.threads() <= max_threads(limits));
    shapes
}

/// The most threads in a block, which leaves 64 registers for each.
fn max_threads(limits: &Limits) -> usize {
    limits.threads_per_block.min(limits.registers_per_block / (2 * WARP))
}

/// The shapes that need at most `max_bytes` of shared memory. `dimensions` gives the (lines per block, threads per
/// line) to try with a set of radices.
fn fitting(
    pass: &Pass,
    max_bytes: usize,
    dimensions: impl Fn(&[usize]) -> BTreeSet<(usize, usize)>,
) -> Vec<Recipe> {
    let points = pass.points();
    let transforms = if pass.method == Method::Direct { 1 } else { 2 };
    let mut shapes = Vec::new();
    for radices in factorisations(points) {
        for (lines_per_block, threads_per_line) in dimensions(&radices) {
            shapes.extend(staging_choices(pass, threads_per_line).into_iter().map(|is_staged| Recipe {
                exchanges: vec![
                    Exchange { padding: 0, line_stride: points };
                    transforms * (radices.len() - 1)
                ],
                radices: radices.clone(),
                threads_per_line,
                lines_per_block,
                lines_per_thread: 1,
                is_staged,
                is_aligned: false,
            }));
        }
    }
    shapes.retain(|shape| shape.shared_bytes(pass) <= max_bytes);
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

/// Every factorisation of `points` into `stages` radices of at most `largest`, each in descending order.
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

/// The candidate (lines per block, threads per line). For strided lines, a block is a tile whose width is a power
/// of two, or the whole of a short innermost loop.
fn block_dimensions(
    pass: &Pass,
    radices: &[usize],
    max_threads: usize,
    max_lines: usize,
) -> BTreeSet<(usize, usize)> {
    let is_tile =
        [Side::Input, Side::Output].into_iter().any(|side| pass.order(side) == ThreadOrder::AcrossLines);
    let thread_counts_for =
        |lines_per_block: usize| thread_counts(pass.points(), radices, max_threads / lines_per_block);
    if !is_tile {
        let packed = |threads_per_line: usize| {
            BLOCK_SIZES
                .map(|threads| ((threads / threads_per_line).min(max_lines / 2).max(1), threads_per_line))
        };
        return thread_counts_for(1).into_iter().flat_map(packed).collect();
    }
    let interleaved = Some(pass.loops[0].padded_count).filter(|&padded_count| padded_count <= WARP);
    let widths = (0..=8)
        .map(|bits| 1 << bits)
        .chain(interleaved)
        .filter(|&lines_per_block| lines_per_block <= max_lines);
    let tiles = widths.flat_map(|lines_per_block| {
        thread_counts_for(lines_per_block)
            .into_iter()
            .map(move |threads_per_line| (lines_per_block, threads_per_line))
    });
    tiles
        .filter(|&(lines_per_block, threads_per_line)| {
            lines_per_block * threads_per_line >= WARP || lines_per_block == 1
        })
        .collect()
}

/// The threads per line at which some stage takes one or two full rounds, or as few as a block allows. Only a
/// single-stage transform may have a single thread.
fn thread_counts(points: usize, radices: &[usize], max_threads_per_line: usize) -> BTreeSet<usize> {
    let for_stage = |&radix: &usize| {
        let butterflies = points / radix;
        let min_rounds = butterflies.div_ceil(max_threads_per_line);
        [min_rounds, min_rounds + 1].map(|rounds| butterflies.div_ceil(rounds))
    };
    radices
        .iter()
        .flat_map(for_stage)
        .filter(|&threads_per_line| threads_per_line > 1 || radices.len() == 1)
        .collect()
}

/// The combinations of input and output staging that are worth estimating.
fn staging_choices(pass: &Pass, threads_per_line: usize) -> Vec<InOut<bool>> {
    let choices = |side| {
        let is_scattered = threads_per_line * pass.access_bytes(side) < LONG_RUN
            || matches!(pass.sweep_line.kind, TransformKind::Trigonometric(_));
        match side {
            Side::Output if pass.fusion.reduces_output() => &[true][..],
            _ if pass.is_contiguous(side) && is_scattered => &[false, true],
            _ => &[false],
        }
    };
    let with_source =
        |&source| choices(Side::Output).iter().map(move |&destination| InOut::new(source, destination));
    choices(Side::Input).iter().flat_map(with_source).collect()
}

//! Pads each exchange against bank conflicts, by counting them.
//!
//! Shared memory serves 128 bytes at once. Lanes that are served together and name different slots of one
//! bank take turns. The points of a butterfly differ by a constant, which moves every lane alike, so one
//! write and one read stand for the whole exchange.

use crate::{Exchange, Limits, Recipe};

const BANK_ROW_BYTES: usize = 128;

/// The conflict patterns repeat, so the first few warps are enough.
const SAMPLED_THREADS: usize = 128;

/// Sets the exchanges' layouts, and returns the mean count of turns that an access then takes.
pub(super) fn pad(recipe: &mut Recipe, limits: &Limits) -> f64 {
    let points = recipe.transform.points();
    let slot_bytes = recipe.transform.precision.complex_bytes();
    let banks = BANK_ROW_BYTES / slot_bytes;
    let longest_row = limits.shared_per_block / slot_bytes / recipe.rows;
    let stages: Vec<_> = recipe.stages().collect();

    let mut turns = Vec::new();
    for (index, pair) in stages.windows(2).enumerate() {
        let [(radix, span), (next_radix, finished)] = [pair[0], pair[1]];
        let count = |Exchange { padding, row_stride }: Exchange| {
            let write = |j| j / span * (finished + padding) + j % span;
            let read = |j| j + j / finished * padding;
            let sample = |slot: &dyn Fn(usize) -> usize, butterflies| {
                mean_turns(recipe, banks, |row, lane| {
                    (lane < butterflies).then(|| row * row_stride + slot(lane))
                })
            };
            (sample(&write, points / radix) + sample(&read, points / next_radix)) / 2.0
        };
        let best = |layouts: &dyn Fn(usize) -> Exchange| {
            let fitting = (0..banks).map(layouts).filter(|layout| layout.row_stride <= longest_row);
            // Memory is worth something too: a layout twice the size must save half a turn.
            let price = |layout: Exchange| count(layout) + 0.5 * layout.row_stride as f64 / points as f64;
            let priced = fitting.map(|layout| (layout, price(layout)));
            priced.min_by(|a, b| a.1.total_cmp(&b.1)).expect("the unpadded layout fits").0
        };
        let mut layout =
            best(&|padding| Exchange { padding, row_stride: points + points / finished * padding });
        if recipe.rows > 1 {
            layout = best(&|spare| Exchange { row_stride: layout.row_stride + spare, ..layout });
        }
        turns.push(count(layout));
        recipe.exchanges[index] = layout;
    }
    if turns.is_empty() { 1.0 } else { turns.iter().sum::<f64>() / turns.len() as f64 }
}

/// `slot` gives the slot that a row's lane names, if it takes part.
fn mean_turns(recipe: &Recipe, banks: usize, slot: impl Fn(usize, usize) -> Option<usize>) -> f64 {
    let threads = recipe.threads().min(SAMPLED_THREADS);
    let (mut turns, mut groups) = (0u32, 0u32);
    for first in (0..threads).step_by(banks) {
        let mut claims = [0; BANK_ROW_BYTES / 8];
        (first..threads.min(first + banks))
            .filter_map(|thread| slot(thread / recipe.lanes, thread % recipe.lanes))
            .for_each(|slot| claims[slot % banks] += 1);
        let worst = claims.into_iter().max().unwrap_or(0);
        turns += worst;
        groups += u32::from(worst > 0);
    }
    f64::from(turns) / f64::from(groups)
}

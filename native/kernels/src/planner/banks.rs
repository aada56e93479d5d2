//! Pads each exchange against bank conflicts, by counting them.
//!
//! Shared memory serves 128 bytes at once. Lanes that are served together and name different slots of one
//! bank take turns. The points of a butterfly differ by a constant, which moves every lane alike, so one
//! write and one read stand for the whole exchange.

use crate::limits::BANK_ROW_BYTES;
use crate::pass::Order;
use crate::recipe::{Exchange, Stage};
use crate::{Limits, Pass, Recipe};

/// The conflict patterns repeat, so the first few warps are enough.
const SAMPLED_THREADS: usize = 128;

/// Sets the exchanges' layouts, and returns the mean count of turns that an access then takes.
pub(super) fn pad(pass: &Pass, recipe: &mut Recipe, limits: &Limits) -> f64 {
    let (points, slot_bytes) = (pass.points(), pass.line.precision.complex_bytes());
    let banks = BANK_ROW_BYTES / slot_bytes;
    let longest_row = limits.shared_per_block / slot_bytes / recipe.rows;
    let stages: Vec<Stage> = recipe.stages(pass).collect();

    let mut turns = Vec::new();
    for pair in stages.windows(2).filter(|pair| pair[1].span > 1) {
        let (writer, reader) = (pair[0], pair[1]);
        let writes = accesses(recipe, writer, points, |j| {
            (j / writer.span * reader.span + j % writer.span, j / writer.span)
        });
        let reads = accesses(recipe, reader, points, |j| (j, j / reader.span));
        let count = |layout| (mean_turns(&writes, layout, banks) + mean_turns(&reads, layout, banks)) / 2.0;
        let layout = |padding, spare| Exchange {
            padding,
            row_stride: points + points / reader.span * padding + spare,
        };
        // Memory is worth something too: a layout twice the size must save half a turn.
        let price = |layout: Exchange| count(layout) + 0.5 * layout.row_stride as f64 / points as f64;

        let spares = if recipe.rows > 1 { banks } else { 1 };
        let mut best = (layout(0, 0), price(layout(0, 0)));
        let mut offer = |layout: Exchange| {
            let is_possible = layout.row_stride <= longest_row
                && 1.0 + 0.5 * layout.row_stride as f64 / (points as f64) < best.1;
            if is_possible && price(layout) < best.1 {
                best = (layout, price(layout));
            }
        };
        (0..banks).for_each(|padding| (0..spares).for_each(|spare| offer(layout(padding, spare))));
        recipe.exchanges[turns.len()] = best.0;
        turns.push(count(best.0));
    }
    if turns.is_empty() { 1.0 } else { turns.iter().sum::<f64>() / turns.len() as f64 }
}

/// What a thread names: a line, an unpadded slot in it, and the count of paddings before that slot.
type Access = (usize, (usize, usize));

/// The first access of each sampled thread, if it takes part. `place` maps a butterfly to its slot.
fn accesses(
    recipe: &Recipe,
    stage: Stage,
    points: usize,
    place: impl Fn(usize) -> (usize, usize),
) -> Vec<Option<Access>> {
    let access = |thread| {
        let (row, lane) = match stage.order {
            Order::Along => (thread / recipe.lanes, thread % recipe.lanes),
            Order::Across => (thread % recipe.rows, thread / recipe.rows),
        };
        (lane < points / stage.radix).then(|| (row, place(lane)))
    };
    (0..recipe.threads().min(SAMPLED_THREADS)).map(access).collect()
}

fn mean_turns(accesses: &[Option<Access>], layout: Exchange, banks: usize) -> f64 {
    let (mut turns, mut groups) = (0u32, 0u32);
    for together in accesses.chunks(banks) {
        let mut claims = [0; BANK_ROW_BYTES / 8];
        for &(row, (slot, paddings)) in together.iter().flatten() {
            claims[(row * layout.row_stride + slot + paddings * layout.padding) & (banks - 1)] += 1;
        }
        let worst = claims.into_iter().max().unwrap_or(0);
        turns += worst;
        groups += u32::from(worst > 0);
    }
    f64::from(turns) / f64::from(groups)
}

//! A model of a multiprocessor, which predicts the clocks that a recipe takes for each row.
//!
//! Four things compete to be the bottleneck: device memory, instruction issue, the path to shared memory, and
//! the time that one block takes by itself, shared among the blocks that are resident together. The constants
//! were fitted to timings from the `tune` example; none belongs to a length.

use super::work::Work;
use crate::limits::WARP;
use crate::{Limits, Precision, Recipe};

/// The parts of a multiprocessor. Each issues one warp's instruction a clock and has its own registers.
const SCHEDULERS: usize = 4;

/// The share of the peak bandwidth that can be reached.
const USABLE_BANDWIDTH: f64 = 0.92;

/// Bytes of bandwidth lost each time a row's lanes start a new run of addresses.
const RUN_OVERHEAD: f64 = 8.5;

/// Loads in flight need room in the L1 cache, which gets what shared memory leaves. Above this share of
/// shared memory in use, device memory slows down by `CROWDING` times the excess.
const ROOMY_SHARE: f64 = 0.64;
const CROWDING: f64 = 0.46;

/// The share of its counted instructions that a unit spends whole clocks on.
const UNIT_LOAD: f64 = 0.8;

/// Clocks for each instruction and word of the first butterfly, which cannot start until all its points arrive.
const FIRST_BUTTERFLY: f64 = 0.4;

/// The share of a block's memory time that prefetching does not hide from it.
const EXPOSED_MEMORY: f64 = 0.1;

/// Clocks that a warp loses for each register that it spills.
const SPILL: f64 = 12.0;

/// How sharply the slowest resource dominates: the times are combined as a norm of this order.
const SHARPNESS: f64 = 2.5;

/// Prefetched input takes up a seventh of the L2 cache. Beyond a fifth it is evicted before it is used.
const PREFETCH_SHARE: usize = 7;

/// Gives `recipe` its best register cap and its prefetch distance, and returns it with its clocks for a row.
/// `conflicts` is the mean count of turns that an access to shared memory takes.
pub(super) fn complete(mut recipe: Recipe, conflicts: f64, limits: &Limits) -> (Recipe, f64) {
    let work = Work::of(&recipe);
    let choices = (1..=most_blocks(&recipe, limits))
        .map(|blocks| (blocks, clocks(&recipe, &work, conflicts, blocks, limits)));
    let (blocks, clocks) = choices.min_by(|a, b| a.1.total_cmp(&b.1)).expect("one block fits");
    recipe.resident_blocks = blocks;

    let block_bytes = recipe.rows * recipe.transform.row_bytes(recipe.direction).0;
    recipe.prefetch_distance =
        if recipe.shared_bytes() > 0 { limits.l2_bytes / PREFETCH_SHARE / block_bytes } else { 0 };
    (recipe, clocks)
}

/// The blocks that fit on a multiprocessor, registers aside.
pub fn most_blocks(recipe: &Recipe, limits: &Limits) -> usize {
    let by_memory =
        limits.shared_per_multiprocessor / (recipe.shared_bytes() + Limits::RESERVED_SHARED_BYTES);
    let by_threads = limits.threads_per_multiprocessor / recipe.threads().next_multiple_of(WARP);
    by_memory.min(by_threads).min(limits.blocks_per_multiprocessor).max(1)
}

/// The registers that a thread gets, which come in eights.
fn register_cap(warps: usize, limits: &Limits) -> usize {
    let share = limits.registers_per_multiprocessor / (warps.next_multiple_of(SCHEDULERS) * WARP);
    (share / 8 * 8).min(255)
}

fn clocks(recipe: &Recipe, work: &Work, conflicts: f64, blocks: usize, limits: &Limits) -> f64 {
    let Recipe { transform, direction, lanes, rows, .. } = *recipe;
    let words = (transform.precision.complex_bytes() / 4) as f64;
    let warps = recipe.threads().div_ceil(WARP);
    // The points, and a margin for addresses and factors. Spilling sets in gradually, over a few registers.
    let registers = 1.05 * work.points as f64 * words + 14.0 + 2.0 * words;
    let spilled = 3.0 * ((registers - register_cap(warps * blocks, limits) as f64) / 3.0).exp().ln_1p();
    let warps = warps as f64;

    let (input_bytes, output_bytes) = transform.row_bytes(direction);
    let run_bytes = (lanes * transform.precision.complex_bytes()) as f64;
    let shared_in_use = blocks * (recipe.shared_bytes() + Limits::RESERVED_SHARED_BYTES);
    let crowding = (shared_in_use as f64 / limits.shared_per_multiprocessor as f64 - ROOMY_SHARE).max(0.0);
    let memory = (rows * (input_bytes + output_bytes)) as f64
        * (1.0 + RUN_OVERHEAD / run_bytes)
        * (1.0 + CROWDING * crowding)
        / (USABLE_BANDWIDTH * limits.bytes_per_clock);

    let slowdown = if transform.precision == Precision::Double { limits.double_slowdown } else { 1.0 };
    let instructions = work.arithmetic as f64 * slowdown
        + (work.shared_accesses + work.table_reads + work.global_accesses) as f64;
    let issue = UNIT_LOAD * warps * instructions / SCHEDULERS as f64;
    let shared = UNIT_LOAD * warps * words * work.shared_accesses as f64 * conflicts;
    let waiting = FIRST_BUTTERFLY * work.first_butterfly as f64 * words + EXPOSED_MEMORY * memory;
    let alone = waiting + instructions + UNIT_LOAD * (issue + shared);

    let times = [memory, issue, shared, alone / blocks as f64];
    let overlapped = times.iter().map(|time| time.powf(SHARPNESS)).sum::<f64>().powf(SHARPNESS.recip());
    (overlapped + SPILL * warps * spilled) / rows as f64
}

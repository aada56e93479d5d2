//! A pass's global memory traffic: its bytes, and the bandwidth that short or misaligned accesses waste. A run is a
//! contiguous range of addresses that consecutive threads access.

use crate::limits::SECTOR_BYTES;
use crate::pass::{Mapping, Role, Side, ThreadOrder};
use crate::{Pass, Recipe, TransformKind, Trigonometric, Variant};

/// The fraction of the peak bandwidth that can be reached.
pub(super) const USABLE_BANDWIDTH: f64 = 0.92;

/// Bytes of bandwidth lost each time a warp starts a new run of addresses.
const RUN_OVERHEAD: f64 = 8.5;

/// Bytes of bandwidth lost for each run that a tile writes. It is less, since nothing waits for a write.
const TILE_WRITE_OVERHEAD: f64 = 4.0;

/// Bytes of bandwidth lost for each sector that a tile writes only in part.
const PARTIAL_SECTOR: f64 = 80.0;

/// The bytes of global memory that one line reads or writes.
pub(super) fn line_bytes(pass: &Pass, side: Side) -> f64 {
    if pass.is_shared(side) {
        return 0.0;
    }
    let operand = pass.operand(side);
    let copies = if let Role::Data { mapping: Mapping::Hermitian { .. }, .. } = operand.role { 2 } else { 1 };
    // Where frames overlap, all but one hop of each comes from the cache.
    let count = if pass.is_framed(side) { operand.count.min(pass.hop(side)) } else { operand.count };
    (copies * count * pass.element_bytes(side)) as f64 / operand.step() as f64
}

/// The bandwidth that one line uses up, in bytes.
pub(super) fn bytes(pass: &Pass, recipe: &Recipe) -> f64 {
    let side_bytes = |side| {
        let waste = if recipe.is_staged[side] { 0.0 } else { waste(pass, recipe, side) };
        line_bytes(pass, side) * (1.0 + waste)
    };
    let output_fraction = match &pass.fusion.filter_bank {
        Some(bank) => bank.widths.len() as f64 / bank.bins as f64,
        // A block's sum is written once and read once.
        None if pass.fusion.is_summed => 2.0 / recipe.lines_per_block as f64,
        None => 1.0,
    };
    // A block stalls on its expressions' loads between its transforms, so short runs of those loads cost twice as much.
    let expression_waste = 2.0 * RUN_OVERHEAD / run_bytes(pass, recipe, Side::Input) as f64;
    side_bytes(Side::Input)
        + expression_load_bytes(pass) as f64 * (1.0 + expression_waste)
        + output_fraction * side_bytes(Side::Output)
}

/// The uncached bytes that the expressions load for one line, in addition to the input operand. The loads of a prologue
/// with no `Line` node count as that operand.
pub(super) fn expression_load_bytes(pass: &Pass) -> usize {
    let expressions = pass.expressions().filter(|(fused, _)| fused.line().is_some());
    expressions.map(|(fused, elements)| fused.cost.uncached_bytes * elements).sum()
}

/// The bytes of bandwidth wasted per useful byte.
fn waste(pass: &Pass, recipe: &Recipe, side: Side) -> f64 {
    let run = run_bytes(pass, recipe, side);
    let is_tile = pass.order(side) == ThreadOrder::AcrossLines;
    let lost = match side {
        Side::Output if run < SECTOR_BYTES => PARTIAL_SECTOR,
        Side::Output if is_tile => TILE_WRITE_OVERHEAD + PARTIAL_SECTOR * partial_sectors(pass, run),
        // A prologue reads through the L1 cache, which keeps the rest of a sector for the line's next run.
        Side::Input if !is_tile && pass.fusion.expression_replacing_access(side).is_some() => 0.0,
        // The rest of a sector is read and dropped.
        _ => RUN_OVERHEAD + SECTOR_BYTES.saturating_sub(run) as f64,
    };
    lost / run as f64
}

/// The length in bytes of a run.
fn run_bytes(pass: &Pass, recipe: &Recipe, side: Side) -> usize {
    let operand = pass.operand(side);
    let inner = &pass.loops[0];
    let access_bytes = pass.access_bytes(side);
    let is_even_odd_permuted = match pass.sweep_line.kind {
        _ if !matches!(operand.role, Role::Data { .. }) => false,
        TransformKind::Trigonometric(Trigonometric { variant, .. }) => {
            matches!(
                (variant, side),
                (Variant::Two, Side::Input) | (Variant::Three, Side::Output) | (Variant::Four, _)
            )
        }
        TransformKind::Fourier(..) => false,
    };
    let has_stride_two = is_even_odd_permuted || (pass.has_packed_samples(side) && !pass.has_pairs(side));
    let accesses = match pass.order(side) {
        ThreadOrder::AlongLine if operand.point_stride() == 1 && !has_stride_two => recipe.threads_per_line,
        ThreadOrder::AlongLine if operand.point_stride() == 1 => recipe.threads_per_line.min(2),
        ThreadOrder::AcrossLines if pass.displacement(inner, side) == 1 => match pass.loops.len() {
            1 => recipe.lines_per_block,
            _ if recipe.lines_per_block == inner.padded_count
                && operand.point_stride() == inner.padded_count =>
            {
                recipe.threads()
            }
            _ => recipe.lines_per_block.min(inner.padded_count),
        },
        _ => 1,
    };
    accesses * access_bytes
}

/// The mean count of sectors that a tile's run of writes covers only in part.
fn partial_sectors(pass: &Pass, run: usize) -> f64 {
    let side = Side::Output;
    let operand = pass.operand(Side::Output);
    let is_mirrored = matches!(operand.role, Role::Data { mapping: Mapping::Hermitian { .. }, .. });
    let starts = pass.loops[1..].iter().map(|line_loop| pass.displacement(line_loop, side));
    let steps = starts.chain([operand.point_stride(), operand.offset, usize::from(is_mirrored)]);
    let bits = steps
        .map(|values| values * pass.element_bytes(side))
        .fold(run | SECTOR_BYTES, |bits, bytes| bits | bytes);
    2.0 * (1.0 - f64::from(1 << bits.trailing_zeros()) / SECTOR_BYTES as f64)
}

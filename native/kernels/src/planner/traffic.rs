//! What a pass costs in device memory: its bytes, and the bandwidth that short or misaligned runs waste.

use crate::limits::SECTOR_BYTES;
use crate::pass::{Bridge, Order, Role, Side};
use crate::{InOut, Limits, Pass, Recipe, Sweep, TransformKind, Trigonometric, Variant};

/// The share of the peak bandwidth that can be reached.
pub(super) const USABLE_BANDWIDTH: f64 = 0.92;

/// Bytes of bandwidth lost each time a warp starts a new run of addresses.
const RUN_OVERHEAD: f64 = 8.5;

/// The same for the writes of a tile, which nothing waits for.
const TILE_WRITE_OVERHEAD: f64 = 4.0;

/// Bytes of bandwidth lost for each sector that a tile writes only in part.
const PARTIAL_SECTOR: f64 = 80.0;

/// The clocks of a multiprocessor that reading and writing one item once would take.
pub(super) fn floor(sweep: &Sweep, limits: &Limits) -> f64 {
    let InOut { input, output } = sweep.line.element_bytes();
    let bytes = input * sweep.source.view.volume() + output * sweep.destination.view.volume();
    bytes as f64 / (USABLE_BANDWIDTH * limits.bytes_per_clock)
}

/// The bytes that one line has at an end.
pub(super) fn line_bytes(pass: &Pass, side: Side) -> f64 {
    let end = pass.end(side);
    let copies = if let Role::Data { bridge: Bridge::Folded { .. }, .. } = end.role { 2 } else { 1 };
    // Where frames overlap, the cache has all but a hop.
    let count = if pass.is_framed(side) { end.count.min(pass.hop(side)) } else { end.count };
    (copies * count * pass.element_bytes(side)) as f64 / end.step() as f64
}

/// The bandwidth that one line uses up, in bytes.
pub(super) fn bytes(pass: &Pass, recipe: &Recipe) -> f64 {
    let at = |side| {
        let waste = if recipe.is_staged[side as usize] { 0.0 } else { waste(pass, recipe, side) };
        line_bytes(pass, side) * (1.0 + waste)
    };
    // A block's sum is written once and read once.
    let share = if pass.fusion.is_summed { 2.0 / recipe.rows as f64 } else { 1.0 };
    at(Side::Source) + share * at(Side::Destination)
}

/// The bytes lost for each one that is moved.
fn waste(pass: &Pass, recipe: &Recipe, side: Side) -> f64 {
    let (run, is_tile) = (run_bytes(pass, recipe, side), pass.order(side) == Order::Across);
    let lost = match side {
        Side::Destination if run < SECTOR_BYTES => PARTIAL_SECTOR,
        Side::Destination if is_tile => TILE_WRITE_OVERHEAD + PARTIAL_SECTOR * partial_sectors(pass, run),
        // The rest of a sector is read and dropped.
        _ => RUN_OVERHEAD + SECTOR_BYTES.saturating_sub(run) as f64,
    };
    lost / run as f64
}

/// The neighbouring bytes that neighbouring threads touch in one access.
fn run_bytes(pass: &Pass, recipe: &Recipe, side: Side) -> usize {
    let (end, inner, (unit_bytes, _)) = (pass.end(side), &pass.loops[0], pass.units(side));
    let is_woven = match pass.sweep_line.kind {
        _ if !matches!(end.role, Role::Data { .. }) => false,
        TransformKind::Trigonometric(Trigonometric { variant, .. }) => {
            matches!(
                (variant, side),
                (Variant::Two, Side::Source) | (Variant::Three, Side::Destination) | (Variant::Four, _)
            )
        }
        TransformKind::Fourier(..) => false,
    };
    let skips = is_woven || (pass.has_packed_samples(side) && !pass.has_pairs(side));
    let units = match pass.order(side) {
        Order::Along if end.point_stride() == 1 && !skips => recipe.lanes,
        Order::Along if end.point_stride() == 1 => recipe.lanes.min(2),
        Order::Across if pass.displacement(inner, side) == 1 => match pass.loops.len() {
            1 => recipe.rows,
            _ if recipe.rows == inner.span && end.point_stride() == inner.span => recipe.threads(),
            _ => recipe.rows.min(inner.span),
        },
        _ => 1,
    };
    units * unit_bytes
}

/// The mean count of sectors that a tile's run of writes covers only in part.
fn partial_sectors(pass: &Pass, run: usize) -> f64 {
    let (side, end) = (Side::Destination, pass.end(Side::Destination));
    let is_mirrored = matches!(end.role, Role::Data { bridge: Bridge::Folded { .. }, .. });
    let starts = pass.loops[1..].iter().map(|each| pass.displacement(each, side));
    let steps = starts.chain([end.point_stride(), end.offset, usize::from(is_mirrored)]);
    let bits = steps
        .map(|values| values * pass.element_bytes(side))
        .fold(run | SECTOR_BYTES, |bits, bytes| bits | bytes);
    2.0 * (1.0 - f64::from(1 << bits.trailing_zeros()) / SECTOR_BYTES as f64)
}

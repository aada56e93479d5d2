//! The outermost layers: the values of a line as they lie in memory. Those past its count read as zero and
//! are not written.
//!
//! Where the lanes of a line are too few to fill a memory transaction, or jump about, the end is staged: the
//! whole block copies its lines between device memory and shared memory as one run.

use super::block::{Block, Line};
use super::complex::Complex;
use super::frames::{self, Frame};
use super::index::{Index, Row};
use super::{Point, Sink, Source, sums};
use crate::ir::{Builder, Flag, Pointer};
use crate::limits::CACHE_LINE_BYTES;
use crate::pass::{Order, Side};

/// A line at one end. A pair of real samples counts as one complex value.
#[derive(Clone, Copy)]
struct Values {
    row: Row,
    count: usize,
    is_complex: bool,
    frame: Option<Frame>,
}

impl Values {
    /// The thread's line in device memory, or its copy if the end is staged.
    fn of(block: &mut Block, side: Side) -> Self {
        let (pass, (unit_bytes, count)) = (block.pass, block.pass.units(side));
        let (row, frame) = match block.recipe.staging_stride(pass, side) {
            Some(stride) => (block.shared_row(Order::Along, stride, unit_bytes), None),
            None => {
                let Line { start, frame, .. } = block.own_line(side);
                (Row { start, stride_bytes: pass.end(side).stride * unit_bytes }, frame)
            }
        };
        Self { row, count, is_complex: pass.end(side).is_complex || pass.has_pairs(side), frame }
    }

    /// The place of a value, and `guard` where the value exists.
    fn at(self, code: &mut Builder, index: Index, guard: Flag) -> (Pointer, Flag) {
        let (place, guard) = (self.row.at(code, index), index.before(code, self.count, guard));
        (place, frames::has(code, self.frame, index, guard))
    }
}

pub(crate) fn read(code: &mut Builder, place: Pointer, is_complex: bool, guard: Flag) -> Complex {
    if is_complex {
        return Complex::load(code, place, guard);
    }
    let [sample] = code.load(place, guard);
    Complex::real(code, sample)
}

pub(crate) fn write(code: &mut Builder, place: Pointer, value: Complex, is_complex: bool, guard: Flag) {
    code.store(place, &[value.re, value.im][..1 + usize::from(is_complex)], guard);
}

/// One value of a staged end.
struct Transfer {
    device: Pointer,
    shared: Pointer,
    /// Whether the value belongs to the block.
    is_in_block: Flag,
    /// Whether it also belongs to a line of the launch.
    exists: Flag,
}

pub(super) fn source(block: &mut Block) -> Source {
    let (pass, values) = (block.pass, Values::of(block, Side::Source));
    let mut allowed = Flag::Always;
    if let Some(transfers) = transfers(block, Side::Source) {
        let code = &mut block.code;
        let arrived: Vec<_> =
            transfers.iter().map(|each| read(code, each.device, values.is_complex, each.exists)).collect();
        for (each, value) in transfers.iter().zip(arrived) {
            write(code, each.shared, value, values.is_complex, each.is_in_block);
        }
        block.publish_shared();
    } else if block.recipe.lanes == 1 || pass.is_interleaved || pass.loops[0].span > pass.loops[0].count {
        // No barrier would keep a thread that repeats a line from reading it while it is overwritten.
        allowed = block.own_line(Side::Source).exists;
    }
    Box::new(move |Block { code, .. }, index, guard| {
        let guard = code.both(guard, allowed);
        let (place, guard) = values.at(code, index, guard);
        read(code, place, values.is_complex, guard)
    })
}

/// Hands `fill` the sink, and then finishes a staged end.
pub(super) fn with_sink(block: &mut Block, fill: impl FnOnce(&mut Block, Sink)) {
    let values = Values::of(block, Side::Destination);
    let mut allowed = Flag::Always;
    if block.recipe.is_staged[Side::Destination as usize] {
        block.claim_shared();
    } else {
        allowed = block.own_line(Side::Destination).exists;
    }
    let sink = move |Block { code, .. }: &mut Block, Point { position, value, guard }| {
        let guard = code.both(guard, allowed);
        let (place, guard) = values.at(code, position, guard);
        write(code, place, value, values.is_complex, guard);
    };
    fill(block, Box::new(sink));
    if block.pass.fusion.is_summed {
        sums::store(block);
    } else if let Some(transfers) = transfers(block, Side::Destination) {
        block.publish_shared();
        for each in transfers {
            let value = read(&mut block.code, each.shared, values.is_complex, each.is_in_block);
            write(&mut block.code, each.device, value, values.is_complex, each.exists);
        }
    }
}

/// The thread's part in copying the block's lines, if the end is staged.
fn transfers(block: &mut Block, side: Side) -> Option<Vec<Transfer>> {
    let (recipe, (stride_bytes, count)) = (block.recipe, block.pass.units(side));
    let padding = recipe.staging_stride(block.pass, side)? - count;
    let first = block.first_line();
    let device = Row { start: block.line(first, side).start, stride_bytes };
    let code = &mut block.code;
    let shared = Row { start: code.shared(), stride_bytes };
    let (lines_left, rows) = (code.difference(block.lines, first), code.int(recipe.rows));
    let own_lines = code.minimum(lines_left, rows);
    let (own_values, thread) = (code.times(own_lines, count), code.thread());

    // The first thread starts at the cache line that holds the run's first value, and whole cache lines of
    // threads take part.
    let (values, per_cache_line) = (recipe.rows * count, CACHE_LINE_BYTES / stride_bytes);
    let unit = if recipe.is_aligned && recipe.threads() >= per_cache_line { per_cache_line } else { 1 };
    let (copiers, (_, turn)) = (recipe.threads() / unit * unit, code.divide(first, unit));
    let turned = code.times(turn, if values.is_multiple_of(unit) { 0 } else { count % unit });
    let (_, lead) = code.divide(turned, unit);
    let start = Index::of(lead).mirror(code, 0).plus_times(code, Index::of(thread), 1);
    let (is_copier, end) = (code.below(thread, copiers), code.sum(own_values, lead));

    let offsets = (0..values + code.most(lead)).step_by(copiers);
    let transfer = |offset| {
        let index = start.plus(offset);
        let (row, _) = index.divide(code, count);
        let (slot, position) = (index.plus_times(code, row, padding), code.plus(thread, offset));
        let has_started = index.from(code, 0, is_copier);
        let is_in_block = index.before(code, values, has_started);
        let is_launched = if recipe.rows == 1 { is_in_block } else { code.less(position, end) };
        let exists = code.both(has_started, is_launched);
        Transfer { device: device.at(code, index), shared: shared.at(code, slot), is_in_block, exists }
    };
    Some(offsets.map(transfer).collect())
}

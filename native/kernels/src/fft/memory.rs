//! The outermost layers: the loads and stores of a line's elements. Elements past the line's count read as zero and
//! are not written.
//!
//! If a line's threads are too few to fill a memory transaction, or their accesses are scattered, the operand is
//! staged: the whole block copies its lines between global and shared memory as one contiguous range.

use super::block::{Block, Line};
use super::complex::Complex;
use super::frames::{self, Frame};
use super::index::{Index, StridedPointer};
use super::{Point, Sink, Source, bands, sums};
use crate::ir::{Builder, Pointer, Predicate};
use crate::limits::CACHE_LINE_BYTES;
use crate::pass::{Side, ThreadOrder};

/// The memory of a line's input or output. A pair of real samples counts as one complex element.
#[derive(Clone, Copy)]
struct LineAccess {
    line: StridedPointer,
    count: usize,
    is_complex: bool,
    frame: Option<Frame>,
}

impl LineAccess {
    /// The thread's line in global memory, or its copy in shared memory if the operand is staged.
    fn of(block: &mut Block, side: Side) -> Self {
        let pass = block.pass;
        let access_bytes = block.pass.access_bytes(side);
        let count = block.pass.access_count(side);
        let (line, frame) = match block.recipe.staging_stride(pass, side) {
            Some(stride) => (block.shared_line(ThreadOrder::AlongLine, stride, access_bytes), None),
            None => {
                let Line { start, frame, .. } = block.thread_line(side);
                (StridedPointer { start, stride_bytes: pass.operand(side).stride * access_bytes }, frame)
            }
        };
        Self { line, count, is_complex: pass.operand(side).is_complex || pass.has_pairs(side), frame }
    }

    /// The address of an element, and `guard` combined with the element's bounds check.
    fn at(self, code: &mut Builder, index: Index, guard: Predicate) -> (Pointer, Predicate) {
        let pointer = self.line.at(code, index);
        let guard = index.and_below(code, self.count, guard);
        (pointer, frames::within_signal(code, self.frame, index, guard))
    }
}

/// Loads a complex element, or a real one with an imaginary part of zero.
pub(crate) fn read(code: &mut Builder, pointer: Pointer, is_complex: bool, guard: Predicate) -> Complex {
    if is_complex {
        return Complex::load(code, pointer, guard);
    }
    let [sample] = code.load(pointer, guard);
    Complex::real(code, sample)
}

/// Stores a complex element, or only its real part.
pub(crate) fn write(
    code: &mut Builder,
    pointer: Pointer,
    value: Complex,
    is_complex: bool,
    guard: Predicate,
) {
    code.store(pointer, &[value.re, value.im][..1 + usize::from(is_complex)], guard);
}

/// The copy of one element of a staged operand.
struct Transfer {
    global: Pointer,
    shared: Pointer,
    /// Whether the value belongs to the block.
    is_in_block: Predicate,
    /// Whether the element belongs to the block and to a line of the launch.
    in_bounds: Predicate,
}

/// The source that loads the input. A staged input is first copied to shared memory.
pub(super) fn source(block: &mut Block) -> Source {
    let pass = block.pass;
    let values = LineAccess::of(block, Side::Input);
    let mut allowed = Predicate::Always;
    if let Some(transfers) = transfers(block, Side::Input) {
        let code = &mut block.code;
        let loaded: Vec<_> = transfers
            .iter()
            .map(|transfer| read(code, transfer.global, values.is_complex, transfer.in_bounds))
            .collect();
        block.sync_before_shared_write();
        for (transfer, value) in transfers.iter().zip(loaded) {
            write(&mut block.code, transfer.shared, value, values.is_complex, transfer.is_in_block);
        }
        block.sync_after_shared_write();
    } else if !pass.is_shared(Side::Input)
        && !pass.is_shared(Side::Output)
        && (block.recipe.threads_per_line == 1
            || pass.is_interleaved
            || pass.loops[0].padded_count > pass.loops[0].count)
    {
        // No barrier would keep a thread that repeats a line from reading it while it is overwritten.
        allowed = block.thread_line(Side::Input).in_bounds;
    }
    Box::new(move |Block { code, .. }, index, guard| {
        let guard = code.and(guard, allowed);
        let (pointer, guard) = values.at(code, index, guard);
        read(code, pointer, values.is_complex, guard)
    })
}

/// Calls `fill` with the sink that stores the output, and then copies a staged output to global memory.
pub(super) fn with_sink(block: &mut Block, fill: impl FnOnce(&mut Block, Sink)) {
    let values = LineAccess::of(block, Side::Output);
    let is_staged = block.recipe.is_staged.output;
    let is_shared = block.pass.is_shared(Side::Output);
    if (is_staged || is_shared) && block.is_first_round() {
        block.sync_before_shared_write();
    }
    let allowed = if is_staged { block.is_active } else { block.thread_line(Side::Output).in_bounds };
    let sink = move |Block { code, .. }: &mut Block, Point { position, value, guard }| {
        let guard = code.and(guard, allowed);
        let (pointer, guard) = values.at(code, position, guard);
        write(code, pointer, value, values.is_complex, guard);
    };
    fill(block, Box::new(sink));
    if is_shared && block.is_last_round() {
        block.sync_after_shared_write();
    } else if block.pass.fusion.is_summed {
        sums::store(block);
    } else if let Some(bank) = &block.pass.fusion.filter_bank {
        bands::store(block, bank);
    } else if let Some(transfers) = transfers(block, Side::Output) {
        block.sync_after_shared_write();
        for transfer in transfers {
            let value = read(&mut block.code, transfer.shared, values.is_complex, transfer.is_in_block);
            write(&mut block.code, transfer.global, value, values.is_complex, transfer.in_bounds);
        }
    }
}

/// The thread's part in copying the block's lines, if the operand is staged.
fn transfers(block: &mut Block, side: Side) -> Option<Vec<Transfer>> {
    let recipe = block.recipe;
    let stride_bytes = block.pass.access_bytes(side);
    let count = block.pass.access_count(side);
    let padding = recipe.staging_stride(block.pass, side)? - count;
    let first = block.first_line();
    let global = StridedPointer { start: block.line(first, side).start, stride_bytes };
    let code = &mut block.code;
    let shared = StridedPointer { start: block.shared_scratch, stride_bytes };
    let lines_left = code.int_sub(block.lines, first);
    let lines_per_block = code.int(recipe.lines_per_block);
    let own_lines = code.int_min(lines_left, lines_per_block);
    let own_values = code.mul_const(own_lines, count);
    let thread = code.thread();

    // The first thread starts at the cache line that holds the range's first element, and the copying threads cover
    // a whole number of cache lines.
    let values = recipe.lines_per_block * count;
    let per_cache_line = CACHE_LINE_BYTES / stride_bytes;
    let alignment = if recipe.is_aligned && code.threads() >= per_cache_line { per_cache_line } else { 1 };
    let copiers = code.threads() / alignment * alignment;
    let line_residue = code.rem_const(first, alignment);
    let value_residue =
        code.mul_const(line_residue, if values.is_multiple_of(alignment) { 0 } else { count % alignment });
    let misalignment = code.rem_const(value_residue, alignment);
    let start = Index::of(misalignment).mirror(code, 0).plus_times(code, Index::of(thread), 1);
    let is_copier = code.below(thread, copiers);
    let end = code.int_add(own_values, misalignment);

    let offsets = (0..values + code.upper_bound(misalignment)).step_by(copiers);
    let transfer = |offset| {
        let index = start.plus(offset);
        let (line_in_block, _) = index.divide(code, count);
        let slot = index.plus_times(code, line_in_block, padding);
        let position = code.add_const(thread, offset);
        let has_started = index.and_at_least(code, 0, is_copier);
        let is_in_block = index.and_below(code, values, has_started);
        let is_launched =
            if recipe.lines_per_block == 1 { is_in_block } else { code.less_than(position, end) };
        let in_bounds = code.and(has_started, is_launched);
        Transfer { global: global.at(code, index), shared: shared.at(code, slot), is_in_block, in_bounds }
    };
    Some(offsets.map(transfer).collect())
}

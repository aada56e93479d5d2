//! The last step of a pass with a filter bank: the block sums the bands of its output lines, which are in shared
//! memory.

use super::block::Block;
use crate::mel::{BandThread, FilterBank};
use crate::pass::Side;

/// Adjacent threads take the same band of adjacent lines, so they share its weights and read different banks.
pub(super) fn store(block: &mut Block, bank: &FilterBank) {
    let recipe = block.recipe;
    let line_stride = recipe.staging_stride(block.pass, Side::Output).expect("the bins are staged");
    let line_bytes = line_stride * block.pass.access_bytes(Side::Output);
    let first_line = block.first_line();
    block.sync_after_shared_write();

    let code = &mut block.code;
    let thread = code.thread();
    let (index, line_in_block) = code.div_rem(thread, recipe.lines_per_block);
    let line = code.int_add(first_line, line_in_block);
    let (line, in_bounds) = code.clamp_index(line, block.lines);
    let thread = BandThread {
        item: code.int_add(block.first_item, line),
        bins: code.advance(block.shared_scratch, line_in_block, line_bytes),
        index,
        count: recipe.threads_per_line,
        in_bounds,
    };
    bank.emit(code, &block.bands.expect("the kernel has declared the bank's parameters"), thread);
}

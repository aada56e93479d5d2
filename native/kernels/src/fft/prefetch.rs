//! Asks the L2 cache for the input of a later block. When few blocks fit on a multiprocessor, device memory
//! would otherwise idle while they compute.

use super::block::Block;
use super::frames;
use super::index::{self, Index, Row};
use crate::limits::CACHE_LINE_BYTES;
use crate::pass::{Order, Role, Side};

pub(super) fn later_block(block: &mut Block) {
    let (pass, recipe) = (block.pass, block.recipe);
    if recipe.prefetch_distance == 0 {
        return;
    }
    let (end, element_bytes) = (pass.end(Side::Source), pass.element_bytes(Side::Source));
    let per_cache_line = |stride: usize| (CACHE_LINE_BYTES / (stride * element_bytes)).max(1);
    // One request serves several lines or several points, whichever lie closer together.
    let (row_step, point_step) = match pass.order(Side::Source) {
        Order::Across => (per_cache_line(pass.displacement(&pass.loops[0], Side::Source)), 1),
        Order::Along => (1, per_cache_line(end.point_stride())),
    };
    let (groups, index_step) = (recipe.rows.div_ceil(row_step), point_step * end.step());
    let thread = block.code.thread();
    let (lane, group) = block.code.divide(thread, groups);

    let (first, row) = (block.first_line(), block.code.times(group, row_step));
    let own = block.code.sum(first, row);
    let number = block.code.sum(own, block.lookahead);
    let line = block.line_or_last(number, Side::Source);
    let values = Row { start: line.start, stride_bytes: end.stride * element_bytes };
    let code = &mut block.code;
    let phase = if let Role::Data { .. } = end.role { line.phase } else { code.int(0) };
    for share in index::deal(code, lane, recipe.threads() / groups, end.count.div_ceil(index_step)) {
        let index = Index::of(phase).plus_times(code, share.item, index_step);
        let wanted = code.both(line.exists, share.guard);
        let (place, guard) = (values.at(code, index), index.before(code, end.count, wanted));
        let guard = frames::has(code, line.frame, index, guard);
        code.prefetch(place, guard);
    }
}

//! The end of a summed pass: the block adds up its lines of levels, which lie in shared memory, in a fixed order.

use super::block::Block;
use super::index::{self, Row, Share};
use crate::ir::Float;
use crate::pass::Side;

pub(super) fn store(block: &mut Block) {
    let (pass, recipe, (stride_bytes, bins)) =
        (block.pass, block.recipe, block.pass.units(Side::Destination));
    let row_stride = recipe.staging_stride(pass, Side::Destination).expect("a summed end is staged");
    let (first, number) = (block.first_line(), block.code.block());
    let frames = block.line(first, Side::Source).frame.expect("summed lines are frames").remaining;
    let device = Row { start: block.line(number, Side::Destination).start, stride_bytes };
    block.publish_shared();

    let code = &mut block.code;
    let (shared, thread) = (Row { start: code.shared(), stride_bytes }, code.thread());
    for Share { item: bin, guard } in index::deal(code, thread, recipe.threads(), bins) {
        let term = |row| {
            let (place, is_counted) =
                (shared.at(code, bin.plus(row * row_stride)), code.at_least(frames, row + 1));
            let guard = code.both(guard, is_counted);
            code.load::<1>(place, guard)[0]
        };
        let terms: Vec<Float> = (0..recipe.rows).map(term).collect();
        let (place, sum) = (device.at(code, bin), code.total(&terms));
        code.store(place, &[sum], guard);
    }
}

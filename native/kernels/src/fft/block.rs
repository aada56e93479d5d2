//! A thread's place in the launch: its row, its lane in that row, and the memory that belongs to them.

use super::index::{self, Row, Share};
use super::twiddles::Table;
use crate::Recipe;
use crate::ir::{Builder, Flag, Float, Int, Pointer, Space};

/// The bytes that one prefetch brings.
const CACHE_LINE: usize = 128;

/// What every step of a transform's kernel works with.
pub(super) struct Block<'a> {
    pub code: Builder,
    pub recipe: &'a Recipe,
    pub table: Table,
    /// The start of the thread's input row.
    pub input: Pointer,
    /// The start of the thread's output row.
    pub output: Pointer,
    /// Off in the last block's threads that have no row. They repeat the last one.
    pub has_row: Option<Flag>,
    /// The factor on every output.
    pub scale: Float,
    all_input: Pointer,
    row_count: Int,
    row_in_block: Int,
    lane: Int,
    exchanges: usize,
}

impl<'a> Block<'a> {
    pub fn new(recipe: &'a Recipe) -> Self {
        let mut code = Builder::new(recipe.transform.precision);
        let all_input = code.pointer_parameter(Space::Global);
        let all_output = code.pointer_parameter(Space::Global);
        let table = Table::new(code.pointer_parameter(Space::Table));
        let row_count = code.int_parameter();
        let scale = code.float_parameter();

        let (thread, block) = (code.thread(), code.block());
        let (row_in_block, lane, row, has_row) = if recipe.rows == 1 {
            (code.int(0), thread, block, None)
        } else {
            let (row_in_block, lane) = code.divide(thread, recipe.lanes);
            let first_row = code.times(block, recipe.rows);
            let row = code.sum(first_row, row_in_block);
            let one = code.int(1);
            let last_row = code.difference(row_count, one);
            (row_in_block, lane, code.minimum(row, last_row), Some(code.less(row, row_count)))
        };
        let (input_bytes, output_bytes) = recipe.transform.row_bytes(recipe.direction);
        Self {
            input: code.advance(all_input, row, input_bytes),
            output: code.advance(all_output, row, output_bytes),
            code,
            recipe,
            table,
            has_row,
            scale,
            all_input,
            row_count,
            row_in_block,
            lane,
            exchanges: 0,
        }
    }

    /// Deals `items` to the row's lanes.
    pub fn deal(&mut self, items: usize) -> Vec<Share> {
        index::deal(&mut self.code, self.lane, self.recipe.lanes, items)
    }

    pub fn complex_row(&self, start: Pointer) -> Row {
        Row { start, element_bytes: self.code.precision().complex_bytes() }
    }

    pub fn real_row(&self, start: Pointer) -> Row {
        Row { start, element_bytes: self.code.precision().real_bytes() }
    }

    /// The thread's row in shared memory, safe to overwrite: every earlier read is over.
    pub fn claim_shared(&mut self, row_stride: usize) -> Row {
        if self.exchanges > 0 {
            self.code.barrier();
        }
        let row_bytes = row_stride * self.code.precision().complex_bytes();
        let shared = self.code.shared();
        let start = self.code.advance(shared, self.row_in_block, row_bytes);
        self.complex_row(start)
    }

    /// Makes what the block wrote to shared memory readable by all its threads.
    pub fn publish_shared(&mut self) {
        if self.exchanges == 0 {
            // The block's own input has arrived by now.
            self.prefetch();
        }
        self.exchanges += 1;
        self.code.barrier();
    }

    /// Asks the L2 cache for the input of a later block. When few blocks fit on a multiprocessor, device
    /// memory would otherwise idle while they compute.
    fn prefetch(&mut self) {
        let Recipe { prefetch_distance, rows, transform, direction, .. } = *self.recipe;
        if prefetch_distance == 0 {
            return;
        }
        let (row_bytes, _) = transform.row_bytes(direction);
        let block = self.code.block();
        let later_block = self.code.plus(block, prefetch_distance);
        let first_row = self.code.times(later_block, rows);
        let row = self.code.sum(first_row, self.row_in_block);
        let exists = self.code.less(row, self.row_count);
        let lines =
            Row { start: self.code.advance(self.all_input, row, row_bytes), element_bytes: CACHE_LINE };
        for line in self.deal(row_bytes.div_ceil(CACHE_LINE)) {
            let place = lines.at(&mut self.code, line.item);
            self.code.prefetch(place, exists);
        }
    }
}

//! A thread's place in the launch: its line, its lane in that line, and the memory that belongs to them.

use super::frames::{Frame, Parameters};
use super::index::{self, Row, Share};
use super::prefetch;
use super::table::Table;
use crate::ir::{BlockShape, Builder, Flag, Float, Int, Pointer, Space};
use crate::pass::{Order, Side};
use crate::{Array, BinFormat, Fusion, MAX_LINES, Pass, Recipe, Step};

/// What every step of a transform's kernel works with.
pub(super) struct Block<'a> {
    pub code: Builder,
    pub pass: &'a Pass,
    pub recipe: &'a Recipe,
    pub table: Table,
    /// The factor on every output.
    pub scale: Float,
    /// For decibels, the launch's factor. It is added as a level, since a scaled bin could overflow.
    pub level_scale: Float,
    /// Whether every sample that the thread has read so far was finite, if the pass checks that.
    pub were_samples_finite: Flag,
    /// Line numbers in the launch.
    pub lines: Int,
    /// How many lines ahead the block prefetches.
    pub lookahead: Int,
    /// If the pass is fused.
    pub frames: Option<Parameters>,
    items: Int,
    arrays: [Pointer; 2],
    has_used_shared: bool,
}

/// One of the launch's lines, at one end.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub start: Pointer,
    pub phase: Int,
    /// Off where the number names no line. The other fields then repeat a line that exists.
    pub exists: Flag,
    /// If the end is framed.
    pub frame: Option<Frame>,
}

impl<'a> Block<'a> {
    pub fn new(Step { pass, recipe }: &'a Step) -> Self {
        let shape = BlockShape {
            threads: recipe.threads(),
            shared_bytes: recipe.shared_bytes(pass),
            resident_blocks: recipe.resident_blocks,
        };
        let mut code = Builder::new(pass.line.precision, shape);
        let space = |is_outer| if is_outer && recipe.is_streamed { Space::Streamed } else { Space::Global };
        // Frames are never transformed in place, so nothing writes their signal.
        let source = if pass.is_framed(Side::Source) {
            Space::Table
        } else {
            space(pass.end(Side::Source).array == Array::Input)
        };
        let arrays = [source, space(pass.is_scaled)].map(|space| code.pointer_parameter(space));
        let table = Table::new(code.pointer_parameter(Space::Table), pass.line.precision);
        let [lines, items, lookahead] = [(); 3].map(|()| code.int_parameter());
        let level_scale = code.float_parameter();
        let scales_values = pass.is_scaled && pass.fusion.bin_format != BinFormat::Decibels;
        let scale = if scales_values { level_scale } else { code.float(1.0) };
        let frames = (pass.fusion != Fusion::default()).then(|| Parameters::new(&mut code));
        Self {
            code,
            pass,
            recipe,
            table,
            scale,
            level_scale,
            were_samples_finite: Flag::Always,
            lines,
            lookahead,
            frames,
            items,
            arrays,
            has_used_shared: false,
        }
    }

    /// The thread's line in the block, and its lane in that line.
    fn seat(&mut self, order: Order) -> (Int, Int) {
        let thread = self.code.thread();
        if order == Order::Along || self.recipe.lanes == 1 {
            return self.code.divide(thread, self.recipe.lanes);
        }
        let (lane, row) = self.code.divide(thread, self.recipe.rows);
        (row, lane)
    }

    pub fn lane(&mut self, order: Order) -> Int {
        self.seat(order).1
    }

    /// Deals `items` to the lanes of each line.
    pub fn deal(&mut self, order: Order, items: usize) -> Vec<Share> {
        let lane = self.lane(order);
        index::deal(&mut self.code, lane, self.recipe.lanes, items)
    }

    /// The number of the block's first line, which exists.
    pub fn first_line(&mut self) -> Int {
        let block = self.code.block();
        self.code.times(block, self.recipe.rows)
    }

    /// The line that the thread reads or writes.
    pub fn own_line(&mut self, side: Side) -> Line {
        let (first, (row, _)) = (self.first_line(), self.seat(self.pass.order(side)));
        let number = self.code.sum(first, row);
        if self.recipe.rows == 1 { self.line(number, side) } else { self.line_or_last(number, side) }
    }

    /// The line with a number that may be past the launch's last.
    pub fn line_or_last(&mut self, number: Int, side: Side) -> Line {
        let (number, is_launched) = self.code.clamp(number, self.lines);
        let line = self.line(number, side);
        Line { exists: self.code.both(line.exists, is_launched), ..line }
    }

    /// The line with a number below the launch's count.
    pub fn line(&mut self, mut number: Int, side: Side) -> Line {
        let (pass, element_bytes) = (self.pass, self.pass.element_bytes(side));
        let start = self.arrays[side as usize].offset((pass.end(side).offset * element_bytes).cast_signed());
        let mut line = Line { start, phase: self.code.int(0), exists: Flag::Always, frame: None };
        for (position, each) in pass.loops.iter().enumerate() {
            let mut digit = number;
            if position + 1 < pass.loops.len() || pass.is_interleaved {
                (number, digit) = self.code.divide(number, each.span);
                let count =
                    if position == 0 && pass.is_interleaved { self.items } else { self.code.int(each.count) };
                let (clamped, exists) = self.code.clamp(digit, count);
                (digit, line.exists) = (clamped, self.code.both(line.exists, exists));
            } else if let Some(frames) = self.frames.filter(|_| pass.is_framed(side)) {
                let (frame, start) = frames.locate(&mut self.code, (pass, side), line.start, number);
                return Line { start, frame: Some(frame), ..line };
            }
            line.start = self.code.advance(line.start, digit, each.strides[side as usize] * element_bytes);
            let shift = self.code.times(digit, each.weight);
            line.phase = self.code.sum(line.phase, shift);
        }
        line
    }

    /// Makes later steps read the table again, so that what earlier ones read need not stay in registers. The
    /// assembler merges reads of one address, so the table moves by a zero that is known only at the launch.
    pub fn forget_table_reads(&mut self) {
        let (zero, _) = self.code.divide(self.lines, 2 * MAX_LINES);
        self.table.start =
            self.code.advance(self.table.start, zero, self.pass.line.precision.complex_bytes());
    }

    /// The thread's line in shared memory, where lines are `row_stride` slots of `slot_bytes` apart.
    pub fn shared_row(&mut self, order: Order, row_stride: usize, slot_bytes: usize) -> Row {
        let (shared, (row, _)) = (self.code.shared(), self.seat(order));
        Row { start: self.code.advance(shared, row, row_stride * slot_bytes), stride_bytes: slot_bytes }
    }

    /// Makes shared memory safe to overwrite: every earlier read is over.
    pub fn claim_shared(&mut self) {
        if self.has_used_shared {
            self.code.barrier();
        }
    }

    /// Makes what the block wrote to shared memory readable by all its threads.
    pub fn publish_shared(&mut self) {
        if !self.has_used_shared {
            // The block's own input has arrived by now.
            prefetch::later_block(self);
        }
        self.has_used_shared = true;
        self.code.barrier();
    }
}

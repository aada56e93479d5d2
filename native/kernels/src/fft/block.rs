//! The state of a pass that is being generated, and the mapping from a thread to its line and that line's memory.

use super::expressions::Declared;
use super::frames::{Frame, Parameters};
use super::index::{self, StridedPointer, WorkItem};
use super::kernel::{KernelState, PassParameters};
use super::prefetch;
use super::table::Table;
use crate::ir::{Affine, Builder, Float, Int, Pointer, Predicate};
use crate::kernel_plan::PlannedPass;
use crate::mel::BandParameters;
use crate::pass::{Side, ThreadOrder};
use crate::{InOut, MAX_LINES, Pass, Recipe};

/// The builder, the parameters and the shared memory state that every part of a pass uses.
pub(super) struct Block<'a> {
    pub code: Builder,
    pub pass: &'a Pass,
    pub recipe: &'a Recipe,
    pub table: Table,
    /// The scale factor applied to every output.
    pub scale: Float,
    /// Whether every sample that the thread has read so far was finite, if the pass checks that.
    pub were_samples_finite: Predicate,
    /// Number of line indices in the launch.
    pub lines: Int,
    /// How many lines ahead the block prefetches, if it has yet to do that.
    pub lookahead: Option<Int>,
    /// The launch's first item.
    pub first_item: Int,
    frames: Option<Parameters>,
    pub prologue: Option<Declared>,
    pub between: Option<Declared>,
    pub epilogue: Option<Declared>,
    pub bands: Option<BandParameters>,
    /// Number of FFTs whose stages have been emitted. A pass has one or two.
    pub finished_transforms: usize,
    pub arrays: InOut<Pointer>,
    /// The start of the shared memory that the pass may use for itself.
    pub shared_scratch: Pointer,
    /// False in the threads that this pass does not need. They repeat the last active thread's work, and store nothing.
    pub is_active: Predicate,
    /// Which of the thread's lines is being emitted.
    round: usize,
    items: Int,
    has_used_shared: bool,
}

/// The location of one line in the input or the output.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// The line's index in the launch.
    index: Int,
    pub start: Pointer,
    pub phase: Int,
    /// False where the line index is padding or out of range. The other fields then describe a valid line.
    pub in_bounds: Predicate,
    /// The line's frame, if the operand is framed.
    pub frame: Option<Frame>,
}

impl<'a> Block<'a> {
    pub fn new(
        state: KernelState,
        PlannedPass { pass, recipe }: &'a PlannedPass,
        parameters: PassParameters,
    ) -> Self {
        let KernelState { code, table, has_used_shared } = state;
        let PassParameters {
            arrays,
            shared_scratch,
            lines,
            items,
            first_item,
            lookahead,
            scale,
            frames,
            expressions,
            bands,
        } = parameters;
        let [prologue, between, epilogue] = expressions;
        Self {
            is_active: Predicate::Always,
            round: 0,
            code,
            pass,
            recipe,
            table,
            scale,
            were_samples_finite: Predicate::Always,
            lines,
            lookahead,
            first_item,
            frames,
            prologue,
            between,
            epilogue,
            bands,
            finished_transforms: 0,
            items,
            arrays,
            shared_scratch,
            has_used_shared,
        }
    }

    pub fn finish(self) -> KernelState {
        KernelState { code: self.code, table: self.table, has_used_shared: self.has_used_shared }
    }

    /// Selects which of the thread's [lines](Recipe::lines_per_thread) the following code works on.
    pub fn start_round(&mut self, round: usize) {
        self.round = round;
        self.finished_transforms = 0;
        let thread = self.code.thread();
        self.is_active = self.code.below(thread, self.active_threads());
    }

    pub fn is_first_round(&self) -> bool {
        self.round == 0
    }

    pub fn is_last_round(&self) -> bool {
        self.round + 1 == self.recipe.lines_per_thread
    }

    /// Number of threads that have a line in this round.
    fn active_threads(&self) -> usize {
        let Recipe { threads_per_line, lines_per_block, .. } = *self.recipe;
        let threads = self.recipe.threads();
        threads.min(threads_per_line * lines_per_block - self.round * threads)
    }

    /// The index of the thread's line in the block, and the thread's index in that line.
    fn thread_position(&mut self, order: ThreadOrder) -> (Int, Int) {
        let thread = self.code.thread();
        let thread = self.code.add_const(thread, self.round * self.recipe.threads());
        let last_thread = self.code.int(self.round * self.recipe.threads() + self.active_threads() - 1);
        let thread = self.code.int_min(thread, last_thread);
        if order == ThreadOrder::AlongLine || self.recipe.threads_per_line == 1 {
            return self.code.div_rem(thread, self.recipe.threads_per_line);
        }
        let (thread_in_line, line_in_block) = self.code.div_rem(thread, self.recipe.lines_per_block);
        (line_in_block, thread_in_line)
    }

    pub fn thread_in_line(&mut self, order: ThreadOrder) -> Int {
        let (_, thread_in_line) = self.thread_position(order);
        thread_in_line
    }

    /// Distributes `items` work items among the threads of each line.
    pub fn distribute(&mut self, order: ThreadOrder, items: usize) -> Vec<WorkItem> {
        let thread_in_line = self.thread_in_line(order);
        index::distribute(&mut self.code, thread_in_line, self.recipe.threads_per_line, items)
    }

    /// The index of the block's first line, which is always in range.
    pub fn first_line(&mut self) -> Int {
        let mut block = self.code.block();
        if self.pass.fusion.is_reversed {
            let one = self.code.int(1);
            let last_line = self.code.int_sub(self.lines, one);
            let last_block = self.code.div_const(last_line, self.recipe.lines_per_block);
            block = self.code.int_sub(last_block, block);
        }
        self.code.mul_const(block, self.recipe.lines_per_block)
    }

    /// The line that the thread reads or writes.
    pub fn thread_line(&mut self, side: Side) -> Line {
        let first = self.first_line();
        let (line_in_block, _) = self.thread_position(self.pass.order(side));
        let line_index = self.code.int_add(first, line_in_block);
        let is_block_full = !self.pass.is_interleaved
            && self.pass.lines_per_item().is_multiple_of(self.recipe.lines_per_block);
        let mut line = if is_block_full || self.recipe.lines_per_block == 1 {
            self.line(line_index, side)
        } else {
            self.line_or_last(line_index, side)
        };
        if self.pass.is_shared(side) {
            // Shared memory holds only the block's own lines.
            let own_lines = if is_block_full {
                self.code.int(self.recipe.lines_per_block)
            } else {
                self.code.int_sub(self.lines, first)
            };
            let line_in_block = self.code.clamped_index(line_in_block, own_lines);
            line.start = self.line(line_in_block, side).start;
        }
        Line { in_bounds: self.code.and(line.in_bounds, self.is_active), ..line }
    }

    /// The line with an index that may be out of range, clamped to the launch's last line.
    pub fn line_or_last(&mut self, line_index: Int, side: Side) -> Line {
        let (line_index, is_launched) = self.code.clamp_index(line_index, self.lines);
        let line = self.line(line_index, side);
        Line { in_bounds: self.code.and(line.in_bounds, is_launched), ..line }
    }

    /// The line with an index below the launch's line count.
    pub fn line(&mut self, index: Int, side: Side) -> Line {
        let pass = self.pass;
        let element_bytes = self.pass.element_bytes(side);
        let start = self.arrays[side].offset((pass.operand(side).offset * element_bytes).cast_signed());
        let (digits, in_bounds) = self.digits(index);
        let mut line = Line { index, start, phase: self.code.int(0), in_bounds, frame: None };
        for (position, (line_loop, digit)) in pass.loops.iter().zip(digits).enumerate() {
            if let Some(frames) =
                self.frames.filter(|_| pass.is_framed(side) && position + 1 == pass.loops.len())
            {
                let item = self.code.int_add(self.first_item, digit);
                let (frame, start) = frames.locate(&mut self.code, pass, side, line.start, item);
                return Line { start, frame: Some(frame), ..line };
            }
            line.start = self.code.advance(line.start, digit, line_loop.strides[side] * element_bytes);
            let shift = self.code.mul_const(digit, line_loop.phase_step);
            line.phase = self.code.int_add(line.phase, shift);
        }
        line
    }

    /// A line's [row-major index](crate::line_expression::LineIndex::line_number), which expressions need.
    pub fn line_number(&mut self, line: &Line) -> Affine {
        let (digits, _) = self.digits(line.index);
        (self.pass.loops.iter().zip(digits)).fold(Affine::default(), |sum, (line_loop, digit)| {
            sum.plus(&Affine::of(&self.code, digit).times(line_loop.number_step))
        })
    }

    /// The iteration of each loop for a line index, and whether it is not padding. A padding digit is clamped.
    fn digits(&mut self, mut index: Int) -> (Vec<Int>, Predicate) {
        let pass = self.pass;
        let mut digits = Vec::new();
        let mut all_in_bounds = Predicate::Always;
        for (position, line_loop) in pass.loops.iter().enumerate() {
            if position + 1 == pass.loops.len() && !pass.is_interleaved {
                digits.push(index);
                break;
            }
            let (outer, digit) = self.code.div_rem(index, line_loop.padded_count);
            let count = if position == 0 && pass.is_interleaved {
                self.items
            } else {
                self.code.int(line_loop.count)
            };
            let (clamped, in_bounds) = self.code.clamp_index(digit, count);
            digits.push(clamped);
            all_in_bounds = self.code.and(all_in_bounds, in_bounds);
            index = outer;
        }
        (digits, all_in_bounds)
    }

    /// Makes later code reload table entries, so that earlier loads need not stay in registers. ptxas merges loads
    /// of one address, so the table's address is offset by a zero that is known only at launch time.
    pub fn invalidate_table_loads(&mut self) {
        let zero = self.code.div_const(self.lines, 2 * MAX_LINES);
        self.table.start =
            self.code.advance(self.table.start, zero, self.pass.line.precision.complex_bytes());
    }

    /// The thread's line in shared memory, where lines are `line_stride` slots of `slot_bytes` apart.
    pub fn shared_line(
        &mut self,
        order: ThreadOrder,
        line_stride: usize,
        slot_bytes: usize,
    ) -> StridedPointer {
        let (line_in_block, _) = self.thread_position(order);
        StridedPointer {
            start: self.code.advance(self.shared_scratch, line_in_block, line_stride * slot_bytes),
            stride_bytes: slot_bytes,
        }
    }

    /// Emits a barrier, if one is needed, so that every earlier read of shared memory finishes before it is
    /// overwritten.
    pub fn sync_before_shared_write(&mut self) {
        if self.has_used_shared {
            self.code.barrier();
        }
    }

    /// Emits a barrier that makes the block's writes to shared memory visible to all its threads.
    pub fn sync_after_shared_write(&mut self) {
        if let Some(lookahead) = self.lookahead.take() {
            // The block's own input has arrived by now.
            prefetch::later_block(self, lookahead);
        }
        self.has_used_shared = true;
        self.code.barrier();
    }
}

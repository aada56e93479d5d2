//! The planner's decisions for one pass, as plain data.

use std::fmt;

use crate::limits::BANK_ROW_BYTES;
use crate::pass::{Method, Side, ThreadOrder};
use crate::{InOut, Pass};

/// Maximum number of values that a thread adds in one round of the reduction for its line's sum.
pub(crate) const SUM_FAN_IN: usize = 32;

/// The shared memory layout through which two stages exchange their points. A slot holds one complex number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exchange {
    /// Padding slots after each finished sub-transform, to avoid bank conflicts.
    pub padding: usize,
    /// Distance between consecutive lines, in slots.
    pub line_stride: usize,
}

/// One Stockham stage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stage {
    pub radix: usize,
    /// The length of the sub-transforms that it combines. Unless it is 1, an exchange comes before the stage.
    pub span: usize,
    pub order: ThreadOrder,
}

/// The launch configuration and radices of a pass. A block loads whole lines, transforms them stage by stage and
/// stores them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    /// The stages' radices in order. A convolution then has the same ones in reverse.
    pub radices: Vec<usize>,
    pub threads_per_line: usize,
    pub lines_per_block: usize,
    /// A thread takes several lines only where a plane has more lines than the block has threads. Each line is then one
    /// butterfly.
    pub lines_per_thread: usize,
    /// Whether the block stages an operand in shared memory, to copy its lines as one contiguous range or to sum them.
    pub is_staged: InOut<bool>,
    /// Whether each warp's part of a staged copy starts on a cache line, wherever the range itself starts.
    pub is_aligned: bool,
    /// The layout before each stage that has an exchange.
    pub exchanges: Vec<Exchange>,
}

impl Recipe {
    pub fn threads(&self) -> usize {
        self.threads_per_line * self.lines_per_block.div_ceil(self.lines_per_thread)
    }

    /// Every stage of the pass. The threads change their order, if at all, in the last exchange.
    pub fn stages(&self, pass: &Pass) -> impl Iterator<Item = Stage> + '_ {
        let InOut { input: first, output: last } = pass.inner_orders();
        let last = if pass.method == Method::Rader { first } else { last };
        let stages_per_transform = self.radices.len();
        let transforms = if pass.method == Method::Direct { 1 } else { 2 };
        let radices =
            self.radices.iter().chain(self.radices.iter().rev()).take(stages_per_transform * transforms);
        radices.enumerate().scan(1, move |finished_length, (index, &radix)| {
            let span = if index == stages_per_transform { 1 } else { *finished_length };
            *finished_length = span * radix;
            Some(Stage {
                radix,
                span,
                order: if index + 1 == stages_per_transform * transforms { last } else { first },
            })
        })
    }

    /// Distance in slots between the lines of the line buffer, if the kernel has one in shared memory: for Rader's
    /// permutation, and to pair the bins of a real line that several threads share.
    pub fn line_buffer_stride(&self, pass: &Pass) -> Option<usize> {
        let slot_bytes = pass.line.precision.complex_bytes();
        let is_across =
            [Side::Input, Side::Output].into_iter().any(|side| pass.order(side) == ThreadOrder::AcrossLines);
        let run_slots = if is_across {
            (BANK_ROW_BYTES / slot_bytes).div_ceil(self.lines_per_block)
        } else {
            self.threads_per_line
        };
        (pass.method == Method::Rader || (pass.line.is_packed() && self.threads_per_line > 1))
            .then(|| self.conflict_free_stride(pass.line.points(), slot_bytes, run_slots))
    }

    /// Distance in slots between the lines of an operand's staged copy, if it is staged.
    pub fn staging_stride(&self, pass: &Pass, side: Side) -> Option<usize> {
        self.is_staged[side].then(|| {
            if side == Side::Output && pass.fusion.filter_bank.is_some() {
                // Adjacent threads read the same bin of adjacent lines.
                return pass.access_count(side) | 1;
            }
            self.conflict_free_stride(pass.access_count(side), pass.access_bytes(side), self.threads_per_line)
        })
    }

    /// Shared memory of a block, in bytes.
    pub fn shared_bytes(&self, pass: &Pass) -> usize {
        let strides =
            self.exchanges.iter().map(|exchange| exchange.line_stride).chain(self.line_buffer_stride(pass));
        let staged = |side| Some(self.staging_stride(pass, side)? * pass.access_bytes(side));
        let staging_bytes = [Side::Input, Side::Output].into_iter().filter_map(staged);
        self.lines_per_block
            * strides
                .map(|slots| slots * pass.line.precision.complex_bytes())
                .chain(staging_bytes)
                .max()
                .unwrap_or(0)
    }

    /// The smallest stride of at least `slots` at which ranges of `run_slots` slots in consecutive lines share no bank.
    fn conflict_free_stride(&self, slots: usize, slot_bytes: usize, run_slots: usize) -> usize {
        let banks = BANK_ROW_BYTES / slot_bytes;
        if self.lines_per_block == 1 || run_slots >= banks {
            return slots;
        }
        let period = if run_slots.is_power_of_two() { 2 * run_slots } else { banks };
        slots + (run_slots + period - slots % period) % period
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let radices: Vec<String> = self.radices.iter().map(usize::to_string).collect();
        let threads_per_line = self.threads_per_line;
        let lines = self.threads() / threads_per_line;
        let staging = match self.is_staged {
            InOut { input: false, output: false } => "",
            InOut { input: true, output: false } => ", input staged",
            InOut { input: false, output: true } => ", output staged",
            InOut { input: true, output: true } => ", input and output staged",
        };
        write!(formatter, "radices {}, ", radices.join(" "))?;
        write!(formatter, "blocks of {lines} x {threads_per_line} threads{staging}")?;
        if self.lines_per_thread > 1 {
            write!(formatter, ", {} lines per thread", self.lines_per_thread)
        } else {
            Ok(())
        }
    }
}

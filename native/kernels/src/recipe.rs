//! The planner's decisions for one kernel, as plain data.

use std::fmt;

use crate::Pass;
use crate::limits::BANK_ROW_BYTES;
use crate::pass::{Method, Order, Side};

/// The most values that a lane adds in one round of finding its line's mean.
pub(crate) const MEAN_FAN: usize = 32;

/// Where the points of a block's lines lie in shared memory between two stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exchange {
    /// Spare slots after each finished sub-transform, against bank conflicts.
    pub padding: usize,
    /// Slots from one line to the next.
    pub row_stride: usize,
}

/// A round of butterflies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stage {
    pub radix: usize,
    /// The length of the sub-transforms that it combines. Unless it is 1, an exchange comes before the stage.
    pub span: usize,
    pub order: Order,
}

/// How a kernel does a pass: a block loads whole lines, transforms them stage by stage and stores them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// The stages' radices in order. A convolution then has the same ones in reverse.
    pub(crate) radices: Vec<usize>,
    /// Threads that work on one line.
    pub(crate) lanes: usize,
    /// Lines in a block.
    pub(crate) rows: usize,
    /// For each end, whether the block copies its lines through shared memory as one run, or sums them there.
    pub(crate) is_staged: [bool; 2],
    /// Whether each warp's part of such a run starts on a cache line, wherever the run itself starts.
    pub(crate) is_aligned: bool,
    /// Whether the cache gives up the task's input and output first, so that what lies between passes stays.
    pub(crate) is_streamed: bool,
    /// The layout before each stage that has an exchange.
    pub(crate) exchanges: Vec<Exchange>,
    /// Blocks that must fit on a multiprocessor together, which caps the registers of a thread.
    pub(crate) resident_blocks: usize,
    /// A block asks the L2 cache for the input of the block this far ahead. Zero: it does not.
    pub(crate) prefetch_distance: usize,
}

impl Recipe {
    pub(crate) fn threads(&self) -> usize {
        self.lanes * self.rows
    }

    /// Every stage of the kernel. The threads change their order, if at all, in the last exchange.
    pub(crate) fn stages(&self, pass: &Pass) -> impl Iterator<Item = Stage> + '_ {
        let (first, last) = pass.inner_orders();
        let last = if pass.method == Method::Rader { first } else { last };
        let (each, transforms) = (self.radices.len(), if pass.method == Method::Direct { 1 } else { 2 });
        let radices = self.radices.iter().chain(self.radices.iter().rev()).take(each * transforms);
        radices.enumerate().scan(1, move |done, (index, &radix)| {
            let span = if index == each { 1 } else { *done };
            *done = span * radix;
            Some(Stage { radix, span, order: if index + 1 == each * transforms { last } else { first } })
        })
    }

    /// Slots from one line to the next while whole lines lie in shared memory in their natural order, if
    /// they ever do: for Rader's permutation, and to pair the bins of a real line that several lanes share.
    pub(crate) fn stash_stride(&self, pass: &Pass) -> Option<usize> {
        let slot_bytes = pass.line.precision.complex_bytes();
        let is_across =
            [Side::Source, Side::Destination].into_iter().any(|side| pass.order(side) == Order::Across);
        let run = if is_across { (BANK_ROW_BYTES / slot_bytes).div_ceil(self.rows) } else { self.lanes };
        (pass.method == Method::Rader || (pass.line.is_packed() && self.lanes > 1))
            .then(|| self.spread(pass.line.points(), slot_bytes, run))
    }

    /// Slots from one line to the next in the staged copy of an end.
    pub(crate) fn staging_stride(&self, pass: &Pass, side: Side) -> Option<usize> {
        self.is_staged[side as usize].then(|| {
            let (unit_bytes, units) = pass.units(side);
            self.spread(units, unit_bytes, self.lanes)
        })
    }

    /// Shared memory of a block, in bytes.
    pub(crate) fn shared_bytes(&self, pass: &Pass) -> usize {
        let strides =
            self.exchanges.iter().map(|exchange| exchange.row_stride).chain(self.stash_stride(pass));
        let staged = |side| Some(self.staging_stride(pass, side)? * pass.units(side).0);
        let ends = [Side::Source, Side::Destination].into_iter().filter_map(staged);
        self.rows
            * strides.map(|slots| slots * pass.line.precision.complex_bytes()).chain(ends).max().unwrap_or(0)
    }

    /// The least stride from `slots` up at which runs of `run` slots in neighbouring lines share no bank.
    fn spread(&self, slots: usize, slot_bytes: usize, run: usize) -> usize {
        let banks = BANK_ROW_BYTES / slot_bytes;
        if self.rows == 1 || run >= banks {
            return slots;
        }
        let period = if run.is_power_of_two() { 2 * run } else { banks };
        slots + (run + period - slots % period) % period
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let radices: Vec<String> = self.radices.iter().map(usize::to_string).collect();
        let Self { rows, lanes, resident_blocks, .. } = self;
        let staging = match self.is_staged {
            [false, false] => "",
            [true, false] => ", input staged",
            [false, true] => ", output staged",
            [true, true] => ", both ends staged",
        };
        write!(
            formatter,
            "radices {}, blocks of {rows} x {lanes} threads, {resident_blocks} to a multiprocessor{staging}",
            radices.join(" ")
        )
    }
}

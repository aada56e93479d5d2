//! The planner's decisions for one kernel, as plain data.

use std::fmt;

use crate::{Direction, Domain, Transform};

/// Where the points of a block's rows lie in shared memory between two stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exchange {
    /// Spare slots after each finished sub-transform, against bank conflicts.
    pub padding: usize,
    /// Slots from one row to the next.
    pub row_stride: usize,
}

/// One kernel: a block loads whole rows, transforms them stage by stage and stores them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// What is computed.
    pub transform: Transform,
    /// Which way.
    pub direction: Direction,
    /// The stages' radices in order. Their product is the transform's points.
    pub radices: Vec<usize>,
    /// Threads that work on one row.
    pub lanes: usize,
    /// Rows in a block.
    pub rows: usize,
    /// The layout after each stage but the last.
    pub exchanges: Vec<Exchange>,
    /// Blocks that must fit on a multiprocessor together, which caps the registers of a thread.
    pub resident_blocks: usize,
    /// A block asks the L2 cache for the input of the block this far ahead. Zero: it does not.
    pub prefetch_distance: usize,
}

impl Recipe {
    /// Threads in a block.
    pub fn threads(&self) -> usize {
        self.lanes * self.rows
    }

    /// Slots from one row to the next while a real row's spectrum is packed or unpacked. Odd, so that short rows start in different banks.
    pub fn packed_stride(&self) -> usize {
        self.transform.points() | usize::from(self.rows > 1)
    }

    /// Shared memory of a block, in bytes.
    pub fn shared_bytes(&self) -> usize {
        let strides = self.exchanges.iter().map(|exchange| exchange.row_stride);
        let widest =
            strides.chain(self.transform.is_packed().then(|| self.packed_stride())).max().unwrap_or(0);
        widest * self.rows * self.transform.precision.complex_bytes()
    }

    /// Each stage's radix and span: the length of the sub-transforms that it combines.
    pub fn stages(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.radices.iter().scan(1, |span, &radix| Some((radix, std::mem::replace(span, *span * radix))))
    }

    /// The kernel's entry point, which is what a profiler shows.
    pub fn name(&self) -> String {
        let kind = match (self.transform.domain, self.direction) {
            (Domain::Complex, Direction::Forward) => "c2c",
            (Domain::Complex, Direction::Inverse) => "c2c_inverse",
            (Domain::Real, Direction::Forward) => "r2c",
            (Domain::Real, Direction::Inverse) => "c2r",
        };
        format!("warpfft_{kind}_{}_{}", self.transform.precision, self.transform.length)
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let radices: Vec<String> = self.radices.iter().map(usize::to_string).collect();
        write!(
            formatter,
            "radices {}; blocks of {} x {} threads with {} shared bytes, {} to a multiprocessor",
            radices.join(" "),
            self.rows,
            self.lanes,
            self.shared_bytes(),
            self.resident_blocks,
        )?;
        if self.prefetch_distance > 0 {
            write!(formatter, "; prefetch {} blocks ahead", self.prefetch_distance)?;
        }
        Ok(())
    }
}

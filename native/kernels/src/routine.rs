//! Jobs that are no Fourier transform: a list of launches, with scratch memory between them.

use crate::ir::Kernel;
use crate::signal::{self, Arguments, Sum};
use crate::{Precision, solve, wavelet};

/// No position in the arrays of one slice of a batch reaches this.
pub const MAX_POSITIONS: usize = 1 << 30;

const ALIGNMENT: usize = 256;

/// A kernel, as the little that decides its code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// A level or several of a wavelet transform.
    Filter(wavelet::FilterPart),
    /// A step in thresholding.
    Shrink(wavelet::ShrinkPart),
    /// A step in solving.
    Solve(solve::SolvePart),
    /// A level of a sum.
    Sum,
}

impl Part {
    /// Generates it.
    pub fn kernel(&self, precision: Precision) -> Kernel {
        match self {
            Self::Filter(part) => part.kernel(precision),
            Self::Shrink(part) => part.kernel(precision),
            Self::Solve(part) => part.kernel(precision),
            Self::Sum => Sum::kernel(precision),
        }
    }
}

/// Where a slice's items start on a GPU.
#[derive(Clone, Copy, Default)]
pub struct Places {
    /// The input, a second input if there is one, and the output.
    pub arrays: [u64; 3],
    /// A 32-bit status for each item, if the routine has those.
    pub statuses: u64,
    /// A reciprocal condition number for each system, if the caller wants those.
    pub conditions: Option<u64>,
}

/// What a routine sees of a GPU.
pub struct Run<'a> {
    /// The format of the numbers.
    pub precision: Precision,
    scratch: u64,
    taken: usize,
    max_taken: usize,
    sink: &'a mut dyn FnMut(Part, usize, Arguments),
}

impl Run<'_> {
    /// Gives `sink` each part that `routine` launches, with its blocks, and returns the bytes that it took of `scratch`.
    pub fn follow(
        precision: Precision,
        scratch: u64,
        sink: &mut dyn FnMut(Part, usize, Arguments),
        routine: impl FnOnce(&mut Run),
    ) -> usize {
        let mut run = Run { precision, scratch, taken: 0, max_taken: 0, sink };
        routine(&mut run);
        run.max_taken
    }

    /// The address of room for `count` real numbers.
    pub(crate) fn take(&mut self, count: usize) -> u64 {
        self.take_bytes(count * self.precision.real_bytes())
    }

    pub(crate) fn take_bytes(&mut self, bytes: usize) -> u64 {
        let start = self.scratch + self.taken as u64;
        self.taken += bytes.next_multiple_of(ALIGNMENT);
        self.max_taken = self.max_taken.max(self.taken);
        start
    }

    /// What `step` takes is free again afterwards.
    pub(crate) fn briefly(&mut self, step: impl FnOnce(&mut Self)) {
        let taken = self.taken;
        step(self);
        self.taken = taken;
    }

    /// The address `count` real numbers past another.
    pub(crate) fn past(&self, address: u64, count: usize) -> u64 {
        address + (count * self.precision.real_bytes()) as u64
    }

    pub(crate) fn launch(&mut self, part: Part, blocks: usize, arguments: Arguments) {
        (self.sink)(part, blocks, arguments);
    }

    /// For a kernel with one thread to a result.
    pub(crate) fn launch_each(&mut self, part: Part, arguments: Arguments) {
        self.launch(part, signal::blocks(&arguments), arguments);
    }

    /// Folds each of `count` rows to `width` sums, through two arrays that have room for the rows. The first holds them.
    pub(crate) fn fold(
        &mut self,
        mut arrays: [u64; 2],
        count: usize,
        mut length: usize,
        width: usize,
    ) -> u64 {
        while length > width {
            let folded = (length / width).div_ceil(Sum::FAN) * width;
            self.launch_each(
                Part::Sum,
                Sum::of_rows(arrays[0], arrays[1], count, length, folded).arguments(),
            );
            (arrays, length) = ([arrays[1], arrays[0]], folded);
        }
        arrays[0]
    }
}

//! Jobs that are no Fourier transform: a list of launches, with scratch memory between them.

use crate::ir::Kernel;
use crate::signal::{self, Arguments, Sum};
use crate::{Precision, solve, wavelet};

/// No position in the arrays of one slice of a batch reaches this.
pub const MAX_POSITIONS: usize = 1 << 30;

const ALIGNMENT: usize = 256;

/// A kernel, as the little that decides its code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum KernelKey {
    /// A level or several of a wavelet transform.
    Filter(wavelet::FilterKey),
    /// A step in thresholding.
    Shrink(wavelet::ShrinkKey),
    /// A step in solving.
    Solve(solve::SolveKey),
    /// A level of a sum.
    Sum,
}

impl KernelKey {
    /// Generates it.
    pub fn kernel(&self, precision: Precision) -> Kernel {
        match self {
            Self::Filter(key) => key.kernel(precision),
            Self::Shrink(key) => key.kernel(precision),
            Self::Solve(key) => key.kernel(precision),
            Self::Sum => Sum::kernel(precision),
        }
    }
}

/// What a routine sees of a GPU.
pub struct Launcher<'a> {
    /// The format of the numbers.
    pub precision: Precision,
    scratch: u64,
    taken: usize,
    max_taken: usize,
    sink: &'a mut dyn FnMut(KernelKey, usize, Arguments),
}

impl Launcher<'_> {
    /// Gives `sink` each part that `routine` launches, with its blocks, and returns the bytes that it took of `scratch`.
    pub fn run(
        precision: Precision,
        scratch: u64,
        sink: &mut dyn FnMut(KernelKey, usize, Arguments),
        routine: impl FnOnce(&mut Launcher),
    ) -> usize {
        let mut launcher = Launcher { precision, scratch, taken: 0, max_taken: 0, sink };
        routine(&mut launcher);
        launcher.max_taken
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

    pub(crate) fn launch(&mut self, key: KernelKey, blocks: usize, arguments: Arguments) {
        (self.sink)(key, blocks, arguments);
    }

    /// For a kernel with one thread to a result.
    pub(crate) fn launch_each(&mut self, key: KernelKey, arguments: Arguments) {
        self.launch(key, signal::blocks(&arguments), arguments);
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
                KernelKey::Sum,
                Sum::of_rows(arrays[0], arrays[1], count, length, folded).arguments(),
            );
            (arrays, length) = ([arrays[1], arrays[0]], folded);
        }
        arrays[0]
    }
}

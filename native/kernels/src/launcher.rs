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

/// The addresses of two equal arrays that the levels of a reduction read and write alternately.
#[derive(Clone, Copy)]
pub(crate) struct PingPong {
    /// The array that holds the latest values.
    pub current: u64,
    pub spare: u64,
}

/// What a routine sees of a GPU.
pub struct Launcher<'a> {
    /// The format of the numbers.
    pub precision: Precision,
    scratch: u64,
    allocated: usize,
    peak_allocated: usize,
    sink: &'a mut dyn FnMut(KernelKey, usize, Arguments),
}

impl Launcher<'_> {
    /// Gives `sink` each part that `operation` launches, with its blocks, and returns the bytes that it took of `scratch`.
    pub fn run(
        precision: Precision,
        scratch: u64,
        sink: &mut dyn FnMut(KernelKey, usize, Arguments),
        operation: impl FnOnce(&mut Launcher),
    ) -> usize {
        let mut launcher = Launcher { precision, scratch, allocated: 0, peak_allocated: 0, sink };
        operation(&mut launcher);
        launcher.peak_allocated
    }

    /// The address of room for `count` real numbers.
    pub(crate) fn allocate(&mut self, count: usize) -> u64 {
        self.allocate_bytes(count * self.precision.real_bytes())
    }

    pub(crate) fn allocate_bytes(&mut self, bytes: usize) -> u64 {
        let start = self.scratch + self.allocated as u64;
        self.allocated += bytes.next_multiple_of(ALIGNMENT);
        self.peak_allocated = self.peak_allocated.max(self.allocated);
        start
    }

    /// Allocates two scratch arrays of `count` real numbers each.
    pub(crate) fn allocate_ping_pong(&mut self, count: usize) -> PingPong {
        PingPong { current: self.allocate(count), spare: self.allocate(count) }
    }

    /// What `step` takes is free again afterwards.
    pub(crate) fn scoped(&mut self, step: impl FnOnce(&mut Self)) {
        let allocated = self.allocated;
        step(self);
        self.allocated = allocated;
    }

    /// The address `count` real numbers past another.
    pub(crate) fn offset(&self, address: u64, count: usize) -> u64 {
        address + (count * self.precision.real_bytes()) as u64
    }

    pub(crate) fn launch(&mut self, key: KernelKey, blocks: usize, arguments: Arguments) {
        (self.sink)(key, blocks, arguments);
    }

    /// For a kernel with one thread to a result.
    pub(crate) fn launch_per_result(&mut self, key: KernelKey, arguments: Arguments) {
        self.launch(key, signal::blocks(&arguments), arguments);
    }

    /// Folds each of `count` rows to `width` sums, through two arrays that have room for the rows. The first holds them.
    pub(crate) fn reduce_rows(
        &mut self,
        mut buffers: PingPong,
        count: usize,
        mut length: usize,
        width: usize,
    ) -> u64 {
        while length > width {
            let reduced = (length / width).div_ceil(Sum::FAN) * width;
            self.launch_per_result(
                KernelKey::Sum,
                Sum::of_rows(buffers.current, buffers.spare, count, length, reduced).arguments(),
            );
            std::mem::swap(&mut buffers.current, &mut buffers.spare);
            length = reduced;
        }
        buffers.current
    }
}

//! Kernel launches and scratch allocation for the operations that are not FFTs: wavelets and linear solves.

use crate::ir::Kernel;
use crate::signal::{self, Arguments, Sum};
use crate::{Precision, solve, wavelet};

/// Exclusive upper bound on the element indices in the arrays of one slice of a batch.
pub const MAX_POSITIONS: usize = 1 << 30;

const ALIGNMENT: usize = 256;

/// Everything but the precision that determines a kernel's code, for use as a cache key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum KernelKey {
    /// One or more levels of a wavelet transform.
    Filter(wavelet::FilterKey),
    /// A step of wavelet thresholding.
    Shrink(wavelet::ShrinkKey),
    /// A step of a linear solve.
    Solve(solve::SolveKey),
    /// One level of a sum reduction.
    Sum,
}

impl KernelKey {
    /// Generates the kernel.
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

/// An operation's interface to the GPU: it allocates scratch memory and launches kernels.
pub struct Launcher<'a> {
    /// The floating-point format.
    pub precision: Precision,
    scratch: u64,
    allocated: usize,
    peak_allocated: usize,
    sink: &'a mut dyn FnMut(KernelKey, usize, Arguments),
}

impl Launcher<'_> {
    /// Runs `operation`, and passes each of its launches to `sink` as the kernel, the number of blocks and the
    /// arguments. Allocations start at the address `scratch`. Returns the peak number of bytes allocated.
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

    /// Allocates scratch for `count` real numbers, and returns its address.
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

    /// Runs `step`, and then frees the scratch that it allocated.
    pub(crate) fn scoped(&mut self, step: impl FnOnce(&mut Self)) {
        let allocated = self.allocated;
        step(self);
        self.allocated = allocated;
    }

    /// The address `count` real numbers after `address`.
    pub(crate) fn offset(&self, address: u64, count: usize) -> u64 {
        address + (count * self.precision.real_bytes()) as u64
    }

    pub(crate) fn launch(&mut self, key: KernelKey, blocks: usize, arguments: Arguments) {
        (self.sink)(key, blocks, arguments);
    }

    /// Launches a kernel that has one thread per result.
    pub(crate) fn launch_per_result(&mut self, key: KernelKey, arguments: Arguments) {
        self.launch(key, signal::blocks(&arguments), arguments);
    }

    /// Reduces each of the `count` rows in `buffers.current` from `length` values to `width` sums, and returns the
    /// address of the sums. Both buffers are overwritten.
    pub(crate) fn reduce_rows(
        &mut self,
        mut buffers: PingPong,
        count: usize,
        mut length: usize,
        width: usize,
    ) -> u64 {
        while length > width {
            let reduced = (length / width).div_ceil(Sum::FAN_IN) * width;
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

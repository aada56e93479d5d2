//! First estimates of a call's time on the CPU and on a GPU, in seconds. They need only be within a factor of two,
//! since the [`TimingHistory`](super::timing_history::TimingHistory) replaces them with timings.

use warpfft_kernels::{Precision, Task, factors};

use crate::cuda::GpuProperties;

/// Loading and starting the driver; then making a GPU's context; then compiling a plan's kernels.
pub(super) const DRIVER_START: f64 = 0.2;
pub(super) const CONTEXT_START: f64 = 0.2;
pub(super) const COMPILATION: f64 = 0.13;

/// A job that the CPU does in fewer seconds never starts the driver, however often it is repeated.
pub(super) const SMALL_JOB: f64 = 1e-3;

/// The least time for a call through a GPU.
pub(super) const ROUND_TRIP: f64 = 30e-6;

/// A thread's single-precision flops on a line that fits its cache, and the share of that on one that does not.
const THREAD_FLOPS: f64 = 36e9;
const UNCACHED_SHARE: f64 = 0.35;
const THREAD_CACHE_BYTES: usize = 1 << 20;

/// The bytes a second that one thread, and all together, read and write.
const THREAD_BANDWIDTH: f64 = 12e9;
const HOST_BANDWIDTH: f64 = 60e9;

/// Threads share cores and caches, so n of them are worth n to this power.
const THREAD_SCALING: f64 = 0.8;

/// Another thread pays only if it gets this much data.
const THREAD_SHARE_BYTES: f64 = 512e3;

/// A step on a GPU that waits for the one before.
const STEP: f64 = 3e-6;

/// The CPU's tables take this long for each point.
const PLANNING_PER_POINT: f64 = 20e-9;

/// The share of a GPU's peak flops that a transform reaches.
const GPU_EFFICIENCY: f64 = 0.3;

/// A longer line takes a second pass through a GPU's memory.
const ONE_PASS_BYTES: usize = 64 << 10;

/// What a GPU does in a second.
#[derive(Clone, Copy)]
pub(super) struct Rates {
    flops: f64,
    double_slowdown: f64,
    memory_bytes: f64,
    link_bytes: f64,
}

impl Rates {
    /// A good desktop GPU, which stands in until the driver has started.
    pub const TYPICAL: Self =
        Self { flops: 20e12, double_slowdown: 32.0, memory_bytes: 500e9, link_bytes: 22e9 };

    /// A data-centre GPU. A job that would not gain from it need not start the driver.
    pub const BEST: Self = Self { flops: 60e12, double_slowdown: 2.0, memory_bytes: 4e12, link_bytes: 45e9 };

    pub fn of(properties: &GpuProperties) -> Self {
        let (limits, clocks) =
            (properties.limits(), 1e3 * (properties.clock_rate * properties.multiprocessors) as f64);
        // The driver does not tell the link's speed. Each generation of GPUs came with one of PCIe.
        let link_bytes = match properties.compute_capability.0 {
            ..=7 => 11e9,
            8 => 22e9,
            _ => 45e9,
        };
        // A multiprocessor does 128 multiply-adds a clock.
        let (flops, memory_bytes) = (256.0 * clocks, limits.bytes_per_clock * clocks);
        Self { flops, double_slowdown: limits.double_slowdown, memory_bytes, link_bytes }
    }
}

/// One item's part in one sweep.
struct Sweep {
    lines: f64,
    line_bytes: usize,
    flops: f64,
    bytes: f64,
}

/// The work of one item of a task.
pub(crate) struct Workload {
    sweeps: Vec<Sweep>,
    is_double: bool,
    /// The bytes of its input and its output.
    pub ends: [f64; 2],
    /// The steps on a GPU that wait for one another, whatever the count of items.
    steps: usize,
    /// The time to prepare the CPU.
    pub planning: f64,
}

impl Workload {
    pub fn new(task: &Task) -> Self {
        let mut planning = 0.0;
        let sweep = |sweep: warpfft_kernels::Sweep| {
            let (core, view) = (sweep.job.core().0, &sweep.destination.1);
            let (lines, points) =
                ((view.volume() / view.extents[sweep.axis].count) as f64, core.points() as f64);
            // A large prime factor means a convolution: two transforms of up to twice the length.
            let convolution = if factors::largest_prime(core.length) > 31 { 4.0 } else { 1.0 };
            let line_bytes = core.points() * task.precision.complex_bytes();
            planning += PLANNING_PER_POINT * convolution * points;
            let flops = 5.0 * convolution * lines * points * (points.log2() + 1.0);
            Sweep { lines, line_bytes, flops, bytes: 2.0 * lines * line_bytes as f64 }
        };
        let sweeps = task.sweeps().into_iter().map(sweep).collect();
        let ends = <[usize; 2]>::from(task.item_bytes()).map(|bytes| bytes as f64);
        Self { sweeps, is_double: task.precision == Precision::Double, ends, steps: 0, planning }
    }

    /// Work in one pass, which that many threads can share.
    pub fn of_flops(flops: f64, threads: f64, steps: usize, ends: [f64; 2], precision: Precision) -> Self {
        let sweeps = vec![Sweep { lines: threads.max(1.0), line_bytes: 0, flops, bytes: ends[0] + ends[1] }];
        Self { sweeps, is_double: precision == Precision::Double, ends, steps, planning: 0.0 }
    }

    /// The time to compile its kernels. Work in steps has many.
    pub(super) fn compilation(&self) -> f64 {
        COMPILATION * if self.steps > 0 { 6.0 } else { 1.0 }
    }

    /// This and then another.
    pub fn then(mut self, next: Self) -> Self {
        self.sweeps.extend(next.sweeps);
        Self { ends: [self.ends[0], next.ends[1]], planning: self.planning + next.planning, ..self }
    }

    pub fn on_cpu(&self, items: usize, threads: usize) -> f64 {
        let items = items as f64;
        let time = |sweep: &Sweep| {
            let threads = worth(threads, (items * sweep.lines).min(items * sweep.bytes / THREAD_SHARE_BYTES));
            let share = if sweep.line_bytes > THREAD_CACHE_BYTES { UNCACHED_SHARE } else { 1.0 };
            let flops = threads * share * THREAD_FLOPS / if self.is_double { 2.0 } else { 1.0 };
            items * (sweep.flops / flops).max(sweep.bytes / bandwidth(threads))
        };
        self.sweeps.iter().map(time).sum()
    }

    pub(super) fn on_gpu(&self, items: usize, threads: usize, rates: Rates, is_pinned: bool) -> f64 {
        self.through_link(items, self.ends, threads, rates, is_pinned)
    }

    /// The same, where an item has those bytes of input and output.
    pub(super) fn through_link(
        &self,
        items: usize,
        [input, output]: [f64; 2],
        threads: usize,
        rates: Rates,
        is_pinned: bool,
    ) -> f64 {
        let items = items as f64;
        let flops = GPU_EFFICIENCY * rates.flops / if self.is_double { rates.double_slowdown } else { 1.0 };
        let time = |sweep: &Sweep| {
            let passes = if sweep.line_bytes > ONE_PASS_BYTES { 2.0 } else { 1.0 };
            (sweep.flops / flops).max(passes * sweep.bytes / rates.memory_bytes)
        };
        // Staging reads and writes each byte.
        let threads = worth(threads, items * (input + output) / THREAD_SHARE_BYTES);
        let staging = if is_pinned { 0.0 } else { 2.0 * (input + output) / bandwidth(threads) };
        let steps = [input / rates.link_bytes, self.sweeps.iter().map(time).sum(), output / rates.link_bytes];
        // Items overlap, so all but one cost only their slowest step.
        let slowest = steps.into_iter().fold(0.0, f64::max);
        ROUND_TRIP
            + STEP * self.steps as f64
            + (items * staging).max(steps.iter().sum::<f64>() + (items - 1.0) * slowest)
    }
}

fn worth(threads: usize, max_useful: f64) -> f64 {
    max_useful.clamp(1.0, threads as f64).powf(THREAD_SCALING)
}

fn bandwidth(threads: f64) -> f64 {
    HOST_BANDWIDTH.min(threads * THREAD_BANDWIDTH)
}

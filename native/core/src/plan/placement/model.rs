//! First estimates of a call's time on the CPU and on a GPU, in seconds. They need only be within a factor of two,
//! since the [`TimingHistory`](super::timing_history::TimingHistory) replaces them with timings.

use warpfft_kernels::{InOut, Precision, Problem, Sweep, factors};

use crate::backend::cpu::InstructionSet;
use crate::backend::cuda::{Gpu, GpuProperties, PcieBandwidth};

/// The time to load and start the driver.
pub(super) const DRIVER_START: f64 = 0.2;

/// The time to create a GPU's context.
pub(super) const CONTEXT_START: f64 = 0.2;

/// The time to compile the kernels of a transform.
const COMPILATION: f64 = 0.13;

/// A job that the CPU does in less time never starts the driver, however often it is repeated.
pub(super) const MIN_SECONDS_TO_START_DRIVER: f64 = 1e-3;

/// The least time for a call through a GPU.
pub(super) const ROUND_TRIP: f64 = 30e-6;

/// The time of a launch that has to wait for the one before it.
const LAUNCH_LATENCY: f64 = 3e-6;

/// A thread's single-precision flops on a line that fits its cache, with RustFFT or a plain loop in AVX2.
const THREAD_FLOPS: f64 = 36e9;
const THREAD_CACHE_BYTES: usize = 1 << 20;

/// The speeds of our SIMD kernels, and of RustFFT without AVX, as multiples of [`THREAD_FLOPS`].
const AVX512_KERNEL_SPEED: f64 = 1.9;
const AVX2_KERNEL_SPEED: f64 = 1.3;
const PORTABLE_SPEED: f64 = 0.4;

/// The share of [`THREAD_FLOPS`] that a thread reaches on a line that does not fit its cache.
const UNCACHED_EFFICIENCY: f64 = 0.35;

/// The bytes a second that one thread reads and writes.
const THREAD_BANDWIDTH: f64 = 12e9;

/// The bytes a second that all threads together read and write.
const HOST_BANDWIDTH: f64 = 60e9;

/// Threads share cores and caches, so the speed-up of n threads is n to this power.
const THREAD_SCALING: f64 = 0.8;

/// Another thread helps only if it gets this much data.
const MIN_BYTES_PER_THREAD: f64 = 512e3;

/// The time to compute the CPU's twiddle tables for each point of a transform: by RustFFT, and for the SIMD kernels.
const PLANNING_PER_POINT: f64 = 20e-9;
const SIMD_PLANNING_PER_POINT: f64 = 2e-9;

/// The share of a GPU's peak flops that a transform reaches.
const GPU_EFFICIENCY: f64 = 0.3;

/// A longer line takes a second pass through a GPU's memory.
const MAX_ONE_PASS_BYTES: usize = 64 << 10;

/// What a GPU does in a second.
#[derive(Clone, Copy)]
pub(super) struct GpuRates {
    flops: f64,
    /// The single-precision flops divided by the double-precision flops.
    double_slowdown: f64,
    memory_bandwidth: f64,
    pcie_bandwidth: f64,
}

impl GpuRates {
    /// A good desktop GPU, which is assumed until the driver has started.
    pub const TYPICAL: Self =
        Self { flops: 20e12, double_slowdown: 32.0, memory_bandwidth: 500e9, pcie_bandwidth: 22e9 };

    /// The rates of a GPU that has not started, with the PCIe bandwidth that is typical of its generation.
    pub fn of(properties: &GpuProperties) -> Self {
        let limits = properties.limits();
        let total_clock_rate = 1e3 * (properties.clock_rate * properties.multiprocessors) as f64;
        // A multiprocessor's FP32 multiply-adds per clock, from NVIDIA's table of instruction throughput.
        let multiply_adds = match properties.compute_capability {
            (6, 0) | (7, _) | (8, 0) => 64.0,
            _ => 128.0,
        };
        let has_pcie_4 = properties.compute_capability >= (8, 0);
        Self {
            flops: 2.0 * multiply_adds * total_clock_rate,
            double_slowdown: limits.double_slowdown,
            memory_bandwidth: limits.bytes_per_clock * total_clock_rate,
            pcie_bandwidth: Self::TYPICAL.pcie_bandwidth / if has_pcie_4 { 1.0 } else { 2.0 },
        }
    }

    /// The rates of a started GPU, with its measured PCIe bandwidth.
    pub fn measured(gpu: &Gpu) -> Self {
        let rates = Self::of(gpu.context.properties);
        match *gpu.pcie_bandwidth() {
            Ok(PcieBandwidth { upload, download }) => Self { pcie_bandwidth: upload.min(download), ..rates },
            Err(_) => rates,
        }
    }
}

/// One pass over the data of a frame.
#[derive(Clone, Copy)]
pub(crate) struct PassCost {
    /// The count of threads that can share the pass.
    pub parallelism: f64,
    /// The size of the data that one thread needs at once.
    pub working_set_bytes: usize,
    pub flops: f64,
    /// A thread's flops in this pass, as a multiple of [`THREAD_FLOPS`].
    pub cpu_speed: f64,
    /// The bytes that the pass reads and writes.
    pub bytes: f64,
}

/// The estimated cost of one frame of an operation.
pub(crate) struct Workload {
    passes: Vec<PassCost>,
    precision: Precision,
    /// The count of launches that wait for one another on a GPU, however many frames the call has.
    serial_launches: usize,
    /// The bytes of a frame that cross PCIe, where the layout's arrays have gaps that do not.
    pub(super) transfer_bytes: Option<InOut<f64>>,
    /// The time to compile the operation for the CPU.
    pub(super) cpu_planning_seconds: f64,
    /// The most frames that one thread finishes within a GPU's [`ROUND_TRIP`].
    pub(super) max_tiny_frames: usize,
}

impl Workload {
    pub fn new(passes: Vec<PassCost>, precision: Precision, serial_launches: usize) -> Self {
        let mut workload = Self {
            passes,
            precision,
            serial_launches,
            transfer_bytes: None,
            cpu_planning_seconds: 0.0,
            max_tiny_frames: 0,
        };
        workload.max_tiny_frames = (ROUND_TRIP / workload.on_cpu(1, 1)) as usize;
        workload
    }

    /// The cost of a frame that goes through each of `transforms` in turn.
    pub fn of_transforms(transforms: &[&Problem]) -> Self {
        Self::of_transforms_and(transforms, Vec::new(), transforms[0].precision)
    }

    /// The cost of a frame that goes through each of `transforms`, and through other passes.
    pub fn of_transforms_and(
        transforms: &[&Problem],
        mut passes: Vec<PassCost>,
        precision: Precision,
    ) -> Self {
        let mut cpu_planning_seconds = 0.0;
        let pass = |Sweep { line, axis, destination, .. }| {
            let (core, _) = line.core();
            let lines = (destination.view.volume() / destination.view.extents[axis].count) as f64;
            let points = core.points() as f64;
            // A large prime factor means a convolution: two transforms of up to twice the length.
            let overhead = if factors::largest_prime(core.length) > 31 { 4.0 } else { 1.0 };
            let line_bytes = core.points() * precision.complex_bytes();
            let instructions = InstructionSet::in_use();
            let has_simd_kernels = instructions.has_fft_kernels(core.length);
            let planning = if has_simd_kernels { SIMD_PLANNING_PER_POINT } else { PLANNING_PER_POINT };
            cpu_planning_seconds += planning * overhead * points;
            let threads_per_line = match has_simd_kernels && line_bytes > THREAD_CACHE_BYTES {
                true => line_bytes as f64 / MIN_BYTES_PER_THREAD,
                false => 1.0,
            };
            PassCost {
                parallelism: lines * threads_per_line,
                cpu_speed: match instructions {
                    InstructionSet::Avx512 if has_simd_kernels => AVX512_KERNEL_SPEED,
                    InstructionSet::Avx2 if has_simd_kernels => AVX2_KERNEL_SPEED,
                    InstructionSet::Portable => PORTABLE_SPEED,
                    _ => 1.0,
                },
                working_set_bytes: line_bytes,
                flops: 5.0 * overhead * lines * points * (points.log2() + 1.0),
                bytes: 2.0 * lines * line_bytes as f64,
            }
        };
        passes.extend(transforms.iter().flat_map(|problem| problem.sweeps()).map(pass));
        Self { cpu_planning_seconds, ..Self::new(passes, precision, 0) }
    }

    /// The cost of a frame that is `count` independent frames of this cost.
    pub fn repeated(&self, count: usize) -> Self {
        let count = count as f64;
        let passes = self.passes.iter().map(|&pass| PassCost {
            parallelism: count * pass.parallelism,
            flops: count * pass.flops,
            bytes: count * pass.bytes,
            ..pass
        });
        let repeated = Self::new(passes.collect(), self.precision, self.serial_launches);
        Self { cpu_planning_seconds: self.cpu_planning_seconds, ..repeated }
    }

    /// The same cost, where only `bytes` of each frame cross PCIe.
    pub fn with_transfer_bytes(self, bytes: InOut<usize>) -> Self {
        Self { transfer_bytes: Some(bytes.map(|bytes| bytes as f64)), ..self }
    }

    /// The time to compile the operation for a GPU. One with serial launches has about six times as much code.
    pub(super) fn compilation_seconds(&self) -> f64 {
        COMPILATION * if self.serial_launches > 0 { 6.0 } else { 1.0 }
    }

    pub(super) fn on_cpu(&self, frames: usize, threads: usize) -> f64 {
        let frames = frames as f64;
        let slowdown = if self.precision == Precision::Double { 2.0 } else { 1.0 };
        let seconds = |pass: &PassCost| {
            let speedup = speedup(threads, frames * pass.parallelism.min(pass.bytes / MIN_BYTES_PER_THREAD));
            let efficiency =
                if pass.working_set_bytes > THREAD_CACHE_BYTES { UNCACHED_EFFICIENCY } else { 1.0 };
            let flops = speedup * efficiency * pass.cpu_speed * THREAD_FLOPS / slowdown;
            let uncached_bytes =
                if frames * pass.bytes > THREAD_CACHE_BYTES as f64 { pass.bytes } else { 0.0 };
            frames * (pass.flops / flops).max(uncached_bytes / host_bandwidth(speedup))
        };
        self.passes.iter().map(seconds).sum()
    }

    /// The time that the kernels of one frame take on a GPU.
    pub fn kernel_seconds_on(&self, properties: &GpuProperties) -> f64 {
        self.kernel_seconds(GpuRates::of(properties))
    }

    fn kernel_seconds(&self, rates: GpuRates) -> f64 {
        let slowdown = if self.precision == Precision::Double { rates.double_slowdown } else { 1.0 };
        let flops = GPU_EFFICIENCY * rates.flops / slowdown;
        let pass_seconds = |pass: &PassCost| {
            let trips = if pass.working_set_bytes > MAX_ONE_PASS_BYTES { 2.0 } else { 1.0 };
            (pass.flops / flops).max(trips * pass.bytes / rates.memory_bandwidth)
        };
        self.passes.iter().map(pass_seconds).sum()
    }

    /// The time of a call on host memory through a GPU, where each frame has `frame_bytes` of input and output.
    pub(super) fn on_gpu(
        &self,
        frames: usize,
        frame_bytes: InOut<f64>,
        threads: usize,
        rates: GpuRates,
        is_pinned: bool,
    ) -> f64 {
        let frames = frames as f64;
        let upload = frame_bytes.input / rates.pcie_bandwidth;
        let kernels = self.kernel_seconds(rates);
        let download = frame_bytes.output / rates.pcie_bandwidth;
        // The stages of different frames overlap, so all frames but one cost only their slowest stage.
        let pipelined = upload + kernels + download + (frames - 1.0) * upload.max(kernels).max(download);

        // Staging reads and writes each byte of pageable memory.
        let bytes = frames * (frame_bytes.input + frame_bytes.output);
        let speedup = speedup(threads, bytes / MIN_BYTES_PER_THREAD);
        let staging = if is_pinned { 0.0 } else { 2.0 * bytes / host_bandwidth(speedup) };
        ROUND_TRIP + LAUNCH_LATENCY * self.serial_launches as f64 + pipelined.max(staging)
    }
}

fn speedup(threads: usize, max_useful_threads: f64) -> f64 {
    let threads = max_useful_threads.clamp(1.0, threads as f64);
    if threads == 1.0 { 1.0 } else { threads.powf(THREAD_SCALING) }
}

fn host_bandwidth(speedup: f64) -> f64 {
    HOST_BANDWIDTH.min(speedup * THREAD_BANDWIDTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peak_flops_are_those_of_the_data_sheets() {
        // Each row has the compute capability, the multiprocessors, the boost clock in MHz, the ratio of the two
        // precisions, and the published TFLOPS in single and in double precision.
        let data_sheets = [
            ("P100 SXM", (6, 0), 56, 1480, 2, 10.6, 5.3),
            ("GTX 1080", (6, 1), 20, 1733, 32, 8.87, 0.277),
            ("V100 SXM", (7, 0), 80, 1530, 2, 15.7, 7.8),
            ("RTX 2080 Ti", (7, 5), 68, 1545, 32, 13.45, 0.42),
            ("A100", (8, 0), 108, 1410, 2, 19.5, 9.7),
            ("RTX 3090", (8, 6), 82, 1695, 64, 35.6, 0.556),
            ("RTX 4090", (8, 9), 128, 2520, 64, 82.6, 1.29),
            ("H100 SXM", (9, 0), 132, 1980, 2, 66.9, 33.5),
        ];
        for (name, compute_capability, multiprocessors, megahertz, ratio, single, double) in data_sheets {
            let mut properties = GpuProperties::default();
            properties.compute_capability = compute_capability;
            properties.multiprocessors = multiprocessors;
            properties.clock_rate = 1000 * megahertz;
            properties.single_to_double_ratio = ratio;
            let rates = GpuRates::of(&properties);
            let is_near = |flops: f64, teraflops: f64| (flops / 1e12 / teraflops - 1.0).abs() < 0.01;
            assert!(is_near(rates.flops, single), "{name}");
            assert!(is_near(rates.flops / rates.double_slowdown, double), "{name}");
        }
    }
}

//! A schedule's kernels and tables on a GPU.

use rayon::prelude::*;
use warpfft_kernels::{Array, Frames, Launch, MAX_LINES, Precision, Schedule, Step, fft};

use super::Gpu;
use crate::cuda::{Current, DeviceMemory, Function};
use crate::host_memory::HostMemory;
use crate::{DeviceItems, Result};

/// The host holds a table in double precision, a transform's scratch for it, and its rounded copy.
const HOST_BYTES_PER_TABLE_BYTE: usize = 6;

/// A schedule that is ready to launch.
pub struct LoadedSchedule {
    gpu: &'static Gpu,
    precision: Precision,
    /// What was generated.
    pub schedule: Schedule,
    /// Each step's kernel and table.
    pub steps: Vec<(Function, DeviceMemory)>,
}

/// The arrays between a schedule's steps. They grow to what a call needs. Their work is in the GPU's default stream,
/// so they are free for another call as soon as this one's work has been queued.
#[derive(Default)]
pub struct Scratch([Option<DeviceMemory>; 2]);

impl Scratch {
    pub(super) fn bytes(&self) -> usize {
        self.0.iter().flatten().map(DeviceMemory::bytes).sum()
    }
}

/// Where the caller's arrays are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Residence {
    /// On the GPU.
    Device,
    /// In pinned host memory, which the L2 cache does not prefetch.
    Host,
}

impl LoadedSchedule {
    /// Generates and compiles the kernels, side by side.
    pub fn new(gpu: &'static Gpu, precision: Precision, schedule: Schedule) -> Result<Self> {
        HostMemory::probe(HOST_BYTES_PER_TABLE_BYTE * schedule.table_bytes())?;
        let load = |step: &Step| {
            let (current, program) = (gpu.context.enter()?, fft::generate(step));
            let values = precision.encode(&program.table);
            let table = DeviceMemory::new(&current, values.len())?;
            gpu.write(&table, 0, &values)?;
            Ok((Function::compile(&current, &program.kernel)?, table))
        };
        let steps = schedule.steps.par_iter().map(load).collect::<Result<_>>()?;
        Ok(Self { gpu, precision, schedule, steps })
    }

    /// Its code and tables.
    pub(super) fn bytes(&self) -> usize {
        self.steps.iter().map(|(function, table)| function.bytes + table.bytes()).sum()
    }

    /// Grows the scratch for `count` items, and gives the addresses of [`Array::Work`] and [`Array::Scratch`].
    pub(super) fn reserve(
        &self,
        current: &Current,
        Scratch(scratch): &mut Scratch,
        count: usize,
    ) -> Result<(u64, u64)> {
        let address = |array, memory| match self.schedule.bytes(array, count) {
            0 => Ok(0),
            bytes => DeviceMemory::at_least(current, memory, bytes).map(DeviceMemory::address),
        };
        let [work, between_passes] = scratch;
        Ok((address(Array::Work, work)?, address(Array::Scratch, between_passes)?))
    }

    /// Queues the transform of `items`, which are those of the schedule's task, times `scale`.
    pub fn enqueue(
        &self,
        current: &Current,
        scratch: &mut Scratch,
        items: (DeviceItems, Residence),
        scale: f64,
    ) -> Result<()> {
        self.enqueue_frames(current, scratch, items, &Frames::default(), scale)
    }

    /// The same for a task that may be fused.
    pub(super) fn enqueue_frames(
        &self,
        current: &Current,
        scratch: &mut Scratch,
        (items, residence): (DeviceItems, Residence),
        frames: &Frames,
        scale: f64,
    ) -> Result<()> {
        let (work, between_passes) = self.reserve(current, scratch, items.count)?;
        let starts = [items.input, items.output, work, between_passes];
        let launch = |launch: Launch| {
            let (function, table) = &self.steps[launch.step];
            let [from, to] =
                launch.ends.map(|(array, bytes)| starts[array as usize].wrapping_add(bytes as u64));
            let lookahead = if residence == Residence::Host { MAX_LINES } else { launch.lookahead };
            let [lines, count, lookahead] =
                [launch.lines, launch.items, lookahead].map(|number| number as u64);
            let usual = [from, to, table.address(), lines, count, lookahead, self.precision.bits(scale)];
            let mut all = usual.into_iter().chain(frames.arguments(launch.first));
            let arguments: [u64; 20] = std::array::from_fn(|_| all.next().expect("a fused kernel has 20"));
            // SAFETY: these are the parameters that `fft::Program` lists, and the arrays hold that many items.
            unsafe { function.launch(current, self.gpu.stream_at(launch.stream), launch.blocks, arguments) }
        };
        let launches = || self.schedule.launches(items.count).try_for_each(launch);
        self.gpu.on_streams(current, self.schedule.streams(items.count), launches)
    }
}

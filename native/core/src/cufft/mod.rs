//! The opt-in cuFFT engine, in our conventions. cuFFT does not scale, its real inverse destroys its input and
//! reads the imaginary parts at zero and Nyquist, so small kernels of ours run beside it where that matters.

mod api;
mod handle;

use std::collections::VecDeque;
use std::sync::Mutex;

use warpfft_kernels::elementwise::{self, MAX_ELEMENTS, THREADS};
use warpfft_kernels::{Operation, Sweep, Task, Transform};

use crate::call::Call;
use crate::cuda::{Current, DeviceMemory, Function};
use crate::gpu::{Gpu, GpuTransform, Items};
use crate::items::HostItems;
use crate::threads::lock;
use crate::{DeviceItems, Direction, Domain, Error, Result};
use api::Library;
use handle::Handle;

/// Enough for a full chunk and a last one in each direction.
const KEPT_HANDLES: usize = 4;

/// What a handle is taken to hold, since cuFFT does not tell.
const HANDLE_BYTES: usize = 1 << 20;

/// Whether cuFFT is in the process, in words.
pub(crate) fn state() -> &'static str {
    Library::loaded().map_or("not loaded. Only the cuFFT engine needs it.", |library| &library.name)
}

pub(crate) struct CuFftTransform {
    gpu: &'static Gpu,
    library: &'static Library,
    /// The transform along the last axis.
    line: Transform,
    lengths: Vec<usize>,
    /// The transforms in an item, over its dimensions that are not axes.
    per_item: usize,
    scale: Function,
    /// Only for real samples along one axis.
    clean_bins: Option<Function>,
    /// Used by work on the GPU's default stream, so the lock is needed only while that work is added.
    reused: Mutex<Reused>,
}

#[derive(Default)]
struct Reused {
    /// The newest first.
    handles: VecDeque<Handle>,
    work: Option<DeviceMemory>,
    bins: Option<DeviceMemory>,
}

fn refusal(what: &str) -> Error {
    Error::Unsupported(format!("The cuFFT engine {what}. The built-in engine takes every transform."))
}

impl CuFftTransform {
    pub fn new(gpu: &'static Gpu, task: &Task) -> Result<Self> {
        let Operation::Fourier(domain, _) = task.operation else { return Err(refusal("has no DCT or DST")) };
        let (rank, first) = (task.input.extents.len(), task.input.extents.len() - task.axes.len());
        let is_whole = |sweep: &Sweep| {
            let counts =
                (sweep.source.1.extents[sweep.axis].count, sweep.destination.1.extents[sweep.axis].count);
            counts == sweep.job.counts()
        };
        let are_last = task.axes.iter().map(|axis| axis.index).eq(first..rank);
        if !(are_last && task.axes.len() <= 3 && task.is_dense() && task.sweeps().iter().all(is_whole)) {
            return Err(refusal(
                "takes only the last one to three axes, with no strides, padding or truncation",
            ));
        }
        let lengths: Vec<usize> = task.axes.iter().map(|axis| axis.length).collect();
        let line = Transform { domain, precision: task.precision, length: lengths[lengths.len() - 1] };
        let per_item = task.input.counts()[..first].iter().product();

        let (library, current) = (Library::load()?, gpu.context.enter()?);
        let scale = Function::compile(&current, &elementwise::scale(line.precision))?;
        let clean_bins = (domain == Domain::Real && lengths.len() == 1)
            .then(|| Function::compile(&current, &elementwise::clean_bins(line)))
            .transpose()?;
        Ok(Self { gpu, library, line, lengths, per_item, scale, clean_bins, reused: Mutex::default() })
    }

    /// The plan for `count` transforms.
    fn handle<'a>(
        &self,
        current: &Current,
        handles: &'a mut VecDeque<Handle>,
        direction: Direction,
        count: usize,
    ) -> Result<&'a Handle> {
        let kind = handle::kind(self.line.precision, self.line.domain, direction);
        let known = handles.iter().position(|handle| (handle.kind, handle.count) == (kind, count));
        if known.is_none() {
            handles.truncate(KEPT_HANDLES - 1);
            handles.push_front(Handle::new(
                self.library,
                current,
                &self.gpu.default_stream,
                kind,
                &self.lengths,
                count,
            )?);
        }
        Ok(&handles[known.unwrap_or(0)])
    }

    /// Runs an elementwise kernel on `rows` of `row_elements` in both arrays.
    fn each_element(
        &self,
        current: &Current,
        function: &Function,
        rows: DeviceItems,
        (row_elements, element_bytes): (usize, usize),
        factor: f64,
    ) -> Result<()> {
        let row_bytes = row_elements * element_bytes;
        rows.slices((row_bytes, row_bytes), MAX_ELEMENTS / row_elements).try_for_each(|rows| {
            let elements = rows.count * row_elements;
            let arguments = [rows.input, rows.output, elements as u64, self.line.precision.bits(factor)];
            // SAFETY: these are the parameters that `elementwise` lists, and the memory holds that many rows.
            unsafe {
                function.launch(current, &self.gpu.default_stream, elements.div_ceil(THREADS), arguments)
            }
        })
    }
}

impl GpuTransform for CuFftTransform {
    /// A cuFFT plan is tied to a count of items, which only a call tells.
    fn prepare(&self, _: (Direction, &Task)) -> Result<()> {
        Ok(())
    }

    fn is_prepared(&self, _: Direction) -> bool {
        true
    }

    fn reserve(&self, current: &Current, (direction, _): (Direction, &Task), count: usize) -> Result<()> {
        let Reused { handles, work, .. } = &mut *lock(&self.reused);
        let handle = self.handle(current, handles, direction, count * self.per_item)?;
        DeviceMemory::at_least(current, work, handle.work_bytes).map(drop)
    }

    fn enqueue(
        &self,
        current: &Current,
        (direction, task): (Direction, &Task),
        items: DeviceItems,
        scale: f64,
    ) -> Result<()> {
        let (precision, (input_bytes, output_bytes)) = (self.line.precision, task.reach_bytes(items.count));
        let arrays = DeviceItems { count: items.count * self.per_item, ..items };
        let mut reused = lock(&self.reused);
        let Reused { handles, work, bins } = &mut *reused;
        let handle = self.handle(current, handles, direction, arrays.count)?;
        let work = DeviceMemory::at_least(current, work, handle.work_bytes)?;

        if task.operation == Operation::Fourier(Domain::Real, Direction::Inverse) {
            // Over several axes, cuFFT's result is defined only for bins that real samples can have.
            let clean_bins =
                self.clean_bins.as_ref().ok_or_else(|| refusal("has a real inverse along one axis only"))?;
            let copy = DeviceMemory::at_least(current, bins, input_bytes)?.address();
            let sizes = (self.line.bins(), precision.complex_bytes());
            self.each_element(current, clean_bins, DeviceItems { output: copy, ..arrays }, sizes, scale)?;
            return handle.enqueue(current, direction, DeviceItems { input: copy, ..arrays }, work);
        }
        handle.enqueue(current, direction, arrays, work)?;
        if scale != 1.0 {
            let count = output_bytes / precision.real_bytes();
            let numbers = DeviceItems { input: items.output, count, ..items };
            self.each_element(current, &self.scale, numbers, (1, precision.real_bytes()), scale)?;
        }
        Ok(())
    }

    fn run_host(&self, job: (Direction, &Task), items: HostItems, scale: f64, call: Call) -> Result<()> {
        self.gpu.stream(&Items { transform: self, job, items, scale }, call)
    }

    fn recipe(&self) -> String {
        self.library.name.clone()
    }

    fn scratch_bytes(&self, (direction, task): (Direction, &Task), batch: usize) -> Result<usize> {
        let mut reused = lock(&self.reused);
        let handle =
            self.handle(&self.gpu.context.enter()?, &mut reused.handles, direction, batch * self.per_item)?;
        let is_copied = task.operation == Operation::Fourier(Domain::Real, Direction::Inverse);
        Ok(handle.work_bytes + if is_copied { task.reach_bytes(batch).0 } else { 0 })
    }

    fn held_scratch_bytes(&self) -> usize {
        let Reused { work, bins, .. } = &*lock(&self.reused);
        work.iter().chain(bins).map(DeviceMemory::bytes).sum()
    }

    fn held_bytes(&self) -> usize {
        self.held_scratch_bytes() + lock(&self.reused).handles.len() * HANDLE_BYTES
    }
}

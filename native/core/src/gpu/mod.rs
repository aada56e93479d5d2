//! The GPU engine: a started GPU, generated kernels on it, and the path of host data through it.

mod auxiliary_streams;
mod chunks;
mod generated;
mod items;
mod loaded;
mod measure;
mod per_gpu;
mod pipeline;
mod ring;
mod rounds;
mod route;
mod routine;
mod signal;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use warpfft_kernels::ptx::MIN_CAPABILITY;
use warpfft_kernels::{Limits, Task};

use crate::call::Call;
use crate::cuda::{Context, Current, DeviceMemory, Driver, Stream};
use crate::items::HostItems;
use crate::threads::lock;
use crate::{Device, DeviceItems, Direction, Error, Result};
pub(crate) use generated::GeneratedTransform;
pub(crate) use items::Items;
pub use loaded::{LoadedSchedule, Residence, Scratch};
pub use measure::Trial;
pub(crate) use per_gpu::PerGpu;
use ring::Piece;
pub(crate) use routine::GpuRoutines;
pub(crate) use signal::GpuSignal;

/// A place for each of the driver's GPUs.
static STARTED: OnceLock<Vec<OnceLock<Gpu>>> = OnceLock::new();

/// An engine's kernels for one problem. A job is a direction and its task, or that task packed.
pub(crate) trait GpuTransform: Send + Sync {
    /// Does what the job's first call would otherwise have to.
    fn prepare(&self, job: (Direction, &Task)) -> Result<()>;

    /// Whether that has been done.
    fn is_prepared(&self, direction: Direction) -> bool;

    /// Compiles and allocates all that [`Self::enqueue`] needs for `count` items, and writes nothing.
    fn reserve(&self, current: &Current, job: (Direction, &Task), count: usize) -> Result<()>;

    /// Adds the transform of `items`, times `scale`, to the GPU's default stream.
    fn enqueue(
        &self,
        current: &Current,
        job: (Direction, &Task),
        items: DeviceItems,
        scale: f64,
    ) -> Result<()>;

    /// Transforms dense items in host memory, and waits for the results.
    fn run_host(&self, job: (Direction, &Task), items: HostItems, scale: f64, call: Call) -> Result<()>;

    /// How the first direction is computed.
    fn recipe(&self) -> String;

    /// The most device memory that a call on up to `batch` items holds besides its arrays and tables.
    fn scratch_bytes(&self, job: (Direction, &Task), batch: usize) -> Result<usize>;

    /// The scratch that it holds now.
    fn held_scratch_bytes(&self) -> usize;

    /// That, and its tables and code.
    fn held_bytes(&self) -> usize;
}

/// A started GPU. It lives as long as the process.
pub struct Gpu {
    index: usize,
    /// What the planner knows of it.
    pub limits: Limits,
    /// Its primary context.
    pub context: Context,
    /// Every kernel runs here, or on an auxiliary stream that joins it, so work on device buffers happens in the order it was asked for.
    /// It keeps order with CUDA's null stream, which other libraries use by default.
    pub default_stream: Stream,
    /// Whether a caller has made or brought a stream.
    pub(crate) has_other_streams: AtomicBool,
    auxiliary: auxiliary_streams::AuxiliaryStreams,
    uploads: Stream,
    downloads: Stream,
    staging: Mutex<pipeline::Staging>,
}

impl Gpu {
    /// GPU `index`, started on first use. A failed start is tried again the next time.
    pub fn get(index: usize) -> Result<&'static Self> {
        static STARTING: Mutex<()> = Mutex::new(());

        let (driver, properties) = Driver::with_gpu(index)?;
        let slot = &STARTED.get_or_init(|| driver.gpus.iter().map(|_| OnceLock::new()).collect())[index];
        if let Some(gpu) = slot.get() {
            return Ok(gpu);
        }
        let unusable = |reason| {
            Error::DeviceUnavailable(format!("GPU {index} ({}) cannot be used. {reason}", properties.name))
        };
        if properties.compute_capability < MIN_CAPABILITY {
            let (major, minor) = MIN_CAPABILITY;
            return Err(unusable(format!("Compute capability {major}.{minor} or later is needed.")));
        }
        let _alone = lock(&STARTING);
        if let Some(gpu) = slot.get() {
            return Ok(gpu);
        }
        let gpu = Context::retain(driver, properties)
            .and_then(|context| Self::start(index, properties.limits(), context))
            .map_err(|error| unusable(error.to_string()))?;
        Ok(slot.get_or_init(|| gpu))
    }

    /// The GPUs that have been started.
    pub(crate) fn started() -> impl Iterator<Item = &'static Self> {
        STARTED.get().into_iter().flatten().filter_map(OnceLock::get)
    }

    /// The first GPU that starts and is not lost, else what is wrong with GPU 0.
    pub(crate) fn first_usable() -> Result<&'static Self> {
        let count = Driver::get().map_or(0, |driver| driver.gpus.len());
        let usable = |index| Self::get(index).and_then(|gpu| gpu.context.enter()?.free_memory().map(|_| gpu));
        usable(0).or_else(|error| (1..count).find_map(|index| usable(index).ok()).ok_or(error))
    }

    fn start(index: usize, limits: Limits, context: Context) -> Result<Self> {
        let current = context.enter()?;
        let stream = || Stream::new(&current);
        let staging = Mutex::new(pipeline::Staging::new(&current)?);
        Ok(Self {
            index,
            limits,
            context,
            default_stream: Stream::blocking(&current)?,
            has_other_streams: AtomicBool::new(false),
            auxiliary: auxiliary_streams::AuxiliaryStreams::new(&current)?,
            uploads: stream()?,
            downloads: stream()?,
            staging,
        })
    }

    pub(crate) fn device(&self) -> Device {
        Device::Gpu(self.index)
    }

    /// Waits for every stream of the context, those of other libraries too.
    pub(crate) fn synchronize(&self) -> Result<()> {
        self.context.enter()?.synchronize()
    }

    /// Waits for the streams that a copy to or from the host must follow: CUDA's null stream and the caller's own.
    pub(crate) fn synchronize_others(&self) -> Result<()> {
        let current = self.context.enter()?;
        if self.has_other_streams.load(Relaxed) {
            current.synchronize()
        } else {
            current.synchronize_null_stream()
        }
    }

    /// Zeroes new memory and waits, so that any stream may use it.
    pub(crate) fn clear(&self, memory: &DeviceMemory) -> Result<()> {
        let current = &self.context.enter()?;
        self.uploads.fill(current, memory, &[0]).and(self.uploads.synchronize(current))
    }

    /// Refuses a job that needs more than the GPU has.
    pub(crate) fn check_total(&self, bytes: usize) -> Result<()> {
        if bytes <= self.context.properties.total_memory { Ok(()) } else { self.check_free(bytes) }
    }

    /// Refuses a job that needs more than is free.
    pub(crate) fn check_free(&self, bytes: usize) -> Result<()> {
        let free = if bytes == 0 { 0 } else { self.context.enter()?.free_memory()? };
        if bytes <= free { Ok(()) } else { Err(Error::out_of_gpu_memory(bytes, free)) }
    }

    /// Copies `source` to byte `start` of `memory`, after the work queued so far, and waits.
    pub fn write(&self, memory: &DeviceMemory, start: usize, source: &[u8]) -> Result<()> {
        let (host, bytes) = (source.as_ptr().cast_mut(), source.len());
        // SAFETY: an upload only reads the source.
        unsafe { self.copy(memory, Piece { is_upload: true, host, start, bytes, is_pinned: false }) }
    }

    /// Fills `destination` from byte `start` of `memory`, after the work queued so far.
    pub fn read(&self, memory: &DeviceMemory, start: usize, destination: &mut [u8]) -> Result<()> {
        let (host, bytes) = (destination.as_mut_ptr(), destination.len());
        // SAFETY: the destination is borrowed for the call.
        unsafe { self.copy(memory, Piece { is_upload: false, host, start, bytes, is_pinned: false }) }
    }
}

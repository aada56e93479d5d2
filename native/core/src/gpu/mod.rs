//! The GPU engine: a started card, generated kernels on it, and the path of host data through it.

mod generated;
mod loaded;
mod measure;
mod pipeline;
mod route;
mod tracks;

use std::sync::{Mutex, OnceLock, PoisonError};

use warpfft_kernels::ptx::MINIMUM_CAPABILITY;
use warpfft_kernels::{Limits, Task};

use crate::cuda::{Context, Current, DeviceMemory, Driver, Stream};
use crate::items::HostItems;
use crate::{Device, DeviceItems, Direction, Error, Result};
pub(crate) use generated::GeneratedTransform;
pub use loaded::{LoadedSchedule, Residence, Scratch};
pub use measure::Trial;

/// An engine's kernels for one problem. A job is a direction and its task, or that task packed.
pub(crate) trait GpuTransform: Send + Sync {
    /// Adds the transform of `items`, times `scale`, to the card's queue.
    fn enqueue(
        &self,
        current: &Current,
        job: (Direction, &Task),
        items: DeviceItems,
        scale: f64,
    ) -> Result<()>;

    /// Transforms dense items in host memory, and waits for the results.
    fn run_host(&self, job: (Direction, &Task), items: HostItems, scale: f64) -> Result<()>;

    /// How the first direction is computed.
    fn recipe(&self) -> String;

    /// The most device memory that a call on up to `batch` items holds besides its arrays and tables.
    fn scratch_bytes(&self, job: (Direction, &Task), batch: usize) -> Result<usize>;
}

/// A started card. It lives as long as the process.
pub struct Gpu {
    index: usize,
    /// What the planner knows of it.
    pub limits: Limits,
    /// Its primary context.
    pub context: Context,
    /// Every kernel runs here, or on a track that joins it, so work on device buffers happens in the order it was asked for.
    pub queue: Stream,
    tracks: tracks::Tracks,
    uploads: Stream,
    downloads: Stream,
    staging: Mutex<pipeline::Staging>,
}

impl Gpu {
    /// GPU `index`, started on first use. A failed start is tried again the next time.
    pub fn get(index: usize) -> Result<&'static Self> {
        static STARTED: OnceLock<Vec<OnceLock<Gpu>>> = OnceLock::new();
        static STARTING: Mutex<()> = Mutex::new(());

        let (driver, card) = Driver::with_card(index)?;
        let slot = &STARTED.get_or_init(|| driver.cards.iter().map(|_| OnceLock::new()).collect())[index];
        if let Some(gpu) = slot.get() {
            return Ok(gpu);
        }
        let unusable = |reason| {
            Error::DeviceUnavailable(format!("GPU {index} ({}) cannot be used. {reason}", card.name))
        };
        if card.compute_capability < MINIMUM_CAPABILITY {
            let (major, minor) = MINIMUM_CAPABILITY;
            return Err(unusable(format!("Compute capability {major}.{minor} or later is needed.")));
        }
        let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gpu) = slot.get() {
            return Ok(gpu);
        }
        let gpu = Context::retain(driver, card)
            .and_then(|context| Self::start(index, card.limits(), context))
            .map_err(|error| unusable(error.to_string()))?;
        Ok(slot.get_or_init(|| gpu))
    }

    /// The first GPU that starts, else why GPU 0 does not.
    pub(crate) fn first_usable() -> Result<&'static Self> {
        let count = Driver::get().map_or(0, |driver| driver.cards.len());
        Self::get(0).or_else(|error| (1..count).find_map(|index| Self::get(index).ok()).ok_or(error))
    }

    fn start(index: usize, limits: Limits, context: Context) -> Result<Self> {
        let current = context.enter()?;
        let stream = || Stream::new(&current);
        let staging = Mutex::new(pipeline::Staging::new(&current)?);
        Ok(Self {
            index,
            limits,
            context,
            queue: stream()?,
            tracks: tracks::Tracks::new(&current)?,
            uploads: stream()?,
            downloads: stream()?,
            staging,
        })
    }

    pub(crate) fn device(&self) -> Device {
        Device::Gpu(self.index)
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        self.queue.synchronize(&self.context.enter()?)
    }

    /// Refuses a job that needs more than the card has.
    pub(crate) fn check_total(&self, bytes: usize) -> Result<()> {
        if bytes <= self.context.card.total_memory { Ok(()) } else { self.check_free(bytes) }
    }

    /// Refuses a job that needs more than is free.
    pub(crate) fn check_free(&self, bytes: usize) -> Result<()> {
        let free = if bytes == 0 { 0 } else { self.context.enter()?.free_memory()? };
        if bytes <= free { Ok(()) } else { Err(Error::out_of_gpu_memory(bytes, free)) }
    }

    // Each way has its own stream, so one thread's upload overlaps another's download.

    /// Copies `source` to byte `start` of `memory`, after the work queued so far, and waits.
    pub fn write(&self, memory: &DeviceMemory, start: usize, source: &[u8]) -> Result<()> {
        let current = self.context.enter()?;
        self.queue.synchronize(&current)?;
        // SAFETY: the stream is synchronized while `source` is still borrowed.
        unsafe { self.uploads.upload(&current, source.as_ptr(), memory, start, source.len()) }?;
        self.uploads.synchronize(&current)
    }

    /// Fills `destination` from byte `start` of `memory`, after the work queued so far.
    pub fn read(&self, memory: &DeviceMemory, start: usize, destination: &mut [u8]) -> Result<()> {
        let current = self.context.enter()?;
        self.queue.synchronize(&current)?;
        // SAFETY: the stream is synchronized while `destination` is still borrowed.
        unsafe {
            self.downloads.download(&current, memory, start, destination.as_mut_ptr(), destination.len())
        }?;
        self.downloads.synchronize(&current)
    }
}

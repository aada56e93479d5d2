//! Transforms on a GPU: by generated kernels here, and by cuFFT in [`cufft`].

mod cufft;
mod measure;
mod schedule;

use std::sync::{Arc, OnceLock};

pub(super) use cufft::CuFft;
pub use measure::Trial;
pub(crate) use schedule::DeviceItems;
pub use schedule::LoadedSchedule;
use warpfft_kernels::{FusedArguments, Problem};

use super::{Effort, packing};
use crate::Result;
use crate::backend::cuda::{Gpu, MemoryLocation, StreamContext};
use crate::backend::{cache, get_or_try_init};
use crate::plan::{Array, Executable, GpuExecutable, Part, Run, Stager};

/// A smaller zero-copy launch would not repay the compilation of a second kernel, whose accesses suit PCIe.
const MIN_BYTES_FOR_HOST_KERNEL: usize = 8 << 20;

/// Identifies a loaded schedule in the cache.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ScheduleKey {
    gpu: usize,
    problem: Problem,
    batch: usize,
    effort: Effort,
}

/// Gives the schedule for up to `batch` items from the cache, or plans and compiles it.
pub(crate) fn load_schedule(
    gpu: &'static Gpu,
    problem: &Problem,
    batch: usize,
    effort: Effort,
) -> Result<Arc<LoadedSchedule>> {
    let key = ScheduleKey { gpu: gpu.index, problem: problem.clone(), batch, effort };
    cache::SHARED.get_or_insert(&key, || {
        let loaded = match effort {
            Effort::Estimate => LoadedSchedule::plan(gpu, problem, batch)?,
            Effort::Measure => measure::load_fastest(gpu, problem, batch)?,
        };
        let bytes = loaded.held_bytes();
        Ok((loaded, bytes))
    })
}

/// A transform by generated kernels.
pub(super) struct GpuFft {
    gpu: &'static Gpu,
    key: ScheduleKey,
    scale: f64,
    loaded: Arc<LoadedSchedule>,
    /// The kernel for large launches on pinned host memory, or `None` if the usual one has to serve.
    for_host_memory: OnceLock<Option<LoadedSchedule>>,
    /// The same transform without gaps, for host data that is packed on its way to the GPU.
    packed: OnceLock<Box<GpuFft>>,
}

impl GpuFft {
    pub fn new(
        gpu: &'static Gpu,
        problem: Problem,
        batch: usize,
        effort: Effort,
        scale: f64,
    ) -> Result<Self> {
        let key = ScheduleKey { gpu: gpu.index, problem, batch, effort };
        let loaded = load_schedule(gpu, &key.problem, batch, effort)?;
        Ok(Self { gpu, key, scale, loaded, for_host_memory: OnceLock::new(), packed: OnceLock::new() })
    }

    fn schedule_for(&self, location: MemoryLocation, items: usize) -> Result<&LoadedSchedule> {
        let problem = &self.key.problem;
        if location != MemoryLocation::Host
            || items * problem.distance_bytes().input < MIN_BYTES_FOR_HOST_KERNEL
        {
            return Ok(&self.loaded);
        }
        let for_host_memory = get_or_try_init(&self.for_host_memory, || {
            let schedule = self.loaded.schedule.for_host_memory(&self.gpu.limits);
            schedule.map(|schedule| LoadedSchedule::new(self.gpu, problem.precision, schedule)).transpose()
        })?;
        Ok(for_host_memory.as_ref().unwrap_or(&self.loaded))
    }
}

impl Executable for GpuFft {
    fn recipe(&self) -> String {
        self.loaded.schedule.to_string()
    }

    fn held_bytes(&self) -> usize {
        let for_host_memory = self.for_host_memory.get().and_then(Option::as_ref);
        self.loaded.held_bytes()
            + for_host_memory.map_or(0, LoadedSchedule::held_bytes)
            + self.packed.get().map_or(0, |packed| packed.held_bytes())
    }

    fn scratch_bytes(&self, _: &Run, part: Part) -> Result<usize> {
        Ok(self.loaded.scratch_bytes(part.items))
    }
}

impl GpuExecutable for GpuFft {
    unsafe fn enqueue(
        &self,
        _: &Run,
        addresses: &[u64],
        part: Part,
        stream: &mut StreamContext,
    ) -> Result<()> {
        let loaded = self.schedule_for(stream.location, part.items)?;
        let scratch = stream.scratch(loaded.scratch_bytes(part.items))?;
        let items = DeviceItems::of_part(&self.key.problem, addresses, part);
        // SAFETY: the caller vouches for the items, and the scratch has the size that the schedule asked for.
        unsafe { loaded.enqueue(stream, items, scratch, &FusedArguments::default(), self.scale) }
    }

    fn supports_zero_copy(&self) -> bool {
        self.loaded.schedule.kernels.len() == 1
    }

    unsafe fn run_packed(&self, stager: &dyn Stager, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        let ScheduleKey { ref problem, batch, effort, .. } = self.key;
        let compile = || Self::new(self.gpu, problem.packed(), batch, effort, self.scale).map(Box::new);
        let packed = get_or_try_init(&self.packed, compile)?.as_ref();
        // SAFETY: the caller vouches for its arrays, and the packed arrays hold all the items of their run.
        unsafe {
            packing::run_without_gaps(problem, run, arrays, part, |run, arrays| {
                stager.run(packed, run, arrays, run.layout.whole(run.items))
            })
        }
    }
}

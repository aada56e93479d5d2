//! Streams host data through a GPU. While one chunk is computed, the next is uploaded and the previous is downloaded.

mod chunks;
mod rounds;
mod route;

use std::sync::{Condvar, Mutex};
use std::time::Instant;

use chunks::Chunking;
use rounds::{Cursor, Rounds};
use route::Route;
pub(super) use route::RouteTrials;

use super::watchdog::enqueue_within_time_limit;
use super::workspaces::Workspaces;
use super::{Array, ArrayLayout, GpuExecutable, Part, PerArray, Run, Stager};
use crate::backend::cpu::parallel_for;
use crate::backend::cuda::{
    CopyDirection, Current, DeviceMemory, Gpu, MemoryLocation, PinnedMemory, Staging, StreamContext,
    Transfer, Workspace,
};
use crate::backend::lock;
use crate::{Error, Result};

/// What a call on host memory uses on one GPU.
pub(super) struct GpuStager<'a> {
    pub gpu: &'static Gpu,
    pub workspaces: &'a Workspaces,
    pub routes: &'a Mutex<RouteTrials>,
}

/// What one part of such a call has to itself while it runs.
struct Borrowed<'a> {
    current: &'a Current,
    staging: &'a mut Staging,
    workspace: &'a mut Workspace,
}

impl Stager for GpuStager<'_> {
    unsafe fn run(
        &self,
        executable: &dyn GpuExecutable,
        run: &Run,
        arrays: &[Array],
        part: Part,
    ) -> Result<()> {
        // A kernel reports no progress and cannot be cancelled.
        let has_choice = executable.supports_zero_copy()
            && run.context.progress.is_none()
            && are_mapped(run, arrays, part);
        let route = if has_choice { lock(self.routes).next() } else { Route::Chunks };
        let start = Instant::now();
        let current = &self.gpu.context.enter()?;
        self.workspaces.with_idle(self.gpu, |workspace| {
            self.gpu.with_staging(current, |staging| {
                let borrowed = Borrowed { current, staging, workspace };
                // SAFETY: passed on from the caller. After a failure, `with_staging` waits for the streams.
                unsafe {
                    match route {
                        Route::Chunks => borrowed.run_in_chunks(executable, run, arrays, part),
                        Route::ZeroCopy => borrowed.run_zero_copy(executable, run, arrays, part),
                    }
                }
            })
        })?;
        if has_choice {
            lock(self.routes).record(route, part.size(), start.elapsed().as_secs_f64());
        }
        Ok(())
    }
}

impl GpuStager<'_> {
    /// Runs a part of a call, and waits for the results.
    ///
    /// # Safety
    /// As for [`Stager::run`].
    pub unsafe fn run_any_layout(
        &self,
        executable: &dyn GpuExecutable,
        run: &Run,
        arrays: &[Array],
        part: Part,
    ) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe {
            if run.layout.needs_packing {
                executable.run_packed(self, run, arrays, part)
            } else {
                self.run(executable, run, arrays, part)
            }
        }
    }
}

/// Whether kernels can use every array by its host address.
fn are_mapped(run: &Run, arrays: &[Array], part: Part) -> bool {
    run.layout.arrays.iter().zip(arrays).all(|(layout, array)| {
        let range = layout.byte_range(part, run.layout.frames);
        let start = array.start.addr();
        start.is_multiple_of(run.layout.gpu_alignment)
            && PinnedMemory::is_mapped(start + range.start..start + range.end)
    })
}

impl Borrowed<'_> {
    /// # Safety
    /// As for [`Stager::run`], and the arrays [are mapped](are_mapped).
    unsafe fn run_zero_copy(
        self,
        executable: &dyn GpuExecutable,
        run: &Run,
        arrays: &[Array],
        part: Part,
    ) -> Result<()> {
        let Self { current, staging, workspace } = self;
        let addresses = PerArray::from_iter(arrays.iter().map(|array| array.start.addr() as u64));
        let mut context =
            StreamContext { current, stream: &staging.kernels, workspace, location: MemoryLocation::Host };
        run.context.note_writing();
        // SAFETY: the GPU reaches the arrays at their host addresses, and the stream is waited for.
        unsafe { enqueue_within_time_limit(executable, run, &addresses, part, &mut context) }?;
        staging.wait_for(current, &staging.kernels)
    }

    /// # Safety
    /// As for [`Stager::run`].
    unsafe fn run_in_chunks(
        self,
        executable: &dyn GpuExecutable,
        run: &Run,
        arrays: &[Array],
        part: Part,
    ) -> Result<()> {
        let layouts = &run.layout.arrays[..arrays.len()];
        let whole_transfer = |(layout, array): (&ArrayLayout, &Array)| {
            let direction =
                if layout.role.is_output { CopyDirection::ToHost } else { CopyDirection::ToDevice };
            let range = layout.byte_range(part, run.layout.frames);
            Transfer {
                host: array.start,
                ..Transfer::new(direction, array.start.wrapping_add(range.start), range.len())
            }
        };
        let transfers = PerArray::from_iter(layouts.iter().zip(arrays).map(whole_transfer));
        let total_bytes: usize = transfers.iter().map(|transfer| transfer.bytes).sum();
        let pageable_bytes =
            transfers.iter().filter(|transfer| !transfer.is_pinned).map(|transfer| transfer.bytes).sum();

        let fastest = Chunking::fastest(layouts, run.layout.frames, part, pageable_bytes == 0);
        let (chunking, scratch_bytes) = self.fit(fastest, executable, run)?;
        let Self { current, staging, workspace } = self;
        let workers =
            staging.ring.reserve(current, pageable_bytes, run.context.threads, run.context.memory_budget)?;
        DeviceMemory::at_least(current, &mut staging.slots, chunking.bytes())?;
        workspace.reserve(current, scratch_bytes)?;

        let staging = &*staging;
        let slots = staging.slots.as_ref().expect("the slots were just allocated");
        let rounds = Rounds {
            executable,
            run: &Run { context: run.context.subdivided(total_bytes as f64 / part.size() as f64), ..*run },
            chunking,
            arrays: &transfers,
            staging,
            slots,
            cursor: Mutex::new(Cursor::new(workspace)),
            cursor_changed: Condvar::new(),
        };
        let context = current.context;
        // SAFETY: the caller vouches for the arrays, and the streams are waited for.
        parallel_for(workers, workers, |worker| unsafe {
            rounds.work(&context.enter()?, staging.copier(worker, slots, total_bytes))
        })?;
        // The last download follows every kernel, and so every upload.
        staging.wait_for(current, &staging.downloads)
    }

    /// The largest chunks whose slots and scratch fit the memory budget and the GPU, and the size of that scratch.
    fn fit<'a>(
        &self,
        fastest: Chunking<'a>,
        executable: &dyn GpuExecutable,
        run: &Run,
    ) -> Result<(Chunking<'a>, usize)> {
        let budget = run.context.memory_budget;
        let held_slot_bytes = self.staging.slots.as_ref().map_or(0, DeviceMemory::bytes);
        let mut free_bytes = None;
        let mut smallest = (fastest, 0);
        for chunking in fastest.and_smaller() {
            let scratch_bytes = executable.scratch_bytes(run, chunking.chunk(0))?;
            let growth = chunking.bytes().saturating_sub(held_slot_bytes)
                + scratch_bytes.saturating_sub(self.workspace.scratch_bytes());
            if growth > 0 && free_bytes.is_none() {
                free_bytes = Some(self.current.available_memory()?);
            }
            // The driver cannot hand out every last byte.
            if chunking.bytes() + scratch_bytes <= budget && growth <= free_bytes.unwrap_or(0) / 8 * 7 {
                return Ok((chunking, scratch_bytes));
            }
            smallest = (chunking, scratch_bytes);
        }
        let (chunking, scratch_bytes) = smallest;
        let bytes = chunking.bytes() + scratch_bytes;
        if bytes > budget {
            let shortfall =
                format!("one row or frame needs {bytes} bytes, and the memory budget is {budget}");
            return Err(Error::OutOfMemory { memory: "GPU memory", shortfall });
        }
        Ok(smallest)
    }
}

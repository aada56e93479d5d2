//! Operations on signals on the CPU. A thread takes a tile of a few frames through every step, within its cache.

mod analysis;
mod filtering;
mod levels;
mod synthesis;

use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use warpfft_kernels::Precision;

use super::frame_layout::FrameLayout;
use super::problem::{Algorithm, SignalProblem};
use crate::Result;
use crate::backend::cpu::{CACHE_LINE_BYTES, MIN_TASK_BYTES, Number, parallel_for, useful_threads};
use crate::ops::fft::CpuTransform;
use crate::plan::{Array, CpuExecutable, Executable, Part, Run, RunContext};

pub(super) struct CpuSignal {
    problem: Arc<SignalProblem>,
    /// One for each of [`Algorithm::transforms`].
    transforms: Vec<Arc<CpuTransform>>,
}

impl CpuSignal {
    pub fn new(problem: Arc<SignalProblem>) -> Result<Self> {
        let transforms =
            problem.algorithm.transforms().into_iter().map(CpuTransform::load).collect::<Result<_>>()?;
        Ok(Self { problem, transforms })
    }

    fn run_as<T: Number>(&self, run: &SignalRun) -> Result<()> {
        match (&self.problem.algorithm, &self.transforms[..]) {
            (Algorithm::Analysis(analysis), [transform, ..]) => analysis::run::<T>(run, analysis, transform),
            (Algorithm::Synthesis(synthesis), [transform]) => synthesis::run::<T>(run, synthesis, transform),
            (Algorithm::Filtering(filtering), [forward, inverse]) => {
                filtering::run::<T>(run, filtering, forward, inverse)
            }
            _ => unreachable!("the transforms are those of the algorithm"),
        }
    }
}

impl Executable for CpuSignal {
    fn recipe(&self) -> String {
        Vec::from_iter(self.transforms.iter().map(|transform| transform.recipe())).join("; then ")
    }

    fn held_bytes(&self) -> usize {
        let table_bytes: usize = self.transforms.iter().map(|transform| transform.table_bytes).sum();
        table_bytes + self.problem.constants.bytes().len()
    }
}

impl CpuExecutable for CpuSignal {
    unsafe fn run(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        let signal_run = SignalRun {
            problem: &self.problem,
            layout: FrameLayout::new(run.layout),
            scale: self.problem.scale(run.layout),
            arrays,
            part,
            // The transforms report the progress, and a frame goes through each of them once.
            context: run.context.subdivided(self.transforms.len() as f64),
        };
        match run.layout.precision {
            Precision::Single => self.run_as::<f32>(&signal_run),
            Precision::Double => self.run_as::<f64>(&signal_run),
        }
    }
}

/// One part of a call. Its arrays are valid, as [`CpuExecutable::run`] was promised.
struct SignalRun<'a> {
    problem: &'a SignalProblem,
    layout: FrameLayout<'a>,
    /// The factor on each transform.
    scale: f64,
    arrays: &'a [Array],
    part: Part,
    context: RunContext<'a>,
}

impl<'a> SignalRun<'a> {
    /// The window or the gains.
    fn constants<T: Pod>(&self) -> &[T] {
        cast_slice(self.problem.constants.bytes())
    }

    /// The context for a transform within a task.
    fn with_threads(&self, threads: usize) -> RunContext<'a> {
        RunContext { threads, ..self.context }
    }

    /// Shares the part's tiles of up to `max_frames` frames among `threads` threads.
    fn for_each_tile(
        &self,
        max_frames: usize,
        threads: usize,
        task: impl Fn(Part) -> Result<()> + Sync,
    ) -> Result<()> {
        parallel_for(self.part.subpart_count(max_frames), threads, |index| {
            task(self.part.subpart(max_frames, index))
        })
    }

    /// The count of threads that are worth waking, where the work on a frame touches `frame_bytes`.
    fn useful_threads(&self, frame_bytes: usize) -> usize {
        useful_threads(self.part.size().saturating_mul(frame_bytes)).min(self.context.threads)
    }

    /// The whole channels of `tile` in the input with that index.
    fn channels<T: Pod>(&self, input: usize, tile: Part) -> &[T] {
        let Array { start, length } = self.arrays[input];
        let element_bytes = self.layout.input.element_bytes;
        let channel_bytes = self.layout.input.length * element_bytes;
        // SAFETY: the input is valid for its length, and nothing writes to it.
        let whole = unsafe { from_raw_parts(start, length * element_bytes) };
        cast_slice(&whole[tile.first_item * channel_bytes..][..tile.items * channel_bytes])
    }

    /// The results of `tile`.
    ///
    /// # Safety
    /// The tile lies within the run's part, and no other slice of its results is in use.
    #[expect(clippy::mut_from_ref, reason = "threads share the destination, and each has tiles of its own")]
    unsafe fn results<T: Pod>(&self, tile: Part) -> &mut [T] {
        // SAFETY: passed on from the caller.
        unsafe { self.results_in(self.arrays.len() - 1, tile) }
    }

    /// Like [`Self::results`], in the output that has that index among the arrays.
    #[expect(clippy::mut_from_ref, reason = "threads share the destination, and each has tiles of its own")]
    unsafe fn results_in<T: Pod>(&self, array: usize, tile: Part) -> &mut [T] {
        let range = self.layout.arrays[array].byte_range(tile, self.layout.frames);
        let destination = self.arrays[array];
        // SAFETY: the destination holds the call's channels, and overlaps no input.
        cast_slice_mut(unsafe { from_raw_parts_mut(destination.start.add(range.start), range.len()) })
    }

    /// Copies each frame of `tile` in one input to a row, with zeros where the frame extends past the signal's ends.
    fn gather<T: Number>(&self, input: usize, tile: Part, rows: &mut [T]) {
        let layout = self.layout.input;
        let parts = layout.element_bytes / size_of::<T>();
        let mut rows = rows.chunks_exact_mut(layout.span * parts);
        for channel in self.channels::<T>(input, tile).chunks_exact(layout.length * parts) {
            for (frame, row) in (tile.first_frame..tile.first_frame + tile.frames).zip(&mut rows) {
                let inside = self.layout.input_range(Part { first_frame: frame, frames: 1, ..tile });
                let (before, row) = row.split_at_mut(layout.lead.saturating_sub(frame * layout.step) * parts);
                let (samples, after) = row.split_at_mut(inside.len() * parts);
                samples.copy_from_slice(&channel[inside.start * parts..inside.end * parts]);
                before.fill(T::zero());
                after.fill(T::zero());
            }
        }
    }

    /// Lends scratch buffers of those sizes in bytes, with any contents.
    fn with_buffers<const N: usize>(
        &self,
        sizes: [usize; N],
        work: impl FnOnce([&mut [u8]; N]) -> Result<()>,
    ) -> Result<()> {
        let padded = |bytes: usize| bytes.next_multiple_of(CACHE_LINE_BYTES);
        self.context.scratch.with(sizes.into_iter().map(padded).sum(), |mut memory| {
            work(
                sizes.map(|bytes| {
                    &mut memory.split_off_mut(..padded(bytes)).expect("the buffers fit")[..bytes]
                }),
            )
        })?
    }
}

/// The count of frames that a thread takes through all the steps together.
fn frames_per_tile(transform: &CpuTransform) -> usize {
    (MIN_TASK_BYTES / transform.item_bytes.sum()).max(1)
}

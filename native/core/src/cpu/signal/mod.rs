//! Operations on signals on the CPU. A thread takes a few frames at a time through every step, within its cache.

mod analysis;
mod filtering;
mod levels;
mod synthesis;

use std::slice::{from_raw_parts, from_raw_parts_mut};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use warpfft_kernels::{Operation, Task};

use super::scratch::Pool;
use super::{CpuTransform, Number, TASK_BYTES, TASKS_PER_THREAD};
use crate::call::Call;
use crate::items::HostItems;
use crate::signal::{Constants, FrameLayout, SignalData, Tile, Work};
use crate::threads::spread;
use crate::{Direction, Precision, Result};

#[derive(Default)]
pub(crate) struct CpuSignal {
    transform: CpuTransform,
    /// For the spectra of filters.
    of_filters: CpuTransform,
    pool: Pool,
}

fn job(task: &Task) -> (Direction, &Task) {
    let Operation::Fourier(_, direction) = task.operation else {
        unreachable!("signals take Fourier transforms")
    };
    (direction, task)
}

impl CpuSignal {
    pub fn prepare(&self, work: &Work) -> Result<()> {
        work.tasks().try_for_each(|task| self.transform.prepare(job(task)))
    }

    pub fn recipe(&self, work: &Work) -> String {
        work.tasks().map(CpuTransform::recipe).collect::<Vec<_>>().join("; then ")
    }

    pub fn held_bytes(&self) -> usize {
        self.transform.held_bytes() + self.of_filters.held_bytes() + self.pool.bytes()
    }

    /// The transform of one item of `task`, over its count of values.
    pub fn spectrum(&self, task: &Task, input: &[u8], output: &mut [u8], threads: usize) -> Result<()> {
        assert_eq!((input.len(), output.len()), task.item_bytes());
        let items = HostItems { input: input.as_ptr(), output: output.as_mut_ptr(), count: 1 };
        let call =
            Call { threads, memory_budget: usize::MAX, progress: None, items: 1, has_written: &false.into() };
        self.of_filters.run(job(task), items, (task.input.distance as f64).recip(), call)
    }

    /// Runs `call.items` channels, which the data has been checked to hold.
    pub fn run(
        &self,
        work: &Work,
        layout: &FrameLayout,
        constants: &Constants,
        data: SignalData,
        call: Call,
    ) -> Result<()> {
        let run = Run { engine: self, layout, constants: constants.on_host(), data, call };
        match work.precision() {
            Precision::Single => run.of::<f32>(work),
            Precision::Double => run.of::<f64>(work),
        }
    }
}

/// One call.
struct Run<'a> {
    engine: &'a CpuSignal,
    layout: &'a FrameLayout,
    constants: &'a [u8],
    data: SignalData,
    call: Call<'a>,
}

impl Run<'_> {
    fn of<T: Number>(&self, work: &Work) -> Result<()> {
        match work {
            Work::Analysis(analysis) => analysis::run::<T>(self, analysis),
            Work::Synthesis(synthesis) => synthesis::run::<T>(self, synthesis),
            Work::Filtering(filtering) => filtering::run::<T>(self, filtering),
        }
    }

    /// Spreads the call's tiles of up to `most` frames over `threads`.
    fn each_tile(&self, most: usize, threads: usize, task: impl Fn(Tile) -> Result<()> + Sync) -> Result<()> {
        let all = self.layout.all(self.call.items);
        spread(all.parts(most), threads, |number| task(all.part(most, number)))
    }

    /// The threads that are worth waking, where a frame's work touches `frame_bytes`.
    fn threads(&self, frame_bytes: usize) -> usize {
        let bytes = self.layout.all(self.call.items).size().saturating_mul(frame_bytes);
        (bytes / (TASKS_PER_THREAD * TASK_BYTES)).clamp(1, self.call.threads)
    }

    /// A whole channel of one of the inputs.
    fn signal<T: Pod>(&self, input: usize, channel: usize) -> &[T] {
        let bytes = self.layout.lengths[0] * self.layout.bytes[0];
        assert!(channel < self.call.items);
        // SAFETY: the input holds the call's channels, and nothing writes it.
        cast_slice(unsafe { from_raw_parts(self.data.inputs[input].add(channel * bytes), bytes) })
    }

    /// The results of a tile.
    ///
    /// # Safety
    /// No other slice of them is in use.
    #[expect(clippy::mut_from_ref, reason = "threads share the destination, and each has tiles of its own")]
    unsafe fn results<T: Pod>(&self, tile: Tile) -> &mut [T] {
        let [_, range] = self.layout.byte_ranges(tile);
        // SAFETY: the destination holds the call's channels, and is apart from the inputs.
        cast_slice_mut(unsafe { from_raw_parts_mut(self.data.output.add(range.start), range.len()) })
    }

    /// Copies each of a tile's frames of one input to a row, with zeros where it passes the signal's ends.
    fn gather<T: Number>(&self, input: usize, tile: Tile, rows: &mut [T]) {
        let (layout, parts) = (self.layout, self.layout.bytes[0] / size_of::<T>());
        for ((channel, frame), row) in tile.each_frame().zip(rows.chunks_exact_mut(layout.span * parts)) {
            let [inside, _] = layout.within(Tile { frame, frames: 1, ..tile });
            let (before, row) = row.split_at_mut(layout.lead.saturating_sub(frame * layout.steps[0]) * parts);
            let (present, after) = row.split_at_mut(inside.len() * parts);
            present.copy_from_slice(&self.signal(input, channel)[inside.start * parts..inside.end * parts]);
            before.fill(T::zero());
            after.fill(T::zero());
        }
    }

    /// Transforms the items that fill `input`.
    fn transform<I: Pod, O: Pod>(
        &self,
        task: &Task,
        input: &[I],
        output: &mut [O],
        scale: f64,
        threads: usize,
    ) -> Result<()> {
        let (count, bytes) = (size_of_val(input) / task.item_bytes().0, task.item_bytes().1);
        assert_eq!(size_of_val(output), count * bytes);
        let items = HostItems { input: input.as_ptr().cast(), output: output.as_mut_ptr().cast(), count };
        self.engine.transform.run(job(task), items, scale, Call { threads, ..self.call })
    }

    /// Lends rooms of those sizes in bytes, with any contents.
    fn with_rooms<const N: usize>(
        &self,
        sizes: [usize; N],
        work: impl FnOnce([&mut [u8]; N]) -> Result<()>,
    ) -> Result<()> {
        let padded = |bytes: usize| bytes.next_multiple_of(64);
        self.engine.pool.with_shared(sizes.into_iter().map(padded).sum(), |mut memory| {
            work(
                sizes
                    .map(|bytes| &mut memory.split_off_mut(..padded(bytes)).expect("the rooms fit")[..bytes]),
            )
        })?
    }
}

/// The frames of `frame_bytes` that a thread takes through all steps together.
fn batch(frame_bytes: usize) -> usize {
    (TASK_BYTES / frame_bytes).max(1)
}

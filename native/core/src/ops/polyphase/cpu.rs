//! Direct sums on the CPU. Each output's terms are added in an order that depends only on the filter.

use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use warpfft_kernels::Precision;
use warpfft_kernels::signal::PolyphaseShape;

use super::{PartRanges, PolyphaseFilter};
use crate::Result;
use crate::backend::cpu::{
    HostMemory, MIN_TASK_BYTES, Number, infinity_as_nan, number, parallel_for, useful_threads, vectorised,
    vectorised_wide,
};
use crate::plan::{Array, CpuExecutable, Executable, Part, Run};

/// The count of running sums in a dot product, which is one or two vectors.
const LANES: usize = 8;

/// The count of terms that take as long as moving one sample through memory.
const TERMS_PER_MOVE: usize = 8;

pub(crate) struct CpuPolyphase {
    filter: Arc<PolyphaseFilter>,
    /// A row for each phase, with a tap for each real number of the samples. Unless the ratio is 1, a row is whole
    /// groups of [`LANES`], and its last group is moved back to end with the last sample.
    table: HostMemory,
    /// For each phase, how many samples later the next output's sum starts.
    advances: Vec<u32>,
}

impl CpuPolyphase {
    pub fn new(filter: Arc<PolyphaseFilter>) -> Result<Self> {
        let PolyphaseShape { precision, up, .. } = filter.shape;
        let advance = |phase| (filter.first_sample(phase + 1) - filter.first_sample(phase)) as u32;
        let advances = (0..up).map(advance).collect();
        let table = match precision {
            Precision::Single => table::<f32>(&filter)?,
            Precision::Double => table::<f64>(&filter)?,
        };
        Ok(Self { filter, table, advances })
    }

    /// # Safety
    /// As for [`CpuExecutable::run`].
    unsafe fn run_as<T: Number>(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        let PolyphaseShape { up, down, terms, .. } = self.filter.shape;
        let parts = parts(self.filter.shape);
        let ranges = &PartRanges::new(run, part);
        let [input, output] = [&run.layout.arrays[0], &run.layout.arrays[1]];
        let bytes_per_output = input.element_bytes * down.div_ceil(up).max(terms.div_ceil(TERMS_PER_MOVE));
        let task_outputs = (MIN_TASK_BYTES / bytes_per_output).max(1);
        let tasks_per_channel = ranges.outputs.len().div_ceil(task_outputs);
        let threads = useful_threads(part.items * ranges.outputs.len() * bytes_per_output);
        let context = run.context.subdivided(output.length as f64 / run.layout.frames as f64);

        parallel_for(part.items * tasks_per_channel, threads.min(context.threads), |task| {
            context.check_cancelled()?;
            let channel = part.first_item + task / tasks_per_channel;
            let first = ranges.outputs.start + task % tasks_per_channel * task_outputs;
            let count = task_outputs.min(ranges.outputs.end - first);
            // SAFETY: both arrays hold the part's ranges of this channel, and no other task has these outputs.
            let (available, results) = unsafe {
                let samples = { arrays[0] }
                    .start
                    .cast::<T>()
                    .add((channel * input.length + ranges.samples.start) * parts);
                let results = { arrays[1] }.start.cast::<T>().add((channel * output.length + first) * parts);
                (
                    from_raw_parts(samples, ranges.samples.len() * parts),
                    from_raw_parts_mut(results, count * parts),
                )
            };
            let [first_start, last_start] =
                [first, first + count - 1].map(|at| ranges.first_sample(&self.filter, at));
            let needed = (last_start.abs_diff(first_start) + terms) * parts;
            let start = (first_start - ranges.samples.start.cast_signed()) * parts.cast_signed();
            let phase = (ranges.origin.output + first) % up;
            match usize::try_from(start).ok().and_then(|start| available.get(start..start + needed)) {
                Some(samples) => self.sum(samples, phase, results),
                None => context.scratch.with_innermost(needed * size_of::<T>(), |memory| {
                    let padded = cast_slice_mut(memory);
                    copy_with_zeros(available, start, padded);
                    self.sum(padded, phase, results);
                })?,
            }
            context.advance(count);
            Ok(())
        })
    }

    /// Fills `results`, the first of which has that phase and starts at the first of `samples`.
    fn sum<T: Number>(&self, samples: &[T], phase: usize, results: &mut [T]) {
        let shape = self.filter.shape;
        let table: &[T] = cast_slice(self.table.as_slice());
        match (keeps_rate(shape), shape.is_complex, shape.precision) {
            (true, _, Precision::Single) => vectorised_wide(
                #[inline(always)]
                || sum_across_outputs::<T, 64>(table, parts(shape), samples, results),
            ),
            (true, ..) => vectorised_wide(
                #[inline(always)]
                || sum_across_outputs::<T, 32>(table, parts(shape), samples, results),
            ),
            (false, false, _) => vectorised(
                #[inline(always)]
                || self.sum_each_output::<T, 1>(samples, phase, results),
            ),
            (false, true, _) => vectorised(
                #[inline(always)]
                || self.sum_each_output::<T, 2>(samples, phase, results),
            ),
        }
    }

    /// Computes one dot product after another. A sample has `PARTS` real numbers.
    #[inline(always)]
    fn sum_each_output<T: Number, const PARTS: usize>(
        &self,
        mut samples: &[T],
        mut phase: usize,
        results: &mut [T],
    ) {
        let PolyphaseShape { up, terms, .. } = self.filter.shape;
        let (table, _) = cast_slice::<_, T>(self.table.as_slice()).as_chunks::<LANES>();
        let groups = table.len() / up;
        let (results, _) = results.as_chunks_mut::<PARTS>();
        for result in results {
            let window = &samples[..terms * PARTS];
            let (last_taps, taps) = table[phase * groups..][..groups].split_last().expect("a phase has taps");
            let last_samples: &[T; LANES] =
                window.last_chunk().expect("a resampling filter has over 20 terms");
            let mut sums: [T; LANES] = std::array::from_fn(|lane| last_taps[lane] * last_samples[lane]);
            for (taps, samples) in taps.iter().zip(window.as_chunks::<LANES>().0) {
                sums = std::array::from_fn(|lane| sums[lane] + taps[lane] * samples[lane]);
            }
            let halves: [T; 4] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
            let [even, odd] = [halves[0] + halves[2], halves[1] + halves[3]];
            let totals = if PARTS == 1 { [even + odd; 2] } else { [even, odd] };
            *result = std::array::from_fn(|part| infinity_as_nan(totals[part]));

            samples = samples.get(self.advances[phase] as usize * PARTS..).unwrap_or_default();
            phase = if phase + 1 == up { 0 } else { phase + 1 };
        }
    }
}

/// The count of real numbers in a sample.
fn parts(shape: PolyphaseShape) -> usize {
    1 + usize::from(shape.is_complex)
}

fn keeps_rate(shape: PolyphaseShape) -> bool {
    shape.up == shape.down
}

fn table<T: Number>(filter: &PolyphaseFilter) -> Result<HostMemory> {
    let shape = filter.shape;
    let copies = if keeps_rate(shape) { 1 } else { parts(shape) };
    let count = shape.terms * copies;
    let row_length = if keeps_rate(shape) { count } else { count.next_multiple_of(LANES) };
    let mut memory = HostMemory::new(shape.up * row_length * size_of::<T>())?;
    for (phase, row) in cast_slice_mut::<_, T>(memory.bytes()).chunks_exact_mut(row_length).enumerate() {
        let taps = filter.phase_taps(phase).flat_map(|tap| std::iter::repeat_n(tap, copies));
        row.iter_mut().zip(taps).for_each(|(slot, tap)| *slot = number(tap));
        row[row_length.saturating_sub(LANES)..].rotate_right(row_length - count);
    }
    Ok(memory)
}

/// Fills `padded` with the values of `available` from position `start` on, and with zeros outside it.
fn copy_with_zeros<T: Number>(available: &[T], start: isize, padded: &mut [T]) {
    padded.fill(T::zero());
    let from = available.get(start.max(0).cast_unsigned()..).unwrap_or_default();
    let to = padded.get_mut(start.min(0).unsigned_abs()..).unwrap_or_default();
    let count = from.len().min(to.len());
    to[..count].copy_from_slice(&from[..count]);
}

/// Computes `WIDTH` consecutive real numbers of the results at a time, where every output has the same taps.
#[inline(always)]
fn sum_across_outputs<T: Number, const WIDTH: usize>(
    taps: &[T],
    parts: usize,
    samples: &[T],
    results: &mut [T],
) {
    #[inline(always)]
    fn sums<T: Number, const COUNT: usize>(taps: &[T], parts: usize, samples: &[T]) -> [T; COUNT] {
        let mut sums = [T::zero(); COUNT];
        for (term, &tap) in taps.iter().enumerate() {
            let samples: &[T; COUNT] = samples[term * parts..].first_chunk().expect("every term has samples");
            for lane in 0..COUNT {
                sums[lane] = sums[lane] + tap * samples[lane];
            }
        }
        for sum in &mut sums {
            *sum = infinity_as_nan(*sum);
        }
        sums
    }

    let count = results.len();
    if count < WIDTH {
        for (index, result) in results.iter_mut().enumerate() {
            [*result] = sums(taps, parts, &samples[index..]);
        }
        return;
    }
    for first in (0..count).step_by(WIDTH) {
        // The last group overlaps the one before it.
        let first = first.min(count - WIDTH);
        results[first..first + WIDTH].copy_from_slice(&sums::<T, WIDTH>(taps, parts, &samples[first..]));
    }
}

impl Executable for CpuPolyphase {
    fn recipe(&self) -> String {
        self.filter.recipe()
    }

    fn held_bytes(&self) -> usize {
        self.filter.held_bytes() + self.table.len() + size_of_val(&self.advances[..])
    }
}

impl CpuExecutable for CpuPolyphase {
    unsafe fn run(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe {
            match self.filter.shape.precision {
                Precision::Single => self.run_as::<f32>(run, arrays, part),
                Precision::Double => self.run_as::<f64>(run, arrays, part),
            }
        }
    }
}

//! Mel features on the CPU. A thread takes a tile of a few frames from their samples to their levels, within its cache.

use std::ops::Range;
use std::slice::from_raw_parts;
use std::sync::{Arc, Mutex};

use bytemuck::cast_slice_mut;
use num_complex::Complex;
use warpfft_kernels::Precision;
use warpfft_kernels::mel::Logarithm;

use super::clips::{Clips, Strides};
use super::problem::MelProblem;
use crate::Result;
use crate::backend::cpu::{
    CACHE_LINE_BYTES, MIN_TASK_BYTES, Number, infinity_as_nan, number, parallel_for, useful_threads,
    vectorised,
};
use crate::backend::lock;
use crate::ops::fft::CpuTransform;
use crate::plan::{Array, CpuExecutable, Executable, Part, Run, RunContext};

pub(super) fn compile(problem: Arc<MelProblem>) -> Result<Box<dyn CpuExecutable>> {
    Ok(match problem.request.precision {
        Precision::Single => Box::new(CpuMel::<f32>::new(problem)?),
        Precision::Double => Box::new(CpuMel::<f64>::new(problem)?),
    })
}

struct CpuMel<T> {
    problem: Arc<MelProblem>,
    transform: Arc<CpuTransform>,
    window: Vec<T>,
    /// The weights of each filter.
    filters: Vec<Vec<T>>,
    /// The matrix of a cepstrum, or else nothing.
    cepstrum: Vec<T>,
    /// The count of frames that a thread takes through all the steps together.
    tile_frames: usize,
}

/// The levels or the results of one clip. Threads write different frames of it at the same time.
#[derive(Clone, Copy)]
struct FeatureArray<T> {
    start: *mut T,
    strides: Strides,
}

// SAFETY: only unsafe code follows the pointer, and each thread has frames of its own.
unsafe impl<T> Sync for FeatureArray<T> {}

impl<T> FeatureArray<T> {
    fn at(&self, frame: usize, feature: usize) -> *mut T {
        self.start.wrapping_add(frame * self.strides.frame + feature * self.strides.feature)
    }
}

impl<T: Number> CpuMel<T> {
    fn new(problem: Arc<MelProblem>) -> Result<Self> {
        let rounded = |weights: &[f64]| Vec::from_iter(weights.iter().map(|&weight| number(weight)));
        let transform = CpuTransform::load(&problem.shape.transform)?;
        Ok(Self {
            tile_frames: (MIN_TASK_BYTES / transform.item_bytes.sum()).max(1),
            transform,
            window: rounded(&problem.window),
            filters: problem.filters.iter().map(|filter| rounded(&filter.weights)).collect(),
            cepstrum: rounded(problem.cepstrum.as_deref().unwrap_or_default()),
            problem,
        })
    }

    /// Computes the results of one clip, of which `samples` are in memory.
    ///
    /// # Safety
    /// `results` holds the clip's results, and no other thread uses them.
    unsafe fn run_clip(
        &self,
        clips: &Clips,
        samples: &[T],
        results: FeatureArray<T>,
        context: RunContext,
    ) -> Result<()> {
        let bands = self.problem.bands();
        let for_each_tile = |task: &(dyn Fn(Range<usize>) -> Result<()> + Sync)| {
            parallel_for(clips.frames.div_ceil(self.tile_frames), context.threads, |tile| {
                context.check_cancelled()?;
                task(tile * self.tile_frames..clips.frames.min((tile + 1) * self.tile_frames))
            })
        };
        let level_count = if self.cepstrum.is_empty() { 0 } else { clips.frames * bands };
        context.scratch.with(level_count * size_of::<T>(), |memory| {
            let strides = Strides { frame: bands, feature: 1 };
            let levels = if level_count == 0 {
                results
            } else {
                FeatureArray { start: memory.as_mut_ptr().cast(), strides }
            };
            let maximum = Mutex::new(T::neg_infinity());
            for_each_tile(&|frames| {
                // SAFETY: the levels hold every frame, and each tile is given to one task.
                let highest = unsafe { self.write_levels(clips, samples, frames, levels, context) }?;
                let mut maximum = lock(&maximum);
                *maximum = maximum.max(highest);
                Ok(())
            })?;

            let floor = clips.level_range.map(|range| *lock(&maximum) - number(range));
            if floor.is_none() && level_count == 0 {
                return Ok(());
            }
            for_each_tile(&|frames| {
                // SAFETY: as above.
                unsafe { self.finish(frames, floor, levels, results) };
                Ok(())
            })
        })?
    }

    /// Writes the levels of `frames`, and returns the highest of those of the filters.
    ///
    /// # Safety
    /// `levels` holds those frames, and no other thread uses them.
    unsafe fn write_levels(
        &self,
        clips: &Clips,
        samples: &[T],
        frames: Range<usize>,
        levels: FeatureArray<T>,
        context: RunContext,
    ) -> Result<T> {
        let problem = &*self.problem;
        let bins = problem.shape.bank.bins;
        let row_bytes =
            (self.tile_frames * self.transform.item_bytes.input).next_multiple_of(CACHE_LINE_BYTES);
        let spectrum_bytes = self.tile_frames * self.transform.item_bytes.output;
        context.scratch.with(row_bytes + spectrum_bytes + bins * size_of::<T>(), |memory| {
            let (rows, memory) = memory.split_at_mut(row_bytes);
            let (spectra, powers) = memory.split_at_mut(spectrum_bytes);
            let rows = &mut cast_slice_mut::<_, T>(rows)[..frames.len() * problem.segment()];
            let spectra = &mut cast_slice_mut::<_, Complex<T>>(spectra)[..frames.len() * bins];
            let powers = cast_slice_mut::<_, T>(powers);

            for (frame, row) in frames.clone().zip(rows.chunks_exact_mut(problem.segment())) {
                self.cut_frame(clips, samples, frame, row);
                let energy = vectorised(
                    #[inline(always)]
                    || self.prepare_frame(row),
                );
                if let Some(energy) = energy {
                    // SAFETY: passed on from the caller.
                    unsafe { levels.at(frame, self.filters.len()).write(self.level(energy)) };
                }
            }
            self.transform.run_slices(rows, spectra, 1.0, RunContext { threads: 1, ..context })?;

            let mut highest = T::neg_infinity();
            for (frame, spectrum) in frames.zip(spectra.chunks_exact(bins)) {
                powers.iter_mut().zip(spectrum).for_each(|(power, bin)| *power = bin.norm_sqr());
                if problem.shape.steps.is_magnitude {
                    powers.iter_mut().for_each(|power| *power = power.sqrt());
                }
                // `zero` is NaN if the frame is not finite. Adding it passes the NaN on even to a filter with no bins.
                let zero = powers[0] * T::zero();
                for (band, (filter, weights)) in problem.filters.iter().zip(&self.filters).enumerate() {
                    let level = self.level(zero + dot_product(weights, &powers[filter.first_bin..]));
                    highest = if level > highest { level } else { highest };
                    // SAFETY: passed on from the caller.
                    unsafe { levels.at(frame, band).write(level) };
                }
            }
            Ok(highest)
        })?
    }

    fn cut_frame(&self, clips: &Clips, samples: &[T], frame: usize, row: &mut [T]) {
        let position = frame * self.problem.shape.hop;
        let start = position.checked_add_signed(clips.first_start);
        if let Some(inner) = start.and_then(|start| samples.get(start..start + row.len())) {
            return row.copy_from_slice(inner);
        }
        let extension = clips.extension(samples.len());
        if start.is_some_and(|start| start >= samples.len() && start + row.len() <= extension.forward) {
            return row.fill(T::zero());
        }
        for (position, value) in (position..).zip(row) {
            *value = extension.index(position).map_or(T::zero(), |index| samples[index]);
        }
    }

    /// Does the steps before a frame's transform, and returns its energy if that is needed.
    #[inline(always)]
    fn prepare_frame(&self, row: &mut [T]) -> Option<T> {
        let problem = &*self.problem;
        if problem.shape.steps.is_detrended {
            let mean: T = number(row.iter().map(|&sample| sample.into()).sum::<f64>() / row.len() as f64);
            row.iter_mut().for_each(|sample| *sample = *sample - mean);
        }
        let energy = problem.shape.has_energy.then(|| dot_product(row, row) * number(problem.energy_scale()));
        if problem.shape.steps.has_pre_emphasis {
            let coefficient: T = number(*problem.request.pre_emphasis);
            let mut previous = row[0];
            for sample in &mut *row {
                (*sample, previous) = (*sample - coefficient * previous, *sample);
            }
        }
        row.iter_mut().zip(&self.window).for_each(|(sample, &weight)| *sample = *sample * weight);
        energy
    }

    /// What is stored for a sum. It is NaN unless the sum is finite.
    #[inline(always)]
    fn level(&self, sum: T) -> T {
        let sum = infinity_as_nan(sum);
        let Some(Logarithm { floor, factor, offset }) = self.problem.logarithm else { return sum };
        let floored = if sum < number(floor) { number(floor) } else { sum };
        floored.ln() * number(factor) + number(offset)
    }

    /// Raises the levels of `frames` to any `floor`, and computes any cepstrum from them.
    ///
    /// # Safety
    /// Both arrays hold those frames, and no other thread uses them.
    unsafe fn finish(
        &self,
        frames: Range<usize>,
        floor: Option<T>,
        levels: FeatureArray<T>,
        results: FeatureArray<T>,
    ) {
        let bands = self.problem.bands();
        // SAFETY: passed on from the caller. The levels of a cepstrum's frame are contiguous.
        unsafe {
            if let Some(floor) = floor {
                for band in 0..self.filters.len() {
                    let too_low =
                        frames.clone().map(|frame| levels.at(frame, band)).filter(|&level| *level < floor);
                    too_low.for_each(|level| level.write(floor));
                }
            }
            for (coefficient, weights) in self.cepstrum.chunks_exact(bands).enumerate() {
                for frame in frames.clone() {
                    let frame_levels = from_raw_parts(levels.at(frame, 0), bands);
                    results.at(frame, coefficient).write(dot_product(weights, frame_levels));
                }
            }
        }
    }
}

/// The sum of each weight times the value at its index. Independent running sums let the compiler use vectors.
#[inline(always)]
fn dot_product<T: Number>(weights: &[T], values: &[T]) -> T {
    const LANES: usize = 4;
    let (whole_weights, last_weights) = weights.as_chunks::<LANES>();
    let (whole_values, last_values) = values[..weights.len()].as_chunks::<LANES>();
    let mut sums = [T::zero(); LANES];
    for (weights, values) in whole_weights.iter().zip(whole_values) {
        sums = std::array::from_fn(|lane| sums[lane] + weights[lane] * values[lane]);
    }
    let whole = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    last_weights.iter().zip(last_values).fold(whole, |sum, (&weight, &value)| sum + weight * value)
}

impl<T: Number> Executable for CpuMel<T> {
    fn recipe(&self) -> String {
        self.problem.recipe(&self.transform.recipe())
    }

    fn held_bytes(&self) -> usize {
        2 * self.problem.held_bytes() + self.transform.table_bytes
    }
}

impl<T: Number> CpuExecutable for CpuMel<T> {
    unsafe fn run(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        let clips = &Clips::new(&self.problem, run.arguments);
        let bytes = (part.size() * clips.frames).saturating_mul(self.transform.item_bytes.sum());
        let threads = useful_threads(bytes).min(run.context.threads);
        // Threads take whole clips if there are enough, and otherwise share the frames of each.
        let clip_threads = if part.size() >= threads { threads } else { 1 };
        let context =
            RunContext { threads: threads / clip_threads, ..run.context.subdivided(clips.frames as f64) };
        parallel_for(part.size(), clip_threads, |index| {
            let clip = clips.groups(part.subpart(1, index)).next().expect("the subpart is one clip");
            // SAFETY: both arrays hold the clip, and no other task has it.
            unsafe {
                let samples =
                    from_raw_parts({ arrays[0] }.start.cast::<T>().add(clip.first_sample), clip.length);
                let start = { arrays[1] }.start.cast::<T>().add(clip.first_clip * clips.result_length());
                self.run_clip(
                    clips,
                    samples,
                    FeatureArray { start, strides: clips.result_strides() },
                    context,
                )
            }
        })
    }
}

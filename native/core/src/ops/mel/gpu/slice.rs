//! The launches for one slice of a call's clips.

use std::ops::Range;

use warpfft_kernels::mel::{
    BandArguments, Cepstrum, ClipFloor, ClipMaximum, CutFrames, FrameMoments, FrameRun, FrameSources,
    LevelArray,
};
use warpfft_kernels::signal::Arguments;
use warpfft_kernels::{Frames, FusedArguments, InOut};

use super::GpuMel;
use crate::Result;
use crate::backend::cuda::{Function, StreamContext};
use crate::ops::fft::DeviceItems;
use crate::ops::mel::clips::{ClipGroup, Clips, Strides};
use crate::ops::{GPU_SCRATCH_ALIGNMENT, launch_per_result};

/// The byte offsets of the arrays in a slice's scratch. One that the problem does not need is empty.
#[derive(Clone, Copy)]
pub(super) struct SliceScratch {
    /// The levels that a cepstrum is computed from.
    levels: usize,
    /// Two arrays that the steps of the reduction to each clip's maximum read and write in turn.
    maxima: [usize; 2],
    /// The most frames that are stored at a time.
    stored_frames: usize,
    rows: usize,
    means: usize,
    spectra: usize,
    transform: usize,
    pub total: usize,
    pub total_without_padding: usize,
}

impl SliceScratch {
    pub fn new(mel: &GpuMel, clips: &Clips, clip_count: usize, stored_frames: usize) -> Self {
        let GpuMel { problem, kernels, .. } = mel;
        let real_bytes = problem.request.precision.real_bytes();
        let mut total = 0;
        let mut total_without_padding = 0;
        let mut allocate = |is_needed: bool, count: usize| {
            let bytes = if is_needed { count * real_bytes } else { 0 };
            let offset = total;
            total += bytes.next_multiple_of(GPU_SCRATCH_ALIGNMENT);
            total_without_padding += bytes;
            offset
        };
        let maxima = clips.frames * kernels.threads_per_frame();
        Self {
            levels: allocate(problem.cepstrum.is_some(), clip_count * clips.frames * problem.bands()),
            maxima: [maxima, ClipMaximum::results(maxima)]
                .map(|count| allocate(clips.level_range.is_some(), clip_count * count)),
            stored_frames,
            rows: allocate(true, stored_frames * CutFrames::pitch(problem.segment())),
            means: allocate(kernels.moments.is_some(), stored_frames),
            spectra: allocate(kernels.filter_bank.is_some(), stored_frames * problem.shape.bank.bins),
            transform: allocate(true, kernels.transform.scratch_bytes(stored_frames).div_ceil(real_bytes)),
            total,
            total_without_padding,
        }
    }
}

/// Some clips of a call, and the memory that their kernels use.
pub(super) struct Slice<'a> {
    pub mel: &'a GpuMel,
    pub clips: &'a Clips<'a>,
    pub group: ClipGroup,
    /// The address of the first clip's samples.
    pub input: u64,
    /// The address of the first clip's results.
    pub output: u64,
    pub scratch: SliceScratch,
    pub scratch_start: u64,
}

impl Slice<'_> {
    /// Queues all the slice's kernels.
    ///
    /// # Safety
    /// The input, the output and the scratch suit the slice until the queued work has ended.
    pub unsafe fn enqueue(&self, stream: &mut StreamContext) -> Result<()> {
        let clip_frames = self.clips.frames;
        let inner = self.frames_read_from_input();
        let run = |first_frame, frames| FrameRun { clip_frames, first_frame, frames, skipped_items: 0 };
        // SAFETY: passed on from the caller.
        unsafe {
            if !inner.is_empty() {
                self.transform_from_input(stream, run(inner.start, inner.len()))?;
            }
            // The frames at both ends of a clip are one run, which wraps around.
            let outer = run(inner.end % clip_frames, clip_frames - inner.len());
            let outer_items = self.group.count * outer.frames;
            for skipped_items in (0..outer_items).step_by(self.scratch.stored_frames) {
                let items = self.scratch.stored_frames.min(outer_items - skipped_items);
                self.store_and_transform(stream, FrameRun { skipped_items, ..outer }, items)?;
            }
            if let Some(range) = self.clips.level_range {
                self.limit_range(stream, range)?;
            }
            self.compute_cepstrum(stream)
        }
    }

    fn real_bytes(&self) -> usize {
        self.mel.problem.request.precision.real_bytes()
    }

    fn in_scratch(&self, offset: usize) -> u64 {
        self.scratch_start + offset as u64
    }

    fn frame_address(&self, frame: usize) -> u64 {
        let position = self.clips.first_start + (frame * self.mel.problem.shape.hop).cast_signed();
        self.input.wrapping_add_signed((position * self.real_bytes().cast_signed()) as i64)
    }

    /// The frames of each clip that the transform reads straight from the input.
    fn frames_read_from_input(&self) -> Range<usize> {
        let GpuMel { problem, kernels, .. } = self.mel;
        let inner = self.clips.inner_frames(self.group.length);
        let reads_pairs = problem.shape.hop.is_multiple_of(2) && problem.segment().is_multiple_of(2);
        let are_pairs_aligned = self.frame_address(inner.start).is_multiple_of(2 * self.real_bytes() as u64)
            && (self.group.count == 1 || self.group.length.is_multiple_of(2));
        let is_one_kernel =
            problem.shape.steps.reads_signal() && kernels.moments.is_none() && kernels.filter_bank.is_none();
        if is_one_kernel && (are_pairs_aligned || !reads_pairs) { inner } else { 0..0 }
    }

    /// The address of the slice's levels. They are in scratch if a cepstrum follows, and are otherwise the results.
    fn levels_address(&self) -> u64 {
        if self.mel.problem.cepstrum.is_some() { self.in_scratch(self.scratch.levels) } else { self.output }
    }

    /// The array of the slice's levels, for a launch on `run`. Those of a cepstrum are stored band by band.
    fn levels(&self, run: FrameRun) -> LevelArray {
        let problem = &self.mel.problem;
        let frames = self.clips.frames;
        let strides = match problem.cepstrum {
            Some(_) => Strides { frame: 1, feature: frames },
            None => self.clips.result_strides(),
        };
        LevelArray {
            address: self.levels_address(),
            run,
            clip_pitch: frames * problem.bands(),
            frame_stride: strides.frame,
            band_stride: strides.feature,
            logarithm: problem.logarithm.unwrap_or_default(),
        }
    }

    fn band_arguments(&self, run: FrameRun) -> BandArguments {
        let maxima = self.clips.level_range.map(|_| self.in_scratch(self.scratch.maxima[0]));
        BandArguments { table: self.mel.filter_table.address(), maxima, levels: self.levels(run) }
    }

    unsafe fn transform_from_input(&self, stream: &mut StreamContext, run: FrameRun) -> Result<()> {
        let pitches = InOut::new(self.group.length, 0);
        let frames = Frames { count: run.frames, slots: run.frames, pitches, ..Frames::default() };
        // SAFETY: the run's frames lie within their clips.
        unsafe {
            self.transform(
                stream,
                self.frame_address(run.first_frame),
                frames,
                run,
                self.group.count * run.frames,
            )
        }
    }

    /// Computes the levels of `items` frames of a run, from copies of those frames.
    unsafe fn store_and_transform(
        &self,
        stream: &mut StreamContext,
        run: FrameRun,
        items: usize,
    ) -> Result<()> {
        let GpuMel { problem, kernels, .. } = self.mel;
        let precision = problem.request.precision;
        let rows = self.in_scratch(self.scratch.rows);
        let cut = CutFrames {
            clips: self.input,
            clip_pitch: self.group.length,
            extension: self.clips.extension(self.group.length),
            rows,
            run,
            items,
            segment: problem.segment(),
            hop: problem.shape.hop,
        };
        let levels = self.levels(run);
        let energy_offset = problem.filters.len() * levels.band_stride * self.real_bytes();
        let moments = FrameMoments {
            rows,
            items,
            means: self.in_scratch(self.scratch.means),
            energies: LevelArray { address: levels.address.wrapping_add(energy_offset as u64), ..levels },
            energy_scale: problem.energy_scale(),
        };
        // To the transform, each stored frame is a signal of its own.
        let pitches = InOut::new(CutFrames::pitch(problem.segment()), 0);
        let frames = Frames { count: 1, slots: 1, pitches, ..Frames::default() };
        let spectra = self.in_scratch(self.scratch.spectra);
        // SAFETY: the scratch has room for that many frames.
        unsafe {
            launch(stream, Some(&kernels.cut_frames), cut.arguments())?;
            launch(stream, kernels.moments.as_deref(), moments.arguments(precision))?;
            self.transform(stream, rows, frames, run, items)?;
            let arguments = self.band_arguments(run).for_stored_spectra(precision, spectra, items);
            launch(stream, kernels.filter_bank.as_deref(), arguments)
        }
    }

    /// Transforms `count` frames of a run, the first of which is at `input`.
    unsafe fn transform(
        &self,
        stream: &mut StreamContext,
        input: u64,
        frames: Frames,
        run: FrameRun,
        count: usize,
    ) -> Result<()> {
        let GpuMel { problem, kernels, window, .. } = self.mel;
        let sources = FrameSources {
            window: window.address(),
            frames: input,
            means: self.in_scratch(self.scratch.means),
            pre_emphasis: *problem.request.pre_emphasis,
        };
        let fused = FusedArguments {
            frames,
            sources: &|source| sources.get(source, problem.request.precision),
            bands: kernels.filter_bank.is_none().then(|| self.band_arguments(run)),
        };
        let items = DeviceItems { input, output: self.in_scratch(self.scratch.spectra), count };
        // SAFETY: a transform with the filter bank writes no spectra, and any other gets only stored frames.
        unsafe {
            kernels.transform.enqueue(stream, items, self.in_scratch(self.scratch.transform), &fused, 1.0)
        }
    }

    unsafe fn limit_range(&self, stream: &StreamContext, range: f64) -> Result<()> {
        let GpuMel { problem, kernels, .. } = self.mel;
        let clips = self.group.count;
        let [mut input, mut output] = self.scratch.maxima.map(|offset| self.in_scratch(offset));
        let mut length = self.clips.frames * kernels.threads_per_frame();
        while length > 1 {
            // SAFETY: each step has fewer results than the one before.
            unsafe {
                launch(
                    stream,
                    kernels.maximum.as_deref(),
                    ClipMaximum { input, output, clips, length }.arguments(),
                )
            }?;
            length = ClipMaximum::results(length);
            std::mem::swap(&mut input, &mut output);
        }
        let floor = ClipFloor {
            levels: self.levels_address(),
            maxima: input,
            clips,
            clip_pitch: self.clips.frames * problem.bands(),
            length: self.clips.frames * problem.filters.len(),
            range,
        };
        // SAFETY: those are the slice's levels.
        unsafe { launch(stream, kernels.floor.as_deref(), floor.arguments(problem.request.precision)) }
    }

    unsafe fn compute_cepstrum(&self, stream: &StreamContext) -> Result<()> {
        let strides = self.clips.result_strides();
        let cepstrum = Cepstrum {
            levels: self.in_scratch(self.scratch.levels),
            matrix: self.mel.cepstrum_matrix.address(),
            output: self.output,
            clips: self.group.count,
            coefficients: self.mel.problem.features(),
            frames: self.clips.frames,
            clip_pitch: self.clips.result_length(),
            frame_stride: strides.frame,
            coefficient_stride: strides.feature,
        };
        // SAFETY: a problem with that kernel has its levels in scratch.
        unsafe { launch(stream, self.mel.kernels.cepstrum.as_deref(), cepstrum.arguments()) }
    }
}

/// Queues a kernel that has one thread per result, if the problem has that kernel.
///
/// # Safety
/// As for [`Function::launch`].
unsafe fn launch(stream: &StreamContext, function: Option<&Function>, arguments: Arguments) -> Result<()> {
    let Some(function) = function else { return Ok(()) };
    // SAFETY: passed on from the caller.
    unsafe { launch_per_result(stream, function, arguments) }
}

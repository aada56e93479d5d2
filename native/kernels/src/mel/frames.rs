//! Frames that a transform cannot read straight from their clip: those that pass one of its ends, and those that need
//! their mean or their energy.

use super::levels::{LevelArray, LevelParameters};
use crate::Precision;
use crate::ir::{Builder, Divisor, Float, Int, Kernel, Space};
use crate::limits::WARP;
use crate::signal::{Arguments, arguments_and, per_result_kernel};

/// The items of a launch, which are the same consecutive frames of each of some clips.
#[derive(Clone, Copy, Debug)]
pub struct FrameRun {
    /// Number of frames in a whole clip. The run wraps around from the last of them to the first.
    pub clip_frames: usize,
    /// The run's first frame.
    pub first_frame: usize,
    /// Number of frames in the run of one clip.
    pub frames: usize,
    /// Number of items that earlier launches have taken.
    pub skipped_items: usize,
}

impl FrameRun {
    pub(super) fn arguments(&self) -> impl Iterator<Item = u64> + use<> {
        let integers = [self.clip_frames, self.first_frame, self.skipped_items];
        Divisor::arguments(self.frames).into_iter().chain(integers).map(|integer| integer as u64)
    }
}

/// The parameters for a [`FrameRun`].
#[derive(Clone, Copy)]
pub(super) struct RunParameters {
    frames: Divisor,
    pub clip_frames: Int,
    first_frame: Int,
    skipped_items: Int,
}

/// Where an item of a run belongs.
#[derive(Clone, Copy)]
pub(super) struct FramePlace {
    pub clip: Int,
    pub frame: Int,
}

impl RunParameters {
    pub fn new(code: &mut Builder) -> Self {
        let frames = code.divisor_parameter();
        let [clip_frames, first_frame, skipped_items] = code.int_parameters();
        Self { frames, clip_frames, first_frame, skipped_items }
    }

    pub fn locate(&self, code: &mut Builder, item: Int) -> FramePlace {
        let item = code.int_add(item, self.skipped_items);
        let (clip, step) = code.div_rem_by(item, self.frames);
        let unwrapped = code.int_add(self.first_frame, step);
        let is_before_end = code.less_than(unwrapped, self.clip_frames);
        let wrapped = code.saturating_sub(unwrapped, self.clip_frames);
        FramePlace { clip, frame: code.select_int(is_before_end, unwrapped, wrapped) }
    }
}

/// A clip that is extended without end in both directions. Positions count from the start of its first frame.
#[derive(Clone, Copy, Debug)]
pub struct Extension {
    /// The position within the period at which the first frame starts.
    pub phase: usize,
    /// The period of the extended clip, which is at most 2^30.
    pub period: usize,
    /// Number of positions at the start of a period that run forwards through the clip.
    pub forward: usize,
    /// Each later position of a period has the index that adds up with it to this sum.
    pub mirror: usize,
    /// Number of samples in memory. A higher index reads as zero.
    pub length: usize,
}

impl Extension {
    /// The index of the sample at `position`, unless that is a zero.
    pub fn index(&self, position: usize) -> Option<usize> {
        let within = (self.phase + position) % self.period;
        Some(if within < self.forward { within } else { self.mirror - within })
            .filter(|&index| index < self.length)
    }
}

/// The arguments of a launch that stores each frame of a run as a row.
#[derive(Clone, Copy)]
pub struct CutFrames {
    /// The address of the first clip.
    pub clips: u64,
    /// Distance between consecutive clips, in samples.
    pub clip_pitch: usize,
    /// How each clip is extended.
    pub extension: Extension,
    /// The address of the rows, which are [`Self::pitch`] samples apart.
    pub rows: u64,
    /// The frames to store.
    pub run: FrameRun,
    /// Number of rows.
    pub items: usize,
    /// Number of samples in a frame.
    pub segment: usize,
    /// Distance between consecutive frames, in samples.
    pub hop: usize,
}

impl CutFrames {
    /// Distance between stored frames, in samples. It keeps pairs of samples aligned.
    pub fn pitch(segment: usize) -> usize {
        segment.next_multiple_of(2)
    }

    /// Generates the kernel.
    pub fn kernel(precision: Precision) -> Kernel {
        per_result_kernel("cut_frames", precision, |code, global_index, in_bounds| {
            let [clips, rows] = [Space::ReadOnly, Space::Global].map(|space| code.pointer_parameter(space));
            let [row_pitch, period] = code.divisor_parameters();
            let [clip_pitch, hop, phase, forward, mirror, length] = code.int_parameters();
            let run = RunParameters::new(code);

            let (item, sample) = code.div_rem_by(global_index, row_pitch);
            let FramePlace { clip, frame } = run.locate(code, item);
            let position = code.int_mul_add(frame, hop, sample);
            let shifted = code.int_add(position, phase);
            let within = code.rem_by(shifted, period);
            let is_forward = code.less_than(within, forward);
            let mirrored = code.saturating_sub(mirror, within);
            let index = code.select_int(is_forward, within, mirrored);
            let is_in_memory = code.less_than(index, length);
            let index = code.int_mul_add(clip, clip_pitch, index);
            let source = code.element(clips, index, 0);
            let value = code.load_one(source, is_in_memory);
            let destination = code.element(rows, global_index, 0);
            code.store(destination, &[value], in_bounds);
        })
    }

    /// The kernel's arguments.
    pub fn arguments(&self) -> Arguments {
        let Extension { phase, period, forward, mirror, length } = self.extension;
        let pitch = Self::pitch(self.segment);
        let integers = [self.clip_pitch, self.hop, phase, forward, mirror, length];
        let addresses = [self.clips, self.rows];
        arguments_and(self.items * pitch, &addresses, &[pitch, period], &integers, self.run.arguments())
    }
}

/// The arguments of a launch that finds the mean and the energy of each stored frame, with one warp per frame.
#[derive(Clone, Copy)]
pub struct FrameMoments {
    /// The address of the rows that [`CutFrames`] has stored.
    pub rows: u64,
    /// Number of rows.
    pub items: usize,
    /// The address that receives each row's mean.
    pub means: u64,
    /// Where the level of each frame's energy goes, as its only band, if the kernel has energies.
    pub energies: LevelArray,
    /// The factor on a sum of squares.
    pub energy_scale: f64,
}

impl FrameMoments {
    /// Generates the kernel. With `is_detrended`, an energy is that of the deviations from the mean.
    pub fn kernel(precision: Precision, segment: usize, is_detrended: bool, has_energy: bool) -> Kernel {
        per_result_kernel("frame_moments", precision, |code, global_index, in_bounds| {
            let [rows, means] = [Space::ReadOnly, Space::Global].map(|space| code.pointer_parameter(space));
            let energies = LevelParameters::new(code);
            let energy_scale = code.float_parameter();

            let (item, lane) = code.div_rem(global_index, WARP);
            let first_sample = code.mul_const_add(item, CutFrames::pitch(segment), lane);
            let load = |first: usize| {
                let is_in_frame = code.below(lane, segment - first);
                let pointer = code.element(rows, first_sample, first);
                (code.load_one(pointer, is_in_frame), is_in_frame)
            };
            let samples = Vec::from_iter((0..segment).step_by(WARP).map(load));
            let warp_sum = |code: &mut Builder, terms: Vec<Float>| {
                let own = code.pairwise_sum(&terms);
                code.warp_reduce(own, WARP, Builder::add)
            };
            let is_first_lane = code.below(lane, 1);
            let stores = code.and(in_bounds, is_first_lane);

            let sum = warp_sum(code, samples.iter().map(|&(sample, _)| sample).collect());
            let count = code.float(segment as f64);
            let mean = code.divide(sum, count);
            let pointer = code.element(means, item, 0);
            code.store(pointer, &[mean], stores);
            if has_energy {
                let zero = code.float(0.0);
                let square = |&(sample, is_in_frame)| {
                    let deviation = if is_detrended { code.subtract(sample, mean) } else { sample };
                    let square = code.multiply(deviation, deviation);
                    code.select(is_in_frame, square, zero)
                };
                let squares = samples.iter().map(square).collect();
                let unscaled = warp_sum(code, squares);
                let energy = code.multiply(unscaled, energy_scale);
                let level = energies.logarithm(code, energy);
                let place = energies.run.locate(code, item);
                let band = code.int(0);
                let pointer = energies.address(code, place, band);
                code.store(pointer, &[level], stores);
            }
        })
    }

    /// The kernel's arguments.
    pub fn arguments(&self, precision: Precision) -> Arguments {
        let rest = self.energies.arguments(precision).chain([precision.bits(self.energy_scale)]);
        arguments_and(self.items * WARP, &[self.rows, self.means], &[], &[], rest)
    }
}

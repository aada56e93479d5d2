//! How a call's channels divide into clips, and a clip into frames.

use std::ops::Range;

use warpfft_kernels::mel::Extension;

use super::problem::MelProblem;
use super::request::{MAX_CLIP_LENGTH, Padding};
use crate::Result;
use crate::error::require;
use crate::ops::signal::{channel_layout, check_length};
use crate::plan::{Arguments, ArrayLayout, Layout, Part, Role, StreamSizes};

/// The most levels in a clip, and the most results.
pub(super) const MAX_CLIP_VALUES: usize = 1 << 30;

/// The clips of one call. Each has the same frames, but the last of a channel may have fewer samples in memory.
#[derive(Clone, Copy)]
pub(super) struct Clips<'a> {
    problem: &'a MelProblem,
    /// The count of samples in a channel.
    length: usize,
    /// The distance between the clips of a channel.
    pitch: usize,
    /// The count of samples in a clip once it has been filled up with zeros.
    filled_length: usize,
    /// The count of clips in a channel.
    pub count: usize,
    /// The count of frames in a clip.
    pub frames: usize,
    /// Where the first frame starts. It is negative if that is before the clip.
    pub first_start: isize,
    /// Whether a clip's result has a row for each frame. That of a stream always has.
    is_frame_major: bool,
    /// The problem's [range](MelProblem::level_range), unless the call is a stream's, which never sees a whole clip.
    pub level_range: Option<f64>,
}

/// Clips that are evenly spaced in the input and in the output, and have equally many samples in memory.
#[derive(Clone, Copy)]
pub(super) struct ClipGroup {
    /// The position of the first clip's first sample in the whole input.
    pub first_sample: usize,
    /// The index of the first clip among all those of the call.
    pub first_clip: usize,
    pub count: usize,
    /// The count of each clip's samples in memory, which is also the distance between the clips.
    pub length: usize,
}

/// The distances in an array of a clip's levels or results.
#[derive(Clone, Copy)]
pub(super) struct Strides {
    pub frame: usize,
    pub feature: usize,
}

impl<'a> Clips<'a> {
    /// The clips of a call with these arguments, which [`Self::layout`] has yet to check.
    pub fn new(problem: &'a MelProblem, arguments: &Arguments) -> Self {
        let request = &problem.request;
        let length = arguments.signal_length.unwrap_or(request.length);
        let Some(excerpt) = arguments.excerpt else {
            let filled_length = request.clip_length.unwrap_or(length);
            return Self {
                problem,
                length,
                pitch: filled_length,
                filled_length,
                count: length.div_ceil(filled_length.max(1)),
                frames: request
                    .clip_length
                    .map_or_else(|| problem.frames_of(length), |clip| problem.frames_of_filled(clip)),
                first_start: problem.frame_start(0),
                is_frame_major: request.is_frame_major,
                level_range: problem.level_range,
            };
        };
        let samples = excerpt.first_sample + length;
        let all_frames = if request.clip_length.is_some() {
            samples.div_ceil(request.hop)
        } else {
            problem.frames_of(samples)
        };
        let end_frame =
            if excerpt.is_last { all_frames } else { all_frames.min(problem.complete_frames(samples)) };
        Self {
            problem,
            length,
            pitch: length,
            // The zeros that would fill a clip follow a stream's end too.
            filled_length: if request.clip_length.is_some() { MAX_CLIP_LENGTH } else { length },
            count: 1,
            frames: end_frame.saturating_sub(excerpt.first_frame),
            first_start: problem.frame_start(excerpt.first_frame) - excerpt.first_sample.cast_signed(),
            is_frame_major: true,
            level_range: None,
        }
    }

    /// The call's layout, in which a frame is a clip.
    pub fn layout(&self) -> Result<Layout> {
        let precision = self.problem.request.precision;
        let max_frames = MAX_CLIP_VALUES / self.problem.bands();
        require!(
            self.pitch <= MAX_CLIP_LENGTH && self.frames <= max_frames,
            "length",
            "A clip may have {MAX_CLIP_LENGTH} samples and {max_frames} frames, but has {} and {}. Use a stream, or \
             shorter clips.",
            self.pitch,
            self.frames
        );
        let output_length = self.count.saturating_mul(self.result_length());
        check_length("length", "result", output_length.max(1))?;
        let array = |role, length, step| ArrayLayout {
            step,
            span: step,
            ..ArrayLayout::contiguous(role, precision.real_bytes(), length)
        };
        let arrays = [
            array(&Role::INPUT, self.length, self.pitch),
            array(&Role::DESTINATION, output_length, self.result_length()),
        ];
        Ok(channel_layout(&arrays, self.count, precision))
    }

    /// The count of a clip's results.
    pub fn result_length(&self) -> usize {
        self.frames * self.problem.features()
    }

    /// The layout of a clip's results.
    pub fn result_strides(&self) -> Strides {
        match self.is_frame_major {
            true => Strides { frame: self.problem.features(), feature: 1 },
            false => Strides { frame: 1, feature: self.frames },
        }
    }

    /// What a stream needs to know of a call whose input starts at `first_sample`.
    pub fn stream_sizes(&self, first_sample: usize) -> StreamSizes {
        let problem = self.problem;
        let next_start = self.first_start + (self.frames * problem.request.hop).cast_signed();
        // The frames at the signal's end read the samples before it in mirror image.
        let max_history = problem.request.transform_length + problem.request.hop;
        let droppable =
            next_start.max(0).cast_unsigned().min(self.length.saturating_sub(problem.segment() + 1));
        StreamSizes {
            frames: self.frames,
            frame_length: problem.features(),
            first_needed_sample: first_sample + droppable,
            max_history,
            look_ahead: problem
                .frame_start(0)
                .saturating_add_unsigned(problem.segment() - 1)
                .max(0)
                .cast_unsigned(),
        }
    }

    /// The clips of `part`, in as few groups as their spacing allows.
    pub fn groups(&self, part: Part) -> impl Iterator<Item = ClipGroup> + Clone {
        let Self { length, pitch, count, .. } = *self;
        let is_uniform = count == 1 || length.is_multiple_of(pitch);
        let (channels, clips) = if is_uniform { (1, part.size()) } else { (part.items, part.frames) };
        (part.first_item..part.first_item + channels).flat_map(move |channel| {
            let group = |first: usize, clips: usize| ClipGroup {
                first_sample: channel * length + first * pitch,
                first_clip: channel * count + first,
                count: clips,
                length: pitch.min(length - first * pitch),
            };
            let short_clips = usize::from(!is_uniform && part.first_frame + part.frames == count);
            let groups = [group(part.first_frame, clips - short_clips), group(count - 1, short_clips)];
            groups.into_iter().filter(|group| group.count > 0)
        })
    }

    /// The frames that lie wholly within the `length` samples that a clip has in memory.
    pub fn inner_frames(&self, length: usize) -> Range<usize> {
        let hop = self.problem.request.hop;
        let first = self.first_start.min(0).unsigned_abs().div_ceil(hop).min(self.frames);
        let end = self.problem.frames_ending_within(length, self.first_start);
        first..end.clamp(first, self.frames)
    }

    /// The extension of a clip that has `length` samples in memory.
    pub fn extension(&self, length: usize) -> Extension {
        let forward = self.filled_length;
        let (period, forward, mirror) = match self.problem.request.padding {
            // The period is so long that every position outside the clip has an index past its end.
            Padding::None | Padding::Zero => (2 * MAX_CLIP_LENGTH, 2 * MAX_CLIP_LENGTH, 0),
            Padding::Reflect => ((2 * forward - 2).max(1), forward, 2 * forward - 2),
            Padding::Symmetric => (2 * forward, forward, 2 * forward - 1),
        };
        let phase = self.first_start.rem_euclid(period.cast_signed()).cast_unsigned();
        Extension { phase, period, forward, mirror, length }
    }
}

impl ClipGroup {
    /// The same clips, in groups of at most `max_count`.
    pub fn divided(self, max_count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..self.count).step_by(max_count).map(move |skipped| Self {
            first_sample: self.first_sample + skipped * self.length,
            first_clip: self.first_clip + skipped,
            count: max_count.min(self.count - skipped),
            ..self
        })
    }
}

impl MelProblem {
    /// The count of samples by which a frame is placed and counted. librosa centres a window within its transform.
    pub fn extent(&self) -> usize {
        if self.request.follows_kaldi { self.segment() } else { self.request.transform_length }
    }

    /// The position of a frame's first sample, which is negative if that is before the signal.
    fn frame_start(&self, frame: usize) -> isize {
        let hop = self.request.hop;
        let margin = (self.extent() - self.segment()) / 2;
        let (ahead, behind) = match self.request.padding {
            Padding::None => (margin, 0),
            Padding::Zero | Padding::Reflect => (margin, self.extent() / 2),
            Padding::Symmetric => (hop / 2, self.segment() / 2),
        };
        (frame * hop + ahead).cast_signed() - behind.cast_signed()
    }

    /// The count of frames in a signal of `length` samples.
    fn frames_of(&self, length: usize) -> usize {
        let hop = self.request.hop;
        let padded = match self.request.padding {
            Padding::None => length,
            Padding::Zero | Padding::Reflect => length + self.extent() / 2 * 2,
            Padding::Symmetric => return (length + hop / 2) / hop,
        };
        padded.checked_sub(self.extent()).map_or(0, |last_start| last_start / hop + 1)
    }

    /// The count of frames in a clip of a fixed length. It leaves out a frame that is centred on the clip's end.
    fn frames_of_filled(&self, length: usize) -> usize {
        self.frames_of(length).min(length.div_ceil(self.request.hop))
    }

    /// The count of frames that depend on no later sample than the first `length`.
    fn complete_frames(&self, length: usize) -> usize {
        let first_start = self.frame_start(0);
        // The mirror image of the first frame's start may lie just past its end.
        if length.cast_signed() <= -first_start {
            return 0;
        }
        self.frames_ending_within(length, first_start)
    }

    /// The count of frames that end within the first `length` samples, if the first frame starts at `first_start`.
    fn frames_ending_within(&self, length: usize, first_start: isize) -> usize {
        let last_start = length.cast_signed() - self.segment().cast_signed() - first_start;
        usize::try_from(last_start).map_or(0, |last_start| last_start / self.request.hop + 1)
    }
}

//! Limits the dynamic range of each clip: finds its highest level, and raises those that lie too far below it.

use crate::Precision;
use crate::ir::{Builder, Kernel, Predicate, Space};
use crate::limits::WARP;
use crate::signal::{Arguments, arguments, arguments_and, per_result_kernel, strided};

/// Number of values that a thread of [`ClipMaximum`] reads.
const VALUES_PER_THREAD: usize = 32;

/// Number of levels that a thread of [`ClipFloor`] reads, so that enough loads are in flight.
const LEVELS_PER_THREAD: usize = 8;

/// The arguments of one level of a reduction to each clip's maximum, with one warp per result. No value is NaN.
#[derive(Clone, Copy)]
pub struct ClipMaximum {
    /// The address of the values, which are contiguous.
    pub input: u64,
    /// The address of the results, which are contiguous.
    pub output: u64,
    /// Number of clips.
    pub clips: usize,
    /// Number of values per clip.
    pub length: usize,
}

impl ClipMaximum {
    /// Number of results per clip, for `length` values.
    pub fn results(length: usize) -> usize {
        length.div_ceil(WARP * VALUES_PER_THREAD)
    }

    /// Generates the kernel.
    pub fn kernel(precision: Precision) -> Kernel {
        per_result_kernel("clip_maximum", precision, |code, global_index, in_bounds| {
            let [input, output] = [Space::ReadOnly, Space::Global].map(|space| code.pointer_parameter(space));
            let threads_per_clip = code.divisor_parameter();
            let length = code.int_parameter();
            let (clip, first) = code.div_rem_by(global_index, threads_per_clip);
            let clip_start = code.int_mul(clip, length);
            let values = code.element(input, clip_start, 0);
            let lowest = code.float(f64::NEG_INFINITY);
            let positions = strided(code, first, threads_per_clip.value, length, VALUES_PER_THREAD);
            let own = positions.into_iter().fold(lowest, |highest, (position, _)| {
                let position = code.clamped_index(position, length);
                let pointer = code.element(values, position, 0);
                let value = code.load_one(pointer, Predicate::Always);
                code.max(highest, value)
            });
            let highest = code.warp_reduce(own, WARP, Builder::max);

            let (result, lane) = code.div_rem(global_index, WARP);
            let is_first_lane = code.below(lane, 1);
            let guard = code.and(in_bounds, is_first_lane);
            let pointer = code.element(output, result, 0);
            code.store(pointer, &[highest], guard);
        })
    }

    /// The kernel's arguments.
    pub fn arguments(&self) -> Arguments {
        let threads_per_clip = WARP * Self::results(self.length);
        arguments(
            self.clips * threads_per_clip,
            &[self.input, self.output],
            &[threads_per_clip],
            &[self.length],
        )
    }
}

/// The arguments of a launch that raises each level, in place, to at least its clip's maximum minus a range.
#[derive(Clone, Copy)]
pub struct ClipFloor {
    /// The address of the first clip's levels.
    pub levels: u64,
    /// The address of each clip's maximum.
    pub maxima: u64,
    /// Number of clips.
    pub clips: usize,
    /// Distance between consecutive clips, in levels.
    pub clip_pitch: usize,
    /// Number of levels per clip.
    pub length: usize,
    /// The range, in the unit of the levels.
    pub range: f64,
}

impl ClipFloor {
    /// Generates the kernel.
    pub fn kernel(precision: Precision) -> Kernel {
        per_result_kernel("clip_floor", precision, |code, global_index, in_bounds| {
            let [levels, maxima] =
                [Space::Global, Space::ReadOnly].map(|space| code.pointer_parameter(space));
            let threads_per_clip = code.divisor_parameter();
            let [clip_pitch, length] = code.int_parameters();
            let range = code.float_parameter();
            let (clip, first) = code.div_rem_by(global_index, threads_per_clip);
            let maximum = code.element(maxima, clip, 0);
            let maximum = code.load_one(maximum, Predicate::Always);
            let floor = code.subtract(maximum, range);

            let clip_start = code.int_mul(clip, clip_pitch);
            let start = code.element(levels, clip_start, 0);
            let positions = strided(code, first, threads_per_clip.value, length, LEVELS_PER_THREAD);
            let loaded = Vec::from_iter(positions.into_iter().map(|(position, is_inside)| {
                let pointer = code.element(start, position, 0);
                let guard = code.and(in_bounds, is_inside);
                (pointer, code.load_one(pointer, guard), guard)
            }));
            for (pointer, level, guard) in loaded {
                let is_too_low = code.greater_than(floor, level);
                let guard = code.and(guard, is_too_low);
                code.store(pointer, &[floor], guard);
            }
        })
    }

    /// The kernel's arguments.
    pub fn arguments(&self, precision: Precision) -> Arguments {
        let threads_per_clip = self.length.div_ceil(LEVELS_PER_THREAD).next_multiple_of(WARP);
        arguments_and(
            self.clips * threads_per_clip,
            &[self.levels, self.maxima],
            &[threads_per_clip],
            &[self.clip_pitch, self.length],
            [precision.bits(self.range)],
        )
    }
}

//! The last step of an inverse STFT: x[p] = sum w[n] y[f][n] / sum w[n]^2, over the frames f that hold p at
//! n = p - f hop.

use super::{Arguments, arguments, per_result_kernel};
use crate::Precision;
use crate::fft::complex::Complex;
use crate::fft::memory::{read, write};
use crate::ir::{Kernel, Predicate, Space};

/// As in SciPy, a sample whose squared weights sum to no more than this is not divided by them.
pub const MIN_WEIGHT: f64 = 1e-10;

/// Maximum number of frames that one launch adds to a sample. More frames take further launches, each of which
/// continues the partial sums.
const MAX_TERMS: usize = 32;

/// The arguments of one overlap-add launch.
#[derive(Clone, Copy)]
pub struct OverlapAdd {
    /// The address of the frames, which are contiguous.
    pub frames: u64,
    /// The address of the window.
    pub window: u64,
    /// The address of the samples, which are contiguous.
    pub output: u64,
    /// The address of each sample's partial sum of squared weights, if there are several launches.
    pub weights: u64,
    /// Number of channels.
    pub channels: usize,
    /// Number of frames per channel.
    pub frame_count: usize,
    /// Number of samples per channel.
    pub sample_count: usize,
    /// Position of the first output sample, counted from the start of the first frame.
    pub origin: usize,
    /// Index of this launch, below [`Self::launches`].
    pub launch: usize,
}

impl OverlapAdd {
    /// Number of launches needed for frames of `segment` samples, `hop` apart.
    pub fn launches(segment: usize, hop: usize) -> usize {
        segment.div_ceil(hop).div_ceil(MAX_TERMS)
    }

    /// Generates the kernel.
    pub fn kernel(precision: Precision, is_complex: bool, segment: usize, hop: usize) -> Kernel {
        let launches = Self::launches(segment, hop);
        let terms = segment.div_ceil(hop).min(MAX_TERMS);
        let real_bytes = precision.real_bytes();
        let bytes = precision.element_bytes(is_complex);
        per_result_kernel("overlap_add", precision, |code, global_index, in_bounds| {
            let [frames, window, output, weights] =
                [Space::ReadOnly, Space::ReadOnly, Space::Global, Space::Global]
                    .map(|space| code.pointer_parameter(space));
            let samples = code.divisor_parameter();
            let [frame_count, origin, launch] = code.int_parameters();
            let launch = if launches == 1 { code.int(0) } else { launch };
            let (channel, sample) = code.div_rem_by(global_index, samples);
            let position = code.int_add(origin, sample);
            let (latest, phase) = code.div_rem(position, hop);
            let first_frame = code.int_mul(channel, frame_count);

            let pointer = code.advance(output, global_index, bytes);
            let weight_pointer = code.advance(weights, global_index, real_bytes);
            let is_later = code.at_least(launch, 1);
            let is_last = code.at_least(launch, launches - 1);
            let continues = code.and(in_bounds, is_later);
            let first_term = code.mul_const(launch, terms);
            let mut sum = read(code, pointer, is_complex, continues);
            let [mut weight] = code.load(weight_pointer, continues);
            for term in 0..terms {
                let frames_back = code.add_const(first_term, term);
                let past_latest = code.add_const(latest, 1);
                let frame = code.saturating_sub(latest, frames_back);
                let shift = code.mul_const(frames_back, hop);
                let n = code.int_add(phase, shift);
                let conditions = [
                    code.less_than(frames_back, past_latest),
                    code.less_than(frame, frame_count),
                    code.below(n, segment),
                ];
                let overlaps =
                    conditions.into_iter().fold(Predicate::Always, |all, flag| code.and(all, flag));
                let row = code.int_add(first_frame, frame);
                let start = code.advance(frames, row, segment * bytes);
                let sample_pointer = code.advance(start, n, bytes);
                let window_pointer = code.advance(window, n, real_bytes);
                let value = read(code, sample_pointer, is_complex, overlaps);
                let w = code.load_one(window_pointer, overlaps);
                sum = value.scale_add(code, w, sum);
                weight = code.multiply_add(w, w, weight);
            }

            let is_earlier = code.below(launch, launches - 1);
            let stores_weight = code.and(in_bounds, is_earlier);
            code.store(weight_pointer, &[weight], stores_weight);
            let smallest = code.float(MIN_WEIGHT);
            let one = code.float(1.0);
            let is_above_minimum = code.greater_than(weight, smallest);
            let divides = code.and(is_last, is_above_minimum);
            let divisor = code.select(divides, weight, one);
            let result = Complex { re: code.divide(sum.re, divisor), im: code.divide(sum.im, divisor) };
            write(code, pointer, result, is_complex, in_bounds);
        })
    }

    /// The kernel's arguments.
    pub fn arguments(&self) -> Arguments {
        let addresses = [self.frames, self.window, self.output, self.weights];
        arguments(
            self.channels * self.sample_count,
            &addresses,
            &[self.sample_count],
            &[self.frame_count, self.origin, self.launch],
        )
    }
}

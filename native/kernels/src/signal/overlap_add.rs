//! The end of an inverse STFT: x[p] = sum w[n] y[f][n] / sum w[n]^2, over the frames f that hold p at n = p - f hop.

use super::{Arguments, arguments, each_result};
use crate::Precision;
use crate::fft::complex::Complex;
use crate::fft::memory::{read, write};
use crate::ir::{Flag, Kernel, Space};

/// As in SciPy, a sample whose squared weights sum to no more than this is not divided by them.
pub const MIN_WEIGHT: f64 = 1e-10;

/// The most frames that one launch adds to a sample. Any more take further launches, which hand on their sums.
const MAX_TERMS: usize = 32;

/// One launch.
#[derive(Clone, Copy)]
pub struct OverlapAdd {
    /// The address of the frames, which are dense.
    pub frames: u64,
    /// The address of the window.
    pub window: u64,
    /// The address of the samples, which are dense.
    pub output: u64,
    /// The address of a real number for each sample, if there are several launches.
    pub weights: u64,
    /// The count of channels.
    pub channels: usize,
    /// The frames of a channel.
    pub frame_count: usize,
    /// The samples of a channel.
    pub sample_count: usize,
    /// Where the first sample lies, from the start of the first frame.
    pub origin: usize,
    /// Its number, below [`Self::launches`].
    pub launch: usize,
}

impl OverlapAdd {
    /// The launches for frames of `segment` samples.
    pub fn launches(segment: usize, hop: usize) -> usize {
        segment.div_ceil(hop).div_ceil(MAX_TERMS)
    }

    /// Its kernel.
    pub fn kernel(precision: Precision, is_complex: bool, segment: usize, hop: usize) -> Kernel {
        let (launches, terms) = (Self::launches(segment, hop), segment.div_ceil(hop).min(MAX_TERMS));
        let (real_bytes, bytes) = (precision.real_bytes(), precision.element_bytes(is_complex));
        each_result("overlap_add", precision, |code, number, exists| {
            let [frames, window, output, weights] =
                [Space::Table, Space::Table, Space::Global, Space::Global]
                    .map(|space| code.pointer_parameter(space));
            let (samples, [frame_count, origin, launch]) =
                (code.divisor_parameter(), [(); 3].map(|()| code.int_parameter()));
            let launch = if launches == 1 { code.int(0) } else { launch };
            let (channel, sample) = code.divide_by(number, samples);
            let position = code.sum(origin, sample);
            let ((latest, phase), first_frame) =
                (code.divide(position, hop), code.product(channel, frame_count));

            let (place, weight_place) =
                (code.advance(output, number, bytes), code.advance(weights, number, real_bytes));
            let (is_later, is_last) = (code.at_least(launch, 1), code.at_least(launch, launches - 1));
            let (continues, first_term) = (code.both(exists, is_later), code.times(launch, terms));
            let (mut sum, [mut weight]) =
                (read(code, place, is_complex, continues), code.load(weight_place, continues));
            for term in 0..terms {
                let (back, past_latest) = (code.plus(first_term, term), code.plus(latest, 1));
                let (frame, shift) = (code.excess(latest, back), code.times(back, hop));
                let n = code.sum(phase, shift);
                let conditions =
                    [code.less(back, past_latest), code.less(frame, frame_count), code.below(n, segment)];
                let holds = conditions.into_iter().fold(Flag::Always, |all, flag| code.both(all, flag));
                let row = code.sum(first_frame, frame);
                let start = code.advance(frames, row, segment * bytes);
                let places = [code.advance(start, n, bytes), code.advance(window, n, real_bytes)];
                let (value, [w]) = (read(code, places[0], is_complex, holds), code.load(places[1], holds));
                (sum, weight) = (value.scale_add(code, w, sum), code.multiply_add(w, w, weight));
            }

            let is_earlier = code.below(launch, launches - 1);
            let hands_on = code.both(exists, is_earlier);
            code.store(weight_place, &[weight], hands_on);
            let (smallest, one) = (code.float(MIN_WEIGHT), code.float(1.0));
            let is_heavy = code.exceeds(weight, smallest);
            let divides = code.both(is_last, is_heavy);
            let divisor = code.select(divides, weight, one);
            let result = Complex { re: code.quotient(sum.re, divisor), im: code.quotient(sum.im, divisor) };
            write(code, place, result, is_complex, exists);
        })
    }

    /// Its parameters.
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

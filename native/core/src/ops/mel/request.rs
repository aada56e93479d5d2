//! What a caller asks of mel features, and the checks of it.

use ordered_float::OrderedFloat;
use warpfft_kernels::Precision;

use crate::Result;
use crate::error::require;
use crate::ops::check_sample_rate;
use crate::ops::signal::Window;

/// The longest frame and the longest transform. A GPU's kernels have an instruction for each term of their sums.
pub(super) const MAX_TRANSFORM_LENGTH: usize = 1 << 15;

/// The most filters.
const MAX_MELS: usize = 1024;

/// The most samples in a clip, and the longest hop. Positions in an extended clip then have 31 bits.
pub(super) const MAX_CLIP_LENGTH: usize = 1 << 29;
const MAX_HOP: usize = 1 << 20;

/// The formula from hertz to mels, and the shape of the filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MelScale {
    /// Linear below 1 kHz and logarithmic above. The filters are triangles over hertz.
    Slaney,
    /// 2595 log10(1 + f / 700). The filters are triangles over hertz.
    Htk,
    /// The same formula. The filters are triangles over mels.
    Kaldi,
}

/// Where the frames lie, and what they read beyond a clip's ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Padding {
    /// Every frame lies inside the clip.
    None,
    /// The frames are centred on every hop from the first sample on, and read zeros.
    Zero,
    /// The frames lie as for `Zero`, and read the clip mirrored about its first and last samples.
    Reflect,
    /// The frames are centred on the middle of every hop, and read the clip mirrored with each end repeated.
    Symmetric,
}

/// What is stored for each filter's sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// The sum itself.
    Linear,
    /// 10 log10 of a sum of powers, or 20 log10 of a sum of magnitudes.
    Decibels,
    /// The natural logarithm.
    NaturalLog,
    /// (log10 + 4) / 4.
    Whisper,
}

/// The step from a frame's levels to its cepstral coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CepstrumRequest {
    /// The count of coefficients that are kept.
    pub coefficients: usize,
    /// The parameter of the sinusoidal lifter, or 0 for none.
    pub lifter: OrderedFloat<f64>,
    /// Whether the level of the frame's energy replaces the first coefficient.
    pub has_energy: bool,
}

/// The mel spectrogram or the MFCCs of any count of contiguous channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MelRequest {
    /// The floating-point format.
    pub precision: Precision,
    /// The count of samples in a channel.
    pub length: usize,
    /// The count of samples in a second.
    pub sample_rate: OrderedFloat<f64>,
    /// The factor on every sample.
    pub sample_scale: OrderedFloat<f64>,
    /// The length of the clips that a channel is cut into, if it is not one clip. The last is filled up with zeros.
    pub clip_length: Option<usize>,
    /// The window, whose length is that of a frame.
    pub window: Window,
    /// The count of samples from one frame to the next.
    pub hop: usize,
    /// The length that a frame is padded to.
    pub transform_length: usize,
    /// Where the frames lie.
    pub padding: Padding,
    /// Whether Kaldi's conventions hold where librosa's differ: a frame's position is that of its window and not of its
    /// transform, and the lifter counts the coefficients from 0 and not from 1.
    pub follows_kaldi: bool,
    /// Whether each frame's mean is subtracted.
    pub is_detrended: bool,
    /// The share of the sample before that is subtracted from each sample of a frame.
    pub pre_emphasis: OrderedFloat<f64>,
    /// Whether the filters weigh magnitudes, and not powers.
    pub is_magnitude: bool,
    /// The count of filters.
    pub mels: usize,
    /// The spacing and the shape of the filters.
    pub scale: MelScale,
    /// Whether each filter has an area of 1 over hertz, and not a peak of 1.
    pub has_unit_area: bool,
    /// Where the first filter starts, in hertz.
    pub min_frequency: OrderedFloat<f64>,
    /// Where the last filter ends, in hertz.
    pub max_frequency: OrderedFloat<f64>,
    /// What is stored for each sum. For a cepstrum, `Linear` stands for decibels.
    pub level: Level,
    /// The least sum whose logarithm is taken.
    pub floor: OrderedFloat<f64>,
    /// The most decibels by which a level may lie below the highest of its clip.
    pub dynamic_range: Option<OrderedFloat<f64>>,
    /// The step to MFCCs, if those are asked for.
    pub cepstrum: Option<CepstrumRequest>,
    /// Whether a clip's result has a row for each frame, and not for each feature.
    pub is_frame_major: bool,
}

impl MelRequest {
    /// Refuses options that are out of range, or contradict each other.
    pub(super) fn check(&self) -> Result<()> {
        let Self { sample_rate, transform_length, mels, min_frequency, max_frequency, .. } = *self;
        let segment = self.window.length;
        let clip_length = self.clip_length.unwrap_or(MAX_CLIP_LENGTH);
        let coefficients = self.cepstrum.map_or(1, |cepstrum| cepstrum.coefficients);
        let lifter = self.cepstrum.map_or(0.0, |cepstrum| *cepstrum.lifter);
        let counts = [
            ("transform's length", transform_length, 2..=MAX_TRANSFORM_LENGTH),
            ("segment's length", segment, 1..=transform_length),
            ("hop", self.hop, 1..=MAX_HOP),
            ("clip's length", clip_length, transform_length.max(self.hop)..=MAX_CLIP_LENGTH),
            ("count of mels", mels, 1..=MAX_MELS),
            ("count of coefficients", coefficients, 1..=mels),
        ];
        for (noun, count, range) in counts {
            require!(
                range.contains(&count),
                "options",
                "The {noun} must be from {} to {}, but is {count}.",
                range.start(),
                range.end()
            );
        }

        check_sample_rate("options", *sample_rate)?;
        let nyquist = *sample_rate / 2.0;
        require!(
            0.0 <= *min_frequency && *min_frequency < *max_frequency && *max_frequency <= nyquist,
            "options",
            "The filters must span a band that is not empty, between 0 and the Nyquist frequency of {nyquist} Hz, but \
             they are to go from {min_frequency} to {max_frequency} Hz."
        );
        let single = Precision::Single;
        let numbers = [
            ("pre-emphasis", *self.pre_emphasis, 0.0..=1.0),
            ("factor on the samples", *self.sample_scale, single.min_normal()..=single.max_finite()),
            ("floor", *self.floor, self.precision.min_normal()..=self.precision.max_finite()),
            ("dynamic range", self.dynamic_range.map_or(0.0, |range| *range), 0.0..=single.max_finite()),
            ("lifter", lifter, 0.0..=single.max_finite()),
        ];
        for (noun, number, range) in numbers {
            require!(
                range.contains(&number),
                "options",
                "The {noun} must be from {:.1e} to {:.1e}, but is {number:e}.",
                range.start(),
                range.end()
            );
        }
        Ok(())
    }
}

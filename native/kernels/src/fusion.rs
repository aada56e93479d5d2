//! The steps that can be fused into a 1-D transform's kernels: cutting signals into frames, detrending, windowing,
//! filtering, and converting bins to magnitudes, powers or decibels.

use crate::InOut;
use crate::ir::{Builder, Divisor, Float};

/// How the items of an input or an output are located.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Framing {
    /// No framing: the view alone locates the items.
    #[default]
    None,
    /// The items are frames that lie wholly inside their signals. The view's distance is the hop, and [`Frames`]
    /// has the rest of the layout.
    Inside,
    /// Like `Inside`, but a frame may extend past either end of its signal, where it reads zeros and writes nothing.
    Clipped,
}

/// What is stored for a bin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BinFormat {
    /// The complex value.
    #[default]
    Complex,
    /// The magnitude.
    Magnitude,
    /// The squared magnitude.
    Power,
    /// 10 log10 of the power, even where the power itself is out of range. A magnitude of 0 counts as the smallest
    /// positive number, which keeps silence finite and below every other level.
    Decibels,
}

/// Fast convolution in one pass: a complex FFT, a product with the spectrum at [`Frames::constants`], and the
/// unscaled inverse FFT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    /// Whether the input and the output are complex.
    pub is_complex: InOut<bool>,
    /// For a real filter, the imaginary parts carry a second frame of the same signal, which starts this many
    /// samples after the first.
    pub second_frame_offset: Option<usize>,
}

/// The steps that are fused into a problem's kernels. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fusion {
    /// The framing of the input and of the output. Only samples are framed, never bins.
    pub framing: InOut<Framing>,
    /// Whether a sample that is NaN or infinite is read as 0, and sets the flag at [`Frames::non_finite_flag`].
    pub zeroes_non_finite: bool,
    /// Whether each item's mean is subtracted, as [`Detrending`] describes. A single-pass kernel computes the mean
    /// itself; a multi-pass transform reads the sum from [`Frames::sums`].
    pub is_detrended: bool,
    /// Whether the samples are multiplied, after any detrending, by the window at [`Frames::constants`].
    pub is_windowed: bool,
    /// A fast convolution that replaces the plain transform.
    pub filter: Option<Filter>,
    /// The format in which bins are stored.
    pub bin_format: BinFormat,
    /// Whether a magnitude or power is halved at the DC and Nyquist bins, which have no negative-frequency partner.
    pub halves_ends: bool,
    /// Whether each block stores only the sum of its items. This requires a single-pass transform.
    pub is_summed: bool,
}

impl Fusion {
    pub(crate) fn needs_one_pass(&self) -> bool {
        self.is_summed || self.filter.is_some()
    }

    /// Whether the input and the output are complex, given what they are for the `unfused` transform.
    pub(crate) fn is_complex(&self, unfused: InOut<bool>) -> InOut<bool> {
        let output = unfused.output && self.bin_format == BinFormat::Complex;
        self.filter.map_or(InOut { output, ..unfused }, |filter| filter.is_complex)
    }
}

/// The power of two by which a frame's samples are multiplied, so that the sums of very large ones stay finite.
///
/// It stops shrinking at 2^-16. A smaller one would silently cost the smallest normal numbers their digits, whereas an
/// overflow shows as infinity or NaN.
pub fn headroom(segment: usize) -> f64 {
    ((4 * segment).next_power_of_two().min(1 << 16) as f64).recip()
}

/// Removal of a frame's mean. The samples first become deviations from a reference, times the [`headroom`], and the
/// mean is that of the deviations. So a large offset costs no accuracy, and a constant frame becomes exactly 0.
///
/// The reference is the median of three samples, so that one spike or dropout is never taken for the frame's level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Detrending {
    /// Number of samples in a frame.
    pub segment: usize,
}

impl Detrending {
    /// The positions of the three samples. They are even, since real samples may be loaded in pairs, and unevenly
    /// spaced, so that a pulse train seldom hits two.
    pub fn reference_positions(self) -> [usize; 3] {
        [17, 47, 89].map(|percent| self.segment * percent / 200 * 2)
    }

    /// The term that [`Self::deviation`] adds, from the samples at the reference positions.
    pub(crate) fn offset(self, code: &mut Builder, [a, b, c]: [Float; 3]) -> Float {
        let low = code.min(a, b);
        let high = code.max(a, b);
        let below_high = code.min(high, c);
        let median = code.max(low, below_high);
        let factor = code.float(-headroom(self.segment));
        code.multiply(median, factor)
    }

    /// A sample's scaled deviation from the reference.
    pub(crate) fn deviation(self, code: &mut Builder, sample: Float, offset: Float) -> Float {
        let factor = code.float(headroom(self.segment));
        code.multiply_add(sample, factor, offset)
    }
}

/// The extra kernel arguments of a fused problem. Positions count elements from the start of a channel's first
/// frame, which is where a framed array's address points. Every position must be below 2^31.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frames {
    /// The address of the window, or of the filter's spectrum.
    pub constants: u64,
    /// The address of the sum of each item's deviations, for a detrended problem of several passes.
    pub sums: u64,
    /// The address of a 32-bit flag, for a problem that zeroes samples that are not finite.
    pub non_finite_flag: u64,
    /// Number of frames per channel.
    pub count: usize,
    /// Number of items per channel. For a summed problem it is `count` rounded up to whole blocks.
    pub slots: usize,
    /// Distance between consecutive channels, in elements.
    pub pitches: InOut<usize>,
    /// Position of the first sample of a clipped input's signal.
    pub lead: usize,
    /// Position just past the last sample of the signal, in a clipped input and a clipped output.
    pub limits: InOut<usize>,
}

impl Frames {
    /// The arguments that follow those of an unfused kernel, for a launch that starts at item `first`.
    pub fn arguments(&self, first: usize) -> [u64; 13] {
        let [slots, reciprocal, shift] = Divisor::arguments(self.slots.max(1));
        let Self { count, pitches, lead, limits, .. } = *self;
        let integers = [
            first,
            slots,
            reciprocal,
            shift,
            count,
            pitches.input,
            pitches.output,
            lead,
            limits.input,
            limits.output,
        ];
        let addresses = [self.constants, self.sums, self.non_finite_flag];
        std::array::from_fn(|index| match index.checked_sub(addresses.len()) {
            None => addresses[index],
            Some(index) => integers[index] as u64,
        })
    }
}

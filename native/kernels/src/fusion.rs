//! What a transform along one axis does beside the transform itself: it cuts its lines from signals, windows or
//! filters them, and turns their bins into levels.

use crate::InOut;
use crate::ir::{Builder, Divisor, Float};

/// Where the items lie at one end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Framing {
    /// As the view says.
    #[default]
    None,
    /// They are the frames of several signals. The view's distance is the hop, and [`Frames`] has the rest.
    Inside,
    /// The same, but a frame may pass the ends of its signal, where it reads zeros and writes nothing.
    Clipped,
}

/// What is stored for a bin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BinFormat {
    /// The bin itself.
    #[default]
    Complex,
    /// Its absolute value.
    Magnitude,
    /// The square of that.
    Power,
    /// 10 log10 of the power, even where the power itself is out of range. A magnitude of 0 counts as the least positive
    /// number, which keeps silence finite and below every other level.
    Decibels,
}

/// A complex transform, a product with the launch's constants, and the unscaled inverse transform, in one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    /// Whether the input and the output are complex.
    pub is_complex: InOut<bool>,
    /// With a real filter, the imaginary parts carry a second frame of the same signal, this many samples on.
    pub second_frame_offset: Option<usize>,
}

/// The steps that a task adds to its kernels. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fusion {
    /// For the input and the output. Only samples are framed, never bins.
    pub framing: InOut<Framing>,
    /// Whether a sample that is NaN or infinite is read as 0, and raises the flag at [`Frames::non_finite_flag`].
    pub zeroes_non_finite: bool,
    /// Whether an item's mean is subtracted, as [`Detrending`] describes. One pass finds the mean by itself, and several
    /// read the sum from [`Frames::sums`].
    pub is_detrended: bool,
    /// Whether the samples are then multiplied by the launch's constants.
    pub is_windowed: bool,
    /// It takes the place of the transform.
    pub filter: Option<Filter>,
    /// What is stored.
    pub bin_format: BinFormat,
    /// Whether a real reading is halved at the bins that have no mirror image.
    pub halves_ends: bool,
    /// Whether a block stores one item, the sum of its own. It takes one pass.
    pub is_summed: bool,
}

impl Fusion {
    pub(crate) fn needs_one_pass(&self) -> bool {
        self.is_summed || self.filter.is_some()
    }

    /// Whether the input and the output are complex, given that of the bare transform.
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

/// How a frame loses its mean. Its samples first become deviations from a reference, times the [`headroom`], and the
/// mean is that of the deviations. So a large offset costs no accuracy, and a constant frame becomes exactly 0.
///
/// The reference is the median of three samples, so that one spike or dropout is never taken for the frame's level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Detrending {
    /// The samples in a frame.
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

/// What the kernels of a fused task need beside their arrays. Positions count values from the start of a channel's
/// first frame, which is where a framed array's address points. None may reach 2^31.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frames {
    /// The address of the window, or of the filter's spectrum.
    pub constants: u64,
    /// The address of the sum of each item's deviations, for a detrended task of several passes.
    pub sums: u64,
    /// The address of a 32-bit flag, for a task that zeroes samples that are not finite.
    pub non_finite_flag: u64,
    /// The frames of a channel.
    pub count: usize,
    /// The items that a channel takes up. For a summed task it is the count rounded up to whole blocks.
    pub slots: usize,
    /// From one channel to the next, in the input and in the output.
    pub pitches: InOut<usize>,
    /// Where a clipped input's signal starts.
    pub lead: usize,
    /// Where the signal ends in a clipped input and output.
    pub limits: InOut<usize>,
}

impl Frames {
    /// The parameters that follow the usual ones, in a launch that starts at item `first`.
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

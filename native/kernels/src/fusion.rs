//! What a transform along one axis does beside the transform itself: it cuts its lines from signals, windows or
//! filters them, and turns their bins into levels.

use crate::ir::Divisor;

/// Where the items lie at one end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reading {
    /// The bin itself.
    #[default]
    Complex,
    /// Its absolute value.
    Magnitude,
    /// The square of that.
    Power,
    /// 10 log10 of the power plus the least normal number, which keeps silence finite.
    Decibels,
}

/// A complex transform, a product with the launch's constants, and the unscaled inverse transform, in one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    /// Whether the input and the output are complex.
    pub is_complex: (bool, bool),
    /// With a real filter, the imaginary parts carry a second frame of the same signal, this many samples on.
    pub twin: Option<usize>,
}

/// The steps that a task adds to its kernels. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fusion {
    /// For the input and the output. Only samples are framed, never bins.
    pub framing: [Framing; 2],
    /// Whether an item's mean is subtracted. One pass finds it by itself, and several read it from the launch's means.
    pub is_detrended: bool,
    /// Whether the samples are then multiplied by the launch's constants.
    pub is_windowed: bool,
    /// It takes the place of the transform.
    pub filter: Option<Filter>,
    /// What is stored.
    pub reading: Reading,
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
    pub(crate) fn is_complex(&self, bare: (bool, bool)) -> (bool, bool) {
        self.filter.map_or((bare.0, bare.1 && self.reading == Reading::Complex), |filter| filter.is_complex)
    }
}

/// What the kernels of a fused task need beside their arrays. Positions count values from the start of a channel's
/// first frame, which is where a framed array's address points. None may reach 2^31.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frames {
    /// The address of the window, or of the filter's spectrum.
    pub constants: u64,
    /// The address of each item's sum, for a detrended task of several passes.
    pub sums: u64,
    /// The frames of a channel.
    pub count: usize,
    /// The items that a channel takes up. For a summed task it is the count rounded up to whole blocks.
    pub slots: usize,
    /// From one channel to the next, in the input and in the output.
    pub pitches: [usize; 2],
    /// Where a clipped input's signal starts.
    pub lead: usize,
    /// Where the signal ends in a clipped input and output.
    pub limits: [usize; 2],
}

impl Frames {
    /// The parameters that follow the usual ones, in a launch that starts at item `first`.
    pub fn arguments(&self, first: usize) -> [u64; 12] {
        let ([slots, reciprocal, shift], [from, to], [end_in, end_out]) =
            (Divisor::arguments(self.slots.max(1)), self.pitches, self.limits);
        let numbers = [first, slots, reciprocal, shift, self.count, from, to, self.lead, end_in, end_out];
        std::array::from_fn(|at| match at {
            0 => self.constants,
            1 => self.sums,
            _ => numbers[at - 2] as u64,
        })
    }
}

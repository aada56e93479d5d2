//! The geometry of a convolution along one axis.

use warpfft_kernels::factors;

use super::{ConvolutionRequest, Form};
use crate::ops::pipeline::PadMode;
use crate::ops::signal::Mode;

/// A shorter tile is no faster.
const MIN_TILE_LENGTH: usize = 512;

/// The cost of moving a point through memory, in the stages of radix 2 that cost as much.
const MEMORY_COST: f64 = 8.0;

/// The factor on the cost of a length that is not a power of two.
const MIXED_RADIX_PENALTY: f64 = 1.05;

/// A thread block holds only a few columns that are longer than this, so their transforms take further passes.
const MAX_FAST_COLUMN_LENGTH: usize = 1024;

/// The factor on the cost of such a long column.
const LONG_COLUMN_PENALTY: f64 = 1.3;

/// The values of the full convolution that a mode keeps.
#[derive(Clone, Copy)]
pub(crate) struct KeptOutputs {
    /// The index in the full convolution of the first value that is kept.
    pub first: usize,
    pub count: usize,
    /// The count of positions before the first sample that the first value depends on.
    pub lead: usize,
    /// A length at which one transform of all the samples wraps nothing unwanted around into them.
    pub transform_length: usize,
}

impl KeptOutputs {
    pub fn new(samples: usize, taps: usize, mode: Mode, is_correlation: bool) -> Self {
        let (first, count) = match mode {
            Mode::Full => (0, samples + taps - 1),
            Mode::Same => ((taps - 1) / 2, samples),
            Mode::Valid => (samples.min(taps) - 1, samples.abs_diff(taps) + 1),
            Mode::Circular => (if is_correlation { taps - 1 } else { 0 }, samples),
        };
        let lead = taps - 1 - first;
        let transform_length =
            if mode == Mode::Circular { samples } else { fast_length((first + count).max(samples + lead)) };
        Self { first, count, lead, transform_length }
    }
}

/// How an axis is cut into the tiles of overlap-save. The first `hop` results of each tile are kept.
#[derive(Clone, Copy)]
pub(super) struct Tiling {
    pub kept: KeptOutputs,
    /// What lies beyond the samples.
    pub outside: PadMode,
    /// The count of positions before the first sample at which the first tile starts.
    pub lead: usize,
    pub tiles: usize,
    pub length: usize,
    pub hop: usize,
    /// The tap that goes to a tile's position 0.
    pub origin: usize,
}

impl Tiling {
    /// The cheapest of one transform and of tiles whose length is a power of two.
    pub fn new(request: &ConvolutionRequest, axis: usize, form: Form) -> Self {
        let taps = request.filter[axis];
        let kept = KeptOutputs::new(request.shape[axis], taps, request.mode, request.is_correlation);
        let outside = if request.mode == Mode::Circular { PadMode::Wrap } else { request.edge };
        let tiled = |length: usize| {
            let hop = kept.count.min(length - (taps - 1));
            Self {
                kept,
                outside,
                lead: kept.lead,
                tiles: kept.count.div_ceil(hop),
                length,
                hop,
                origin: taps - 1,
            }
        };
        let extended = tiled(fast_length(kept.count + taps - 1));
        // Zeros at both ends can be the same zeros, and a periodic axis needs no extension.
        let whole = match request.edge {
            PadMode::Zero => Self { lead: 0, length: kept.transform_length, origin: kept.first, ..extended },
            _ => extended,
        };
        if form == Form::Whole {
            return whole;
        }
        let shortest = (2 * taps).next_power_of_two().max(MIN_TILE_LENGTH);
        let lengths =
            (0..).map(|doublings| shortest << doublings).take_while(|&length| length < 2 * whole.length);
        let cost = |tiling: &Self| tiling.cost(axis + 1 < request.shape.len());
        lengths.map(tiled).fold(whole, |best, other| if cost(&other) < cost(&best) { other } else { best })
    }

    fn cost(&self, is_column: bool) -> f64 {
        let mut cost = (self.tiles * self.length) as f64 * ((self.length as f64).log2() + MEMORY_COST);
        if !self.length.is_power_of_two() {
            cost *= MIXED_RADIX_PENALTY;
        }
        if is_column && self.length > MAX_FAST_COLUMN_LENGTH {
            cost *= LONG_COLUMN_PENALTY;
        }
        cost
    }
}

/// An even length is half the work for real samples.
fn fast_length(min_length: usize) -> usize {
    let half = factors::next_product(min_length.div_ceil(2) as u64, &[2, 3, 5]);
    if min_length == 1 { 1 } else { 2 * half.expect("the lengths have 48 bits") as usize }
}

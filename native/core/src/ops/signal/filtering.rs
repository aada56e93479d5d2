//! Operations that are a forward transform, a gain for each bin, and an inverse transform.

use std::sync::Arc;

use bytemuck::pod_collect_to_vec;
use warpfft_kernels::{Direction, Domain, InOut, Precision, Problem, TransformKind};

use super::constants::{BinGains, Constants};
use super::footprint::Footprint;
use super::frame_layout::channel_layout;
use super::problem::{Algorithm, SignalProblem, check_length};
use super::{Convolution, Mode, SignalRequest};
use crate::Result;
use crate::error::require;
use crate::ops::MAX_LENGTH;
use crate::ops::convolution::KeptOutputs;
use crate::ops::polyphase::PolyphaseFilter;
use crate::plan::{ArrayLayout, Layout, Role};

/// On the CPU, transforms are faster than direct sums of more taps.
const MAX_DIRECT_TAPS: usize = 32;

/// A block of overlap-save is at least this many times as long as the filter, so that most of its result is kept.
const MIN_BLOCK_TO_FILTER_RATIO: usize = 4;

/// A shorter block is no faster.
const MIN_BLOCK_LENGTH: usize = 1024;

/// A longer block outgrows a core's cache and a GPU's shared memory. It is used only if the filter would fill more than
/// half of a block of this length.
const MAX_FAST_BLOCK_LENGTH: usize = 8192;

/// The hop of a longer block is a multiple of this. A GPU writes such a block in short runs, which then fill whole
/// sectors.
const LONG_HOP_ALIGNMENT: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Filtering {
    /// The transform from a channel or a block to its bins.
    pub forward: Problem,
    /// The transform from the bins to the results that are kept, which the filter's phase has put first.
    pub inverse: Problem,
    /// Whether a channel is cut into the overlapping blocks of overlap-save.
    pub is_blocked: bool,
    /// Whether the problem has a [`Footprint`].
    pub has_footprint: bool,
}

/// The samples on one side of a filtering, and their transform.
#[derive(Clone, Copy)]
struct Samples<'a> {
    domain: Domain,
    /// The dimensions of the samples in memory.
    counts: &'a [usize],
    /// The transform's length, which is along the first dimension.
    length: usize,
}

impl Filtering {
    fn new(precision: Precision, input: Samples, bin_counts: &[usize], output: Samples) -> Result<Self> {
        let volume = |counts: &[usize]| counts.iter().copied().fold(1, usize::saturating_mul);
        let arrays = [input.counts, &[input.length], bin_counts, output.counts, &[output.length]];
        let largest = arrays.into_iter().map(volume).fold(0, usize::max);
        require!(
            largest <= MAX_LENGTH,
            "length",
            "This needs a transform of {largest} values, and the most is {MAX_LENGTH}."
        );
        let transform = |samples: Samples, direction, counts| {
            Problem::dense(
                TransformKind::Fourier(samples.domain, direction),
                precision,
                &[samples.length],
                counts,
            )
        };
        Ok(Self {
            forward: transform(input, Direction::Forward, InOut::new(input.counts, bin_counts)),
            inverse: transform(output, Direction::Inverse, InOut::new(bin_counts, output.counts)),
            is_blocked: false,
            has_footprint: false,
        })
    }

    /// The count of bins of a channel or a block.
    pub fn bins(&self) -> usize {
        self.forward.output.distance
    }
}

/// The layout of channels that are each one frame.
fn unblocked_layout(request: &SignalRequest, lengths: InOut<usize>, output_domain: Domain) -> Layout {
    let array = |role, domain, length| {
        ArrayLayout::contiguous(role, request.precision.element_bytes(domain == Domain::Complex), length)
    };
    let arrays = [
        array(&Role::INPUT, request.domain, lengths.input),
        array(&Role::DESTINATION, output_domain, lengths.output),
    ];
    channel_layout(&arrays, 1, request.precision)
}

/// `taps` are the bytes of the filter.
pub(super) fn convolution(
    request: &SignalRequest,
    convolution: &Convolution,
    taps: &[u8],
    threads: usize,
) -> Result<SignalProblem> {
    let SignalRequest { domain, precision, length: samples, .. } = *request;
    let Convolution { taps: tap_count, mode, is_correlation } = *convolution;
    check_length("filter", "filter", tap_count)?;
    let kept = KeptOutputs::new(samples, tap_count, mode, is_correlation);
    let is_circular = mode == Mode::Circular;
    let footprint = Footprint {
        samples,
        outputs: kept.count,
        taps: if is_circular { tap_count.min(samples) } else { tap_count },
        lead: kept.lead,
        is_circular,
    };
    let mut layout = unblocked_layout(request, InOut::new(samples, kept.count), domain);

    let bins = |length: usize| if domain == Domain::Real { length / 2 + 1 } else { length };
    let block = block_length(tap_count);
    let (mut filtering, origin) = if !is_circular && block < kept.transform_length {
        let alignment = if block > MAX_FAST_BLOCK_LENGTH { LONG_HOP_ALIGNMENT } else { 1 };
        let hop = (block - (tap_count - 1)) / alignment * alignment;
        let [input, output] = &mut layout.arrays[..] else { unreachable!("a filtering has two arrays") };
        *input = ArrayLayout { step: hop, span: block, lead: kept.lead, ..*input };
        *output = ArrayLayout { step: hop, span: hop, ..*output };
        layout.frames = kept.count.div_ceil(hop);

        let input = Samples { domain, counts: &[block], length: block };
        let filtering =
            Filtering::new(precision, input, &[bins(block)], Samples { counts: &[hop], ..input })?;
        (Filtering { is_blocked: true, ..filtering }, tap_count - 1)
    } else {
        let input = Samples { domain, counts: &[samples], length: kept.transform_length };
        let output = Samples { counts: &[kept.count], ..input };
        (Filtering::new(precision, input, &[bins(kept.transform_length)], output)?, kept.first)
    };
    filtering.has_footprint = !footprint.is_total();

    let constants = Constants::filter_spectrum(&filtering, convolution, taps, origin, threads)?;
    let mut problem =
        SignalProblem::from_parts(Algorithm::Filtering(Box::new(filtering)), layout, constants, 1.0);
    problem.footprint = (!footprint.is_total()).then_some(footprint);
    if domain == Domain::Real && !is_circular && tap_count <= MAX_DIRECT_TAPS {
        let mut taps: Vec<f64> = match precision {
            Precision::Single => pod_collect_to_vec::<_, f32>(taps).into_iter().map(f64::from).collect(),
            Precision::Double => pod_collect_to_vec(taps),
        };
        if is_correlation {
            taps.reverse();
        }
        problem.direct_filter = Some(Arc::new(PolyphaseFilter::convolution(precision, taps, kept.first)));
    }
    Ok(problem)
}

fn block_length(taps: usize) -> usize {
    let efficient = (MIN_BLOCK_TO_FILTER_RATIO * taps).next_power_of_two().max(MIN_BLOCK_LENGTH);
    if 2 * taps <= MAX_FAST_BLOCK_LENGTH { efficient.min(MAX_FAST_BLOCK_LENGTH) } else { efficient }
}

/// The positive frequencies are doubled, and the inverse transform takes the negative ones as zeros.
pub(super) fn analytic(request: &SignalRequest) -> Result<SignalProblem> {
    require!(
        request.domain == Domain::Real,
        "length",
        "The analytic signal is that of real samples, but these are complex."
    );
    let length = request.length;
    let input = Samples { domain: Domain::Real, counts: &[length], length };
    let filtering = Filtering::new(
        request.precision,
        input,
        &[length / 2 + 1],
        Samples { domain: Domain::Complex, ..input },
    )?;
    let gains = BinGains { first: 1.0, middle: 2.0, last: if length.is_multiple_of(2) { 1.0 } else { 2.0 } };
    let constants = Constants::gains(&filtering, gains)?;
    let layout = unblocked_layout(request, InOut::both(length), Domain::Complex);
    Ok(SignalProblem::from_parts(Algorithm::Filtering(Box::new(filtering)), layout, constants, 1.0))
}

/// The bins that both lengths have are kept. The real and imaginary parts of complex samples are resampled as two real
/// signals.
pub(super) fn resampling(request: &SignalRequest, new_length: usize) -> Result<SignalProblem> {
    check_length("newLength", "resampled signal", new_length)?;
    let old_length = request.length;
    let shorter = old_length.min(new_length);
    let dimensions = |count| if request.domain == Domain::Complex { vec![count, 2] } else { vec![count] };
    let input = Samples { domain: Domain::Real, counts: &dimensions(old_length), length: old_length };
    let output = Samples { domain: Domain::Real, counts: &dimensions(new_length), length: new_length };
    let filtering = Filtering::new(request.precision, input, &dimensions(shorter / 2 + 1), output)?;
    // The shorter length's Nyquist bin is both a positive and a negative frequency of the longer.
    let last = match shorter.is_multiple_of(2) {
        true if new_length < old_length => 2.0,
        true if new_length > old_length => 0.5,
        _ => 1.0,
    };
    let constants = Constants::gains(&filtering, BinGains { first: 1.0, middle: 1.0, last })?;
    let layout = unblocked_layout(request, InOut::new(old_length, new_length), request.domain);
    Ok(SignalProblem::from_parts(Algorithm::Filtering(Box::new(filtering)), layout, constants, 1.0))
}

//! Operations that are a transform, a gain for each bin, and a transform back.

use warpfft_kernels::{Operation, Task, factors};

use super::problem::{Recipe, SignalProblem, check_length};
use super::{Convolution, Footprint, FrameLayout, Mode, Reach, SignalRequest, Work};
use crate::error::require;
use crate::{Direction, Domain, MAX_LENGTH, Result};

/// A block of overlap-save is at least this many times as long as the filter, so that most of its result is kept.
const BLOCK_SHARE: usize = 4;

/// A shorter block saves nothing.
const SHORTEST_BLOCK: usize = 1024;

/// A longer one leaves a core's cache and a GPU's shared memory. It is used only if half of this would be wasted.
const LONGEST_FAST_BLOCK: usize = 8192;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Filtering {
    /// From a channel or a block to its bins.
    pub forward: Task,
    /// From those to the results that are kept, which the filter's phase has put first.
    pub inverse: Task,
    /// Whether a channel is cut into overlapping blocks.
    pub is_blocked: bool,
    /// Whether its frame layout has a [`Footprint`].
    pub has_footprint: bool,
}

/// The gains, in the layout of the forward transform's bins. They include the inverse transform's scaling.
pub(super) enum Gains<'a> {
    /// The spectrum of a filter whose tap `start` has been rotated to the origin.
    Filter { choices: Convolution<'a>, start: [usize; 2] },
    /// For the first bin, those in between, and the last.
    Levels([f64; 3]),
}

impl Filtering {
    /// `counts` are those of the input, the bins and the output.
    fn new(
        request: &SignalRequest,
        domains: [Domain; 2],
        lengths: [&[usize]; 2],
        counts: [&[usize]; 3],
    ) -> Result<Self> {
        let most = lengths
            .iter()
            .chain(&counts)
            .map(|each| each.iter().fold(1, |all: usize, &count| all.saturating_mul(count)))
            .fold(0, usize::max);
        require!(
            most <= MAX_LENGTH,
            "This needs a transform of {most} values, and the most is {MAX_LENGTH}."
        );
        let task = |side: usize, direction| {
            Task::dense(
                Operation::Fourier(domains[side], direction),
                request.precision,
                lengths[side],
                [counts[side], counts[side + 1]],
            )
        };
        Ok(Self {
            forward: task(0, Direction::Forward),
            inverse: task(1, Direction::Inverse),
            is_blocked: false,
            has_footprint: false,
        })
    }

    fn whole(self, gains: Gains) -> SignalProblem {
        let bytes = [self.forward.element_bytes().0, self.inverse.element_bytes().1];
        let layout = FrameLayout::whole([self.forward.input.distance, self.inverse.output.distance], bytes);
        SignalProblem { work: Work::Filtering(self), layout, constants: Recipe::Gains(gains) }
    }

    pub fn bins(&self) -> usize {
        self.forward.output.distance
    }
}

pub(super) fn convolution<'a>(
    request: &SignalRequest,
    choices: Convolution<'a>,
) -> Result<SignalProblem<'a>> {
    let (signal, taps, mode) = ([choices.rows, request.length], choices.filter_counts, choices.mode);
    check_length("filter", taps[0].saturating_mul(taps[1]))?;
    check_length("signal", signal[0].saturating_mul(signal[1]))?;
    let expected = taps[0] * taps[1] * request.precision.element_bytes(request.domain == Domain::Complex);
    require!(
        choices.filter.len() == expected,
        "The filter must hold {expected} bytes, but holds {}.",
        choices.filter.len()
    );
    require!(
        mode != Mode::Valid || signal[0].cmp(&taps[0]) as i8 * signal[1].cmp(&taps[1]) as i8 >= 0,
        "In valid mode, the signal or the filter must be at least as large as the other along both axes, but they are \
         {signal:?} and {taps:?}."
    );
    let [rows, columns] = [0, 1].map(|axis| Along::new(signal[axis], taps[axis], &choices));
    let bins = |length: usize| if request.domain == Domain::Real { length / 2 + 1 } else { length };
    let is_circular = mode == Mode::Circular;
    let reach = |axis: usize, along: &Along| Reach {
        samples: signal[axis],
        outputs: along.kept,
        taps: if is_circular { taps[axis].min(signal[axis]) } else { taps[axis] },
        lead: taps[axis] - 1 - along.start,
        is_circular,
    };
    let footprint = Some(Footprint { rows: reach(0, &rows), columns: reach(1, &columns) })
        .filter(|footprint| !(footprint.rows.is_total() && footprint.columns.is_total()));
    let filtering = |lengths: &[usize], counts: [&[usize]; 3]| {
        let filtering = Filtering::new(request, [request.domain; 2], [lengths; 2], counts)?;
        Ok(Filtering { has_footprint: footprint.is_some(), ..filtering })
    };

    let (is_line, block) = (signal[0] == 1 && taps[0] == 1, block_length(taps[1]));
    if is_line && !is_circular && block < columns.length {
        let hop = block - (taps[1] - 1);
        let filtering =
            Filtering { is_blocked: true, ..filtering(&[block], [&[block], &[bins(block)], &[hop]])? };
        let problem = filtering.whole(Gains::Filter { choices, start: [0, taps[1] - 1] });
        let (lengths, frames) = ([signal[1], columns.kept], columns.kept.div_ceil(hop));
        let lead = taps[1] - 1 - columns.start;
        let layout = FrameLayout { lengths, frames, steps: [hop; 2], lead, footprint, ..problem.layout };
        return Ok(SignalProblem { layout, ..problem });
    }
    let (first, lengths) = (usize::from(is_line), [rows.length, columns.length]);
    let (spectrum, kept) = ([rows.length, bins(columns.length)], [rows.kept, columns.kept]);
    let filtering = filtering(&lengths[first..], [&signal[first..], &spectrum[first..], &kept[first..]])?;
    let problem = filtering.whole(Gains::Filter { choices, start: [rows.start, columns.start] });
    Ok(SignalProblem { layout: FrameLayout { footprint, ..problem.layout }, ..problem })
}

/// A convolution along one axis, done as one transform.
struct Along {
    /// The first value of the full convolution that is kept, and their count.
    start: usize,
    kept: usize,
    /// The transform's, at which nothing wraps round into those.
    length: usize,
}

impl Along {
    fn new(signal: usize, taps: usize, choices: &Convolution) -> Self {
        let (start, kept) = match choices.mode {
            Mode::Full => (0, signal + taps - 1),
            Mode::Same => ((taps - 1) / 2, signal),
            Mode::Valid => (signal.min(taps) - 1, signal.abs_diff(taps) + 1),
            Mode::Circular => {
                return Self {
                    start: if choices.is_correlation { taps - 1 } else { 0 },
                    kept: signal,
                    length: signal,
                };
            }
        };
        let least = (start + kept).max(signal + taps - 1 - start);
        // An even length is half the work for real samples.
        let half =
            factors::next_product(least.div_ceil(2) as u64, &[2, 3, 5]).expect("the lengths have 48 bits");
        Self { start, kept, length: if least == 1 { 1 } else { 2 * half as usize } }
    }
}

fn block_length(taps: usize) -> usize {
    let roomy = (BLOCK_SHARE * taps).next_power_of_two().max(SHORTEST_BLOCK);
    if 2 * taps <= LONGEST_FAST_BLOCK { roomy.min(LONGEST_FAST_BLOCK) } else { roomy }
}

/// The positive frequencies are doubled, and the inverse transform takes the negative ones as zeros.
pub(super) fn analytic<'a>(request: &SignalRequest) -> Result<SignalProblem<'a>> {
    require!(
        request.domain == Domain::Real,
        "The analytic signal is that of real samples, but these are complex."
    );
    let (length, line) = (request.length, &[request.length][..]);
    let filtering =
        Filtering::new(request, [Domain::Real, Domain::Complex], [line; 2], [line, &[length / 2 + 1], line])?;
    let last = if length.is_multiple_of(2) { 1.0 } else { 2.0 };
    Ok(filtering.whole(Gains::Levels([1.0, 2.0, last].map(|gain| gain / length as f64))))
}

/// The bins that both lengths have are kept. The parts of complex samples are resampled as two real signals.
pub(super) fn resampling<'a>(request: &SignalRequest, new: usize) -> Result<SignalProblem<'a>> {
    check_length("resampled signal", new)?;
    let (old, is_complex) = (request.length, request.domain == Domain::Complex);
    let counts = [old, old.min(new) / 2 + 1, new].map(|count| [count, 2]);
    let counts = counts.each_ref().map(|counts| &counts[..1 + usize::from(is_complex)]);
    let filtering = Filtering::new(request, [Domain::Real; 2], [&[old], &[new]], counts)?;
    // The shorter length's bin at half its rate is both a positive and a negative frequency of the longer.
    let last = match old.min(new).is_multiple_of(2) {
        true if new < old => 2.0,
        true if new > old => 0.5,
        _ => 1.0,
    };
    let problem = filtering.whole(Gains::Levels([1.0, 1.0, last].map(|gain| gain / old as f64)));
    let layout = FrameLayout::whole([old, new], [request.precision.element_bytes(is_complex); 2]);
    Ok(SignalProblem { layout, ..problem })
}

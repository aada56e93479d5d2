//! The direct sum of a polyphase FIR filter, which resamples by `up` / `down`.
//!
//! Output q `up` + r has the phase r. It is the sum of that phase's taps times the samples from q `down` plus the
//! phase's offset on. A few adjacent threads share the terms of a sum, and each does so for several outputs of one
//! phase. A sum with more terms than a launch takes is carried from launch to launch.

use super::{Arguments, arguments, per_result_kernel};
use crate::fft::complex::Complex;
use crate::fft::memory;
use crate::ir::{Builder, Kernel, Predicate, Space};
use crate::limits::WARP;
use crate::{InOut, Precision};

/// The most terms of one sum that a thread adds in a launch.
const MAX_TERMS_PER_THREAD: usize = 32;

/// Number of outputs per thread, which share their taps and keep more loads in flight.
const OUTPUTS_PER_THREAD: usize = 4;

/// All that the kernel's code depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PolyphaseShape {
    /// The floating-point format.
    pub precision: Precision,
    /// Whether the samples are complex. The taps are always real.
    pub is_complex: bool,
    /// Number of phases, and of outputs for every `down` samples.
    pub up: usize,
    /// Number of samples for every `up` outputs.
    pub down: usize,
    /// Number of taps in a phase.
    pub terms: usize,
}

/// The arguments of a launch. Positions count samples from `addresses.input`, which may lie before the signal.
#[derive(Clone, Copy)]
pub struct PolyphaseSum {
    /// In the first channel, the address of position 0 and that of the first output.
    pub addresses: InOut<u64>,
    /// The address of the launch's first tap, in a table that [`PolyphaseShape::table_index`] lays out.
    pub taps: u64,
    /// The address of each phase's offset, as 32-bit integers.
    pub offsets: u64,
    /// Number of channels.
    pub channels: usize,
    /// Distance between consecutive channels, in samples.
    pub pitches: InOut<usize>,
    /// Number of outputs per channel.
    pub outputs: usize,
    /// The phase of the first output.
    pub first_phase: usize,
    /// The position of the signal's first sample. Earlier positions read as zero.
    pub signal_start: usize,
    /// The position just past the signal's last sample. Later positions read as zero.
    pub signal_end: usize,
    /// Number of terms that earlier launches have added, and left in the output.
    pub earlier_terms: usize,
}

impl PolyphaseShape {
    /// Number of threads that share a sum.
    pub fn lanes(self) -> usize {
        self.terms.div_ceil(MAX_TERMS_PER_THREAD).next_power_of_two().min(WARP)
    }

    /// Number of terms of each sum that one launch adds.
    pub fn terms_per_launch(self) -> usize {
        self.lanes() * self.terms.div_ceil(self.lanes()).min(MAX_TERMS_PER_THREAD)
    }

    /// Number of taps in the table, whose unused entries are zeros.
    pub fn table_length(self) -> usize {
        self.up * self.terms.next_multiple_of(self.terms_per_launch())
    }

    /// The position of a tap in the table. The taps that a warp reads together are adjacent.
    pub fn table_index(self, phase: usize, term: usize) -> usize {
        let lanes = self.lanes();
        (term / lanes * self.up + phase) * lanes + term % lanes
    }

    /// Generates the kernel. A result that is not finite is stored as NaN.
    pub fn kernel(self) -> Kernel {
        let Self { precision, is_complex, up, down, .. } = self;
        let lanes = self.lanes();
        let sample_bytes = precision.element_bytes(is_complex);
        per_result_kernel("polyphase", precision, |code, global_index, in_bounds| {
            let input = code.pointer_parameter(Space::ReadOnly);
            let output = code.pointer_parameter(Space::Global);
            let [taps, offsets] = code.pointer_parameters(Space::ReadOnly);
            let spacing = code.divisor_parameter();
            let [input_pitch, output_pitch, outputs, first_phase] = code.int_parameters();
            let [signal_start, signal_end, remaining_terms, has_carry] = code.int_parameters();

            let (group, lane) = code.div_rem(global_index, lanes);
            let (channel, first_output) = code.div_rem_by(group, spacing);
            let from_period_start = code.int_add(first_output, first_phase);
            let (period, phase) = code.div_rem(from_period_start, up);
            let phase_offset = code.advance(offsets, phase, size_of::<u32>());
            let phase_offset = code.load_int(phase_offset);
            let first_position = code.mul_const_add(period, down, phase_offset);
            let first_position = code.int_add(first_position, lane);
            let spacing_periods = code.div_const(spacing.value, up);
            let first_tap = code.mul_const_add(phase, lanes, lane);
            let own_terms = code.saturating_sub(remaining_terms, lane);
            let [input_start, output_start] =
                [input_pitch, output_pitch].map(|pitch| code.int_mul(channel, pitch));
            let is_first_lane = code.below(lane, 1);
            let stores = code.and(in_bounds, is_first_lane);
            let has_carry = code.at_least(has_carry, 1);

            let sum = |number: usize| {
                let position = code.mul_const_add(spacing_periods, number * down, first_position);
                let before_signal = code.saturating_sub(signal_start, position);
                let until_signal_end = code.saturating_sub(signal_end, position);
                let available = code.int_min(until_signal_end, own_terms);
                let first_sample = code.int_add(input_start, position);
                let samples = code.advance(input, first_sample, sample_bytes);
                let zero = Complex::zero(code);
                let own_sum = (0..self.terms_per_launch()).step_by(lanes).fold(zero, |sum, term| {
                    let has_started = code.below(before_signal, term + 1);
                    let is_before_end = code.at_least(available, term + 1);
                    let is_inside = code.and(has_started, is_before_end);
                    let pointer = samples.offset((term * sample_bytes).cast_signed());
                    let sample = memory::read(code, pointer, is_complex, is_inside);
                    let tap = code.element(taps, first_tap, self.table_index(0, term));
                    let tap = code.load_one(tap, Predicate::Always);
                    sample.scale_add(code, tap, sum)
                });
                let [re, im] =
                    [own_sum.re, own_sum.im].map(|part| code.warp_reduce(part, lanes, Builder::add));
                Complex { re, im }
            };
            let sums = Vec::from_iter((0..OUTPUTS_PER_THREAD).map(sum));

            for (number, sum) in sums.into_iter().enumerate() {
                let index = code.mul_const_add(spacing.value, number, first_output);
                let exists = code.less_than(index, outputs);
                let guard = code.and(stores, exists);
                let position = code.int_add(output_start, index);
                let pointer = code.advance(output, position, sample_bytes);
                let adds_carry = code.and(guard, has_carry);
                let total = memory::read(code, pointer, is_complex, adds_carry).add(code, sum);
                let [re, im] = [total.re, total.im].map(|part| code.infinity_as_nan(part));
                memory::write(code, pointer, Complex { re, im }, is_complex, guard);
            }
        })
    }

    /// The kernel's arguments.
    pub fn arguments(self, sum: &PolyphaseSum) -> Arguments {
        // The outputs of a thread are this far apart, which is a whole number of periods.
        let spacing = sum.outputs.div_ceil(OUTPUTS_PER_THREAD).next_multiple_of(self.up);
        let integers = [
            sum.pitches.input,
            sum.pitches.output,
            sum.outputs,
            sum.first_phase,
            sum.signal_start,
            sum.signal_end,
            self.terms - sum.earlier_terms,
            (sum.earlier_terms > 0).into(),
        ];
        let addresses = [sum.addresses.input, sum.addresses.output, sum.taps, sum.offsets];
        arguments(sum.channels * spacing * self.lanes(), &addresses, &[spacing], &integers)
    }
}

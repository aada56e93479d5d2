//! Marks the outputs of a convolution that depend on a non-finite sample, by morphological dilation.
//!
//! A mask is an array of real numbers in which NaN or infinity means "marked", so the signal itself is the first
//! mask. Each launch dilates the marks by a factor of up to [`Dilation::FAN_IN`], and the last writes
//! NaN over the marked results. Every launch exits at once unless the FFT kernels have set their non-finite flag,
//! so finite data costs almost nothing.

use super::{Arguments, arguments};
use crate::Precision;
use crate::elementwise::THREADS;
use crate::ir::{BlockShape, Builder, Kernel, Predicate, Space};
use crate::limits::MAX_CONDITIONAL_BLOCKS;

/// An array with a line of elements for each channel.
#[derive(Clone, Copy, Debug)]
pub struct Mask {
    /// The address of the mask's first element.
    pub address: u64,
    /// Distance between consecutive channels, in elements.
    pub pitch: usize,
    /// Number of elements in a channel.
    pub length: usize,
    /// Real numbers per element: 2 if it is complex, otherwise 1.
    pub parts: usize,
}

/// The arguments of one launch. Output i is marked if input i - `lead` + k is, where k is `last` or any multiple of
/// `step` below it.
#[derive(Clone, Copy, Debug)]
pub struct Dilation {
    /// The address of the 32-bit flag that says whether there is anything to mark.
    pub flag: u64,
    /// The mask that is read. Positions outside it are unmarked, unless `is_circular` is set.
    pub input: Mask,
    /// The mask or result that is written.
    pub output: Mask,
    /// Number of channels.
    pub channels: usize,
    /// Distance from an output's first input to the output's own position.
    pub lead: usize,
    /// Whether the input repeats.
    pub is_circular: bool,
    /// The distance between the inputs of one output.
    pub step: usize,
    /// The distance from an output's first input to its last.
    pub last: usize,
    /// Whether the output is the convolution's result, of which only the marked values are written.
    pub is_result: bool,
}

impl Dilation {
    /// Maximum number of inputs of one output.
    pub const FAN_IN: usize = 32;

    /// The kernel that every dilation launches.
    pub fn kernel(precision: Precision) -> Kernel {
        let mut builder =
            Builder::new(precision, BlockShape { threads: THREADS, shared_bytes: 0, resident_blocks: 1 });
        let code = &mut builder;
        let count = code.int_parameter();
        let [flag, input, output] = code.pointer_parameters(Space::Global);
        let [positions, period] = code.divisor_parameters();
        let [tiles, blocks, shift, lead, step, last, is_result] = code.int_parameters();
        let [input_pitch, input_length, input_parts, output_pitch, output_parts] = code.int_parameters();

        let has_non_finite = code.load_int(flag);
        let tiles = code.int_mul(tiles, has_non_finite);
        let tile = code.grid_stride_loop(tiles, blocks);
        let thread = code.thread();
        let global_index = code.mul_const_add(tile, THREADS, thread);
        let (global_index, in_bounds) = code.clamp_index(global_index, count);
        let (channel, position) = code.div_rem_by(global_index, positions);

        let first = code.int_add(position, shift);
        let origin = code.int_mul(channel, input_pitch);
        let is_complex = code.at_least(input_parts, 2);
        let mut offset = code.int(0);
        let mut is_unmarked = Predicate::Always;
        for _ in 0..Self::FAN_IN {
            let ahead = code.int_add(first, offset);
            let next = code.add_const(ahead, 1);
            let source = code.saturating_sub(ahead, lead);
            let has_started = code.less_than(lead, next);
            let source = code.rem_by(source, period);
            let (source, is_before_end) = code.clamp_index(source, input_length);
            let is_inside = code.and(has_started, is_before_end);
            let index = code.int_add(source, origin);
            let index = code.int_mul(index, input_parts);
            for (part, guard) in [is_inside, code.and(is_inside, is_complex)].into_iter().enumerate() {
                let pointer = code.element(input, index, part);
                let [value] = code.load(pointer, guard);
                let is_finite = code.is_finite(value);
                is_unmarked = code.and(is_unmarked, is_finite);
            }
            let next_offset = code.int_add(offset, step);
            offset = code.int_min(next_offset, last);
        }

        let [zero, nan] = [0.0, f64::NAN].map(|value| code.float(value));
        let mark = code.select(is_unmarked, zero, nan);
        let never = code.int(0);
        let is_skipped = code.select_int(is_unmarked, is_result, never);
        let is_written = code.below(is_skipped, 1);
        let is_written = code.and(in_bounds, is_written);
        let is_complex = code.at_least(output_parts, 2);
        let index = code.int_mul_add(channel, output_pitch, position);
        let index = code.int_mul(index, output_parts);
        for (part, guard) in [is_written, code.and(is_written, is_complex)].into_iter().enumerate() {
            let pointer = code.element(output, index, part);
            code.store(pointer, &[mark], guard);
        }
        builder.finish("warpfft_dilate".to_owned())
    }

    /// Number of blocks in the launch's grid.
    pub fn blocks(&self) -> usize {
        self.results().div_ceil(THREADS).min(MAX_CONDITIONAL_BLOCKS)
    }

    /// The values of the kernel's parameters.
    pub fn arguments(&self) -> Arguments {
        let Self { flag, input, output, step, last, .. } = *self;
        let (period, shift, lead) = if self.is_circular {
            (input.length, input.length - self.lead % input.length, 0)
        } else {
            (1 << 31, 0, self.lead)
        };
        let integers = [
            self.results().div_ceil(THREADS),
            self.blocks(),
            shift,
            lead,
            step,
            last,
            self.is_result.into(),
            input.pitch,
            input.length,
            input.parts,
            output.pitch,
            output.parts,
        ];
        arguments(self.results(), &[flag, input.address, output.address], &[output.length, period], &integers)
    }

    fn results(&self) -> usize {
        self.channels * self.output.length
    }
}

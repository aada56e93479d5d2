//! Copies channels of samples from one layout to another, and converts 16-bit integers on the way.

use super::{Arguments, arguments, per_result_kernel};
use crate::fft::memory;
use crate::ir::{Kernel, Predicate, Space};
use crate::{InOut, Precision};

/// The factor that takes a 16-bit sample to the range from -1 to 1.
pub const INT16_SCALE: f64 = 1.0 / 32768.0;

/// The type of the samples that are read. They are written as real or complex numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are the usual ones")]
pub enum SampleType {
    Int16,
    Real,
    Complex,
}

/// Where the samples of an array are, counted in samples.
#[derive(Clone, Copy)]
pub struct SampleStrides {
    /// Distance between consecutive channels.
    pub channel: usize,
    /// Distance between consecutive samples of a channel.
    pub sample: usize,
}

/// The arguments of a launch that copies samples.
#[derive(Clone, Copy)]
pub struct Conversion {
    /// The address of the first sample in each array.
    pub addresses: InOut<u64>,
    /// The layout of each array.
    pub strides: InOut<SampleStrides>,
    /// Number of channels.
    pub channels: usize,
    /// Number of samples per channel.
    pub length: usize,
}

impl Conversion {
    /// Generates the kernel.
    pub fn kernel(precision: Precision, sample_type: SampleType) -> Kernel {
        per_result_kernel("convert_samples", precision, |code, global_index, in_bounds| {
            let [input, output] = [Space::ReadOnly, Space::Global].map(|space| code.pointer_parameter(space));
            let length = code.divisor_parameter();
            let (channel, sample) = code.div_rem_by(global_index, length);
            let [source, destination] = [(); 2].map(|()| {
                let [channel_stride, sample_stride] = code.int_parameters();
                let channel_start = code.int_mul(channel, channel_stride);
                code.int_mul_add(sample, sample_stride, channel_start)
            });

            let is_complex = sample_type == SampleType::Complex;
            let bytes = precision.element_bytes(is_complex);
            let destination = code.advance(output, destination, bytes);
            if sample_type == SampleType::Int16 {
                let source = code.advance(input, source, size_of::<i16>());
                let bits = code.load_unsigned(source, size_of::<i16>());
                let integer = code.sign_extend(bits, size_of::<i16>());
                let unscaled = code.signed_to_float(integer);
                let value = code.times(unscaled, INT16_SCALE);
                code.store(destination, &[value], in_bounds);
            } else {
                let source = code.advance(input, source, bytes);
                let value = memory::read(code, source, is_complex, Predicate::Always);
                memory::write(code, destination, value, is_complex, in_bounds);
            }
        })
    }

    /// The kernel's arguments.
    pub fn arguments(&self) -> Arguments {
        let Self { addresses, strides: InOut { input, output }, channels, length } = *self;
        let strides = [input.channel, input.sample, output.channel, output.sample];
        arguments(channels * length, &[addresses.input, addresses.output], &[length], &strides)
    }
}

//! Products of spectra, bin by bin.

use super::{Arguments, arguments, per_result_kernel, strided};
use crate::fft::complex::Complex;
use crate::fft::hermitian::halve_dc_and_nyquist;
use crate::fft::index::Index;
use crate::ir::{Builder, Int, Kernel, Pointer, Predicate, Space};
use crate::{Domain, Precision, Transform};

/// The arguments of a launch that multiplies spectra in place by a filter's spectrum.
#[derive(Clone, Copy)]
pub struct Multiply {
    /// The address of the spectra.
    pub spectra: u64,
    /// The address of the filter's spectrum.
    pub filter: u64,
    /// Number of spectra.
    pub count: usize,
    /// Number of bins per spectrum.
    pub bins: usize,
}

impl Multiply {
    /// Generates the kernel.
    pub fn kernel(precision: Precision) -> Kernel {
        per_result_kernel("multiply", precision, |code, global_index, in_bounds| {
            let [spectra, filter] =
                [Space::Global, Space::ReadOnly].map(|space| code.pointer_parameter(space));
            let bins = code.divisor_parameter();
            let bin = code.rem_by(global_index, bins);
            let bytes = precision.complex_bytes();
            let pointer = code.advance(spectra, global_index, bytes);
            let gain = code.advance(filter, bin, bytes);
            let value = Complex::load(code, pointer, in_bounds);
            let gain = Complex::load(code, gain, Predicate::Always);
            value.multiply(code, gain).store(code, pointer, in_bounds);
        })
    }

    /// The kernel's arguments.
    pub fn arguments(&self) -> Arguments {
        arguments(self.count * self.bins, &[self.spectra, self.filter], &[self.bins], &[])
    }
}

/// The arguments of a launch that reduces the frames of two spectrograms X and Y, as a [`super::Sum`] does, to sums
/// of conj(X) Y.
#[derive(Clone, Copy)]
pub struct Cross {
    /// The address of spectrogram X.
    pub x: u64,
    /// The address of spectrogram Y.
    pub y: u64,
    /// The address of the sums.
    pub output: u64,
    /// Whether X has one channel, which goes with every channel of Y.
    pub is_x_shared: bool,
    /// Number of channels.
    pub channels: usize,
    /// Number of bins in all the frames of a channel.
    pub length: usize,
    /// Number of results per channel: a whole number of frames, and at least `length` / [`Self::FAN_IN`].
    pub width: usize,
}

impl Cross {
    /// Maximum number of terms in a result.
    pub const FAN_IN: usize = 8;

    /// Generates the kernel for the bins of `line`. A real line's sums are halved at DC and Nyquist.
    pub fn kernel(line: Transform) -> Kernel {
        per_result_kernel("cross", line.precision, |code, global_index, in_bounds| {
            let BinPairs { bins, column, output } = BinPairs::load(code, global_index);
            let products: Vec<Complex> =
                bins.into_iter().map(|[x, y]| x.conjugate(code).multiply(code, y)).collect();
            let mut sum = Complex::pairwise_sum(code, &products);
            if line.domain == Domain::Real {
                let bin = Index::of(code.rem_const(column, line.bins()));
                let [re, im] =
                    [sum.re, sum.im].map(|part| halve_dc_and_nyquist(code, part, bin, line.length));
                sum = Complex { re, im };
            }
            let pointer = code.advance(output, global_index, line.precision.complex_bytes());
            sum.store(code, pointer, in_bounds);
        })
    }

    /// The kernel's arguments.
    pub fn arguments(&self) -> Arguments {
        let Self { x, y, output, is_x_shared, channels, length, width } = *self;
        let x_pitch = if is_x_shared { 0 } else { length };
        arguments(channels * width, &[x, y, output], &[width], &[length, x_pitch])
    }
}

/// What a thread reads in a kernel with the parameters of a [`Cross`].
pub(super) struct BinPairs {
    /// The bins of X and Y in each of the thread's frames, or zeros past the last frame.
    pub bins: Vec<[Complex; 2]>,
    /// Index of the thread's result within its channel.
    pub column: Int,
    pub output: Pointer,
}

impl BinPairs {
    pub fn load(code: &mut Builder, global_index: Int) -> Self {
        let [x, y, output] =
            [Space::ReadOnly, Space::ReadOnly, Space::Global].map(|space| code.pointer_parameter(space));
        let width = code.divisor_parameter();
        let [length, x_pitch] = code.int_parameters();
        let bytes = code.precision().complex_bytes();
        let (channel, column) = code.div_rem_by(global_index, width);
        let starts = [(x, x_pitch), (y, length)].map(|(spectra, pitch)| {
            let origin = code.int_mul(channel, pitch);
            code.advance(spectra, origin, bytes)
        });
        let positions = strided(code, column, width.value, length, Cross::FAN_IN);
        let pair = |(position, is_inside)| {
            starts.map(|start| {
                let pointer = code.advance(start, position, bytes);
                Complex::load(code, pointer, is_inside)
            })
        };
        Self { bins: positions.into_iter().map(pair).collect(), column, output }
    }
}

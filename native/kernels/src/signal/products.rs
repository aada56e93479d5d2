//! Products of spectra, bin by bin.

use super::{Arguments, arguments, each_result, strided};
use crate::fft::complex::Complex;
use crate::fft::hermitian::halved_at_ends;
use crate::fft::index::Index;
use crate::ir::{Flag, Float, Kernel, Space};
use crate::{Domain, Precision, Transform};

/// Multiplies spectra by a filter's, in place.
#[derive(Clone, Copy)]
pub struct Multiply {
    /// The address of the spectra.
    pub spectra: u64,
    /// The address of the filter's.
    pub filter: u64,
    /// The count of spectra.
    pub count: usize,
    /// The bins in each.
    pub bins: usize,
}

impl Multiply {
    /// Its kernel.
    pub fn kernel(precision: Precision) -> Kernel {
        each_result("multiply", precision, |code, number, exists| {
            let [spectra, filter] = [Space::Global, Space::Table].map(|space| code.pointer_parameter(space));
            let bins = code.divisor_parameter();
            let ((_, bin), bytes) = (code.divide_by(number, bins), precision.complex_bytes());
            let (place, gain) = (code.advance(spectra, number, bytes), code.advance(filter, bin, bytes));
            let (value, gain) = (Complex::load(code, place, exists), Complex::load(code, gain, Flag::Always));
            value.multiply(code, gain).store(code, place, exists);
        })
    }

    /// Its parameters.
    pub fn arguments(&self) -> Arguments {
        arguments(self.count * self.bins, &[self.spectra, self.filter], &[self.bins], &[])
    }
}

/// Folds the frames of two spectrograms X and Y, as a [`super::Sum`] does, into sums of conj(X) Y. For coherence each
/// is followed by those of |X|^2 and |Y|^2.
#[derive(Clone, Copy)]
pub struct Cross {
    /// The addresses of X and Y.
    pub spectra: [u64; 2],
    /// The address of the sums.
    pub output: u64,
    /// The count of channels.
    pub channels: usize,
    /// The bins of all a channel's frames.
    pub length: usize,
    /// The results for a channel: the bins of whole frames. [`Self::FAN`] times as many cover it.
    pub width: usize,
}

impl Cross {
    /// The most terms in a result.
    pub const FAN: usize = 8;

    /// Its kernel, for the bins of `line`. Without powers, a real line's sums are halved at its ends.
    pub fn kernel(line: Transform, has_powers: bool) -> Kernel {
        each_result("cross", line.precision, |code, number, exists| {
            let [x, y, output] =
                [Space::Table, Space::Table, Space::Global].map(|space| code.pointer_parameter(space));
            let (width, length, bytes) =
                (code.divisor_parameter(), code.int_parameter(), line.precision.complex_bytes());
            let (channel, column) = code.divide_by(number, width);
            let origin = code.product(channel, length);
            let starts = [x, y].map(|spectra| code.advance(spectra, origin, bytes));
            let positions = strided(code, column, width.value, length, Self::FAN);
            let term = |(position, is_inside)| {
                let [x, y] = starts.map(|start| {
                    let place = code.advance(start, position, bytes);
                    Complex::load(code, place, is_inside)
                });
                let product = x.conjugate(code).multiply(code, y);
                [product.re, product.im, x.norm(code), y.norm(code)]
            };
            let terms: Vec<[Float; 4]> = positions.into_iter().map(term).collect();
            let mut sums =
                [0, 1, 2, 3].map(|part| code.total(&Vec::from_iter(terms.iter().map(|term| term[part]))));
            if line.domain == Domain::Real && !has_powers {
                let bin = Index::of(code.divide(column, line.bins()).1);
                sums = sums.map(|sum| halved_at_ends(code, sum, bin, line.length));
            }
            let pairs = 1 + usize::from(has_powers);
            let place = code.advance(output, number, pairs * bytes);
            for (pair, sums) in sums.chunks(2).take(pairs).enumerate() {
                code.store(place.offset((pair * bytes).cast_signed()), sums, exists);
            }
        })
    }

    /// Its parameters.
    pub fn arguments(&self) -> Arguments {
        let Self { spectra: [x, y], output, channels, length, width } = *self;
        arguments(channels * width, &[x, y, output], &[width], &[length])
    }
}

/// Turns the sums of a [`Cross`] with powers into coherences.
#[derive(Clone, Copy)]
pub struct Coherence {
    /// The address of the sums.
    pub sums: u64,
    /// The address of the coherences.
    pub output: u64,
    /// Their count.
    pub count: usize,
}

impl Coherence {
    /// Its kernel.
    pub fn kernel(precision: Precision) -> Kernel {
        each_result("coherence", precision, |code, number, exists| {
            let [sums, output] = [Space::Table, Space::Global].map(|space| code.pointer_parameter(space));
            let place = code.advance(sums, number, 2 * precision.complex_bytes());
            let cross: [Float; 2] = code.load(place, Flag::Always);
            let powers: [Float; 2] =
                code.load(place.offset(precision.complex_bytes().cast_signed()), Flag::Always);
            // Dividing first keeps a fourth power of the signal from overflowing.
            let parts = cross.map(|part| {
                let [over_x, over_y] = powers.map(|power| code.quotient(part, power));
                code.multiply(over_x, over_y)
            });
            let (place, coherence) =
                (code.advance(output, number, precision.real_bytes()), code.total(&parts));
            code.store(place, &[coherence], exists);
        })
    }

    /// Its parameters.
    pub fn arguments(&self) -> Arguments {
        arguments(self.count, &[self.sums, self.output], &[], &[])
    }
}

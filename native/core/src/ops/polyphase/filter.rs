//! A FIR filter between upsampling and downsampling, split into its phases.

use warpfft_kernels::signal::PolyphaseShape;
use warpfft_kernels::{Domain, Precision};

use crate::Result;
use crate::backend::cpu::HostMemory;
use crate::ops::filters::{self, Band, BandKind};
use crate::ops::signal::{Window, WindowShape};

/// The zero crossings on each side of SciPy's resampling filter, and the beta of its Kaiser window.
const ZERO_CROSSINGS: usize = 10;
const KAISER_BETA: f64 = 5.0;

/// Output m is the sum over k of sample k times tap m `down` + `delay` - k `up`. Samples outside the signal are zeros.
pub(crate) struct PolyphaseFilter {
    pub shape: PolyphaseShape,
    /// The count of upsampled positions by which the outputs are advanced.
    pub delay: usize,
    taps: Vec<f64>,
}

impl PolyphaseFilter {
    /// The filter of SciPy's `resample_poly`. The ratio is in lowest terms.
    pub(super) fn resampling(precision: Precision, domain: Domain, up: usize, down: usize) -> Result<Self> {
        let larger = up.max(down);
        if larger == 1 {
            return Ok(Self::new(precision, domain, vec![1.0], 1, 1, 0));
        }
        let delay = ZERO_CROSSINGS * larger;
        let length = 2 * delay + 1;
        HostMemory::probe(length * size_of::<f64>())?;
        let window =
            Window { shape: WindowShape::Kaiser, parameter: KAISER_BETA.into(), length, is_symmetric: true };
        let mut taps = Vec::from_iter(window.weights(&[])?);
        filters::fir(Band::new(BandKind::LowPass, 0.5, 0.5, larger as f64)?, &mut taps)?;
        taps.iter_mut().for_each(|tap| *tap *= up as f64);
        Ok(Self::new(precision, domain, taps, up, down, delay))
    }

    /// The convolution of real samples with `taps`, from value `first_kept` of the full result on.
    pub fn convolution(precision: Precision, taps: Vec<f64>, first_kept: usize) -> Self {
        Self::new(precision, Domain::Real, taps, 1, 1, first_kept)
    }

    fn new(
        precision: Precision,
        domain: Domain,
        taps: Vec<f64>,
        up: usize,
        down: usize,
        delay: usize,
    ) -> Self {
        let is_complex = domain == Domain::Complex;
        let shape = PolyphaseShape { precision, is_complex, up, down, terms: taps.len().div_ceil(up) };
        Self { shape, delay, taps }
    }

    /// The position of the first of the [terms](PolyphaseShape::terms) samples that an output is summed from. It is
    /// negative where that lies before the signal.
    pub(super) fn first_sample(&self, output: usize) -> isize {
        let PolyphaseShape { up, down, terms, .. } = self.shape;
        (output / up * down + self.offset(output % up)).cast_signed() - (terms - 1).cast_signed()
    }

    /// The position of the last sample in the sum of output `phase`, which is below `up`.
    pub(super) fn offset(&self, phase: usize) -> usize {
        (phase * self.shape.down + self.delay) / self.shape.up
    }

    /// The factors on the samples of each output with that phase, in the order of the samples.
    pub(super) fn phase_taps(&self, phase: usize) -> impl Iterator<Item = f64> + Clone {
        let PolyphaseShape { up, down, terms, .. } = self.shape;
        let first = (phase * down + self.delay) % up;
        (0..terms).rev().map(move |term| self.taps.get(first + term * up).copied().unwrap_or(0.0))
    }

    pub(super) fn held_bytes(&self) -> usize {
        size_of_val(&self.taps[..])
    }

    pub(super) fn recipe(&self) -> String {
        match self.shape {
            PolyphaseShape { up: 1, down: 1, terms, .. } => format!("direct sums of {terms} taps"),
            PolyphaseShape { up, down, terms, .. } => {
                format!("direct sums of {terms} taps, in {up} phases for every {down} samples")
            }
        }
    }
}

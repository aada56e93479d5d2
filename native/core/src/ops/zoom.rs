//! The zoom FFT, as SciPy's `zoom_fft`: the DFT at evenly spaced frequencies within a band. It is a pipeline.
//!
//! With the frequencies f + k d in cycles per sample and c[n] = exp(-pi i d n^2), bin k is c[k] times the sum over n of
//! x[n] exp(-2 pi i f n) c[n] conj c[k - n]. That is Bluestein's convolution.

use std::f64::consts::TAU;
use std::sync::Arc;

use num_complex::Complex64;
use ordered_float::OrderedFloat;
use warpfft_kernels::{Direction, Domain, InOut, Precision, TransformKind, factors};

use super::check_sample_rate;
use super::pipeline::{self, Binary, ElementType, Graph, PadMode, TransformNode, View};
use super::sample_format::in_any_format;
use super::signal::check_length;
use crate::Result;
use crate::backend::cpu::HostMemory;
use crate::error::require;
use crate::plan::{Constants, ExecutionOptions, Plan, Sizes};

/// The most samples in a channel, and the most bins. The square of an index is then exact in double precision.
const MAX_LENGTH: usize = 1 << 26;

/// The indices of the pipeline's constants.
const SAMPLE_FACTORS: usize = 0;
const KERNEL: usize = 1;
const BIN_FACTORS: usize = 2;

/// A zoom FFT of any count of contiguous channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ZoomRequest {
    /// The floating-point format.
    pub precision: Precision,
    /// Whether the samples are real or complex.
    pub domain: Domain,
    /// The count of samples in a channel.
    pub length: usize,
    /// The count of bins.
    pub bins: usize,
    /// The frequency of the first bin.
    pub low: OrderedFloat<f64>,
    /// The frequency that would follow the last bin.
    pub high: OrderedFloat<f64>,
    /// The count of samples in a unit of time.
    pub sample_rate: OrderedFloat<f64>,
}

/// Makes a plan with one action, which has no dimensions.
pub fn plan(request: ZoomRequest, options: ExecutionOptions) -> Result<Arc<Plan>> {
    Plan::new(request, &[], options, |_| {
        request.check()?;
        let ZoomRequest { precision, domain, length, bins, .. } = request;
        let padded = factors::next_product((length + bins - 1) as u64, &[2, 3, 5]);
        let padded = padded.expect("the lengths have 26 bits") as usize;

        let complex = ElementType::Complex(precision);
        let transform = |is_inverse| TransformNode {
            forward: TransformKind::Fourier(Domain::Complex, Direction::Forward),
            is_inverse,
            axes: vec![0],
        };
        let mut graph = Graph::default();
        let sample_type = ElementType::floating(precision, domain == Domain::Complex);
        let samples = graph.input(sample_type, View::dense(&[length]));
        let sample_factors = graph.constant(SAMPLE_FACTORS, complex, &[length]);
        let chirped = graph.binary(Binary::Multiply, samples, sample_factors);
        let extended = graph.pad(chirped, 0, 0, padded, PadMode::Zero);
        let kernel = graph.constant(KERNEL, complex, &[padded]);
        let [spectrum, gains] = [extended, kernel].map(|x| graph.transform(x, transform(false), 0));
        let product = graph.binary(Binary::Multiply, spectrum, gains);
        let convolved = graph.transform(product, transform(true), 0);
        let kept = graph.slice(convolved, 0, 0, bins, 1);
        let bin_factors = graph.constant(BIN_FACTORS, complex, &[bins]);
        let result = graph.binary(Binary::Multiply, kept, bin_factors);

        let operation =
            pipeline::with_constants(&graph, &[result], &request.constants(padded)?, Sizes::new())?;
        Ok(in_any_format(operation, InOut::new(true, false)))
    })
}

impl ZoomRequest {
    fn check(&self) -> Result<()> {
        let Self { length, bins, low, high, sample_rate, .. } = *self;
        check_length("length", "signal", length)?;
        require!(
            length <= MAX_LENGTH,
            "length",
            "A zoom FFT takes 1 to {MAX_LENGTH} samples in a channel, but was given {length}."
        );
        require!(
            (1..=MAX_LENGTH).contains(&bins),
            "bins",
            "The count of bins must be from 1 to {MAX_LENGTH}, but is {bins}."
        );
        check_sample_rate("sampleRate", *sample_rate)?;
        for (parameter, frequency) in [("low", low), ("high", high)] {
            require!(
                frequency.abs() <= *sample_rate,
                parameter,
                "A frequency must be from -{sample_rate} to {sample_rate}, the sample rate, but is {frequency}."
            );
        }
        require!(
            low < high,
            "high",
            "The band is empty. Its end must be above its start of {low}, but is {high}."
        );
        Ok(())
    }

    fn constants(&self, padded: usize) -> Result<Constants> {
        let Self { precision, length, bins, .. } = *self;
        let start = *self.low / *self.sample_rate;
        let half_spacing = (*self.high - *self.low) / *self.sample_rate / (2 * bins) as f64;
        let chirp_cycles = |n: usize| fraction_of_product(half_spacing, (n * n) as f64);
        let rotation = |cycles: f64| Complex64::cis(-TAU * cycles);
        // The kernel has the lags from 0 to `bins` - 1, and the negative ones wrap around to its end.
        let kernel = |index: usize| match index {
            _ if index < bins => rotation(-chirp_cycles(index)),
            _ if padded - index < length => rotation(-chirp_cycles(padded - index)),
            _ => Complex64::ZERO,
        };

        HostMemory::probe(3 * padded * size_of::<Complex64>())?;
        let constants = Constants::default();
        let set = |index, count, value: &dyn Fn(usize) -> Complex64| {
            constants.set(index, &precision.encode(&Vec::from_iter((0..count).map(value))))
        };
        set(SAMPLE_FACTORS, length, &|n| rotation(fraction_of_product(start, n as f64) + chirp_cycles(n)))?;
        set(KERNEL, padded, &kernel)?;
        set(BIN_FACTORS, bins, &|k| rotation(chirp_cycles(k)))?;
        Ok(constants)
    }
}

/// a b minus the nearest whole number. The product's rounding error is kept, so a phase of many cycles loses no digits.
fn fraction_of_product(a: f64, b: f64) -> f64 {
    let product = a * b;
    (product - product.round()) + a.mul_add(b, -product)
}

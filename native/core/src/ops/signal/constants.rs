//! A plan's window, or the gain of each of its bins, in the plan's precision.

use std::sync::atomic::AtomicBool;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use warpfft_kernels::{Precision, Problem, View};

use super::Convolution;
use super::filtering::Filtering;
use crate::Result;
use crate::backend::cpu::{HostMemory, Number, ScratchPool, number};
use crate::ops::convolution::{FilterAxis, place_taps};
use crate::ops::fft::CpuTransform;
use crate::plan::RunContext;

/// Real weights, or complex gains in the layout of the forward transform's bins. Gains include the factor 1 / N.
pub(super) struct Constants(HostMemory);

/// Real gains that are the same for all the bins between the first and the last.
pub(super) struct BinGains {
    pub first: f64,
    pub middle: f64,
    pub last: f64,
}

impl Constants {
    pub fn window(weights: &[f64], precision: Precision) -> Result<Self> {
        Self::from_fn(weights.len(), precision, |index| weights[index])
    }

    pub fn gains(filtering: &Filtering, gains: BinGains) -> Result<Self> {
        let forward = &filtering.forward;
        let frequencies = forward.output.extents[0];
        let gain = |frequency| match frequency {
            0 => gains.first,
            _ if frequency + 1 == frequencies.count => gains.last,
            _ => gains.middle,
        };
        Self::from_fn(2 * filtering.bins(), forward.precision, |index| match index % 2 {
            0 => gain(index / 2 / frequencies.stride) / forward.axes[0].length as f64,
            _ => 0.0,
        })
    }

    /// The spectrum of a filter that has been rotated so that the tap at `origin` comes first.
    pub fn filter_spectrum(
        filtering: &Filtering,
        convolution: &Convolution,
        taps: &[u8],
        origin: usize,
        threads: usize,
    ) -> Result<Self> {
        let length = filtering.forward.axes[0].length;
        let problem = Problem { input: View::dense(&[length]), ..filtering.forward.clone() };
        let axis = FilterAxis { taps: convolution.taps, length, origin };
        let mut padded = place_taps(problem.precision, taps, &[axis], convolution.is_correlation)?;

        let mut spectrum = HostMemory::new(problem.item_bytes().output)?;
        let scratch = ScratchPool::default();
        let has_written = AtomicBool::new(false);
        let context = RunContext::new(threads, &scratch, &has_written);
        let scale = (problem.input.distance as f64).recip();
        CpuTransform::load(&problem)?.run_slices(padded.bytes(), spectrum.bytes(), scale, context)?;
        Ok(Self(spectrum))
    }

    fn from_fn(count: usize, precision: Precision, value: impl Fn(usize) -> f64) -> Result<Self> {
        fn fill<T: Number>(numbers: &mut [T], value: impl Fn(usize) -> f64) {
            numbers.iter_mut().enumerate().for_each(|(index, slot)| *slot = number(value(index)));
        }

        let mut memory = HostMemory::new(count * precision.real_bytes())?;
        match precision {
            Precision::Single => fill::<f32>(cast_slice_mut(memory.bytes()), value),
            Precision::Double => fill::<f64>(cast_slice_mut(memory.bytes()), value),
        }
        Ok(Self(memory))
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.as_slice()
    }

    /// The gains of a filtering of real samples, with those of the negative frequencies added.
    pub fn two_sided_gains(&self, filtering: &Filtering) -> Vec<u8> {
        match filtering.forward.precision {
            Precision::Single => two_sided::<f32>(cast_slice(self.bytes()), filtering),
            Precision::Double => two_sided::<f64>(cast_slice(self.bytes()), filtering),
        }
    }
}

/// For a real result, the negative frequencies have the conjugates of the gains. For an analytic signal they have
/// zeros.
fn two_sided<T: Number>(one_sided: &[Complex<T>], filtering: &Filtering) -> Vec<u8> {
    let length = filtering.forward.axes[0].length;
    let has_real_result = !filtering.inverse.kind.is_complex().output;
    let negative =
        |k: usize| if has_real_result { one_sided[length - k].conj() } else { Complex::from(T::zero()) };
    let gains = Vec::from_iter((0..length).map(|k| one_sided.get(k).copied().unwrap_or_else(|| negative(k))));
    cast_slice(&gains).to_vec()
}

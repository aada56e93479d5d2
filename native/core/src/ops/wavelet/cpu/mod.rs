//! Wavelets on the CPU.

mod levels;
mod lines;
mod shrink;

use warpfft_kernels::wavelet::{FilterPair, Pyramid, Rule};
use warpfft_kernels::{Direction, Precision};

use super::problem::{WaveletAction, WaveletProblem, shrinkage};
use crate::Result;
use crate::backend::cpu::{Number, number};
use crate::ops::item_loop::ItemLoop;
use crate::plan::{Array, CpuExecutable, Executable, Part, Run, RunContext};

pub(super) fn compile(problem: &WaveletProblem) -> Box<dyn CpuExecutable> {
    match problem.precision {
        Precision::Single => Box::new(CpuWavelet::<f32>::new(problem)),
        Precision::Double => Box::new(CpuWavelet::<f64>::new(problem)),
    }
}

/// A problem, with its filters in the precision of `T`.
struct CpuWavelet<T> {
    problem: WaveletProblem,
    analysis: FilterPair<T>,
    synthesis: FilterPair<T>,
}

/// What the work on one line or image needs.
struct FilterBank<'a, T> {
    pyramid: &'a Pyramid,
    analysis: &'a FilterPair<T>,
    synthesis: &'a FilterPair<T>,
    context: RunContext<'a>,
}

/// One value for the low-pass band, and one for the high-pass band.
#[derive(Clone, Copy)]
struct Bands<T> {
    low: T,
    high: T,
}

impl<T: Number> CpuWavelet<T> {
    fn new(problem: &WaveletProblem) -> Self {
        let round = |taps: &[f64]| taps.iter().copied().map(number).collect();
        let round_pair = |pair: &FilterPair| FilterPair { low: round(&pair.low), high: round(&pair.high) };
        let bank = &problem.pyramid.bank;
        Self {
            problem: problem.clone(),
            analysis: round_pair(&bank.analysis),
            synthesis: round_pair(&bank.synthesis),
        }
    }
}

impl<T: Number> Executable for CpuWavelet<T> {
    fn recipe(&self) -> String {
        format!("{}, by direct convolution", self.problem)
    }

    fn held_bytes(&self) -> usize {
        4 * size_of_val(&self.analysis.low[..])
    }
}

impl<T: Number> CpuExecutable for CpuWavelet<T> {
    unsafe fn run(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        // SAFETY: passed on from the caller.
        let items = unsafe { ItemLoop::new(run, arrays, part) };
        let WaveletProblem { ref pyramid, action, .. } = self.problem;
        let bank = FilterBank {
            pyramid,
            analysis: &self.analysis,
            synthesis: &self.synthesis,
            context: items.item_context,
        };
        let shrinkage = shrinkage(run.arguments);
        let is_in_place = run.layout.is_in_place(arrays);
        // Thresholding may need the signal of its coefficients, and denoising needs the coefficients of its signal.
        let intermediate_length = match (action, shrinkage.rule) {
            (WaveletAction::Transform(_), _) | (WaveletAction::Threshold, Rule::Fixed(_)) => 0,
            (WaveletAction::Threshold, _) => pyramid.size(0),
            (WaveletAction::Denoise, _) => pyramid.start(0),
        };
        items.for_each::<T>(intermediate_length + bank.scratch_length(), |item, scratch| {
            let (intermediate, scratch) = scratch.split_at_mut(intermediate_length);
            // SAFETY: only thresholding can be in place, and it then does not borrow its input.
            let input = if is_in_place { &[][..] } else { unsafe { item.input(0) } };
            // SAFETY: as above.
            let output = unsafe { item.output(1) };
            match action {
                WaveletAction::Transform(Direction::Forward) => bank.decompose(input, output, scratch),
                WaveletAction::Transform(Direction::Inverse) => bank.reconstruct(input, output, scratch),
                WaveletAction::Threshold => {
                    output[..input.len()].copy_from_slice(input);
                    bank.shrink(shrinkage, output, intermediate, scratch)
                }
                WaveletAction::Denoise => bank.denoise(shrinkage, input, output, intermediate, scratch),
            }
        })
    }
}

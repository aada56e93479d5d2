//! The compiled kernels of mel features.

use std::sync::Arc;

use warpfft_kernels::ir::Kernel;
use warpfft_kernels::mel::{Cepstrum, ClipFloor, ClipMaximum, CutFrames, FilterBank, FrameMoments};
use warpfft_kernels::{Fusion, MAX_LINES, Problem, planner};

use crate::Result;
use crate::backend::cpu::{parallel_join, parallel_map};
use crate::backend::cuda::{Function, Gpu};
use crate::ops::fft::{Effort, LoadedSchedule, load_schedule};
use crate::ops::mel::problem::MelProblem;

/// The kernels of a problem, in the order of their launches. It has only those that it needs.
pub(super) struct MelKernels {
    pub cut_frames: Arc<Function>,
    pub moments: Option<Arc<Function>>,
    pub transform: Arc<LoadedSchedule>,
    /// The filter bank, unless the transform's kernel has it.
    pub filter_bank: Option<Arc<Function>>,
    pub maximum: Option<Arc<Function>>,
    pub floor: Option<Arc<Function>>,
    pub cepstrum: Option<Arc<Function>>,
}

impl MelKernels {
    /// Compiles the kernels in parallel, or takes them from the cache.
    pub fn load(gpu: &'static Gpu, problem: &MelProblem) -> Result<Self> {
        let shape = &problem.shape;
        let precision = shape.transform.precision;
        let to_spectra = shape.steps.around(&shape.transform, shape.hop);
        let fusion = Fusion { filter_bank: Some(shape.bank.clone()), ..to_spectra.fusion.clone() };
        let to_levels = Problem { fusion, ..to_spectra.clone() };
        let fits_block = planner::is_possible(&to_levels, &gpu.limits);

        let is_detrended = shape.steps.is_detrended;
        let kernels: [Option<Kernel>; 6] = [
            Some(CutFrames::kernel(precision)),
            (is_detrended || shape.has_energy)
                .then(|| FrameMoments::kernel(precision, problem.segment(), is_detrended, shape.has_energy)),
            (!fits_block).then(|| shape.bank.kernel(precision)),
            problem.level_range.map(|_| ClipMaximum::kernel(precision)),
            problem.level_range.map(|_| ClipFloor::kernel(precision)),
            problem.cepstrum.as_ref().map(|_| Cepstrum::kernel(precision, problem.bands())),
        ];
        let (transform, functions) = parallel_join(
            || {
                load_schedule(
                    gpu,
                    if fits_block { &to_levels } else { &to_spectra },
                    MAX_LINES,
                    Effort::Estimate,
                )
            },
            || {
                parallel_map(&kernels, |kernel| {
                    kernel.as_ref().map(|kernel| Function::load(gpu, kernel)).transpose()
                })
            },
        )?;
        let Ok([Some(cut_frames), moments, filter_bank, maximum, floor, cepstrum]) =
            <[_; 6]>::try_from(functions)
        else {
            unreachable!("each kernel has a function")
        };
        Ok(Self { cut_frames, moments, transform, filter_bank, maximum, floor, cepstrum })
    }

    /// The count of threads that share the bands of a frame.
    pub fn threads_per_frame(&self) -> usize {
        match self.filter_bank {
            Some(_) => FilterBank::THREADS_PER_STORED_FRAME,
            None => self.transform.schedule.threads_per_line(),
        }
    }

    /// The size of the code and the twiddle tables.
    pub fn held_bytes(&self) -> usize {
        let optional = [&self.moments, &self.filter_bank, &self.maximum, &self.floor, &self.cepstrum];
        let functions = optional.into_iter().flatten().chain([&self.cut_frames]);
        self.transform.held_bytes() + functions.map(|function| function.bytes).sum::<usize>()
    }
}

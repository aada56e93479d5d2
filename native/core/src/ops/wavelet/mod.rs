//! The discrete wavelet transform of lines and images, its inverse, thresholding and denoising. A plan's dimensions are
//! the rows and the columns of the signal, and then of a band at each level.

mod catalogue;
mod cpu;
mod gpu;
mod problem;

use std::borrow::Cow;
use std::sync::Arc;

pub use catalogue::{filters, names};
pub use problem::WaveletRequest;
use problem::{WaveletAction, WaveletProblem, shrinkage};
pub use warpfft_kernels::wavelet::{Edge, Rule, Shrinkage};
use warpfft_kernels::{Direction, InOut};

use super::launch_list::LaunchListExecutable;
use super::sample_format::in_any_format;
use crate::Result;
use crate::backend::cache::{self, KeyHash};
use crate::backend::cuda::Gpu;
use crate::error::require;
use crate::plan::{
    Arguments, ArrayLayout, CpuExecutable, ExecutionOptions, GpuExecutable, InPlace, Layout, Operation, Plan,
    Role, Sizes, Workload,
};

/// The action that thresholds coefficients. It follows [`FORWARD`](super::FORWARD) and [`INVERSE`](super::INVERSE).
pub const THRESHOLD: usize = 2;

/// The action that decomposes a signal, thresholds its coefficients and reconstructs it.
pub const DENOISE: usize = 3;

/// Makes a plan for one wavelet and one shape of signal. `filters` are as [`filters`] returns them.
pub fn plan(request: WaveletRequest, filters: &[f64], options: ExecutionOptions) -> Result<Arc<Plan>> {
    let taps: &[u8] = bytemuck::cast_slice(filters);
    // The taps are compiled into the kernels, so each wavelet has its own cached plan and timings.
    Plan::new((request, cache::SHARED.hash(&taps.to_vec())), taps, options, |(request, _)| {
        let problems = WaveletProblem::for_each_action(request, catalogue::bank(filters)?)?;
        let operation = |problem: WaveletProblem| {
            let holds_samples = match problem.action {
                WaveletAction::Transform(direction) => {
                    InOut::new(direction == Direction::Forward, direction == Direction::Inverse)
                }
                WaveletAction::Threshold => InOut::both(false),
                WaveletAction::Denoise => InOut::both(true),
            };
            in_any_format(WaveletOperation::new(problem), holds_samples)
        };
        Ok(problems.into_iter().flat_map(operation).collect())
    })
}

struct WaveletOperation {
    problem: WaveletProblem,
    layout: Layout,
    workload: Workload,
    /// The workload where a fixed threshold makes the estimate of the noise unnecessary.
    fixed_threshold_workload: Workload,
}

impl WaveletOperation {
    fn new(problem: WaveletProblem) -> Self {
        let lengths = problem.lengths();
        let array = |role, length| ArrayLayout::contiguous(role, problem.precision.real_bytes(), length);
        let arrays = [array(&Role::INPUT, lengths.input), array(&Role::DESTINATION, lengths.output)];
        let in_place = InPlace::first_if(problem.action == WaveletAction::Threshold);
        Self {
            layout: Layout { in_place, ..Layout::new(&arrays, problem.precision, "items") },
            workload: problem.workload(true),
            fixed_threshold_workload: problem.workload(false),
            problem,
        }
    }
}

impl Operation for WaveletOperation {
    fn layout(&self, arguments: &Arguments) -> Result<Cow<'_, Layout>> {
        if let Rule::Fixed(threshold) = shrinkage(arguments).rule {
            require!(threshold >= 0.0, "thresholding", "A threshold must be 0 or more, but is {threshold}.");
        }
        Ok(Cow::Borrowed(&self.layout))
    }

    fn workload(&self, arguments: &Arguments) -> &Workload {
        if matches!(shrinkage(arguments).rule, Rule::Fixed(_)) {
            &self.fixed_threshold_workload
        } else {
            &self.workload
        }
    }

    fn name(&self) -> String {
        let WaveletProblem { pyramid, precision, .. } = &self.problem;
        let signal = pyramid.shapes[0];
        let rows = if pyramid.is_image { format!("{}x", signal.rows) } else { String::new() };
        format!("dwt:{precision}:{rows}{}", signal.columns)
    }

    fn dimensions(&self, _: &Layout, _: &Arguments) -> Sizes {
        self.problem.pyramid.shapes.iter().flat_map(|shape| [shape.rows, shape.columns]).collect()
    }

    fn kernel_key(&self) -> KeyHash {
        let WaveletProblem { pyramid, action, precision } = &self.problem;
        cache::SHARED.hash(&(Arc::clone(&pyramid.bank), pyramid.edge, pyramid.is_image, *action, *precision))
    }

    fn compile_for_cpu(&self) -> Result<Box<dyn CpuExecutable>> {
        Ok(cpu::compile(&self.problem))
    }

    fn compile_for_gpu(&self, gpu: &'static Gpu) -> Result<Box<dyn GpuExecutable>> {
        let executable = LaunchListExecutable::new(gpu, self.problem.clone(), self.problem.precision);
        // The kernels of the other actions depend on the threshold's rule, which only a call tells.
        if let WaveletAction::Transform(_) = self.problem.action {
            executable.prepare(&self.layout, &Arguments::default())?;
        }
        Ok(Box::new(executable))
    }
}

//! Operations on contiguous channels: spectra of frames, their inverse, and filters. A plan has one action, and its
//! dimensions are the rows and the columns of a channel's result.

mod constants;
mod cpu;
mod filtering;
mod footprint;
mod frame_layout;
mod gpu;
mod problem;
mod request;
mod spectral;
mod window;

use std::borrow::Cow;
use std::sync::Arc;

pub(super) use frame_layout::channel_layout;
pub(super) use problem::check_length;
use problem::{Algorithm, SignalProblem};
pub use request::{Convolution, Estimate, Mode, Scaling, SignalKind, SignalRequest, Spectral};
pub use warpfft_kernels::signal::BinFormat;
pub use window::{Window, WindowShape};

use super::polyphase::{CpuPolyphase, GpuPolyphase};
use super::sample_format::in_any_format;
use crate::Result;
use crate::backend::cache::{self, KeyHash};
use crate::backend::cuda::Gpu;
use crate::plan::{
    Arguments, CpuExecutable, ExecutionOptions, GpuExecutable, Layout, Operation, Plan, Sizes, Usage,
    Workload,
};

/// On a GPU, transforms are faster than direct sums of more taps.
const MAX_DIRECT_TAPS_ON_GPU: usize = 8;

/// Makes a plan for an operation on signals. `constants` are the bytes of the filter's taps, which have the samples'
/// type, or of a custom window's weights, which are f64.
pub fn plan(request: SignalRequest, constants: &[u8], options: ExecutionOptions) -> Result<Arc<Plan>> {
    check_length("length", "signal", request.length)?;
    // Channels of every length share one cached spectral plan, since each call tells its length.
    let is_shared = options.usage == Usage::OneCall && matches!(request.kind, SignalKind::Spectral(_));
    let key = if is_shared { SignalRequest { length: 0, ..request } } else { request };
    let threads = options.threads();
    Plan::new(key, constants, options, |_| {
        let problem = Arc::new(SignalProblem::new(&request, constants, threads)?);
        let workload = Workload::of_transforms(&problem.algorithm.transforms());
        let holds_samples = problem.algorithm.holds_samples();
        Ok(in_any_format(SignalOperation { name: request.to_string(), problem, workload }, holds_samples))
    })
}

struct SignalOperation {
    name: String,
    problem: Arc<SignalProblem>,
    workload: Workload,
}

impl Operation for SignalOperation {
    fn layout(&self, arguments: &Arguments) -> Result<Cow<'_, Layout>> {
        let SignalProblem { algorithm, layout, .. } = &*self.problem;
        Ok(match (algorithm, arguments.signal_length) {
            (Algorithm::Analysis(analysis), Some(length)) if length != layout.arrays[0].length => {
                Cow::Owned(analysis.layout(length)?)
            }
            (Algorithm::Synthesis(synthesis), Some(length)) => Cow::Owned(synthesis.layout(length)?),
            _ => Cow::Borrowed(layout),
        })
    }

    fn workload(&self, _: &Arguments) -> &Workload {
        &self.workload
    }

    fn name(&self) -> String {
        self.name.clone()
    }

    fn dimensions(&self, layout: &Layout, _: &Arguments) -> Sizes {
        let length = layout.arrays[layout.destination_index()].length;
        let columns = match &self.problem.algorithm {
            Algorithm::Analysis(analysis) => analysis.line().bins(),
            _ => length,
        };
        Sizes::from_slice(&[length / columns, columns])
    }

    fn kernel_key(&self) -> KeyHash {
        cache::SHARED.hash(&self.problem.algorithm)
    }

    fn compile_for_cpu(&self) -> Result<Box<dyn CpuExecutable>> {
        if let Some(filter) = &self.problem.direct_filter {
            return Ok(Box::new(CpuPolyphase::new(Arc::clone(filter))?));
        }
        Ok(Box::new(cpu::CpuSignal::new(Arc::clone(&self.problem))?))
    }

    fn compile_for_gpu(&self, gpu: &'static Gpu) -> Result<Box<dyn GpuExecutable>> {
        let direct_filter = self.problem.direct_filter.as_ref();
        if let Some(filter) = direct_filter.filter(|filter| filter.shape.terms <= MAX_DIRECT_TAPS_ON_GPU) {
            return Ok(Box::new(GpuPolyphase::new(gpu, Arc::clone(filter))?));
        }
        Ok(Box::new(gpu::GpuSignal::new(gpu, Arc::clone(&self.problem))?))
    }
}

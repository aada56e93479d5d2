//! Mel spectrograms and MFCCs. A channel is one clip, or is cut into clips of a fixed length. Each clip's result
//! depends on all of that clip and on nothing else, so a clip is the frame of this operation's layout.

mod clips;
mod cpu;
mod filters;
mod gpu;
mod problem;
mod request;

use std::borrow::Cow;
use std::sync::Arc;

use clips::{Clips, MAX_CLIP_VALUES};
use problem::MelProblem;
pub use request::{CepstrumRequest, Level, MelRequest, MelScale, Padding};
use warpfft_kernels::InOut;

use super::sample_format::in_any_format;
use super::signal::check_length;
use crate::Result;
use crate::backend::cache::{self, KeyHash};
use crate::backend::cuda::Gpu;
use crate::error::require;
use crate::plan::{
    Arguments, CpuExecutable, ExecutionOptions, GpuExecutable, Layout, Operation, PassCost, Plan, Sizes,
    Usage, Workload,
};

/// The flops that take as long on the CPU as one filter's loop and its logarithm.
const FLOPS_PER_BAND: usize = 300;

/// Makes a plan with one action. Its dimensions are the count of a channel's clips, and the rows and the columns of a
/// clip's result. `custom_weights` are those of a custom window.
pub fn plan(request: MelRequest, custom_weights: &[f64], options: ExecutionOptions) -> Result<Arc<Plan>> {
    check_length("length", "signal", request.length)?;
    let usage = options.usage;
    // Channels of every length share one cached plan, since each call tells its length.
    let key = if usage == Usage::OneCall { MelRequest { length: 0, ..request } } else { request };
    Plan::new(key, bytemuck::cast_slice(custom_weights), options, |_| {
        let problem = Arc::new(MelProblem::new(&request, custom_weights)?);
        require!(
            usage != Usage::Repeated || Clips::new(&problem, &Arguments::default()).frames > 0,
            "length",
            "A signal of {} samples has no frame. With these options, {} samples make one.",
            request.length,
            problem.extent().max(request.hop)
        );
        Ok(in_any_format(MelOperation::new(problem), InOut::new(true, false)))
    })
}

struct MelOperation {
    problem: Arc<MelProblem>,
    /// The cost of a clip of 2^k frames, for each k.
    workloads: Vec<Workload>,
}

impl MelOperation {
    fn new(problem: Arc<MelProblem>) -> Self {
        let precision = problem.request.precision;
        let products = 2 * problem.shape.bank.bins + problem.cepstrum.as_ref().map_or(0, Vec::len);
        let filters = PassCost {
            parallelism: 1.0,
            working_set_bytes: 0,
            flops: (4 * products + FLOPS_PER_BAND * problem.bands()) as f64,
            cpu_speed: 1.0,
            bytes: (problem.bands() * precision.real_bytes()) as f64,
        };
        let frame = Workload::of_transforms_and(&[&problem.shape.transform], vec![filters], precision);
        let workloads = (0..=MAX_CLIP_VALUES.ilog2()).map(|bits| frame.repeated(1 << bits)).collect();
        Self { problem, workloads }
    }
}

impl Operation for MelOperation {
    fn layout(&self, arguments: &Arguments) -> Result<Cow<'_, Layout>> {
        Clips::new(&self.problem, arguments).layout().map(Cow::Owned)
    }

    fn workload(&self, arguments: &Arguments) -> &Workload {
        let frames = Clips::new(&self.problem, arguments).frames.clamp(1, MAX_CLIP_VALUES);
        &self.workloads[(frames as f64).log2().round() as usize]
    }

    fn name(&self) -> String {
        let MelRequest { precision, transform_length, cepstrum, .. } = self.problem.request;
        format!("{}:{precision}:{transform_length}", if cepstrum.is_some() { "mfcc" } else { "mel" })
    }

    fn dimensions(&self, _: &Layout, arguments: &Arguments) -> Sizes {
        let clips = Clips::new(&self.problem, arguments);
        let features = self.problem.features();
        match arguments.excerpt {
            Some(excerpt) => clips.stream_sizes(excerpt.first_sample).into(),
            None if self.problem.request.is_frame_major => {
                Sizes::from_slice(&[clips.count, clips.frames, features])
            }
            None => Sizes::from_slice(&[clips.count, features, clips.frames]),
        }
    }

    fn kernel_key(&self) -> KeyHash {
        cache::SHARED.hash(&self.problem.shape)
    }

    fn compile_for_cpu(&self) -> Result<Box<dyn CpuExecutable>> {
        cpu::compile(Arc::clone(&self.problem))
    }

    fn compile_for_gpu(&self, gpu: &'static Gpu) -> Result<Box<dyn GpuExecutable>> {
        Ok(Box::new(gpu::GpuMel::new(gpu, Arc::clone(&self.problem))?))
    }
}

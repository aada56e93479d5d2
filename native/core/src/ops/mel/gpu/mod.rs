//! Mel features on a GPU. A call runs in slices of its clips, which bounds the scratch between the kernels.

mod kernels;
mod slice;

use std::sync::Arc;

use kernels::MelKernels;
use slice::{Slice, SliceScratch};
use warpfft_kernels::launcher::MAX_POSITIONS;

use super::clips::{ClipGroup, Clips};
use super::problem::MelProblem;
use crate::Result;
use crate::backend::cuda::{DeviceMemory, Gpu, StreamContext};
use crate::plan::{Executable, GpuExecutable, Part, Run};

/// The most scratch for frames that are stored before their transform. A large GPU's L2 cache holds it.
const MAX_STORED_FRAME_BYTES: usize = 32 << 20;

pub(super) struct GpuMel {
    gpu: &'static Gpu,
    problem: Arc<MelProblem>,
    kernels: MelKernels,
    window: DeviceMemory,
    filter_table: DeviceMemory,
    /// The matrix of a cepstrum, or else nothing.
    cepstrum_matrix: DeviceMemory,
}

impl GpuMel {
    pub fn new(gpu: &'static Gpu, problem: Arc<MelProblem>) -> Result<Self> {
        let precision = problem.request.precision;
        let kernels = MelKernels::load(gpu, &problem)?;
        let filter = |band: usize| (problem.filters[band].first_bin, &problem.filters[band].weights[..]);
        let upload = |numbers: &[f64]| gpu.upload(&precision.encode_real(numbers.iter().copied()));
        Ok(Self {
            gpu,
            window: upload(&problem.window)?,
            filter_table: gpu.upload(&problem.shape.bank.table(
                kernels.threads_per_frame(),
                precision,
                filter,
            ))?,
            cepstrum_matrix: upload(problem.cepstrum.as_deref().unwrap_or_default())?,
            kernels,
            problem,
        })
    }

    /// The most clips in a slice of `part`, and the scratch for such a slice.
    fn slicing(&self, run: &Run, clips: &Clips, part: Part) -> (usize, SliceScratch) {
        // The other half of a memory budget is left for staging, and the rest is shared by clips and stored frames.
        let budget = self.gpu.limits.max_slice_bytes().min(run.context.memory_budget / 4);
        let frame_bytes = SliceScratch::new(self, clips, 0, 1).total_without_padding;
        let stored_frames =
            (budget.min(MAX_STORED_FRAME_BYTES) / frame_bytes).clamp(1, part.size() * clips.frames);

        let clip_bytes = SliceScratch::new(self, clips, 1, 0).total_without_padding;
        let values_per_frame = self.problem.bands().max(self.kernels.threads_per_frame());
        let clip_positions = run.layout.arrays[0].step.max(clips.frames * values_per_frame);
        let max_clips =
            (budget / clip_bytes.max(1)).min(MAX_POSITIONS / clip_positions).clamp(1, part.size());
        (max_clips, SliceScratch::new(self, clips, max_clips, stored_frames))
    }
}

impl Executable for GpuMel {
    fn recipe(&self) -> String {
        self.problem.recipe(&self.kernels.transform.schedule.to_string())
    }

    fn held_bytes(&self) -> usize {
        let tables = [&self.window, &self.filter_table, &self.cepstrum_matrix];
        self.problem.held_bytes()
            + self.kernels.held_bytes()
            + tables.map(DeviceMemory::bytes).iter().sum::<usize>()
    }

    fn scratch_bytes(&self, run: &Run, part: Part) -> Result<usize> {
        let (_, scratch) = self.slicing(run, &Clips::new(&self.problem, run.arguments), part);
        Ok(scratch.total)
    }
}

impl GpuExecutable for GpuMel {
    unsafe fn enqueue(
        &self,
        run: &Run,
        addresses: &[u64],
        part: Part,
        stream: &mut StreamContext,
    ) -> Result<()> {
        let clips = &Clips::new(&self.problem, run.arguments);
        let (max_clips, scratch) = self.slicing(run, clips, part);
        let scratch_start = stream.scratch(scratch.total)?;
        let real_bytes = run.layout.precision.real_bytes();
        clips.groups(part).flat_map(|group| group.divided(max_clips)).try_for_each(|group: ClipGroup| {
            let slice = Slice {
                mel: self,
                clips,
                group,
                input: addresses[0].wrapping_add((group.first_sample * real_bytes) as u64),
                output: addresses[1]
                    .wrapping_add((group.first_clip * clips.result_length() * real_bytes) as u64),
                scratch,
                scratch_start,
            };
            // SAFETY: the caller vouches for the clips, and the scratch suits a slice of this size.
            unsafe { slice.enqueue(stream) }
        })
    }
}

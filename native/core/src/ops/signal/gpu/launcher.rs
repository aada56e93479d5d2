//! Divides a part of a call into tiles, and queues their launches. A kernel sequence runs twice: a dry run counts the
//! scratch that a tile needs, and a second run launches.

use warpfft_kernels::signal::{self, Arguments, StepArguments};
use warpfft_kernels::{Frames, FusedArguments, InOut, Limits};

use super::KernelSequence;
use crate::Result;
use crate::backend::cuda::{DeviceMemory, Function, StreamContext};
use crate::ops::GPU_SCRATCH_ALIGNMENT;
use crate::ops::fft::{DeviceItems, LoadedSchedule};
use crate::ops::signal::footprint::Footprint;
use crate::ops::signal::frame_layout::FrameLayout;
use crate::ops::signal::problem::SignalProblem;
use crate::plan::{ArrayLayout, Part, Run};

/// The most elements that a tile of more than one frame steps over, so that its positions fit in 31 bits.
const MAX_TILE_ELEMENTS: usize = 1 << 29;

/// A kernel sequence, with all that it needs to know of one call.
#[derive(Clone, Copy)]
pub(super) struct Tiling<'a> {
    kernels: &'a dyn KernelSequence,
    pub layout: FrameLayout<'a>,
    pub footprint: Option<Footprint>,
    /// The factor on each transform.
    pub scale: f64,
    /// The address of the window or the gains.
    pub constants: u64,
    /// The most scratch that a tile may use.
    budget: usize,
}

/// The scratch that a tile uses. The transforms' scratch follows the arrays.
#[derive(Clone, Copy, Default)]
struct ScratchUse {
    /// The bytes of the arrays between kernels.
    arrays: usize,
    /// The bytes that the transforms need for themselves.
    transforms: usize,
}

impl ScratchUse {
    fn total(self) -> usize {
        self.arrays + self.transforms
    }
}

impl<'a> Tiling<'a> {
    pub fn new(
        kernels: &'a dyn KernelSequence,
        problem: &SignalProblem,
        constants: u64,
        run: &Run<'a>,
        limits: &Limits,
    ) -> Self {
        Self {
            kernels,
            layout: FrameLayout::new(run.layout),
            footprint: problem.footprint,
            scale: problem.scale(run.layout),
            constants,
            // The other half of a memory budget is left for staging.
            budget: limits.max_slice_bytes().min(run.context.memory_budget / 2),
        }
    }

    pub fn scratch_bytes(&self, part: Part) -> Result<usize> {
        self.fit(part).map(|(_, scratch)| scratch.total())
    }

    /// Queues every tile of `part`.
    ///
    /// # Safety
    /// As for [`GpuExecutable::enqueue`](crate::plan::GpuExecutable::enqueue).
    pub unsafe fn enqueue(mut self, addresses: &[u64], part: Part, stream: &mut StreamContext) -> Result<()> {
        if self.layout.output.step == 0 && part.first_frame > 0 {
            // The scratch holds the sums of the earlier frames, which growing it would lose.
            self.budget = self.budget.min(stream.workspace.scratch_bytes());
        }
        let (max_frames, reserved) = self.fit(part)?;
        let scratch = stream.scratch(reserved.total())?;
        part.subparts(max_frames).try_for_each(|tile| {
            let target = Some(Target { stream, addresses, scratch, reserved });
            self.kernels.launch(&mut TileLauncher::new(self, target), tile)
        })
    }

    /// The count of frames in a tile of `part`, and the scratch that such a tile uses.
    fn fit(&self, part: Part) -> Result<(usize, ScratchUse)> {
        let mut max_frames = part.size();
        let mut larger_tile_bytes = usize::MAX;
        loop {
            let tile = part.subpart(max_frames, 0);
            let elements = |array: &ArrayLayout| (tile.items - 1) * array.length + tile.frames * array.step;
            if max_frames == 1
                || elements(self.layout.input).max(elements(self.layout.output)) <= MAX_TILE_ELEMENTS
            {
                let mut dry_run = TileLauncher::new(*self, None);
                self.kernels.launch(&mut dry_run, tile)?;
                let bytes = dry_run.used.total();
                // Where the frames that tiles share take most of the memory, a smaller tile only repeats more work.
                let is_mostly_shared = self.layout.input.lead > 0 && bytes > larger_tile_bytes / 4 * 3;
                if max_frames == 1 || bytes <= self.budget || is_mostly_shared {
                    return Ok((max_frames, dry_run.used));
                }
                larger_tile_bytes = bytes;
            }
            max_frames = tile.size().div_ceil(2);
        }
    }
}

/// Where the launches of a real run go.
struct Target<'a, 's> {
    stream: &'a mut StreamContext<'s>,
    /// Where each whole array of the call would start.
    addresses: &'a [u64],
    scratch: u64,
    reserved: ScratchUse,
}

/// A kernel sequence's interface to the GPU, for one tile.
pub(super) struct TileLauncher<'a, 's> {
    pub call: Tiling<'a>,
    /// `None` in a dry run, in which every address is meaningless.
    target: Option<Target<'a, 's>>,
    used: ScratchUse,
    /// What the fused expressions of the tile's transforms read.
    pub steps: StepArguments,
}

impl<'a, 's> TileLauncher<'a, 's> {
    fn new(call: Tiling<'a>, target: Option<Target<'a, 's>>) -> Self {
        let steps =
            StepArguments { constants: call.constants, scale: call.scale, ..StepArguments::default() };
        Self { call, target, used: ScratchUse::default(), steps }
    }

    /// The address of `bytes` of scratch. A sequence's first allocation keeps what the previous tile left in it.
    pub fn allocate(&mut self, bytes: usize) -> u64 {
        let offset = self.used.arrays;
        self.used.arrays += bytes.next_multiple_of(GPU_SCRATCH_ALIGNMENT);
        self.target.as_ref().map_or(0, |target| {
            assert!(self.used.arrays <= target.reserved.arrays, "no tile needs more scratch than the first");
            target.scratch + offset as u64
        })
    }

    /// Allocates and clears the flag that the tile's transforms set when they meet NaN or infinity, and gives its
    /// address.
    pub fn allocate_non_finite_flag(&mut self) -> Result<u64> {
        self.steps.non_finite_flag = self.allocate(size_of::<u32>());
        if let Some(Target { stream: StreamContext { current, stream, .. }, .. }) = &self.target {
            stream.fill(
                current,
                &DeviceMemory::view(current.context, self.steps.non_finite_flag, size_of::<u32>()),
                &[0],
            )?;
        }
        Ok(self.steps.non_finite_flag)
    }

    /// The address of the first element that `tile` reads from the input with that index.
    pub fn input(&self, input: usize, tile: Part) -> u64 {
        self.address(|addresses| addresses[input], self.call.layout.input_bytes(tile).start)
    }

    /// The address of the first frame of `tile` in the input with that index. It may lie before the signal.
    pub fn first_frame(&self, input: usize, tile: Part) -> u64 {
        let layout @ ArrayLayout { step, lead, element_bytes, .. } = self.call.layout.arrays[input];
        let position =
            (tile.first_item * layout.item_distance() + tile.first_frame * step).wrapping_sub(lead);
        self.address(|addresses| addresses[input], position.wrapping_mul(element_bytes))
    }

    /// The address of the first result of `tile`.
    pub fn output(&self, tile: Part) -> u64 {
        self.output_in(self.call.layout.arrays.len() - 1, tile)
    }

    /// Like [`Self::output`], in the output that has that index among the arrays.
    pub fn output_in(&self, array: usize, tile: Part) -> u64 {
        let layout = self.call.layout;
        self.address(|addresses| addresses[array], layout.arrays[array].byte_range(tile, layout.frames).start)
    }

    fn address(&self, array: impl Fn(&[u64]) -> u64, offset: usize) -> u64 {
        self.target.as_ref().map_or(0, |target| array(target.addresses).wrapping_add(offset as u64))
    }

    /// The frames of `tile`, as a fused kernel takes them.
    pub fn frames(&self, tile: Part) -> Frames {
        let layout = self.call.layout;
        let lead = layout.input.lead;
        let origin = tile.first_frame * layout.input.step;
        Frames {
            count: tile.frames,
            slots: tile.frames,
            pitches: if tile.items == 1 {
                InOut::both(0)
            } else {
                InOut::new(layout.input.length, layout.output.length)
            },
            lead: lead.saturating_sub(origin),
            limits: InOut::new(
                (layout.input_range(tile).end + lead).saturating_sub(origin),
                layout.output_range(tile).len(),
            ),
        }
    }

    /// Queues the transforms of `items`, times the call's scale.
    ///
    /// # Safety
    /// The items and the frames are those of the schedule's problem, in the tile's arrays or its allocations.
    pub unsafe fn transform(
        &mut self,
        loaded: &LoadedSchedule,
        items: DeviceItems,
        frames: &Frames,
    ) -> Result<()> {
        self.reserve_for_transform(loaded, items.count);
        let Some(Target { stream, scratch, reserved, .. }) = &mut self.target else { return Ok(()) };
        assert!(self.used.transforms <= reserved.transforms, "no tile needs more scratch than the first");
        let sources = |source| self.steps.get(source, loaded.precision);
        let fused = FusedArguments { frames: *frames, sources: &sources, bands: None };
        // SAFETY: the caller vouches for the items, and the scratch is large enough.
        unsafe { loaded.enqueue(stream, items, *scratch + reserved.arrays as u64, &fused, self.call.scale) }
    }

    /// Counts the scratch for transforms of `count` items, which a later tile may need.
    pub fn reserve_for_transform(&mut self, loaded: &LoadedSchedule, count: usize) {
        self.used.transforms = self.used.transforms.max(loaded.scratch_bytes(count));
    }

    /// Queues a kernel that has one thread for each result.
    ///
    /// # Safety
    /// The arguments are the function's, and describe the tile's arrays or its allocations.
    pub unsafe fn launch(&self, function: &Function, arguments: Arguments) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { self.launch_blocks(function, signal::blocks(&arguments), arguments) }
    }

    /// Queues `blocks` blocks of a kernel.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    pub unsafe fn launch_blocks(
        &self,
        function: &Function,
        blocks: usize,
        arguments: Arguments,
    ) -> Result<()> {
        let Some(Target { stream: StreamContext { current, stream, .. }, .. }) = &self.target else {
            return Ok(());
        };
        // SAFETY: passed on from the caller.
        unsafe { function.launch(current, stream, blocks, arguments) }
    }
}

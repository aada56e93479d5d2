//! The launches of a tile, and the memory between them. A route is followed twice: once to count, and once in earnest.

use warpfft_kernels::Frames;
use warpfft_kernels::signal::{self, Arguments};

use super::Route;
use crate::cuda::{Current, DeviceMemory, Function};
use crate::gpu::{Gpu, LoadedSchedule, Residence, Scratch};
use crate::signal::{FrameLayout, Tile};
use crate::{DeviceItems, Result};

/// The memory for a tile of more than one frame. A GPU takes several launches' time to fill it.
const TILE_BYTES: usize = 128 << 20;

/// The most values that a tile of more than one frame steps over, so that its positions have room in 31 bits.
const MAX_VALUES: usize = 1 << 29;

const ALIGNMENT: usize = 256;

#[derive(Default)]
pub(super) struct Memory {
    arena: Option<DeviceMemory>,
    scratch: Scratch,
}

impl Memory {
    pub fn bytes(&self) -> usize {
        self.arena.as_ref().map_or(0, DeviceMemory::bytes) + self.scratch.bytes()
    }
}

/// A route made ready for one call.
#[derive(Clone, Copy)]
pub(super) struct Tiled<'a> {
    gpu: &'static Gpu,
    route: &'a dyn Route,
    pub layout: &'a FrameLayout,
    constants: u64,
    /// The bytes that a tile may take.
    budget: usize,
}

impl<'a> Tiled<'a> {
    pub fn new(gpu: &'static Gpu, route: &'a dyn Route, layout: &'a FrameLayout, constants: u64) -> Self {
        Self { gpu, route, layout, constants, budget: TILE_BYTES }
    }

    pub fn within(self, budget: usize) -> Self {
        Self { budget: self.budget.min(budget), ..self }
    }

    /// Queues `tile` in parts. `starts` are where both inputs and the output would start, if all were on the GPU.
    pub fn enqueue(
        &self,
        current: &Current,
        memory: &mut Memory,
        tile: Tile,
        starts: [u64; 3],
    ) -> Result<()> {
        let (most, [arena, _]) = self.fit(tile)?;
        let arena =
            if arena == 0 { 0 } else { DeviceMemory::at_least(current, &mut memory.arena, arena)?.address() };
        (0..tile.parts(most)).try_for_each(|number| {
            let mut run =
                Run { target: Some((current, &mut memory.scratch)), starts, arena, ..self.counting() };
            self.route.enqueue(&mut run, tile.part(most, number))
        })
    }

    /// The frames in a part of `tile`, and the bytes that it needs of the arena and of the transforms' scratch.
    pub fn fit(&self, tile: Tile) -> Result<(usize, [usize; 2])> {
        let (layout, mut most, mut larger) = (self.layout, tile.size(), usize::MAX);
        loop {
            let (part, mut run) = (tile.part(most, 0), self.counting());
            let steps =
                |side: usize| (part.channels - 1) * layout.lengths[side] + part.frames * layout.steps[side];
            if most == 1 || steps(0).max(steps(1)) <= MAX_VALUES {
                self.route.enqueue(&mut run, part)?;
                // Where the frames that parts share take most of the memory, a smaller part only repeats more work.
                let bytes = run.taken + run.scratch_bytes;
                let is_mostly_shared = bytes > std::mem::replace(&mut larger, bytes) / 4 * 3;
                if most == 1 || bytes <= self.budget || (is_mostly_shared && layout.lead > 0) {
                    return Ok((most, [run.taken, run.scratch_bytes]));
                }
            }
            most = part.size().div_ceil(2);
        }
    }

    fn counting<'b>(&self) -> Run<'b>
    where
        'a: 'b,
    {
        let Self { gpu, layout, constants, .. } = *self;
        Run {
            gpu,
            layout,
            constants,
            target: None,
            starts: [0; 3],
            arena: 0,
            taken: 0,
            scratch_bytes: 0,
            non_finite_flag: 0,
        }
    }
}

/// What a route sees of a call.
pub(super) struct Run<'a> {
    gpu: &'static Gpu,
    pub layout: &'a FrameLayout,
    /// The address of the window or the gains.
    pub constants: u64,
    /// Nothing while it only counts.
    target: Option<(&'a Current, &'a mut Scratch)>,
    starts: [u64; 3],
    arena: u64,
    taken: usize,
    scratch_bytes: usize,
    non_finite_flag: u64,
}

impl Run<'_> {
    /// The address of `bytes` that are the tile's own. The first that a route takes keep what the tile before left.
    pub fn take(&mut self, bytes: usize) -> u64 {
        let start = self.arena + self.taken as u64;
        self.taken += bytes.next_multiple_of(ALIGNMENT);
        start
    }

    /// Takes and clears the flag that the tile's transforms raise when they meet NaN or infinity, and gives its address.
    pub fn take_non_finite_flag(&mut self) -> Result<u64> {
        self.non_finite_flag = self.take(size_of::<u32>());
        if let Some((current, _)) = &self.target {
            let flag = DeviceMemory::view(self.gpu.context, self.non_finite_flag, size_of::<u32>());
            self.gpu.default_stream.fill(current, &flag, &[0])?;
        }
        Ok(self.non_finite_flag)
    }

    /// The address of the first value that the tile reads from one of the inputs.
    pub fn input(&self, input: usize, tile: Tile) -> u64 {
        self.starts[input].wrapping_add(self.layout.byte_ranges(tile)[0].start as u64)
    }

    /// The address of its first frame there, which may lie before the signal.
    pub fn first_frame(&self, input: usize, tile: Tile) -> u64 {
        let FrameLayout { lengths, steps, lead, bytes, .. } = *self.layout;
        let position = (tile.channel * lengths[0] + tile.frame * steps[0]).wrapping_sub(lead);
        self.starts[input].wrapping_add(position.wrapping_mul(bytes[0]) as u64)
    }

    /// The address of its first result.
    pub fn output(&self, tile: Tile) -> u64 {
        self.starts[2].wrapping_add(self.layout.byte_ranges(tile)[1].start as u64)
    }

    /// The tile's frames, as a fused kernel takes them.
    pub fn frames(&self, tile: Tile) -> Frames {
        let (layout, [input, output]) = (self.layout, self.layout.within(tile));
        let origin = tile.frame * layout.steps[0];
        Frames {
            constants: self.constants,
            sums: 0,
            non_finite_flag: self.non_finite_flag,
            count: tile.frames,
            slots: tile.frames,
            pitches: if tile.channels == 1 { [0; 2] } else { layout.lengths },
            lead: layout.lead.saturating_sub(origin),
            limits: [(input.end + layout.lead).saturating_sub(origin), output.len()],
        }
    }

    /// Queues the transforms of `count` items between two addresses.
    pub fn transform(
        &mut self,
        loaded: &LoadedSchedule,
        [input, output]: [u64; 2],
        count: usize,
        frames: &Frames,
        scale: f64,
    ) -> Result<()> {
        self.scratch_bytes += loaded.schedule.scratch_bytes(count);
        let Some((current, scratch)) = &mut self.target else { return Ok(()) };
        loaded.enqueue_frames(
            current,
            scratch,
            (DeviceItems { input, output, count }, Residence::Device),
            frames,
            scale,
        )
    }

    /// Queues one of the kernels round the transforms.
    ///
    /// # Safety
    /// The arguments are the function's, and describe memory of the call or of the tile.
    pub unsafe fn launch(&self, function: &Function, arguments: Arguments) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { self.launch_blocks(function, signal::blocks(&arguments), arguments) }
    }

    /// The same for a kernel that does not have one thread to a result.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    pub unsafe fn launch_blocks(
        &self,
        function: &Function,
        blocks: usize,
        arguments: Arguments,
    ) -> Result<()> {
        let Some((current, _)) = &self.target else { return Ok(()) };
        // SAFETY: passed on from the caller.
        unsafe { function.launch(current, &self.gpu.default_stream, blocks, arguments) }
    }
}

//! The inverse STFT: the frames that reach a tile are transformed back, and each sample gathers its own.

use warpfft_kernels::Frames;
use warpfft_kernels::signal::OverlapAdd;

use super::run::Run;
use super::{Route, compile, load};
use crate::Result;
use crate::cuda::Function;
use crate::gpu::{Gpu, LoadedSchedule};
use crate::signal::{Synthesis, Tile};

pub(super) struct Inverse {
    synthesis: Synthesis,
    loaded: LoadedSchedule,
    overlap_add: Function,
}

impl Inverse {
    pub fn new(gpu: &'static Gpu, synthesis: &Synthesis) -> Result<Self> {
        let task = &synthesis.task;
        let kernel = OverlapAdd::kernel(
            task.precision,
            task.operation.is_complex().1,
            synthesis.segment(),
            synthesis.hop,
        );
        Ok(Self {
            synthesis: synthesis.clone(),
            loaded: load(gpu, task)?,
            overlap_add: compile(gpu, &kernel)?,
        })
    }
}

impl Route for Inverse {
    fn enqueue(&self, run: &mut Run, tile: Tile) -> Result<()> {
        let (Synthesis { task, hop }, layout) = (&self.synthesis, run.layout);
        let (segment, bins, [input, output]) =
            (self.synthesis.segment(), self.synthesis.bins(), layout.within(tile));
        // The room is that of a tile in the middle of a signal.
        let room = (tile.frames - 1 + layout.span / bins).min(layout.lengths[0] / bins);
        let (frame_count, launches) = (input.len() / bins, OverlapAdd::launches(segment, *hop));
        let frames = run.take(tile.channels * room * task.item_bytes().1);
        let weights =
            run.take(if launches > 1 { tile.size() * hop * task.precision.real_bytes() } else { 0 });
        run.transform(
            &self.loaded,
            [run.input(0, tile), frames],
            tile.channels * frame_count,
            &Frames::default(),
            layout.scale,
        )?;

        let origin = output.start + segment / 2 - input.start / bins * hop;
        let (window, channels, sample_count) = (run.constants, tile.channels, output.len());
        let first = OverlapAdd {
            frames,
            window,
            output: run.output(tile),
            weights,
            channels,
            frame_count,
            sample_count,
            origin,
            launch: 0,
        };
        // SAFETY: the frames and the weights were just taken for it, and the samples are the tile's.
        (0..launches).try_for_each(|launch| unsafe {
            run.launch(&self.overlap_add, OverlapAdd { launch, ..first }.arguments())
        })
    }

    fn parts(&self) -> (Vec<&LoadedSchedule>, Vec<&Function>) {
        (vec![&self.loaded], vec![&self.overlap_add])
    }
}

//! The inverse STFT: the spectra that contribute to a tile are transformed back, and then overlap-added.

use std::sync::Arc;

use warpfft_kernels::Frames;
use warpfft_kernels::signal::OverlapAdd;

use super::{KernelSequence, TileLauncher, load_transform};
use crate::Result;
use crate::backend::cuda::{Function, Gpu};
use crate::ops::fft::{DeviceItems, LoadedSchedule};
use crate::ops::signal::spectral::Synthesis;
use crate::plan::Part;

pub(super) struct SynthesisKernels {
    synthesis: Synthesis,
    transform: LoadedSchedule,
    overlap_add: Arc<Function>,
}

impl SynthesisKernels {
    pub fn new(gpu: &Gpu, synthesis: &Synthesis) -> Result<Self> {
        let problem = &synthesis.transform;
        let is_complex = problem.kind.is_complex().output;
        let kernel = OverlapAdd::kernel(problem.precision, is_complex, synthesis.segment(), synthesis.hop);
        Ok(Self {
            synthesis: synthesis.clone(),
            transform: load_transform(gpu, problem)?,
            overlap_add: Function::load(gpu, &kernel)?,
        })
    }
}

impl KernelSequence for SynthesisKernels {
    fn launch(&self, launcher: &mut TileLauncher, tile: Part) -> Result<()> {
        let Synthesis { transform: ref problem, hop } = self.synthesis;
        let segment = self.synthesis.segment();
        let bins = self.synthesis.bins();
        let layout = launcher.call.layout;
        let input = layout.input_range(tile);
        let output = layout.output_range(tile);
        let launches = OverlapAdd::launches(segment, hop);

        // A tile in the middle of a signal has more spectra than the first, whose scratch has to serve all.
        let max_spectra =
            tile.items * (tile.frames - 1 + layout.input.span / bins).min(layout.input.length / bins);
        launcher.reserve_for_transform(&self.transform, max_spectra);
        let frames = launcher.allocate(max_spectra * problem.item_bytes().output);
        let weights = launcher.allocate(if launches > 1 {
            tile.size() * hop * problem.precision.real_bytes()
        } else {
            0
        });

        let frame_count = input.len() / bins;
        let spectra =
            DeviceItems { input: launcher.input(0, tile), output: frames, count: tile.items * frame_count };
        let overlap_add = OverlapAdd {
            frames,
            window: launcher.call.constants,
            output: launcher.output(tile),
            weights,
            channels: tile.items,
            frame_count,
            sample_count: output.len(),
            origin: output.start + segment / 2 - input.start / bins * hop,
            launch: 0,
        };
        // SAFETY: the frames and the weights were just allocated, and the spectra and the samples are the tile's.
        unsafe {
            launcher.transform(&self.transform, spectra, &Frames::default())?;
            (0..launches).try_for_each(|launch| {
                launcher.launch(&self.overlap_add, OverlapAdd { launch, ..overlap_add }.arguments())
            })
        }
    }

    fn schedules(&self) -> Vec<&LoadedSchedule> {
        vec![&self.transform]
    }

    fn functions(&self) -> Vec<&Arc<Function>> {
        vec![&self.overlap_add]
    }
}

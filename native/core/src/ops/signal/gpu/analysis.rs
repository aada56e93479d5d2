//! The spectra of frames, in one kernel where a frame fits a block, and the reductions that average them.

use std::sync::Arc;

use warpfft_kernels::ir::Kernel;
use warpfft_kernels::signal::{Coherence, Cross, Detrending, FrameSums, Strided, Sum};
use warpfft_kernels::{Frames, Framing, Fusion, InOut, Problem, View, planner};

use super::{KernelSequence, TileLauncher, load_transform};
use crate::Result;
use crate::backend::cuda::{Function, Gpu};
use crate::ops::fft::{DeviceItems, LoadedSchedule};
use crate::ops::signal::problem::Algorithm;
use crate::ops::signal::spectral::{Analysis, Average, TRANSFER_INDEX};
use crate::plan::{Layout, Part};

/// With fewer frames in a channel, a block that sums its own frames would be mostly idle.
const MIN_FRAMES_TO_SUM_IN_BLOCK: usize = 32;

/// The ways in which the kernel of one analysis can differ from call to call. Other algorithms have only the default.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    /// Whether the kernel checks the position of each sample, so that frames may pass the ends or start anywhere.
    is_clipped: bool,
    /// Whether each block sums the powers of its frames.
    is_summed: bool,
}

impl Variant {
    pub const COUNT: usize = 4;

    pub fn of(algorithm: &Algorithm, layout: &Layout, channels: usize) -> Self {
        let Algorithm::Analysis(analysis) = algorithm else { return Self::default() };
        let has_misaligned_channels = channels > 1
            && !layout.arrays[0].length.is_multiple_of(2)
            && !analysis.transform.kind.is_complex().input;
        Self {
            is_clipped: analysis.is_padded || has_misaligned_channels,
            is_summed: analysis.average == Some(Average::Power)
                && layout.frames >= MIN_FRAMES_TO_SUM_IN_BLOCK,
        }
    }

    pub fn index(self) -> usize {
        2 * usize::from(self.is_clipped) + usize::from(self.is_summed)
    }
}

pub(super) struct AnalysisKernels {
    analysis: Analysis,
    transform: LoadedSchedule,
    /// The first level of each frame's sum, if its mean has to be found before a transform of several passes.
    deviations: Option<Arc<Function>>,
    sum: Option<Arc<Function>>,
    /// From two signals' spectra to sums of their products, or to the partial results of coherence.
    cross: Option<Arc<Function>>,
    /// Merges the partial results of coherence.
    coherence: Option<Arc<Function>>,
}

/// Rows of sums over some frames each, which are still to be added up.
struct PartialSums {
    address: u64,
    rows_per_channel: usize,
}

impl AnalysisKernels {
    pub fn new(gpu: &Gpu, analysis: &Analysis, variant: Variant) -> Result<Self> {
        let framing =
            InOut::new(if variant.is_clipped { Framing::Clipped } else { Framing::Inside }, Framing::None);
        let framed = |sums, is_summed| Problem {
            input: View { distance: analysis.hop, ..analysis.transform.input.clone() },
            fusion: Fusion { framing, is_summed, ..analysis.steps.fusion(&analysis.transform, sums) },
            ..analysis.transform.clone()
        };
        let summing_choices: &[bool] = if variant.is_summed { &[true, false] } else { &[false] };
        let preferred = (summing_choices.iter())
            .map(|&is_summed| framed(FrameSums::InBlock, is_summed))
            .find(|problem| planner::is_possible(problem, &gpu.limits));
        // The last candidate is impossible only if it sums a frame for its mean, and the frame fits no block.
        let needs_means = preferred.is_none();
        let problem = preferred.unwrap_or_else(|| framed(FrameSums::Stored, false));
        let transform = load_transform(gpu, &problem)?;

        let precision = problem.precision;
        let is_quotient = analysis.average.is_some_and(Average::is_quotient);
        let load_if = |is_needed: bool, generate: &dyn Fn() -> Kernel| {
            is_needed.then(|| Function::load(gpu, &generate())).transpose()
        };
        let detrending = Detrending { segment: analysis.segment() };
        let parts = problem.element_bytes().input / precision.real_bytes();
        let cross =
            || if is_quotient { Coherence::first_kernel(precision) } else { Cross::kernel(analysis.line()) };
        Ok(Self {
            deviations: load_if(needs_means, &|| Sum::deviations_kernel(precision, detrending, parts))?,
            sum: load_if(needs_means || (analysis.average.is_some() && !is_quotient), &|| {
                Sum::kernel(precision)
            })?,
            cross: load_if(analysis.input_count() == 2, &cross)?,
            coherence: load_if(is_quotient, &|| Coherence::kernel(precision))?,
            analysis: analysis.clone(),
            transform,
        })
    }

    fn real_bytes(&self) -> usize {
        self.analysis.transform.precision.real_bytes()
    }

    fn sum(&self) -> &Function {
        self.sum.as_ref().expect("an analysis that sums has compiled the kernel")
    }

    /// The count of rows that the transform writes for each channel of `tile`.
    fn rows_per_channel(&self, tile: Part) -> usize {
        tile.frames.div_ceil(self.transform.schedule.summed_items())
    }

    /// Transforms the frames of `tile` in the input with that index.
    ///
    /// # Safety
    /// `output` holds [`Self::rows_per_channel`] rows for each channel.
    unsafe fn transform_frames(
        &self,
        launcher: &mut TileLauncher,
        input: usize,
        tile: Part,
        output: u64,
    ) -> Result<()> {
        let input = launcher.first_frame(input, tile);
        let slots = self.rows_per_channel(tile) * self.transform.schedule.summed_items();
        let frames = Frames { slots, ..launcher.frames(tile) };
        if let Some(deviations) = &self.deviations {
            let sample_bytes = launcher.call.layout.input.element_bytes;
            let parts = sample_bytes / self.real_bytes();
            launcher.steps.sums = launcher.allocate(tile.size() * sample_bytes);
            let sum = Sum {
                input,
                output: launcher.steps.sums,
                carry: None,
                channels: Strided { count: tile.items, stride: frames.pitches.input * parts },
                runs: Strided { count: tile.frames, stride: self.analysis.hop * parts },
                length: self.analysis.segment() * parts,
                width: parts,
                signal_start: frames.lead * parts,
                signal_end: frames.limits.input * parts,
            };
            // SAFETY: the sum reads the tile's frames, and writes what was just allocated.
            unsafe { self.reduce(launcher, sum, deviations) }?;
        }
        // SAFETY: the frames are the tile's, and the caller vouches for the output.
        unsafe {
            launcher.transform(
                &self.transform,
                DeviceItems { input, output, count: tile.items * slots },
                &frames,
            )
        }
    }

    /// Does a sum of any length, in as many levels as that takes. `first_level` is the kernel of the first.
    ///
    /// # Safety
    /// The arrays of `whole` are the tile's, or its allocations.
    unsafe fn reduce(&self, launcher: &mut TileLauncher, whole: Sum, first_level: &Function) -> Result<()> {
        let runs = whole.channels.count * whole.runs.count;
        let mut function = first_level;
        let mut level = whole;
        loop {
            let width = whole.width * (level.length / whole.width).div_ceil(Sum::FAN_IN);
            if width == whole.width {
                // SAFETY: the caller vouches for the ends of the sum, and each level's results were allocated for it.
                return unsafe { launcher.launch(function, level.arguments()) };
            }
            let output = launcher.allocate(runs * width * self.real_bytes());
            // SAFETY: as above.
            unsafe { launcher.launch(function, Sum { output, carry: None, width, ..level }.arguments()) }?;
            level =
                Sum { carry: whole.carry, ..Sum::of_rows(output, whole.output, runs, width, whole.width) };
            function = self.sum();
        }
    }

    /// Merges the partial results of a coherence, in as many levels as that takes.
    ///
    /// # Safety
    /// The arrays of `whole` are the tile's, or its allocations.
    unsafe fn merge(
        &self,
        launcher: &mut TileLauncher,
        function: &Function,
        mut whole: Coherence,
    ) -> Result<()> {
        loop {
            let width = whole.width * (whole.length / whole.width).div_ceil(Cross::FAN_IN);
            if width == whole.width {
                // SAFETY: the caller vouches for the ends of the merge, and each level's results were allocated for it.
                return unsafe { launcher.launch(function, whole.arguments()) };
            }
            let output = launcher.allocate(whole.channels * width * Coherence::NUMBERS * self.real_bytes());
            let level = Coherence { output, carry: None, width, is_last: false, ..whole };
            // SAFETY: as above.
            unsafe { launcher.launch(function, level.arguments()) }?;
            whole = Coherence { input: output, length: width, ..whole };
        }
    }

    fn partial_sums(&self, launcher: &mut TileLauncher, tile: Part, row_bytes: usize) -> Result<PartialSums> {
        let Some(cross) = &self.cross else {
            let rows_per_channel = self.rows_per_channel(tile);
            let address = launcher.allocate(tile.items * rows_per_channel * row_bytes);
            // SAFETY: the rows were just allocated.
            unsafe { self.transform_frames(launcher, 0, tile, address) }?;
            return Ok(PartialSums { address, rows_per_channel });
        };
        let bins = self.analysis.line().bins();
        let rows_per_channel = tile.frames.div_ceil(Cross::FAN_IN);
        let is_x_shared = self.analysis.average == Some(Average::Transfer);
        let x_tile = if is_x_shared { Part { items: 1, ..tile } } else { tile };
        let [x, y] = [x_tile, tile]
            .map(|tile| launcher.allocate(tile.size() * self.analysis.transform.item_bytes().output));
        let [x_input, y_input] = self.analysis.input_indices();
        let output = launcher.allocate(tile.items * rows_per_channel * row_bytes);
        let products = Cross {
            x,
            y,
            output,
            is_x_shared,
            channels: tile.items,
            length: tile.frames * bins,
            width: rows_per_channel * bins,
        };
        // SAFETY: all three arrays were just allocated.
        unsafe {
            self.transform_frames(launcher, x_input, x_tile, x)?;
            self.transform_frames(launcher, y_input, tile, y)?;
            launcher.launch(cross, products.arguments())?;
        }
        Ok(PartialSums { address: output, rows_per_channel })
    }
}

impl KernelSequence for AnalysisKernels {
    fn launch(&self, launcher: &mut TileLauncher, tile: Part) -> Result<()> {
        let Some(average) = self.analysis.average else {
            // SAFETY: the destination has a row for each frame.
            return unsafe { self.transform_frames(launcher, 0, tile, launcher.output(tile)) };
        };
        let channels = tile.items;
        let bins = self.analysis.line().bins();
        let width = bins * average.sums_per_bin();
        // The totals are the first allocation, so they last from one tile of a channel to the next.
        let totals = launcher.allocate(channels * width * self.real_bytes());
        let PartialSums { address: input, rows_per_channel: rows } =
            self.partial_sums(launcher, tile, width * self.real_bytes())?;
        let is_last = tile.first_frame + tile.frames == launcher.call.layout.frames;
        let output = if is_last { launcher.output(tile) } else { totals };
        let carry = (tile.first_frame > 0).then_some(totals);
        // SAFETY: each array is the tile's destination, or was just allocated.
        unsafe {
            if let Some(function) = &self.coherence {
                let transfer =
                    (average == Average::Transfer).then(|| launcher.output_in(TRANSFER_INDEX, tile));
                let whole = Coherence {
                    input,
                    output,
                    transfer,
                    carry,
                    channels,
                    length: rows * bins,
                    width: bins,
                    is_last,
                };
                self.merge(launcher, function, whole)
            } else {
                self.reduce(
                    launcher,
                    Sum { carry, ..Sum::of_rows(input, output, channels, rows * width, width) },
                    self.sum(),
                )
            }
        }
    }

    fn schedules(&self) -> Vec<&LoadedSchedule> {
        vec![&self.transform]
    }

    fn functions(&self) -> Vec<&Arc<Function>> {
        [&self.deviations, &self.sum, &self.cross, &self.coherence].into_iter().flatten().collect()
    }
}

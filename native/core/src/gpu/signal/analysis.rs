//! The spectra of frames in one kernel, where a frame fits a block, and the sums that average them.

use warpfft_kernels::signal::{Coherence, Cross, Sum};
use warpfft_kernels::{Detrending, Frames, Framing, Fusion, Task, View, planner};

use super::run::Run;
use super::{Route, compile, load};
use crate::Result;
use crate::cuda::Function;
use crate::gpu::{Gpu, LoadedSchedule};
use crate::signal::{Analysis, Average, FrameLayout, Tile};

/// With fewer frames in a channel, a block that sums its own would be mostly idle.
const MIN_SUMMED: usize = 32;

/// The ways in which the kernel of one analysis can differ from call to call.
#[derive(Clone, Copy, Default)]
pub(super) struct Variant {
    /// It reads one sample at a time and checks each, so that frames may pass the ends or start anywhere.
    is_clipped: bool,
    is_summed: bool,
}

impl Variant {
    pub fn of(analysis: &Analysis, layout: &FrameLayout, channels: usize) -> Self {
        let is_uneven =
            channels > 1 && !layout.lengths[0].is_multiple_of(2) && !analysis.task.operation.is_complex().0;
        Self {
            is_clipped: analysis.is_padded || is_uneven,
            is_summed: analysis.average == Some(Average::Power) && layout.frames >= MIN_SUMMED,
        }
    }

    pub fn number(self) -> usize {
        2 * usize::from(self.is_clipped) + usize::from(self.is_summed)
    }
}

pub(super) struct Spectra {
    analysis: Analysis,
    loaded: LoadedSchedule,
    /// The first level of each frame's sum, if its mean has to be found before its passes.
    deviations: Option<Function>,
    sum: Option<Function>,
    /// From two signals' spectra to sums of their products, or to the partial results of coherence.
    cross: Option<Function>,
    /// Merges those partial results.
    coherence: Option<Function>,
}

impl Spectra {
    pub fn new(gpu: &'static Gpu, analysis: &Analysis, variant: Variant) -> Result<Self> {
        let framing = [if variant.is_clipped { Framing::Clipped } else { Framing::Inside }, Framing::None];
        let input = View { distance: analysis.hop, ..analysis.task.input.clone() };
        let mut task = Task {
            input,
            fusion: Fusion { framing, is_summed: variant.is_summed, ..analysis.fusion },
            ..analysis.task.clone()
        };
        task.fusion.is_summed &= planner::is_possible(&task, &gpu.limits);
        let (loaded, line) = (load(gpu, &task)?, analysis.line());
        let needs_means = analysis.fusion.is_detrended && loaded.steps.len() > 1;
        let is_coherence = analysis.average == Some(Average::Coherence);
        let helper =
            |is_needed: bool, kernel: &dyn Fn() -> _| is_needed.then(|| compile(gpu, &kernel())).transpose();
        let (detrending, parts) = (
            Detrending { segment: analysis.segment() },
            task.element_bytes().0 / line.precision.real_bytes(),
        );
        let cross =
            || if is_coherence { Coherence::first_kernel(line.precision) } else { Cross::kernel(line) };
        Ok(Self {
            deviations: helper(needs_means, &|| Sum::deviations_kernel(line.precision, detrending, parts))?,
            sum: helper(needs_means || (analysis.average.is_some() && !is_coherence), &|| {
                Sum::kernel(line.precision)
            })?,
            cross: helper(analysis.is_paired(), &cross)?,
            coherence: helper(is_coherence, &|| Coherence::kernel(line.precision))?,
            analysis: analysis.clone(),
            loaded,
        })
    }

    fn real_bytes(&self) -> usize {
        self.analysis.task.precision.real_bytes()
    }

    /// The rows that a channel's frames leave.
    fn rows(&self, tile: Tile) -> usize {
        tile.frames.div_ceil(self.loaded.schedule.summed_items())
    }

    fn transform(&self, run: &mut Run, input: usize, tile: Tile, output: u64) -> Result<()> {
        let (start, slots) =
            (run.first_frame(input, tile), self.rows(tile) * self.loaded.schedule.summed_items());
        let mut frames = Frames { slots, ..run.frames(tile) };
        if let Some(deviations) = &self.deviations {
            let parts = run.layout.bytes[0] / self.real_bytes();
            frames.sums = run.take(tile.size() * run.layout.bytes[0]);
            let (channels, runs) =
                ((tile.channels, frames.pitches[0] * parts), (tile.frames, self.analysis.hop * parts));
            let (length, signal) =
                (self.analysis.segment() * parts, (frames.lead * parts, frames.limits[0] * parts));
            let sum = Sum {
                input: start,
                output: frames.sums,
                carry: None,
                channels,
                runs,
                length,
                width: parts,
                signal,
            };
            self.add_up(run, sum, deviations)?;
        }
        run.transform(&self.loaded, [start, output], tile.channels * slots, &frames, run.layout.scale)
    }

    /// Does a sum of any length, in as many levels as that takes. `first` is the kernel of the first level.
    fn add_up(&self, run: &mut Run, whole: Sum, first: &Function) -> Result<()> {
        let (mut function, runs, mut level) = (first, whole.channels.0 * whole.runs.0, whole);
        loop {
            let width = whole.width * (level.length / whole.width).div_ceil(Sum::FAN);
            if width == whole.width {
                // SAFETY: the caller's sum lies in the call's memory, and each level's results were taken for it.
                return unsafe { run.launch(function, level.arguments()) };
            }
            let output = run.take(runs * width * self.real_bytes());
            // SAFETY: as above.
            unsafe { run.launch(function, Sum { output, carry: None, width, ..level }.arguments()) }?;
            level =
                Sum { carry: whole.carry, ..Sum::of_rows(output, whole.output, runs, width, whole.width) };
            function = self.sum();
        }
    }

    fn sum(&self) -> &Function {
        self.sum.as_ref().expect("an analysis that sums has compiled the kernel")
    }

    /// Merges the partial results of a coherence, in as many levels as that takes.
    fn merge(&self, run: &mut Run, function: &Function, mut whole: Coherence) -> Result<()> {
        loop {
            let width = whole.width * (whole.length / whole.width).div_ceil(Cross::FAN);
            if width == whole.width {
                // SAFETY: the caller's arrays lie in the call's memory, and each level's results were taken for it.
                return unsafe { run.launch(function, whole.arguments()) };
            }
            let output = run.take(whole.channels * width * Coherence::NUMBERS * self.real_bytes());
            let level = Coherence { output, carry: None, width, is_last: false, ..whole };
            // SAFETY: as above.
            unsafe { run.launch(function, level.arguments()) }?;
            whole = Coherence { input: output, length: width, ..whole };
        }
    }

    /// The address of a tile's rows of sums, and their count for each channel.
    fn partial_sums(&self, run: &mut Run, tile: Tile, row_bytes: usize) -> Result<(u64, usize)> {
        let Some(cross) = &self.cross else {
            let output = run.take(tile.channels * self.rows(tile) * row_bytes);
            return self.transform(run, 0, tile, output).map(|()| (output, self.rows(tile)));
        };
        let (bins, rows) = (self.analysis.line().bins(), tile.frames.div_ceil(Cross::FAN));
        let spectra = [(); 2].map(|()| run.take(tile.size() * self.analysis.task.item_bytes().1));
        [0, 1].into_iter().try_for_each(|input| self.transform(run, input, tile, spectra[input]))?;
        let output = run.take(tile.channels * rows * row_bytes);
        let products = Cross {
            spectra,
            output,
            channels: tile.channels,
            length: tile.frames * bins,
            width: rows * bins,
        };
        // SAFETY: all three arrays were just taken for it.
        unsafe { run.launch(cross, products.arguments()) }.map(|()| (output, rows))
    }
}

impl Route for Spectra {
    fn enqueue(&self, run: &mut Run, tile: Tile) -> Result<()> {
        let Some(average) = self.analysis.average else {
            return self.transform(run, 0, tile, run.output(tile));
        };
        let (bins, is_last) = (self.analysis.line().bins(), tile.frame + tile.frames == run.layout.frames);
        let width = bins * average.sums();
        let totals = run.take(tile.channels * width * self.real_bytes());
        let (input, rows) = self.partial_sums(run, tile, width * self.real_bytes())?;
        let output = if is_last { run.output(tile) } else { totals };
        let (carry, channels) = ((tile.frame > 0).then_some(totals), tile.channels);
        match &self.coherence {
            Some(function) => {
                let whole =
                    Coherence { input, output, carry, channels, length: rows * bins, width: bins, is_last };
                self.merge(run, function, whole)
            }
            None => self.add_up(
                run,
                Sum { carry, ..Sum::of_rows(input, output, channels, rows * width, width) },
                self.sum(),
            ),
        }
    }

    fn parts(&self) -> (Vec<&LoadedSchedule>, Vec<&Function>) {
        (
            vec![&self.loaded],
            [&self.deviations, &self.sum, &self.cross, &self.coherence].into_iter().flatten().collect(),
        )
    }
}

//! The spectra of frames, and their averages.

use std::iter::repeat_n;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use smallvec::SmallVec;
use warpfft_kernels::signal::{BinFormat, Detrending, headroom};

use super::{SignalRun, frames_per_tile, levels};
use crate::Result;
use crate::backend::cpu::{Number, largest_magnitude, number, parallel_for_each, unit_scale};
use crate::ops::fft::CpuTransform;
use crate::ops::signal::spectral::{Analysis, Average, TRANSFER_INDEX};
use crate::plan::Part;

/// An average adds its frames in groups of this many bytes, and then the groups in order. So its result is the same on
/// any count of threads.
const GROUP_BYTES: usize = 1 << 20;

/// The count of groups for each thread whose sums are held at once.
const GROUPS_PER_THREAD: usize = 8;

/// The most bytes of sums that are held at once.
const MAX_SUM_BYTES: usize = 256 << 20;

/// The most responses of a transfer function that share one transform of the reference.
const MAX_RESPONSES_TOGETHER: usize = 8;

struct AnalysisRun<'a> {
    run: &'a SignalRun<'a>,
    analysis: &'a Analysis,
    transform: &'a CpuTransform,
}

/// One channel of one of the call's inputs, and the factor on its bins.
#[derive(Clone, Copy)]
struct Input {
    index: usize,
    channel: usize,
    scale: f64,
}

pub(super) fn run<T: Number>(run: &SignalRun, analysis: &Analysis, transform: &CpuTransform) -> Result<()> {
    let this = AnalysisRun { run, analysis, transform };
    let threads = run.useful_threads(transform.item_bytes.sum());
    let Some(average) = analysis.average else {
        return run.for_each_tile(frames_per_tile(transform), threads, |tile| this.write_spectra::<T>(tile));
    };
    let channel_threads = if run.part.items >= threads { threads } else { 1 };
    let channels_together = match average {
        Average::Transfer => run.part.items.div_ceil(channel_threads).min(MAX_RESPONSES_TOGETHER),
        _ => 1,
    };
    run.for_each_tile(channels_together * run.layout.frames, channel_threads, |channels| {
        this.write_averages::<T>(average, channels, threads / channel_threads)
    })
}

impl AnalysisRun<'_> {
    fn write_spectra<T: Number>(&self, tile: Part) -> Result<()> {
        let Self { run, analysis, transform } = *self;
        let bin_format = analysis.steps.bin_format;
        // Decibels add the factor as a level, since a scaled bin could overflow.
        let input = Input {
            index: 0,
            channel: tile.first_item,
            scale: if bin_format == BinFormat::Decibels { 1.0 } else { run.scale },
        };
        let bytes = transform.item_bytes.map(|bytes| frames_per_tile(transform) * bytes);
        // SAFETY: each tile is given to one task.
        let results = unsafe { run.results::<T>(tile) };
        if bin_format == BinFormat::Complex {
            return run.with_buffers([bytes.input], |[rows]| {
                self.transform_frames::<T>(input, tile, rows, cast_slice_mut(results)).map(drop)
            });
        }
        run.with_buffers([bytes.input, bytes.output], |[rows, spectra]| {
            let spectra = self.transform_frames::<T>(input, tile, rows, spectra)?;
            let bin_count = analysis.line().bins();
            for (results, bins) in results.chunks_exact_mut(bin_count).zip(spectra.chunks_exact(bin_count)) {
                levels::write(analysis, bins, run.scale, results);
            }
            Ok(())
        })
    }

    /// Returns the bins of a tile's frames, from the channel of `input` on, which it writes to the start of `spectra`.
    /// `rows` is scratch.
    fn transform_frames<'a, T: Number>(
        &self,
        input: Input,
        tile: Part,
        rows: &mut [u8],
        spectra: &'a mut [u8],
    ) -> Result<&'a [Complex<T>]> {
        let Self { run, analysis, transform } = *self;
        let frame_bytes = transform.item_bytes;
        let rows = cast_slice_mut::<_, T>(&mut rows[..tile.size() * frame_bytes.input]);
        let spectra = &mut spectra[..tile.size() * frame_bytes.output];
        run.gather(input.index, Part { first_item: input.channel, ..tile }, rows);
        let apply_window = if analysis.transform.kind.is_complex().input {
            apply_window::<T, 2>
        } else {
            apply_window::<T, 1>
        };
        for row in rows.chunks_exact_mut(frame_bytes.input / size_of::<T>()) {
            apply_window(row, run.constants(), analysis.steps.is_detrended);
        }
        transform.run_slices(rows, spectra, input.scale, run.with_threads(1))?;
        Ok(cast_slice(spectra))
    }

    /// Writes the averages of `channels`, which are one unless they share their signal X.
    fn write_averages<T: Number>(&self, average: Average, channels: Part, threads: usize) -> Result<()> {
        let Self { run, analysis, transform } = *self;
        let channel_sums = analysis.line().bins() * average.sums_per_bin();
        let sum_count = channels.items * channel_sums;
        let sum_bytes = sum_count * size_of::<f64>();
        let frames = Part { items: 1, ..channels };
        let group_frames = (GROUP_BYTES / transform.item_bytes.sum()).max(1);
        let groups = frames.subpart_count(group_frames);
        let wanted_groups =
            if threads == 1 { 1 } else { (GROUPS_PER_THREAD * threads).min(MAX_SUM_BYTES / sum_bytes) };
        let held_groups = wanted_groups.clamp(1, groups);
        // For a quotient, each signal is scaled to where its power is within range. Samples after the last frame do not
        // count, and a converted copy does not even have them.
        let framed_numbers =
            run.layout.input_range(frames).end * run.layout.input.element_bytes / size_of::<T>();
        let input = |index, channel| {
            let largest = || {
                largest_magnitude(
                    &run.channels::<T>(index, Part { first_item: channel, ..frames })[..framed_numbers],
                )
            };
            Input {
                index,
                channel,
                scale: if average.is_quotient() { unit_scale(largest()).into() } else { run.scale },
            }
        };
        let [x_index, y_index] = analysis.input_indices();
        let x = input(x_index, if average == Average::Transfer { 0 } else { channels.first_item });
        let y_channels = (channels.first_item..).take(channels.items * (analysis.input_count() - 1));
        let ys = SmallVec::<[_; MAX_RESPONSES_TOGETHER]>::from_iter(
            y_channels.map(|channel| input(y_index, channel)),
        );

        run.with_buffers([sum_bytes, held_groups * sum_bytes], |buffers| {
            let [totals, sums] = buffers.map(cast_slice_mut::<_, f64>);
            totals.fill(0.0);
            for first in (0..groups).step_by(held_groups) {
                let count = held_groups.min(groups - first);
                parallel_for_each(
                    (first..first + count).zip(sums.chunks_exact_mut(sum_count)),
                    threads,
                    |(group, sums)| self.sum_frames::<T>(x, &ys, frames.subpart(group_frames, group), sums),
                )?;
                for sums in sums.chunks_exact(sum_count).take(count) {
                    totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
                }
            }
            for bin in levels::halved_bins(analysis) {
                totals[bin * average.sums_per_bin()..][..average.sums_per_bin()]
                    .iter_mut()
                    .for_each(|total| *total *= 0.5);
            }

            // SAFETY: each channel is given to one task.
            let results = unsafe { run.results::<T>(channels) }.iter_mut();
            if !average.is_quotient() {
                results.zip(totals).for_each(|(result, total)| *result = number(*total));
                return Ok(());
            }
            let (bins, _) = totals.as_chunks();
            for (result, [re, im, x_power, y_power]) in results.zip(bins) {
                *result = number(re / x_power * (re / y_power) + im / x_power * (im / y_power));
            }
            if average == Average::Transfer {
                // SAFETY: as above.
                let transfer = unsafe { run.results_in::<[T; 2]>(TRANSFER_INDEX, channels) };
                let gains = ys.iter().flat_map(|y| repeat_n(x.scale / y.scale, analysis.line().bins()));
                for ((result, &[re, im, x_power, _]), gain) in transfer.iter_mut().zip(bins).zip(gains) {
                    *result = [re, im].map(|part| number(part / x_power * gain));
                }
            }
            Ok(())
        })
    }

    /// Sets `sums` to the sums over the frames of `group`, in the order of [`Average::sums_per_bin`]. They are those of
    /// X with each of `ys` in turn or, if there is none, the powers of X.
    fn sum_frames<T: Number>(&self, x: Input, ys: &[Input], group: Part, sums: &mut [f64]) -> Result<()> {
        let bin_count = self.analysis.line().bins();
        let max_frames = frames_per_tile(self.transform);
        let bytes = self.transform.item_bytes.map(|bytes| max_frames * bytes);
        let widen = |bin: &Complex<T>| Complex::<f64>::new(bin.re.into(), bin.im.into());
        sums.fill(0.0);
        self.run.with_buffers(
            [bytes.input, bytes.output, if ys.is_empty() { 0 } else { bytes.output }],
            |[rows, x_spectra, y_spectra]| {
                for tile in group.subparts(max_frames) {
                    let x_frames =
                        self.transform_frames::<T>(x, tile, rows, x_spectra)?.chunks_exact(bin_count);
                    if ys.is_empty() {
                        x_frames.for_each(|bins| {
                            sums.iter_mut().zip(bins).for_each(|(sum, bin)| *sum += widen(bin).norm_sqr())
                        });
                        continue;
                    }
                    for (&y, sums) in ys.iter().zip(sums.chunks_exact_mut(sums.len() / ys.len())) {
                        let y_frames =
                            self.transform_frames::<T>(y, tile, rows, y_spectra)?.chunks_exact(bin_count);
                        for (x_bins, y_bins) in x_frames.clone().zip(y_frames) {
                            let pairs = x_bins.iter().map(widen).zip(y_bins.iter().map(widen));
                            for (sums, (x, y)) in sums.chunks_exact_mut(sums.len() / bin_count).zip(pairs) {
                                let cross = x.conj() * y;
                                let terms = [cross.re, cross.im, x.norm_sqr(), y.norm_sqr()];
                                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                            }
                        }
                    }
                    // The reference's transform has counted as the progress of only one channel.
                    self.run.context.advance((ys.len() - 1) * tile.frames);
                }
                Ok(())
            },
        )
    }
}

/// Subtracts the mean as [`Detrending`] describes, if asked, and multiplies by the window. A sample has `PARTS`
/// numbers.
fn apply_window<T: Number, const PARTS: usize>(row: &mut [T], window: &[T], is_detrended: bool) {
    // Independent running sums let the compiler use vectors.
    const LANES: usize = 8;
    let mut mean = [T::zero(); PARTS];
    if is_detrended {
        let positions = Detrending { segment: window.len() }.reference_positions();
        let factor = number(headroom(window.len()));
        let references: [T; LANES] = std::array::from_fn(|lane| {
            let [a, b, c] = positions.map(|sample| row[sample * PARTS + lane % PARTS]);
            let median = a.min(b).max(a.max(b).min(c));
            median * factor
        });
        let mut sums = [0.0; LANES];
        let mut subtract_and_add = |values: &mut [T]| {
            for ((value, sum), &reference) in values.iter_mut().zip(&mut sums).zip(&references) {
                *value = *value * factor - reference;
                *sum += (*value).into();
            }
        };
        let (whole, rest) = row.as_chunks_mut::<LANES>();
        whole.iter_mut().for_each(|values| subtract_and_add(values));
        subtract_and_add(rest);
        mean = std::array::from_fn(|part| {
            number(sums[part..].iter().step_by(PARTS).sum::<f64>() / window.len() as f64)
        });
    }
    let (samples, _) = row.as_chunks_mut::<PARTS>();
    for (sample, &weight) in samples.iter_mut().zip(window) {
        *sample = std::array::from_fn(|part| (sample[part] - mean[part]) * weight);
    }
}

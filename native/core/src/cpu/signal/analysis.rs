//! The spectra of frames, and their averages.

use std::sync::Mutex;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use warpfft_kernels::Reading;

use super::{Run, batch};
use crate::Result;
use crate::cpu::{Number, number};
use crate::signal::{Analysis, Average, Tile};
use crate::threads::{lock, side_by_side};

/// An average adds its frames in groups of this many bytes, and then the groups in order. So its result is the same
/// on any count of threads.
const GROUP_BYTES: usize = 1 << 20;

/// The groups for each thread whose sums are held at once, and the most bytes of those.
const GROUPS_PER_THREAD: usize = 8;
const MOST_SUM_BYTES: usize = 256 << 20;

pub(super) fn run<T: Number>(run: &Run, analysis: &Analysis) -> Result<()> {
    let (rows, spectra) = analysis.task.item_bytes();
    let threads = run.threads(rows + spectra);
    if let Some(average) = analysis.average {
        let (outer, inner) = if run.call.items >= threads { (threads, 1) } else { (1, threads) };
        return run.each_tile(run.course.frames, outer, |channel| {
            average_of::<T>(run, analysis, average, channel, inner)
        });
    }
    let most = batch(rows + spectra);
    run.each_tile(most, threads, |tile| {
        // SAFETY: each tile is given out once.
        let results = unsafe { run.results::<T>(tile) };
        if analysis.fusion.reading == Reading::Complex {
            return run.with_rooms([most * rows], |[rows]| {
                spectra_of::<T>(run, analysis, (0, tile), rows, cast_slice_mut(results)).map(drop)
            });
        }
        run.with_rooms([most * rows, most * spectra], |[rows, spectra]| {
            let (bins, count) =
                (spectra_of::<T>(run, analysis, (0, tile), rows, spectra)?, analysis.line().bins());
            results
                .chunks_exact_mut(count)
                .zip(bins.chunks_exact(count))
                .for_each(|(levels, bins)| read(analysis, bins, levels));
            Ok(())
        })
    })
}

/// The bins of a tile of one input, at the start of `spectra`.
fn spectra_of<'a, T: Number>(
    run: &Run,
    analysis: &Analysis,
    (input, tile): (usize, Tile),
    rows: &mut [u8],
    spectra: &'a mut [u8],
) -> Result<&'a [Complex<T>]> {
    let (bytes, window) = (analysis.task.item_bytes(), cast_slice::<_, T>(run.constants));
    let (rows, spectra) =
        (cast_slice_mut::<_, T>(&mut rows[..tile.size() * bytes.0]), &mut spectra[..tile.size() * bytes.1]);
    run.gather(input, tile, rows);
    let taper = if analysis.task.operation.is_complex().0 { taper::<T, 2> } else { taper::<T, 1> };
    rows.chunks_exact_mut(bytes.0 / size_of::<T>())
        .for_each(|row| taper(row, window, analysis.fusion.is_detrended));
    run.transform(&analysis.task, rows, spectra, run.course.scale, 1)?;
    Ok(cast_slice(spectra))
}

/// Takes the mean from samples of `PARTS` numbers, if asked, and multiplies them by the window.
fn taper<T: Number, const PARTS: usize>(row: &mut [T], window: &[T], is_detrended: bool) {
    let mut sums = [0.0; 8];
    if is_detrended {
        let (whole, rest) = row.as_chunks::<8>();
        let mut add =
            |values: &[T]| sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += value.into());
        whole.iter().for_each(|values| add(values));
        add(rest);
    }
    let mean: [T; PARTS] = std::array::from_fn(|part| {
        number(sums[part..].iter().step_by(PARTS).sum::<f64>() / window.len() as f64)
    });
    for (sample, &weight) in row.as_chunks_mut::<PARTS>().0.iter_mut().zip(window) {
        *sample = std::array::from_fn(|part| (sample[part] - mean[part]) * weight);
    }
}

/// The bins whose levels are halved.
fn ends(analysis: &Analysis) -> impl Iterator<Item = usize> {
    let length = analysis.line().length;
    [Some(0), length.is_multiple_of(2).then_some(length / 2)]
        .into_iter()
        .flatten()
        .filter(|_| analysis.fusion.halves_ends)
}

fn read<T: Number>(analysis: &Analysis, bins: &[Complex<T>], levels: &mut [T]) {
    levels.iter_mut().zip(bins).for_each(|(level, bin)| *level = bin.norm_sqr());
    if analysis.fusion.reading == Reading::Magnitude {
        levels.iter_mut().for_each(|level| *level = level.sqrt());
    }
    ends(analysis).for_each(|bin| levels[bin] = levels[bin] * number(0.5));
    if analysis.fusion.reading == Reading::Decibels {
        levels
            .iter_mut()
            .for_each(|level| *level = number::<T>(10.0) * (*level + T::min_positive_value()).log10());
    }
}

fn average_of<T: Number>(
    run: &Run,
    analysis: &Analysis,
    average: Average,
    channel: Tile,
    threads: usize,
) -> Result<()> {
    let (bytes, width) = (analysis.task.item_bytes(), analysis.line().bins() * average.sums());
    let (group, sum_bytes) = ((GROUP_BYTES / (bytes.0 + bytes.1)).max(1), width * size_of::<f64>());
    let held =
        if threads == 1 { 1 } else { (GROUPS_PER_THREAD * threads).min(MOST_SUM_BYTES / sum_bytes).max(1) };
    let (groups, held) = (channel.parts(group), held.min(channel.parts(group)));
    run.with_rooms([sum_bytes, held * sum_bytes], |rooms| {
        let [totals, sums] = rooms.map(cast_slice_mut::<_, f64>);
        totals.fill(0.0);
        for first in (0..groups).step_by(held) {
            let count = held.min(groups - first);
            let open = Mutex::new((first..first + count).zip(sums.chunks_exact_mut(width)));
            let claims = || std::iter::from_fn(|| lock(&open).next());
            let add = |(number, sums)| add_frames::<T>(run, analysis, channel.part(group, number), sums);
            side_by_side(threads.min(count), |_| claims().try_for_each(add))?;
            for sums in sums.chunks_exact(width).take(count) {
                totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            }
        }
        ends(analysis).for_each(|bin| {
            totals[bin * average.sums()..][..average.sums()].iter_mut().for_each(|total| *total *= 0.5)
        });
        // SAFETY: each channel is given out once.
        let results = unsafe { run.results::<T>(channel) }.iter_mut();
        if average == Average::Coherence {
            results
                .zip(totals.as_chunks().0)
                .for_each(|(result, [re, im, x, y])| *result = number(re / x * (re / y) + im / x * (im / y)));
        } else {
            results.zip(totals).for_each(|(result, total)| *result = number(*total));
        }
        Ok(())
    })
}

/// Sets `sums` to those of a tile's frames.
fn add_frames<T: Number>(run: &Run, analysis: &Analysis, tile: Tile, sums: &mut [f64]) -> Result<()> {
    let ((rows, spectra), bins) = (analysis.task.item_bytes(), analysis.line().bins());
    let (most, wide) =
        (batch(rows + spectra), |bin: &Complex<T>| Complex::<f64>::new(bin.re.into(), bin.im.into()));
    sums.fill(0.0);
    run.with_rooms(
        [most * rows, most * spectra, most * spectra * usize::from(analysis.is_paired())],
        |[rows, x, y]| {
            for part in (0..tile.parts(most)).map(|number| tile.part(most, number)) {
                let x = spectra_of::<T>(run, analysis, (0, part), rows, x)?.chunks_exact(bins);
                if !analysis.is_paired() {
                    x.for_each(|x| sums.iter_mut().zip(x).for_each(|(sum, x)| *sum += wide(x).norm_sqr()));
                    continue;
                }
                for (x, y) in x.zip(spectra_of::<T>(run, analysis, (1, part), rows, y)?.chunks_exact(bins)) {
                    for (sums, (x, y)) in sums
                        .chunks_exact_mut(sums.len() / bins)
                        .zip(x.iter().map(wide).zip(y.iter().map(wide)))
                    {
                        let terms = [(x.conj() * y).re, (x.conj() * y).im, x.norm_sqr(), y.norm_sqr()];
                        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                    }
                }
            }
            Ok(())
        },
    )
}

//! The spectra of frames, and their averages.

use std::sync::Mutex;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use warpfft_kernels::{BinFormat, Detrending, headroom};

use super::{Run, batch, levels};
use crate::Result;
use crate::cpu::{Number, largest_magnitude, number, unit_scale};
use crate::signal::{Analysis, Average, Tile};
use crate::threads::{lock, side_by_side};

/// An average adds its frames in groups of this many bytes, and then the groups in order. So its result is the same
/// on any count of threads.
const GROUP_BYTES: usize = 1 << 20;

/// The groups for each thread whose sums are held at once, and the most bytes of those.
const GROUPS_PER_THREAD: usize = 8;
const MAX_SUM_BYTES: usize = 256 << 20;

/// One of the call's signals, and the factor on its bins.
#[derive(Clone, Copy)]
struct Input {
    index: usize,
    scale: f64,
}

pub(super) fn run<T: Number>(run: &Run, analysis: &Analysis) -> Result<()> {
    let (rows, spectra) = analysis.task.item_bytes();
    let threads = run.threads(rows + spectra);
    if let Some(average) = analysis.average {
        let (outer, inner) = if run.call.items >= threads { (threads, 1) } else { (1, threads) };
        return run.each_tile(run.layout.frames, outer, |channel| {
            average_of::<T>(run, analysis, average, channel, inner)
        });
    }
    // Decibels add the factor as a level, since a scaled bin could overflow.
    let scale = if analysis.fusion.bin_format == BinFormat::Decibels { 1.0 } else { run.layout.scale };
    let (input, most) = (Input { index: 0, scale }, batch(rows + spectra));
    run.each_tile(most, threads, |tile| {
        // SAFETY: each tile is given out once.
        let results = unsafe { run.results::<T>(tile) };
        if analysis.fusion.bin_format == BinFormat::Complex {
            return run.with_rooms([most * rows], |[rows]| {
                spectra_of::<T>(run, analysis, (input, tile), rows, cast_slice_mut(results)).map(drop)
            });
        }
        run.with_rooms([most * rows, most * spectra], |[rows, spectra]| {
            let (bins, count) =
                (spectra_of::<T>(run, analysis, (input, tile), rows, spectra)?, analysis.line().bins());
            results
                .chunks_exact_mut(count)
                .zip(bins.chunks_exact(count))
                .for_each(|(results, bins)| levels::read(analysis, bins, run.layout.scale, results));
            Ok(())
        })
    })
}

/// The bins of a tile of one input, at the start of `spectra`.
fn spectra_of<'a, T: Number>(
    run: &Run,
    analysis: &Analysis,
    (input, tile): (Input, Tile),
    rows: &mut [u8],
    spectra: &'a mut [u8],
) -> Result<&'a [Complex<T>]> {
    let (bytes, window) = (analysis.task.item_bytes(), cast_slice::<_, T>(run.constants));
    let (rows, spectra) =
        (cast_slice_mut::<_, T>(&mut rows[..tile.size() * bytes.0]), &mut spectra[..tile.size() * bytes.1]);
    run.gather(input.index, tile, rows);
    let apply_window =
        if analysis.task.operation.is_complex().0 { apply_window::<T, 2> } else { apply_window::<T, 1> };
    rows.chunks_exact_mut(bytes.0 / size_of::<T>())
        .for_each(|row| apply_window(row, window, analysis.fusion.is_detrended));
    run.transform(&analysis.task, rows, spectra, input.scale, 1)?;
    Ok(cast_slice(spectra))
}

/// Takes the mean from samples of `PARTS` numbers as [`Detrending`] describes, if asked, and multiplies them by the window.
fn apply_window<T: Number, const PARTS: usize>(row: &mut [T], window: &[T], is_detrended: bool) {
    let mut mean = [T::zero(); PARTS];
    if is_detrended {
        let (positions, factor) =
            (Detrending { segment: window.len() }.reference_positions(), number(headroom(window.len())));
        let references: [T; 8] = std::array::from_fn(|at| {
            let [a, b, c] = positions.map(|sample| row[sample * PARTS + at % PARTS]);
            a.min(b).max(a.max(b).min(c)) * factor
        });
        let mut sums = [0.0; 8];
        let mut subtract_and_add = |values: &mut [T]| {
            for ((value, sum), &reference) in values.iter_mut().zip(&mut sums).zip(&references) {
                *value = *value * factor - reference;
                *sum += (*value).into();
            }
        };
        let (whole, rest) = row.as_chunks_mut::<8>();
        whole.iter_mut().for_each(|values| subtract_and_add(values));
        subtract_and_add(rest);
        mean = std::array::from_fn(|part| {
            number(sums[part..].iter().step_by(PARTS).sum::<f64>() / window.len() as f64)
        });
    }
    for (sample, &weight) in row.as_chunks_mut::<PARTS>().0.iter_mut().zip(window) {
        *sample = std::array::from_fn(|part| (sample[part] - mean[part]) * weight);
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
        if threads == 1 { 1 } else { (GROUPS_PER_THREAD * threads).min(MAX_SUM_BYTES / sum_bytes).max(1) };
    let (groups, held) = (channel.parts(group), held.min(channel.parts(group)));
    // Coherence does not depend on either signal's scale, so each is brought to where its power is within range.
    let inputs = [0, 1].map(|index| match average {
        Average::Coherence => Input {
            index,
            scale: unit_scale(largest_magnitude(run.signal::<T>(index, channel.channel))).into(),
        },
        _ => Input { index, scale: run.layout.scale },
    });
    run.with_rooms([sum_bytes, held * sum_bytes], |rooms| {
        let [totals, sums] = rooms.map(cast_slice_mut::<_, f64>);
        totals.fill(0.0);
        for first in (0..groups).step_by(held) {
            let count = held.min(groups - first);
            let open = Mutex::new((first..first + count).zip(sums.chunks_exact_mut(width)));
            let claims = || std::iter::from_fn(|| lock(&open).next());
            let add =
                |(number, sums)| add_frames::<T>(run, analysis, inputs, channel.part(group, number), sums);
            side_by_side(threads.min(count), |_| claims().try_for_each(add))?;
            for sums in sums.chunks_exact(width).take(count) {
                totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            }
        }
        levels::halved_bins(analysis).for_each(|bin| {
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
fn add_frames<T: Number>(
    run: &Run,
    analysis: &Analysis,
    inputs: [Input; 2],
    tile: Tile,
    sums: &mut [f64],
) -> Result<()> {
    let ((rows, spectra), bins) = (analysis.task.item_bytes(), analysis.line().bins());
    let (most, wide) =
        (batch(rows + spectra), |bin: &Complex<T>| Complex::<f64>::new(bin.re.into(), bin.im.into()));
    sums.fill(0.0);
    run.with_rooms(
        [most * rows, most * spectra, most * spectra * usize::from(analysis.is_paired())],
        |[rows, x, y]| {
            for part in (0..tile.parts(most)).map(|number| tile.part(most, number)) {
                let x = spectra_of::<T>(run, analysis, (inputs[0], part), rows, x)?.chunks_exact(bins);
                if !analysis.is_paired() {
                    x.for_each(|x| sums.iter_mut().zip(x).for_each(|(sum, x)| *sum += wide(x).norm_sqr()));
                    continue;
                }
                for (x, y) in
                    x.zip(spectra_of::<T>(run, analysis, (inputs[1], part), rows, y)?.chunks_exact(bins))
                {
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

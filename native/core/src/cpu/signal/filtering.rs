//! A transform, the gains, and a transform back, for whole channels or for the blocks of overlap-save.

use std::slice::from_raw_parts;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;

use super::{Run, batch};
use crate::Result;
use crate::cpu::Number;
use crate::signal::{Filtering, Footprint, Reach, Tile};

pub(super) fn run<T: Number>(run: &Run, filtering: &Filtering) -> Result<()> {
    let (bytes, kept_bytes) = (filtering.forward.item_bytes(), filtering.inverse.item_bytes().1);
    let (most, threads) = (batch(bytes.0 + bytes.1), run.threads(bytes.0 + bytes.1));
    // The lines of a few images are shared out, and anything else is shared out whole.
    let is_few = filtering.forward.axes.len() > 1 && run.call.items < threads;
    let (outer, inner) = if is_few { (1, threads) } else { (threads, 1) };
    let room = |bytes| if filtering.is_blocked { most * bytes } else { 0 };
    run.each_tile(most, outer, |tile| {
        run.with_rooms([room(bytes.0), most * bytes.1, room(kept_bytes)], |[rows, spectra, kept]| {
            let spectra: &mut [Complex<T>] = cast_slice_mut(&mut spectra[..tile.size() * bytes.1]);
            if !filtering.is_blocked {
                // SAFETY: the input holds the tile's channels and nothing writes it, and each tile is given out once.
                let (channels, results) = unsafe {
                    let start = run.data.inputs[0].add(tile.channel * bytes.0);
                    (from_raw_parts(start, tile.channels * bytes.0), run.results::<T>(tile))
                };
                return filter(run, filtering, cast_slice(channels), spectra, results, inner);
            }
            run.gather::<T>(0, tile, cast_slice_mut(rows));
            let (rows, kept) = (&rows[..tile.size() * bytes.0], &mut kept[..tile.size() * kept_bytes]);
            filter(run, filtering, cast_slice(rows), spectra, cast_slice_mut(kept), inner)?;
            for (channel, kept) in (tile.channel..).zip(kept.chunks_exact(tile.frames * kept_bytes)) {
                // SAFETY: each tile is given out once.
                let results = unsafe { run.results::<u8>(Tile { channel, channels: 1, ..tile }) };
                results.copy_from_slice(&kept[..results.len()]);
            }
            Ok(())
        })
    })
}

/// Filters the channels or the blocks that fill `samples`.
fn filter<T: Number>(
    run: &Run,
    filtering: &Filtering,
    samples: &[T],
    spectra: &mut [Complex<T>],
    results: &mut [T],
    threads: usize,
) -> Result<()> {
    let gains: &[Complex<T>] = cast_slice(run.constants);
    run.transform(&filtering.forward, samples, spectra, 1.0, threads)?;
    // The first bin is the sum of an item's samples, so it shows whether any of them is not finite.
    let is_spoiled =
        spectra.iter().step_by(gains.len()).any(|bin| !(bin.re.is_finite() && bin.im.is_finite()));
    let footprint = run.layout.footprint.filter(|_| is_spoiled);
    if footprint.is_some() {
        run.with_rooms([size_of_val(samples)], |[copy]| {
            let copy: &mut [T] = cast_slice_mut(copy);
            for (value, &sample) in copy.iter_mut().zip(samples) {
                *value = if sample.is_finite() { sample } else { T::zero() };
            }
            run.transform(&filtering.forward, copy, spectra, 1.0, threads)
        })?;
    }
    for bins in spectra.chunks_exact_mut(gains.len()) {
        bins.iter_mut().zip(gains).for_each(|(bin, gain)| *bin = *bin * gain);
    }
    run.transform(&filtering.inverse, spectra, results, 1.0, threads)?;

    if let Some(mut footprint) = footprint {
        if filtering.is_blocked {
            let (samples, outputs) = (run.layout.span, run.layout.steps[1]);
            footprint.columns = Reach { samples, outputs, lead: 0, ..footprint.columns };
        }
        mark(footprint, run.layout.bytes[0] / size_of::<T>(), samples, results);
    }
    Ok(())
}

/// Writes NaN over each result that depends on a sample which is not finite. A value has `parts` numbers.
fn mark<T: Number>(Footprint { rows, columns }: Footprint, parts: usize, samples: &[T], results: &mut [T]) {
    let items = samples.chunks_exact(rows.samples * columns.samples * parts);
    for (samples, results) in items.zip(results.chunks_exact_mut(rows.outputs * columns.outputs * parts)) {
        let mut along_rows = Vec::with_capacity(rows.samples * columns.outputs);
        for row in samples.chunks_exact(columns.samples * parts) {
            let is_non_finite =
                |column: usize| row[column * parts..][..parts].iter().any(|part| !part.is_finite());
            along_rows.extend(columns.marked_outputs(is_non_finite));
        }
        for column in 0..columns.outputs {
            let marks = rows.marked_outputs(|row| along_rows[row * columns.outputs + column]);
            for (row, _) in marks.enumerate().filter(|&(_, is_marked)| is_marked) {
                results[(row * columns.outputs + column) * parts..][..parts].fill(T::nan());
            }
        }
    }
}

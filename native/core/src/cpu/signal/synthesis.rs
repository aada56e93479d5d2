//! The inverse STFT. A thread adds up every frame that reaches its stretch of the signal.

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use warpfft_kernels::signal::MIN_WEIGHT;

use super::{Run, batch};
use crate::Result;
use crate::cpu::{Number, number};
use crate::signal::{Synthesis, Tile};

/// A stretch is at least this many frames long, since those at its ends are also transformed for its neighbours.
const MIN_SEGMENTS: usize = 8;

pub(super) fn run<T: Number>(run: &Run, synthesis: &Synthesis) -> Result<()> {
    let bytes = synthesis.task.item_bytes();
    let most = batch(bytes.0 + bytes.1);
    let hops = (MIN_SEGMENTS * synthesis.segment().div_ceil(synthesis.hop)).max(most).min(run.layout.frames);
    run.each_tile(hops, run.threads(bytes.0 + bytes.1), |tile| {
        run.with_rooms([most * bytes.1, hops * synthesis.hop * size_of::<T>()], |rooms| {
            let stretch =
                if synthesis.task.operation.is_complex().1 { stretch::<T, 2> } else { stretch::<T, 1> };
            stretch(run, synthesis, tile, rooms.map(cast_slice_mut))
        })
    })
}

/// For samples of `PARTS` numbers. Positions count from the start of the channel's first frame.
fn stretch<T: Number, const PARTS: usize>(
    run: &Run,
    synthesis: &Synthesis,
    tile: Tile,
    [rows, weights]: [&mut [T]; 2],
) -> Result<()> {
    let (segment, hop, bins, window) =
        (synthesis.segment(), synthesis.hop, synthesis.bins(), cast_slice::<_, T>(run.constants));
    let [input, output] = run.layout.within(tile);
    let (start, end, most) =
        (output.start + segment / 2, output.end + segment / 2, rows.len() / (segment * PARTS));
    // SAFETY: each tile is given out once.
    let samples = unsafe { run.results::<T>(tile) }.as_chunks_mut::<PARTS>().0;
    samples.fill([T::zero(); PARTS]);
    weights.fill(T::zero());

    let spectra = run.signal::<Complex<T>>(0, tile.channel)[input.clone()].chunks(most * bins);
    for (spectra, first) in spectra.zip((input.start / bins..).step_by(most)) {
        let rows = &mut rows[..spectra.len() / bins * segment * PARTS];
        run.transform(&synthesis.task, spectra, rows, run.layout.scale, 1)?;
        for (row, origin) in
            rows.as_chunks::<PARTS>().0.chunks_exact(segment).zip((first * hop..).step_by(hop))
        {
            let (skipped, place) =
                (start.saturating_sub(origin).min(segment), origin.clamp(start, end) - start);
            let sums = samples[place..].iter_mut().zip(&mut weights[place..]);
            for ((sample, total), (value, &weight)) in sums.zip(row[skipped..].iter().zip(&window[skipped..]))
            {
                *sample = std::array::from_fn(|part| sample[part] + weight * value[part]);
                *total = *total + weight * weight;
            }
        }
    }
    let heavy = samples.iter_mut().zip(weights).filter(|(_, total)| **total > number(MIN_WEIGHT));
    heavy.for_each(|(sample, total)| *sample = sample.map(|part| part / *total));
    Ok(())
}

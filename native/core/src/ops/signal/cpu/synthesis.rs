//! The inverse STFT. A thread overlap-adds every frame that contributes to its range of the signal.

use bytemuck::cast_slice_mut;
use num_complex::Complex;
use warpfft_kernels::signal::MIN_WEIGHT;

use super::{SignalRun, frames_per_tile};
use crate::Result;
use crate::backend::cpu::{Number, number};
use crate::ops::fft::CpuTransform;
use crate::ops::signal::spectral::Synthesis;
use crate::plan::Part;

/// A tile is at least this many segments long, since the frames at its ends are also transformed for its neighbours.
const MIN_SEGMENTS_PER_TILE: usize = 8;

pub(super) fn run<T: Number>(run: &SignalRun, synthesis: &Synthesis, transform: &CpuTransform) -> Result<()> {
    let max_frames = frames_per_tile(transform);
    let min_hops = MIN_SEGMENTS_PER_TILE * synthesis.segment().div_ceil(synthesis.hop);
    // A tile never has more than one channel.
    let hops = min_hops.max(max_frames).min(run.part.frames);
    let overlap_add =
        if synthesis.transform.kind.is_complex().output { overlap_add::<T, 2> } else { overlap_add::<T, 1> };
    let sizes = [max_frames * transform.item_bytes.output, hops * synthesis.hop * size_of::<T>()];
    run.for_each_tile(hops, run.useful_threads(transform.item_bytes.sum()), |tile| {
        run.with_buffers(sizes, |[frames, weights]| {
            overlap_add(run, synthesis, transform, tile, cast_slice_mut(frames), cast_slice_mut(weights))
        })?;
        run.context.advance(tile.size());
        Ok(())
    })
}

/// Writes the samples of `tile`, each of `PARTS` numbers. `frames` and `squared_weights` are scratch. Positions count
/// from the start of the channel's first frame.
fn overlap_add<T: Number, const PARTS: usize>(
    run: &SignalRun,
    synthesis: &Synthesis,
    transform: &CpuTransform,
    tile: Part,
    frames: &mut [T],
    squared_weights: &mut [T],
) -> Result<()> {
    let segment = synthesis.segment();
    let hop = synthesis.hop;
    let bins = synthesis.bins();
    let window = run.constants::<T>();
    let input = run.layout.input_range(tile);
    let output = run.layout.output_range(tile);
    let start = output.start + segment / 2;
    let end = output.end + segment / 2;
    // SAFETY: each tile is given to one task.
    let (samples, _) = unsafe { run.results::<T>(tile) }.as_chunks_mut::<PARTS>();
    samples.fill([T::zero(); PARTS]);
    squared_weights.fill(T::zero());

    let max_frames = frames.len() / (segment * PARTS);
    let batches = run.channels::<Complex<T>>(0, tile)[input.clone()].chunks(max_frames * bins);
    for (spectra, first_frame) in batches.zip((input.start / bins..).step_by(max_frames)) {
        let frames = &mut frames[..spectra.len() / bins * segment * PARTS];
        transform.run_slices(spectra, frames, run.scale, run.with_threads(1).unreported())?;
        let (frames, _) = frames.as_chunks::<PARTS>();
        for (frame, origin) in frames.chunks_exact(segment).zip((first_frame * hop..).step_by(hop)) {
            let skipped = start.saturating_sub(origin).min(segment);
            let offset = origin.clamp(start, end) - start;
            let sums = samples[offset..].iter_mut().zip(&mut squared_weights[offset..]);
            for ((sample, total), (value, &weight)) in
                sums.zip(frame[skipped..].iter().zip(&window[skipped..]))
            {
                *sample = std::array::from_fn(|part| sample[part] + weight * value[part]);
                *total = *total + weight * weight;
            }
        }
    }
    for (sample, total) in
        samples.iter_mut().zip(squared_weights).filter(|(_, total)| **total > number(MIN_WEIGHT))
    {
        *sample = sample.map(|part| part / *total);
    }
    Ok(())
}

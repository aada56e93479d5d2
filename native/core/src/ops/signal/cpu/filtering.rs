//! A forward transform, the gains and an inverse transform, for whole channels or for the blocks of overlap-save.

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;

use super::{SignalRun, frames_per_tile};
use crate::Result;
use crate::backend::cpu::Number;
use crate::ops::fft::CpuTransform;
use crate::ops::signal::filtering::Filtering;
use crate::ops::signal::footprint::Footprint;
use crate::plan::{Part, RunContext};

struct FilteringRun<'a> {
    run: &'a SignalRun<'a>,
    forward: &'a CpuTransform,
    inverse: &'a CpuTransform,
    /// The footprint of one channel or one block.
    footprint: Option<Footprint>,
    /// The context for the transforms of one tile.
    context: RunContext<'a>,
}

pub(super) fn run<T: Number>(
    run: &SignalRun,
    filtering: &Filtering,
    forward: &CpuTransform,
    inverse: &CpuTransform,
) -> Result<()> {
    let threads = run.useful_threads(forward.item_bytes.sum());
    let mut footprint = run.problem.footprint;
    if let Some(block) = footprint.as_mut().filter(|_| filtering.is_blocked) {
        *block =
            Footprint { samples: run.layout.input.span, outputs: run.layout.output.step, lead: 0, ..*block };
    }
    let this = FilteringRun { run, forward, inverse, footprint, context: run.with_threads(1) };

    let max_frames = frames_per_tile(forward);
    let block_bytes = forward.item_bytes.input;
    let spectrum_bytes = forward.item_bytes.output;
    let kept_bytes = inverse.item_bytes.output;
    let buffer_bytes = |frame_bytes| if filtering.is_blocked { max_frames * frame_bytes } else { 0 };
    let sizes = [buffer_bytes(block_bytes), max_frames * spectrum_bytes, buffer_bytes(kept_bytes)];
    run.for_each_tile(max_frames, threads, |tile| {
        run.with_buffers(sizes, |[blocks, spectra, kept]| {
            let spectra: &mut [Complex<T>] = cast_slice_mut(&mut spectra[..tile.size() * spectrum_bytes]);
            if !filtering.is_blocked {
                // SAFETY: each tile is given to one task.
                return this.filter(run.channels(0, tile), spectra, unsafe { run.results(tile) });
            }
            let blocks = &mut blocks[..tile.size() * block_bytes];
            let kept = &mut kept[..tile.size() * kept_bytes];
            run.gather::<T>(0, tile, cast_slice_mut(blocks));
            this.filter(cast_slice(blocks), spectra, cast_slice_mut(kept))?;
            for (channel, kept) in (tile.first_item..).zip(kept.chunks_exact(tile.frames * kept_bytes)) {
                // SAFETY: each tile is given to one task.
                let results = unsafe { run.results::<u8>(Part { first_item: channel, items: 1, ..tile }) };
                results.copy_from_slice(&kept[..results.len()]);
            }
            Ok(())
        })
    })
}

impl FilteringRun<'_> {
    /// Filters the channels or the blocks that fill `samples`. `spectra` is scratch.
    fn filter<T: Number>(&self, samples: &[T], spectra: &mut [Complex<T>], results: &mut [T]) -> Result<()> {
        let Self { run, forward, inverse, context, .. } = *self;
        let gains: &[Complex<T>] = run.constants();
        forward.run_slices(samples, spectra, 1.0, context)?;
        // The DC bin is the sum of an item's samples, so it shows whether any of them is not finite.
        let has_non_finite =
            spectra.iter().step_by(gains.len()).any(|bin| !(bin.re.is_finite() && bin.im.is_finite()));
        let footprint = self.footprint.filter(|_| has_non_finite);
        if footprint.is_some() {
            run.with_buffers([size_of_val(samples)], |[copy]| {
                let copy: &mut [T] = cast_slice_mut(copy);
                for (value, &sample) in copy.iter_mut().zip(samples) {
                    *value = if sample.is_finite() { sample } else { T::zero() };
                }
                forward.run_slices(copy, spectra, 1.0, context.unreported())
            })?;
        }
        for bins in spectra.chunks_exact_mut(gains.len()) {
            bins.iter_mut().zip(gains).for_each(|(bin, gain)| *bin = *bin * gain);
        }
        inverse.run_slices(spectra, results, 1.0, context)?;
        if let Some(footprint) = footprint {
            mark(footprint, run.layout.input.element_bytes / size_of::<T>(), samples, results);
        }
        Ok(())
    }
}

/// Writes NaN over each result that depends on a sample which is not finite. An element has `parts` numbers.
fn mark<T: Number>(footprint: Footprint, parts: usize, samples: &[T], results: &mut [T]) {
    let channels = samples.chunks_exact(footprint.samples * parts);
    for (samples, results) in channels.zip(results.chunks_exact_mut(footprint.outputs * parts)) {
        let is_non_finite =
            |index: usize| samples[index * parts..][..parts].iter().any(|part| !part.is_finite());
        for (result, is_marked) in
            results.chunks_exact_mut(parts).zip(footprint.marked_outputs(is_non_finite))
        {
            if is_marked {
                result.fill(T::nan());
            }
        }
    }
}

//! A transform, the gains and a transform back: one kernel where a line fits a block, and else one after another.

use warpfft_kernels::signal::{Dilation, Multiply};
use warpfft_kernels::{Filter, Frames, Framing, Fusion, Operation, Task, View, planner};

use super::marking::Marking;
use super::run::Run;
use super::{Route, compile, load};
use crate::cuda::Function;
use crate::gpu::{Gpu, LoadedSchedule};
use crate::signal::{Filtering, Tile};
use crate::{Direction, Domain, Result};

pub(super) fn route(gpu: &'static Gpu, filtering: &Filtering) -> Result<Box<dyn Route>> {
    if !filtering.has_footprint {
        return transforms(gpu, filtering);
    }
    let (transforms, dilation) = rayon::join(
        || transforms(gpu, filtering),
        || compile(gpu, &Dilation::kernel(filtering.forward.precision)),
    );
    let real_bytes = filtering.forward.precision.real_bytes();
    Ok(Box::new(Marking { transforms: transforms?, dilation: dilation?, real_bytes }))
}

fn transforms(gpu: &'static Gpu, filtering: &Filtering) -> Result<Box<dyn Route>> {
    let (mut forward, mut inverse) = (filtering.forward.clone(), filtering.inverse.clone());
    forward.fusion.zeroes_non_finite = filtering.has_footprint;
    if filtering.is_blocked {
        forward.input.distance = inverse.output.distance;
        (forward.fusion.framing[0], inverse.fusion.framing[1]) = (Framing::Clipped, Framing::Clipped);
    }
    if let Some(task) = fused(&forward, &inverse).filter(|task| planner::is_possible(task, &gpu.limits)) {
        let blocks = task.output.distance / inverse.output.distance;
        return Ok(Box::new(Fused { filtering: filtering.clone(), loaded: load(gpu, &task)?, blocks }));
    }
    let (loaded_forward, loaded_inverse) = rayon::join(|| load(gpu, &forward), || load(gpu, &inverse));
    Ok(Box::new(Apart {
        bins: filtering.bins(),
        spectrum_bytes: forward.item_bytes().1,
        loaded: [loaded_forward?, loaded_inverse?],
        multiply: compile(gpu, &Multiply::kernel(forward.precision))?,
    }))
}

/// Both as one task, if they are of the same single line.
fn fused(forward: &Task, inverse: &Task) -> Option<Task> {
    let is_complex = (forward.operation.is_complex().0, inverse.operation.is_complex().1);
    let framing = [forward.fusion.framing[0], inverse.fusion.framing[1]];
    let twin = (framing[0] != Framing::None && !is_complex.0).then_some(inverse.output.distance);
    let widened = |view: &View| {
        let more = twin.unwrap_or(0);
        View { distance: view.distance + more, ..view.with_counts(&[view.volume() + more]) }
    };
    (forward.input.extents.len() == 1 && forward.axes == inverse.axes).then(|| Task {
        operation: Operation::Fourier(Domain::Complex, Direction::Forward),
        input: widened(&forward.input),
        output: widened(&inverse.output),
        fusion: Fusion { framing, filter: Some(Filter { is_complex, twin }), ..forward.fusion },
        ..forward.clone()
    })
}

struct Fused {
    filtering: Filtering,
    loaded: LoadedSchedule,
    /// The blocks in one of its lines.
    blocks: usize,
}

impl Route for Fused {
    fn enqueue(&self, run: &mut Run, tile: Tile) -> Result<()> {
        let count = tile.frames.div_ceil(self.blocks);
        let frames = Frames { count, slots: count, ..run.frames(tile) };
        run.transform(
            &self.loaded,
            [run.first_frame(0, tile), run.output(tile)],
            tile.channels * count,
            &frames,
            1.0,
        )
    }

    fn parts(&self) -> (Vec<&LoadedSchedule>, Vec<&Function>) {
        (vec![&self.loaded], Vec::new())
    }

    fn unfolded(&self) -> Option<&Filtering> {
        Some(&self.filtering).filter(|filtering| !filtering.forward.operation.is_complex().0)
    }
}

struct Apart {
    bins: usize,
    spectrum_bytes: usize,
    loaded: [LoadedSchedule; 2],
    multiply: Function,
}

impl Route for Apart {
    fn enqueue(&self, run: &mut Run, tile: Tile) -> Result<()> {
        let (count, frames) = (tile.size(), run.frames(tile));
        let spectra = run.take(count * self.spectrum_bytes);
        run.transform(&self.loaded[0], [run.first_frame(0, tile), spectra], count, &frames, 1.0)?;
        let product = Multiply { spectra, filter: run.constants, count, bins: self.bins };
        // SAFETY: the spectra were just taken for it, and the gains are one spectrum.
        unsafe { run.launch(&self.multiply, product.arguments()) }?;
        run.transform(&self.loaded[1], [spectra, run.output(tile)], count, &frames, 1.0)
    }

    fn parts(&self) -> (Vec<&LoadedSchedule>, Vec<&Function>) {
        (self.loaded.iter().collect(), vec![&self.multiply])
    }
}

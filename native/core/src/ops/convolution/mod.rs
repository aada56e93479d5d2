//! The convolution and the correlation of arrays with any count of axes, as a pipeline. A line with zeros beyond its
//! ends is instead an operation of [`super::signal`], which also serves streams.

mod axis;
mod cpu;
mod graph;
mod taps;

use std::borrow::Cow;
use std::sync::Arc;

pub(super) use axis::KeptOutputs;
use axis::Tiling;
use cpu::CpuConvolution;
use smallvec::SmallVec;
pub(super) use taps::{FilterAxis, place_taps};
use warpfft_kernels::InOut;

use super::MAX_LENGTH;
use super::pipeline::{self, ElementType, PadMode, PipelineOperation};
use super::sample_format::in_any_format;
use super::signal::{Mode, check_length};
use crate::Result;
use crate::backend::cache::KeyHash;
use crate::backend::cuda::Gpu;
use crate::error::require;
use crate::plan::{
    Arguments, Constants, CpuExecutable, ExecutionOptions, GpuExecutable, Layout, Operation, Plan, Sizes,
    Workload,
};

/// The most axes. The graph has two for each that is cut into tiles.
pub const MAX_RANK: usize = 6;

/// The most values in all the tiles of an array. It leaves the largest array room for their overlap.
const MAX_POINTS: usize = 2 * MAX_LENGTH;

/// The counts along each axis of a row-major array.
pub type Shape = SmallVec<[usize; MAX_RANK]>;

/// A convolution of any count of arrays with one filter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConvolutionRequest {
    /// The type of the input's elements: that of the taps or, with real taps, an integer.
    pub sample: ElementType,
    /// The type of the taps and of the results, which is real or complex.
    pub tap: ElementType,
    /// The shape of an array.
    pub shape: Shape,
    /// The count of elements from one of the input's rows to the next.
    pub row_stride: usize,
    /// The shape of the filter.
    pub filter: Shape,
    /// The part of the result that is kept.
    pub mode: Mode,
    /// What lies beyond an array's edges.
    pub edge: PadMode,
    /// Whether the filter is reversed and conjugated.
    pub is_correlation: bool,
}

/// Makes a plan with one action, whose dimensions are those of a result. `taps` are the filter's bytes.
pub fn plan(request: &ConvolutionRequest, taps: &[u8], options: ExecutionOptions) -> Result<Arc<Plan>> {
    request.check(taps.len() / request.tap.bytes())?;
    Plan::new(request.clone(), taps, options, |_| {
        let tiled = request.pipeline(taps, Form::Tiled)?;
        let convolution = Convolution { request: request.clone(), taps: taps.to_vec(), tiled };
        Ok(in_any_format(convolution, InOut::both(true)))
    })
}

/// The two pipelines of a convolution.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// It uses tiles where they are cheaper, and a NaN or an infinity spoils only the results that depend on it.
    Tiled,
    /// It transforms each array at once, and is right only for finite samples.
    Whole,
}

struct Convolution {
    request: ConvolutionRequest,
    taps: Vec<u8>,
    tiled: PipelineOperation,
}

impl Operation for Convolution {
    fn layout(&self, arguments: &Arguments) -> Result<Cow<'_, Layout>> {
        self.tiled.layout(arguments)
    }

    fn workload(&self, arguments: &Arguments) -> &Workload {
        self.tiled.workload(arguments)
    }

    fn name(&self) -> String {
        "convolution".to_owned()
    }

    fn dimensions(&self, layout: &Layout, arguments: &Arguments) -> Sizes {
        self.tiled.dimensions(layout, arguments)
    }

    fn kernel_key(&self) -> KeyHash {
        self.tiled.kernel_key()
    }

    fn compile_for_cpu(&self) -> Result<Box<dyn CpuExecutable>> {
        let whole = self.request.pipeline(&self.taps, Form::Whole)?.compile_for_cpu()?;
        Ok(Box::new(CpuConvolution { whole, tiled: self.tiled.compile_for_cpu()? }))
    }

    fn compile_for_gpu(&self, gpu: &'static Gpu) -> Result<Box<dyn GpuExecutable>> {
        self.tiled.compile_for_gpu(gpu)
    }
}

impl ConvolutionRequest {
    fn pipeline(&self, taps: &[u8], form: Form) -> Result<PipelineOperation> {
        let tilings = Vec::from_iter((0..self.shape.len()).map(|axis| Tiling::new(self, axis, form)));
        let points = volume(tilings.iter().map(|tiling| tiling.tiles * tiling.length));
        require!(
            points <= MAX_POINTS,
            "length",
            "This needs transforms of {points} values for each array, and the most is {MAX_POINTS}."
        );

        let axes = self.filter.iter().zip(&tilings);
        let axes = axes.map(|(&taps, &Tiling { length, origin, .. })| FilterAxis { taps, length, origin });
        let placed = place_taps(self.tap.precision(), taps, &Vec::from_iter(axes), self.is_correlation)?;
        let constants = Constants::default();
        constants.set(graph::PLACED_TAPS, placed.as_slice())?;
        let (graph, result) = graph::build(self, &tilings, form);
        let dimensions = tilings.iter().map(|tiling| tiling.kept.count).collect();
        pipeline::with_constants(&graph, &[result], &constants, dimensions)
    }

    fn check(&self, tap_count: usize) -> Result<()> {
        let Self { shape, filter, mode, edge, .. } = self;
        require!(
            (1..=MAX_RANK).contains(&shape.len()) && filter.len() == shape.len(),
            "filter",
            "The array and the filter must have the same count of axes, from 1 to {MAX_RANK}, but are {shape:?} and \
             {filter:?}."
        );
        for (parameter, noun, counts) in [("length", "signal", shape), ("filter", "filter", filter)] {
            check_length(parameter, noun, volume(counts.iter().copied()))?;
        }
        let expected_taps = volume(filter.iter().copied());
        require!(
            tap_count == expected_taps,
            "filter",
            "The filter must hold {expected_taps} values, but holds {tap_count}."
        );
        require!(
            (shape[shape.len() - 1]..=MAX_LENGTH).contains(&self.row_stride),
            "shape",
            "The row stride must be from a row's length to {MAX_LENGTH}, but is {}.",
            self.row_stride
        );
        let contains =
            |outer: &Shape, inner: &Shape| outer.iter().zip(inner).all(|(outer, inner)| outer >= inner);
        require!(
            *mode != Mode::Valid || contains(shape, filter) || contains(filter, shape),
            "filter",
            "In valid mode, the signal or the filter must be at least as large as the other along every axis, but \
             they are {shape:?} and {filter:?}."
        );
        require!(
            *edge == PadMode::Zero || matches!(mode, Mode::Full | Mode::Same),
            "options",
            "An edge mode applies only to the modes Full and Same, but the mode is {mode:?}."
        );
        Ok(())
    }
}

fn volume(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(1, usize::saturating_mul)
}

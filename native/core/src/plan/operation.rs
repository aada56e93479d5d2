//! What an operation implements so that a [`Plan`](super::Plan) can run it.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::SmallVec;
use warpfft_kernels::wavelet::Shrinkage;

use super::{Array, ConstantValues, Layout, Part, RunContext, SingleItem, Workload};
use crate::Result;
use crate::backend::cache::KeyHash;
use crate::backend::cuda::{Gpu, StreamContext};

/// The values that can change from call to call without compiling anything. An operation ignores those that it has no
/// use for.
#[derive(Clone, Default)]
pub struct Arguments {
    /// The count of samples in a channel of a signal. `None` for the length that the plan was made with.
    pub signal_length: Option<usize>,
    /// Where the input lies in a longer signal, if it is a block of a stream.
    pub excerpt: Option<Excerpt>,
    /// How the samples of a signal are stored.
    pub sample_format: SampleFormat,
    /// How wavelet coefficients are thresholded.
    pub shrinkage: Option<Shrinkage>,
    /// The constants and parameters of a pipeline.
    pub constants: Option<Arc<ConstantValues>>,
}

/// The input of a call that continues a stream. The call computes every frame, from `first_frame` on, that the samples
/// so far determine.
#[derive(Clone, Copy)]
pub struct Excerpt {
    /// The position in the whole signal of the input's first sample.
    pub first_sample: usize,
    /// The index of the first frame to compute. A frame of a resampler is one sample of its output.
    pub first_frame: usize,
    /// Whether the signal ends where the input does.
    pub is_last: bool,
}

/// A whole signal.
impl Default for Excerpt {
    fn default() -> Self {
        Self { first_sample: 0, first_frame: 0, is_last: true }
    }
}

/// The dimensions of a call on an [`Excerpt`], in this order.
pub(crate) struct StreamSizes {
    /// The count of frames that the call computes for each channel.
    pub frames: usize,
    /// The count of values in a frame.
    pub frame_length: usize,
    /// The position in the whole signal of the first sample that later calls need.
    pub first_needed_sample: usize,
    /// The most samples that later calls ever need of those that have arrived.
    pub max_history: usize,
    /// How many samples after a frame's own position have to arrive before it can be computed.
    pub look_ahead: usize,
}

impl From<StreamSizes> for Sizes {
    fn from(sizes: StreamSizes) -> Self {
        let StreamSizes { frames, frame_length, first_needed_sample, max_history, look_ahead } = sizes;
        Self::from_slice(&[frames, frame_length, first_needed_sample, max_history, look_ahead])
    }
}

/// How a call's samples differ from contiguous channels of floating-point numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct SampleFormat {
    /// Whether the inputs are 16-bit integers, which are divided by 32,768.
    pub is_int16: bool,
    /// Whether the channels alternate sample by sample, in the inputs and outputs that are signals.
    pub is_interleaved: bool,
}

/// A list of sizes that usually needs no allocation.
pub type Sizes = SmallVec<[usize; 5]>;

/// One call of an operation, whose arrays have been checked against its layout.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub layout: &'a Layout,
    pub arguments: &'a Arguments,
    pub workload: &'a Workload,
    /// The count of items in the whole call.
    pub items: usize,
    pub context: RunContext<'a>,
}

/// A validated problem in one direction, such as a forward FFT of some shape, or wavelet denoising.
pub(crate) trait Operation: Send + Sync {
    /// The operation's arrays. It fails if the arguments are invalid.
    fn layout(&self, arguments: &Arguments) -> Result<Cow<'_, Layout>>;

    /// The estimated cost of one frame, by which `Auto` chooses a device until it has timings.
    fn workload(&self, arguments: &Arguments) -> &Workload;

    /// The operation as a benchmark names it, such as `r2c:f64:1080x1920@32`.
    fn name(&self) -> String;

    /// The dimensions of an item's result, in the form that the operation's module describes.
    fn dimensions(&self, layout: &Layout, arguments: &Arguments) -> Sizes;

    /// Why the operation cannot run on the CPU, if it cannot.
    fn requires_gpu(&self) -> Option<&'static str> {
        None
    }

    /// Identifies the operation's kernels. Operations with equal keys find each other's kernels in the cache.
    fn kernel_key(&self) -> KeyHash;

    fn compile_for_cpu(&self) -> Result<Box<dyn CpuExecutable>>;

    fn compile_for_gpu(&self, gpu: &'static Gpu) -> Result<Box<dyn GpuExecutable>>;
}

/// An operation that is ready to run on one device. Any number of threads may run it at once.
pub(crate) trait Executable: Send + Sync {
    /// How the operation is computed, for people to read.
    fn recipe(&self) -> String;

    /// The size of the code, tables and constants that the executable keeps alive.
    fn held_bytes(&self) -> usize;

    /// The scratch that `part` needs between its inputs and its outputs. What each CPU thread works on is not counted.
    fn scratch_bytes(&self, _run: &Run, _part: Part) -> Result<usize> {
        Ok(0)
    }
}

pub(crate) trait CpuExecutable: Executable {
    /// Runs `part` of a call, and reports its progress.
    ///
    /// # Safety
    /// `arrays` are the checked arrays of the whole call, and no other thread uses this part of the outputs.
    unsafe fn run(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()>;

    /// The fast path for a call on one small item, if the operation has one.
    fn single_item(&self) -> Option<&Arc<dyn SingleItem>> {
        None
    }
}

/// Streams a part of a call on host memory through a GPU, and waits for the results. Its safety rules are those of
/// [`CpuExecutable::run`].
pub(crate) trait Stager {
    unsafe fn run(
        &self,
        executable: &dyn GpuExecutable,
        run: &Run,
        arrays: &[Array],
        part: Part,
    ) -> Result<()>;
}

pub(crate) trait GpuExecutable: Executable {
    /// Queues the kernels for `part` of a call. The parts of an item that sums its frames are queued in order, with one
    /// workspace.
    ///
    /// # Safety
    /// `addresses` are where each whole array would start on the GPU. The bytes that `part` touches are there, aligned
    /// as the layout asks, until the queued work has ended.
    unsafe fn enqueue(
        &self,
        run: &Run,
        addresses: &[u64],
        part: Part,
        stream: &mut StreamContext,
    ) -> Result<()>;

    /// Whether the kernels read and write each element once, so that they may use pinned host memory without a copy.
    fn supports_zero_copy(&self) -> bool {
        false
    }

    /// Runs a part whose [arrays need packing](Layout::needs_packing). `stager` takes only contiguous arrays.
    ///
    /// # Safety
    /// As for [`CpuExecutable::run`].
    unsafe fn run_packed(
        &self,
        _stager: &dyn Stager,
        _run: &Run,
        _arrays: &[Array],
        _part: Part,
    ) -> Result<()> {
        unreachable!("an operation whose layout needs packing overrides this")
    }
}

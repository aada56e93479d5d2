//! Polyphase resampling, as SciPy's `resample_poly`. Its direct sums also compute convolutions with short filters.
//!
//! A frame of the layout is one period: `up` outputs for `down` samples.

mod cpu;
mod filter;
mod gpu;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

pub(super) use cpu::CpuPolyphase;
pub(super) use filter::PolyphaseFilter;
pub(super) use gpu::GpuPolyphase;
use warpfft_kernels::factors::greatest_common_divisor;
use warpfft_kernels::signal::PolyphaseShape;
use warpfft_kernels::{Domain, InOut, Precision};

use super::sample_format::in_any_format;
use super::signal::{channel_layout, check_length};
use crate::Result;
use crate::backend::cache::{self, KeyHash};
use crate::backend::cuda::Gpu;
use crate::error::require;
use crate::plan::{
    Arguments, ArrayLayout, CpuExecutable, ExecutionOptions, GpuExecutable, Layout, Operation, Part,
    PassCost, Plan, Role, Run, Sizes, StreamSizes, Usage, Workload,
};

/// The largest term of a ratio in lowest terms. It admits any two whole rates up to 384 kHz, and its filter has 8
/// million taps.
const MAX_FACTOR: usize = 400_000;

/// Resampling of any count of contiguous channels by the ratio `up` / `down`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResamplingRequest {
    /// The floating-point format.
    pub precision: Precision,
    /// Whether the samples are real or complex.
    pub domain: Domain,
    /// The new rate, in any unit.
    pub up: usize,
    /// The old rate, in the same unit.
    pub down: usize,
    /// The count of samples in a channel.
    pub length: usize,
}

/// Makes a plan with one action. Its dimensions are 1 and the length of a channel's result.
pub fn plan(request: ResamplingRequest, options: ExecutionOptions) -> Result<Arc<Plan>> {
    let ResamplingRequest { precision, domain, up, down, length } = request;
    check_length("length", "signal", length)?;
    require!(up > 0, "up", "The factor up, or the new rate, must be at least 1.");
    require!(down > 0, "down", "The factor down, or the old rate, must be at least 1.");
    let common = greatest_common_divisor(up, down);
    let [up, down] = [up, down].map(|factor| factor / common);
    require!(
        up.max(down) <= MAX_FACTOR,
        if up > down { "up" } else { "down" },
        "In lowest terms, both factors of the ratio must be from 1 to {MAX_FACTOR}, but it is {up} / {down}. Its \
         filter would have 20 times as many taps as the larger factor. Use a nearby ratio of smaller numbers."
    );
    // Channels of every length share one cached plan, since each call tells its length.
    let key_length = if options.usage == Usage::OneCall { 0 } else { length };
    Plan::new(ResamplingRequest { up, down, length: key_length, ..request }, &[], options, |_| {
        let filter = Arc::new(PolyphaseFilter::resampling(precision, domain, up, down)?);
        let sample_bytes = precision.element_bytes(domain == Domain::Complex);
        let pass = PassCost {
            parallelism: up as f64,
            working_set_bytes: filter.shape.terms * sample_bytes,
            flops: (2 * up * filter.shape.terms * sample_bytes / precision.real_bytes()) as f64,
            cpu_speed: 0.5,
            bytes: ((up + down) * sample_bytes) as f64,
        };
        let workload = Workload::new(vec![pass], precision, 0);
        Ok(in_any_format(Resampling { filter, length, workload }, InOut::both(true)))
    })
}

struct Resampling {
    filter: Arc<PolyphaseFilter>,
    /// The length that the plan was made with.
    length: usize,
    workload: Workload,
}

impl Resampling {
    /// The indices of a call's outputs, among those of the whole signal.
    fn outputs(&self, arguments: &Arguments) -> Range<usize> {
        let PolyphaseShape { up, down, .. } = self.filter.shape;
        let excerpt = arguments.excerpt.unwrap_or_default();
        let samples = excerpt.first_sample + arguments.signal_length.unwrap_or(self.length);
        let missing_positions = if excerpt.is_last { 0 } else { self.filter.delay };
        let positions = (samples as u128 * up as u128).saturating_sub(missing_positions as u128);
        let end = usize::try_from(positions.div_ceil(down as u128)).unwrap_or(usize::MAX);
        excerpt.first_frame..end.max(excerpt.first_frame)
    }
}

impl Operation for Resampling {
    fn layout(&self, arguments: &Arguments) -> Result<Cow<'_, Layout>> {
        let PolyphaseShape { precision, is_complex, up, down, terms } = self.filter.shape;
        let outputs = self.outputs(arguments);
        check_length("length", "resampled signal", outputs.len().max(1))?;
        let first_sample = arguments.excerpt.unwrap_or_default().first_sample.cast_signed();
        let start = self.filter.first_sample(outputs.start) - first_sample;
        let array = |role, length| ArrayLayout::contiguous(role, precision.element_bytes(is_complex), length);
        let input = ArrayLayout {
            step: down,
            span: start.max(0).cast_unsigned() + down + terms,
            lead: start.min(0).unsigned_abs(),
            ..array(&Role::INPUT, arguments.signal_length.unwrap_or(self.length))
        };
        let output = ArrayLayout { step: up, span: up, ..array(&Role::DESTINATION, outputs.len()) };
        Ok(Cow::Owned(channel_layout(&[input, output], outputs.len().div_ceil(up), precision)))
    }

    fn workload(&self, _: &Arguments) -> &Workload {
        &self.workload
    }

    fn name(&self) -> String {
        let PolyphaseShape { precision, up, down, .. } = self.filter.shape;
        format!("resample-poly:{precision}:{up}/{down}")
    }

    fn dimensions(&self, _: &Layout, arguments: &Arguments) -> Sizes {
        let outputs = self.outputs(arguments);
        if arguments.excerpt.is_none() {
            return Sizes::from_slice(&[1, outputs.len()]);
        }
        StreamSizes {
            frames: outputs.len(),
            frame_length: 1,
            first_needed_sample: self.filter.first_sample(outputs.end).max(0).cast_unsigned(),
            max_history: self.filter.shape.terms,
            look_ahead: self.filter.delay / self.filter.shape.up,
        }
        .into()
    }

    fn kernel_key(&self) -> KeyHash {
        cache::SHARED.hash(&self.filter.shape)
    }

    fn compile_for_cpu(&self) -> Result<Box<dyn CpuExecutable>> {
        Ok(Box::new(CpuPolyphase::new(Arc::clone(&self.filter))?))
    }

    fn compile_for_gpu(&self, gpu: &'static Gpu) -> Result<Box<dyn GpuExecutable>> {
        Ok(Box::new(GpuPolyphase::new(gpu, Arc::clone(&self.filter))?))
    }
}

/// What one part of a call reads and writes in each of its channels. Positions count from the start of the channel's
/// array.
struct PartRanges {
    /// The samples that are in memory. Any others that the part needs lie outside the signal.
    samples: Range<usize>,
    outputs: Range<usize>,
    /// The position in the whole signal of the array's first sample, and that of its first output.
    origin: InOut<usize>,
}

impl PartRanges {
    fn new(run: &Run, part: Part) -> Self {
        let range = |array: usize| run.layout.arrays[array].range_in_item(part, run.layout.frames);
        let excerpt = run.arguments.excerpt.unwrap_or_default();
        Self {
            samples: range(0),
            outputs: range(1),
            origin: InOut::new(excerpt.first_sample, excerpt.first_frame),
        }
    }

    /// The position of the first sample in the sum of `output`.
    fn first_sample(&self, filter: &PolyphaseFilter, output: usize) -> isize {
        filter.first_sample(self.origin.output + output) - self.origin.input.cast_signed()
    }
}

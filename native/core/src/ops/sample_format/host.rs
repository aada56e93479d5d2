//! Converts samples in host memory, a few whole channels at a time.

use std::ops::Range;

use warpfft_kernels::signal::{INT16_SCALE, SampleType};
use warpfft_kernels::{InOut, Precision};

use super::{ArrayFormat, MAX_COPY_BYTES, converted_layout};
use crate::Result;
use crate::backend::cpu::{CACHE_LINE_BYTES, MIN_TASK_BYTES, parallel_for, useful_threads};
use crate::plan::{Array, ArrayLayout, CpuExecutable, Executable, Part, PerArray, Run};

/// A task takes at least this many samples of each channel, so that it fills whole cache lines.
const MIN_TASK_SAMPLES: usize = 64;

pub(super) struct CpuAnyFormat {
    pub inner: Box<dyn CpuExecutable>,
    pub holds_samples: InOut<bool>,
}

impl Executable for CpuAnyFormat {
    fn recipe(&self) -> String {
        self.inner.recipe()
    }

    fn held_bytes(&self) -> usize {
        self.inner.held_bytes()
    }
}

impl CpuExecutable for CpuAnyFormat {
    unsafe fn run(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        // SAFETY: the caller vouches for its arrays, and the copies hold all the channels of their run.
        unsafe {
            if !run.layout.needs_packing {
                return self.inner.run(run, arrays, part);
            }
            run_on_copies(self.holds_samples, run, arrays, part, |run, arrays, part| {
                self.inner.run(run, arrays, part)
            })
        }
    }
}

/// Runs `part` of a call through `run_converted`, which gets a slice of the channels at a time, as a call of its own.
///
/// # Safety
/// As for [`CpuExecutable::run`].
pub(super) unsafe fn run_on_copies(
    holds_samples: InOut<bool>,
    run: &Run,
    arrays: &[Array],
    part: Part,
    run_converted: impl Fn(&Run, &[Array], Part) -> Result<()>,
) -> Result<()> {
    let layout = &converted_layout(run);
    let formats =
        PerArray::from_iter(run.layout.arrays.iter().map(|array| ArrayFormat::of(array, run, holds_samples)));
    let copy_bytes = |array: usize, channels: usize| {
        let ArrayLayout { element_bytes, .. } = layout.arrays[array];
        let bytes = formats[array].map_or(0, |_| layout.arrays[array].min_length(channels) * element_bytes);
        bytes.next_multiple_of(CACHE_LINE_BYTES)
    };
    let total_bytes = |channels| (0..arrays.len()).map(|array| copy_bytes(array, channels)).sum::<usize>();
    let max_channels = MAX_COPY_BYTES.checked_div(total_bytes(1)).unwrap_or(part.items).clamp(1, part.items);

    run.context.scratch.with(total_bytes(max_channels), |memory| {
        part.subparts(max_channels * part.frames).try_for_each(|slice| {
            let mut next_copy = memory.as_mut_ptr();
            let converted = PerArray::from_iter(layout.arrays.iter().enumerate().map(|(index, array)| {
                let skipped_bytes = slice.first_item * array.item_distance() * array.element_bytes;
                let original = arrays[index].start.wrapping_add(skipped_bytes);
                let start = formats[index].map_or(original, |_| next_copy);
                next_copy = next_copy.wrapping_add(copy_bytes(index, max_channels));
                Array { start, length: array.min_length(slice.items) }
            }));
            let convert = |is_output: bool| {
                let arrays = layout.arrays.iter().zip(&formats).zip(arrays.iter().zip(&converted));
                for ((array, format), (&original, &copy)) in arrays {
                    if let Some(format) = format.filter(|_| array.role.is_output == is_output) {
                        // SAFETY: the caller vouches for its array, and the copy has room for the slice.
                        unsafe { ArrayCopy { layout: array, format, original, copy, slice }.convert(run) }?;
                    }
                }
                Ok(())
            };
            convert(false)?;
            let slice_run = Run { layout, items: slice.items, ..*run };
            run_converted(&slice_run, &converted, Part { first_item: 0, ..slice })?;
            convert(true)
        })
    })?
}

/// One of the caller's arrays, and the converted copy of a slice of its channels.
struct ArrayCopy<'a> {
    /// The layout of the copy.
    layout: &'a ArrayLayout,
    format: ArrayFormat,
    original: Array,
    copy: Array,
    slice: Part,
}

impl ArrayCopy<'_> {
    /// Fills the copy of an input, or fills an output from its copy.
    ///
    /// # Safety
    /// Both arrays hold the slice, and no other thread uses what is written.
    unsafe fn convert(&self, run: &Run) -> Result<()> {
        let Range { start, end } = self.layout.range_in_item(self.slice, run.layout.frames);
        let channels = self.copy.length / self.layout.length;
        let bytes_per_sample = channels * self.layout.element_bytes;
        let task_samples = (MIN_TASK_BYTES / bytes_per_sample).max(MIN_TASK_SAMPLES);
        let threads = useful_threads((end - start) * bytes_per_sample).min(run.context.threads);
        parallel_for((end - start).div_ceil(task_samples), threads, |task| {
            run.context.check_cancelled()?;
            let first = start + task * task_samples;
            for channel in 0..channels {
                // SAFETY: passed on from the caller, and no two tasks share a sample.
                unsafe {
                    self.convert_samples(run.layout.precision, channel, first..end.min(first + task_samples))
                }
            }
            Ok(())
        })
    }

    /// # Safety
    /// As for [`Self::convert`].
    unsafe fn convert_samples(&self, precision: Precision, channel: usize, samples: Range<usize>) {
        let Self { layout, format, .. } = *self;
        let original_offset = format.offset(self.slice.first_item + channel, samples.start);
        let copy_offset = (channel * layout.length + samples.start) * layout.element_bytes;
        let original =
            Line { start: self.original.start.wrapping_add(original_offset), stride: format.strides.sample };
        let copy = Line { start: self.copy.start.wrapping_add(copy_offset), stride: 1 };
        let (from, to) = if layout.role.is_output { (copy, original) } else { (original, copy) };
        let count = samples.len();
        // SAFETY: passed on from the caller.
        unsafe {
            match (format.sample_type, precision, layout.element_bytes) {
                (SampleType::Int16, Precision::Single, _) => {
                    from.copy_to(to, count, |sample: i16| f32::from(sample) * INT16_SCALE as f32)
                }
                (SampleType::Int16, ..) => {
                    from.copy_to(to, count, |sample: i16| f64::from(sample) * INT16_SCALE)
                }
                (.., 4) => from.copy_to(to, count, |bits: u32| bits),
                (.., 8) => from.copy_to(to, count, |bits: u64| bits),
                _ => from.copy_to(to, count, |bits: u128| bits),
            }
        }
    }
}

/// Samples of one channel, which are `stride` samples apart.
#[derive(Clone, Copy)]
struct Line {
    start: *mut u8,
    stride: usize,
}

impl Line {
    /// # Safety
    /// Both lines hold `count` samples of their types.
    unsafe fn copy_to<From, To>(self, to: Self, count: usize, convert: impl Fn(From) -> To) {
        for index in 0..count {
            // SAFETY: passed on from the caller.
            unsafe {
                let sample = self.start.cast::<From>().add(index * self.stride).read_unaligned();
                to.start.cast::<To>().add(index * to.stride).write_unaligned(convert(sample));
            }
        }
    }
}

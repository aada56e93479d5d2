//! Converts samples in a GPU's memory by a kernel. Samples in host memory are converted before they are staged.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use warpfft_kernels::InOut;
use warpfft_kernels::launcher::MAX_POSITIONS;
use warpfft_kernels::signal::{Conversion, SampleStrides, SampleType};

use super::{ArrayFormat, MAX_COPY_BYTES, converted_layout, host};
use crate::Result;
use crate::backend::cuda::{Function, Gpu, StreamContext};
use crate::backend::get_or_try_init;
use crate::ops::{GPU_SCRATCH_ALIGNMENT, launch_per_result};
use crate::plan::{Array, ArrayLayout, Executable, GpuExecutable, Part, PerArray, Run, Stager};

pub(super) struct GpuAnyFormat {
    gpu: &'static Gpu,
    inner: Box<dyn GpuExecutable>,
    holds_samples: InOut<bool>,
    /// The kernel for each [`SampleType`] that a call has needed.
    conversions: [OnceLock<Arc<Function>>; 3],
}

/// One of the caller's arrays, and where its converted copy would start if that were whole too.
struct ArrayCopy<'a> {
    /// The layout of the copy.
    layout: &'a ArrayLayout,
    format: ArrayFormat,
    original: u64,
    copy: u64,
}

impl GpuAnyFormat {
    pub fn new(gpu: &'static Gpu, inner: Box<dyn GpuExecutable>, holds_samples: InOut<bool>) -> Self {
        Self { gpu, inner, holds_samples, conversions: Default::default() }
    }

    fn conversion(&self, run: &Run, sample_type: SampleType) -> Result<&Arc<Function>> {
        get_or_try_init(&self.conversions[sample_type as usize], || {
            Function::load(self.gpu, &Conversion::kernel(run.layout.precision, sample_type))
        })
    }

    /// Queues the kernels that fill the copy of `slice` of an input, or fill an output from its copy.
    ///
    /// # Safety
    /// Both arrays hold the slice until the queued work has ended.
    unsafe fn convert(
        &self,
        run: &Run,
        array: &ArrayCopy,
        slice: Part,
        stream: &StreamContext,
    ) -> Result<()> {
        let ArrayCopy { layout, format, original, copy } = *array;
        let function = self.conversion(run, format.sample_type)?;
        let Range { start, end } = layout.range_in_item(slice, run.layout.frames);
        let channels = if layout.item_distance() == 0 { 1 } else { slice.items };
        // A slice of several channels is small, so only the samples have to be divided to keep a launch's indices low.
        let max_samples = (MAX_POSITIONS / format.strides.sample.max(channels)).max(1);
        (start..end).step_by(max_samples).try_for_each(|first| {
            let copy_offset = (slice.first_item * layout.item_distance() + first) * layout.element_bytes;
            let original = (original + format.offset(slice.first_item, first) as u64, format.strides);
            let copy_strides = SampleStrides { channel: layout.length, sample: 1 };
            let copy = (copy.wrapping_add(copy_offset as u64), copy_strides);
            let ends =
                if layout.role.is_output { InOut::new(copy, original) } else { InOut::new(original, copy) };
            let conversion = Conversion {
                addresses: ends.map(|(address, _)| address),
                strides: ends.map(|(_, strides)| strides),
                channels,
                length: max_samples.min(end - first),
            };
            // SAFETY: passed on from the caller.
            unsafe { launch_per_result(stream, function, conversion.arguments()) }
        })
    }
}

impl Executable for GpuAnyFormat {
    fn recipe(&self) -> String {
        self.inner.recipe()
    }

    fn held_bytes(&self) -> usize {
        let conversions = self.conversions.iter().filter_map(OnceLock::get);
        self.inner.held_bytes() + conversions.map(|function| function.bytes).sum::<usize>()
    }

    fn scratch_bytes(&self, run: &Run, part: Part) -> Result<usize> {
        self.inner.scratch_bytes(&Run { layout: &converted_layout(run), ..*run }, part)
    }
}

impl GpuExecutable for GpuAnyFormat {
    unsafe fn enqueue(
        &self,
        run: &Run,
        addresses: &[u64],
        part: Part,
        stream: &mut StreamContext,
    ) -> Result<()> {
        if !run.layout.needs_packing {
            // SAFETY: passed on from the caller.
            return unsafe { self.inner.enqueue(run, addresses, part, stream) };
        }
        let layout = &converted_layout(run);
        let formats = run.layout.arrays.iter().map(|array| ArrayFormat::of(array, run, self.holds_samples));
        let copied =
            PerArray::from_iter(formats.enumerate().filter_map(|(index, format)| Some((index, format?))));
        // A copy may start anywhere within the alignment, so that the whole array would be aligned.
        let copy_bytes = |array: usize, slice: Part| {
            let bytes = layout.arrays[array].max_bytes(slice, layout.frames);
            bytes.next_multiple_of(GPU_SCRATCH_ALIGNMENT) + GPU_SCRATCH_ALIGNMENT
        };
        let total_bytes = |slice| copied.iter().map(|&(array, _)| copy_bytes(array, slice)).sum::<usize>();
        let max_frames = part.size().div_ceil(total_bytes(part).div_ceil(MAX_COPY_BYTES).max(1));
        let largest = part.subpart(max_frames, 0);
        let memory = stream.copy_scratch(total_bytes(largest))?;

        part.subparts(max_frames).try_for_each(|slice| {
            let mut converted = PerArray::from_slice(addresses);
            let mut next_copy = memory;
            let copies = PerArray::from_iter(copied.iter().map(|&(index, format)| {
                let array = &layout.arrays[index];
                let start = array.byte_range(slice, layout.frames).start;
                converted[index] = next_copy.wrapping_sub((start - start % GPU_SCRATCH_ALIGNMENT) as u64);
                next_copy += copy_bytes(index, largest) as u64;
                ArrayCopy { layout: array, format, original: addresses[index], copy: converted[index] }
            }));
            let convert = |is_output: bool, stream: &StreamContext| {
                let mut arrays = copies.iter().filter(|array| array.layout.role.is_output == is_output);
                // SAFETY: the caller vouches for its arrays, and each copy has room for the slice.
                arrays.try_for_each(|array| unsafe { self.convert(run, array, slice, stream) })
            };
            convert(false, stream)?;
            // SAFETY: as above.
            unsafe { self.inner.enqueue(&Run { layout, ..*run }, &converted, slice, stream) }?;
            convert(true, stream)
        })
    }

    unsafe fn run_packed(&self, stager: &dyn Stager, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        // SAFETY: the caller vouches for its arrays, and the copies hold all the channels of their run.
        unsafe {
            host::run_on_copies(self.holds_samples, run, arrays, part, |run, arrays, part| {
                stager.run(self.inner.as_ref(), run, arrays, part)
            })
        }
    }
}

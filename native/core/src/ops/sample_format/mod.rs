//! Lets any operation on channels take interleaved samples and 16-bit integers. The operation itself sees only
//! contiguous channels of floating-point numbers, which are converted copies where the caller's are not.

mod gpu;
mod host;

use std::borrow::Cow;

use warpfft_kernels::InOut;
use warpfft_kernels::signal::{SampleStrides, SampleType};

use crate::Result;
use crate::backend::cache::KeyHash;
use crate::backend::cuda::Gpu;
use crate::error::require;
use crate::plan::{
    Arguments, ArrayLayout, Coverage, CpuExecutable, GpuExecutable, InPlace, Layout, Operation, Operations,
    Run, SampleFormat, Sizes, Workload,
};

/// The most bytes of converted copies at a time, unless one channel or one frame needs more.
const MAX_COPY_BYTES: usize = 32 << 20;

/// The one action of a plan that runs `operation` on samples of any format. `holds_samples` says whether the inputs
/// and the outputs are signals. Other arrays, such as spectra, always have one channel after another.
pub(super) fn in_any_format(operation: impl Operation + 'static, holds_samples: InOut<bool>) -> Operations {
    vec![Ok(Box::new(AnyFormat { inner: operation, holds_samples }))]
}

struct AnyFormat<O> {
    inner: O,
    holds_samples: InOut<bool>,
}

impl<O: Operation> Operation for AnyFormat<O> {
    fn layout(&self, arguments: &Arguments) -> Result<Cow<'_, Layout>> {
        let mut layout = self.inner.layout(arguments)?;
        if arguments.sample_format != SampleFormat::default() {
            require!(
                layout.arrays[0].coverage != Coverage::StridedItems,
                "input",
                "A plan with a row stride takes only its own type of sample."
            );
            layout.to_mut().needs_packing = true;
            layout.to_mut().in_place = InPlace::Never;
        }
        if arguments.sample_format.is_int16 {
            require!(
                self.holds_samples.input && layout.arrays[0].element_bytes == layout.precision.real_bytes(),
                "input",
                "Only a plan for real samples takes 16-bit integers."
            );
            for input in layout.to_mut().arrays.iter_mut().filter(|array| !array.role.is_output) {
                input.element_bytes = size_of::<i16>();
                input.scalar_bytes = Some(size_of::<i16>());
            }
        }
        Ok(layout)
    }

    fn workload(&self, arguments: &Arguments) -> &Workload {
        self.inner.workload(arguments)
    }

    fn name(&self) -> String {
        self.inner.name()
    }

    fn dimensions(&self, layout: &Layout, arguments: &Arguments) -> Sizes {
        self.inner.dimensions(layout, arguments)
    }

    fn kernel_key(&self) -> KeyHash {
        self.inner.kernel_key()
    }

    fn compile_for_cpu(&self) -> Result<Box<dyn CpuExecutable>> {
        let inner = self.inner.compile_for_cpu()?;
        Ok(Box::new(host::CpuAnyFormat { inner, holds_samples: self.holds_samples }))
    }

    fn compile_for_gpu(&self, gpu: &'static Gpu) -> Result<Box<dyn GpuExecutable>> {
        Ok(Box::new(gpu::GpuAnyFormat::new(gpu, self.inner.compile_for_gpu(gpu)?, self.holds_samples)))
    }
}

/// How one of the caller's arrays differs from the copy that the operation sees.
#[derive(Clone, Copy)]
struct ArrayFormat {
    sample_type: SampleType,
    strides: SampleStrides,
    /// The size of a sample in the caller's array.
    sample_bytes: usize,
}

impl ArrayFormat {
    /// The format of one of a call's arrays, unless the operation can use that array as it is.
    fn of(array: &ArrayLayout, run: &Run, holds_samples: InOut<bool>) -> Option<Self> {
        let SampleFormat { is_int16, is_interleaved } = run.arguments.sample_format;
        let is_output = array.role.is_output;
        let is_int16 = is_int16 && !is_output;
        let is_interleaved = is_interleaved && run.items > 1 && array.coverage != Coverage::SharedInput;
        let is_signal = if is_output { holds_samples.output } else { holds_samples.input };
        (is_signal && (is_int16 || is_interleaved)).then(|| Self {
            sample_type: match array.element_bytes {
                _ if is_int16 => SampleType::Int16,
                bytes if bytes == run.layout.precision.real_bytes() => SampleType::Real,
                _ => SampleType::Complex,
            },
            strides: match is_interleaved {
                true => SampleStrides { channel: 1, sample: run.items },
                false => SampleStrides { channel: array.item_distance(), sample: 1 },
            },
            sample_bytes: array.element_bytes,
        })
    }

    /// The byte offset of a sample in the caller's array.
    fn offset(&self, channel: usize, sample: usize) -> usize {
        (channel * self.strides.channel + sample * self.strides.sample) * self.sample_bytes
    }
}

/// The layout of a call as the operation sees it.
fn converted_layout(run: &Run) -> Layout {
    let mut layout = Layout { needs_packing: false, ..run.layout.clone() };
    if run.arguments.sample_format.is_int16 {
        for input in layout.arrays.iter_mut().filter(|array| !array.role.is_output) {
            input.element_bytes = layout.precision.real_bytes();
            input.scalar_bytes = None;
        }
    }
    layout
}

//! A convolution on the CPU, where tiles and the handling of NaN would cost more than the transforms.

use std::slice::from_raw_parts;

use bytemuck::pod_read_unaligned;
use warpfft_kernels::Precision;

use crate::Result;
use crate::plan::{Array, CpuExecutable, Executable, Part, Run};

pub(super) struct CpuConvolution {
    /// One transform of each whole array. A non-finite sample spoils all of its array's results.
    pub whole: Box<dyn CpuExecutable>,
    /// The pipeline that a GPU runs, in which a non-finite sample spoils only the results that depend on it.
    pub tiled: Box<dyn CpuExecutable>,
}

impl Executable for CpuConvolution {
    fn recipe(&self) -> String {
        self.whole.recipe()
    }

    fn held_bytes(&self) -> usize {
        self.whole.held_bytes() + self.tiled.held_bytes()
    }
}

impl CpuExecutable for CpuConvolution {
    unsafe fn run(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { self.whole.run(run, arrays, part) }?;
        let precision = run.layout.precision;
        for item in part.subparts(part.frames) {
            let first_byte = run.layout.arrays[1].byte_range(item, run.layout.frames).start;
            // SAFETY: the item's results have just been written.
            let first = unsafe {
                from_raw_parts(arrays[1].start.add(first_byte), run.layout.arrays[1].element_bytes)
            };
            let is_finite = |number: &[u8]| match precision {
                Precision::Single => pod_read_unaligned::<f32>(number).is_finite(),
                Precision::Double => pod_read_unaligned::<f64>(number).is_finite(),
            };
            if !first.chunks_exact(precision.real_bytes()).all(is_finite) {
                // SAFETY: the item is one of the part's, and its input is unchanged, since it overlaps no result.
                unsafe { self.tiled.run(run, arrays, item) }?;
            }
        }
        Ok(())
    }
}

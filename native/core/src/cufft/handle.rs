//! One cuFFT plan, which is tied to a count of transforms.

use std::ptr::{null_mut, without_provenance_mut};

use cudarc::cufft::sys::{cufftHandle, cufftResult, cufftType};

use super::api::{Library, call, check};
use super::refusal;
use crate::cuda::{Context, Current, DeviceMemory, Stream};
use crate::{DeviceItems, Direction, Domain, Error, Precision, Result};

pub(super) struct Handle {
    library: &'static Library,
    context: Context,
    handle: cufftHandle,
    pub kind: cufftType,
    pub count: usize,
    pub work_bytes: usize,
}

pub(super) fn kind(precision: Precision, domain: Domain, direction: Direction) -> cufftType {
    match (precision, domain, direction) {
        (Precision::Single, Domain::Complex, _) => cufftType::CUFFT_C2C,
        (Precision::Double, Domain::Complex, _) => cufftType::CUFFT_Z2Z,
        (Precision::Single, Domain::Real, Direction::Forward) => cufftType::CUFFT_R2C,
        (Precision::Double, Domain::Real, Direction::Forward) => cufftType::CUFFT_D2Z,
        (Precision::Single, Domain::Real, Direction::Inverse) => cufftType::CUFFT_C2R,
        (Precision::Double, Domain::Real, Direction::Inverse) => cufftType::CUFFT_Z2D,
    }
}

/// The error for a size that cuFFT will not plan. Its limits differ between its versions, so cuFFT itself decides.
fn too_large(lengths: &[usize], count: usize) -> Error {
    let shape = Vec::from_iter(lengths.iter().map(usize::to_string)).join(" x ");
    refusal(&format!(
        "cannot plan {count} transforms of {shape} points. In a call of more than 2^31 values, cuFFT may refuse a \
         length with a prime factor above 127, and an odd length of real samples. Use fewer rows in a call"
    ))
}

impl Handle {
    pub fn new(
        library: &'static Library,
        current: &Current,
        stream: &Stream,
        kind: cufftType,
        lengths: &[usize],
        count: usize,
    ) -> Result<Self> {
        let mut handle = 0;
        // SAFETY: the call writes one handle.
        unsafe { call!(library, cufftCreate(&mut handle)) }?;
        let mut this = Self { library, context: current.context, handle, kind, count, work_bytes: 0 };
        let mut sizes: Vec<i64> = lengths.iter().map(|&length| length as i64).collect();
        // SAFETY: the handle is new, the rank is the count of sizes, and null layouts mean dense arrays.
        let status = unsafe {
            call!(library, cufftSetAutoAllocation(handle, 0))?;
            (library.functions.cufftMakePlanMany64)(
                handle,
                sizes.len() as i32,
                sizes.as_mut_ptr(),
                null_mut(),
                1,
                0,
                null_mut(),
                1,
                0,
                kind,
                count as i64,
                &mut this.work_bytes,
            )
        };
        if status == cufftResult::CUFFT_INVALID_SIZE as u32
            || status == cufftResult::CUFFT_NOT_SUPPORTED as u32
        {
            return Err(too_large(lengths, count));
        }
        check("cufftMakePlanMany64", status)?;
        // SAFETY: the plan and the stream are alive.
        unsafe { call!(library, cufftSetStream(handle, stream.handle.cast())) }?;
        Ok(this)
    }

    /// Queues the unscaled transform of the plan's count of arrays. A real inverse destroys its input.
    pub fn enqueue(
        &self,
        _: &Current,
        direction: Direction,
        items: DeviceItems,
        work: &DeviceMemory,
    ) -> Result<()> {
        assert!(items.count == self.count && work.bytes() >= self.work_bytes);
        let pointer = |address: u64| without_provenance_mut::<std::ffi::c_void>(address as usize);
        let (library, handle, input, output) =
            (self.library, self.handle, pointer(items.input), pointer(items.output));
        let sign = if direction == Direction::Forward { -1 } else { 1 };
        // SAFETY: the memory holds the plan's arrays and work area, and outlives queued work.
        unsafe {
            call!(library, cufftSetWorkArea(handle, pointer(work.address())))?;
            match self.kind {
                cufftType::CUFFT_C2C => {
                    call!(library, cufftExecC2C(handle, input.cast(), output.cast(), sign))
                }
                cufftType::CUFFT_Z2Z => {
                    call!(library, cufftExecZ2Z(handle, input.cast(), output.cast(), sign))
                }
                cufftType::CUFFT_R2C => call!(library, cufftExecR2C(handle, input.cast(), output.cast())),
                cufftType::CUFFT_D2Z => call!(library, cufftExecD2Z(handle, input.cast(), output.cast())),
                cufftType::CUFFT_C2R => call!(library, cufftExecC2R(handle, input.cast(), output.cast())),
                cufftType::CUFFT_Z2D => call!(library, cufftExecZ2D(handle, input.cast(), output.cast())),
            }
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the plan is ours, and once the GPU is idle no launch uses it.
        self.context.release_when_idle(|_| unsafe { call!(self.library, cufftDestroy(self.handle)) });
    }
}

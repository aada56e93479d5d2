//! One cuFFT plan, which is tied to a count of transforms.

use std::ptr::{null_mut, without_provenance_mut};

use cudarc::cufft::sys::{cufftHandle, cufftResult, cufftType};
use warpfft_kernels::{Direction, Domain, InOut, Precision};

use super::api::{Library, call, check};
use crate::backend::cuda::{Context, Current, Stream};
use crate::{Error, Result};

pub(crate) struct Handle {
    library: &'static Library,
    context: Context,
    handle: cufftHandle,
    kind: cufftType,
    pub work_bytes: usize,
}

pub(crate) fn transform_type(precision: Precision, domain: Domain, direction: Direction) -> cufftType {
    match (precision, domain, direction) {
        (Precision::Single, Domain::Complex, _) => cufftType::CUFFT_C2C,
        (Precision::Double, Domain::Complex, _) => cufftType::CUFFT_Z2Z,
        (Precision::Single, Domain::Real, Direction::Forward) => cufftType::CUFFT_R2C,
        (Precision::Double, Domain::Real, Direction::Forward) => cufftType::CUFFT_D2Z,
        (Precision::Single, Domain::Real, Direction::Inverse) => cufftType::CUFFT_C2R,
        (Precision::Double, Domain::Real, Direction::Inverse) => cufftType::CUFFT_Z2D,
    }
}

/// The error for a transform that the cuFFT engine cannot do. `reason` completes "The cuFFT engine ...".
pub(crate) fn unsupported(reason: &str) -> Error {
    Error::Unsupported(format!("The cuFFT engine {reason}. The built-in engine takes every transform."))
}

/// The error for a size that cuFFT will not plan. Its limits differ between its versions, so cuFFT itself decides.
fn too_large(lengths: &[usize], count: usize) -> Error {
    let shape = Vec::from_iter(lengths.iter().map(usize::to_string)).join(" x ");
    unsupported(&format!(
        "cannot plan {count} transforms of {shape} points. In a call of more than 2^31 values, cuFFT may refuse a \
         length with a prime factor above 127, and an odd length of real samples. Use fewer rows in a call"
    ))
}

impl Handle {
    pub fn new(
        library: &'static Library,
        current: &Current,
        kind: cufftType,
        lengths: &[usize],
        count: usize,
    ) -> Result<Self> {
        let mut handle = 0;
        // SAFETY: the call writes one handle.
        unsafe { call!(library, cufftCreate(&mut handle)) }?;
        let mut this = Self { library, context: current.context, handle, kind, work_bytes: 0 };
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
        Ok(this)
    }

    /// Queues the unscaled transform of the plan's count of arrays. A real inverse destroys its input.
    ///
    /// # Safety
    /// The addresses hold the plan's arrays, and `work_area` holds its work bytes, until the queued work has ended.
    pub unsafe fn enqueue(
        &mut self,
        _: &Current,
        stream: &Stream,
        direction: Direction,
        addresses: InOut<u64>,
        work_area: u64,
    ) -> Result<()> {
        let pointer = |address: u64| without_provenance_mut::<std::ffi::c_void>(address as usize);
        let Self { library, handle, .. } = *self;
        let InOut { input, output } = addresses.map(pointer);
        let sign = if direction == Direction::Forward { -1 } else { 1 };
        // SAFETY: passed on from the caller.
        unsafe {
            call!(library, cufftSetStream(handle, stream.handle.cast()))?;
            if self.work_bytes > 0 {
                call!(library, cufftSetWorkArea(handle, pointer(work_area)))?;
            }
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
        // This is not left to the background thread, which could still be in cuFFT while the process unloads it.
        self.context.release_now(|current| {
            current.wait_for_queued_work();
            // SAFETY: the plan is ours, and its launches have ended.
            unsafe { call!(self.library, cufftDestroy(self.handle)) }
        });
    }
}

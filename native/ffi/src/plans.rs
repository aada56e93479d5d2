//! Exports about transforms. Choices cross as integers, since a Rust enum must never hold a stray value.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::{
    Direction, Domain, Engine, Error, Norm, Plan, Precision, Problem, Result, Transform, cache,
};

use crate::devices::{number, requested};
use crate::pointers::{borrow, free, give, into_handle, out};
use crate::status::{Status, guard};
use crate::text::Text;

/// A batch of 1-D transforms of contiguous rows.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Request {
    /// Samples in a row.
    pub length: u64,
    /// The most rows in one call.
    pub batch: u64,
    /// 0: complex samples; 1: real samples.
    pub domain: u32,
    /// 0: single; 1: double.
    pub precision: u32,
    /// 0: backward; 1: ortho; 2: forward.
    pub norm: u32,
    /// 0: built in; 1: cuFFT.
    pub engine: u32,
    /// A GPU's number, WARPFFT_DEVICE_CPU or WARPFFT_DEVICE_AUTO.
    pub device: i32,
    /// 0: forward; 1: inverse. A plan prepares this direction at once and the other on its first use.
    pub direction: u32,
}

fn choose<T: Copy>(name: &str, value: u32, choices: &[T]) -> Result<T> {
    let refusal =
        || Error::InvalidArgument(format!("The {name} must be below {}, but is {value}.", choices.len()));
    choices.get(value as usize).copied().ok_or_else(refusal)
}

fn direction_of(value: u32) -> Result<Direction> {
    choose("direction", value, &[Direction::Forward, Direction::Inverse])
}

fn domain_of(value: u32) -> Result<Domain> {
    choose("domain", value, &[Domain::Complex, Domain::Real])
}

impl Request {
    fn problem(&self) -> Result<Problem> {
        let precision = choose("precision", self.precision, &[Precision::Single, Precision::Double])?;
        Ok(Problem {
            transform: Transform { domain: domain_of(self.domain)?, precision, length: self.length as usize },
            batch: self.batch as usize,
            norm: choose("norm", self.norm, &[Norm::Backward, Norm::Ortho, Norm::Forward])?,
            device: requested(self.device)?,
            engine: choose("engine", self.engine, &[Engine::BuiltIn, Engine::CuFft])?,
        })
    }
}

/// Makes a plan.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_create(request: Request, plan: *mut *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { give(plan, || Plan::new(request.problem()?, direction_of(request.direction)?).map(into_handle)) }
}

/// Where a plan transforms host data, why there, and how.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_describe(
    plan: *const c_void,
    device: *mut i32,
    reason: *mut Text,
    description: *mut Text,
) -> Status {
    guard(|| {
        // SAFETY: the crate's rules.
        let (plan, device, reason, description) =
            unsafe { (borrow::<Plan>(plan)?, out(device)?, out(reason)?, out(description)?) };
        device.write(number(plan.device()));
        reason.write(Text::new(plan.reason()));
        description.write(Text::new(&plan.description()));
        Ok(())
    })
}

/// Transforms rows in host memory and waits for the result.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_run_host(
    plan: *const c_void,
    direction: u32,
    input: *const c_void,
    destination: *mut c_void,
    rows: u64,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        borrow::<Plan>(plan)?.run_host(
            direction_of(direction)?,
            input.cast(),
            destination.cast(),
            rows as usize,
        )
    })
}

/// Transforms the first rows of a buffer. On a GPU the work is queued.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_run_buffers(
    plan: *const c_void,
    direction: u32,
    input: *const c_void,
    destination: *const c_void,
    rows: u64,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        borrow::<Plan>(plan)?.run_buffers(
            direction_of(direction)?,
            borrow(input)?,
            borrow(destination)?,
            rows as usize,
        )
    })
}

/// Frees a plan, after its queued work.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_free(plan: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<Plan>(plan) }
}

/// Transforms a request's whole batch in host memory, with a cached plan.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_transform(
    request: Request,
    input: *const c_void,
    destination: *mut c_void,
) -> Status {
    guard(|| {
        let (problem, direction) = (request.problem()?, direction_of(request.direction)?);
        let plan = cache::plan(problem, direction)?;
        // SAFETY: the crate's rules.
        unsafe { plan.run_host(direction, input.cast(), destination.cast(), problem.batch) }
    })
}

/// Drops the plans that warpfft_transform has cached.
#[ffi_function]
#[no_mangle]
pub extern "C" fn warpfft_cache_clear() -> Status {
    guard(|| {
        cache::clear();
        Ok(())
    })
}

/// SciPy's next_fast_len, for a domain as in a request.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_next_fast_length(target: u64, domain: u32, length: *mut u64) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        give(length, || Ok(warpfft_core::next_fast_length(target as usize, domain_of(domain)?)? as u64))
    }
}

#[cfg(test)]
mod tests {
    use std::ptr::{null, null_mut};

    use super::*;
    use crate::devices::WARPFFT_DEVICE_CPU;
    use crate::status::last_error;

    const REQUEST: Request = Request {
        length: 2,
        batch: 1,
        domain: 0,
        precision: 1,
        norm: 0,
        engine: 0,
        device: WARPFFT_DEVICE_CPU,
        direction: 0,
    };

    fn transform(request: Request, data: *mut f64) -> Status {
        // SAFETY: each test's pointer is null, misaligned or holds one row.
        unsafe { warpfft_transform(request, data.cast(), data.cast()) }
    }

    #[test]
    fn a_c_caller_gets_a_transform() {
        let mut data = [3.0, 0.0, 1.0, 2.0];
        assert_eq!(transform(REQUEST, data.as_mut_ptr()), Status::Ok);
        assert_eq!(data, [4.0, 2.0, 2.0, -2.0]);
    }

    #[test]
    fn what_csharp_never_sends_is_refused() {
        let mut data = [0.0; 5];
        let data = data.as_mut_ptr();
        for (request, data, cause) in [
            (REQUEST, null_mut(), "null"),
            (REQUEST, data.wrapping_byte_add(1), "aligned"),
            (Request { length: 0, ..REQUEST }, data, "length"),
            (Request { batch: u64::MAX, ..REQUEST }, data, "batch"),
            (Request { precision: 2, ..REQUEST }, data, "precision"),
            (Request { device: -3, ..REQUEST }, data, "not a device"),
        ] {
            assert_eq!(transform(request, data), Status::InvalidArgument);
            assert!(last_error().contains(cause), "{}", last_error());
        }
        // SAFETY: null is allowed everywhere.
        unsafe {
            assert_eq!(warpfft_plan_create(REQUEST, null_mut()), Status::InvalidArgument);
            assert_eq!(
                warpfft_plan_run_host(null(), 0, data.cast(), data.cast(), 1),
                Status::InvalidArgument
            );
            assert_eq!(warpfft_plan_free(null_mut()), Status::Ok);
        }
    }
}

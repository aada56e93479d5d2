//! Exports about transforms. Lengths are counted in values, of the input's or the destination's type.

use std::ffi::c_void;

use interoptopus::ffi_function;
use warpfft_core::{Amount, Buffer, Domain, Plan, Problem, cache};

use crate::devices::number;
use crate::pointers::{borrow, free, give, into_handle, optional, out};
use crate::progress::progress_state;
use crate::requests::{Request, choose, direction_of, unless_zero};
use crate::status::{Status, guard};
use crate::text::Text;

/// Makes a plan.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_create(request: Request, plan: *mut *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        give(plan, || {
            let (request, direction) = request.read()?;
            Plan::new(Problem::new(request)?, direction).map(into_handle)
        })
    }
}

/// Where a plan's latest call on host memory ran or its first would, why there, what it computes, and how.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_describe(
    plan: *const c_void,
    device: *mut i32,
    reason: *mut Text,
    description: *mut Text,
    recipe: *mut Text,
) -> Status {
    guard(|| {
        // SAFETY: the crate's rules.
        let (plan, device, reason, description, recipe) =
            unsafe { (borrow::<Plan>(plan)?, out(device)?, out(reason)?, out(description)?, out(recipe)?) };
        let latest = plan.describe();
        device.write(number(latest.device));
        reason.write(Text::new(&latest.reason));
        description.write(Text::new(&format!("{} on {}", plan.problem(), latest.device)));
        recipe.write(Text::new(&latest.recipe));
        Ok(())
    })
}

/// The count of an item's bins along one dimension.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_bin_dimension(
    plan: *const c_void,
    index: u32,
    count: *mut u64,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        give(count, || Ok(choose("index", index, borrow::<Plan>(plan)?.problem().bin_dimensions())? as u64))
    }
}

/// The most memory on a plan's device that a call holds between its input and its destination.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_scratch_bytes(plan: *const c_void, bytes: *mut u64) -> Status {
    // SAFETY: the crate's rules.
    unsafe { give(bytes, || Ok(borrow::<Plan>(plan)?.scratch_bytes()? as u64)) }
}

/// Transforms host memory and waits for the result. With 0 items, those that fill the input are transformed,
/// or the whole batch if the plan has a layout. `progress` is null or a ProgressState.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_run_host(
    plan: *const c_void,
    direction: u32,
    input: *const c_void,
    input_length: u64,
    destination: *mut c_void,
    destination_length: u64,
    items: u64,
    progress: *const c_void,
) -> Status {
    let amount =
        Amount { lengths: (input_length as usize, destination_length as usize), items: unless_zero(items) };
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let data = (input.cast(), destination.cast());
        borrow::<Plan>(plan)?.run_host(direction_of(direction)?, data, amount, progress_state(progress)?)
    })
}

/// Transforms the first items of a buffer, with 0 as for host memory. On a GPU the work is queued, on the
/// stream unless that is null.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_run_buffers(
    plan: *const c_void,
    direction: u32,
    input: *const c_void,
    destination: *const c_void,
    items: u64,
    stream: *const c_void,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let buffers = (borrow::<Buffer>(input)?, borrow(destination)?);
        let plan = borrow::<Plan>(plan)?;
        plan.run_buffers(direction_of(direction)?, buffers, unless_zero(items), optional(stream))
    })
}

/// Frees a plan, after its queued work.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_free(plan: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<Plan>(plan) }
}

/// Transforms host memory with a cached plan: the items that fill the input, or the batch if there is a layout.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_transform(
    request: Request,
    input: *const c_void,
    input_length: u64,
    destination: *mut c_void,
    destination_length: u64,
    progress: *const c_void,
) -> Status {
    let lengths = (input_length as usize, destination_length as usize);
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        cache::SHARED.transform(
            request.read()?,
            (input.cast(), destination.cast()),
            lengths,
            progress_state(progress)?,
        )
    })
}

/// The length of the destination that warpfft_transform needs for an input.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_destination_length(
    request: Request,
    input_length: u64,
    length: *mut u64,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        give(length, || Ok(cache::SHARED.destination_length(request.read()?, input_length as usize)? as u64))
    }
}

/// Drops the plans that warpfft_transform has cached, and the staging memory that is not in use.
#[ffi_function]
#[no_mangle]
pub extern "C" fn warpfft_cache_clear() -> Status {
    guard(|| {
        cache::trim();
        Ok(())
    })
}

/// The bytes that the cached plans hold, and the most that they may.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_cache_usage(bytes: *mut u64, budget: *mut u64) -> Status {
    let usage = cache::SHARED.usage();
    guard(|| {
        // SAFETY: the crate's rules.
        let (bytes, budget) = unsafe { (out(bytes)?, out(budget)?) };
        bytes.write(usage.0 as u64);
        budget.write(usage.1 as u64);
        Ok(())
    })
}

/// Sets the most bytes that the cached plans may hold.
#[ffi_function]
#[no_mangle]
pub extern "C" fn warpfft_cache_set_budget(bytes: u64) -> Status {
    guard(|| {
        cache::SHARED.set_budget(bytes as usize);
        Ok(())
    })
}

/// SciPy's next_fast_len, for complex (0) or real (1) samples.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_next_fast_length(target: u64, domain: u32, length: *mut u64) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        give(length, || {
            let domain = choose("domain", domain, &[Domain::Complex, Domain::Real])?;
            Ok(warpfft_core::next_fast_length(target as usize, domain)? as u64)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::ptr::{null, null_mut};

    use super::*;
    use crate::devices::WARPFFT_DEVICE_CPU;
    use crate::requests::Layout;
    use crate::status::last_error;

    const DENSE: Layout = Layout { offset: 0, distance: 0, strides: null() };

    const REQUEST: Request = Request {
        dimensions: &2,
        axes: null(),
        lengths: null(),
        bin_counts: null(),
        samples: DENSE,
        bins: DENSE,
        batch: 1,
        rank: 1,
        axis_count: 1,
        family: 0,
        variant: 0,
        precision: 1,
        norm: 0,
        engine: 0,
        effort: 0,
        devices: &WARPFFT_DEVICE_CPU,
        device_count: 1,
        threads: 0,
        expected_calls: 0,
        memory_budget: 0,
        direction: 0,
    };

    fn transform(request: Request, data: *mut f64) -> Status {
        // SAFETY: each test's pointer is null, misaligned or holds one row.
        unsafe { warpfft_transform(request, data.cast(), 2, data.cast(), 2, null()) }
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
            (Request { dimensions: null(), ..REQUEST }, data, "null"),
            (Request { dimensions: &0, ..REQUEST }, data, "at least 1"),
            (Request { rank: u32::MAX, ..REQUEST }, data, "at most 32 dimensions"),
            (Request { batch: u64::MAX, ..REQUEST }, data, "batch"),
            (Request { precision: 2, ..REQUEST }, data, "precision"),
            (Request { devices: &-3, ..REQUEST }, data, "not a device"),
            (Request { devices: null(), ..REQUEST }, data, "null"),
            (Request { device_count: u32::MAX, ..REQUEST }, data, "at most 64 devices"),
        ] {
            assert_eq!(transform(request, data), Status::InvalidArgument);
            assert!(last_error().contains(cause), "{}", last_error());
        }
        // SAFETY: null is allowed everywhere.
        unsafe {
            assert_eq!(warpfft_plan_create(REQUEST, null_mut()), Status::InvalidArgument);
            assert_eq!(
                warpfft_plan_run_host(null(), 0, data.cast(), 2, data.cast(), 2, 1, null()),
                Status::InvalidArgument
            );
            assert_eq!(warpfft_plan_free(null_mut()), Status::Ok);
        }
    }
}

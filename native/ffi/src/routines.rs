//! Exports about wavelets and linear systems. Lengths are counted in values, and a status has 32 bits: 0 for a system
//! that is solved, 1 for a singular one and 2 for one that is not finite.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::Buffer;
use warpfft_core::routine::{RoutineData, RoutinePlan, wavelet_filters, wavelet_names};

use crate::devices::number;
use crate::pointers::{borrow, free, give, into_handle, optional, out, slice};
use crate::routine_requests::{RoutineAction, RoutineOptions, WaveletRequest};
use crate::status::{Status, guard};
use crate::text::Text;

/// An array in host memory.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct HostArray {
    /// Null if it is empty.
    pub start: *mut c_void,
    /// Its values.
    pub length: u64,
}

/// The names of the wavelets, with a space between each two.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_wavelet_names(names: *mut Text) -> Status {
    // SAFETY: the crate's rules.
    unsafe { give(names, || Ok(Text::new(&Vec::from_iter(wavelet_names()).join(" ")))) }
}

/// For a name in UTF-8, gives the taps in a filter, and writes as many doubles as fit of the four filters end to end:
/// the low and the high one for decomposition, and then those for reconstruction.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_wavelet_filters(
    name: HostArray,
    filters: HostArray,
    taps: *mut u64,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        give(taps, || {
            let all =
                wavelet_filters(&String::from_utf8_lossy(slice(name.start.cast(), name.length as usize)?))?;
            let room = slice(filters.start.cast::<f64>(), filters.length as usize)?.len();
            all.iter()
                .take(room)
                .enumerate()
                .for_each(|(at, &tap)| filters.start.cast::<f64>().add(at).write(tap));
            Ok(all.len() as u64 / 4)
        })
    }
}

/// Makes a plan for wavelets.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_wavelet_create(
    request: WaveletRequest,
    options: RoutineOptions,
    plan: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        give(plan, || {
            let (precision, settings) = options.read()?;
            RoutinePlan::wavelet(&request.read()?, precision, settings).map(into_handle)
        })
    }
}

/// The rows and the columns of a band at a level: of the signal at level 0, and none past the last.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_wavelet_shape(
    plan: *const c_void,
    level: u32,
    rows: *mut u64,
    columns: *mut u64,
) -> Status {
    guard(|| {
        // SAFETY: the crate's rules.
        let (plan, rows, columns) = unsafe { (borrow::<RoutinePlan>(plan)?, out(rows)?, out(columns)?) };
        let shape = plan.shapes().get(level as usize).unwrap_or(&[0; 2]);
        rows.write(shape[0] as u64);
        columns.write(shape[1] as u64);
        Ok(())
    })
}

/// Makes a plan for systems of `order` unknowns.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_linear_create(
    order: u64,
    sides: u64,
    options: RoutineOptions,
    plan: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        give(plan, || {
            let (precision, settings) = options.read()?;
            RoutinePlan::linear(order as usize, sides as usize, precision, settings).map(into_handle)
        })
    }
}

/// Where a plan's latest call on host memory ran or, before any, where one item would; and why there.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_routine_describe(
    plan: *const c_void,
    device: *mut i32,
    reason: *mut Text,
) -> Status {
    guard(|| {
        // SAFETY: the crate's rules.
        let (latest, device, reason) =
            unsafe { (borrow::<RoutinePlan>(plan)?.describe(), out(device)?, out(reason)?) };
        device.write(number(latest.device));
        reason.write(Text::new(&latest.reason));
        Ok(())
    })
}

/// Runs the items that fill the input, and waits. Only systems have right-hand sides and statuses, and their
/// reciprocal condition numbers may be empty.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_routine_run_host(
    plan: *const c_void,
    action: RoutineAction,
    input: HostArray,
    sides: HostArray,
    destination: HostArray,
    statuses: HostArray,
    conditions: HostArray,
) -> Status {
    let arrays = [input, sides, destination, statuses, conditions];
    let data = RoutineData {
        starts: arrays.map(|array| array.start.cast()),
        lengths: arrays.map(|array| array.length as usize),
    };
    // SAFETY: the crate's rules.
    guard(|| unsafe { borrow::<RoutinePlan>(plan)?.run_host(action.read()?, data) })
}

/// The same for buffers, of which those that are not needed are null. On a GPU the work is queued, on the stream
/// unless that is null.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_routine_run_buffers(
    plan: *const c_void,
    action: RoutineAction,
    input: *const c_void,
    sides: *const c_void,
    destination: *const c_void,
    statuses: *const c_void,
    conditions: *const c_void,
    stream: *const c_void,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let (plan, input) = (borrow::<RoutinePlan>(plan)?, borrow::<Buffer>(input)?);
        let others = [sides, destination, statuses, conditions].map(|buffer| optional(buffer));
        plan.run_buffers(action.read()?, input, others, optional(stream))
    })
}

/// Frees a plan for wavelets or systems, after its queued work.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_routine_free(plan: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<RoutinePlan>(plan) }
}

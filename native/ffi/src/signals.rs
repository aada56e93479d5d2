//! Exports about signals. Lengths are counted in values, of the input's or the destination's type.

use std::ffi::c_void;

use interoptopus::ffi_function;
use warpfft_core::Buffer;
use warpfft_core::signal::{SignalData, SignalPlan};

use crate::devices::number;
use crate::pointers::{borrow, free, give, into_handle, optional, out};
use crate::requests::unless_zero;
use crate::signal_requests::{SignalRequest, WindowRequest};
use crate::status::{Status, guard};
use crate::text::Text;

/// Writes a window's weights, as many as its length.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_window(request: WindowRequest, weights: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let (window, start) = (request.read()?, weights.cast::<f64>());
        window.check()?;
        out(weights.cast::<u8>())?;
        window.weights().enumerate().for_each(|(n, weight)| start.add(n).write_unaligned(weight));
        Ok(())
    })
}

/// Makes a plan for an operation on signals.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_signal_create(request: SignalRequest, plan: *mut *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { give(plan, || SignalPlan::new(&request.read()?).map(into_handle)) }
}

/// The values in a channel's input, in its result, and in one row of that: a frame's bins or an image's columns.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_signal_sizes(
    plan: *const c_void,
    input: *mut u64,
    output: *mut u64,
    row: *mut u64,
) -> Status {
    guard(|| {
        // SAFETY: the crate's rules.
        let (sizes, input, output, row) =
            unsafe { (borrow::<SignalPlan>(plan)?.sizes(), out(input)?, out(output)?, out(row)?) };
        input.write(sizes.input as u64);
        output.write(sizes.output as u64);
        row.write(sizes.row as u64);
        Ok(())
    })
}

/// Where a plan's latest call on host memory ran or, before any, where one channel would; why there; and how.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_signal_describe(
    plan: *const c_void,
    device: *mut i32,
    reason: *mut Text,
    recipe: *mut Text,
) -> Status {
    guard(|| {
        // SAFETY: the crate's rules.
        let (plan, device, reason, recipe) =
            unsafe { (borrow::<SignalPlan>(plan)?, out(device)?, out(reason)?, out(recipe)?) };
        let latest = plan.describe();
        device.write(number(latest.device));
        reason.write(Text::new(&latest.reason));
        recipe.write(Text::new(&latest.recipe));
        Ok(())
    })
}

/// Runs the channels that fill the input, and waits. The second input is null unless the operation has two. The
/// length of a channel is 0 for the plan's; the spectra of frames take any other too.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_signal_run_host(
    plan: *const c_void,
    input: *const c_void,
    second_input: *const c_void,
    input_length: u64,
    destination: *mut c_void,
    destination_length: u64,
    channel_length: u64,
) -> Status {
    let lengths = [input_length as usize, destination_length as usize];
    let data =
        SignalData { inputs: [input.cast(), second_input.cast()], output: destination.cast(), lengths };
    // SAFETY: the crate's rules.
    guard(|| unsafe { borrow::<SignalPlan>(plan)?.run_host(data, unless_zero(channel_length)) })
}

/// Runs the channels that fill a buffer, with the second as for host memory. On a GPU the work is queued, on the
/// stream unless that is null.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_signal_run_buffers(
    plan: *const c_void,
    input: *const c_void,
    second_input: *const c_void,
    destination: *const c_void,
    stream: *const c_void,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let (plan, input) = (borrow::<SignalPlan>(plan)?, borrow::<Buffer>(input)?);
        plan.run_buffers(input, optional(second_input), borrow(destination)?, optional(stream))
    })
}

/// Frees a plan for signals, after its queued work.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_signal_free(plan: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<SignalPlan>(plan) }
}

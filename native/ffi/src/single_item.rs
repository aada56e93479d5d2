//! The exports of a plan's fast path for one small item in host memory.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use interoptopus::ffi_function;
use warpfft_core::plan::{Array, DetachedItem, Plan};

use crate::choice::Choice;
use crate::plans::NativeAction;
use crate::pointers::{borrow, free, into_handle, write_result};
use crate::status::Status;

/// Gives a handle that runs one item of a plan's action on the CPU, and that stays valid after the plan is freed. It
/// gives null if the action has no such path, or has not been compiled for the CPU.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_single_item_create(
    plan: *const c_void,
    action: Choice<NativeAction>,
    item: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(item, || {
            Ok(borrow::<Arc<Plan>>(plan)?.detach_single_item(action.get()?).map_or(null_mut(), into_handle))
        })
    }
}

/// Runs one item, and gives 1. Unless the arrays are valid and hold exactly one item, it does nothing and gives 0.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_single_item_run(
    item: *const c_void,
    input: *mut c_void,
    input_length: u32,
    destination: *mut c_void,
    destination_length: u32,
    has_run: *mut u32,
) -> Status {
    let array = |start: *mut c_void, length| Array { start: start.cast(), length: length as usize };
    // SAFETY: the crate's rules.
    unsafe {
        write_result(has_run, || {
            let item = borrow::<DetachedItem>(item)?;
            Ok(item.run(array(input, input_length), array(destination, destination_length)).into())
        })
    }
}

/// Frees a handle from warpfft_single_item_create.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_single_item_free(item: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<DetachedItem>(item) }
}

//! Linear systems. A status has 32 bits: 0 for a solved system, 1 for a singular one, and 2 for one that is not finite.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::ops::solve;

use super::NativePrecision;
use crate::choice::Choice;
use crate::options::NativeOptions;
use crate::pointers::{borrow, into_handle, write_result};
use crate::status::Status;

/// Linear systems of one size.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SolveRequest {
    pub options: NativeOptions,
    /// The count of unknowns.
    pub order: u64,
    /// The count of right-hand sides.
    pub right_hand_sides: u64,
    pub precision: Choice<NativePrecision>,
}

/// Creates a plan with the actions Solve and SolveAugmented.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_solve_create(
    request: *const SolveRequest,
    plan: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(plan, || {
            let native = borrow::<SolveRequest>(request.cast())?;
            let request = solve::SolveRequest {
                order: native.order as usize,
                right_hand_sides: native.right_hand_sides as usize,
                precision: native.precision.get()?,
            };
            solve::plan(request, native.options.read()?).map(into_handle)
        })
    }
}

//! The driver's compiler. It is reached through the linker, which several threads can use at once, whereas
//! modules that are loaded from PTX compile one at a time.

use std::ffi::CStr;
use std::ptr::null_mut;

use cudarc::driver::sys::CUjit_option::*;
use cudarc::driver::sys::CUjitInputType::CU_JIT_INPUT_PTX;

use super::Current;
use super::api::call;
use crate::{Error, Result};

/// The cubin of `ptx` for the current GPU. A failure carries the compiler's log.
pub(super) fn assemble(current: &Current, ptx: &CStr, name: &CStr) -> Result<Vec<u8>> {
    let api = current.api();
    let text = ptx.to_bytes_with_nul();
    let mut log = [0u8; 2048];
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut(log.len() - 1)];
    let mut state = null_mut();
    let mut cubin = null_mut();
    let mut bytes = 0;
    let start = text.as_ptr().cast_mut().cast();
    let length = text.len();
    // SAFETY: the options and the log outlive the state, the text is only read, and the cubin is copied
    // before the state that owns it is destroyed.
    let assembled = unsafe {
        call!(api, cuLinkCreate_v2(2, options.as_mut_ptr(), values.as_mut_ptr(), &mut state))?;
        let name = name.as_ptr();
        let assembled = call!(
            api,
            cuLinkAddData_v2(state, CU_JIT_INPUT_PTX, start, length, name, 0, null_mut(), null_mut())
        )
        .and_then(|()| call!(api, cuLinkComplete(state, &mut cubin, &mut bytes)))
        .map(|()| std::slice::from_raw_parts(cubin.cast::<u8>(), bytes).to_vec());
        _ = call!(api, cuLinkDestroy(state));
        assembled
    };
    assembled.map_err(|error| match (error, CStr::from_bytes_until_nul(&log)) {
        (Error::Driver { call, status }, Ok(log)) if !log.is_empty() => {
            Error::Driver { call, status: format!("{status}: {}", log.to_string_lossy().trim()) }
        }
        (error, _) => error,
    })
}

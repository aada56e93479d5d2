//! Exports about the cache of kernels, tables and one-call plans.

use interoptopus::ffi_function;
use warpfft_core::backend::cache;
use warpfft_core::device;

use crate::pointers::out;
use crate::status::{Status, guard};

/// Empties the cache, frees idle staging memory, and waits until all the GPU memory that was released has been freed.
#[ffi_function]
#[no_mangle]
pub extern "C" fn warpfft_cache_clear() -> Status {
    guard(|| {
        device::free_cached_memory();
        Ok(())
    })
}

/// The bytes that the cache holds, and the most that it may.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_cache_usage(bytes: *mut u64, budget: *mut u64) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let usage = cache::SHARED.usage();
        out(bytes)?.write(usage.bytes as u64);
        out(budget)?.write(usage.budget as u64);
        Ok(())
    })
}

/// Sets the most bytes that the cache may hold.
#[ffi_function]
#[no_mangle]
pub extern "C" fn warpfft_cache_set_budget(bytes: u64) -> Status {
    guard(|| {
        cache::SHARED.set_budget(bytes as usize);
        Ok(())
    })
}

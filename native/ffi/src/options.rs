//! The options that every kind of plan takes.

use interoptopus::{ffi_constant, ffi_type};
use warpfft_core::plan::{ExecutionOptions, Usage};
use warpfft_core::{Error, Result};

use crate::choice::{Choice, native_enum};
use crate::devices::requested_device;
use crate::pointers::slice;

/// The most devices that a plan can share its work among.
#[ffi_constant]
pub const WARPFFT_MAX_DEVICES: i32 = 64;

native_enum! {
    /// What a plan is made for. A Repeated or Streaming plan is prepared at once, and Auto keeps a Streaming plan on
    /// that device. A OneCall plan comes from the cache, and is prepared on its first use.
    NativeUsage("", "usage") -> Usage {
        Repeated => Usage::Repeated,
        OneCall => Usage::OneCall,
        Streaming => Usage::Streaming,
    }
}

/// Where and how a plan runs. A field that is 0 is left to the library.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NativeOptions {
    /// Each is a GPU's index or WARPFFT_DEVICE_CPU. With none, or with WARPFFT_DEVICE_AUTO alone, the library chooses.
    pub devices: *const i32,
    /// The most bytes of staging and scratch on each GPU, for a call on host memory.
    pub memory_budget: u64,
    /// The count of items for which Auto chooses the device that a new plan is prepared on.
    pub expected_items: u64,
    /// The count of devices.
    pub device_count: u32,
    /// The most threads that work on a call.
    pub max_threads: u32,
    /// The calls over which Auto spreads the cost of starting a GPU.
    pub expected_calls: u32,
    /// What the plan is made for.
    pub usage: Choice<NativeUsage>,
}

impl NativeOptions {
    /// # Safety
    /// The devices are null, or as many as their count.
    pub unsafe fn read(&self) -> Result<ExecutionOptions> {
        let count = self.device_count as usize;
        if count > WARPFFT_MAX_DEVICES as usize {
            let message =
                format!("A plan takes at most {WARPFFT_MAX_DEVICES} devices, but was given {count}.");
            return Err(Error::argument("options", message));
        }
        let usage = self.usage.get()?;
        let mut options = ExecutionOptions {
            max_threads: unless_zero(self.max_threads.into()),
            memory_budget: unless_zero(self.memory_budget),
            expected_calls: unless_zero(self.expected_calls.into()),
            // A plan for one call is not prepared, and calls on any count of items share it.
            expected_items: unless_zero(self.expected_items).filter(|_| usage != Usage::OneCall),
            usage,
            ..ExecutionOptions::default()
        };
        // SAFETY: passed on from the caller.
        for &id in unsafe { slice(self.devices, count) }? {
            match requested_device(id)? {
                None if count > 1 => {
                    return Err(Error::argument("options", "Auto cannot be one of several devices."));
                }
                device => options.devices.extend(device),
            }
        }
        Ok(options)
    }
}

/// `None` for 0, which stands for a value that is not given.
pub fn unless_zero(count: u64) -> Option<usize> {
    (count != 0).then_some(count as usize)
}

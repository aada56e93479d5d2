//! The exports through which a test sets the mock up and reads its counts.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};

use cudarc::driver::sys::CUresult;

use crate::state::{Outcome, State, state};

/// Settings and counts, by name. One that was never set is 0.
pub struct Numbers(BTreeMap<String, i64>);

impl Default for Numbers {
    fn default() -> Self {
        let settings =
            [("gpus", 1), ("version", 12_040), ("capability", 86), ("memory", 8 << 30), ("double ratio", 2)];
        Self(settings.map(|(name, value)| (name.to_owned(), value)).into())
    }
}

impl Numbers {
    pub fn get(&self, name: &str) -> i64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    pub fn set(&mut self, name: &str, value: i64) {
        self.0.insert(name.to_owned(), value);
    }

    pub fn add(&mut self, name: &str, value: i64) {
        self.set(name, self.get(name) + value);
    }
}

pub struct Fault {
    class: String,
    /// The calls of that class that succeed first, and those that then fail.
    spared: i64,
    failures: i64,
    status: CUresult,
}

impl State {
    /// Counts a call under the name of its class, and fails it if its turn has come.
    pub fn inject(&mut self, class: &str) -> Outcome {
        self.numbers.add(class, 1);
        let Some(fault) = self.fault.as_mut().filter(|fault| fault.class == class) else { return Ok(()) };
        fault.spared -= 1;
        if !(-fault.failures..0).contains(&fault.spared) {
            return Ok(());
        }
        self.numbers.add("injected", 1);
        if fault.status == CUresult::CUDA_ERROR_ILLEGAL_ADDRESS {
            self.loss = Some(fault.status);
        }
        Err(fault.status)
    }
}

unsafe fn text<'a>(text: *const c_char) -> &'a str {
    // SAFETY: tests pass C strings.
    unsafe { CStr::from_ptr(text) }.to_str().expect("a name is ASCII")
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mock_set(name: *const c_char, value: i64) {
    // SAFETY: passed on from the test.
    state().numbers.set(unsafe { text(name) }, value);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mock_get(name: *const c_char) -> i64 {
    let state = state();
    // SAFETY: passed on from the test.
    match unsafe { text(name) } {
        "bytes" => state.allocations.values().map(|each| each.bytes as i64).sum(),
        "objects" => state.objects.len() as i64,
        name => state.numbers.get(name),
    }
}

/// Replaces the fault, and brings a lost device back. An illegal address loses the device.
#[unsafe(no_mangle)]
unsafe extern "C" fn mock_fail(class: *const c_char, spared: i64, failures: i64, status: CUresult) {
    let mut state = state();
    if state.loss.take().is_some() {
        state.queues.values_mut().for_each(|queue| queue.abandon());
    }
    state.numbers.set("injected", 0);
    // SAFETY: passed on from the test.
    state.fault = Some(Fault { class: unsafe { text(class) }.to_owned(), spared, failures, status });
}

//! The choices of where and how a plan runs, which every operation shares.

use smallvec::SmallVec;

use crate::Result;
use crate::backend::cpu::cpu_threads;
use crate::device::Device;
use crate::error::require;

/// The smallest memory budget. One thread's pinned staging buffers fit in it.
const MIN_MEMORY_BUDGET: usize = 2 << 20;

/// The calls that `Auto` expects of a plan that the caller has made.
const DEFAULT_PLAN_CALLS: usize = 200;

/// What a plan is made for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Usage {
    /// The caller keeps the plan. It is prepared when it is made, and `Auto` chooses a device for each call.
    #[default]
    Repeated,
    /// The plan serves a one-call function. It is kept in the cache, and prepared on its first use.
    OneCall,
    /// The plan serves a streaming object. It is prepared when it is made, and `Auto` keeps to that device.
    Streaming,
}

/// Where and how a plan runs. What is `None` is left to the library.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExecutionOptions {
    /// With no device, `Auto` chooses one. Several share each call on host memory.
    pub devices: SmallVec<[Device; 2]>,
    /// The most threads that work on a call.
    pub max_threads: Option<usize>,
    /// The most bytes of staging and scratch on each GPU, for a call on host memory.
    pub memory_budget: Option<usize>,
    /// The calls over which `Auto` spreads the cost of starting a GPU.
    pub expected_calls: Option<usize>,
    /// The count of items for which `Auto` chooses the device that a new plan is prepared on. It is 1 unless given.
    pub expected_items: Option<usize>,
    /// What the plan is made for.
    pub usage: Usage,
}

impl ExecutionOptions {
    pub(super) fn check(&self) -> Result<()> {
        for (index, device) in self.devices.iter().enumerate() {
            require!(
                !self.devices[..index].contains(device),
                "options",
                "The devices list {device} twice. List each once."
            );
        }
        let budget = self.memory_budget.unwrap_or(usize::MAX);
        require!(
            budget >= MIN_MEMORY_BUDGET,
            "options",
            "The memory budget must be at least {MIN_MEMORY_BUDGET} bytes, but is {budget}."
        );
        Ok(())
    }

    /// The count of threads that a call may use.
    pub(crate) fn threads(&self) -> usize {
        self.max_threads.unwrap_or(usize::MAX).clamp(1, cpu_threads())
    }

    /// The fewest calls that `Auto` expects.
    pub(super) fn min_calls(&self) -> usize {
        self.expected_calls.unwrap_or(if self.usage == Usage::OneCall { 1 } else { DEFAULT_PLAN_CALLS })
    }
}

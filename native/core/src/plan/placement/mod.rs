//! Chooses the devices that run a plan's calls on host memory.

mod auto;
mod model;
mod split;
mod timing_history;

use auto::Auto;
pub(crate) use model::{PassCost, Workload};
use split::Split;

use super::lazy_operation::LazyOperation;
use super::workspaces::Workspaces;
use super::{Arguments, Array, ExecutionOptions, Part, Run, RunContext};
use crate::backend::cpu::InstructionSet;
use crate::backend::cuda::{Gpu, PinnedMemory};
use crate::device::Device;
use crate::error::require;
use crate::{Error, Result};

pub(super) enum Placement {
    /// The caller or the environment has named one device.
    Named {
        device: Device,
        reason: &'static str,
    },
    /// The caller has named several.
    Split(Split),
    Auto(Auto),
}

/// A checked call on host memory, whose parts are ready to run on any device.
pub(super) struct HostRun<'a> {
    action_index: usize,
    action: &'a LazyOperation,
    run: &'a Run<'a>,
    arrays: &'a [Array],
    workspaces: &'a Workspaces,
}

impl<'a> HostRun<'a> {
    /// # Safety
    /// `arrays` have been checked against the run's layout, and are valid while the result lives.
    pub unsafe fn new(
        action_index: usize,
        action: &'a LazyOperation,
        run: &'a Run<'a>,
        arrays: &'a [Array],
        workspaces: &'a Workspaces,
    ) -> Self {
        Self { action_index, action, run, arrays, workspaces }
    }

    fn whole(&self) -> Part {
        self.run.layout.whole(self.run.items)
    }

    /// Whether every array is in pinned memory.
    fn is_pinned(&self) -> bool {
        let mut arrays = self.run.layout.arrays.iter().zip(self.arrays);
        arrays.all(|(layout, array)| PinnedMemory::is_pinned(layout.address_range(array, self.run.items)))
    }

    fn run_whole(&self, device: Device) -> Result<()> {
        // SAFETY: `new` was promised the arrays, and no other part is running.
        unsafe { self.action.run_host(device, self.workspaces, self.run, self.arrays, self.whole()) }
    }

    /// # Safety
    /// No other thread runs any frame of `part`.
    unsafe fn run_part(&self, device: Device, part: Part, threads: usize) -> Result<()> {
        let run = Run { context: RunContext { threads, ..self.run.context }, ..*self.run };
        // SAFETY: `new` was promised the arrays, and the caller vouches for the part.
        unsafe { self.action.run_host(device, self.workspaces, &run, self.arrays, part) }
    }
}

impl Placement {
    /// `requires_gpu` is why the plan cannot run on the CPU, if it cannot.
    pub fn new(options: &ExecutionOptions, requires_gpu: Option<&'static str>) -> Result<Self> {
        InstructionSet::cap()?;
        if let Some(reason) = requires_gpu {
            require!(
                !options.devices.contains(&Device::Cpu),
                "options",
                "{reason} The device cannot be the CPU."
            );
        }
        Ok(match options.devices[..] {
            [] => match (Device::forced()?, requires_gpu) {
                (None, None) => Self::Auto(Auto::new(options)),
                (None | Some(Device::Cpu), Some(reason)) => {
                    Self::Named { device: Gpu::first_usable()?.into(), reason }
                }
                (Some(device), _) => Self::Named { device, reason: "WARPFFT_DEVICE names the device." },
            },
            [device] => Self::Named { device, reason: "The device was named." },
            ref devices => Self::Split(Split::new(devices)),
        })
    }

    /// Compiles `action` for the devices that would run a call on `items` items.
    pub fn prepare(&self, action: &LazyOperation, items: usize, threads: usize) -> Result<()> {
        match self {
            Self::Auto(auto) => auto.prepare(action, items, threads),
            _ => self.named_devices().iter().try_for_each(|&device| action.on(device).map(drop)),
        }
    }

    pub fn run(&self, call: &HostRun) -> Result<()> {
        match self {
            Self::Named { device, .. } => call.run_whole(*device),
            Self::Split(split) => split.run(call),
            Self::Auto(auto) => auto.run(call),
        }
    }

    /// Whether a call on one frame runs on the CPU without consulting timings. It also records that choice.
    #[inline]
    pub fn keeps_single_item_on_cpu(&self, action: &LazyOperation, arguments: &Arguments) -> bool {
        match self {
            Self::Named { device, .. } => *device == Device::Cpu,
            Self::Split(_) => false,
            Self::Auto(auto) => auto.note_if_tiny(action.operation.workload(arguments), 1),
        }
    }

    /// Records that the latest call was one for which [`Self::keeps_single_item_on_cpu`] holds.
    #[inline]
    pub fn note_single_item_on_cpu(&self) {
        if let Self::Auto(auto) = self {
            auto.note_tiny(true);
        }
    }

    /// The device of the latest call, or the first of several, and why it was chosen.
    pub fn latest(&self) -> (Device, String) {
        match self {
            Self::Named { device, reason } => (*device, (*reason).to_owned()),
            Self::Split(split) => (split.devices[0], split.reason()),
            Self::Auto(auto) => auto.latest(),
        }
    }

    /// Refuses buffers on a device that the plan does not run on. `Auto` takes any device's buffers.
    pub fn check_buffers_on(&self, device: Device) -> Result<()> {
        let named = self.named_devices();
        if named.is_empty() || named.contains(&device) {
            return Ok(());
        }
        let named = Vec::from_iter(named.iter().map(Device::to_string)).join(" and ");
        let message = format!(
            "The plan runs on {named}, but the buffers are on {device}. Allocate them on the plan's device."
        );
        Err(Error::argument("input", message))
    }

    fn named_devices(&self) -> &[Device] {
        match self {
            Self::Named { device, .. } => std::slice::from_ref(device),
            Self::Split(split) => &split.devices,
            Self::Auto(_) => &[],
        }
    }
}

//! The one [`Plan`], which runs any operation.
//!
//! An operation says what its arrays are, and compiles itself for a device. The plan does everything else: it checks a
//! call's memory, chooses the device, streams host data through a GPU, lends scratch, keeps to the memory budget,
//! reports progress, and falls back to the CPU.

mod buffers;
mod constants;
mod context;
mod layout;
mod lazy_operation;
mod operation;
mod options;
mod part;
mod placement;
mod single_item;
mod staging;
mod watchdog;
mod workspaces;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

pub(crate) use constants::Constant;
pub use constants::{ConstantValues, Constants};
pub use context::ProgressState;
pub(crate) use context::RunContext;
pub use layout::Array;
pub(crate) use layout::{ArrayLayout, Coverage, InPlace, Layout, PerArray, Role};
use lazy_operation::LazyOperation;
pub use operation::{Arguments, Excerpt, SampleFormat, Sizes};
pub(crate) use operation::{CpuExecutable, Executable, GpuExecutable, Operation, Run, Stager, StreamSizes};
pub use options::{ExecutionOptions, Usage};
pub(crate) use part::Part;
use placement::{HostRun, Placement};
pub(crate) use placement::{PassCost, Workload};
pub use single_item::DetachedItem;
pub(crate) use single_item::SingleItem;
use workspaces::Workspaces;

use crate::backend::cache::{self, Key, KeyHash};
use crate::backend::cpu::ScratchPool;
use crate::device::Device;
use crate::{Error, Result};

/// The operations of a plan, by the index of their action. An error refuses that action, but not the others.
pub(crate) type Operations = Vec<Result<Box<dyn Operation>>>;

/// A few related operations, such as a transform and its inverse, that any number of threads may run at once.
pub struct Plan {
    actions: Vec<Result<LazyOperation>>,
    threads: usize,
    memory_budget: usize,
    placement: Arc<Placement>,
    resources: Arc<Resources>,
    /// `None` unless the plan serves a one-call function.
    cached: Option<CacheEntry>,
}

/// The scratch that a plan lends to its calls.
#[derive(Default)]
struct Resources {
    scratch: ScratchPool,
    workspaces: Workspaces,
}

struct CacheEntry {
    hash: KeyHash,
    /// The filter or window that the plan was made with.
    constants: Box<[u8]>,
    /// What the cache was last told that the plan holds.
    reported_bytes: AtomicUsize,
}

/// What one call asks of a plan.
#[derive(Clone, Default)]
pub struct Call {
    /// The index of the operation to run. Each kind of plan has an enum of its actions.
    pub action: usize,
    /// The count of items to run. By default it is inferred from the input's length or the plan's batch.
    pub items: Option<usize>,
    /// The values that change without compiling.
    pub arguments: Arguments,
}

/// The sizes of one item of a plan's first action.
pub struct ItemSizes {
    /// The count of elements in the input.
    pub input_length: usize,
    /// The count of elements in the destination.
    pub output_length: usize,
    /// The dimensions of the result, in the form that the operation's module describes.
    pub dimensions: Sizes,
}

/// Where a plan's latest call on host memory ran or, before any call, where the plan was prepared.
pub struct Description {
    /// The device, or the first of several.
    pub device: Device,
    /// Why the plan runs there.
    pub reason: String,
    /// The plan's first operation, as a benchmark names it.
    pub name: String,
    /// How the first operation that has been compiled for the device is computed.
    pub recipe: String,
}

impl Plan {
    /// Makes a plan of the operations that `validate` returns for `request`, and prepares the first of them.
    ///
    /// A plan for [one call](Usage::OneCall) comes from the cache if it has an equal request, options and `constants`.
    /// If only the constants differ, the new plan replaces the cached one, and inherits its timings and scratch.
    pub(crate) fn new<R: Key>(
        request: R,
        constants: &[u8],
        options: ExecutionOptions,
        validate: impl FnOnce(&R) -> Result<Operations>,
    ) -> Result<Arc<Self>> {
        if options.usage != Usage::OneCall {
            let plan = Self::unprepared(validate(&request)?, &options)?;
            plan.placement.prepare(plan.action(0)?, options.expected_items.unwrap_or(1), plan.threads)?;
            return Ok(Arc::new(plan));
        }
        let key = (request, options);
        let has_same_constants =
            |plan: &Self| plan.cached.as_ref().is_some_and(|entry| *entry.constants == *constants);
        let predecessor = match cache::SHARED.get::<_, Self>(&key) {
            Some(plan) if has_same_constants(&plan) => return Ok(plan),
            other => other,
        };
        let (request, options) = &key;
        let mut plan = Self::unprepared(validate(request)?, options)?;
        if let Some(predecessor) = predecessor {
            plan.placement = Arc::clone(&predecessor.placement);
            plan.resources = Arc::clone(&predecessor.resources);
        }
        let hash = cache::SHARED.hash(&key);
        plan.cached =
            Some(CacheEntry { hash, constants: constants.into(), reported_bytes: AtomicUsize::new(0) });
        let plan = Arc::new(plan);
        cache::SHARED.insert(&key, &plan, plan.held_bytes());
        Ok(plan)
    }

    fn unprepared(operations: Operations, options: &ExecutionOptions) -> Result<Self> {
        options.check()?;
        let requires_gpu = operations.iter().flatten().find_map(|operation| operation.requires_gpu());
        Ok(Self {
            placement: Arc::new(Placement::new(options, requires_gpu)?),
            actions: operations.into_iter().map(|operation| operation.map(LazyOperation::new)).collect(),
            threads: options.threads(),
            memory_budget: options.memory_budget.unwrap_or(usize::MAX),
            resources: Arc::default(),
            cached: None,
        })
    }

    /// The sizes of one item of the first action.
    pub fn item_sizes(&self, arguments: &Arguments) -> Result<ItemSizes> {
        let operation = &self.action(0)?.operation;
        let layout = operation.layout(arguments)?;
        Ok(ItemSizes {
            input_length: layout.arrays[0].length,
            output_length: layout.arrays[layout.destination_index()].length,
            dimensions: operation.dimensions(&layout, arguments),
        })
    }

    /// The length of the destination that `call` needs for an input of `input_length` elements.
    pub fn destination_length(&self, call: &Call, input_length: usize) -> Result<usize> {
        self.action(call.action)?.operation.layout(&call.arguments)?.destination_length(input_length)
    }

    /// Says where the plan runs, why, and how.
    pub fn describe(&self) -> Description {
        let (device, reason) = self.placement.latest();
        let actions = || self.actions.iter().flatten();
        let name = actions().next().map(|action| action.operation.name());
        let recipe = actions().find_map(|action| action.compiled_for(device)).map(Executable::recipe);
        Description { device, reason, name: name.unwrap_or_default(), recipe: recipe.unwrap_or_default() }
    }

    /// The most scratch that any action needs for `items` items on the plan's device. It compiles every action.
    pub fn scratch_bytes(&self, items: usize) -> Result<usize> {
        let (device, _) = self.placement.latest();
        let arguments = &Arguments::default();
        let has_written = AtomicBool::new(false);
        let context = RunContext::new(self.threads, &self.resources.scratch, &has_written);
        self.actions.iter().flatten().try_fold(0, |largest: usize, action| {
            let layout = &action.operation.layout(arguments)?;
            let workload = action.operation.workload(arguments);
            let run = Run { layout, arguments, workload, items, context };
            Ok(largest.max(action.on(device)?.scratch_bytes(&run, layout.whole(items))?))
        })
    }

    /// The size of the code, tables, constants and scratch that the plan keeps alive, on every device.
    pub fn held_bytes(&self) -> usize {
        let compiled: usize = self.actions.iter().flatten().map(LazyOperation::held_bytes).sum();
        let constants = self.cached.as_ref().map_or(0, |entry| entry.constants.len());
        compiled + constants + self.resources.scratch.bytes() + self.resources.workspaces.bytes()
    }

    /// Runs a call on one small item by the CPU's fast path, if that applies, and returns whether it did. If not, the
    /// caller goes on to [`Self::run_host`].
    ///
    /// # Safety
    /// As for [`Self::run_host`].
    #[inline]
    pub unsafe fn run_single_item(&self, call: &Call, arrays: &[Array]) -> bool {
        let (None | Some(1), &[input, output]) = (call.items, arrays) else { return false };
        // SAFETY: passed on from the caller.
        self.single_item(call.action, &call.arguments).is_some_and(|item| unsafe { item.run(input, output) })
    }

    /// The fast path of `action` as an object of its own, if the plan has compiled one and keeps such calls on the CPU.
    pub fn detach_single_item(&self, action: usize) -> Option<DetachedItem> {
        let item = self.single_item(action, &Arguments::default())?;
        Some(DetachedItem { item: Arc::clone(item), placement: Arc::clone(&self.placement) })
    }

    #[inline]
    fn single_item(&self, action: usize, arguments: &Arguments) -> Option<&Arc<dyn SingleItem>> {
        let action = self.actions.get(action)?.as_ref().ok()?;
        let item = action.compiled_for_cpu()?.single_item()?;
        self.placement.keeps_single_item_on_cpu(action, arguments).then_some(item)
    }

    /// Runs a call on host memory, and waits for the results. `arrays` are in the order of the action's arrays.
    ///
    /// # Safety
    /// Each array is null, or valid for its length until the call returns.
    pub unsafe fn run_host(
        &self,
        call: &Call,
        arrays: &[Array],
        progress: Option<&ProgressState>,
    ) -> Result<()> {
        let action = self.action(call.action)?;
        let layout = &action.operation.layout(&call.arguments)?;
        self.run_checked(call, layout, arrays, progress, |run| {
            // SAFETY: the caller vouches for the arrays, which have been checked.
            let host_run =
                unsafe { HostRun::new(call.action, action, run, arrays, &self.resources.workspaces) };
            self.placement.run(&host_run)
        })
    }

    /// Checks a call's arrays, and has `execute` run it. An in-place call that fails after it has begun to write
    /// returns [`Error::PartlyWritten`], which is never retried.
    fn run_checked(
        &self,
        call: &Call,
        layout: &Layout,
        arrays: &[Array],
        progress: Option<&ProgressState>,
        execute: impl FnOnce(&Run) -> Result<()>,
    ) -> Result<()> {
        let items = layout.check(arrays, call.items)?;
        let has_written = AtomicBool::new(false);
        let context = RunContext {
            memory_budget: self.memory_budget,
            progress,
            total_units: layout.whole(items).size() as f64,
            ..RunContext::new(self.threads, &self.resources.scratch, &has_written)
        };
        // The caller repeats a call that ran out of memory, with the same progress state.
        context.restart();
        let workload = self.action(call.action)?.operation.workload(&call.arguments);
        let result = execute(&Run { layout, arguments: &call.arguments, workload, items, context });
        self.report_size_to_cache();
        result.map_err(|error| {
            let is_partly_written = layout.is_in_place(arrays) && has_written.load(Relaxed);
            if is_partly_written { Error::PartlyWritten(Box::new(error)) } else { error }
        })
    }

    /// A plan grows as it meets another action, another device or a larger call.
    fn report_size_to_cache(&self) {
        if let Some(entry) = &self.cached {
            let bytes = self.held_bytes();
            if entry.reported_bytes.swap(bytes, Relaxed) != bytes {
                cache::SHARED.resize(entry.hash, self, bytes);
            }
        }
    }

    fn action(&self, index: usize) -> Result<&LazyOperation> {
        match self.actions.get(index) {
            Some(action) => action.as_ref().map_err(Error::clone),
            None => Err(Error::argument("", format!("The plan has no action {index}."))),
        }
    }
}

//! The GPU executable for operations that pass a list of launches to a [`Launcher`]: wavelets and solves. A call runs
//! in slices of its items, so that the scratch between kernels stays bounded.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use warpfft_kernels::Precision;
use warpfft_kernels::launcher::{KernelKey, Launcher};

use crate::Result;
use crate::backend::cpu::parallel_map;
use crate::backend::cuda::{Function, Gpu, StreamContext};
use crate::backend::{cache, lock};
use crate::plan::{Arguments, Executable, GpuExecutable, Layout, Part, PerArray, Run};

/// The most scratch for a slice of more than one item.
const MAX_SLICE_BYTES: usize = 320 << 20;

/// An operation whose work on a GPU is a list of launches.
pub(super) trait LaunchList: Send + Sync + 'static {
    /// The operation in words, for a recipe.
    fn describe(&self) -> String;

    /// The most items whose indices the kernels can count.
    fn max_items(&self) -> usize;

    /// Passes the launches for `items` items to `launcher`. `addresses` are those of the first item in each array.
    /// Which kernels are launched may depend on the arguments, and on whether two addresses are equal, but on nothing
    /// else.
    fn launch(&self, launcher: &mut Launcher, arguments: &Arguments, addresses: &[u64], items: usize);
}

pub(super) struct LaunchListExecutable<L> {
    gpu: &'static Gpu,
    list: L,
    precision: Precision,
    /// The kernels that calls have needed so far.
    functions: Mutex<HashMap<KernelKey, Arc<Function>>>,
}

/// Identifies a kernel in the cache without its PTX, which takes time to generate.
#[derive(Clone, PartialEq, Eq, Hash)]
struct CacheKey {
    gpu: usize,
    precision: Precision,
    kernel: KernelKey,
}

impl<L: LaunchList> LaunchListExecutable<L> {
    /// An executable that has compiled nothing yet.
    pub fn new(gpu: &'static Gpu, list: L, precision: Precision) -> Self {
        Self { gpu, list, precision, functions: Mutex::default() }
    }

    /// Compiles the kernels that a call with `arguments` needs, in parallel, and returns the most items in a slice.
    pub fn prepare(&self, layout: &Layout, arguments: &Arguments) -> Result<usize> {
        let mut missing = HashSet::new();
        let functions = lock(&self.functions);
        let item_bytes = self.dry_run(layout, arguments, 1, |key| {
            if !functions.contains_key(&key) {
                missing.insert(key);
            }
        });
        drop(functions);
        self.gpu.check_total_memory(item_bytes)?;
        if !missing.is_empty() {
            let loaded = parallel_map(&Vec::from_iter(missing), |key| Ok((key.clone(), self.load(key)?)))?;
            lock(&self.functions).extend(loaded);
        }
        Ok(self.list.max_items().min(MAX_SLICE_BYTES / item_bytes.max(1)).max(1))
    }

    fn load(&self, kernel: &KernelKey) -> Result<Arc<Function>> {
        let key = CacheKey { gpu: self.gpu.index, precision: self.precision, kernel: kernel.clone() };
        let shared = cache::SHARED.get_or_insert(&key, || {
            let function = Function::load(self.gpu, &kernel.kernel(self.precision))?;
            let bytes = function.bytes;
            Ok((function, bytes))
        })?;
        Ok(Arc::clone(&*shared))
    }

    /// Passes each kernel of an out-of-place call on `items` items to `visit`, and returns the scratch that they need.
    fn dry_run(
        &self,
        layout: &Layout,
        arguments: &Arguments,
        items: usize,
        mut visit: impl FnMut(KernelKey),
    ) -> usize {
        let distinct_addresses = PerArray::from_iter(0..layout.arrays.len() as u64);
        Launcher::run(self.precision, 0, &mut |key, _, _| visit(key), |launcher| {
            self.list.launch(launcher, arguments, &distinct_addresses, items);
        })
    }
}

impl<L: LaunchList> Executable for LaunchListExecutable<L> {
    fn recipe(&self) -> String {
        format!("{}, by generated kernels", self.list.describe())
    }

    fn held_bytes(&self) -> usize {
        lock(&self.functions).values().map(|function| function.bytes).sum()
    }

    fn scratch_bytes(&self, run: &Run, part: Part) -> Result<usize> {
        let max_items = self.prepare(run.layout, run.arguments)?;
        Ok(self.dry_run(run.layout, run.arguments, part.items.min(max_items), drop))
    }
}

impl<L: LaunchList> GpuExecutable for LaunchListExecutable<L> {
    unsafe fn enqueue(
        &self,
        run: &Run,
        addresses: &[u64],
        part: Part,
        stream: &mut StreamContext,
    ) -> Result<()> {
        let max_items = self.prepare(run.layout, run.arguments)?;
        let scratch =
            stream.scratch(self.dry_run(run.layout, run.arguments, part.items.min(max_items), drop))?;
        let mut result = Ok(());
        let mut launch = |key, blocks, arguments| {
            if result.is_ok() {
                let function = Arc::clone(&lock(&self.functions)[&key]);
                // SAFETY: the list gives each kernel its own arguments, within the slice and the scratch that it
                // counted.
                result = unsafe { function.launch(stream.current, stream.stream, blocks, arguments) };
            }
        };
        let even_slice_items = part.items.div_ceil(part.subpart_count(max_items));
        for slice in part.subparts(even_slice_items) {
            let arrays = addresses.iter().zip(&run.layout.arrays);
            let starts = PerArray::from_iter(
                arrays.map(|(address, array)| address.wrapping_add(array.byte_range(slice, 1).start as u64)),
            );
            Launcher::run(self.precision, scratch, &mut launch, |launcher| {
                self.list.launch(launcher, run.arguments, &starts, slice.items);
            });
        }
        result
    }
}

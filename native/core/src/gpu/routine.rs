//! Wavelets and solves on a GPU. A call runs in slices of its items, so that the memory between kernels stays bounded.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use warpfft_kernels::routine::{Part, Places, Run};

use super::Gpu;
use super::chunks::Units;
use super::pipeline::Feed;
use crate::call::Call;
use crate::cuda::{Current, DeviceMemory, Function};
use crate::routine::{CONDITIONS, Job, RoutineData, STATUSES};
use crate::threads::lock;
use crate::{Precision, Result};

/// The scratch for a slice of more than one item.
const SLICE_BYTES: usize = 320 << 20;

const STATUS_BYTES: usize = 4;

/// The statuses of host data wait on the GPU until this many are there.
const MAX_STATUSES: usize = 1 << 20;

pub(crate) struct GpuRoutines {
    gpu: &'static Gpu,
    functions: Mutex<HashMap<(Part, Precision), Function>>,
    scratch: Mutex<Option<DeviceMemory>>,
    /// A call on host memory holds it from start to end.
    statuses: Mutex<Option<DeviceMemory>>,
    /// Of each of the three.
    held_bytes: [AtomicUsize; 3],
}

/// A job whose kernels are there.
#[derive(Clone, Copy)]
struct Ready<'a> {
    routines: &'a GpuRoutines,
    job: Job<'a>,
    precision: Precision,
    /// The most items in a slice.
    most: usize,
}

impl From<&'static Gpu> for GpuRoutines {
    fn from(gpu: &'static Gpu) -> Self {
        Self {
            gpu,
            functions: Mutex::default(),
            scratch: Mutex::default(),
            statuses: Mutex::default(),
            held_bytes: Default::default(),
        }
    }
}

impl GpuRoutines {
    pub fn held_bytes(&self) -> usize {
        self.held_bytes.iter().map(|bytes| bytes.load(Relaxed)).sum()
    }

    /// Does what a first call would otherwise have to.
    pub fn prepare(&self, job: Job, precision: Precision) -> Result<()> {
        self.ready(job, precision).map(drop)
    }

    /// Queues `call.items` items whose data is on the GPU.
    pub fn enqueue(&self, job: Job, precision: Precision, data: RoutineData, call: Call) -> Result<()> {
        let (ready, current) = (self.ready(job, precision)?, &self.gpu.context.enter()?);
        let [input, second, output, statuses, conditions] = data.starts.map(|start| start.addr() as u64);
        let conditions = (data.lengths[CONDITIONS] > 0).then_some(conditions);
        let places = Places { arrays: [input, second, output], statuses, conditions };
        ready.enqueue(current, places, call.items, || call.has_written.store(true, Relaxed))
    }

    /// Runs `call.items` items in host memory, and waits.
    pub fn run_host(&self, job: Job, precision: Precision, data: RoutineData, call: Call) -> Result<()> {
        let ready = self.ready(job, precision)?;
        if !job.has_statuses() {
            return self
                .gpu
                .stream(&Items { ready, data, numbers: 0..call.items, reports: Places::default() }, call);
        }
        // The reciprocal condition numbers come first in the memory, since they may need the stricter alignment.
        let condition_bytes = if data.lengths[CONDITIONS] > 0 { precision.real_bytes() } else { 0 };
        let report_bytes = condition_bytes + STATUS_BYTES;
        let most = MAX_STATUSES.min(call.memory_budget / 8 / report_bytes).min(call.items);
        let held = &mut lock(&self.statuses);
        let memory = DeviceMemory::at_least(&self.gpu.context.enter()?, held, most * report_bytes)?;
        self.held_bytes[2].store(memory.bytes(), Relaxed);
        let reports = Places {
            statuses: memory.address() + (most * condition_bytes) as u64,
            conditions: (condition_bytes > 0).then_some(memory.address()),
            ..Places::default()
        };
        let call = Call { memory_budget: call.memory_budget - most * report_bytes, ..call };
        (0..call.items).step_by(most).try_for_each(|first| {
            let count = most.min(call.items - first);
            self.gpu.stream(&Items { ready, data, numbers: first..first + count, reports }, call)?;
            let download = |array: usize, offset: usize, item_bytes: usize| {
                // SAFETY: the caller lent room for every item's value.
                let destination = unsafe {
                    std::slice::from_raw_parts_mut(
                        data.starts[array].add(first * item_bytes),
                        count * item_bytes,
                    )
                };
                self.gpu.read(memory, offset, destination)
            };
            if condition_bytes > 0 {
                download(CONDITIONS, 0, condition_bytes)?;
            }
            download(STATUSES, most * condition_bytes, STATUS_BYTES)
        })
    }

    /// Compiles what is missing, side by side.
    fn ready<'a>(&'a self, job: Job<'a>, precision: Precision) -> Result<Ready<'a>> {
        let (most, functions, mut missing) = (job.max_gpu_items()?, lock(&self.functions), HashSet::new());
        let mut note = |part, _, _| {
            let key = (part, precision);
            if !functions.contains_key(&key) {
                missing.insert(key);
            }
        };
        let each = Run::follow(precision, 0, &mut note, |run| {
            job.launch(run, Places { arrays: [0, 0, 1], ..Places::default() }, 1)
        });
        drop(functions);
        self.gpu.check_total(each)?;
        if !missing.is_empty() {
            let compile = |key: (Part, _)| {
                Ok((Function::compile(&self.gpu.context.enter()?, &key.0.kernel(precision))?, key))
            };
            let compiled: Vec<_> = missing.into_par_iter().map(compile).collect::<Result<_>>()?;
            let mut functions = lock(&self.functions);
            compiled.into_iter().for_each(|(function, key)| _ = functions.entry(key).or_insert(function));
            self.held_bytes[0].store(functions.values().map(|function| function.bytes).sum(), Relaxed);
        }
        let most = most.min(SLICE_BYTES.checked_div(each).unwrap_or(most)).max(1);
        Ok(Ready { routines: self, job, precision, most })
    }
}

impl Ready<'_> {
    fn item_bytes(&self) -> [usize; 3] {
        self.job.sizes().map(|size| size * self.precision.real_bytes())
    }

    /// The places of the items after the first `count`.
    fn skip(&self, places: Places, count: usize) -> Places {
        let (sizes, skip) =
            (self.item_bytes(), |address: u64, item_bytes: usize| address + (count * item_bytes) as u64);
        Places {
            arrays: [0, 1, 2].map(|array| skip(places.arrays[array], sizes[array])),
            statuses: skip(places.statuses, STATUS_BYTES),
            conditions: places.conditions.map(|address| skip(address, self.precision.real_bytes())),
        }
    }

    fn scratch_bytes(&self, items: usize) -> usize {
        let launch = |run: &mut Run| self.job.launch(run, Places::default(), items.min(self.most));
        Run::follow(self.precision, 0, &mut |_, _, _| (), launch)
    }

    /// Calls `before_writing` once the scratch has been allocated, before the first launch.
    fn enqueue(
        &self,
        current: &Current,
        places: Places,
        items: usize,
        before_writing: impl FnOnce(),
    ) -> Result<()> {
        let (held, functions) = (&mut lock(&self.routines.scratch), lock(&self.routines.functions));
        let scratch = DeviceMemory::at_least(current, held, self.scratch_bytes(items))?;
        self.routines.held_bytes[1].store(scratch.bytes(), Relaxed);
        before_writing();
        let (mut result, each) = (Ok(()), items.div_ceil(items.div_ceil(self.most)));
        let mut launch = |part, blocks, arguments| {
            if result.is_ok() {
                // SAFETY: a routine gives each kernel its own arguments, within the slice and the scratch that it counted.
                result = unsafe {
                    functions[&(part, self.precision)].launch(
                        current,
                        &self.routines.gpu.default_stream,
                        blocks,
                        arguments,
                    )
                };
            }
        };
        for first in (0..items).step_by(each) {
            let slice = self.skip(places, first);
            Run::follow(self.precision, scratch.address(), &mut launch, |run| {
                self.job.launch(run, slice, each.min(items - first))
            });
        }
        result
    }
}

/// Some of the items in host memory, as chunks.
struct Items<'a> {
    ready: Ready<'a>,
    data: RoutineData,
    numbers: Range<usize>,
    /// Where the first one's status and reciprocal condition number go on the GPU.
    reports: Places,
}

impl Items<'_> {
    /// A chunk's items, counted from the first of these.
    fn chunk(&self, units: usize, chunk: usize) -> Range<usize> {
        chunk * units..self.numbers.len().min((chunk + 1) * units)
    }
}

impl Feed for Items<'_> {
    fn arrays(&self) -> [(*mut u8, usize); 3] {
        let (sizes, numbers) = (self.ready.item_bytes(), &self.numbers);
        [0, 1, 2].map(|array| {
            (self.data.starts[array].wrapping_add(numbers.start * sizes[array]), numbers.len() * sizes[array])
        })
    }

    fn units(&self) -> Units {
        Units { count: self.numbers.len(), each: self.ready.item_bytes(), extra: [0; 3] }
    }

    fn chunks(&self, units: usize) -> usize {
        self.numbers.len().div_ceil(units)
    }

    fn ranges(&self, units: usize, chunk: usize) -> [Range<usize>; 3] {
        let items = self.chunk(units, chunk);
        self.ready.item_bytes().map(|bytes| items.start * bytes..items.end * bytes)
    }

    fn scratch_bytes(&self, units: usize) -> Result<usize> {
        Ok(self.ready.scratch_bytes(units))
    }

    fn held_scratch_bytes(&self) -> usize {
        self.ready.routines.held_bytes[1].load(Relaxed)
    }

    fn enqueue(&self, current: &Current, units: usize, chunk: usize, arrays: [u64; 3]) -> Result<()> {
        let items = self.chunk(units, chunk);
        let places = Places { arrays, ..self.ready.skip(self.reports, items.start) };
        self.ready.enqueue(current, places, items.len(), || ())
    }
}

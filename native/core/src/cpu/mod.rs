//! The CPU engine: RustFFT's vectorised transforms, one axis after another. Threads take whole items that fit
//! their caches, or else share the lines of each sweep.

mod fold;
mod lines;
pub(crate) mod packing;
mod real;
mod routine;
mod rows;
mod scaling;
mod scratch;
mod signal;
mod single_row;
mod solve;
mod sweep;
mod trigonometric;
mod vectors;
mod wavelet;

use std::sync::OnceLock;

use warpfft_kernels::{Array, Sweep, Task, factors};

use crate::call::Call;
use crate::host_memory::HostMemory;
use crate::items::HostItems;
use crate::threads::spread;
use crate::{Direction, Result};
pub(crate) use routine::run_routine;
pub(crate) use rows::{Number, number};
use scaling::{largest_magnitude, precision_of, unit_scale};
pub(crate) use scratch::Pool;
pub(crate) use signal::CpuSignal;
pub(crate) use single_row::SingleRow;
use sweep::CpuSweep;

/// A thread takes at least this much output at a time, so that handing it over costs little.
const TASK_BYTES: usize = 128 << 10;

/// Waking a thread takes about as long as this many tasks.
const TASKS_PER_THREAD: usize = 2;

/// Items up to this size stay in one core's cache from sweep to sweep.
const CORE_CACHE_BYTES: usize = 1 << 20;

/// Larger ones go through the sweeps in slices of about this size, which the shared cache holds.
const SHARED_CACHE_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct CpuTransform {
    directions: [OnceLock<Prepared>; 2],
    pool: Pool,
}

struct Prepared {
    sweeps: Vec<CpuSweep>,
    single_row: Option<SingleRow>,
    blocking: Blocking,
    table_bytes: usize,
}

/// How the items of a task with several sweeps are grouped.
#[derive(Clone, Copy)]
struct Blocking {
    item_bytes: usize,
    work_bytes: usize,
}

impl Blocking {
    fn new(task: &Task) -> Self {
        let ((input, output), work_bytes) = (task.item_bytes(), task.work_bytes());
        Self { item_bytes: input.max(output).max(work_bytes), work_bytes }
    }

    /// The items in a slice, and the slices that are under way together.
    fn slices(self, items: usize, threads: usize) -> (usize, usize) {
        let is_cached = self.item_bytes <= CORE_CACHE_BYTES && items >= threads;
        let (bytes, together) = if is_cached { (TASK_BYTES, threads) } else { (SHARED_CACHE_BYTES, 1) };
        ((bytes / self.item_bytes).clamp(1, items), together)
    }
}

/// An upper estimate of a task's tables. A length with a large prime factor may run as a convolution of up to four
/// times its size.
fn table_bytes(task: &Task) -> usize {
    let bytes = |sweep: &Sweep| {
        let (core, _) = sweep.job.core();
        let copies = if factors::largest_prime(core.length) <= 13 { 2 } else { 9 };
        let turns = usize::from(sweep.job.operation.is_complex() == (false, false));
        (copies + 2 * turns) * core.points() * core.precision.complex_bytes()
    };
    task.sweeps().iter().map(bytes).sum()
}

impl CpuTransform {
    pub fn scratch_bytes(task: &Task, batch: usize, threads: usize) -> usize {
        let blocking = Blocking::new(task);
        let at_once = |items: usize| {
            let (slice, together) = blocking.slices(items, threads);
            items.min(slice * together)
        };
        blocking.work_bytes * at_once(batch).max(at_once(batch.min(threads - 1).max(1)))
    }

    pub fn recipe(task: &Task) -> String {
        let each = |Sweep { job, axis, .. }| {
            format!("{} of {} along axis {axis} by RustFFT", job.operation, job.length)
        };
        task.sweeps().into_iter().map(each).collect::<Vec<_>>().join("; then ")
    }

    pub fn prepare(&self, job: (Direction, &Task)) -> Result<()> {
        self.prepared(job).map(drop)
    }

    pub fn is_prepared(&self, direction: Direction) -> bool {
        self.directions[direction as usize].get().is_some()
    }

    /// The short way for one row, once the direction is prepared.
    #[inline]
    pub fn single_row(&self, direction: Direction) -> Option<&SingleRow> {
        self.directions[direction as usize].get()?.single_row.as_ref()
    }

    pub fn held_bytes(&self) -> usize {
        let tables = self.directions.iter().filter_map(OnceLock::get).map(|prepared| prepared.table_bytes);
        tables.sum::<usize>() + self.pool.bytes()
    }

    pub fn run(&self, job: (Direction, &Task), items: HostItems, scale: f64, call: Call) -> Result<()> {
        let Prepared { sweeps, blocking, .. } = self.prepared(job)?;
        if let [only] = &sweeps[..] {
            return only.run(items, scale, &self.pool, call);
        }
        let (most, together) = blocking.slices(items.count, call.threads);
        let within = Call { threads: call.threads / together, items: call.items * sweeps.len(), ..call };
        spread(items.count.div_ceil(most), together, |number| {
            let slice = items.slice(job.1, number * most, most);
            self.pool.with_shared(most * blocking.work_bytes, |work| {
                let work = work.as_mut_ptr();
                let start = |array| match array {
                    Array::Input => slice.input.cast_mut(),
                    Array::Work => work,
                    _ => slice.output,
                };
                sweeps.iter().try_for_each(|each| {
                    let Sweep { source, destination, is_last, .. } = &each.sweep;
                    let ends = HostItems { input: start(source.0), output: start(destination.0), ..slice };
                    each.run(ends, if *is_last { scale } else { 1.0 }, &self.pool, within)
                })
            })?
        })
    }

    fn prepared(&self, (direction, task): (Direction, &Task)) -> Result<&Prepared> {
        let slot = &self.directions[direction as usize];
        if slot.get().is_none() {
            // Planning needs scratch besides the tables.
            HostMemory::probe(table_bytes(task) / 2 * 3)?;
        }
        Ok(slot.get_or_init(|| {
            let sweeps: Vec<CpuSweep> = task.sweeps().into_iter().map(CpuSweep::new).collect();
            let single_row = SingleRow::new(task, &sweeps);
            Prepared { sweeps, single_row, blocking: Blocking::new(task), table_bytes: table_bytes(task) }
        }))
    }
}

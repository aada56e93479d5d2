//! The CPU engine: RustFFT's vectorised transforms, one axis after another, with lines spread over threads.

mod lines;
pub(crate) mod packing;
mod rows;
mod sweep;
mod trigonometric;

use std::sync::OnceLock;

use warpfft_kernels::{Array, Sweep, Task, factors};

use crate::buffer::HostMemory;
use crate::items::HostItems;
use crate::{Direction, Result};
use sweep::CpuSweep;

/// A thread takes at least this much output at a time, so that handing it over costs little.
const TASK_BYTES: usize = 128 << 10;

/// Bounds the memory between two sweeps, unless one item is larger.
const MOST_WORK_BYTES: usize = 64 << 20;

pub(crate) struct CpuTransform {
    directions: [OnceLock<Prepared>; 2],
}

struct Prepared {
    sweeps: Vec<CpuSweep>,
    work_bytes: usize,
}

/// An upper estimate of the memory that planning a task takes. A length with a large prime factor may run as a
/// convolution of up to four times its size.
pub(crate) fn planning_bytes(task: &Task) -> usize {
    let bytes = |sweep: &Sweep| {
        let (core, _) = sweep.job.core();
        let copies = if factors::largest_prime(core.length) <= 13 { 3 } else { 12 };
        copies * core.points() * core.precision.complex_bytes()
    };
    task.sweeps().iter().map(bytes).sum()
}

/// The items that go through the sweeps together.
fn slice(work_bytes: usize, items: usize) -> usize {
    MOST_WORK_BYTES.checked_div(work_bytes).map_or(items, |most| most.clamp(1, items))
}

impl CpuTransform {
    pub fn new(first: (Direction, &Task)) -> Result<Self> {
        let this = Self { directions: Default::default() };
        this.prepared(first)?;
        Ok(this)
    }

    pub fn scratch_bytes(task: &Task, batch: usize) -> usize {
        task.work_bytes() * slice(task.work_bytes(), batch)
    }

    pub fn recipe(&self) -> String {
        let first = self.directions.iter().find_map(OnceLock::get).expect("`new` prepares one direction");
        let each = |CpuSweep { sweep, .. }: &CpuSweep| {
            format!("{} of {} along axis {} by RustFFT", sweep.job.operation, sweep.job.length, sweep.axis)
        };
        first.sweeps.iter().map(each).collect::<Vec<_>>().join("; then ")
    }

    pub fn run(&self, job: (Direction, &Task), items: HostItems, scale: f64) -> Result<()> {
        let Prepared { sweeps, work_bytes } = self.prepared(job)?;
        let most = slice(*work_bytes, items.count);
        let work = (*work_bytes > 0).then(|| HostMemory::new(most * work_bytes)).transpose()?;
        for slice in items.slices(job.1, most) {
            let start = |array| match (array, &work) {
                (Array::Input, _) => slice.input.cast_mut(),
                (Array::Work, Some(work)) => work.start.as_ptr(),
                _ => slice.output,
            };
            for each in sweeps {
                let Sweep { source, destination, is_last, .. } = &each.sweep;
                let ends = HostItems { input: start(source.0), output: start(destination.0), ..slice };
                each.run(ends, if *is_last { scale } else { 1.0 })?;
            }
        }
        Ok(())
    }

    fn prepared(&self, (direction, task): (Direction, &Task)) -> Result<&Prepared> {
        let slot = &self.directions[direction as usize];
        if slot.get().is_none() {
            HostMemory::probe(planning_bytes(task))?;
        }
        Ok(slot.get_or_init(|| Prepared {
            sweeps: task.sweeps().into_iter().map(CpuSweep::new).collect(),
            work_bytes: task.work_bytes(),
        }))
    }
}

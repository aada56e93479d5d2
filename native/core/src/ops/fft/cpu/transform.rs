//! The sweeps of one problem. Threads take whole items that fit their caches, or else share the lines of each sweep.

use std::sync::Arc;

use bytemuck::Pod;
use warpfft_kernels::{Array, InOut, Problem, Sweep, TransformKind, factors};

use super::sweep::{self, CpuSweep};
use super::{HostItems, simd};
use crate::Result;
use crate::backend::cache;
use crate::backend::cpu::{HostMemory, MIN_TASK_BYTES, parallel_for};
use crate::plan::RunContext;

/// An item up to this size stays in one core's cache from sweep to sweep.
const CORE_CACHE_BYTES: usize = 1 << 20;

/// Larger items go through the sweeps in slices of about this size, which the shared cache holds.
const SHARED_CACHE_BYTES: usize = 8 << 20;

pub(crate) struct CpuTransform {
    pub(super) problem: Problem,
    pub(super) sweeps: Vec<(Sweep, Box<dyn CpuSweep>)>,
    /// The size of one input item and one output item.
    pub item_bytes: InOut<usize>,
    /// The size of one item between two sweeps, if the output cannot hold it.
    work_bytes: usize,
    /// An upper estimate of the size of the twiddle tables.
    pub table_bytes: usize,
}

/// How the items of a problem with several sweeps are grouped.
struct Slicing {
    items_per_slice: usize,
    concurrent_slices: usize,
}

impl CpuTransform {
    /// Gives the transform from the cache, or plans it.
    pub fn load(problem: &Problem) -> Result<Arc<Self>> {
        cache::SHARED.get_or_insert(problem, || {
            let sweeps = problem.sweeps();
            let table_bytes = sweeps.iter().map(table_bytes).sum();
            // Planning needs scratch in addition to the tables.
            HostMemory::probe(table_bytes / 2 * 3)?;
            let transform = Self {
                problem: problem.clone(),
                sweeps: sweeps.iter().map(|each| (each.clone(), sweep::plan(each))).collect(),
                item_bytes: problem.item_bytes(),
                work_bytes: problem.work_bytes(),
                table_bytes,
            };
            Ok((transform, table_bytes))
        })
    }

    pub fn recipe(&self) -> String {
        let describe = |(Sweep { line, axis, .. }, planned): &(Sweep, Box<dyn CpuSweep>)| {
            format!("{} of {} along axis {axis} by {}", line.kind, line.length, planned.recipe())
        };
        Vec::from_iter(self.sweeps.iter().map(describe)).join("; then ")
    }

    /// The most scratch between the sweeps of a call on up to `batch` items.
    pub(super) fn scratch_bytes(&self, batch: usize, threads: usize) -> usize {
        let items_in_flight = |items: usize| {
            let slicing = self.slicing(items, threads);
            items.min(slicing.items_per_slice * slicing.concurrent_slices)
        };
        let fewer_items_than_threads = batch.min(threads - 1).max(1);
        self.work_bytes * items_in_flight(batch).max(items_in_flight(fewer_items_than_threads))
    }

    /// Transforms the items that fill `input`, for a problem without gaps.
    pub fn run_slices<I: Pod, O: Pod>(
        &self,
        input: &[I],
        output: &mut [O],
        scale: f64,
        context: RunContext,
    ) -> Result<()> {
        let count = size_of_val(input) / self.item_bytes.input;
        assert!(self.problem.is_dense() && size_of_val(output) == count * self.item_bytes.output);
        let items = HostItems { input: input.as_ptr().cast(), output: output.as_mut_ptr().cast(), count };
        // SAFETY: both slices hold that many items.
        unsafe { self.run(items, scale, context) }
    }

    /// Transforms `items`, times `scale`, and reports one unit of progress for each.
    ///
    /// # Safety
    /// The memory holds the items, and no other thread uses their outputs.
    pub unsafe fn run(&self, items: HostItems, scale: f64, context: RunContext) -> Result<()> {
        if let [(_, only)] = &self.sweeps[..] {
            // SAFETY: passed on from the caller.
            return unsafe { only.run(items, scale, context) };
        }
        let Slicing { items_per_slice, concurrent_slices } = self.slicing(items.count, context.threads);
        let threads = context.threads / concurrent_slices;
        let sweep_context = RunContext { threads, ..context.subdivided(self.sweeps.len() as f64) };
        parallel_for(items.count.div_ceil(items_per_slice), concurrent_slices, |index| {
            let slice = items.slice(&self.problem, index * items_per_slice, items_per_slice);
            context.scratch.with(items_per_slice * self.work_bytes, |work| {
                let work = work.as_mut_ptr();
                let start = |array| match array {
                    Array::Input => slice.input.cast_mut(),
                    Array::Work => work,
                    Array::Output => slice.output,
                    Array::Scratch | Array::Shared => unreachable!("only a GPU's passes use these arrays"),
                };
                self.sweeps.iter().try_for_each(|(Sweep { source, destination, is_last, .. }, planned)| {
                    let items =
                        HostItems { input: start(source.array), output: start(destination.array), ..slice };
                    // SAFETY: each array holds the slice's items, and no two slices share an item.
                    unsafe { planned.run(items, if *is_last { scale } else { 1.0 }, sweep_context) }
                })
            })?
        })
    }

    fn slicing(&self, items: usize, threads: usize) -> Slicing {
        let item_bytes = self.item_bytes.max().max(self.work_bytes);
        let is_per_core = item_bytes <= CORE_CACHE_BYTES && items >= threads;
        let slice_bytes = if is_per_core { MIN_TASK_BYTES } else { SHARED_CACHE_BYTES };
        Slicing {
            items_per_slice: (slice_bytes / item_bytes).clamp(1, items),
            concurrent_slices: if is_per_core { threads } else { 1 },
        }
    }
}

/// In RustFFT, a length with a large prime factor may run as a convolution of up to four times its size.
fn table_bytes(sweep: &Sweep) -> usize {
    let (core, _) = sweep.line.core();
    let points = core.points();
    let rustfft_points = points * if factors::largest_prime(core.length) <= 13 { 2 } else { 9 };
    let core_points = simd::table_points(points, core.precision).unwrap_or(rustfft_points);
    let split_points = if core.is_packed() { points / 2 } else { 0 };
    let dct_points = if matches!(sweep.line.kind, TransformKind::Trigonometric(_)) { 2 * points } else { 0 };
    (core_points + split_points + dct_points) * core.precision.complex_bytes()
}

//! Wavelets and solves on the CPU. Threads take whole items if there are enough, and else share each.

use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::cast_slice_mut;
use warpfft_kernels::wavelet::{Rule, Shrinkage};

use super::wavelet::Filters;
use super::{Number, Pool, TASK_BYTES, TASKS_PER_THREAD, solve};
use crate::call::Call;
use crate::routine::{CONDITIONS, Job, RoutineData, STATUSES};
use crate::threads::spread;
use crate::{Direction, Precision, Result};

/// # Safety
/// The data holds `call.items` items of the job. Its arrays are apart, but that thresholding may be in place.
pub(crate) unsafe fn run_routine(
    job: Job,
    precision: Precision,
    data: RoutineData,
    pool: &Pool,
    call: Call,
) -> Result<()> {
    // SAFETY: passed on from the caller.
    unsafe {
        match precision {
            Precision::Single => run::<f32, 16>(job, &data, pool, call),
            Precision::Double => run::<f64, 8>(job, &data, pool, call),
        }
    }
}

/// `LINE` numbers fill a cache line.
unsafe fn run<T: Number, const LINE: usize>(
    job: Job,
    data: &RoutineData,
    pool: &Pool,
    call: Call,
) -> Result<()> {
    let sizes = job.sizes();
    let each = TASK_BYTES.div_ceil(sizes[0].max(sizes[2]) * size_of::<T>());
    let tasks = call.items.div_ceil(each);
    let (outer, threads) = match each == 1 && tasks < call.threads.div_ceil(2) {
        true => (1, call.threads),
        false => (call.threads.min(if each == 1 { tasks } else { tasks.div_ceil(TASKS_PER_THREAD) }), 1),
    };
    let start = |array: usize, item: usize| data.starts[array].cast::<T>().wrapping_add(item * sizes[array]);
    // SAFETY: the caller vouches for each item, and one task takes it.
    let (read, written) = unsafe {
        let read = |array, item| {
            if sizes[array] == 0 { &[][..] } else { from_raw_parts(start(array, item), sizes[array]) }
        };
        (read, |item| from_raw_parts_mut(start(2, item), sizes[2]))
    };
    let each_item = |scratch: usize, work: &(dyn Fn(usize, &mut [T]) + Sync)| {
        spread(tasks, outer, |task| {
            let mut items = task * each..call.items.min((task + 1) * each);
            pool.with_shared(scratch * size_of::<T>(), |scratch| {
                call.has_written.store(true, Relaxed);
                items.by_ref().for_each(|item| work(item, cast_slice_mut(scratch)))
            })
        })
    };
    let (pyramid, extra) = match job {
        Job::Solve(system) => {
            return each_item(solve::scratch::<LINE>(system), &|item, scratch| {
                let (outcome, reciprocal_condition) = solve::solve::<T, LINE>(
                    system,
                    [read(0, item), read(1, item)],
                    written(item),
                    scratch,
                    threads,
                );
                // SAFETY: as above.
                unsafe {
                    data.starts[STATUSES].cast::<u32>().add(item).write(outcome as u32);
                    if data.lengths[CONDITIONS] > 0 {
                        data.starts[CONDITIONS].cast::<T>().add(item).write(reciprocal_condition);
                    }
                }
            });
        }
        Job::Transform(pyramid, _) | Job::Shrink(pyramid, Shrinkage { rule: Rule::Fixed(_), .. }) => {
            (pyramid, 0)
        }
        Job::Shrink(pyramid, _) => (pyramid, pyramid.size(0)),
        Job::Denoise(pyramid, _) => (pyramid, pyramid.start(0)),
    };
    let filters = Filters::<T>::new(pyramid, threads);
    each_item((filters.scratch() + extra).max(1), &|item, scratch| {
        let (spare, scratch) = scratch.split_at_mut(extra);
        match job {
            Job::Transform(_, Direction::Forward) => filters.decompose(read(0, item), written(item), scratch),
            Job::Shrink(_, shrinkage) => {
                if data.starts[0] != data.starts[2] {
                    written(item).copy_from_slice(read(0, item));
                }
                filters.shrink(shrinkage, written(item), spare, scratch);
            }
            Job::Denoise(_, shrinkage) => {
                filters.denoise(shrinkage, read(0, item), written(item), spare, scratch)
            }
            _ => filters.reconstruct(read(0, item), written(item), scratch),
        }
    })
}

//! One batch over several devices. Each takes a slice at a time, so a faster device takes more. The slices shrink
//! as the batch runs out, so that all end together.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use crate::call::Call;
use crate::executor::Executor;
use crate::items::HostItems;
use crate::threads::lock;
use crate::{Device, Direction, Problem, Result};

/// A slice is this part of a device's even share of what is left.
const PARTS_OF_A_SHARE: usize = 3;

/// A GPU spends most of a smaller slice filling and emptying its pipeline.
const MIN_SLICE_BYTES: usize = 4 << 20;

pub(crate) struct Split {
    pub executors: Vec<Arc<Executor>>,
    /// The items that each took in the latest call.
    shares: Mutex<Vec<usize>>,
}

impl Split {
    pub fn new(executors: Vec<Arc<Executor>>) -> Self {
        Self { executors, shares: Mutex::default() }
    }

    pub fn reason(&self) -> String {
        let share =
            |(executor, items): (&Arc<Executor>, _)| format!(" {items} went to {}.", executor.device());
        let shares: String = self.executors.iter().zip(lock(&self.shares).iter()).map(share).collect();
        format!("The rows are split over the named devices.{shares}")
    }

    pub fn run_host(
        &self,
        problem: &Problem,
        direction: Direction,
        items: HostItems,
        call: Call,
    ) -> Result<()> {
        let (task, devices) = (problem.task(direction)?, self.executors.len());
        let smallest = (MIN_SLICE_BYTES / task.item_bytes().0).min(items.count / devices).max(1);
        let size = |first| {
            let left: usize = items.count - first;
            (left / (PARTS_OF_A_SHARE * devices)).max(smallest).min(left)
        };
        let next = AtomicUsize::new(0);
        let claim = || {
            let first = next
                .fetch_update(Relaxed, Relaxed, |first| (first < items.count).then(|| first + size(first)));
            first.ok().map(|first| items.slice(task, first, size(first)))
        };

        // A GPU needs threads only to stage pageable memory.
        let is_pinned = items.are_pinned(task);
        let work = |executor: &Executor, first: Option<HostItems>| {
            let has_the_rest = is_pinned && executor.device() == Device::Cpu;
            let threads =
                if has_the_rest { call.threads.saturating_sub(devices - 1) } else { call.threads / devices };
            let mut slices = first.into_iter().chain(std::iter::from_fn(claim));
            let run = |done, slice: HostItems| {
                let call = Call { threads: threads.max(1), ..call };
                executor.run_host(problem, direction, slice, call).map(|()| done + slice.count)
            };
            slices.try_fold(0, run).inspect_err(|_| next.store(items.count, Relaxed))
        };
        let firsts: Vec<_> = self.executors.iter().map(|executor| (executor, claim())).collect();
        let shares = std::thread::scope(|scope| {
            let threads: Vec<_> = firsts
                .into_iter()
                .map(|(executor, first)| scope.spawn(move || work(executor, first)))
                .collect();
            let ends = threads.into_iter().map(|thread| thread.join());
            ends.map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect::<Result<_>>()
        })?;
        *lock(&self.shares) = shares;
        Ok(())
    }
}

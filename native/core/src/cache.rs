//! The plans behind one-call transforms. The least recently used go first.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Amount, Device, Direction, Engine, Plan, Problem, Request, Result, cpu, plan};

/// What the cached plans may hold together. The newest stays even if it is larger.
const BUDGET_BYTES: usize = 256 << 20;

/// What a plan is taken to hold besides its tables: its code, on a GPU.
const PLAN_BYTES: usize = 1 << 20;

static SHARED: Cache = Cache::new(BUDGET_BYTES);

/// Transforms items in host memory with a cached plan, and waits for the result.
///
/// # Safety
/// Unless null, the first of `data` is readable and the second writable for `lengths` values.
pub unsafe fn transform(
    request: Request,
    direction: Direction,
    data: (*const u8, *mut u8),
    lengths: (usize, usize),
) -> Result<()> {
    let problem = Problem::new(request)?;
    let items = problem.items(direction, Amount { lengths, items: None })?;
    let plan = SHARED.plan(widest(problem, items), direction)?;
    // SAFETY: passed on from the caller.
    unsafe { plan.run_host(direction, data, Amount { lengths, items: Some(items) }) }
}

/// Drops every cached plan. Those in use end with their call.
pub fn clear() {
    let plans = std::mem::take(&mut *SHARED.entries());
    drop(plans);
}

struct Cache {
    budget: usize,
    /// Each plan with its footprint, the most recently used first.
    entries: Mutex<VecDeque<(Arc<Plan>, usize)>>,
}

impl Cache {
    const fn new(budget: usize) -> Self {
        Self { budget, entries: Mutex::new(VecDeque::new()) }
    }

    fn plan(&self, request: Request, first: Direction) -> Result<Arc<Plan>> {
        {
            let mut entries = self.entries();
            let position = entries.iter().position(|(plan, _)| plan.problem().request == request);
            if let Some((plan, bytes)) = position.and_then(|position| entries.remove(position)) {
                entries.push_front((Arc::clone(&plan), bytes));
                return Ok(plan);
            }
        }
        // Planning and freeing are slow, so neither holds the lock.
        let plan = Arc::new(Plan::new(Problem::new(request)?, first)?);
        let bytes = footprint(plan.problem());
        let mut entries = self.entries();
        entries.push_front((Arc::clone(&plan), bytes));
        let totals = entries.iter().scan(0, |total, (_, bytes)| {
            *total += bytes;
            Some(*total)
        });
        let kept = totals.take_while(|&total| total <= self.budget).count().max(1);
        let evicted = entries.split_off(kept);
        drop(entries);
        drop(evicted);
        Ok(plan)
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<(Arc<Plan>, usize)>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The request whose plan serves every count of items that would get the same device as `items`.
fn widest(problem: Problem, items: usize) -> Request {
    let is_small = plan::is_small(&problem, items);
    let request = problem.request;
    let stays_on_cpu = is_small && (request.device, request.engine) == (None, Engine::BuiltIn);
    Request {
        batch: request.batch.filter(|_| request.shape.has_layout()),
        device: if stays_on_cpu { Some(Device::Cpu) } else { request.device },
        ..request
    }
}

/// Both directions' tables and scratch.
fn footprint(problem: &Problem) -> usize {
    PLAN_BYTES + problem.tasks().map(|(_, task)| cpu::planning_bytes(task) + task.work_bytes()).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get(cache: &Cache, length: usize, items: usize) -> Arc<Plan> {
        let problem = Problem::new(Request { batch: Some(items), ..Request::rows(length) }).unwrap();
        cache.plan(widest(problem, items), Direction::Forward).unwrap()
    }

    #[test]
    fn batches_of_one_length_share_a_plan() {
        let cache = Cache::new(BUDGET_BYTES);
        assert!(Arc::ptr_eq(&get(&cache, 8, 1), &get(&cache, 8, 50)));
    }

    #[test]
    fn the_least_recently_used_plan_leaves_when_the_budget_is_spent() {
        let cache = Cache::new(5 * PLAN_BYTES / 2);
        let [first, second] = [8, 9].map(|length| Arc::downgrade(&get(&cache, length, 1)));
        get(&cache, 8, 1);
        get(&cache, 10, 1);
        assert_eq!((first.strong_count(), second.strong_count()), (1, 0));
    }
}

//! The plans behind one-call transforms. The least recently used go first.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Direction, Plan, Problem, Result, Transform, cpu, plan};

/// What the cached plans may hold together. The newest stays even if it is larger.
const BUDGET_BYTES: usize = 256 << 20;

/// What a plan is taken to hold besides its tables: its code, on a GPU.
const PLAN_BYTES: usize = 1 << 20;

static SHARED: Cache = Cache::new(BUDGET_BYTES);

/// A plan for `problem`, which may take more rows than its batch.
pub fn plan(problem: Problem, first: Direction) -> Result<Arc<Plan>> {
    SHARED.plan(problem, first)
}

/// Drops every cached plan. Those in use end with their call.
pub fn clear() {
    let plans = std::mem::take(&mut *SHARED.entries());
    drop(plans);
}

struct Cache {
    budget: usize,
    /// The most recently used first.
    entries: Mutex<VecDeque<(Problem, Arc<Plan>)>>,
}

impl Cache {
    const fn new(budget: usize) -> Self {
        Self { budget, entries: Mutex::new(VecDeque::new()) }
    }

    fn plan(&self, problem: Problem, first: Direction) -> Result<Arc<Plan>> {
        let key = widest(problem)?;
        {
            let mut entries = self.entries();
            let position = entries.iter().position(|(known, _)| *known == key);
            if let Some((_, plan)) = position.and_then(|position| entries.remove(position)) {
                entries.push_front((key, Arc::clone(&plan)));
                return Ok(plan);
            }
        }
        // Planning and freeing are slow, so neither holds the lock.
        let plan = Arc::new(Plan::new(key, first)?);
        let mut entries = self.entries();
        entries.push_front((key, Arc::clone(&plan)));
        let totals = entries.iter().scan(0, |total, (problem, _)| {
            *total += footprint(problem.transform);
            Some(*total)
        });
        let kept = totals.take_while(|&total| total <= self.budget).count().max(1);
        let evicted = entries.split_off(kept);
        drop(entries);
        drop(evicted);
        Ok(plan)
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<(Problem, Arc<Plan>)>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The problem whose plan serves every batch that would get the same device as this one's.
fn widest(problem: Problem) -> Result<Problem> {
    problem.validate()?;
    let stays_on_cpu =
        problem.device.is_none() && problem.engine == crate::Engine::BuiltIn && plan::is_small(&problem);
    let device = if stays_on_cpu { Some(crate::Device::Cpu) } else { problem.device };
    Ok(Problem { batch: problem.most_rows(), device, ..problem })
}

fn footprint(transform: Transform) -> usize {
    PLAN_BYTES + 2 * cpu::planning_bytes(transform)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Domain, Engine, Norm, Precision};

    fn get(cache: &Cache, length: usize, batch: usize) -> Arc<Plan> {
        let transform = Transform { domain: Domain::Complex, precision: Precision::Single, length };
        let problem =
            Problem { transform, batch, norm: Norm::Backward, device: None, engine: Engine::BuiltIn };
        cache.plan(problem, Direction::Forward).unwrap()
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

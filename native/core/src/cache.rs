//! The plans behind one-call transforms, within a budget of bytes. The least recently used go first.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::gpu::Gpu;
use crate::placement::Repeats;
use crate::routine::Workshop;
use crate::signal::{Machine, Work};
use crate::threads::lock;
use crate::{Amount, Direction, Plan, Problem, ProgressState, Request, Result};

const DEFAULT_BUDGET: usize = 512 << 20;

/// What a plan is taken to hold besides its tables, code and scratch.
const PLAN_BYTES: usize = 16 << 10;

/// Keeps a search short.
const MAX_PLANS: usize = 1024;

/// The cache of the one-call transforms.
pub static SHARED: Cache = Cache::new(DEFAULT_BUDGET);

/// Frees the cached plans, and the staging memory of each GPU that is not in use.
pub fn trim() {
    SHARED.change(|contents| contents.entries.drain(..).collect());
    Gpu::started().for_each(Gpu::free_staging);
}

/// Plans by their requests.
pub struct Cache(Mutex<Contents>);

enum Kept {
    Transform(Arc<Plan>),
    Signal(Arc<Machine>),
    Routines(Arc<Workshop>),
}

impl Kept {
    fn plan(&self, request: &Request) -> Option<&Arc<Plan>> {
        if let Self::Transform(plan) = self {
            Some(plan).filter(|plan| plan.problem().request == *request)
        } else {
            None
        }
    }

    fn machine(&self, work: &Work) -> Option<&Arc<Machine>> {
        if let Self::Signal(machine) = self {
            Some(machine).filter(|machine| machine.work == *work)
        } else {
            None
        }
    }

    fn workshop(&self) -> Option<&Arc<Workshop>> {
        if let Self::Routines(workshop) = self { Some(workshop) } else { None }
    }
}

/// With the bytes that it held after its latest call.
type Entry = (Kept, usize);

struct Contents {
    budget: usize,
    /// The most recently used first.
    entries: VecDeque<Entry>,
}

impl Contents {
    /// Takes out what does not fit. A plan that exceeds the budget by itself pushes out no other.
    fn evict(&mut self) -> Vec<Entry> {
        let (mut evicted, mut total) = (Vec::new(), 0);
        for entry in std::mem::take(&mut self.entries) {
            total += if entry.1 <= self.budget { entry.1 } else { 0 };
            let fits = entry.1.max(total) <= self.budget && self.entries.len() < MAX_PLANS;
            if fits { self.entries.push_back(entry) } else { evicted.push(entry) }
        }
        evicted
    }
}

impl Cache {
    const fn new(budget: usize) -> Self {
        Self(Mutex::new(Contents { budget, entries: VecDeque::new() }))
    }

    /// The bytes that the plans hold, and the most that they may.
    pub fn usage(&self) -> (usize, usize) {
        let contents = lock(&self.0);
        (contents.entries.iter().map(|entry| entry.1).sum(), contents.budget)
    }

    /// Frees at once the plans that no longer fit.
    pub fn set_budget(&self, bytes: usize) {
        self.change(|contents| {
            contents.budget = bytes;
            contents.evict()
        });
    }

    /// Transforms items in host memory with a cached plan, and waits for the result.
    ///
    /// # Safety
    /// Unless null, the first of `data` is readable and the second writable for `lengths` values.
    pub unsafe fn transform(
        &self,
        (request, direction): (Request, Direction),
        data: (*const u8, *mut u8),
        lengths: (usize, usize),
        progress: Option<&ProgressState>,
    ) -> Result<()> {
        let amount = Amount { lengths, items: None };
        let (plan, bytes) = match self.find(|kept| kept.plan(&request).cloned()) {
            // SAFETY: passed on from the caller.
            Some((plan, _)) if unsafe { plan.run_single_row(direction, data, amount) } => return Ok(()),
            Some(entry) => entry,
            None => {
                let problem = Problem::new(request)?;
                problem.items(direction, amount)?;
                (Arc::new(Plan::with(problem, direction, Repeats::Unknown)?), 0)
            }
        };
        // SAFETY: passed on from the caller.
        let result = unsafe { plan.run_host(direction, data, amount, progress) };
        // A plan grows as it meets the other direction, another device or more items.
        let held = PLAN_BYTES + plan.held_bytes();
        if held != bytes {
            let entry = (Kept::Transform(Arc::clone(&plan)), held);
            self.keep(entry, |kept| kept.plan(&plan.problem().request).is_some());
        }
        result
    }

    /// What has been prepared for some work on signals, if anything.
    pub(crate) fn machine(&self, work: &Work) -> Option<Arc<Machine>> {
        self.find(|kept| kept.machine(work).cloned()).map(|(machine, _)| machine)
    }

    /// Adds a machine, or notes what it holds now.
    pub(crate) fn keep_machine(&self, machine: &Arc<Machine>) {
        self.note(Kept::Signal(Arc::clone(machine)), machine.held_bytes(), |kept| {
            kept.machine(&machine.work).is_some()
        });
    }

    /// What wavelets and solves have prepared.
    pub(crate) fn workshop(&self) -> Arc<Workshop> {
        self.find(|kept| kept.workshop().cloned()).map_or_else(Arc::default, |(workshop, _)| workshop)
    }

    /// Adds that, or notes what it holds now.
    pub(crate) fn keep_workshop(&self, workshop: &Arc<Workshop>) {
        self.note(Kept::Routines(Arc::clone(workshop)), workshop.held_bytes(), |kept| {
            kept.workshop().is_some()
        });
    }

    /// The values in the destination that goes with an input of `input` values.
    pub fn destination_length(
        &self,
        (request, direction): (Request, Direction),
        input: usize,
    ) -> Result<usize> {
        match self.find(|kept| kept.plan(&request).cloned()) {
            Some((plan, _)) => plan.problem().destination_length(direction, input),
            None => Problem::new(request)?.destination_length(direction, input),
        }
    }

    fn note(&self, kept: Kept, bytes: usize, is_same: impl Fn(&Kept) -> bool) {
        if self.find(|kept| is_same(kept).then_some(())) != Some(((), PLAN_BYTES + bytes)) {
            self.keep((kept, PLAN_BYTES + bytes), is_same);
        }
    }

    fn keep(&self, entry: Entry, is_replaced: impl Fn(&Kept) -> bool) {
        self.change(|contents| {
            let position = contents.entries.iter().position(|(kept, _)| is_replaced(kept));
            let stale = position.and_then(|at| contents.entries.remove(at));
            contents.entries.push_front(entry);
            contents.evict().into_iter().chain(stale).collect()
        });
    }

    /// The first that `pick` takes, and its bytes. It becomes the most recently used.
    fn find<T>(&self, pick: impl Fn(&Kept) -> Option<T>) -> Option<(T, usize)> {
        let mut contents = lock(&self.0);
        let mut entries = contents.entries.iter().enumerate();
        let (position, found) = entries.find_map(|(at, (kept, bytes))| Some((at, (pick(kept)?, *bytes))))?;
        if position > 0 {
            let entry = contents.entries.remove(position)?;
            contents.entries.push_front(entry);
        }
        Some(found)
    }

    /// Freeing is slow, so the entries that `edit` takes out are dropped after the lock.
    fn change(&self, edit: impl FnOnce(&mut Contents) -> Vec<Entry>) {
        let removed = edit(&mut lock(&self.0));
        drop(removed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(cache: &Cache, length: usize, items: usize) {
        let mut data = vec![[0f32; 2]; length * items];
        let (start, job) = (data.as_mut_ptr().cast(), (Request::rows(length), Direction::Forward));
        // SAFETY: the data holds that many values.
        unsafe { cache.transform(job, (start, start), (data.len(), data.len()), None) }.unwrap();
    }

    fn lengths(cache: &Cache) -> Vec<usize> {
        let length = |(kept, _): &Entry| match kept {
            Kept::Transform(plan) => plan.problem().request.shape.dimensions[0],
            _ => unreachable!("these tests cache transforms"),
        };
        lock(&cache.0).entries.iter().map(length).collect()
    }

    #[test]
    fn batches_of_one_length_share_a_plan() {
        let cache = Cache::new(DEFAULT_BUDGET);
        [1, 50].into_iter().for_each(|items| run(&cache, 8, items));
        assert_eq!(lengths(&cache), [8]);
    }

    #[test]
    fn the_least_recently_used_plan_leaves_when_the_budget_is_spent() {
        let cache = Cache::new(5 * PLAN_BYTES / 2);
        [8, 9, 8, 10].into_iter().for_each(|length| run(&cache, length, 1));
        assert_eq!(lengths(&cache), [10, 8]);
    }

    #[test]
    fn a_plan_over_the_budget_is_not_kept_and_costs_no_other_its_place() {
        let cache = Cache::new(5 * PLAN_BYTES / 2);
        [8, 9, 8192].into_iter().for_each(|length| run(&cache, length, 1));
        assert_eq!(lengths(&cache), [9, 8]);
    }
}

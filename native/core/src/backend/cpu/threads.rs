//! Parallel loops. The calling thread always works, and threads of a rayon pool join it as they become free. So a call
//! never waits for another call to release the pool, and it completes even if no thread could be started.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError, RwLock};

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::Result;
use crate::backend::lock;

/// A task of a parallel loop should write at least this much, so that handing it to a thread costs little.
pub(crate) const MIN_TASK_BYTES: usize = 128 << 10;

/// Waking a thread takes about as long as this many tasks.
pub(crate) const MIN_TASKS_PER_THREAD: usize = 2;

/// The count of threads that are worth waking for work that writes `bytes`. It is at least 1.
pub(crate) fn useful_threads(bytes: usize) -> usize {
    (bytes / (MIN_TASKS_PER_THREAD * MIN_TASK_BYTES)).max(1)
}

/// The count of threads that a call uses unless it is limited.
pub fn cpu_threads() -> usize {
    static COUNT: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *COUNT
}

/// Runs `task` for each index below `count`, on at most `threads` threads, until one fails.
///
/// The tasks may run one after another, so none may wait for a later one to start.
pub(crate) fn parallel_for(
    count: usize,
    threads: usize,
    task: impl Fn(usize) -> Result<()> + Sync,
) -> Result<()> {
    let helpers = count.min(threads).saturating_sub(1);
    match (helpers > 0).then(shared_pool).flatten() {
        Some(pool) => parallel_for_in(pool, count, helpers, &task),
        None => (0..count).try_for_each(task),
    }
}

/// Runs `task` on each of `pieces`, on at most `threads` threads, until one fails.
pub(crate) fn parallel_for_each<P>(
    pieces: impl ExactSizeIterator<Item = P> + Send,
    threads: usize,
    task: impl Fn(P) -> Result<()> + Sync,
) -> Result<()> {
    let count = pieces.len();
    let pieces = Mutex::new(pieces);
    let next_piece = || lock(&pieces).next();
    parallel_for(count, threads, |_| next_piece().map_or(Ok(()), &task))
}

/// The results of `task` for each of `values`, in their order.
pub(crate) fn parallel_map<T: Sync, U: Send>(
    values: &[T],
    task: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let mut results: Vec<Option<U>> = values.iter().map(|_| None).collect();
    parallel_for_each(values.iter().zip(&mut results), cpu_threads(), |(value, result)| {
        *result = Some(task(value)?);
        Ok(())
    })?;
    Ok(results.into_iter().flatten().collect())
}

/// The results of two tasks, which may run at the same time.
pub(crate) fn parallel_join<A: Send + Sync, B: Send + Sync>(
    first: impl Fn() -> Result<A> + Sync,
    second: impl Fn() -> Result<B> + Sync,
) -> Result<(A, B)> {
    let first_result = OnceLock::new();
    let second_result = OnceLock::new();
    parallel_for(2, cpu_threads(), |index| match index {
        0 => first().map(|result| _ = first_result.set(result)),
        _ => second().map(|result| _ = second_result.set(result)),
    })?;
    Ok(first_result.into_inner().zip(second_result.into_inner()).expect("both tasks have run"))
}

/// Runs long `work` where it may use rayon's own iterators. Their caller would wait for the shared pool to be free, so
/// the work gets a temporary pool.
pub(crate) fn in_own_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match start_pool(cpu_threads(), spawn_worker) {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// `None` while no thread can be started. Each call then tries again.
fn shared_pool() -> Option<&'static ThreadPool> {
    static POOL: OnceLock<ThreadPool> = OnceLock::new();
    POOL.get().or_else(|| {
        let pool = start_pool(cpu_threads(), spawn_worker)?;
        Some(POOL.get_or_init(|| pool))
    })
}

fn spawn_worker(thread: ThreadBuilder) -> bool {
    std::thread::Builder::new().name("WarpFft worker".to_owned()).spawn(|| thread.run()).is_ok()
}

/// A pool of those threads that `spawn` could start, unless there are none.
fn start_pool(threads: usize, mut spawn: impl FnMut(ThreadBuilder) -> bool) -> Option<ThreadPool> {
    let mut started = 0;
    let ignoring_failures = |thread| {
        started += usize::from(spawn(thread));
        Ok(())
    };
    let pool = ThreadPoolBuilder::new().num_threads(threads).spawn_handler(ignoring_failures).build();
    pool.ok().filter(|_| started > 0)
}

/// A loop's body, as the pool's threads see it.
struct SharedBody {
    /// A helper holds the read lock while it runs the body. The caller takes the body out before it returns, which
    /// waits for the helpers that have started and for no other.
    body: RwLock<Option<&'static (dyn Fn() + Sync)>>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl SharedBody {
    fn run(&self, body: &dyn Fn()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(body)) {
            *lock(&self.panic) = Some(panic);
        }
    }

    /// Each helper wakes two more, so that the caller does not spend its time on that.
    fn spawn_helpers(self: &Arc<Self>, pool: &'static ThreadPool, count: usize) {
        let Some(others) = count.checked_sub(1) else { return };
        let shared = Arc::clone(self);
        pool.spawn(move || {
            if let Ok(guard) = shared.body.try_read()
                && let Some(body) = *guard
            {
                shared.spawn_helpers(pool, others / 2);
                shared.spawn_helpers(pool, others.div_ceil(2));
                shared.run(body);
            }
        });
    }
}

fn parallel_for_in(
    pool: &'static ThreadPool,
    count: usize,
    helpers: usize,
    task: &(dyn Fn(usize) -> Result<()> + Sync),
) -> Result<()> {
    let next_index = AtomicUsize::new(0);
    let first_error = OnceLock::new();
    let body = || {
        let indices = std::iter::repeat_with(|| next_index.fetch_add(1, Relaxed));
        if let Err(error) = indices.take_while(|&index| index < count).try_for_each(task) {
            next_index.store(count, Relaxed);
            _ = first_error.set(error);
        }
    };
    // SAFETY: the reference is taken out of `shared` below, and nothing before that can unwind.
    let unbounded = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(&body) };
    let shared = Arc::new(SharedBody { body: RwLock::new(Some(unbounded)), panic: Mutex::default() });
    shared.spawn_helpers(pool, helpers);
    shared.run(&body);
    *shared.body.write().unwrap_or_else(PoisonError::into_inner) = None;

    if let Some(panic) = lock(&shared.panic).take() {
        resume_unwind(panic);
    }
    first_error.into_inner().map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;
    use std::thread::ThreadId;

    use super::*;

    /// A pool of eight threads, of which only the first `started` could be started.
    fn pool_with(started: usize) -> Option<&'static ThreadPool> {
        let spawn = |thread: ThreadBuilder| {
            thread.index() < started && std::thread::Builder::new().spawn(|| thread.run()).is_ok()
        };
        start_pool(8, spawn).map(|pool| &*Box::leak(Box::new(pool)))
    }

    /// Checks that a loop runs each task once, and gives the threads that worked.
    fn threads_of_a_loop(pool: &'static ThreadPool, helpers: usize) -> HashSet<ThreadId> {
        let seen = Mutex::new(Vec::new());
        let task = |index| {
            std::thread::sleep(std::time::Duration::from_millis(1));
            lock(&seen).push((index, std::thread::current().id()));
            Ok(())
        };
        parallel_for_in(pool, 40, helpers, &task).unwrap();
        let (mut indices, threads): (Vec<usize>, HashSet<_>) = seen.into_inner().unwrap().into_iter().unzip();
        indices.sort_unstable();
        assert_eq!(indices, Vec::from_iter(0..40));
        threads
    }

    #[test]
    fn every_task_runs_once_and_within_the_limit_of_threads() {
        for helpers in [0, 2] {
            assert!(threads_of_a_loop(pool_with(8).unwrap(), helpers).len() <= helpers + 1);
        }
    }

    #[test]
    fn a_loop_runs_on_the_threads_that_could_be_started() {
        assert!(pool_with(0).is_none());
        assert!(threads_of_a_loop(pool_with(1).unwrap(), 7).len() <= 2);
    }

    #[test]
    fn a_loop_ends_while_another_occupies_the_whole_pool() {
        let pool = pool_with(8).unwrap();
        // The other loop's caller and eight helpers, and this thread.
        let barrier = Barrier::new(10);
        let hold_a_thread = |_| {
            barrier.wait();
            barrier.wait();
            Ok(())
        };
        std::thread::scope(|scope| {
            scope.spawn(|| parallel_for_in(pool, 9, 8, &hold_a_thread));
            barrier.wait();
            let threads = threads_of_a_loop(pool, 7);
            barrier.wait();
            assert_eq!(threads, HashSet::from([std::thread::current().id()]));
        });
    }

    #[test]
    fn a_helpers_panic_reaches_the_caller() {
        let caller = std::thread::current().id();
        let barrier = Barrier::new(2);
        let task = |_| {
            barrier.wait();
            assert_eq!(std::thread::current().id(), caller);
            Ok(())
        };
        let pool = pool_with(8).unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| parallel_for_in(pool, 2, 1, &task))).is_err());
    }
}

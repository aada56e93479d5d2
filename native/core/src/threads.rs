//! Work on a limited count of the pool's threads. Work for one thread stays on the caller's.

use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::Result;

/// The threads that a call uses unless it is limited.
pub fn cpu_threads() -> usize {
    static COUNT: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *COUNT
}

/// Runs `lane` for each number below `count`. They may run one after another, so none may wait for another to start.
pub(crate) fn side_by_side(count: usize, lane: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
    if count <= 1 { lane(0) } else { (0..count).into_par_iter().with_max_len(1).try_for_each(&lane) }
}

/// Runs `task` for each number below `count`, on at most `threads` threads, until one fails.
pub(crate) fn spread(count: usize, threads: usize, task: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
    if count.min(threads) <= 1 {
        return (0..count).try_for_each(task);
    }
    let next = AtomicUsize::new(0);
    side_by_side(count.min(threads), |_| {
        let mut claimed =
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < count);
        claimed.try_for_each(&task).inspect_err(|_| next.store(count, Relaxed))
    })
}

/// Runs `task` on each of `pieces`, on at most `threads` threads.
pub(crate) fn share<P>(
    pieces: impl ExactSizeIterator<Item = P> + Send,
    threads: usize,
    task: impl Fn(P) + Sync,
) {
    let (count, pieces) = (pieces.len(), std::sync::Mutex::new(pieces));
    let next = || lock(&pieces).next();
    _ = spread(count, threads, |_| {
        next().map(&task);
        Ok(())
    });
}

/// Locks a mutex even if a panic, which an export turns into a status, has poisoned it.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn every_task_runs_once_and_within_the_limit() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        for limit in [1, 3] {
            let seen = Mutex::new(Vec::new());
            let task = |index| {
                std::thread::sleep(std::time::Duration::from_millis(1));
                lock(&seen).push((index, std::thread::current().id()));
                Ok(())
            };
            pool.install(|| spread(40, limit, task)).unwrap();
            let (mut tasks, threads): (Vec<usize>, HashSet<_>) =
                seen.into_inner().unwrap().into_iter().unzip();
            tasks.sort_unstable();
            assert_eq!(tasks, Vec::from_iter(0..40));
            assert!(threads.len() <= limit);
        }
    }
}

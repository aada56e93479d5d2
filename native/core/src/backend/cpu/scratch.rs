//! Scratch memory on the host. It is reused, so that a repeated call allocates nothing.

use std::cell::RefCell;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::HostMemory;
use crate::Result;
use crate::backend::lock;

/// The most scratch that a thread keeps for itself, where it needs no lock.
pub(crate) const MAX_THREAD_SCRATCH_BYTES: usize = 256 << 10;

thread_local! {
    static THREAD_SCRATCH: RefCell<Option<HostMemory>> = const { RefCell::new(None) };
}

/// Lends `bytes` of the thread's own scratch, with any contents. `work` must not borrow that scratch again.
#[inline]
pub(crate) fn with_thread_scratch<T>(bytes: usize, work: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
    THREAD_SCRATCH.with_borrow_mut(|scratch| {
        let memory = match scratch {
            Some(memory) if memory.len() >= bytes => memory,
            _ => scratch.insert(HostMemory::new(bytes.next_power_of_two())?),
        };
        Ok(work(&mut memory.bytes()[..bytes]))
    })
}

/// A plan's blocks of scratch.
#[derive(Default)]
pub(crate) struct ScratchPool {
    /// The blocks that no thread is using, in order of size.
    idle: Mutex<Vec<HostMemory>>,
    idle_bytes: AtomicUsize,
}

impl ScratchPool {
    /// Lends `bytes` with any contents. A small amount comes from [`with_thread_scratch`], whose rule applies.
    #[inline]
    pub fn with_innermost<T>(&self, bytes: usize, work: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
        if bytes > MAX_THREAD_SCRATCH_BYTES {
            self.with(bytes, work)
        } else {
            with_thread_scratch(bytes, work)
        }
    }

    /// Lends `bytes` with any contents. `work` may borrow more.
    pub fn with<T>(&self, bytes: usize, work: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
        if bytes == 0 {
            return Ok(work(&mut []));
        }
        let reused = self.take(bytes).filter(|memory| memory.len() >= bytes);
        let mut memory = reused.map_or_else(|| HostMemory::new(bytes), Ok)?;
        let result = work(&mut memory.bytes()[..bytes]);

        let mut idle = lock(&self.idle);
        let position = idle.partition_point(|other| other.len() < memory.len());
        self.idle_bytes.store(self.bytes() + memory.len(), Relaxed);
        idle.insert(position, memory);
        Ok(result)
    }

    /// The size of the blocks that no thread is using.
    pub fn bytes(&self) -> usize {
        self.idle_bytes.load(Relaxed)
    }

    /// The smallest block that has `bytes` or, if none has, the largest, which the caller replaces.
    fn take(&self, bytes: usize) -> Option<HostMemory> {
        let mut idle = lock(&self.idle);
        let position = idle.partition_point(|memory| memory.len() < bytes).min(idle.len().checked_sub(1)?);
        let memory = idle.remove(position);
        self.idle_bytes.store(self.bytes() - memory.len(), Relaxed);
        Some(memory)
    }
}

//! Memory for the length of a task, reused so that a call allocates nothing.

use std::cell::RefCell;
use std::sync::Mutex;

use crate::Result;
use crate::host_memory::HostMemory;
use crate::threads::lock;

/// A thread keeps up to this much for itself, which it reaches with no lock.
pub(super) const THREAD_BYTES: usize = 256 << 10;

thread_local! {
    static OWN: RefCell<Option<HostMemory>> = const { RefCell::new(None) };
}

/// Lends `bytes` of the thread's own, with any contents. `work` must not ask for more.
#[inline]
pub(super) fn with_own<T>(bytes: usize, work: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
    OWN.with_borrow_mut(|own| {
        let memory = match own {
            Some(memory) if memory.len() >= bytes => memory,
            _ => own.insert(HostMemory::new(bytes.next_power_of_two())?),
        };
        Ok(work(&mut memory.bytes()[..bytes]))
    })
}

/// A plan's larger blocks that no thread is using.
#[derive(Default)]
pub(crate) struct Pool(Mutex<Vec<HostMemory>>);

impl Pool {
    /// Lends `bytes` with any contents, from the thread's own if they are few.
    #[inline]
    pub fn with<T>(&self, bytes: usize, work: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
        if bytes > THREAD_BYTES { self.with_shared(bytes, work) } else { with_own(bytes, work) }
    }

    /// The same, never from the thread's own, which `work` may then use.
    pub fn with_shared<T>(&self, bytes: usize, work: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
        if bytes == 0 {
            return Ok(work(&mut []));
        }
        let mut idle = lock(&self.0);
        // The blocks are in order of size. If none is enough, the largest is replaced.
        let fitting = idle.partition_point(|memory| memory.len() < bytes);
        let reused = if fitting < idle.len() { Some(idle.remove(fitting)) } else { idle.pop() };
        drop(idle);
        let mut memory =
            reused.filter(|memory| memory.len() >= bytes).map_or_else(|| HostMemory::new(bytes), Ok)?;
        let result = work(&mut memory.bytes()[..bytes]);
        let mut idle = lock(&self.0);
        let place = idle.partition_point(|other| other.len() < memory.len());
        idle.insert(place, memory);
        Ok(result)
    }

    pub fn bytes(&self) -> usize {
        lock(&self.0).iter().map(HostMemory::len).sum()
    }
}

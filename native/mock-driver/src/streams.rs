//! Streams, whose work runs only when something waits for it.

use std::collections::VecDeque;
use std::ptr::with_exposed_provenance_mut as pointer;

use cudarc::driver::sys::CUresult::{CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_INVALID_VALUE};

use crate::ptx::Grid;
use crate::state::{DriverResult, Object, OwnedObject, State};

const NULL_STREAM: usize = 0;

/// The key of a stream's queue: its handle or, for a GPU's null stream, a number that no handle has.
fn queue_key(gpu: usize, stream: usize) -> usize {
    if stream == NULL_STREAM { usize::MAX - gpu } else { stream }
}

/// A point in a stream, such as an event stands for.
#[derive(Clone, Copy)]
pub struct StreamPosition {
    queue_key: usize,
    /// The count of operations that were queued before that point.
    operations: usize,
}

pub enum Work {
    Copy { from: usize, to: usize, bytes: usize },
    Fill { to: usize, value: u8, bytes: usize },
    Launch { module: usize, grid: Grid },
    Wait(StreamPosition),
}

#[derive(Default)]
pub struct Queue {
    gpu: usize,
    done: usize,
    pending: VecDeque<Work>,
}

impl Queue {
    fn end(&self, queue_key: usize) -> StreamPosition {
        StreamPosition { queue_key, operations: self.done + self.pending.len() }
    }

    /// Drops the pending work, as a sticky error does.
    pub fn abandon(&mut self) {
        self.done += self.pending.drain(..).count();
    }
}

impl State {
    pub fn push(&mut self, gpu: usize, stream: usize, work: Work) -> DriverResult {
        self.follow_implicit_order(gpu, stream)?;
        self.queue(gpu, stream).map(|queue| queue.pending.push_back(work))
    }

    /// Makes the null stream wait for every blocking stream, or a blocking stream for the null stream.
    pub fn follow_implicit_order(&mut self, gpu: usize, stream: usize) -> DriverResult {
        let mut blocking = self.objects.iter().filter_map(|(&handle, OwnedObject { gpu: owner, object })| {
            (*owner == gpu && matches!(object, Object::Stream { is_blocking: true })).then_some(handle)
        });
        let earlier: Vec<usize> = match stream {
            NULL_STREAM => blocking.collect(),
            _ if blocking.any(|handle| handle == stream) => vec![NULL_STREAM],
            _ => Vec::new(),
        };
        for other in earlier {
            if !self.queue(gpu, other)?.pending.is_empty() {
                let end = self.end_of_stream(gpu, other)?;
                self.queue(gpu, stream)?.pending.push_back(Work::Wait(end));
            }
        }
        Ok(())
    }

    /// The end of the work queued so far.
    pub fn end_of_stream(&mut self, gpu: usize, stream: usize) -> DriverResult<StreamPosition> {
        self.queue(gpu, stream).map(|queue| queue.end(queue_key(gpu, stream)))
    }

    /// Runs a stream's work up to `position`.
    pub fn finish(&mut self, position: StreamPosition) -> DriverResult {
        while let Some(queue) =
            self.queues.get_mut(&position.queue_key).filter(|queue| queue.done < position.operations)
        {
            let gpu = queue.gpu;
            let work = queue.pending.pop_front().expect("a position is within its queue");
            queue.done += 1;
            if self.perform(gpu, work).is_none() {
                self.sticky_error = Some(self.misuse(CUDA_ERROR_ILLEGAL_ADDRESS));
            }
            self.check_sticky_error()?;
        }
        Ok(())
    }

    /// Runs the work of every stream of a context.
    pub fn finish_gpu(&mut self, gpu: usize) -> DriverResult {
        self.counters.add("context waits", 1);
        let queues = self.queues.iter().filter(|(_, queue)| queue.gpu == gpu);
        let ends: Vec<StreamPosition> = queues.map(|(&key, queue)| queue.end(key)).collect();
        ends.into_iter().try_for_each(|end| self.finish(end))
    }

    /// A copy to or from pageable memory is done by the time that it returns. The ranges of one on the GPU must not
    /// overlap. As in the real driver, a range must not run past the end of pinned memory.
    pub fn copy(&mut self, gpu: usize, stream: usize, from: usize, to: usize, bytes: usize) -> DriverResult {
        let is_partly_pinned = |address| {
            let found = self.allocation_at(address);
            found.is_some_and(|(start, allocation)| {
                allocation.gpu.is_none() && address + bytes > start + allocation.bytes
            })
        };
        if is_partly_pinned(from) || is_partly_pinned(to) {
            return Err(CUDA_ERROR_INVALID_VALUE);
        }
        if self.accessible_range(gpu, from).is_some() && self.accessible_range(gpu, to).is_some() {
            if from.abs_diff(to) < bytes {
                return Err(self.misuse(CUDA_ERROR_INVALID_VALUE));
            }
            return self.push(gpu, stream, Work::Copy { from, to, bytes });
        }
        self.counters.add("pageable bytes", bytes as i64);
        self.follow_implicit_order(gpu, stream)?;
        self.end_of_stream(gpu, stream).and_then(|end| self.finish(end))?;
        if !self.holds(gpu, from, bytes) && !self.holds(gpu, to, bytes) {
            return Err(self.misuse(CUDA_ERROR_ILLEGAL_ADDRESS));
        }
        // SAFETY: one side is an allocation, and the caller vouches for the other.
        unsafe { pointer::<u8>(to).copy_from(pointer(from), bytes) };
        Ok(())
    }

    fn queue(&mut self, gpu: usize, stream: usize) -> DriverResult<&mut Queue> {
        if stream != NULL_STREAM {
            self.object(gpu, stream)?;
        }
        Ok(self.queues.entry(queue_key(gpu, stream)).or_insert_with(|| Queue { gpu, ..Queue::default() }))
    }

    fn holds(&self, gpu: usize, start: usize, bytes: usize) -> bool {
        bytes == 0 || self.accessible_range(gpu, start).is_some_and(|range| start + bytes <= range.end)
    }

    /// Returns `None` if the work uses memory or a module that the GPU does not have.
    fn perform(&mut self, gpu: usize, work: Work) -> Option<()> {
        match work {
            Work::Copy { from, to, bytes } => (self.holds(gpu, from, bytes) && self.holds(gpu, to, bytes))
                // SAFETY: both ranges are in live allocations.
                .then(|| unsafe { pointer::<u8>(to).copy_from(pointer(from), bytes) }),
            Work::Fill { to, value, bytes } => {
                // SAFETY: the range is in a live allocation.
                self.holds(gpu, to, bytes).then(|| unsafe { pointer::<u8>(to).write_bytes(value, bytes) })
            }
            Work::Launch { module, grid } => match &self.objects.get(&module)?.object {
                Object::Module(program) => program.run(&grid, |address| self.accessible_range(gpu, address)),
                _ => None,
            },
            Work::Wait(position) => self.finish(position).ok(),
        }
    }
}

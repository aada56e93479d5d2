//! Streams, whose work waits until it is needed.

use std::collections::VecDeque;
use std::ptr::with_exposed_provenance_mut as pointer;

use cudarc::driver::sys::CUresult::{CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_INVALID_VALUE};

use crate::ptx::Grid;
use crate::state::{Object, Outcome, State};

const NULL_STREAM: usize = 0;

/// The key of a stream's queue: its handle or, for a GPU's null stream, a number that no handle has.
fn queue_key(gpu: usize, stream: usize) -> usize {
    if stream == NULL_STREAM { usize::MAX - gpu } else { stream }
}

/// A stream, and a count of its pieces of work.
pub type Mark = (usize, usize);

pub enum Work {
    Copy { from: usize, to: usize, bytes: usize },
    Fill { to: usize, value: u8, bytes: usize },
    Launch { module: usize, grid: Grid },
    Wait(Mark),
}

#[derive(Default)]
pub struct Queue {
    gpu: usize,
    done: usize,
    waiting: VecDeque<Work>,
}

impl Queue {
    pub fn abandon(&mut self) {
        self.done += self.waiting.drain(..).count();
    }
}

impl State {
    pub fn push(&mut self, gpu: usize, stream: usize, work: Work) -> Outcome {
        self.follow_implicit_order(gpu, stream)?;
        self.queue(gpu, stream).map(|queue| queue.waiting.push_back(work))
    }

    /// Makes the null stream wait for every blocking stream, or a blocking stream for the null stream.
    pub fn follow_implicit_order(&mut self, gpu: usize, stream: usize) -> Outcome {
        let mut blocking = self.objects.iter().filter_map(|(&handle, (owner, object))| {
            (*owner == gpu && matches!(object, Object::Stream { is_blocking: true })).then_some(handle)
        });
        let earlier: Vec<usize> = match stream {
            NULL_STREAM => blocking.collect(),
            _ if blocking.any(|handle| handle == stream) => vec![NULL_STREAM],
            _ => Vec::new(),
        };
        for other in earlier {
            if !self.queue(gpu, other)?.waiting.is_empty() {
                let end = self.mark(gpu, other)?;
                self.queue(gpu, stream)?.waiting.push_back(Work::Wait(end));
            }
        }
        Ok(())
    }

    /// The end of the work queued so far.
    pub fn mark(&mut self, gpu: usize, stream: usize) -> Outcome<Mark> {
        self.queue(gpu, stream).map(|queue| (queue_key(gpu, stream), queue.done + queue.waiting.len()))
    }

    pub fn finish(&mut self, (stream, count): Mark) -> Outcome {
        while let Some(queue) = self.queues.get_mut(&stream).filter(|queue| queue.done < count) {
            let (gpu, work) = (queue.gpu, queue.waiting.pop_front().expect("a mark is within its queue"));
            queue.done += 1;
            if self.perform(gpu, work).is_none() {
                self.loss = Some(self.misuse(CUDA_ERROR_ILLEGAL_ADDRESS));
            }
            self.health()?;
        }
        Ok(())
    }

    pub fn finish_gpu(&mut self, gpu: usize) -> Outcome {
        let queues = self.queues.iter().filter(|(_, queue)| queue.gpu == gpu);
        let ends: Vec<Mark> =
            queues.map(|(&stream, queue)| (stream, queue.done + queue.waiting.len())).collect();
        ends.into_iter().try_for_each(|end| self.finish(end))
    }

    /// A copy to or from pageable memory is done by the time that it returns. The ranges of one on the GPU must not
    /// overlap. As in the real driver, a range must not run past the end of pinned memory.
    pub fn copy(&mut self, gpu: usize, stream: usize, (from, to): (usize, usize), bytes: usize) -> Outcome {
        let is_partly_pinned = |address| {
            let found = self.allocation_at(address);
            found.is_some_and(|(start, each)| each.gpu.is_none() && address + bytes > start + each.bytes)
        };
        if is_partly_pinned(from) || is_partly_pinned(to) {
            return Err(CUDA_ERROR_INVALID_VALUE);
        }
        if self.reach(gpu, from).is_some() && self.reach(gpu, to).is_some() {
            if from.abs_diff(to) < bytes {
                return Err(self.misuse(CUDA_ERROR_INVALID_VALUE));
            }
            return self.push(gpu, stream, Work::Copy { from, to, bytes });
        }
        self.numbers.add("pageable bytes", bytes as i64);
        self.follow_implicit_order(gpu, stream)?;
        self.mark(gpu, stream).and_then(|end| self.finish(end))?;
        if !self.holds(gpu, from, bytes) && !self.holds(gpu, to, bytes) {
            return Err(self.misuse(CUDA_ERROR_ILLEGAL_ADDRESS));
        }
        // SAFETY: one side is an allocation, and the caller vouches for the other.
        unsafe { pointer::<u8>(to).copy_from(pointer(from), bytes) };
        Ok(())
    }

    fn queue(&mut self, gpu: usize, stream: usize) -> Outcome<&mut Queue> {
        if stream != NULL_STREAM {
            self.object(gpu, stream)?;
        }
        Ok(self.queues.entry(queue_key(gpu, stream)).or_insert_with(|| Queue { gpu, ..Queue::default() }))
    }

    fn holds(&self, gpu: usize, start: usize, bytes: usize) -> bool {
        bytes == 0 || self.reach(gpu, start).is_some_and(|range| start + bytes <= range.end)
    }

    /// Gives nothing if the work uses what the GPU does not have.
    fn perform(&mut self, gpu: usize, work: Work) -> Option<()> {
        match work {
            Work::Copy { from, to, bytes } => (self.holds(gpu, from, bytes) && self.holds(gpu, to, bytes))
                // SAFETY: both ranges are in live allocations.
                .then(|| unsafe { pointer::<u8>(to).copy_from(pointer(from), bytes) }),
            Work::Fill { to, value, bytes } => {
                // SAFETY: the range is in a live allocation.
                self.holds(gpu, to, bytes).then(|| unsafe { pointer::<u8>(to).write_bytes(value, bytes) })
            }
            Work::Launch { module, grid } => match self.objects.get(&module)? {
                (_, Object::Module(program)) => program.run(&grid, |address| self.reach(gpu, address)),
                _ => None,
            },
            Work::Wait(mark) => self.finish(mark).ok(),
        }
    }
}

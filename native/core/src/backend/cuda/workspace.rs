//! What an operation's kernels need on a stream in addition to their arrays: scratch memory and auxiliary streams.

use super::{Current, DeviceMemory, Event, Stream};
use crate::Result;

/// Scratch and auxiliary streams, which grow to what the calls need. All the work that uses a workspace is ordered by
/// one stream, so the next call on that stream may have it as soon as this one's work has been queued.
#[derive(Default)]
pub(crate) struct Workspace {
    scratch: Option<DeviceMemory>,
    auxiliary: Vec<AuxiliaryStream>,
    /// What the queued work of the current call uses, and nothing else may be keeping alive.
    in_use: Vec<Box<dyn Send>>,
}

/// A stream that forks from the workspace's stream and joins it again, so that the slices of one call overlap.
struct AuxiliaryStream {
    stream: Stream,
    fork: Event,
    join: Event,
}

impl Workspace {
    pub fn scratch_bytes(&self) -> usize {
        self.scratch.as_ref().map_or(0, DeviceMemory::bytes)
    }

    /// Ends a call, and returns what it [kept alive](StreamContext::keep_alive).
    pub fn take_in_use(&mut self) -> Vec<Box<dyn Send>> {
        std::mem::take(&mut self.in_use)
    }

    /// Grows the scratch to at least `bytes`, and gives its address. Growing loses the contents.
    pub fn reserve(&mut self, current: &Current, bytes: usize) -> Result<u64> {
        match bytes {
            0 => Ok(0),
            _ => DeviceMemory::at_least(current, &mut self.scratch, bytes).map(DeviceMemory::address),
        }
    }
}

/// Where the arrays of a launch are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MemoryLocation {
    /// In the caller's buffers on the GPU.
    Buffers,
    /// In the staging memory of a call on host memory.
    Staging,
    /// In pinned host memory, which the L2 cache does not prefetch.
    Host,
}

/// A stream to queue an operation's kernels on, with its workspace.
pub(crate) struct StreamContext<'a> {
    pub current: &'a Current,
    pub stream: &'a Stream,
    pub workspace: &'a mut Workspace,
    pub location: MemoryLocation,
}

impl StreamContext<'_> {
    /// The address of at least `bytes` of scratch. It keeps its contents unless it has to grow.
    pub fn scratch(&mut self, bytes: usize) -> Result<u64> {
        if let Some(outgrown) = self.workspace.scratch.take_if(|scratch| scratch.bytes() < bytes) {
            self.keep_alive(outgrown);
        }
        self.workspace.reserve(self.current, bytes)
    }

    /// Keeps `resource` until the end of the call. By then a call on host memory has waited for its work, and the work
    /// of a call on buffers is among that which a free waits for.
    pub fn keep_alive(&mut self, resource: impl Send + 'static) {
        self.workspace.in_use.push(Box::new(resource));
    }

    /// Has `enqueue` add work to the first `count` streams of [`Self::stream_at`]. That work comes after all that is in
    /// the context's stream, and before all that follows there, even if `enqueue` fails.
    pub fn fork(&mut self, count: usize, enqueue: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let current = self.current;
        while self.workspace.auxiliary.len() < count - 1 {
            let stream = Stream::new(current)?;
            let auxiliary =
                AuxiliaryStream { stream, fork: Event::new(current)?, join: Event::new(current)? };
            self.workspace.auxiliary.push(auxiliary);
        }
        let auxiliary = &self.workspace.auxiliary[..count - 1];
        for AuxiliaryStream { stream, fork, .. } in auxiliary {
            self.stream.record(current, fork)?;
            stream.wait(current, fork)?;
        }
        let join = |AuxiliaryStream { stream, join, .. }: &AuxiliaryStream| {
            stream.record(current, join).and(self.stream.wait(current, join))
        };
        enqueue(self).and(auxiliary.iter().try_for_each(join))
    }

    /// The context's own stream for index 0, and an auxiliary stream for any other.
    pub fn stream_at(&self, index: usize) -> &Stream {
        index.checked_sub(1).map_or(self.stream, |index| &self.workspace.auxiliary[index].stream)
    }
}

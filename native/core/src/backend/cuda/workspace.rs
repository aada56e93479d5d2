//! What an operation's kernels need on a stream in addition to their arrays: scratch memory, auxiliary streams
//! and graphs.

use super::graph::GraphCache;
use super::{Current, DeviceMemory, Event, KernelLaunch, Stream};
use crate::Result;

/// Scratch and auxiliary streams, which grow to what the calls need. All the work that uses a workspace is ordered by
/// one stream, so the next call on that stream may have it as soon as this one's work has been queued.
#[derive(Default)]
pub(crate) struct Workspace {
    scratch: Option<DeviceMemory>,
    /// Converted copies of a call's arrays, which the operation reads or writes while it uses `scratch`.
    copies: Option<DeviceMemory>,
    auxiliary: Vec<AuxiliaryStream>,
    /// What the queued work of the current call uses, and nothing else may be keeping alive.
    in_use: Vec<Box<dyn Send>>,
    graphs: GraphCache,
    /// Whether the workspace belongs to a graph that the caller is capturing.
    is_captured: bool,
}

/// A stream that forks from the workspace's stream and joins it again, so that the slices of one call overlap.
struct AuxiliaryStream {
    stream: Stream,
    fork: Event,
    join: Event,
}

impl Workspace {
    /// A workspace for the calls that go into one captured graph. It keeps all that they use for as long as it lives.
    pub fn captured() -> Self {
        Self { is_captured: true, ..Self::default() }
    }

    pub fn is_captured(&self) -> bool {
        self.is_captured
    }

    pub fn scratch_bytes(&self) -> usize {
        self.scratch.as_ref().map_or(0, DeviceMemory::bytes)
    }

    /// The size of all the GPU memory that the workspace keeps.
    pub fn held_bytes(&self) -> usize {
        self.scratch_bytes() + self.copies.as_ref().map_or(0, DeviceMemory::bytes)
    }

    /// Ends a call, and returns what it [kept alive](StreamContext::keep_alive).
    pub fn take_in_use(&mut self) -> Vec<Box<dyn Send>> {
        if self.is_captured { Vec::new() } else { std::mem::take(&mut self.in_use) }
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
    /// Whether the L2 cache can prefetch the arrays of a launch.
    pub fn can_prefetch(&self) -> bool {
        self.location != MemoryLocation::Host
    }

    /// The address of at least `bytes` of scratch. It keeps its contents unless it has to grow.
    pub fn scratch(&mut self, bytes: usize) -> Result<u64> {
        if let Some(outgrown) = self.workspace.scratch.take_if(|scratch| scratch.bytes() < bytes) {
            self.keep_alive(outgrown);
        }
        self.workspace.reserve(self.current, bytes)
    }

    /// Like [`Self::scratch`], but separate memory, for converted copies of the call's arrays.
    pub fn copy_scratch(&mut self, bytes: usize) -> Result<u64> {
        if let Some(outgrown) = self.workspace.copies.take_if(|copies| copies.bytes() < bytes) {
            self.keep_alive(outgrown);
        }
        DeviceMemory::at_least(self.current, &mut self.workspace.copies, bytes).map(DeviceMemory::address)
    }

    /// Keeps `resource` until the end of the call. By then a call on host memory has waited for its work, and the work
    /// of a call on buffers is among that which a free waits for.
    pub fn keep_alive(&mut self, resource: impl Send + 'static) {
        self.workspace.in_use.push(Box::new(resource));
    }

    /// Queues launches that use the first `streams` stream indices. They come after all that is in the context's
    /// stream, and before all that follows there.
    ///
    /// # Safety
    /// As for [`Function::launch`](super::Function::launch) of each launch.
    pub unsafe fn launch_all<'l>(
        &mut self,
        streams: usize,
        mut launches: impl Iterator<Item = KernelLaunch<'l>> + Clone,
    ) -> Result<()> {
        // A call on host memory waits for its copies, beside which its launches cost little.
        let may_replay = self.location == MemoryLocation::Buffers && !self.workspace.is_captured;
        let graphs = &mut self.workspace.graphs;
        // SAFETY: passed on from the caller.
        if may_replay && unsafe { graphs.try_launch(self.current, self.stream, launches.clone()) }? {
            return Ok(());
        }
        self.fork(streams, |context| {
            launches.try_for_each(|KernelLaunch { function, blocks, arguments, stream }| {
                // SAFETY: passed on from the caller.
                unsafe { function.launch(context.current, context.stream_at(stream), blocks, arguments) }
            })
        })
    }

    /// Has `enqueue` add work to the first `count` streams of [`Self::stream_at`], which fork from the context's stream
    /// and join it again, even if `enqueue` fails.
    fn fork(&mut self, count: usize, enqueue: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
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
    fn stream_at(&self, index: usize) -> &Stream {
        index.checked_sub(1).map_or(self.stream, |index| &self.workspace.auxiliary[index].stream)
    }
}

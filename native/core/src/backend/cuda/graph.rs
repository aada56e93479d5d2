//! Replays a repeated sequence of launches as one CUDA graph, which costs the host less than a single launch does.

use std::ptr::{null, null_mut};
use std::sync::Arc;

use cudarc::driver::sys::{self, CUDA_KERNEL_NODE_PARAMS, CUgraph, CUgraphExec, CUgraphNode, CUstream};
use warpfft_kernels::MAX_STREAMS;

use super::{ArgumentList, Context, Current, Function, Stream};
use crate::Result;
use crate::backend::library::function_table;

/// A sequence becomes a graph on this use. Its direct launches have by then cost about as much as making the graph.
pub(crate) const USES_BEFORE_GRAPH: usize = 8;

/// Number of recent sequences that a cache remembers.
const MAX_SEQUENCES: usize = 16;

/// A longer sequence keeps the GPU busy for so long that its launches cost nothing.
const MAX_LAUNCHES: usize = 1024;

// A driver has all these graph functions from CUDA 12.0 on.
function_table!(GraphFunctions from sys {
    fn cuGraphCreate(*mut CUgraph, u32);
    fn cuGraphAddKernelNode_v2(*mut CUgraphNode, CUgraph, *const CUgraphNode, usize, *const CUDA_KERNEL_NODE_PARAMS);
    fn cuGraphInstantiateWithFlags(*mut CUgraphExec, CUgraph, u64);
    fn cuGraphDestroy(CUgraph);
    fn cuGraphLaunch(CUgraphExec, CUstream);
    fn cuGraphExecDestroy(CUgraphExec);
});

/// One launch of a sequence.
#[derive(Clone)]
pub(crate) struct KernelLaunch<'a> {
    pub function: &'a Arc<Function>,
    pub blocks: usize,
    pub arguments: ArgumentList<u64>,
    /// The launch follows the earlier ones that have the same stream index, which is below [`MAX_STREAMS`].
    pub stream: usize,
}

/// The sequences that were launched lately on one stream, with a graph for each that has been repeated often.
#[derive(Default)]
pub(super) struct GraphCache {
    /// The most recently used is first.
    sequences: Vec<Sequence>,
    /// The key of the sequence that is being looked up. It is kept for its allocation.
    key: Vec<u64>,
}

struct Sequence {
    /// The function, the grid, the stream and the arguments of every launch.
    key: Vec<u64>,
    uses: usize,
    graph: Option<Graph>,
}

impl GraphCache {
    /// Queues `launches` as a graph if they have been repeated often enough, and returns whether it did.
    ///
    /// # Safety
    /// As for [`Function::launch`] of each launch.
    pub unsafe fn try_launch<'a>(
        &mut self,
        current: &Current,
        stream: &Stream,
        launches: impl Iterator<Item = KernelLaunch<'a>> + Clone,
    ) -> Result<bool> {
        let Some(functions) = &current.api().graphs else { return Ok(false) };
        let Some(sequence) = self.find_or_insert(launches.clone()) else { return Ok(false) };
        sequence.uses += 1;
        if sequence.uses == USES_BEFORE_GRAPH {
            // If the driver cannot make the graph, the kernels are launched directly, which reports any sticky error.
            sequence.graph = Graph::new(current, functions, launches).ok();
        }
        let Some(graph) = &sequence.graph else { return Ok(false) };
        // SAFETY: the graph has the caller's launches.
        let status = unsafe { (functions.cuGraphLaunch)(graph.handle, stream.handle) };
        current.api().check("cuGraphLaunch", status).map(|()| true)
    }

    /// The entry of a sequence that is not too long. A new one replaces the least recently used.
    fn find_or_insert<'a>(
        &mut self,
        launches: impl Iterator<Item = KernelLaunch<'a>>,
    ) -> Option<&mut Sequence> {
        self.key.clear();
        for (index, KernelLaunch { function, blocks, arguments, stream }) in launches.enumerate() {
            if index == MAX_LAUNCHES {
                return None;
            }
            self.key.extend([Arc::as_ptr(function).addr(), blocks, stream].map(|word| word as u64));
            self.key.extend_from_slice(&arguments);
        }
        if let Some(position) = self.sequences.iter().position(|sequence| sequence.key == self.key) {
            self.sequences[..=position].rotate_right(1);
        } else {
            let evicted = if self.sequences.len() == MAX_SEQUENCES { self.sequences.pop() } else { None };
            let spare_key = evicted.map(|sequence| sequence.key).unwrap_or_default();
            let key = std::mem::replace(&mut self.key, spare_key);
            self.sequences.insert(0, Sequence { key, uses: 0, graph: None });
        }
        self.sequences.first_mut()
    }
}

/// An executable graph of kernels.
struct Graph {
    context: Context,
    functions: &'static GraphFunctions,
    handle: CUgraphExec,
    /// While the kernels live, no other kernel can have the same address in a key.
    _kernels: Vec<Arc<Function>>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Graph {}

impl Graph {
    fn new<'a>(
        current: &Current,
        functions: &'static GraphFunctions,
        mut launches: impl Iterator<Item = KernelLaunch<'a>>,
    ) -> Result<Self> {
        let api = current.api();
        let mut graph = null_mut();
        // SAFETY: the call writes one handle.
        api.check("cuGraphCreate", unsafe { (functions.cuGraphCreate)(&mut graph, 0) })?;

        let mut kernels = Vec::new();
        let mut latest_nodes: [Option<CUgraphNode>; MAX_STREAMS] = Default::default();
        let added = launches.try_for_each(|KernelLaunch { function, blocks, mut arguments, stream }| {
            let mut pointers = Function::argument_pointers(&mut arguments);
            let parameters = function.node_parameters(blocks, &mut pointers);
            let earlier = latest_nodes[stream].as_slice();
            let dependencies = if earlier.is_empty() { null() } else { earlier.as_ptr() };
            let mut node = null_mut();
            // SAFETY: the dependency is a node of this graph, and the driver copies the arguments before it returns.
            let status = unsafe {
                (functions.cuGraphAddKernelNode_v2)(
                    &mut node,
                    graph,
                    dependencies,
                    earlier.len(),
                    &parameters,
                )
            };
            latest_nodes[stream] = Some(node);
            kernels.push(Arc::clone(function));
            api.check("cuGraphAddKernelNode", status)
        });
        let mut handle = null_mut();
        // SAFETY: the graph is ours, and the executable graph is a copy that does not need it.
        let instantiated = unsafe {
            let instantiated = added.and_then(|()| {
                api.check(
                    "cuGraphInstantiate",
                    (functions.cuGraphInstantiateWithFlags)(&mut handle, graph, 0),
                )
            });
            (functions.cuGraphDestroy)(graph);
            instantiated
        };
        instantiated.map(|()| Self { context: current.context, functions, handle, _kernels: kernels })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let destroy = self.functions.cuGraphExecDestroy;
        let handle = self.handle.expose_provenance();
        self.context.release_after_queued_work(0, move |current| {
            // SAFETY: the graph is ours, and its launches have ended.
            let status = unsafe { destroy(std::ptr::with_exposed_provenance_mut(handle)) };
            current.api().check("cuGraphExecDestroy", status)
        });
    }
}

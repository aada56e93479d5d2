//! A plan's workspaces on GPUs. Calls that may overlap on a GPU never share one.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use crate::Result;
use crate::backend::cuda::{Capture, Current, Gpu, Stream, Workspace};
use crate::backend::lock;

#[derive(Default)]
pub(super) struct Workspaces {
    /// One for each of the caller's streams that the plan has been given.
    by_stream: Mutex<Vec<StreamWorkspace>>,
    /// One for each stream of each graph that the caller has captured. The graphs own them.
    captured: Mutex<Vec<CapturedWorkspace>>,
    /// Those that calls on host memory have finished with.
    idle: Mutex<Vec<IdleWorkspace>>,
    /// The scratch of all that the plan owns.
    bytes: AtomicUsize,
}

struct StreamWorkspace {
    stream: Weak<Stream>,
    workspace: Arc<Mutex<Workspace>>,
}

struct CapturedWorkspace {
    capture: u64,
    /// The stream's `CUstream`.
    stream: usize,
    workspace: Weak<Mutex<Workspace>>,
}

struct IdleWorkspace {
    gpu: usize,
    workspace: Workspace,
}

impl Workspaces {
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Lends the workspace of `stream`, for as long as it takes to queue a call's work there.
    pub fn with_stream(
        &self,
        current: &Current,
        stream: &Arc<Stream>,
        enqueue: impl FnOnce(&mut Workspace) -> Result<()>,
    ) -> Result<()> {
        if let Some(capture) = Capture::of(current, stream)? {
            return enqueue(&mut lock(&*self.of_capture(&capture, stream)?));
        }
        let mut entries = lock(&self.by_stream);
        for destroyed in entries.extract_if(.., |entry| entry.stream.strong_count() == 0) {
            self.bytes.fetch_sub(lock(&destroyed.workspace).held_bytes(), Relaxed);
        }
        let workspace = match entries.iter().find(|entry| entry.stream.as_ptr() == Arc::as_ptr(stream)) {
            Some(entry) => Arc::clone(&entry.workspace),
            None => {
                let workspace = Arc::default();
                entries.push(StreamWorkspace {
                    stream: Arc::downgrade(stream),
                    workspace: Arc::clone(&workspace),
                });
                workspace
            }
        };
        drop(entries);
        self.track_growth(&mut lock(&workspace), enqueue)
    }

    /// The workspace for a stream that is being captured. A graph may be launched on any stream, beside other calls of
    /// the plan, so it needs its own.
    fn of_capture(&self, capture: &Capture, stream: &Stream) -> Result<Arc<Mutex<Workspace>>> {
        let stream = stream.handle.addr();
        let mut entries = lock(&self.captured);
        entries.retain(|entry| entry.workspace.strong_count() > 0);
        let existing = entries.iter().find(|entry| (entry.capture, entry.stream) == (capture.id, stream));
        if let Some(workspace) = existing.and_then(|entry| entry.workspace.upgrade()) {
            return Ok(workspace);
        }
        let workspace = Arc::new(Mutex::new(Workspace::captured()));
        capture.keep_alive(Arc::clone(&workspace))?;
        entries.push(CapturedWorkspace {
            capture: capture.id,
            stream,
            workspace: Arc::downgrade(&workspace),
        });
        Ok(workspace)
    }

    /// Lends a workspace to a call on host memory, which must wait for all the work that it queues.
    pub fn with_idle<T>(&self, gpu: &Gpu, run: impl FnOnce(&mut Workspace) -> T) -> T {
        let mut idle = lock(&self.idle);
        let position = idle.iter().rposition(|entry| entry.gpu == gpu.index);
        let mut workspace =
            position.map_or_else(Workspace::default, |position| idle.remove(position).workspace);
        drop(idle);
        let result = self.track_growth(&mut workspace, run);
        drop(workspace.take_in_use());
        lock(&self.idle).push(IdleWorkspace { gpu: gpu.index, workspace });
        result
    }

    /// Frees the workspaces of calls on host memory that have ended.
    pub fn free_idle(&self) {
        let idle = std::mem::take(&mut *lock(&self.idle));
        self.bytes.fetch_sub(idle.iter().map(|entry| entry.workspace.held_bytes()).sum(), Relaxed);
    }

    fn track_growth<T>(&self, workspace: &mut Workspace, work: impl FnOnce(&mut Workspace) -> T) -> T {
        let before = workspace.held_bytes();
        let result = work(workspace);
        // A failed allocation leaves less than before, and the sum then wraps to the right value.
        self.bytes.fetch_add(workspace.held_bytes().wrapping_sub(before), Relaxed);
        result
    }
}

//! A plan's workspaces on GPUs. Calls that may overlap on a GPU never share one.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use crate::backend::cuda::{Gpu, Stream, Workspace};
use crate::backend::lock;

#[derive(Default)]
pub(super) struct Workspaces {
    /// One for each of the caller's streams that the plan has been given.
    by_stream: Mutex<Vec<StreamWorkspace>>,
    /// Those that calls on host memory have finished with.
    idle: Mutex<Vec<IdleWorkspace>>,
    /// The scratch of all of them together.
    bytes: AtomicUsize,
}

struct StreamWorkspace {
    stream: Weak<Stream>,
    workspace: Arc<Mutex<Workspace>>,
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
    pub fn with_stream<T>(&self, stream: &Arc<Stream>, enqueue: impl FnOnce(&mut Workspace) -> T) -> T {
        let mut entries = lock(&self.by_stream);
        for destroyed in entries.extract_if(.., |entry| entry.stream.strong_count() == 0) {
            self.bytes.fetch_sub(lock(&destroyed.workspace).scratch_bytes(), Relaxed);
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
        self.bytes.fetch_sub(idle.iter().map(|entry| entry.workspace.scratch_bytes()).sum(), Relaxed);
    }

    fn track_growth<T>(&self, workspace: &mut Workspace, work: impl FnOnce(&mut Workspace) -> T) -> T {
        let before = workspace.scratch_bytes();
        let result = work(workspace);
        // A failed allocation leaves less than before, and the sum then wraps to the right value.
        self.bytes.fetch_add(workspace.scratch_bytes().wrapping_sub(before), Relaxed);
        result
    }
}

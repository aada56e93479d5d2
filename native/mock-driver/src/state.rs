//! All that the mock holds, behind one lock.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use cudarc::driver::sys::CUresult::{self, *};

use crate::control::{Fault, Numbers};
use crate::ptx::Program;
use crate::queues::{Mark, Queue};

pub type Outcome<T = ()> = Result<T, CUresult>;

thread_local! {
    /// The GPUs whose contexts this thread has pushed.
    pub static CONTEXTS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

pub enum Object {
    Stream { is_blocking: bool },
    Event(Option<Mark>),
    Link(Vec<u8>),
    Module(Arc<Program>),
}

pub struct Allocation {
    /// Nothing for pinned memory, which every GPU reaches.
    pub gpu: Option<usize>,
    pub bytes: usize,
    _storage: Vec<u128>,
}

#[derive(Default)]
pub struct State {
    pub numbers: Numbers,
    pub fault: Option<Fault>,
    /// What every call returns once the device is lost.
    pub loss: Option<CUresult>,
    /// By address.
    pub allocations: BTreeMap<usize, Allocation>,
    /// By handle, with their GPUs.
    pub objects: BTreeMap<usize, (usize, Object)>,
    pub queues: BTreeMap<usize, Queue>,
    handles: usize,
}

pub fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
    STATE.lock().expect("a panic ends the process")
}

/// The body of an export that needs no context. A test can fail it by its `class`.
pub fn call(class: &str, body: impl FnOnce(&mut State) -> Outcome) -> CUresult {
    let state = &mut *state();
    state.inject(class).and_then(|()| body(state)).err().unwrap_or(CUDA_SUCCESS)
}

/// The same for one that works on the current GPU.
pub fn on_gpu(class: &str, body: impl FnOnce(&mut State, usize) -> Outcome) -> CUresult {
    call(class, |state| {
        let gpu = state.current()?;
        state.health()?;
        body(state, gpu)
    })
}

/// The same for one that frees. It does so on a lost device too, so that leaks can be counted.
pub fn release(body: impl FnOnce(&mut State) -> bool) -> CUresult {
    call("free", |state| {
        state.current()?;
        if body(state) { state.health() } else { Err(state.misuse(CUDA_ERROR_INVALID_HANDLE)) }
    })
}

impl State {
    /// Counts a call that a right program never makes.
    pub fn misuse(&mut self, status: CUresult) -> CUresult {
        eprintln!("mock driver: {status:?}");
        self.numbers.add("misuses", 1);
        status
    }

    pub fn health(&self) -> Outcome {
        self.loss.map_or(Ok(()), Err)
    }

    fn current(&mut self) -> Outcome<usize> {
        let gpu = CONTEXTS.with_borrow(|gpus| gpus.last().copied());
        gpu.ok_or_else(|| self.misuse(CUDA_ERROR_INVALID_CONTEXT))
    }

    pub fn create(&mut self, gpu: usize, object: Object) -> usize {
        self.handles += 1;
        self.objects.insert(self.handles, (gpu, object));
        self.handles
    }

    pub fn object(&mut self, gpu: usize, handle: usize) -> Outcome<&mut Object> {
        if self.objects.get(&handle).is_none_or(|object| object.0 != gpu) {
            return Err(self.misuse(CUDA_ERROR_INVALID_HANDLE));
        }
        Ok(&mut self.objects.get_mut(&handle).expect("it was just found").1)
    }

    /// The bytes in use on a GPU, or in pinned memory.
    pub fn used(&self, gpu: Option<usize>) -> usize {
        self.allocations.values().filter(|each| each.gpu == gpu).map(|each| each.bytes).sum()
    }

    pub fn free_bytes(&self, gpu: usize) -> usize {
        (self.numbers.get("memory") as usize).saturating_sub(self.used(Some(gpu)))
    }

    /// New memory is full of NaNs.
    pub fn allocate(&mut self, gpu: Option<usize>, bytes: usize) -> Outcome<usize> {
        if gpu.is_some_and(|gpu| bytes > self.free_bytes(gpu)) {
            return Err(CUDA_ERROR_OUT_OF_MEMORY);
        }
        let mut storage = vec![u128::MAX; bytes.div_ceil(16)];
        let address = storage.as_mut_ptr().expose_provenance();
        self.allocations.insert(address, Allocation { gpu, bytes, _storage: storage });
        let (peak, used) = (if gpu.is_some() { "device peak" } else { "pinned peak" }, self.used(gpu));
        self.numbers.set(peak, self.numbers.get(peak).max(used as i64));
        Ok(address)
    }

    /// Takes the caller's own memory as pinned.
    pub fn register(&mut self, address: usize, bytes: usize) -> Outcome {
        let last_before_end = self.allocations.range(..address + bytes).next_back();
        if last_before_end.is_some_and(|(start, earlier)| start + earlier.bytes > address) {
            return Err(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
        }
        self.allocations.insert(address, Allocation { gpu: None, bytes, _storage: Vec::new() });
        Ok(())
    }

    /// The allocation that contains `address`, with its start.
    pub fn allocation_at(&self, address: usize) -> Option<(usize, &Allocation)> {
        let (&start, found) = self.allocations.range(..=address).next_back()?;
        (address < start + found.bytes).then_some((start, found))
    }

    /// The allocation that a GPU reaches at `address`.
    pub fn reach(&self, gpu: usize, address: usize) -> Option<std::ops::Range<usize>> {
        let (start, found) = self.allocation_at(address)?;
        found.gpu.is_none_or(|owner| owner == gpu).then_some(start..start + found.bytes)
    }
}

//! Operations on signals on a GPU. A call runs in tiles, so that the memory between its kernels stays bounded.

mod analysis;
mod feed;
mod filtering;
mod marking;
mod run;
mod synthesis;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use warpfft_kernels::ir::Kernel;
use warpfft_kernels::{MAX_LINES, Task, planner};

use super::{Gpu, LoadedSchedule};
use crate::Result;
use crate::call::Call;
use crate::cuda::{DeviceMemory, Function};
use crate::signal::{Constants, Filtering, FrameLayout, SignalData, Tile, Work};
use crate::threads::lock;
use run::{Memory, Run, Tiled};

/// The kernels of one way to do some work.
trait Route: Send + Sync {
    /// Queues a tile, or only counts its memory.
    fn enqueue(&self, run: &mut Run, tile: Tile) -> Result<()>;

    fn parts(&self) -> (Vec<&LoadedSchedule>, Vec<&Function>);

    /// The filtering whose gains it needs for every frequency, though its samples are real.
    fn unfolded(&self) -> Option<&Filtering> {
        None
    }
}

pub(crate) struct GpuSignal {
    gpu: &'static Gpu,
    /// A call holds it from start to end, since an average stays in the memory from tile to tile.
    state: Mutex<State>,
    held_bytes: AtomicUsize,
}

#[derive(Default)]
struct State {
    /// By [`analysis::Variant`]; other work has one.
    routes: [Option<Box<dyn Route>>; 4],
    latest: usize,
    code_bytes: usize,
    memory: Memory,
}

impl From<&'static Gpu> for GpuSignal {
    fn from(gpu: &'static Gpu) -> Self {
        Self { gpu, state: Mutex::default(), held_bytes: AtomicUsize::new(0) }
    }
}

impl GpuSignal {
    pub fn held_bytes(&self) -> usize {
        self.held_bytes.load(Relaxed)
    }

    /// The transforms of the latest call.
    pub fn recipe(&self) -> String {
        let state = lock(&self.state);
        let schedules = state.routes[state.latest].iter().flat_map(|route| route.parts().0);
        schedules.map(|loaded| loaded.schedule.to_string()).collect::<Vec<_>>().join("; then ")
    }

    /// Does what a first call on one channel would otherwise have to.
    pub fn prepare(&self, work: &Work, layout: &FrameLayout, constants: &Constants) -> Result<()> {
        self.with_route(work, layout, constants, 1, |_, _| Ok(()))
    }

    /// Queues channels whose data is on the GPU.
    pub fn enqueue(
        &self,
        work: &Work,
        layout: &FrameLayout,
        constants: &Constants,
        data: SignalData,
        channels: usize,
    ) -> Result<()> {
        let starts = [data.inputs[0], data.inputs[1], data.output].map(|start| start.addr() as u64);
        self.with_route(work, layout, constants, channels, |tiled, memory| {
            tiled.enqueue(&self.gpu.context.enter()?, memory, layout.all(channels), starts)
        })
    }

    /// Runs `call.items` channels in host memory, and waits.
    pub fn run_host(
        &self,
        work: &Work,
        layout: &FrameLayout,
        constants: &Constants,
        data: SignalData,
        call: Call,
    ) -> Result<()> {
        self.with_route(work, layout, constants, call.items, |tiled, memory| {
            let tiled = tiled.within(call.memory_budget / 2);
            self.gpu.stream(&feed::Channels::new(tiled, memory, data, call.items), call)
        })
    }

    fn with_route(
        &self,
        work: &Work,
        layout: &FrameLayout,
        constants: &Constants,
        channels: usize,
        run: impl FnOnce(Tiled, &mut Memory) -> Result<()>,
    ) -> Result<()> {
        let (gpu, State { routes, latest, code_bytes, memory }) = (self.gpu, &mut *lock(&self.state));
        let variant = if let Work::Analysis(analysis) = work {
            analysis::Variant::of(analysis, layout, channels)
        } else {
            Default::default()
        };
        *latest = variant.number();
        let route = match &mut routes[*latest] {
            Some(route) => route,
            empty => {
                let route = empty.insert(match work {
                    Work::Analysis(analysis) => Box::new(analysis::Spectra::new(gpu, analysis, variant)?),
                    Work::Synthesis(synthesis) => Box::new(synthesis::Inverse::new(gpu, synthesis)?),
                    Work::Filtering(filtering) => filtering::route(gpu, filtering)?,
                });
                let (schedules, functions) = route.parts();
                *code_bytes += schedules
                    .into_iter()
                    .map(LoadedSchedule::bytes)
                    .chain(functions.iter().map(|each| each.bytes))
                    .sum::<usize>();
                route
            }
        };
        let on_gpu: Arc<DeviceMemory> = constants.on_gpu(gpu, route.unfolded())?;
        let result = run(Tiled::new(gpu, &**route, layout, on_gpu.address()), memory);
        self.held_bytes.store(*code_bytes + memory.bytes(), Relaxed);
        result
    }
}

/// A task's kernels, for any count of items.
fn load(gpu: &'static Gpu, task: &Task) -> Result<LoadedSchedule> {
    let schedule = planner::plan(task, MAX_LINES, &gpu.limits);
    gpu.check_free(schedule.table_bytes() + schedule.scratch_bytes(1))?;
    LoadedSchedule::new(gpu, task.precision, schedule)
}

fn compile(gpu: &Gpu, kernel: &Kernel) -> Result<Function> {
    Function::compile(&gpu.context.enter()?, kernel)
}

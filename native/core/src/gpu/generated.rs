//! Transforms on our own kernels.

use std::sync::OnceLock;

use warpfft_kernels::planner::{self, Unsupported};
use warpfft_kernels::{Recipe, fft};

use super::{DeviceRows, Gpu, GpuTransform};
use crate::cuda::{Current, DeviceMemory, Function};
use crate::{Direction, Error, Result, Transform};

/// A recipe's kernel and table on a card.
pub struct LoadedRecipe {
    gpu: &'static Gpu,
    /// What was generated.
    pub recipe: Recipe,
    /// The compiled kernel.
    pub function: Function,
    table: DeviceMemory,
}

impl LoadedRecipe {
    /// Generates and compiles `recipe`.
    pub fn new(gpu: &'static Gpu, recipe: Recipe) -> Result<Self> {
        Self::with(gpu, recipe, Function::compile)
    }

    /// TUNING
    pub fn with(
        gpu: &'static Gpu,
        recipe: Recipe,
        compile: impl Fn(&Current, &warpfft_kernels::ir::Kernel) -> Result<Function>,
    ) -> Result<Self> {
        let program = fft::generate(&recipe);
        let current = gpu.context.enter()?;
        let function = compile(&current, &program.kernel)?;
        let factors = recipe.transform.precision.encode(&program.table);
        let table = DeviceMemory::new(&current, factors.len())?;
        gpu.write(&table, 0, &factors)?;
        Ok(Self { gpu, recipe, function, table })
    }

    /// Queues the transform of `rows`, which have this recipe's sizes, times `scale`.
    pub fn enqueue(&self, current: &Current, rows: DeviceRows, scale: f64) -> Result<()> {
        let Recipe { transform, direction, .. } = self.recipe;
        rows.slices(transform.row_bytes(direction), fft::MOST_ROWS).try_for_each(|rows| {
            let arguments = [
                rows.input,
                rows.output,
                self.table.address(),
                rows.count as u64,
                transform.precision.bits(scale),
            ];
            // SAFETY: these are the parameters that `fft::Program` lists, and the memory holds that many rows.
            unsafe {
                self.function.launch(
                    current,
                    &self.gpu.queue,
                    rows.count.div_ceil(self.recipe.rows),
                    arguments,
                )
            }
        })
    }
}

pub(crate) struct GeneratedTransform {
    gpu: &'static Gpu,
    transform: Transform,
    directions: [OnceLock<LoadedRecipe>; 2],
}

impl GeneratedTransform {
    pub fn new(gpu: &'static Gpu, transform: Transform, first: Direction) -> Result<Self> {
        let this = Self { gpu, transform, directions: Default::default() };
        this.loaded(first)?;
        Ok(this)
    }

    fn loaded(&self, direction: Direction) -> Result<&LoadedRecipe> {
        let slot = &self.directions[direction as usize];
        if let Some(loaded) = slot.get() {
            return Ok(loaded);
        }
        let recipe = planner::plan(self.transform, direction, &self.gpu.limits)
            .map_err(|cause| self.refusal(cause))?;
        let loaded = LoadedRecipe::new(self.gpu, recipe)?;
        Ok(slot.get_or_init(|| loaded))
    }

    fn refusal(&self, cause: Unsupported) -> Error {
        Error::Unsupported(format!(
            "{} has no kernel for {}: {cause}. The CPU and the cuFFT engine take every length.",
            self.gpu.device(),
            self.transform
        ))
    }
}

impl GpuTransform for GeneratedTransform {
    fn enqueue(&self, current: &Current, direction: Direction, rows: DeviceRows, scale: f64) -> Result<()> {
        self.loaded(direction)?.enqueue(current, rows, scale)
    }

    fn method(&self) -> String {
        let first = self.directions.iter().find_map(OnceLock::get);
        first.map(|loaded| loaded.recipe.to_string()).expect("`new` loads one direction")
    }
}

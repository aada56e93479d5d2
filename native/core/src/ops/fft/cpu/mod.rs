//! Transforms on the CPU: one axis after another, by our [SIMD kernels](simd) or else by RustFFT.

mod column_sweep;
mod lines;
mod real;
mod roots;
mod row_sweep;
mod rows;
mod rustfft_rows;
mod simd;
mod single_row;
mod sweep;
mod transform;
mod trigonometric;

use std::sync::Arc;

pub(super) use lines::Lines;
use single_row::SingleRow;
pub(crate) use transform::CpuTransform;
use warpfft_kernels::Problem;

use crate::Result;
use crate::plan::{Array, CpuExecutable, Executable, Layout, Part, Run, SingleItem};

/// Consecutive items in host memory. The two arrays are disjoint, or exactly the same elements.
#[derive(Clone, Copy)]
pub(crate) struct HostItems {
    pub input: *const u8,
    pub output: *mut u8,
    pub count: usize,
}

// SAFETY: only unsafe functions follow the pointers, and threads that share the items write different elements.
unsafe impl Send for HostItems {}
// SAFETY: as above.
unsafe impl Sync for HostItems {}

impl HostItems {
    /// The items of `part`, within the input and the output of a whole call.
    pub fn of_part(problem: &Problem, arrays: &[Array], part: Part) -> Self {
        let end = part.first_item + part.items;
        Self { input: arrays[0].start, output: arrays[1].start, count: end }.slice(
            problem,
            part.first_item,
            part.items,
        )
    }

    /// At most `max_count` of the items, from index `first` on.
    fn slice(self, problem: &Problem, first: usize, max_count: usize) -> Self {
        let distances = problem.distance_bytes();
        Self {
            input: self.input.wrapping_add(first * distances.input),
            output: self.output.wrapping_add(first * distances.output),
            count: max_count.min(self.count - first),
        }
    }
}

/// A transform that is shared through the cache, with one plan's scale.
pub(super) struct CpuFft {
    transform: Arc<CpuTransform>,
    scale: f64,
    single_row: Option<Arc<dyn SingleItem>>,
}

impl CpuFft {
    pub fn new(problem: &Problem, scale: f64, layout: &Layout) -> Result<Self> {
        let transform = CpuTransform::load(problem)?;
        // With a layout, the length of an array does not tell how many items a call has.
        let single_row = SingleRow::new(&transform, scale).filter(|_| !layout.is_strided);
        let single_row = single_row.map(|row| Arc::new(row) as Arc<dyn SingleItem>);
        Ok(Self { transform, scale, single_row })
    }
}

impl Executable for CpuFft {
    fn recipe(&self) -> String {
        self.transform.recipe()
    }

    fn held_bytes(&self) -> usize {
        self.transform.table_bytes
    }

    fn scratch_bytes(&self, run: &Run, part: Part) -> Result<usize> {
        Ok(self.transform.scratch_bytes(part.items, run.context.threads))
    }
}

impl CpuExecutable for CpuFft {
    unsafe fn run(&self, run: &Run, arrays: &[Array], part: Part) -> Result<()> {
        let items = HostItems::of_part(&self.transform.problem, arrays, part);
        // SAFETY: passed on from the caller.
        unsafe { self.transform.run(items, self.scale, run.context) }
    }

    fn single_item(&self) -> Option<&Arc<dyn SingleItem>> {
        self.single_row.as_ref()
    }
}

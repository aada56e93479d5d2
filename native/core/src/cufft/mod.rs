//! The opt-in cuFFT engine, in our conventions. cuFFT does not scale, its real inverse destroys its input and
//! reads the imaginary parts at zero and Nyquist, so small kernels of ours run beside it where that matters.

mod api;
mod handle;

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use warpfft_kernels::elementwise::{self, MOST_ELEMENTS, THREADS};

use crate::cuda::{Current, DeviceMemory, Function};
use crate::gpu::{DeviceRows, Gpu, GpuTransform};
use crate::{Direction, Domain, Result, Transform};
use api::Library;
use handle::Handle;

/// Enough for a full chunk and a last one in each direction.
const KEPT_HANDLES: usize = 4;

/// Whether cuFFT is in the process, in words.
pub(crate) fn state() -> &'static str {
    Library::loaded().map_or("not loaded. Only the cuFFT engine needs it.", |library| &library.name)
}

pub(crate) struct CuFftTransform {
    gpu: &'static Gpu,
    library: &'static Library,
    transform: Transform,
    scale: Function,
    /// Only for real samples.
    clean_bins: Option<Function>,
    /// Used by work on the card's one queue, so the lock is needed only while that work is added.
    reused: Mutex<Reused>,
}

#[derive(Default)]
struct Reused {
    /// The newest first.
    handles: VecDeque<Handle>,
    work: Option<DeviceMemory>,
    bins: Option<DeviceMemory>,
}

impl CuFftTransform {
    pub fn new(gpu: &'static Gpu, transform: Transform) -> Result<Self> {
        let library = Library::load()?;
        let current = gpu.context.enter()?;
        let scale = Function::compile(&current, &elementwise::scale(transform.precision))?;
        let is_real = transform.domain == Domain::Real;
        let clean_bins =
            is_real.then(|| Function::compile(&current, &elementwise::clean_bins(transform))).transpose()?;
        Ok(Self { gpu, library, transform, scale, clean_bins, reused: Mutex::default() })
    }

    /// Runs an elementwise kernel on rows of `row_bytes` in both arrays.
    fn each_element(
        &self,
        current: &Current,
        function: &Function,
        rows: DeviceRows,
        (row_bytes, element_bytes): (usize, usize),
        factor: f64,
    ) -> Result<()> {
        let row_elements = row_bytes / element_bytes;
        rows.slices((row_bytes, row_bytes), MOST_ELEMENTS / row_elements).try_for_each(|rows| {
            let elements = rows.count * row_elements;
            let arguments = [rows.input, rows.output, elements as u64, self.transform.precision.bits(factor)];
            // SAFETY: these are the parameters that `elementwise` lists, and the memory holds that many rows.
            unsafe { function.launch(current, &self.gpu.queue, elements.div_ceil(THREADS), arguments) }
        })
    }
}

impl GpuTransform for CuFftTransform {
    fn enqueue(&self, current: &Current, direction: Direction, rows: DeviceRows, scale: f64) -> Result<()> {
        let Transform { precision, length, .. } = self.transform;
        let (input_row, output_row) = self.transform.row_bytes(direction);
        let mut reused = self.reused.lock().unwrap_or_else(PoisonError::into_inner);
        let Reused { handles, work, bins } = &mut *reused;

        let kind = handle::kind(self.transform, direction);
        let known = handles.iter().position(|handle| (handle.kind, handle.rows) == (kind, rows.count));
        if known.is_none() {
            handles.truncate(KEPT_HANDLES - 1);
            handles.push_front(Handle::new(
                self.library,
                current,
                &self.gpu.queue,
                kind,
                length,
                rows.count,
            )?);
        }
        let handle = &handles[known.unwrap_or(0)];
        let work = DeviceMemory::at_least(current, work, handle.work_bytes)?;

        if let (Some(clean_bins), Direction::Inverse) = (&self.clean_bins, direction) {
            let copy = DeviceMemory::at_least(current, bins, rows.count * input_row)?.address();
            let sizes = (input_row, precision.complex_bytes());
            self.each_element(current, clean_bins, DeviceRows { output: copy, ..rows }, sizes, scale)?;
            return handle.enqueue(current, direction, DeviceRows { input: copy, ..rows }, work);
        }
        handle.enqueue(current, direction, rows, work)?;
        if scale != 1.0 {
            let sizes = (output_row, precision.real_bytes());
            self.each_element(current, &self.scale, DeviceRows { input: rows.output, ..rows }, sizes, scale)?;
        }
        Ok(())
    }

    fn method(&self) -> String {
        self.library.name.clone()
    }
}

//! The CPU engine: RustFFT's vectorised transforms, with rows spread over threads.

mod rows;

use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use warpfft_kernels::factors;

use crate::buffer::HostMemory;
use crate::{Direction, HostRows, Precision, Result, Transform};
use rows::RowTransform;

/// A thread takes at least this much output at a time, so that handing it over costs little.
const TASK_BYTES: usize = 128 << 10;

pub(crate) struct CpuTransform {
    transform: Transform,
    directions: [OnceLock<Prepared>; 2],
}

struct Prepared {
    rows: Box<dyn RowTransform>,
    /// Scratch space that no thread is using.
    idle: Mutex<Vec<HostMemory>>,
}

/// An upper estimate of the memory that planning one direction takes. A length with a large prime factor
/// may run as a convolution of up to four times its size.
pub(crate) fn planning_bytes(transform: Transform) -> usize {
    let copies = if factors::rough_part(transform.length) == 1 { 3 } else { 12 };
    copies * transform.points() * transform.precision.complex_bytes()
}

impl CpuTransform {
    pub fn new(transform: Transform, first: Direction) -> Result<Self> {
        let this = Self { transform, directions: Default::default() };
        this.prepared(first)?;
        Ok(this)
    }

    pub fn run(&self, direction: Direction, rows: HostRows, scale: f64) -> Result<()> {
        let prepared = self.prepared(direction)?;
        let (input_row, output_row) = self.transform.row_bytes(direction);
        let task_rows = TASK_BYTES.div_ceil(output_row);
        let (input_step, output_step) = (task_rows * input_row, task_rows * output_row);
        let task = |rows| prepared.run(rows, scale);
        match rows {
            HostRows::Apart(input, output) if output.len() > output_step => (input.par_chunks(input_step))
                .zip(output.par_chunks_mut(output_step))
                .try_for_each(|(input, output)| task(HostRows::Apart(input, output))),
            HostRows::InPlace(data) if data.len() > output_step => {
                data.par_chunks_mut(output_step).try_for_each(|data| task(HostRows::InPlace(data)))
            }
            one_task => task(one_task),
        }
    }

    fn prepared(&self, direction: Direction) -> Result<&Prepared> {
        let slot = &self.directions[direction as usize];
        if slot.get().is_none() {
            // RustFFT ends the process when an allocation fails, so find out first. Untouched pages cost nothing.
            std::hint::black_box(HostMemory::new(planning_bytes(self.transform))?);
        }
        Ok(slot.get_or_init(|| Prepared {
            rows: match self.transform.precision {
                Precision::Single => rows::plan::<f32>(self.transform, direction),
                Precision::Double => rows::plan::<f64>(self.transform, direction),
            },
            idle: Mutex::default(),
        }))
    }
}

impl Prepared {
    fn run(&self, rows: HostRows, scale: f64) -> Result<()> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let bytes = self.rows.scratch_bytes();
        let mut scratch = reused.map_or_else(|| HostMemory::new(bytes), Ok)?;
        self.rows.run(rows, &mut scratch.bytes()[..bytes], scale);
        idle().push(scratch);
        Ok(())
    }
}

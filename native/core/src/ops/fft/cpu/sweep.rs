//! The transform of every line along one axis, shared among threads.

use std::sync::Arc;

use warpfft_kernels::{Precision, Sweep};

use super::HostItems;
use super::column_sweep::ColumnSweep;
use super::row_sweep::RowSweep;
use super::rows::RowTransform;
use super::simd::Real;
use crate::Result;
use crate::plan::RunContext;

pub(super) trait CpuSweep: Send + Sync {
    /// Names the algorithm, for people to read.
    fn recipe(&self) -> String;

    /// The transform of contiguous rows that the sweep uses, if any.
    fn rows(&self) -> Option<&Arc<dyn RowTransform>> {
        None
    }

    /// Transforms `items`, whose two arrays are the sweep's source and destination.
    ///
    /// # Safety
    /// The memory holds the items, and no other thread uses their destination.
    unsafe fn run(&self, items: HostItems, scale: f64, context: RunContext) -> Result<()>;
}

pub(super) fn plan(sweep: &Sweep) -> Box<dyn CpuSweep> {
    fn in_precision<T: Real>(sweep: &Sweep) -> Box<dyn CpuSweep> {
        match ColumnSweep::<T>::new(sweep) {
            Some(columns) => Box::new(columns),
            None => Box::new(RowSweep::new::<T>(sweep)),
        }
    }

    match sweep.line.precision {
        Precision::Single => in_precision::<f32>(sweep),
        Precision::Double => in_precision::<f64>(sweep),
    }
}

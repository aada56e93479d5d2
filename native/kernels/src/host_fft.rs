//! RustFFT's plans, for the tables of GPU kernels and for the CPU engine. Every crate that named its generic planners
//! would get a copy of all its algorithms, so only this file does.

use std::sync::Arc;

use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftDirection, FftNum, FftPlanner, FftPlannerScalar, FftPlannerSse};

use crate::Direction;

/// f32 or f64.
pub trait HostFft: FftNum {
    /// Plans an unscaled complex transform, with the processor's best instructions or, unless `allows_avx`, at most
    /// SSE.
    fn plan(length: usize, direction: Direction, allows_avx: bool) -> Arc<dyn Fft<Self>>;
}

impl HostFft for f32 {
    #[inline(never)]
    fn plan(length: usize, direction: Direction, allows_avx: bool) -> Arc<dyn Fft<Self>> {
        plan(length, direction, allows_avx)
    }
}

impl HostFft for f64 {
    #[inline(never)]
    fn plan(length: usize, direction: Direction, allows_avx: bool) -> Arc<dyn Fft<Self>> {
        plan(length, direction, allows_avx)
    }
}

/// Replaces `values` with their forward transform.
pub(crate) fn transform(values: &mut [Complex64]) {
    f64::plan(values.len(), Direction::Forward, true).process(values);
}

fn plan<T: FftNum>(length: usize, direction: Direction, allows_avx: bool) -> Arc<dyn Fft<T>> {
    let direction =
        if direction == Direction::Forward { FftDirection::Forward } else { FftDirection::Inverse };
    if allows_avx {
        FftPlanner::new().plan_fft(length, direction)
    } else if let Ok(mut planner) = FftPlannerSse::new() {
        planner.plan_fft(length, direction)
    } else {
        FftPlannerScalar::new().plan_fft(length, direction)
    }
}

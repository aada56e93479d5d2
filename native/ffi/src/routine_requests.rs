//! Wavelets and linear systems as a C caller describes them.

use interoptopus::ffi_type;
use warpfft_core::routine::{self, Action, Edge, Rule, Shrinkage};
use warpfft_core::{Direction, Precision, Result, Settings};

use crate::pointers::slice;
use crate::requests::{choose, settings};

/// What every plan for wavelets or systems is told.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RoutineOptions {
    /// As in a Request.
    pub memory_budget: u64,
    /// 0: single; 1: double.
    pub precision: u32,
    /// A GPU's number, WARPFFT_DEVICE_CPU or WARPFFT_DEVICE_AUTO.
    pub device: i32,
    /// As in a Request.
    pub threads: u32,
    /// As in a Request.
    pub expected_calls: u32,
    /// 1 for a plan that shares its kernels and scratch with the cache of warpfft_transform.
    pub is_cached: u32,
}

/// The decomposition of a line or an image.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WaveletRequest {
    /// Four filters, as warpfft_wavelet_filters gives them. They are read during the call only.
    pub filters: *const f64,
    /// The taps in each.
    pub taps: u64,
    /// An image's rows.
    pub rows: u64,
    /// The samples in a line or a row.
    pub columns: u64,
    /// 0: a line; 1: an image.
    pub is_image: u32,
    /// 0: symmetric; 1: zero; 2: constant; 3: reflect; 4: periodic; 5: smooth; 6: antisymmetric; 7: antireflect;
    /// 8: periodization.
    pub mode: u32,
    /// The count of levels, or -1 for the most that are useful.
    pub levels: i32,
}

/// What one call of such a plan does.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RoutineAction {
    /// That of a fixed rule.
    pub threshold: f64,
    /// 0: decompose; 1: reconstruct; 2: threshold; 3: denoise; 4: solve; 5: solve, where each row's right-hand
    /// sides follow it in the input.
    pub operation: u32,
    /// 0: BayesShrink; 1: the universal threshold; 2: a fixed one.
    pub rule: u32,
    /// 0: soft; 1: hard.
    pub is_hard: u32,
}

impl RoutineOptions {
    pub fn read(&self) -> Result<(Precision, Settings)> {
        let precision = choose("precision", self.precision, &[Precision::Single, Precision::Double])?;
        Ok((
            precision,
            settings(self.device, self.memory_budget, [self.threads, self.expected_calls, self.is_cached])?,
        ))
    }
}

impl WaveletRequest {
    /// # Safety
    /// The filters are null or as long as the request says, and outlive the result.
    pub unsafe fn read<'a>(&self) -> Result<routine::WaveletRequest<'a>> {
        Ok(routine::WaveletRequest {
            // SAFETY: passed on from the caller.
            filters: unsafe { slice(self.filters, (self.taps as usize).saturating_mul(4)) }?,
            edge: choose("wavelet's mode", self.mode, &Edge::ALL)?,
            rows: choose("rank", self.is_image, &[None, Some(self.rows as usize)])?,
            columns: self.columns as usize,
            levels: usize::try_from(self.levels).ok(),
        })
    }
}

impl RoutineAction {
    pub fn read(&self) -> Result<Action> {
        let rule = choose(
            "threshold's rule",
            self.rule,
            &[Rule::Bayes, Rule::Universal, Rule::Fixed(self.threshold)],
        )?;
        let shrinkage =
            Shrinkage { rule, is_hard: choose("threshold's mode", self.is_hard, &[false, true])? };
        let [forward, inverse] = [Direction::Forward, Direction::Inverse].map(Action::Transform);
        let [apart, augmented] = [false, true].map(|is_augmented| Action::Solve { is_augmented });
        choose(
            "operation",
            self.operation,
            &[forward, inverse, Action::Shrink(shrinkage), Action::Denoise(shrinkage), apart, augmented],
        )
    }
}

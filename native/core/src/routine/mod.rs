//! Wavelet transforms and linear solves. Both run a [`Job`] on items that lie end to end, and share one kind of plan.

mod catalogue;
mod job;
mod plan;
mod workshop;

pub use catalogue::{wavelet_filters, wavelet_names};
pub(crate) use job::Job;
pub use job::{Action, WaveletRequest};
pub(crate) use plan::{CONDITIONS, STATUSES};
pub use plan::{RoutineData, RoutinePlan};
pub use warpfft_kernels::wavelet::{Edge, Rule, Shrinkage};
pub(crate) use workshop::Workshop;

//! Devices, memory and plans. A [`Problem`] is validated once; a [`Plan`] picks the engine that runs it.

mod buffer;
pub mod cache;
mod cpu;
pub mod cuda;
mod cufft;
mod device;
mod error;
mod executor;
pub mod gpu;
mod host;
mod plan;
mod problem;
mod report;
mod timer;

pub use buffer::{Buffer, PinnedBuffer};
pub use device::{Device, cpu_name, cpu_threads};
pub use error::{Error, Result};
pub use host::HostRows;
pub use plan::Plan;
pub use problem::{Engine, MAXIMUM_LENGTH, Norm, Problem, next_fast_length};
pub use report::report;
pub use timer::Timer;
pub use warpfft_kernels::{Direction, Domain, Precision, Transform};

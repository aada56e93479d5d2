//! Devices, memory and plans. A [`Request`] is validated once into a [`Problem`], and a [`Plan`] picks the
//! engine that runs it.

mod buffer;
pub mod cache;
mod call;
mod cpu;
pub mod cuda;
mod cufft;
mod device;
mod error;
mod executor;
pub mod gpu;
mod host_memory;
mod items;
mod pinned;
mod placement;
mod plan;
mod problem;
mod queue;
mod report;
mod request;
pub mod routine;
mod shape;
pub mod signal;
mod threads;
pub mod user;

pub use buffer::Buffer;
pub use call::Watch;
pub use device::{Device, cpu_name};
pub use error::{Error, Result};
pub use items::DeviceItems;
pub use pinned::PinnedBuffer;
pub use placement::Settings;
pub use plan::{Description, Plan};
pub use problem::{Amount, Problem};
pub use queue::{Mark, Queue};
pub use report::report;
pub use request::{Effort, Engine, Family, Norm, Request};
pub use shape::{AxisChoice, Layout, MAXIMUM_LENGTH, MAXIMUM_RANK, Shape, Short, next_fast_length};
pub use threads::cpu_threads;
pub use warpfft_kernels::{Direction, Domain, Precision, Reading, Variant, Wave};

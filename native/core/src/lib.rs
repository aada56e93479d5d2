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
mod report;
mod request;
pub mod routine;
mod shape;
pub mod signal;
mod stream;
mod threads;
pub mod user;

pub use buffer::Buffer;
pub use call::ProgressState;
pub use device::{Device, cpu_name};
pub use error::{Error, Result};
pub use items::DeviceItems;
pub use pinned::PinnedBuffer;
pub use placement::Settings;
pub use plan::{Description, Plan};
pub use problem::{Amount, Problem};
pub use report::report;
pub use request::{Effort, Engine, Family, Norm, Request};
pub use shape::{AxisChoice, Layout, MAX_LENGTH, MAX_RANK, Shape, Short, next_fast_length};
pub use stream::{DeviceEvent, DeviceStream};
pub use threads::cpu_threads;
pub use warpfft_kernels::{BinFormat, Direction, Domain, Precision, TrigKind, Variant};

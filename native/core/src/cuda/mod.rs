//! The CUDA driver, as owned objects and typed errors.

mod api;
mod compiler;
mod context;
mod driver;
mod function;
pub(crate) mod library;
mod memory;
mod module;
mod moves;
mod properties;
mod stream;

pub use context::{Context, Current};
pub use driver::{Driver, version_text};
pub use function::Function;
pub use memory::{DeviceMemory, PinnedMemory};
pub(crate) use module::{CudaModule, Entry};
pub use properties::GpuProperties;
pub use stream::{Event, Stream};

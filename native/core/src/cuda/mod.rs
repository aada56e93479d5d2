//! The CUDA driver, as owned objects and typed errors.

mod api;
mod card;
mod compiler;
mod context;
mod driver;
mod function;
mod image;
pub(crate) mod library;
mod memory;
mod moves;
mod stream;

pub use card::Card;
pub use context::{Context, Current};
pub use driver::{Driver, version_text};
pub use function::Function;
pub(crate) use image::{Entry, Image};
pub use memory::{DeviceMemory, PinnedMemory};
pub use stream::{Event, Stream};

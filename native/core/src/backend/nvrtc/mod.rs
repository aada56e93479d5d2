//! Users' own kernels before they are loaded: compiling CUDA C++ to PTX with NVRTC, and reading PTX and cubins.

mod api;
mod code;
mod compile;
mod cubin;
mod link;
pub(crate) mod ptx;

pub(crate) use api::state;
pub use code::{Code, Parameter, ParameterKind};
pub(crate) use code::{Entry, without_white_space};
pub use compile::{Compilation, Source};

//! Users' own kernels: CUDA C++ to PTX by NVRTC, and PTX or a cubin to launches by the driver alone.

mod code;
mod compile;
mod cubin;
mod link;
mod module;
mod nvrtc;
mod ptx;

pub use code::{Code, Parameter, ParameterKind};
pub use compile::{Compilation, Source};
pub use module::{LaunchShape, Module};
pub(crate) use nvrtc::state as compiler_state;

//! The library's core, in four layers. Each imports only from those below it.
//!
//! | Module | Job |
//! |---|---|
//! | [`ops`] | What can be computed: one folder for each kind of operation |
//! | [`plan`] | The one [`Plan`](plan::Plan) that runs any operation, on any device and any memory |
//! | [`device`] | What a caller holds: devices, buffers, streams, events and their own modules |
//! | [`backend`] | The CUDA driver, the CPU's threads, cuFFT, NVRTC and the cache |

pub mod backend;
pub mod device;
mod error;
pub mod ops;
pub mod plan;

pub use error::{Error, Result};

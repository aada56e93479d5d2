//! NVIDIA's cuFFT, which is loaded only for the engine that asks for it.

mod api;
mod handle;

pub(crate) use api::Library;
pub(crate) use handle::{Handle, transform_type, unsupported};

/// Says whether cuFFT is loaded, for the diagnostics report.
pub(crate) fn state() -> &'static str {
    Library::loaded().map_or("not loaded. Only the cuFFT engine needs it.", |library| &library.name)
}

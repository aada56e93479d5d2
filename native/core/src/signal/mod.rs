//! Operations on signals: spectra of frames, their inverse, and filters. A [`SignalRequest`] is validated once into
//! the [`Work`] that engines prepare, the [`FrameLayout`] of a channel through it, and its constants.

mod constants;
mod filtering;
mod footprint;
mod frame_layout;
mod machine;
mod plan;
mod problem;
mod request;
mod spectral;
mod window;

pub(crate) use constants::Constants;
pub(crate) use filtering::Filtering;
pub(crate) use footprint::{Footprint, Reach};
pub(crate) use frame_layout::{FrameLayout, Tile};
pub(crate) use machine::Machine;
pub use plan::{SignalData, SignalPlan, SignalSizes};
pub(crate) use problem::Work;
pub use request::{Convolution, Estimate, Mode, Scaling, SignalOperation, SignalRequest, Spectral};
pub(crate) use spectral::{Analysis, Average, Synthesis};
pub use window::{Window, WindowShape};

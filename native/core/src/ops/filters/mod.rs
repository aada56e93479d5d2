//! Filter design, and IIR filtering. Each output of an IIR filter needs the one before it, so these run on the CPU
//! only, with no plan.

mod band;
mod design;
mod iir;
mod section;

pub use band::{Band, BandKind};
pub use design::{MAX_ORDER, butterworth, fir, notch};
pub use iir::{Channels, Sample, filter, filter_zero_phase};
pub use section::{Section, SectionState};

//! From a task to PTX text, with no GPU in sight: [`Task`] and [`Limits`] -> [`planner`] -> [`Schedule`], a
//! [`Recipe`] for each [`Pass`] through memory -> [`fft::generate`] -> [`ir`] -> [`ptx`].

#![forbid(unsafe_code)]

pub mod elementwise;
pub mod factors;
pub mod fft;
mod fusion;
pub mod ir;
mod limits;
mod operation;
mod pass;
pub mod planner;
pub mod ptx;
mod recipe;
pub mod roots;
pub mod routine;
mod schedule;
pub mod signal;
pub mod solve;
mod task;
#[cfg(test)]
mod testing;
mod transform;
mod view;
pub mod wavelet;

pub use fusion::{BinFormat, Detrending, Filter, Frames, Framing, Fusion, headroom};
pub use limits::Limits;
pub use operation::{Job, Operation, TrigKind, Trigonometric, Variant};
pub use pass::Pass;
pub use recipe::Recipe;
pub use schedule::{Launch, MAX_LINES, MAX_STREAMS, Schedule, Step};
pub use task::{Array, Axis, Sweep, Task};
pub use transform::{Direction, Domain, Precision, Transform};
pub use view::{Extent, View};

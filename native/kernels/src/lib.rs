//! Plans GPU transforms and generates their PTX text. Nothing here needs a GPU.
//!
//! The [`planner`] turns a [`Problem`] and a GPU's [`Limits`] into a [`Schedule`], which has a [`KernelPlan`] for each
//! kernel. [`fft::generate`] builds such a kernel in the [`ir`], and [`ptx`] prints it.
//! A problem's [`Fusion`] adds expressions from a [`graph`] to those kernels. [`pipeline`], [`signal`], [`mel`],
//! [`wavelet`] and [`solve`] have the kernels that are not FFTs. For the CPU, [`rust`] prints arithmetic in the IR as
//! source code, and [`simd`] prints the butterflies.
//!
//! | Term | Meaning |
//! |---|---|
//! | item | One array of a batch |
//! | line | One 1-D sequence that is transformed, such as a row or a column of an item |
//! | sweep | The transform of every line along one axis |
//! | pass | The part of a sweep that a block does between reading a line and writing it. Most kernels are one pass |
//! | plane | The part of an item that spans several axes, and that a block holds while it does a pass along each |
//! | recipe | The radices and the threads with which a block does a pass |
//! | group | Consecutive sweeps that are planned together, because they may share a kernel |
//! | chain | The passes of a sweep, or the kernels of a group, in order |
//! | stage | One radix step of the Stockham FFT within a pass |
//! | slice | The part of a batch that runs through all the passes together |
//! | point | One complex value of an FFT. A point of a packed real line holds two samples |
//! | prologue, epilogue | An expression that a transform's kernel computes as it loads, or as it stores |
//! | guard | The predicate on a load or a store |

#![forbid(unsafe_code)]

pub mod elementwise;
pub mod factors;
pub mod fft;
mod fusion;
pub mod graph;
mod host_fft;
mod in_out;
pub mod ir;
mod kernel_plan;
mod kind;
pub mod launcher;
mod limits;
mod line_expression;
pub mod mel;
mod pass;
pub mod pipeline;
pub mod planner;
mod problem;
pub mod ptx;
mod recipe;
pub mod roots;
pub mod rust;
mod schedule;
pub mod signal;
pub mod simd;
pub mod solve;
#[cfg(test)]
mod testing;
mod transform;
mod view;
pub mod wavelet;

pub use fusion::{Frames, Framing, FusedArguments, Fusion, SecondTransform};
pub use host_fft::HostFft;
pub use in_out::InOut;
pub use kernel_plan::KernelPlan;
pub use kind::{LineTransform, TransformKind, TrigKind, Trigonometric, Variant};
pub use limits::Limits;
pub use line_expression::LineExpression;
use pass::Pass;
pub use problem::{Array, ArrayView, Axis, Problem, Sweep};
use recipe::Recipe;
pub use schedule::{ArrayOffset, Launch, MAX_LINES, MAX_STREAMS, Schedule};
pub use transform::{Direction, Domain, Precision, Transform};
pub use view::{Extent, View};

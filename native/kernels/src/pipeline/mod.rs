//! Turns a [`Graph`](crate::graph::Graph) of array operations into kernels.
//!
//! A [`Program`] cuts the graph into steps. Each is a transform, or a map kernel in which one thread computes one
//! element from inlined nodes. For a GPU, the nodes around each transform are fused into that transform's kernels, and
//! all the steps for an item share one kernel where a block can hold it. The CPU and a GPU run a program each through
//! its own [`Engine`].

mod engine;
mod fusing;
mod gpu_map;
mod inlining;
mod map;
mod program;
mod scratch;
#[cfg(test)]
mod tests;
mod transforms;
mod whole_item;

pub use engine::{Engine, Memory};
pub use inlining::Scope;
pub use map::MapKernel;
pub use program::{ConstantUse, Output, Program};
pub use transforms::TransformStep;

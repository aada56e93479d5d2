//! Turns a graph of array operations into kernels and transforms.
//!
//! A [`Graph`] has a small set of primitive nodes, in which the composite operations are written. A [`Program`] cuts
//! the graph into steps. Each is a transform, or a kernel in which one thread computes one element from inlined nodes.
//! The CPU and a GPU run the same kernels, each through its own [`Engine`].

mod composite;
mod element;
mod engine;
mod function;
mod generator;
mod graph;
mod inlining;
mod pointwise;
mod program;
#[cfg(test)]
mod tests;

pub use composite::Reduction;
pub use element::ElementType;
pub use engine::{Engine, Memory};
pub use function::{Call, FUNCTIONS, Function};
pub use generator::{MAX_ARGUMENTS, THREADS};
pub use graph::{Graph, Input, NodeId, PadMode, TransformNode};
pub use pointwise::{Binary, Unary};
pub use program::{ConstantUse, MapKernel, Output, Program, TransformStep};

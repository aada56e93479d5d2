//! What the tests need in place of a GPU.

pub mod definition;
pub mod gpus;
pub mod interpreter;
mod memory;
pub mod ptxas;
pub mod reference;
pub mod routine;
pub mod trial;

//! What the tests need in place of a GPU.

pub mod accuracy;
pub mod definition;
pub mod gpus;
pub mod interpreter;
pub mod launcher;
mod memory;
pub mod ptxas;
pub mod reference;

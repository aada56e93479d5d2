//! From a transform to PTX text, with no GPU in sight:
//! [`Transform`] and [`Limits`] -> [`planner`] -> [`Recipe`] -> [`fft::generate`] -> [`ir`] -> [`ptx`].

#![forbid(unsafe_code)]

pub mod elementwise;
pub mod factors;
pub mod fft;
pub mod ir;
mod limits;
pub mod planner;
pub mod ptx;
mod recipe;
mod roots;
#[cfg(test)]
mod testing;
mod transform;

pub use limits::Limits;
pub use recipe::{Exchange, Recipe};
pub use transform::{Direction, Domain, Precision, Transform};

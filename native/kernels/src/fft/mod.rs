//! Turns a [`Step`] into a kernel: a load step, the transform of a line, a store step.
//!
//! The load step is a [`Source`] and the store step a [`Sink`]. Each is built in layers from memory inwards,
//! and a layer only maps positions and multiplies values.

mod bin_format;
mod block;
mod butterfly;
mod chirp;
pub(crate) mod complex;
mod filter;
mod frames;
pub(crate) mod hermitian;
pub(crate) mod index;
mod line;
mod line_buffer;
mod load;
pub(crate) mod memory;
mod non_finite;
mod packed;
mod prefetch;
mod rader;
mod stages;
mod store;
mod sums;
mod table;
#[cfg(test)]
mod tests;
mod trigonometric;
mod twiddles;
mod window;

pub(crate) use butterfly::operations as butterfly_operations;
pub(crate) use chirp::Chirp;
use rustfft::num_complex::Complex64;
pub(crate) use twiddles::is_tabulated;

use crate::Step;
use crate::ir::{Kernel, Predicate};
use block::Block;
use complex::Complex;
use index::Index;

/// A step's kernel and the constants it reads.
///
/// Its parameters are the source, the destination and the table; then the `lines`, `items` and `lookahead` of
/// a [`crate::Launch`] (u32); then the factor on the task's output. A fused pass then has those of [`crate::Frames`].
/// Both arrays are aligned as complex numbers, unless they are clipped.
pub struct Program {
    /// The code.
    pub kernel: Kernel,
    /// The constants, to be rounded to the kernel's precision.
    pub table: Vec<Complex64>,
}

/// Gives the value at a position where the guard is set, and zero elsewhere. A real value has a constant
/// imaginary part of zero.
type Source = Box<dyn Fn(&mut Block, Index, Predicate) -> Complex>;

/// Takes the points of a line. One for real values ignores the imaginary parts.
type Sink = Box<dyn Fn(&mut Block, Point)>;

/// A value in a thread's registers, and where it belongs.
#[derive(Clone, Copy)]
struct Point {
    position: Index,
    value: Complex,
    /// Off in threads that only repeat another's work.
    guard: Predicate,
}

/// The program that carries out `step`.
pub fn generate(step: &Step) -> Program {
    let mut block = Block::new(step);
    let source = load::source(&mut block);
    let points = line::transform(&mut block, source);
    if step.pass.fusion.zeroes_non_finite {
        non_finite::report(&mut block);
    }
    store::store(&mut block, points);
    Program { kernel: block.code.finish(step.pass.name()), table: block.table.values }
}

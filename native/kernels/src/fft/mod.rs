//! Generates the kernel of a [`KernelPlan`]. Each of its passes is a load step, the FFT of a line, and a store step.
//!
//! The load step is a `Source` and the store step a `Sink`. Each is built in layers from memory inwards, and a
//! layer only maps positions and multiplies values. Throughout, w(N, k) is the twiddle factor exp(-2 pi i k / N).

mod bands;
mod block;
pub(crate) mod butterfly;
mod chirp;
pub(crate) mod complex;
mod expressions;
mod frames;
pub(crate) mod hermitian;
pub(crate) mod index;
mod kernel;
mod line;
mod line_buffer;
mod line_sum;
mod load;
pub(crate) mod memory;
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

pub(crate) use butterfly::operations as butterfly_operations;
pub(crate) use chirp::Chirp;
pub(crate) use expressions::Declared;
pub(crate) use kernel::{KernelState, PassParameters, builder};
pub use kernel::{Program, generate};
pub(crate) use twiddles::is_tabulated;

use crate::ir::{Builder, Predicate};
use block::Block;
use complex::Complex;
use index::Index;

/// Emits the load of the value at a position, which is zero where the guard is false. A real value has a constant
/// imaginary part of zero.
type Source = Box<dyn Fn(&mut Block, Index, Predicate) -> Complex>;

/// Emits the store of one point of a line. A sink for real values ignores the imaginary parts.
type Sink = Box<dyn Fn(&mut Block, Point)>;

/// A value in a thread's registers, and its position in the line.
#[derive(Clone, Copy)]
struct Point {
    position: Index,
    value: Complex,
    /// The predicate on the point's store. It is false in threads that only repeat another's work.
    guard: Predicate,
}

impl Point {
    /// The two real samples of a point that `is_pair`, or else the point itself.
    fn elements(self, code: &mut Builder, is_pair: bool) -> Vec<Self> {
        if !is_pair {
            return vec![self];
        }
        let even = self.position.times(code, 2);
        vec![
            Self { position: even, ..self },
            Self { position: even.plus(1), value: self.value.swap(), ..self },
        ]
    }
}

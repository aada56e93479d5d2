//! The butterflies, which the build script prints with [`warpfft_kernels::simd`].

#![expect(clippy::approx_constant, reason = "the generated code spells out its constants")]

use crate::backend::cpu::ComplexVector;

/// A DFT of a few points in each lane.
pub(super) trait Butterfly {
    /// The count of arithmetic instructions and shuffles.
    const OPERATIONS: usize;

    /// Loads every point before it stores any bin. `sign` is the direction's [`sign_vector`].
    ///
    /// # Safety
    /// The processor has the vector's instruction set.
    unsafe fn run<V: ComplexVector>(sign: V, load: impl Fn(usize) -> V, store: impl FnMut(usize, V));
}

pub(super) struct Radix<const R: usize>;

include!(concat!(env!("OUT_DIR"), "/butterflies.rs"));

/// The vector whose product with swapped parts turns a value by a quarter, in the direction of the transform.
///
/// # Safety
/// The processor has the vector's instruction set.
#[inline(always)]
pub(super) unsafe fn sign_vector<V: ComplexVector>(is_inverse: bool) -> V {
    // SAFETY: passed on from the caller.
    unsafe { if is_inverse { V::conjugator().swap() } else { V::conjugator() } }
}

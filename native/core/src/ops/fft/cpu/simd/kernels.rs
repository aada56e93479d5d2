//! The table of kernels: each loop of [`passes`](super::passes), compiled for every type of vector and every radix.

use std::mem::MaybeUninit;

use super::butterflies::{Butterfly, Radix};
use super::passes::{
    Aligned, FirstPass, LastPass, Split, Transposition, TwiddledPass, TwoPasses, first_pass, last_pass,
    split, transpose, twiddled_pass, two_passes,
};
use crate::backend::cpu::{ComplexVector, InstructionSet};

include!(concat!(env!("OUT_DIR"), "/radix_table.rs"));

/// The kernels for one type of vector.
pub struct Kernels<T> {
    pub instruction_set: InstructionSet,
    pub lanes: usize,
    pub registers: usize,
    radices: [Option<RadixKernels<T>>; RADIX_COUNT],
    two_passes: [Option<TwoPassKernels<T>>; 5],
    pub transpose: unsafe fn(&Transposition<T>),
    pub split: unsafe fn(&Split<T>),
}

/// The kernels for one type of vector and one radix.
#[derive(Clone, Copy)]
pub struct RadixKernels<T> {
    pub radix: usize,
    /// The count of arithmetic instructions and shuffles in a butterfly.
    pub operations: usize,
    /// `None` if the radix is less than the lanes.
    pub first: Option<unsafe fn(&FirstPass<T>)>,
    pub twiddled: unsafe fn(&TwiddledPass<T>),
    pub last: unsafe fn(&LastPass<T>),
    /// The last pass for a scale of 1 and no lookahead.
    pub plain_last: unsafe fn(&LastPass<T>),
}

/// The kernels for one type of vector and one length of row, which is a power of two.
pub struct TwoPassKernels<T> {
    pub radices: [usize; 2],
    pub unscaled: unsafe fn(&TwoPasses<T>),
    pub scaled: unsafe fn(&TwoPasses<T>),
}

/// A pointer to a kernel that is compiled with the instructions of a type of vector.
macro_rules! compiled {
    ($vector:ty, $kernel:expr) => {
        // SAFETY: the pointer's type is that of an unsafe function, whose caller vouches for the processor and the
        // pass.
        |pass| unsafe {
            <$vector>::with_instructions(
                #[inline(always)]
                move || {
                    // This variable makes the compiler align the frame, so that no spill straddles cache lines.
                    std::hint::black_box(&MaybeUninit::<Aligned<u8>>::uninit());
                    $kernel(pass);
                },
            );
        }
    };
}

impl<T> Kernels<T> {
    pub(super) const fn of<V: ComplexVector<Real = T>>() -> Self {
        Self {
            instruction_set: V::INSTRUCTION_SET,
            lanes: V::LANES,
            registers: V::REGISTERS,
            radices: every_radix::<V>(),
            two_passes: [
                TwoPassKernels::of::<V, 4, 4>(),
                TwoPassKernels::of::<V, 4, 8>(),
                TwoPassKernels::of::<V, 8, 8>(),
                TwoPassKernels::of::<V, 8, 16>(),
                TwoPassKernels::of::<V, 16, 16>(),
            ],
            transpose: compiled!(V, transpose::<V>),
            split: compiled!(V, split::<V>),
        }
    }

    pub(super) fn radices(&self) -> impl Iterator<Item = &RadixKernels<T>> {
        self.radices.iter().flatten()
    }

    pub(super) fn two_passes(&self, length: usize) -> Option<&TwoPassKernels<T>> {
        self.two_passes.iter().flatten().find(|kernels| kernels.radices[0] * kernels.radices[1] == length)
    }
}

impl<T> RadixKernels<T> {
    /// `None` if the points of a butterfly would not fit the registers.
    const fn of<V: ComplexVector<Real = T>, const R: usize>() -> Option<Self>
    where
        Radix<R>: Butterfly,
    {
        if R > V::REGISTERS {
            return None;
        }
        Some(Self {
            radix: R,
            operations: Radix::<R>::OPERATIONS,
            first: if R >= V::LANES { Some(compiled!(V, first_pass::<V, R>)) } else { None },
            twiddled: compiled!(V, twiddled_pass::<V, R>),
            last: compiled!(V, last_pass::<V, R, false>),
            plain_last: compiled!(V, last_pass::<V, R, true>),
        })
    }
}

impl<T> TwoPassKernels<T> {
    /// `None` unless both radices fill a vector, and a row is at most twice the size of the registers.
    const fn of<V: ComplexVector<Real = T>, const R: usize, const C: usize>() -> Option<Self>
    where
        Radix<R>: Butterfly,
        Radix<C>: Butterfly,
    {
        if R < V::LANES || C < V::LANES || R * C > 2 * V::REGISTERS * V::LANES {
            return None;
        }
        Some(Self {
            radices: [R, C],
            unscaled: compiled!(V, two_passes::<V, R, C, false>),
            scaled: compiled!(V, two_passes::<V, R, C, true>),
        })
    }
}

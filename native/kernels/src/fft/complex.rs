//! Complex arithmetic on pairs of registers.

use crate::ir::{Builder, Float, Pointer, Predicate};
use crate::roots::root;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Complex {
    pub re: Float,
    pub im: Float,
}

impl Complex {
    pub fn real(code: &mut Builder, re: Float) -> Self {
        Self { re, im: code.float(0.0) }
    }

    pub fn zero(code: &mut Builder) -> Self {
        Self { re: code.float(0.0), im: code.float(0.0) }
    }

    pub fn one(code: &mut Builder) -> Self {
        Self { re: code.float(1.0), im: code.float(0.0) }
    }

    pub fn load(code: &mut Builder, pointer: Pointer, guard: Predicate) -> Self {
        let [re, im] = code.load(pointer, guard);
        Self { re, im }
    }

    pub fn store(self, code: &mut Builder, pointer: Pointer, guard: Predicate) {
        code.store(pointer, &[self.re, self.im], guard);
    }

    /// i conj(z). An inverse transform is a forward one between two swaps, and a swap costs nothing.
    pub fn swap(self) -> Self {
        Self { re: self.im, im: self.re }
    }

    pub fn conjugate(self, code: &mut Builder) -> Self {
        Self { re: self.re, im: code.negate(self.im) }
    }

    /// self, with its imaginary part cleared where `flag` is set.
    pub fn real_if(self, code: &mut Builder, flag: Predicate) -> Self {
        let zero = code.float(0.0);
        Self { re: self.re, im: code.select(flag, zero, self.im) }
    }

    /// self where `flag` is set, else `other`.
    pub fn select_or(self, code: &mut Builder, flag: Predicate, other: Self) -> Self {
        Self { re: code.select(flag, self.re, other.re), im: code.select(flag, self.im, other.im) }
    }

    pub fn add(self, code: &mut Builder, other: Self) -> Self {
        Self { re: code.add(self.re, other.re), im: code.add(self.im, other.im) }
    }

    /// The pairwise sum of one or more terms.
    pub fn pairwise_sum(code: &mut Builder, terms: &[Self]) -> Self {
        let (re, im): (Vec<Float>, Vec<Float>) = terms.iter().map(|term| (term.re, term.im)).unzip();
        Self { re: code.pairwise_sum(&re), im: code.pairwise_sum(&im) }
    }

    /// The square of the absolute value.
    pub fn norm(self, code: &mut Builder) -> Float {
        let square = code.multiply(self.im, self.im);
        code.multiply_add(self.re, self.re, square)
    }

    pub fn subtract(self, code: &mut Builder, other: Self) -> Self {
        Self { re: code.subtract(self.re, other.re), im: code.subtract(self.im, other.im) }
    }

    pub fn scale(self, code: &mut Builder, factor: Float) -> Self {
        Self { re: code.multiply(self.re, factor), im: code.multiply(self.im, factor) }
    }

    /// self * `factor` + `addend`.
    pub fn scale_add(self, code: &mut Builder, factor: Float, addend: Self) -> Self {
        Self {
            re: code.multiply_add(self.re, factor, addend.re),
            im: code.multiply_add(self.im, factor, addend.im),
        }
    }

    pub fn multiply(self, code: &mut Builder, other: Self) -> Self {
        let rotated = Self { re: code.negate(self.im), im: self.re }.scale(code, other.im);
        self.scale_add(code, other.re, rotated)
    }

    /// self * exp(-2 pi i `power` / `order`).
    pub fn rotate(self, code: &mut Builder, order: usize, power: usize) -> Self {
        let (re, im) = root(order, power);
        let factor = Self { re: code.float(re), im: code.float(im) };
        self.multiply(code, factor)
    }
}

//! Chooses radices by an estimate of their time, in units of one vector instruction.

use std::collections::BTreeMap;

use num_complex::Complex;
use warpfft_kernels::InOut;

use super::kernels::{Kernels, RadixKernels};

/// The time to load and store a vector in a pass, beyond what the arithmetic hides.
const PASS_COST: f64 = 2.0;

/// The instructions of one multiplication by a twiddle.
const TWIDDLE_COST: f64 = 3.0;

/// The time of the loop and the addresses of one butterfly.
const BUTTERFLY_COST: f64 = 6.0;

/// A butterfly spills each point beyond this share of the registers.
const POINTS_PER_REGISTER: f64 = 0.6;
const SPILL_COST: f64 = 5.0;

/// Addresses that are a multiple of this far apart share one set of the L1 cache, which holds at least [`CACHE_WAYS`].
const CACHE_WAY_BYTES: usize = 4096;
const CACHE_WAYS: usize = 8;

/// The time for each vector in a pass whose legs evict one another from the L1 cache.
const CONFLICT_COST: f64 = 10.0;

/// The radices of a transform in the order of their passes, and its time.
pub(super) struct Radices<T: 'static> {
    pub passes: Vec<&'static RadixKernels<T>>,
    pub cost: f64,
}

/// The radices of columns of a smooth `length`, in a source and a destination whose rows have `strides`. The time is
/// that for one vector of one row.
pub(super) fn of_columns<T>(
    kernels: &'static Kernels<T>,
    length: usize,
    strides: InOut<usize>,
) -> Radices<T> {
    let mut search = Search::new(kernels, length * strides.output);
    let cost = |first| search.cost_with(first, length) + conflict_cost(first, length * strides.input);
    let choice = cheapest(kernels, length, |_| true, cost).expect(SMOOTH);
    search.radices(choice, length)
}

/// The radices of a row of a smooth `length`, and the time of the whole row. The first radix and the product of the
/// others are both at least the lanes, so a short row may have none.
pub(super) fn of_row<T>(kernels: &'static Kernels<T>, length: usize) -> Option<Radices<T>> {
    let lanes = kernels.lanes;
    let mut search = Search::new(kernels, length);
    let cost = |first: &'static RadixKernels<T>| {
        let columns = length / first.radix;
        let vectors = first.radix.div_ceil(lanes);
        let point_cost = pass_cost(kernels, first) + twiddle_cost(first) + conflict_cost(first, length);
        let shuffles = vectors * lanes * lanes.ilog2() as usize;
        let first_cost = columns.div_ceil(lanes) as f64 * (first.radix as f64 * point_cost + shuffles as f64);
        first_cost + search.best(columns).cost * (columns * vectors) as f64
    };
    let fits = |first: &RadixKernels<T>| first.first.is_some() && length / first.radix >= lanes;
    let choice = cheapest(kernels, length, fits, cost)?;
    Some(search.radices(choice, length))
}

const SMOOTH: &str = "every prime factor of a smooth length is a radix";

/// The first of some passes, and the time of them all.
struct Choice<T: 'static> {
    first: &'static RadixKernels<T>,
    cost: f64,
}

/// Finds the cheapest passes with which a transform can end.
struct Search<T: 'static> {
    kernels: &'static Kernels<T>,
    /// The count of complex values over which the last pass spreads its legs.
    destination_span: usize,
    /// The best choice for each product of the remaining radices.
    known: BTreeMap<usize, Choice<T>>,
}

impl<T> Search<T> {
    fn new(kernels: &'static Kernels<T>, destination_span: usize) -> Self {
        Self { kernels, destination_span, known: BTreeMap::new() }
    }

    fn best(&mut self, length: usize) -> &Choice<T> {
        if !self.known.contains_key(&length) {
            let choice = cheapest(self.kernels, length, |_| true, |first| self.cost_with(first, length));
            self.known.insert(length, choice.expect(SMOOTH));
        }
        &self.known[&length]
    }

    /// The time of the best passes for `length` that start with `first`.
    fn cost_with(&mut self, first: &RadixKernels<T>, length: usize) -> f64 {
        pass_cost(self.kernels, first)
            + match length / first.radix {
                1 => conflict_cost(first, self.destination_span),
                rest => twiddle_cost(first) + self.best(rest).cost,
            }
    }

    /// All the passes of a choice for `length`.
    fn radices(&mut self, Choice { first, cost }: Choice<T>, length: usize) -> Radices<T> {
        let mut passes = vec![first];
        let mut rest = length / first.radix;
        while rest > 1 {
            let next = self.best(rest).first;
            passes.push(next);
            rest /= next.radix;
        }
        Radices { passes, cost }
    }
}

/// The cheapest radix that divides `length` and `fits`.
fn cheapest<T>(
    kernels: &'static Kernels<T>,
    length: usize,
    fits: impl Fn(&RadixKernels<T>) -> bool,
    mut cost: impl FnMut(&'static RadixKernels<T>) -> f64,
) -> Option<Choice<T>> {
    let candidates = kernels.radices().filter(|first| length.is_multiple_of(first.radix) && fits(first));
    candidates.map(|first| Choice { first, cost: cost(first) }).min_by(|a, b| a.cost.total_cmp(&b.cost))
}

/// The time of a pass for each vector, without its twiddles.
fn pass_cost<T>(kernels: &Kernels<T>, pass: &RadixKernels<T>) -> f64 {
    let radix = pass.radix as f64;
    let spills = (radix - POINTS_PER_REGISTER * kernels.registers as f64).max(0.0);
    PASS_COST + (pass.operations as f64 + BUTTERFLY_COST + SPILL_COST * spills) / radix
}

fn twiddle_cost<T>(pass: &RadixKernels<T>) -> f64 {
    TWIDDLE_COST * (pass.radix - 1) as f64 / pass.radix as f64
}

/// What a pass loses if its legs divide `span` complex values of the caller's array, which cannot be padded.
fn conflict_cost<T>(pass: &RadixKernels<T>, span: usize) -> f64 {
    let leg_bytes = span / pass.radix * size_of::<Complex<T>>();
    let sets = CACHE_WAY_BYTES >> leg_bytes.trailing_zeros().min(CACHE_WAY_BYTES.ilog2());
    if pass.radix > sets * CACHE_WAYS { CONFLICT_COST } else { 0.0 }
}

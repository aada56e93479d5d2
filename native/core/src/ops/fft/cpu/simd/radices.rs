//! Chooses radices by an estimate of their time, in units of one vector instruction.

use std::collections::HashMap;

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
#[derive(Clone)]
pub(super) struct Radices<T: 'static> {
    pub passes: Vec<&'static RadixKernels<T>>,
    pub cost: f64,
}

/// The radices of columns of a smooth `length`, in a source and a destination whose rows have `strides`. The time is
/// that for one vector of one row.
pub(super) fn of_columns<T: Clone>(
    kernels: &'static Kernels<T>,
    length: usize,
    strides: InOut<usize>,
) -> Radices<T> {
    let mut search = Search::new(kernels, length * strides.output);
    let candidates = kernels.radices().filter(|first| length.is_multiple_of(first.radix)).map(|first| {
        let mut radices = search.starting_with(first, length);
        radices.cost += conflict_cost(first, length * strides.input);
        radices
    });
    cheapest(candidates)
}

/// The radices of a row of a smooth `length`, and the time of the whole row. The first radix and the product of the
/// others are both at least the lanes, so a short row may have none.
pub(super) fn of_row<T: Clone>(kernels: &'static Kernels<T>, length: usize) -> Option<Radices<T>> {
    let lanes = kernels.lanes;
    let mut search = Search::new(kernels, length);
    let starting_with = |first: &'static RadixKernels<T>| {
        let columns = length / first.radix;
        let vectors = first.radix.div_ceil(lanes);
        let point_cost = pass_cost(kernels, first) + twiddle_cost(first) + conflict_cost(first, length);
        let shuffles = vectors * lanes * lanes.ilog2() as usize;
        let first_cost = columns.div_ceil(lanes) as f64 * (first.radix as f64 * point_cost + shuffles as f64);

        let mut radices = search.best(columns);
        radices.passes.insert(0, first);
        radices.cost = first_cost + radices.cost * (columns * vectors) as f64;
        radices
    };
    let fits = |first: &&RadixKernels<T>| {
        first.first.is_some() && length.is_multiple_of(first.radix) && length / first.radix >= lanes
    };
    let mut candidates = kernels.radices().filter(fits).map(starting_with).peekable();
    candidates.peek().is_some().then(|| cheapest(candidates))
}

/// Finds the cheapest passes with which a transform can end.
struct Search<T: 'static> {
    kernels: &'static Kernels<T>,
    /// The count of complex values over which the last pass spreads its legs.
    destination_span: usize,
    known: HashMap<usize, Radices<T>>,
}

impl<T: Clone> Search<T> {
    fn new(kernels: &'static Kernels<T>, destination_span: usize) -> Self {
        Self { kernels, destination_span, known: HashMap::new() }
    }

    fn best(&mut self, length: usize) -> Radices<T> {
        if let Some(known) = self.known.get(&length) {
            return known.clone();
        }
        let divisors = self.kernels.radices().filter(|first| length.is_multiple_of(first.radix));
        let best = cheapest(divisors.map(|first| self.starting_with(first, length)));
        self.known.insert(length, best.clone());
        best
    }

    fn starting_with(&mut self, first: &'static RadixKernels<T>, length: usize) -> Radices<T> {
        let cost = pass_cost(self.kernels, first);
        if first.radix == length {
            return Radices { passes: vec![first], cost: cost + conflict_cost(first, self.destination_span) };
        }
        let mut radices = self.best(length / first.radix);
        radices.passes.insert(0, first);
        radices.cost += cost + twiddle_cost(first);
        radices
    }
}

fn cheapest<T>(candidates: impl Iterator<Item = Radices<T>>) -> Radices<T> {
    candidates
        .min_by(|a, b| a.cost.total_cmp(&b.cost))
        .expect("every prime factor of a smooth length is a radix")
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

/// What a pass loses if its legs divide `span` complex values of the caller's array, where no gaps can be added.
fn conflict_cost<T>(pass: &RadixKernels<T>, span: usize) -> f64 {
    let leg_bytes = span / pass.radix * size_of::<Complex<T>>();
    let sets = CACHE_WAY_BYTES >> leg_bytes.trailing_zeros().min(CACHE_WAY_BYTES.ilog2());
    if pass.radix > sets * CACHE_WAYS { CONFLICT_COST } else { 0.0 }
}

//! Counts what one thread of a recipe does.

use std::sync::LazyLock;

use super::shapes::LARGEST_RADIX;
use crate::Recipe;
use crate::fft::{butterfly_operations, is_tabulated};

/// Arithmetic instructions in a complex product.
const PRODUCT: usize = 4;

/// Arithmetic instructions for each point in packing or unpacking a real row's spectrum.
const PACKING: usize = 9;

/// Instructions of one thread. An access moves one complex number.
#[derive(Default)]
pub(super) struct Work {
    pub arithmetic: usize,
    pub shared_accesses: usize,
    pub table_reads: usize,
    pub global_accesses: usize,
    /// Arithmetic in one butterfly of the first stage.
    pub first_butterfly: usize,
    /// The most points that the thread holds at once.
    pub points: usize,
}

impl Work {
    pub fn of(recipe: &Recipe) -> Self {
        static BUTTERFLY: LazyLock<Vec<usize>> =
            LazyLock::new(|| (0..=LARGEST_RADIX).map(butterfly_operations).collect());

        let mut work = Self { first_butterfly: BUTTERFLY[recipe.radices[0]], ..Self::default() };
        let last = recipe.radices.len() - 1;
        for (stage, (radix, span)) in recipe.stages().enumerate() {
            let rounds = (recipe.transform.points() / radix).div_ceil(recipe.lanes);
            let ends = usize::from(stage == 0) + usize::from(stage == last);
            work.points = work.points.max(rounds * radix);
            work.arithmetic += rounds * BUTTERFLY[radix];
            work.global_accesses += ends * rounds * radix;
            work.shared_accesses += (2 - ends) * rounds * radix;
            if stage > 0 {
                let tabulated = (1..radix).filter(|&r| is_tabulated(r)).count();
                let sets_of_factors = if recipe.lanes.is_multiple_of(span) { 1 } else { rounds };
                work.table_reads += sets_of_factors * tabulated;
                work.arithmetic +=
                    PRODUCT * (rounds * (radix - 1) + sets_of_factors * (radix - 1 - tabulated));
            }
        }
        if recipe.transform.is_packed() {
            let points = recipe.transform.points().div_ceil(recipe.lanes);
            work.shared_accesses += 2 * points;
            work.arithmetic += PACKING * points;
        }
        work
    }
}

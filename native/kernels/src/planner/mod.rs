//! Chooses a kernel's recipe. The choice is a pure function of the transform and the card's limits:
//! every sensible shape of block is listed, and a model of the card ranks them.

mod banks;
pub mod cost;
mod shapes;
#[cfg(test)]
mod tests;
mod work;

use crate::{Direction, Limits, Recipe, Transform, factors};

/// Shapes whose bank conflicts are counted. The rest lose even without any.
const SHORTLIST: usize = 200;

/// Why no kernel exists for a transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    /// The length has a prime factor with no butterfly.
    #[error("its length has a prime factor above 13")]
    LargePrime,
    /// A row does not fit in a block.
    #[error("a row needs {needed} bytes of shared memory and a block has {available}")]
    TooLong {
        /// Bytes for one row.
        needed: usize,
        /// Bytes that a block can have.
        available: usize,
    },
}

/// Checks that `transform` has kernels on a card, without choosing them.
pub fn check(transform: Transform, limits: &Limits) -> Result<(), Unsupported> {
    let (needed, available) =
        (transform.points() * transform.precision.complex_bytes(), limits.shared_per_block);
    if factors::rough_part(transform.length) > 1 {
        Err(Unsupported::LargePrime)
    } else if needed > available {
        Err(Unsupported::TooLong { needed, available })
    } else {
        Ok(())
    }
}

/// The recipe that the model expects to be fastest.
pub fn plan(transform: Transform, direction: Direction, limits: &Limits) -> Result<Recipe, Unsupported> {
    Ok(candidates(transform, direction, limits, SHORTLIST)?.swap_remove(0))
}

/// Up to `count` recipes and at least one, the most promising first.
pub fn candidates(
    transform: Transform,
    direction: Direction,
    limits: &Limits,
    count: usize,
) -> Result<Vec<Recipe>, Unsupported> {
    check(transform, limits)?;
    let mut shapes =
        ranked(shapes::all(transform, direction, limits).map(|shape| cost::complete(shape, 1.0, limits)));
    shapes.truncate(count);
    Ok(ranked(shapes.into_iter().map(|mut recipe| {
        let conflicts = banks::pad(&mut recipe, limits);
        cost::complete(recipe, conflicts, limits)
    })))
}

/// TUNING
pub fn conflicts(recipe: &Recipe, limits: &Limits) -> f64 {
    banks::pad(&mut recipe.clone(), limits)
}

fn ranked(costed: impl Iterator<Item = (Recipe, f64)>) -> Vec<Recipe> {
    let mut costed: Vec<_> = costed.collect();
    costed.sort_by(|a, b| a.1.total_cmp(&b.1));
    costed.into_iter().map(|(recipe, _)| recipe).collect()
}

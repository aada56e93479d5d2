//! Chooses a task's schedule. The choice is a pure function of the task and the GPU's limits: for each sweep
//! the sensible chains of passes are listed, for each pass the sensible shapes of block, and a model of the
//! GPU ranks them.

mod banks;
mod chains;
mod cost;
mod methods;
mod passes;
mod shapes;
#[cfg(test)]
mod tests;
mod traffic;
mod work;

use crate::{Limits, Pass, Problem, Recipe, Schedule, Step, Sweep};

/// Sets of radices whose every order is tried.
const PERMUTED_RADIX_SETS: usize = 12;

/// Shapes whose bank conflicts are counted. The rest lose even without any.
const SHORTLIST: usize = 64;

/// One way to do a sweep: its passes in order, each with recipes to choose from, the most promising first.
pub type Candidate = Vec<(Pass, Vec<Recipe>)>;

/// Whether a task has a schedule. Only one that must take a single pass can lack it.
pub fn is_possible(problem: &Problem, limits: &Limits) -> bool {
    problem.sweeps().iter().all(|sweep| !chains::ranked(sweep, 1, limits).is_empty())
}

/// The schedule for up to `batch` items that the model expects to be fastest. The task must be possible.
pub fn plan(problem: &Problem, batch: usize, limits: &Limits) -> Schedule {
    let best = |sweep| candidates(&sweep, batch, limits, 1, 1).swap_remove(0);
    let step = |(pass, mut recipes): (Pass, Vec<Recipe>)| Step { pass, recipe: recipes.swap_remove(0) };
    Schedule::new(problem, problem.sweeps().into_iter().flat_map(best).map(step).collect(), batch, limits)
}

/// Up to `chains` ways to do a sweep, the most promising first, with up to `recipes` for each pass. There is
/// at least one of each.
pub fn candidates(
    sweep: &Sweep,
    batch: usize,
    limits: &Limits,
    chains: usize,
    recipes: usize,
) -> Vec<Candidate> {
    let with_recipes = |pass| {
        let recipes = best_recipes(&pass, limits, recipes);
        (pass, recipes)
    };
    let best = chains::ranked(sweep, batch, limits).into_iter().take(chains);
    best.map(|chain| chain.into_iter().map(with_recipes).collect()).collect()
}

/// The clocks of a multiprocessor that a pass takes for each item, if any block fits it.
fn estimate(pass: &Pass, limits: &Limits) -> Option<f64> {
    let &(_, clocks) = rough_ranking(pass, limits).first()?;
    Some(clocks * pass.lines_per_item() as f64)
}

/// The shapes with their radices in one order, as if they had no bank conflicts.
fn rough_ranking(pass: &Pass, limits: &Limits) -> Vec<(Recipe, f64)> {
    ranked(shapes::all(pass, limits).into_iter().map(|shape| cost::complete(pass, shape, 1.0, limits)))
}

fn best_recipes(pass: &Pass, limits: &Limits, count: usize) -> Vec<Recipe> {
    let best_sets = rough_ranking(pass, limits).into_iter().take(PERMUTED_RADIX_SETS.max(count));
    let orders = best_sets.flat_map(|(shape, _)| shapes::reordered(&shape));
    let shortlist = ranked(orders.map(|shape| cost::complete(pass, shape, 1.0, limits)));
    let padded = ranked(shortlist.into_iter().take(SHORTLIST.max(8 * count)).map(|(mut recipe, _)| {
        let conflicts = banks::pad(pass, &mut recipe, limits);
        cost::complete(pass, recipe, conflicts, limits)
    }));
    // Alternatives are for timing, and two orders of the same radices mostly take the same time.
    let mut seen = std::collections::HashSet::new();
    let is_new = |recipe: &Recipe| {
        let mut radices = recipe.radices.clone();
        radices.sort_unstable();
        seen.insert((radices, recipe.threads_per_line, recipe.lines_per_block, recipe.is_staged))
    };
    padded.into_iter().map(|(recipe, _)| recipe).filter(is_new).take(count).collect()
}

/// The cheapest first.
fn ranked<T>(costed: impl Iterator<Item = (T, f64)>) -> Vec<(T, f64)> {
    let mut costed: Vec<_> = costed.collect();
    costed.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    costed
}

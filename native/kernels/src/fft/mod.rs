//! Turns a [`Recipe`] into a kernel: a load step, the stages, a store step.

mod block;
mod butterfly;
pub(crate) mod complex;
mod index;
mod load;
mod packed;
mod stages;
mod store;
#[cfg(test)]
mod tests;
mod twiddles;

pub(crate) use butterfly::operations as butterfly_operations;
pub(crate) use twiddles::is_tabulated;

use crate::ir::{BlockShape, Kernel};
use crate::{Direction, Recipe};
use complex::Complex;

/// The most rows that one launch takes, so that row numbers have room in 32 bits.
pub const MOST_ROWS: usize = 1 << 30;

/// A transform's kernel and the constants it reads.
///
/// Its parameters are the input, the output, the table, the count of rows (u32) and the factor on every
/// output. The grid has one block for every [`Recipe::rows`] rows. Both arrays are aligned as complex
/// numbers, and a complex transform's may be the same.
pub struct Program {
    /// The code.
    pub kernel: Kernel,
    /// The twiddle factors, to be rounded to the kernel's precision.
    pub table: Vec<f64>,
}

/// The program that carries out `recipe`.
pub fn generate(recipe: &Recipe) -> Program {
    let orient = |value: Complex| match recipe.direction {
        Direction::Forward => value,
        Direction::Inverse => value.swap(),
    };
    let mut block = block::Block::new(recipe);
    let load = load::Load::new(&mut block);
    let mut points = stages::transform(&mut block, |code, index| orient(load.point(code, index)));
    points.iter_mut().for_each(|point| point.value = orient(point.value));
    store::store(&mut block, &points);

    let shape = BlockShape {
        threads: recipe.threads(),
        shared_bytes: recipe.shared_bytes(),
        resident_blocks: recipe.resident_blocks,
    };
    Program { kernel: block.code.finish(recipe.name(), shape), table: block.table.values }
}

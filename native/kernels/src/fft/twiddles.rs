//! Twiddle factors in a thread's registers: a few loads from the table, and products of those.

use super::block::Block;
use super::complex::Complex;
use super::index::Index;
use super::table::{Entries, Table};
use crate::ir::{Builder, Predicate};
use crate::pass::{Side, ThreadOrder};

/// With more phases than this, a phase is split into two digits, so that the tables stay in the cache.
const MAX_PHASES: usize = 4096;

/// Whether the twiddle factor of a butterfly's point `r` is in the table. Each of the others is a product of two
/// that are.
pub(crate) fn is_tabulated(r: usize) -> bool {
    r < 4 || r.is_multiple_of(4)
}

/// A stage's twiddle factors w(span radix, r k), laid out [r][k] so that consecutive threads read consecutive entries.
pub(super) struct StageTwiddles {
    by_point: Vec<Option<Entries>>,
}

impl StageTwiddles {
    /// The factors of a stage that combines `radix` sub-transforms of length `span`.
    pub fn new(table: &mut Table, radix: usize, span: usize) -> Self {
        let row = |r| (span > 1 && r > 0 && is_tabulated(r)).then(|| table.powers(span * radix, r, span));
        Self { by_point: (0..radix).map(row).collect() }
    }

    /// The tabulated factors at position `k` of a sub-transform, by r.
    pub fn read(&self, code: &mut Builder, k: Index) -> Vec<Option<Complex>> {
        self.by_point.iter().map(|row| row.map(|row| row.read(code, k, Predicate::Always))).collect()
    }

    /// Multiplies a butterfly's point `r` by its twiddle factor.
    pub fn apply(&self, code: &mut Builder, k: Index, r: usize, point: Complex) -> Complex {
        let factors = self.read(code, k);
        let derived = || Some(factors[r - r % 4]?.multiply(code, factors[r % 4]?));
        factors[r].or_else(derived).map_or(point, |factor| point.multiply(code, factor))
    }
}

/// The twiddle factor w(`order`, `step` k + `shift`), as one load for the position's base and a constant rotation.
pub(super) fn at(block: &mut Block, order: usize, step: usize, shift: usize, k: Index) -> Complex {
    let factor = match block.code.upper_bound(k.base) {
        0 => Complex::one(&mut block.code),
        bound => {
            let powers = block.table.powers(order, step, block.recipe.threads_per_line.max(bound + 1));
            powers.read(&mut block.code, Index::of(k.base), Predicate::Always)
        }
    };
    factor.rotate(&mut block.code, order, step * residue(k.offset, order) + shift)
}

/// The twiddle factor w(`order`, k phase) between two passes, for the thread's line: a factor for the base of k,
/// times one for its offset.
pub(super) fn between_passes(block: &mut Block, side: Side, order: usize, k: Index) -> Complex {
    let phase = block.thread_line(side).phase;
    let code = &mut block.code;
    let table = &mut block.table;
    let phases = code.upper_bound(phase) + 1;
    let unit = if phases > MAX_PHASES { phases.isqrt().next_power_of_two() } else { phases };
    let (high, low) = code.div_rem(phase, unit);

    let mut of_base = Complex::one(code);
    let mut of_offset = Complex::one(code);
    let bases = block.recipe.threads_per_line.max(code.upper_bound(k.base) + 1);
    for (digit, unit) in [(low, 1), (high, unit)] {
        let count = code.upper_bound(digit) + 1;
        let digit = Index::of(digit);
        let base = Index::of(k.base);
        if count > 1 && code.upper_bound(k.base) > 0 {
            let (table_rows, table_columns, index) = match block.pass.order(side) {
                ThreadOrder::AlongLine => (count, bases, base.plus_times(code, digit, bases)),
                ThreadOrder::AcrossLines => (bases, count, digit.plus_times(code, base, count)),
            };
            let factor =
                table.products(order, unit, table_rows, table_columns).read(code, index, Predicate::Always);
            of_base = of_base.multiply(code, factor);
        }
        if count > 1 && k.offset != 0 {
            let powers = table.powers(order, unit * residue(k.offset, order) % order, count);
            let factor = powers.read(code, digit, Predicate::Always);
            of_offset = of_offset.multiply(code, factor);
        }
    }
    of_base.multiply(code, of_offset)
}

fn residue(offset: isize, order: usize) -> usize {
    offset.rem_euclid(order.cast_signed()).cast_unsigned()
}

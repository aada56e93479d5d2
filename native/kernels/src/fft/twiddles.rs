//! The kernel's table of roots of unity, and the factors that threads derive from it.

use super::complex::Complex;
use super::index::{Index, Row};
use crate::ir::{Builder, Pointer};
use crate::roots::root;

/// Whether a butterfly reads the factor of its point `r`. The others are one product of two that it reads.
pub(crate) fn is_tabulated(r: usize) -> bool {
    r < 4 || r.is_multiple_of(4)
}

pub(super) struct Table {
    start: Pointer,
    /// Real and imaginary parts, interleaved.
    pub values: Vec<f64>,
}

impl Table {
    pub fn new(start: Pointer) -> Self {
        Self { start, values: Vec::new() }
    }

    /// Appends w(`order`, `step` k) for k below `count`.
    fn append(&mut self, code: &Builder, order: usize, step: usize, count: usize) -> Row {
        let precision = code.precision();
        let start = self.start.offset((self.values.len() * precision.real_bytes()).cast_signed());
        self.values.extend((0..count).flat_map(|k| <[f64; 2]>::from(root(order, step * k))));
        Row { start, element_bytes: precision.complex_bytes() }
    }

    /// The factors of a stage that combines `radix` sub-transforms of length `span`.
    pub fn for_stage(&mut self, code: &Builder, radix: usize, span: usize) -> StageFactors {
        let row =
            |r| (span > 1 && r > 0 && is_tabulated(r)).then(|| self.append(code, span * radix, r, span));
        StageFactors { rows: (0..radix).map(row).collect() }
    }

    /// w(`order`, k) for every position k whose base is below `lanes`.
    pub fn for_lanes(&mut self, code: &Builder, order: usize, lanes: usize) -> LaneFactors {
        LaneFactors { order, row: self.append(code, order, 1, lanes) }
    }
}

/// w(span radix, r k), laid out [r][k] so that neighbouring lanes read neighbouring entries.
pub(super) struct StageFactors {
    rows: Vec<Option<Row>>,
}

impl StageFactors {
    /// The tabulated factors at position `k` of a sub-transform, by r.
    pub fn read(&self, code: &mut Builder, k: Index) -> Vec<Option<Complex>> {
        let mut read = |row: Row| {
            let place = row.at(code, k);
            Complex::load(code, place)
        };
        self.rows.iter().map(|row| row.map(&mut read)).collect()
    }

    /// A butterfly's point `r` times its factor.
    pub fn apply(&self, code: &mut Builder, k: Index, r: usize, point: Complex) -> Complex {
        let factors = self.read(code, k);
        let derived = || Some(factors[r - r % 4]?.multiply(code, factors[r % 4]?));
        factors[r].or_else(derived).map_or(point, |factor| point.multiply(code, factor))
    }
}

/// w(order, base + offset) as one read per lane and a constant rotation per position.
pub(super) struct LaneFactors {
    order: usize,
    row: Row,
}

impl LaneFactors {
    pub fn at(&self, code: &mut Builder, k: Index) -> Complex {
        let place = self.row.at(code, Index { base: k.base, offset: 0 });
        Complex::load(code, place).rotate(code, self.order, k.offset)
    }
}

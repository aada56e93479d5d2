//! The sizes and order of a decomposition's bands: the coarsest approximation, then each level's details from the
//! coarsest to the finest. An image's details are horizontal, vertical and diagonal, in that order.

use std::ops::Range;
use std::sync::Arc;

use super::{Bank, Edge};

/// The size of a signal or of a band. A 1-D signal has one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dimensions {
    /// Number of rows.
    pub rows: usize,
    /// Number of columns.
    pub columns: usize,
}

/// The layout of the multilevel decomposition of one 1-D signal or image.
#[derive(Clone, Debug)]
pub struct Pyramid {
    /// The filter bank.
    pub bank: Arc<Bank>,
    /// The signal extension mode.
    pub edge: Edge,
    /// Whether columns are transformed too.
    pub is_image: bool,
    /// The dimensions of the signal, and then of a band at each level.
    pub shapes: Vec<Dimensions>,
}

impl Pyramid {
    /// The decomposition into `levels` levels. `rows` is `None` for a 1-D signal.
    pub fn new(bank: Arc<Bank>, edge: Edge, rows: Option<usize>, columns: usize, levels: usize) -> Self {
        let band = |length| edge.band(length, bank.taps());
        let next = |shape: &Dimensions| {
            Some(Dimensions { rows: rows.map_or(1, |_| band(shape.rows)), columns: band(shape.columns) })
        };
        let signal = Dimensions { rows: rows.unwrap_or(1), columns };
        let shapes = std::iter::successors(Some(signal), next).take(levels + 1).collect();
        Self { bank, edge, is_image: rows.is_some(), shapes }
    }

    /// Number of levels.
    pub fn levels(&self) -> usize {
        self.shapes.len() - 1
    }

    /// Number of elements in one band of a level. Level 0 is the signal.
    pub fn size(&self, level: usize) -> usize {
        self.shapes[level].rows * self.shapes[level].columns
    }

    /// Number of detail bands per level.
    pub fn orientations(&self) -> usize {
        if self.is_image { 3 } else { 1 }
    }

    /// Index of a level's first detail coefficient. For level 0, that is the total number of coefficients.
    pub fn start(&self, level: usize) -> usize {
        let coarser: usize = (level + 1..=self.levels()).map(|level| self.size(level)).sum();
        self.size(self.levels()) + self.orientations() * coarser
    }

    /// The index range of every detail band, the finest last.
    pub fn details(&self) -> impl Iterator<Item = Range<usize>> {
        (1..=self.levels()).rev().flat_map(move |level| {
            let start = self.start(level);
            let size = self.size(level);
            (0..self.orientations()).map(move |band| start + band * size..start + (band + 1) * size)
        })
    }

    /// Exclusive upper bound on the indices that a kernel computes within one item.
    pub fn index_bound(&self) -> usize {
        let widened =
            |&Dimensions { rows, columns }: &Dimensions| rows.div_ceil(4) * (columns + 2 * self.bank.taps());
        self.shapes.iter().map(widened).fold(self.start(0).max(self.size(0)), usize::max)
    }
}

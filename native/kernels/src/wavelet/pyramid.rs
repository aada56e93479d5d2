//! The sizes of a decomposition's bands, and where they lie: the coarsest approximation, then each level's details
//! from the coarsest to the finest. An image's are horizontal, vertical and diagonal, in that order.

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

/// The decomposition of one line or image.
#[derive(Clone, Debug)]
pub struct Pyramid {
    /// The filters.
    pub bank: Arc<Bank>,
    /// How each line goes on.
    pub edge: Edge,
    /// Whether columns are transformed too.
    pub is_image: bool,
    /// The rows and the columns of the signal, and then of a band at each level.
    pub shapes: Vec<Dimensions>,
}

impl Pyramid {
    /// A line has no `rows`.
    pub fn new(bank: Arc<Bank>, edge: Edge, rows: Option<usize>, columns: usize, levels: usize) -> Self {
        let band = |length| edge.band(length, bank.taps());
        let next = |shape: &Dimensions| {
            Some(Dimensions { rows: rows.map_or(1, |_| band(shape.rows)), columns: band(shape.columns) })
        };
        let signal = Dimensions { rows: rows.unwrap_or(1), columns };
        let shapes = std::iter::successors(Some(signal), next).take(levels + 1).collect();
        Self { bank, edge, is_image: rows.is_some(), shapes }
    }

    /// The count of levels.
    pub fn levels(&self) -> usize {
        self.shapes.len() - 1
    }

    /// The values in a band of a level. Level 0 is the signal.
    pub fn size(&self, level: usize) -> usize {
        self.shapes[level].rows * self.shapes[level].columns
    }

    /// The bands of details at each level.
    pub fn orientations(&self) -> usize {
        if self.is_image { 3 } else { 1 }
    }

    /// Where a level's details start. For level 0, that is the count of all the coefficients.
    pub fn start(&self, level: usize) -> usize {
        let coarser: usize = (level + 1..=self.levels()).map(|level| self.size(level)).sum();
        self.size(self.levels()) + self.orientations() * coarser
    }

    /// Every band of details, the finest last.
    pub fn details(&self) -> impl Iterator<Item = Range<usize>> {
        (1..=self.levels()).rev().flat_map(move |level| {
            let start = self.start(level);
            let size = self.size(level);
            (0..self.orientations()).map(move |band| start + band * size..start + (band + 1) * size)
        })
    }

    /// More than any position that a kernel counts in one item.
    pub fn reach(&self) -> usize {
        let widened =
            |&Dimensions { rows, columns }: &Dimensions| rows.div_ceil(4) * (columns + 2 * self.bank.taps());
        self.shapes.iter().map(widened).fold(self.start(0).max(self.size(0)), usize::max)
    }
}

//! The discrete wavelet transform, as PyWavelets defines it. With F taps, a level takes
//! `c[k] = sum of x[2k - lead + i] f[i]` for a low and a high filter, and its inverse
//! `x[n] = sum of c[k] g[n + lead - 2k]` over both bands.

mod bank;
mod cascade;
mod edges;
mod launches;
mod level;
mod median;
mod noise;
mod pyramid;
mod shrink;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use bank::{Bank, FilterPair};
pub use edges::Edge;
pub use noise::ROUNDING_NEIGHBOURS;
pub use pyramid::{Dimensions, Pyramid};
pub use shrink::{NORMAL_QUARTILE, Rule, ShrinkKey, Shrinkage};

use crate::ir::{Builder, Float, Kernel};
use crate::{Direction, Precision};

/// A kernel that applies a bank's filters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FilterKey {
    bank: Arc<Bank>,
    edge: Edge,
    direction: Direction,
    variant: FilterVariant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum FilterVariant {
    /// One level of lines, with their edges.
    Lines,
    /// One level of images, with their edges.
    Images,
    /// That many levels of lines, far from their edges.
    Cascade(usize),
}

impl FilterKey {
    pub(crate) fn kernel(&self, precision: Precision) -> Kernel {
        match (self.variant, self.direction) {
            (FilterVariant::Cascade(levels), Direction::Forward) => {
                cascade::analysis(self, levels, precision)
            }
            (FilterVariant::Cascade(levels), Direction::Inverse) => {
                cascade::synthesis(self, levels, precision)
            }
            (_, Direction::Forward) => level::analysis(self, precision),
            (_, Direction::Inverse) => level::synthesis(self, precision),
        }
    }

    fn taps(&self) -> usize {
        self.bank.taps()
    }

    fn lead(&self) -> usize {
        self.edge.lead(self.taps())
    }

    /// The low and the high coefficient of the F samples that `pair` gives two at a time.
    fn analyse(
        &self,
        code: &mut Builder,
        mut pair: impl FnMut(&mut Builder, usize) -> [Float; 2],
    ) -> [Float; 2] {
        let mut sums = [code.float(0.0); 2];
        for first in (0..self.taps()).step_by(2) {
            for (tap, sample) in (first..).zip(pair(code, first)) {
                for (sum, filter) in sums.iter_mut().zip([&self.bank.analysis.low, &self.bank.analysis.high])
                {
                    let weight = code.float(filter[tap]);
                    *sum = if self.taps() == 2 {
                        // Rounded apart, Haar's products of equal samples cancel exactly.
                        let product = code.multiply(sample, weight);
                        code.add(product, *sum)
                    } else {
                        code.multiply_add(sample, weight, *sum)
                    };
                }
            }
        }
        sums
    }

    /// Adds a low and a high coefficient to a sample, as number `step` of the F / 2 that make it.
    fn synthesise(
        &self,
        code: &mut Builder,
        sum: Float,
        pair: [Float; 2],
        step: usize,
        is_odd: crate::ir::Predicate,
    ) -> Float {
        pair.into_iter().zip([&self.bank.synthesis.low, &self.bank.synthesis.high]).fold(
            sum,
            |sum, (coefficient, filter)| {
                let [even, odd] = [2, 1].map(|back| code.float(filter[self.taps() - 2 * step - back]));
                let weight = code.select(is_odd, odd, even);
                code.multiply_add(coefficient, weight, sum)
            },
        )
    }
}

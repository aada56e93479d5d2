//! The discrete wavelet transform, as PyWavelets defines it. With F taps, one level of analysis computes
//! `c[k] = sum of x[2k - lead + i] f[i]` for a low-pass and a high-pass filter f. Synthesis computes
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
pub use edges::{Edge, SynthesisStart};
pub use noise::ROUNDING_NEIGHBOURS;
pub use pyramid::{Dimensions, Pyramid};
pub use shrink::{NORMAL_QUARTILE, Rule, ShrinkKey, Shrinkage};

use crate::ir::{Builder, Float, Kernel};
use crate::{Direction, Precision};

/// Identifies a kernel that applies a filter bank.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FilterKey {
    bank: Arc<Bank>,
    edge: Edge,
    direction: Direction,
    variant: FilterVariant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum FilterVariant {
    /// One level of 1-D signals, boundaries included.
    Lines,
    /// One level of images, boundaries included.
    Images,
    /// This many levels of 1-D signals, away from their boundaries.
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

    /// The approximation and the detail coefficient of F samples, which `pair` loads two at a time.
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
                        // With separate rounding instead of an FMA, Haar's products of equal samples cancel exactly.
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

    /// Adds the contribution of an approximation and a detail coefficient to `sum`. `step` is their index among the
    /// F / 2 pairs that contribute to the sample.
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

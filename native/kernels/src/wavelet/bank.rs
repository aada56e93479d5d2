//! A wavelet's four filters.

use std::hash::{Hash, Hasher};

/// A low-pass filter and the matching high-pass filter.
#[derive(Clone, Debug, PartialEq)]
pub struct FilterPair<T = f64> {
    /// The taps of the low-pass filter.
    pub low: Vec<T>,
    /// The taps of the high-pass filter.
    pub high: Vec<T>,
}

/// A two-channel filter bank. All four filters have the same even count of finite taps.
#[derive(Clone, Debug, PartialEq)]
pub struct Bank {
    /// The decomposition filters, in correlation order: the reverse of PyWavelets' order.
    pub analysis: FilterPair,
    /// The reconstruction filters, in PyWavelets' order.
    pub synthesis: FilterPair,
}

impl Bank {
    /// Maximum number of taps in a filter.
    pub const MAX_TAPS: usize = 128;

    /// Number of taps in each filter.
    pub fn taps(&self) -> usize {
        self.analysis.low.len()
    }
}

impl Eq for Bank {}

impl Hash for Bank {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding 0 turns -0 into +0, so that equal banks hash alike.
        self.analysis.low.iter().for_each(|tap| (tap + 0.0).to_bits().hash(state));
    }
}

//! A wavelet's four filters.

use std::hash::{Hash, Hasher};

/// Each pair is the low filter and the high one. All four have the same even count of finite taps.
#[derive(Clone, Debug, PartialEq)]
pub struct Bank {
    /// In the order in which they meet the samples, which is the reverse of PyWavelets'.
    pub analysis: [Vec<f64>; 2],
    /// In PyWavelets' order.
    pub synthesis: [Vec<f64>; 2],
}

impl Bank {
    /// The most taps in a filter.
    pub const MAX_TAPS: usize = 128;

    /// The taps in each filter.
    pub fn taps(&self) -> usize {
        self.analysis[0].len()
    }
}

impl Eq for Bank {}

impl Hash for Bank {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding 0 makes both zeros the same.
        self.analysis[0].iter().for_each(|tap| (tap + 0.0).to_bits().hash(state));
    }
}

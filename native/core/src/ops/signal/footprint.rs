//! Which samples each output of a convolution depends on.
//!
//! A transform would spread one NaN or infinity over a whole block. So both engines transform such a sample as
//! 0, and then write NaN over the outputs that a direct sum would have made NaN.

/// Output i depends on the `taps` samples from i - `lead` on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    pub samples: usize,
    pub outputs: usize,
    pub taps: usize,
    pub lead: usize,
    /// Whether positions wrap around. If not, those outside the samples count as zeros.
    pub is_circular: bool,
}

impl Footprint {
    /// Whether every output depends on every sample.
    pub fn is_total(self) -> bool {
        if self.is_circular { self.taps >= self.samples } else { self.samples == 1 && self.outputs == 1 }
    }

    /// For each output in turn, whether it depends on a sample that `is_marked`.
    pub fn marked_outputs(self, is_marked: impl Fn(usize) -> bool) -> impl Iterator<Item = bool> {
        // Positions count from the first output's first sample.
        let sample_at = move |position: usize| match self.is_circular {
            true => Some((position + self.samples - self.lead % self.samples) % self.samples),
            false => position.checked_sub(self.lead).filter(|&sample| sample < self.samples),
        };
        let mut first_clean_output = 0;
        (0..self.outputs + self.taps - 1).filter_map(move |position| {
            if sample_at(position).is_some_and(&is_marked) {
                first_clean_output = position + 1;
            }
            position.checked_sub(self.taps - 1).map(|output| output < first_clean_output)
        })
    }
}

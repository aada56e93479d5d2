//! One second-order section of an IIR filter.

use crate::Result;
use crate::error::require;

/// (b0 + b1 / z + b2 / z^2) / (a0 + a1 / z + a2 / z^2), laid out as a row of SciPy's `sos`. Filtering needs an a0 of 1.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Section {
    pub(super) b: [f64; 3],
    pub(super) a: [f64; 3],
}

/// The two delays of a section in transposed direct form II.
pub type SectionState = [f64; 2];

impl Section {
    /// Checks a section of the caller's, and divides it by its a0.
    pub fn normalised(self) -> Result<Self> {
        let section = self.divided_by_a0();
        require!(
            section.b.iter().chain(&section.a).all(|coefficient| coefficient.is_finite()),
            "sections",
            "A section's coefficients must be finite, and its a0 must not be 0."
        );
        Ok(section)
    }

    pub(super) fn divided_by_a0(self) -> Self {
        let divide = |coefficient: f64| coefficient / self.a[0];
        Self { b: self.b.map(divide), a: self.a.map(divide) }
    }

    /// Whether both poles are inside the unit circle.
    pub(super) fn is_stable(&self) -> bool {
        let [_, a1, a2] = self.a;
        a2 < 1.0 && a1.abs() < 1.0 + a2
    }

    /// Takes one sample, and gives one.
    #[inline(always)]
    pub(super) fn step(&self, state: &mut SectionState, input: f64) -> f64 {
        let Self { b: [b0, b1, b2], a: [_, a1, a2] } = *self;
        let output = b0 * input + state[0];
        *state = [b1 * input - a1 * output + state[1], b2 * input - a2 * output];
        output
    }

    /// The state and the output after a constant `input` has lasted for ever. The section is stable.
    pub(super) fn steady_state(&self, input: f64) -> (SectionState, f64) {
        let Self { b: [b0, b1, b2], a: [_, a1, a2] } = *self;
        let output = input * (b0 + b1 + b2) / (1.0 + a1 + a2);
        ([output - b0 * input, b2 * input - a2 * output], output)
    }
}

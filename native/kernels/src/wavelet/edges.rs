//! Signal extension at the boundaries. Each extended sample is a weighted sum of at most three samples of the signal.

use crate::ir::{Builder, Divisor, Float, Int, Predicate};

/// PyWavelets' signal extension modes. Each shows the three samples that it puts before `1 2 4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// Half-sample symmetric: `4 2 1`.
    Symmetric,
    /// Zero padding: `0 0 0`.
    Zero,
    /// The boundary sample repeated: `1 1 1`.
    Constant,
    /// Whole-sample symmetric: `2 4 2`.
    Reflect,
    /// Periodic: `1 2 4`.
    Periodic,
    /// Linear extrapolation: `-2 -1 0`.
    Smooth,
    /// Half-sample antisymmetric: `-4 -2 -1`.
    Antisymmetric,
    /// Whole-sample antisymmetric: `-4 -2 0`.
    Antireflect,
    /// `2 4 4`: periodic, after the last sample of an odd-length signal is repeated. A band has exactly half as
    /// many coefficients as that signal has samples.
    Periodization,
}

/// The position of a signal's first sample in the inverse transform.
#[derive(Clone, Copy)]
pub struct SynthesisStart {
    /// Number of coefficients before the band that the sample reads.
    pub lead: usize,
    /// 1 if the sample is the second of its pair, and otherwise 0.
    pub parity: usize,
}

impl Edge {
    /// Every mode, in the order of their numbers in the C interface.
    pub const ALL: [Self; 9] = [
        Self::Symmetric,
        Self::Zero,
        Self::Constant,
        Self::Reflect,
        Self::Periodic,
        Self::Smooth,
        Self::Antisymmetric,
        Self::Antireflect,
        Self::Periodization,
    ];

    /// Number of extended samples before the signal that the first coefficient reads.
    pub fn lead(self, taps: usize) -> usize {
        if self == Self::Periodization { taps / 2 - 1 } else { taps - 2 }
    }

    /// Number of coefficients in each band of a signal of `length`.
    pub fn band(self, length: usize, taps: usize) -> usize {
        if self == Self::Periodization { length.div_ceil(2) } else { (length + taps - 1) / 2 }
    }

    /// Where the inverse transform's first sample lies among the coefficients.
    pub fn synthesis_start(self, taps: usize) -> SynthesisStart {
        let trailing_taps = taps - 1 - self.lead(taps);
        SynthesisStart { lead: trailing_taps / 2, parity: 1 - trailing_taps % 2 }
    }

    /// The period of the extension in samples. It is 0 for a signal that is too short to reflect.
    pub fn period(self, length: usize) -> usize {
        match self {
            Self::Symmetric | Self::Antisymmetric => 2 * length,
            Self::Reflect | Self::Antireflect => 2 * length - 2,
            Self::Periodization => length.next_multiple_of(2),
            _ => length,
        }
    }

    /// The (index, weight) terms whose sum is the extended signal at any `position`.
    pub fn terms(self, length: usize, position: isize) -> impl Iterator<Item = (usize, f64)> {
        let period = self.period(length) as isize;
        let last = length - 1;
        let period_index = position.div_euclid(period) as f64;
        let phase = position.rem_euclid(period) as usize;
        let nearest = position.clamp(0, last as isize) as usize;
        let beyond = position.abs_diff(nearest as isize) as f64;
        let none = (0, 0.0);
        let sign = if phase > last { -1.0 } else { 1.0 };
        let mirrored = |gap: usize| phase.min(period as usize - gap - phase);
        let terms = match self {
            Self::Zero => [(nearest, (beyond == 0.0).into()), none, none],
            Self::Constant => [(nearest, 1.0), none, none],
            Self::Smooth => {
                let inner = if position < 0 { last.min(1) } else { last.saturating_sub(1) };
                [(nearest, 1.0 + beyond), (inner, -beyond), none]
            }
            Self::Periodic | Self::Periodization => [(phase.min(last), 1.0), none, none],
            Self::Symmetric => [(mirrored(1), 1.0), none, none],
            Self::Antisymmetric => [(mirrored(1), sign), none, none],
            Self::Reflect => [(mirrored(0), 1.0), none, none],
            Self::Antireflect => {
                [(mirrored(0), sign), (0, -2.0 * period_index), (last, 2.0 * period_index + 1.0 - sign)]
            }
        };
        terms.into_iter().filter(|&(_, weight)| weight != 0.0)
    }
}

/// One of [`Edge::terms`], in a kernel.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub index: Int,
    pub weight: Float,
    /// The term contributes only where this is set.
    pub is_used: Predicate,
}

/// An extended signal whose length is known at launch time. Positions count from `lead` samples before its start.
#[derive(Clone, Copy)]
pub(super) struct ExtendedLine {
    period: Divisor,
    length: Int,
    /// The offset that turns a position into its distance from the signal's start plus `lead_periods` whole periods.
    shift: Int,
    lead_periods: Int,
}

impl ExtendedLine {
    pub fn parameters(code: &mut Builder) -> Self {
        let period = code.divisor_parameter();
        let [length, shift, lead_periods] = code.int_parameters();
        Self { period, length, shift, lead_periods }
    }

    pub fn arguments(edge: Edge, length: usize, lead: usize) -> impl Iterator<Item = usize> {
        let period = edge.period(length);
        let lead_periods = lead.div_ceil(period);
        Divisor::arguments(period).into_iter().chain([length, lead_periods * period - lead, lead_periods])
    }

    pub fn terms(self, code: &mut Builder, edge: Edge, lead: usize, position: Int) -> Vec<Term> {
        let [zero, one, two, lead] = [0, 1, 2, lead].map(|value| code.int(value));
        let unit = code.float(1.0);
        let last = code.int_sub(self.length, one);
        let shifted = code.int_add(position, self.shift);
        let (period_index, phase) = code.div_rem_by(shifted, self.period);
        let past_start = code.saturating_sub(position, lead);
        let before = code.saturating_sub(lead, position);
        let nearest = code.int_min(past_start, last);
        let after = code.saturating_sub(past_start, last);
        let beyond = code.int_add(before, after);
        let is_outside = code.less_than(zero, beyond);
        let is_mirrored = code.less_than(last, phase);
        let minus = code.float(-1.0);
        let sign = code.select(is_mirrored, minus, unit);
        let [symmetric, reflected] = [one, zero].map(|gap| {
            let end = code.int_sub(self.period.value, gap);
            let image = code.int_sub(end, phase);
            code.int_min(phase, image)
        });
        let term = |index, weight| Term { index, weight, is_used: Predicate::Always };
        let outer = |index, weight| Term { index, weight, is_used: is_outside };
        match edge {
            Edge::Zero => vec![Term { index: nearest, weight: unit, is_used: code.equal(beyond, zero) }],
            Edge::Constant => vec![term(nearest, unit)],
            Edge::Smooth => {
                let second = code.int_min(one, last);
                let last_but_one = code.saturating_sub(self.length, two);
                let is_before = code.less_than(position, lead);
                let distance = code.int_to_float(beyond);
                let inner = code.select_int(is_before, second, last_but_one);
                vec![term(nearest, code.add(unit, distance)), outer(inner, code.negate(distance))]
            }
            Edge::Periodic | Edge::Periodization => vec![term(code.int_min(phase, last), unit)],
            Edge::Symmetric => vec![term(symmetric, unit)],
            Edge::Antisymmetric => vec![term(symmetric, sign)],
            Edge::Reflect => vec![term(reflected, unit)],
            Edge::Antireflect => {
                let [period_index, origin] =
                    [period_index, self.lead_periods].map(|count| code.int_to_float(count));
                let period_index = code.subtract(period_index, origin);
                let flip = code.subtract(unit, sign);
                let twice = code.add(period_index, period_index);
                vec![
                    term(reflected, sign),
                    outer(zero, code.negate(twice)),
                    outer(last, code.add(twice, flip)),
                ]
            }
        }
    }
}

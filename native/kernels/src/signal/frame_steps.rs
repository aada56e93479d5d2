//! What the signal operations do to each frame, as expressions that are fused into its transform.

use std::f64::consts::LOG10_2;

use crate::graph::{Binary, ElementType, Graph, NodeId, Op, Source, Unary};
use crate::ir::{Builder, Float};
use crate::{Direction, Framing, Fusion, InOut, LineExpression, Precision, Problem, SecondTransform, View};

/// The indices of the expressions' constants.
const WINDOW_OR_GAINS: usize = 0;
const SCALE_IN_DECIBELS: usize = 1;

/// What is stored for a bin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinFormat {
    /// The complex value.
    Complex,
    /// The magnitude.
    Magnitude,
    /// The squared magnitude.
    Power,
    /// 10 log10 of the power, even where the power itself is out of range. A magnitude of 0 counts as the smallest
    /// positive number, which keeps silence finite and below every other level.
    Decibels,
}

/// What turns a frame into a spectrum, besides its window and its transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpectrumSteps {
    /// Whether each frame's mean is subtracted before the window, as [`Detrending`] describes.
    pub is_detrended: bool,
    /// The format in which bins are stored.
    pub bin_format: BinFormat,
    /// Whether a magnitude or power is halved at the DC and Nyquist bins, which have no negative-frequency partner.
    pub halves_ends: bool,
}

/// Where a detrended transform gets the sum of a frame's deviations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameSums {
    /// The block computes it, which requires a single pass.
    InBlock,
    /// An earlier kernel has stored it at [`StepArguments::sums`].
    Stored,
}

/// The values of the sources of these expressions.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepArguments {
    /// The address of the window, or of the filter's spectrum.
    pub constants: u64,
    /// The address of [`FrameSums::Stored`].
    pub sums: u64,
    /// The address of a 32-bit flag, which is set by a sample that is NaN or infinite.
    pub non_finite_flag: u64,
    /// The factor on the transform's results.
    pub scale: f64,
}

impl StepArguments {
    /// The argument for one source.
    pub fn get(&self, source: Source, precision: Precision) -> u64 {
        match source {
            Source::Constant(WINDOW_OR_GAINS) => self.constants,
            Source::NonFiniteFlag => self.non_finite_flag,
            Source::Input(_) => self.sums,
            Source::Parameter { index: SCALE_IN_DECIBELS, .. } => precision.bits(20.0 * self.scale.log10()),
            _ => unreachable!("no signal operation has {source:?}"),
        }
    }
}

impl SpectrumSteps {
    /// The steps around `transform`, which is that of one frame.
    pub fn fusion(self, transform: &Problem, sums: FrameSums) -> Fusion {
        Fusion {
            prologue: Some(self.prologue(transform, sums)),
            epilogue: (self.bin_format != BinFormat::Complex).then(|| self.epilogue(transform)),
            // The level of the scale is added instead, since a scaled bin could overflow.
            is_unscaled: self.bin_format == BinFormat::Decibels,
            ..Fusion::default()
        }
    }

    fn prologue(self, transform: &Problem, sums: FrameSums) -> LineExpression {
        let segment = transform.input.volume();
        let sample_type = ElementType::floating(transform.precision, transform.kind.is_complex().input);
        LineExpression::of_line(sample_type, segment, |graph, mut samples| {
            if self.is_detrended {
                samples = Detrending { segment }.without_mean(graph, samples, sums);
            }
            let window = graph.constant(WINDOW_OR_GAINS, ElementType::Real(transform.precision), &[segment]);
            graph.binary(Binary::Multiply, samples, window)
        })
    }

    fn epilogue(self, transform: &Problem) -> LineExpression {
        let precision = transform.precision;
        let count = transform.output.volume();
        LineExpression::of_line(ElementType::Complex(precision), count, |graph, bins| {
            let (levels, halved) = if self.bin_format == BinFormat::Decibels {
                let unscaled = graph.unary(Unary::Decibels, bins);
                let scale = graph.parameter(SCALE_IN_DECIBELS, ElementType::Real(precision));
                let levels = graph.binary(Binary::Add, unscaled, scale);
                (levels, graph.with_number(Binary::Subtract, levels, 10.0 * LOG10_2))
            } else {
                let operation =
                    if self.bin_format == BinFormat::Power { Unary::AbsSquared } else { Unary::Abs };
                let levels = graph.unary(operation, bins);
                (levels, graph.with_number(Binary::Multiply, levels, 0.5))
            };
            let length = transform.axes[0].length;
            let ends = [0, length / 2]
                .into_iter()
                .filter(|end| self.halves_ends && (2 * end).is_multiple_of(length));
            let one_sided = ends.fold(levels, |others, end| {
                let indices = graph.range(count);
                let is_end = graph.with_number(Binary::Equal, indices, end as f64);
                graph.select(is_end, halved, others)
            });
            match self.bin_format {
                BinFormat::Decibels => {
                    graph.with_number(Binary::Maximum, one_sided, 20.0 * precision.min_positive().log10())
                }
                _ => one_sided,
            }
        })
    }
}

/// The prologue that reads NaN and infinity as 0, so that `transform` does not spread them over whole lines.
pub fn finite_samples(transform: &Problem) -> LineExpression {
    let sweep = &transform.sweeps()[0];
    let sample_type = ElementType::floating(transform.precision, transform.kind.is_complex().input);
    LineExpression::of_line(sample_type, transform.input.extents[sweep.axis].count, Graph::zero_if_not_finite)
}

/// Fast convolution in one pass: a complex FFT, a product with the filter's spectrum, and the unscaled inverse FFT.
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    /// Whether the input and the output are complex.
    pub is_complex: InOut<bool>,
    /// Whether a sample that is NaN or infinite is read as 0.
    pub zeroes_non_finite: bool,
    /// The framing of the input and of the output.
    pub framing: InOut<Framing>,
    /// See [`Fusion::second_frame_offset`]. A real filter does not mix real and imaginary parts, and both frames are
    /// from one signal, so a NaN stays in its channel.
    pub second_frame_offset: Option<usize>,
}

impl Filter {
    /// The steps around `transform`, which is the complex forward FFT from the filter's input to its output.
    pub fn fusion(self, transform: &Problem) -> Fusion {
        let Self { is_complex, zeroes_non_finite, framing, second_frame_offset } = self;
        let length = transform.axes[0].length;
        let complex = ElementType::Complex(transform.precision);
        let sample_type = ElementType::floating(transform.precision, is_complex.input);
        let has_one_real_frame = is_complex.map(|is_complex| !is_complex && second_frame_offset.is_none());
        let prologue = (zeroes_non_finite || has_one_real_frame.input).then(|| {
            LineExpression::of_line(sample_type, transform.input.volume(), |graph, samples| {
                if zeroes_non_finite { graph.zero_if_not_finite(samples) } else { samples }
            })
        });
        let between = LineExpression::of_line(complex, length, |graph, bins| {
            let gains = graph.constant(WINDOW_OR_GAINS, complex, &[length]);
            graph.binary(Binary::Multiply, bins, gains)
        });
        let epilogue = has_one_real_frame.output.then(|| {
            LineExpression::of_line(complex, length, |graph, samples| graph.unary(Unary::Real, samples))
        });
        let second = Some(SecondTransform { between, direction: Direction::Inverse });
        Fusion {
            prologue,
            second,
            epilogue,
            is_unscaled: true,
            framing,
            second_frame_offset,
            ..Fusion::default()
        }
    }
}

/// The power of two by which a frame's samples are multiplied, so that the sums of very large ones stay finite.
///
/// It stops shrinking at 2^-16. A smaller one would silently cost the smallest normal numbers their digits, whereas an
/// overflow shows as infinity or NaN.
pub fn headroom(segment: usize) -> f64 {
    ((4 * segment).next_power_of_two().min(1 << 16) as f64).recip()
}

/// Removal of a frame's mean. The samples first become deviations from a reference, times the [`headroom`], and the
/// mean is that of the deviations. So a large offset costs no accuracy, and a constant frame becomes exactly 0.
///
/// The reference is the median of three samples, so that one spike or dropout is never taken for the frame's level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Detrending {
    /// Number of samples in a frame.
    pub segment: usize,
}

impl Detrending {
    /// The positions of the three samples. They are even, since real samples may be loaded in pairs, and unevenly
    /// spaced, so that a pulse train seldom hits two.
    pub fn reference_positions(self) -> [usize; 3] {
        [17, 47, 89].map(|percent| self.segment * percent / 200 * 2)
    }

    /// The deviations of real `samples`, given the three at the reference positions. It is for the kernel that makes
    /// [`FrameSums::Stored`].
    pub(super) fn deviations(
        self,
        code: &mut Builder,
        samples: &[Float],
        [a, b, c]: [Float; 3],
    ) -> Vec<Float> {
        let low = code.min(a, b);
        let high = code.max(a, b);
        let below_high = code.min(high, c);
        let median = code.max(low, below_high);
        let offset = code.times(median, -headroom(self.segment));
        samples.iter().map(|&sample| code.times_plus(sample, headroom(self.segment), offset)).collect()
    }

    fn without_mean(self, graph: &mut Graph, samples: NodeId, sums: FrameSums) -> NodeId {
        let element = graph.element(samples);
        let references =
            self.reference_positions().map(|index| graph.add(Op::LineElement(index), &[], element, vec![]));
        let mut median_of = |part: Unary| {
            let [a, b, c] = references.map(|sample| graph.unary(part, sample));
            let low = graph.binary(Binary::Minimum, a, b);
            let high = graph.binary(Binary::Maximum, a, b);
            let below_high = graph.binary(Binary::Minimum, high, c);
            graph.binary(Binary::Maximum, low, below_high)
        };
        let [real, imaginary] = [Unary::Real, Unary::Imaginary].map(&mut median_of);
        let reference =
            if element.is_complex() { graph.binary(Binary::FromParts, real, imaginary) } else { real };
        let [scaled, scaled_reference] =
            [samples, reference].map(|x| graph.with_number(Binary::Multiply, x, headroom(self.segment)));
        let deviations = graph.binary(Binary::Subtract, scaled, scaled_reference);
        let sum = match sums {
            FrameSums::InBlock => graph.view(Op::LineSum, deviations, vec![]),
            FrameSums::Stored => graph.input(element, View::dense(&[])),
        };
        let mean = graph.with_number(Binary::Multiply, sum, (self.segment as f64).recip());
        graph.binary(Binary::Subtract, deviations, mean)
    }
}

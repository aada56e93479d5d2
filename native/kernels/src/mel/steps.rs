//! What is done to each frame before and after its transform, as expressions that are fused into that transform.

use crate::graph::{Binary, ElementType, Graph, NodeId, PadMode, Source, Unary};
use crate::{Framing, Fusion, InOut, LineExpression, Precision, Problem, View};

/// The indices of the expressions' constants.
const WINDOW: usize = 0;
const PRE_EMPHASIS: usize = 1;

/// The indices of the expressions' inputs.
const FRAMES: usize = 0;
const MEANS: usize = 1;

/// What turns a frame into the values that the filters weigh, besides its window and its transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameSteps {
    /// Whether the frame's mean is subtracted first.
    pub is_detrended: bool,
    /// Whether a share of the sample before is then subtracted from each sample. The first is its own predecessor.
    pub has_pre_emphasis: bool,
    /// Whether the filters weigh magnitudes, and not powers.
    pub is_magnitude: bool,
}

/// The values of the sources of these expressions.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameSources {
    /// The address of the window.
    pub window: u64,
    /// The address of the frames that [`super::CutFrames`] has stored.
    pub frames: u64,
    /// The address of the means that [`super::FrameMoments`] has stored.
    pub means: u64,
    /// The coefficient of the pre-emphasis.
    pub pre_emphasis: f64,
}

impl FrameSources {
    /// The argument for one source.
    pub fn get(&self, source: Source, precision: Precision) -> u64 {
        match source {
            Source::Constant(WINDOW) => self.window,
            Source::Input(FRAMES) => self.frames,
            Source::Input(MEANS) => self.means,
            Source::Parameter { index: PRE_EMPHASIS, .. } => precision.bits(self.pre_emphasis),
            _ => unreachable!("no mel feature has {source:?}"),
        }
    }
}

impl FrameSteps {
    /// Whether the transform can read its frames straight from a signal. If not, it reads only stored frames.
    pub fn reads_signal(self) -> bool {
        !self.is_detrended && !self.has_pre_emphasis
    }

    /// The problem that has these steps around `transform`, which is that of one frame.
    pub fn around(self, transform: &Problem, hop: usize) -> Problem {
        let real = ElementType::Real(transform.precision);
        let segment = transform.input.volume();
        let windowed = |graph: &mut Graph, samples| {
            let window = graph.constant(WINDOW, real, &[segment]);
            graph.binary(Binary::Multiply, samples, window)
        };
        let prologue = if self.reads_signal() {
            LineExpression::of_line(real, segment, windowed)
        } else {
            LineExpression::of_arrays(|graph| {
                let samples = self.conditioned_frame(graph, real, segment);
                windowed(graph, samples)
            })
        };
        let bin_type = ElementType::Complex(transform.precision);
        let epilogue = LineExpression::of_line(bin_type, transform.output.volume(), |graph, bins| {
            graph.unary(if self.is_magnitude { Unary::Abs } else { Unary::AbsSquared }, bins)
        });

        let (framing, distance) =
            if self.reads_signal() { (Framing::Inside, hop) } else { (Framing::None, segment) };
        let fusion = Fusion {
            prologue: Some(prologue),
            epilogue: Some(epilogue),
            is_unscaled: true,
            framing: InOut::new(framing, Framing::None),
            ..Fusion::default()
        };
        Problem { input: View { distance, ..transform.input.clone() }, fusion, ..transform.clone() }
    }

    fn conditioned_frame(self, graph: &mut Graph, real: ElementType, segment: usize) -> NodeId {
        let stored = View { distance: super::CutFrames::pitch(segment), ..View::dense(&[segment]) };
        let mut samples = graph.input(real, stored);
        if self.is_detrended {
            let mean = graph.input(real, View::dense(&[]));
            samples = graph.binary(Binary::Subtract, samples, mean);
        }
        if self.has_pre_emphasis {
            let previous = graph.pad(samples, 0, 1, segment, PadMode::Edge);
            let coefficient = graph.parameter(PRE_EMPHASIS, real);
            let share = graph.binary(Binary::Multiply, previous, coefficient);
            samples = graph.binary(Binary::Subtract, samples, share);
        }
        samples
    }
}

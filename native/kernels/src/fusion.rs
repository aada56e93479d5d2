//! What a transform's kernels do besides the transform: expressions before and after it, a second transform of the same
//! lines, and cutting signals into frames.

use crate::graph::Source;
use crate::ir::Divisor;
use crate::mel::{BandArguments, FilterBank};
use crate::pass::Side;
use crate::{Direction, Domain, InOut, LineExpression, TransformKind};

/// How the items of an input or an output are located.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Framing {
    /// No framing: the view alone locates the items.
    #[default]
    None,
    /// The items are frames that lie wholly inside their signals. The view's distance is the hop, and [`Frames`]
    /// has the rest of the layout.
    Inside,
    /// Like `Inside`, but a frame may extend past either end of its signal, where it reads zeros and writes nothing.
    Clipped,
}

/// A second FFT of each line, which starts in the kernel where the first ends. For real samples the length must be
/// even, and the two directions must differ. Only a complex forward FFT and its inverse can take several passes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SecondTransform {
    /// Maps each result of the first transform to the input of the second at the same position.
    pub between: LineExpression,
    /// The direction of the second transform.
    pub direction: Direction,
}

/// The steps that are fused into a problem's kernels. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fusion {
    /// Computes each input of the transform. One without a `Line` node replaces the kernel's load of the input array.
    pub prologue: Option<LineExpression>,
    /// A second transform, which requires `is_unscaled`.
    pub second: Option<SecondTransform>,
    /// Computes what is stored from each result. If it moves or drops elements, or its type is not the real or complex
    /// one of the problem's precision, it replaces the kernel's store. The output array is then row-major, with the
    /// epilogue's dimensions.
    pub epilogue: Option<LineExpression>,
    /// Whether the launch's scale factor is ignored, because the expressions include it.
    pub is_unscaled: bool,
    /// The framing of the input and of the output. Only samples are framed, never bins.
    pub framing: InOut<Framing>,
    /// For complex transforms of real frames: the imaginary parts carry a second frame of the same signal, which starts
    /// this many samples after the first.
    pub second_frame_offset: Option<usize>,
    /// Whether each block stores only the sum of its items. This requires a single pass.
    pub is_summed: bool,
    /// The filters whose sums each block stores in place of its lines, which the epilogue has made real. They go where
    /// the [`BandArguments`] say, and the output array is not used. This requires a single pass.
    pub filter_bank: Option<FilterBank>,
    /// Whether the blocks take the lines from last to first. A single kernel then starts with what a kernel in the
    /// usual order has left in the L2 cache.
    pub is_reversed: bool,
}

impl Fusion {
    /// The prologue, the expression between two transforms, and the epilogue. Their parameters are in that order.
    pub(crate) fn expression_slots(&self) -> [Option<&LineExpression>; 3] {
        [self.prologue.as_ref(), self.second.as_ref().map(|second| &second.between), self.epilogue.as_ref()]
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = &LineExpression> {
        self.expression_slots().into_iter().flatten()
    }

    /// The arguments that the expressions need.
    pub(crate) fn sources(&self) -> impl Iterator<Item = Source> {
        self.expressions().flat_map(|fused| fused.expression.sources())
    }

    /// The steps of one sweep or pass, given whether it reads the problem's input and whether it writes its output.
    pub(crate) fn of_part(&self, InOut { input: is_first, output: is_last }: InOut<bool>) -> Self {
        let framing = |is_end, side| if is_end { self.framing[side] } else { Framing::None };
        Self {
            prologue: self.prologue.clone().filter(|_| is_first),
            epilogue: self.epilogue.clone().filter(|_| is_last),
            framing: InOut::new(framing(is_first, Side::Input), framing(is_last, Side::Output)),
            ..self.clone()
        }
    }

    /// Whether a block keeps its output lines in shared memory, and stores only sums of their values.
    pub(crate) fn reduces_output(&self) -> bool {
        self.is_summed || self.filter_bank.is_some()
    }

    /// Whether the lines of a transform of this kind must fit in a block.
    pub(crate) fn needs_one_pass(&self, kind: TransformKind) -> bool {
        let is_complex_filter = |second: &SecondTransform| {
            kind == TransformKind::Fourier(Domain::Complex, Direction::Forward)
                && second.direction == Direction::Inverse
        };
        self.reduces_output()
            || self.second.as_ref().is_some_and(|second| !is_complex_filter(second))
            || self.prologue.as_ref().is_some_and(LineExpression::has_line_sum)
    }

    /// The prologue that replaces the kernel's load of the input, or the epilogue that replaces its store.
    pub(crate) fn expression_replacing_access(&self, side: Side) -> Option<&LineExpression> {
        match side {
            Side::Input => self.prologue.as_ref().filter(|prologue| prologue.line().is_none()),
            Side::Output => self.epilogue.as_ref().filter(|epilogue| {
                let precision = epilogue.line().expect("an epilogue reads the line").element.precision();
                !epilogue.expression.keeps_order()
                    || !epilogue.expression.result().element.is_floating(precision)
            }),
        }
    }

    /// Whether the first transform's input and the last one's results are complex.
    pub(crate) fn transforms_are_complex(&self, kind: TransformKind) -> InOut<bool> {
        if self.second.is_some() { InOut::both(kind.is_complex().input) } else { kind.is_complex() }
    }

    /// Whether the input array and the output array are complex. A side whose access an expression replaces counts as
    /// an array of the transform's type.
    pub(crate) fn arrays_are_complex(&self, kind: TransformKind) -> InOut<bool> {
        if self.second_frame_offset.is_some() {
            return InOut::both(false);
        }
        let read = self.prologue.as_ref().and_then(LineExpression::line);
        let usual_epilogue =
            self.epilogue.as_ref().filter(|_| self.expression_replacing_access(Side::Output).is_none());
        let written = usual_epilogue.map(|epilogue| epilogue.expression.result());
        let InOut { input, output } = self.transforms_are_complex(kind);
        InOut::new(
            read.map_or(input, |node| node.element.is_complex()),
            written.map_or(output, |node| node.element.is_complex()),
        )
    }
}

/// What the launches of a fused problem take in addition to its arrays.
#[derive(Clone, Copy)]
pub struct FusedArguments<'a> {
    /// The layout of a framed input or output.
    pub frames: Frames,
    /// Gives the argument for each source of the expressions.
    pub sources: &'a dyn Fn(Source) -> u64,
    /// The arguments of a filter bank.
    pub bands: Option<BandArguments>,
}

impl Default for FusedArguments<'_> {
    /// The arguments of a problem that has no frames, sources or filter bank.
    fn default() -> Self {
        Self {
            frames: Frames::default(),
            sources: &|source| panic!("no argument was given for {source:?}"),
            bands: None,
        }
    }
}

/// The layout of the frames of a call. Positions count elements from the start of a channel's first frame, which is
/// where a framed array's address points. Every position must be below 2^31.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frames {
    /// Number of frames per channel.
    pub count: usize,
    /// Number of items per channel. For a summed problem it is `count` rounded up to whole blocks.
    pub slots: usize,
    /// Distance between consecutive channels, in elements.
    pub pitches: InOut<usize>,
    /// Position of the first sample of a clipped input's signal.
    pub lead: usize,
    /// Position just past the last sample of the signal, in a clipped input and a clipped output.
    pub limits: InOut<usize>,
}

impl Frames {
    pub(crate) fn arguments(&self, first: usize) -> [u64; 10] {
        let [slots, reciprocal, shift] = Divisor::arguments(self.slots.max(1));
        let Self { count, pitches, lead, limits, .. } = *self;
        [
            first,
            slots,
            reciprocal,
            shift,
            count,
            pitches.input,
            pitches.output,
            lead,
            limits.input,
            limits.output,
        ]
        .map(|integer| integer as u64)
    }
}

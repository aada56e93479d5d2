//! The pipeline of a convolution. Each axis in turn is cut into tiles and transformed, from the last to the first. The
//! inverse transforms then come in the opposite order, and join the tiles again. So on a GPU, the first axis has one
//! kernel, and each other axis two.

use warpfft_kernels::{Direction, Domain, TransformKind};

use super::{ConvolutionRequest, Form, Tiling};
use crate::ops::pipeline::{Binary, ElementType, Graph, NodeId, Reduction, TransformNode, View};

/// The index of the constant that is one tile with the filter's taps.
pub(super) const PLACED_TAPS: usize = 0;

struct Builder<'a> {
    graph: Graph,
    request: &'a ConvolutionRequest,
    tilings: &'a [Tiling],
}

/// The graph, and its result. A transform would spread one NaN or infinity over a whole tile. So such a sample
/// is convolved as 0, and the results that depend on it are then replaced by NaN.
pub(super) fn build(request: &ConvolutionRequest, tilings: &[Tiling], form: Form) -> (Graph, NodeId) {
    let mut this = Builder { graph: Graph::default(), request, tilings };
    let samples = this.graph.input(request.sample, input_view(request));
    if form == Form::Whole {
        let result = this.convolve_whole(samples);
        return (this.graph, result);
    }
    let mut result = this.convolve_tiles(samples);
    if this.has_floating_samples() {
        let is_nan = this.depends_on_non_finite(samples);
        result = this.graph.where_not_finite(is_nan, result);
    }
    (this.graph, result)
}

fn input_view(request: &ConvolutionRequest) -> View {
    let mut stored = request.shape.clone();
    stored[request.shape.len() - 1] = request.row_stride;
    View::dense(&stored).with_counts(&request.shape)
}

impl Builder<'_> {
    /// One transform over all axes, for tilings that have one tile each.
    fn convolve_whole(&mut self, samples: NodeId) -> NodeId {
        let lengths = Vec::from_iter(self.tilings.iter().map(|tiling| tiling.length));
        let taps = self.graph.constant(PLACED_TAPS, self.request.tap, &lengths);
        let mut values = self.graph.cast(samples, self.request.tap);
        for (axis, &Tiling { outside, lead, length, .. }) in self.tilings.iter().enumerate() {
            values = self.graph.pad(values, axis, lead, length, outside);
        }
        let domain = if self.is_real() { Domain::Real } else { Domain::Complex };
        let transform = |is_inverse| TransformNode {
            forward: TransformKind::Fourier(domain, Direction::Forward),
            is_inverse,
            axes: (0..lengths.len()).collect(),
        };
        let [bins, gains] = [values, taps].map(|x| self.graph.transform(x, transform(false), 0));
        let products = self.graph.binary(Binary::Multiply, bins, gains);
        let convolved = self.graph.transform(products, transform(true), lengths[lengths.len() - 1]);
        let tilings = self.tilings.iter().enumerate();
        tilings.fold(convolved, |x, (axis, tiling)| self.graph.slice(x, axis, 0, tiling.kept.count, 1))
    }

    fn convolve_tiles(&mut self, samples: NodeId) -> NodeId {
        let axes = 0..self.tilings.len();
        let lengths = Vec::from_iter(self.tilings.iter().map(|tiling| tiling.length));
        let mut gains = self.graph.constant(PLACED_TAPS, self.request.tap, &lengths);
        let mut values = samples;
        for axis in axes.clone().rev() {
            let Tiling { outside, lead, tiles, length, hop, .. } = self.tilings[axis];
            values = self.graph.pad(values, axis, lead, (tiles - 1) * hop + length, outside);
            values = self.frames(values, axis, length, hop);
            if axis + 1 == axes.end {
                // After the views, this is computed once for each element of a tile, and so joins the transform's load.
                values = self.graph.cast(values, self.request.tap);
                if self.has_floating_samples() {
                    values = self.graph.zero_if_not_finite(values);
                }
            }
            values = self.transform(values, axis, axis + 1, false);
            gains = self.transform(gains, axis, axis, false);
        }

        // Every axis is now two, of which the first counts the tiles.
        let bins = Vec::from_iter(self.graph.dimensions(gains).into_iter().flat_map(|count| [1, count]));
        let gains = self.graph.reshape(gains, &bins);
        values = self.graph.binary(Binary::Multiply, values, gains);
        for axis in axes {
            let Tiling { hop, kept, .. } = self.tilings[axis];
            values = self.transform(values, axis, axis + 1, true);
            values = self.graph.slice(values, axis + 1, 0, hop, 1);
            values = self.join(values, axis, kept.count);
        }
        values
    }

    /// Whether each result depends on a non-finite sample.
    ///
    /// The axis with the most taps is cut into blocks of that many samples, so a result's support along it is the end
    /// of one block and the start of the next. Only a block's first and last non-finite samples matter, and so the
    /// other axes have a much smaller array to dilate.
    fn depends_on_non_finite(&mut self, samples: NodeId) -> NodeId {
        let filter = &self.request.filter;
        let main = (0..filter.len()).rev().max_by_key(|&axis| filter[axis]).expect("there is an axis");
        let Tiling { outside, kept, .. } = self.tilings[main];
        let taps = filter[main];
        let blocks = kept.count.div_ceil(taps);
        let extended = self.graph.pad(samples, main, kept.lead, (blocks + 1) * taps, outside);

        // A new axis has each block and the next. The weights rise through the first and fall through the second: 1, 2,
        // 3 and 3, 2, 1 for three taps. So each half's maximum tells its non-finite sample that is nearest to the seam.
        let pairs = self.frames(extended, main, 2 * taps, taps);
        let mut dimensions = self.graph.dimensions(pairs);
        dimensions.splice(main + 1..main + 2, [2, taps]);
        let pairs = self.graph.reshape(pairs, &dimensions);
        let mut along_pair = vec![1; dimensions.len()];
        along_pair[main + 1..main + 3].copy_from_slice(&[2, taps]);
        let positions = self.graph.range(2 * taps);
        let positions = self.graph.reshape(positions, &along_pair);
        let [zero, one, end] =
            [0, 1, 2 * taps].map(|number| self.graph.literal(ElementType::INT, number as f64, 0.0));
        let from_start = self.graph.binary(Binary::Add, positions, one);
        let to_end = self.graph.binary(Binary::Subtract, end, positions);
        let weights = self.graph.binary(Binary::Minimum, from_start, to_end);
        let is_finite = self.is_finite(pairs);
        let marks = self.graph.select(is_finite, zero, weights);
        let mut nearest_to_seam = self.graph.reduce(Reduction::Max, marks, &[main + 2]);
        for axis in (0..filter.len()).filter(|&axis| axis != main) {
            nearest_to_seam =
                self.sliding_maximum(nearest_to_seam, axis, if axis > main { axis + 2 } else { axis });
        }

        // A result at position p of a block depends on the positions from p on, and on those before p in the next.
        let thresholds = self.graph.binary(Binary::Minimum, positions, to_end);
        let is_reached = self.graph.binary(Binary::Less, thresholds, nearest_to_seam);
        let [in_own, in_next] = [0, 1].map(|half| self.graph.slice(is_reached, main + 1, half, 1, 1));
        let is_nan = self.graph.binary(Binary::Or, in_own, in_next);
        let is_nan = self.join(is_nan, main + 1, taps);
        self.join(is_nan, main, kept.count)
    }

    fn is_finite(&mut self, x: NodeId) -> NodeId {
        let zero = self.graph.literal(self.request.tap, 0.0, 0.0);
        let product = self.graph.binary(Binary::Multiply, x, zero);
        self.graph.binary(Binary::Equal, product, zero)
    }

    /// The maximum over each result's support along the request's `axis`, which is the node's `node_axis`.
    fn sliding_maximum(&mut self, x: NodeId, axis: usize, node_axis: usize) -> NodeId {
        let Tiling { outside, kept, .. } = self.tilings[axis];
        let taps = self.request.filter[axis];
        let extended = self.graph.pad(x, node_axis, kept.lead, kept.count + taps - 1, outside);
        let windows = self.frames(extended, node_axis, kept.count, 1);
        let maxima = self.graph.reduce(Reduction::Max, windows, &[node_axis]);
        self.join(maxima, node_axis, kept.count)
    }

    /// Replaces an axis by two: its frames, and their elements.
    fn frames(&mut self, x: NodeId, axis: usize, length: usize, hop: usize) -> NodeId {
        let rank = self.graph.dimensions(x).len();
        let moved = self.graph.transpose(x, &Vec::from_iter((0..axis).chain(axis + 1..rank).chain([axis])));
        let frames = self.graph.frames(moved, length, hop);
        self.graph.transpose(frames, &Vec::from_iter((0..axis).chain([rank - 1, rank]).chain(axis..rank - 1)))
    }

    /// Merges an axis with the next, and keeps the first `count` elements.
    fn join(&mut self, x: NodeId, axis: usize, count: usize) -> NodeId {
        let mut dimensions = self.graph.dimensions(x);
        dimensions[axis] *= dimensions.remove(axis + 1);
        let joined = self.graph.reshape(x, &dimensions);
        self.graph.slice(joined, axis, 0, count, 1)
    }

    /// Transforms the request's `axis`, which is the node's `node_axis`.
    fn transform(&mut self, x: NodeId, axis: usize, node_axis: usize, is_inverse: bool) -> NodeId {
        let is_halved = self.is_real() && axis == self.tilings.len() - 1;
        let domain = if is_halved { Domain::Real } else { Domain::Complex };
        let forward = TransformKind::Fourier(domain, Direction::Forward);
        self.graph.transform(
            x,
            TransformNode { forward, is_inverse, axes: vec![node_axis] },
            self.tilings[axis].length,
        )
    }

    /// Whether a sample can be NaN or infinite, which an integer cannot.
    fn has_floating_samples(&self) -> bool {
        self.request.sample == self.request.tap
    }

    fn is_real(&self) -> bool {
        matches!(self.request.tap, ElementType::Real(_))
    }
}

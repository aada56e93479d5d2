//! Builds a graph, and beside it evaluates each node on whole arrays, by its definition.

use std::f64::consts::{PI, TAU};

use rustfft::num_complex::Complex64;

use super::interpreted::Numbers;
use crate::graph::{Binary, ElementType, Graph, NodeId, PadMode, Reduction, TransformNode, Unary};
use crate::testing::launcher::noise;
use crate::{Direction, Domain, Precision, TransformKind, TrigKind, Trigonometric, Variant, View};

pub const ITEMS: usize = 3;

/// A node and its values.
#[derive(Clone)]
pub struct Array {
    pub id: NodeId,
    pub dimensions: Vec<usize>,
    pub is_complex: bool,
    /// The row-major elements of each item.
    pub items: Vec<Vec<Complex64>>,
}

impl Array {
    /// The element at some coordinates, of an array that this one is broadcast to.
    fn at(&self, item: usize, coordinates: &[usize]) -> Complex64 {
        let index =
            coordinates.iter().zip(&self.dimensions).fold(0, |outer, (at, count)| outer * count + at % count);
        self.items[item][index]
    }

    /// The element at `coordinates`, but with `index` along one axis.
    fn along(&self, item: usize, coordinates: &[usize], axis: usize, index: usize) -> Complex64 {
        let mut moved = coordinates.to_vec();
        moved[axis] = index;
        self.at(item, &moved)
    }
}

pub struct NaiveGraph {
    pub graph: Graph,
    pub precision: Precision,
    pub inputs: Vec<Numbers>,
    pub constants: Vec<Numbers>,
}

impl NaiveGraph {
    pub fn new(precision: Precision) -> Self {
        Self { graph: Graph::default(), precision, inputs: Vec::new(), constants: Vec::new() }
    }

    pub fn floating(&self, is_complex: bool) -> ElementType {
        ElementType::floating(self.precision, is_complex)
    }

    /// An input whose items are `distance` apart. Integers are below 100, and are cast to real numbers.
    pub fn input(&mut self, element: ElementType, dimensions: &[usize], distance: usize) -> Array {
        let view = View { distance, ..View::dense(dimensions) };
        let numbers = self.noise(element, view.required_length(ITEMS));
        let input = self.graph.input(element, view);
        let id = self.graph.cast(input, self.floating(element.is_complex()));
        let array = self.with_numbers(id, &numbers, distance);
        self.inputs.push(numbers);
        array
    }

    pub fn constant(&mut self, is_complex: bool, dimensions: &[usize]) -> Array {
        let numbers = self.noise(self.floating(is_complex), dimensions.iter().product());
        let id = self.graph.constant(self.constants.len(), numbers.element, dimensions);
        let array = self.with_numbers(id, &numbers, 0);
        self.constants.push(numbers);
        array
    }

    /// The sum or the product of two arrays of the same rank.
    pub fn combine(&mut self, operation: Binary, a: &Array, b: &Array) -> Array {
        let id = self.graph.binary(operation, a.id, b.id);
        self.tabulate(id, |item, at| match operation {
            Binary::Add => a.at(item, at) + b.at(item, at),
            _ => a.at(item, at) * b.at(item, at),
        })
    }

    /// The magnitudes or the conjugates.
    pub fn unary(&mut self, operation: Unary, x: &Array) -> Array {
        let id = self.graph.unary(operation, x.id);
        self.tabulate(id, |item, at| match operation {
            Unary::Abs => x.at(item, at).norm().into(),
            _ => x.at(item, at).conj(),
        })
    }

    pub fn slice(&mut self, x: &Array, axis: usize, start: usize, count: usize, step: isize) -> Array {
        let id = self.graph.slice(x.id, axis, start, count, step);
        self.tabulate(id, |item, at| {
            x.along(item, at, axis, start.wrapping_add_signed(step * at[axis].cast_signed()))
        })
    }

    pub fn roll(&mut self, x: &Array, axis: usize, shift: usize) -> Array {
        let count = x.dimensions[axis];
        let id = self.graph.pad(x.id, axis, shift, count, PadMode::Wrap);
        self.tabulate(id, |item, at| x.along(item, at, axis, (at[axis] + count - shift) % count))
    }

    pub fn pad_with_zeros(&mut self, x: &Array, axis: usize, before: usize, after: usize) -> Array {
        let count = x.dimensions[axis];
        let id = self.graph.pad(x.id, axis, before, before + count + after, PadMode::Zero);
        self.tabulate(id, |item, at| match at[axis].checked_sub(before).filter(|&index| index < count) {
            Some(index) => x.along(item, at, axis, index),
            None => Complex64::ZERO,
        })
    }

    pub fn swap_axes(&mut self, x: &Array, first: usize, second: usize) -> Array {
        let mut axes = Vec::from_iter(0..x.dimensions.len());
        axes.swap(first, second);
        let id = self.graph.transpose(x.id, &axes);
        self.tabulate(id, |item, at| x.at(item, &Vec::from_iter(axes.iter().map(|&axis| at[axis]))))
    }

    pub fn reshape(&mut self, x: &Array, dimensions: &[usize]) -> Array {
        Array { id: self.graph.reshape(x.id, dimensions), dimensions: dimensions.to_vec(), ..x.clone() }
    }

    /// The last axis as frames.
    pub fn frames(&mut self, x: &Array, length: usize, hop: usize) -> Array {
        let id = self.graph.frames(x.id, length, hop);
        let axis = x.dimensions.len() - 1;
        self.tabulate(id, |item, at| x.along(item, at, axis, at[axis] * hop + at[axis + 1]))
    }

    pub fn sum(&mut self, x: &Array, axis: usize) -> Array {
        let id = self.graph.reduce(Reduction::Sum, x.id, &[axis]);
        self.tabulate(id, |item, at| {
            (0..x.dimensions[axis]).map(|index| x.along(item, at, axis, index)).sum()
        })
    }

    /// A DFT along some axes. The samples of a real one have `real_length` along the last axis listed.
    pub fn fourier(
        &mut self,
        x: &Array,
        domain: Domain,
        is_inverse: bool,
        axes: &[usize],
        real_length: usize,
    ) -> Array {
        let forward = TransformKind::Fourier(domain, Direction::Forward);
        let id = self.graph.transform(
            x.id,
            TransformNode { forward, is_inverse, axes: axes.to_vec() },
            real_length,
        );
        let results = self.graph.dimensions(id);
        axes.iter().fold(
            Array { id, is_complex: self.graph.element(id).is_complex(), ..x.clone() },
            |x, &axis| {
                let is_real_inverse = domain == Domain::Real && is_inverse && Some(&axis) == axes.last();
                let length = if is_real_inverse { real_length } else { x.dimensions[axis] };
                let sign = if is_inverse { 1.0 } else { -1.0 };
                let sum = |terms: Complex64| if is_inverse { terms / length as f64 } else { terms };
                weighted_sums(&x, axis, results[axis], |element, n, k| {
                    let term =
                        sum(element * Complex64::cis(sign * TAU * (n * k % length) as f64 / length as f64));
                    match (is_real_inverse, (2 * n).is_multiple_of(length)) {
                        (false, _) => term,
                        (true, true) => term.re.into(),
                        (true, false) => (2.0 * term.re).into(),
                    }
                })
            },
        )
    }

    /// The DCT of type II of a real array.
    pub fn cosine(&mut self, x: &Array, axis: usize) -> Array {
        let kind = Trigonometric { basis: TrigKind::Cosine, variant: Variant::Two, is_orthogonal: false };
        let node = TransformNode {
            forward: TransformKind::Trigonometric(kind),
            is_inverse: false,
            axes: vec![axis],
        };
        let length = x.dimensions[axis];
        let term =
            |element, n, k| element * 2.0 * (PI * (k * (2 * n + 1)) as f64 / (2 * length) as f64).cos();
        Array { id: self.graph.transform(x.id, node, 0), ..weighted_sums(x, axis, length, term) }
    }

    fn noise(&self, element: ElementType, count: usize) -> Numbers {
        let seed = (self.inputs.len() + 100 * self.constants.len()) as u64 + 1;
        let mut values = noise(count * element.bytes() / element.scalar_bytes(), seed);
        if let ElementType::Integer { .. } = element {
            values.iter_mut().for_each(|value| *value = (value.abs() * 99.0).floor());
        }
        Numbers { element, values }
    }

    fn with_numbers(&self, id: NodeId, numbers: &Numbers, distance: usize) -> Array {
        let is_complex = numbers.element.is_complex();
        let parts = numbers.values.chunks(1 + usize::from(is_complex));
        let elements =
            Vec::from_iter(parts.map(|parts| Complex64::new(parts[0], parts.get(1).copied().unwrap_or(0.0))));
        let item = |item: usize| elements[item * distance..][..self.graph.node(id).volume()].to_vec();
        Array { id, dimensions: self.graph.dimensions(id), is_complex, items: (0..ITEMS).map(item).collect() }
    }

    fn tabulate(&self, id: NodeId, element: impl Fn(usize, &[usize]) -> Complex64) -> Array {
        let dimensions = self.graph.dimensions(id);
        Array {
            id,
            is_complex: self.graph.element(id).is_complex(),
            items: tabulate(&dimensions, element),
            dimensions,
        }
    }
}

fn tabulate(dimensions: &[usize], element: impl Fn(usize, &[usize]) -> Complex64) -> Vec<Vec<Complex64>> {
    let view = View::dense(dimensions);
    let coordinates =
        |index: usize| Vec::from_iter(view.extents.iter().map(|extent| index / extent.stride % extent.count));
    let item = |item| (0..view.volume()).map(|index| element(item, &coordinates(index))).collect();
    (0..ITEMS).map(item).collect()
}

/// x with `count` results along an axis. Result k is the sum of `term(x[n], n, k)` over n.
fn weighted_sums(
    x: &Array,
    axis: usize,
    count: usize,
    term: impl Fn(Complex64, usize, usize) -> Complex64,
) -> Array {
    let mut dimensions = x.dimensions.clone();
    dimensions[axis] = count;
    let items = tabulate(&dimensions, |item, at| {
        (0..x.dimensions[axis]).map(|n| term(x.along(item, at, axis, n), n, at[axis])).sum()
    });
    Array { id: x.id, dimensions, is_complex: x.is_complex, items }
}

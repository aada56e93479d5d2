//! The layers that compute a pass's fused expressions: its prologue, what lies between two transforms, and its
//! epilogue.

use std::rc::Rc;

use super::block::{Block, Line};
use super::complex::Complex;
use super::index::Index;
use super::{Point, Sink, Source, line_sum};
use crate::graph::{Bindings, ElementType, NodeId, Op, PlacedValue, Value};
use crate::ir::{Affine, Parts, Predicate};
use crate::line_expression::{Evaluation, LineIndex};
use crate::pass::Side;
use crate::{Direction, LineExpression};

/// An expression whose parameters the kernel has declared.
#[derive(Clone)]
pub(crate) struct Declared {
    pub fused: LineExpression,
    pub bindings: Bindings,
}

impl Declared {
    /// Prefetches what the expression loads for one element, unless a cache is expected to hold it.
    pub(super) fn prefetch(&self, block: &mut Block, line: &Line, index: Index, guard: Predicate) {
        let unknown = Complex::zero(&mut block.code);
        for access in self.evaluate(block, line, index, unknown, self.root()).accesses {
            let array = self.fused.expression.node(access.array);
            // Items that overlap would ask for each cache line several times, which costs as much as reading it.
            let overlaps =
                matches!(&array.op, Op::Array { view, .. } if (1..view.volume()).contains(&view.distance));
            if self.fused.uncached_bytes(array) > 0 && !overlaps {
                block.code.prefetch(access.pointer, guard);
            }
        }
    }

    fn root(&self) -> NodeId {
        self.fused.expression.root()
    }

    fn evaluate(
        &self,
        block: &mut Block,
        line: &Line,
        index: Index,
        value: Complex,
        target: NodeId,
    ) -> Evaluation {
        let index = LineIndex {
            first_item: block.first_item,
            line_number: block.line_number(line),
            along_line: Affine::of(&block.code, index.base).offset(index.offset),
        };
        let line_type = self.fused.line().unwrap_or(self.fused.expression.result()).element;
        self.fused.evaluate(&mut block.code, &self.bindings, &index, to_value(value, line_type), target)
    }

    /// The node `target` for a point of the thread's line on one side.
    fn map(&self, block: &mut Block, side: Side, has_pairs: bool, point: Point, target: NodeId) -> Complex {
        let line = block.thread_line(side);
        let mut results = Vec::new();
        for Point { position, value, .. } in point.elements(&mut block.code, has_pairs) {
            let Evaluation { result, were_finite, .. } = self.evaluate(block, &line, position, value, target);
            block.were_samples_finite = block.code.and(block.were_samples_finite, were_finite);
            results.push(result.value.parts(&mut block.code));
        }
        let im = if has_pairs { results[1].real } else { results[0].imaginary };
        Complex { re: results[0].real, im }
    }

    /// The source that computes a node of this prologue from the elements that `plain` loads.
    fn source(self, plain: Rc<Source>, target: NodeId) -> Source {
        Box::new(move |block, position, guard| {
            let value = plain(block, position, guard);
            let guard = position.and_below(&mut block.code, block.pass.access_count(Side::Input), guard);
            let point = Point { position, value, guard };
            let computed = self.map(block, Side::Input, block.pass.has_pairs(Side::Input), point, target);
            let zero = Complex::zero(&mut block.code);
            computed.select_or(&mut block.code, guard, zero)
        })
    }

    /// Stores the results of this epilogue for one point, wherever its views put them.
    fn store(&self, block: &mut Block, point: Point) {
        let node = self.fused.expression.result();
        let line = block.thread_line(Side::Output);
        let in_bounds = block.code.and(point.guard, line.in_bounds);
        let guard =
            point.position.and_below(&mut block.code, block.pass.access_count(Side::Output), in_bounds);
        for element in point.elements(&mut block.code, block.pass.has_pairs(Side::Output)) {
            let Evaluation { item, result: PlacedValue { value, position, exists }, .. } =
                self.evaluate(block, &line, element.position, element.value, self.root());
            let code = &mut block.code;
            let item_start = code.advance(block.arrays.output, item, node.volume() * node.element.bytes());
            let pointer = position.linear.address(code, item_start, node.element.bytes());
            let guard = code.and(guard, exists);
            node.element.store(code, pointer, value, guard);
        }
    }
}

/// The source that applies any prologue to the elements that `plain` loads.
pub(super) fn prologue(block: &mut Block, plain: Source) -> Source {
    let Some(mut prologue) = block.prologue.clone() else { return plain };
    let plain = Rc::new(plain);
    for (id, node) in prologue.fused.clone().whole_line_nodes() {
        let for_whole_line = match node.op {
            Op::LineElement(index) => plain_element(block, &plain, index),
            _ => line_sum::sum(block, &prologue.clone().source(Rc::clone(&plain), node.operands[0])),
        };
        prologue.bindings.values.insert(id, to_value(for_whole_line, node.element));
    }
    let root = prologue.root();
    prologue.source(plain, root)
}

/// Sets the flag of the prologue's [`Op::ZeroIfNotFinite`], if the thread has read a sample that was not finite.
pub(super) fn report_non_finite(block: &mut Block) {
    let Some(Declared { fused, bindings }) = &block.prologue else { return };
    fused.expression.set_flag_unless(&mut block.code, bindings, block.were_samples_finite);
}

/// Maps the results of the pass's first transform to the points that enter its second.
pub(super) fn between(block: &mut Block, mut points: Vec<Point>) -> Vec<Point> {
    let between = block.between.clone().expect("the pass has a second transform");
    let has_pairs = block.pass.line.is_packed() && block.pass.direction == Direction::Inverse;
    let phase = Index::of(block.thread_line(Side::Input).phase);
    for point in &mut points {
        let position = phase.plus_times(&mut block.code, point.position, block.pass.phases());
        point.value =
            between.map(block, Side::Input, has_pairs, Point { position, ..*point }, between.root());
    }
    points
}

/// The sink that applies any epilogue, and passes its results to `plain` unless it stores them itself.
pub(super) fn epilogue(block: &Block, plain: Sink) -> Sink {
    let Some(epilogue) = block.epilogue.clone() else { return plain };
    if block.pass.fusion.expression_replacing_access(Side::Output).is_some() {
        return Box::new(move |block, point| epilogue.store(block, point));
    }
    Box::new(move |block, point| {
        let value =
            epilogue.map(block, Side::Output, block.pass.has_pairs(Side::Output), point, epilogue.root());
        plain(block, Point { value, ..point });
    })
}

fn plain_element(block: &mut Block, plain: &Source, index: usize) -> Complex {
    let per_access = if block.pass.has_pairs(Side::Input) { 2 } else { 1 };
    let position = Index::of(block.code.int(0)).plus(index / per_access);
    let value = plain(block, position, Predicate::Always);
    if index.is_multiple_of(per_access) { value } else { value.swap() }
}

fn to_value(Complex { re, im }: Complex, element: ElementType) -> Value {
    if element.is_complex() { Value::Complex(Parts { real: re, imaginary: im }) } else { Value::Real(re) }
}

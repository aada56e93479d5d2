//! Generates the kernel that has all the steps for whole items.

use rustfft::num_complex::Complex64;

use super::{Argument, WholeItemPlan};
use crate::InOut;
use crate::fft::{self, Declared, KernelState, PassParameters};
use crate::graph::{Addressing, ArrayExpression, Bindings, Evaluator, NodeId, Position, Source};
use crate::ir::{Affine, Builder, Int, Kernel, Pointer, Space};
use crate::kernel_plan::PlannedPass;
use crate::pipeline::TransformStep;
use crate::pipeline::inlining::{Inlining, Scope};
use crate::pipeline::program::{Destination, Program, Step};
use crate::planner::planes::PlanePass;

/// The kernel, and what its launch needs.
pub(super) struct WholeItemCode {
    pub kernel: Kernel,
    pub table: Vec<Complex64>,
    pub arguments: Vec<Argument>,
    pub items_per_block: usize,
}

pub(super) fn generate(program: &Program, inlining: &Inlining, plan: &WholeItemPlan) -> WholeItemCode {
    let mut generator = Generator::new(program, inlining, plan);
    let mut planned = plan.kernel.passes.iter().zip(&plan.passes);
    let steps = Vec::from_iter(program.steps_of(Scope::Item));
    for (position, step) in steps.iter().enumerate() {
        generator.exit_idle_warps(&steps[position..]);
        match **step {
            Step::Transform { index, output } => {
                let (planned, pass) = planned.next().expect("each transform has a pass");
                generator = generator.transform(&program.transforms[index], output, planned, pass);
            }
            Step::Map { kernel, destination, .. } => {
                generator.map(program.kernels[kernel].expression(), destination)
            }
            _ => unreachable!("no other step has a plan"),
        }
    }
    let Generator { state, arguments, items_per_block, .. } = generator;
    let fft::Program { kernel, table } = state.finish("warpfft_pipeline_items".to_owned());
    WholeItemCode { kernel, table, arguments, items_per_block }
}

/// Emits the steps of the kernel, one after another.
struct Generator<'a> {
    program: &'a Program,
    inlining: &'a Inlining<'a>,
    state: KernelState,
    /// The arguments for the parameters that have been declared.
    arguments: Vec<Argument>,
    /// Number of items in the launch.
    items: Int,
    items_per_block: usize,
    /// The index of the block's first item.
    first_item: Int,
}

impl<'a> Generator<'a> {
    fn new(program: &'a Program, inlining: &'a Inlining<'a>, plan: &WholeItemPlan) -> Self {
        let items_per_block = plan.kernel.passes[0].recipe.lines_per_block / plan.passes[0].lines;
        let mut code = fft::builder(&plan.kernel);
        let items = code.int_parameter();
        let block = code.block();
        let first_item = code.mul_const(block, items_per_block);
        let state = KernelState::new(code);
        Self { program, inlining, state, arguments: Vec::new(), items, items_per_block, first_item }
    }

    fn transform(
        mut self,
        transform: &TransformStep,
        output: NodeId,
        planned: &PlannedPass,
        pass: &PlanePass,
    ) -> Self {
        let destination = self.destination(Destination::Stored(output));
        // A prologue that loads its own operands leaves the input's address unused.
        let source = transform.input.map_or(destination, |input| self.stored(input));
        let expressions = planned.pass.fusion.expression_slots().map(|slot| {
            slot.map(|fused| Declared { fused: fused.clone(), bindings: self.declare(&fused.expression) })
        });
        let code = &mut self.state.code;
        let parameters = PassParameters {
            arrays: InOut::new(source, destination),
            shared_scratch: shared_at(code, self.items_per_block * pass.reserved_bytes),
            lines: code.mul_const(self.items, pass.lines),
            items: self.items,
            first_item: code.int(0),
            lookahead: None,
            scale: code.float(1.0),
            frames: None,
            expressions,
            bands: None,
        };
        Self { state: self.state.with_pass(planned, parameters), ..self }
    }

    /// Ends the warps that the `remaining` steps do not need, once those are all maps. The last levels of a reduction
    /// need only one.
    fn exit_idle_warps(&mut self, remaining: &[&Step]) {
        let threads = |step: &&Step| match **step {
            Step::Map { kernel, .. } => self.items_per_block * self.program.kernels[kernel].length,
            _ => self.state.code.threads(),
        };
        let needed = remaining.iter().map(threads).fold(0, usize::max);
        self.state.code.exit_warps_beyond(needed);
    }

    /// Emits a map step. The threads take the elements of the block's items in rounds.
    fn map(&mut self, expression: &ArrayExpression, destination: Destination) {
        let node = expression.result();
        let bindings = self.declare(expression);
        let start = self.destination(destination);
        let view = match destination {
            Destination::Stored(id) => self.inlining.view(id),
            Destination::Output(_) | Destination::NonFiniteFlag => crate::View::dense(&node.dimensions),
        };
        let code = &mut self.state.code;
        if start.is_shared() && self.state.has_used_shared {
            code.barrier();
        }
        let count = self.items_per_block * node.volume();
        let thread = code.thread();
        for first in (0..count).step_by(code.threads()) {
            let index = Affine::of(code, thread).plus_constant(first);
            let mut guard = index.is_below(code, count);
            let (item_in_block, linear) = index.clamped(code, count).div_rem(code, node.volume());
            let item_in_block = item_in_block.register(code);
            let mut item = code.int_add(self.first_item, item_in_block);
            if self.items_per_block > 1 {
                let is_launched;
                (item, is_launched) = code.clamp_index(item, self.items);
                guard = code.and(guard, is_launched);
            }
            let position = Position::from_linear(code, linear, &node.dimensions);
            let value = Evaluator::new(expression, &bindings, code, item, Addressing::Paired)
                .value(expression.root(), &position);
            let bytes = node.element.bytes();
            let item_start = code.advance(
                start,
                if start.is_shared() { item_in_block } else { item },
                view.distance * bytes,
            );
            let pointer = position.in_layout(&view).address(code, item_start, bytes);
            node.element.store(code, pointer, value, guard);
        }
        if start.is_shared() {
            code.barrier();
            self.state.has_used_shared = true;
        }
    }

    fn declare(&mut self, expression: &ArrayExpression) -> Bindings {
        let Self { program, items_per_block, .. } = *self;
        let arguments = expression.sources().into_iter().filter(|&source| !program.is_shared(source));
        self.arguments.extend(arguments.map(Argument::Source));
        let bindings =
            expression.declare_with(&mut self.state.code, |code, id| match program.shared_offset(id) {
                Some(offset) => shared_at(code, items_per_block * offset),
                None => code.pointer_parameter(Space::ReadOnly),
            });
        Bindings { block_items: Some((self.first_item, items_per_block)), ..bindings }
    }

    /// The address of a stored node that a transform reads.
    fn stored(&mut self, id: NodeId) -> Pointer {
        self.pointer(Some(id), Argument::Source(Source::Stored(id)), Space::ReadOnly)
    }

    fn destination(&mut self, destination: Destination) -> Pointer {
        let node = if let Destination::Stored(id) = destination { Some(id) } else { None };
        self.pointer(node, Argument::Destination(destination), Space::Global)
    }

    /// The address of a `node` that is in shared memory, or else a new parameter for `argument`.
    fn pointer(&mut self, node: Option<NodeId>, argument: Argument, space: Space) -> Pointer {
        if let Some(offset) = node.and_then(|id| self.program.shared_offset(id)) {
            return shared_at(&mut self.state.code, self.items_per_block * offset);
        }
        self.arguments.push(argument);
        self.state.code.pointer_parameter(space)
    }
}

fn shared_at(code: &mut Builder, bytes: usize) -> Pointer {
    code.shared().offset(bytes.cast_signed())
}

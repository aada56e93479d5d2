//! Puts the passes of a kernel together, and declares its parameters.

use rustfft::num_complex::Complex64;

use super::block::Block;
use super::expressions::Declared;
use super::frames::Parameters;
use super::table::Table;
use super::{expressions, line, load, store};
use crate::factors::greatest_common_divisor;
use crate::in_out::per_side;
use crate::ir::{BlockShape, Builder, Float, Int, Kernel, Pointer, Space};
use crate::kernel_plan::PlannedPass;
use crate::mel::BandParameters;
use crate::pass::Side;
use crate::{Array, InOut, KernelPlan, LineExpression};

/// A kernel and the constants it reads.
///
/// The kernel's parameters are the source, the destination and the table; then the `lines`, `items` and `lookahead`
/// of a [`crate::Launch`] (u32); then the output's scale factor. A fused kernel then has
/// [its own](KernelPlan::fused_arguments).
/// Both arrays must be aligned as complex numbers, unless they are clipped.
pub struct Program {
    /// The kernel in the IR.
    pub kernel: Kernel,
    /// The twiddle factors and other constants, to be rounded to the kernel's precision.
    pub table: Vec<Complex64>,
}

/// Generates the kernel and the table of `plan`.
pub fn generate(plan: &KernelPlan) -> Program {
    let first = plan.end(Side::Input);
    let mut code = builder(plan);
    let space = |is_callers| if is_callers && plan.is_streamed { Space::Streaming } else { Space::Global };
    // Frames are never transformed in place, so nothing writes their signal.
    let source = if first.pass.is_framed(Side::Input) {
        Space::ReadOnly
    } else {
        space(plan.arrays().input == Array::Input)
    };
    let destination = space(plan.end(Side::Output).pass.is_scaled);
    let global = InOut::new(source, destination).map(|space| code.pointer_parameter(space));
    let mut state = KernelState::new(code);
    let [first_lines, items, lookahead] = state.code.int_parameters();
    let launch_scale = state.code.float_parameter();
    let first_item = if plan.is_fused() { state.code.int_parameter() } else { state.code.int(0) };
    let frames = plan.is_fused().then(|| Parameters::new(&mut state.code));

    for (index, planned) in plan.passes.iter().enumerate() {
        let PlannedPass { pass, recipe } = planned;
        let code = &mut state.code;
        let shared = code.shared();
        // The passes' counts of lines have the same ratio in the launch as in a block.
        let common = greatest_common_divisor(first.recipe.lines_per_block, recipe.lines_per_block);
        let line_groups = code.div_const(first_lines, first.recipe.lines_per_block / common);
        // No kernel writes an array that its expressions load.
        let declare = |fused: &LineExpression, code: &mut Builder| Declared {
            fused: fused.clone(),
            bindings: fused.expression.declare(code, Space::ReadOnly),
        };
        let parameters = PassParameters {
            arrays: per_side(|side| if pass.is_shared(side) { shared } else { global[side] }),
            shared_scratch: shared,
            lines: code.mul_const(line_groups, recipe.lines_per_block / common),
            items,
            first_item,
            lookahead: (index == 0 && plan.prefetch_distance > 0).then_some(lookahead),
            scale: if pass.is_scaled && !pass.fusion.is_unscaled { launch_scale } else { code.float(1.0) },
            frames,
            expressions: pass.fusion.expression_slots().map(|slot| slot.map(|fused| declare(fused, code))),
            bands: pass.fusion.filter_bank.as_ref().map(|_| BandParameters::new(code)),
        };
        state = state.with_pass(planned, parameters);
    }
    state.finish(first.pass.name())
}

/// An empty kernel with the block of `plan`.
pub(crate) fn builder(plan: &KernelPlan) -> Builder {
    let shape = BlockShape {
        threads: plan.threads(),
        shared_bytes: plan.shared_bytes(),
        resident_blocks: plan.resident_blocks,
    };
    Builder::new(plan.passes[0].pass.line.precision, shape)
}

/// What the kernel gives to one of its passes.
pub(crate) struct PassParameters {
    pub arrays: InOut<Pointer>,
    /// The start of the shared memory that the pass may use for itself. Its operands may lie there too.
    pub shared_scratch: Pointer,
    /// Number of the pass's line indices in the launch.
    pub lines: Int,
    /// Number of items in the launch.
    pub items: Int,
    /// The launch's first item, among those of the arrays that the expressions access.
    pub first_item: Int,
    /// How many lines ahead the pass prefetches, if it does.
    pub lookahead: Option<Int>,
    /// The factor on the pass's results.
    pub scale: Float,
    pub frames: Option<Parameters>,
    /// The pass's [expressions](crate::Fusion::expression_slots).
    pub expressions: [Option<Declared>; 3],
    pub bands: Option<BandParameters>,
}

/// A kernel between two of its passes.
pub(crate) struct KernelState {
    pub code: Builder,
    pub(super) table: Table,
    /// Whether an earlier pass may still be reading shared memory.
    pub has_used_shared: bool,
}

impl KernelState {
    /// Declares the table as the next parameter of `code`.
    pub fn new(mut code: Builder) -> Self {
        let table = Table::new(code.pointer_parameter(Space::ReadOnly), code.precision());
        Self { code, table, has_used_shared: false }
    }

    /// Emits a pass.
    pub fn with_pass(self, planned: &PlannedPass, parameters: PassParameters) -> Self {
        let mut block = Block::new(self, planned, parameters);
        let transform = |round| {
            block.start_round(round);
            let source = load::source(&mut block);
            line::transforms(&mut block, source)
        };
        let lines = Vec::from_iter((0..planned.recipe.lines_per_thread).map(transform));
        expressions::report_non_finite(&mut block);
        for (round, points) in lines.into_iter().enumerate() {
            block.start_round(round);
            store::store(&mut block, points);
        }
        block.finish()
    }

    pub fn finish(self, name: String) -> Program {
        let mut kernel = self.code.finish(name);
        kernel.hoist_loads();
        Program { kernel, table: self.table.values }
    }
}

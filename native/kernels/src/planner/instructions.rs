//! Counts the instructions that one thread of a recipe executes.

use std::sync::LazyLock;

use super::methods::MAX_RADIX;
use crate::fft::{butterfly_operations, is_tabulated};
use crate::limits::{CACHE_LINE_BYTES, WARP};
use crate::pass::{Mapping, Method, Role, Side, ThreadOrder};
use crate::recipe::SUM_FAN_IN;
use crate::{Pass, Recipe, TransformKind};

/// Arithmetic instructions in a complex product.
const PRODUCT: usize = 4;

/// Arithmetic instructions for each point in packing or unpacking a real line's spectrum.
const PACKING: usize = 9;

/// Instructions per point between two stages: its twiddle factor, and its exchange through shared memory.
const EXCHANGE: f64 = 14.0;

/// Integer instructions for each value that is staged.
const STAGING: usize = 5;

/// Integer instructions that locate a line.
const LINE_ADDRESSES: usize = 16;

/// Instructions that locate and store one band of a filter bank.
const BAND_ADDRESSES: usize = 8;

/// Arithmetic instructions in the level of a band.
const LOGARITHM: usize = 30;

/// Accesses to shared memory for each point of Rader's two permutations, their bank conflicts included.
const PERMUTATIONS: usize = 8;

/// The ratio of an expression's machine instructions to its IR instructions.
const EXPRESSION_GROWTH: f64 = 1.25;

static BUTTERFLY: LazyLock<Vec<usize>> =
    LazyLock::new(|| (0..=MAX_RADIX).map(butterfly_operations).collect());

/// Roughly the instructions for each point in a stage.
pub(super) fn per_point(radix: usize) -> f64 {
    BUTTERFLY[radix] as f64 / radix as f64 + EXCHANGE
}

/// The instruction counts of one thread. An access moves one complex number.
#[derive(Default)]
pub(super) struct InstructionCounts {
    pub arithmetic: usize,
    /// Accesses to shared memory in the exchanges.
    pub exchanged: usize,
    /// Other accesses through the L1 data path: to shared memory, and to tables with an entry for each point.
    pub cached: usize,
    /// Instructions of any other kind.
    pub other: usize,
    /// Arithmetic in one butterfly of the first stage.
    pub first_butterfly: usize,
    /// Maximum number of points that the thread holds at once.
    pub points: usize,
    /// The most registers that an expression needs besides those points.
    pub expression_registers: usize,
}

impl InstructionCounts {
    pub fn of(pass: &Pass, recipe: &Recipe) -> Self {
        let mut counts = Self { first_butterfly: BUTTERFLY[recipe.radices[0]], ..Self::default() };
        counts.add_stages(pass, recipe);
        let words = pass.line.precision.complex_bytes() / size_of::<u32>();
        let stage_points = pass.points().div_ceil(recipe.threads_per_line);
        let line_points = pass.line.points().div_ceil(recipe.threads_per_line);
        match pass.method {
            Method::Direct | Method::TwoTransforms => {}
            Method::BluesteinMiddle(_) => counts.add_twiddles(stage_points, 1),
            Method::Bluestein(_) => counts.add_twiddles(stage_points + 2 * line_points, 1),
            Method::Rader => {
                counts.add_twiddles(stage_points, 1);
                counts.cached += PERMUTATIONS * line_points;
            }
        }
        if pass.line.is_packed() {
            let packed_points =
                if pass.method == Method::TwoTransforms { 2 * line_points } else { line_points };
            counts.cached += if recipe.threads_per_line > 1 { 2 * packed_points } else { 0 };
            counts.arithmetic += PACKING * packed_points;
        }
        for side in [Side::Input, Side::Output] {
            let operand = pass.operand(side);
            let accesses =
                pass.access_count(side).div_ceil(operand.step() * recipe.threads_per_line).max(line_points);
            if pass.is_shared(side) {
                counts.cached += accesses;
            } else {
                counts.other += accesses;
            }
            if side == Side::Input && pass.fusion.expression_replacing_access(side).is_some() {
                counts.cached += accesses * extra_cache_lines(pass, recipe) / words;
            }
            if side == Side::Output && pass.fusion.reduces_output() {
                counts.cached += line_points;
            } else if recipe.is_staged[side] {
                counts.cached += 2 * line_points;
                counts.other += STAGING * accesses;
            }
            match (operand.role, pass.sweep_line.kind) {
                (Role::Scratch { twiddle: Some(_) }, _) => counts.add_twiddles(line_points, 2),
                (Role::Data { mapping: Mapping::Chirp, .. }, _) => {
                    counts.add_twiddles(line_points.div_ceil(2), 1)
                }
                (Role::Data { .. }, TransformKind::Trigonometric(_)) => {
                    counts.arithmetic += PRODUCT * line_points
                }
                _ => {}
            }
        }
        if pass.is_framed(Side::Input) && 2 * pass.hop(Side::Input) <= pass.operand(Side::Input).count {
            // The samples that frames share come from the cache.
            counts.cached += line_points;
        }
        counts.add_expressions(pass, recipe);
        counts.add_filter_bank(pass, recipe);
        counts.for_lines(recipe.lines_per_thread)
    }

    /// The counts of a thread that has several such lines.
    fn for_lines(self, lines: usize) -> Self {
        Self {
            arithmetic: lines * self.arithmetic,
            cached: lines * self.cached,
            other: lines * self.other + (lines - 1) * LINE_ADDRESSES,
            points: lines * self.points,
            ..self
        }
    }

    fn add_expressions(&mut self, pass: &Pass, recipe: &Recipe) {
        for (fused, line_elements) in pass.expressions() {
            let elements = line_elements.div_ceil(recipe.threads_per_line);
            self.arithmetic += (EXPRESSION_GROWTH * (fused.cost.instructions * elements) as f64) as usize;
            self.other += fused.cost.setup_instructions;
            self.expression_registers = self.expression_registers.max(fused.cost.registers);
            // The loads of elements from global memory are counted with their operand.
            let cached_bytes = fused.cost.loaded_bytes.saturating_sub(fused.cost.uncached_bytes);
            self.cached += (cached_bytes * elements).div_ceil(pass.line.precision.complex_bytes());
            if fused.has_line_sum() {
                self.cached += recipe.threads_per_line.min(SUM_FAN_IN) / 2;
                self.arithmetic += elements + recipe.threads_per_line.min(SUM_FAN_IN);
            }
        }
    }

    fn add_filter_bank(&mut self, pass: &Pass, recipe: &Recipe) {
        let Some(bank) = &pass.fusion.filter_bank else { return };
        for round in bank.rounds(recipe.threads_per_line, pass.line.precision) {
            self.cached += (round.terms + round.row_length / 2).div_ceil(2);
            self.arithmetic += round.terms + if bank.is_logarithmic { LOGARITHM } else { 0 };
            self.other += BAND_ADDRESSES;
        }
    }

    fn add_stages(&mut self, pass: &Pass, recipe: &Recipe) {
        let mut held = 0;
        for stage in recipe.stages(pass) {
            let rounds = (pass.points() / stage.radix).div_ceil(recipe.threads_per_line);
            let written = std::mem::replace(&mut held, rounds * stage.radix);
            self.points = self.points.max(held);
            self.arithmetic += rounds * BUTTERFLY[stage.radix];
            if stage.span > 1 {
                let others = stage.radix - 1;
                let tabulated = (1..stage.radix).filter(|&r| is_tabulated(r)).count();
                let twiddle_sets =
                    if recipe.threads_per_line.is_multiple_of(stage.span) { 1 } else { rounds };
                self.exchanged += written + held;
                self.other += twiddle_sets * tabulated;
                self.arithmetic += PRODUCT * (rounds * others + twiddle_sets * (others - tabulated));
            }
        }
    }

    /// Counts `points` twiddle factors from a table, each of which takes `products` complex products to apply.
    fn add_twiddles(&mut self, points: usize, products: usize) {
        self.cached += points;
        self.arithmetic += PRODUCT * products * points;
    }
}

/// The cache lines after the first that one load of a warp touches, where the warp spans several short rows.
fn extra_cache_lines(pass: &Pass, recipe: &Recipe) -> usize {
    let rows =
        if pass.order(Side::Input) == ThreadOrder::AlongLine { WARP / recipe.threads_per_line } else { 0 };
    let row_bytes = pass.operand(Side::Input).count * pass.element_bytes(Side::Input);
    (rows * row_bytes.min(CACHE_LINE_BYTES) / CACHE_LINE_BYTES).saturating_sub(1)
}

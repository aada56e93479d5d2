//! Blocked LU factorisation, for systems too large for one warp. Each is scaled and copied, with B beside A and an
//! identity that pads it to whole panels. Rows never move: a permutation gives the row at each position. After each
//! panel, the rows below it are updated by a matrix product. A panel that is too tall for one block's registers is
//! factored in the same way, in narrower panels.

use std::ops::Range;

use super::equilibration::{self, Scaling};
use super::updates::{PivotBlock, TILE};
use super::{Addresses, SolveKey, System, estimator, panel};
use crate::ir::{Builder, Int, Pointer, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::arguments;

/// Number of columns in a panel, which is also the warp size.
pub(super) const PANEL: usize = 32;

/// Every range of columns is a multiple of this, so that rows can use vector loads and stores.
pub(super) const COLUMN_ALIGNMENT: usize = 4;

/// The padded copies of a batch of systems, as launch arguments.
#[derive(Clone, Copy)]
pub(super) struct PaddedSystems {
    /// Address of the padded matrices, each with B to the right of A.
    pub values: u64,
    /// Address of the row permutations.
    pub rows: u64,
    pub height: usize,
    pub pitch: usize,
    pub items: usize,
}

/// The padded copies of a batch of systems, as kernel parameters.
pub(super) struct Workspace {
    values: Pointer,
    /// The permutation: for each system and position, the index of a row among the rows of all the systems.
    rows: Pointer,
    pub height: Int,
    pub pitch: Int,
}

impl Workspace {
    /// Declares the parameters. `declare_others` declares those that come between the addresses and the integers.
    pub fn parameters<T>(code: &mut Builder, declare_others: impl FnOnce(&mut Builder) -> T) -> (Self, T) {
        let [values, rows] = code.pointer_parameters(Space::Global);
        let others = declare_others(code);
        (Self { values, rows, height: code.int_parameter(), pitch: code.int_parameter() }, others)
    }

    /// The address of the permutation's entry for a system's `position` + `constant`.
    pub fn slot(&self, code: &mut Builder, item: Int, position: Int, constant: usize) -> Pointer {
        let index = code.int_mul_add(item, self.height, position);
        code.advance(self.rows, index, 4).offset(4 * constant as isize)
    }

    /// Loads the index of the row at a system's `position` + `constant`.
    pub fn row(&self, code: &mut Builder, item: Int, position: Int, constant: usize) -> Int {
        let slot = self.slot(code, item, position, constant);
        code.load_int(slot)
    }

    pub fn pointer(&self, code: &mut Builder, row: Int, column: Int) -> Pointer {
        let index = code.int_mul_add(row, self.pitch, column);
        code.element(self.values, index, 0)
    }
}

impl System {
    /// Number of rows in the padded copy of a system.
    pub(super) fn padded_height(self) -> usize {
        self.order.next_multiple_of(PANEL)
    }

    /// Number of columns in the padded copy of a system, those of B included.
    pub(super) fn padded_pitch(self) -> usize {
        self.padded_height() + self.right_hand_sides.next_multiple_of(2 * COLUMN_ALIGNMENT)
    }

    pub(super) fn solve_blocked(self, launcher: &mut Launcher, addresses: Addresses, items: usize) {
        let Addresses { matrices: a, right_hand_sides: b, solutions: x, statuses, conditions } = addresses;
        let height = self.padded_height();
        let pitch = self.padded_pitch();
        let System { order, right_hand_sides, .. } = self;
        let pitches = self.pitches();
        let Scaling { maxima, matrix_norms } = equilibration::launch(launcher, self, a, items);
        let scratch_conditions = launcher.allocate(items);
        let conditions = conditions.unwrap_or(scratch_conditions);
        let values = launcher.allocate(items * height * pitch);
        let rows = launcher.allocate_bytes(4 * items * height);
        let systems = PaddedSystems { values, rows, height, pitch, items };
        let addresses = [values, rows, a, b, x, statuses, conditions, maxima.row, maxima.column];
        let integers = [height, pitch, order, right_hand_sides, pitches.matrix, pitches.right_hand_sides];
        let launch_per_element = |launcher: &mut Launcher, key, rows: usize, columns: usize| {
            launcher.launch_per_result(
                KernelKey::Solve(key),
                arguments(items * rows * columns, &addresses, &[columns, rows], &integers),
            );
        };
        launch_per_element(launcher, SolveKey::Gather, height, pitch / COLUMN_ALIGNMENT);
        for first in (0..height).step_by(PANEL) {
            let (capacity, width) = panel::shape(height - first, height, PANEL, launcher.precision);
            for sub_panel in (first..first + PANEL).step_by(width) {
                let launch = arguments(items, &[values, rows], &[], &[height, pitch, sub_panel]);
                launcher.launch(
                    KernelKey::Solve(SolveKey::Panel { rows: capacity, columns: width }),
                    items,
                    launch,
                );
                systems.apply_pivots(
                    launcher,
                    PivotBlock { depth: width, is_upper: false },
                    sub_panel,
                    sub_panel + width..first + PANEL,
                );
            }
            systems.apply_pivots(
                launcher,
                PivotBlock { depth: PANEL, is_upper: false },
                first,
                first + PANEL..pitch,
            );
        }
        for first in (0..height).step_by(PANEL).rev() {
            systems.apply_pivots(launcher, PivotBlock { depth: PANEL, is_upper: true }, first, height..pitch);
        }
        estimator::launch(launcher, systems, order, matrix_norms, conditions);
        launch_per_element(launcher, SolveKey::Classify, order, right_hand_sides);
        launch_per_element(launcher, SolveKey::Scatter, order, right_hand_sides);
    }
}

impl PaddedSystems {
    /// Applies the pivots from `first` on to some columns.
    fn apply_pivots(self, launcher: &mut Launcher, pivots: PivotBlock, first: usize, columns: Range<usize>) {
        let rows = if pivots.is_upper { 0..first } else { first + pivots.depth..self.height };
        let integers = [self.height, self.pitch, first, rows.start, rows.end, columns.start, columns.end];
        let column_tiles = columns.len().div_ceil(TILE);
        for (key, row_tiles) in
            [(SolveKey::Triangle(pivots), 1), (SolveKey::Update(pivots), rows.len().div_ceil(TILE))]
        {
            let blocks = self.items * row_tiles * column_tiles;
            if blocks > 0 {
                launcher.launch(
                    KernelKey::Solve(key),
                    blocks,
                    arguments(blocks, &[self.values, self.rows], &[column_tiles, row_tiles], &integers),
                );
            }
        }
    }
}

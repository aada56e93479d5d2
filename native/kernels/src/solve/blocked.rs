//! The launches for larger systems. Each is scaled and copied, with B beside A and an identity that pads it to whole panels.
//! Rows stay where they are, and a list gives the row at each position. After each panel, the rows below it are updated
//! by a product of matrices. A panel that is too tall for one block's registers is factored likewise in narrower ones.

use std::ops::Range;

use super::equilibration::{self, Scaling};
use super::updates::{Step, TILE};
use super::{Addresses, SolveKey, System, estimator, panel};
use crate::ir::{Builder, Int, Pointer, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::arguments;

/// The columns of a panel, which is also the width of a warp.
pub(super) const PANEL: usize = 32;

/// Every range of columns is a multiple of this, so rows move in vectors.
pub(super) const GRAIN: usize = 4;

/// The copies, as a launch knows them.
#[derive(Clone, Copy)]
pub(super) struct Copies {
    /// The values and the lists of rows.
    pub arrays: [u64; 2],
    pub height: usize,
    pub pitch: usize,
    pub items: usize,
}

/// The copies, as a kernel knows them.
pub(super) struct Work {
    values: Pointer,
    /// For each system and position, the number of a row among those of all the systems.
    rows: Pointer,
    pub height: Int,
    pub pitch: Int,
}

impl Work {
    /// `between` declares the divisors that come between its addresses and its numbers.
    pub fn parameters<T>(code: &mut Builder, between: impl FnOnce(&mut Builder) -> T) -> (Self, T) {
        let ([values, rows], others) =
            ([(); 2].map(|()| code.pointer_parameter(Space::Global)), between(code));
        (Self { values, rows, height: code.int_parameter(), pitch: code.int_parameter() }, others)
    }

    /// The place in the list for a system's position, plus a constant.
    pub fn slot(&self, code: &mut Builder, item: Int, position: Int, constant: usize) -> Pointer {
        let index = code.product_sum(item, self.height, position);
        code.advance(self.rows, index, 4).offset(4 * constant as isize)
    }

    /// The row there.
    pub fn row(&self, code: &mut Builder, item: Int, position: Int, constant: usize) -> Int {
        let slot = self.slot(code, item, position, constant);
        code.load_int(slot)
    }

    pub fn place(&self, code: &mut Builder, row: Int, column: Int) -> Pointer {
        let index = code.product_sum(row, self.pitch, column);
        code.element(self.values, index, 0)
    }
}

impl System {
    /// The rows and the columns of a copy.
    pub(super) fn padded(self) -> [usize; 2] {
        let height = self.order.next_multiple_of(PANEL);
        [height, height + self.right_hand_sides.next_multiple_of(2 * GRAIN)]
    }

    pub(super) fn solve_blocked(self, launcher: &mut Launcher, addresses: Addresses, items: usize) {
        let Addresses { matrices: a, right_hand_sides: b, solutions: x, statuses, conditions } = addresses;
        let ([height, pitch], System { order, right_hand_sides, .. }, pitches) =
            (self.padded(), self, self.pitches());
        let Scaling { maxima, matrix_norms } = equilibration::launch(launcher, self, a, items);
        let own_conditions = launcher.take(items);
        let conditions = conditions.unwrap_or(own_conditions);
        let arrays = [launcher.take(items * height * pitch), launcher.take_bytes(4 * items * height)];
        let (copies, [values, rows]) = (Copies { arrays, height, pitch, items }, arrays);
        let addresses = [values, rows, a, b, x, statuses, conditions, maxima.row, maxima.column];
        let numbers = [height, pitch, order, right_hand_sides, pitches.matrix, pitches.right_hand_sides];
        let at_ends = |launcher: &mut Launcher, key, [rows, columns]: [usize; 2]| {
            launcher.launch_each(
                KernelKey::Solve(key),
                arguments(items * rows * columns, &addresses, &[columns, rows], &numbers),
            );
        };
        at_ends(launcher, SolveKey::Gather, [height, pitch / GRAIN]);
        for first in (0..height).step_by(PANEL) {
            let (capacity, width) = panel::shape(height - first, height, PANEL, launcher.precision);
            for own in (first..first + PANEL).step_by(width) {
                let launch = arguments(items, &arrays, &[], &[height, pitch, own]);
                launcher.launch(KernelKey::Solve(SolveKey::Panel(capacity, width)), items, launch);
                copies.step(
                    launcher,
                    Step { depth: width, is_upper: false },
                    own,
                    own + width..first + PANEL,
                );
            }
            copies.step(launcher, Step { depth: PANEL, is_upper: false }, first, first + PANEL..pitch);
        }
        for first in (0..height).step_by(PANEL).rev() {
            copies.step(launcher, Step { depth: PANEL, is_upper: true }, first, height..pitch);
        }
        estimator::launch(launcher, copies, order, matrix_norms, conditions);
        at_ends(launcher, SolveKey::Judge, [order, right_hand_sides]);
        at_ends(launcher, SolveKey::Scatter, [order, right_hand_sides]);
    }
}

impl Copies {
    /// Applies the pivots from `first` on to some columns.
    fn step(self, launcher: &mut Launcher, step: Step, first: usize, columns: Range<usize>) {
        let rows = if step.is_upper { 0..first } else { first + step.depth..self.height };
        let numbers = [self.height, self.pitch, first, rows.start, rows.end, columns.start, columns.end];
        let across = columns.len().div_ceil(TILE);
        for (key, down) in
            [(SolveKey::Triangle(step), 1), (SolveKey::Update(step), rows.len().div_ceil(TILE))]
        {
            let blocks = self.items * down * across;
            if blocks > 0 {
                launcher.launch(
                    KernelKey::Solve(key),
                    blocks,
                    arguments(blocks, &self.arrays, &[across, down], &numbers),
                );
            }
        }
    }
}

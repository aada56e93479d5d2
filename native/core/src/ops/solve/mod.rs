//! Batches of dense linear systems A X = B, by LU factorisation with partial pivoting.
//!
//! A call's arrays are the matrices, the right-hand sides unless the matrices are augmented, the solutions, a 32-bit
//! status for each system and, optionally, each system's reciprocal condition number. A plan has no dimensions.

mod cpu;
mod gpu;

use std::borrow::Cow;
use std::sync::Arc;

use warpfft_kernels::Precision;
use warpfft_kernels::solve::System;

use super::MAX_LENGTH;
use super::launch_list::LaunchListExecutable;
use crate::Result;
use crate::backend::cache::{self, KeyHash};
use crate::backend::cuda::Gpu;
use crate::error::require;
use crate::plan::{
    Arguments, ArrayLayout, CpuExecutable, ExecutionOptions, GpuExecutable, Layout, Operation, PassCost,
    Plan, Role, Sizes, Workload,
};

/// The action that takes the matrices and their right-hand sides as two arrays.
pub const SOLVE: usize = 0;

/// The action that takes augmented matrices, in which each row of B follows its row of A.
pub const SOLVE_AUGMENTED: usize = 1;

const MATRICES: Role = Role { parameter: "matrices", noun: "matrices", is_output: false };
const RIGHT_HAND_SIDES: Role = Role { parameter: "sides", noun: "right-hand sides", is_output: false };
const STATUSES: Role = Role { parameter: "statuses", noun: "statuses", is_output: true };
const CONDITIONS: Role =
    Role { parameter: "reciprocalConditions", noun: "reciprocal condition numbers", is_output: true };

/// One thread finds a system's pivots, so another thread helps only for each this many columns.
const COLUMNS_PER_THREAD: f64 = 1024.0;

/// Linear systems of one size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SolveRequest {
    /// The count of unknowns.
    pub order: usize,
    /// The count of right-hand sides: the columns of B and of X.
    pub right_hand_sides: usize,
    /// The floating-point format.
    pub precision: Precision,
}

/// Makes a plan for systems of one size.
pub fn plan(request: SolveRequest, options: ExecutionOptions) -> Result<Arc<Plan>> {
    Plan::new(request, &[], options, |&SolveRequest { order, right_hand_sides, precision }| {
        require!(
            order > 0 && right_hand_sides > 0,
            "order",
            "A system needs an unknown and a right-hand side, but has {order} and {right_hand_sides}."
        );
        require!(
            order.saturating_mul(order.saturating_add(right_hand_sides)) <= MAX_LENGTH,
            "order",
            "A system and its right-hand sides can have {MAX_LENGTH} values, not {order} x ({order} + \
             {right_hand_sides})."
        );
        let operation =
            |is_augmented| SolveOperation::new(System { order, right_hand_sides, is_augmented }, precision);
        Ok(vec![Ok(Box::new(operation(false))), Ok(Box::new(operation(true)))])
    })
}

/// The index of each of a call's arrays. The matrices are the first.
#[derive(Clone, Copy)]
struct ArrayIndices {
    right_hand_sides: Option<usize>,
    solutions: usize,
    statuses: usize,
    conditions: Option<usize>,
}

impl ArrayIndices {
    fn new(system: System, array_count: usize) -> Self {
        let right_hand_sides = (!system.is_augmented).then_some(1);
        let solutions = if system.is_augmented { 1 } else { 2 };
        let conditions = Some(solutions + 2).filter(|&index| index < array_count);
        Self { right_hand_sides, solutions, statuses: solutions + 1, conditions }
    }
}

struct SolveOperation {
    system: System,
    layout: Layout,
    workload: Workload,
}

impl SolveOperation {
    fn new(system: System, precision: Precision) -> Self {
        let System { order, right_hand_sides, is_augmented } = system;
        let numbers = |role, length| ArrayLayout::contiguous(role, precision.real_bytes(), length);
        let mut arrays = vec![numbers(&MATRICES, order * system.pitches().matrix)];
        arrays.extend((!is_augmented).then(|| numbers(&RIGHT_HAND_SIDES, order * right_hand_sides)));
        arrays.push(numbers(&Role::DESTINATION, order * right_hand_sides));
        arrays.push(ArrayLayout::contiguous(&STATUSES, size_of::<u32>(), 1));
        arrays.push(numbers(&CONDITIONS, 1));

        // The scalar work on each entry counts as the flops that the CPU could do in its time.
        let scalar_flops = if precision == Precision::Single { 560 } else { 280 };
        let pass = PassCost {
            parallelism: ((order + right_hand_sides) as f64 / COLUMNS_PER_THREAD).max(1.0),
            working_set_bytes: 0,
            flops: (order * order * (2 * order / 3 + 4 * right_hand_sides + scalar_flops)) as f64,
            cpu_speed: 1.0,
            bytes: (order * (order + 2 * right_hand_sides) * precision.real_bytes()) as f64,
        };
        Self {
            system,
            layout: Layout { optional_arrays: 1, ..Layout::new(&arrays, precision, "matrices") },
            workload: Workload::new(vec![pass], precision, if system.is_small() { 0 } else { order }),
        }
    }
}

/// The method in words, for a recipe.
fn describe(system: System) -> String {
    format!("LU factorisation of order {} with partial pivoting", system.order)
}

impl Operation for SolveOperation {
    fn layout(&self, _: &Arguments) -> Result<Cow<'_, Layout>> {
        Ok(Cow::Borrowed(&self.layout))
    }

    fn workload(&self, _: &Arguments) -> &Workload {
        &self.workload
    }

    fn name(&self) -> String {
        format!("solve:{}:{}x{}", self.layout.precision, self.system.order, self.system.right_hand_sides)
    }

    fn dimensions(&self, _: &Layout, _: &Arguments) -> Sizes {
        Sizes::new()
    }

    fn kernel_key(&self) -> KeyHash {
        cache::SHARED.hash(&(self.system, self.layout.precision))
    }

    fn compile_for_cpu(&self) -> Result<Box<dyn CpuExecutable>> {
        Ok(Box::new(cpu::CpuSolve { system: self.system }))
    }

    fn compile_for_gpu(&self, gpu: &'static Gpu) -> Result<Box<dyn GpuExecutable>> {
        gpu::check_fits(self.system)?;
        let executable = LaunchListExecutable::new(gpu, self.system, self.layout.precision);
        executable.prepare(&self.layout, &Arguments::default())?;
        Ok(Box::new(executable))
    }
}

//! Linear systems on a GPU. The kernels and their order are in [`warpfft_kernels::solve`].

use warpfft_kernels::launcher::{Launcher, MAX_POSITIONS};
use warpfft_kernels::solve::{Addresses, System};

use super::ArrayIndices;
use crate::ops::launch_list::LaunchList;
use crate::plan::Arguments;
use crate::{Error, Result};

/// Refuses a system that is too large for the kernels.
pub(super) fn check_fits(system: System) -> Result<()> {
    if system.order <= System::MAX_GPU_ORDER && system.index_bound() < MAX_POSITIONS {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "A GPU solves for {} unknowns at most, with {MAX_POSITIONS} values once the rows are padded to a multiple of \
         32. Use the CPU.",
        System::MAX_GPU_ORDER
    )))
}

impl LaunchList for System {
    fn describe(&self) -> String {
        super::describe(*self)
    }

    fn max_items(&self) -> usize {
        MAX_POSITIONS / self.index_bound()
    }

    fn launch(&self, launcher: &mut Launcher, _: &Arguments, addresses: &[u64], items: usize) {
        let indices = ArrayIndices::new(*self, addresses.len());
        let addresses = Addresses {
            matrices: addresses[0],
            right_hand_sides: indices.right_hand_sides.map_or(0, |index| addresses[index]),
            solutions: addresses[indices.solutions],
            statuses: addresses[indices.statuses],
            conditions: indices.conditions.map(|index| addresses[index]),
        };
        self.solve(launcher, addresses, items);
    }
}

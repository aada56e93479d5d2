//! Wavelets on a GPU. The kernels and their order are in [`warpfft_kernels::wavelet`].

use warpfft_kernels::InOut;
use warpfft_kernels::launcher::{Launcher, MAX_POSITIONS};

use super::problem::{WaveletAction, WaveletProblem, shrinkage};
use crate::ops::launch_list::LaunchList;
use crate::plan::Arguments;

impl LaunchList for WaveletProblem {
    fn describe(&self) -> String {
        self.to_string()
    }

    fn max_items(&self) -> usize {
        MAX_POSITIONS / self.pyramid.index_bound()
    }

    fn launch(&self, launcher: &mut Launcher, arguments: &Arguments, addresses: &[u64], items: usize) {
        let addresses = InOut::new(addresses[0], addresses[1]);
        match self.action {
            WaveletAction::Transform(direction) => {
                self.pyramid.transform(launcher, direction, addresses, items)
            }
            WaveletAction::Threshold => self.pyramid.shrink(launcher, shrinkage(arguments), addresses, items),
            WaveletAction::Denoise => self.pyramid.denoise(launcher, shrinkage(arguments), addresses, items),
        }
    }
}

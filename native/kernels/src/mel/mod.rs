//! The GPU code of mel spectrograms and MFCCs.
//!
//! The steps on a frame are expressions in its transform's kernel. Where a frame fits a block, that block also applies
//! the [`FilterBank`], so the spectrum never reaches global memory. The other kernels serve the frames at a clip's
//! ends, and the steps that need a whole clip. No kernel depends on a clip's length.

mod cepstrum;
mod dynamic_range;
mod filter_bank;
mod frames;
mod levels;
mod steps;

pub use cepstrum::Cepstrum;
pub use dynamic_range::{ClipFloor, ClipMaximum};
pub use filter_bank::{BandArguments, FilterBank};
pub(crate) use filter_bank::{BandParameters, BandThread};
pub use frames::{CutFrames, Extension, FrameMoments, FrameRun};
pub use levels::{LevelArray, Logarithm};
pub use steps::{FrameSources, FrameSteps};

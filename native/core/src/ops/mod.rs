//! What the library can compute. Each folder validates a request into the operations of a [`Plan`](crate::plan::Plan),
//! and has their code for the CPU and for a GPU. Only [`filters`] and [`partitioned`] need no plan.

pub mod convolution;
pub mod fft;
pub mod filters;
mod item_loop;
mod launch_list;
pub mod mel;
pub mod partitioned;
pub mod pipeline;
pub mod polyphase;
mod sample_format;
pub mod signal;
pub mod solve;
pub mod wavelet;
pub mod zoom;

use warpfft_kernels::signal::{Arguments, blocks};
pub use warpfft_kernels::{Domain, Precision};

use crate::Result;
use crate::backend::cuda::{Function, StreamContext};
use crate::error::require;

/// The action of a forward transform, and of a plan that has only one action.
pub const FORWARD: usize = 0;

/// The action of an inverse transform.
pub const INVERSE: usize = 1;

/// The longest transform. Its Bluestein convolution, if it needs one, still has indices of 31 bits.
const MAX_LENGTH: usize = 1 << 29;

/// The alignment of each array within a block of scratch on a GPU.
const GPU_SCRATCH_ALIGNMENT: usize = 256;

/// Refuses a sample rate, which the public `parameter` gave, unless it is finite and above 0.
fn check_sample_rate(parameter: &'static str, sample_rate: f64) -> Result<()> {
    require!(
        sample_rate > 0.0 && sample_rate.is_finite(),
        parameter,
        "The sample rate must be finite and above 0, but is {sample_rate}."
    );
    Ok(())
}

/// Queues a kernel that has one thread for each result.
///
/// # Safety
/// As for [`Function::launch`].
unsafe fn launch_per_result(stream: &StreamContext, function: &Function, arguments: Arguments) -> Result<()> {
    // SAFETY: passed on from the caller.
    unsafe { function.launch(stream.current, stream.stream, blocks(&arguments), arguments) }
}

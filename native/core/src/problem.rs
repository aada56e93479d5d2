//! A request, validated once.

use warpfft_kernels::factors;

use crate::error::require;
use crate::{Device, Direction, Domain, Result, Transform};

/// The most samples in a row.
pub const MAXIMUM_LENGTH: usize = 1 << 30;

/// Which direction carries the factor 1 / N.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    /// The inverse.
    Backward,
    /// Each has 1 / sqrt(N).
    Ortho,
    /// The forward transform.
    Forward,
}

/// Whose kernels run on a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Ours.
    BuiltIn,
    /// NVIDIA's.
    CuFft,
}

/// A batch of transforms and how to run it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The transform of each row.
    pub transform: Transform,
    /// The most rows in one call.
    pub batch: usize,
    /// The scaling.
    pub norm: Norm,
    /// Where to run. `None` leaves the choice to the plan.
    pub device: Option<Device>,
    /// Whose kernels.
    pub engine: Engine,
}

impl Problem {
    /// After this, no count of bytes up to the batch's overflows.
    pub(crate) fn validate(&self) -> Result<()> {
        let (length, batch) = (self.transform.length, self.batch);
        check_length(length)?;
        let most_rows = self.most_rows();
        require!(
            (1..=most_rows).contains(&batch),
            "With a length of {length} the batch must be from 1 to {most_rows}, but is {batch}."
        );
        require!(
            (self.engine, self.device) != (Engine::CuFft, Some(Device::Cpu)),
            "The cuFFT engine runs on a GPU only, but the device is the CPU."
        );
        Ok(())
    }

    /// The largest batch whose bytes can be counted.
    pub(crate) fn most_rows(&self) -> usize {
        isize::MAX as usize / self.transform.bin_row_bytes()
    }

    pub(crate) fn check_rows(&self, rows: usize) -> Result<()> {
        require!(
            (1..=self.batch).contains(&rows),
            "The plan takes 1 to {} rows, but was given {rows}.",
            self.batch
        );
        Ok(())
    }

    /// The factor on every output.
    pub(crate) fn scale(&self, direction: Direction) -> f64 {
        let length = self.transform.length as f64;
        match (self.norm, direction) {
            (Norm::Ortho, _) => length.recip().sqrt(),
            (Norm::Backward, Direction::Inverse) | (Norm::Forward, Direction::Forward) => length.recip(),
            (Norm::Backward, Direction::Forward) | (Norm::Forward, Direction::Inverse) => 1.0,
        }
    }
}

/// SciPy's `next_fast_len`: the least length from `target` up with no prime factor above 11, or above 5 for
/// real samples.
pub fn next_fast_length(target: usize, domain: Domain) -> Result<usize> {
    check_length(target)?;
    let primes: &[u64] = if domain == Domain::Real { &[2, 3, 5] } else { &[2, 3, 5, 7, 11] };
    Ok(factors::next_product(target as u64, primes).expect("the maximum length is itself fast") as usize)
}

fn check_length(length: usize) -> Result<()> {
    require!(
        (1..=MAXIMUM_LENGTH).contains(&length),
        "The length must be from 1 to {MAXIMUM_LENGTH}, but is {length}."
    );
    Ok(())
}

//! The caller's memory.

use crate::error::require;
use crate::{Direction, Domain, Result, Transform};

/// Whole rows of input and room for their results, in host memory.
pub enum HostRows<'a> {
    /// Two regions that do not overlap.
    Apart(&'a [u8], &'a mut [u8]),
    /// Complex rows that their results replace.
    InPlace(&'a mut [u8]),
}

impl HostRows<'_> {
    /// Checks the addresses of `rows` rows, whose size must not overflow.
    ///
    /// # Safety
    /// Unless null, `input` is readable and `output` writable for that many rows while the result lives.
    pub(crate) unsafe fn new(
        transform: Transform,
        direction: Direction,
        input: *const u8,
        output: *mut u8,
        rows: usize,
    ) -> Result<Self> {
        let (input_row, output_row) = transform.row_bytes(direction);
        let (input_bytes, output_bytes) = (rows * input_row, rows * output_row);
        let alignment = transform.precision.real_bytes();
        for address in [input.addr(), output.addr()] {
            require!(address != 0, "The input and the destination must not be null.");
            require!(
                address.is_multiple_of(alignment),
                "The input and the destination must be aligned to {alignment} bytes."
            );
        }
        let in_place = std::ptr::eq(input, output) && transform.domain == Domain::Complex;
        let apart = if input < output.cast_const() {
            output.addr() - input.addr() >= input_bytes
        } else {
            input.addr() - output.addr() >= output_bytes
        };
        require!(in_place || apart, "{OVERLAP}");
        // SAFETY: the caller vouches for both regions, and a shared slice is made only of one that is apart.
        unsafe {
            let output = std::slice::from_raw_parts_mut(output, output_bytes);
            Ok(if in_place {
                Self::InPlace(output)
            } else {
                Self::Apart(std::slice::from_raw_parts(input, input_bytes), output)
            })
        }
    }

    /// The input's address, the output's address and the output's size.
    pub(crate) fn into_raw(self) -> (*const u8, *mut u8, usize) {
        let (input, output) = match self {
            Self::Apart(input, output) => (Some(input.as_ptr()), output),
            Self::InPlace(data) => (None, data),
        };
        let (bytes, output) = (output.len(), output.as_mut_ptr());
        (input.unwrap_or(output), output, bytes)
    }
}

pub(crate) const OVERLAP: &str = "The input and the destination overlap. They must be apart, or, for a complex transform, exactly the same memory.";

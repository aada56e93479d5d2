//! One request and one create export for each kind of operation. A request's arrays are read only during its call.

pub mod fft;
pub mod filters;
pub mod pipeline;
pub mod signal;
pub mod solve;
pub mod wavelet;

use warpfft_core::ops::{Domain, Precision};

use crate::choice::native_enum;

native_enum! {
    /// The floating-point format of a plan's values.
    NativePrecision("", "precision") -> Precision {
        Single => Precision::Single,
        Double => Precision::Double,
    }
}

native_enum! {
    /// Whether samples are complex or real.
    NativeDomain("", "domain") -> Domain {
        Complex => Domain::Complex,
        Real => Domain::Real,
    }
}

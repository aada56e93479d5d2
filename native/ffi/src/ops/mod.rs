//! One request and one create export for each kind of operation. A request's arrays are read only during its call.

pub mod convolution;
pub mod fft;
pub mod filters;
pub mod mel;
pub mod partitioned;
pub mod pipeline;
pub mod polyphase;
pub mod signal;
pub mod solve;
pub mod wavelet;
pub mod zoom;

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

native_enum! {
    /// Whether channels follow one another, or alternate sample by sample.
    NativeChannelOrder("options", "order of channels") -> bool {
        Planar => false,
        Interleaved => true,
    }
}

native_enum! {
    /// An option that is off or on.
    NativeSwitch("", "switch") -> bool {
        Off => false,
        On => true,
    }
}

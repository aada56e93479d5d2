//! Enums that cross the C boundary. The bindings give C# a real enum, but Rust receives an integer and checks it, since
//! a Rust enum must never hold a stray value.

use std::marker::PhantomData;

use interoptopus::lang::c::CType;
use interoptopus::lang::rust::CTypeInfo;
use warpfft_core::{Error, Result};

/// An enum of the bindings.
pub trait NativeEnum: CTypeInfo {
    /// What each variant stands for.
    type Value: Copy + 'static;
    /// The values, in the order of the variants.
    const VALUES: &'static [Self::Value];
    /// The C# parameter that a stray value came from.
    const PARAMETER: &'static str;
    /// What a message calls the choice.
    const NOUN: &'static str;
}

/// A field or parameter that C# sees as the enum `E`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Choice<E>(u32, PhantomData<E>);

// SAFETY: the bindings declare `E` as an enum of 32 bits.
unsafe impl<E: NativeEnum> CTypeInfo for Choice<E> {
    fn type_info() -> CType {
        E::type_info()
    }
}

impl<E: NativeEnum> Choice<E> {
    /// The choice of the variant with that index, which is not checked yet.
    pub const fn from_index(index: u32) -> Self {
        Self(index, PhantomData)
    }

    /// The value that the caller chose.
    #[inline]
    pub fn get(self) -> Result<E::Value> {
        let Self(index, _) = self;
        let stray = || format!("The {} must be below {}, but is {index}.", E::NOUN, E::VALUES.len());
        E::VALUES.get(index as usize).copied().ok_or_else(|| Error::argument(E::PARAMETER, stray()))
    }
}

/// Declares an enum of the bindings, and the value that each of its variants stands for.
macro_rules! native_enum {
    ($(#[doc = $doc:literal])* $name:ident($parameter:literal, $noun:literal) -> $value:ty {
        $($variant:ident => $meaning:expr),+ $(,)?
    }) => {
        $(#[doc = $doc])*
        #[interoptopus::ffi_type]
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub enum $name {
            $($variant),+
        }

        impl $crate::choice::NativeEnum for $name {
            type Value = $value;
            const VALUES: &'static [$value] = &[$($meaning),+];
            const PARAMETER: &'static str = $parameter;
            const NOUN: &'static str = $noun;
        }
    };
}
pub(crate) use native_enum;

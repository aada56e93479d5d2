//! Loads NVIDIA's libraries at run time.
//!
//! cudarc supplies the types and the signatures, and each of ours is checked against its own at compile time.
//! The calls do not go through cudarc's wrappers: those return statuses as Rust enums, which makes a code
//! from a newer driver undefined behaviour, they panic on a missing symbol, and they choose the file by a
//! fixed list of names.

use std::ffi::OsStr;

use libloading::Library;

/// Opens a library for the rest of the process, or gives the system's reason.
pub(crate) fn open(name: &OsStr) -> Result<&'static Library, String> {
    // SAFETY: loading runs the library's initialisers, and only NVIDIA's libraries are named.
    keep(unsafe { Library::new(name) })
}

/// The same for the driver. Windows has it in System32, and its usual search takes in the current directory.
pub(crate) fn open_driver(name: &str) -> Result<&'static Library, String> {
    #[cfg(windows)]
    {
        use libloading::os::windows::{LOAD_LIBRARY_SEARCH_SYSTEM32, Library};
        // SAFETY: as in `open`.
        keep(unsafe { Library::load_with_flags(name, LOAD_LIBRARY_SEARCH_SYSTEM32) }.map(Into::into))
    }
    #[cfg(not(windows))]
    open(name.as_ref())
}

fn keep(opened: Result<Library, libloading::Error>) -> Result<&'static Library, String> {
    Ok(Box::leak(Box::new(opened.map_err(|error| explain(&error))?)))
}

pub(crate) fn explain(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}

/// Declares a table of functions that return a status, with a `resolve` that fills it from a library.
macro_rules! function_table {
    ($table:ident from $declarations:ident { $(fn $name:ident($($parameter:ty),*);)+ }) => {
        #[expect(non_snake_case, reason = "these are the library's own names")]
        pub(crate) struct $table {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> u32,)+
        }

        impl $table {
            fn resolve(library: &'static libloading::Library) -> std::result::Result<Self, String> {
                $(let _: unsafe fn($($parameter),*) -> _ = $declarations::$name;)+
                Ok(Self {
                    // SAFETY: the signature is cudarc's, as checked above, and the library is never unloaded.
                    $($name: *unsafe { library.get(stringify!($name)) }
                        .map_err(|error| $crate::cuda::library::explain(&error))?,)+
                })
            }
        }
    };
}
pub(crate) use function_table;

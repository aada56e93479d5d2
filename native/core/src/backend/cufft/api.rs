//! Finds and loads cuFFT, on the first request for it.

use std::ffi::{c_int, c_longlong, c_void};
use std::path::PathBuf;
use std::sync::OnceLock;

use cudarc::cufft::sys::{
    self, cudaStream_t, cufftComplex, cufftDoubleComplex, cufftHandle, cufftResult, cufftType,
};

use crate::backend::cuda::{Driver, version_text};
use crate::backend::library::{self, function_table};
use crate::{Error, Result};

/// Names the cuFFT library to use, by its full path.
const PATH_VARIABLE: &str = "WARPFFT_CUFFT";

/// Each major version of cuFFT, newest first, and the oldest driver that runs it.
const VERSIONS: [(u32, i32); 3] = [(12, 13_000), (11, 12_000), (10, 10_000)];

function_table!(Functions from sys {
    fn cufftGetVersion(*mut c_int);
    fn cufftCreate(*mut cufftHandle);
    fn cufftDestroy(cufftHandle);
    fn cufftSetStream(cufftHandle, cudaStream_t);
    fn cufftSetAutoAllocation(cufftHandle, c_int);
    fn cufftSetWorkArea(cufftHandle, *mut c_void);
    fn cufftMakePlanMany64(
        cufftHandle, c_int, *mut c_longlong, *mut c_longlong, c_longlong, c_longlong, *mut c_longlong, c_longlong,
        c_longlong, cufftType, c_longlong, *mut usize
    );
    fn cufftExecC2C(cufftHandle, *mut cufftComplex, *mut cufftComplex, c_int);
    fn cufftExecZ2Z(cufftHandle, *mut cufftDoubleComplex, *mut cufftDoubleComplex, c_int);
    fn cufftExecR2C(cufftHandle, *mut f32, *mut cufftComplex);
    fn cufftExecD2Z(cufftHandle, *mut f64, *mut cufftDoubleComplex);
    fn cufftExecC2R(cufftHandle, *mut cufftComplex, *mut f32);
    fn cufftExecZ2D(cufftHandle, *mut cufftDoubleComplex, *mut f64);
});

pub(crate) struct Library {
    pub functions: Functions,
    pub name: String,
}

static LOADED: OnceLock<Library> = OnceLock::new();

impl Library {
    pub fn loaded() -> Option<&'static Self> {
        LOADED.get()
    }

    pub fn load() -> Result<&'static Self> {
        if let Some(library) = Self::loaded() {
            return Ok(library);
        }
        let driver = Driver::get().map_err(|reason| Error::DeviceUnavailable(reason.to_owned()))?.version;
        let mut failures = Vec::new();
        for path in candidates(driver) {
            match library::open(&path).and_then(Functions::resolve) {
                Ok(functions) => return Ok(LOADED.get_or_init(|| Self::named(functions))),
                Err(reason) => failures.push(format!("\n  {}: {reason}", path.display())),
            }
        }
        Err(Error::LibraryMissing(format!(
            "The cuFFT engine was asked for, but cuFFT did not load. Install a CUDA toolkit no newer than {}, set \
             {PATH_VARIABLE} to the library's path, or use the built-in engine, which needs neither. Tried:{}{}",
            version_text(driver),
            failures.concat(),
            library::SEARCH_NOTE
        )))
    }

    fn named(functions: Functions) -> Self {
        let mut version = 0;
        // SAFETY: the call writes one integer.
        unsafe { (functions.cufftGetVersion)(&mut version) };
        Self { functions, name: format!("cuFFT {}.{}", version / 1000, version % 1000 / 100) }
    }
}

/// The named file alone; else each version that the driver runs, on the system's path and in the toolkit.
fn candidates(driver: i32) -> Vec<PathBuf> {
    if let Some(path) = std::env::var_os(PATH_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from) {
        let is_bare_name = path.file_name() == Some(path.as_os_str());
        return if is_bare_name { library::on_system_path(&path.to_string_lossy()) } else { vec![path] };
    }
    let mut paths = Vec::new();
    for (major, _) in VERSIONS.into_iter().filter(|&(_, oldest_driver)| driver >= oldest_driver) {
        let name =
            if cfg!(windows) { format!("cufft64_{major}.dll") } else { format!("libcufft.so.{major}") };
        paths.extend(library::on_system_path(&name));
        paths.extend(library::in_toolkit(&name));
    }
    paths
}

/// The names of cuFFT's statuses, by their values.
const STATUS_NAMES: [&str; 17] = [
    "CUFFT_SUCCESS",
    "CUFFT_INVALID_PLAN",
    "CUFFT_ALLOC_FAILED",
    "CUFFT_INVALID_TYPE",
    "CUFFT_INVALID_VALUE",
    "CUFFT_INTERNAL_ERROR",
    "CUFFT_EXEC_FAILED",
    "CUFFT_SETUP_FAILED",
    "CUFFT_INVALID_SIZE",
    "CUFFT_UNALIGNED_DATA",
    "CUFFT_INCOMPLETE_PARAMETER_LIST",
    "CUFFT_INVALID_DEVICE",
    "CUFFT_PARSE_ERROR",
    "CUFFT_NO_WORKSPACE",
    "CUFFT_NOT_IMPLEMENTED",
    "CUFFT_LICENSE_ERROR",
    "CUFFT_NOT_SUPPORTED",
];

pub(super) fn check(call: &'static str, status: u32) -> Result<()> {
    if status == cufftResult::CUFFT_SUCCESS as u32 {
        Ok(())
    } else if status == cufftResult::CUFFT_ALLOC_FAILED as u32 {
        Err(Error::OutOfMemory {
            memory: "GPU memory",
            shortfall: format!("{call} could not allocate enough"),
        })
    } else {
        let name = STATUS_NAMES.get(status as usize).map(ToString::to_string);
        Err(Error::Driver { call, status: name.unwrap_or_else(|| format!("cuFFT's status {status}")) })
    }
}

/// Calls a cuFFT function and checks its status. Needs `unsafe`.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $crate::backend::cufft::api::check(stringify!($name), ($library.functions.$name)($($argument),*))
    };
}
pub(super) use call;

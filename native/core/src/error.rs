//! Everything that can go wrong, in words that say what to do.

/// A failure. Each variant is one exception type in C#.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller's mistake.
    #[error("{0}")]
    InvalidArgument(String),
    /// A GPU was asked for that is absent or cannot be used.
    #[error("{0}")]
    DeviceUnavailable(String),
    /// The engine cannot do this transform.
    #[error("{0}")]
    Unsupported(String),
    /// An allocation failed.
    #[error(
        "Out of {memory}: {shortfall}. Dispose of buffers and plans that are no longer needed, or use a smaller size."
    )]
    OutOfMemory {
        /// Which memory.
        memory: &'static str,
        /// What was needed, and what there is if that is known.
        shortfall: String,
    },
    /// An optional library was asked for and did not load.
    #[error("{0}")]
    LibraryMissing(String),
    /// The driver or cuFFT refused a call.
    #[error(
        "{call} failed with {status}. If every later GPU call fails too, restart the process; the CPU still works."
    )]
    Driver {
        /// The function.
        call: &'static str,
        /// Its status, in words.
        status: String,
    },
    /// A user's kernel did not compile, link or load.
    #[error("{0}")]
    Compilation(String),
    /// The caller stopped the call.
    #[error("The call was cancelled.")]
    Cancelled,
    /// A call in place failed after it had begun to write, so it cannot be tried again.
    #[error("{0} The call was in place, and a part of its data has been transformed.")]
    Midway(Box<Error>),
}

impl Error {
    pub(crate) fn out_of_gpu_memory(bytes: usize, free: usize) -> Self {
        let shortfall = format!("{bytes} bytes are needed and {free} are available");
        Self::OutOfMemory { memory: "GPU memory", shortfall }
    }

    pub(crate) fn out_of_host_memory(bytes: usize) -> Self {
        Self::OutOfMemory { memory: "host memory", shortfall: format!("{bytes} bytes are needed") }
    }
}

/// The result of anything in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Returns [`Error::InvalidArgument`] with a formatted message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::InvalidArgument(format!($($message)+)));
        }
    }};
}
pub(crate) use require;

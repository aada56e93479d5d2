//! The vector instructions that the CPU engine uses: the best that the processor has, unless `WARPFFT_CPU` caps them.

use std::sync::LazyLock;

use warpfft_kernels::factors;

use crate::{Error, Result};

/// Each set includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum InstructionSet {
    /// Nothing later than SSE 4.1.
    Portable,
    /// AVX2 and FMA.
    Avx2,
    /// The F, VL, DQ and BW parts of AVX-512.
    Avx512,
}

impl InstructionSet {
    /// The set that every operation uses.
    #[inline]
    pub fn in_use() -> Self {
        static IN_USE: LazyLock<InstructionSet> = LazyLock::new(|| {
            let supported = InstructionSet::supported();
            // An invalid cap has no effect here, since no plan can be made with it.
            InstructionSet::cap().ok().flatten().map_or(supported, |cap| cap.min(supported))
        });
        *IN_USE
    }

    /// The value of `WARPFFT_CPU`, which is read once.
    pub fn cap() -> Result<Option<Self>> {
        static CAP: LazyLock<Result<Option<InstructionSet>>> = LazyLock::new(|| {
            let text = std::env::var_os("WARPFFT_CPU").unwrap_or_default().to_string_lossy().into_owned();
            match text.trim().to_ascii_lowercase().as_str() {
                "" => Ok(None),
                "portable" => Ok(Some(InstructionSet::Portable)),
                "avx2" => Ok(Some(InstructionSet::Avx2)),
                "avx512" => Ok(Some(InstructionSet::Avx512)),
                _ => Err(Error::DeviceUnavailable(format!(
                    "WARPFFT_CPU must be avx512, avx2 or portable, but is {text:?}."
                ))),
            }
        });
        CAP.clone()
    }

    /// The best set that the processor has.
    pub fn supported() -> Self {
        let has_avx2 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        let has_avx512 = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512bw");
        match (has_avx2, has_avx512) {
            (true, true) => Self::Avx512,
            (true, false) => Self::Avx2,
            (false, _) => Self::Portable,
        }
    }

    /// Whether our SIMD FFT kernels exist for this set, and have a radix for every prime factor of `length`.
    pub fn has_fft_kernels(self, length: usize) -> bool {
        self > Self::Portable && factors::largest_prime(length) <= 7
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable code",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        }
    }
}

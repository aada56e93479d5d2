//! Plain loops that the compiler turns into the vector instructions that the processor has.

/// Runs `work` with AVX2 and FMA if the processor has them. `work` and all that it calls must be inlined: anything
/// else is compiled without those instructions, and is right but slow.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx2,fma")]
    fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        // SAFETY: the processor has both.
        unsafe { with_avx2(work) }
    } else {
        work()
    }
}

/// As [`vectorised`], but with AVX-512 where that is faster. It suits long loops over contiguous values.
#[inline(always)]
pub(crate) fn vectorised_wide<R>(work: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx512f,avx512vl,avx512dq,avx512bw")]
    fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    // The processors that have AVX-512 without VBMI lower their clock for it, which slows the code around the loop.
    if is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512dq")
    {
        // SAFETY: the processor has all four, since VBMI implies F and BW.
        unsafe { with_avx512(work) }
    } else {
        vectorised(work)
    }
}

//! Plain loops that the compiler turns into the widest vectors that the processor has.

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

//! Plain loops that the compiler turns into the widest vectors that the processor has.

/// `work` and what it calls must be inlined, or they are compiled without the vectors. So must its multiply-adds, which
/// are otherwise right but slow.
#[inline(always)]
pub(super) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx2,fma")]
    fn wide<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        // SAFETY: the processor has both.
        unsafe { wide(work) }
    } else {
        work()
    }
}

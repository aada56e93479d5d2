//! Runs code with the processor's vector instructions. The code and all that it calls must be inlined: anything else is
//! compiled without those instructions, and is right but slow.

use super::InstructionSet;

/// Runs plain loops, which the compiler vectorises, with AVX2 and FMA if they are in use.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    if InstructionSet::in_use() >= InstructionSet::Avx2 {
        // SAFETY: the processor has the instruction set that is in use.
        unsafe { with_avx2(work) }
    } else {
        work()
    }
}

/// As [`vectorised`], but with AVX-512 where that is faster. It suits long loops over contiguous values.
#[inline(always)]
pub(crate) fn vectorised_wide<R>(work: impl FnOnce() -> R) -> R {
    // The processors that have AVX-512 without VBMI lower their clock for it, which slows the code around the loop.
    if InstructionSet::in_use() == InstructionSet::Avx512 && is_x86_feature_detected!("avx512vbmi") {
        // SAFETY: the processor has the instruction set that is in use.
        unsafe { with_avx512(work) }
    } else {
        vectorised(work)
    }
}

#[target_feature(enable = "avx2,fma")]
pub(super) fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx512f,avx512vl,avx512dq,avx512bw")]
pub(super) fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
    work()
}

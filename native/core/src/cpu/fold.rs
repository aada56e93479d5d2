//! The step between the bins X of 2M real samples, and the transform Z of the same samples as M complex points.
//!
//! From a = v[k] and b = conj v[M - k], with S = a + b and D = a - b, both directions give h (S + t D) at k and
//! h conj (S - t D) at M - k. Forward, v is Z, t = -i w(2M, k) and h = 1/2. Inverse, v is X, t is conjugated and h = 1.

use std::arch::x86_64::*;

use num_complex::Complex;
use rustfft::FftNum;

/// Values 0 to M of the source and of the destination, which may be the same.
pub(super) type Ends<T> = (*const Complex<T>, *mut Complex<T>);

/// A number type with a vectorised fold.
pub(super) trait Real: FftNum + bytemuck::Pod {
    /// Folds k from 1 on, a vector at a time up to the middle, and gives the first k that is left.
    ///
    /// # Safety
    /// As for [`fold`], and the processor has AVX2 and FMA.
    unsafe fn fold_vectors(ends: Ends<Self>, points: usize, turns: &[Complex<Self>], factor: Self) -> usize;
}

/// Folds every k from 1 to M - 1. `turns` has t for k from 0 to M / 2.
///
/// # Safety
/// Both ends hold M values.
#[inline]
pub(super) unsafe fn fold<T: Real>((from, to): Ends<T>, points: usize, turns: &[Complex<T>], factor: T) {
    let has_vectors = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    // SAFETY: every index is from 1 to M - 1, and both of a pair are read before either is written.
    unsafe {
        let first = if has_vectors { T::fold_vectors((from, to), points, turns, factor) } else { 1 };
        for (k, turn) in turns.iter().enumerate().skip(first) {
            let (a, b) = (from.add(k).read(), from.add(points - k).read().conj());
            let (sum, turned) = (a + b, turn * (a - b));
            to.add(k).write((sum + turned) * factor);
            to.add(points - k).write((sum - turned).conj() * factor);
        }
    }
}

macro_rules! vectorised {
    ($real:ty, $width:literal, $load:ident, $store:ident, $splat:ident, $add:ident, $sub:ident, $mul:ident, $xor:ident,
     $mul_add_sub:ident, reverse: $reverse:expr, swap: $swap:expr, reals: $reals:expr, imaginaries: $imaginaries:expr) => {
        impl Real for $real {
            #[target_feature(enable = "avx2,fma")]
            unsafe fn fold_vectors(
                (from, to): Ends<Self>,
                points: usize,
                turns: &[Complex<Self>],
                factor: Self,
            ) -> usize {
                let mut k = 1;
                // SAFETY: the vectors at k and below M - k lie within 1 to M - 1, and k's is within the turns. Where
                // both hold M / 2, it is read twice and then written twice with one value.
                unsafe {
                    let conjugate = $load([Complex::<Self>::new(0.0, -0.0); $width].as_ptr().cast());
                    let (factor, mirrored) = ($splat(factor), $xor($splat(factor), conjugate));
                    while 2 * (k + $width - 1) <= points {
                        let far = points - k - ($width - 1);
                        let (a, turn) = ($load(from.add(k).cast()), $load(turns.as_ptr().add(k).cast()));
                        let b = $xor($reverse($load(from.add(far).cast())), conjugate);
                        let (sum, difference) = ($add(a, b), $sub(a, b));
                        let turned = $mul_add_sub(
                            $reals(turn),
                            difference,
                            $mul($imaginaries(turn), $swap(difference)),
                        );
                        $store(to.add(k).cast(), $mul($add(sum, turned), factor));
                        $store(to.add(far).cast(), $reverse($mul($sub(sum, turned), mirrored)));
                        k += $width;
                    }
                }
                k
            }
        }
    };
}

vectorised!(
    f64, 2, _mm256_loadu_pd, _mm256_storeu_pd, _mm256_set1_pd, _mm256_add_pd, _mm256_sub_pd, _mm256_mul_pd,
    _mm256_xor_pd, _mm256_fmaddsub_pd,
    reverse: _mm256_permute4x64_pd::<0b01_00_11_10>,
    swap: _mm256_permute_pd::<0b0101>,
    reals: _mm256_movedup_pd,
    imaginaries: _mm256_permute_pd::<0b1111>
);

vectorised!(
    f32, 4, _mm256_loadu_ps, _mm256_storeu_ps, _mm256_set1_ps, _mm256_add_ps, _mm256_sub_ps, _mm256_mul_ps,
    _mm256_xor_ps, _mm256_fmaddsub_ps,
    reverse: (|values| _mm256_castpd_ps(_mm256_permute4x64_pd::<0b00_01_10_11>(_mm256_castps_pd(values)))),
    swap: _mm256_permute_ps::<0b10_11_00_01>,
    reals: _mm256_moveldup_ps,
    imaginaries: _mm256_movehdup_ps
);

//! The split step of a real FFT, between the bins X of 2M real samples and the transform Z of the same samples as M
//! complex points. It is the forward transform's post-processing, and the inverse transform's pre-processing.
//!
//! From a = v[k] and b = conj v[M - k], with S = a + b and D = a - b, both directions give h (S + t D) at k and
//! h conj (S - t D) at M - k. Forward, v is Z, t = -i w(2M, k) and h = 1/2. Inverse, v is X, t is conjugated and h = 1.

use std::arch::x86_64::*;

use num_complex::Complex;
use rustfft::FftNum;

/// A floating-point type that has a vectorised split step.
pub(super) trait Real: FftNum + bytemuck::Pod {
    /// Does the step for k from 1 on, a vector at a time up to the middle, and returns the first k that is left.
    ///
    /// # Safety
    /// As for [`split`], and the processor has AVX2 and FMA.
    unsafe fn split_vectors(
        from: *const Complex<Self>,
        to: *mut Complex<Self>,
        points: usize,
        twiddles: &[Complex<Self>],
        factor: Self,
    ) -> usize;
}

/// Does the step for every k from 1 to M - 1. `points` is M, `factor` is h, and `twiddles` has t for k from 0 to M / 2.
///
/// # Safety
/// `from` and `to` each hold M values. They may be the same memory.
#[inline]
pub(super) unsafe fn split<T: Real>(
    from: *const Complex<T>,
    to: *mut Complex<T>,
    points: usize,
    twiddles: &[Complex<T>],
    factor: T,
) {
    let has_vectors = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    // SAFETY: every index is from 1 to M - 1, and both values of a pair are read before either is written.
    unsafe {
        let first = if has_vectors { T::split_vectors(from, to, points, twiddles, factor) } else { 1 };
        for (k, twiddle) in twiddles.iter().enumerate().skip(first) {
            let a = from.add(k).read();
            let b = from.add(points - k).read().conj();
            let sum = a + b;
            let rotated = twiddle * (a - b);
            to.add(k).write((sum + rotated) * factor);
            to.add(points - k).write((sum - rotated).conj() * factor);
        }
    }
}

macro_rules! impl_real {
    ($real:ty, $width:literal, $load:ident, $store:ident, $splat:ident, $add:ident, $sub:ident, $mul:ident, $xor:ident,
     $mul_add_sub:ident, reverse: $reverse:expr, swap: $swap:expr, reals: $reals:expr,
     imaginaries: $imaginaries:expr) => {
        impl Real for $real {
            #[target_feature(enable = "avx2,fma")]
            unsafe fn split_vectors(
                from: *const Complex<Self>,
                to: *mut Complex<Self>,
                points: usize,
                twiddles: &[Complex<Self>],
                factor: Self,
            ) -> usize {
                let mut k = 1;
                // SAFETY: the vectors at k and below M - k lie within 1 to M - 1, and the one at k lies within the
                // twiddles. Where both hold M / 2, that value is read twice and then written twice with one result.
                unsafe {
                    let conjugate = $load([Complex::<Self>::new(0.0, -0.0); $width].as_ptr().cast());
                    let factor = $splat(factor);
                    let conjugating_factor = $xor(factor, conjugate);
                    while 2 * (k + $width - 1) <= points {
                        let mirror = points - k - ($width - 1);
                        let twiddle = $load(twiddles.as_ptr().add(k).cast());
                        let a = $load(from.add(k).cast());
                        let b = $xor($reverse($load(from.add(mirror).cast())), conjugate);
                        let sum = $add(a, b);
                        let difference = $sub(a, b);
                        let cross_terms = $mul($imaginaries(twiddle), $swap(difference));
                        let rotated = $mul_add_sub($reals(twiddle), difference, cross_terms);
                        $store(to.add(k).cast(), $mul($add(sum, rotated), factor));
                        $store(to.add(mirror).cast(), $reverse($mul($sub(sum, rotated), conjugating_factor)));
                        k += $width;
                    }
                }
                k
            }
        }
    };
}

impl_real!(
    f64, 2, _mm256_loadu_pd, _mm256_storeu_pd, _mm256_set1_pd, _mm256_add_pd, _mm256_sub_pd, _mm256_mul_pd,
    _mm256_xor_pd, _mm256_fmaddsub_pd,
    reverse: _mm256_permute4x64_pd::<0b01_00_11_10>,
    swap: _mm256_permute_pd::<0b0101>,
    reals: _mm256_movedup_pd,
    imaginaries: _mm256_permute_pd::<0b1111>
);

impl_real!(
    f32, 4, _mm256_loadu_ps, _mm256_storeu_ps, _mm256_set1_ps, _mm256_add_ps, _mm256_sub_ps, _mm256_mul_ps,
    _mm256_xor_ps, _mm256_fmaddsub_ps,
    reverse: (|values| _mm256_castpd_ps(_mm256_permute4x64_pd::<0b00_01_10_11>(_mm256_castps_pd(values)))),
    swap: _mm256_permute_ps::<0b10_11_00_01>,
    reals: _mm256_moveldup_ps,
    imaginaries: _mm256_movehdup_ps
);

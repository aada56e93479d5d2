//! Vector registers of interleaved complex values, with which the FFT's kernels are written once for every instruction
//! set and precision.

use std::arch::x86_64::*;

use num_complex::Complex;

use super::InstructionSet;
use super::vectors::{with_avx2, with_avx512};

/// A vector register whose lanes each hold a real part and then an imaginary part. Arithmetic works on each part by
/// itself, unless its documentation says that it is complex.
///
/// # Safety
/// Every method needs a processor with [`Self::INSTRUCTION_SET`]. A pointer needs no more alignment than its real
/// numbers do, and points to [`Self::LANES`] complex values unless the method says otherwise.
pub(crate) trait ComplexVector: Copy {
    type Real: Copy + 'static;

    const INSTRUCTION_SET: InstructionSet;

    /// The count of complex values.
    const LANES: usize = size_of::<Self>() / size_of::<Complex<Self::Real>>();

    /// The count of vector registers.
    const REGISTERS: usize = if matches!(Self::INSTRUCTION_SET, InstructionSet::Avx512) { 32 } else { 16 };

    /// Runs `work`, which must be inlined, with the instructions of this type.
    #[inline(always)]
    unsafe fn with_instructions(work: impl FnOnce()) {
        // SAFETY: passed on from the caller.
        unsafe {
            if const { matches!(Self::INSTRUCTION_SET, InstructionSet::Avx512) } {
                with_avx512(work)
            } else {
                with_avx2(work)
            }
        }
    }

    #[inline(always)]
    unsafe fn load(from: *const Complex<Self::Real>) -> Self {
        // SAFETY: passed on from the caller.
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut Complex<Self::Real>) {
        // SAFETY: passed on from the caller.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }

    /// `value`, rounded, in both parts of every lane.
    unsafe fn splat(value: f64) -> Self;

    /// `value` in both parts of every lane.
    unsafe fn broadcast(value: Self::Real) -> Self;

    /// (1, -1) in every lane, which conjugates what it multiplies.
    unsafe fn conjugator() -> Self;

    unsafe fn add(self, other: Self) -> Self;

    unsafe fn subtract(self, other: Self) -> Self;

    unsafe fn multiply(self, other: Self) -> Self;

    /// `addend` + self * `factor`.
    unsafe fn multiply_add(self, factor: Self, addend: Self) -> Self;

    /// `addend` - self * `factor`.
    unsafe fn negate_multiply_add(self, factor: Self, addend: Self) -> Self;

    /// Exchanges the two parts of each lane.
    unsafe fn swap(self) -> Self;

    /// Reverses the order of the lanes.
    unsafe fn reverse(self) -> Self;

    /// The complex product with `re` + i `im`, where each of those has one number in both parts of a lane.
    unsafe fn complex_multiply(self, re: Self, im: Self) -> Self;

    /// The complex product of each lane with its own factor. One more value than the lanes must be readable.
    unsafe fn complex_multiply_each(self, factors: *const Complex<Self::Real>) -> Self;

    /// The complex product of every lane with one factor.
    #[inline(always)]
    unsafe fn complex_multiply_all(self, factor: *const Complex<Self::Real>) -> Self {
        // SAFETY: passed on from the caller.
        unsafe { self.complex_multiply(Self::broadcast((*factor).re), Self::broadcast((*factor).im)) }
    }

    /// Transposes the square of [`Self::LANES`] vectors that `row` gives, and passes on each column with its index.
    unsafe fn transpose(row: impl Fn(usize) -> Self, column: impl FnMut(usize, Self));
}

/// Defines the methods that are one intrinsic or one short expression.
macro_rules! methods {
    ($($name:ident($($parameter:ident $(: $kind:ty)?),*) = $value:expr;)*) => {$(
        #[inline(always)]
        unsafe fn $name($($parameter $(: $kind)?),*) -> Self {
            // SAFETY: passed on from the caller.
            unsafe { $value }
        }
    )*};
}

impl ComplexVector for __m256 {
    type Real = f32;
    const INSTRUCTION_SET: InstructionSet = InstructionSet::Avx2;

    methods! {
        splat(value: f64) = _mm256_set1_ps(value as f32);
        broadcast(value: f32) = _mm256_set1_ps(value);
        conjugator() = Self::load([Complex::new(1.0, -1.0); Self::LANES].as_ptr());
        add(self, other: Self) = _mm256_add_ps(self, other);
        subtract(self, other: Self) = _mm256_sub_ps(self, other);
        multiply(self, other: Self) = _mm256_mul_ps(self, other);
        multiply_add(self, factor: Self, addend: Self) = _mm256_fmadd_ps(self, factor, addend);
        negate_multiply_add(self, factor: Self, addend: Self) = _mm256_fnmadd_ps(self, factor, addend);
        swap(self) = _mm256_permute_ps::<0b10_11_00_01>(self);
        reverse(self) = _mm256_castpd_ps(_mm256_permute4x64_pd::<0b00_01_10_11>(_mm256_castps_pd(self)));
        complex_multiply(self, re: Self, im: Self) = _mm256_fmaddsub_ps(self, re, self.swap().multiply(im));
        complex_multiply_each(self, factors: *const Complex<f32>) =
            self.complex_multiply(_mm256_moveldup_ps(Self::load(factors)), _mm256_movehdup_ps(load_again(factors)));
    }

    #[inline(always)]
    unsafe fn transpose(row: impl Fn(usize) -> Self, mut column: impl FnMut(usize, Self)) {
        // SAFETY: passed on from the caller.
        unsafe {
            let [a, b, c, d] = [row(0), row(1), row(2), row(3)];
            let halves = [
                [_mm256_shuffle_ps::<0b01_00_01_00>(a, b), _mm256_shuffle_ps::<0b01_00_01_00>(c, d)],
                [_mm256_shuffle_ps::<0b11_10_11_10>(a, b), _mm256_shuffle_ps::<0b11_10_11_10>(c, d)],
            ];
            for (parity, [upper, lower]) in halves.into_iter().enumerate() {
                column(parity, _mm256_permute2f128_ps::<0x20>(upper, lower));
                column(parity + 2, _mm256_permute2f128_ps::<0x31>(upper, lower));
            }
        }
    }
}

impl ComplexVector for __m256d {
    type Real = f64;
    const INSTRUCTION_SET: InstructionSet = InstructionSet::Avx2;

    methods! {
        splat(value: f64) = _mm256_set1_pd(value);
        broadcast(value: f64) = _mm256_set1_pd(value);
        conjugator() = Self::load([Complex::new(1.0, -1.0); Self::LANES].as_ptr());
        add(self, other: Self) = _mm256_add_pd(self, other);
        subtract(self, other: Self) = _mm256_sub_pd(self, other);
        multiply(self, other: Self) = _mm256_mul_pd(self, other);
        multiply_add(self, factor: Self, addend: Self) = _mm256_fmadd_pd(self, factor, addend);
        negate_multiply_add(self, factor: Self, addend: Self) = _mm256_fnmadd_pd(self, factor, addend);
        swap(self) = _mm256_permute_pd::<0b0101>(self);
        reverse(self) = _mm256_permute2f128_pd::<0x01>(self, self);
        complex_multiply(self, re: Self, im: Self) = _mm256_fmaddsub_pd(self, re, self.swap().multiply(im));
        complex_multiply_each(self, factors: *const Complex<f64>) =
            self.complex_multiply(_mm256_movedup_pd(Self::load(factors)), _mm256_movedup_pd(load_shifted(factors)));
    }

    #[inline(always)]
    unsafe fn transpose(row: impl Fn(usize) -> Self, mut column: impl FnMut(usize, Self)) {
        let [a, b] = [row(0), row(1)];
        // SAFETY: passed on from the caller.
        unsafe {
            column(0, _mm256_permute2f128_pd::<0x20>(a, b));
            column(1, _mm256_permute2f128_pd::<0x31>(a, b));
        }
    }
}

impl ComplexVector for __m512 {
    type Real = f32;
    const INSTRUCTION_SET: InstructionSet = InstructionSet::Avx512;

    methods! {
        splat(value: f64) = _mm512_set1_ps(value as f32);
        broadcast(value: f32) = _mm512_set1_ps(value);
        conjugator() = Self::load([Complex::new(1.0, -1.0); Self::LANES].as_ptr());
        add(self, other: Self) = _mm512_add_ps(self, other);
        subtract(self, other: Self) = _mm512_sub_ps(self, other);
        multiply(self, other: Self) = _mm512_mul_ps(self, other);
        multiply_add(self, factor: Self, addend: Self) = _mm512_fmadd_ps(self, factor, addend);
        negate_multiply_add(self, factor: Self, addend: Self) = _mm512_fnmadd_ps(self, factor, addend);
        swap(self) = _mm512_permute_ps::<0b10_11_00_01>(self);
        reverse(self) =
            _mm512_castpd_ps(_mm512_permutexvar_pd(_mm512_setr_epi64(7, 6, 5, 4, 3, 2, 1, 0), _mm512_castps_pd(self)));
        complex_multiply(self, re: Self, im: Self) = _mm512_fmaddsub_ps(self, re, self.swap().multiply(im));
        complex_multiply_each(self, factors: *const Complex<f32>) =
            self.complex_multiply(_mm512_moveldup_ps(Self::load(factors)), _mm512_movehdup_ps(load_again(factors)));
    }

    /// Interleaving pairs of rows leaves two squares of 4 x 4 quarters: those of the even and of the odd columns.
    #[inline(always)]
    unsafe fn transpose(row: impl Fn(usize) -> Self, mut column: impl FnMut(usize, Self)) {
        // SAFETY: passed on from the caller.
        unsafe {
            __m512d::transpose(
                #[inline(always)]
                |pair| {
                    _mm512_unpacklo_pd(_mm512_castps_pd(row(2 * pair)), _mm512_castps_pd(row(2 * pair + 1)))
                },
                #[inline(always)]
                |pair, values| column(2 * pair, _mm512_castpd_ps(values)),
            );
            __m512d::transpose(
                #[inline(always)]
                |pair| {
                    _mm512_unpackhi_pd(_mm512_castps_pd(row(2 * pair)), _mm512_castps_pd(row(2 * pair + 1)))
                },
                #[inline(always)]
                |pair, values| column(2 * pair + 1, _mm512_castpd_ps(values)),
            );
        }
    }
}

impl ComplexVector for __m512d {
    type Real = f64;
    const INSTRUCTION_SET: InstructionSet = InstructionSet::Avx512;

    methods! {
        splat(value: f64) = _mm512_set1_pd(value);
        broadcast(value: f64) = _mm512_set1_pd(value);
        conjugator() = Self::load([Complex::new(1.0, -1.0); Self::LANES].as_ptr());
        add(self, other: Self) = _mm512_add_pd(self, other);
        subtract(self, other: Self) = _mm512_sub_pd(self, other);
        multiply(self, other: Self) = _mm512_mul_pd(self, other);
        multiply_add(self, factor: Self, addend: Self) = _mm512_fmadd_pd(self, factor, addend);
        negate_multiply_add(self, factor: Self, addend: Self) = _mm512_fnmadd_pd(self, factor, addend);
        swap(self) = _mm512_permute_pd::<0b0101_0101>(self);
        reverse(self) = _mm512_shuffle_f64x2::<0b00_01_10_11>(self, self);
        complex_multiply(self, re: Self, im: Self) = _mm512_fmaddsub_pd(self, re, self.swap().multiply(im));
        complex_multiply_each(self, factors: *const Complex<f64>) =
            self.complex_multiply(_mm512_movedup_pd(Self::load(factors)), _mm512_movedup_pd(load_shifted(factors)));
    }

    #[inline(always)]
    unsafe fn transpose(row: impl Fn(usize) -> Self, mut column: impl FnMut(usize, Self)) {
        const EVEN: i32 = 0b10_00_10_00;
        const ODD: i32 = 0b11_01_11_01;
        let [a, b, c, d] = [row(0), row(1), row(2), row(3)];
        // SAFETY: passed on from the caller.
        unsafe {
            let halves = [
                [_mm512_shuffle_f64x2::<EVEN>(a, b), _mm512_shuffle_f64x2::<EVEN>(c, d)],
                [_mm512_shuffle_f64x2::<ODD>(a, b), _mm512_shuffle_f64x2::<ODD>(c, d)],
            ];
            for (parity, [upper, lower]) in halves.into_iter().enumerate() {
                column(parity, _mm512_shuffle_f64x2::<EVEN>(upper, lower));
                column(parity + 2, _mm512_shuffle_f64x2::<ODD>(upper, lower));
            }
        }
    }
}

/// Loads from one real number further on, so that the imaginary parts are where the real parts would be. A load can
/// duplicate those at no cost, where duplicating the others would take a shuffle.
#[inline(always)]
unsafe fn load_shifted<V: ComplexVector>(from: *const Complex<V::Real>) -> V {
    // SAFETY: the caller has one more value than the lanes.
    unsafe { V::load(from.cast::<V::Real>().add(1).cast()) }
}

/// A load that the compiler does not merge with an earlier one from the same address. Each of the two can then
/// duplicate its parts at no cost.
#[inline(always)]
unsafe fn load_again<V: ComplexVector>(from: *const Complex<V::Real>) -> V {
    // SAFETY: passed on from the caller.
    unsafe { V::load(from.byte_add(opaque(0))) }
}

/// `value`, as something that the optimiser can compute once and keep, but cannot see into.
#[inline(always)]
pub(crate) fn opaque(mut value: usize) -> usize {
    // SAFETY: the assembly is empty.
    unsafe { std::arch::asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags)) };
    value
}

/// Starts to bring the cache line at `address` into the L1 cache. Any address is allowed.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch never faults, and every x64 processor has the instruction.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

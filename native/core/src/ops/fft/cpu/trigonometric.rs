//! Rows of a DCT or DST: pre-processing, the FFT of [`LineTransform::core`], and post-processing. The formulas are
//! those of the GPU's kernels, in `warpfft_kernels::fft`.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use warpfft_kernels::{Direction, InOut, LineTransform, TransformKind, TrigKind, Trigonometric, Variant};

use super::roots::Roots;
use super::rows::{self, RowTransform, Rows};
use super::simd::Real;
use crate::backend::cpu::number;

pub(super) struct TrigonometricRows<T> {
    kind: Trigonometric,
    length: usize,
    core: Box<dyn RowTransform>,
    /// The size of the core FFT's input and output.
    core_bytes: InOut<usize>,
    /// The size of a buffer that holds either.
    buffer_bytes: usize,
    /// The factors on the core FFT's input and on its output.
    twiddles: InOut<Vec<Complex<T>>>,
}

/// w(`order`, `step` k + `shift`) for k below `count`.
fn roots<T: Real>(count: usize, order: usize, step: usize, shift: usize) -> Vec<Complex<T>> {
    let roots = Roots::new(order, Direction::Forward);
    (0..count).map(|k| roots.get(step * k + shift)).collect()
}

/// The sample at point n of Makhoul's permutation: the even samples, and then the odd ones backwards.
fn permuted(n: usize, length: usize) -> usize {
    if 2 * n < length { 2 * n } else { 2 * (length - n) - 1 }
}

impl<T: Real> TrigonometricRows<T> {
    pub fn new(line: LineTransform, kind: Trigonometric) -> Self {
        let length = line.length;
        let (core, direction) = line.core();
        let twiddles = match kind.variant {
            Variant::One => InOut::default(),
            Variant::Two => InOut::new(vec![], roots(core.bins(), 4 * length, 1, 0)),
            Variant::Three => InOut::new(roots(core.bins(), 4 * length, 1, 0), vec![]),
            Variant::Four if length.is_multiple_of(2) => {
                InOut::new(roots(core.length, 8 * length, 4, 1), roots(core.length, 2 * length, 1, 0))
            }
            Variant::Four => InOut::new(roots(length, 2 * length, 1, 0), roots(length, 8 * length, 2, 1)),
        };
        let core_line = LineTransform {
            kind: TransformKind::Fourier(core.domain, direction),
            length: core.length,
            ..line
        };
        Self {
            kind,
            length,
            core: rows::plan::<T>(core_line),
            core_bytes: rows::row_bytes(core_line),
            buffer_bytes: core.bins() * size_of::<Complex<T>>(),
            twiddles,
        }
    }

    /// Except for type I, a DST is the DCT with one side reversed, and every other value of the other side negated.
    /// Type II reverses its output, and types III and IV their input.
    fn convert_for_dst(&self, row: &mut [T], is_output: bool) {
        match (self.kind.basis, self.kind.variant) {
            (TrigKind::Cosine, _) | (_, Variant::One) => {}
            (_, variant) if (variant == Variant::Two) == is_output => row.reverse(),
            _ => row.iter_mut().skip(1).step_by(2).for_each(|value| *value = -*value),
        }
    }

    /// For an orthogonal transform, weights both ends of a DCT-I, or the first value if the type is `weighted_variant`.
    fn weight_ends(&self, row: &mut [T], weighted_variant: Variant, weight: f64) {
        let ends: &[usize] = match self.kind {
            Trigonometric { is_orthogonal: false, .. } => &[],
            Trigonometric { basis: TrigKind::Cosine, variant: Variant::One, .. } => &[0, self.length - 1],
            Trigonometric { variant, .. } if variant == weighted_variant => &[0],
            Trigonometric { .. } => &[],
        };
        ends.iter().for_each(|&end| row[end] = row[end] * number(weight));
    }

    fn preprocess(&self, x: &[T], core: &mut [u8]) {
        let length = self.length;
        let zero = T::zero();
        let mut fill_real = |value: &dyn Fn(usize) -> T| {
            cast_slice_mut::<_, T>(core).iter_mut().enumerate().for_each(|(n, point)| *point = value(n));
        };
        match (self.kind.variant, self.kind.basis) {
            (Variant::One, TrigKind::Cosine) => fill_real(&|n| x[n.min(2 * length - 2 - n)]),
            (Variant::One, TrigKind::Sine) => fill_real(&|n| match n {
                _ if n == 0 || n == length + 1 => zero,
                _ if n <= length => x[n - 1],
                _ => -x[2 * length + 1 - n],
            }),
            (Variant::Two, _) => fill_real(&|n| x[permuted(n, length)]),
            (variant, _) => {
                for (n, (point, twiddle)) in
                    cast_slice_mut(core).iter_mut().zip(&self.twiddles.input).enumerate()
                {
                    *point = match variant {
                        Variant::Three => {
                            (twiddle * Complex::new(x[n], *x.get(length - n).unwrap_or(&zero))).conj()
                        }
                        _ if length.is_multiple_of(2) => {
                            twiddle * Complex::new(x[2 * n], x[length - 1 - 2 * n])
                        }
                        _ if 2 * n < length => twiddle * x[permuted(n, length)],
                        _ => twiddle * -x[permuted(n, length)],
                    };
                }
            }
        }
    }

    fn postprocess(&self, core: &[u8], y: &mut [T]) {
        let length = self.length;
        let bins = || cast_slice::<_, Complex<T>>(core).iter();
        let rotated =
            || bins().zip(&self.twiddles.output).map(|(bin, twiddle)| (bin + bin) * twiddle).enumerate();
        match (self.kind.variant, self.kind.basis) {
            (Variant::One, TrigKind::Cosine) => y.iter_mut().zip(bins()).for_each(|(y, bin)| *y = bin.re),
            (Variant::One, TrigKind::Sine) => {
                y.iter_mut().zip(bins().skip(1)).for_each(|(y, bin)| *y = -bin.im)
            }
            (Variant::Two, _) => rotated().for_each(|(k, pair)| {
                y[(length - k) % length] = -pair.im;
                y[k] = pair.re;
            }),
            (Variant::Three, _) => {
                cast_slice(core).iter().enumerate().for_each(|(n, &value)| y[permuted(n, length)] = value);
            }
            (Variant::Four, _) if length.is_multiple_of(2) => {
                rotated().for_each(|(k, pair)| {
                    y[2 * k] = pair.re;
                    y[length - 1 - 2 * k] = -pair.im;
                });
            }
            (Variant::Four, _) => rotated().for_each(|(k, sum)| y[k] = sum.re),
        }
    }
}

impl<T: Real> RowTransform for TrigonometricRows<T> {
    fn recipe(&self) -> String {
        self.core.recipe()
    }

    fn max_threads(&self) -> usize {
        self.core.max_threads()
    }

    fn scratch_bytes(&self, threads: usize) -> usize {
        2 * self.buffer_bytes + self.core.scratch_bytes(threads)
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64, threads: usize) {
        let (input, output) = rows.out_of_place();
        let (core_input, scratch) = scratch.split_at_mut(self.buffer_bytes);
        let (core_output, scratch) = scratch.split_at_mut(self.buffer_bytes);
        let core_input = &mut core_input[..self.core_bytes.input];
        let core_output = &mut core_output[..self.core_bytes.output];
        let outputs = cast_slice_mut::<_, T>(output).chunks_exact_mut(self.length);
        for (samples, row) in cast_slice(input).chunks_exact(self.length).zip(outputs) {
            row.copy_from_slice(samples);
            self.convert_for_dst(row, false);
            self.weight_ends(row, Variant::Three, SQRT_2);
            self.preprocess(row, core_input);
            self.core.run(Rows::OutOfPlace(core_input, core_output), scratch, scale, threads);
            self.postprocess(core_output, row);
            self.weight_ends(row, Variant::Two, FRAC_1_SQRT_2);
            self.convert_for_dst(row, true);
        }
    }
}

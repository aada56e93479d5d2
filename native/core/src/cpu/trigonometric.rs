//! Rows of a DCT or DST, round the Fourier transform of [`Job::core`]. The formulas are those of the GPU's
//! kernels, in `warpfft_kernels::fft`.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;
use warpfft_kernels::roots::root;
use warpfft_kernels::{Job, Operation, TrigKind, Trigonometric, Variant};

use super::fold::Real;
use super::rows::{self, REAL_IS_APART, RowTransform, Rows, number};

pub(super) struct TrigonometricRows<T> {
    kind: Trigonometric,
    length: usize,
    core: Box<dyn RowTransform>,
    /// Room for the core's input or its output, in bytes, and the bytes that each has.
    room: usize,
    core_bytes: (usize, usize),
    /// The factors on the core's input and on its output.
    before: Vec<Complex<T>>,
    after: Vec<Complex<T>>,
}

/// w(`order`, `step` k + `shift`) for k below `count`.
fn roots<T: Real>(count: usize, (order, step, shift): (usize, usize, usize)) -> Vec<Complex<T>> {
    (0..count)
        .map(|k| root(order, step * k + shift))
        .map(|(re, im)| Complex::new(number(re), number(im)))
        .collect()
}

/// The sample at point n of a woven line: the even samples, then the odd ones backwards.
fn woven(n: usize, length: usize) -> usize {
    if 2 * n < length { 2 * n } else { 2 * (length - n) - 1 }
}

impl<T: Real> TrigonometricRows<T> {
    pub fn new(job: Job, kind: Trigonometric) -> Self {
        let (length, (core, direction)) = (job.length, job.core());
        let (before, after) = match kind.variant {
            Variant::One => (vec![], vec![]),
            Variant::Two => (vec![], roots(core.bins(), (4 * length, 1, 0))),
            Variant::Three => (roots(core.bins(), (4 * length, 1, 0)), vec![]),
            Variant::Four if length.is_multiple_of(2) => {
                (roots(core.length, (8 * length, 4, 1)), roots(core.length, (2 * length, 1, 0)))
            }
            Variant::Four => (roots(length, (2 * length, 1, 0)), roots(length, (8 * length, 2, 1))),
        };
        let inner = Job { operation: Operation::Fourier(core.domain, direction), length: core.length, ..job };
        let (counts, bytes) = (inner.counts(), inner.element_bytes());
        let (room, core_bytes) =
            (core.bins() * size_of::<Complex<T>>(), (counts.0 * bytes.0, counts.1 * bytes.1));
        Self { kind, length, core: rows::plan::<T>(inner), room, core_bytes, before, after }
    }

    /// Beyond type I, a DST is the DCT with one side reversed and every other value of the other side negated.
    /// `is_reversed` is the side that this is for type II.
    fn reflect(&self, row: &mut [T], is_reversed: bool) {
        match (self.kind.wave, self.kind.variant) {
            (TrigKind::Cosine, _) | (_, Variant::One) => {}
            (_, variant) if (variant == Variant::Two) == is_reversed => row.reverse(),
            _ => row.iter_mut().skip(1).step_by(2).for_each(|value| *value = -*value),
        }
    }

    /// Weights the ends of an orthogonal DCT-I, or the first value of the type `one_sided`.
    fn weigh(&self, row: &mut [T], one_sided: Variant, weight: f64) {
        let ends: &[usize] = match self.kind {
            Trigonometric { is_orthogonal: false, .. } => &[],
            Trigonometric { wave: TrigKind::Cosine, variant: Variant::One, .. } => &[0, self.length - 1],
            Trigonometric { variant, .. } => &[0][..usize::from(variant == one_sided)],
        };
        ends.iter().for_each(|&end| row[end] = row[end] * number(weight));
    }

    fn fill_core(&self, x: &[T], core: &mut [u8]) {
        let (length, zero) = (self.length, T::zero());
        let mut real = |value: &dyn Fn(usize) -> T| {
            cast_slice_mut::<_, T>(core).iter_mut().enumerate().for_each(|(n, place)| *place = value(n));
        };
        match (self.kind.variant, self.kind.wave) {
            (Variant::One, TrigKind::Cosine) => real(&|n| x[n.min(2 * length - 2 - n)]),
            (Variant::One, TrigKind::Sine) => real(&|n| match n {
                _ if n == 0 || n == length + 1 => zero,
                _ if n <= length => x[n - 1],
                _ => -x[2 * length + 1 - n],
            }),
            (Variant::Two, _) => real(&|n| x[woven(n, length)]),
            (variant, _) => {
                for (n, (place, factor)) in cast_slice_mut(core).iter_mut().zip(&self.before).enumerate() {
                    *place = match variant {
                        Variant::Three => {
                            (factor * Complex::new(x[n], *x.get(length - n).unwrap_or(&zero))).conj()
                        }
                        _ if length.is_multiple_of(2) => {
                            factor * Complex::new(x[2 * n], x[length - 1 - 2 * n])
                        }
                        _ if 2 * n < length => factor * x[woven(n, length)],
                        _ => factor * -x[woven(n, length)],
                    };
                }
            }
        }
    }

    fn empty_core(&self, core: &[u8], y: &mut [T]) {
        let length = self.length;
        let bins = || cast_slice::<_, Complex<T>>(core).iter();
        let turned = || bins().zip(&self.after).map(|(bin, factor)| (bin + bin) * factor).enumerate();
        match (self.kind.variant, self.kind.wave) {
            (Variant::One, TrigKind::Cosine) => y.iter_mut().zip(bins()).for_each(|(y, bin)| *y = bin.re),
            (Variant::One, TrigKind::Sine) => {
                y.iter_mut().zip(bins().skip(1)).for_each(|(y, bin)| *y = -bin.im)
            }
            (Variant::Two, _) => turned().for_each(|(k, pair)| {
                y[(length - k) % length] = -pair.im;
                y[k] = pair.re;
            }),
            (Variant::Three, _) => {
                cast_slice(core).iter().enumerate().for_each(|(n, &value)| y[woven(n, length)] = value);
            }
            (Variant::Four, _) if length.is_multiple_of(2) => {
                turned().for_each(|(k, pair)| (y[2 * k], y[length - 1 - 2 * k]) = (pair.re, -pair.im));
            }
            (Variant::Four, _) => turned().for_each(|(k, sum)| y[k] = sum.re),
        }
    }
}

impl<T: Real> RowTransform for TrigonometricRows<T> {
    fn scratch_bytes(&self) -> usize {
        2 * self.room + self.core.scratch_bytes()
    }

    fn run(&self, rows: Rows, scratch: &mut [u8], scale: f64) {
        let Rows::Apart(input, output) = rows else { unreachable!("{REAL_IS_APART}") };
        let (core_input, scratch) = scratch.split_at_mut(self.room);
        let (core_output, scratch) = scratch.split_at_mut(self.room);
        let (core_input, core_output) =
            (&mut core_input[..self.core_bytes.0], &mut core_output[..self.core_bytes.1]);
        let outputs = cast_slice_mut::<_, T>(output).chunks_exact_mut(self.length);
        for (samples, row) in cast_slice(input).chunks_exact(self.length).zip(outputs) {
            row.copy_from_slice(samples);
            self.reflect(row, false);
            self.weigh(row, Variant::Three, SQRT_2);
            self.fill_core(row, core_input);
            self.core.run(Rows::Apart(core_input, core_output), scratch, scale);
            self.empty_core(core_output, row);
            self.weigh(row, Variant::Two, FRAC_1_SQRT_2);
            self.reflect(row, true);
        }
    }
}

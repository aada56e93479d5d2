//! Each complex transform that the processor can run, against the definition of the DFT. The .NET tests check the error
//! bound of every length, under each value of `WARPFFT_CPU`.

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex64;
use warpfft_kernels::roots::root;
use warpfft_kernels::{Extent, InOut};

use super::*;
use crate::backend::cpu::{number, precision_of};
use crate::ops::fft::cpu::rows::Rows;

const DIRECTIONS: [Direction; 2] = [Direction::Forward, Direction::Inverse];
const SCALE: f64 = 0.75;

fn available_kernels<T: Real>() -> impl Iterator<Item = &'static Kernels<T>> {
    kernels_within(InstructionSet::supported())
}

fn noise<T: Real>(count: usize) -> Vec<Complex<T>> {
    let mut state = 1u64;
    let mut uniform = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        number(state.cast_signed() as f64 / 2f64.powi(63))
    };
    (0..count).map(|_| Complex::new(uniform(), uniform())).collect()
}

/// Scratch that is full of NaNs.
fn scratch(bytes: usize) -> Vec<u8> {
    vec![0xff; bytes]
}

/// Checks that `bins` are the first bins of `points` padded to `length`, times [`SCALE`].
fn assert_is_dft<T: Real>(
    points: &[Complex<T>],
    length: usize,
    direction: Direction,
    bins: &[Complex<T>],
    case: &str,
) {
    let widen = |value: &Complex<T>| Complex64::new(value.re.into(), value.im.into());
    let sign = if direction == Direction::Forward { 1.0 } else { -1.0 };
    let roots = Vec::from_iter((0..length).map(|power| root(length, power)));
    for (k, bin) in bins.iter().enumerate() {
        let term = |(n, point)| {
            let (re, im): (f64, f64) = roots[n * k % length];
            widen(point) * Complex64::new(re, sign * im)
        };
        let expected = points.iter().enumerate().map(term).sum::<Complex64>() * SCALE;
        let tolerance = 20.0 * precision_of::<T>().epsilon() * (length as f64).sqrt();
        assert!((widen(bin) - expected).norm() < tolerance, "{case}: bin {k} is {bin:?}, and not {expected}");
    }
}

/// Checks one row out of place, and that the same bits come in place and with each count of threads.
fn check_row<T: Real>(
    transform: &dyn RowTransform,
    length: usize,
    direction: Direction,
    thread_counts: &[usize],
) {
    let points = noise::<T>(length);
    let mut bins = noise::<T>(length);
    let rows = Rows::OutOfPlace(cast_slice(&points), cast_slice_mut(&mut bins));
    transform.run(rows, &mut scratch(transform.scratch_bytes(1)), SCALE, 1);
    assert_is_dft(&points, length, direction, &bins, &transform.recipe());
    for &threads in thread_counts {
        let mut data = points.clone();
        let mut scratch = scratch(transform.scratch_bytes(threads));
        transform.run(Rows::InPlace(cast_slice_mut(&mut data)), &mut scratch, SCALE, threads);
        assert_eq!(data, bins, "{}", transform.recipe());
    }
}

#[test]
fn every_tiny_row_matches_the_definition() {
    for instructions in available_kernels::<f32>().map(|kernels| kernels.instruction_set) {
        for (length, direction) in [16, 32, 64, 128, 256].into_iter().zip(DIRECTIONS.into_iter().cycle()) {
            check_row::<f32>(
                &*plan_rows::<f32>(length, direction, instructions).unwrap(),
                length,
                direction,
                &[1],
            );
            check_row::<f64>(
                &*plan_rows::<f64>(length, direction, instructions).unwrap(),
                length,
                direction,
                &[1],
            );
        }
    }
}

#[test]
fn every_radix_works_in_every_pass_of_a_row() {
    fn check<T: Real>() {
        for kernels in available_kernels::<T>() {
            let of_radix = |radix| kernels.radices().find(|each| each.radix == radix).unwrap();
            for (each, direction) in kernels.radices().zip(DIRECTIONS.into_iter().cycle()) {
                let mut orders = vec![[of_radix(8), each, of_radix(5)], [of_radix(9), of_radix(4), each]];
                orders.extend(each.first.map(|_| [each, of_radix(3), of_radix(3)]));
                for radices in orders {
                    let length = radices.iter().map(|each| each.radix).product();
                    check_row::<T>(
                        &ShortRows::with_radices(kernels, &radices, direction),
                        length,
                        direction,
                        &[1],
                    );
                }
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

/// The definition would take too long here, so the input is an impulse, whose bins are roots of unity.
#[test]
fn a_row_whose_scratch_is_padded_at_several_levels_is_right() {
    let length = 1 << 14;
    let delay = 4321;
    for kernels in available_kernels::<f64>() {
        let radices =
            [8, 8, 4, 8, 8].map(|radix| kernels.radices().find(|each| each.radix == radix).unwrap());
        let transform = ShortRows::with_radices(kernels, &radices, Direction::Forward);
        let mut data = vec![Complex64::ZERO; length];
        data[delay] = Complex64::ONE;
        transform.run(
            Rows::InPlace(cast_slice_mut(&mut data)),
            &mut scratch(transform.scratch_bytes(1)),
            1.0,
            1,
        );
        for (k, bin) in data.iter().enumerate() {
            let (re, im) = root(length, k * delay);
            assert!((bin - Complex64::new(re, im)).norm() < 1e-14, "bin {k} is {bin}");
        }
    }
}

#[test]
fn a_row_in_four_steps_is_the_same_on_any_count_of_threads() {
    fn check<T: Real>() {
        for kernels in available_kernels::<T>() {
            for ((rows, columns), direction) in [(9, 135), (135, 10)].into_iter().zip(DIRECTIONS) {
                let transform = LongRows::with_sides(kernels, rows, columns, direction);
                check_row::<T>(&transform, rows * columns, direction, &[1, 3]);
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

/// The columns are transformed in place, in a matrix whose last column and unused rows must not change.
#[test]
fn columns_of_any_count_can_be_padded_and_truncated() {
    fn check<T: Real>(length: usize, counts: InOut<usize>, columns: usize, direction: Direction) {
        let stride = columns + 1;
        let original = noise::<T>(length * stride);
        let column = |matrix: &[Complex<T>], index: usize| {
            Vec::from_iter(matrix[index..].iter().step_by(stride).copied())
        };
        for kernels in available_kernels::<T>() {
            let rows = counts.map(|count| Extent { count, stride });
            let transform = ColumnFft::new(kernels, length, columns, rows, direction);
            let mut matrix = original.clone();
            let mut scratch = scratch(transform.scratch_bytes());
            let tiling = transform.tiling().with_at_least(if columns > 70 { 3 } else { 1 });
            for tile in (0..tiling.count()).map(|tile| tiling.columns(tile)) {
                let start = matrix.as_mut_ptr().wrapping_add(tile.start);
                // SAFETY: the tile lies in the matrix.
                unsafe { transform.run(start, start, tile.len(), &mut scratch, number(SCALE)) };
            }
            for index in 0..columns {
                let points = &column(&original, index)[..counts.input];
                let bins = &column(&matrix, index)[..counts.output];
                assert_is_dft(points, length, direction, bins, &transform.recipe());
            }
            assert_eq!(column(&matrix, columns), column(&original, columns));
            assert_eq!(matrix[counts.output * stride..], original[counts.output * stride..]);
        }
    }
    for (length, input, output) in
        [(2, 2, 2), (7, 7, 7), (12, 5, 12), (42, 42, 42), (42, 42, 9), (64, 33, 60)]
    {
        for (columns, direction) in [8, 9, 65, 75].into_iter().zip(DIRECTIONS.into_iter().cycle()) {
            check::<f32>(length, InOut::new(input, output), columns, direction);
            check::<f64>(length, InOut::new(input, output), columns, direction);
        }
    }
}

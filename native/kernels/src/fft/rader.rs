//! Rader's algorithm for a prime length p. With g a generator, a[q] = x[g^q] and b[q] = w(p, g^-q), the bins
//! X[g^-m] are x[0] plus the cyclic convolution of a and b, which has p - 1 points. Its inverse transform is
//! done as a forward one, which reverses m, so the same permutation serves on the way in and on the way out.

use rustfft::num_complex::Complex64;

use super::block::Block;
use super::complex::Complex;
use super::index::{Index, WorkItem};
use super::line_buffer::LineBuffer;
use super::table::{self, Section};
use super::{Point, Source, stages};
use crate::InOut;
use crate::factors::generator_powers;
use crate::host_fft;
use crate::ir::Predicate;

pub(super) fn transform(block: &mut Block, source: &Source) -> Vec<Point> {
    let prime = block.pass.line.points();
    let InOut { input: first, output: last } = block.pass.inner_orders();
    let work_items = block.distribute(first, prime);
    let read = |WorkItem { item, guard }| Point {
        position: item,
        value: source(block, item, Predicate::Always),
        guard,
    };
    let samples = work_items.into_iter().map(read).collect();
    let line_buffer = LineBuffer::new(block, samples, first, first);
    let start = Index::of(block.code.int(0));
    let first_sample = line_buffer.read(&mut block.code, start, Predicate::Always);

    let permuted: Source = Box::new(move |block, q, guard| {
        let position = permute(block, q);
        line_buffer.read(&mut block.code, position, guard)
    });
    let mut spectrum = stages::transform(block, &permuted);
    let filter = block.table.section(Section::RaderSpectrum(prime), || filter(prime));
    let code = &mut block.code;
    let is_first = spectrum[0].position.equals(code, 0);
    let dc_bin = Point { position: start, value: spectrum[0].value.add(code, first_sample), guard: is_first };
    for point in &mut spectrum {
        let factor = filter.read(code, point.position, Predicate::Always);
        let is_zero = point.position.equals(code, 0);
        let zero = Complex::zero(code);
        let constant = first_sample.select_or(code, is_zero, zero);
        point.value = point.value.multiply(code, factor).add(code, constant);
    }
    let dc_bin = Point { guard: code.and(dc_bin.guard, spectrum[0].guard), ..dc_bin };

    let held = stages::held_source(block, spectrum);
    let mut bins = stages::transform(block, &held);
    bins.iter_mut().for_each(|bin| bin.position = permute(block, bin.position));
    bins.push(dc_bin);
    let line_buffer = LineBuffer::new(block, bins, first, last);
    let work_items = block.distribute(last, prime);
    let read = |WorkItem { item, guard }| Point {
        position: item,
        value: line_buffer.read(&mut block.code, item, Predicate::Always),
        guard,
    };
    work_items.into_iter().map(read).collect()
}

/// Looks up g^q mod p. The table holds the powers as real numbers, two per complex entry.
fn permute(block: &mut Block, q: Index) -> Index {
    let prime = block.pass.line.points();
    let pair = |powers: &[usize]| Complex64::new(powers[0] as f64, powers[1] as f64);
    let mut powers = block
        .table
        .section(Section::Permutation(prime), || generator_powers(prime).chunks(2).map(pair).collect())
        .pointer;
    powers.stride_bytes /= 2;
    let pointer = powers.at(&mut block.code, q);
    let [power] = block.code.load(pointer, Predicate::Always);
    Index::of(block.code.truncate(power, prime - 1))
}

/// The spectrum of b, divided by p - 1. Its bins are Gauss sums, and restoring their known magnitudes removes half
/// the rounding error.
fn filter(prime: usize) -> Vec<Complex64> {
    let powers = generator_powers(prime);
    let points = prime - 1;
    let mut bins: Vec<_> = (0..points).map(|q| table::power(prime, powers[(points - q) % points])).collect();
    host_fft::transform(&mut bins);
    bins.iter_mut().for_each(|bin| *bin *= (prime as f64 / bin.norm_sqr()).sqrt() / points as f64);
    bins[0] = Complex64::from(-1.0 / points as f64);
    bins
}

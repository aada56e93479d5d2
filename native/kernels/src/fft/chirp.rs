//! Bluestein's algorithm. With the chirp c[n] = exp(-pi i n^2 / N), X[k] = c[k] sum (x[n] c[n]) conj c[k - n]. That
//! is a convolution, which an FFT of any sufficient length can compute.

use rustfft::num_complex::Complex64;

use super::block::Block;
use super::complex::Complex;
use super::index::Index;
use super::table::{self, Section};
use super::{Point, Sink, Source, stages};
use crate::host_fft;
use crate::ir::Predicate;
use crate::pass::Side;
use crate::{Direction, Domain, LineTransform, Transform};

/// A DFT as a convolution. A real line needs only half its bins, which makes the convolution shorter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Chirp {
    length: usize,
    direction: Direction,
    /// Number of values that enter the convolution.
    inputs: usize,
    /// Number of results that are kept.
    outputs: usize,
}

impl Chirp {
    /// The chirp for the FFT of a sweep's full lines, as a multi-pass convolution.
    pub(crate) fn of_sweep(line: LineTransform) -> Self {
        let (core, direction) = line.core();
        Self::new(core, direction)
    }

    /// The chirp for the forward FFT of a line's complex points, within one block.
    pub(crate) fn of_line(line: Transform, direction: Direction) -> Self {
        let points = Transform { domain: Domain::Complex, length: line.points(), ..line };
        Self {
            direction: Direction::Forward,
            ..Self::new(if line.is_packed() { points } else { line }, direction)
        }
    }

    fn new(transform: Transform, direction: Direction) -> Self {
        let length = transform.length;
        let bins = transform.bins();
        let (inputs, outputs) = if direction == Direction::Forward { (length, bins) } else { (bins, length) };
        Self { length, direction, inputs, outputs }
    }

    /// The shortest circular convolution with a distinct index for each difference k - n. The two extreme
    /// differences may share an index if they are opposites, since the chirp is even.
    pub(crate) fn shortest(self) -> usize {
        self.inputs + self.outputs - 1 - usize::from(self.inputs == self.outputs)
    }

    fn value(self, n: usize) -> Complex64 {
        let value = table::power(2 * self.length, n * n);
        if self.direction == Direction::Forward { value } else { value.conj() }
    }

    fn factor(self, block: &mut Block, n: Index, guard: Predicate) -> Complex {
        let values =
            block.table.section(Section::Chirp(self), || table::tabulate(self.length, |n| self.value(n)));
        values.read(&mut block.code, n, guard)
    }

    /// The convolution's input: x[n] c[n], then zeros.
    pub(super) fn source(self, values: Source) -> Source {
        Box::new(move |block, n, guard| {
            let guard = n.and_below(&mut block.code, self.inputs, guard);
            let value = values(block, n, guard);
            let factor = self.factor(block, n, guard);
            value.multiply(&mut block.code, factor)
        })
    }

    /// The bin that a point of the convolution's output gives, if any.
    pub(super) fn bin(self, block: &mut Block, point: Point) -> Option<Point> {
        let is_bin = point.position.is_below(&mut block.code, self.outputs);
        let factor = self.factor(block, point.position, is_bin);
        let code = &mut block.code;
        let value = point.value.multiply(code, factor);
        let guard = code.and(point.guard, is_bin);
        (guard != Predicate::Never).then_some(Point { value, guard, ..point })
    }

    pub(super) fn sink(self, bins: Sink) -> Sink {
        Box::new(move |block, point| {
            if let Some(bin) = self.bin(block, point) {
                bins(block, bin);
            }
        })
    }

    /// The block's part of the convolution of `total` points: a forward FFT of its lines, a product with the
    /// chirp's spectrum, and an inverse FFT.
    pub(super) fn convolve(self, block: &mut Block, source: &Source, total: usize) -> Vec<Point> {
        let points = block.pass.points();
        let spectrum = stages::transform(block, source);
        let filter = block.table.section(Section::ChirpSpectrum(self, total), || self.filter(total, points));
        let phase = if total == points { block.code.int(0) } else { block.thread_line(Side::Input).phase };
        stages::multiply_and_invert(block, spectrum, |code, k| {
            let index = k.plus_times(code, Index::of(phase), points);
            filter.read(code, index, Predicate::Always)
        })
    }

    /// The spectrum of conj c over `total`, as lines of `points` bins that are `total` / `points` apart.
    fn filter(self, total: usize, points: usize) -> Vec<Complex64> {
        let mut taps = table::tabulate(total, |n| match n {
            _ if n < self.outputs => self.value(n).conj(),
            _ if total - n < self.inputs => self.value(total - n).conj(),
            _ => Complex64::ZERO,
        });
        host_fft::transform(&mut taps);
        table::tabulate(total, |index| {
            taps[index / points + index % points * (total / points)] / total as f64
        })
    }
}

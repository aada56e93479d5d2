//! One level, edges included, in one pass. The rows are cut into strips, and each strip is widened by what its edges
//! need. A block takes a run of columns from those strips laid end to end, so narrow images fill it as well as wide
//! ones. Its threads first filter down their columns into shared memory, and then along the rows from there. Lines
//! are the rows of one image, whose columns are not filtered.

use super::edges::{Line, Term};
use super::{Edge, FilterKey, Reach};
use crate::ir::{BlockShape, Builder, Divisor, Flag, Float, Int, Kernel, Pointer, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::arguments;
use crate::{Direction, Precision};

const THREADS: usize = 256;

/// The signal's rows in a strip.
const ROWS: usize = 16;

/// Where a signal's or a band's values lie. Columns from `split` on lie `gap` further.
#[derive(Clone, Copy, Default)]
pub(super) struct Plane<T = usize> {
    pub distance: T,
    pub pitch: T,
    pub split: T,
    pub gap: T,
}

impl Plane<Int> {
    fn parameters(code: &mut Builder) -> Self {
        let [distance, pitch, split, gap] = [(); 4].map(|()| code.int_parameter());
        Self { distance, pitch, split, gap }
    }

    fn place(self, code: &mut Builder, array: Pointer, [item, row, column]: [Int; 3]) -> Pointer {
        let (is_head, moved) = (code.less(column, self.split), code.sum(column, self.gap));
        let column = code.select_int(is_head, column, moved);
        let top = code.product_sum(item, self.distance, column);
        let index = code.product_sum(row, self.pitch, top);
        code.element(array, index, 0)
    }
}

/// A launch.
pub(super) struct Level {
    /// The signal, and its approximation and horizontal, vertical and diagonal details. Lines have vertical ones only.
    pub arrays: [u64; 5],
    /// Of the signal, the approximation and the details.
    pub planes: [Plane; 3],
    pub items: usize,
    /// The rows and columns of the signal, and of a band.
    pub shapes: [[usize; 2]; 2],
}

impl Level {
    pub fn launch(self, launcher: &mut Launcher, key: FilterKey) {
        let ([signal, band], taps, (back, odd)) = (self.shapes, key.taps(), key.edge.back(key.taps()));
        let (read, written, edge, lead, pairs) = match key.direction {
            Direction::Forward => (signal, band, key.edge, key.lead(), band),
            Direction::Inverse => {
                (band, signal, Edge::Periodic, back, signal.map(|size| (size + odd).div_ceil(2)))
            }
        };
        let is_image = key.reach == Reach::Images;
        let strips = if is_image { pairs[0].div_ceil(ROWS / 2) } else { read[0].div_ceil(ROWS) };
        let width = 2 * pairs[1] + taps - 2;
        let positions = self.items * strips * width;
        let down = Line::arguments(if is_image { edge } else { Edge::Zero }, read[0], lead);
        let planes =
            self.planes.iter().flat_map(|plane| [plane.distance, plane.pitch, plane.split, plane.gap]);
        let mut numbers = down.chain(Line::arguments(edge, read[1], lead)).chain(written).chain(planes);
        let numbers: [usize; 26] = std::array::from_fn(|_| numbers.next().expect("there are that many"));
        let blocks = positions.div_ceil(advance(&key));
        launcher.launch(
            KernelKey::Filter(key),
            blocks,
            arguments(positions, &self.arrays, &[width, strips], &numbers),
        );
    }
}

/// The positions from one block to the next.
fn advance(key: &FilterKey) -> usize {
    THREADS + 2 - key.taps()
}

/// A kernel's parameters.
struct Frame {
    is_image: bool,
    positions: Int,
    signal: Pointer,
    bands: [Pointer; 4],
    width: Divisor,
    strips: Divisor,
    /// The rows and the columns that are read, and the counts of those that are written.
    lines: [Line; 2],
    written: [Int; 2],
    planes: [Plane<Int>; 3],
    first: Int,
}

/// A position, taken apart.
struct Spot {
    item: Int,
    strip: Int,
    column: Int,
    exists: Flag,
}

impl Frame {
    fn start(key: &FilterKey, precision: Precision) -> (Builder, Self) {
        let (shared_bytes, is_short) = (ROWS * THREADS * precision.real_bytes(), key.taps() <= 20);
        let resident_blocks = if is_short && precision == Precision::Single { 4 } else { 2 };
        let mut code =
            Builder::new(precision, BlockShape { threads: THREADS, shared_bytes, resident_blocks });
        let (positions, block) = (code.int_parameter(), code.block());
        let this = Self {
            is_image: key.reach == Reach::Images,
            positions,
            signal: code.pointer_parameter(Space::Global),
            bands: [(); 4].map(|()| code.pointer_parameter(Space::Global)),
            width: code.divisor_parameter(),
            strips: code.divisor_parameter(),
            lines: [(); 2].map(|()| Line::parameters(&mut code)),
            written: [(); 2].map(|()| code.int_parameter()),
            planes: [(); 3].map(|()| Plane::parameters(&mut code)),
            first: code.times(block, advance(key)),
        };
        (code, this)
    }

    /// The block's position number `offset`.
    fn spot(&self, code: &mut Builder, offset: Int) -> Spot {
        let position = code.sum(self.first, offset);
        let (position, exists) = code.clamp(position, self.positions);
        let (strip, column) = code.divide_by(position, self.width);
        let (item, strip) =
            if self.is_image { code.divide_by(strip, self.strips) } else { (code.int(0), strip) };
        Spot { item, strip, column, exists }
    }

    /// The terms of an image's row, or a line itself.
    fn rows(&self, code: &mut Builder, edge: Edge, lead: usize, row: Int) -> Vec<Term> {
        if self.is_image {
            return self.lines[0].terms(code, edge, lead, row);
        }
        let (index, counts) = code.clamp(row, self.written[0]);
        vec![Term { index, weight: code.float(1.0), counts }]
    }

    fn band(&self, code: &mut Builder, band: usize, at: [Int; 3]) -> Pointer {
        self.planes[1 + band.min(1)].place(code, self.bands[band], at)
    }
}

pub(super) fn analysis(key: &FilterKey, precision: Precision) -> Kernel {
    let (mut builder, frame) = Frame::start(key, precision);
    let code = &mut builder;
    let (thread, shared, zero) = (code.thread(), code.shared(), code.float(0.0));

    let spot = frame.spot(code, thread);
    let (top, columns) =
        (code.times(spot.strip, ROWS), frame.lines[1].terms(code, key.edge, key.lead(), spot.column));
    let sample = |row| {
        let row = code.plus(top, row);
        let rows = frame.rows(code, key.edge, key.lead(), row);
        columns.iter().fold(zero, |sum, across| {
            let inner = rows.iter().fold(zero, |sum, down| {
                let place = frame.planes[0].place(code, frame.signal, [spot.item, down.index, across.index]);
                let counts = code.both(down.counts, across.counts);
                let [value] = code.load(place, counts);
                code.multiply_add(value, down.weight, sum)
            });
            code.multiply_add(inner, across.weight, sum)
        })
    };
    let samples: Vec<Float> =
        (0..ROWS + if frame.is_image { key.taps() - 2 } else { 0 }).map(sample).collect();
    for row in (0..ROWS).step_by(2) {
        let pair = |tap: usize| [samples[row + tap], samples[row + tap + 1]];
        let values = if frame.is_image { key.analyse(code, |_, tap| pair(tap)) } else { pair(0) };
        for (row, value) in (row..).zip(values) {
            let place = code.element(shared, thread, row * THREADS);
            code.store(place, &[value], Flag::Always);
        }
    }
    code.barrier();

    // Each half of the block takes half of the rows.
    let (half, pair) = code.divide(thread, THREADS / 2);
    let (offset, step) = (code.times(pair, 2), code.int(advance(key)));
    let (offset, is_own) = (code.minimum(offset, step), code.less(offset, step));
    let (spot, start) = (frame.spot(code, offset), code.times(half, ROWS / 2 * THREADS));
    let (column, inner) = (code.divide(spot.column, 2).0, code.sum(start, offset));
    let (in_band, is_own) = (code.less(column, frame.written[1]), code.both(is_own, spot.exists));
    let (is_own, each) = (code.both(is_own, in_band), if frame.is_image { 2 } else { 1 });
    let (start, halves) = (code.select_int(is_own, inner, start), code.times_sum(spot.strip, 2, half));
    let top = code.times(halves, ROWS / 2 / each);
    for number in 0..ROWS / 2 {
        let values = key.analyse(code, |code, tap| {
            let place = code.element(shared, start, number * THREADS + tap);
            code.load(place, Flag::Always)
        });
        let row = code.plus(top, number / each);
        let (row, exists) = code.clamp(row, frame.written[0]);
        let guard = code.both(is_own, exists);
        for (band, value) in [0, 2].into_iter().zip(values) {
            let place = frame.band(code, band + number % each, [spot.item, row, column]);
            code.store(place, &[value], guard);
        }
    }
    builder.finish("warpfft_wavelet_level".to_owned())
}

pub(super) fn synthesis(key: &FilterKey, precision: Precision) -> Kernel {
    let (mut builder, frame) = Frame::start(key, precision);
    let code = &mut builder;
    let (thread, shared, zero) = (code.thread(), code.shared(), code.float(0.0));
    let (steps, (back, odd)) = (key.taps() / 2, key.edge.back(key.taps()));

    // Each half of the block makes half of the rows, with a column's low and high coefficient side by side.
    let (half, pair) = code.divide(thread, THREADS / 2);
    let offset = code.times(pair, 2);
    let spot = frame.spot(code, offset);
    let (column, halves) = (code.divide(spot.column, 2).0, code.times_sum(spot.strip, 2, half));
    let column = frame.lines[1].terms(code, Edge::Periodic, back, column)[0].index;
    let (top, count) = if frame.is_image { (ROWS / 4, ROWS / 4 + steps - 1) } else { (ROWS / 2, ROWS / 2) };
    let top = code.times(halves, top);
    let bands = |row| {
        let row = code.plus(top, row);
        let row = frame.rows(code, Edge::Periodic, back, row)[0].index;
        [0, 1, 2, 3].map(|band| {
            let place = frame.band(code, band, [spot.item, row, column]);
            code.load::<1>(place, Flag::Always)[0]
        })
    };
    let (read, start): (Vec<[Float; 4]>, _) =
        ((0..count).map(bands).collect(), code.times_sum(half, ROWS / 2 * THREADS, offset));
    for row in 0..ROWS / 2 {
        let is_odd = if row % 2 == 1 { Flag::Always } else { Flag::Never };
        let add = |code: &mut Builder, sum, band: usize, step: usize| {
            let bands = read[row / 2 + step];
            key.synthesise(code, sum, [bands[band], bands[band + 1]], step, is_odd)
        };
        let pair = [0, 2].map(|band| {
            if frame.is_image {
                (0..steps).fold(zero, |sum, step| add(code, sum, band, step))
            } else {
                read[row][band]
            }
        });
        let place = code.element(shared, start, row * THREADS);
        code.store(place, &pair, Flag::Always);
    }
    code.barrier();

    let step = code.int(advance(key));
    let (offset, is_own) = code.clamp(thread, step);
    let (spot, (pair, parity)) = (frame.spot(code, offset), code.divide(offset, 2));
    let (start, is_odd, mut sums) = (code.times(pair, 2), code.at_least(parity, 1), [zero; ROWS]);
    for step in 0..steps {
        for (row, sum) in sums.iter_mut().enumerate() {
            let place = code.element(shared, start, row * THREADS + 2 * step);
            let pair = code.load(place, Flag::Always);
            *sum = key.synthesise(code, *sum, pair, step, is_odd);
        }
    }
    let inside = |code: &mut Builder, position, lead: usize, count| {
        let (has_started, lead) = (code.at_least(position, lead), code.int(lead));
        let index = code.excess(position, lead);
        let (index, exists) = code.clamp(index, count);
        (index, code.both(has_started, exists))
    };
    let ((column, in_row), is_own) =
        (inside(code, spot.column, odd, frame.written[1]), code.both(is_own, spot.exists));
    let (is_own, top) = (code.both(is_own, in_row), code.times(spot.strip, ROWS));
    for (row, sum) in sums.into_iter().enumerate() {
        let row = code.plus(top, row);
        let (row, exists) = inside(code, row, if frame.is_image { odd } else { 0 }, frame.written[0]);
        let (place, guard) =
            (frame.planes[0].place(code, frame.signal, [spot.item, row, column]), code.both(is_own, exists));
        code.store(place, &[sum], guard);
    }
    builder.finish("warpfft_wavelet_inverse_level".to_owned())
}

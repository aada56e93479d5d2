//! One level, boundaries included, in one kernel. The rows are cut into strips, and each strip is widened by its
//! extension. A block takes a range of columns from the concatenated strips, so narrow images fill it as well as
//! wide ones. Its threads first filter down their columns into shared memory, and then along the rows from there. A
//! batch of 1-D signals is treated as the rows of one image whose columns are not filtered.

use super::edges::{ExtendedLine, Term};
use super::{Dimensions, Edge, FilterKey, FilterVariant};
use crate::ir::{BlockShape, Builder, Divisor, Float, Int, Kernel, Pointer, Predicate, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::arguments;
use crate::{Direction, Precision};

const THREADS: usize = 256;

/// Number of signal rows in a strip.
const ROWS: usize = 16;

/// The layout of a signal or a band: `distance` between items and `pitch` between rows. Columns from `split` on are
/// `gap` elements further along.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout<T = usize> {
    pub distance: T,
    pub pitch: T,
    pub split: T,
    pub gap: T,
}

impl Layout<Int> {
    fn parameters(code: &mut Builder) -> Self {
        let [distance, pitch, split, gap] = code.int_parameters();
        Self { distance, pitch, split, gap }
    }

    fn pointer(self, code: &mut Builder, array: Pointer, [item, row, column]: [Int; 3]) -> Pointer {
        let is_before_gap = code.less_than(column, self.split);
        let moved = code.int_add(column, self.gap);
        let column = code.select_int(is_before_gap, column, moved);
        let top = code.int_mul_add(item, self.distance, column);
        let index = code.int_mul_add(row, self.pitch, top);
        code.element(array, index, 0)
    }
}

/// The layouts of the arrays of one level.
#[derive(Clone, Copy)]
pub(super) struct Layouts<T = usize> {
    pub signal: Layout<T>,
    pub approximation: Layout<T>,
    pub details: Layout<T>,
}

/// The arguments of one launch.
pub(super) struct Level {
    /// Address of the signal.
    pub signal: u64,
    /// Addresses of the approximation and of the horizontal, vertical and diagonal details. A 1-D signal has only
    /// vertical details.
    pub bands: [u64; 4],
    pub layouts: Layouts,
    pub items: usize,
    pub signal_shape: Dimensions,
    pub band_shape: Dimensions,
}

impl Level {
    pub fn launch(self, launcher: &mut Launcher, key: FilterKey) {
        let signal = self.signal_shape;
        let band = self.band_shape;
        let taps = key.taps();
        let super::SynthesisStart { lead: inverse_lead, parity: parity_offset } =
            key.edge.synthesis_start(key.taps());
        let (read, written, edge, lead, pairs) = match key.direction {
            Direction::Forward => (signal, band, key.edge, key.lead(), band),
            Direction::Inverse => {
                let halve = |size: usize| (size + parity_offset).div_ceil(2);
                let pairs = Dimensions { rows: halve(signal.rows), columns: halve(signal.columns) };
                (band, signal, Edge::Periodic, inverse_lead, pairs)
            }
        };
        let is_image = key.variant == FilterVariant::Images;
        let strips = if is_image { pairs.rows.div_ceil(ROWS / 2) } else { read.rows.div_ceil(ROWS) };
        let width = 2 * pairs.columns + taps - 2;
        let positions = self.items * strips * width;
        let row_extension =
            ExtendedLine::arguments(if is_image { edge } else { Edge::Zero }, read.rows, lead);
        let layouts = [self.layouts.signal, self.layouts.approximation, self.layouts.details]
            .into_iter()
            .flat_map(|layout| [layout.distance, layout.pitch, layout.split, layout.gap]);
        let mut integers = row_extension
            .chain(ExtendedLine::arguments(edge, read.columns, lead))
            .chain([written.rows, written.columns])
            .chain(layouts);
        let integers: [usize; 26] =
            std::array::from_fn(|_| integers.next().expect("the kernel has 26 integer parameters"));
        let [approximation, horizontal, vertical, diagonal] = self.bands;
        let addresses = [self.signal, approximation, horizontal, vertical, diagonal];
        let blocks = positions.div_ceil(block_stride(&key));
        launcher.launch(
            KernelKey::Filter(key),
            blocks,
            arguments(positions, &addresses, &[width, strips], &integers),
        );
    }
}

/// Number of columns from one block's first to the next block's.
fn block_stride(key: &FilterKey) -> usize {
    THREADS + 2 - key.taps()
}

/// A kernel's parameters.
struct Parameters {
    is_image: bool,
    positions: Int,
    signal: Pointer,
    bands: [Pointer; 4],
    width: Divisor,
    strips: Divisor,
    /// The extension of the row and column indices that are read.
    row_extension: ExtendedLine,
    column_extension: ExtendedLine,
    output_rows: Int,
    output_columns: Int,
    layouts: Layouts<Int>,
    /// The block's first position.
    first: Int,
}

/// The item, strip and column of a position in the concatenated strips.
struct Coordinates {
    item: Int,
    strip: Int,
    column: Int,
    in_bounds: Predicate,
}

impl Parameters {
    fn start(key: &FilterKey, precision: Precision) -> (Builder, Self) {
        let shared_bytes = ROWS * THREADS * precision.real_bytes();
        let is_short = key.taps() <= 20;
        let resident_blocks = if is_short && precision == Precision::Single { 4 } else { 2 };
        let mut code =
            Builder::new(precision, BlockShape { threads: THREADS, shared_bytes, resident_blocks });
        let positions = code.int_parameter();
        let block = code.block();
        let this = Self {
            is_image: key.variant == FilterVariant::Images,
            positions,
            signal: code.pointer_parameter(Space::Global),
            bands: code.pointer_parameters(Space::Global),
            width: code.divisor_parameter(),
            strips: code.divisor_parameter(),
            row_extension: ExtendedLine::parameters(&mut code),
            column_extension: ExtendedLine::parameters(&mut code),
            output_rows: code.int_parameter(),
            output_columns: code.int_parameter(),
            layouts: Layouts {
                signal: Layout::parameters(&mut code),
                approximation: Layout::parameters(&mut code),
                details: Layout::parameters(&mut code),
            },
            first: code.mul_const(block, block_stride(key)),
        };
        (code, this)
    }

    /// The coordinates of the position `offset` columns after the block's first.
    fn coordinates(&self, code: &mut Builder, offset: Int) -> Coordinates {
        let position = code.int_add(self.first, offset);
        let (position, in_bounds) = code.clamp_index(position, self.positions);
        let (strip, column) = code.div_rem_by(position, self.width);
        let (item, strip) =
            if self.is_image { code.div_rem_by(strip, self.strips) } else { (code.int(0), strip) };
        Coordinates { item, strip, column, in_bounds }
    }

    /// The extension terms of an image's row. For 1-D signals, the row itself.
    fn rows(&self, code: &mut Builder, edge: Edge, lead: usize, row: Int) -> Vec<Term> {
        if self.is_image {
            return self.row_extension.terms(code, edge, lead, row);
        }
        let (index, is_used) = code.clamp_index(row, self.output_rows);
        vec![Term { index, weight: code.float(1.0), is_used }]
    }

    /// The address of an element of a band, which is numbered as in [`Level::bands`].
    fn band(&self, code: &mut Builder, band: usize, at: [Int; 3]) -> Pointer {
        let layout = if band == 0 { self.layouts.approximation } else { self.layouts.details };
        layout.pointer(code, self.bands[band], at)
    }
}

/// Generates the kernel for one level of the forward transform.
pub(super) fn analysis(key: &FilterKey, precision: Precision) -> Kernel {
    let (mut builder, parameters) = Parameters::start(key, precision);
    let code = &mut builder;
    let thread = code.thread();
    let shared = code.shared();
    let zero = code.float(0.0);

    let coordinates = parameters.coordinates(code, thread);
    let top = code.mul_const(coordinates.strip, ROWS);
    let columns = parameters.column_extension.terms(code, key.edge, key.lead(), coordinates.column);
    let sample = |row| {
        let row = code.add_const(top, row);
        let rows = parameters.rows(code, key.edge, key.lead(), row);
        columns.iter().fold(zero, |sum, column_term| {
            let inner = rows.iter().fold(zero, |sum, row_term| {
                let pointer = parameters.layouts.signal.pointer(
                    code,
                    parameters.signal,
                    [coordinates.item, row_term.index, column_term.index],
                );
                let is_used = code.and(row_term.is_used, column_term.is_used);
                let [value] = code.load(pointer, is_used);
                code.multiply_add(value, row_term.weight, sum)
            });
            code.multiply_add(inner, column_term.weight, sum)
        })
    };
    let samples: Vec<Float> =
        (0..ROWS + if parameters.is_image { key.taps() - 2 } else { 0 }).map(sample).collect();
    for row in (0..ROWS).step_by(2) {
        let pair = |tap: usize| [samples[row + tap], samples[row + tap + 1]];
        let values = if parameters.is_image { key.analyse(code, |_, tap| pair(tap)) } else { pair(0) };
        for (row, value) in (row..).zip(values) {
            let pointer = code.element(shared, thread, row * THREADS);
            code.store(pointer, &[value], Predicate::Always);
        }
    }
    code.barrier();

    // Each half of the block takes half of the rows.
    let (half, pair) = code.div_rem(thread, THREADS / 2);
    let unclamped = code.mul_const(pair, 2);
    let step = code.int(block_stride(key));
    let offset = code.int_min(unclamped, step);
    let is_own = code.less_than(unclamped, step);
    let coordinates = parameters.coordinates(code, offset);
    let start = code.mul_const(half, ROWS / 2 * THREADS);
    let column = code.div_const(coordinates.column, 2);
    let inner = code.int_add(start, offset);
    let in_band = code.less_than(column, parameters.output_columns);
    let is_own = code.and(is_own, coordinates.in_bounds);
    let is_own = code.and(is_own, in_band);
    let bands_per_row = if parameters.is_image { 2 } else { 1 };
    let start = code.select_int(is_own, inner, start);
    let halves = code.mul_const_add(coordinates.strip, 2, half);
    let top = code.mul_const(halves, ROWS / 2 / bands_per_row);
    for local_row in 0..ROWS / 2 {
        let values = key.analyse(code, |code, tap| {
            let pointer = code.element(shared, start, local_row * THREADS + tap);
            code.load(pointer, Predicate::Always)
        });
        let row = code.add_const(top, local_row / bands_per_row);
        let (row, in_bounds) = code.clamp_index(row, parameters.output_rows);
        let guard = code.and(is_own, in_bounds);
        for (band, value) in [0, 2].into_iter().zip(values) {
            let pointer =
                parameters.band(code, band + local_row % bands_per_row, [coordinates.item, row, column]);
            code.store(pointer, &[value], guard);
        }
    }
    builder.finish("warpfft_wavelet_level".to_owned())
}

/// Generates the kernel for one level of the inverse transform.
pub(super) fn synthesis(key: &FilterKey, precision: Precision) -> Kernel {
    let (mut builder, parameters) = Parameters::start(key, precision);
    let code = &mut builder;
    let thread = code.thread();
    let shared = code.shared();
    let zero = code.float(0.0);
    let steps = key.taps() / 2;
    let super::SynthesisStart { lead: inverse_lead, parity: parity_offset } =
        key.edge.synthesis_start(key.taps());

    // Each half of the block makes half of the rows, with a column's low-pass and high-pass coefficient side by side.
    let (half, pair) = code.div_rem(thread, THREADS / 2);
    let offset = code.mul_const(pair, 2);
    let coordinates = parameters.coordinates(code, offset);
    let column = code.div_const(coordinates.column, 2);
    let halves = code.mul_const_add(coordinates.strip, 2, half);
    let column = parameters.column_extension.terms(code, Edge::Periodic, inverse_lead, column)[0].index;
    let (top, count) =
        if parameters.is_image { (ROWS / 4, ROWS / 4 + steps - 1) } else { (ROWS / 2, ROWS / 2) };
    let top = code.mul_const(halves, top);
    let bands = |row| {
        let row = code.add_const(top, row);
        let row = parameters.rows(code, Edge::Periodic, inverse_lead, row)[0].index;
        [0, 1, 2, 3].map(|band| {
            let pointer = parameters.band(code, band, [coordinates.item, row, column]);
            code.load_one(pointer, Predicate::Always)
        })
    };
    let read: Vec<[Float; 4]> = (0..count).map(bands).collect();
    let start = code.mul_const_add(half, ROWS / 2 * THREADS, offset);
    for row in 0..ROWS / 2 {
        let is_odd = if row % 2 == 1 { Predicate::Always } else { Predicate::Never };
        let add = |code: &mut Builder, sum, band: usize, step: usize| {
            let bands = read[row / 2 + step];
            key.synthesise(code, sum, [bands[band], bands[band + 1]], step, is_odd)
        };
        let pair = [0, 2].map(|band| {
            if parameters.is_image {
                (0..steps).fold(zero, |sum, step| add(code, sum, band, step))
            } else {
                read[row][band]
            }
        });
        let pointer = code.element(shared, start, row * THREADS);
        code.store(pointer, &pair, Predicate::Always);
    }
    code.barrier();

    let step = code.int(block_stride(key));
    let (offset, is_own) = code.clamp_index(thread, step);
    let coordinates = parameters.coordinates(code, offset);
    let (pair, parity) = code.div_rem(offset, 2);
    let start = code.mul_const(pair, 2);
    let is_odd = code.at_least(parity, 1);
    let mut sums = [zero; ROWS];
    for step in 0..steps {
        for (row, sum) in sums.iter_mut().enumerate() {
            let pointer = code.element(shared, start, row * THREADS + 2 * step);
            let pair = code.load(pointer, Predicate::Always);
            *sum = key.synthesise(code, *sum, pair, step, is_odd);
        }
    }
    let inside = |code: &mut Builder, position, lead: usize, count| {
        let has_started = code.at_least(position, lead);
        let lead = code.int(lead);
        let index = code.saturating_sub(position, lead);
        let (index, in_bounds) = code.clamp_index(index, count);
        (index, code.and(has_started, in_bounds))
    };
    let (column, in_row) = inside(code, coordinates.column, parity_offset, parameters.output_columns);
    let is_own = code.and(is_own, coordinates.in_bounds);
    let is_own = code.and(is_own, in_row);
    let top = code.mul_const(coordinates.strip, ROWS);
    for (row, sum) in sums.into_iter().enumerate() {
        let row = code.add_const(top, row);
        let (row, in_bounds) =
            inside(code, row, if parameters.is_image { parity_offset } else { 0 }, parameters.output_rows);
        let pointer =
            parameters.layouts.signal.pointer(code, parameters.signal, [coordinates.item, row, column]);
        let guard = code.and(is_own, in_bounds);
        code.store(pointer, &[sum], guard);
    }
    builder.finish("warpfft_wavelet_inverse_level".to_owned())
}

//! Several levels of a long line in one pass, far from its ends. A block takes a tile of samples and the margin that
//! all those levels need, and the approximations between them stay in shared memory.

use super::FilterKey;
use crate::Precision;
use crate::ir::{BlockShape, Builder, Flag, Int, Kernel, Pointer, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::arguments;

const THREADS: usize = 256;

const TILE_BYTES: usize = 16 << 10;

/// What follows them has a 32nd of the data.
pub(super) const MAX_LEVELS: usize = 5;

/// The samples in a tile.
pub(super) fn tile(precision: Precision) -> usize {
    TILE_BYTES / precision.real_bytes()
}

/// The most levels whose margin is a small share of a tile.
pub(super) fn max_levels(taps: usize, precision: Precision) -> usize {
    (tile(precision) / 8 / (taps - 1) + 1).ilog2().clamp(1, MAX_LEVELS as u32) as usize
}

/// A launch. Each address is that of the first tile's first value.
pub(super) struct Cascade {
    /// The signal, the last level's approximation, and the details from the finest on.
    pub arrays: [u64; 2 + MAX_LEVELS],
    /// From line to line in the signal, the approximation and the details.
    pub distances: [usize; 3],
    pub items: usize,
    pub tiles: usize,
}

impl Cascade {
    pub fn launch(self, launcher: &mut Launcher, key: FilterKey) {
        let blocks = self.items * self.tiles;
        launcher.launch(
            KernelKey::Filter(key),
            blocks,
            arguments(blocks, &self.arrays, &[self.tiles], &self.distances),
        );
    }
}

/// A block's own part of the arrays: the signal and each level's details, and the approximation.
fn start(levels: usize, precision: Precision, shared: usize) -> (Builder, Vec<Pointer>, Pointer) {
    let shape =
        BlockShape { threads: THREADS, shared_bytes: shared * precision.real_bytes(), resident_blocks: 5 };
    let mut code = Builder::new(precision, shape);
    code.int_parameter();
    let arrays = [(); 2 + MAX_LEVELS].map(|()| code.pointer_parameter(Space::Global));
    let (tiles, distances, block) =
        (code.divisor_parameter(), [(); 3].map(|()| code.int_parameter()), code.block());
    let (item, number) = code.divide_by(block, tiles);
    let mut own = |array: usize, level: usize| {
        let first = code.times(number, tile(precision) >> level);
        let first = code.product_sum(item, distances[array.min(2)], first);
        code.element(arrays[array], first, 0)
    };
    let approximation = own(1, levels);
    let bands = (0..=levels).map(|level| own(if level == 0 { 0 } else { level + 1 }, level)).collect();
    (code, bands, approximation)
}

/// The block's turns at `count` values: how many come before the first thread's, and whether a thread has one.
fn turns(code: &mut Builder, count: usize) -> Vec<(usize, Flag)> {
    let thread = code.thread();
    (0..count).step_by(THREADS).map(|first| (first, code.below(thread, count - first))).collect()
}

fn at(code: &mut Builder, array: Pointer, index: Int, constant: usize, before: usize) -> Pointer {
    code.element(array, index, constant).offset(-((before * code.precision().real_bytes()) as isize))
}

pub(super) fn analysis(key: &FilterKey, levels: usize, precision: Precision) -> Kernel {
    let margin = |level: usize, each: usize| each * ((1 << (levels - level)) - 1);
    let count = |level| (tile(precision) >> level) + margin(level, key.taps() - 2);
    // The levels take turns at two regions.
    let region = |level: usize| level % 2 * count(0);
    let (mut builder, bands, approximation) = start(levels, precision, count(0) + count(1));
    let code = &mut builder;
    let (thread, shared) = (code.thread(), code.shared());
    let pair = code.times(thread, 2);

    let reads = turns(code, count(0));
    let read = |(first, exists)| {
        let place = at(code, bands[0], thread, first, margin(0, key.lead()));
        (first, exists, code.load::<1>(place, exists))
    };
    let samples: Vec<_> = reads.into_iter().map(read).collect();
    for (first, exists, sample) in samples {
        let place = code.element(shared, thread, first);
        code.store(place, &sample, exists);
    }
    for (level, &details) in bands.iter().enumerate().skip(1) {
        code.barrier();
        let before = margin(level, key.lead());
        for (first, exists) in turns(code, count(level)) {
            let [low, high] = key.analyse(code, |code, tap| {
                let place = code.element(shared, pair, region(level - 1) + 2 * first + tap);
                code.load(place, exists)
            });
            let place = match level == levels {
                true => code.element(approximation, thread, first),
                false => code.element(shared, thread, region(level) + first),
            };
            code.store(place, &[low], exists);
            let has_started = code.at_least(thread, before.saturating_sub(first));
            let is_before_end =
                code.below(thread, (before + (tile(precision) >> level)).saturating_sub(first));
            let (place, is_own) =
                (at(code, details, thread, first, before), code.both(has_started, is_before_end));
            code.store(place, &[high], is_own);
        }
    }
    builder.finish("warpfft_wavelet_cascade".to_owned())
}

pub(super) fn synthesis(key: &FilterKey, levels: usize, precision: Precision) -> Kernel {
    // For each level: the values before the tile's own, all of them, and where their pairs lie in shared memory.
    let next = |&(before, count, region): &(usize, usize, usize)| {
        let (before_next, end) =
            ((before + key.taps() - 1 - key.lead()) / 2, (count - before + key.lead()).div_ceil(2));
        Some((before_next, before_next + end, region + if count == tile(precision) { 0 } else { 2 * count }))
    };
    let spans: Vec<_> = std::iter::successors(Some((0, tile(precision), 0)), next).take(levels + 2).collect();
    let (mut builder, bands, approximation) = start(levels, precision, spans[levels + 1].2);
    let code = &mut builder;
    let (thread, shared, zero) = (code.thread(), code.shared(), code.float(0.0));
    let pair = code.times(thread, 2);

    let mut coefficients = Vec::new();
    for (array, level, slot) in
        (1..=levels).map(|level| (bands[level], level, 1)).chain([(approximation, levels, 0)])
    {
        let (before, count, region) = spans[level];
        for (first, exists) in turns(code, count) {
            let place = at(code, array, thread, first, before);
            coefficients.push((region + 2 * first + slot, exists, code.load::<1>(place, exists)));
        }
    }
    for (position, exists, coefficient) in coefficients {
        let place = code.element(shared, pair, position);
        code.store(place, &coefficient, exists);
    }
    for level in (0..levels).rev() {
        code.barrier();
        let ((before, count, region), (before_above, _, above)) = (spans[level], spans[level + 1]);
        let position = code.plus(thread, 2 * before_above + key.lead() + 2 - key.taps() - before);
        let (half, parity) = code.divide(position, 2);
        let (start, is_odd) = (code.times(half, 2), code.at_least(parity, 1));
        for (first, exists) in turns(code, count) {
            let sample = (0..key.taps() / 2).fold(zero, |sum, step| {
                let place = code.element(shared, start, above + first + 2 * step);
                let pair = code.load(place, exists);
                key.synthesise(code, sum, pair, step, is_odd)
            });
            let place = match level {
                0 => code.element(bands[0], thread, first),
                _ => code.element(shared, pair, region + 2 * first),
            };
            code.store(place, &[sample], exists);
        }
    }
    builder.finish("warpfft_wavelet_inverse_cascade".to_owned())
}

//! Several levels of a long 1-D signal in one kernel, away from its boundaries. A block takes a tile of samples and
//! the halo that all those levels need, and the intermediate approximations stay in shared memory.

use super::FilterKey;
use crate::Precision;
use crate::ir::{BlockShape, Builder, Int, Kernel, Pointer, Predicate, Space};
use crate::launcher::{KernelKey, Launcher};
use crate::signal::arguments;

const THREADS: usize = 256;

const TILE_BYTES: usize = 16 << 10;

/// Maximum number of levels in one kernel. Five levels leave only 1/32 of the data for any later ones.
pub(super) const MAX_LEVELS: usize = 5;

/// Number of samples in a tile.
pub(super) fn tile(precision: Precision) -> usize {
    TILE_BYTES / precision.real_bytes()
}

/// Maximum number of levels whose halo is a small fraction of a tile.
pub(super) fn max_levels(taps: usize, precision: Precision) -> usize {
    (tile(precision) / 8 / (taps - 1) + 1).ilog2().clamp(1, MAX_LEVELS as u32) as usize
}

/// The arguments of one launch. Each address is that of the first tile's first element.
pub(super) struct Cascade {
    pub signal: u64,
    /// The approximation of the last level.
    pub approximation: u64,
    /// The details of each level, the finest first.
    pub details: [u64; MAX_LEVELS],
    /// Distances between consecutive items, in elements.
    pub signal_distance: usize,
    pub approximation_distance: usize,
    pub details_distance: usize,
    pub items: usize,
    pub tiles: usize,
}

impl Cascade {
    pub fn launch(self, launcher: &mut Launcher, key: FilterKey) {
        let blocks = self.items * self.tiles;
        let mut addresses = [0; 2 + MAX_LEVELS];
        addresses[..2].copy_from_slice(&[self.signal, self.approximation]);
        addresses[2..].copy_from_slice(&self.details);
        let distances = [self.signal_distance, self.approximation_distance, self.details_distance];
        launcher.launch(
            KernelKey::Filter(key),
            blocks,
            arguments(blocks, &addresses, &[self.tiles], &distances),
        );
    }
}

/// The addresses of a block's tile in each array.
struct Tile {
    signal: Pointer,
    /// The details of each level, the finest first.
    details: Vec<Pointer>,
    /// The approximation of the last level.
    approximation: Pointer,
}

/// Starts a kernel that has `shared` real numbers of shared memory, and locates the block's tile.
fn start(levels: usize, precision: Precision, shared: usize) -> (Builder, Tile) {
    let shape =
        BlockShape { threads: THREADS, shared_bytes: shared * precision.real_bytes(), resident_blocks: 5 };
    let mut code = Builder::new(precision, shape);
    code.int_parameter();
    let [signal, approximation] = code.pointer_parameters(Space::Global);
    let details: [Pointer; MAX_LEVELS] = code.pointer_parameters(Space::Global);
    let tiles = code.divisor_parameter();
    let [signal_distance, approximation_distance, details_distance] = code.int_parameters();
    let block = code.block();
    let (item, tile_index) = code.div_rem_by(block, tiles);
    let mut tile_start = |array: Pointer, distance: Int, level: usize| {
        let first = code.mul_const(tile_index, tile(precision) >> level);
        let first = code.int_mul_add(item, distance, first);
        code.element(array, first, 0)
    };
    let approximation = tile_start(approximation, approximation_distance, levels);
    let signal = tile_start(signal, signal_distance, 0);
    let details = (1..=levels).map(|level| tile_start(details[level - 1], details_distance, level)).collect();
    (code, Tile { signal, details, approximation })
}

/// The rounds in which a block covers `count` values: each round's first index, and whether the thread has a value
/// in it.
fn rounds(code: &mut Builder, count: usize) -> Vec<(usize, Predicate)> {
    let thread = code.thread();
    (0..count).step_by(THREADS).map(|first| (first, code.below(thread, count - first))).collect()
}

/// The address of element `index` + `constant` - `before`, which may precede the start of `array`.
fn element_before(code: &mut Builder, array: Pointer, index: Int, constant: usize, before: usize) -> Pointer {
    code.element(array, index, constant).offset(-((before * code.precision().real_bytes()) as isize))
}

/// Generates the kernel for `levels` levels of the forward transform.
pub(super) fn analysis(key: &FilterKey, levels: usize, precision: Precision) -> Kernel {
    let halo = |level: usize, per_level: usize| per_level * ((1 << (levels - level)) - 1);
    let count = |level| (tile(precision) >> level) + halo(level, key.taps() - 2);
    // The levels alternate between two regions of shared memory.
    let region = |level: usize| level % 2 * count(0);
    let (mut builder, Tile { signal, details, approximation }) =
        start(levels, precision, count(0) + count(1));
    let code = &mut builder;
    let thread = code.thread();
    let shared = code.shared();
    let pair = code.mul_const(thread, 2);

    let reads = rounds(code, count(0));
    let read = |(first, in_bounds)| {
        let pointer = element_before(code, signal, thread, first, halo(0, key.lead()));
        (first, in_bounds, code.load::<1>(pointer, in_bounds))
    };
    let samples: Vec<_> = reads.into_iter().map(read).collect();
    for (first, in_bounds, sample) in samples {
        let pointer = code.element(shared, thread, first);
        code.store(pointer, &sample, in_bounds);
    }
    for (level, &details) in (1..).zip(&details) {
        code.barrier();
        let before = halo(level, key.lead());
        for (first, in_bounds) in rounds(code, count(level)) {
            let [low, high] = key.analyse(code, |code, tap| {
                let pointer = code.element(shared, pair, region(level - 1) + 2 * first + tap);
                code.load(pointer, in_bounds)
            });
            let pointer = match level == levels {
                true => code.element(approximation, thread, first),
                false => code.element(shared, thread, region(level) + first),
            };
            code.store(pointer, &[low], in_bounds);
            let has_started = code.at_least(thread, before.saturating_sub(first));
            let is_before_end =
                code.below(thread, (before + (tile(precision) >> level)).saturating_sub(first));
            let pointer = element_before(code, details, thread, first, before);
            let is_own = code.and(has_started, is_before_end);
            code.store(pointer, &[high], is_own);
        }
    }
    builder.finish("warpfft_wavelet_cascade".to_owned())
}

/// The part of one level that the inverse transform of a tile needs.
#[derive(Clone, Copy)]
struct Span {
    /// Number of halo values before the tile's own.
    before: usize,
    /// Number of values, the halo included.
    count: usize,
    /// Offset in shared memory of the level's interleaved approximation and detail coefficients.
    region: usize,
}

/// Generates the kernel for `levels` levels of the inverse transform.
pub(super) fn synthesis(key: &FilterKey, levels: usize, precision: Precision) -> Kernel {
    let next = |&Span { before, count, region }: &Span| {
        let before_next = (before + key.taps() - 1 - key.lead()) / 2;
        let end = (count - before + key.lead()).div_ceil(2);
        let region = region + if count == tile(precision) { 0 } else { 2 * count };
        Some(Span { before: before_next, count: before_next + end, region })
    };
    let signal_span = Span { before: 0, count: tile(precision), region: 0 };
    let spans: Vec<_> = std::iter::successors(Some(signal_span), next).take(levels + 2).collect();
    let (mut builder, Tile { signal, details, approximation }) =
        start(levels, precision, spans[levels + 1].region);
    let code = &mut builder;
    let thread = code.thread();
    let shared = code.shared();
    let zero = code.float(0.0);
    let pair = code.mul_const(thread, 2);

    let mut coefficients = Vec::new();
    for (array, level, slot) in
        (1..=levels).map(|level| (details[level - 1], level, 1)).chain([(approximation, levels, 0)])
    {
        let Span { before, count, region } = spans[level];
        for (first, in_bounds) in rounds(code, count) {
            let pointer = element_before(code, array, thread, first, before);
            coefficients.push((region + 2 * first + slot, in_bounds, code.load::<1>(pointer, in_bounds)));
        }
    }
    for (position, in_bounds, coefficient) in coefficients {
        let pointer = code.element(shared, pair, position);
        code.store(pointer, &coefficient, in_bounds);
    }
    for level in (0..levels).rev() {
        code.barrier();
        let Span { before, count, region } = spans[level];
        let Span { before: before_above, region: above, .. } = spans[level + 1];
        let position = code.add_const(thread, 2 * before_above + key.lead() + 2 - key.taps() - before);
        let (half, parity) = code.div_rem(position, 2);
        let start = code.mul_const(half, 2);
        let is_odd = code.at_least(parity, 1);
        for (first, in_bounds) in rounds(code, count) {
            let sample = (0..key.taps() / 2).fold(zero, |sum, step| {
                let pointer = code.element(shared, start, above + first + 2 * step);
                let pair = code.load(pointer, in_bounds);
                key.synthesise(code, sum, pair, step, is_odd)
            });
            let pointer = match level {
                0 => code.element(signal, thread, first),
                _ => code.element(shared, pair, region + 2 * first),
            };
            code.store(pointer, &[sample], in_bounds);
        }
    }
    builder.finish("warpfft_wavelet_inverse_cascade".to_owned())
}

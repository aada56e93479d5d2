//! The launches of a whole transform.
//!
//! An image takes one launch per level. A 1-D signal's levels run in groups. The coefficients near its boundaries
//! are those of a shorter signal with a stretch of the middle cut out, which is transformed level by level. A
//! [`Cascade`] then computes the middle, and overwrites the wrong coefficients around the cut.

use super::cascade::{self, Cascade};
use super::level::{Layout, Layouts, Level};
use super::{Dimensions, FilterKey, FilterVariant, Pyramid};
use crate::launcher::Launcher;
use crate::{Direction, InOut};

/// The address of a batch, and the distance between its items in elements.
#[derive(Clone, Copy, Default)]
struct Array {
    address: u64,
    distance: usize,
}

/// Consecutive levels that are computed together.
#[derive(Clone, Copy, Default)]
struct Group {
    /// The level of the group's input signal.
    base: usize,
    levels: usize,
    /// Number of tiles in the group's cascade, or 0 if it has none.
    tiles: usize,
    signal: Array,
    approximation: Array,
}

struct Transform<'a> {
    pyramid: &'a Pyramid,
    direction: Direction,
    coefficients: Array,
    items: usize,
}

impl Pyramid {
    /// Maximum number of levels in a decomposition.
    pub const MAX_LEVELS: usize = 32;

    /// Transforms `items` signals to their coefficients, or back. Both directions read `addresses.input` and write
    /// `addresses.output`.
    pub fn transform(
        &self,
        launcher: &mut Launcher,
        direction: Direction,
        addresses: InOut<u64>,
        items: usize,
    ) {
        if self.levels() == 0 {
            return self.copy_approximations(launcher, addresses, items);
        }
        let (signal, coefficients) = match direction {
            Direction::Forward => (addresses.input, addresses.output),
            Direction::Inverse => (addresses.output, addresses.input),
        };
        let coefficients = Array { address: coefficients, distance: self.start(0) };
        let transform = Transform { pyramid: self, direction, coefficients, items };
        let mut groups = [Group::default(); Self::MAX_LEVELS];
        let mut count = 0;
        let mut base = 0;
        let mut signal = Array { address: signal, distance: self.size(0) };
        while base < self.levels() {
            let (levels, tiles) = transform.group(launcher, base);
            let approximation = match base + levels == self.levels() {
                true => coefficients,
                false => transform.allocate(launcher, self.size(base + levels)),
            };
            groups[count] = Group { base, levels, tiles, signal, approximation };
            base += levels;
            signal = approximation;
            count += 1;
        }
        transform.in_order(count).for_each(|index| transform.launch(launcher, groups[index]));
    }
}

impl Transform<'_> {
    /// The number of levels and of tiles in the group that starts at level `base`. At its last level, a margin of F
    /// coefficients, for F taps, stays clear of the tiles at each boundary, and as many on each side of the cut are
    /// inside them.
    fn group(&self, launcher: &Launcher, base: usize) -> (usize, usize) {
        let pyramid = self.pyramid;
        let taps = self.pyramid.bank.taps();
        let tile = cascade::tile(launcher.precision);
        let levels = cascade::max_levels(taps, launcher.precision).min(pyramid.levels() - base);
        let tiles = pyramid.size(base).saturating_sub((2 * taps) << levels) / tile;
        if pyramid.is_image || levels == 1 || tiles * tile <= (4 * taps) << levels {
            (1, 0)
        } else {
            (levels, tiles)
        }
    }

    fn launch(&self, launcher: &mut Launcher, group: Group) {
        let pyramid = self.pyramid;
        let Group { base, levels, tiles, .. } = group;
        let margin = pyramid.bank.taps() << levels;
        let split = 2 * margin;
        let gap = (tiles * cascade::tile(launcher.precision)).saturating_sub(2 * margin);
        let shape = |level: usize| {
            let Dimensions { rows, columns } = pyramid.shapes[base + level];
            Dimensions {
                rows: if pyramid.is_image { rows } else { self.items },
                columns: columns - (gap >> level),
            }
        };
        let mut arrays = [group.signal; cascade::MAX_LEVELS + 1];
        (1..levels).for_each(|level| arrays[level] = self.allocate(launcher, shape(level).columns));
        arrays[levels] = group.approximation;

        let details = |launcher: &Launcher, level: usize, band: usize| {
            launcher.offset(
                self.coefficients.address,
                pyramid.start(base + level) + band * pyramid.size(base + level),
            )
        };
        let layout = |level: usize, distance: usize, is_whole: bool| {
            let pitch = if pyramid.is_image { shape(level).columns } else { distance };
            Layout { distance, pitch, split: split >> level, gap: if is_whole { gap >> level } else { 0 } }
        };
        for from in self.in_order(levels) {
            let to = from + 1;
            let last = pyramid.orientations() - 1;
            let [horizontal, vertical, diagonal] =
                [0, 1, 2].map(|band| details(launcher, to, band.min(last)));
            let level = Level {
                signal: arrays[from].address,
                bands: [arrays[to].address, horizontal, vertical, diagonal],
                layouts: Layouts {
                    signal: layout(from, arrays[from].distance, from == 0),
                    approximation: layout(to, arrays[to].distance, to == levels),
                    details: layout(to, self.coefficients.distance, true),
                },
                items: if pyramid.is_image { self.items } else { 1 },
                signal_shape: shape(from),
                band_shape: shape(to),
            };
            level.launch(
                launcher,
                self.key(if pyramid.is_image { FilterVariant::Images } else { FilterVariant::Lines }),
            );
        }
        if tiles > 0 {
            let first_detail = |index: usize| {
                launcher.offset(details(launcher, (index + 1).min(levels), 0), margin >> (index + 1))
            };
            let cascade = Cascade {
                signal: launcher.offset(group.signal.address, margin),
                approximation: launcher.offset(group.approximation.address, margin >> levels),
                details: std::array::from_fn(first_detail),
                signal_distance: group.signal.distance,
                approximation_distance: group.approximation.distance,
                details_distance: self.coefficients.distance,
                items: self.items,
                tiles,
            };
            cascade.launch(launcher, self.key(FilterVariant::Cascade(levels)));
        }
    }

    /// The indices below `count`, from the finest level to the coarsest for a forward transform, and in reverse for
    /// an inverse.
    fn in_order(&self, count: usize) -> impl Iterator<Item = usize> {
        (0..count).map(move |step| if self.direction == Direction::Forward { step } else { count - 1 - step })
    }

    fn allocate(&self, launcher: &mut Launcher, distance: usize) -> Array {
        Array { address: launcher.allocate(self.items * distance), distance }
    }

    fn key(&self, variant: FilterVariant) -> FilterKey {
        FilterKey {
            bank: self.pyramid.bank.clone(),
            edge: self.pyramid.edge,
            direction: self.direction,
            variant,
        }
    }
}

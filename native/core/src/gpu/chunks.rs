//! How a batch of host data is cut into chunks, and where those in flight lie on the GPU.

/// One chunk for each of upload, transform and download, and one more to absorb their jitter.
pub(super) const MAX_SLOTS: usize = 4;

/// The first upload and the last download overlap nothing, so a job in pinned memory is cut into many chunks.
const CHUNKS: usize = 32;

/// A smaller copy does not fill the link.
pub(super) const MIN_CHUNK: usize = 512 << 10;

/// Bounds the staging memory that is kept between calls.
pub(super) const MAX_CHUNK: usize = 8 << 20;

/// Items larger than a chunk get fewer slots, so that each way stages no more than this, or one item.
const MAX_STAGED: usize = 512 << 20;

const ALIGNMENT: usize = 256;

/// What chunks are made of. The bytes are those of the input, a second input and the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Units {
    pub count: usize,
    pub each: [usize; 3],
    /// What a chunk has once, whatever its size.
    pub extra: [usize; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cut {
    /// The units in a chunk.
    pub items: usize,
    /// The chunks in flight.
    pub slots: usize,
    units: Units,
}

impl Cut {
    /// The fastest.
    pub fn best(units: Units, is_pinned: bool) -> Self {
        let (count, widest) = (units.count, (units.each[0] + units.each[1]).max(units.each[2]));
        // Pageable memory moves in pieces, and the chunks in flight should hold some for every thread.
        let chunks = if is_pinned { CHUNKS } else { MAX_SLOTS };
        let bytes = (count * widest / chunks).clamp(MIN_CHUNK, MAX_CHUNK);
        // At most half of a chunk's input is shared with the next.
        let items = (bytes / widest).max(units.extra[0] / units.each[0]).clamp(1, count);
        let slots = (MAX_STAGED / (items * widest)).clamp(1, MAX_SLOTS).min(count.div_ceil(items));
        Self { items, slots, units }
    }

    /// This and ever smaller ones, down to one item at a time.
    pub fn and_smaller(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |&cut| match (cut.items, cut.slots) {
            (1, 1) => None,
            (1, slots) => Some(Self { slots: slots - 1, ..cut }),
            (items, _) => Some(Self { items: items / 2, ..cut }),
        })
    }

    /// The GPU's memory for all the slots.
    pub fn bytes(self) -> usize {
        self.starts(self.slots)[0]
    }

    /// Where a slot's inputs and output start.
    pub fn starts(self, slot: usize) -> [usize; 3] {
        let room = |array: usize| {
            (self.items * self.units.each[array] + self.units.extra[array]).next_multiple_of(ALIGNMENT)
        };
        let start = slot * (room(0) + room(1) + room(2));
        [start, start + room(0), start + room(0) + room(1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn staging_stops_growing_with_the_batch() {
        for is_pinned in [false, true] {
            let bytes = |count| {
                Cut::best(Units { count, each: [32_768, 0, 32_784], extra: [0; 3] }, is_pinned).bytes()
            };
            assert_eq!(bytes(10_000), bytes(100_000));
            assert!(bytes(100_000) <= 64 << 20);
        }
    }
}

//! How a batch of host data is cut into chunks, and where those in flight lie on the card.

/// One chunk for each of upload, transform and download, and one more to absorb their jitter.
pub(super) const MOST_SLOTS: usize = 4;

/// The first upload and the last download overlap nothing, so a job in pinned memory is cut into many chunks.
const CHUNKS: usize = 32;

/// A smaller copy does not fill the link.
const SMALLEST_CHUNK: usize = 512 << 10;

/// Bounds the staging memory that is kept between calls.
pub(super) const LARGEST_CHUNK: usize = 8 << 20;

/// Items larger than a chunk get fewer slots, so that each way stages no more than this, or one item.
const MOST_STAGED: usize = 512 << 20;

const ALIGNMENT: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cut {
    /// In a chunk.
    pub items: usize,
    /// The chunks in flight.
    pub slots: usize,
    item_bytes: (usize, usize),
}

impl Cut {
    /// The fastest for `count` items.
    pub fn best(count: usize, item_bytes: (usize, usize), is_pinned: bool) -> Self {
        let widest = item_bytes.0.max(item_bytes.1);
        // Pageable memory moves in pieces, and the chunks in flight should hold some for every thread.
        let chunks = if is_pinned { CHUNKS } else { MOST_SLOTS };
        let items = ((count * widest / chunks).clamp(SMALLEST_CHUNK, LARGEST_CHUNK) / widest).clamp(1, count);
        let slots = (MOST_STAGED / (items * widest)).clamp(1, MOST_SLOTS).min(count.div_ceil(items));
        Self { items, slots, item_bytes }
    }

    /// This and ever smaller ones, down to one item at a time.
    pub fn and_smaller(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |&cut| match (cut.items, cut.slots) {
            (1, 1) => None,
            (1, slots) => Some(Self { slots: slots - 1, ..cut }),
            (items, _) => Some(Self { items: items / 2, ..cut }),
        })
    }

    /// The card's memory for all the slots.
    pub fn bytes(self) -> usize {
        self.starts(self.slots).0
    }

    /// Where a slot's input and output start.
    pub fn starts(self, slot: usize) -> (usize, usize) {
        let [input, output] =
            <[usize; 2]>::from(self.item_bytes).map(|bytes| (self.items * bytes).next_multiple_of(ALIGNMENT));
        (slot * (input + output), slot * (input + output) + input)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn staging_stops_growing_with_the_batch() {
        for is_pinned in [false, true] {
            let bytes = |rows| Cut::best(rows, (32_768, 32_784), is_pinned).bytes();
            assert_eq!(bytes(10_000), bytes(100_000));
            assert!(bytes(100_000) <= 64 << 20);
        }
    }
}

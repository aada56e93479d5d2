//! How host data is divided into chunks, and where the chunks in flight are on the GPU.

use std::ops::Range;

use crate::backend::cuda::MAX_SLOTS;
use crate::plan::{ArrayLayout, Coverage, Part};

/// The first upload and the last download overlap nothing, so a job in pinned memory is divided into this many chunks.
const PINNED_CHUNKS: usize = 32;

/// A smaller copy does not saturate PCIe.
const MIN_CHUNK_BYTES: usize = 512 << 10;

/// Bounds the staging memory that is kept between calls.
const MAX_CHUNK_BYTES: usize = 8 << 20;

/// Frames larger than a chunk get fewer slots, so that each direction stages no more than this, or one frame.
const MAX_STAGED_BYTES: usize = 512 << 20;

const ALIGNMENT: usize = 256;

/// A division of one part of a call into chunks. Each chunk in flight has a slot of GPU memory for all its arrays.
#[derive(Clone, Copy)]
pub(super) struct Chunking<'a> {
    arrays: &'a [ArrayLayout],
    /// The count of frames in a whole item.
    item_frames: usize,
    part: Part,
    /// The most frames in a chunk.
    max_frames: usize,
    pub slots: usize,
}

impl<'a> Chunking<'a> {
    /// The fastest division, if memory is no limit.
    pub fn fastest(arrays: &'a [ArrayLayout], item_frames: usize, part: Part, is_pinned: bool) -> Self {
        let mut chunking = Self { arrays, item_frames, part, max_frames: part.size(), slots: 1 };
        let total_bytes = chunking.bytes_in_busier_direction();
        // Pageable memory moves in pieces, and the chunks in flight should hold some for every thread.
        let chunks = if is_pinned { PINNED_CHUNKS } else { MAX_SLOTS };
        let chunk_bytes = (total_bytes / chunks).clamp(MIN_CHUNK_BYTES, MAX_CHUNK_BYTES);
        let frames = (part.size() as u128 * chunk_bytes as u128 / total_bytes as u128) as usize;
        // At most half of a chunk's input is shared with the next chunk.
        let inputs = arrays.iter().filter(|array| !array.role.is_output);
        let overlapping_frames =
            inputs.map(|input| input.span.saturating_sub(input.step) / input.step).fold(0, usize::max);
        chunking.max_frames = frames.max(overlapping_frames).clamp(1, part.size());
        let affordable_slots = MAX_STAGED_BYTES / chunking.bytes_in_busier_direction();
        chunking.slots = affordable_slots.clamp(1, MAX_SLOTS).min(chunking.count());
        chunking
    }

    /// This division and ever smaller ones, down to one frame at a time.
    pub fn and_smaller(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |&chunking| match (chunking.chunk(0).size(), chunking.slots) {
            (1, 1) => None,
            (1, slots) => Some(Self { slots: slots - 1, ..chunking }),
            (frames, _) => Some(Self { max_frames: frames / 2, ..chunking }),
        })
    }

    /// The count of chunks.
    pub fn count(&self) -> usize {
        self.part.subpart_count(self.max_frames)
    }

    /// The chunk with that index. None is larger than the first.
    pub fn chunk(&self, index: usize) -> Part {
        self.part.subpart(self.max_frames, index)
    }

    /// The bytes of one whole array that are copied for a chunk.
    pub fn byte_range(&self, chunk: usize, array: usize) -> Range<usize> {
        let layout = &self.arrays[array];
        if layout.coverage == Coverage::SumOfItems && chunk + 1 < self.count() {
            return 0..0;
        }
        let Range { start, end } = layout.byte_range(self.chunk(chunk), self.item_frames);
        // An upload is never empty, even for frames that lie wholly in the padding, since it triggers the chunk's
        // kernels.
        if layout.role.is_output { start..end } else { start.min(end - layout.element_bytes)..end }
    }

    /// The GPU memory for all the slots.
    pub fn bytes(&self) -> usize {
        self.offset(self.slots, 0)
    }

    /// Where an array of a slot starts in that memory.
    pub fn offset(&self, slot: usize, array: usize) -> usize {
        let padded_bytes = |array| self.max_bytes(array).next_multiple_of(ALIGNMENT);
        let bytes_of_first = |count: usize| self.arrays[..count].iter().map(padded_bytes).sum::<usize>();
        slot * bytes_of_first(self.arrays.len()) + bytes_of_first(array)
    }

    fn max_bytes(&self, array: &ArrayLayout) -> usize {
        array.max_bytes(self.chunk(0), self.item_frames)
    }

    /// The larger of a chunk's upload and its download.
    fn bytes_in_busier_direction(&self) -> usize {
        let bytes = |is_output: bool| {
            let arrays = self.arrays.iter().filter(|array| array.role.is_output == is_output);
            arrays.map(|array| self.max_bytes(array)).sum::<usize>()
        };
        bytes(false).max(bytes(true))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Role;

    #[test]
    fn staging_stops_growing_with_the_batch() {
        let arrays = [
            ArrayLayout::contiguous(&Role::INPUT, 8, 4096),
            ArrayLayout::contiguous(&Role::DESTINATION, 16, 2049),
        ];
        for is_pinned in [false, true] {
            let bytes = |items| {
                let part = Part { first_item: 0, items, first_frame: 0, frames: 1 };
                Chunking::fastest(&arrays, 1, part, is_pinned).bytes()
            };
            assert_eq!(bytes(10_000), bytes(100_000));
            assert!(bytes(100_000) <= 64 << 20);
        }
    }
}

//! The parts into which a call is divided: among devices, into chunks that cross PCIe, and among threads.

/// Some whole items, or some frames of one item. Either way, it covers one contiguous range of each array.
///
/// A frame is the smallest unit of work. Most operations have one frame in an item. A spectrogram has many, so a long
/// signal can be divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub first_item: usize,
    pub items: usize,
    pub first_frame: usize,
    /// The count of frames in each of the part's items.
    pub frames: usize,
}

impl Part {
    /// The count of frames in all the part's items together.
    pub fn size(self) -> usize {
        self.items * self.frames
    }

    /// The count of subparts of at most `max_frames` frames.
    pub fn subpart_count(self, max_frames: usize) -> usize {
        match max_frames / self.frames {
            0 => self.items * self.frames.div_ceil(max_frames),
            items => self.items.div_ceil(items),
        }
    }

    /// The subpart with that index. None is larger than the first.
    pub fn subpart(self, max_frames: usize, index: usize) -> Self {
        match max_frames / self.frames {
            0 => {
                let per_item = self.frames.div_ceil(max_frames);
                let skipped = index % per_item * max_frames;
                Self {
                    first_item: self.first_item + index / per_item,
                    items: 1,
                    first_frame: self.first_frame + skipped,
                    frames: max_frames.min(self.frames - skipped),
                }
            }
            items => {
                let skipped = index * items;
                Self { first_item: self.first_item + skipped, items: items.min(self.items - skipped), ..self }
            }
        }
    }

    /// The subparts of at most `max_frames` frames, in order.
    pub fn subparts(self, max_frames: usize) -> impl Iterator<Item = Self> {
        (0..self.subpart_count(max_frames)).map(move |index| self.subpart(max_frames, index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames_of(part: Part) -> impl Iterator<Item = (usize, usize)> {
        let frames =
            move |item| (part.first_frame..part.first_frame + part.frames).map(move |frame| (item, frame));
        (part.first_item..part.first_item + part.items).flat_map(frames)
    }

    #[test]
    fn the_subparts_of_a_part_have_its_frames_in_order() {
        let part = Part { first_item: 2, items: 5, first_frame: 0, frames: 7 };
        for max_frames in 1..40 {
            let largest = part.subpart(max_frames, 0).size().min(max_frames);
            assert!(part.subparts(max_frames).flat_map(frames_of).eq(frames_of(part)));
            assert!(part.subparts(max_frames).all(|subpart| subpart.size() <= largest));
        }
    }
}

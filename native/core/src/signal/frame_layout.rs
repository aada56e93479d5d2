//! How a channel's input and output divide into frames, and the parts of a call that are done together.

use std::ops::Range;

use super::Footprint;

/// Counted in values of the input and of the output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameLayout {
    /// In a channel's input and output.
    pub lengths: [usize; 2],
    /// In one value of each.
    pub bytes: [usize; 2],
    pub frames: usize,
    /// From one frame to the next in each. It is 0 in an output that all the frames share.
    pub steps: [usize; 2],
    /// The input of a frame, any of which may lie outside the signal.
    pub span: usize,
    /// How far before the signal the first frame starts.
    pub lead: usize,
    /// For a convolution in which a sample does not reach every output, which samples each output depends on.
    pub footprint: Option<Footprint>,
    /// The factor on each transform.
    pub scale: f64,
}

/// Whole channels, or some frames of one. Either way its input and its output are each one run of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tile {
    pub channel: usize,
    pub channels: usize,
    pub frame: usize,
    pub frames: usize,
}

impl FrameLayout {
    /// One frame that is the whole channel.
    pub fn whole(lengths: [usize; 2], bytes: [usize; 2]) -> Self {
        Self {
            lengths,
            bytes,
            frames: 1,
            steps: lengths,
            span: lengths[0],
            lead: 0,
            footprint: None,
            scale: 1.0,
        }
    }

    pub fn all(&self, channels: usize) -> Tile {
        Tile { channel: 0, channels, frame: 0, frames: self.frames }
    }

    /// What the tile reads and writes within each of its channels. A shared output goes with the last frame.
    pub fn within(&self, tile: Tile) -> [Range<usize>; 2] {
        let (end, [input, output]) = (tile.frame + tile.frames, self.lengths);
        let place = |position: usize| position.saturating_sub(self.lead).min(input);
        let written = |frame: usize| if frame == self.frames { output } else { frame * self.steps[1] };
        [
            place(tile.frame * self.steps[0])..place((end - 1) * self.steps[0] + self.span),
            written(tile.frame)..written(end),
        ]
    }

    /// The bytes of the whole input and output that it reads and writes.
    pub fn byte_ranges(&self, tile: Tile) -> [Range<usize>; 2] {
        let within = self.within(tile);
        [0, 1].map(|side| {
            let place = |channel, position| (channel * self.lengths[side] + position) * self.bytes[side];
            place(tile.channel, within[side].start)..place(tile.channel + tile.channels - 1, within[side].end)
        })
    }
}

impl Tile {
    /// The frames of all its channels.
    pub fn size(self) -> usize {
        self.channels * self.frames
    }

    /// The count of its parts of at most `most` frames.
    pub fn parts(self, most: usize) -> usize {
        match most / self.frames {
            0 => self.channels * self.frames.div_ceil(most),
            channels => self.channels.div_ceil(channels),
        }
    }

    /// One of those. None is larger than the first.
    pub fn part(self, most: usize, number: usize) -> Self {
        match most / self.frames {
            0 => {
                let each = self.frames.div_ceil(most);
                let (channel, first) = (self.channel + number / each, number % each * most);
                Self {
                    channel,
                    channels: 1,
                    frame: self.frame + first,
                    frames: most.min(self.frames - first),
                }
            }
            channels => {
                let first = number * channels;
                Self { channel: self.channel + first, channels: channels.min(self.channels - first), ..self }
            }
        }
    }

    /// The channel and the number of each frame.
    pub fn each_frame(self) -> impl Iterator<Item = (usize, usize)> {
        let frames = move |channel| (self.frame..self.frame + self.frames).map(move |frame| (channel, frame));
        (self.channel..self.channel + self.channels).flat_map(frames)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_tile_have_its_frames_in_order() {
        let tile = Tile { channel: 2, channels: 5, frame: 0, frames: 7 };
        for most in 1..40 {
            let parts = || (0..tile.parts(most)).map(|number| tile.part(most, number));
            assert!(parts().flat_map(Tile::each_frame).eq(tile.each_frame()));
            assert!(parts().all(|part| part.size() <= tile.part(most, 0).size().min(most)));
        }
    }
}

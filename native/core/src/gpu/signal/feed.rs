//! Channels in host memory as chunks: several short ones at a time, or a stretch of a long one with its overlap.

use std::ops::Range;
use std::sync::Mutex;

use super::run::{Memory, Tiled};
use crate::Result;
use crate::cuda::Current;
use crate::gpu::chunks::{MIN_CHUNK, Units};
use crate::gpu::pipeline::Feed;
use crate::signal::{SignalData, Tile};
use crate::threads::lock;

pub(super) struct Channels<'a> {
    tiled: Tiled<'a>,
    memory: Mutex<&'a mut Memory>,
    data: SignalData,
    all: Tile,
    /// Whether a unit is a whole channel, and not a frame.
    is_short: bool,
}

impl<'a> Channels<'a> {
    pub fn new(tiled: Tiled<'a>, memory: &'a mut Memory, data: SignalData, channels: usize) -> Self {
        let layout = tiled.layout;
        let is_short = layout.frames == 1
            || layout.lengths[0] * layout.bytes[0] + layout.lengths[1] * layout.bytes[1] <= MIN_CHUNK / 2;
        Self { tiled, memory: Mutex::new(memory), data, all: layout.all(channels), is_short }
    }

    /// The most frames in a chunk of that many units.
    fn most(&self, units: usize) -> usize {
        if self.is_short { units * self.all.frames } else { units.min(self.all.frames) }
    }
}

impl Feed for Channels<'_> {
    fn arrays(&self) -> [(*mut u8, usize); 3] {
        let (SignalData { inputs, output, lengths }, bytes) = (self.data, self.tiled.layout.bytes);
        let input =
            |start: *const u8| (start.cast_mut(), if start.is_null() { 0 } else { lengths[0] * bytes[0] });
        [input(inputs[0]), input(inputs[1]), (output, lengths[1] * bytes[1])]
    }

    fn units(&self) -> Units {
        let layout = self.tiled.layout;
        let (count, each, extra) = if self.is_short {
            (self.all.channels, layout.lengths, [0; 2])
        } else {
            let shared = if layout.steps[1] == 0 { layout.lengths[1] } else { 0 };
            (self.all.size(), layout.steps, [layout.span - layout.steps[0], shared])
        };
        let bytes = |[input, output]: [usize; 2]| {
            let second = if self.data.inputs[1].is_null() { 0 } else { input };
            [input * layout.bytes[0], second * layout.bytes[0], output * layout.bytes[1]]
        };
        Units { count, each: bytes(each), extra: bytes(extra) }
    }

    fn chunks(&self, units: usize) -> usize {
        self.all.parts(self.most(units))
    }

    fn ranges(&self, units: usize, chunk: usize) -> [Range<usize>; 3] {
        let [input, output] = self.tiled.layout.byte_ranges(self.all.part(self.most(units), chunk));
        // A last frame can lie wholly in the padding, and a chunk's kernels follow its upload.
        let input = input.start.min(input.end - self.tiled.layout.bytes[0])..input.end;
        [input.clone(), input, output]
    }

    fn scratch_bytes(&self, units: usize) -> Result<usize> {
        Ok(self.tiled.fit(self.all.part(self.most(units), 0))?.1.iter().sum())
    }

    fn held_scratch_bytes(&self) -> usize {
        lock(&self.memory).bytes()
    }

    fn enqueue(&self, current: &Current, units: usize, chunk: usize, addresses: [u64; 3]) -> Result<()> {
        let ranges = self.ranges(units, chunk);
        let starts = [0, 1, 2].map(|array| addresses[array].wrapping_sub(ranges[array].start as u64));
        self.tiled.enqueue(current, &mut lock(&self.memory), self.all.part(self.most(units), chunk), starts)
    }
}

//! How a channel's input and output divide into frames.

use std::ops::Range;

use warpfft_kernels::Precision;

use crate::plan::{ArrayLayout, Layout, Part, Role};

pub(super) const X: Role = Role { parameter: "x", noun: "first signal", is_output: false };
pub(super) const Y: Role = Role { parameter: "y", noun: "second signal", is_output: false };
pub(super) const RESPONSES: Role = Role { parameter: "responses", noun: "responses", is_output: false };
pub(super) const REFERENCE: Role = Role { parameter: "reference", noun: "reference", is_output: false };
pub(super) const TRANSFER: Role = Role { parameter: "gain", noun: "gain", is_output: true };
pub(super) const COHERENCE: Role = Role { parameter: "coherence", noun: "coherence", is_output: true };

/// The layout of a call on any count of channels, each of which has `frames` frames.
pub(in crate::ops) fn channel_layout(arrays: &[ArrayLayout], frames: usize, precision: Precision) -> Layout {
    Layout { frames, gpu_alignment: precision.complex_bytes(), ..Layout::new(arrays, precision, "channels") }
}

/// A signal operation's view of its [`Layout`]. A second input has the same frames as the first, and so has a second
/// output as the last.
#[derive(Clone, Copy)]
pub(super) struct FrameLayout<'a> {
    pub arrays: &'a [ArrayLayout],
    pub input: &'a ArrayLayout,
    pub output: &'a ArrayLayout,
    /// The count of frames in a channel.
    pub frames: usize,
}

impl<'a> FrameLayout<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            arrays: &layout.arrays,
            input: &layout.arrays[0],
            output: &layout.arrays[layout.arrays.len() - 1],
            frames: layout.frames,
        }
    }

    /// The elements that `part` reads within each of its channels.
    pub fn input_range(self, part: Part) -> Range<usize> {
        self.input.range_in_item(part, self.frames)
    }

    /// The elements that `part` writes within each of its channels.
    pub fn output_range(self, part: Part) -> Range<usize> {
        self.output.range_in_item(part, self.frames)
    }

    /// The bytes of a whole input that `part` reads.
    pub fn input_bytes(self, part: Part) -> Range<usize> {
        self.input.byte_range(part, self.frames)
    }
}

//! The logarithm of a band's sum, and the array that receives it.

use super::frames::{FramePlace, FrameRun, RunParameters};
use crate::Precision;
use crate::ir::{Builder, Float, Int, Pointer, Space};

/// The level of x is `factor` ln max(x, `floor`) + `offset`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Logarithm {
    /// The least value whose logarithm is taken, which is a normal number.
    pub floor: f64,
    /// The factor on the natural logarithm.
    pub factor: f64,
    /// What is added last.
    pub offset: f64,
}

/// Where a launch stores a level for each band of each of its frames. Distances count levels.
#[derive(Clone, Copy, Debug)]
pub struct LevelArray {
    /// The address of the first band of the first clip's first frame.
    pub address: u64,
    /// The launch's frames.
    pub run: FrameRun,
    /// Distance between consecutive clips.
    pub clip_pitch: usize,
    /// Distance between consecutive frames.
    pub frame_stride: usize,
    /// Distance between consecutive bands.
    pub band_stride: usize,
    /// The logarithm, which a kernel that stores plain sums ignores.
    pub logarithm: Logarithm,
}

impl LevelArray {
    pub(super) fn arguments(&self, precision: Precision) -> impl Iterator<Item = u64> + use<> {
        let Logarithm { floor, factor, offset } = self.logarithm;
        let strides = [self.clip_pitch, self.frame_stride, self.band_stride].map(|stride| stride as u64);
        let numbers = [floor, factor, offset].map(|number| precision.bits(number));
        [self.address].into_iter().chain(self.run.arguments()).chain(strides).chain(numbers)
    }
}

/// The parameters for a [`LevelArray`].
#[derive(Clone, Copy)]
pub(super) struct LevelParameters {
    start: Pointer,
    pub run: RunParameters,
    clip_pitch: Int,
    frame_stride: Int,
    band_stride: Int,
    floor: Float,
    factor: Float,
    offset: Float,
}

impl LevelParameters {
    pub fn new(code: &mut Builder) -> Self {
        let start = code.pointer_parameter(Space::Global);
        let run = RunParameters::new(code);
        let [clip_pitch, frame_stride, band_stride] = code.int_parameters();
        let [floor, factor, offset] = code.float_parameters();
        Self { start, run, clip_pitch, frame_stride, band_stride, floor, factor, offset }
    }

    /// The level of `value`, which is NaN unless that is finite.
    pub fn logarithm(&self, code: &mut Builder, value: Float) -> Float {
        let value = code.infinity_as_nan(value);
        let floored = code.select_greater(self.floor, value);
        let natural = code.logarithm(floored, 1.0);
        code.multiply_add(natural, self.factor, self.offset)
    }

    pub fn address(&self, code: &mut Builder, place: FramePlace, band: Int) -> Pointer {
        let clip_start = code.int_mul(place.clip, self.clip_pitch);
        let frame_start = code.int_mul_add(place.frame, self.frame_stride, clip_start);
        let index = code.int_mul_add(band, self.band_stride, frame_start);
        code.element(self.start, index, 0)
    }
}

//! The product of each frame's levels with a small matrix, which gives its cepstral coefficients.

use crate::Precision;
use crate::ir::{Kernel, Predicate, Space};
use crate::signal::{Arguments, arguments, per_result_kernel};

/// The arguments of a launch with one thread per coefficient of each frame.
#[derive(Clone, Copy)]
pub struct Cepstrum {
    /// The address of the levels, by clip, band and frame.
    pub levels: u64,
    /// The address of the matrix, by coefficient and band.
    pub matrix: u64,
    /// The address of the first clip's coefficients.
    pub output: u64,
    /// Number of clips.
    pub clips: usize,
    /// Number of coefficients per frame.
    pub coefficients: usize,
    /// Number of frames per clip.
    pub frames: usize,
    /// Distance in the output between consecutive clips.
    pub clip_pitch: usize,
    /// Distance in the output between consecutive frames.
    pub frame_stride: usize,
    /// Distance in the output between consecutive coefficients.
    pub coefficient_stride: usize,
}

impl Cepstrum {
    /// Generates the kernel for frames of `bands` levels.
    pub fn kernel(precision: Precision, bands: usize) -> Kernel {
        per_result_kernel("cepstrum", precision, |code, global_index, in_bounds| {
            let [levels, matrix] = code.pointer_parameters(Space::ReadOnly);
            let output = code.pointer_parameter(Space::Global);
            let [frames, coefficients] = code.divisor_parameters();
            let [clip_pitch, frame_stride, coefficient_stride] = code.int_parameters();
            let (row, frame) = code.div_rem_by(global_index, frames);
            let (clip, coefficient) = code.div_rem_by(row, coefficients);

            let first_band = code.mul_const(clip, bands);
            let first_level = code.int_mul_add(first_band, frames.value, frame);
            let first_weight = code.mul_const(coefficient, bands);
            let products = Vec::from_iter((0..bands).map(|band| {
                let index = code.mul_const_add(frames.value, band, first_level);
                let pointers = [code.element(levels, index, 0), code.element(matrix, first_weight, band)];
                let [level, weight] = pointers.map(|pointer| code.load_one(pointer, Predicate::Always));
                code.multiply(level, weight)
            }));
            let sum = code.pairwise_sum(&products);

            let clip_start = code.int_mul(clip, clip_pitch);
            let frame_start = code.int_mul_add(frame, frame_stride, clip_start);
            let index = code.int_mul_add(coefficient, coefficient_stride, frame_start);
            let pointer = code.element(output, index, 0);
            code.store(pointer, &[sum], in_bounds);
        })
    }

    /// The kernel's arguments.
    pub fn arguments(&self) -> Arguments {
        arguments(
            self.clips * self.coefficients * self.frames,
            &[self.levels, self.matrix, self.output],
            &[self.frames, self.coefficients],
            &[self.clip_pitch, self.frame_stride, self.coefficient_stride],
        )
    }
}

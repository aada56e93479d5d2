//! One trip through device memory: a Fourier transform of many lines, each of which fits in a block.
//!
//! A sweep whose lines are too long is a chain of passes, one for each factor of the length. A pass then
//! sees every `step`th value of the whole line, from its own line's `phase` on.

use std::fmt;

use crate::{
    Array, BinFormat, Direction, Domain, Framing, Fusion, InOut, LineTransform, Transform, TransformKind,
};

/// How a block transforms its lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// With a stage for each small factor.
    Direct,
    /// As a convolution of this length with a chirp.
    Bluestein(usize),
    /// As a convolution one point shorter than the prime length.
    Rader,
    /// Forward, times the spectrum of the chirp, and back: the middle of a convolution that spans several
    /// passes and has this length.
    BluesteinMiddle(usize),
    /// Forward, times the spectrum of the caller's filter, and back.
    Convolution,
}

/// How the values of the job's core transform become those of a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mapping {
    /// They are the same.
    Identity,
    /// The chain has bins from both halves of a real line's spectrum, and memory has the first half. A line
    /// whose phase is a multiple of `period` has each bin's mirror image in a line of its own kind.
    Hermitian { period: usize },
    /// The chain is a convolution, so they are multiplied by a chirp.
    Chirp,
}

/// What one end of a pass holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The sweep's own input or output.
    Data { step: usize, mapping: Mapping },
    /// Values between passes. Point k of a line is turned by w(`twiddle`, k phase) when it is written, or
    /// turned back when it is read.
    Scratch { twiddle: Option<usize> },
}

/// What a pass reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operand {
    pub array: Array,
    pub role: Role,
    pub is_complex: bool,
    pub offset: usize,
    /// From one value to the next, of the whole line for data and of the pass's line for scratch.
    pub stride: usize,
    /// The values that exist, counted likewise.
    pub count: usize,
}

impl Operand {
    pub fn step(&self) -> usize {
        if let Role::Data { step, .. } = self.role { step } else { 1 }
    }

    /// From one point of a pass's line to the next.
    pub fn point_stride(&self) -> usize {
        self.step() * self.stride
    }
}

/// Indexes [`Pass::operands`] and [`Loop::strides`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Input,
    Output,
}

/// One digit of a line's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Loop {
    /// The values of the digit that name a line.
    pub count: usize,
    /// The digit's radix. It exceeds the count where that keeps the writes of blocks aligned.
    pub padded_count: usize,
    /// What one step adds to the start of the line at each end.
    pub strides: InOut<usize>,
    /// What one step adds to the phase.
    pub phase_step: usize,
}

/// What neighbouring threads hold, so that they touch neighbouring memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ThreadOrder {
    /// Neighbouring points of one line.
    AlongLine,
    /// One point of neighbouring lines.
    AcrossLines,
}

/// What one kernel computes, and where its lines lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pass {
    /// The sweep's job.
    pub(crate) sweep_line: LineTransform,
    /// The transform of this pass's lines.
    pub(crate) line: Transform,
    pub(crate) direction: Direction,
    pub(crate) method: Method,
    pub(crate) operands: InOut<Operand>,
    /// The fastest first. The last one runs on through the items, unless they are interleaved.
    pub(crate) loops: Vec<Loop>,
    /// Whether the items lie closer together than anything else, so that the first loop counts them.
    pub(crate) is_interleaved: bool,
    /// Whether the output is multiplied by the launch's factor.
    pub(crate) is_scaled: bool,
    /// What its chain needs of [`Array::Scratch`] for each item.
    pub(crate) scratch_bytes: usize,
    /// The part of the task's that concerns this pass's ends.
    pub(crate) fusion: Fusion,
}

impl Pass {
    pub(crate) fn operand(&self, side: Side) -> Operand {
        self.operands[side]
    }

    pub(crate) fn element_bytes(&self, side: Side) -> usize {
        self.line.precision.element_bytes(self.operand(side).is_complex)
    }

    /// The line numbers that one item takes up.
    pub(crate) fn lines_per_item(&self) -> usize {
        self.loops.iter().skip(usize::from(self.is_interleaved)).map(|digit| digit.padded_count).product()
    }

    /// The line numbers in a launch on `items` items.
    pub(crate) fn lines(&self, items: usize) -> usize {
        self.lines_per_item() * if self.is_interleaved { self.loops[0].padded_count } else { items }
    }

    /// The length of the complex transform that the stages compute.
    pub(crate) fn points(&self) -> usize {
        match self.method {
            Method::Direct | Method::BluesteinMiddle(_) | Method::Convolution => self.line.points(),
            Method::Bluestein(length) => length,
            Method::Rader => self.line.points() - 1,
        }
    }

    pub(crate) fn is_framed(&self, side: Side) -> bool {
        self.fusion.framing[side] != Framing::None
    }

    /// From one item to the next at a framed end.
    pub(crate) fn hop(&self, side: Side) -> usize {
        self.loops.last().expect("a pass has a loop over its items").strides[side]
    }

    /// Whether an end holds the real samples of a packed line.
    pub(crate) fn has_packed_samples(&self, side: Side) -> bool {
        let is_level = side == Side::Output && self.fusion.bin_format != BinFormat::Complex;
        self.line.is_packed() && !self.operand(side).is_complex && !is_level
    }

    /// How far in memory one step of a loop moves a line's first point.
    pub(crate) fn displacement(&self, digit: &Loop, side: Side) -> usize {
        let operand = self.operand(side);
        digit.strides[side]
            + if let Role::Data { .. } = operand.role { digit.phase_step * operand.stride } else { 0 }
    }

    pub(crate) fn order(&self, side: Side) -> ThreadOrder {
        let is_across = self.displacement(&self.loops[0], side) < self.operand(side).point_stride();
        if is_across { ThreadOrder::AcrossLines } else { ThreadOrder::AlongLine }
    }

    /// The orders in which the line's complex transform takes its input and leaves its output. A packed real
    /// line changes its order where it is pre- or post-processed.
    pub(crate) fn inner_orders(&self) -> InOut<ThreadOrder> {
        let source = self.order(Side::Input);
        let destination = self.order(Side::Output);
        match (self.line.is_packed(), self.direction) {
            (false, _) => InOut::new(source, destination),
            (true, Direction::Forward) => InOut::new(source, source),
            (true, Direction::Inverse) => InOut::new(destination, destination),
        }
    }

    /// Whether an end's real samples are read or written two at a time, as the points of a packed line.
    pub(crate) fn has_pairs(&self, side: Side) -> bool {
        let operand = self.operand(side);
        let starts = self.loops.iter().map(|digit| digit.strides[side]);
        matches!(self.sweep_line.kind, TransformKind::Fourier(Domain::Real, _))
            && self.has_packed_samples(side)
            && self.fusion.framing[side] != Framing::Clipped
            && operand.point_stride() == 1
            && starts.chain([operand.offset, operand.count]).all(|values| values.is_multiple_of(2))
    }

    /// Size in bytes of one load or store of an operand: one element, or a pair of real samples.
    pub(crate) fn access_bytes(&self, side: Side) -> usize {
        self.element_bytes(side) * self.elements_per_access(side)
    }

    /// Number of loads or stores that cover an operand's whole line.
    pub(crate) fn access_count(&self, side: Side) -> usize {
        self.operand(side).count / self.elements_per_access(side)
    }

    fn elements_per_access(&self, side: Side) -> usize {
        if self.has_pairs(side) { 2 } else { 1 }
    }

    /// Whether the lines of a block are one run of memory at an end.
    pub(crate) fn is_contiguous(&self, side: Side) -> bool {
        let operand = self.operand(side);
        matches!(operand.role, Role::Data { step: 1, .. })
            && operand.stride == 1
            && !self.is_framed(side)
            && matches!(self.loops[..], [only] if only.strides[side] == operand.count)
    }

    /// The kernel's entry point, which is what a profiler shows.
    pub(crate) fn name(&self) -> String {
        let LineTransform { kind, precision, length } = self.sweep_line;
        let direction = if self.direction == Direction::Forward { "forward" } else { "inverse" };
        let fused = if self.fusion == Fusion::default() { "" } else { "_fused" };
        format!("warpfft_{kind}_{precision}_{length}_{direction}_{}{fused}", self.line.length)
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let domain = if self.line.domain == Domain::Real { "real" } else { "complex" };
        write!(formatter, "{} {domain} points", self.line.length)?;
        match self.method {
            Method::Direct => Ok(()),
            Method::Bluestein(length) => write!(formatter, " by Bluestein's convolution of {length}"),
            Method::Convolution => write!(formatter, " forward and inverse, with the filter between"),
            Method::Rader => write!(formatter, " by Rader's convolution"),
            Method::BluesteinMiddle(length) => {
                write!(formatter, " forward and inverse, in Bluestein's convolution of {length}")
            }
        }
    }
}

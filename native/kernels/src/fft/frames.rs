//! Lines that are frames of signals: where each starts, and which of its values exist.

use super::index::Index;
use crate::Pass;
use crate::fusion::Framing;
use crate::ir::{Builder, Divisor, Flag, Int, Pointer, Space};
use crate::pass::Side;

/// A [`crate::Frames`] in registers.
#[derive(Clone, Copy)]
pub(super) struct Parameters {
    pub constants: Pointer,
    pub sums: Pointer,
    pub non_finite_flag: Pointer,
    first: Int,
    slots: Divisor,
    count: Int,
    pitches: [Int; 2],
    lead: Int,
    limits: [Int; 2],
}

/// One of the launch's items, at one end.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Its number in the whole call.
    pub item: Int,
    /// The frames of its channel from it on. None in the slots that only fill a block.
    pub remaining: Int,
    /// The positions in the line from which and before which the signal exists.
    bounds: [Option<Int>; 2],
}

impl Parameters {
    pub fn new(code: &mut Builder) -> Self {
        Self {
            constants: code.pointer_parameter(Space::Table),
            sums: code.pointer_parameter(Space::Table),
            non_finite_flag: code.pointer_parameter(Space::Global),
            first: code.int_parameter(),
            slots: code.divisor_parameter(),
            count: code.int_parameter(),
            pitches: [code.int_parameter(), code.int_parameter()],
            lead: code.int_parameter(),
            limits: [code.int_parameter(), code.int_parameter()],
        }
    }

    /// Item `number` of the launch at a framed end, and its start in the `array`.
    pub fn locate(
        &self,
        code: &mut Builder,
        (pass, side): (&Pass, Side),
        array: Pointer,
        number: Int,
    ) -> (Frame, Pointer) {
        let item = code.sum(self.first, number);
        let (channel, slot) = code.divide_by(item, self.slots);
        let frame = if pass.fusion.is_summed { code.clamp(slot, self.count).0 } else { slot };
        let (origin, row) =
            (code.times(frame, pass.hop(side)), code.product(channel, self.pitches[side as usize]));
        let position = code.sum(row, origin);

        let is_clipped = pass.fusion.framing[side] == Framing::Clipped;
        let mut bound = |applies: bool, edge| applies.then(|| code.excess(edge, origin));
        let bounds = [
            bound(is_clipped && side == Side::Source, self.lead),
            bound(is_clipped, self.limits[side as usize]),
        ];
        (
            Frame { item, remaining: code.excess(self.count, slot), bounds },
            code.advance(array, position, pass.element_bytes(side)),
        )
    }
}

/// `guard`, and whether the signal has the value at `index` of a line, if the line is a frame.
pub(super) fn has(code: &mut Builder, frame: Option<Frame>, index: Index, mut guard: Flag) -> Flag {
    let Some(Frame { bounds: [from, before], .. }) = frame.filter(|_| guard != Flag::Never) else {
        return guard;
    };
    let (ahead, behind) = (index.offset.max(0).cast_unsigned(), index.offset.min(0).unsigned_abs());
    for (bound, is_start) in [(from, true), (before, false)] {
        if let Some(bound) = bound {
            let (position, bound) =
                (code.plus(index.base, ahead + usize::from(is_start)), code.plus(bound, behind));
            let is_inside = if is_start { code.less(bound, position) } else { code.less(position, bound) };
            guard = code.both(guard, is_inside);
        }
    }
    guard
}

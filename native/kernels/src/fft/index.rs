//! Positions in a row. A position is a register plus a constant, and the constant ends up in the address's
//! immediate offset: one address serves all the points of a butterfly, which keeps registers few.

use crate::ir::{Builder, Flag, Int, Pointer};

#[derive(Clone, Copy, Debug)]
pub(super) struct Index {
    pub base: Int,
    pub offset: usize,
}

impl Index {
    pub fn plus(self, constant: usize) -> Self {
        Self { offset: self.offset + constant, ..self }
    }

    /// self + `other` `factor`.
    pub fn plus_times(self, code: &mut Builder, other: Self, factor: usize) -> Self {
        let product = code.times(other.base, factor);
        Self { base: code.sum(self.base, product), offset: self.offset + other.offset * factor }
    }

    /// The quotient and remainder by `divisor`.
    pub fn divide(self, code: &mut Builder, divisor: usize) -> (Self, Self) {
        let dividend = code.plus(self.base, self.offset % divisor);
        let (quotient, remainder) = code.divide(dividend, divisor);
        (Self { base: quotient, offset: self.offset / divisor }, Self { base: remainder, offset: 0 })
    }

    /// The position as one register.
    pub fn value(self, code: &mut Builder) -> Int {
        code.plus(self.base, self.offset)
    }

    /// Whether the position is 0, unless it never is.
    pub fn is_zero(self, code: &mut Builder) -> Option<Flag> {
        (self.offset == 0).then(|| code.below(self.base, 1))
    }
}

/// A row of equal elements in memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub start: Pointer,
    pub element_bytes: usize,
}

impl Row {
    pub fn at(self, code: &mut Builder, index: Index) -> Pointer {
        code.advance(self.start, index.base, self.element_bytes).offset(self.bytes(index.offset))
    }

    /// The element at `end` - `index`.
    pub fn mirrored(self, code: &mut Builder, end: usize, index: Index) -> Pointer {
        let end = code.int(end);
        let base = code.difference(end, index.base);
        code.advance(self.start, base, self.element_bytes).offset(-self.bytes(index.offset))
    }

    fn bytes(self, elements: usize) -> isize {
        (elements * self.element_bytes).cast_signed()
    }
}

/// A thread's share in one round of a job that the lanes of a row divide among them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Share {
    /// The item. Its base is a lane. Lanes past the last item repeat it.
    pub item: Index,
    /// Off in the lanes that only repeat.
    pub guard: Option<Flag>,
}

/// Deals `items` to `lanes` threads in rounds, so that neighbouring lanes hold neighbouring items.
pub(super) fn deal(code: &mut Builder, lane: Int, lanes: usize, items: usize) -> Vec<Share> {
    (0..items)
        .step_by(lanes)
        .map(|offset| {
            let left = items - offset;
            if left >= lanes {
                return Share { item: Index { base: lane, offset }, guard: None };
            }
            let last = code.int(left - 1);
            let base = code.minimum(lane, last);
            Share { item: Index { base, offset }, guard: Some(code.below(lane, left)) }
        })
        .collect()
}

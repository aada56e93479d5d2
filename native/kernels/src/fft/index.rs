//! Positions in a line. A position is a register plus a constant, and the constant ends up in the address's
//! immediate offset: one address serves all the points of a butterfly, which saves registers.

use crate::ir::{Builder, Int, Pointer, Predicate};

/// A position in a line: `base` + `offset`. The offset may be negative, and so may the position in threads whose
/// guard is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Index {
    pub base: Int,
    pub offset: isize,
}

impl Index {
    /// The position that a register holds, with no constant offset.
    pub fn of(base: Int) -> Self {
        Self { base, offset: 0 }
    }

    pub fn plus(self, constant: usize) -> Self {
        Self { offset: self.offset + constant.cast_signed(), ..self }
    }

    pub fn minus(self, constant: usize) -> Self {
        Self { offset: self.offset - constant.cast_signed(), ..self }
    }

    pub fn times(self, code: &mut Builder, factor: usize) -> Self {
        Self { base: code.mul_const(self.base, factor), offset: self.offset * factor.cast_signed() }
    }

    /// self + `other` * `factor`.
    pub fn plus_times(self, code: &mut Builder, other: Self, factor: usize) -> Self {
        let product = other.times(code, factor);
        Self { base: code.int_add(self.base, product.base), offset: self.offset + product.offset }
    }

    /// `end` - self. The new base has the same bound, so the result's range is as narrow as this one's.
    pub fn mirror(self, code: &mut Builder, end: usize) -> Self {
        let bound = code.upper_bound(self.base);
        let top = code.int(bound);
        Self { base: code.int_sub(top, self.base), offset: -self.offset }.plus(end).minus(bound)
    }

    /// The quotient and remainder by `divisor`.
    pub fn divide(self, code: &mut Builder, divisor: usize) -> (Self, Self) {
        let signed = divisor.cast_signed();
        let dividend = code.add_const(self.base, self.offset.rem_euclid(signed).cast_unsigned());
        let (quotient, remainder) = code.div_rem(dividend, divisor);
        (Self { base: quotient, offset: self.offset.div_euclid(signed) }, Self::of(remainder))
    }

    pub fn remainder(self, code: &mut Builder, divisor: usize) -> Self {
        let (_, remainder) = self.divide(code, divisor);
        remainder
    }

    pub fn is_below(self, code: &mut Builder, limit: usize) -> Predicate {
        code.below(self.base, limit.saturating_add_signed(-self.offset))
    }

    pub fn is_at_least(self, code: &mut Builder, limit: usize) -> Predicate {
        code.at_least(self.base, limit.saturating_add_signed(-self.offset))
    }

    pub fn equals(self, code: &mut Builder, value: usize) -> Predicate {
        self.and_within(code, value..value + 1, Predicate::Always)
    }

    /// Whether `guard` is set and the position is in `range`.
    pub fn and_within(
        self,
        code: &mut Builder,
        range: std::ops::Range<usize>,
        guard: Predicate,
    ) -> Predicate {
        let has_started = self.is_at_least(code, range.start);
        let is_before_end = self.is_below(code, range.end);
        let inside = code.and(has_started, is_before_end);
        code.and(guard, inside)
    }

    /// Whether `guard` is set and the position is below `limit`.
    pub fn and_below(self, code: &mut Builder, limit: usize, guard: Predicate) -> Predicate {
        let is_below = self.is_below(code, limit);
        code.and(guard, is_below)
    }

    /// Whether `guard` is set and the position is at least `limit`.
    pub fn and_at_least(self, code: &mut Builder, limit: usize, guard: Predicate) -> Predicate {
        let is_at_least = self.is_at_least(code, limit);
        code.and(guard, is_at_least)
    }
}

/// The address of a strided array.
#[derive(Clone, Copy, Debug)]
pub(super) struct StridedPointer {
    pub start: Pointer,
    pub stride_bytes: usize,
}

impl StridedPointer {
    pub fn at(self, code: &mut Builder, index: Index) -> Pointer {
        code.advance(self.start, index.base, self.stride_bytes)
            .offset(index.offset * self.stride_bytes.cast_signed())
    }
}

/// A thread's work item in one round of a loop that is divided among several threads.
#[derive(Clone, Copy, Debug)]
pub(super) struct WorkItem {
    /// The item's index, whose base is the thread's index. Threads past the last item repeat it.
    pub item: Index,
    /// False in the threads that only repeat the last item.
    pub guard: Predicate,
}

/// Distributes `items` among `threads` threads in rounds, so that consecutive threads get consecutive items.
pub(super) fn distribute(code: &mut Builder, thread: Int, threads: usize, items: usize) -> Vec<WorkItem> {
    let work_item = |first: usize| {
        let last = code.int(items - first - 1);
        WorkItem {
            item: Index::of(code.int_min(thread, last)).plus(first),
            guard: code.below(thread, items - first),
        }
    };
    (0..items).step_by(threads).map(work_item).collect()
}

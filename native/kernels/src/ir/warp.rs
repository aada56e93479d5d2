//! Warp shuffles and reductions.

use super::{Builder, Expression, Float, Int, Lane, Type};

impl Builder {
    /// The `value` of the warp's lane number `lane`.
    pub fn broadcast(&mut self, value: Float, lane: Int) -> Float {
        Float(self.define(self.float_type(), Expression::Shuffle(value.0, Lane::At(lane.0))))
    }

    /// The `value` of the lane at `index` in the thread's own group of `lanes` lanes, a power of two.
    pub fn broadcast_in_group(&mut self, value: Float, index: usize, lanes: usize) -> Float {
        let lane = Lane::InGroup { index: index as u32, width: lanes as u32 };
        Float(self.define(self.float_type(), Expression::Shuffle(value.0, lane)))
    }

    /// Reduces `value` over each group of `lanes` lanes, a power of two. If `combine` is commutative, every lane of a
    /// group gets the same result.
    pub fn warp_reduce(
        &mut self,
        value: Float,
        lanes: usize,
        combine: fn(&mut Self, Float, Float) -> Float,
    ) -> Float {
        (0..lanes.ilog2()).fold(value, |own, bit| {
            let other = self.define(self.float_type(), Expression::Shuffle(own.0, Lane::Xor(1 << bit)));
            combine(self, own, Float(other))
        })
    }

    /// The minimum of `value` over each group of `lanes` lanes, a power of two.
    pub fn warp_min(&mut self, value: Int, lanes: usize) -> Int {
        (0..lanes.ilog2()).fold(value, |own, bit| {
            let other = self.define(Type::Int, Expression::Shuffle(own.0, Lane::Xor(1 << bit)));
            self.int_min(own, Int(other))
        })
    }
}

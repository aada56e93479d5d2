//! A real line of even length N runs as M = N / 2 complex points, z[n] = x[2n] + i x[2n + 1]. These steps go
//! between its bins X and the spectrum Z of z, a pair (k, M - k) at a time.
//!
//! Two lines are never packed into one transform, since a NaN would cross from one to the other.

use super::block::Block;
use super::complex::Complex;
use super::index::{Index, Share};
use super::stash::Stash;
use super::{Point, Source, twiddles};
use crate::ir::Flag;
use crate::pass::{Order, Side};

/// z, from single samples.
pub(super) fn paired(samples: Source) -> Source {
    Box::new(move |block, n, guard| {
        let even = n.times(&mut block.code, 2);
        Complex { re: samples(block, even, guard).re, im: samples(block, even.plus(1), guard).re }
    })
}

/// The two samples in a point of z.
pub(super) fn unpaired(block: &mut Block, point: Point) -> [Point; 2] {
    let even = point.position.times(&mut block.code, 2);
    [Point { position: even, ..point }, Point { position: even.plus(1), value: point.value.swap(), ..point }]
}

/// X, scaled. With E = Z[k] + conj Z[M - k] and O = -i w(N, k) (Z[k] - conj Z[M - k]):
/// X[k] = (E + O) / 2 and X[M - k] = conj(E - O) / 2.
pub(super) fn post_process(block: &mut Block, spectrum: Vec<Point>) -> Vec<Point> {
    let (line, order) = (block.pass.line, block.pass.order(Side::Destination));
    let half = line.points();
    let pairs = block.deal(order, half.div_ceil(2));
    // Read ahead of the barrier, which hides the latency.
    twiddles::at(block, line.length, 1, 0, pairs[0].item);
    let stash = Stash::new(block, spectrum, block.pass.inner_orders().1, order);

    let one_half = block.code.float(0.5);
    let scale = block.code.multiply(block.scale, one_half);
    let mut bins = Vec::new();
    for Share { item: k, guard } in pairs {
        let factor = twiddles::at(block, line.length, 1, 0, k);
        let code = &mut block.code;
        let mirror = k.mirror(code, half);
        let partner = match k.is(code, 0) {
            Flag::Never => mirror,
            // Z has period M, so Z[M] is Z[0].
            is_zero => {
                let end = code.int(half);
                let mirror = code.difference(end, k.base);
                Index::of(code.select_int(is_zero, k.base, mirror))
            }
        };
        let low = stash.read(code, k, Flag::Always);
        let high = stash.read(code, partner, Flag::Always).conjugate(code);
        let factor = factor.rotate(code, 4, 1);
        let even = low.add(code, high).scale(code, scale);
        let odd = low.subtract(code, high).multiply(code, factor);
        bins.push(Point { position: k, value: odd.scale_add(code, scale, even), guard });
        let (even, odd) = (even.conjugate(code), Complex { re: code.negate(odd.re), im: odd.im });
        bins.push(Point { position: mirror, value: odd.scale_add(code, scale, even), guard });
    }
    if let Some(Share { item: position, guard }) = middle(block, order) {
        let code = &mut block.code;
        let value = stash.read(code, position, Flag::Always).conjugate(code).scale(code, block.scale);
        bins.push(Point { position, value, guard });
    }
    bins
}

/// Z. With E = X[k] + conj X[M - k] and O = i w(N, -k) (X[k] - conj X[M - k]): Z[k] = E + O and
/// Z[M - k] = conj(E - O). The imaginary parts of X[0] and X[M] are ignored.
pub(super) fn pre_process(block: &mut Block, bins: &Source) -> Source {
    let (line, order) = (block.pass.line, block.pass.order(Side::Source));
    let half = line.points();
    let mut pairs = Vec::new();
    for share in block.deal(order, half.div_ceil(2)) {
        let mirror = share.item.mirror(&mut block.code, half);
        pairs.push((share, mirror, [share.item, mirror].map(|k| bins(block, k, Flag::Always))));
    }
    let mut spectrum = Vec::new();
    if let Some(Share { item: position, guard }) = middle(block, order) {
        let bin = bins(block, position, Flag::Always).conjugate(&mut block.code);
        spectrum.push(Point { position, value: bin.add(&mut block.code, bin), guard });
    }
    for (Share { item: k, guard }, mirror, pair) in pairs {
        // i conj(w) is w with its parts swapped.
        let factor = twiddles::at(block, line.length, 1, 0, k).swap();
        let code = &mut block.code;
        let is_zero = k.is(code, 0);
        let (low, high) = (pair[0].real_if(code, is_zero), pair[1].real_if(code, is_zero).conjugate(code));
        let (even, odd) = (low.add(code, high), low.subtract(code, high).multiply(code, factor));
        spectrum.push(Point { position: k, value: even.add(code, odd), guard });
        let value = Complex { re: code.subtract(even.re, odd.re), im: code.subtract(odd.im, even.im) };
        spectrum.push(Point { position: mirror, value, guard: k.from(code, 1, guard) });
    }
    let stash = Stash::new(block, spectrum, order, block.pass.inner_orders().0);
    Box::new(move |block, k, guard| stash.read(&mut block.code, k, guard))
}

/// With M even, point M / 2 is its own partner, and both formulas come down to a conjugate.
fn middle(block: &mut Block, order: Order) -> Option<Share> {
    let half = block.pass.line.points();
    half.is_multiple_of(2).then(|| {
        let share = block.deal(order, 1)[0];
        Share { item: share.item.plus(half / 2), ..share }
    })
}

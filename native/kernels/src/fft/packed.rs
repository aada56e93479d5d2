//! A real row of even length N runs as M = N / 2 complex points, z[n] = x[2n] + i x[2n + 1]. These steps go
//! between its bins X and the spectrum Z of z, through shared memory, a pair (k, M - k) at a time.
//!
//! Two rows are never packed into one transform, since a NaN would cross from one to the other.

use super::block::Block;
use super::complex::Complex;
use super::index::{Index, Row, Share};
use super::store::{self, Point};

/// The store step. With E = Z[k] + conj Z[M - k] and O = -i w(N, k) (Z[k] - conj Z[M - k]):
/// X[k] = (E + O) / 2 and X[M - k] = conj(E - O) / 2.
pub(super) fn untangle(block: &mut Block, points: &[Point]) {
    let transform = block.recipe.transform;
    let half = transform.points();
    let shared = block.claim_shared(block.recipe.packed_stride());
    for point in points {
        let place = shared.at(&mut block.code, point.position);
        point.value.store(&mut block.code, place, point.guard);
    }
    let factors = block.table.for_lanes(&block.code, transform.length, block.recipe.lanes);
    let pairs = block.deal(half.div_ceil(2));
    // Read ahead of the barrier, which hides the latency.
    factors.at(&mut block.code, pairs[0].item);
    block.publish_shared();

    let bins = block.complex_row(block.output);
    let code = &mut block.code;
    let one_half = code.float(0.5);
    let scale = code.multiply(block.scale, one_half);
    for Share { item: k, guard } in pairs {
        let high_place = match k.is_zero(code) {
            // Z has period M, so Z[M] is Z[0].
            Some(is_zero) => {
                let end = code.int(half);
                let mirror = code.difference(end, k.base);
                let base = code.select_int(is_zero, k.base, mirror);
                shared.at(code, Index { base, offset: 0 })
            }
            None => shared.mirrored(code, half, k),
        };
        let low_place = shared.at(code, k);
        let (low, high) = (Complex::load(code, low_place), Complex::load(code, high_place).conjugate(code));
        let factor = factors.at(code, k).rotate(code, 4, 1);
        let even = low.add(code, high).scale(code, scale);
        let odd = low.subtract(code, high).multiply(code, factor);

        let guard = code.both(guard, block.has_row);
        let (low_place, high_place) = (bins.at(code, k), bins.mirrored(code, half, k));
        odd.scale_add(code, scale, even).store(code, low_place, guard);
        let (even, odd) = (even.conjugate(code), Complex { re: code.negate(odd.re), im: odd.im });
        odd.scale_add(code, scale, even).store(code, high_place, guard);
    }
    if let Some(middle) = conjugate_of_middle(block, shared) {
        store::whole(block, &middle);
    }
}

/// The load step, which leaves Z in shared memory. With E = X[k] + conj X[M - k] and
/// O = i w(N, -k) (X[k] - conj X[M - k]): Z[k] = E + O and Z[M - k] = conj(E - O).
/// The imaginary parts of X[0] and X[M] are ignored.
pub(super) fn tangle(block: &mut Block) -> Row {
    let transform = block.recipe.transform;
    let half = transform.points();
    let bins = block.complex_row(block.input);
    let factors = block.table.for_lanes(&block.code, transform.length, block.recipe.lanes);
    let shared = block.claim_shared(block.recipe.packed_stride());
    let pairs = block.deal(half.div_ceil(2));
    let middle = conjugate_of_middle(block, bins);

    let code = &mut block.code;
    let read = |&Share { item: k, .. }: &Share| {
        [bins.at(code, k), bins.mirrored(code, half, k)].map(|place| Complex::load(code, place))
    };
    let values: Vec<_> = pairs.iter().map(read).collect();
    for (Share { item: k, guard }, mut pair) in pairs.into_iter().zip(values) {
        let mut high_guard = guard;
        if let Some(is_zero) = k.is_zero(code) {
            pair = pair.map(|bin| bin.real_if(code, is_zero));
            let zero = code.int(0);
            let has_partner = code.less(zero, k.base);
            high_guard = code.both(guard, Some(has_partner));
        }
        let (low, high) = (pair[0], pair[1].conjugate(code));
        // i conj(w) is w with its parts swapped.
        let factor = factors.at(code, k).swap();
        let (even, odd) = (low.add(code, high), low.subtract(code, high).multiply(code, factor));
        let (low_place, high_place) = (shared.at(code, k), shared.mirrored(code, half, k));
        even.add(code, odd).store(code, low_place, guard);
        let mirrored = Complex { re: code.subtract(even.re, odd.re), im: code.subtract(odd.im, even.im) };
        mirrored.store(code, high_place, high_guard);
    }
    if let Some(Point { position, value, guard }) = middle {
        let place = shared.at(code, position);
        value.add(code, value).store(code, place, guard);
    }
    block.publish_shared();
    shared
}

/// With M even, point M / 2 is its own partner, and both formulas come down to a conjugate.
fn conjugate_of_middle(block: &mut Block, row: Row) -> Option<Point> {
    let half = block.recipe.transform.points();
    half.is_multiple_of(2).then(|| {
        let Share { item, guard } = block.deal(1)[0];
        let position = item.plus(half / 2);
        let place = row.at(&mut block.code, position);
        Point { position, value: Complex::load(&mut block.code, place).conjugate(&mut block.code), guard }
    })
}

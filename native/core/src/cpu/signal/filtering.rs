//! A transform, the gains, and a transform back, for whole channels or for the blocks of overlap-save.

use std::slice::from_raw_parts;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;

use super::{Run, batch};
use crate::Result;
use crate::cpu::Number;
use crate::signal::{Filtering, Tile};

pub(super) fn run<T: Number>(run: &Run, filtering: &Filtering) -> Result<()> {
    let (bytes, kept_bytes) = (filtering.forward.item_bytes(), filtering.inverse.item_bytes().1);
    let (most, threads) = (batch(bytes.0 + bytes.1), run.threads(bytes.0 + bytes.1));
    // The lines of a few images are shared out, and anything else is shared out whole.
    let is_few = filtering.forward.axes.len() > 1 && run.call.items < threads;
    let (outer, inner) = if is_few { (1, threads) } else { (threads, 1) };
    let room = |bytes| if filtering.is_blocked { most * bytes } else { 0 };
    run.each_tile(most, outer, |tile| {
        run.with_rooms([room(bytes.0), most * bytes.1, room(kept_bytes)], |[rows, spectra, kept]| {
            let spectra: &mut [Complex<T>] = cast_slice_mut(&mut spectra[..tile.size() * bytes.1]);
            let rows = if filtering.is_blocked {
                run.gather::<T>(0, tile, cast_slice_mut(rows));
                &rows[..tile.size() * bytes.0]
            } else {
                // SAFETY: the input holds the tile's channels, and nothing writes it.
                unsafe {
                    from_raw_parts(run.data.inputs[0].add(tile.channel * bytes.0), tile.channels * bytes.0)
                }
            };
            run.transform(&filtering.forward, rows, spectra, 1.0, inner)?;
            let gains: &[Complex<T>] = cast_slice(run.constants);
            for bins in spectra.chunks_exact_mut(gains.len()) {
                bins.iter_mut().zip(gains).for_each(|(bin, gain)| *bin = *bin * gain);
            }
            if !filtering.is_blocked {
                // SAFETY: each tile is given out once.
                return run.transform(
                    &filtering.inverse,
                    spectra,
                    unsafe { run.results::<u8>(tile) },
                    1.0,
                    inner,
                );
            }
            let kept = &mut kept[..tile.size() * kept_bytes];
            run.transform(&filtering.inverse, spectra, kept, 1.0, inner)?;
            for (channel, kept) in (tile.channel..).zip(kept.chunks_exact(tile.frames * kept_bytes)) {
                // SAFETY: as above.
                let results = unsafe { run.results::<u8>(Tile { channel, channels: 1, ..tile }) };
                results.copy_from_slice(&kept[..results.len()]);
            }
            Ok(())
        })
    })
}

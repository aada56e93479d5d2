//! Lays a filter's taps out as the input of the transform that gives its spectrum.

use bytemuck::{cast_slice_mut, pod_read_unaligned};
use warpfft_kernels::Precision;

use crate::Result;
use crate::backend::cpu::{HostMemory, Number};

/// One axis of a filter, and of its transform.
pub(crate) struct FilterAxis {
    pub taps: usize,
    /// The length of the transform.
    pub length: usize,
    /// The tap that goes to position 0.
    pub origin: usize,
}

/// Returns zeros in the shape of the transform, with each tap added at its circular distance from the origin of each
/// axis. `taps` are the bytes of a real or complex filter, which a correlation reverses and conjugates.
pub(crate) fn place_taps(
    precision: Precision,
    taps: &[u8],
    axes: &[FilterAxis],
    is_correlation: bool,
) -> Result<HostMemory> {
    let tap_bytes = taps.len() / axes.iter().map(|axis| axis.taps).product::<usize>();
    let mut placed = HostMemory::new(tap_bytes * axes.iter().map(|axis| axis.length).product::<usize>())?;
    match precision {
        Precision::Single => {
            add_taps::<f32>(taps, tap_bytes, axes, is_correlation, cast_slice_mut(placed.bytes()))
        }
        Precision::Double => {
            add_taps::<f64>(taps, tap_bytes, axes, is_correlation, cast_slice_mut(placed.bytes()))
        }
    }
    Ok(placed)
}

fn add_taps<T: Number>(
    taps: &[u8],
    tap_bytes: usize,
    axes: &[FilterAxis],
    is_correlation: bool,
    sums: &mut [T],
) {
    for (index, tap) in taps.chunks_exact(tap_bytes).enumerate() {
        let mut rest = index;
        let mut position = 0;
        let mut stride = tap_bytes / size_of::<T>();
        for &FilterAxis { taps: count, length, origin } in axes.iter().rev() {
            let lag = if is_correlation { count - 1 - rest % count } else { rest % count };
            position += (lag + length - origin % length) % length * stride;
            rest /= count;
            stride *= length;
        }
        for (part, (sum, bytes)) in
            sums[position..].iter_mut().zip(tap.chunks_exact(size_of::<T>())).enumerate()
        {
            let value: T = pod_read_unaligned(bytes);
            let is_conjugated = is_correlation && part == 1;
            *sum = if is_conjugated { *sum - value } else { *sum + value };
        }
    }
}

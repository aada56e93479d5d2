//! A transform as a C caller describes it. Choices cross as integers, since a Rust enum must never hold a
//! stray value.

use interoptopus::ffi_type;

use warpfft_core::{
    AxisChoice, Device, Direction, Domain, Effort, Engine, Error, Family, MAX_RANK, Norm, Precision, Result,
    Settings, Shape, Short, TrigKind, Variant,
};

use crate::devices::requested;
use crate::pointers::null_argument;

const MAX_DEVICES: usize = 64;

/// Where the samples or the bins of a batch lie, counted in values. All zeros: row-major with no gaps.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Layout {
    /// Before the first value.
    pub offset: u64,
    /// From one item to the next, or 0.
    pub distance: u64,
    /// One for each dimension, or null.
    pub strides: *const u64,
}

/// A batch of transforms. Its arrays are read during the call only.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Request {
    /// The counts of an item's samples.
    pub dimensions: *const u64,
    /// The dimensions that are transformed; a negative one counts from the end. Null: the last ones.
    pub axes: *const i64,
    /// For each axis, the length that the samples are padded or cut to. Null: as they are.
    pub lengths: *const u64,
    /// For each axis, the count of bins in memory. Null: as many as the transform has.
    pub bin_counts: *const u64,
    /// Where the samples lie.
    pub samples: Layout,
    /// Where the bins lie.
    pub bins: Layout,
    /// The most items in one call. 0: any count, or one if there is a layout.
    pub batch: u64,
    /// The most bytes of staging and scratch on a GPU for a call on host memory. 0: what is free.
    pub memory_budget: u64,
    /// Each a GPU's number or WARPFFT_DEVICE_CPU. Several share a call's items. None, or WARPFFT_DEVICE_AUTO alone,
    /// leaves the choice to the library.
    pub devices: *const i32,
    /// The count of devices.
    pub device_count: u32,
    /// The most threads that work on a call. 0: one for each processor.
    pub threads: u32,
    /// The calls that the choice of a device may count on. 0: many for a plan, one for warpfft_transform.
    pub expected_calls: u32,
    /// The count of dimensions.
    pub rank: u32,
    /// The count of axes.
    pub axis_count: u32,
    /// 0: complex samples; 1: real samples; 2: DCT; 3: DST.
    pub family: u32,
    /// The type of a DCT or DST, less one.
    pub variant: u32,
    /// 0: single; 1: double.
    pub precision: u32,
    /// 0: backward; 1: ortho; 2: forward.
    pub norm: u32,
    /// 0: built in; 1: cuFFT.
    pub engine: u32,
    /// 0: estimate; 1: measure.
    pub effort: u32,
    /// 0: forward; 1: inverse. A plan prepares this direction at once and the other on its first use.
    pub direction: u32,
}

impl Request {
    /// # Safety
    /// Each array is null or holds as many values as the request says.
    pub unsafe fn read(&self) -> Result<(warpfft_core::Request, Direction)> {
        let variant =
            choose("variant", self.variant, &[Variant::One, Variant::Two, Variant::Three, Variant::Four])?;
        let families = [
            Family::Fourier(Domain::Complex),
            Family::Fourier(Domain::Real),
            Family::Trigonometric(TrigKind::Cosine, variant),
            Family::Trigonometric(TrigKind::Sine, variant),
        ];
        let request = warpfft_core::Request {
            family: choose("family", self.family, &families)?,
            precision: choose("precision", self.precision, &[Precision::Single, Precision::Double])?,
            // SAFETY: passed on from the caller.
            shape: unsafe { self.shape() }?,
            batch: unless_zero(self.batch),
            norm: choose("norm", self.norm, &[Norm::Backward, Norm::Ortho, Norm::Forward])?,
            // SAFETY: likewise.
            devices: unsafe { self.devices() }?,
            threads: unless_zero(self.threads.into()),
            expected_calls: unless_zero(self.expected_calls.into()),
            memory_budget: unless_zero(self.memory_budget),
            engine: choose("engine", self.engine, &[Engine::BuiltIn, Engine::CuFft])?,
            effort: choose("effort", self.effort, &[Effort::Estimate, Effort::Measure])?,
        };
        Ok((request, direction_of(self.direction)?))
    }

    unsafe fn devices(&self) -> Result<Short<Device>> {
        let count = self.device_count as usize;
        if count > MAX_DEVICES {
            return Err(Error::InvalidArgument(format!(
                "A request has at most {MAX_DEVICES} devices, but this has {count}."
            )));
        }
        // SAFETY: passed on from the caller.
        let listed = unsafe { array(self.devices, count, |number| number) };
        let mut devices = Short::new();
        for number in listed.or_else(|| (count == 0).then(Short::new)).ok_or_else(null_argument)? {
            match requested(number)? {
                None if count > 1 => {
                    return Err(Error::InvalidArgument("Auto cannot be one of several devices.".to_owned()));
                }
                device => devices.extend(device),
            }
        }
        Ok(devices)
    }

    unsafe fn shape(&self) -> Result<Shape> {
        let (rank, count) = (self.rank as usize, self.axis_count as usize);
        if rank.max(count) > MAX_RANK {
            return Err(Error::InvalidArgument(format!(
                "A shape has at most {MAX_RANK} dimensions and axes, but this has {rank} and {count}."
            )));
        }
        // SAFETY: passed on from the caller.
        let sizes = |start: *const u64, count| unsafe { array(start, count, |size| size as usize) };
        // SAFETY: passed on from the caller.
        let indices = unsafe { array(self.axes, count, |index| index as isize) };
        let (lengths, bin_counts) = (sizes(self.lengths, count), sizes(self.bin_counts, count));
        let axis = |at: usize| AxisChoice {
            index: indices.as_ref().map_or(at.cast_signed() - count.cast_signed(), |indices| indices[at]),
            length: lengths.as_ref().map(|lengths| lengths[at]),
            bin_count: bin_counts.as_ref().map(|counts| counts[at]),
        };
        let layout = |given: Layout| warpfft_core::Layout {
            offset: given.offset as usize,
            strides: sizes(given.strides, rank),
            distance: unless_zero(given.distance),
        };
        Ok(Shape {
            dimensions: sizes(self.dimensions, rank).ok_or_else(null_argument)?,
            axes: (0..count).map(axis).collect(),
            samples: layout(self.samples),
            bins: layout(self.bins),
        })
    }
}

pub fn choose<T: Copy>(name: &str, value: u32, choices: &[T]) -> Result<T> {
    let refusal =
        || Error::InvalidArgument(format!("The {name} must be below {}, but is {value}.", choices.len()));
    choices.get(value as usize).copied().ok_or_else(refusal)
}

pub fn direction_of(value: u32) -> Result<Direction> {
    choose("direction", value, &[Direction::Forward, Direction::Inverse])
}

/// What the plans for signals, wavelets and systems share.
pub fn settings(
    device: i32,
    memory_budget: u64,
    [threads, expected_calls, is_cached]: [u32; 3],
) -> Result<Settings> {
    Ok(Settings {
        device: requested(device)?,
        threads: unless_zero(threads.into()),
        memory_budget: unless_zero(memory_budget),
        expected_calls: unless_zero(expected_calls.into()),
        is_cached: choose("caching", is_cached, &[false, true])?,
    })
}

pub fn unless_zero(count: u64) -> Option<usize> {
    (count != 0).then_some(count as usize)
}

unsafe fn array<T: Copy, U>(start: *const T, count: usize, convert: impl Fn(T) -> U) -> Option<Short<U>> {
    // SAFETY: unless null, `start` holds `count` values.
    let value = |at| convert(unsafe { start.add(at).read_unaligned() });
    (!start.is_null()).then(|| (0..count).map(value).collect())
}

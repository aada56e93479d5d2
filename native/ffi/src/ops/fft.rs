//! FFTs, DCTs and DSTs. Their one-call form has exports of its own, so that a short transform needs no handle.

use std::ffi::c_void;
use std::sync::Arc;

use interoptopus::{ffi_constant, ffi_function, ffi_type};
use warpfft_core::ops::Domain;
use warpfft_core::ops::fft::{
    self, AxisChoice, Effort, Engine, Family, Norm, Shape, ShortList, TrigKind, Variant,
};
use warpfft_core::plan::{Call, Plan};
use warpfft_core::{Error, Result};

use super::{NativeDomain, NativePrecision};
use crate::choice::{Choice, native_enum};
use crate::options::{NativeOptions, unless_zero};
use crate::plans::{NativeAction, PlanCall};
use crate::pointers::{borrow, into_handle, slice, write_result};
use crate::status::{Status, guard};

/// The most dimensions of a shape.
#[ffi_constant]
pub const WARPFFT_MAX_RANK: i32 = 32;

const _: () = assert!(WARPFFT_MAX_RANK as usize == fft::MAX_RANK);

native_enum! {
    /// The kind of transform: a DFT of complex or real samples, a DCT or a DST.
    NativeFamily("", "family") -> fn(Variant) -> Family {
        Complex => |_| Family::Fourier(Domain::Complex),
        Real => |_| Family::Fourier(Domain::Real),
        Cosine => |variant| Family::Trigonometric(TrigKind::Cosine, variant),
        Sine => |variant| Family::Trigonometric(TrigKind::Sine, variant),
    }
}

native_enum! {
    /// The type of a DCT or DST.
    NativeVariant("type", "type") -> Variant {
        One => Variant::One,
        Two => Variant::Two,
        Three => Variant::Three,
        Four => Variant::Four,
    }
}

native_enum! {
    /// Which direction carries the factor 1 / N.
    NativeNorm("options", "norm") -> Norm {
        Backward => Norm::Backward,
        Ortho => Norm::Ortho,
        Forward => Norm::Forward,
    }
}

native_enum! {
    /// Whose kernels run on a GPU.
    NativeEngine("options", "engine") -> Engine {
        BuiltIn => Engine::BuiltIn,
        CuFft => Engine::CuFft,
    }
}

native_enum! {
    /// How the recipes of GPU kernels are chosen.
    NativeEffort("options", "effort") -> Effort {
        Estimate => Effort::Estimate,
        Measure => Effort::Measure,
    }
}

/// Where the samples or the bins of a batch are, counted in elements. All zeros stand for row-major with no gaps.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct StridedLayout {
    /// The position of the first element.
    pub offset: u64,
    /// The distance from one item to the next, or 0.
    pub distance: u64,
    /// One stride for each dimension, or null.
    pub strides: *const u64,
}

/// A batch of transforms.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FftRequest {
    pub options: NativeOptions,
    /// The dimensions of an item's samples.
    pub dimensions: *const u64,
    /// The dimensions that are transformed. A negative one counts from the end. Null stands for the last ones.
    pub axes: *const i64,
    /// For each axis, the length that the samples are padded or cut to. Null leaves them as they are.
    pub lengths: *const u64,
    /// For each axis, the count of bins in memory. Null stands for as many as the transform has.
    pub bin_counts: *const u64,
    /// Where the samples are.
    pub samples: StridedLayout,
    /// Where the bins are.
    pub bins: StridedLayout,
    /// The most items in one call. 0 stands for any count, or for one item if there is a layout.
    pub batch: u64,
    /// The count of dimensions.
    pub rank: u32,
    /// The count of axes.
    pub axis_count: u32,
    pub family: Choice<NativeFamily>,
    pub variant: Choice<NativeVariant>,
    pub precision: Choice<NativePrecision>,
    pub norm: Choice<NativeNorm>,
    pub engine: Choice<NativeEngine>,
    pub effort: Choice<NativeEffort>,
}

impl FftRequest {
    /// # Safety
    /// `request` is null or valid, and each of its arrays is null or as long as it says.
    unsafe fn plan(request: *const Self) -> Result<Arc<Plan>> {
        // SAFETY: passed on from the caller.
        unsafe {
            let native = borrow::<Self>(request.cast())?;
            let request = fft::FftRequest {
                family: native.family.get()?(native.variant.get()?),
                precision: native.precision.get()?,
                shape: native.shape()?,
                batch: unless_zero(native.batch),
                norm: native.norm.get()?,
                engine: native.engine.get()?,
                effort: native.effort.get()?,
            };
            fft::plan(request, native.options.read()?)
        }
    }

    /// # Safety
    /// As for [`Self::plan`].
    unsafe fn shape(&self) -> Result<Shape> {
        let rank = self.rank as usize;
        let axis_count = self.axis_count as usize;
        if rank.max(axis_count) > fft::MAX_RANK {
            let message = format!(
                "A shape has at most {WARPFFT_MAX_RANK} dimensions and axes, but this has {rank} and {axis_count}."
            );
            return Err(Error::argument("shape", message));
        }
        // SAFETY: passed on from the caller. The library is built for 64-bit targets only.
        unsafe {
            let sizes = |start: *const u64, count| {
                (!start.is_null()).then(|| slice(start.cast::<usize>(), count)).transpose()
            };
            let indices =
                (!self.axes.is_null()).then(|| slice(self.axes.cast::<isize>(), axis_count)).transpose()?;
            let lengths = sizes(self.lengths, axis_count)?;
            let bin_counts = sizes(self.bin_counts, axis_count)?;
            let axis = |axis: usize| AxisChoice {
                index: indices.map_or(axis.cast_signed() - axis_count.cast_signed(), |indices| indices[axis]),
                length: lengths.map(|lengths| lengths[axis]),
                bin_count: bin_counts.map(|counts| counts[axis]),
            };
            let layout = |native: StridedLayout| {
                let strides = sizes(native.strides, rank)?.map(ShortList::from_slice);
                Ok(fft::StridedLayout {
                    offset: native.offset as usize,
                    strides,
                    distance: unless_zero(native.distance),
                })
            };
            Ok(Shape {
                dimensions: ShortList::from_slice(slice(self.dimensions.cast(), rank)?),
                axes: (0..axis_count).map(axis).collect(),
                samples: layout(self.samples)?,
                bins: layout(self.bins)?,
            })
        }
    }
}

/// Creates a plan with the actions Forward and Inverse.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_fft_create(request: *const FftRequest, plan: *mut *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(plan, || FftRequest::plan(request).map(into_handle)) }
}

/// Creates a plan whose usage is OneCall, runs one call on host memory, and frees the plan.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_fft_run(request: *const FftRequest, call: *const PlanCall) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe { borrow::<PlanCall>(call.cast())?.run_host(&*FftRequest::plan(request)?).map(drop) })
}

/// The length of the destination that warpfft_fft_run needs for an input.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_fft_destination_length(
    request: *const FftRequest,
    action: Choice<NativeAction>,
    input_length: u64,
    length: *mut u64,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(length, || {
            let call = Call { action: action.get()?, ..Call::default() };
            Ok(FftRequest::plan(request)?.destination_length(&call, input_length as usize)? as u64)
        })
    }
}

/// SciPy's next_fast_len.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_next_fast_length(
    target: u64,
    domain: Choice<NativeDomain>,
    length: *mut u64,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(length, || Ok(fft::next_fast_length(target as usize, domain.get()?)? as u64)) }
}

#[cfg(test)]
mod c_caller_tests {
    use std::ptr::{null, null_mut};

    use super::*;
    use crate::devices::WARPFFT_DEVICE_CPU;
    use crate::plans::{HostArray, warpfft_plan_free, warpfft_plan_run_host};
    use crate::status::last_error;

    const CONTIGUOUS: StridedLayout = StridedLayout { offset: 0, distance: 0, strides: null() };

    const OPTIONS: NativeOptions = NativeOptions {
        devices: &WARPFFT_DEVICE_CPU,
        memory_budget: 0,
        expected_items: 0,
        device_count: 1,
        max_threads: 0,
        expected_calls: 0,
        usage: Choice::from_index(crate::options::NativeUsage::OneCall as u32),
    };

    const REQUEST: FftRequest = FftRequest {
        options: OPTIONS,
        dimensions: &2,
        axes: null(),
        lengths: null(),
        bin_counts: null(),
        samples: CONTIGUOUS,
        bins: CONTIGUOUS,
        batch: 1,
        rank: 1,
        axis_count: 1,
        family: Choice::from_index(NativeFamily::Complex as u32),
        variant: Choice::from_index(0),
        precision: Choice::from_index(NativePrecision::Double as u32),
        norm: Choice::from_index(0),
        engine: Choice::from_index(0),
        effort: Choice::from_index(0),
    };

    fn transform_in_place(request: FftRequest, data: *mut f64) -> Status {
        let arrays = [HostArray { start: data.cast(), length: 2 }; 2];
        // SAFETY: a call of all zeros is valid, and each test's pointer is null, misaligned or holds one row.
        unsafe {
            warpfft_fft_run(
                &request,
                &PlanCall { arrays: arrays.as_ptr().cast(), array_count: 2, ..std::mem::zeroed() },
            )
        }
    }

    #[test]
    fn a_c_caller_gets_a_transform() {
        let mut data = [3.0, 0.0, 1.0, 2.0];
        assert_eq!(transform_in_place(REQUEST, data.as_mut_ptr()), Status::Ok);
        assert_eq!(data, [4.0, 2.0, 2.0, -2.0]);
    }

    #[test]
    fn what_csharp_never_sends_is_refused() {
        let mut data = [0.0; 5];
        let data = data.as_mut_ptr();
        let with_options = |options| FftRequest { options, ..REQUEST };
        for (request, data, cause) in [
            (REQUEST, null_mut(), "null"),
            (REQUEST, data.wrapping_byte_add(1), "aligned"),
            (FftRequest { dimensions: null(), ..REQUEST }, data, "null"),
            (FftRequest { dimensions: &0, ..REQUEST }, data, "at least 1"),
            (FftRequest { rank: u32::MAX, ..REQUEST }, data, "at most 32 dimensions"),
            (FftRequest { batch: u64::MAX, ..REQUEST }, data, "batch"),
            (FftRequest { precision: Choice::from_index(2), ..REQUEST }, data, "precision"),
            (with_options(NativeOptions { devices: &-3, ..OPTIONS }), data, "not a device"),
            (with_options(NativeOptions { devices: null(), ..OPTIONS }), data, "null"),
            (with_options(NativeOptions { device_count: u32::MAX, ..OPTIONS }), data, "at most 64 devices"),
        ] {
            assert_eq!(transform_in_place(request, data), Status::InvalidArgument);
            assert!(last_error().message.contains(cause), "{}", last_error().message);
        }
        // SAFETY: null is allowed everywhere.
        unsafe {
            assert_eq!(warpfft_fft_create(&REQUEST, null_mut()), Status::InvalidArgument);
            assert_eq!(warpfft_plan_run_host(null(), null(), &mut 0), Status::InvalidArgument);
            assert_eq!(warpfft_plan_free(null_mut()), Status::Ok);
        }
    }
}

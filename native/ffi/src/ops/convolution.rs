//! The convolution and the correlation of arrays.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::ops::convolution::{self, Shape};

use super::NativeSwitch;
use super::pipeline::{NativeElement, NativePadMode};
use super::signal::NativeConvolutionMode;
use crate::choice::Choice;
use crate::options::NativeOptions;
use crate::pointers::{borrow, into_handle, slice, write_result};
use crate::status::Status;

/// A convolution of row-major arrays with one filter.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ConvolutionRequest {
    pub options: NativeOptions,
    /// The dimensions of an array, as `rank` 64-bit integers.
    pub shape: *const c_void,
    /// The dimensions of the filter, as `filter_rank` 64-bit integers.
    pub filter_shape: *const c_void,
    /// The filter's taps in row-major order.
    pub filter: *const c_void,
    /// The count of taps.
    pub filter_length: u64,
    /// The count of elements from one of the input's rows to the next.
    pub row_stride: u64,
    pub rank: u32,
    pub filter_rank: u32,
    /// The type of the input's elements.
    pub sample: Choice<NativeElement>,
    /// The type of the taps and of the results.
    pub tap: Choice<NativeElement>,
    pub mode: Choice<NativeConvolutionMode>,
    pub edge: Choice<NativePadMode>,
    pub is_correlation: Choice<NativeSwitch>,
}

/// Creates a plan whose one action is Forward, and whose dimensions are those of a result.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_convolution_create(
    request: *const ConvolutionRequest,
    plan: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(plan, || {
            let native = borrow::<ConvolutionRequest>(request.cast())?;
            let request = convolution::ConvolutionRequest {
                sample: native.sample.get()?,
                tap: native.tap.get()?,
                shape: Shape::from_slice(slice(native.shape.cast(), native.rank as usize)?),
                row_stride: native.row_stride as usize,
                filter: Shape::from_slice(slice(native.filter_shape.cast(), native.filter_rank as usize)?),
                mode: native.mode.get()?,
                edge: native.edge.get()?,
                is_correlation: native.is_correlation.get()?,
            };
            let bytes = (native.filter_length as usize).saturating_mul(request.tap.bytes());
            convolution::plan(&request, slice(native.filter.cast(), bytes)?, native.options.read()?)
                .map(into_handle)
        })
    }
}

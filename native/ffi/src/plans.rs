//! The exports that serve a plan of any kind, once one of the exports in [`crate::ops`] has created it.

use std::ffi::c_void;
use std::sync::Arc;

use interoptopus::{ffi_constant, ffi_function, ffi_type};
use smallvec::SmallVec;
use warpfft_core::device::Buffer;
use warpfft_core::ops::wavelet::{Rule, Shrinkage};
use warpfft_core::ops::{self, solve, wavelet};
use warpfft_core::plan::{self, Arguments, Array, Call, Constants, Excerpt, Plan, SampleFormat};
use warpfft_core::{Error, Result};

use crate::choice::{Choice, native_enum};
use crate::devices::device_id;
use crate::ops::{NativeChannelOrder, NativeSwitch};
use crate::options::unless_zero;
use crate::pointers::{borrow, free, optional, out, slice, slice_mut, write_result};
use crate::status::{Status, guard};
use crate::text::Text;

/// The most dimensions that warpfft_plan_info writes.
#[ffi_constant]
pub const WARPFFT_MAX_DIMENSIONS: i32 = 66;

native_enum! {
    /// Which of a plan's operations a call runs. The arrays of a call are an input and a destination, except that a
    /// cross spectrum and a coherence take x, y and a destination, a transfer function takes responses, a reference,
    /// a destination and coherences, and Solve takes matrices, right-hand sides, a destination, statuses and,
    /// optionally, reciprocal condition numbers. SolveAugmented takes the same without right-hand sides. A plan for
    /// signals has only Forward, and so has a pipeline, whose arrays are its inputs and then its outputs.
    NativeAction("", "action") -> usize {
        Forward => ops::FORWARD,
        Inverse => ops::INVERSE,
        Threshold => wavelet::THRESHOLD,
        Denoise => wavelet::DENOISE,
        Solve => solve::SOLVE,
        SolveAugmented => solve::SOLVE_AUGMENTED,
    }
}

native_enum! {
    /// How the threshold of wavelet coefficients is found.
    NativeThresholdRule("thresholding", "threshold's rule") -> fn(f64) -> Rule {
        Bayes => |_| Rule::Bayes,
        Universal => |_| Rule::Universal,
        Fixed => Rule::Fixed,
    }
}

native_enum! {
    /// Whether wavelet coefficients above the threshold shrink by it, or stay as they are.
    NativeThresholdMode("mode", "threshold's mode") -> bool {
        Soft => false,
        Hard => true,
    }
}

native_enum! {
    /// Whether a call's input is a whole signal, or the latest samples of a stream that continues or ends there.
    NativeSignalPart("", "part of the signal") -> Option<bool> {
        Whole => None,
        Continuing => Some(false),
        Last => Some(true),
    }
}

/// An array in host memory.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct HostArray {
    /// The first element.
    pub start: *mut c_void,
    /// The count of elements.
    pub length: u64,
}

/// Memory through which another thread follows and cancels a call, since native code never calls back. It starts as
/// zeros, and both sides read and write its fields atomically while the call runs.
#[ffi_type]
#[repr(C)]
pub struct ProgressState {
    /// The caller sets this to 1 to cancel the call.
    pub cancelled: u64,
    /// The share of the work that is done, from 0 to about 1.
    pub progress: f64,
}

/// One call of a plan. A field that the action has no use for is 0.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlanCall {
    /// The action's arrays: each a HostArray for a call on host memory, or the handle of a buffer.
    pub arrays: *const c_void,
    /// Null, or the ProgressState of a call on host memory.
    pub progress: *const c_void,
    /// Null, or the handle of a pipeline's constants.
    pub constants: *const c_void,
    /// The count of items to run. With 0, it is inferred from the input's length or the plan's batch.
    pub items: u64,
    /// The samples in a channel of an estimate from frames, an inverse STFT, mel features or polyphase resampling.
    /// With 0, the plan's own length applies. A OneCall plan must always be told, since channels of all lengths share
    /// it.
    pub signal_length: u64,
    /// In a stream of mel features or of resampling, the position of the input's first sample.
    pub first_sample: u64,
    /// In such a stream, the index of the first frame or output sample to compute.
    pub first_frame: u64,
    /// The threshold of the rule Fixed.
    pub threshold: f64,
    /// The count of arrays.
    pub array_count: u32,
    /// The operation to run.
    pub action: Choice<NativeAction>,
    /// How the threshold of wavelet coefficients is found.
    pub threshold_rule: Choice<NativeThresholdRule>,
    /// How that threshold is applied.
    pub threshold_mode: Choice<NativeThresholdMode>,
    /// Whether the call is one of such a stream.
    pub signal_part: Choice<NativeSignalPart>,
    /// The layout of the arrays that are signals.
    pub channel_order: Choice<NativeChannelOrder>,
    /// Whether the inputs are 16-bit samples.
    pub is_int16: Choice<NativeSwitch>,
}

/// The sizes of a plan's first action.
#[ffi_type]
#[repr(C)]
pub struct PlanInfo {
    /// The elements in the input of one item.
    pub input_length: u64,
    /// The elements in the destination of one item.
    pub output_length: u64,
    /// The count of dimensions that were written.
    pub dimension_count: u64,
    /// The bytes of code, tables and scratch that the plan keeps alive.
    pub held_bytes: u64,
}

impl PlanCall {
    /// # Safety
    /// The crate's rules hold for the constants.
    #[inline(always)]
    unsafe fn read(&self) -> Result<Call> {
        let shrinkage = Shrinkage {
            rule: self.threshold_rule.get()?(self.threshold),
            is_hard: self.threshold_mode.get()?,
        };
        // SAFETY: passed on from the caller.
        let constants = unsafe { optional::<Constants>(self.constants) }.map(Constants::values);
        let excerpt = |is_last| Excerpt {
            first_sample: self.first_sample as usize,
            first_frame: self.first_frame as usize,
            is_last,
        };
        let arguments = Arguments {
            signal_length: unless_zero(self.signal_length),
            excerpt: self.signal_part.get()?.map(excerpt),
            sample_format: SampleFormat {
                is_int16: self.is_int16.get()?,
                is_interleaved: self.channel_order.get()?,
            },
            shrinkage: Some(shrinkage),
            constants,
        };
        Ok(Call { action: self.action.get()?, items: unless_zero(self.items), arguments })
    }

    /// Runs the call on host memory, and returns whether the plan may have grown.
    ///
    /// # Safety
    /// The crate's rules hold for the arrays, the constants and the progress.
    #[inline]
    pub unsafe fn run_host(&self, plan: &Plan) -> Result<bool> {
        const { assert!(size_of::<HostArray>() == size_of::<Array>()) };
        const { assert!(size_of::<ProgressState>() == size_of::<plan::ProgressState>()) };
        let progress = self.progress.cast::<plan::ProgressState>();
        if !progress.is_aligned() {
            return Err(Error::argument("", "A progress state must be aligned to 8 bytes."));
        }
        // SAFETY: the core's types have the same fields as ours, and the caller vouches for the memory.
        unsafe {
            let call = &self.read()?;
            let arrays = slice(self.arrays.cast::<Array>(), self.array_count as usize)?;
            if plan.run_single_item(call, arrays) {
                return Ok(false);
            }
            plan.run_host(call, arrays, progress.as_ref()).map(|()| true)
        }
    }
}

/// Gives the sizes of a plan for a call, whose arrays are ignored, and writes its dimensions. There must be room for
/// WARPFFT_MAX_DIMENSIONS 64-bit integers.
///
/// The dimensions of an FFT are those of its bins. Those of a signal operation are the rows and the columns of a
/// channel's result, and mel features have the count of clips before those. Those of a wavelet transform are the rows
/// and the columns of the signal, and then of a band at each level. A solve, a pipeline and a zoom FFT have none.
///
/// A stream's call has five: its frames, the values in a frame, the first sample that later calls need, the most
/// samples that they ever need, and how many samples have to follow a frame's position.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_info(
    plan: *const c_void,
    call: *const PlanCall,
    dimensions: *mut c_void,
    info: *mut PlanInfo,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(info, || {
            let plan = borrow::<Arc<Plan>>(plan)?;
            let shape = plan.item_sizes(&borrow::<PlanCall>(call.cast())?.read()?.arguments)?;
            let destination = slice_mut(dimensions.cast::<usize>(), WARPFFT_MAX_DIMENSIONS as usize)?;
            for (slot, &dimension) in destination[..shape.dimensions.len()].iter_mut().zip(&shape.dimensions)
            {
                slot.write(dimension);
            }
            Ok(PlanInfo {
                input_length: shape.input_length as u64,
                output_length: shape.output_length as u64,
                dimension_count: shape.dimensions.len() as u64,
                held_bytes: plan.held_bytes() as u64,
            })
        })
    }
}

/// Says where a plan's latest call on host memory ran or, before any call, where the plan was prepared. It also gives
/// the reason for that device, the name of the problem, and how it is computed.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_describe(
    plan: *const c_void,
    device: *mut i32,
    reason: *mut Text,
    name: *mut Text,
    recipe: *mut Text,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let device = out(device)?;
        let reason = out(reason)?;
        let name = out(name)?;
        let recipe = out(recipe)?;
        let description = borrow::<Arc<Plan>>(plan)?.describe();
        device.write(device_id(description.device));
        reason.write(Text::new(&description.reason));
        name.write(Text::new(&description.name));
        recipe.write(Text::new(&description.recipe));
        Ok(())
    })
}

/// The most scratch that a call on that many items needs on the plan's device.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_scratch_bytes(
    plan: *const c_void,
    items: u64,
    bytes: *mut u64,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(bytes, || Ok(borrow::<Arc<Plan>>(plan)?.scratch_bytes(items.max(1) as usize)? as u64))
    }
}

/// Runs a call on host memory, and waits for the results. It gives the bytes that the plan now keeps alive, or 0 if the
/// call cannot have changed them.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_run_host(
    plan: *const c_void,
    call: *const PlanCall,
    held_bytes: *mut u64,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(held_bytes, || {
            let plan = borrow::<Arc<Plan>>(plan)?;
            let may_have_grown = borrow::<PlanCall>(call.cast())?.run_host(plan)?;
            Ok(if may_have_grown { plan.held_bytes() as u64 } else { 0 })
        })
    }
}

/// Runs a call on buffers, and gives the bytes that the plan now keeps alive. On a GPU the work is queued on the
/// stream, or on the default stream if that is null.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_run_buffers(
    plan: *const c_void,
    call: *const PlanCall,
    stream: *const c_void,
    held_bytes: *mut u64,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(held_bytes, || {
            let plan = borrow::<Arc<Plan>>(plan)?;
            let call = borrow::<PlanCall>(call.cast())?;
            let mut buffers = SmallVec::<[&Buffer; 5]>::new();
            for &handle in slice(call.arrays.cast::<*const c_void>(), call.array_count as usize)? {
                buffers.push(borrow(handle)?);
            }
            plan.run_buffers(&call.read()?, &buffers, optional(stream))?;
            Ok(plan.held_bytes() as u64)
        })
    }
}

/// Frees a plan. Its memory on a GPU is freed after its queued work.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_plan_free(plan: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<Arc<Plan>>(plan) }
}

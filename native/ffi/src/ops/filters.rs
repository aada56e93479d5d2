//! The exports that design filters, and that run IIR filters. A section is six doubles: b0, b1, b2, a0, a1 and a2.

use std::ffi::c_void;

use interoptopus::{ffi_constant, ffi_function, ffi_type};
use warpfft_core::Result;
use warpfft_core::ops::filters::{self, Band, BandKind, Channels, Sample, Section, SectionState};

use super::NativeChannelOrder;
use crate::choice::{Choice, native_enum};
use crate::options::unless_zero;
use crate::pointers::{borrow, null_argument, slice, slice_mut, update_slice, write_result};
use crate::status::{Status, guard};

/// The most sections that warpfft_design_butterworth writes.
#[ffi_constant]
pub const WARPFFT_MAX_BUTTERWORTH_SECTIONS: i32 = 32;

native_enum! {
    /// Which side of its cutoffs a filter passes.
    NativeBandKind("band", "kind of band") -> BandKind {
        LowPass => BandKind::LowPass,
        HighPass => BandKind::HighPass,
        BandPass => BandKind::BandPass,
        BandStop => BandKind::BandStop,
    }
}

native_enum! {
    /// The type of an IIR filter's input. The output of 16-bit integers is in single precision.
    NativeSampleType("", "type of sample") -> unsafe fn(&IirCall) -> Result<()> {
        Int16 => IirCall::run::<i16>,
        Single => IirCall::run::<f32>,
        Double => IirCall::run::<f64>,
    }
}

/// The frequencies that a filter passes.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BandRequest {
    /// The only cutoff, or the lower of two.
    pub low: f64,
    /// The higher of two cutoffs.
    pub high: f64,
    /// The sample rate, in the unit of the cutoffs.
    pub sample_rate: f64,
    /// Which side of the cutoffs is passed.
    pub kind: Choice<NativeBandKind>,
}

/// One call of an IIR filter.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct IirCall {
    /// The sections, each with an a0 of 1.
    pub sections: *const c_void,
    /// Two doubles for each section of each channel, which the call updates. Null asks for zero-phase filtering.
    pub states: *mut c_void,
    /// The samples.
    pub input: *const c_void,
    /// The results. They are the input's elements, or do not overlap them.
    pub output: *mut c_void,
    /// The count of sections, at least 1.
    pub section_count: u64,
    /// The count of channels, at least 1.
    pub channels: u64,
    /// The count of samples in a channel.
    pub length: u64,
    /// The most threads that may work on the call, or 0 for one for each processor.
    pub max_threads: u64,
    /// The type of the input.
    pub sample_type: Choice<NativeSampleType>,
    /// The layout of the input and of the output.
    pub channel_order: Choice<NativeChannelOrder>,
}

impl BandRequest {
    fn read(self) -> Result<Band> {
        Band::new(self.kind.get()?, self.low, self.high, self.sample_rate)
    }
}

impl IirCall {
    /// # Safety
    /// The crate's rules hold for every array.
    unsafe fn run<S: Sample>(&self) -> Result<()> {
        let channels = Channels::<S> {
            input: self.input.cast(),
            output: self.output.cast(),
            count: self.channels as usize,
            length: self.length as usize,
            is_interleaved: self.channel_order.get()?,
            max_threads: unless_zero(self.max_threads),
        };
        if channels.length > 0 && (channels.input.is_null() || channels.output.is_null()) {
            return Err(null_argument());
        }
        // SAFETY: passed on from the caller.
        unsafe {
            let sections = slice(self.sections.cast::<Section>(), self.section_count as usize)?;
            if self.states.is_null() {
                return filters::filter_zero_phase(sections, &channels);
            }
            let states = update_slice(self.states.cast::<SectionState>(), channels.count * sections.len())?;
            filters::filter(sections, states, &channels)
        }
    }
}

/// Refuses a band whose cutoffs or sample rate are out of range.
#[ffi_function]
#[no_mangle]
pub extern "C" fn warpfft_band_check(band: BandRequest) -> Status {
    guard(|| band.read().map(drop))
}

/// Turns the weights of a symmetric window, which are doubles, into the taps of a FIR filter.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_design_fir(band: BandRequest, taps: *mut c_void, count: u64) -> Status {
    // SAFETY: the crate's rules.
    guard(|| filters::fir(band.read()?, unsafe { update_slice(taps.cast(), count as usize) }?))
}

/// Writes the sections of a Butterworth filter, and gives their count. There must be room for
/// WARPFFT_MAX_BUTTERWORTH_SECTIONS.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_design_butterworth(
    band: BandRequest,
    order: u64,
    sections: *mut c_void,
    count: *mut u64,
) -> Status {
    const { assert!(WARPFFT_MAX_BUTTERWORTH_SECTIONS as usize == filters::MAX_ORDER) };
    // SAFETY: the crate's rules.
    unsafe {
        write_result(count, || {
            let designed = filters::butterworth(band.read()?, order as usize)?;
            for (slot, &section) in
                slice_mut(sections.cast::<Section>(), designed.len())?.iter_mut().zip(&designed)
            {
                slot.write(section);
            }
            Ok(designed.len() as u64)
        })
    }
}

/// Writes the one section of a notch filter.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_design_notch(
    frequency: f64,
    quality: f64,
    sample_rate: f64,
    section: *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(section.cast::<Section>(), || filters::notch(frequency, quality, sample_rate)) }
}

/// Checks sections, and divides each by its a0.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_sections_normalise(sections: *mut c_void, count: u64) -> Status {
    guard(|| {
        // SAFETY: the crate's rules.
        for section in unsafe { update_slice(sections.cast::<Section>(), count as usize) }? {
            *section = section.normalised()?;
        }
        Ok(())
    })
}

/// Runs an IIR filter on the CPU.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_iir_run(call: *const IirCall) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let call = borrow::<IirCall>(call.cast())?;
        call.sample_type.get()?(call)
    })
}

//! Ordered queues of work, and events that order one queue after another.

use std::sync::Mutex;

use cudarc::driver::sys::{CUevent, CUevent_flags, CUresult, CUstream, CUstream_flags};

use super::api::call;
use super::{Context, Current, DeviceMemory};
use crate::Result;

/// The size of the pieces in which a partly pinned array is copied.
const PAGEABLE_PIECE_BYTES: usize = 1 << 20;

/// A CUDA stream.
pub struct Stream {
    context: Context,
    pub(crate) handle: CUstream,
    is_owned: bool,
    /// What its overlapping copies go through.
    pub(super) bounce: Mutex<Option<DeviceMemory>>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

impl Stream {
    /// A non-blocking stream, which has no order with any other unless an event gives it one.
    pub fn new(current: &Current) -> Result<Self> {
        Self::with_flags(current, CUstream_flags::CU_STREAM_NON_BLOCKING)
    }

    /// A blocking stream: its work waits for earlier work on CUDA's null stream, and later work there waits for it.
    pub(crate) fn blocking(current: &Current) -> Result<Self> {
        Self::with_flags(current, CUstream_flags::CU_STREAM_DEFAULT)
    }

    fn with_flags(current: &Current, flags: CUstream_flags) -> Result<Self> {
        let mut handle = std::ptr::null_mut();
        // SAFETY: the call writes one handle.
        unsafe { call!(current.api(), cuStreamCreate(&mut handle, flags as u32)) }?;
        Ok(Self { context: current.context, handle, is_owned: true, bounce: Mutex::default() })
    }

    /// Someone else's.
    pub(crate) fn borrowed(current: &Current, handle: usize) -> Self {
        let handle = std::ptr::with_exposed_provenance_mut(handle);
        Self { context: current.context, handle, is_owned: false, bounce: Mutex::default() }
    }

    /// Waits for everything queued.
    pub fn synchronize(&self, current: &Current) -> Result<()> {
        // SAFETY: the stream is alive.
        unsafe { call!(current.api(), cuStreamSynchronize(self.handle)) }
    }

    /// Makes `event` stand for the work queued so far.
    pub fn record(&self, current: &Current, event: &Event) -> Result<()> {
        // SAFETY: the stream and the event are alive.
        unsafe { call!(current.api(), cuEventRecord(event.handle, self.handle)) }
    }

    /// Holds later work until what `event` now stands for, if anything, is done.
    pub fn wait(&self, current: &Current, event: &Event) -> Result<()> {
        // SAFETY: the stream and the event are alive.
        unsafe { call!(current.api(), cuStreamWaitEvent(self.handle, event.handle, 0)) }
    }

    /// Queues a copy from the host to byte `start` of `to`.
    ///
    /// The driver refuses a range of which only a part is pinned, whoever pinned it. Such a range is copied through
    /// pageable memory, after a wait for the stream.
    ///
    /// # Safety
    /// `from` stays readable for `bytes` until the stream has been synchronized.
    pub unsafe fn upload(
        &self,
        current: &Current,
        from: *const u8,
        to: &DeviceMemory,
        start: usize,
        bytes: usize,
    ) -> Result<()> {
        let (api, to) = (current.api(), to.range(start, bytes));
        // SAFETY: the caller vouches for the host's side, and the allocation holds the range.
        let status = unsafe { (api.functions.cuMemcpyHtoDAsync_v2)(to, from.cast(), bytes, self.handle) };
        if status != CUresult::CUDA_ERROR_INVALID_VALUE as u32 {
            return api.check("cuMemcpyHtoDAsync", status);
        }
        self.synchronize(current)?;
        (0..bytes).step_by(PAGEABLE_PIECE_BYTES).try_for_each(|offset| {
            let length = PAGEABLE_PIECE_BYTES.min(bytes - offset);
            // SAFETY: the piece lies in both ranges, and the driver has read pageable memory when its call returns.
            unsafe {
                let piece = std::slice::from_raw_parts(from.add(offset), length).to_vec();
                call!(
                    api,
                    cuMemcpyHtoDAsync_v2(to + offset as u64, piece.as_ptr().cast(), length, self.handle)
                )
            }
        })
    }

    /// Queues a copy from byte `start` of `from` to the host. A partly pinned range is treated as in [`Self::upload`].
    ///
    /// # Safety
    /// `to` stays writable for `bytes` until the stream has been synchronized.
    pub unsafe fn download(
        &self,
        current: &Current,
        from: &DeviceMemory,
        start: usize,
        to: *mut u8,
        bytes: usize,
    ) -> Result<()> {
        let (api, from) = (current.api(), from.range(start, bytes));
        // SAFETY: the caller vouches for the host's side, and the allocation holds the range.
        let status = unsafe { (api.functions.cuMemcpyDtoHAsync_v2)(to.cast(), from, bytes, self.handle) };
        if status != CUresult::CUDA_ERROR_INVALID_VALUE as u32 {
            return api.check("cuMemcpyDtoHAsync", status);
        }
        let mut piece = vec![0u8; PAGEABLE_PIECE_BYTES.min(bytes)];
        for offset in (0..bytes).step_by(PAGEABLE_PIECE_BYTES) {
            let length = PAGEABLE_PIECE_BYTES.min(bytes - offset);
            // SAFETY: the piece lies in both ranges, and a copy to pageable memory is complete when its call returns.
            unsafe {
                call!(
                    api,
                    cuMemcpyDtoHAsync_v2(
                        piece.as_mut_ptr().cast(),
                        from + offset as u64,
                        length,
                        self.handle
                    )
                )?;
                to.add(offset).copy_from_nonoverlapping(piece.as_ptr(), length);
            }
        }
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.is_owned {
            // SAFETY: the stream is ours. The driver keeps it until its work is done.
            self.context.release(|current| unsafe { call!(current.api(), cuStreamDestroy_v2(self.handle)) });
        }
    }
}

/// A point in a stream.
pub struct Event {
    context: Context,
    handle: CUevent,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

impl Event {
    /// An event that only orders work.
    pub fn new(current: &Current) -> Result<Self> {
        Self::with_flags(current, CUevent_flags::CU_EVENT_DISABLE_TIMING)
    }

    /// An event that also notes the GPU's time.
    pub fn timed(current: &Current) -> Result<Self> {
        Self::with_flags(current, CUevent_flags::CU_EVENT_DEFAULT)
    }

    /// Waits for what the event stands for, if anything.
    pub fn synchronize(&self, current: &Current) -> Result<()> {
        // SAFETY: the event is alive.
        unsafe { call!(current.api(), cuEventSynchronize(self.handle)) }
    }

    /// Waits for this event, and returns the seconds from `start` to it.
    pub fn seconds_since(&self, current: &Current, start: &Self) -> Result<f64> {
        let mut milliseconds = 0.0;
        self.synchronize(current)?;
        // SAFETY: both events are alive, and the call writes one float.
        unsafe { call!(current.api(), cuEventElapsedTime(&mut milliseconds, start.handle, self.handle)) }?;
        Ok(f64::from(milliseconds) / 1000.0)
    }

    fn with_flags(current: &Current, flags: CUevent_flags) -> Result<Self> {
        let mut handle = std::ptr::null_mut();
        // SAFETY: the call writes one handle.
        unsafe { call!(current.api(), cuEventCreate(&mut handle, flags as u32)) }?;
        Ok(Self { context: current.context, handle })
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours. The driver keeps it until it has happened.
        self.context.release(|current| unsafe { call!(current.api(), cuEventDestroy_v2(self.handle)) });
    }
}

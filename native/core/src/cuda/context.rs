//! A card's primary context, which other CUDA libraries in the process share.

use std::marker::PhantomData;

use cudarc::driver::sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
use cudarc::driver::sys::{CUcontext, CUresult};

use super::api::{Api, call};
use super::{Card, Driver};
use crate::Result;

/// A primary context. It is never released, so nothing made in it can outlive it.
#[derive(Clone, Copy)]
pub struct Context {
    pub(super) api: &'static Api,
    /// The card that it is on.
    pub card: &'static Card,
    handle: CUcontext,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// The primary context of `card`.
    pub fn retain(driver: &'static Driver, card: &'static Card) -> Result<Self> {
        let (api, mut handle) = (&driver.api, std::ptr::null_mut());
        // SAFETY: the call writes one handle.
        unsafe { call!(api, cuDevicePrimaryCtxRetain(&mut handle, card.handle)) }?;
        Ok(Self { api, card, handle })
    }

    /// Makes the context current on this thread. Dropping the result puts back the caller's own.
    pub fn enter(self) -> Result<Current> {
        // SAFETY: the context is retained.
        unsafe { call!(self.api, cuCtxPushCurrent_v2(self.handle)) }?;
        Ok(Current { context: self, this_thread: PhantomData })
    }

    /// Runs `release` in the context, for a `Drop`. Errors have no one to go to there, and a fault that
    /// matters comes back from the next call.
    pub(crate) fn release(self, release: impl FnOnce(&Current) -> Result<()>) {
        _ = self.enter().and_then(|current| release(&current));
    }

    /// The same, for something that queued work may still use.
    pub(crate) fn release_when_idle(self, release: impl FnOnce(&Current) -> Result<()>) {
        self.release(|current| current.synchronize().and(release(current)));
    }
}

/// Proof that a context is current on this thread.
pub struct Current {
    pub(crate) context: Context,
    this_thread: PhantomData<*const ()>,
}

impl Current {
    pub(super) fn api(&self) -> &'static Api {
        self.context.api
    }

    /// Waits for every stream of the context.
    pub(crate) fn synchronize(&self) -> Result<()> {
        // SAFETY: a context is current.
        unsafe { call!(self.api(), cuCtxSynchronize()) }
    }

    /// The number of the card whose memory has that address, if any.
    pub(crate) fn card_of(&self, address: u64) -> Result<Option<usize>> {
        let (get, mut ordinal) = (self.api().functions.cuPointerGetAttribute, 0i32);
        // SAFETY: the call writes one integer.
        match unsafe { get((&raw mut ordinal).cast(), CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) } {
            status if status == CUresult::CUDA_ERROR_INVALID_VALUE as u32 => Ok(None),
            status => {
                self.api().check("cuPointerGetAttribute", status).map(|()| usize::try_from(ordinal).ok())
            }
        }
    }

    /// Bytes of device memory that are not in use.
    pub fn free_memory(&self) -> Result<usize> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the call writes two sizes.
        unsafe { call!(self.api(), cuMemGetInfo_v2(&mut free, &mut total)) }.map(|()| free)
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        let mut popped = std::ptr::null_mut();
        // SAFETY: `enter` pushed a context on this thread.
        _ = unsafe { call!(self.api(), cuCtxPopCurrent_v2(&mut popped)) };
    }
}

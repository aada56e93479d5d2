//! A GPU's primary context, which other CUDA libraries in the process share.

use std::marker::PhantomData;

use cudarc::driver::sys::CUpointer_attribute::{
    self, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
};
use cudarc::driver::sys::{CUcontext, CUmemorytype, CUresult};

use super::api::{Api, call};
use super::{Driver, GpuProperties};
use crate::Result;

/// A primary context. It is never released, so nothing made in it can outlive it.
#[derive(Clone, Copy)]
pub struct Context {
    pub(super) api: &'static Api,
    /// The GPU that it is on.
    pub properties: &'static GpuProperties,
    handle: CUcontext,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// The primary context of the GPU with these properties.
    pub fn retain(driver: &'static Driver, properties: &'static GpuProperties) -> Result<Self> {
        let (api, mut handle) = (&driver.api, std::ptr::null_mut());
        // SAFETY: the call writes one handle.
        unsafe { call!(api, cuDevicePrimaryCtxRetain(&mut handle, properties.handle)) }?;
        Ok(Self { api, properties, handle })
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

    /// Waits for CUDA's null stream.
    pub(crate) fn synchronize_null_stream(&self) -> Result<()> {
        // SAFETY: a context is current.
        unsafe { call!(self.api(), cuStreamSynchronize(std::ptr::null_mut())) }
    }

    /// The index of the GPU whose device memory contains `address`. Host memory, pinned or not, has none.
    pub(crate) fn gpu_of(&self, address: u64) -> Result<Option<usize>> {
        let memory_type = self.pointer_attribute(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE)?;
        if memory_type != Some(CUmemorytype::CU_MEMORYTYPE_DEVICE as i32) {
            return Ok(None);
        }
        let ordinal = self.pointer_attribute(address, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)?;
        Ok(ordinal.and_then(|ordinal| usize::try_from(ordinal).ok()))
    }

    /// A 32-bit attribute of the memory at `address`, or `None` if the driver does not know the address.
    fn pointer_attribute(&self, address: u64, attribute: CUpointer_attribute) -> Result<Option<i32>> {
        let mut value = 0i32;
        // SAFETY: the call writes one integer.
        match unsafe {
            (self.api().functions.cuPointerGetAttribute)((&raw mut value).cast(), attribute, address)
        } {
            status if status == CUresult::CUDA_ERROR_INVALID_VALUE as u32 => Ok(None),
            status => self.api().check("cuPointerGetAttribute", status).map(|()| Some(value)),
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

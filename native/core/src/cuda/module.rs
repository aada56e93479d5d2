//! Code that the driver has loaded, and its kernels.

use std::ffi::{CStr, c_void};

use cudarc::driver::sys::CUfunction_attribute::{self, *};
use cudarc::driver::sys::{CUfunction, CUmodule, CUresult};

use super::api::call;
use super::{Context, Current, Stream, compiler};
use crate::Result;

/// A module. Dropping it waits for its launches.
pub(crate) struct CudaModule {
    context: Context,
    handle: CUmodule,
    /// The size of its code.
    pub bytes: usize,
}

/// One of a module's kernels. Whoever holds it holds the module too.
pub(crate) struct Entry(CUfunction);

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for CudaModule {}
// SAFETY: as above.
unsafe impl Sync for CudaModule {}
// SAFETY: as above.
unsafe impl Send for Entry {}
// SAFETY: as above.
unsafe impl Sync for Entry {}

impl CudaModule {
    /// The compiler's messages call the text `name`.
    pub fn of_ptx(current: &Current, text: &CStr, name: &CStr) -> Result<Self> {
        Self::of_cubin(current, &compiler::assemble(current, text, name)?)
    }

    pub fn of_cubin(current: &Current, cubin: &[u8]) -> Result<Self> {
        let mut handle = std::ptr::null_mut();
        // SAFETY: the cubin is whole, and the call writes one handle.
        unsafe { call!(current.api(), cuModuleLoadData(&mut handle, cubin.as_ptr().cast())) }?;
        Ok(Self { context: current.context, handle, bytes: cubin.len() })
    }

    pub fn entry(&self, current: &Current, symbol: &CStr) -> Result<Entry> {
        let mut handle = std::ptr::null_mut();
        // SAFETY: the module is loaded, and the call writes one handle.
        unsafe { call!(current.api(), cuModuleGetFunction(&mut handle, self.handle, symbol.as_ptr())) }
            .map(|()| Entry(handle))
    }

    /// The address and the bytes of a variable, if there is one.
    pub fn variable(&self, current: &Current, symbol: &CStr) -> Result<Option<(u64, usize)>> {
        let (api, mut address, mut bytes) = (current.api(), 0, 0);
        // SAFETY: the module is loaded, and the call writes an address and a size.
        match unsafe {
            (api.functions.cuModuleGetGlobal_v2)(&mut address, &mut bytes, self.handle, symbol.as_ptr())
        } {
            status if status == CUresult::CUDA_ERROR_NOT_FOUND as u32 => Ok(None),
            status => api.check("cuModuleGetGlobal", status).map(|()| Some((address, bytes))),
        }
    }
}

impl Drop for CudaModule {
    fn drop(&mut self) {
        // SAFETY: the module is ours, and once the GPU is idle no launch uses it.
        self.context
            .release_when_idle(|current| unsafe { call!(current.api(), cuModuleUnload(self.handle)) });
    }
}

impl Entry {
    pub fn get(&self, current: &Current, attribute: CUfunction_attribute) -> Result<usize> {
        let mut value = 0;
        // SAFETY: the function is loaded, and the call writes one integer.
        unsafe { call!(current.api(), cuFuncGetAttribute(&mut value, attribute, self.0)) }
            .map(|()| value as usize)
    }

    pub fn set(&self, current: &Current, attribute: CUfunction_attribute, value: usize) -> Result<()> {
        // SAFETY: the function is loaded.
        unsafe { call!(current.api(), cuFuncSetAttribute(self.0, attribute, value as i32)) }
    }

    /// The most threads in a block, and the bytes of its static shared memory.
    pub fn limits(&self, current: &Current) -> Result<(usize, usize)> {
        Ok((
            self.get(current, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            self.get(current, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?,
        ))
    }

    /// Sets the most dynamic shared memory for a launch. Over 48 KB in all, it has to be asked for.
    pub fn allow_shared(&self, current: &Current, bytes: usize) -> Result<()> {
        self.set(current, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes)
    }

    /// Queues a grid of blocks.
    ///
    /// # Safety
    /// Each pointer is to the value of a parameter, and their memory is as large as the kernel takes it to be.
    pub unsafe fn launch(
        &self,
        current: &Current,
        stream: &Stream,
        shape: [[usize; 3]; 2],
        shared_bytes: usize,
        pointers: &mut [*mut c_void],
    ) -> Result<()> {
        let ([[a, b, c], [x, y, z]], shared) =
            (shape.map(|counts| counts.map(|count| count as u32)), shared_bytes as u32);
        let (values, extra) = (pointers.as_mut_ptr(), std::ptr::null_mut());
        // SAFETY: the caller vouches for the arguments, which the driver copies before it returns.
        unsafe {
            call!(
                current.api(),
                cuLaunchKernel(self.0, a, b, c, x, y, z, shared, stream.handle, values, extra)
            )
        }
    }
}

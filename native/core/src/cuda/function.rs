//! A generated kernel, compiled by the driver.

use std::ffi::{CString, c_void};

use cudarc::driver::sys::CUfunction_attribute::*;
use cudarc::driver::sys::{CUfunction, CUmodule};
use warpfft_kernels::ir::{BlockShape, Kernel};
use warpfft_kernels::{Limits, ptx};

use super::api::call;
use super::{Context, Current, Stream, compiler};
use crate::Result;

/// What a block gets without opting in to more.
const DEFAULT_SHARED_BYTES: usize = 48 << 10;

/// A kernel that is ready to launch. Dropping it waits for its launches.
pub struct Function {
    context: Context,
    module: CUmodule,
    handle: CUfunction,
    block: BlockShape,
    /// The size of its code.
    pub bytes: usize,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

impl Function {
    /// Hands `kernel` to the driver's compiler as PTX.
    pub fn compile(current: &Current, kernel: &Kernel) -> Result<Self> {
        let text = CString::new(ptx::write(kernel)).expect("PTX has no NUL");
        let name = CString::new(kernel.name.as_str()).expect("a kernel's name has no NUL");
        let cubin = compiler::assemble(current, &text, &name)?;
        let (api, mut module) = (current.api(), std::ptr::null_mut());
        // SAFETY: the image is a whole cubin, and the call writes one handle.
        unsafe { call!(api, cuModuleLoadData(&mut module, cubin.as_ptr().cast())) }?;

        let mut this = Self {
            context: current.context,
            module,
            handle: std::ptr::null_mut(),
            block: kernel.block,
            bytes: cubin.len(),
        };
        // SAFETY: the module is loaded, and the call writes one handle.
        unsafe { call!(api, cuModuleGetFunction(&mut this.handle, module, name.as_ptr())) }?;
        if kernel.block.shared_bytes > DEFAULT_SHARED_BYTES {
            let bytes = kernel.block.shared_bytes as i32;
            // SAFETY: the function is loaded.
            unsafe {
                call!(
                    api,
                    cuFuncSetAttribute(this.handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes)
                )
            }?;
        }
        if kernel.block.shared_bytes > 0 {
            // What the planned blocks do not need stays L1 cache. It is only a hint, so a refusal is no error.
            let needed =
                kernel.block.resident_blocks * (kernel.block.shared_bytes + Limits::RESERVED_SHARED_BYTES);
            let percent = (100 * needed)
                .div_ceil(current.context.card.shared_memory_per_multiprocessor)
                .min(100) as i32;
            // SAFETY: the function is loaded.
            _ = unsafe {
                call!(
                    api,
                    cuFuncSetAttribute(
                        this.handle,
                        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                        percent
                    )
                )
            };
        }
        Ok(this)
    }

    /// The registers of a thread, and the bytes that it spills.
    pub fn resources(&self, current: &Current) -> Result<(i32, i32)> {
        let (mut registers, mut spilled) = (0, 0);
        // SAFETY: the function is loaded, and each call writes one integer.
        unsafe {
            call!(
                current.api(),
                cuFuncGetAttribute(&mut registers, CU_FUNC_ATTRIBUTE_NUM_REGS, self.handle)
            )?;
            call!(
                current.api(),
                cuFuncGetAttribute(&mut spilled, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, self.handle)
            )?;
        }
        Ok((registers, spilled))
    }

    /// Queues `blocks` blocks. Each argument is a parameter's bits; a narrower one reads the low bytes.
    /// The driver reads only as many as the kernel has.
    ///
    /// # Safety
    /// The arguments are the kernel's, and their memory is as large as the kernel takes it to be.
    pub unsafe fn launch<const N: usize>(
        &self,
        current: &Current,
        stream: &Stream,
        blocks: usize,
        mut arguments: [u64; N],
    ) -> Result<()> {
        let mut pointers = arguments.each_mut().map(|argument| std::ptr::from_mut(argument).cast::<c_void>());
        let (threads, shared) = (self.block.threads as u32, self.block.shared_bytes as u32);
        let (parameters, extra) = (pointers.as_mut_ptr(), std::ptr::null_mut());
        // SAFETY: the caller vouches for the arguments, which the driver copies before it returns.
        unsafe {
            call!(
                current.api(),
                cuLaunchKernel(
                    self.handle,
                    blocks as u32,
                    1,
                    1,
                    threads,
                    1,
                    1,
                    shared,
                    stream.handle,
                    parameters,
                    extra
                )
            )
        }
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        // SAFETY: the module is ours, and once the card is idle no launch uses it.
        self.context
            .release_when_idle(|current| unsafe { call!(current.api(), cuModuleUnload(self.module)) });
    }
}

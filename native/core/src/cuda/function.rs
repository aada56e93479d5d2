//! A generated kernel, compiled by the driver.

use std::ffi::{CString, c_void};

use cudarc::driver::sys::CUfunction_attribute::*;
use warpfft_kernels::ir::{BlockShape, Kernel};
use warpfft_kernels::{Limits, ptx};

use super::{CudaModule, Current, Entry, Stream};
use crate::Result;

/// What a block gets without opting in to more.
const DEFAULT_SHARED_BYTES: usize = 48 << 10;

/// A kernel that is ready to launch. Dropping it waits for its launches.
pub struct Function {
    entry: Entry,
    block: BlockShape,
    /// The size of its code.
    pub bytes: usize,
    _module: CudaModule,
}

impl Function {
    /// Hands `kernel` to the driver's compiler as PTX.
    pub fn compile(current: &Current, kernel: &Kernel) -> Result<Self> {
        let text = CString::new(ptx::write(kernel)).expect("PTX has no NUL");
        let name = CString::new(kernel.name.as_str()).expect("a kernel's name has no NUL");
        let (module, block) = (CudaModule::of_ptx(current, &text, &name)?, kernel.block);
        let entry = module.entry(current, &name)?;
        if block.shared_bytes > DEFAULT_SHARED_BYTES {
            entry.allow_shared(current, block.shared_bytes)?;
        }
        if block.shared_bytes > 0 {
            // What the planned blocks do not need stays L1 cache. It is only a hint, so a refusal is no error.
            let needed = block.resident_blocks * (block.shared_bytes + Limits::RESERVED_SHARED_BYTES);
            let percent =
                (100 * needed).div_ceil(current.context.properties.shared_memory_per_multiprocessor).min(100);
            _ = entry.set(current, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent);
        }
        Ok(Self { entry, block, bytes: module.bytes, _module: module })
    }

    /// The registers of a thread, and the bytes that it spills.
    pub fn resources(&self, current: &Current) -> Result<(usize, usize)> {
        Ok((
            self.entry.get(current, CU_FUNC_ATTRIBUTE_NUM_REGS)?,
            self.entry.get(current, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?,
        ))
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
        let shape = [[blocks, 1, 1], [self.block.threads, 1, 1]];
        // SAFETY: passed on from the caller.
        unsafe { self.entry.launch(current, stream, shape, self.block.shared_bytes, &mut pointers) }
    }
}

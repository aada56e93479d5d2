//! Exports about users' own kernels. Text is UTF-8, with its length in bytes.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::backend::cuda::LaunchShape;
use warpfft_core::backend::nvrtc::{Code, Compilation, Parameter, ParameterKind, Source};
use warpfft_core::device::Module;
use warpfft_core::{Error, Result};

use crate::choice::{Choice, native_enum};
use crate::devices::resolved_device;
use crate::pointers::{borrow, free, into_handle, optional, out, slice, write_result};
use crate::status::{Status, guard};
use crate::text::Text;

/// CUDA C++ to compile. Its texts are contiguous, and each is followed by a NUL. They are the path of NVRTC or its
/// folder, which may be empty; a name and a text for each source, and then for each header; NVRTC's options; and
/// templates' instances.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CompileRequest {
    /// The first byte of the texts.
    pub texts: *const c_void,
    /// The size of all the texts in bytes.
    pub length: u64,
    /// The count of sources.
    pub sources: u32,
    /// The count of headers.
    pub headers: u32,
    /// The count of options.
    pub options: u32,
    /// The oldest GPU to run on, as 10 major + minor. 0: the compiler's default.
    pub architecture: u32,
}

native_enum! {
    /// What is known of the type of a kernel's argument. A pointer is an Integer.
    NativeArgumentKind("arguments", "argument's kind") -> ParameterKind {
        Unknown => ParameterKind::Unknown,
        Integer => ParameterKind::Integer,
        Real => ParameterKind::Real,
    }
}

/// The type of one argument of a launch.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ArgumentType {
    /// The size of the argument's value.
    pub bytes: u32,
    pub kind: Choice<NativeArgumentKind>,
}

/// One launch of a kernel.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Launch {
    /// The arguments' values, each at a multiple of 8 bytes.
    pub values: *const c_void,
    /// The type of each argument.
    pub types: *const ArgumentType,
    /// The size of all the values in bytes, with their padding.
    pub value_bytes: u32,
    /// The count of arguments.
    pub count: u32,
    /// The kernel's index in its module.
    pub kernel: u32,
    /// Dynamic shared memory for each block.
    pub shared_bytes: u32,
    pub grid_x: u32,
    pub grid_y: u32,
    pub grid_z: u32,
    pub block_x: u32,
    pub block_y: u32,
    pub block_z: u32,
}

unsafe fn text<'a>(start: *const c_void, length: u64) -> Result<&'a str> {
    // SAFETY: passed on from the export.
    let bytes = unsafe { slice(start.cast::<u8>(), length as usize) }?;
    str::from_utf8(bytes).map_err(|_| Error::argument("", "A text is not UTF-8."))
}

fn compilation<'a>(request: &CompileRequest, texts: &'a str) -> Result<Compilation<'a>> {
    let all: Vec<&str> = texts.split_terminator('\0').collect();
    let mut rest = &all[..];
    let mut take = |count: usize| {
        rest.split_off(..count).ok_or_else(|| Error::argument("", "There are fewer texts than their counts."))
    };
    let files = |pairs: &[&'a str]| {
        pairs.chunks_exact(2).map(|pair| Source { name: pair[0], text: pair[1] }).collect()
    };
    Ok(Compilation {
        compiler: Some(take(1)?[0]).filter(|path| !path.is_empty()).map(std::path::Path::new),
        sources: files(take(2 * request.sources as usize)?),
        headers: files(take(2 * request.headers as usize)?),
        options: take(request.options as usize)?.to_vec(),
        instances: rest.to_vec(),
        architecture: i32::try_from(request.architecture).ok().filter(|&architecture| architecture > 0),
    })
}

/// Compiles CUDA C++ to one module of PTX, and gives that and the compiler's warnings. It needs no GPU.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_compile(request: CompileRequest, ptx: *mut Text, log: *mut Text) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let ptx = out(ptx)?;
        let log = out(log)?;
        let (compiled, warnings) = compilation(&request, text(request.texts, request.length)?)?.run()?;
        ptx.write(Text::new(&compiled));
        log.write(Text::new(&warnings));
        Ok(())
    })
}

/// The names of the kernels in PTX or a cubin, one on each line. It needs no GPU.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_code_kernels(code: *const c_void, bytes: u64, names: *mut Text) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(names, || {
            Ok(Text::new(&Code::new(slice(code.cast(), bytes as usize)?)?.names().join("\n")))
        })
    }
}

/// Loads PTX or a cubin on a GPU.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_module_load(
    device: i32,
    code: *const c_void,
    bytes: u64,
    module: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(module, || {
            Module::new(resolved_device(device)?, &Code::new(slice(code.cast(), bytes as usize)?)?)
                .map(into_handle)
        })
    }
}

/// The index of the kernel with a name, and the most threads in its block.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_module_kernel(
    module: *const c_void,
    name: *const c_void,
    length: u64,
    kernel: *mut u32,
    threads: *mut u32,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let kernel = out(kernel)?;
        let threads = out(threads)?;
        let found = borrow::<Module>(module)?.find(text(name, length)?)?;
        kernel.write(found.index as u32);
        threads.write(found.max_threads as u32);
        Ok(())
    })
}

/// Makes a buffer of a module's variable.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_module_variable(
    module: *const c_void,
    name: *const c_void,
    length: u64,
    buffer: *mut *mut c_void,
) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        write_result(buffer, || borrow::<Module>(module)?.variable(text(name, length)?).map(into_handle))
    }
}

/// Checks a launch against its kernel, and queues it. A null stream stands for the device's default stream.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_module_launch(
    module: *const c_void,
    launch: Launch,
    stream: *const c_void,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let grid = [launch.grid_x, launch.grid_y, launch.grid_z].map(|count| count as usize);
        let block = [launch.block_x, launch.block_y, launch.block_z].map(|count| count as usize);
        let shape = LaunchShape { grid, block, shared_bytes: launch.shared_bytes as usize };
        let argument =
            |native: &ArgumentType| Ok(Parameter { bytes: native.bytes as usize, kind: native.kind.get()? });
        let arguments = slice(launch.types, launch.count as usize)?.iter().map(argument);
        let values = slice(launch.values.cast::<u8>(), launch.value_bytes as usize)?;
        borrow::<Module>(module)?.launch(launch.kernel as usize, shape, arguments, values, optional(stream))
    })
}

/// Frees a module, after its queued launches.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_module_free(module: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<Module>(module) }
}

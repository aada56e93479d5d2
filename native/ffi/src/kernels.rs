//! Exports about users' own kernels. Text is UTF-8, with its length in bytes.

use std::ffi::c_void;

use interoptopus::{ffi_function, ffi_type};
use warpfft_core::user::{Code, Compilation, LaunchShape, Module, Parameter, ParameterKind, Source};
use warpfft_core::{Error, Result};

use crate::devices::resolved;
use crate::pointers::{borrow, free, give, into_handle, optional, out, slice};
use crate::requests::choose;
use crate::status::{Status, guard};
use crate::text::Text;

/// CUDA C++ to compile. Its texts lie end to end, each followed by a NUL: the path of NVRTC or its folder, which may be
/// empty; a name and a text for each source, and then for each header; NVRTC's options; and templates' instances.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CompileRequest {
    /// The texts.
    pub texts: *const c_void,
    /// Their bytes.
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

/// One launch.
#[ffi_type]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Launch {
    /// The arguments' values, each at a multiple of 8 bytes.
    pub values: *const c_void,
    /// For each argument, 4 times its bytes, plus 1 for an integer or pointer or 2 for a floating-point number.
    pub types: *const u32,
    /// The count of arguments.
    pub count: u32,
    /// The kernel's number.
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
    str::from_utf8(bytes).map_err(|_| Error::InvalidArgument("A text is not UTF-8.".to_owned()))
}

fn compilation<'a>(request: &CompileRequest, texts: &'a str) -> Result<Compilation<'a>> {
    let all: Vec<&str> = texts.split_terminator('\0').collect();
    let mut rest = &all[..];
    let mut take = |count: usize| {
        rest.split_off(..count)
            .ok_or_else(|| Error::InvalidArgument("There are fewer texts than their counts.".to_owned()))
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
        let (ptx, log) = (out(ptx)?, out(log)?);
        let compiled = compilation(&request, text(request.texts, request.length)?)?.run()?;
        ptx.write(Text::new(&compiled.0));
        log.write(Text::new(&compiled.1));
        Ok(())
    })
}

/// The names of the kernels in PTX or a cubin, one on each line. It needs no GPU.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_code_kernels(code: *const c_void, bytes: u64, names: *mut Text) -> Status {
    // SAFETY: the crate's rules.
    unsafe {
        give(names, || Ok(Text::new(&Code::new(slice(code.cast(), bytes as usize)?)?.names().join("\n"))))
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
        give(module, || {
            Module::new(resolved(device)?, &Code::new(slice(code.cast(), bytes as usize)?)?).map(into_handle)
        })
    }
}

/// The number of the kernel with a name, and the most threads in its block.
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
        let (kernel, threads) = (out(kernel)?, out(threads)?);
        let found = borrow::<Module>(module)?.find(text(name, length)?)?;
        kernel.write(found.0 as u32);
        threads.write(found.1 as u32);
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
    unsafe { give(buffer, || borrow::<Module>(module)?.variable(text(name, length)?).map(into_handle)) }
}

/// Checks a launch against its kernel, and queues it. A null stream is the device's usual one.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_module_launch(
    module: *const c_void,
    launch: Launch,
    stream: *const c_void,
) -> Status {
    // SAFETY: the crate's rules.
    guard(|| unsafe {
        let [grid, block] =
            [[launch.grid_x, launch.grid_y, launch.grid_z], [launch.block_x, launch.block_y, launch.block_z]]
                .map(|counts| counts.map(|count| count as usize));
        let shape = LaunchShape { grid, block, shared_bytes: launch.shared_bytes as usize };
        let kinds = [ParameterKind::Unknown, ParameterKind::Integer, ParameterKind::Real];
        let argument = |&code: &u32| {
            Ok(Parameter { bytes: code as usize / 4, kind: choose("argument's kind", code % 4, &kinds)? })
        };
        let arguments = slice(launch.types, launch.count as usize)?.iter().map(argument);
        let values = slice(launch.values.cast::<u8>(), arguments.len())?.as_ptr();
        borrow::<Module>(module)?.launch(launch.kernel as usize, (shape, optional(stream)), arguments, values)
    })
}

/// Frees a module, after its queued launches.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_module_free(module: *mut c_void) -> Status {
    // SAFETY: the crate's rules.
    unsafe { free::<Module>(module) }
}

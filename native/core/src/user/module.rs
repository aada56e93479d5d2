//! A user's code on a GPU, and launches whose arguments are checked first.

use std::ffi::{CString, c_void};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::code::squeezed;
use super::{Code, Parameter, ParameterKind, ptx};
use crate::cuda::{CudaModule, Driver, Entry};
use crate::error::require;
use crate::gpu::Gpu;
use crate::threads::lock;
use crate::{Buffer, Device, DeviceStream, Error, Result};

/// Each argument starts at a multiple of this many bytes.
const ARGUMENT_ALIGNMENT: usize = 8;

/// The threads of a launch.
#[derive(Clone, Copy)]
pub struct LaunchShape {
    /// Blocks.
    pub grid: [usize; 3],
    /// The threads of each.
    pub block: [usize; 3],
    /// Their dynamic shared memory.
    pub shared_bytes: usize,
}

/// Kernels and the variables that they share.
pub struct Module {
    gpu: &'static Gpu,
    image: Arc<CudaModule>,
    kernels: Vec<Kernel>,
    spellings: Vec<(String, usize)>,
}

struct Kernel {
    name: String,
    parameters: Vec<Parameter>,
    entry: Entry,
    max_threads: usize,
    static_bytes: usize,
    /// The dynamic shared memory that the driver has been told to allow.
    allowed_bytes: AtomicUsize,
}

impl Module {
    /// Loads `code`, which the driver first compiles if it is PTX.
    pub fn new(device: Device, code: &Code) -> Result<Self> {
        let gpu = device.gpu()?.ok_or_else(|| {
            Error::Unsupported("A CUDA kernel runs on a GPU only, but the device is the CPU.".to_owned())
        })?;
        let (current, driver) = (&gpu.context.enter()?, Driver::get().expect("a GPU has started").version);
        let loaded = match code.text {
            Some(text) => CudaModule::of_ptx(
                current,
                &CString::new(ptx::for_driver(text, driver)).expect("the code has no NUL"),
                c"PTX",
            ),
            None => CudaModule::of_cubin(current, code.image),
        };
        let (major, minor) = gpu.context.properties.compute_capability;
        let image = Arc::new(loaded.map_err(|error| match error {
            Error::Driver { status, .. } if current.synchronize().is_ok() => Error::Compilation(format!(
                "The driver refused the code for {device}, which is sm_{major}{minor}: {status}"
            )),
            error => error,
        })?);
        let kernel = |(found, name): (&super::code::Entry, String)| {
            let entry =
                image.entry(current, &CString::new(found.symbol.as_str()).expect("a symbol has no NUL"))?;
            let (max_threads, static_bytes) = entry.limits(current)?;
            Ok(Kernel {
                name,
                parameters: found.parameters.clone(),
                entry,
                max_threads,
                static_bytes,
                allowed_bytes: AtomicUsize::new(0),
            })
        };
        let kernels = code.entries.iter().zip(code.names()).map(kernel).collect::<Result<_>>()?;
        Ok(Self { gpu, image, kernels, spellings: code.spellings() })
    }

    /// The number of the kernel with that name or symbol, and the most threads in its block.
    pub fn find(&self, name: &str) -> Result<(usize, usize)> {
        let wanted = squeezed(name);
        let mut found: Vec<usize> =
            self.spellings.iter().filter(|each| each.0 == wanted).map(|each| each.1).collect();
        found.dedup();
        let list = |numbers: &[usize]| {
            numbers.iter().map(|&number| self.kernels[number].name.as_str()).collect::<Vec<_>>().join("; ")
        };
        Err(Error::InvalidArgument(match found[..] {
            [number] => return Ok((number, self.kernels[number].max_threads)),
            [] if self.kernels.is_empty() => format!(
                "There is no kernel {name}. The code has none: a template needs its instances listed."
            ),
            [] => format!(
                "There is no kernel {name}. The code has: {}.",
                list(&Vec::from_iter(0..self.kernels.len()))
            ),
            _ => format!("{name} is overloaded. Name one of: {}.", list(&found)),
        }))
    }

    /// The memory of a `__device__` or `__constant__` variable.
    pub fn variable(&self, name: &str) -> Result<Buffer> {
        let (current, absent) = (self.gpu.context.enter()?, || {
            Error::InvalidArgument(format!("The code has no variable {name}."))
        });
        let (address, bytes) =
            self.image.variable(&current, &CString::new(name).map_err(|_| absent())?)?.ok_or_else(absent)?;
        Ok(Buffer::on_gpu(self.gpu, address, bytes, Arc::clone(&self.image) as _))
    }

    /// Queues a kernel. `values` holds the `arguments`, each at a multiple of 8 bytes.
    ///
    /// # Safety
    /// The kernel touches only memory that is its to touch.
    pub unsafe fn launch(
        &self,
        number: usize,
        (shape, stream): (LaunchShape, Option<&DeviceStream>),
        arguments: impl ExactSizeIterator<Item = Result<Parameter>>,
        values: *const u8,
    ) -> Result<()> {
        let kernel = self
            .kernels
            .get(number)
            .ok_or_else(|| Error::InvalidArgument(format!("There is no kernel number {number}.")))?;
        let (stream, mut pointers) =
            (DeviceStream::stream_on(stream, self.gpu)?, kernel.pointers(arguments, values)?);
        self.check(kernel, shape)?;
        if shape.grid.contains(&0) {
            return Ok(());
        }
        let current = &self.gpu.context.enter()?;
        if shape.shared_bytes > kernel.allowed_bytes.load(Relaxed) {
            static RAISING: std::sync::Mutex<()> = std::sync::Mutex::new(());
            let (_alone, bytes) =
                (lock(&RAISING), shape.shared_bytes.max(kernel.allowed_bytes.load(Relaxed)));
            kernel.entry.allow_shared(current, bytes)?;
            kernel.allowed_bytes.store(bytes, Relaxed);
        }
        // SAFETY: there is a value of the right size for each parameter, and the caller vouches for the rest.
        unsafe {
            kernel.entry.launch(current, stream, [shape.grid, shape.block], shape.shared_bytes, &mut pointers)
        }
    }

    fn check(
        &self,
        Kernel { name, max_threads, static_bytes, .. }: &Kernel,
        LaunchShape { grid, block, shared_bytes }: LaunchShape,
    ) -> Result<()> {
        let properties = self.gpu.context.properties;
        let (max_grid, max_block) = (properties.max_grid_dimensions, properties.max_block_dimensions);
        require!(
            (0..3).all(|axis| grid[axis] <= max_grid[axis]),
            "The grid must be within {max_grid:?}, but is {grid:?}."
        );
        require!(
            (0..3).all(|axis| (1..=max_block[axis]).contains(&block[axis]))
                && block.iter().product::<usize>() <= *max_threads,
            "A block of {name} must have 1 to {max_threads} threads, within {max_block:?}, but is {block:?}."
        );
        let room = properties.max_shared_memory_per_block.saturating_sub(*static_bytes);
        require!(
            shared_bytes <= room,
            "{name} has room for {room} bytes of dynamic shared memory, but was given {shared_bytes}."
        );
        Ok(())
    }
}

impl Kernel {
    fn pointers(
        &self,
        arguments: impl ExactSizeIterator<Item = Result<Parameter>>,
        mut value: *const u8,
    ) -> Result<SmallVec<[*mut c_void; 32]>> {
        let (Self { name, parameters, .. }, given) = (self, arguments.len());
        require!(
            given == parameters.len(),
            "{name} takes {} arguments, but was given {given}.",
            parameters.len()
        );
        let describe = |each: &Parameter| match each.kind {
            ParameterKind::Unknown => format!("{} bytes", each.bytes),
            ParameterKind::Integer => format!("an integer or pointer of {} bytes", each.bytes),
            ParameterKind::Real => format!("a floating-point number of {} bytes", each.bytes),
        };
        let place = |(position, (argument, parameter)): (usize, (Result<Parameter>, &Parameter))| {
            let (argument, own) = (argument?, value);
            let kinds = [argument.kind, parameter.kind];
            require!(
                argument.bytes == parameter.bytes
                    && (kinds[0] == kinds[1] || kinds.contains(&ParameterKind::Unknown)),
                "Argument {position} of {name} must be {}, but is {}.",
                describe(parameter),
                describe(&argument)
            );
            value = value.wrapping_add(argument.bytes.next_multiple_of(ARGUMENT_ALIGNMENT));
            Ok(own.cast_mut().cast())
        };
        (1..).zip(arguments.zip(parameters)).map(place).collect()
    }
}

//! Exports about devices. A device's ID is a GPU's index, or one of two constants.

use interoptopus::{ffi_constant, ffi_function, ffi_type};
use warpfft_core::backend::cpu::{cpu_name, cpu_threads};
use warpfft_core::backend::cuda::{Driver, GpuProperties};
use warpfft_core::device::Device;
use warpfft_core::{Error, Result};

use crate::pointers::write_result;
use crate::status::{Status, guard};
use crate::text::Text;

/// The CPU.
#[ffi_constant]
pub const WARPFFT_DEVICE_CPU: i32 = -1;

/// In a request, the library's choice. Elsewhere, the first GPU that starts, else the CPU.
#[ffi_constant]
pub const WARPFFT_DEVICE_AUTO: i32 = -2;

/// The device that an ID names. `None` leaves the choice to the library.
pub fn requested_device(device: i32) -> Result<Option<Device>> {
    match device {
        WARPFFT_DEVICE_AUTO => Ok(None),
        WARPFFT_DEVICE_CPU => Ok(Some(Device::Cpu)),
        0.. => Ok(Some(Device::Gpu(device as usize))),
        _ => Err(Error::argument("", format!("{device} is not a device."))),
    }
}

/// The device that an ID names, where Auto is the preferred device.
pub fn resolved_device(device: i32) -> Result<Device> {
    requested_device(device)?.map_or_else(Device::preferred, Ok)
}

pub fn device_id(device: Device) -> i32 {
    match device {
        Device::Cpu => WARPFFT_DEVICE_CPU,
        Device::Gpu(index) => index as i32,
    }
}

/// A device's fixed properties. Sizes are in bytes and rates in kilohertz. The CPU has only a name and its
/// threads, as multiprocessors. The three texts are the receiver's to free.
#[ffi_type]
#[repr(C)]
pub struct DeviceProperties {
    pub name: Text,
    pub uuid: Text,
    pub pci_bus_id: Text,
    pub capability_major: i32,
    pub capability_minor: i32,
    /// The newest CUDA that the driver supports, as 1000 major + 10 minor.
    pub driver_version: i64,
    pub total_memory: u64,
    pub shared_memory_per_block: u64,
    pub max_shared_memory_per_block: u64,
    pub shared_memory_per_multiprocessor: u64,
    pub registers_per_block: u64,
    pub warp_size: u64,
    pub max_pitch: u64,
    pub max_threads_per_block: u64,
    pub max_threads_per_multiprocessor: u64,
    pub max_block_x: u64,
    pub max_block_y: u64,
    pub max_block_z: u64,
    pub max_grid_x: u64,
    pub max_grid_y: u64,
    pub max_grid_z: u64,
    pub constant_memory: u64,
    pub clock_rate: u64,
    pub memory_clock_rate: u64,
    pub memory_bus_width: u64,
    pub texture_alignment: u64,
    pub multiprocessors: u64,
    pub l2_cache_size: u64,
}

impl DeviceProperties {
    fn new(properties: &GpuProperties, driver_version: i32) -> Self {
        let [max_block_x, max_block_y, max_block_z] = properties.max_block_dimensions.map(|size| size as u64);
        let [max_grid_x, max_grid_y, max_grid_z] = properties.max_grid_dimensions.map(|size| size as u64);
        Self {
            name: Text::new(&properties.name),
            uuid: Text::new(&properties.uuid),
            pci_bus_id: Text::new(&properties.pci_bus_id),
            capability_major: properties.compute_capability.0,
            capability_minor: properties.compute_capability.1,
            driver_version: driver_version.into(),
            total_memory: properties.total_memory as u64,
            shared_memory_per_block: properties.shared_memory_per_block as u64,
            max_shared_memory_per_block: properties.max_shared_memory_per_block as u64,
            shared_memory_per_multiprocessor: properties.shared_memory_per_multiprocessor as u64,
            registers_per_block: properties.registers_per_block as u64,
            warp_size: properties.warp_size as u64,
            max_pitch: properties.max_pitch as u64,
            max_threads_per_block: properties.max_threads_per_block as u64,
            max_threads_per_multiprocessor: properties.max_threads_per_multiprocessor as u64,
            max_block_x,
            max_block_y,
            max_block_z,
            max_grid_x,
            max_grid_y,
            max_grid_z,
            constant_memory: properties.constant_memory as u64,
            clock_rate: properties.clock_rate as u64,
            memory_clock_rate: properties.memory_clock_rate as u64,
            memory_bus_width: properties.memory_bus_width as u64,
            texture_alignment: properties.texture_alignment as u64,
            multiprocessors: properties.multiprocessors as u64,
            l2_cache_size: properties.l2_cache_size as u64,
        }
    }
}

/// The GPUs that the driver sees: none if there is no driver.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_gpu_count(count: *mut i32) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(count, || Ok(Driver::get().map_or(0, |driver| driver.gpus.len() as i32))) }
}

/// The CPU or the GPU that a device stands for. Fails, with the reason, for a GPU that is absent.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_device_resolve(device: i32, actual: *mut i32) -> Status {
    let resolve = || match resolved_device(device)? {
        Device::Cpu => Ok(WARPFFT_DEVICE_CPU),
        gpu @ Device::Gpu(index) => Driver::with_gpu(index).map(|_| device_id(gpu)),
    };
    // SAFETY: the crate's rules.
    unsafe { write_result(actual, resolve) }
}

/// A device's fixed properties.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_device_properties(device: i32, properties: *mut DeviceProperties) -> Status {
    let query = || match resolved_device(device)? {
        Device::Gpu(index) => Driver::with_gpu(index)
            .map(|(driver, properties)| DeviceProperties::new(properties, driver.version)),
        Device::Cpu => {
            let mut cpu = GpuProperties::default();
            cpu.name = cpu_name();
            cpu.multiprocessors = cpu_threads();
            Ok(DeviceProperties::new(&cpu, 0))
        }
    };
    // SAFETY: the crate's rules.
    unsafe { write_result(properties, query) }
}

/// The bytes that a GPU can still allocate; 0 for the CPU.
#[ffi_function]
#[no_mangle]
pub unsafe extern "C" fn warpfft_device_free_memory(device: i32, bytes: *mut u64) -> Status {
    // SAFETY: the crate's rules.
    unsafe { write_result(bytes, || Ok(resolved_device(device)?.free_memory()? as u64)) }
}

/// Waits for all the work queued on a device.
#[ffi_function]
#[no_mangle]
pub extern "C" fn warpfft_device_synchronize(device: i32) -> Status {
    guard(|| resolved_device(device)?.synchronize())
}

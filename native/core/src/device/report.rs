//! What the library found on this machine, for people to read.

use super::Device;
use crate::backend::cpu::{InstructionSet, cpu_name, cpu_threads};
use crate::backend::cuda::{Driver, Gpu, GpuProperties, PcieBandwidth, version_text};
use crate::backend::{cufft, nvrtc};

/// Describes the CPU, the driver, every GPU, cuFFT and NVRTC.
pub fn report() -> String {
    let mut lines = vec![format!("CPU: {}, {} threads", cpu_name(), cpu_threads())];
    match InstructionSet::cap() {
        Ok(cap) => lines.extend(cap.map(|cap| format!("WARPFFT_CPU: the CPU uses at most {}.", cap.name()))),
        Err(error) => lines.push(error.to_string()),
    }
    match Device::forced() {
        Ok(forced) => lines.extend(forced.map(|device| format!("WARPFFT_DEVICE: Auto stands for {device}."))),
        Err(error) => lines.push(error.to_string()),
    }
    match Driver::get() {
        Err(reason) => lines.push(format!("GPU: none, so transforms run on the CPU. {reason}")),
        Ok(driver) => {
            lines.push(format!("Driver: CUDA {}", version_text(driver.version)));
            lines.extend(
                driver.gpus.iter().enumerate().map(|(index, properties)| describe(index, properties)),
            );
        }
    }
    lines.push(format!("cuFFT: {}", cufft::state()));
    lines.push(format!("NVRTC: {}", nvrtc::state()));
    lines.join("\n")
}

/// A GPU's name and state, and indented lines with its driver model, its resources and its PCIe bandwidth.
fn describe(index: usize, properties: &GpuProperties) -> String {
    let (major, minor) = properties.compute_capability;
    let started = Gpu::get(index).and_then(|gpu| Ok((gpu, gpu.context.enter()?.free_memory()?)));
    let mut lines = vec![
        format!(
            "GPU {index}: {}, compute capability {major}.{minor}, {} MiB. {}",
            properties.name,
            properties.total_memory >> 20,
            started.as_ref().map_or_else(ToString::to_string, |_| "Ready.".to_owned())
        ),
        format!(
            "Driver model: {}. Watchdog: {}.",
            properties.driver_model.name(),
            if properties.has_watchdog { "on" } else { "off" }
        ),
        format!(
            "{} multiprocessors at {} MHz, each with {} KiB of shared memory. L2 cache: {} KiB. Double precision: 1/{} \
             of single.",
            properties.multiprocessors,
            properties.clock_rate / 1000,
            properties.shared_memory_per_multiprocessor >> 10,
            properties.l2_cache_size >> 10,
            properties.single_to_double_ratio
        ),
    ];
    if let Ok((gpu, free_bytes)) = started {
        let pcie = match gpu.pcie_bandwidth() {
            Ok(PcieBandwidth { upload, download }) => {
                format!("{:.1} GB/s up and {:.1} GB/s down.", upload / 1e9, download / 1e9)
            }
            Err(error) => format!("not measured. {error}"),
        };
        lines.push(format!("Free memory: {} MiB. PCIe: {pcie}", free_bytes >> 20));
    }
    lines.join("\n  ")
}

//! What the library found on this machine, for people to read.

use super::Device;
use crate::backend::cpu::{cpu_name, cpu_threads};
use crate::backend::cuda::{Driver, Gpu, version_text};
use crate::backend::{cufft, nvrtc};

/// One line each for the CPU, the driver, every GPU, cuFFT and NVRTC.
pub fn report() -> String {
    let mut lines = vec![format!("CPU: {}, {} threads", cpu_name(), cpu_threads())];
    match Device::forced() {
        Ok(forced) => lines.extend(forced.map(|device| format!("WARPFFT_DEVICE: Auto stands for {device}."))),
        Err(error) => lines.push(error.to_string()),
    }
    match Driver::get() {
        Err(reason) => lines.push(format!("GPU: none, so transforms run on the CPU. {reason}")),
        Ok(driver) => {
            lines.push(format!("Driver: CUDA {}", version_text(driver.version)));
            lines.extend(driver.gpus.iter().enumerate().map(|(index, properties)| {
                let (major, minor) = properties.compute_capability;
                let state = Gpu::get(index).map_or_else(|error| error.to_string(), |_| "Ready.".to_owned());
                let mebibytes = properties.total_memory >> 20;
                format!(
                    "GPU {index}: {}, compute capability {major}.{minor}, {mebibytes} MiB. {state}",
                    properties.name
                )
            }));
        }
    }
    lines.push(format!("cuFFT: {}", cufft::state()));
    lines.push(format!("NVRTC: {}", nvrtc::state()));
    lines.join("\n")
}

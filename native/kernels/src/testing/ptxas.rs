//! Validates PTX text with NVIDIA's assembler.

use std::process::Command;

use crate::ir::Kernel;

/// Assembles `kernel` for `architecture` with the program that `WARPFFT_PTXAS` names, else `ptxas`.
/// An error or a warning is returned as the assembler's output.
pub fn assemble(kernel: &Kernel, architecture: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("kernel.ptx"), crate::ptx::write(kernel))
        .expect("the PTX file is written");
    let output = Command::new(std::env::var_os("WARPFFT_PTXAS").unwrap_or("ptxas".into()))
        .args(["--warning-as-error", "--gpu-name", architecture, "kernel.ptx"])
        .current_dir(&folder)
        .output()
        .expect("ptxas 12 starts; scripts/test installs it");
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into_owned()) }
}

//! Generates the CPU's form of a pipeline's functions and of the FFT's butterflies, from the code that a GPU runs.

use std::path::PathBuf;
use std::{env, fs, io};

use warpfft_kernels::graph::FUNCTIONS;
use warpfft_kernels::{rust, simd};

/// The radices of the CPU's kernels.
const RADICES: [usize; 16] = [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 20, 25, 32];

fn main() -> io::Result<()> {
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    println!("cargo::rerun-if-changed=build.rs");
    fs::write(folder.join("pipeline_functions.rs"), pipeline_functions())?;
    fs::write(folder.join("butterflies.rs"), RADICES.map(simd::butterfly).concat())?;
    fs::write(folder.join("radix_table.rs"), radix_table())
}

fn radix_table() -> String {
    let kernels = RADICES.map(|radix| format!("RadixKernels::of::<V, {radix}>()")).join(", ");
    format!(
        "const RADIX_COUNT: usize = {};
const fn every_radix<V: ComplexVector>() -> [Option<RadixKernels<V::Real>>; RADIX_COUNT] {{ [{kernels}] }}",
        RADICES.len()
    )
}

fn pipeline_functions() -> String {
    let mut functions = String::new();
    let mut loops = String::new();
    for (index, function) in FUNCTIONS.iter().enumerate() {
        let kernel = function.kernel(format!("function_{index}"));
        functions += &rust::function(&kernel);
        loops += &format!(
            "    |tile, call| tile.call::<{}, _, _, _, _>(call, {}),\n",
            function.complex_operands(),
            kernel.name
        );
    }
    functions + &format!("pub(super) static LOOPS: &[fn(&Tile, &Call)] = &[\n{loops}];\n")
}

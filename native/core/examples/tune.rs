//! TUNING
use std::io::Write;
use std::time::Instant;

use rayon::prelude::*;
use warpfft_core::cuda::{DeviceMemory, Function};
use warpfft_core::gpu::{DeviceRows, Gpu, LoadedRecipe};
use warpfft_core::{Device, Direction, Domain, Precision, Timer, Transform};
use warpfft_kernels::planner::{self, cost};
use warpfft_kernels::{Recipe, ptx};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let count: usize = args[0].parse()?;
    let budget: f64 = args[1].parse()?;
    let gpu = Gpu::get(0)?;
    let limits = gpu.limits;
    eprintln!("{limits:?}");
    let current = gpu.context.enter()?;
    const BYTES: usize = 512 << 20;
    let (input, output) = (DeviceMemory::new(&current, BYTES)?, DeviceMemory::new(&current, 2 * BYTES)?);
    // Bit patterns that are ordinary numbers as f32 and as f64.
    let noise: Vec<u32> = (0..BYTES as u32 / 4)
        .into_par_iter()
        .map(|i| {
            let x = i.wrapping_mul(2654435761);
            ((x ^ (x >> 15)).wrapping_mul(0x85ebca6b) & 0x807f_ffff) | 0x3f80_0000
        })
        .collect();
    gpu.write(&input, 0, bytemuck::cast_slice(&noise))?;
    let time = |work: &dyn Fn() -> warpfft_core::Result<()>| -> warpfft_core::Result<f64> {
        work()?;
        let timer = Timer::start(Device::Gpu(0))?;
        (0..4).try_for_each(|_| work())?;
        Ok(timer.seconds()? / 4.0)
    };
    for _ in 0..100 {
        gpu.queue.copy(&current, &input, &output)?;
    }
    let copy = time(&|| gpu.queue.copy(&current, &input, &output))?;
    eprintln!("copy {:.3} TB/s", 2.0 * BYTES as f64 / copy / 1e12);
    let began = Instant::now();
    for case in &args[2..] {
        if began.elapsed().as_secs_f64() > budget {
            break;
        }
        let parts: Vec<&str> = case.split(':').collect();
        let transform = Transform {
            domain: if parts[0] == "c2c" { Domain::Complex } else { Domain::Real },
            precision: if parts[1] == "f32" { Precision::Single } else { Precision::Double },
            length: parts[2].parse()?,
        };
        let direction = if parts[0] == "c2r" { Direction::Inverse } else { Direction::Forward };
        let planning = Instant::now();
        let all = planner::candidates(transform, direction, &limits, 400)?;
        let planning = planning.elapsed();
        let mut recipes: Vec<Recipe> = Vec::new();
        let mut picks: Vec<usize> = (0..count)
            .map(|i| {
                i + ((i as f64 / count as f64).powi(4) * all.len().saturating_sub(count) as f64 * 0.6)
                    as usize
            })
            .filter(|&i| i < all.len())
            .collect();
        picks.dedup();
        for (n, i) in picks.into_iter().enumerate() {
            let base = &all[i];
            let b = base.resident_blocks;
            let mut blocks = vec![b];
            if n % 2 == 0 && b > 1 {
                blocks.push(b * 3 / 4);
            }
            if n % 2 == 1 && b < cost::most_blocks(base, &limits) {
                blocks.push((b + 1).max(b * 5 / 4).min(cost::most_blocks(base, &limits)));
            }
            for &blocks in &blocks {
                recipes.push(Recipe { resident_blocks: blocks, ..base.clone() });
            }
            if n < 3 {
                for d in [0, 2, 6] {
                    recipes
                        .push(Recipe { prefetch_distance: base.prefetch_distance * d / 4, ..base.clone() });
                }
            }
        }
        let total = recipes.len();
        let start = Instant::now();
        let loaded: Vec<_> = recipes
            .into_par_iter()
            .enumerate()
            .map(|(n, recipe)| {
                LoadedRecipe::with(gpu, recipe, |current, kernel| {
                    let (source, cubin) = (format!("/tmp/k{n}.ptx"), format!("/tmp/k{n}.cubin"));
                    std::fs::write(&source, ptx::write(kernel)).unwrap();
                    assert!(
                        std::process::Command::new("ptxas")
                            .args(["-arch=sm_90", &source, "-o", &cubin])
                            .status()
                            .unwrap()
                            .success()
                    );
                    Function::load(current, kernel, &std::fs::read(cubin).unwrap())
                })
            })
            .collect::<Result<_, _>>()?;
        let compile = start.elapsed().as_secs_f64();
        let row_bytes = transform.row_bytes(direction);
        let rows = BYTES / row_bytes.0;
        let floor = copy * (rows * (row_bytes.0 + row_bytes.1)) as f64 / (2 * BYTES) as f64;
        let mut results = Vec::new();
        for kernel in &loaded {
            let seconds =
                time(&|| kernel.enqueue(&current, DeviceRows::new(&input, &output, row_bytes, rows), 1.0))?;
            let (registers, spilled) = kernel.function.resources(&current)?;
            let r = &kernel.recipe;
            let radices: Vec<String> = r.radices.iter().map(usize::to_string).collect();
            println!(
                "{case},{},{},{},{},{},{},{},{:.3},{registers},{spilled},{:.4}",
                radices.join(" "),
                r.lanes,
                r.rows,
                r.resident_blocks,
                r.prefetch_distance,
                128,
                r.shared_bytes(),
                planner::conflicts(r, &limits),
                seconds / floor
            );
            results.push((seconds / floor, r));
        }
        let best = results.iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        eprintln!(
            "{case} first {:.3} best {:.3} {:?} {}x{} b{} p{}/{} [{total} in {compile:.1}s, plan {}ms]",
            results[0].0,
            best.0,
            best.1.radices,
            best.1.rows,
            best.1.lanes,
            best.1.resident_blocks,
            best.1.prefetch_distance,
            results[0].1.prefetch_distance,
            planning.as_millis()
        );
        std::io::stdout().flush()?;
    }
    Ok(())
}

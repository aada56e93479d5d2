//! Times the planner's candidates on GPU 0, to check its model against a GPU.
//!
//! `tune CHAINS RECIPES PROBLEM...`, where a problem is such as `r2c:f32:1080x1920`. It prints a line for each
//! recipe of each pass, in the model's order, with its time over that of copying the problem's bytes.
//! The kinds `spectrogram` and `welch`, with a hop of a quarter, and `convolve` are the fused kernels.

use std::error::Error;

use warpfft_core::gpu::{Gpu, Trial};
use warpfft_core::{DeviceStream, Direction, Domain, Precision};
use warpfft_kernels::{BinFormat, Filter, Framing, Fusion, Job, Operation, Step, Task, planner};

const INPUT_BYTES: usize = 512 << 20;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [chains, recipes, problems @ ..] = &arguments[..] else {
        return Err("usage: tune CHAINS RECIPES PROBLEM...".into());
    };
    let (gpu, counts) = (Gpu::get(0)?, (chains.parse()?, recipes.parse()?));
    // Bit patterns that are ordinary numbers as f32 and as f64. A GPU runs faster on zeros.
    let scrambled = |index: u32| index.wrapping_mul(2_654_435_761).rotate_left(13).wrapping_mul(0x85eb_ca6b);
    let noise: Vec<u32> =
        (0..INPUT_BYTES as u32 / 4).map(|index| scrambled(index) & 0x807f_ffff | 0x3f80_0000).collect();
    problems.iter().try_for_each(|problem| tune(gpu, problem, counts, bytemuck::cast_slice(&noise)))
}

fn tune(gpu: &'static Gpu, problem: &str, (chains, recipes): (usize, usize), noise: &[u8]) -> Outcome<()> {
    let (task, current) = (parse(problem)?, gpu.context.enter()?);
    let items = (INPUT_BYTES / task.item_bytes().0).max(1);
    let mut trial = Trial::new(gpu, &task, items)?;
    gpu.write(&trial.arrays[0], 0, &noise[..noise.len().min(trial.arrays[0].bytes())])?;

    let mut steps = Vec::new();
    for sweep in task.sweeps() {
        for (chain, passes) in
            planner::candidates(&sweep, items, &gpu.limits, chains, recipes).iter().enumerate()
        {
            for (number, (pass, recipes)) in passes.iter().enumerate() {
                let place = format!("axis {}\tchain {chain}\tpass {number}", sweep.axis);
                let step = |recipe: &_| Step { pass: pass.clone(), recipe: Clone::clone(recipe) };
                steps.extend(recipes.iter().map(|recipe| (place.clone(), step(recipe))));
            }
        }
    }
    let (places, steps): (Vec<String>, Vec<Step>) = steps.into_iter().unzip();
    let loaded = trial.load(steps)?;

    let [held_in, held_out] = trial.arrays.each_ref().map(|array| array.bytes());
    let [smaller, larger] = if held_in <= held_out { [0, 1] } else { [1, 0] }.map(|side| &trial.arrays[side]);
    let copy = || (0..8).try_for_each(|_| gpu.default_stream.copy(&current, smaller, larger));
    copy()?;
    let stream = DeviceStream::default_on(warpfft_core::Device::Gpu(0))?;
    let start = stream.record()?;
    copy()?;
    let copy_seconds = stream.record()?.seconds_since(&start)?;
    let floor = copy_seconds / 8.0 * (held_in + held_out) as f64 / (2 * held_in.min(held_out)) as f64;
    for (place, loaded) in places.iter().zip(loaded) {
        let (registers, spilled) = loaded.steps[0].0.resources(&current)?;
        let ratio = trial.seconds(&loaded)? / floor;
        println!(
            "{problem}\t{place}\t{ratio:.3}\t{registers} registers\t{spilled} spilled\t{}",
            loaded.schedule
        );
    }
    Ok(())
}

fn parse(problem: &str) -> Outcome<Task> {
    let [kind, precision, lengths] = problem.split(':').collect::<Vec<_>>()[..] else {
        return Err(format!("{problem} is not KIND:PRECISION:LENGTHS").into());
    };
    let domain = if kind == "c2c" || kind == "convolve" { Domain::Complex } else { Domain::Real };
    let operation =
        Operation::Fourier(domain, if kind == "c2r" { Direction::Inverse } else { Direction::Forward });
    let precision = if precision == "f32" { Precision::Single } else { Precision::Double };
    let lengths = lengths.split('x').map(str::parse).collect::<Result<Vec<usize>, _>>()?;
    let (&length, outer) = lengths.split_last().ok_or("no length")?;
    let counts = <[usize; 2]>::from(Job { operation, precision, length }.counts());
    let [input, output] = counts.map(|count| [outer, &[count]].concat());
    let mut task = Task::dense(operation, precision, &lengths, [&input, &output]);
    if kind == "convolve" {
        task.fusion.filter = Some(Filter { is_complex: (true, true), twin: None });
    } else if kind == "spectrogram" || kind == "welch" {
        let (framing, is_summed) = ([Framing::Inside, Framing::None], kind == "welch");
        task.fusion = Fusion {
            framing,
            is_windowed: true,
            bin_format: BinFormat::Power,
            halves_ends: true,
            is_summed,
            ..task.fusion
        };
        task.input.distance = length.div_ceil(4);
    }
    Ok(task)
}

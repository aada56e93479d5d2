//! Times the planner's candidates on GPU 0, to check its model against a card.
//!
//! `tune CHAINS RECIPES PROBLEM...`, where a problem is such as `r2c:f32:1080x1920`. It prints a line for each
//! recipe of each pass, in the model's order, with its time over that of copying the problem's bytes.

use std::error::Error;

use warpfft_core::gpu::{Gpu, Trial};
use warpfft_core::{Direction, Domain, Precision, Timer};
use warpfft_kernels::{Axis, Job, Operation, Step, Task, View, planner};

const INPUT_BYTES: usize = 512 << 20;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [chains, recipes, problems @ ..] = &arguments[..] else {
        return Err("usage: tune CHAINS RECIPES PROBLEM...".into());
    };
    let (gpu, counts) = (Gpu::get(0)?, (chains.parse()?, recipes.parse()?));
    // Bit patterns that are ordinary numbers as f32 and as f64. A card runs faster on zeros.
    let scrambled = |index: u32| index.wrapping_mul(2_654_435_761).rotate_left(13).wrapping_mul(0x85eb_ca6b);
    let noise: Vec<u32> =
        (0..INPUT_BYTES as u32 / 4).map(|index| scrambled(index) & 0x807f_ffff | 0x3f80_0000).collect();
    problems.iter().try_for_each(|problem| tune(gpu, problem, counts, bytemuck::cast_slice(&noise)))
}

fn tune(gpu: &'static Gpu, problem: &str, (chains, recipes): (usize, usize), noise: &[u8]) -> Outcome<()> {
    let (task, current) = (parse(problem)?, gpu.context.enter()?);
    let (input, output) = task.item_bytes();
    let items = (INPUT_BYTES / input).max(1);
    let mut trial = Trial::new(gpu, &task, items)?;
    gpu.write(&trial.arrays[0], 0, &noise[..noise.len().min(items * input)])?;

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

    let [smaller, larger] = if input <= output { [0, 1] } else { [1, 0] }.map(|side| &trial.arrays[side]);
    let copy = || (0..8).try_for_each(|_| gpu.queue.copy(&current, smaller, larger));
    copy()?;
    let timer = Timer::start(warpfft_core::Device::Gpu(0))?;
    copy()?;
    let floor = timer.seconds()? / 8.0 * (input + output) as f64 / (2 * input.min(output)) as f64;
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
    let domain = if kind == "c2c" { Domain::Complex } else { Domain::Real };
    let operation =
        Operation::Fourier(domain, if kind == "c2r" { Direction::Inverse } else { Direction::Forward });
    let precision = if precision == "f32" { Precision::Single } else { Precision::Double };
    let lengths = lengths.split('x').map(str::parse).collect::<Result<Vec<usize>, _>>()?;
    let (&length, outer) = lengths.split_last().ok_or("no length")?;
    let counts = <[usize; 2]>::from(Job { operation, precision, length }.counts());
    let [input, output] = counts.map(|count| View::dense(&[outer, &[count]].concat()));
    let axes = lengths.iter().enumerate().map(|(index, &length)| Axis { index, length }).collect();
    Ok(Task { operation, precision, axes, input, output })
}

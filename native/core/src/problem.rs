//! A request, validated once, and the checks that a call's data fits it.

use std::fmt;

use warpfft_kernels::{Fusion, Operation, Task, Trigonometric};

use crate::error::require;
use crate::shape::check_nested;
use crate::{Device, Direction, Domain, Engine, Family, Norm, Request, Result, cpu_threads};

/// One thread's pinned staging fits in it.
const MIN_MEMORY_BUDGET: usize = 2 << 20;

/// A valid request. No count of bytes up to its batch's overflows.
#[derive(Clone)]
pub struct Problem {
    pub(crate) request: Request,
    /// The most items in one call.
    pub(crate) batch: usize,
    /// The most threads that work on a call.
    pub(crate) threads: usize,
    pub(crate) has_layout: bool,
    bin_dimensions: Vec<usize>,
    /// By direction, the factor on every output.
    scales: [f64; 2],
    /// By direction. Values that overlap can be read but not written, so one direction may be refused.
    tasks: [Result<Task>; 2],
}

/// How much data a call was given.
#[derive(Clone, Copy)]
pub struct Amount {
    /// Values in the input and in the destination.
    pub lengths: (usize, usize),
    /// The items to transform. `None`: those that fill the input, or the batch if the shape has a layout.
    pub items: Option<usize>,
}

impl Problem {
    /// Validates `request`.
    pub fn new(request: Request) -> Result<Self> {
        let geometry = request.shape.geometry(request.family == Family::Fourier(Domain::Real))?;
        let most = geometry.max_items;
        let has_layout = request.shape.has_layout();
        let batch = request.batch.unwrap_or(if has_layout { 1 } else { most });
        require!(
            (1..=most).contains(&batch),
            "With this shape the batch must be from 1 to {most}, but is {batch}."
        );
        check_resources(&request)?;
        let forward = operation(&request, Direction::Forward);
        require!(
            geometry.axes.iter().all(|axis| forward.period(axis.length) > 0),
            "A DCT of type 1 needs a length of at least 2, but the length is 1."
        );
        let (samples, bins) = (&geometry.samples, &geometry.bins);
        let ends = [(Direction::Forward, samples, bins), (Direction::Inverse, bins, samples)];
        let tasks = ends.map(|(direction, input, output)| {
            check_nested(output, batch).map(|()| Task {
                operation: operation(&request, direction),
                precision: request.precision,
                axes: geometry.axes.clone(),
                input: input.clone(),
                output: output.clone(),
                fusion: Fusion::default(),
            })
        });
        let period: f64 = geometry.axes.iter().map(|axis| forward.period(axis.length) as f64).product();
        let scales = match request.norm {
            Norm::Backward => [1.0, period.recip()],
            Norm::Ortho => [period.recip().sqrt(); 2],
            Norm::Forward => [period.recip(), 1.0],
        };
        let threads = usable_threads(request.threads);
        Ok(Self {
            request,
            batch,
            threads,
            has_layout,
            bin_dimensions: geometry.bin_dimensions,
            scales,
            tasks,
        })
    }

    /// The counts of an item's bins.
    pub fn bin_dimensions(&self) -> &[usize] {
        &self.bin_dimensions
    }

    /// What one direction computes.
    pub fn task(&self, direction: Direction) -> Result<&Task> {
        self.tasks[direction as usize].as_ref().map_err(Clone::clone)
    }

    /// The task of each direction that is not refused.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = (Direction, &Task)> {
        let directions = [Direction::Forward, Direction::Inverse].into_iter();
        directions.zip(&self.tasks).filter_map(|(direction, task)| Some((direction, task.as_ref().ok()?)))
    }

    /// The values in the destination that goes with an input of `input` values.
    pub fn destination_length(&self, direction: Direction, input: usize) -> Result<usize> {
        let task = self.task(direction)?;
        if self.has_layout {
            check_holds("input", input, task.input.reach(self.batch))?;
            return Ok(task.output.reach(self.batch));
        }
        let (each, items) = (task.input.distance, input / task.input.distance);
        let expected = || match self.request.batch {
            Some(1) => String::new(),
            Some(batch) => format!("1 to {batch} whole {} of ", self.noun()),
            None => format!("whole {} of ", self.noun()),
        };
        require!(
            (1..=self.batch).contains(&items) && input.is_multiple_of(each),
            "The input must hold {}{each} values, but holds {input}.",
            expected()
        );
        Ok(items * task.output.distance)
    }

    /// The items that a call transforms. Both arrays hold that many.
    pub(crate) fn items(&self, direction: Direction, amount: Amount) -> Result<usize> {
        let (task, (input, output)) = (self.task(direction)?, amount.lengths);
        let Some(items) = amount.items.or(self.has_layout.then_some(self.batch)) else {
            let expected = self.destination_length(direction, input)?;
            require!(output == expected, "The destination must hold {expected} values, but holds {output}.");
            return Ok(input / task.input.distance);
        };
        let (batch, noun) = (self.batch, self.noun());
        require!((1..=batch).contains(&items), "The plan takes 1 to {batch} {noun}, but was given {items}.");
        check_holds("input", input, task.input.reach(items))?;
        check_holds("destination", output, task.output.reach(items))?;
        Ok(items)
    }

    /// The factor on every output.
    pub(crate) fn scale(&self, direction: Direction) -> f64 {
        self.scales[direction as usize]
    }

    fn noun(&self) -> &'static str {
        if self.bin_dimensions.len() == 1 { "rows" } else { "arrays" }
    }
}

fn check_resources(request: &Request) -> Result<()> {
    let devices = &request.devices;
    require!(
        request.engine != Engine::CuFft || !devices.contains(&Device::Cpu),
        "The cuFFT engine runs on a GPU only, but the device is the CPU."
    );
    for (index, device) in devices.iter().enumerate() {
        require!(!devices[..index].contains(device), "The devices list {device} twice. List each once.");
    }
    check_budget(request.memory_budget).map(drop)
}

pub(crate) fn usable_threads(most: Option<usize>) -> usize {
    most.map_or(cpu_threads(), |most| most.clamp(1, cpu_threads()))
}

/// The bytes of a budget, or the most there can be.
pub(crate) fn check_budget(budget: Option<usize>) -> Result<usize> {
    let budget = budget.unwrap_or(usize::MAX);
    require!(
        budget >= MIN_MEMORY_BUDGET,
        "The memory budget must be at least {MIN_MEMORY_BUDGET} bytes, but is {budget}."
    );
    Ok(budget)
}

fn operation(request: &Request, direction: Direction) -> Operation {
    match request.family {
        Family::Fourier(domain) => Operation::Fourier(domain, direction),
        Family::Trigonometric(wave, variant) => {
            let kind = Trigonometric { wave, variant, is_orthogonal: request.norm == Norm::Ortho };
            Operation::Trigonometric(if direction == Direction::Forward { kind } else { kind.inverse() })
        }
    }
}

fn check_holds(name: &str, length: usize, least: usize) -> Result<()> {
    require!(length >= least, "The {name} must hold at least {least} values, but holds {length}.");
    Ok(())
}

/// As a benchmark names it, such as `r2c:f64:1080x1920@32`.
impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let axes = self.tasks().take(1).flat_map(|(_, task)| &task.axes);
        let lengths: Vec<String> = axes.map(|axis| axis.length.to_string()).collect();
        let operation = operation(&self.request, Direction::Forward);
        write!(formatter, "{operation}:{}:{}@{}", self.request.precision, lengths.join("x"), self.batch)
    }
}

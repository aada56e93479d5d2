//! A plan's window or its filter's spectrum, in the plan's precision, on the host and on each GPU that has used it.

use std::sync::{Arc, Mutex};

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};
use num_complex::Complex;
use warpfft_kernels::Task;

use super::filtering::Gains;
use super::problem::Recipe;
use super::{Convolution, Filtering, Machine, Work};
use crate::cpu::{Number, number};
use crate::cuda::DeviceMemory;
use crate::gpu::Gpu;
use crate::host_memory::HostMemory;
use crate::threads::lock;
use crate::{Device, Precision, Result};

pub(crate) struct Constants {
    host: HostMemory,
    copies: Mutex<Vec<(Device, Arc<DeviceMemory>)>>,
}

impl Constants {
    pub(super) fn new(recipe: &Recipe, machine: &Machine, threads: usize) -> Result<Self> {
        let host = match machine.work.precision() {
            Precision::Single => make::<f32>(recipe, machine, threads),
            Precision::Double => make::<f64>(recipe, machine, threads),
        };
        Ok(Self { host: host?, copies: Mutex::default() })
    }

    pub fn on_host(&self) -> &[u8] {
        // SAFETY: the memory is initialised, and never written again.
        unsafe { std::slice::from_raw_parts(self.host.start.as_ptr(), self.host.len()) }
    }

    /// Their copy on `gpu`. With `unfolded`, the half spectrum of that filtering is made a whole one.
    pub fn on_gpu(&self, gpu: &Gpu, unfolded: Option<&Filtering>) -> Result<Arc<DeviceMemory>> {
        let mut copies = lock(&self.copies);
        if let Some((_, memory)) = copies.iter().find(|copy| copy.0 == gpu.device()) {
            return Ok(Arc::clone(memory));
        }
        let whole = unfolded.map(|filtering| match filtering.forward.precision {
            Precision::Single => unfold::<f32>(self.on_host(), filtering),
            Precision::Double => unfold::<f64>(self.on_host(), filtering),
        });
        let bytes = whole.as_deref().unwrap_or(self.on_host());
        let memory = Arc::new(DeviceMemory::new(&gpu.context.enter()?, bytes.len())?);
        gpu.write(&memory, 0, bytes)?;
        copies.push((gpu.device(), Arc::clone(&memory)));
        Ok(memory)
    }
}

fn make<T: Number>(recipe: &Recipe, machine: &Machine, threads: usize) -> Result<HostMemory> {
    let (gains, filtering) = match (recipe, &machine.work) {
        (Recipe::Gains(gains), Work::Filtering(filtering)) => (gains, filtering),
        (Recipe::Gains(_), _) => unreachable!("only a filtering has gains"),
        (Recipe::Weights(weights), _) => {
            let mut memory = HostMemory::new(weights.len() * size_of::<T>())?;
            cast_slice_mut::<_, T>(memory.bytes())
                .iter_mut()
                .zip(weights)
                .for_each(|(to, &weight)| *to = number(weight));
            return Ok(memory);
        }
    };
    let mut memory = HostMemory::new(filtering.forward.item_bytes().1)?;
    match *gains {
        Gains::Levels([first, between, last]) => {
            let bins: &mut [Complex<T>] = cast_slice_mut(memory.bytes());
            let (each, count) = (filtering.forward.output.extents[0].stride, bins.len());
            for (range, gain) in [(0..count, between), (count - each..count, last), (0..each, first)] {
                bins[range].fill(Complex::from(number::<T>(gain)));
            }
        }
        Gains::Filter { choices, start } => {
            let lengths: Vec<usize> = filtering.forward.axes.iter().map(|axis| axis.length).collect();
            let task = Task { input: warpfft_kernels::View::dense(&lengths), ..filtering.forward.clone() };
            let mut taps = HostMemory::new(task.item_bytes().0)?;
            wrap::<T>(&choices, start, lengths[lengths.len() - 1], &task, cast_slice_mut(taps.bytes()));
            machine.cpu.spectrum(&task, taps.bytes(), memory.bytes(), threads)?;
        }
    }
    Ok(memory)
}

/// Adds each tap to the task's input, which has `columns` in a row, at its distance from tap `start`.
fn wrap<T: Number>(choices: &Convolution, start: [usize; 2], columns: usize, task: &Task, input: &mut [T]) {
    let (parts, taps) = (task.element_bytes().0 / size_of::<T>(), choices.filter_counts);
    let lengths = [task.input.distance / columns, columns];
    for (index, tap) in choices.filter.chunks_exact(parts * size_of::<T>()).enumerate() {
        let index = if choices.is_correlation { taps[0] * taps[1] - 1 - index } else { index };
        let along =
            |axis: usize, tap: usize| (tap + lengths[axis] - start[axis] % lengths[axis]) % lengths[axis];
        let place = along(0, index / taps[1]) * columns + along(1, index % taps[1]);
        for (part, (sum, bytes)) in
            input[place * parts..].iter_mut().zip(tap.chunks_exact(size_of::<T>())).enumerate()
        {
            let value: T = pod_read_unaligned(bytes);
            *sum = if part == 1 && choices.is_correlation { *sum - value } else { *sum + value };
        }
    }
}

/// A real result has the mirror images of the gains, and a complex one has zeros there.
fn unfold<T: Number>(half: &[u8], filtering: &Filtering) -> Vec<u8> {
    let (half, length): (&[Complex<T>], _) = (cast_slice(half), filtering.forward.axes[0].length);
    let mirrors = !filtering.inverse.operation.is_complex().1;
    let missing = |k: usize| if mirrors { half[length - k].conj() } else { Complex::from(T::zero()) };
    cast_slice(&Vec::from_iter((0..length).map(|k| half.get(k).copied().unwrap_or_else(|| missing(k)))))
        .to_vec()
}

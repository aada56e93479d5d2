//! Runs a cascade of sections on each channel, as SciPy's `sosfilt` and `sosfiltfilt` do. The arithmetic is in f64
//! whatever the samples are, since a low cutoff puts the poles nearer to 1 than f32 can tell.

use bytemuck::cast_slice_mut;

use super::section::{Section, SectionState};
use crate::Result;
use crate::backend::cpu::{HostMemory, cpu_threads, parallel_for, parallel_for_each};
use crate::error::require;

/// The count of samples that go through all the sections together.
const TILE_SAMPLES: usize = 256;

/// The count of sections that run in one loop. Their recurrences overlap in the processor, and stay in its registers.
const SECTIONS_PER_LOOP: usize = 4;

/// The least work for which a thread is woken, as a count of samples times sections.
const MIN_STEPS_PER_THREAD: usize = 1 << 16;

/// A type of sample. A 16-bit integer is divided by 32,768.
pub trait Sample: Copy + Sync {
    /// The type of the filtered samples.
    type Output;

    /// The sample's value.
    fn value(self) -> f64;

    /// Rounds a filtered value.
    fn output(value: f64) -> Self::Output;
}

impl Sample for f64 {
    type Output = f64;

    fn value(self) -> f64 {
        self
    }

    fn output(value: f64) -> f64 {
        value
    }
}

impl Sample for f32 {
    type Output = f32;

    fn value(self) -> f64 {
        self.into()
    }

    fn output(value: f64) -> f32 {
        value as f32
    }
}

impl Sample for i16 {
    type Output = f32;

    fn value(self) -> f64 {
        f64::from(self) / 32768.0
    }

    fn output(value: f64) -> f32 {
        value as f32
    }
}

/// The input and the output of a call, which have the same layout. They are disjoint, or the same elements.
pub struct Channels<S: Sample> {
    /// The first sample.
    pub input: *const S,
    /// The first result.
    pub output: *mut S::Output,
    /// The count of channels, at least 1.
    pub count: usize,
    /// The count of samples in a channel.
    pub length: usize,
    /// Whether the channels alternate sample by sample, or follow one another.
    pub is_interleaved: bool,
    /// The most threads that may work on the call.
    pub max_threads: Option<usize>,
}

// SAFETY: only unsafe functions follow the pointers, and each thread has channels of its own.
unsafe impl<S: Sample> Sync for Channels<S> {}

impl<S: Sample> Channels<S> {
    fn threads(&self, sections: usize) -> usize {
        let useful = (self.count * self.length).saturating_mul(sections) / MIN_STEPS_PER_THREAD;
        match useful.min(self.count).min(self.max_threads.unwrap_or(usize::MAX)) {
            0 | 1 => 1,
            threads => threads.min(cpu_threads()),
        }
    }

    /// Where the samples of `channel` are, from sample `first` on.
    fn positions(&self, channel: usize, first: usize) -> impl Iterator<Item = usize> {
        let (start, stride) =
            if self.is_interleaved { (channel, self.count) } else { (channel * self.length, 1) };
        (first..self.length).map(move |sample| start + sample * stride)
    }

    /// # Safety
    /// The input holds the channel.
    unsafe fn read(&self, channel: usize, first: usize, values: &mut [f64]) {
        for (value, position) in values.iter_mut().zip(self.positions(channel, first)) {
            // SAFETY: passed on from the caller.
            *value = unsafe { self.input.add(position).read_unaligned() }.value();
        }
    }

    /// # Safety
    /// The output holds the channel, and no other thread uses that channel.
    unsafe fn write(&self, channel: usize, first: usize, values: &[f64]) {
        for (&value, position) in values.iter().zip(self.positions(channel, first)) {
            // SAFETY: passed on from the caller.
            unsafe { self.output.add(position).write_unaligned(S::output(value)) };
        }
    }
}

/// Filters each channel from its state in `states`, which has one for each section of each channel, and updates that.
///
/// # Safety
/// Both arrays hold the channels.
pub unsafe fn filter<S: Sample>(
    sections: &[Section],
    states: &mut [SectionState],
    channels: &Channels<S>,
) -> Result<()> {
    assert_eq!(states.len(), channels.count * sections.len());
    let threads = channels.threads(sections.len());
    let channels_per_thread = channels.count.div_ceil(threads);
    let shares = states.chunks_mut(channels_per_thread * sections.len()).enumerate();
    parallel_for_each(shares, threads, |(share, states)| {
        let mut tile = [0.0; TILE_SAMPLES];
        // A thread takes its channels in turn, so that it goes through interleaved samples only once.
        for first in (0..channels.length).step_by(TILE_SAMPLES) {
            let tile = &mut tile[..TILE_SAMPLES.min(channels.length - first)];
            for (channel, states) in (share * channels_per_thread..).zip(states.chunks_mut(sections.len())) {
                // SAFETY: the caller vouches for the arrays, and no other share has this channel.
                unsafe {
                    channels.read(channel, first, tile);
                    run_cascade(sections, states, tile);
                    channels.write(channel, first, tile);
                }
            }
        }
        Ok(())
    })
}

/// Filters each channel forwards and then backwards. Each end is first padded by odd extension, and each pass
/// starts in the steady state of its first value.
///
/// # Safety
/// Both arrays hold the channels.
pub unsafe fn filter_zero_phase<S: Sample>(sections: &[Section], channels: &Channels<S>) -> Result<()> {
    require!(
        sections.iter().all(Section::is_stable),
        "",
        "Zero-phase filtering needs a stable filter, but a pole of this one is on or outside the unit circle."
    );
    let padding = zero_phase_padding(sections);
    let length = channels.length;
    require!(
        length > padding,
        "signal",
        "Zero-phase filtering pads each end with {padding} samples, so a channel must have at least {}, but \
         has {length}.",
        padding + 1
    );
    parallel_for(channels.count, channels.threads(2 * sections.len()), |channel| {
        let mut memory = HostMemory::new((length + 2 * padding) * size_of::<f64>())?;
        let values: &mut [f64] = cast_slice_mut(memory.bytes());
        // SAFETY: the caller vouches for the arrays.
        unsafe { channels.read(channel, 0, &mut values[padding..]) };
        let last = padding + length - 1;
        for distance in 1..=padding {
            values[padding - distance] = 2.0 * values[padding] - values[padding + distance];
            values[last + distance] = 2.0 * values[last] - values[last - distance];
        }
        for _pass in 0..2 {
            let mut states = steady_states(sections, values[0]);
            values.chunks_mut(TILE_SAMPLES).for_each(|tile| run_cascade(sections, &mut states, tile));
            values.reverse();
        }
        // SAFETY: as above, and no other task has this channel.
        unsafe { channels.write(channel, 0, &values[padding..]) };
        Ok(())
    })
}

/// SciPy's default: three times the count of coefficients of the whole filter's longer polynomial.
fn zero_phase_padding(sections: &[Section]) -> usize {
    let first_order_numerators = sections.iter().filter(|section| section.b[2] == 0.0).count();
    let first_order_denominators = sections.iter().filter(|section| section.a[2] == 0.0).count();
    3 * (2 * sections.len() + 1 - first_order_numerators.min(first_order_denominators))
}

fn steady_states(sections: &[Section], mut level: f64) -> Vec<SectionState> {
    let settle = |section: &Section| {
        let state;
        (state, level) = section.steady_state(level);
        state
    };
    sections.iter().map(settle).collect()
}

fn run_cascade(sections: &[Section], states: &mut [SectionState], tile: &mut [f64]) {
    for (sections, states) in sections.chunks(SECTIONS_PER_LOOP).zip(states.chunks_mut(SECTIONS_PER_LOOP)) {
        match sections.len() {
            1 => run_sections::<1>(sections, states, tile),
            2 => run_sections::<2>(sections, states, tile),
            3 => run_sections::<3>(sections, states, tile),
            _ => run_sections::<SECTIONS_PER_LOOP>(sections, states, tile),
        }
    }
    // In silence a state decays to subnormal numbers and can stay there, where arithmetic is up to 100 times slower.
    states.as_flattened_mut().iter_mut().filter(|delay| delay.is_subnormal()).for_each(|delay| *delay = 0.0);
}

fn run_sections<const COUNT: usize>(sections: &[Section], states: &mut [SectionState], tile: &mut [f64]) {
    let sections: [Section; COUNT] = std::array::from_fn(|index| sections[index]);
    let mut current: [SectionState; COUNT] = std::array::from_fn(|index| states[index]);
    for value in tile {
        *value = sections
            .iter()
            .zip(&mut current)
            .fold(*value, |input, (section, state)| section.step(state, input));
    }
    states.copy_from_slice(&current);
}

//! The tail of a long streaming FIR filter, by non-uniformly partitioned convolution on the CPU. It needs no plan.
//!
//! The caller convolves each block with the head of the filter, and this adds the share of the later taps. Those are
//! divided into levels. A level has equal partitions of P taps, and starts at tap 2 P. So its output for one period of
//! P samples depends only on samples that were complete a whole period earlier, and its work is spread over that
//! period.

use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytemuck::pod_collect_to_vec;
use num_complex::Complex;
use warpfft_kernels::{Direction, Domain, InOut, Precision, Problem, Transform, TransformKind};

use super::fft::CpuTransform;
use crate::Result;
use crate::backend::cpu::{HostMemory, Number, ScratchPool, vectorised_wide};
use crate::error::require;
use crate::plan::RunContext;

/// The limits on the length of the first level's partitions, which is otherwise that of a block.
const MIN_PARTITION: usize = 64;
const MAX_PARTITION: usize = 1 << 24;

/// A filter of up to this many of the first level's partitions is faster as a whole.
const MAX_UNPARTITIONED: usize = 8;

/// The factor on the length of the partitions from one level to the next.
const GROWTH: usize = 8;

/// The most by which a partition may be longer than the first. A transform is not divided among blocks, so this bounds
/// the work in one block.
const MAX_TOTAL_GROWTH: usize = 256;

/// A level takes all the remaining taps if they fill no more partitions than this.
const MAX_LAST_PARTITIONS: usize = 32;

/// The time of a transform, as a count of products with one partition.
const TRANSFORM_COST: usize = 4;

/// The count of taps that the caller keeps for itself, for blocks of `block_length` samples. It is all of them if the
/// filter is too short to partition.
pub fn head_length(taps: usize, block_length: usize) -> usize {
    let partition = block_length.clamp(MIN_PARTITION, MAX_PARTITION).next_power_of_two();
    if taps <= MAX_UNPARTITIONED * partition { taps } else { 2 * partition }
}

/// A block of every channel, and the output for it, which has the same layout.
pub struct Block {
    /// The first sample.
    pub input: *const u8,
    /// The first result.
    pub output: *mut u8,
    /// The count of samples in a channel.
    pub length: usize,
    /// Whether the channels alternate sample by sample, or follow one another.
    pub is_interleaved: bool,
}

/// The state of a filter's tail for some channels.
pub trait FilterTail: Send {
    /// Consumes a block, and adds the tail's share to its output. It makes NaN of each output that the whole filter
    /// takes from a sample that is not finite.
    ///
    /// # Safety
    /// Both arrays hold the block, and do not overlap.
    unsafe fn add(&mut self, block: &Block) -> Result<()>;

    /// Forgets every sample.
    fn reset(&mut self);

    /// The size of the spectra, samples and tables.
    fn held_bytes(&self) -> usize;
}

/// The tail of the filter whose taps are the bytes `taps`, after a head whose length [`head_length`] gave.
pub fn tail(
    precision: Precision,
    domain: Domain,
    taps: &[u8],
    head_length: usize,
    channels: usize,
) -> Result<Box<dyn FilterTail>> {
    // A level holds two numbers for each of its taps, once in its partitions' spectra and once in each channel's
    // spectra.
    HostMemory::probe(taps.len().saturating_mul(4).saturating_mul(channels + 1))?;
    let shape = Transform { domain, precision, length: head_length };
    Ok(match precision {
        Precision::Single => Box::new(Tail::<f32>::new(shape, &pod_collect_to_vec(taps), channels)?),
        Precision::Double => Box::new(Tail::<f64>::new(shape, &pod_collect_to_vec(taps), channels)?),
    })
}

struct Tail<T> {
    /// The count of real numbers in a sample.
    parts: usize,
    /// The count of taps in the whole filter.
    taps: usize,
    /// Whether a tap is not finite, which spoils every output.
    has_non_finite_tap: bool,
    levels: Vec<Level<T>>,
    /// For each channel, the count of coming outputs that depend on a sample which was not finite.
    pending_nans: Vec<usize>,
    scratch: ScratchPool,
}

/// A uniformly partitioned overlap-save convolution. Lengths of samples count real numbers.
struct Level<T> {
    /// The length of a partition, and of a period.
    period: usize,
    forward: Arc<CpuTransform>,
    inverse: Arc<CpuTransform>,
    /// The spectrum of each partition, which includes the factor of the inverse transform.
    partition_spectra: Vec<Vec<Complex<T>>>,
    channels: Vec<LevelChannel<T>>,
    /// The sum of products of the channel that is being computed.
    sum: Vec<Complex<T>>,
    /// How much of the current period has been consumed.
    position: usize,
    /// The count of the current period's steps that are done. Each channel has a forward transform, a product for each
    /// partition, and an inverse transform.
    finished_steps: usize,
    /// The cost of those steps.
    finished_cost: usize,
}

#[derive(Clone)]
struct LevelChannel<T> {
    /// The samples of the two latest whole periods, and of the current one.
    samples: Vec<T>,
    /// The spectra of earlier pairs of periods, the latest first.
    spectra: Vec<Vec<Complex<T>>>,
    /// The inverse transforms whose second halves are the output for the current period, and for the next.
    outputs: [Vec<T>; 2],
}

impl<T: Number> Tail<T> {
    /// `shape` is the first level's transform, which is as long as the head.
    fn new(shape: Transform, taps: &[T], channels: usize) -> Result<Self> {
        let parts = if shape.domain == Domain::Complex { 2 } else { 1 };
        let count = taps.len() / parts;
        let scratch = ScratchPool::default();
        let mut levels = Vec::new();
        let mut partition = shape.length / 2;
        let max_partition = (MAX_TOTAL_GROWTH * partition).min(MAX_PARTITION);
        while 2 * partition < count {
            let next = (GROWTH * partition).min(max_partition);
            let is_last = next == partition || count <= (2 + MAX_LAST_PARTITIONS) * partition;
            let end = if is_last { count } else { 2 * next };
            let level_taps = &taps[2 * partition * parts..end * parts];
            levels.push(Level::new(
                Transform { length: 2 * partition, ..shape },
                level_taps,
                channels,
                &scratch,
            )?);
            partition = if is_last { count } else { next };
        }
        let has_non_finite_tap = taps.iter().any(|tap| !tap.is_finite());
        Ok(Self { parts, taps: count, has_non_finite_tap, levels, pending_nans: vec![0; channels], scratch })
    }
}

impl<T: Number> FilterTail for Tail<T> {
    unsafe fn add(&mut self, block: &Block) -> Result<()> {
        let Self { parts, taps, has_non_finite_tap, .. } = *self;
        let channels = self.pending_nans.len();
        let numbers = channels * block.length * parts;
        let is_aligned = block.input.cast::<T>().is_aligned() && block.output.cast::<T>().is_aligned();
        require!(
            is_aligned,
            "block",
            "A block and its destination must be aligned to {} bytes.",
            align_of::<T>()
        );
        // SAFETY: passed on from the caller.
        let input = unsafe { from_raw_parts(block.input.cast::<T>(), numbers) };
        // SAFETY: as above.
        let output = unsafe { from_raw_parts_mut(block.output.cast::<T>(), numbers) };
        let (channel_stride, sample_stride) =
            if block.is_interleaved { (1, channels) } else { (block.length, 1) };
        let mut first = 0;
        while first < block.length {
            // Every period ends where one of the first level does.
            let count = (block.length - first).min((self.levels[0].period - self.levels[0].position) / parts);
            for (channel, pending_nans) in self.pending_nans.iter_mut().enumerate() {
                let start = (channel * channel_stride + first * sample_stride) * parts;
                let positions = (start..).step_by(sample_stride * parts).take(count);
                for level in &mut self.levels {
                    level.buffer_samples(
                        channel,
                        positions.clone().flat_map(|at| at..at + parts),
                        input,
                        output,
                    );
                }
                for position in positions {
                    if has_non_finite_tap || input[position..][..parts].iter().any(|part| !part.is_finite()) {
                        *pending_nans = taps;
                    }
                    if *pending_nans > 0 {
                        output[position..][..parts].fill(T::nan());
                        *pending_nans -= 1;
                    }
                }
            }
            self.levels.iter_mut().try_for_each(|level| level.advance(count * parts, &self.scratch))?;
            first += count;
        }
        Ok(())
    }

    fn reset(&mut self) {
        self.pending_nans.fill(0);
        self.levels.iter_mut().for_each(Level::reset);
    }

    fn held_bytes(&self) -> usize {
        let level_bytes = |level: &Level<T>| {
            let spectra_bytes = level.partition_spectra.len() * size_of_val(&level.sum[..]);
            // A channel has three periods of samples, and two outputs of two periods each.
            let channel_bytes = spectra_bytes + 7 * level.period * size_of::<T>();
            spectra_bytes + level.channels.len() * channel_bytes + 2 * level.forward.table_bytes
        };
        self.levels.iter().map(level_bytes).sum()
    }
}

impl<T: Number> Level<T> {
    fn new(shape: Transform, taps: &[T], channels: usize, scratch: &ScratchPool) -> Result<Self> {
        let load = |direction, input: usize, output: usize| {
            let kind = TransformKind::Fourier(shape.domain, direction);
            CpuTransform::load(&Problem::dense(
                kind,
                shape.precision,
                &[shape.length],
                InOut::new(&[input], &[output]),
            ))
        };
        let forward = load(Direction::Forward, shape.length, shape.bins())?;
        let inverse = load(Direction::Inverse, shape.bins(), shape.length)?;
        let period = forward.item_bytes.input / size_of::<T>() / 2;
        let silent_spectrum = vec![Complex::from(T::zero()); shape.bins()];

        let mut partition_spectra = Vec::new();
        let mut padded = vec![T::zero(); 2 * period];
        for partition in taps.chunks(period) {
            padded.fill(T::zero());
            padded[..partition.len()].copy_from_slice(partition);
            let mut spectrum = silent_spectrum.clone();
            transform(&forward, &padded, &mut spectrum, (shape.length as f64).recip(), scratch)?;
            partition_spectra.push(spectrum);
        }
        // This leaves in the pool any scratch that the inverse needs, so that no block has to allocate it.
        transform(&inverse, &silent_spectrum, &mut padded, 1.0, scratch)?;

        let channel = LevelChannel {
            samples: vec![T::zero(); 3 * period],
            spectra: vec![silent_spectrum.clone(); partition_spectra.len()],
            outputs: [(); 2].map(|()| vec![T::zero(); 2 * period]),
        };
        Ok(Self {
            period,
            forward,
            inverse,
            partition_spectra,
            channels: vec![channel; channels],
            sum: silent_spectrum,
            position: 0,
            finished_steps: 0,
            finished_cost: 0,
        })
    }

    /// Stores a channel's next numbers, which are at `positions` in `input`, and adds the level's output for them. A
    /// number that is not finite is stored as 0, since a transform would spread it over whole periods.
    fn buffer_samples(
        &mut self,
        channel: usize,
        positions: impl Iterator<Item = usize>,
        input: &[T],
        output: &mut [T],
    ) {
        let LevelChannel { samples, outputs: [current, _], .. } = &mut self.channels[channel];
        let slots = samples[2 * self.period + self.position..].iter_mut();
        for ((position, slot), &share) in positions.zip(slots).zip(&current[self.period + self.position..]) {
            *slot = if input[position].is_finite() { input[position] } else { T::zero() };
            output[position] = output[position] + share;
        }
    }

    /// Moves on by `count` numbers, and does the share of the period's work that has then fallen due.
    fn advance(&mut self, count: usize, scratch: &ScratchPool) -> Result<()> {
        self.position += count;
        let period_cost = self.channels.len() * (self.partition_spectra.len() + 2 * TRANSFORM_COST);
        while self.finished_cost * self.period < period_cost * self.position {
            self.finished_cost += self.step(scratch)?;
            self.finished_steps += 1;
        }
        if self.position == self.period {
            for channel in &mut self.channels {
                channel.samples.copy_within(self.period.., 0);
                channel.outputs.swap(0, 1);
            }
            self.start_period();
        }
        Ok(())
    }

    /// Does the next step, and returns its cost.
    fn step(&mut self, scratch: &ScratchPool) -> Result<usize> {
        let partitions = self.partition_spectra.len();
        let channel = &mut self.channels[self.finished_steps / (partitions + 2)];
        match self.finished_steps % (partitions + 2) {
            0 => {
                channel.spectra.rotate_right(1);
                transform(
                    &self.forward,
                    &channel.samples[..2 * self.period],
                    &mut channel.spectra[0],
                    1.0,
                    scratch,
                )?;
                self.sum.fill(Complex::from(T::zero()));
                Ok(TRANSFORM_COST)
            }
            step if step <= partitions => {
                let factors = channel.spectra[step - 1].iter().zip(&self.partition_spectra[step - 1]);
                vectorised_wide(
                    #[inline(always)]
                    || {
                        for (sum, (bin, gain)) in self.sum.iter_mut().zip(factors) {
                            *sum = *sum + bin * gain;
                        }
                    },
                );
                Ok(1)
            }
            _ => transform(&self.inverse, &self.sum, &mut channel.outputs[1], 1.0, scratch)
                .map(|()| TRANSFORM_COST),
        }
    }

    fn start_period(&mut self) {
        self.position = 0;
        self.finished_steps = 0;
        self.finished_cost = 0;
    }

    fn reset(&mut self) {
        for LevelChannel { samples, spectra, outputs } in &mut self.channels {
            outputs.iter_mut().chain([samples]).for_each(|numbers| numbers.fill(T::zero()));
            spectra.iter_mut().for_each(|spectrum| spectrum.fill(Complex::from(T::zero())));
        }
        self.start_period();
    }
}

/// Runs one transform on the calling thread.
fn transform<I: bytemuck::Pod, O: bytemuck::Pod>(
    transform: &CpuTransform,
    input: &[I],
    output: &mut [O],
    scale: f64,
    scratch: &ScratchPool,
) -> Result<()> {
    transform.run_slices(input, output, scale, RunContext::new(1, scratch, &AtomicBool::new(false)))
}

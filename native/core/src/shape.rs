//! The arrays of a request, and the checks that turn them into views. Everything is counted in values.

use warpfft_kernels::{Axis, Extent, View, factors};

use crate::error::require;
use crate::{Domain, Result};

/// The longest transform. Its convolution, if it needs one, still has indices of 31 bits.
pub const MAX_LENGTH: usize = 1 << 29;

/// The most dimensions.
pub const MAX_RANK: usize = 32;

/// The most values that a batch may span. Their bytes, and those of any padded copy, can then be counted.
const MAX_VALUES: usize = 1 << 56;

/// A list that usually needs no allocation.
pub type Short<T> = smallvec::SmallVec<[T; 4]>;

/// One item of a batch: an array of samples, and the array of their bins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// The counts of the samples.
    pub dimensions: Short<usize>,
    /// The dimensions that are transformed. Real samples have half their bins along the last one listed.
    pub axes: Short<AxisChoice>,
    /// Where the samples lie.
    pub samples: Layout,
    /// Where the bins lie.
    pub bins: Layout,
}

/// A dimension that is transformed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AxisChoice {
    /// Its position. A negative one counts from the end.
    pub index: isize,
    /// The samples are padded with zeros or cut to this many.
    pub length: Option<usize>,
    /// The bins along it in memory, if not as many as the transform has.
    pub bin_count: Option<usize>,
}

/// Where the values of a batch lie. What is not given is row-major, with no gaps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Before the first value.
    pub offset: usize,
    /// One for each dimension.
    pub strides: Option<Short<usize>>,
    /// From one item to the next.
    pub distance: Option<usize>,
}

/// A valid shape. Its views have only the values that the transform touches.
#[derive(Clone)]
pub(crate) struct Geometry {
    pub axes: Vec<Axis>,
    pub samples: View,
    pub bins: View,
    pub bin_dimensions: Vec<usize>,
    pub max_items: usize,
}

impl Shape {
    /// One row, transformed whole.
    pub fn row(length: usize) -> Self {
        Self { dimensions: [length][..].into(), axes: [AxisChoice::default()][..].into(), ..Self::default() }
    }

    /// Whether either array has a layout of its own.
    pub(crate) fn has_layout(&self) -> bool {
        self.samples != Layout::default() || self.bins != Layout::default()
    }

    /// `is_halved`: the last axis has the bins of real samples.
    pub(crate) fn geometry(&self, is_halved: bool) -> Result<Geometry> {
        let axes = self.checked_axes()?;
        let [mut padded, mut samples, mut bins, mut bin_dimensions] =
            [(); 4].map(|()| self.dimensions.to_vec());
        for (&Axis { index, length }, choice) in axes.iter().zip(&self.axes) {
            let is_last = axes[axes.len() - 1].index == index;
            let whole = if is_halved && is_last { length / 2 + 1 } else { length };
            require!(choice.bin_count != Some(0), "A count of bins must be at least 1, but is 0.");
            bin_dimensions[index] = choice.bin_count.unwrap_or(whole);
            bins[index] = bin_dimensions[index].min(whole);
            samples[index] = samples[index].min(length);
            padded[index] = length;
        }
        let samples = self.samples.view("samples", &self.dimensions)?.with_counts(&samples);
        let bins = self.bins.view("bins", &bin_dimensions)?.with_counts(&bins);
        let volume = padded.iter().fold(1, |volume: usize, &count| volume.saturating_mul(count));
        require!(volume <= MAX_VALUES, "An item must hold at most {MAX_VALUES} values, but is {padded:?}.");
        let max_items = MAX_VALUES / volume.max(samples.distance).max(bins.distance);
        Ok(Geometry { axes, samples, bins, bin_dimensions, max_items })
    }

    fn checked_axes(&self) -> Result<Vec<Axis>> {
        let (dimensions, rank) = (&self.dimensions, self.dimensions.len());
        check_rank(rank)?;
        require!(!dimensions.contains(&0), "Each dimension must be at least 1, but they are {dimensions:?}.");
        require!(!self.axes.is_empty(), "At least one axis must be transformed.");
        let mut axes: Vec<Axis> = Vec::new();
        for &AxisChoice { index: given, length, .. } in &self.axes {
            let signed = rank.cast_signed();
            require!(
                (-signed..signed).contains(&given),
                "Axis {given} is out of range: with {rank} dimensions an axis is from -{rank} to {}.",
                rank - 1
            );
            let index = given.rem_euclid(signed).cast_unsigned();
            require!(
                axes.iter().all(|axis| axis.index != index),
                "Axis {index} is repeated. List each once."
            );
            let length = length.unwrap_or(dimensions[index]);
            check_length(length)?;
            axes.push(Axis { index, length });
        }
        Ok(axes)
    }
}

impl Layout {
    fn view(&self, name: &str, dimensions: &[usize]) -> Result<View> {
        let (rank, mut extents) = (dimensions.len(), Vec::new());
        let given = self.strides.as_ref().map_or(rank, Short::len);
        require!(given == rank, "The {name} need {rank} strides, one for each dimension, but have {given}.");
        let (mut inner, mut span) = (1usize, 1);
        for (index, &count) in dimensions.iter().enumerate().rev() {
            let stride = self.strides.as_ref().map_or(inner, |strides| strides[index]);
            inner = stride.saturating_mul(count);
            span = span.max(inner);
            extents.insert(0, Extent { count, stride });
        }
        let distance = self.distance.unwrap_or(span);
        let steps = || extents.iter().map(|extent| extent.stride).chain([distance]);
        require!(
            steps().all(|step| step > 0),
            "The strides and the distance of the {name} must be at least 1."
        );
        require!(
            span.max(distance).max(self.offset) <= MAX_VALUES,
            "The {name} of an item must span at most {MAX_VALUES} values, but span more."
        );
        Ok(View { offset: self.offset, distance, extents })
    }
}

/// Refuses a view in which two values of `items` items may share a place. Each step through memory has to
/// pass all the values that the smaller steps reach.
pub(crate) fn check_nested(view: &View, items: usize) -> Result<()> {
    let mut extents = [&view.extents[..], &[Extent { count: items, stride: view.distance }]].concat();
    extents.retain(|extent| extent.count > 1);
    extents.sort_by_key(|extent| extent.stride);
    let mut reach = 1;
    for Extent { count, stride } in extents {
        require!(
            stride >= reach,
            "The destination's strides overlap: a stride or distance of {stride} must be at least {reach} to \
             pass the values inside it. Only an input may overlap itself."
        );
        reach += (count - 1) * stride;
    }
    Ok(())
}

/// SciPy's `next_fast_len`: the least length from `target` up with no prime factor above 11, or above 5 for
/// real samples.
pub fn next_fast_length(target: usize, domain: Domain) -> Result<usize> {
    check_length(target)?;
    let primes: &[u64] = if domain == Domain::Real { &[2, 3, 5] } else { &[2, 3, 5, 7, 11] };
    Ok(factors::next_product(target as u64, primes).expect("the maximum length is itself fast") as usize)
}

fn check_rank(rank: usize) -> Result<()> {
    require!((1..=MAX_RANK).contains(&rank), "A shape must have 1 to {MAX_RANK} dimensions, but has {rank}.");
    Ok(())
}

fn check_length(length: usize) -> Result<()> {
    require!(
        (1..=MAX_LENGTH).contains(&length),
        "The length must be from 1 to {MAX_LENGTH}, but is {length}."
    );
    Ok(())
}

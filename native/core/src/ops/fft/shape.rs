//! The arrays of a request, and the checks that turn them into views. Everything is counted in elements.

use smallvec::SmallVec;
use warpfft_kernels::{Axis, Domain, Extent, View, factors};

use crate::Result;
use crate::error::require;
use crate::ops::MAX_LENGTH;

/// The most dimensions of a shape.
pub const MAX_RANK: usize = 32;

/// The most elements that a batch may span. Their size in bytes, and that of any padded copy, then fits 64 bits.
const MAX_ELEMENTS: usize = 1 << 56;

/// A list that usually needs no allocation.
pub type ShortList<T> = SmallVec<[T; 4]>;

/// One item of a batch: an array of samples, and the array of their bins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The dimensions of the samples.
    pub dimensions: ShortList<usize>,
    /// The dimensions that are transformed. Real samples have half their bins along the last one listed.
    pub axes: ShortList<AxisChoice>,
    /// Where the samples are in memory.
    pub samples: StridedLayout,
    /// Where the bins are in memory.
    pub bins: StridedLayout,
}

/// A dimension that is transformed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AxisChoice {
    /// The dimension's index. A negative one counts from the end.
    pub index: isize,
    /// The length that the samples are padded with zeros or truncated to.
    pub length: Option<usize>,
    /// The count of bins in memory along the axis, if that is not as many as the transform has.
    pub bin_count: Option<usize>,
}

/// Where the elements of a batch are. What is not given is row-major, with no gaps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StridedLayout {
    /// The position of the first element.
    pub offset: usize,
    /// One stride for each dimension.
    pub strides: Option<ShortList<usize>>,
    /// The distance from one item to the next.
    pub distance: Option<usize>,
}

/// A valid shape. Its views have only the elements that the transform touches.
pub(super) struct Geometry {
    pub axes: Vec<Axis>,
    pub samples: View,
    pub bins: View,
    /// The dimensions of the bins in memory.
    pub bin_dimensions: Vec<usize>,
    pub max_items: usize,
}

impl Shape {
    /// Whether the caller has given an offset, strides or a distance.
    pub(super) fn has_layout(&self) -> bool {
        self.samples != StridedLayout::default() || self.bins != StridedLayout::default()
    }

    /// Validates the shape. With `is_halved`, the last axis has only the non-negative frequencies of real samples.
    pub(super) fn geometry(&self, is_halved: bool) -> Result<Geometry> {
        let axes = self.checked_axes()?;
        let mut padded = self.dimensions.to_vec();
        let mut used_samples = padded.clone();
        let mut used_bins = padded.clone();
        let mut bin_dimensions = padded.clone();
        for (&Axis { index, length }, choice) in axes.iter().zip(&self.axes) {
            require!(choice.bin_count != Some(0), "shape", "A count of bins must be at least 1, but is 0.");
            let is_last = axes[axes.len() - 1].index == index;
            let all_bins = if is_halved && is_last { length / 2 + 1 } else { length };
            bin_dimensions[index] = choice.bin_count.unwrap_or(all_bins);
            used_bins[index] = bin_dimensions[index].min(all_bins);
            used_samples[index] = used_samples[index].min(length);
            padded[index] = length;
        }

        let samples = self.samples.view("samples", &self.dimensions)?.with_counts(&used_samples);
        let bins = self.bins.view("bins", &bin_dimensions)?.with_counts(&used_bins);
        let volume = padded.iter().copied().fold(1, usize::saturating_mul);
        require!(
            volume <= MAX_ELEMENTS,
            "shape",
            "An item must hold at most {MAX_ELEMENTS} values, but is {padded:?}."
        );
        let max_items = MAX_ELEMENTS / volume.max(samples.distance).max(bins.distance);
        Ok(Geometry { axes, samples, bins, bin_dimensions, max_items })
    }

    fn checked_axes(&self) -> Result<Vec<Axis>> {
        let dimensions = &self.dimensions;
        let rank = dimensions.len();
        require!(
            (1..=MAX_RANK).contains(&rank),
            "shape",
            "A shape must have 1 to {MAX_RANK} dimensions, but has {rank}."
        );
        require!(
            !dimensions.contains(&0),
            "shape",
            "Each dimension must be at least 1, but they are {dimensions:?}."
        );
        require!(!self.axes.is_empty(), "shape", "At least one axis must be transformed.");

        let signed_rank = rank.cast_signed();
        let mut axes: Vec<Axis> = Vec::new();
        for &AxisChoice { index: signed_index, length, .. } in &self.axes {
            require!(
                (-signed_rank..signed_rank).contains(&signed_index),
                "shape",
                "Axis {signed_index} is out of range: with {rank} dimensions an axis is from -{rank} to {}.",
                rank - 1
            );
            let index = signed_index.rem_euclid(signed_rank).cast_unsigned();
            require!(
                axes.iter().all(|axis| axis.index != index),
                "shape",
                "Axis {index} is repeated. List each once."
            );
            let length = length.unwrap_or(dimensions[index]);
            check_length("shape", length)?;
            axes.push(Axis { index, length });
        }
        Ok(axes)
    }
}

impl StridedLayout {
    fn view(&self, noun: &str, dimensions: &[usize]) -> Result<View> {
        let rank = dimensions.len();
        let stride_count = self.strides.as_ref().map_or(rank, ShortList::len);
        require!(
            stride_count == rank,
            "shape",
            "The {noun} need {rank} strides, one for each dimension, but have {stride_count}."
        );
        let mut extents = Vec::new();
        let mut row_major_stride = 1usize;
        let mut span = 1;
        for (index, &count) in dimensions.iter().enumerate().rev() {
            let stride = self.strides.as_ref().map_or(row_major_stride, |strides| strides[index]);
            row_major_stride = stride.saturating_mul(count);
            span = span.max(row_major_stride);
            extents.insert(0, Extent { count, stride });
        }

        let distance = self.distance.unwrap_or(span);
        require!(
            distance > 0 && extents.iter().all(|extent| extent.stride > 0),
            "shape",
            "The strides and the distance of the {noun} must be at least 1."
        );
        require!(
            span.max(distance).max(self.offset) <= MAX_ELEMENTS,
            "shape",
            "The {noun} of an item must span at most {MAX_ELEMENTS} values, but span more."
        );
        Ok(View { offset: self.offset, distance, extents })
    }
}

/// Refuses a destination in which two elements of `items` items may have one address. Each stride has to step over all
/// the elements that the smaller strides reach.
pub(super) fn check_disjoint(view: &View, items: usize) -> Result<()> {
    let mut extents = [&view.extents[..], &[Extent { count: items, stride: view.distance }]].concat();
    extents.retain(|extent| extent.count > 1);
    extents.sort_by_key(|extent| extent.stride);
    let mut min_stride = 1;
    for Extent { count, stride } in extents {
        require!(
            stride >= min_stride,
            "shape",
            "The destination's strides overlap: a stride or distance of {stride} must be at least {min_stride} to \
             pass the values inside it. Only an input may overlap itself."
        );
        min_stride += (count - 1) * stride;
    }
    Ok(())
}

/// SciPy's `next_fast_len`: the smallest length from `target` up with no prime factor above 11, or above 5 for real
/// samples.
pub fn next_fast_length(target: usize, domain: Domain) -> Result<usize> {
    check_length("target", target)?;
    let primes: &[u64] = if domain == Domain::Real { &[2, 3, 5] } else { &[2, 3, 5, 7, 11] };
    Ok(factors::next_product(target as u64, primes).expect("the maximum length is itself fast") as usize)
}

fn check_length(parameter: &'static str, length: usize) -> Result<()> {
    require!(
        (1..=MAX_LENGTH).contains(&length),
        parameter,
        "The length must be from 1 to {MAX_LENGTH}, but is {length}."
    );
    Ok(())
}

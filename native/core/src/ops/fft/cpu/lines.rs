//! The lines along one axis of an array, and copies between them and contiguous rows. Offsets are counted in bytes.

use std::ops::Range;

use warpfft_kernels::{Extent, InOut, Sweep, View};

/// Lines are copied this many at a time, so that neighbours in memory are touched together.
pub(super) const TILE_LINES: usize = 16;

pub(crate) struct Lines {
    /// The dimensions that number the lines, the fastest first. The last one counts the items, and has no end.
    dimensions: Vec<Extent>,
    /// The dimension that the lines run along.
    axis: Extent,
    offset: usize,
    element_bytes: usize,
    /// The count of lines in an item.
    pub per_item: usize,
}

/// Where one element, or the first of a contiguous range, is in the array and in the rows.
#[derive(Clone, Copy, Default)]
struct Offsets {
    array: usize,
    rows: usize,
}

impl Lines {
    /// The lines of `view` along `axis`, numbered in the order in which they would lie in the memory of `order`.
    pub fn new(view: &View, element_bytes: usize, axis: usize, order: &View) -> Self {
        let in_bytes = |index: usize| Extent {
            stride: view.extents[index].stride * element_bytes,
            ..view.extents[index]
        };
        let mut others = Vec::from_iter(
            (0..view.extents.len()).filter(|&index| index != axis && view.extents[index].count > 1),
        );
        others.sort_by_key(|&index| order.extents[index].stride);
        let mut dimensions = Vec::from_iter(others.into_iter().map(in_bytes));
        let per_item = dimensions.iter().map(|dimension| dimension.count).product();
        dimensions.push(Extent { count: usize::MAX, stride: view.distance * element_bytes });
        Self {
            dimensions,
            axis: in_bytes(axis),
            offset: view.offset * element_bytes,
            element_bytes,
            per_item,
        }
    }

    /// The lines that a sweep reads, and those that it writes.
    pub fn of_sweep(sweep: &Sweep) -> InOut<Self> {
        let element_bytes = sweep.line.element_bytes();
        let order = &sweep.destination.view;
        InOut::new(
            Self::new(&sweep.source.view, element_bytes.input, sweep.axis, order),
            Self::new(order, element_bytes.output, sweep.axis, order),
        )
    }

    /// The count of consecutive lines of an item that start at consecutive elements. It divides the item's lines.
    pub fn adjacent_count(&self) -> usize {
        let mut count = 1;
        for dimension in &self.dimensions[..self.dimensions.len() - 1] {
            if dimension.stride != count * self.element_bytes {
                break;
            }
            count *= dimension.count;
        }
        count
    }

    /// Whether the lines are contiguous rows of `row_bytes`.
    pub fn are_rows(&self, row_bytes: usize) -> bool {
        let next_stride = |stride: usize, dimension: &Extent| {
            (dimension.stride == stride).then_some(stride.saturating_mul(dimension.count))
        };
        self.line_bytes() == row_bytes
            && !self.is_strided()
            && self.dimensions.iter().try_fold(row_bytes, next_stride).is_some()
    }

    /// Whether the elements of a line have others between them.
    pub fn is_strided(&self) -> bool {
        self.axis.stride > self.element_bytes
    }

    /// The offset of a line's first element.
    pub fn offset(&self, mut line: usize) -> usize {
        let mut offset = self.offset;
        for &Extent { count, stride } in &self.dimensions {
            if line < count {
                return offset + line * stride;
            }
            offset += line % count * stride;
            line /= count;
        }
        offset
    }

    /// Copies `lines` of an array to `rows`, and pads each row with zeros.
    ///
    /// # Safety
    /// The array is readable for those lines.
    pub unsafe fn gather(&self, array: *const u8, lines: Range<usize>, rows: &mut [u8]) {
        let row_bytes = rows.len() / lines.len();
        rows.chunks_exact_mut(row_bytes).for_each(|row| row[self.line_bytes()..].fill(0));
        let rows = rows.as_mut_ptr();
        // SAFETY: the offsets lie inside those lines, and the slicing above showed that the rows hold them.
        self.for_each_copy(lines, row_bytes, |offsets, bytes| unsafe {
            rows.add(offsets.rows).copy_from_nonoverlapping(array.add(offsets.array), bytes);
        });
    }

    /// Copies the start of each of `rows` to `lines` of an array.
    ///
    /// # Safety
    /// The array is writable for those lines, and no other thread uses them.
    pub unsafe fn scatter(&self, rows: &[u8], lines: Range<usize>, array: *mut u8) {
        let row_bytes = rows.len() / lines.len();
        assert!(self.line_bytes() <= row_bytes);
        // SAFETY: the offsets lie inside those lines, and the rows hold them.
        self.for_each_copy(lines, row_bytes, |offsets, bytes| unsafe {
            array.add(offsets.array).copy_from_nonoverlapping(rows.as_ptr().add(offsets.rows), bytes);
        });
    }

    fn line_bytes(&self) -> usize {
        self.axis.count * self.element_bytes
    }

    /// Calls `copy` with the offsets and the size of each contiguous range of bytes in `lines`.
    fn for_each_copy(&self, lines: Range<usize>, row_bytes: usize, copy: impl Fn(Offsets, usize)) {
        for first in lines.clone().step_by(TILE_LINES) {
            let mut starts = [Offsets::default(); TILE_LINES];
            let starts = &mut starts[..TILE_LINES.min(lines.end - first)];
            for (start, line) in starts.iter_mut().zip(first..) {
                *start = Offsets { array: self.offset(line), rows: (line - lines.start) * row_bytes };
            }
            // A constant size makes each copy one instruction.
            match self.element_bytes {
                _ if !self.is_strided() => starts.iter().for_each(|&start| copy(start, self.line_bytes())),
                4 => transpose::<4>(starts, self.axis, &copy),
                8 => transpose::<8>(starts, self.axis, &copy),
                _ => transpose::<16>(starts, self.axis, &copy),
            }
        }
    }
}

/// Calls `copy` for each element of a tile of strided lines.
fn transpose<const ELEMENT_BYTES: usize>(starts: &[Offsets], axis: Extent, copy: impl Fn(Offsets, usize)) {
    // A few elements of each line are copied together, since rows whose length is a power of two share a cache set.
    const GROUP: usize = 4;
    let copy_element = |start: Offsets, index: usize| {
        copy(
            Offsets { array: start.array + index * axis.stride, rows: start.rows + index * ELEMENT_BYTES },
            ELEMENT_BYTES,
        );
    };
    for first in (0..axis.count / GROUP).map(|group| group * GROUP) {
        starts.iter().for_each(|&start| (first..first + GROUP).for_each(|index| copy_element(start, index)));
    }
    for index in axis.count / GROUP * GROUP..axis.count {
        starts.iter().for_each(|&start| copy_element(start, index));
    }
}

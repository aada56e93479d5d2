//! The lines along one axis of two arrays, and copies between them and rows that lie end to end.

use std::ops::Range;

use warpfft_kernels::View;

/// Lines are copied this many at a time, so that neighbours in memory are touched together.
pub(super) const TILE: usize = 16;

/// Indexes the two arrays.
pub(super) const SOURCE: usize = 0;
pub(super) const DESTINATION: usize = 1;

/// Lines are numbered with the digit first that moves least in memory. Everything is counted in bytes.
pub(super) struct Lines {
    /// Each digit's count, and its stride in each array. The last digit counts the items, and has no end.
    digits: Vec<(usize, [usize; 2])>,
    ends: [End; 2],
    pub per_item: usize,
}

#[derive(Clone, Copy)]
struct End {
    offset: usize,
    count: usize,
    stride: usize,
    element: usize,
}

impl Lines {
    pub fn new(views: [&View; 2], element_bytes: (usize, usize), axis: usize) -> Self {
        let elements = <[usize; 2]>::from(element_bytes);
        let both =
            |of: &dyn Fn(&View) -> usize| [SOURCE, DESTINATION].map(|side| of(views[side]) * elements[side]);
        let others = (0..views[SOURCE].extents.len()).filter(|&index| index != axis);
        let digit =
            |index: usize| (views[SOURCE].extents[index].count, both(&|view| view.extents[index].stride));
        let mut digits: Vec<_> = others.map(digit).filter(|digit| digit.0 > 1).collect();
        digits.sort_by_key(|digit| digit.1[DESTINATION]);
        let per_item = digits.iter().map(|digit| digit.0).product();
        digits.push((usize::MAX, both(&|view| view.distance)));
        let ends = [SOURCE, DESTINATION].map(|side| {
            let (view, element) = (views[side], elements[side]);
            let extent = view.extents[axis];
            End {
                offset: view.offset * element,
                count: extent.count,
                stride: extent.stride * element,
                element,
            }
        });
        Self { digits, ends, per_item }
    }

    /// Whether an array's lines already are rows of `row_bytes`, end to end.
    pub fn are_rows(&self, side: usize, row_bytes: usize) -> bool {
        let End { count, stride, element, .. } = self.ends[side];
        let nested = |inner: usize, digit: &(usize, [usize; 2])| {
            (digit.1[side] == inner).then_some(inner.saturating_mul(digit.0))
        };
        count * element == row_bytes
            && stride == element
            && self.digits.iter().try_fold(row_bytes, nested).is_some()
    }

    /// Whether the values of an array's lines have others between them.
    pub fn are_strided(&self, side: usize) -> bool {
        self.ends[side].stride > self.ends[side].element
    }

    /// The bytes before a line's first value.
    pub fn start(&self, side: usize, mut line: usize) -> usize {
        let mut start = self.ends[side].offset;
        for &(count, strides) in &self.digits {
            if line < count {
                return start + line * strides[side];
            }
            (start, line) = (start + line % count * strides[side], line / count);
        }
        start
    }

    /// Copies `lines` of an array to `rows`, and pads each with zeros.
    ///
    /// # Safety
    /// The array is readable for those lines.
    pub unsafe fn gather(&self, side: usize, array: *const u8, lines: Range<usize>, rows: &mut [u8]) {
        let (row_bytes, end) = (rows.len() / lines.len(), self.ends[side]);
        rows.chunks_exact_mut(row_bytes).for_each(|row| row[end.count * end.element..].fill(0));
        let rows = rows.as_mut_ptr();
        // SAFETY: `visit` gives places inside those lines, and the slicing above showed that rows hold them.
        self.visit(side, lines, row_bytes, |place, row, bytes| unsafe {
            rows.add(row).copy_from_nonoverlapping(array.add(place), bytes);
        });
    }

    /// Copies the start of each of `rows` to `lines` of an array.
    ///
    /// # Safety
    /// The array is writable for those lines, and no other thread uses them.
    pub unsafe fn scatter(&self, side: usize, rows: &[u8], lines: Range<usize>, array: *mut u8) {
        let (row_bytes, end) = (rows.len() / lines.len(), self.ends[side]);
        assert!(end.count * end.element <= row_bytes);
        // SAFETY: `visit` gives places inside those lines, and the rows hold them.
        self.visit(side, lines, row_bytes, |place, row, bytes| unsafe {
            array.add(place).copy_from_nonoverlapping(rows.as_ptr().add(row), bytes);
        });
    }

    /// Calls `copy` with each run of bytes: its place in the array, its place in the rows and its size.
    fn visit(&self, side: usize, lines: Range<usize>, row_bytes: usize, copy: impl Fn(usize, usize, usize)) {
        let End { count, stride, element, .. } = self.ends[side];
        for first in lines.clone().step_by(TILE) {
            let mut starts = [(0, 0); TILE];
            let starts = &mut starts[..TILE.min(lines.end - first)];
            for (start, line) in starts.iter_mut().zip(first..) {
                *start = (self.start(side, line), (line - lines.start) * row_bytes);
            }
            // A constant size makes each copy one instruction.
            match element {
                _ if stride == element => {
                    starts.iter().for_each(|&(place, row)| copy(place, row, count * element))
                }
                4 => across::<4>(starts, count, stride, &copy),
                8 => across::<8>(starts, count, stride, &copy),
                _ => across::<16>(starts, count, stride, &copy),
            }
        }
    }
}

fn across<const BYTES: usize>(
    starts: &[(usize, usize)],
    count: usize,
    stride: usize,
    copy: impl Fn(usize, usize, usize),
) {
    // A run of each line at a time, since rows whose length is a power of two share a set of the cache.
    const RUN: usize = 4;
    let value = |(place, row), index| copy(place + index * stride, row + index * BYTES, BYTES);
    for first in (0..count / RUN).map(|run| run * RUN) {
        starts.iter().for_each(|&line| (first..first + RUN).for_each(|index| value(line, index)));
    }
    for index in count / RUN * RUN..count {
        starts.iter().for_each(|&line| value(line, index));
    }
}

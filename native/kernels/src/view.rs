//! Where the values of a batch of arrays lie. Everything is counted in values, not bytes.

/// One dimension of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    /// Values along it, at least 1.
    pub count: usize,
    /// From one to the next.
    pub stride: usize,
}

/// A batch of equal arrays, its items.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct View {
    /// Before the first value.
    pub offset: usize,
    /// From one item to the next.
    pub distance: usize,
    /// The dimensions of an item.
    pub extents: Vec<Extent>,
}

impl View {
    /// Row-major items that lie end to end.
    pub fn dense(counts: &[usize]) -> Self {
        let extent = |(index, &count)| Extent { count, stride: counts[index + 1..].iter().product() };
        Self {
            offset: 0,
            distance: counts.iter().product(),
            extents: counts.iter().enumerate().map(extent).collect(),
        }
    }

    /// The count along each dimension.
    pub fn counts(&self) -> Vec<usize> {
        self.extents.iter().map(|extent| extent.count).collect()
    }

    /// The same memory, with other counts.
    pub fn with_counts(&self, counts: &[usize]) -> Self {
        let extents = self.extents.iter().zip(counts).map(|(&extent, &count)| Extent { count, ..extent });
        Self { extents: extents.collect(), ..*self }
    }

    /// The values in an item.
    pub fn volume(&self) -> usize {
        self.extents.iter().map(|extent| extent.count).product()
    }

    /// Whether the items are row-major, and lie end to end from the start.
    pub fn is_dense(&self) -> bool {
        let nested = |inner, extent: &Extent| {
            (extent.count == 1 || extent.stride == inner).then_some(inner * extent.count)
        };
        self.offset == 0 && self.extents.iter().rev().try_fold(1, nested) == Some(self.distance)
    }

    /// The position just past the last value of `items` items.
    pub fn reach(&self, items: usize) -> usize {
        let last: usize = self.extents.iter().map(|extent| (extent.count - 1) * extent.stride).sum();
        self.offset + (items - 1) * self.distance + last + 1
    }
}

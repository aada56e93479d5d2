//! The items of a dense task in host memory, as chunks.

use std::ops::Range;

use warpfft_kernels::Task;

use super::GpuTransform;
use super::chunks::Units;
use super::pipeline::Feed;
use crate::cuda::Current;
use crate::items::HostItems;
use crate::{DeviceItems, Direction, Result};

pub(crate) struct Items<'a> {
    pub transform: &'a dyn GpuTransform,
    pub job: (Direction, &'a Task),
    pub items: HostItems,
    pub scale: f64,
}

impl Items<'_> {
    fn numbers(&self, units: usize, chunk: usize) -> Range<usize> {
        chunk * units..self.items.count.min((chunk + 1) * units)
    }
}

impl Feed for Items<'_> {
    fn arrays(&self) -> [(*mut u8, usize); 3] {
        let (input, output) = self.job.1.reach_bytes(self.items.count);
        [(self.items.input.cast_mut(), input), (std::ptr::null_mut(), 0), (self.items.output, output)]
    }

    fn units(&self) -> Units {
        let (input, output) = self.job.1.item_bytes();
        Units { count: self.items.count, each: [input, 0, output], extra: [0; 3] }
    }

    fn chunks(&self, units: usize) -> usize {
        self.items.count.div_ceil(units)
    }

    fn ranges(&self, units: usize, chunk: usize) -> [Range<usize>; 3] {
        let numbers = self.numbers(units, chunk);
        self.units().each.map(|bytes| numbers.start * bytes..numbers.end * bytes)
    }

    fn scratch_bytes(&self, units: usize) -> Result<usize> {
        self.transform.scratch_bytes(self.job, units)
    }

    fn held_scratch_bytes(&self) -> usize {
        self.transform.held_scratch_bytes()
    }

    fn enqueue(
        &self,
        current: &Current,
        units: usize,
        chunk: usize,
        [input, _, output]: [u64; 3],
    ) -> Result<()> {
        let items = DeviceItems { input, output, count: self.numbers(units, chunk).len() };
        self.transform.enqueue(current, self.job, items, self.scale)
    }
}

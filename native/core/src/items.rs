//! The data of one call: where its input and its destination start, and how many items they hold.

use warpfft_kernels::{Precision, Task, View};

use crate::Result;
use crate::cuda::{DeviceMemory, PinnedMemory};
use crate::error::require;

/// Items in host memory. The two arrays are apart, or they are the same values.
#[derive(Clone, Copy)]
pub(crate) struct HostItems {
    pub input: *const u8,
    pub output: *mut u8,
    pub count: usize,
}

// SAFETY: the caller lends the memory for the whole call, and threads that share it write different values.
unsafe impl Send for HostItems {}
// SAFETY: as above.
unsafe impl Sync for HostItems {}

impl HostItems {
    /// Checks the addresses.
    ///
    /// # Safety
    /// Unless null, `input` is readable and `output` writable for `count` items of `task` while the result lives.
    pub unsafe fn new(task: &Task, input: *const u8, output: *mut u8, count: usize) -> Result<Self> {
        check_addresses([input.addr(), output.addr()], task.precision)?;
        check_overlap(task, (input.addr(), output.addr()), count)?;
        Ok(Self { input, output, count })
    }

    /// At most `most` of the items, from number `first` on.
    pub fn slice(self, task: &Task, first: usize, most: usize) -> Self {
        let (input, output) = task.distance_bytes();
        Self {
            input: self.input.wrapping_add(first * input),
            output: self.output.wrapping_add(first * output),
            count: most.min(self.count - first),
        }
    }

    /// Whether the results replace the input. Equal starts with values apart count too, which is only cautious.
    pub fn is_in_place(self) -> bool {
        std::ptr::eq(self.input, self.output)
    }

    /// Whether the input and the output both lie in pinned memory.
    pub fn are_pinned(self, task: &Task) -> bool {
        self.ranges(task).into_iter().all(|range| PinnedMemory::holds(range, false))
    }

    /// Whether kernels can use both where they lie.
    pub fn are_mapped(self, task: &Task) -> bool {
        self.ranges(task).into_iter().all(|range| PinnedMemory::holds(range, true))
    }

    fn ranges(self, task: &Task) -> [std::ops::Range<usize>; 2] {
        let (input, output) = task.reach_bytes(self.count);
        [(self.input.addr(), input), (self.output.addr(), output)].map(|(start, bytes)| start..start + bytes)
    }
}

/// Items at addresses that a GPU can reach, aligned as complex numbers.
#[derive(Clone, Copy)]
pub struct DeviceItems {
    pub(crate) input: u64,
    pub(crate) output: u64,
    pub(crate) count: usize,
}

impl DeviceItems {
    /// The first `count` items of `task` in two allocations, or in one.
    ///
    /// # Panics
    /// If they do not hold that many.
    pub fn new(task: &Task, input: &DeviceMemory, output: &DeviceMemory, count: usize) -> Result<Self> {
        let reach = task.reach_bytes(count);
        assert!(reach.0 <= input.bytes() && reach.1 <= output.bytes());
        check_overlap(task, (input.address() as usize, output.address() as usize), count)?;
        Ok(Self { input: input.address(), output: output.address(), count })
    }

    /// The same items, `distances` bytes apart, at most `most` at a time.
    pub(crate) fn slices(self, distances: (usize, usize), most: usize) -> impl Iterator<Item = Self> {
        (0..self.count).step_by(most).map(move |first| Self {
            input: self.input + (first * distances.0) as u64,
            output: self.output + (first * distances.1) as u64,
            count: most.min(self.count - first),
        })
    }
}

/// Refuses an input's or a destination's address that no array of such numbers has.
pub(crate) fn check_addresses(addresses: [usize; 2], precision: Precision) -> Result<()> {
    let alignment = precision.real_bytes();
    for address in addresses {
        require!(address != 0, "The input and the destination must not be null.");
        require!(
            address.is_multiple_of(alignment),
            "The input and the destination must be aligned to {alignment} bytes."
        );
    }
    Ok(())
}

pub(crate) fn check_overlap(task: &Task, (input, output): (usize, usize), count: usize) -> Result<()> {
    let range = |start, view: &View, bytes| start + view.offset * bytes..start + view.reach(count) * bytes;
    let (input_bytes, output_bytes) = task.element_bytes();
    let (read, written) = (range(input, &task.input, input_bytes), range(output, &task.output, output_bytes));
    let is_in_place = || (input, input_bytes, &task.input) == (output, output_bytes, &task.output);
    require!(
        read.end <= written.start || written.end <= read.start || is_in_place(),
        "The input and the destination overlap. They must be apart, or exactly the same memory with the same \
         type and layout."
    );
    Ok(())
}

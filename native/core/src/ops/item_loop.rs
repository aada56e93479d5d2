//! The CPU's loop for operations that work on one whole item at a time: wavelets and solves.

use std::slice::{from_raw_parts, from_raw_parts_mut};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::Result;
use crate::backend::cpu::{MIN_TASK_BYTES, MIN_TASKS_PER_THREAD, parallel_for};
use crate::plan::{Array, Part, Run, RunContext};

/// The items of one part of a call. Threads take whole items if there are enough, and otherwise share each item.
pub(super) struct ItemLoop<'a> {
    run: &'a Run<'a>,
    arrays: &'a [Array],
    part: Part,
    items_per_task: usize,
    /// The count of threads that take items.
    threads: usize,
    /// The context for the work within one item.
    pub item_context: RunContext<'a>,
}

/// One item's elements in each array of a call.
pub(super) struct Item<'a> {
    run: &'a Run<'a>,
    arrays: &'a [Array],
    index: usize,
}

impl<'a> ItemLoop<'a> {
    /// # Safety
    /// As for [`CpuExecutable::run`](crate::plan::CpuExecutable::run), while the result lives.
    pub unsafe fn new(run: &'a Run<'a>, arrays: &'a [Array], part: Part) -> Self {
        let item_bytes =
            run.layout.arrays.iter().map(|array| array.length * array.element_bytes).fold(1, usize::max);
        let items_per_task = MIN_TASK_BYTES.div_ceil(item_bytes);
        let tasks = part.subpart_count(items_per_task);
        let max_threads = run.context.threads;
        let shares_items = items_per_task == 1 && tasks < max_threads.div_ceil(2);
        let threads = match items_per_task {
            _ if shares_items => 1,
            1 => max_threads,
            _ => max_threads.min(tasks.div_ceil(MIN_TASKS_PER_THREAD)),
        };
        let item_context = RunContext { threads: if shares_items { max_threads } else { 1 }, ..run.context };
        Self { run, arrays, part, items_per_task, threads, item_context }
    }

    /// Calls `work` for each item, with `scratch_length` numbers of scratch, and reports the progress.
    pub fn for_each<T: Pod>(
        &self,
        scratch_length: usize,
        work: impl Fn(&Item, &mut [T]) -> Result<()> + Sync,
    ) -> Result<()> {
        let Self { run, arrays, part, items_per_task, .. } = *self;
        parallel_for(part.subpart_count(items_per_task), self.threads, |task| {
            run.context.check_cancelled()?;
            let Part { first_item, items, .. } = part.subpart(items_per_task, task);
            run.context.scratch.with(scratch_length.max(1) * size_of::<T>(), |scratch| {
                run.context.note_writing();
                (first_item..first_item + items)
                    .try_for_each(|index| work(&Item { run, arrays, index }, cast_slice_mut(scratch)))
            })??;
            run.context.advance(items);
            Ok(())
        })
    }
}

impl Item<'_> {
    /// The item's elements in the input with that index.
    ///
    /// # Safety
    /// The result is not used while an output that is the same memory is borrowed.
    pub unsafe fn input<T: Pod>(&self, array: usize) -> &[T] {
        let (start, bytes) = self.bytes(array);
        // SAFETY: the loop was promised that the array holds the item.
        cast_slice(unsafe { from_raw_parts(start, bytes) })
    }

    /// The item's elements in the output with that index.
    ///
    /// # Safety
    /// No other slice of the same memory is in use.
    #[expect(clippy::mut_from_ref, reason = "an item has several outputs, which are borrowed together")]
    pub unsafe fn output<T: Pod>(&self, array: usize) -> &mut [T] {
        let (start, bytes) = self.bytes(array);
        // SAFETY: the loop was promised that the array holds the item, and gives each item to one task.
        cast_slice_mut(unsafe { from_raw_parts_mut(start, bytes) })
    }

    fn bytes(&self, array: usize) -> (*mut u8, usize) {
        let layout = &self.run.layout.arrays[array];
        let bytes = layout.length * layout.element_bytes;
        (self.arrays[array].start.wrapping_add(self.index * bytes), bytes)
    }
}

//! One call over several devices. Each takes a part at a time, so a faster device takes more. The parts shrink as the
//! work runs out, so that all devices finish together.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::HostRun;
use crate::Result;
use crate::backend::cpu::parallel_for_each;
use crate::backend::lock;
use crate::device::Device;
use crate::plan::Part;

/// A part is a device's even share of the remaining work, divided by this.
const PARTS_PER_SHARE: usize = 3;

/// A GPU spends most of a smaller part filling and draining its pipeline.
const MIN_PART_BYTES: usize = 4 << 20;

pub(crate) struct Split {
    pub devices: Vec<Device>,
    latest: Mutex<Shares>,
}

/// How a call was divided.
struct Shares {
    /// What was counted, such as "rows".
    noun: &'static str,
    /// The count that each device took.
    counts: Vec<usize>,
}

/// Hands out the parts of one call.
struct WorkQueue {
    whole: Part,
    devices: usize,
    /// The fewest frames in a part, unless it ends an item.
    min_frames: usize,
    /// The index of the next frame, counted over all items.
    next_frame: AtomicUsize,
}

impl WorkQueue {
    fn new(call: &HostRun, devices: usize) -> Self {
        let layout = call.run.layout;
        let whole = call.whole();
        let frame_bytes = layout.arrays[0].step * layout.arrays[0].element_bytes;
        let indivisible_frames = match (layout.sums_items(), layout.sums_frames()) {
            (true, _) => whole.size(),
            (_, true) => layout.frames,
            _ => 1,
        };
        let min_frames = (MIN_PART_BYTES / frame_bytes).min(whole.size() / devices).max(indivisible_frames);
        Self { whole, devices, min_frames, next_frame: AtomicUsize::new(0) }
    }

    fn next(&self) -> Option<Part> {
        let advance = |frame| (frame < self.whole.size()).then(|| frame + self.part_at(frame).size());
        self.next_frame.fetch_update(Relaxed, Relaxed, advance).ok().map(|frame| self.part_at(frame))
    }

    fn stop(&self) {
        self.next_frame.store(self.whole.size(), Relaxed);
    }

    fn part_at(&self, frame: usize) -> Part {
        let remaining = self.whole.size() - frame;
        let max_frames = (remaining / (PARTS_PER_SHARE * self.devices)).max(self.min_frames);
        let first_item = frame / self.whole.frames;
        let rest = match frame % self.whole.frames {
            0 => Part { first_item, items: self.whole.items - first_item, ..self.whole },
            first_frame => {
                Part { first_item, items: 1, first_frame, frames: self.whole.frames - first_frame }
            }
        };
        rest.subpart(max_frames, 0)
    }
}

impl Split {
    pub fn new(devices: &[Device]) -> Self {
        Self { devices: devices.to_vec(), latest: Mutex::new(Shares { noun: "calls", counts: Vec::new() }) }
    }

    pub fn reason(&self) -> String {
        let Shares { noun, counts } = &*lock(&self.latest);
        let shares =
            self.devices.iter().zip(counts).map(|(device, count)| format!(" {count} went to {device}."));
        format!("The {noun} are split over the named devices.{}", String::from_iter(shares))
    }

    pub(super) fn run(&self, call: &HostRun) -> Result<()> {
        let device_count = self.devices.len();
        let queue = WorkQueue::new(call, device_count);
        // A GPU needs more than one thread only to stage pageable memory.
        let is_pinned = call.is_pinned();
        let threads_for = |device| match call.run.context.threads {
            threads if is_pinned && device == Device::Cpu => threads.saturating_sub(device_count - 1).max(1),
            threads => (threads / device_count).max(1),
        };

        // Each device's first part is set aside, so that a device which starts late still gets one.
        let first_parts = Vec::from_iter(self.devices.iter().map(|_| queue.next()));
        let mut counts = vec![0; device_count];
        let workers = self.devices.iter().zip(first_parts).zip(&mut counts);
        parallel_for_each(workers, device_count, |((&device, first_part), count)| {
            for part in first_part.into_iter().chain(std::iter::from_fn(|| queue.next())) {
                // SAFETY: the queue hands out each frame once.
                unsafe { call.run_part(device, part, threads_for(device)) }.inspect_err(|_| queue.stop())?;
                *count += part.size();
            }
            Ok(())
        })?;
        let noun = if call.run.layout.frames == 1 { call.run.layout.item_noun } else { "frames" };
        *lock(&self.latest) = Shares { noun, counts };
        Ok(())
    }
}

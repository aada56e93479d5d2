//! Direct sums on a GPU, which need no scratch.

use std::sync::Arc;

use bytemuck::cast_slice;
use warpfft_kernels::InOut;
use warpfft_kernels::launcher::MAX_POSITIONS;
use warpfft_kernels::signal::{PolyphaseShape, PolyphaseSum};

use super::{PartRanges, PolyphaseFilter};
use crate::Result;
use crate::backend::cpu::HostMemory;
use crate::backend::cuda::{DeviceMemory, Function, Gpu, StreamContext};
use crate::ops::launch_per_result;
use crate::plan::{Executable, GpuExecutable, Part, Run};

pub(crate) struct GpuPolyphase {
    filter: Arc<PolyphaseFilter>,
    function: Arc<Function>,
    taps: DeviceMemory,
    /// How far after the sum of phase 0 that of each phase starts.
    offsets: DeviceMemory,
}

impl GpuPolyphase {
    pub fn new(gpu: &Gpu, filter: Arc<PolyphaseFilter>) -> Result<Self> {
        let shape = filter.shape;
        HostMemory::probe(2 * shape.table_length() * size_of::<f64>())?;
        let mut taps = vec![0.0; shape.table_length()];
        for phase in 0..shape.up {
            for (term, tap) in filter.phase_taps(phase).enumerate() {
                taps[shape.table_index(phase, term)] = tap;
            }
        }
        let offsets =
            Vec::from_iter((0..shape.up).map(|phase| (filter.offset(phase) - filter.offset(0)) as u32));
        Ok(Self {
            function: Function::load(gpu, &shape.kernel())?,
            taps: gpu.upload(&shape.precision.encode_real(taps))?,
            offsets: gpu.upload(cast_slice(&offsets))?,
            filter,
        })
    }
}

impl Executable for GpuPolyphase {
    fn recipe(&self) -> String {
        self.filter.recipe()
    }

    fn held_bytes(&self) -> usize {
        self.filter.held_bytes() + self.function.bytes + self.taps.bytes() + self.offsets.bytes()
    }
}

impl GpuExecutable for GpuPolyphase {
    unsafe fn enqueue(
        &self,
        run: &Run,
        addresses: &[u64],
        part: Part,
        stream: &mut StreamContext,
    ) -> Result<()> {
        let shape @ PolyphaseShape { precision, up, down, terms, .. } = self.filter.shape;
        let ranges = PartRanges::new(run, part);
        let pitches = InOut::new(run.layout.arrays[0].length, run.layout.arrays[1].length);
        let sample_bytes = run.layout.arrays[0].element_bytes.cast_signed();
        let address = |array: usize, position: isize| {
            addresses[array].wrapping_add_signed((position * sample_bytes) as i64)
        };

        // These limits keep a launch's threads and positions below 2^31, with room for its rounding to periods.
        let period_size = (up * shape.lanes()).max(down);
        let max_outputs = (MAX_POSITIONS / 2 / period_size).max(1) * up;
        let channel_size = pitches.input.max((pitches.output.div_ceil(up) + 4) * period_size);
        for channels in part.subparts((MAX_POSITIONS / 2 / channel_size).max(1) * part.frames) {
            let channel_start = pitches.map(|pitch| (channels.first_item * pitch).cast_signed());
            for first in ranges.outputs.clone().step_by(max_outputs) {
                let first_phase = (ranges.origin.output + first) % up;
                let phase_offset = self.filter.offset(first_phase) - self.filter.offset(0);
                let period_start = ranges.first_sample(&self.filter, first) - phase_offset.cast_signed();
                for earlier_terms in (0..terms).step_by(shape.terms_per_launch()) {
                    let origin = period_start + earlier_terms.cast_signed();
                    let position =
                        |sample: usize| sample.saturating_add_signed(-origin).min(2 * MAX_POSITIONS - 1);
                    let arguments = shape.arguments(&PolyphaseSum {
                        addresses: InOut::new(
                            address(0, channel_start.input + origin),
                            address(1, channel_start.output + first.cast_signed()),
                        ),
                        taps: self.taps.address()
                            + (shape.table_index(0, earlier_terms) * precision.real_bytes()) as u64,
                        offsets: self.offsets.address(),
                        channels: channels.items,
                        pitches: if channels.items == 1 { InOut::both(0) } else { pitches },
                        outputs: max_outputs.min(ranges.outputs.end - first),
                        first_phase,
                        signal_start: position(ranges.samples.start),
                        signal_end: position(ranges.samples.end),
                        earlier_terms,
                    });
                    // SAFETY: the kernel reads only the part's samples and the tables, and writes the part's outputs.
                    unsafe { launch_per_result(stream, &self.function, arguments) }?;
                }
            }
        }
        Ok(())
    }
}

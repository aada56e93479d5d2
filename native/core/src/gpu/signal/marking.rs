//! A convolution whose transforms read NaN and infinity as 0, followed by the launches that mark their [`Footprint`].

use warpfft_kernels::signal::{Dilation, Mask};

use super::Route;
use super::run::Run;
use crate::Result;
use crate::cuda::Function;
use crate::gpu::LoadedSchedule;
use crate::signal::{Filtering, Footprint, Reach, Tile};

pub(super) struct Marking {
    pub transforms: Box<dyn Route>,
    pub dilation: Function,
    pub real_bytes: usize,
}

impl Route for Marking {
    fn enqueue(&self, run: &mut Run, tile: Tile) -> Result<()> {
        let flag = run.take_non_finite_flag()?;
        self.transforms.enqueue(run, tile)?;

        let (layout, parts) = (run.layout, run.layout.bytes[0] / self.real_bytes);
        let Footprint { rows, mut columns } = layout.footprint.expect("a marking is made for a footprint");
        let (mut input_pitch, mut output_pitch) = (columns.samples, columns.outputs);
        if tile.frames < layout.frames {
            // The tile has some blocks of one channel, and only their samples are sure to be on the GPU.
            let [samples, outputs] = layout.within(tile);
            let lead = samples.start + layout.lead - outputs.start;
            columns = Reach { samples: samples.len(), outputs: outputs.len(), lead, ..columns };
        }
        if tile.channels * rows.samples == 1 {
            (input_pitch, output_pitch) = (0, 0);
        }
        let input = Mask { address: run.input(0, tile), pitch: input_pitch, length: columns.samples, parts };
        let mut launches = Vec::new();
        plan_axis(&mut launches, flag, input, columns, tile.channels * rows.samples, 1);
        if rows.samples > 1 || rows.outputs > 1 {
            let input =
                Mask { address: 0, pitch: rows.samples * columns.outputs, length: rows.samples, parts: 1 };
            plan_axis(&mut launches, flag, input, rows, tile.channels, columns.outputs);
            output_pitch *= rows.outputs;
        }

        // The masks between the launches alternate between two buffers.
        let last = launches.len() - 1;
        let masks = [0, 1].map(|turn| {
            let sizes = launches[..last]
                .iter()
                .skip(turn)
                .step_by(2)
                .map(|launch| launch.outer * launch.output.pitch);
            run.take(sizes.max().unwrap_or(0) * self.real_bytes)
        });
        let mut address = input.address;
        for (index, mut launch) in launches.into_iter().enumerate() {
            launch.input.address = address;
            launch.output.address = masks[index % 2];
            if index == last {
                launch.output =
                    Mask { address: run.output(tile), pitch: output_pitch, parts, ..launch.output };
                launch.is_result = true;
            }
            address = launch.output.address;
            // SAFETY: each mask is the tile's input, its results, or an array that was just taken for it.
            unsafe { run.launch_blocks(&self.dilation, launch.blocks(), launch.arguments()) }?;
        }
        Ok(())
    }

    fn parts(&self) -> (Vec<&LoadedSchedule>, Vec<&Function>) {
        let (schedules, mut functions) = self.transforms.parts();
        functions.push(&self.dilation);
        (schedules, functions)
    }

    fn unfolded(&self) -> Option<&Filtering> {
        self.transforms.unfolded()
    }
}

/// Adds the launches that widen the marks of `input` to a reach. The masks that they write have no address yet.
fn plan_axis(
    launches: &mut Vec<Dilation>,
    flag: u64,
    mut input: Mask,
    reach: Reach,
    outer: usize,
    inner: usize,
) {
    let (mut covered, mut lead, mut is_circular) = (1, reach.lead, reach.is_circular);
    loop {
        let wider = reach.taps.min(covered * Dilation::FAN);
        let length = reach.outputs + reach.taps - wider;
        let output = Mask { address: 0, pitch: length * inner, length, parts: 1 };
        let (step, last) = (covered, wider - covered);
        launches.push(Dilation {
            flag,
            input,
            output,
            outer,
            inner,
            lead,
            is_circular,
            step,
            last,
            is_result: false,
        });
        if wider == reach.taps {
            return;
        }
        (input, covered, lead, is_circular) = (output, wider, 0, false);
    }
}

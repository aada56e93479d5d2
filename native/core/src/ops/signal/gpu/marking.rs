//! A convolution whose transforms read NaN and infinity as 0, followed by the launches that mark their [`Footprint`].

use std::sync::Arc;

use warpfft_kernels::signal::{Dilation, Mask};

use super::{KernelSequence, TileLauncher};
use crate::Result;
use crate::backend::cuda::Function;
use crate::ops::fft::LoadedSchedule;
use crate::ops::signal::footprint::Footprint;
use crate::plan::Part;

pub(super) struct Marking {
    pub transforms: Box<dyn KernelSequence>,
    pub dilation: Arc<Function>,
    pub real_bytes: usize,
}

impl KernelSequence for Marking {
    fn launch(&self, launcher: &mut TileLauncher, tile: Part) -> Result<()> {
        let flag = launcher.allocate_non_finite_flag()?;
        self.transforms.launch(launcher, tile)?;

        let layout = launcher.call.layout;
        let parts = layout.input.element_bytes / self.real_bytes;
        let mut footprint = launcher.call.footprint.expect("a marking is made for a footprint");
        let input_pitch = if tile.items == 1 { 0 } else { footprint.samples };
        let output_pitch = if tile.items == 1 { 0 } else { footprint.outputs };
        if tile.frames < layout.frames {
            // The tile has some blocks of one channel, and only their samples are sure to be on the GPU.
            let samples = layout.input_range(tile);
            let outputs = layout.output_range(tile);
            let lead = samples.start + layout.input.lead - outputs.start;
            footprint = Footprint { samples: samples.len(), outputs: outputs.len(), lead, ..footprint };
        }
        let input =
            Mask { address: launcher.input(0, tile), pitch: input_pitch, length: footprint.samples, parts };
        let launches = plan_dilations(flag, input, footprint, tile.items);

        // The masks between the launches alternate between two buffers.
        let last = launches.len() - 1;
        let masks: [u64; 2] = std::array::from_fn(|parity| {
            let sizes = launches[..last]
                .iter()
                .skip(parity)
                .step_by(2)
                .map(|launch| launch.channels * launch.output.pitch);
            launcher.allocate(sizes.max().unwrap_or(0) * self.real_bytes)
        });
        let mut address = input.address;
        for (index, mut launch) in launches.into_iter().enumerate() {
            launch.input.address = address;
            launch.output.address = masks[index % 2];
            if index == last {
                launch.output =
                    Mask { address: launcher.output(tile), pitch: output_pitch, parts, ..launch.output };
                launch.is_result = true;
            }
            address = launch.output.address;
            // SAFETY: each mask is the tile's input, its results, or an array that was just allocated.
            unsafe { launcher.launch_blocks(&self.dilation, launch.blocks(), launch.arguments()) }?;
        }
        Ok(())
    }

    fn schedules(&self) -> Vec<&LoadedSchedule> {
        self.transforms.schedules()
    }

    fn functions(&self) -> Vec<&Arc<Function>> {
        [self.transforms.functions(), vec![&self.dilation]].concat()
    }

    fn needs_two_sided_gains(&self) -> bool {
        self.transforms.needs_two_sided_gains()
    }
}

/// The launches that dilate the marks of `input` to a whole footprint. The masks that they write have no address yet.
fn plan_dilations(flag: u64, mut input: Mask, footprint: Footprint, channels: usize) -> Vec<Dilation> {
    let Footprint { mut lead, mut is_circular, .. } = footprint;
    let mut launches = Vec::new();
    let mut covered_taps = 1;
    loop {
        let dilated_taps = footprint.taps.min(covered_taps * Dilation::FAN_IN);
        let length = footprint.outputs + footprint.taps - dilated_taps;
        let output = Mask { address: 0, pitch: length, length, parts: 1 };
        let step = covered_taps;
        let last = dilated_taps - covered_taps;
        launches.push(Dilation {
            flag,
            input,
            output,
            channels,
            lead,
            is_circular,
            step,
            last,
            is_result: false,
        });
        if dilated_taps == footprint.taps {
            return launches;
        }
        input = output;
        covered_taps = dilated_taps;
        lead = 0;
        is_circular = false;
    }
}

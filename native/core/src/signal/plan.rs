//! An operation on signals, ready to run any number of times and from any thread.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::problem::SignalProblem;
use super::{Constants, FrameLayout, Machine, SignalRequest, Work};
use crate::error::require;
use crate::items::check_addresses;
use crate::placement::{BySize, Load};
use crate::{Buffer, Description, DeviceStream, Result, cache};

/// A plan for channels of one length.
pub struct SignalPlan {
    machine: Arc<Machine>,
    constants: Constants,
    layout: FrameLayout,
    placement: BySize,
    is_cached: bool,
}

/// The values of one channel.
pub struct SignalSizes {
    /// In its input.
    pub input: usize,
    /// In its result.
    pub output: usize,
    /// In one row of a result that has rows, or else all of it.
    pub row: usize,
}

/// The host memory of a call. Lengths are counted in values.
#[derive(Clone, Copy)]
pub struct SignalData {
    /// The signal, and the second one where the operation has two.
    pub inputs: [*const u8; 2],
    /// The destination.
    pub output: *mut u8,
    /// Of each input, and of the destination.
    pub lengths: [usize; 2],
}

// SAFETY: the caller lends the memory for the whole call, and threads that share it write different values.
unsafe impl Sync for SignalData {}

impl SignalPlan {
    /// A plan of the caller's own is prepared on the device where one channel would run.
    pub fn new(request: &SignalRequest) -> Result<Self> {
        let (placement, is_cached) = (BySize::new(request.settings)?, request.settings.is_cached);
        let SignalProblem { work, layout, constants } = SignalProblem::new(request)?;
        let found = if is_cached { cache::SHARED.machine(&work) } else { None };
        let machine = found.unwrap_or_else(|| Arc::new(Machine::new(work)));
        let constants = Constants::new(&constants, &machine, placement.threads)?;
        let this = Self { machine, constants, layout, placement, is_cached };
        if !is_cached {
            let (machine, work) = (&this.machine, &this.machine.work);
            let on_gpu = |gpu| machine.on(gpu).prepare(work, &layout, &this.constants);
            this.placement.place(this.load(&layout, 1), on_gpu, || machine.cpu.prepare(work))?;
        }
        Ok(this)
    }

    /// What a channel has.
    pub fn sizes(&self) -> SignalSizes {
        let [input, output] = self.layout.lengths;
        let row = match &self.machine.work {
            Work::Analysis(analysis) => analysis.line().bins(),
            Work::Filtering(filtering) if filtering.inverse.axes.len() == 2 => {
                filtering.inverse.output.extents[1].count
            }
            _ => output,
        };
        SignalSizes { input, output, row }
    }

    /// Where its latest call on host memory ran, why, and how.
    pub fn describe(&self) -> Description {
        let verdict = self.placement.latest();
        let recipe = match verdict.device().gpu() {
            Ok(Some(gpu)) => self.machine.on(gpu).recipe(),
            _ => self.machine.cpu.recipe(&self.machine.work),
        };
        Description { device: verdict.device(), reason: verdict.to_string(), recipe }
    }

    /// Runs the channels that fill the input, and waits. The spectra of frames also take another `length` of channel.
    ///
    /// # Safety
    /// Unless null, the inputs are readable and the destination writable for their lengths.
    pub unsafe fn run_host(&self, data: SignalData, length: Option<usize>) -> Result<()> {
        let (machine, constants) = (&*self.machine, &self.constants);
        let layout = &match (length, &machine.work) {
            (None, _) => self.layout,
            (Some(length), Work::Analysis(analysis)) => {
                analysis.layout(length, analysis.frame_scale(&self.layout))?
            }
            (Some(_), _) => {
                return Err(crate::Error::InvalidArgument(
                    "This plan takes channels of its own length only.".to_owned(),
                ));
            }
        };
        let channels = self.check(layout, data)?;
        let has_written = &AtomicBool::new(false);
        let call = self.placement.call(channels, has_written);
        let on_cpu = || machine.cpu.run(&machine.work, layout, constants, data, call);
        self.placement.place(
            self.load(layout, channels),
            |gpu| machine.on(gpu).run_host(&machine.work, layout, constants, data, call),
            on_cpu,
        )
    }

    /// Runs the channels that fill a buffer. On a GPU the work is queued, in the order of `stream` if there is one.
    pub fn run_buffers(
        &self,
        input: &Buffer,
        second: Option<&Buffer>,
        output: &Buffer,
        stream: Option<&DeviceStream>,
    ) -> Result<()> {
        DeviceStream::in_order(stream, input.device(), || self.run_on_default_stream(input, second, output))
    }

    fn run_on_default_stream(&self, input: &Buffer, second: Option<&Buffer>, output: &Buffer) -> Result<()> {
        let (machine, layout, device) = (&*self.machine, &self.layout, input.device());
        input.check_beside(output)?;
        if let Some(second) = second {
            second.check_beside(output)?;
            require!(second.bytes == input.bytes, "Both signals must have the same length.");
        }
        self.placement.check_buffers(device)?;
        let data = |input: &Buffer, second: Option<&Buffer>, output: &Buffer| SignalData {
            inputs: [Some(input), second]
                .map(|buffer| buffer.map_or(std::ptr::null(), |buffer| buffer.range().0.cast_const())),
            output: output.range().0,
            lengths: [input.bytes / layout.bytes[0], output.bytes / layout.bytes[1]],
        };
        let (work, channels) = (&machine.work, self.check(layout, data(input, second, output))?);
        let Some(gpu) = device.gpu()? else {
            let has_written = &AtomicBool::new(false);
            return machine.cpu.run(
                work,
                layout,
                &self.constants,
                data(input, second, output),
                self.placement.call(channels, has_written),
            );
        };
        let (enqueue, alignment) = (
            |data| machine.on(gpu).enqueue(work, layout, &self.constants, data, channels),
            work.precision().complex_bytes(),
        );
        match second {
            None => Buffer::aligned([input, output], alignment, |[input, output]| {
                enqueue(data(input, None, output))
            }),
            Some(second) => Buffer::aligned([input, second, output], alignment, |[x, y, output]| {
                enqueue(data(x, Some(y), output))
            }),
        }
    }

    fn load(&self, layout: &FrameLayout, channels: usize) -> Load<'_> {
        let ends =
            [0, 1].map(|side| (layout.lengths[side] * layout.bytes[side]) as f64 / layout.frames as f64);
        let ends = [ends[0] * self.machine.work.inputs() as f64, ends[1]];
        Load { workload: &self.machine.workload, count: channels * layout.frames, ends }
    }

    /// The count of channels.
    fn check(
        &self,
        layout: &FrameLayout,
        SignalData { inputs, output, lengths }: SignalData,
    ) -> Result<usize> {
        let ([each, results], work) = (layout.lengths, &self.machine.work);
        require!(
            lengths[0] > 0 && lengths[0].is_multiple_of(each),
            "The input must hold whole channels of {each} values, but holds {}.",
            lengths[0]
        );
        let expected = (lengths[0] / each).saturating_mul(results);
        require!(
            lengths[1] == expected,
            "The destination must hold {expected} values, but holds {}.",
            lengths[1]
        );
        require!(
            inputs[1].is_null() == (work.inputs() == 1),
            "The plan takes {}.",
            ["one signal, but was given two", "two signals, but was given one"][work.inputs() - 1]
        );
        let to = output.addr();
        for from in inputs[..work.inputs()].iter().map(|input| input.addr()) {
            check_addresses([from, to], work.precision())?;
            require!(
                from + lengths[0] * layout.bytes[0] <= to || to + lengths[1] * layout.bytes[1] <= from,
                "The input and the destination overlap. They must be apart."
            );
        }
        Ok(lengths[0] / each)
    }
}

impl Drop for SignalPlan {
    fn drop(&mut self) {
        if self.is_cached {
            cache::SHARED.keep_machine(&self.machine);
        }
    }
}

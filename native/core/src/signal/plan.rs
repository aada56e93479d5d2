//! An operation on signals, ready to run any number of times and from any thread.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use super::problem::SignalProblem;
use super::{Constants, Course, Machine, SignalRequest, Work};
use crate::call::Call;
use crate::error::require;
use crate::gpu::Gpu;
use crate::items::check_addresses;
use crate::placement::{Repeats, Verdict, buffers_elsewhere, by_size};
use crate::problem::{check_budget, usable_threads};
use crate::threads::lock;
use crate::{Buffer, Description, Device, Result, cache};

/// A plan for channels of one length.
pub struct SignalPlan {
    machine: Arc<Machine>,
    constants: Constants,
    course: Course,
    device: Option<Device>,
    threads: usize,
    memory_budget: usize,
    expected_calls: usize,
    repeats: Repeats,
    latest: Mutex<Verdict>,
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
    /// A plan of the caller's own, prepared on the device where one channel would run.
    pub fn new(request: &SignalRequest) -> Result<Self> {
        let this = Self::with(request, Repeats::Expected)?;
        let prepare_cpu = || this.machine.cpu.prepare(&this.machine.work);
        this.place(
            &this.course,
            1,
            |gpu| this.machine.on(gpu).prepare(&this.machine.work, &this.course, &this.constants),
            prepare_cpu,
        )?;
        Ok(this)
    }

    /// A plan for one call, whose kernels and tables come from the cache and go back to it.
    pub fn cached(request: &SignalRequest) -> Result<Self> {
        Self::with(request, Repeats::Unknown)
    }

    fn with(request: &SignalRequest, repeats: Repeats) -> Result<Self> {
        let (memory_budget, threads) =
            (check_budget(request.memory_budget)?, usable_threads(request.threads));
        let SignalProblem { work, course, constants } = SignalProblem::new(request)?;
        let found = if repeats == Repeats::Unknown { cache::SHARED.machine(&work) } else { None };
        let machine = found.unwrap_or_else(|| Arc::new(Machine::new(work)));
        Ok(Self {
            constants: Constants::new(&constants, &machine, threads)?,
            machine,
            course,
            device: request.device,
            threads,
            memory_budget,
            expected_calls: request.expected_calls.unwrap_or(repeats.usual_calls()),
            repeats,
            latest: Mutex::new(Verdict::Small),
        })
    }

    /// What a channel has.
    pub fn sizes(&self) -> SignalSizes {
        let [input, output] = self.course.lengths;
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
        let verdict = lock(&self.latest).clone();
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
        let course = &match (length, &machine.work) {
            (None, _) => self.course,
            (Some(length), Work::Analysis(analysis)) => {
                analysis.course(length, analysis.frame_scale(&self.course))?
            }
            (Some(_), _) => {
                return Err(crate::Error::InvalidArgument(
                    "This plan takes channels of its own length only.".to_owned(),
                ));
            }
        };
        let channels = self.check(course, data)?;
        let has_written = &AtomicBool::new(false);
        let call = self.call(channels, has_written);
        let on_cpu = || machine.cpu.run(&machine.work, course, constants, data, call);
        self.place(
            course,
            channels,
            |gpu| machine.on(gpu).run_host(&machine.work, course, constants, data, call),
            on_cpu,
        )
    }

    /// Runs the channels that fill a buffer. On a GPU the work is queued.
    pub fn run_buffers(&self, input: &Buffer, second: Option<&Buffer>, output: &Buffer) -> Result<()> {
        let (machine, course, device) = (&*self.machine, &self.course, input.device());
        input.check_beside(output)?;
        if let Some(second) = second {
            second.check_beside(output)?;
            require!(second.bytes == input.bytes, "Both signals must have the same length.");
        }
        if let Some(own) = self.named()?.filter(|&own| own != device) {
            return Err(buffers_elsewhere(&[own], device));
        }
        let data = |input: &Buffer, second: Option<&Buffer>, output: &Buffer| SignalData {
            inputs: [Some(input), second]
                .map(|buffer| buffer.map_or(std::ptr::null(), |buffer| buffer.range().0.cast_const())),
            output: output.range().0,
            lengths: [input.bytes / course.bytes[0], output.bytes / course.bytes[1]],
        };
        let (work, channels) = (&machine.work, self.check(course, data(input, second, output))?);
        let Some(gpu) = device.gpu()? else {
            let has_written = &AtomicBool::new(false);
            return machine.cpu.run(
                work,
                course,
                &self.constants,
                data(input, second, output),
                self.call(channels, has_written),
            );
        };
        let (enqueue, alignment) = (
            |data| machine.on(gpu).enqueue(work, course, &self.constants, data, channels),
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

    fn call<'a>(&self, channels: usize, has_written: &'a AtomicBool) -> Call<'a> {
        Call {
            threads: self.threads,
            memory_budget: self.memory_budget,
            watch: None,
            items: channels,
            has_written,
        }
    }

    fn named(&self) -> Result<Option<Device>> {
        self.device.map_or_else(Device::forced, |device| Ok(Some(device)))
    }

    /// Does something on the device for a call of that size, and on the CPU if a GPU that was not named fails.
    fn place(
        &self,
        course: &Course,
        channels: usize,
        on_gpu: impl FnOnce(&'static Gpu) -> Result<()>,
        on_cpu: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut verdict = match self.named()? {
            Some(device) => Verdict::Named(device, self.device.is_none()),
            None => {
                let inputs = self.machine.work.inputs();
                let ends = [0, 1]
                    .map(|side| (course.lengths[side] * course.bytes[side]) as f64 / course.frames as f64);
                let job = (channels * course.frames, [ends[0] * inputs as f64, ends[1]]);
                by_size(&self.machine.workload, job, self.threads, self.expected_calls)
            }
        };
        let result = match verdict.device().gpu().and_then(|gpu| gpu.map(on_gpu).transpose()) {
            Ok(Some(())) => Ok(()),
            Ok(None) => on_cpu(),
            Err(error) if matches!(verdict, Verdict::Named(..)) => Err(error),
            Err(error) => {
                verdict = Verdict::Failed(error);
                on_cpu()
            }
        };
        *lock(&self.latest) = verdict;
        result
    }

    /// The count of channels.
    fn check(&self, course: &Course, SignalData { inputs, output, lengths }: SignalData) -> Result<usize> {
        let ([each, results], work) = (course.lengths, &self.machine.work);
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
                from + lengths[0] * course.bytes[0] <= to || to + lengths[1] * course.bytes[1] <= from,
                "The input and the destination overlap. They must be apart."
            );
        }
        Ok(lengths[0] / each)
    }
}

impl Drop for SignalPlan {
    fn drop(&mut self) {
        if self.repeats == Repeats::Unknown {
            cache::SHARED.keep_machine(&self.machine);
        }
    }
}

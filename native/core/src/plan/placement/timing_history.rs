//! Chooses between the CPU and a GPU, from estimates at first and from timings later.
//!
//! A backend's setup cost is spread over the larger of the expected calls and the calls so far. So a repeated job moves
//! to the GPU once it has lost about as much time on the CPU as the move costs.

/// A backend's time is the best of this many latest calls, since its first call is slow and any call can be unlucky.
const TIMINGS: usize = 3;

/// The factor on an estimate that competes with a timing. It is below 1, so that a close rival gets tried.
const OPTIMISM: f64 = 0.5;

/// The slower backend is timed again once that would take this share of the time since it last ran. Without this, a few
/// unlucky timings would rule it out for ever.
const RETIMING_SHARE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Backend {
    Cpu,
    Gpu,
}

#[derive(Clone, Copy, Default)]
pub(super) struct PerBackend<T> {
    pub cpu: T,
    pub gpu: T,
}

/// What a call is expected to cost on one backend.
#[derive(Clone, Copy)]
pub(super) struct CostEstimate {
    pub seconds: f64,
    /// The time to start the device and compile for it, which only the first call pays.
    pub setup_seconds: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub backend: Backend,
    /// The time that a call was taken to need, without its setup.
    pub seconds: PerBackend<f64>,
}

impl Choice {
    pub const CPU_AFTER_FAILURE: Self =
        Self { backend: Backend::Cpu, seconds: PerBackend { cpu: 0.0, gpu: f64::INFINITY } };
}

/// The timings of similar calls. A call's size may be in any unit, as long as its time is proportional to it.
#[derive(Clone, Copy, Default)]
pub(super) struct TimingHistory(PerBackend<Timings>);

#[derive(Clone, Copy, Default)]
struct Timings {
    calls: usize,
    seconds_per_size: [f64; TIMINGS],
    /// The sum of the other backend's seconds per size, since this one last ran.
    age: f64,
    /// The calls that this backend must still get to renew its timings.
    retimings_left: usize,
}

impl Timings {
    /// `None` until there are enough timings.
    fn seconds(&self, size: f64) -> Option<f64> {
        (self.calls >= TIMINGS)
            .then(|| size * self.seconds_per_size.into_iter().fold(f64::INFINITY, f64::min))
    }
}

impl TimingHistory {
    /// Chooses the backend for a call of that size, where at least `min_calls` calls are expected.
    pub fn choose(&self, size: f64, estimates: PerBackend<CostEstimate>, min_calls: usize) -> Choice {
        let cpu = self.0.cpu.seconds(size);
        let gpu = self.0.gpu.seconds(size);
        let calls = min_calls.max(self.0.cpu.calls + self.0.gpu.calls + 1) as f64;
        let weight = if cpu.or(gpu).is_some() { OPTIMISM } else { 1.0 };
        let cost = |timed: Option<f64>, estimate: CostEstimate| {
            timed.unwrap_or(weight * estimate.seconds) + estimate.setup_seconds / calls
        };
        let is_gpu_faster = cost(gpu, estimates.gpu) < cost(cpu, estimates.cpu);
        let uses_gpu = self.0.gpu.retimings_left > 0 || (is_gpu_faster && self.0.cpu.retimings_left == 0);
        Choice {
            backend: if uses_gpu { Backend::Gpu } else { Backend::Cpu },
            seconds: PerBackend {
                cpu: cpu.unwrap_or(estimates.cpu.seconds),
                gpu: gpu.unwrap_or(estimates.gpu.seconds),
            },
        }
    }

    pub fn record(&mut self, backend: Backend, size: f64, seconds: f64) {
        let PerBackend { cpu, gpu } = &mut self.0;
        let (timings, other) = if backend == Backend::Cpu { (cpu, gpu) } else { (gpu, cpu) };
        timings.seconds_per_size[timings.calls % TIMINGS] = seconds / size;
        timings.calls += 1;
        timings.age = 0.0;
        timings.retimings_left = timings.retimings_left.saturating_sub(1);

        other.age += seconds / size;
        if other.seconds(TIMINGS as f64).is_some_and(|cost| cost < RETIMING_SHARE * other.age) {
            other.retimings_left = TIMINGS;
        }
    }

    pub fn has_timed(&self, backend: Backend) -> bool {
        if backend == Backend::Cpu { self.0.cpu.calls > 0 } else { self.0.gpu.calls > 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::Backend::{Cpu, Gpu};
    use super::*;

    fn seconds(cpu: f64, gpu: f64) -> PerBackend<f64> {
        PerBackend { cpu, gpu }
    }

    /// The backends of 200 calls, where the GPU's setup takes half a second.
    fn backends(estimated: PerBackend<f64>, actual: PerBackend<f64>, min_calls: usize) -> Vec<Backend> {
        let mut history = TimingHistory::default();
        let call = |_| {
            let cpu = CostEstimate { seconds: estimated.cpu, setup_seconds: 0.0 };
            let setup_seconds = if history.has_timed(Gpu) { 0.0 } else { 0.5 };
            let gpu = CostEstimate { seconds: estimated.gpu, setup_seconds };
            let backend = history.choose(1.0, PerBackend { cpu, gpu }, min_calls).backend;
            history.record(backend, 1.0, if backend == Cpu { actual.cpu } else { actual.gpu });
            backend
        };
        (0..200).map(call).collect()
    }

    #[test]
    fn a_repeated_job_moves_once_it_has_lost_what_the_move_costs() {
        let times = seconds(0.011, 0.002);
        assert_eq!(backends(times, times, 1).iter().position(|&backend| backend == Gpu), Some(50));
        assert_eq!(backends(times, times, 200), [Gpu; 200]);
    }

    #[test]
    fn one_long_job_repays_the_setup_by_itself() {
        assert_eq!(backends(seconds(0.7, 0.1), seconds(0.7, 0.1), 1)[0], Gpu);
        assert_eq!(backends(seconds(0.5, 0.1), seconds(0.5, 0.1), 1)[0], Cpu);
    }

    #[test]
    fn timings_overrule_a_wrong_estimate() {
        const SETTLED: usize = 200 - 2 * TIMINGS;
        assert!(backends(seconds(0.02, 0.01), seconds(0.015, 0.02), 200).ends_with(&[Cpu; SETTLED]));
        assert!(backends(seconds(0.01, 0.02), seconds(0.02, 0.015), 200).ends_with(&[Gpu; SETTLED]));
    }

    #[test]
    fn a_backend_with_unlucky_timings_is_timed_again_and_the_slower_one_costs_little() {
        let mut history = TimingHistory::default();
        for _ in 0..TIMINGS {
            history.record(Cpu, 1.0, 3.0);
            history.record(Gpu, 1.0, 2.0);
        }
        let estimate = CostEstimate { seconds: 1.0, setup_seconds: 0.0 };
        let call = |_| {
            let backend = history.choose(1.0, PerBackend { cpu: estimate, gpu: estimate }, 1).backend;
            history.record(backend, 1.0, if backend == Cpu { 1.0 } else { 2.0 });
            backend
        };
        let backends: Vec<Backend> = (0..10_000).map(call).collect();
        assert_eq!(backends[0], Gpu);
        let late_gpu_calls = backends[1000..].iter().filter(|&&backend| backend == Gpu).count();
        assert!((1..=9000 / 200).contains(&late_gpu_calls), "{late_gpu_calls}");
    }

    #[test]
    fn a_much_slower_backend_is_never_tried() {
        assert_eq!(backends(seconds(0.01, 0.03), seconds(0.01, 0.03), 200), [Cpu; 200]);
    }
}

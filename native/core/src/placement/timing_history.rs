//! Chooses between the CPU and a GPU, from estimates at first and from timings later.
//!
//! What a side needs to get ready is spread over the calls that can be expected: as many again as there have been.
//! So a repeated job moves to the GPU once it has lost about as much time on the CPU as the move costs.

/// Indexes the two sides.
pub(super) const CPU: usize = 0;
pub(super) const GPU: usize = 1;

/// A side's time is the best of its latest few, since its first call is slow and any call can be unlucky.
const TIMINGS: usize = 3;

/// Against a side that has been timed, an estimate counts for this much of itself, so that a close rival is tried.
const OPTIMISM: f64 = 0.5;

/// What one side would take for a call.
#[derive(Clone, Copy)]
pub(super) struct CostEstimate {
    pub seconds: f64,
    /// Once only.
    pub setup: f64,
}

/// The record of similar calls.
#[derive(Clone, Copy, Default)]
pub(super) struct TimingHistory {
    calls: [usize; 2],
    seconds_per_item: [[f64; TIMINGS]; 2],
}

impl TimingHistory {
    /// The side for a call, and the seconds that each is taken to need. At least `min_calls` are expected.
    pub fn choose(&self, items: usize, costs: [CostEstimate; 2], min_calls: usize) -> (usize, [f64; 2]) {
        let timed = [CPU, GPU].map(|side| {
            let best = self.seconds_per_item[side].into_iter().fold(f64::INFINITY, f64::min);
            (self.calls[side] >= TIMINGS).then_some(best * items as f64)
        });
        let calls = min_calls.max(self.calls[CPU] + self.calls[GPU] + 1) as f64;
        let weight = if timed == [None; 2] { 1.0 } else { OPTIMISM };
        let [cpu, gpu] = [CPU, GPU]
            .map(|side| timed[side].unwrap_or(weight * costs[side].seconds) + costs[side].setup / calls);
        (if gpu < cpu { GPU } else { CPU }, [CPU, GPU].map(|side| timed[side].unwrap_or(costs[side].seconds)))
    }

    pub fn record(&mut self, side: usize, items: usize, seconds: f64) {
        self.seconds_per_item[side][self.calls[side] % TIMINGS] = seconds / items as f64;
        self.calls[side] += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sides of 200 calls, where the GPU needs half a second to get ready.
    fn sides(estimates: [f64; 2], truths: [f64; 2], min_calls: usize) -> Vec<usize> {
        let mut timings = TimingHistory::default();
        let call = |_| {
            let setups = [0.0, if timings.calls[GPU] == 0 { 0.5 } else { 0.0 }];
            let costs = [CPU, GPU].map(|side| CostEstimate { seconds: estimates[side], setup: setups[side] });
            let (side, _) = timings.choose(1, costs, min_calls);
            timings.record(side, 1, truths[side]);
            side
        };
        (0..200).map(call).collect()
    }

    #[test]
    fn a_repeated_job_moves_once_it_has_lost_what_the_move_costs() {
        let times = [0.011, 0.002];
        assert_eq!(sides(times, times, 1).iter().position(|&side| side == GPU), Some(50));
        assert_eq!(sides(times, times, 200), [GPU; 200]);
    }

    #[test]
    fn one_long_job_repays_the_setup_by_itself() {
        assert_eq!(sides([0.7, 0.1], [0.7, 0.1], 1)[0], GPU);
        assert_eq!(sides([0.5, 0.1], [0.5, 0.1], 1)[0], CPU);
    }

    #[test]
    fn timings_overrule_a_wrong_estimate() {
        assert_eq!(sides([0.02, 0.01], [0.015, 0.02], 200)[2 * TIMINGS..], [CPU; 200 - 2 * TIMINGS]);
        assert_eq!(sides([0.01, 0.02], [0.02, 0.015], 200)[2 * TIMINGS..], [GPU; 200 - 2 * TIMINGS]);
    }

    #[test]
    fn a_hopeless_side_is_never_tried() {
        assert_eq!(sides([0.01, 0.03], [0.01, 0.03], 200), [CPU; 200]);
    }
}

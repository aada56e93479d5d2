//! Pinned host data has two routes through a GPU: copies in chunks, or zero-copy, in which a kernel reads and writes
//! host memory over PCIe. Which is faster depends on the host's chipset, so the first calls alternate and are timed.
//! Both routes give the same bits.

/// The timed calls on each route. The first also pays for the route's setup.
const TRIALS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    Chunks,
    ZeroCopy,
}

/// The timings of both routes, for calls of one size.
#[derive(Default)]
pub(crate) struct RouteTrials {
    frames: usize,
    chunks_seconds: Vec<f64>,
    zero_copy_seconds: Vec<f64>,
}

impl RouteTrials {
    /// The route that the next call should take.
    pub(super) fn next(&self) -> Route {
        let best = |seconds: &[f64]| seconds.iter().copied().fold(f64::INFINITY, f64::min);
        let is_zero_copy = if self.are_complete() {
            best(&self.zero_copy_seconds) < best(&self.chunks_seconds)
        } else {
            self.zero_copy_seconds.len() < self.chunks_seconds.len()
        };
        if is_zero_copy { Route::ZeroCopy } else { Route::Chunks }
    }

    /// Records a call's time. A call larger than any before restarts the trials, and a smaller one does not count.
    pub(super) fn record(&mut self, route: Route, frames: usize, seconds: f64) {
        if frames > self.frames {
            *self = Self { frames, ..Self::default() };
        }
        if frames == self.frames && !self.are_complete() {
            match route {
                Route::Chunks => self.chunks_seconds.push(seconds),
                Route::ZeroCopy => self.zero_copy_seconds.push(seconds),
            }
        }
    }

    fn are_complete(&self) -> bool {
        self.chunks_seconds.len().min(self.zero_copy_seconds.len()) >= TRIALS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn routes(
        trials: &mut RouteTrials,
        frames: usize,
        chunks_seconds: f64,
        zero_copy_seconds: f64,
    ) -> Vec<Route> {
        let call = |_| {
            let route = trials.next();
            trials.record(
                route,
                frames,
                if route == Route::Chunks { chunks_seconds } else { zero_copy_seconds },
            );
            route
        };
        (0..2 * TRIALS + 2).map(call).collect()
    }

    #[test]
    fn the_routes_alternate_until_the_faster_is_known() {
        let mut trials = RouteTrials::default();
        let alternating = [Route::Chunks, Route::ZeroCopy].repeat(TRIALS);
        assert_eq!(routes(&mut trials, 10, 2.0, 1.0), [&alternating[..], &[Route::ZeroCopy; 2]].concat());
        assert!(routes(&mut trials, 5, 0.1, 0.5).iter().all(|&route| route == Route::ZeroCopy));
        assert!(routes(&mut trials, 20, 3.0, 4.0).ends_with(&[Route::Chunks; 2]));
    }
}

//! Pinned host data has two ways through a GPU: copies in chunks, or a kernel that reads and writes it where
//! it lies. Which is faster depends on the host's chipset, so the first calls take turns and are timed. Both
//! run the same kernel, and give the same bits.

/// The first call on each route also sets it up.
const TRIALS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    Chunks,
    InPlace,
}

/// The timings of calls on one count of items.
#[derive(Default)]
pub(super) struct Race {
    items: usize,
    seconds: [Vec<f64>; 2],
}

impl Race {
    /// The route that the next call should take.
    pub fn next(&self) -> Route {
        let [chunks, in_place] = &self.seconds;
        let best = |seconds: &[f64]| seconds.iter().copied().fold(f64::INFINITY, f64::min);
        let is_in_place =
            if self.is_over() { best(in_place) < best(chunks) } else { in_place.len() < chunks.len() };
        if is_in_place { Route::InPlace } else { Route::Chunks }
    }

    /// Notes a call. One on more items than any before starts the race again, and one on fewer does not count.
    pub fn record(&mut self, route: Route, items: usize, seconds: f64) {
        if items > self.items {
            *self = Self { items, ..Self::default() };
        }
        if items == self.items && !self.is_over() {
            self.seconds[route as usize].push(seconds);
        }
    }

    fn is_over(&self) -> bool {
        self.seconds.iter().all(|seconds| seconds.len() >= TRIALS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn routes(race: &mut Race, items: usize, seconds: [f64; 2]) -> Vec<Route> {
        let call = |_| {
            let route = race.next();
            race.record(route, items, seconds[route as usize]);
            route
        };
        (0..2 * TRIALS + 2).map(call).collect()
    }

    #[test]
    fn the_routes_take_turns_until_the_faster_is_known() {
        let mut race = Race::default();
        let turns = [Route::Chunks, Route::InPlace].repeat(TRIALS);
        assert_eq!(routes(&mut race, 10, [2.0, 1.0]), [&turns[..], &[Route::InPlace; 2]].concat());
        assert!(routes(&mut race, 5, [0.1, 0.5]).iter().all(|&route| route == Route::InPlace));
        assert!(routes(&mut race, 20, [3.0, 4.0]).ends_with(&[Route::Chunks; 2]));
    }
}

//! The levels of one line or image. Threads share a level by stretches of a line, or by rows.

mod lines;
mod shrink;

use warpfft_kernels::wavelet::Pyramid;

use super::{Number, TASK_BYTES, number};
use crate::threads::share;
use lines::{Terms, combine};

pub(super) struct Filters<'a, T> {
    pyramid: &'a Pyramid,
    analysis: [Vec<T>; 2],
    synthesis: [Vec<T>; 2],
    threads: usize,
}

impl<'a, T: Number> Filters<'a, T> {
    pub fn new(pyramid: &'a Pyramid, threads: usize) -> Self {
        let convert =
            |pair: &[Vec<f64>; 2]| pair.each_ref().map(|taps| taps.iter().copied().map(number).collect());
        Self {
            pyramid,
            analysis: convert(&pyramid.bank.analysis),
            synthesis: convert(&pyramid.bank.synthesis),
            threads,
        }
    }

    /// The odd and the even levels take turns at two parts of the scratch.
    pub fn scratch(&self) -> usize {
        self.room(1) + self.room(2)
    }

    pub fn decompose(&self, signal: &[T], coefficients: &mut [T], scratch: &mut [T]) {
        let (pyramid, (mut next, mut previous)) = (self.pyramid, scratch.split_at_mut(self.room(1)));
        if pyramid.levels() == 0 {
            coefficients.copy_from_slice(signal);
        }
        for level in 1..=pyramid.levels() {
            let (coarser, details) = coefficients.split_at_mut(pyramid.start(level));
            let from = if level == 1 { signal } else { &previous[..pyramid.size(level - 1)] };
            let approximation =
                if level == pyramid.levels() { coarser } else { &mut next[..pyramid.size(level)] };
            self.analyse_level(level, from, approximation, details);
            std::mem::swap(&mut next, &mut previous);
        }
    }

    pub fn reconstruct(&self, coefficients: &[T], signal: &mut [T], scratch: &mut [T]) {
        let (pyramid, (odd, even)) = (self.pyramid, scratch.split_at_mut(self.room(1)));
        if pyramid.levels() == 0 {
            signal.copy_from_slice(coefficients);
        }
        for level in (1..=pyramid.levels()).rev() {
            let (own, finer) = if level % 2 == 1 { (&*odd, &mut *even) } else { (&*even, &mut *odd) };
            let approximation =
                &(if level == pyramid.levels() { coefficients } else { own })[..pyramid.size(level)];
            let to = if level == 1 { &mut *signal } else { &mut finer[..pyramid.size(level - 1)] };
            self.synthesise_level(level, approximation, &coefficients[pyramid.start(level)..], to);
        }
    }

    fn room(&self, first: usize) -> usize {
        (first..=self.pyramid.levels()).step_by(2).map(|level| self.pyramid.size(level)).max().unwrap_or(0)
    }

    /// The values of a thread's task, in whole rows of an image.
    fn stretch(&self, columns: usize) -> usize {
        (TASK_BYTES / size_of::<T>()).next_multiple_of(if self.pyramid.is_image { columns } else { 1 })
    }

    fn analyse_level(&self, level: usize, signal: &[T], approximation: &mut [T], details: &mut [T]) {
        let (pyramid, size, width) = (self.pyramid, approximation.len(), self.pyramid.shapes[level][1]);
        let ([rows, columns], stretch) = (pyramid.shapes[level - 1], self.stretch(width));
        let mut bands = details.chunks_mut(size).map(|band| band.chunks_mut(stretch));
        let firsts =
            approximation.chunks_mut(stretch).zip(bands.next().expect("a level has details")).enumerate();
        if !pyramid.is_image {
            return share(firsts, self.threads, |(task, (low, high))| {
                self.analyse(signal, task * stretch, [low, high])
            });
        }
        let [verticals, diagonals] = [(); 2].map(|()| bands.next().expect("an image has three bands"));
        share(
            firsts.zip(verticals.zip(diagonals)),
            self.threads,
            |((task, (plain, horizontal)), (vertical, diagonal))| {
                let mut filtered = vec![T::zero(); columns];
                for (filter, (low, high)) in
                    self.analysis.iter().zip([(plain, vertical), (horizontal, diagonal)])
                {
                    for (row, (low, high)) in
                        (task * stretch / width..).zip(low.chunks_mut(width).zip(high.chunks_mut(width)))
                    {
                        let mut terms = Terms::new();
                        for (position, &tap) in (self.first_sample(row)..).zip(filter) {
                            let sources = pyramid.edge.terms(rows, position);
                            terms.extend(
                                sources.map(|(row, weight)| (&signal[row * columns..], tap * number(weight))),
                            );
                        }
                        combine(&terms, &mut filtered);
                        self.analyse(&filtered, 0, [low, high]);
                    }
                }
            },
        );
    }

    fn synthesise_level(&self, level: usize, approximation: &[T], details: &[T], signal: &mut [T]) {
        let (pyramid, size, columns) = (self.pyramid, approximation.len(), self.pyramid.shapes[level - 1][1]);
        let ([height, width], stretch) = (pyramid.shapes[level], self.stretch(columns));
        let (band, (back, odd)) =
            (|number: usize| &details[number * size..][..size], pyramid.edge.back(pyramid.bank.taps()));
        share(signal.chunks_mut(stretch).enumerate(), self.threads, |(task, samples)| {
            if !pyramid.is_image {
                return self.synthesise([approximation, band(0)], task * stretch, samples);
            }
            let mut filtered = [(); 2].map(|()| vec![T::zero(); width]);
            for (row, samples) in (task * stretch / columns + odd..).zip(samples.chunks_mut(columns)) {
                for (filtered, bands) in
                    filtered.iter_mut().zip([[approximation, band(0)], [band(1), band(2)]])
                {
                    let source = |band: usize, step| {
                        &bands[band][(row / 2 + step + back * (height - 1)) % height * width..]
                    };
                    combine(&self.synthesis_terms(row % 2, source), filtered);
                }
                self.synthesise([&filtered[0], &filtered[1]], 0, samples);
            }
        });
    }

    /// Where a coefficient's samples start.
    fn first_sample(&self, coefficient: usize) -> isize {
        (2 * coefficient) as isize - self.pyramid.edge.lead(self.pyramid.bank.taps()) as isize
    }
}

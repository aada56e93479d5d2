//! The levels of one line or image. Threads share a level by ranges of a line, or by rows of an image.

use warpfft_kernels::wavelet::{Dimensions, SynthesisStart};

use super::lines::{Terms, weighted_sum};
use super::{Bands, FilterBank};
use crate::Result;
use crate::backend::cpu::{MIN_TASK_BYTES, Number, number, parallel_for_each};

impl<T: Number> FilterBank<'_, T> {
    /// The scratch holds the approximations of the odd levels in its first part, and of the even levels in its second.
    pub(super) fn scratch_length(&self) -> usize {
        self.largest_alternate_level(1) + self.largest_alternate_level(2)
    }

    pub(super) fn decompose(&self, signal: &[T], coefficients: &mut [T], scratch: &mut [T]) -> Result<()> {
        let pyramid = self.pyramid;
        let (mut next, mut previous) = scratch.split_at_mut(self.largest_alternate_level(1));
        if pyramid.levels() == 0 {
            coefficients.copy_from_slice(signal);
        }
        for level in 1..=pyramid.levels() {
            let (coarser, details) = coefficients.split_at_mut(pyramid.start(level));
            let input = if level == 1 { signal } else { &previous[..pyramid.size(level - 1)] };
            let approximation =
                if level == pyramid.levels() { coarser } else { &mut next[..pyramid.size(level)] };
            self.analyse_level(level, input, approximation, details)?;
            std::mem::swap(&mut next, &mut previous);
        }
        Ok(())
    }

    pub(super) fn reconstruct(&self, coefficients: &[T], signal: &mut [T], scratch: &mut [T]) -> Result<()> {
        let pyramid = self.pyramid;
        let (odd, even) = scratch.split_at_mut(self.largest_alternate_level(1));
        if pyramid.levels() == 0 {
            signal.copy_from_slice(coefficients);
        }
        for level in (1..=pyramid.levels()).rev() {
            let (current, finer) = if level % 2 == 1 { (&*odd, &mut *even) } else { (&*even, &mut *odd) };
            let approximation =
                &(if level == pyramid.levels() { coefficients } else { current })[..pyramid.size(level)];
            let output = if level == 1 { &mut *signal } else { &mut finer[..pyramid.size(level - 1)] };
            self.synthesise_level(level, approximation, &coefficients[pyramid.start(level)..], output)?;
        }
        Ok(())
    }

    /// The position of the first sample that a coefficient reads.
    pub(super) fn first_sample(&self, coefficient: usize) -> isize {
        (2 * coefficient) as isize - self.pyramid.edge.lead(self.pyramid.bank.taps()) as isize
    }

    /// The size of the largest band among every second level from `first` on.
    fn largest_alternate_level(&self, first: usize) -> usize {
        (first..=self.pyramid.levels()).step_by(2).map(|level| self.pyramid.size(level)).max().unwrap_or(0)
    }

    /// The count of elements in a task. In an image, that is whole rows of `columns`.
    fn task_length(&self, columns: usize) -> usize {
        (MIN_TASK_BYTES / size_of::<T>()).next_multiple_of(if self.pyramid.is_image { columns } else { 1 })
    }

    fn for_each_task<P>(
        &self,
        tasks: impl ExactSizeIterator<Item = P> + Send,
        work: impl Fn(usize, P) + Sync,
    ) -> Result<()> {
        parallel_for_each(tasks.enumerate(), self.context.threads, |(index, task)| {
            self.context.check_cancelled().map(|()| work(index, task))
        })
    }

    fn analyse_level(
        &self,
        level: usize,
        signal: &[T],
        approximation: &mut [T],
        details: &mut [T],
    ) -> Result<()> {
        let pyramid = self.pyramid;
        let Dimensions { rows, columns } = pyramid.shapes[level - 1];
        let band_columns = pyramid.shapes[level].columns;
        let task_length = self.task_length(band_columns);
        let mut detail_bands =
            details.chunks_mut(approximation.len()).map(|band| band.chunks_mut(task_length));
        let mut next_band = || detail_bands.next().expect("the level has another band");
        if !pyramid.is_image {
            let tasks = approximation.chunks_mut(task_length).zip(next_band());
            return self.for_each_task(tasks, |index, (low, high)| {
                self.analyse(signal, index * task_length, Bands { low, high })
            });
        }

        let horizontal = next_band();
        let vertical = next_band();
        let diagonal = next_band();
        let tasks = approximation.chunks_mut(task_length).zip(vertical).zip(horizontal.zip(diagonal));
        self.for_each_task(tasks, |index, (from_low_pass, from_high_pass)| {
            // Each row of the bands is a filter down the columns, and then both filters along that row.
            let mut filtered = vec![T::zero(); columns];
            for (filter, (low, high)) in
                [(&self.analysis.low, from_low_pass), (&self.analysis.high, from_high_pass)]
            {
                let band_rows = low.chunks_mut(band_columns).zip(high.chunks_mut(band_columns));
                for (band_row, (low, high)) in (index * task_length / band_columns..).zip(band_rows) {
                    let mut terms = Terms::new();
                    for (position, &tap) in (self.first_sample(band_row)..).zip(filter) {
                        let sources = pyramid.edge.terms(rows, position);
                        terms.extend(
                            sources.map(|(row, weight)| (&signal[row * columns..], tap * number(weight))),
                        );
                    }
                    weighted_sum(&terms, &mut filtered);
                    self.analyse(&filtered, 0, Bands { low, high });
                }
            }
        })
    }

    fn synthesise_level(
        &self,
        level: usize,
        approximation: &[T],
        details: &[T],
        signal: &mut [T],
    ) -> Result<()> {
        let pyramid = self.pyramid;
        let columns = pyramid.shapes[level - 1].columns;
        let band = pyramid.shapes[level];
        let task_length = self.task_length(columns);
        let detail_band = |index: usize| &details[index * approximation.len()..][..approximation.len()];
        let SynthesisStart { lead, parity } = pyramid.edge.synthesis_start(pyramid.bank.taps());
        self.for_each_task(signal.chunks_mut(task_length), |index, samples| {
            if !pyramid.is_image {
                return self.synthesise(
                    Bands { low: approximation, high: detail_band(0) },
                    index * task_length,
                    samples,
                );
            }
            let [horizontal, vertical, diagonal] = std::array::from_fn(detail_band);
            let mut low = vec![T::zero(); band.columns];
            let mut high = vec![T::zero(); band.columns];
            for (row, samples) in (index * task_length / columns + parity..).zip(samples.chunks_mut(columns))
            {
                let offset = |step| (row / 2 + step + lead * (band.rows - 1)) % band.rows * band.columns;
                let terms = |bands| self.synthesis_terms(row % 2, bands, offset);
                weighted_sum(&terms(Bands { low: approximation, high: horizontal }), &mut low);
                weighted_sum(&terms(Bands { low: vertical, high: diagonal }), &mut high);
                self.synthesise(Bands { low: &low, high: &high }, 0, samples);
            }
        })
    }
}

//! Weighted sums of neighbouring bins, such as triangular mel filters give.
//!
//! The threads of a frame take its bands in rounds. Every sum of a round has as many terms as its widest band, so a
//! bank whose widths change slowly wastes few of them.

use std::sync::Arc;

use super::levels::{LevelArray, LevelParameters};
use crate::Precision;
use crate::ir::{Builder, Int, Kernel, Pointer, Predicate, Space, VECTOR_BYTES};
use crate::limits::WARP;
use crate::signal::{Arguments, arguments_and, per_result_kernel};

/// All that the code of a filter bank depends on. Its weights, and where each band starts, are in a table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FilterBank {
    /// Number of bins in a frame.
    pub bins: usize,
    /// Number of bins in each band.
    pub widths: Arc<[usize]>,
    /// Whether the level of each sum is stored, and not the sum itself.
    pub is_logarithmic: bool,
}

/// The bands that the threads of a frame sum at the same time.
pub(crate) struct Round {
    first_band: usize,
    bands: usize,
    /// Number of terms in each sum.
    pub terms: usize,
    /// Number of entries in a band's row of the table: the index of its first bin, its weights, and then padding to
    /// whole vectors.
    pub row_length: usize,
}

/// The arguments for the [`BandParameters`] of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct BandArguments {
    /// The address of the bank's [table](FilterBank::table).
    pub table: u64,
    /// The address that receives the highest level of each thread, by clip, thread of a frame, and frame, if any.
    pub maxima: Option<u64>,
    /// Where the results go.
    pub levels: LevelArray,
}

impl BandArguments {
    pub(crate) fn values(&self, precision: Precision) -> impl Iterator<Item = u64> + use<> {
        let own = [self.table, self.maxima.unwrap_or(self.levels.address), self.maxima.is_some().into()];
        own.into_iter().chain(self.levels.arguments(precision))
    }

    /// The arguments of [`FilterBank::kernel`], for `items` contiguous spectra at the address `spectra`.
    pub fn for_stored_spectra(&self, precision: Precision, spectra: u64, items: usize) -> Arguments {
        arguments_and(
            items * FilterBank::THREADS_PER_STORED_FRAME,
            &[spectra],
            &[],
            &[],
            self.values(precision),
        )
    }
}

/// The parameters for [`BandArguments`].
#[derive(Clone, Copy)]
pub(crate) struct BandParameters {
    table: Pointer,
    maxima: Pointer,
    has_maxima: Int,
    levels: LevelParameters,
}

impl BandParameters {
    pub fn new(code: &mut Builder) -> Self {
        let [table, maxima] = [Space::ReadOnly, Space::Global].map(|space| code.pointer_parameter(space));
        Self { table, maxima, has_maxima: code.int_parameter(), levels: LevelParameters::new(code) }
    }
}

/// A thread's place among those that sum the bands of one frame.
#[derive(Clone, Copy)]
pub(crate) struct BandThread {
    /// The frame's item in the launch.
    pub item: Int,
    /// The address of the frame's bins.
    pub bins: Pointer,
    /// The thread's index among those of the frame.
    pub index: Int,
    /// Number of threads for each frame.
    pub count: usize,
    /// False in a thread that only repeats another's work.
    pub in_bounds: Predicate,
}

impl FilterBank {
    /// Number of threads for each frame in [`Self::kernel`].
    pub const THREADS_PER_STORED_FRAME: usize = WARP;

    pub(crate) fn rounds(&self, threads: usize, precision: Precision) -> impl Iterator<Item = Round> {
        self.widths.chunks(threads).enumerate().map(move |(index, widths)| {
            let terms = widths.iter().copied().fold(1, usize::max);
            let row_length = (1 + terms).next_multiple_of(VECTOR_BYTES / precision.real_bytes());
            Round { first_band: index * threads, bands: widths.len(), terms, row_length }
        })
    }

    /// The table for `threads` threads per frame. `band` gives the first bin and the weights of the band with an index.
    pub fn table<'a>(
        &self,
        threads: usize,
        precision: Precision,
        band: impl Fn(usize) -> (usize, &'a [f64]),
    ) -> Vec<u8> {
        let mut table = Vec::new();
        for Round { first_band, bands, terms, row_length } in self.rounds(threads, precision) {
            for (first_bin, weights) in (first_band..first_band + bands).map(&band) {
                let start = first_bin.min(self.bins - terms);
                let mut row = vec![0.0; row_length];
                row[0] = start as f64;
                row[1 + first_bin - start..][..weights.len()].copy_from_slice(weights);
                table.append(&mut row);
            }
        }
        precision.encode_real(table)
    }

    /// Generates the kernel for spectra that an earlier kernel has stored.
    pub fn kernel(&self, precision: Precision) -> Kernel {
        per_result_kernel("filter_bank", precision, |code, global_index, in_bounds| {
            let spectra = code.pointer_parameter(Space::ReadOnly);
            let parameters = BandParameters::new(code);
            let count = Self::THREADS_PER_STORED_FRAME;
            let (item, index) = code.div_rem(global_index, count);
            let bins = code.advance(spectra, item, self.bins * precision.real_bytes());
            self.emit(code, &parameters, BandThread { item, bins, index, count, in_bounds });
        })
    }

    /// Emits a thread's sums and their stores.
    pub(crate) fn emit(&self, code: &mut Builder, parameters: &BandParameters, thread: BandThread) {
        let BandParameters { mut table, maxima, has_maxima, levels } = *parameters;
        let precision = code.precision();
        let place = levels.run.locate(code, thread.item);
        let mut highest = code.float(f64::NEG_INFINITY);
        for Round { first_band, bands, terms, row_length } in self.rounds(thread.count, precision) {
            let band_count = code.int(bands);
            let (own_band, has_band) = code.clamp_index(thread.index, band_count);
            let row_bytes = row_length * precision.real_bytes();
            let row = code.advance(table, own_band, row_bytes);
            let row = code.load_vectors(row, row_length, Predicate::Always);
            table = table.offset((bands * row_bytes).cast_signed());

            let first_bin = code.truncate(row[0], self.bins - terms);
            let zero = code.float(0.0);
            let sum = (0..terms).fold(zero, |sum, term| {
                let pointer = code.element(thread.bins, first_bin, term);
                let value = code.load_one(pointer, Predicate::Always);
                code.multiply_add(value, row[1 + term], sum)
            });
            let result =
                if self.is_logarithmic { levels.logarithm(code, sum) } else { code.infinity_as_nan(sum) };
            highest = code.select_greater(result, highest);
            let band = code.add_const(own_band, first_band);
            let pointer = levels.address(code, place, band);
            let guard = code.and(thread.in_bounds, has_band);
            code.store(pointer, &[result], guard);
        }

        let row = code.mul_const_add(place.clip, thread.count, thread.index);
        let index = code.int_mul_add(row, levels.run.clip_frames, place.frame);
        let pointer = code.element(maxima, index, 0);
        let has_maxima = code.at_least(has_maxima, 1);
        let guard = code.and(thread.in_bounds, has_maxima);
        code.store(pointer, &[highest], guard);
    }
}

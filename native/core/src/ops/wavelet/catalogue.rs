//! The wavelets that have names. Their taps are PyWavelets' own, so that results agree to the last digits even where
//! its tables are short of full precision, as those of the symlets are.

use std::sync::Arc;

use warpfft_kernels::wavelet::{Bank, FilterPair};

use crate::error::require;
use crate::{Error, Result};

/// After a header, each line has a name and the low-pass filter for reconstruction. For a biorthogonal wavelet, " | "
/// and the low-pass filter for decomposition follow.
const TABLE: &str = include_str!("filters.txt");

const FAMILIES: &str = "haar, db1 to db38, sym2 to sym20, coif1 to coif17, and bior and rbio from 1.1 to 6.8";

/// The count of names that the message about an unknown one suggests.
const SUGGESTIONS: usize = 4;

fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE.lines().skip(1).filter_map(|line| line.split_once(' '))
}

/// The name of every wavelet, family by family.
pub fn names() -> impl Iterator<Item = &'static str> {
    entries().map(|(name, _)| name)
}

/// Four contiguous filters, for a name in any letter case: the low-pass and the high-pass for decomposition, and then
/// those for reconstruction.
pub fn filters(name: &str) -> Result<Vec<f64>> {
    let normalised = name.trim().to_lowercase();
    let (_, taps) =
        entries().find(|&(known, _)| known == normalised).ok_or_else(|| unknown(name, &normalised))?;
    let parse = |text: &str| {
        Vec::from_iter(text.split(' ').map(|tap| tap.parse::<f64>().expect("the table has numbers")))
    };
    let (synthesis_low, analysis_low) = match taps.split_once(" | ") {
        Some((synthesis, analysis)) => (parse(synthesis), parse(analysis)),
        None => (parse(taps), parse(taps).into_iter().rev().collect()),
    };
    let alternate_signs = |taps: &[f64], first_sign: f64| {
        Vec::from_iter(
            taps.iter().zip([first_sign, -first_sign].into_iter().cycle()).map(|(tap, sign)| tap * sign),
        )
    };
    let analysis_high = alternate_signs(&synthesis_low, -1.0);
    let synthesis_high = alternate_signs(&analysis_low, 1.0);
    Ok([analysis_low, analysis_high, synthesis_low, synthesis_high].concat())
}

/// Validates four filters in the order of [`filters`]. As in PyWavelets, an odd count of taps is padded with a 0.
pub(super) fn bank(filters: &[f64]) -> Result<Arc<Bank>> {
    let taps = filters.len() / 4;
    require!(
        (1..=Bank::MAX_TAPS).contains(&taps),
        "wavelet",
        "A wavelet's filters must have from 1 to {} taps, but have {taps}.",
        Bank::MAX_TAPS
    );
    require!(filters.iter().all(|tap| tap.is_finite()), "wavelet", "A wavelet's taps must be finite.");
    let [analysis_low, analysis_high, synthesis_low, synthesis_high] = std::array::from_fn(|index| {
        filters[index * taps..][..taps].iter().copied().chain((taps % 2 == 1).then_some(0.0))
    });
    Ok(Arc::new(Bank {
        analysis: FilterPair { low: analysis_low.rev().collect(), high: analysis_high.rev().collect() },
        synthesis: FilterPair { low: synthesis_low.collect(), high: synthesis_high.collect() },
    }))
}

/// The error for an unknown name. It suggests the family that is nearest in spelling, and within it the nearest order.
fn unknown(name: &str, normalised: &str) -> Error {
    let family_and_order = |name: &str| {
        let letters: String = name.chars().filter(char::is_ascii_alphabetic).take(32).collect();
        let digits: String = name.chars().filter(char::is_ascii_digit).collect();
        let family =
            letters.replace("daubechies", "db").replace("daub", "db").replace("lets", "").replace("let", "");
        (family, digits.parse().unwrap_or(0u64))
    };
    let (family, order) = family_and_order(normalised);
    let mut nearest = Vec::from_iter(names());
    nearest.sort_by_cached_key(|name| {
        let (known_family, known_order) = family_and_order(name);
        let edits =
            if family.starts_with(&known_family) { 0 } else { strsim::osa_distance(&family, &known_family) };
        (edits, known_order.abs_diff(order))
    });
    let nearest = nearest[..SUGGESTIONS].join(", ");
    Error::argument(
        "name",
        format!("There is no wavelet '{name}'. The nearest names are {nearest}. There are {FAMILIES}."),
    )
}

//! The wavelets that have names. Their taps are PyWavelets' own, so that results agree to the last digits even where
//! those tables are short of full precision, as the symlets' are.

use std::sync::Arc;

use warpfft_kernels::wavelet::Bank;

use crate::error::require;
use crate::{Error, Result};

const TABLE: &str = include_str!("filters.txt");

const FAMILIES: &str = "haar, db1 to db38, sym2 to sym20, coif1 to coif17, and bior and rbio from 1.1 to 6.8";

const SUGGESTIONS: usize = 4;

fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE.lines().skip(1).filter_map(|line| line.split_once(' '))
}

/// All of them, family by family.
pub fn wavelet_names() -> impl Iterator<Item = &'static str> {
    entries().map(|(name, _)| name)
}

/// The low and high filters for decomposition and then for reconstruction, end to end, for a name in any letter case.
pub fn wavelet_filters(name: &str) -> Result<Vec<f64>> {
    let wanted = name.trim().to_lowercase();
    let (_, taps) = entries().find(|&(known, _)| known == wanted).ok_or_else(|| unknown(name, &wanted))?;
    let parse = |text: &str| {
        Vec::from_iter(text.split(' ').map(|tap| tap.parse::<f64>().expect("the table has numbers")))
    };
    let (synthesis, analysis) = match taps.split_once(" | ") {
        Some((first, second)) => (parse(first), parse(second)),
        None => (parse(taps), parse(taps).into_iter().rev().collect()),
    };
    let alternate = |taps: &[f64], signs: [f64; 2]| {
        Vec::from_iter(taps.iter().zip(signs.iter().cycle()).map(|(tap, sign)| tap * sign))
    };
    let (analysis_high, synthesis_high) =
        (alternate(&synthesis, [-1.0, 1.0]), alternate(&analysis, [1.0, -1.0]));
    Ok([analysis, analysis_high, synthesis, synthesis_high].concat())
}

/// Four such filters. As in PyWavelets, a 0 follows an odd count of taps.
pub(super) fn bank(filters: &[f64]) -> Result<Arc<Bank>> {
    let taps = filters.len() / 4;
    require!(
        (1..=Bank::MAX_TAPS).contains(&taps),
        "A wavelet's filters must have from 1 to {} taps, but have {taps}.",
        Bank::MAX_TAPS
    );
    require!(filters.iter().all(|tap| tap.is_finite()), "A wavelet's taps must be finite.");
    let filter = |number: usize| {
        filters[number * taps..][..taps].iter().copied().chain((taps % 2 == 1).then_some(0.0))
    };
    let (analysis, synthesis) =
        ([0, 1].map(|at| filter(at).rev().collect()), [2, 3].map(|at| filter(at).collect()));
    Ok(Arc::new(Bank { analysis, synthesis }))
}

fn unknown(name: &str, wanted: &str) -> Error {
    // The family that is nearest in spelling comes first, and within it the nearest number.
    let parts = |name: &str| {
        let letters: String = name.chars().filter(char::is_ascii_alphabetic).take(32).collect();
        let digits: String = name.chars().filter(char::is_ascii_digit).collect();
        (
            letters.replace("daubechies", "db").replace("daub", "db").replace("lets", "").replace("let", ""),
            digits.parse().unwrap_or(0u64),
        )
    };
    let ((family, number), mut names) = (parts(wanted), Vec::from_iter(wavelet_names()));
    names.sort_by_cached_key(|name| {
        let (known, order) = parts(name);
        (
            if family.starts_with(&known) { 0 } else { strsim::osa_distance(&family, &known) },
            order.abs_diff(number),
        )
    });
    Error::InvalidArgument(format!(
        "There is no wavelet '{name}'. The nearest names are {}. There are {FAMILIES}.",
        names[..SUGGESTIONS].join(", ")
    ))
}

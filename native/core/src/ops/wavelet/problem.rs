//! A request for a wavelet decomposition, and the validated problem of each action.

use std::fmt;
use std::sync::Arc;

use warpfft_kernels::launcher::MAX_POSITIONS;
use warpfft_kernels::wavelet::{Bank, Dimensions, Edge, Pyramid, Rule, Shrinkage};
use warpfft_kernels::{Direction, InOut, Precision};

use crate::error::require;
use crate::ops::MAX_LENGTH;
use crate::plan::{Arguments, PassCost, Workload};
use crate::{Error, Result};

/// About as many launches wait for one another while a GPU estimates the noise.
const THRESHOLD_LAUNCHES: usize = 30;

/// Another thread helps with one item for each this many flops.
const FLOPS_PER_THREAD: f64 = 1e7;

/// A decomposition as a caller describes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct WaveletRequest {
    /// How a signal is extended past its ends.
    pub edge: Edge,
    /// The count of an image's rows, or `None` for a line.
    pub rows: Option<usize>,
    /// The count of samples in a line or a row.
    pub columns: usize,
    /// The count of levels. `None` stands for the most at which a coefficient is still free of edge effects.
    pub levels: Option<usize>,
    /// The floating-point format.
    pub precision: Precision,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum WaveletAction {
    /// From signals to coefficients, or back.
    Transform(Direction),
    Threshold,
    Denoise,
}

#[derive(Clone)]
pub(super) struct WaveletProblem {
    pub pyramid: Pyramid,
    pub action: WaveletAction,
    pub precision: Precision,
}

/// How a call thresholds its coefficients.
pub(super) fn shrinkage(arguments: &Arguments) -> Shrinkage {
    arguments.shrinkage.unwrap_or(Shrinkage { rule: Rule::Bayes, is_hard: false })
}

impl WaveletProblem {
    /// Validates `request`, and returns its problems in the order of a plan's actions.
    pub fn for_each_action(request: &WaveletRequest, bank: Arc<Bank>) -> Result<[Self; 4]> {
        let WaveletRequest { edge, rows, columns, levels, precision } = *request;
        let samples = rows.unwrap_or(1).saturating_mul(columns);
        require!(
            (1..=MAX_LENGTH).contains(&samples),
            "length",
            "A signal or an image must have from 1 to {MAX_LENGTH} samples, but has {samples}."
        );
        let pyramid = |rows: Option<usize>, columns: usize, min_default_levels: usize| {
            let shortest_axis = rows.unwrap_or(columns).min(columns);
            let useful_levels = (shortest_axis / (bank.taps() - 1)).checked_ilog2().unwrap_or(0) as usize;
            let levels = levels.unwrap_or(useful_levels.max(min_default_levels));
            require!(
                levels <= Pyramid::MAX_LEVELS,
                "options",
                "There can be {} levels at most, not {levels}.",
                Pyramid::MAX_LEVELS
            );
            let pyramid = Pyramid::new(Arc::clone(&bank), edge, rows, columns, levels);
            check(&pyramid).map(|()| pyramid)
        };
        let for_transforms = pyramid(rows, columns, 0)?;
        // Denoising needs a level. An image of one row or one column has no diagonal details, so it is denoised as a
        // line.
        let min_levels = usize::from(samples > 1);
        let is_line = samples == columns || columns == 1;
        let for_denoising =
            if is_line { pyramid(None, samples, min_levels) } else { pyramid(rows, columns, min_levels) }?;

        let problem = |pyramid: &Pyramid, action| Self { pyramid: pyramid.clone(), action, precision };
        Ok([
            problem(&for_transforms, WaveletAction::Transform(Direction::Forward)),
            problem(&for_transforms, WaveletAction::Transform(Direction::Inverse)),
            problem(&for_transforms, WaveletAction::Threshold),
            problem(&for_denoising, WaveletAction::Denoise),
        ])
    }

    /// The count of elements in one item's input and output.
    pub fn lengths(&self) -> InOut<usize> {
        let samples = self.pyramid.size(0);
        let coefficients = self.pyramid.start(0);
        match self.action {
            WaveletAction::Transform(Direction::Forward) => InOut::new(samples, coefficients),
            WaveletAction::Transform(Direction::Inverse) => InOut::new(coefficients, samples),
            WaveletAction::Threshold => InOut::both(coefficients),
            WaveletAction::Denoise => InOut::both(samples),
        }
    }

    /// The cost of one item. Work that is not arithmetic counts as the flops that the CPU could do in its time.
    pub fn workload(&self, estimates_noise: bool) -> Workload {
        let pyramid = &self.pyramid;
        let axes = if pyramid.is_image { 2 } else { 1 };
        let level_flops = |level| axes * (pyramid.size(level) + 100) * (2 * pyramid.bank.taps() + 16);
        let transform_flops: usize = (0..pyramid.levels()).map(level_flops).sum();
        let threshold_flops = pyramid.size(0) * if estimates_noise { 40 } else { 4 };
        let (flops, serial_launches) = match self.action {
            WaveletAction::Transform(_) => (transform_flops, 0),
            WaveletAction::Threshold => (threshold_flops, THRESHOLD_LAUNCHES),
            WaveletAction::Denoise => (2 * transform_flops + threshold_flops, THRESHOLD_LAUNCHES),
        };
        let pass = PassCost {
            parallelism: (flops as f64 / FLOPS_PER_THREAD).max(1.0),
            working_set_bytes: 0,
            flops: flops as f64,
            cpu_speed: 1.0,
            bytes: (self.lengths().sum() * self.precision.real_bytes()) as f64,
        };
        Workload::new(vec![pass], self.precision, serial_launches)
    }
}

/// The problem in words, for a recipe.
impl fmt::Display for WaveletProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = match self.action {
            WaveletAction::Transform(Direction::Forward) => "decomposition",
            WaveletAction::Transform(Direction::Inverse) => "reconstruction",
            WaveletAction::Threshold => "thresholding",
            WaveletAction::Denoise => "denoising",
        };
        write!(
            formatter,
            "{}-level wavelet {action} with {} taps",
            self.pyramid.levels(),
            self.pyramid.bank.taps()
        )
    }
}

fn check(pyramid: &Pyramid) -> Result<()> {
    let can_extend = |&Dimensions { rows, columns }: &Dimensions| {
        pyramid.edge.period(columns) > 0 && (!pyramid.is_image || pyramid.edge.period(rows) > 0)
    };
    if let Some(level) = pyramid.shapes[..pyramid.levels()].iter().position(|shape| !can_extend(shape)) {
        let message = format!(
            "The reflect and antireflect modes need 2 samples along each axis, but level {} would start from 1. Use \
             another mode or fewer levels.",
            level + 1
        );
        return Err(Error::argument("options", message));
    }
    require!(
        pyramid.index_bound() < MAX_POSITIONS,
        "length",
        "The image is too large for its edges and this wavelet. Transform it in parts."
    );
    Ok(())
}

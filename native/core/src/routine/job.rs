//! What a plan is for, checked once, and what one call of it does to each item.

use std::sync::Arc;

use warpfft_kernels::routine::{MAX_POSITIONS, Places, Run};
use warpfft_kernels::solve::System;
use warpfft_kernels::wavelet::{Edge, Pyramid, Rule, Shrinkage};

use super::catalogue;
use crate::error::require;
use crate::placement::Workload;
use crate::{Direction, Error, MAX_LENGTH, Precision, Result};

/// A decomposition as a caller describes it.
#[derive(Clone, Copy)]
pub struct WaveletRequest<'a> {
    /// As [`wavelet_filters`](super::wavelet_filters) gives them.
    pub filters: &'a [f64],
    /// How a line goes on past its ends.
    pub edge: Edge,
    /// An image's. A line has none.
    pub rows: Option<usize>,
    /// The samples in a line or a row.
    pub columns: usize,
    /// Unless given, the most at which a coefficient is still clear of the edges.
    pub levels: Option<usize>,
}

/// What a call does.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    /// Signals to coefficients, or back.
    Transform(Direction),
    /// Thresholds coefficients.
    Shrink(Shrinkage),
    /// All three.
    Denoise(Shrinkage),
    /// Solves systems.
    Solve {
        /// Whether each row's right-hand sides follow it in the first input.
        is_augmented: bool,
    },
}

pub(super) enum Subject {
    Wavelet {
        pyramid: Pyramid,
        /// The same, but with at least one level by default, and as a line if the image is one row or column.
        for_denoising: Pyramid,
    },
    Linear(System),
}

#[derive(Clone, Copy)]
pub(crate) enum Job<'a> {
    Transform(&'a Pyramid, Direction),
    Shrink(&'a Pyramid, Shrinkage),
    Denoise(&'a Pyramid, Shrinkage),
    Solve(System),
}

fn check_pyramid(pyramid: &Pyramid) -> Result<()> {
    let has_period = |&[rows, columns]: &[usize; 2]| {
        pyramid.edge.period(columns) > 0 && (!pyramid.is_image || pyramid.edge.period(rows) > 0)
    };
    if let Some(level) = pyramid.shapes[..pyramid.levels()].iter().position(|shape| !has_period(shape)) {
        return Err(Error::InvalidArgument(format!(
            "The reflect and antireflect modes need 2 samples along each axis, but level {} would start from 1. \
             Use another mode or fewer levels.",
            level + 1
        )));
    }
    require!(
        pyramid.reach() < MAX_POSITIONS,
        "The image is too large for its edges and this wavelet. Transform it in parts."
    );
    Ok(())
}

impl Subject {
    pub fn wavelet(request: &WaveletRequest) -> Result<Self> {
        let (bank, WaveletRequest { edge, rows, columns, .. }) =
            (catalogue::bank(request.filters)?, *request);
        let samples = rows.unwrap_or(1).saturating_mul(columns);
        require!(
            (1..=MAX_LENGTH).contains(&samples),
            "A signal or an image must have from 1 to {MAX_LENGTH} samples, but has {samples}."
        );
        let useful_levels =
            |length: usize| (length / (bank.taps() - 1)).checked_ilog2().unwrap_or(0) as usize;
        let levels = request.levels.unwrap_or(useful_levels(rows.unwrap_or(columns).min(columns)));
        require!(
            levels <= Pyramid::MAX_LEVELS,
            "There can be {} levels at most, not {levels}.",
            Pyramid::MAX_LEVELS
        );
        let pyramid = Pyramid::new(Arc::clone(&bank), edge, rows, columns, levels);
        // An image of one row or one column has no diagonal details, so it is denoised as a line.
        let (noisy_rows, noisy_columns) =
            if samples == columns || columns == 1 { (None, samples) } else { (rows, columns) };
        let default_levels =
            useful_levels(noisy_rows.unwrap_or(samples).min(noisy_columns)).max((samples > 1).into());
        let for_denoising = Pyramid::new(
            Arc::clone(&bank),
            edge,
            noisy_rows,
            noisy_columns,
            request.levels.unwrap_or(default_levels),
        );
        check_pyramid(&pyramid)?;
        check_pyramid(&for_denoising)?;
        Ok(Self::Wavelet { pyramid, for_denoising })
    }

    pub fn linear(order: usize, sides: usize) -> Result<Self> {
        require!(
            order > 0 && sides > 0,
            "A system needs an unknown and a right-hand side, but has {order} and {sides}."
        );
        require!(
            order.saturating_mul(order.saturating_add(sides)) <= MAX_LENGTH,
            "A system and its right-hand sides can have {MAX_LENGTH} values, not {order} x ({order} + {sides})."
        );
        Ok(Self::Linear(System { order, sides, is_augmented: false }))
    }

    pub fn job(&self, action: Action) -> Result<Job<'_>> {
        if let Action::Shrink(shrinkage) | Action::Denoise(shrinkage) = action
            && let Rule::Fixed(threshold) = shrinkage.rule
        {
            require!(threshold >= 0.0, "A threshold must be 0 or more, but is {threshold}.");
        }
        match (self, action) {
            (Self::Wavelet { pyramid, .. }, Action::Transform(direction)) => {
                Ok(Job::Transform(pyramid, direction))
            }
            (Self::Wavelet { pyramid, .. }, Action::Shrink(shrinkage)) => Ok(Job::Shrink(pyramid, shrinkage)),
            (Self::Wavelet { for_denoising, .. }, Action::Denoise(shrinkage)) => {
                Ok(Job::Denoise(for_denoising, shrinkage))
            }
            (Self::Linear(system), Action::Solve { is_augmented }) => {
                Ok(Job::Solve(System { is_augmented, ..*system }))
            }
            _ => Err(Error::InvalidArgument("The plan was made for another kind of work.".to_owned())),
        }
    }

    /// What most calls do.
    pub fn usual_job(&self) -> Job<'_> {
        match self {
            Self::Wavelet { pyramid, .. } => Job::Transform(pyramid, Direction::Forward),
            Self::Linear(system) => Job::Solve(*system),
        }
    }
}

impl Job<'_> {
    /// An item's values in the input, the second input and the output.
    pub fn sizes(self) -> [usize; 3] {
        match self {
            Self::Transform(pyramid, Direction::Forward) => [pyramid.size(0), 0, pyramid.start(0)],
            Self::Transform(pyramid, Direction::Inverse) => [pyramid.start(0), 0, pyramid.size(0)],
            Self::Shrink(pyramid, _) => [pyramid.start(0), 0, pyramid.start(0)],
            Self::Denoise(pyramid, _) => [pyramid.size(0), 0, pyramid.size(0)],
            Self::Solve(system @ System { order, sides, is_augmented }) => {
                [order * system.pitches()[0], if is_augmented { 0 } else { order * sides }, order * sides]
            }
        }
    }

    pub fn has_statuses(self) -> bool {
        matches!(self, Self::Solve(_))
    }

    /// The most items whose positions a GPU can count.
    pub fn max_gpu_items(self) -> Result<usize> {
        match self {
            Self::Solve(system)
                if system.order > System::MAX_GPU_ORDER || system.reach() >= MAX_POSITIONS =>
            {
                Err(Error::Unsupported(format!(
                    "A GPU solves for {} unknowns at most, with {MAX_POSITIONS} values once the rows are padded to a \
                     multiple of 32. Use the CPU.",
                    System::MAX_GPU_ORDER
                )))
            }
            Self::Solve(system) => Ok(MAX_POSITIONS / system.reach()),
            Self::Transform(pyramid, _) | Self::Shrink(pyramid, _) | Self::Denoise(pyramid, _) => {
                Ok(MAX_POSITIONS / pyramid.reach())
            }
        }
    }

    pub fn launch(self, run: &mut Run, places: Places, items: usize) {
        let [input, _, output] = places.arrays;
        match self {
            Self::Transform(pyramid, Direction::Forward) => {
                pyramid.transform(run, Direction::Forward, [input, output], items)
            }
            Self::Transform(pyramid, Direction::Inverse) => {
                pyramid.transform(run, Direction::Inverse, [output, input], items)
            }
            Self::Shrink(pyramid, shrinkage) => pyramid.shrink(run, shrinkage, [input, output], items),
            Self::Denoise(pyramid, shrinkage) => pyramid.denoise(run, shrinkage, [input, output], items),
            Self::Solve(system) => system.solve(run, places, items),
        }
    }

    /// What is no arithmetic counts as the flops that the CPU does in that time.
    pub fn workload(self, precision: Precision) -> Workload {
        let [input, second, output] = self.sizes().map(|size| (size * precision.real_bytes()) as f64);
        let filtering = |pyramid: &Pyramid| {
            let passes = if pyramid.is_image { 2 } else { 1 };
            (0..pyramid.levels())
                .map(|level| passes * (pyramid.size(level) + 100) * (2 * pyramid.bank.taps() + 16))
                .sum::<usize>()
        };
        let shrinking = |pyramid: &Pyramid, shrinkage: Shrinkage| {
            pyramid.size(0) * if matches!(shrinkage.rule, Rule::Fixed(_)) { 4 } else { 40 }
        };
        let (flops, steps) = match self {
            Self::Transform(pyramid, _) => (filtering(pyramid), 0),
            Self::Shrink(pyramid, shrinkage) => (shrinking(pyramid, shrinkage), 30),
            Self::Denoise(pyramid, shrinkage) => (2 * filtering(pyramid) + shrinking(pyramid, shrinkage), 30),
            Self::Solve(system @ System { order, sides, .. }) => {
                let scalar = if precision == Precision::Single { 560 } else { 280 };
                (
                    order * order * (2 * order / 3 + 4 * sides + scalar),
                    if system.is_small() { 0 } else { order },
                )
            }
        };
        // One thread finds a system's pivots, so only a large one gains from more.
        let threads = match self {
            Self::Solve(system) => (system.order + system.sides) as f64 / 1024.0,
            _ => flops as f64 / 1e7,
        };
        Workload::of_flops(flops as f64, threads, steps, [input + second, output], precision)
    }
}

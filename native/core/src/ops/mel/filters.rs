//! The triangular mel filters, and the matrix from their levels to cepstral coefficients.

use std::f64::consts::PI;

use super::request::{CepstrumRequest, MelRequest, MelScale};

/// Slaney's scale has this many hertz per mel up to the break, and then this many mels for a factor of 6.4.
const SLANEY_HERTZ_PER_MEL: f64 = 200.0 / 3.0;
const SLANEY_BREAK_HERTZ: f64 = 1000.0;
const SLANEY_MELS_PER_STEP: f64 = 27.0;
const SLANEY_STEP: f64 = 6.4;

/// The weights of one filter that are not zero. A filter that lies between two bins has none.
pub(super) struct Filter {
    pub first_bin: usize,
    pub weights: Vec<f64>,
}

impl MelScale {
    /// The constant factor of the logarithmic scale is left out, since only ratios of mels matter.
    fn to_mels(self, hertz: f64) -> f64 {
        let linear_mels = hertz.min(SLANEY_BREAK_HERTZ) / SLANEY_HERTZ_PER_MEL;
        match self {
            Self::Slaney => {
                linear_mels + SLANEY_MELS_PER_STEP * (hertz / SLANEY_BREAK_HERTZ).max(1.0).log(SLANEY_STEP)
            }
            Self::Htk | Self::Kaldi => (hertz / 700.0).ln_1p(),
        }
    }

    fn to_hertz(self, mels: f64) -> f64 {
        let linear_mels = mels.min(SLANEY_BREAK_HERTZ / SLANEY_HERTZ_PER_MEL);
        match self {
            Self::Slaney => {
                linear_mels
                    * SLANEY_HERTZ_PER_MEL
                    * SLANEY_STEP.powf((mels - linear_mels) / SLANEY_MELS_PER_STEP)
            }
            Self::Htk | Self::Kaldi => 700.0 * mels.exp_m1(),
        }
    }
}

/// The filters, whose corners are evenly spaced in mels. Each rises from its predecessor's peak to its own, and falls
/// to its successor's.
pub(super) fn mel_filters(request: &MelRequest) -> Vec<Filter> {
    let MelRequest { scale, mels, transform_length, .. } = *request;
    let [low, high] = [request.min_frequency, request.max_frequency].map(|hertz| scale.to_mels(*hertz));
    let corner = |index: usize| scale.to_hertz(low + (high - low) * index as f64 / (mels + 1) as f64);
    let on_axis = |hertz: f64| if scale == MelScale::Kaldi { scale.to_mels(hertz) } else { hertz };
    let bin_spacing = *request.sample_rate / transform_length as f64;
    let bins = Vec::from_iter((0..=transform_length / 2).map(|bin| on_axis(bin as f64 * bin_spacing)));

    let filter = |index: usize| {
        let corners @ [start_hertz, _, end_hertz] = [index, index + 1, index + 2].map(corner);
        let [start, peak, end] = corners.map(on_axis);
        let height = if request.has_unit_area { 2.0 / (end_hertz - start_hertz) } else { 1.0 };
        let first_bin = bins.partition_point(|&bin| bin <= start);
        let inside = bins[first_bin..].iter().take_while(|&&bin| bin < end);
        let weight = |&bin: &f64| height * ((bin - start) / (peak - start)).min((end - bin) / (end - peak));
        Filter { first_bin, weights: inside.map(weight).collect() }
    };
    (0..mels).map(filter).collect()
}

/// The orthonormal DCT-II times the lifter, with a row for each coefficient. With an energy, each row has one more
/// column, and the first row takes that column alone.
pub(super) fn cepstrum_matrix(request: &MelRequest, cepstrum: CepstrumRequest) -> Vec<f64> {
    let CepstrumRequest { coefficients, lifter, has_energy } = cepstrum;
    let mels = request.mels;
    let entry = |coefficient: usize, band: usize| {
        let is_energy_row = has_energy && coefficient == 0;
        let is_energy_column = band == mels;
        if is_energy_row || is_energy_column {
            return if is_energy_row && is_energy_column { 1.0 } else { 0.0 };
        }
        let lifter_index = (coefficient + usize::from(!request.follows_kaldi)) as f64;
        let lift =
            if *lifter > 0.0 { 1.0 + *lifter / 2.0 * (PI * lifter_index / *lifter).sin() } else { 1.0 };
        let norm = (if coefficient == 0 { 1.0 } else { 2.0 } / mels as f64).sqrt();
        lift * norm * (PI * coefficient as f64 * (band as f64 + 0.5) / mels as f64).cos()
    };
    let columns = mels + usize::from(has_energy);
    (0..coefficients * columns).map(|index| entry(index / columns, index % columns)).collect()
}

//! The template and the targets in the form that the fast kernels read.

use ndarray::{Array2, Axis};

use crate::model::{Features, Parameters};
use crate::numeric::simd::{Aligned, MAX_LANES};

/// What the parameters contribute: 1/σ for each kind of cue, and the prior's sharpness.
pub(super) struct Weights {
    pub binaural: [f32; 2],
    pub spectral: f32,
    pub prior: f32,
}

/// Features in `f32`. Bands are centred on the template's mean, which keeps `f32` precise enough.
/// The template is padded to whole vectors with directions that the prior rules out.
pub(super) struct Tables {
    /// The template's index for each row here. The rows run from right to left by their binaural cues,
    /// so that a target's candidates lie together in memory.
    pub order: Vec<u16>,
    /// The template's ITDs and ILDs.
    pub binaural: [Aligned; 2],
    /// Template directions × bands of both ears; zero in bands that are not in use.
    pub bands: Array2<f32>,
    /// The squared length of each row of `bands`.
    pub band_power: Aligned,
    pub log_prior_shape: Aligned,
    /// Each target's ITD and ILD.
    pub target_binaural: Vec<[f32; 2]>,
    /// Targets × bands, like `bands`.
    pub target_bands: Array2<f32>,
}

impl Tables {
    pub(super) fn new(
        template: &Features,
        targets: &Features,
        in_use: &[bool],
        log_prior_shape: &[f64],
    ) -> Self {
        let padded = template.directions().len().next_multiple_of(MAX_LANES);
        let (usual, values) = (Parameters::default(), template.values());
        let leftness: Vec<f64> =
            values.outer_iter().map(|row| row[1] / usual.sigma_ild - row[0] / usual.sigma_itd).collect();
        let mut order: Vec<usize> = (0..leftness.len()).collect();
        order.sort_by(|&a, &b| leftness[a].total_cmp(&leftness[b]));
        let centre = values.mean_axis(Axis(0)).expect("a template has directions").to_vec();
        let centred = |features: &Features, order: &[usize], rows: usize| {
            let (width, all) = (in_use.len(), features.values().as_standard_layout());
            let mut bands = Array2::zeros((rows, width - 2));
            for (row, &index) in bands.outer_iter_mut().zip(order) {
                let values = &all.as_slice().expect("in standard layout")[index * width..][..width];
                let cells = row.into_slice().expect("in standard layout").iter_mut();
                for (((cell, value), centre), &is_used) in
                    cells.zip(&values[2..]).zip(&centre[2..]).zip(&in_use[2..])
                {
                    *cell = if is_used { (value - centre) as f32 } else { 0.0 };
                }
            }
            bands
        };
        let column = |values: &mut dyn Iterator<Item = f64>, padding: f32| {
            let mut column = Aligned::zeros(padded);
            column.fill_with(|| values.next().map_or(padding, |value| value as f32));
            column
        };
        let bands = centred(template, &order, padded);
        let all_targets: Vec<usize> = (0..targets.directions().len()).collect();
        Self {
            binaural: [0, 1].map(|cue| column(&mut order.iter().map(|&index| values[[index, cue]]), 0.0)),
            band_power: column(&mut bands.outer_iter().map(|row| row.dot(&row).into()), 0.0),
            log_prior_shape: column(
                &mut order.iter().map(|&index| log_prior_shape[index]),
                f32::NEG_INFINITY,
            ),
            target_binaural: targets
                .values()
                .outer_iter()
                .map(|row| [row[0] as f32, row[1] as f32])
                .collect(),
            target_bands: centred(targets, &all_targets, all_targets.len()),
            order: order.into_iter().map(|index| index as u16).collect(),
            bands,
        }
    }
}

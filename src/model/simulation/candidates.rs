//! For each target, the template directions that noise could make the most probable.

use ndarray::{ArrayViewMut2, Axis};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::tables::{Tables, Weights};
use crate::numeric::matrix::multiply_into;
use crate::numeric::simd::{self, Aligned};

/// A direction is dropped if noise would have to exceed this many standard deviations for it to
/// beat the noiseless winner, which happens in fewer than 3 trials in 10 million.
const MARGIN: f32 = 5.0;

/// Directions are kept or dropped in runs of this many, which are neighbours in [`Tables::order`].
pub(super) const RUN: usize = 8;

/// A run of template directions, with their log-posteriors for the noiseless percept.
pub(super) struct Candidates {
    pub run: usize,
    pub scores: [f32; RUN],
}

/// The runs that hold a candidate for each of `targets`, in order. No list is empty.
pub(super) fn for_targets(tables: &Tables, weights: &Weights, targets: &[usize]) -> Vec<Vec<Candidates>> {
    const ROWS: usize = 32;
    let size = tables.bands.nrows();
    let lists = |targets: &[usize]| {
        let bands = tables.target_bands.select(Axis(0), targets);
        let (mut products, mut reach) = (Aligned::zeros(targets.len() * size), Aligned::zeros(size));
        let matrix =
            ArrayViewMut2::from_shape((targets.len(), size), &mut products).expect("made to this size");
        multiply_into(matrix, bands.view(), tables.bands.t());
        let list = |((&target, bands), scores): ((&usize, ndarray::ArrayView1<f32>), &mut [f32])| {
            let (binaural, band_power) = (tables.target_binaural[target], bands.dot(&bands));
            let bar = simd::run(Scoring { tables, weights, binaural, band_power, scores, reach: &mut reach });
            let can_win = |reach: &[f32; RUN]| reach.iter().fold(false, |any, &reach| any | (reach >= bar));
            let runs = scores.as_chunks().0.iter().zip(reach.as_chunks().0).enumerate();
            runs.filter(|(_, (_, reach))| can_win(reach))
                .map(|(run, (&scores, _))| Candidates { run, scores })
                .collect()
        };
        targets.iter().zip(bands.outer_iter()).zip(products.chunks_mut(size)).map(list).collect::<Vec<_>>()
    };
    targets.par_chunks(ROWS).flat_map_iter(lists).collect()
}

/// Drops the runs in which every direction loses to some rival by more than [`MARGIN`].
///
/// [`for_targets`] asks only whether noise could lift a direction over the noiseless winner. To win, it must
/// also pass those that lie between the two, which takes nearly twice the noise.
pub(super) fn tighten(tables: &Tables, weights: &Weights, list: &mut Vec<Candidates>) {
    /// The best direction in each stretch of this many runs is a rival.
    const STRETCH: usize = 4;
    let scored = |candidates: &Candidates| (RUN * candidates.run..).zip(candidates.scores);
    let best = |stretch: &[Candidates]| stretch.iter().flat_map(scored).max_by(|a, b| a.1.total_cmp(&b.1));
    let rivals: Vec<(usize, f32)> = list.chunks(STRETCH).filter_map(best).collect();
    let loses = |(row, score): (usize, f32), &(rival, rival_score): &(usize, f32)| {
        let apart =
            |cue: usize| weights.binaural[cue] * (tables.binaural[cue][row] - tables.binaural[cue][rival]);
        // What the lead leaves for the squared distance in the bands.
        let left = ((rival_score - score).max(0.0) / MARGIN).powi(2) - apart(0).powi(2) - apart(1).powi(2);
        left > 0.0 && {
            let product = tables.bands.row(row).dot(&tables.bands.row(rival));
            weights.spectral.powi(2) * (tables.band_power[row] + tables.band_power[rival] - 2.0 * product)
                < left
        }
    };
    list.retain(|candidates| scored(candidates).any(|own| !rivals.iter().any(|rival| loses(own, rival))));
}

/// Scores every template direction for one target.
///
/// Noise moves the gap between two scores with a standard deviation equal to the distance between
/// their templates, which is at most the sum of their distances from the target. So a direction
/// stays if its `reach`, score + `MARGIN` × distance, meets the bar that this returns: the
/// winner's score − `MARGIN` × its distance.
struct Scoring<'a> {
    tables: &'a Tables,
    weights: &'a Weights,
    binaural: [f32; 2],
    band_power: f32,
    /// Comes in as the products of the target's bands with each template's.
    scores: &'a mut [f32],
    reach: &'a mut [f32],
}

impl WithSimd for Scoring<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let Self { tables, weights, .. } = self;
        let (scores, reach) = (S::as_mut_simd_f32s(self.scores).0, S::as_mut_simd_f32s(self.reach).0);
        let binaural = [S::as_simd_f32s(&tables.binaural[0]).0, S::as_simd_f32s(&tables.binaural[1]).0];
        let (power, prior) =
            (S::as_simd_f32s(&tables.band_power).0, S::as_simd_f32s(&tables.log_prior_shape).0);
        let mut bar = simd.splat_f32s(f32::NEG_INFINITY);
        for (j, (score, reach)) in scores.iter_mut().zip(reach).enumerate() {
            let powers = simd.add_f32s(power[j], simd.splat_f32s(self.band_power));
            let spectral = simd
                .max_f32s(simd.mul_add_e_f32s(simd.splat_f32s(-2.0), *score, powers), simd.splat_f32s(0.0));
            let mut squared = simd.mul_f32s(spectral, simd.splat_f32s(weights.spectral * weights.spectral));
            for (cue, template) in binaural.iter().enumerate() {
                let offset = simd.sub_f32s(template[j], simd.splat_f32s(self.binaural[cue]));
                let offset = simd.mul_f32s(offset, simd.splat_f32s(weights.binaural[cue]));
                squared = simd.mul_add_e_f32s(offset, offset, squared);
            }
            let log_prior = simd.mul_f32s(prior[j], simd.splat_f32s(weights.prior));
            *score = simd.mul_add_e_f32s(simd.splat_f32s(-0.5), squared, log_prior);
            let swing = simd.mul_f32s(simd.sqrt_f32s(squared), simd.splat_f32s(MARGIN));
            *reach = simd.add_f32s(*score, swing);
            // Any direction's worst case is a valid bar; the highest prunes most.
            bar = simd.max_f32s(bar, simd.sub_f32s(*score, swing));
        }
        simd.reduce_max_f32s(bar)
    }
}

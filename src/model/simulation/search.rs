//! The hot loop: the best candidate for each noise draw, with the draws in the vector lanes.
//!
//! Keeping track of the winner costs as much as scoring it. So the vectors find only the best run of
//! candidates, and each draw then scores that one run again.

use pulp::{Simd, WithSimd};

use super::candidates::{Candidates, RUN};
use super::noise::{Block, DRAWS, sign};
use super::tables::{Tables, Weights};
use crate::numeric::simd::{self, Local};

/// Writes the winning template index for each of one member's first `winners.len()` draws.
pub(super) fn most_probable(
    tables: &Tables,
    weights: &Weights,
    candidates: &[Candidates],
    block: &Block,
    member: usize,
    winners: &mut [u16],
) {
    simd::run(Search { tables, weights, candidates, block, member, winners });
}

struct Search<'a> {
    tables: &'a Tables,
    weights: &'a Weights,
    candidates: &'a [Candidates],
    block: &'a Block<'a>,
    member: usize,
    winners: &'a mut [u16],
}

impl WithSimd for Search<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // With the block's width a constant, the draws' scores stay in registers.
        match self.block.width {
            16 => self.sweep::<S, 16>(simd),
            32 => self.sweep::<S, 32>(simd),
            48 => self.sweep::<S, 48>(simd),
            _ => self.sweep::<S, DRAWS>(simd),
        }
    }
}

impl Search<'_> {
    #[inline(always)]
    fn sweep<S: Simd, const WIDTH: usize>(self, simd: S) {
        let Local(noise) = &mut Local([[0.0; WIDTH]; 2]);
        for (cue, noise) in noise.iter_mut().enumerate() {
            let drawn = &self.block.binaural[(2 * self.member + cue) * DRAWS..];
            noise.iter_mut().zip(drawn).for_each(|(noise, z)| *noise = z * self.weights.binaural[cue]);
        }
        let (itd_noise, ild_noise) = (S::as_simd_f32s(&noise[0]).0, S::as_simd_f32s(&noise[1]).0);
        let weight = self.weights.spectral * sign(self.member);
        let itds = self.tables.binaural[0].as_chunks::<RUN>().0;
        let ilds = &self.tables.binaural[1].as_chunks::<RUN>().0[..itds.len()];
        let spectral = &self.block.spectral.as_chunks::<WIDTH>().0.as_chunks::<RUN>().0[..itds.len()];

        let (mut best, mut best_runs) = ([f32::NEG_INFINITY; WIDTH], [0u32; WIDTH]);
        for (position, &Candidates { run, ref scores }) in self.candidates.iter().enumerate() {
            let before = best;
            let best = S::as_mut_simd_f32s(&mut best).0;
            for k in 0..RUN {
                let (itd, ild) = (simd.splat_f32s(itds[run][k]), simd.splat_f32s(ilds[run][k]));
                let (noiseless, products) =
                    (simd.splat_f32s(scores[k]), S::as_simd_f32s(&spectral[run][k]).0);
                for (i, best) in best.iter_mut().enumerate() {
                    let score = simd.mul_add_e_f32s(simd.splat_f32s(weight), products[i], noiseless);
                    let score = simd.mul_add_e_f32s(itd_noise[i], itd, score);
                    *best = simd.max_f32s(simd.mul_add_e_f32s(ild_noise[i], ild, score), *best);
                }
            }
            for (i, best_run) in S::as_mut_simd_u32s(&mut best_runs).0.iter_mut().enumerate() {
                let is_better = simd.greater_than_f32s(best[i], S::as_simd_f32s(&before).0[i]);
                *best_run = simd.select_u32s(is_better, simd.splat_u32s(position as u32), *best_run);
            }
        }

        for (draw, winner) in (0..WIDTH).zip(self.winners) {
            let Candidates { run, ref scores } = self.candidates[best_runs[draw] as usize];
            let mut best = (f32::NEG_INFINITY, 0);
            for k in 0..RUN {
                let score = scores[k] + weight * spectral[run][k][draw];
                let score = score + noise[0][draw] * itds[run][k] + noise[1][draw] * ilds[run][k];
                best = std::hint::select_unpredictable(score > best.0, (score, k), best);
            }
            *winner = self.tables.order[RUN * run + best.1];
        }
    }
}

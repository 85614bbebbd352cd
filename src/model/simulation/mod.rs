//! Simulated trials: noisy percepts, the most probable direction for each, and the response.
//!
//! With features divided by their σ, template `j` scores `A[t, j] + z · sⱼ` for target `t` and
//! noise `z`. [`candidates`] computes `A` and drops the templates that cannot win; [`noise`] keeps
//! the spectral part of `z · sⱼ`, which no parameter changes; [`search`] adds and compares.

mod candidates;
mod noise;
mod outcome;
mod posterior;
mod search;
mod tables;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

pub(crate) use noise::Sharing;
pub use outcome::{Outcome, TargetOutcome};
pub use posterior::Evidence;

use super::{Cue, CueSet, Listener, Parameter, Parameters, Prior, Stimulus, Template};
use crate::error::check_limit;
use crate::progress::{Meter, Progress};
use crate::{Direction, Error, Result};
use noise::{DRAWS, Noise};
use tables::{Tables, Weights};

/// The most trials in one simulation.
pub const MAX_TRIALS: u64 = 100_000_000;

/// About this many trials are held at a time; more are streamed.
const BATCH_TRIALS: usize = 2 << 20;

/// From this many repetitions, a closer look at the candidates saves more time than it takes.
const WORTH_TIGHTENING: usize = 1_024;

/// Everything about a simulation that is not one of the five parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    /// Where the listener expects sounds.
    pub prior: Prior,
    /// Cues that the listener ignores.
    pub without: CueSet,
    /// Trials for each target.
    pub repetitions: usize,
    /// The same seed gives the same trials, whatever the number of threads.
    pub seed: u64,
}

impl Default for Design {
    fn default() -> Self {
        Self { prior: Prior::default(), without: CueSet::new(), repetitions: 50, seed: 0 }
    }
}

impl Design {
    /// Whether a parameter has any effect with this prior and these cues.
    pub fn depends_on(&self, parameter: Parameter) -> bool {
        let uses = |cue: Cue| !self.without.contains(&cue);
        match parameter {
            Parameter::Itd => uses(Cue::Itd),
            Parameter::Ild => uses(Cue::Ild),
            Parameter::Spectral => uses(Cue::Left) || uses(Cue::Right),
            Parameter::Prior => self.prior == Prior::Horizontal,
            Parameter::Motor => true,
        }
    }
}

/// A listener, their targets and a fixed set of noise draws, ready for any parameters.
///
/// Keep it while parameters change: the draws are reused, so results move smoothly and come fast.
pub struct Simulation {
    template: Arc<Template>,
    stimulus: Stimulus,
    design: Design,
    /// The number of its first target among all that the noise is drawn for.
    first: usize,
    /// For each column of the features, whether it enters the likelihood.
    in_use: Vec<bool>,
    log_prior_shape: Vec<f64>,
    tables: Tables,
    noise: Noise,
}

/// The most probable template direction in each of a run of trials.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimates {
    /// The repetition that the first column holds.
    pub first_repetition: usize,
    /// Targets × repetitions: indices into the template's directions.
    pub indices: Array2<u16>,
}

impl Simulation {
    /// Prepares trials at each target of a stimulus that was made for this listener.
    pub fn new(listener: &Listener, stimulus: Stimulus, design: Design) -> Result<Self> {
        Self::sharing_draws(listener, stimulus, design, Sharing::METRICS)
    }

    /// The trials that the targets of `stimulus` have in a simulation of `among` targets, where they
    /// are numbered from `first`. The others cost nothing.
    pub fn excerpt(
        listener: &Listener,
        stimulus: Stimulus,
        design: Design,
        first: usize,
        among: usize,
    ) -> Result<Self> {
        let count = stimulus.directions().len();
        if first.saturating_add(count) > among {
            return Err(Error::Value(format!("{count} targets from number {first} are not among {among}")));
        }
        Self::numbered(listener, stimulus, design, Sharing::METRICS, [first, among])
    }

    /// As [`Self::new`], with another choice of how noise is shared between targets.
    pub(crate) fn sharing_draws(
        listener: &Listener,
        stimulus: Stimulus,
        design: Design,
        sharing: Sharing,
    ) -> Result<Self> {
        let among = stimulus.directions().len();
        Self::numbered(listener, stimulus, design, sharing, [0, among])
    }

    fn numbered(
        listener: &Listener,
        stimulus: Stimulus,
        design: Design,
        sharing: Sharing,
        [first, among]: [usize; 2],
    ) -> Result<Self> {
        let template = listener.template().clone();
        let features = template.features();
        if stimulus.directions().is_empty() || design.repetitions == 0 {
            return Err(Error::Value("a simulation needs at least one target and one repetition".into()));
        }
        if stimulus.features().frequencies_hz() != features.frequencies_hz() {
            return Err(Error::Value("the stimulus was made for a listener with other bands".into()));
        }
        check_limit(
            "simulated trials",
            (among as u64).saturating_mul(design.repetitions as u64),
            MAX_TRIALS,
        )?;
        let audible = [&[true; 2], stimulus.audible(), stimulus.audible()].concat();
        let in_use: Vec<bool> = features
            .column_cues()
            .zip(audible)
            .map(|(cue, audible)| audible && !design.without.contains(&cue))
            .collect();
        let log_prior_shape = design.prior.log_shape(template.directions())?;
        let tables = Tables::new(features, stimulus.features(), &in_use, &log_prior_shape);
        let noise = Noise::new(&template, among, &in_use, &design, sharing);
        Ok(Self { template, stimulus, design, first, in_use, log_prior_shape, tables, noise })
    }

    /// The listener's template.
    pub fn template(&self) -> &Arc<Template> {
        &self.template
    }

    /// The targets and their features.
    pub fn stimulus(&self) -> &Stimulus {
        &self.stimulus
    }

    /// The direction of each target.
    pub fn targets(&self) -> &[Direction] {
        self.stimulus.directions()
    }

    /// The prior, the cues, the repetitions and the seed.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The estimate in every trial, all held in memory at two bytes each.
    pub fn estimates(&self, parameters: &Parameters, progress: &dyn Progress) -> Result<Estimates> {
        self.first_estimates(parameters, self.design.repetitions, progress)
    }

    /// The estimates from ITD and ILD alone, under a flat prior.
    pub(crate) fn binaural_estimates(&self, parameters: &Parameters) -> Result<Estimates> {
        // A prior's weight of zero would turn the minus infinity of an excluded direction into NaN.
        let weights = Weights { spectral: 0.0, prior: 1e-20, ..self.weights(parameters)? };
        self.estimate(&weights, 0..self.design.repetitions, &crate::progress::Unwatched)
    }

    /// The estimates in the first few repetitions: a quick look at a large simulation.
    pub fn first_estimates(
        &self,
        parameters: &Parameters,
        repetitions: usize,
        progress: &dyn Progress,
    ) -> Result<Estimates> {
        self.estimate(&self.weights(parameters)?, 0..repetitions.clamp(1, self.design.repetitions), progress)
    }

    /// The estimates in every trial, a few million at a time.
    pub fn batches<'a>(
        &'a self,
        parameters: &'a Parameters,
        progress: &'a dyn Progress,
    ) -> impl Iterator<Item = Result<Estimates>> + 'a {
        let (all, step) = (self.design.repetitions, self.batch_repetitions());
        (0..all).step_by(step).map(move |first| {
            let end = all.min(first + step);
            let share = crate::progress::stage(progress, first as f64 / all as f64, end as f64 / all as f64);
            self.estimate(&self.weights(parameters)?, first..end, &share)
        })
    }

    /// Whether [`Self::batches`] gives all trials at once, so that keeping them costs little.
    pub fn fits_one_batch(&self) -> bool {
        self.design.repetitions <= self.batch_repetitions()
    }

    fn batch_repetitions(&self) -> usize {
        (BATCH_TRIALS / self.noise.targets()).max(1).next_multiple_of(DRAWS)
    }

    /// `repetitions` starts at a multiple of [`DRAWS`].
    fn estimate(
        &self,
        weights: &Weights,
        repetitions: Range<usize>,
        progress: &dyn Progress,
    ) -> Result<Estimates> {
        let mut indices = Array2::zeros((self.targets().len(), repetitions.len()));
        let mut groups: BTreeMap<usize, (Vec<usize>, Vec<&mut [u16]>)> = BTreeMap::new();
        let rows = indices.as_slice_mut().expect("made in standard layout").chunks_mut(repetitions.len());
        for (target, row) in rows.enumerate() {
            groups.entry(self.noise.seat(self.first + target).group).or_default().extend([(target, row)]);
        }

        let blocks = repetitions.len().div_ceil(DRAWS);
        let meter = Meter::new(progress, groups.len() * blocks);
        Vec::from_iter(groups).into_par_iter().try_for_each(|(group, (members, rows))| {
            let mut lists = candidates::for_targets(&self.tables, weights, &members);
            if repetitions.len() >= WORTH_TIGHTENING {
                lists.par_iter_mut().for_each(|list| candidates::tighten(&self.tables, weights, list));
            }
            // Taken from side to side, each member finds most of its candidates still in the cache.
            let mut turns: Vec<usize> = (0..members.len()).collect();
            turns.sort_by_key(|&member| lists[member][lists[member].len() / 2].run);
            let mut rows: Vec<_> = rows.into_iter().map(|row| row.chunks_mut(DRAWS)).collect();
            let columns: Vec<Vec<&mut [u16]>> =
                (0..blocks).map(|_| rows.iter_mut().flat_map(Iterator::next).collect()).collect();
            columns.into_par_iter().enumerate().try_for_each(|(block, mut winners)| {
                meter.advance(1)?;
                let draws = self.noise.block(&self.tables, group, repetitions.start / DRAWS + block);
                for &member in &turns {
                    search::most_probable(
                        &self.tables,
                        weights,
                        &lists[member],
                        &draws,
                        self.noise.seat(self.first + members[member]).member,
                        winners[member],
                    );
                }
                Ok::<(), Error>(())
            })
        })?;
        Ok(Estimates { first_repetition: repetitions.start, indices })
    }

    fn weights(&self, parameters: &Parameters) -> Result<Weights> {
        parameters.validate()?;
        let weight = |cue: Cue| {
            if self.design.without.contains(&cue) { 0.0 } else { (1.0 / parameters.sigma(cue)) as f32 }
        };
        Ok(Weights {
            binaural: [weight(Cue::Itd), weight(Cue::Ild)],
            spectral: (1.0 / parameters.sigma_spectral) as f32,
            prior: self.design.prior.sharpness(parameters.sigma_prior) as f32,
        })
    }
}

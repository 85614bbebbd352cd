//! Trials at all targets or at some, recomputed only as far as a change reaches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::RealTrials;
use super::density::{self, Dimension};
use crate::gui::jobs::Same;
use crate::gui::plot::Heat;
use crate::model::{Design, Estimates, MatchedEars, Outcome, Parameters, Simulation, stand_ins};
use crate::progress::{Progress, stage};
use crate::scene::{Ears, Loaded, Settings};
use crate::{Direction, Hrtf, Result};

/// Everything that decides the trials.
#[derive(Clone, PartialEq)]
pub struct RunKey {
    pub loaded: Same<Loaded>,
    pub design: Design,
    pub ears: Option<Ears>,
    pub parameters: Parameters,
    /// Targets in place of the setup's own.
    pub targets: Option<Same<RealTrials>>,
}

impl RunKey {
    pub fn new(loaded: &Same<Loaded>, settings: &Settings, ears: Option<Ears>) -> Self {
        Self {
            loaded: loaded.clone(),
            design: loaded.design(settings),
            ears,
            parameters: settings.parameters,
            targets: None,
        }
    }
}

/// Where the sounds come from and whose ears they reach, which no slider changes.
pub struct Targets {
    pub directions: Vec<Direction>,
    /// About targets that had to be moved far.
    pub notice: Option<String>,
    pub(super) ears: MatchedEars<Arc<Hrtf>>,
    /// Each target among the directions of the ears' HRTF.
    rows: Vec<usize>,
}

impl Targets {
    /// Those of `earlier`, if they will do.
    pub(super) fn of(key: &RunKey, earlier: Option<&Run>) -> Result<Same<Self>> {
        let deciding =
            |key: &RunKey| (key.loaded.clone(), key.targets.clone(), key.ears.map(|ears| ears.matching));
        if let Some(earlier) = earlier.filter(|earlier| deciding(&earlier.key) == deciding(key)) {
            return Ok(earlier.targets.clone());
        }
        let ears = key.loaded.matched(key.ears)?;
        let measured = ears.hrtf().directions();
        let (rows, notice) = match &key.targets {
            Some(real) => (stand_ins(measured, &real.targets()).0, None),
            None => key.loaded.target_rows(key.ears),
        };
        let directions = rows.iter().map(|&row| measured[row]).collect();
        Ok(Same(Arc::new(Self { directions, notice, ears, rows })))
    }
}

/// Which of the trials a run holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    Whole,
    /// All trials of one target, the same as in the whole.
    One(usize),
    /// Fewer trials, with noise of their own, at targets that are spread evenly over all.
    Sample {
        targets: usize,
        repetitions: usize,
    },
}

/// The first stage that a change reaches. All stages after it are computed again.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Reach {
    Nothing,
    Responses,
    Estimates,
    Sounds,
    Everything,
}

impl Reach {
    pub(super) fn between(earlier: Option<&Run>, key: &RunKey, targets: &Same<Targets>, part: Part) -> Self {
        let Some(earlier) = earlier else { return Self::Everything };
        if (&earlier.targets, &earlier.key.design, earlier.part) != (targets, &key.design, part) {
            Self::Everything
        } else if earlier.key.ears != key.ears {
            Self::Sounds
        } else if !earlier.key.parameters.perceives_like(&key.parameters) {
            Self::Estimates
        } else if earlier.key.parameters != key.parameters {
            Self::Responses
        } else {
            Self::Nothing
        }
    }
}

/// Simulated trials and their errors.
pub struct Run {
    pub key: RunKey,
    /// All of them, even if the simulation has only some.
    pub targets: Same<Targets>,
    pub(super) part: Part,
    pub simulation: Arc<Simulation>,
    pub estimates: Arc<Estimates>,
    pub outcome: Outcome,
    /// Response against target, for each [`Dimension`].
    pub(super) densities: [Arc<Heat>; 2],
    pub(super) elapsed: Duration,
}

impl Run {
    /// Recomputes only what differs from `earlier`.
    pub(super) fn new(
        key: &RunKey,
        targets: &Same<Targets>,
        part: Part,
        earlier: Option<&Arc<Self>>,
        progress: &dyn Progress,
    ) -> Result<Arc<Self>> {
        let (started, reach) = (Instant::now(), Reach::between(earlier.map(Arc::as_ref), key, targets, part));
        let spared = |stage: Reach| earlier.filter(|_| reach < stage);
        if let Some(same) = spared(Reach::Responses) {
            return Ok(same.clone());
        }
        let simulation = match spared(Reach::Sounds) {
            Some(earlier) => earlier.simulation.clone(),
            None => Arc::new(simulation(key, targets, part, &stage(progress, 0.0, 0.1))?),
        };
        let estimates = match spared(Reach::Estimates) {
            Some(earlier) => earlier.estimates.clone(),
            None => Arc::new(simulation.estimates(&key.parameters, &stage(progress, 0.1, 0.8))?),
        };
        let outcome =
            simulation.outcome_watched(&key.parameters, [Ok(&*estimates)], &stage(progress, 0.8, 1.0))?;
        let is_sample = matches!(part, Part::Sample { .. });
        let densities =
            Dimension::BOTH.map(|dimension| Arc::new(density::heat(&outcome, dimension, is_sample)));
        let (key, targets, elapsed) = (key.clone(), targets.clone(), started.elapsed());
        Ok(Arc::new(Self { key, targets, part, simulation, estimates, outcome, densities, elapsed }))
    }

    /// For the status bar.
    pub fn summary(&self) -> String {
        let milliseconds = 1e3 * self.elapsed.as_secs_f64();
        format!(
            "{}{} trials in {milliseconds:.*} ms",
            if self.part == Part::Whole { "" } else { "First look: " },
            crate::gui::widgets::count(self.outcome.trials),
            usize::from(milliseconds < 10.0)
        )
    }
}

fn simulation(key: &RunKey, targets: &Targets, part: Part, progress: &dyn Progress) -> Result<Simulation> {
    let (listener, design, all) = (&key.loaded.listener, key.design.clone(), &targets.rows);
    let sounds = |rows: &[usize]| {
        let stimulus = targets.ears.stimulus(&key.ears.unwrap_or_default().manipulation, rows, progress)?;
        progress.report(1.0).map(|()| stimulus)
    };
    match part {
        Part::Whole => Simulation::new(listener, sounds(all)?, design),
        Part::One(target) => {
            Simulation::excerpt(listener, sounds(&[all[target]])?, design, target, all.len())
        }
        Part::Sample { targets, repetitions } => {
            Simulation::new(listener, sounds(&spread(all, targets))?, Design { repetitions, ..design })
        }
    }
}

/// One of each of `count` equal stretches. The golden ratio moves its place, since a fixed stride
/// could fall in step with the rings of a grid.
fn spread(rows: &[usize], count: usize) -> Vec<usize> {
    let pick = |stretch: usize| {
        let [start, end] = [stretch, stretch + 1].map(|edge| edge * rows.len() / count);
        rows[start
            + ((stretch as f64 * std::f64::consts::GOLDEN_RATIO).fract() * (end - start) as f64) as usize]
    };
    (0..count).map(pick).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_of_a_grid_has_every_azimuth_and_no_target_twice() {
        let grid = Vec::from_iter(0..12 * 240);
        for count in [60, 240, 480, 1_440, 2_879] {
            let sample = spread(&grid, count);
            assert!(sample.len() == count && sample.is_sorted_by(|a, b| a < b));
            assert!(
                (0..12).all(|azimuth| sample.iter().filter(|&row| row % 12 == azimuth).count() > count / 24)
            );
        }
    }
}

//! The sounds that a listener is given: through their own ears or someone else's, changed or not.

use super::{Cue, Features, Listener, Manipulation, MatchedEars, Matching};
use crate::progress::Unwatched;
use crate::sphere::{ANGLE_ALLOWANCE_DEG, Nearest};
use crate::{Direction, Ear, Hrtf, Result};

/// A measured direction farther than this from the one asked for is a poor stand-in.
pub const FAR_MATCH_DEG: f64 = 10.0 + ANGLE_ALLOWANCE_DEG;

/// The features of each target, in the listener's bands.
#[derive(Clone, Debug)]
pub struct Stimulus {
    pub(super) features: Features,
    /// For each band of one ear, whether the listener can use it.
    pub(super) audible: Vec<bool>,
}

impl Stimulus {
    /// Every measured direction, through the listener's own ears.
    pub fn own(listener: &Listener) -> Self {
        let features = listener.features().clone();
        Self { audible: vec![true; features.frequencies_hz.len()], features }
    }

    /// Every measured direction of `other`, or of the listener's own HRTF, matched and then manipulated.
    pub fn new(
        listener: &Listener,
        other: Option<&Hrtf>,
        matching: Matching,
        change: &Manipulation,
    ) -> Result<Self> {
        let all: Vec<usize> = (0..other.unwrap_or(listener.hrtf()).directions().len()).collect();
        MatchedEars::new(listener, other, matching)?.stimulus(change, &all, &Unwatched)
    }

    /// The features of each target. Inaudible bands hold no meaning.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// The features with no value (NaN) in the inaudible bands.
    pub fn heard_features(&self) -> Features {
        let mut features = self.features.clone();
        for ear in Ear::BOTH {
            let silent =
                features.columns(Cue::of_ear(ear)).zip(&self.audible).filter(|(_, audible)| !**audible);
            silent.for_each(|(column, _)| features.values.column_mut(column).fill(f64::NAN));
        }
        features
    }

    /// The direction of each target.
    pub fn directions(&self) -> &[Direction] {
        &self.features.directions
    }

    /// For each band of one ear, whether it enters the likelihood.
    pub fn audible(&self) -> &[bool] {
        &self.audible
    }

    /// Only the given targets, in the given order.
    #[must_use]
    pub fn select(&self, targets: &[usize]) -> Self {
        Self { features: self.features.select(targets), audible: self.audible.clone() }
    }

    /// For each wanted direction, the nearest target and its distance in degrees.
    pub fn nearest(&self, wanted: &[Direction]) -> Vec<(usize, f64)> {
        matches(self.directions(), wanted)
    }

    /// The targets nearest to the wanted directions, and a notice if any lies over 10° away.
    pub fn at(&self, wanted: &[Direction]) -> (Self, Option<String>) {
        let (targets, notice) = stand_ins(self.directions(), wanted);
        (self.select(&targets), notice)
    }
}

fn matches(measured: &[Direction], wanted: &[Direction]) -> Vec<(usize, f64)> {
    let nearest = Nearest::new(measured);
    wanted.iter().map(|&direction| nearest.to(direction)).collect()
}

/// The measured direction nearest to each wanted one, and a notice if any lies over 10° away.
pub(crate) fn stand_ins(measured: &[Direction], wanted: &[Direction]) -> (Vec<usize>, Option<String>) {
    let matches = matches(measured, wanted);
    let far = matches.iter().filter(|found| found.1 > FAR_MATCH_DEG).count();
    let worst = matches.iter().zip(wanted).max_by(|a, b| a.0.1.total_cmp(&b.0.1)).filter(|_| far > 0);
    let notice = worst.map(|(&(target, distance), asked)| {
        format!(
            "{far} of {} directions lie over 10° from any measurement. The farthest, {asked}, was moved \
             {distance:.0}° to {}.",
            wanted.len(),
            measured[target]
        )
    });
    (matches.into_iter().map(|found| found.0).collect(), notice)
}

//! Ears that are matched to a listener once, and then changed in any way.

use std::borrow::Borrow;

use ndarray::{Array1, Array2, s};
use serde::{Deserialize, Serialize};

use super::{Cue, Cues, FAR_MATCH_DEG, Features, Listener, Manipulation, Stimulus};
use crate::progress::{Progress, stage};
use crate::sphere::Nearest;
use crate::{Ear, Error, Hrtf, Result};

/// How another HRTF's spectrum is brought to the listener's before it is heard.
///
/// Files differ in gain, length and equalisation by far more than ears do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Matching {
    /// Remove the mean difference in each band of each ear.
    #[default]
    Spectrum,
    /// Remove only the mean difference over all bands.
    Level,
    /// Take the file as it is.
    None,
}

/// Another HRTF, or the listener's own, in the listener's bands. Keep it while a [`Manipulation`] changes.
#[derive(Debug)]
pub struct MatchedEars<H> {
    listener: Listener,
    /// The other HRTF, and what is subtracted from each column of its levels.
    other: Option<(H, Array1<f64>)>,
    levels: Features,
    /// The bands that the listener has too.
    shared: usize,
}

impl<H: Borrow<Hrtf>> MatchedEars<H> {
    /// Matches `other` to the listener. Their own ears need no matching.
    pub fn new(listener: &Listener, other: Option<H>, matching: Matching) -> Result<Self> {
        let own = &*listener.levels;
        let plain = other.as_ref().map(|other| Features::levels(other.borrow(), listener.feature_options()));
        let (levels, shared) = in_bands_of(own, plain.unwrap_or_else(|| Ok(own.clone()))?);
        let other =
            other.map(|other| offsets(own, &levels, shared, matching).map(|offsets| (other, offsets)));
        Ok(Self { listener: listener.clone(), other: other.transpose()?, levels, shared })
    }

    /// The HRTF that sounds pass through.
    pub fn hrtf(&self) -> &Hrtf {
        self.other.as_ref().map_or(self.listener.hrtf(), |(other, _)| other.borrow())
    }

    /// The sounds from `targets`, which are indices of the HRTF's directions. The others cost nothing.
    pub fn stimulus(
        &self,
        change: &Manipulation,
        targets: &[usize],
        progress: &dyn Progress,
    ) -> Result<Stimulus> {
        change.validate()?;
        let (own, options, hrtf) = (&*self.listener.levels, self.listener.feature_options(), self.hrtf());
        let mut distinct = targets.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let count = hrtf.directions().len();
        if distinct.last().is_none_or(|&last| last >= count) {
            return Err(Error::Value(format!(
                "a stimulus needs one or more of the HRTF's {count} directions"
            )));
        }
        let (mut levels, mut shared) = (self.levels.select(&distinct), self.shared);
        if change.frequency_scale != 1.0 {
            let scaled = levels.scaled(
                hrtf,
                &distinct,
                options,
                change.frequency_scale,
                &stage(progress, 0.0, 0.7),
            )?;
            progress.report(0.7)?;
            (levels, shared) = in_bands_of(own, scaled);
        }
        if let Some((_, offsets)) = &self.other {
            levels.values -= offsets;
        }
        change.attenuate(&mut levels, hrtf, &distinct, options.cues, &stage(progress, 0.7, 1.0))?;

        progress.report(1.0)?;
        let bands = own.frequencies_hz.iter().enumerate();
        let mut audible: Vec<bool> =
            bands.map(|(band, &hz)| band < shared && change.is_audible(hz)).collect();
        if options.cues == Cues::Gradient {
            audible = audible.array_windows().map(|&[low, high]| low && high).collect();
        }
        let rows: Vec<usize> =
            targets.iter().map(|target| distinct.partition_point(|other| other < target)).collect();
        Ok(Stimulus { features: levels.into_cues(options.cues).select(&rows), audible })
    }
}

/// Lays levels out in the listener's columns, and counts the bands that both have. Both sets of
/// bands start alike, and end where their sample rates do.
fn in_bands_of(listener: &Features, levels: Features) -> (Features, usize) {
    let shared = listener.frequencies_hz.len().min(levels.frequencies_hz.len());
    let mut values = Array2::zeros((levels.directions.len(), listener.values.ncols()));
    for cue in Cue::ALL {
        let (to, from) = (listener.columns(cue), levels.columns(cue));
        let width = to.len().min(from.len());
        let source = levels.values.slice(s![.., from.start..from.start + width]);
        values.slice_mut(s![.., to.start..to.start + width]).assign(&source);
    }
    (listener.like(levels.directions, values), shared)
}

/// What to subtract from each column of the stimulus: its mean excess over the listener's levels.
fn offsets(
    listener: &Features,
    stimulus: &Features,
    shared: usize,
    matching: Matching,
) -> Result<Array1<f64>> {
    let mut offsets = Array1::zeros(listener.values.ncols());
    if matching == Matching::None {
        return Ok(offsets);
    }
    let nearest = Nearest::new(&listener.directions);
    let pairs = stimulus.directions.iter().map(|&direction| nearest.to(direction)).enumerate();
    let pairs: Vec<(usize, usize)> =
        pairs.filter(|pair| pair.1.1 <= FAR_MATCH_DEG).map(|(row, own)| (row, own.0)).collect();
    if pairs.is_empty() {
        return Err(Error::Value(
            "the two HRTFs have no directions within 10° of each other, so they cannot be matched".into(),
        ));
    }
    let columns = Ear::BOTH.map(|ear| listener.columns(Cue::of_ear(ear)).take(shared)).into_iter().flatten();
    for column in columns.clone() {
        let excess =
            pairs.iter().map(|&(row, own)| stimulus.values[[row, column]] - listener.values[[own, column]]);
        offsets[column] = excess.sum::<f64>() / pairs.len() as f64;
    }
    if matching == Matching::Level {
        let mean = offsets.sum() / (2 * shared) as f64;
        columns.for_each(|column| offsets[column] = mean);
    }
    Ok(offsets)
}

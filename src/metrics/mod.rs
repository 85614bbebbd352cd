//! Localisation errors, after Middlebrooks (1999). Errors are response minus target.

mod polar_gain;
mod responses;
mod tally;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize};

pub(crate) use responses::{Angles, Responses};
pub(crate) use tally::Tally;

use crate::Direction;
use crate::progress::Unwatched;

/// Where a sound was, and where the listener pointed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// The true direction.
    pub target: Direction,
    /// The answer.
    pub response: Direction,
}

/// One measure of localisation error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Metric {
    /// RMS lateral error.
    #[value(alias = "lateral-rms")]
    LateralRms,
    /// Standard deviation of the lateral error.
    #[value(alias = "lateral-sd")]
    LateralSd,
    /// Mean lateral error.
    #[value(alias = "lateral-bias")]
    LateralBias,
    /// RMS polar error, without quadrant errors.
    #[value(alias = "polar-rms")]
    PolarRms,
    /// Mean polar error.
    #[value(alias = "polar-bias")]
    PolarBias,
    /// Percentage of polar errors of 90° or more.
    #[value(alias = "quadrant-error")]
    QuadrantError,
    /// Slope of response on target polar angle.
    #[value(alias = "polar-gain")]
    PolarGain,
    /// Mean angle between target and response.
    #[value(alias = "great-circle")]
    GreatCircle,
    /// Percentage of front–back reversals.
    #[value(alias = "front-back-error")]
    FrontBackError,
}

/// What there is to say about a [`Metric`].
struct Facts {
    key: &'static str,
    label: &'static str,
    unit: &'static str,
    definition: &'static str,
}

impl Metric {
    /// Every metric, in the order of reports.
    pub const ALL: [Self; 9] = [
        Self::LateralRms,
        Self::LateralSd,
        Self::LateralBias,
        Self::PolarRms,
        Self::PolarBias,
        Self::QuadrantError,
        Self::PolarGain,
        Self::GreatCircle,
        Self::FrontBackError,
    ];

    /// The three that studies report first.
    pub const MAIN: [Self; 3] = [Self::LateralRms, Self::PolarRms, Self::QuadrantError];

    fn facts(self) -> Facts {
        let (key, label, unit, definition) = match self {
            Self::LateralRms => (
                "lateral_rms",
                "Lateral error",
                "°",
                "RMS left–right error, of responses within 60° of the median plane.",
            ),
            Self::LateralSd => (
                "lateral_sd",
                "Lateral spread",
                "°",
                "Standard deviation of the left–right error, of responses within 80° of the median plane.",
            ),
            Self::LateralBias => {
                ("lateral_bias", "Lateral bias", "°", "Mean left–right error; positive is to the left.")
            }
            Self::PolarRms => (
                "polar_rms",
                "Polar error",
                "°",
                "RMS of the polar errors under 90°, of responses within 30° of the median plane.",
            ),
            Self::PolarBias => (
                "polar_bias",
                "Polar bias",
                "°",
                "Mean polar error, of responses within 30° of the median plane.",
            ),
            Self::QuadrantError => (
                "quadrant_error",
                "Quadrant errors",
                "%",
                "Share of polar errors of 90° or more, of responses within 30° of the median plane.",
            ),
            Self::PolarGain => (
                "polar_gain",
                "Polar gain",
                "",
                "Slope of response on target polar angle, for targets within 30° of the median plane; 1 is perfect.",
            ),
            Self::GreatCircle => {
                ("great_circle", "Total error", "°", "Mean great-circle angle between target and response.")
            }
            Self::FrontBackError => (
                "front_back_error",
                "Front–back",
                "%",
                "Share of responses on the wrong side of the frontal plane, where both lie over 10° from it.",
            ),
        };
        Facts { key, label, unit, definition }
    }

    /// Its name in JSON and CSV.
    pub fn key(self) -> &'static str {
        self.facts().key
    }

    /// Its name in plain words.
    pub fn label(self) -> &'static str {
        self.facts().label
    }

    /// Its unit as it follows a number.
    pub fn unit(self) -> &'static str {
        self.facts().unit
    }

    /// What it measures, and over which trials.
    pub fn definition(self) -> &'static str {
        self.facts().definition
    }

    /// The value of a perfect listener.
    pub fn ideal(self) -> f64 {
        if self == Self::PolarGain { 1.0 } else { 0.0 }
    }

    /// Minimum, quartiles and maximum of 33 of SONICOM's listeners with their own HRTFs.
    pub fn real_listeners(self) -> Option<[f64; 5]> {
        match self {
            Self::LateralRms => Some([6.3, 9.1, 11.2, 14.7, 29.3]),
            Self::PolarRms => Some([16.2, 30.2, 34.5, 37.7, 43.6]),
            Self::QuadrantError => Some([0.0, 7.4, 13.0, 18.8, 43.6]),
            _ => None,
        }
    }
}

/// Every metric of a set of trials. Index it by [`Metric`]; one with no qualifying trial is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Metrics([Option<f64>; 9]);

impl Metrics {
    /// Measures real or simulated trials.
    pub fn of(trials: &[Trial]) -> Self {
        let mut trials = trials.to_vec();
        trials.sort_by_key(|trial| trial.target.vector().map(f64::to_bits));
        let (mut responses, mut angles) = (Responses::default(), Angles::default());
        let tally = |alike: &[Trial]| {
            let mut tally = Tally::new(alike[0].target);
            responses.set(alike.iter().map(|trial| trial.response));
            tally.add(&responses, &mut angles);
            tally
        };
        let tallies: Vec<Tally> = trials.chunk_by(|a, b| a.target == b.target).map(tally).collect();
        Tally::pooled(&tallies.iter().collect::<Vec<_>>(), &Unwatched)
    }
}

impl std::ops::Index<Metric> for Metrics {
    type Output = Option<f64>;

    fn index(&self, metric: Metric) -> &Option<f64> {
        &self.0[metric as usize]
    }
}

impl std::ops::IndexMut<Metric> for Metrics {
    fn index_mut(&mut self, metric: Metric) -> &mut Option<f64> {
        &mut self.0[metric as usize]
    }
}

impl Serialize for Metrics {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(Metric::ALL.len()))?;
        Metric::ALL.into_iter().try_for_each(|metric| map.serialize_entry(metric.key(), &self[metric]))?;
        map.end()
    }
}

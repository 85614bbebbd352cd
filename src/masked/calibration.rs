//! Sets the internal noise so that, in quiet, the model errs as often as a person.

use serde::Serialize;

use super::network::Draws;
use super::options::Options;
use super::patterns::Pattern;
use super::scores::quadrant_errors_percent;
use super::training::{STRETCH, train};
use crate::Result;
use crate::progress::Meter;

/// The rate of quadrant errors aimed at: that of the median listener in Middlebrooks (1999).
pub const QUADRANT_ERRORS_PERCENT: f64 = 3.5;

/// The rates that count as meeting the criterion.
const ACCEPTED_PERCENT: std::ops::RangeInclusive<f64> = 2.0..=6.0;
/// The first noise that is tried, in spreads.
const FIRST_GUESS: f64 = 1.75;
const ROUNDS: usize = 3;
const STEPS: usize = 4000;
/// The presentations of each target that measure a rate.
const REPEATS: usize = 50;

/// The size of the internal noise, and how it was found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Calibration {
    /// `A`: each value of a pattern gets uniform noise in `−A..A` at every presentation.
    pub amplitude: f64,
    /// `s`: the root of the mean variance of a pattern's values across the targets, in quiet.
    pub spread: f64,
    /// `Q`: the quadrant errors in the last round of calibration; no value if the noise was given.
    pub quadrant_errors_percent: Option<f64>,
}

impl Calibration {
    /// The size of the internal noise and how calibration ended, in a sentence or two.
    pub fn summary(&self) -> String {
        let size = format!(
            "The internal noise is ±{:.4}, or {:.2} times the patterns' spread",
            self.amplitude,
            self.amplitude / self.spread
        );
        let Some(errors) = self.quadrant_errors_percent else { return format!("{size}.") };
        let miss =
            if self.criterion_met() == Some(true) { "" } else { " The criterion of 2 to 6% was not met." };
        format!("{size}; calibration ended at {errors:.1}% quadrant errors in quiet.{miss}")
    }
    /// Whether the last round had 2 to 6 % of quadrant errors; no value if the noise was given.
    pub fn criterion_met(&self) -> Option<bool> {
        self.quadrant_errors_percent.map(|percent| ACCEPTED_PERCENT.contains(&percent))
    }
}

/// What [`calibrate`] adds to a [`Meter`].
pub(super) fn work(options: &Options) -> usize {
    if options.internal_noise.is_some() { 0 } else { ROUNDS * STEPS }
}

/// Takes the noise from the options, or else finds it by training networks on the quiet patterns.
pub(super) fn calibrate(
    quiet: &[Pattern],
    spread: f64,
    options: &Options,
    seed: u64,
    meter: &Meter,
) -> Result<Calibration> {
    let amplitude = spread * options.internal_noise.unwrap_or(FIRST_GUESS);
    let mut found = Calibration { amplitude, spread, quadrant_errors_percent: None };
    if options.internal_noise.is_none() {
        let rows: Vec<&Pattern> = quiet.iter().collect();
        for round in 0..ROUNDS {
            let random = &mut Draws::Calibration { round }.stream(seed);
            let network = train(&rows, found.amplitude, options.hidden_units, STEPS, random, |_, _| {
                meter.advance(STRETCH)
            })?;
            let percent = quadrant_errors_percent(&network.test(quiet, REPEATS, random));
            found.amplitude *= (QUADRANT_ERRORS_PERCENT / percent.max(0.1)).powf(0.4).clamp(0.5, 2.0);
            found.quadrant_errors_percent = Some(percent);
        }
    }
    Ok(found)
}

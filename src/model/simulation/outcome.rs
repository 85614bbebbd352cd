//! From estimates to responses, and from responses to metrics.

use rayon::prelude::*;

use super::{Estimates, Simulation};
use crate::metrics::{Angles, Metrics, Responses, Tally, Trial};
use crate::model::Parameters;
use crate::model::motor::{self, Drawn};
use crate::numeric::random::{Purpose, stream};
use crate::progress::{Meter, Progress, Unwatched};
use crate::sphere::ANGLE_ALLOWANCE_DEG;
use crate::{Direction, Error, Result};

/// The number of bins in each histogram of responses.
const BINS: usize = 90;
/// The targets that a thread takes at a time.
const CHUNK: usize = 16;

/// How a listener did, over all targets and at each.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The metrics over all trials.
    pub metrics: Metrics,
    /// The number of trials.
    pub trials: usize,
    /// The results for each target.
    pub targets: Vec<TargetOutcome>,
}

/// How a listener did at one target.
#[derive(Clone, Debug, PartialEq)]
pub struct TargetOutcome {
    /// Where the target is.
    pub direction: Direction,
    /// The metrics over its trials.
    pub metrics: Metrics,
    /// The mean of the responses' unit vectors, unless they cancel.
    pub mean_response: Option<Direction>,
    /// The responses' lateral angles, in equal bins from −90° to 90°.
    pub lateral_counts: [u32; BINS],
    /// The responses' polar angles, in equal bins from −90° to 270°.
    pub polar_counts: [u32; BINS],
}

/// What is kept of one target's trials as they stream by.
struct Running {
    tally: Tally,
    counts: [[u32; BINS]; 2],
}

impl Running {
    fn add(&mut self, responses: &Responses, angles: &mut Angles) {
        self.tally.add(responses, angles);
        let angles = [(&angles.lateral_deg, 180.0), (&angles.polar_deg, 360.0)];
        for (counts, (values, span)) in self.counts.iter_mut().zip(angles) {
            let scale = BINS as f64 / span;
            values
                .iter()
                .for_each(|angle| counts[(((angle + 90.0) * scale) as i32 as usize).min(BINS - 1)] += 1);
        }
    }
}

impl Simulation {
    /// Simulates every trial and measures the errors.
    pub fn run(&self, parameters: &Parameters) -> Result<Outcome> {
        self.run_watched(parameters, &Unwatched)
    }

    /// As [`Self::run`], reporting progress.
    pub fn run_watched(&self, parameters: &Parameters, progress: &dyn Progress) -> Result<Outcome> {
        self.outcome(parameters, self.batches(parameters, progress))
    }

    /// Adds motor noise to estimates and measures the errors. Only σ_motor matters here.
    pub fn outcome<E: std::borrow::Borrow<Estimates>>(
        &self,
        parameters: &Parameters,
        batches: impl IntoIterator<Item = Result<E>>,
    ) -> Result<Outcome> {
        self.outcome_watched(parameters, batches, &Unwatched)
    }

    /// As [`Self::outcome`], reporting the progress through each batch.
    pub fn outcome_watched<E: std::borrow::Borrow<Estimates>>(
        &self,
        parameters: &Parameters,
        batches: impl IntoIterator<Item = Result<E>>,
        progress: &dyn Progress,
    ) -> Result<Outcome> {
        parameters.validate()?;
        let kappa = parameters.kappa_motor();
        let start = |&direction: &Direction| Running { tally: Tally::new(direction), counts: [[0; BINS]; 2] };
        let mut running = map_watched(self.targets(), start, || progress.report(0.0))?;
        for batch in batches {
            let batch = batch?;
            let batch = batch.borrow();
            let buffers = || (Responses::default(), Angles::default());
            let meter = Meter::new(progress, running.len().div_ceil(CHUNK));
            running.par_chunks_mut(CHUNK).enumerate().try_for_each_init(
                buffers,
                |(responses, angles), (chunk, running)| {
                    meter.advance(1)?;
                    for (target, running) in (CHUNK * chunk..).zip(running) {
                        self.respond(batch, target, kappa, responses);
                        running.add(responses, angles);
                    }
                    Ok::<(), Error>(())
                },
            )?;
        }
        let tallies: Vec<&Tally> = running.iter().map(|running| &running.tally).collect();
        let finish = |Running { tally, counts: [lateral_counts, polar_counts] }: &Running| TargetOutcome {
            direction: tally.target(),
            metrics: tally.metrics(),
            mean_response: tally.mean_response(),
            lateral_counts: *lateral_counts,
            polar_counts: *polar_counts,
        };
        Ok(Outcome {
            metrics: Tally::pooled(&tallies, progress),
            trials: tallies.iter().map(|tally| tally.trials()).sum(),
            targets: map_watched(&running, finish, || progress.report(1.0))?,
        })
    }

    /// The trials at one target: the same responses that [`Self::outcome`] measures.
    pub fn trials(&self, parameters: &Parameters, estimates: &Estimates, target: usize) -> Vec<Trial> {
        let mut responses = Responses::default();
        self.respond(estimates, target, parameters.kappa_motor(), &mut responses);
        responses.directions().map(|response| Trial { target: self.targets()[target], response }).collect()
    }

    /// The probability per steradian of a response to one target at each of `places`.
    /// With motor noise off or under 3°, the estimates are spread by 3° so that a map can show them.
    pub fn response_density(
        &self,
        parameters: &Parameters,
        estimates: &Estimates,
        target: usize,
        places: &[Direction],
    ) -> Vec<f64> {
        let kappa = motor::kappa_from_sigma_deg(parameters.sigma_motor.max(3.0));
        let drawn = Drawn::count(estimates.indices.row(target), self.template.directions());
        let scale = motor::peak_density(kappa) / estimates.indices.ncols() as f64;
        let density = |cosines: &mut Vec<f64>, &place: &Direction| {
            cosines.clear();
            cosines.extend(drawn.directions.iter().map(|&estimate| place.cos_to(estimate)));
            scale * motor::summed_falloff(kappa, cosines, &drawn.counts)
        };
        places.par_iter().with_min_len(256).map_init(Vec::new, density).collect()
    }

    /// For each target, the share of its estimates that lie more than 45° away.
    pub fn confusability(&self, estimates: &Estimates) -> Vec<f64> {
        let (directions, least_cos) =
            (self.template.directions(), (45.0 + ANGLE_ALLOWANCE_DEG).to_radians().cos());
        let share = |(target, row): (&Direction, ndarray::ArrayView1<u16>)| {
            row.iter().filter(|&&index| target.cos_to(directions[usize::from(index)]) < least_cos).count()
                as f64
                / row.len() as f64
        };
        self.targets().iter().zip(estimates.indices.outer_iter()).map(share).collect()
    }

    fn respond(&self, estimates: &Estimates, target: usize, kappa: Option<f64>, responses: &mut Responses) {
        let (directions, row) = (self.template.directions(), estimates.indices.row(target));
        responses.set(
            row.as_slice().expect("rows are contiguous").iter().map(|&index| directions[usize::from(index)]),
        );
        if let Some(kappa) = kappa {
            let mut random =
                stream(self.design.seed, Purpose::Motor, [self.first + target, estimates.first_repetition]);
            motor::scatter(responses, kappa, &mut random);
        }
    }
}

/// Thousands of targets take milliseconds just to lay out, so this asks now and then whether to go on.
fn map_watched<T, U>(items: &[T], map: impl Fn(&T) -> U, go_on: impl Fn() -> Result<()>) -> Result<Vec<U>> {
    let mut results = Vec::with_capacity(items.len());
    for some in items.chunks(16 * CHUNK) {
        go_on()?;
        results.extend(some.iter().map(&map));
    }
    Ok(results)
}

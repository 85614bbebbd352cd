//! Fits the listener's parameters to trials by maximum likelihood, with profile intervals.

mod likelihood;
mod mixture;
mod profile;
mod recovery;
mod search;

use std::collections::BTreeSet;
use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

pub use likelihood::{DEFAULT_DRAWS, Likelihood};
pub use profile::Interval;
pub use recovery::{Recovered, RecoveryDesign, RecoverySummary, recover, simulated_trials, sonicom_targets};

use crate::model::{Design, Parameter, Parameters};
use crate::progress::{Progress, stage};
use crate::{Error, Result};
use search::{Point, Surface};

/// The fewest trials that are fitted.
pub const MIN_TRIALS: usize = 20;

/// The fewest trials near the median plane that can stand for pointing scatter alone.
const MIN_CENTRAL_TRIALS: usize = 10;

/// How the pointing scatter is told apart from the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Method {
    /// All free parameters together, on the full likelihood.
    #[default]
    Joint,
    /// As published: pointing from the lateral errors near the median plane, then the rest.
    TwoStage,
}

/// What to fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FitOptions {
    /// The method.
    pub method: Method,
    /// The parameters to estimate. One that cannot affect the model as it is set up stays held.
    pub free: BTreeSet<Parameter>,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            method: Method::default(),
            free: [Parameter::Spectral, Parameter::Prior, Parameter::Motor].into(),
        }
    }
}

impl FitOptions {
    /// The free parameters that have an effect under a design.
    pub fn free_in(&self, design: &Design) -> Vec<Parameter> {
        self.free.iter().copied().filter(|&parameter| design.depends_on(parameter)).collect()
    }

    /// `held` with each free parameter at its default. A fit depends on nothing else of `held`.
    pub fn start(&self, held: &Parameters, design: &Design) -> Parameters {
        self.free_in(design).into_iter().fold(*held, |all, free| all.with(free, Parameters::default()[free]))
    }
}

/// The best parameters for some trials.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The estimates, and the values that were held.
    pub parameters: Parameters,
    /// The parameters that were estimated.
    pub free: Vec<Parameter>,
    /// The 95% profile-likelihood interval of each free parameter, if they were asked for.
    pub intervals: Vec<(Parameter, Interval)>,
    /// The negative log-likelihood, in nats.
    pub nll: f64,
    /// `k·ln(trials) + 2·nll`, for `k` free parameters. Lower is better.
    pub bic: f64,
    /// The number of trials that were fitted.
    pub trials: usize,
    /// What the user should be told, in whole sentences.
    pub notices: Vec<String>,
}

impl Fit {
    /// The interval of a free parameter.
    pub fn interval(&self, parameter: Parameter) -> Option<Interval> {
        self.intervals.iter().find(|entry| entry.0 == parameter).map(|entry| entry.1)
    }
}

/// Estimates the free parameters and their intervals; the others are held as in `held`.
pub fn fit(
    likelihood: &Likelihood,
    held: &Parameters,
    options: &FitOptions,
    progress: &dyn Progress,
) -> Result<Fit> {
    fit_in_stages(likelihood, held, options, progress, &|_| {})
}

/// As [`fit`], and passes what [`estimate`] would give to `on_estimate` before it finds the intervals.
/// Finding them can still move the estimates.
pub fn fit_in_stages(
    likelihood: &Likelihood,
    held: &Parameters,
    options: &FitOptions,
    progress: &dyn Progress,
    on_estimate: &dyn Fn(Fit),
) -> Result<Fit> {
    run(likelihood, held, options, Some(on_estimate), progress)
}

/// As [`fit`] without intervals, which take most of the time.
pub fn estimate(
    likelihood: &Likelihood,
    held: &Parameters,
    options: &FitOptions,
    progress: &dyn Progress,
) -> Result<Fit> {
    run(likelihood, held, options, None, progress)
}

fn run(
    likelihood: &Likelihood,
    held: &Parameters,
    options: &FitOptions,
    before_intervals: Option<&dyn Fn(Fit)>,
    progress: &dyn Progress,
) -> Result<Fit> {
    let (trials, with_intervals) = (likelihood.trials(), before_intervals.is_some());
    if trials < MIN_TRIALS {
        return Err(Error::Value(format!(
            "too few trials to fit: there are {trials}, and at least {MIN_TRIALS} are needed"
        )));
    }
    held.validate()?;
    let free = options.free_in(likelihood.design());
    let mut notices = likelihood.notices().to_vec();
    let (mut start, mut searched, mut intervals) =
        (options.start(held, likelihood.design()), free.clone(), Vec::new());

    if free.contains(&Parameter::Motor) {
        let central = likelihood.central_trials();
        if central < MIN_CENTRAL_TRIALS {
            let cause = format!("{central} trials have a target within 30° of the median plane");
            if options.method == Method::TwoStage {
                return Err(Error::Value(format!(
                    "only {cause}, and a two-stage fit needs {MIN_CENTRAL_TRIALS}. Use the joint method."
                )));
            }
            notices.push(format!("Only {cause}, so pointing scatter is hard to tell from the other noises."));
        } else {
            let lateral = likelihood.lateral_mixture(&start)?;
            let (sigma, nll) = search::best_motor(&lateral, start.sigma_motor);
            start.sigma_motor = sigma;
            if options.method == Method::TwoStage {
                searched.retain(|&parameter| parameter != Parameter::Motor);
                let interval =
                    profile::interval(Parameter::Motor, sigma, nll, |_, sigma| Ok(lateral.nll(sigma)))?;
                intervals.extend(with_intervals.then_some((Parameter::Motor, interval)));
            }
        }
    }

    let share = if with_intervals { 0.3 } else { 1.0 };
    let mut best = Surface::new(likelihood, &stage(progress, 0.0, share)).global_minimum(start, &searched)?;
    if !free.is_empty()
        && best.nll > trials as f64 * (4.0 * PI).ln() - 0.5 * free.len() as f64 * (trials as f64).ln()
    {
        return Err(Error::AtChance);
    }
    let report =
        |Point { parameters, nll }: Point, intervals: Vec<(Parameter, Interval)>, notices: Vec<String>| {
            let bic = free.len() as f64 * (trials as f64).ln() + 2.0 * nll;
            Fit { parameters, free: free.clone(), intervals, nll, bic, trials, notices }
        };
    if let Some(on_estimate) = before_intervals {
        on_estimate(report(best, Vec::new(), notices.clone()));
        let found;
        (best, found) = profile::intervals(likelihood, best, &searched, &stage(progress, share, 1.0))?;
        best = Surface::new(likelihood, &|_: f64| progress.proceed(1.0)).off_plateaus(best, &found)?;
        intervals.extend(found);
        intervals.sort_by_key(|entry| entry.0);
        if !likelihood.polar_angles_follow_targets() && free.contains(&Parameter::Spectral) {
            // The model never quite guesses, so its best imitation of guessing would look like a measurement.
            intervals
                .iter_mut()
                .filter(|entry| entry.0 == Parameter::Spectral)
                .for_each(|entry| entry.1.1 = None);
            notices.push("Up, down, front and back are answered no better than by guessing.".into());
        }
        notices.extend(intervals.iter().filter_map(|&(parameter, interval)| interval.notice(parameter)));
    }
    Ok(report(best, intervals, notices))
}
